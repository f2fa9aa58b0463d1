#pragma once

#include "idx_file.hpp"
#include "perceptron.hpp"

#include <keel/keel.hpp>

#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <string>

// The data, the network and the schedule that the training programs share.

namespace models {

inline constexpr const char* fashion_mnist_folder = "/usr/share/datasets/fashion-mnist";

inline Examples load_examples(const std::string& start) {
    const keel::Array images = load_idx(start + "-images-idx3-ubyte.gz");
    const keel::Array labels = load_idx(start + "-labels-idx1-ubyte.gz");
    if (labels.shape() != keel::Shape{images.shape(0)}) {
        throw std::runtime_error(start + "-labels-idx1-ubyte.gz has not one label for each image");
    }
    return {keel::reshape(images, {labels.size(), -1}), labels};
}

inline double accuracy(const Parameters& parameters, const Examples& examples) {
    const keel::Array right =
        keel::argmax(logits_of(parameters, examples.images), 1) == examples.labels;
    return keel::mean(keel::astype(right, keel::float32)).item<double>();
}

inline Parameters network_for(const Examples& examples, std::int64_t seed) {
    return initial_parameters(seed, {examples.images.shape(1), 256, 128, 10});
}

// Epochs count from 1.

inline double rate_in(std::int64_t epoch) {
    return 2e-3 * std::pow(0.75, static_cast<double>(epoch - 1));
}

inline keel::Array order_in(std::int64_t epoch, std::int64_t seed, const Examples& examples) {
    return keel::eval(
        keel::random::permutation(keel::random::fold_in(seed, -epoch), examples.labels.size()));
}

}  // namespace models

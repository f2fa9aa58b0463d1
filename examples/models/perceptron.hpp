#pragma once

#include <keel/keel.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// A network of dense layers, and its training by Adam.

namespace models {

/// Each layer's weight, and then its bias.
using Parameters = std::vector<keel::Array>;

inline Parameters initial_parameters(keel::random::Key key, const keel::Dims& widths) {
    Parameters parameters;
    for (std::size_t i = 1; i < widths.size(); ++i) {
        const double stddev = std::sqrt(2 / static_cast<double>(widths[i - 1]));
        parameters.push_back(keel::random::normal(keel::random::fold_in(key, i),
                                                  {widths[i], widths[i - 1]}, keel::float32, {},
                                                  {.scale = stddev}));
        parameters.push_back(keel::zeros({widths[i]}, keel::float32));
    }
    keel::eval(parameters);
    return parameters;
}

/// For rows of bytes.
inline keel::Array logits_of(const Parameters& parameters, const keel::Array& images) {
    keel::Array x = keel::astype(images, keel::float32) / 255;
    for (std::size_t i = 0; i < parameters.size(); i += 2) {
        x = keel::nn::linear(i == 0 ? x : keel::nn::relu(x), parameters[i],
                             {.bias = parameters[i + 1]});
    }
    return x;
}

/// All that training has to remember.
struct Adam {
    Parameters parameters;
    Parameters means;  ///< Running averages of the gradients, and of their squares.
    Parameters squares;
    std::int64_t steps = 0;

    explicit Adam(Parameters start) : parameters(std::move(start)) {
        for (const keel::Array& each : parameters) means.push_back(keel::zeros_like(each));
        squares = means;
    }

    void step(const Parameters& gradients, double rate) {
        const auto age = static_cast<double>(++steps);
        const double size = rate / (1 - std::pow(0.9, age));
        const double unbias = 1 / std::sqrt(1 - std::pow(0.999, age));
        for (std::size_t i = 0; i < parameters.size(); ++i) {
            means[i] = 0.9 * means[i] + 0.1 * gradients[i];
            squares[i] = 0.999 * squares[i] + 0.001 * keel::square(gradients[i]);
            parameters[i] -= size * means[i] / (keel::sqrt(squares[i]) * unbias + 1e-8);
            keel::eval(parameters[i], means[i], squares[i]);  // As one kernel, in place.
        }
    }
};

struct Examples {
    keel::Array images;
    keel::Array labels;
};

inline constexpr std::int64_t batch_size = 128;

/// Goes through the examples in this order, calls `report(done)` as it does, and gives the mean
/// loss.
template <typename Report>
keel::Array train_epoch(Adam& adam, const Examples& examples, const keel::Array& order, double rate,
                        const Report& report) {
    const auto loss_and_gradients = keel::value_and_grad([&](const Parameters& parameters,
                                                             const keel::Array& batch) {
        return keel::nn::cross_entropy(logits_of(parameters, keel::take(examples.images, batch, 0)),
                                       keel::take(examples.labels, batch));
    });
    keel::Array total = keel::zeros({}, keel::float32);
    for (std::int64_t done = 0; done < order.size(); done += batch_size) {
        report(done);
        const keel::Array batch = order(keel::slice(done, done + batch_size));
        const auto [loss, gradients] = loss_and_gradients(adam.parameters, batch);
        total += loss * batch.size();
        Parameters results = gradients;
        results.push_back(total);
        keel::eval(results);
        adam.step(gradients, rate);
    }
    return total / order.size();
}

}  // namespace models

#pragma once

#include <keel/array.hpp>

#include <functional>
#include <string>

namespace models {

/// Gives a model's array of this name, as it is called in the published file.
using Weights = std::function<keel::Array(const std::string& name)>;

/// A layer's two arrays.
struct Affine {
    keel::Array weight;
    keel::Array bias;

    Affine(const Weights& weights, const std::string& layer)
        : weight(weights(layer + ".weight")), bias(weights(layer + ".bias")) {}
};

}  // namespace models

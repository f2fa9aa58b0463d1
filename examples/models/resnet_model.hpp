#pragma once

#include "weights.hpp"

#include <keel/keel.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace models {

/// ResNet-18, for inference.
class ResNet18 {
public:
    explicit ResNet18(const Weights& weights)
        : stem_(weights, "conv1", "bn1", 2), head_(weights, "fc") {
        for (int i = 0; i < 8; ++i) {
            const std::string name =
                "layer" + std::to_string(1 + (i / 2)) + "." + std::to_string(i % 2);
            const int stride = i > 0 && i % 2 == 0 ? 2 : 1;
            Block block{{weights, name + ".conv1", name + ".bn1", stride},
                        {weights, name + ".conv2", name + ".bn2", 1}};
            if (stride > 1) {
                block.shortcut.emplace(weights, name + ".downsample.0", name + ".downsample.1",
                                       stride);
            }
            blocks_.push_back(block);
        }
    }

    /// From (batch, 3, height, width) to the logits, (batch, classes).
    keel::Array operator()(const keel::Array& images) const {
        using keel::nn::relu;
        keel::Array x = keel::nn::max_pool2d(relu(stem_(images)), 3, {.stride = 2, .padding = 1});
        for (const Block& block : blocks_) {
            x = relu(block.second(relu(block.first(x))) +
                     (block.shortcut ? (*block.shortcut)(x) : x));
        }
        return keel::nn::linear(keel::mean(x, {2, 3}), head_.weight, {.bias = head_.bias});
    }

private:
    /// A convolution, and the batch norm after it.
    class Layer {
    public:
        Layer(const Weights& weights, const std::string& filters, const std::string& norm,
              int stride)
            : filters_(weights(filters + ".weight")),
              norm_{weights(norm + ".weight"), weights(norm + ".bias"),
                    weights(norm + ".running_mean"), weights(norm + ".running_var")},
              stride_(stride) {}

        keel::Array operator()(const keel::Array& x) const {
            const keel::nn::ConvOptions options{.stride = stride_,
                                                .padding = filters_.shape(-1) / 2};
            return keel::nn::batch_norm(keel::nn::conv2d(x, filters_, options), 1, norm_);
        }

    private:
        keel::Array filters_;
        keel::nn::BatchNormOptions norm_;
        int stride_;
    };

    struct Block {
        Layer first;
        Layer second;
        std::optional<Layer> shortcut{};
    };

    Layer stem_;
    std::vector<Block> blocks_;
    Affine head_;
};

}  // namespace models

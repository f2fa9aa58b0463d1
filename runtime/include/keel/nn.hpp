#pragma once

#include <keel/array.hpp>
#include <keel/export.hpp>
#include <keel/shape.hpp>

#include <cstdint>
#include <optional>

// The operations of neural networks, as functions of real floats, with PyTorch's layouts: a batch
// of images is (batch, channels, height, width). All have gradients. Halves are computed in
// float32, and rounded once.

namespace keel::nn {

// Activations. tanh() and sigmoid() are in namespace keel.

KEEL_API Array relu(const Array& x);

struct LeakyReluOptions {
    double negative_slope = 0.01;
};
KEEL_API Array leaky_relu(const Array& x, const LeakyReluOptions& options = {});

struct EluOptions {
    double alpha = 1;
};
/// `alpha * (exp(x) - 1)` below zero.
KEEL_API Array elu(const Array& x, const EluOptions& options = {});

enum class GeluApproximation : std::uint8_t { None, Tanh };
struct GeluOptions {
    GeluApproximation approximate = GeluApproximation::None;
};
/// `x`, times the standard normal distribution function at `x`.
KEEL_API Array gelu(const Array& x, const GeluOptions& options = {});

/// `x * sigmoid(x)`.
KEEL_API Array silu(const Array& x);
/// `log(1 + exp(x))`, without overflow.
KEEL_API Array softplus(const Array& x);

// Probabilities, from logits of any size. A logit of -inf has probability 0.

KEEL_API Array softmax(const Array& x, const Axes& axes = -1);
KEEL_API Array log_softmax(const Array& x, const Axes& axes = -1);

enum class LossReduction : std::uint8_t { Mean, Sum, None };
struct CrossEntropyOptions {
    LossReduction reduction = LossReduction::Mean;
    double label_smoothing = 0;  ///< The share of each target that is spread over all classes.
    std::optional<std::int64_t> ignore_index{};  ///< A label that has no loss, and is not counted.
};
/// The classes lie along `axis`. `targets` are integer labels in the shape of the other axes, or
/// probabilities in the shape of `logits`. A label that is no class is an error at the read.
KEEL_API Array cross_entropy(const Array& logits, const Array& targets, Axis axis = -1,
                             const CrossEntropyOptions& options = {});

// Normalisation. A weight or a bias broadcasts to `x`, unless it says otherwise.

struct LayerNormOptions {
    std::optional<Array> weight{};
    std::optional<Array> bias{};
    double eps = 1e-5;
};
/// `(x - mean) / sqrt(variance + eps) * weight + bias`.
KEEL_API Array layer_norm(const Array& x, const Axes& axes = -1,
                          const LayerNormOptions& options = {});

struct RmsNormOptions {
    std::optional<Array> weight{};
    double eps = 1e-5;
};
/// `x / sqrt(mean(x * x) + eps) * weight`.
KEEL_API Array rms_norm(const Array& x, const Axes& axes = -1, const RmsNormOptions& options = {});

/// Each array has one element for each channel.
struct BatchNormOptions {
    std::optional<Array> weight{};
    std::optional<Array> bias{};
    /// Both or neither: the stored statistics for inference, or else those of `x` are used.
    std::optional<Array> mean{};
    std::optional<Array> variance{};
    double eps = 1e-5;
};
/// As layer_norm(), over every axis but that of the channels.
KEEL_API Array batch_norm(const Array& x, Axis channel_axis = 1,
                          const BatchNormOptions& options = {});

// Layers. Each Dims has one number for each spatial axis, or one for all.

struct LinearOptions {
    std::optional<Array> bias{};  ///< (outputs)
};
/// From `x` of (…, inputs) and `weight` of (outputs, inputs).
KEEL_API Array linear(const Array& x, const Array& weight, const LinearOptions& options = {});

struct ConvOptions {
    std::optional<Array> bias{};  ///< (outputs)
    Dims stride = 1;
    Dims padding = 0;  ///< Zeros, at both ends.
    Dims dilation = 1;
    std::int64_t groups = 1;
};
/// Cross-correlation of `x`, (batch, channels, length), with `weight`, (outputs, channels / groups,
/// taps). Its working memory does not grow with the batch.
KEEL_API Array conv1d(const Array& x, const Array& weight, const ConvOptions& options = {});
/// Likewise over height and width.
KEEL_API Array conv2d(const Array& x, const Array& weight, const ConvOptions& options = {});

struct MaxPoolOptions {
    std::optional<Dims> stride{};  ///< By default the window's size.
    Dims padding = 0;              ///< At most half of that.
};
/// Over the last axis, or the last two. Windows that would pass the end are left out.
KEEL_API Array max_pool1d(const Array& x, const Dims& window, const MaxPoolOptions& options = {});
KEEL_API Array max_pool2d(const Array& x, const Dims& window, const MaxPoolOptions& options = {});

struct AvgPoolOptions {
    std::optional<Dims> stride{};
    Dims padding = 0;
    bool count_include_pad = true;  ///< Whether the padding's zeros count as elements.
};
KEEL_API Array avg_pool1d(const Array& x, const Dims& window, const AvgPoolOptions& options = {});
KEEL_API Array avg_pool2d(const Array& x, const Dims& window, const AvgPoolOptions& options = {});

struct AttentionOptions {
    /// Broadcasts to (…, queries, keys). Bools say which keys take part, and floats are added.
    std::optional<Array> mask{};
    /// Hides from each query the keys after it. The last query goes with the last key, so that the
    /// earlier keys may come from a cache.
    bool causal = false;
    std::optional<double> scale{};  ///< By default `1 / sqrt(features)`.
};
/// `softmax(query · keyᵀ * scale) · value`, from (…, queries, features), (…, keys, features) and
/// (…, keys, outputs), whose leading axes broadcast. A query that may see no key gives zeros.
KEEL_API Array scaled_dot_product_attention(const Array& query, const Array& key,
                                            const Array& value,
                                            const AttentionOptions& options = {});

}  // namespace keel::nn

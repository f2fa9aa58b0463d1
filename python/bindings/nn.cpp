#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/nn.hpp>

namespace keel::python {

template <>
inline constexpr std::string_view choices<nn::GeluApproximation> = "none, tanh";
template <>
inline constexpr std::string_view choices<nn::LossReduction> = "mean, sum, none";

namespace {

using namespace nn;
using In = const Array&;
using Maybe = const std::optional<Array>&;

template <auto Function>
Array convolution(In x, In weight, Maybe bias, const Dims& stride, const Dims& padding,
                  const Dims& dilation, std::int64_t groups) {
    return Function(x, weight, {bias, stride, padding, dilation, groups});
}

template <auto Function>
Array max_pool(In x, const Dims& window, const std::optional<Dims>& stride, const Dims& padding) {
    return Function(x, window, {stride, padding});
}

template <auto Function>
Array avg_pool(In x, const Dims& window, const std::optional<Dims>& stride, const Dims& padding,
               bool count_include_pad) {
    return Function(x, window, {stride, padding, count_include_pad});
}

}  // namespace

void bind_nn(nb::module_& module) {
    define_all<Array(In)>(module, {{"relu", relu}, {"silu", silu}, {"softplus", softplus}});
    define(module, "leaky_relu", [](In x, double slope) { return leaky_relu(x, {slope}); });
    define(module, "elu", [](In x, double alpha) { return elu(x, {alpha}); });
    define(module, "gelu", [](In x, GeluApproximation kind) { return gelu(x, {kind}); });
    define(module, "softmax", softmax);
    define(module, "log_softmax", log_softmax);
    define(module, "cross_entropy",
           [](In logits, In targets, Axis axis, LossReduction reduction, double smoothing,
              std::optional<std::int64_t> ignored) {
               return cross_entropy(logits, targets, axis, {reduction, smoothing, ignored});
           });
    define(module, "layer_norm", [](In x, const Axes& axes, Maybe weight, Maybe bias, double eps) {
        return layer_norm(x, axes, {weight, bias, eps});
    });
    define(module, "rms_norm", [](In x, const Axes& axes, Maybe weight, double eps) {
        return rms_norm(x, axes, {weight, eps});
    });
    define(module, "batch_norm",
           [](In x, Axis axis, Maybe weight, Maybe bias, Maybe mean, Maybe variance, double eps) {
               return batch_norm(x, axis, {weight, bias, mean, variance, eps});
           });
    define(module, "linear", [](In x, In weight, Maybe bias) { return linear(x, weight, {bias}); });
    define(module, "conv1d", convolution<conv1d>);
    define(module, "conv2d", convolution<conv2d>);
    define(module, "max_pool1d", max_pool<max_pool1d>);
    define(module, "max_pool2d", max_pool<max_pool2d>);
    define(module, "avg_pool1d", avg_pool<avg_pool1d>);
    define(module, "avg_pool2d", avg_pool<avg_pool2d>);
    define(module, "scaled_dot_product_attention",
           [](In query, In key, In value, Maybe mask, bool causal, std::optional<double> scale) {
               return scaled_dot_product_attention(query, key, value, {mask, causal, scale});
           });
}

}  // namespace keel::python

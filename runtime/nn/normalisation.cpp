#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "nn/float_call.hpp"

#include <keel/elementwise.hpp>
#include <keel/nn.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>

namespace keel::nn {
namespace {

void check_eps(std::string_view function, double eps) {
    if (!(eps >= 0)) {
        fail(StatusCode::InvalidArgument, "{}: eps is {}, and must be 0 or more", function, eps);
    }
}

Array to_unit_size(const Array& x, const Axes& axes, double eps) {
    return x * rsqrt(mean(square(x), axes, {.keepdims = true}) + eps);
}

Array standardised(const Array& x, const Axes& axes, double eps) {
    return to_unit_size(x - mean(x, axes, {.keepdims = true}), axes, eps);
}

}  // namespace

Array layer_norm(const Array& x, const Axes& axes, const LayerNormOptions& options) {
    const FloatCall call("layer_norm", x, {options.weight, options.bias});
    resolve_axes(call.function(), axes, x.shape());
    check_eps(call.function(), options.eps);
    Array y = standardised(call.working(x), axes, options.eps);
    if (options.weight) y *= call.fitted("weight", *options.weight, x.shape());
    if (options.bias) y += call.fitted("bias", *options.bias, x.shape());
    return call.rounded(y);
}

Array rms_norm(const Array& x, const Axes& axes, const RmsNormOptions& options) {
    const FloatCall call("rms_norm", x, {options.weight});
    resolve_axes(call.function(), axes, x.shape());
    check_eps(call.function(), options.eps);
    Array y = to_unit_size(call.working(x), axes, options.eps);
    if (options.weight) y *= call.fitted("weight", *options.weight, x.shape());
    return call.rounded(y);
}

Array batch_norm(const Array& x, Axis channel_axis, const BatchNormOptions& options) {
    const FloatCall call("batch_norm", x,
                         {options.weight, options.bias, options.mean, options.variance});
    const std::size_t axis = resolve_axis(call.function(), channel_axis.value(), x.shape());
    check_eps(call.function(), options.eps);
    if (options.mean.has_value() != options.variance.has_value()) {
        fail(StatusCode::InvalidArgument,
             "batch_norm: give both mean and variance, or neither for those of the batch");
    }
    const auto per_channel = [&](std::string_view role, const std::optional<Array>& values) {
        return call.along(role, *values, x.shape(), axis);
    };

    Dims others;
    for (std::size_t other = 0; other < x.shape().size(); ++other) {
        if (other != axis) others.push_back(static_cast<std::int64_t>(other));
    }
    const Array values = call.working(x);
    const Array centred = values - (options.mean ? per_channel("mean", options.mean)
                                                 : mean(values, others, {.keepdims = true}));
    const Array variance = options.variance ? per_channel("variance", options.variance)
                                            : mean(square(centred), others, {.keepdims = true});
    Array scale = rsqrt(variance + options.eps);
    if (options.weight) scale = scale * per_channel("weight", options.weight);
    const Array y = centred * scale;
    return call.rounded(options.bias ? y + per_channel("bias", options.bias) : y);
}

}  // namespace keel::nn

#include "nn/float_call.hpp"

#include <keel/elementwise.hpp>
#include <keel/nn.hpp>
#include <keel/operators.hpp>

#include <numbers>

namespace keel::nn {
namespace {

template <typename Formula>
Array activation(std::string_view function, const Array& x, const Formula& formula) {
    const FloatCall call(function, x);
    return call.rounded(formula(call.working(x)));
}

}  // namespace

// Unlike maximum(), this has no slope at zero.
Array relu(const Array& x) {
    return activation("relu", x, [](const Array& v) { return where(v <= 0, 0, v); });
}

Array leaky_relu(const Array& x, const LeakyReluOptions& options) {
    return activation("leaky_relu", x,
                      [&](const Array& v) { return where(v > 0, v, options.negative_slope * v); });
}

Array elu(const Array& x, const EluOptions& options) {
    return activation("elu", x, [&](const Array& v) {
        // An overflow in the branch that is not taken would still spoil the gradient.
        return where(v > 0, v, options.alpha * expm1(where(v > 0, 0, v)));
    });
}

Array gelu(const Array& x, const GeluOptions& options) {
    using std::numbers::inv_sqrtpi;
    using std::numbers::sqrt2;
    return activation("gelu", x, [&](const Array& v) {
        const Array rise = options.approximate == GeluApproximation::Tanh
                               ? tanh(sqrt2 * inv_sqrtpi * (v + 0.044715 * v * v * v))
                               : erf(v * (sqrt2 / 2));
        return 0.5 * v * (1 + rise);
    });
}

Array silu(const Array& x) {
    return activation("silu", x, [](const Array& v) { return v * sigmoid(v); });
}

Array softplus(const Array& x) {
    return activation("softplus", x, [](const Array& v) { return logaddexp(v, 0); });
}

}  // namespace keel::nn

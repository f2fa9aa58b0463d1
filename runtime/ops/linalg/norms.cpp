#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/linalg/shapes.hpp"
#include "ops/primitives.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/linalg.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>

#include <cmath>

namespace keel::linalg {
namespace {

Array total(const Array& x, const Axes& axes) {
    return sum(x, axes, {.keepdims = true});
}

Array squared_modulus(const Array& x, Operand scale) {
    if (!is_complex(x.dtype())) return square(x * scale);
    return square(real(x) * scale) + square(imag(x) * scale);
}

// Where the plain sum of squares leaves the range, the elements are scaled by a power of two.
// Elsewhere the scale is 1, so 5 and 12 give exactly 13.
Array euclidean(const Array& x, const Axes& axes) {
    const bool is_single = real_dtype(x.dtype()) == float32;
    const double too_small = is_single ? 0x1p-70 : 0x1p-600;
    const double up = is_single ? 0x1p90 : 0x1p600;
    const double down = is_single ? 0x1p-68 : 0x1p-520;
    const Array plain = total(squared_modulus(x, 1), axes);
    const Array scale = where(isinf(plain), down, where(plain < too_small, up, ones_like(plain)));
    return power_flat_at_zero(total(squared_modulus(x, scale), axes), 0.5) / scale;
}

// Of a floating array, keeping the axes.
Array norm(const Array& x, const Axes& axes, double ord) {
    const DType dtype = real_dtype(x.dtype());
    if (x.size() == 0) {
        const Shape shape = reduced_shape(x.shape(), resolve_axes("norm", axes, x.shape()), true);
        return full(shape, ord < 0 ? infinity : 0, dtype, x.session());
    }
    if (ord == 0) return total(astype(x != 0, dtype), axes);
    if (ord == 2) return euclidean(x, axes);
    const Array sizes = abs(x);
    if (ord == 1) return total(sizes, axes);
    // Such a power brings every size closer to 1.
    if (std::abs(ord) < 1) return pow(total(power_flat_at_zero(sizes, ord), axes), 1 / ord);
    Array extreme =
        ord > 0 ? max(sizes, axes, {.keepdims = true}) : min(sizes, axes, {.keepdims = true});
    if (std::isinf(ord)) return extreme;
    const Array unit = where(isfinite(extreme) & (extreme > 0), extreme, 1);
    return extreme * power_flat_at_zero(total(pow(sizes / unit, ord), axes), 1 / ord);
}

Array norm(const Matrices& a, MatrixNorm ord) {
    const Array& x = a.values();
    switch (ord) {
        case MatrixNorm::Frobenius: return norm(x, {-2, -1}, 2);
        case MatrixNorm::One: return norm(norm(x, -2, 1), -1, infinity);
        case MatrixNorm::MinusOne: return norm(norm(x, -2, 1), -1, -infinity);
        case MatrixNorm::Infinity: return norm(norm(x, -1, 1), -2, infinity);
        case MatrixNorm::MinusInfinity: return norm(norm(x, -1, 1), -2, -infinity);
        case MatrixNorm::Nuclear: return norm(singular_values(a), -1, 1);
        case MatrixNorm::Two: return norm(singular_values(a), -1, infinity);
        case MatrixNorm::MinusTwo: return norm(singular_values(a), -1, -infinity);
    }
    fail(StatusCode::InvalidArgument, "matrix_norm: ord {} is not a MatrixNorm",
         static_cast<int>(ord));
}

}  // namespace

Array vector_norm(const Array& x, const Axes& axes, const VectorNormOptions& options) {
    const Shape& shape = node_of("vector_norm", x).shape();
    const AxisSet reduced = resolve_axes("vector_norm", axes, shape);
    if (std::isnan(options.ord)) {
        fail(StatusCode::InvalidArgument,
             "vector_norm: ord is NaN, and must be a number or an infinity");
    }
    const DType dtype = inexact_dtype(x.dtype());
    const Array result = norm(astype(x, widened(dtype)), axes, options.ord);
    return astype(reshape(result, reduced_shape(shape, reduced, options.keepdims)),
                  real_dtype(dtype));
}

Array matrix_norm(const Array& x, const MatrixNormOptions& options) {
    const Matrices a("matrix_norm", x);
    const Shape shape = options.keepdims ? joined(a.stack(), {1, 1}) : a.stack();
    return a.rounded(reshape(norm(a, options.ord), shape));
}

}  // namespace keel::linalg

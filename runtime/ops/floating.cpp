#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "ops/custom_rule.hpp"
#include "ops/operands.hpp"
#include "ops/parts.hpp"
#include "ops/primitives.hpp"

#include <keel/creation.hpp>
#include <keel/dtype_info.hpp>
#include <keel/elementwise.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>

#include <array>
#include <numbers>

// Functions of floats that are formulas in others. A half is rounded once, at the end.

namespace keel {
namespace {

DType float_dtype(const Operands& operands, Takes takes) {
    const DType dtype = operands.float_dtype();
    operands.require(takes, dtype);
    return dtype;
}

// A number is first rounded to the half that it meets.
Array widened_operand(const Operands& operands, std::size_t index, DType dtype) {
    return astype(operands.array(index, dtype), widened(dtype));
}

Array closeness(std::string_view function, Operand a, Operand b, const CloseOptions& options) {
    if (!(options.rtol >= 0 && options.atol >= 0)) {
        fail(StatusCode::InvalidArgument, "{}: rtol {} and atol {} must be 0 or more", function,
             options.rtol, options.atol);
    }
    const std::array list{a, b};
    const Operands operands(function, list);
    const DType dtype = inexact_dtype(operands.dtype());
    const Array x = widened_operand(operands, 0, dtype);
    const Array y = widened_operand(operands, 1, dtype);
    const Array is_near = abs(x - y) <= options.atol + options.rtol * abs(y);
    Array close = (is_near & isfinite(x) & isfinite(y)) | (x == y);
    return options.equal_nan ? close | (isnan(x) & isnan(y)) : close;
}

}  // namespace

Array rsqrt(const Array& x) {
    const std::array<Operand, 1> list{x};
    const Operands operands("rsqrt", list);
    const DType dtype = operands.float_dtype();
    return is_complex(dtype) ? 1 / sqrt(x) : operands.apply(kernels::Opcode::Rsqrt, dtype);
}

Array sigmoid(const Array& x) {
    const std::array<Operand, 1> list{x};
    const DType dtype = float_dtype(Operands("sigmoid", list), Takes::Floats);
    const Array wide = astype(x, widened(dtype));
    // Not by abs(), whose corner would show in the gradient at zero.
    const Array small = exp(where(wide < 0, wide, -wide));
    return astype(where(wide < 0, small, 1) / (1 + small), dtype);
}

Array logaddexp(Operand a, Operand b) {
    const std::array list{a, b};
    const Operands operands("logaddexp", list);
    const DType dtype = float_dtype(operands, Takes::Floats);
    const Array x = widened_operand(operands, 0, dtype);
    const Array y = widened_operand(operands, 1, dtype);
    // The difference of two equal infinities is NaN.
    const Array excess = where(x == y, std::numbers::ln2, log1p(exp(-abs(x - y))));
    const auto pullback = [](const RuleInputs& in) {
        const Array& first = in.operands[0];
        const Array& second = in.operands[1];
        const Array lead = where(isinf(first) & (first == second), 0, first - second);
        return std::vector{in.cotangent * sigmoid(lead), in.cotangent * sigmoid(-lead)};
    };
    return astype(with_rule(maximum(x, y) + excess, {x, y}, pullback), dtype);
}

Array nextafter(Operand a, Operand b) {
    const std::array list{a, b};
    const Operands operands("nextafter", list);
    const DType dtype = float_dtype(operands, Takes::Floats);
    const Array from = operands.array(0, dtype);
    const Array to = operands.array(1, dtype);
    // Zero takes the sign of where it goes, and then counts as going outwards.
    const Array is_zero = from == 0;
    const Array bits = bitcast(where(is_zero, copysign(from, to), from), unsigned_dtype(dtype));
    const Array outwards = is_zero | ((from < to) == (from > 0));
    const Array neighbour = bitcast(where(outwards, bits + 1, bits - 1), dtype);
    const Array result = where((from < to) | (from > to), neighbour, where(isnan(from), from, to));
    return without_rule(result, {from, to}, "nextafter");
}

Array nan_to_num(const Array& x, const NanToNumOptions& options) {
    const DType dtype = node_of("nan_to_num", x).dtype();
    if (!is_inexact(dtype)) return x;
    const FloatInfo limits = finfo(dtype);
    return on_parts(x, [&](const Array& part) {
        const Array end = where(part > 0, full_like(part, options.posinf.value_or(limits.max)),
                                options.neginf.value_or(limits.min));
        return where(isnan(part), options.nan, where(isinf(part), end, part));
    });
}

Array isclose(Operand a, Operand b, const CloseOptions& options) {
    return closeness("isclose", a, b, options);
}

bool allclose(Operand a, Operand b, const CloseOptions& options) {
    return all(closeness("allclose", a, b, options)).item<bool>();
}

}  // namespace keel

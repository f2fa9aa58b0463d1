#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"

#include <keel/dtype_info.hpp>
#include <keel/elementwise.hpp>
#include <keel/operators.hpp>
#include <keel/random.hpp>
#include <keel/sorting.hpp>

#include <cmath>
#include <numbers>

namespace keel::random {
namespace {

// Holds any difference of two 64-bit integers.
using Wide = __int128_t;

// A second word for an element comes from a half of the sequence that no position reaches.
constexpr std::uint64_t far_half = std::uint64_t{1} << 63;

DType checked_float(std::string_view function, std::optional<DType> dtype) {
    const DType type = checked_dtype(function, dtype.value_or(float64));
    if (!is_float(type)) fail(StatusCode::InvalidType, "{}: gives floats, not {}", function, type);
    return type;
}

Array positions(std::string_view function, const Shape& shape, OptionalSession session) {
    return astype(numbered(function, shape, session), uint64);
}

// The uint32 or uint64 words at these positions of the key's sequence.
Array words(Key key, const Array& position, DType dtype = uint64) {
    Node& counter = node_of("random", position);
    return to_array(graph::elementwise(
        kernels::Opcode::RandomBits, dtype,
        {graph::constant(counter.engine(), counter.shape(), Value::of(key.seed())),
         NodeRef(counter)}));
}

// Multiples of half the dtype's eps in [0, 1), from the top bits of words. Halves are in float32.
Array unit_floats(Key key, const Array& position, DType dtype) {
    const bool is_wide = dtype == float64;
    const Array bits = words(key, position, is_wide ? uint64 : uint32);
    const int digits = 1 - std::ilogb(finfo(dtype).eps);
    // Processors convert signed integers faster, and the top bit is clear by now.
    const Array top = astype(bits >> ((is_wide ? 64 : 32) - digits), is_wide ? int64 : int32);
    return astype(top, widened(dtype)) * std::ldexp(1.0, -digits);
}

double rounded(double number, DType dtype) noexcept {
    return Value::of(number).to(dtype).to(float64).get<double>();
}

// The greatest number of the dtype that is below one of its own.
double number_below(double number, DType dtype) noexcept {
    Value value = Value::of(number == 0 ? -0.0 : number).to(dtype);
    value.bits = number > 0 ? value.bits - 1 : value.bits + 1;
    return value.to(float64).get<double>();
}

Array stretch(const Array& unit, DType dtype, const UniformOptions& options) {
    const double low = rounded(options.low, dtype);
    const double high = rounded(options.high, dtype);
    if (!(options.low <= options.high) || !std::isfinite(rounded(high - low, widened(dtype)))) {
        fail(StatusCode::InvalidArgument,
             "uniform: from low {} to high {} is not a finite range in {}", options.low,
             options.high, dtype);
    }
    // Rounding can carry a value up to `high`.
    return minimum(astype((unit * (high - low)) + low, dtype),
                   low < high ? number_below(high, dtype) : high);
}

Wide whole_number(Scalar bound) {
    if (is_inexact(bound.dtype())) {
        fail(StatusCode::InvalidType, "integers: takes integer bounds, not {}", to_string(bound));
    }
    return bound.dtype() == uint64 ? Wide{bound.as<std::uint64_t>()}
                                   : Wide{bound.as<std::int64_t>()};
}

// The upper 64 bits of `word * factor`, by long multiplication in digits of 32.
Array high_product(const Array& word, std::uint64_t factor) {
    constexpr std::uint64_t digit = UINT32_MAX;
    const Array upper = word >> 32;
    const Array lower = word & digit;
    const Array middle = upper * (factor & digit) + ((lower * (factor & digit)) >> 32);
    if (factor <= digit) return middle >> 32;
    return upper * (factor >> 32) + (middle >> 32) +
           ((lower * (factor >> 32) + (middle & digit)) >> 32);
}

// A fraction of at least 32 more bits than `count` has, times that. So the odds of any two results
// differ by less than 2^-32 of either.
Array words_below(Key key, const Array& position, std::uint64_t count) {
    const Array word = words(key, position);
    if (count <= UINT32_MAX) return high_product(word, count);
    const Array rest = word * count;
    const Array carries = rest + high_product(words(key, position | far_half), count) < rest;
    return high_product(word, count) + carries;
}

}  // namespace

Array uniform(Key key, const Shape& shape, std::optional<DType> dtype, OptionalSession session,
              const UniformOptions& options) {
    const DType type = checked_float("uniform", dtype);
    const Array unit = unit_floats(key, positions("uniform", shape, session), type);
    return options.low == 0 && options.high == 1 ? astype(unit, type)
                                                 : stretch(unit, type, options);
}

Array normal(Key key, const Shape& shape, std::optional<DType> dtype, OptionalSession session,
             const NormalOptions& options) {
    const DType type = checked_float("normal", dtype);
    if (!std::isfinite(options.loc) || !std::isfinite(options.scale) || options.scale < 0) {
        fail(StatusCode::InvalidArgument,
             "normal: loc {} and scale {} must be finite, and scale not negative", options.loc,
             options.scale);
    }
    // Box and Muller's method.
    const Array position = positions("normal", shape, session);
    const Array radius = sqrt(-2 * log(1 - unit_floats(key, position, widened(type))));
    const Array turn = unit_floats(key, position | far_half, widened(type));
    return astype((radius * cos(2 * std::numbers::pi * turn) * options.scale) + options.loc, type);
}

Array integers(Key key, Scalar low, Scalar high, const Shape& shape, std::optional<DType> dtype,
               OptionalSession session) {
    const DType type = checked_dtype("integers", dtype.value_or(int64));
    if (!is_integer(type)) fail(StatusCode::InvalidType, "integers: gives integers, not {}", type);
    const Wide first = whole_number(low);
    const Wide end = whole_number(high);
    const IntegerInfo limits = iinfo(type);
    if (first >= end || first < limits.min || end - 1 > limits.max) {
        fail(StatusCode::InvalidArgument,
             "integers: from low {} to below high {} must be a range within {}, of {} to {}, and "
             "not empty",
             to_string(low), to_string(high), type, limits.min, limits.max);
    }
    const Array position = positions("integers", shape, session);
    const Array offset = end - first > UINT64_MAX
                             ? words(key, position)
                             : words_below(key, position, static_cast<std::uint64_t>(end - first));
    // Wrapping 64-bit arithmetic gives the right bits for every integer dtype.
    return astype(offset + static_cast<std::uint64_t>(first), type);
}

Array bernoulli(Key key, double p, const Shape& shape, OptionalSession session) {
    if (!(p >= 0 && p <= 1))
        fail(StatusCode::InvalidArgument, "bernoulli: p is {}, and must be from 0 to 1", p);
    return (words(key, positions("bernoulli", shape, session)) >> 1) <
           static_cast<std::uint64_t>(std::ldexp(p, 63));
}

Array bernoulli(Key key, const Array& p) {
    const DType dtype = widened(required_dtype("bernoulli", p, Takes::Floats));
    return unit_floats(key, positions("bernoulli", p.shape(), p.session()), dtype) < p;
}

Array permutation(Key key, std::int64_t count, OptionalSession session) {
    return argsort(words(key, positions("permutation", {count}, session)));
}

Array permutation(Key key, const Array& x, Axis axis) {
    const Along slices = along("permutation", x, axis.value());
    Shape shape = Shape::filled(x.shape().size(), 1);
    shape[slices.axis] = slices.length();
    const Array order =
        argsort(words(key, positions("permutation", shape, x.session())), slices.axis);
    return gather_along(x, order, slices.axis);
}

}  // namespace keel::random

#pragma once

#include "backends/cpu/loops/polynomial_math.hpp"
#include "backends/cpu/loops/simd.hpp"
#include "backends/cpu/loops/sleef_math.hpp"
#include "backends/cpu/loops/vector_steps.hpp"

#include <cmath>
#include <limits>
#include <numbers>

// The maths functions, on one Vector<float> or Vector<double>; exp, log, tanh and erf come with
// polynomial_math.hpp. Over the whole range each is within 4 ULP (8 for float tanh and erf) and has
// C99's special values, and no lane's result depends on another lane.

namespace keel::cpu::math {

using sleef::acos;
using sleef::asin;
using sleef::atan;
using sleef::atan2;
using sleef::atanh;
using sleef::cbrt;
using sleef::exp2;
using sleef::expm1;
using sleef::hypot;
using sleef::log10;
using sleef::log2;
using sleef::tan;

/// `usual`, except for the lanes in which `size` is not below `limit`. Those come from `rare()`,
/// which is called only if there are any.
template <Reals V, typename Rare>
inline V unless_large(V usual, V size, V limit, Rare rare) noexcept {
    if (all_less(size, limit)) [[likely]] {
        return usual;
    }
    return size < limit ? usual : rare();
}

inline Floats sin(Floats x) noexcept {
    if constexpr (!has_fma) return sleef::sin(x);
    return unless_large(sin_of_moderate_angle(x), abs(x), splat(moderate_angle),
                        [x] { return sleef::sin(x); });
}

inline Doubles sin(Doubles x) noexcept {
    return sleef::sin(x);
}

inline Floats cos(Floats x) noexcept {
    if constexpr (!has_fma) return sleef::cos(x);
    return unless_large(cos_of_moderate_angle(x), abs(x), splat(moderate_angle),
                        [x] { return sleef::cos(x); });
}

inline Doubles cos(Doubles x) noexcept {
    return sleef::cos(x);
}

template <Reals V>
inline V log1p(V x) noexcept {
    // The term after the logarithm makes up for what the sum has rounded away.
    const V sum = x + 1;
    const V kept = sum - 1;
    const V value = log(sum) + (kept == x ? V{} : (x - kept) / sum);
    return x == 0 ? x : value;
}

// SLEEF's next five functions overflow before their results do.

template <Reals V>
inline V pow(V x, V y) noexcept {
    V value = sleef::pow(x, y);
    if (all_less(abs(value), splat(std::numeric_limits<Lane<V>>::infinity()))) [[likely]] {
        return value;
    }
    for (int i = 0; i < lanes<Lane<V>>; ++i) {
        if (std::isinf(value[i])) value[i] = std::pow(x[i], y[i]);
    }
    return value;
}

/// Beyond this, x² ± 1 rounds to x².
template <Reals V>
inline V far_above_one() noexcept {
    return splat(Lane<V>{0x1p60});
}

template <Reals V>
inline V asinh(V x) noexcept {
    const V size = abs(x);
    const V value = unless_large(sleef::asinh(size), size, far_above_one<V>(),
                                 [size] { return log(size) + std::numbers::ln2_v<Lane<V>>; });
    return flip_sign(value, sign_bit(x));
}

template <Reals V>
inline V acosh(V x) noexcept {
    return unless_large(sleef::acosh(x), x, far_above_one<V>(),
                        [x] { return log(x) + std::numbers::ln2_v<Lane<V>>; });
}

/// `exp(x) / 2`, also where exp(x) overflows. For large x, the subtraction is exact.
template <Reals V>
inline V half_exp(V x) noexcept {
    return exp(x - 1) * (std::numbers::e_v<Lane<V>> / 2);
}

template <Reals V>
inline V sinh(V x) noexcept {
    return unless_large(sleef::sinh(x), abs(x), constant<V>(88, 709),
                        [x] { return flip_sign(half_exp(abs(x)), sign_bit(x)); });
}

template <Reals V>
inline V cosh(V x) noexcept {
    return unless_large(sleef::cosh(x), abs(x), constant<V>(88, 709),
                        [x] { return half_exp(abs(x)); });
}

// SLEEF's loses its digits as the result nears underflow.
template <Reals V>
inline V erfc(V x) noexcept {
    return unless_large(sleef::erfc(x), x, constant<V>(9, 26), [x] {
        V value = x;
        for (int i = 0; i < lanes<Lane<V>>; ++i) value[i] = std::erfc(x[i]);
        return value;
    });
}

}  // namespace keel::cpu::math

#pragma once

#include "backends/cpu/loops/simd.hpp"
#include "backends/cpu/loops/vector_steps.hpp"

#include <array>
#include <concepts>
#include <limits>
#include <numbers>

// The functions that fused kernels spend most time in, written out so that they inline, and so that
// those which do not branch can be traced into generated code. They are so short that a call to
// SLEEF, which loads every constant again, costs about half as much again.
//
// Each reduces its argument to a short interval and evaluates a polynomial there. The coefficients
// that are not exact are Remez fits for the least relative error of the result on that interval.

namespace keel::cpu::math {

template <Reals V>
inline constexpr int fraction_bits = std::numeric_limits<Lane<V>>::digits - 1;

template <Reals V>
inline constexpr Lane<V> exponent_bias = std::numeric_limits<Lane<V>>::max_exponent - 1;

/// Adding this to a small number rounds it to an integer, which is then in the sum's low bits.
template <Reals V>
inline Vector<Lane<V>> rounder() noexcept {
    return constant<V>(0x1.8p23F, 0x1.8p52);
}

/// `(exp(r) - 1 - r) / r²`, for |r| up to log(2) / 2.
template <FloatLanes V>
inline V exp_beyond_slope(V r) {
    constexpr std::array c{0.49999994F, 0.16666521F, 0.04166839F, 0.008368717F, 0.00138146F};
    return polynomial(r, c);
}

template <DoubleLanes V>
inline V exp_beyond_slope(V r) {
    constexpr std::array c{0.5000000000000011,    0.16666666666666413,    0.041666666666530155,
                           0.008333333333494466,  0.0013888888943630496,  0.00019841269506569358,
                           2.480149309856852e-05, 2.7557586382286888e-06, 2.763024848443713e-07,
                           2.500005887523979e-08};
    return polynomial(r, c);
}

/// A number as `n log(2) + rest`.
template <Reals V>
struct Octaves {
    V n;
    V rest;
    V shifted;  ///< Its low bits are n, plus twice the exponent's bias.

    explicit Octaves(V x)
        : Octaves(x, multiply_add(x, splat(std::numbers::log2e_v<Lane<V>>), offset())) {}

    /// `y * 2^n`
    V raise(V y) const {
#ifdef __AVX512F__
        return scale(y, n);
#else
        // 2^n can be out of range when the result is not, so it is applied in halves.
        const Bits<V> first = (Bits<V>(shifted) >> 1) << fraction_bits<V>;
        const Bits<V> both = Bits<V>(shifted) << fraction_bits<V>;
        return y * V(first) * V(both - first);
#endif
    }

private:
    static Vector<Lane<V>> offset() noexcept { return rounder<V>() + (2 * exponent_bias<V>); }

    // log(2) is in two parts, the first so short that its product with n is exact.
    Octaves(V x, V sum)
        : n(sum - offset()),
          rest(multiply_add(n, constant<V>(-0x1.7f7d1cp-20F, -0x1.9ef35793c7673p-41),
                            multiply_add(n, constant<V>(-0x1.62e4p-1F, -0x1.62e42fefa2p-1), x))),
          shifted(sum) {}
};

template <Reals V>
inline V exp(V x) {
    // At these ends the result is already zero and infinity.
    const Octaves<V> octaves(at_most(at_least(x, constant<V>(-105, -746)), constant<V>(89, 710)));
    const V r = octaves.rest;
    const V one = constant<V>(1, 1);
    return octaves.raise(multiply_add(multiply_add(exp_beyond_slope(r), r, one), r, one));
}

/// An odd function that rises to 1, and has got there at `limit`, as `x p(x²) / q(x²)`.
template <FloatLanes V, std::size_t Count>
inline V sigmoid(V x, float limit, const std::array<float, Count>& p,
                 const std::array<float, Count>& q) {
    const V size = at_most(abs(x), splat(limit));
    const V square = size * size;
    const V above = size * polynomial(square, p);
    const V value = above / polynomial(square, q);
    // The quotient can end a little above or below 1.
    return flip_sign(at_most(at_least(value, size - (limit - 1)), splat(1.0F)), sign_bit(x));
}

template <FloatLanes V>
inline V tanh(V x) {
    constexpr std::array p{1.0F, 0.1338398F, 0.0034989961F, 2.0661264e-05F, 1.34198235e-08F};
    constexpr std::array q{1.0F, 0.467173F, 0.025890207F, 0.00032910384F, 7.80473e-07F};
    return sigmoid(x, 9, p, q);
}

/// As `t / (t + 2)`, where `t = exp(2x) - 1`.
template <DoubleLanes V>
inline V tanh(V x) {
    const V size = at_most(abs(x), splat(20.0));  // There the result has become 1.
    const Octaves<V> octaves(size + size);
    const V r = octaves.rest;
    const V power = octaves.raise(splat(1.0));
    const V t = multiply_add(power, multiply_add(r * r, exp_beyond_slope(r), r), power - 1);
    return flip_sign(t / (t + 2), sign_bit(x));
}

template <FloatLanes V>
inline V erf(V x) {
    constexpr std::array p{1.1283792F,    0.18839268F,    0.052410387F,
                           0.0036595801F, 0.00027907809F, 2.0203986e-06F};
    constexpr std::array q{1.0F,         0.50029254F,   0.11321087F,
                           0.014759802F, 0.0011304503F, 3.7481543e-05F};
    return sigmoid(x, 4, p, q);
}

/// A number as `mantissa * 2^exponent`, with the mantissa between √½ and √2.
template <Reals V>
struct Factors {
    V mantissa;
    V exponent;
};

/// For positive, normal numbers. Any other still has its mantissa in range.
template <Reals V>
inline Factors<V> factor_normal(V x) noexcept {
    const auto one = Bits<V>(splat(Lane<V>{1}));
    const auto root_half = Bits<V>(splat(std::numbers::sqrt2_v<Lane<V>> / 2));
    // The sum carries into the exponent just when the mantissa is √2 or more.
    const Bits<V> biased = (Bits<V>(x) + (one - root_half)) >> fraction_bits<V>;
    return {V(Bits<V>(x) + one - (biased << fraction_bits<V>)),
            V(biased | Bits<V>(rounder<V>())) - (rounder<V>() + exponent_bias<V>)};
}

/// For any number: where log(x) is infinite or NaN, the exponent or the mantissa is too.
template <Reals V>
inline Factors<V> factor(V x) {
#ifdef __AVX512F__
    const V mantissa = mantissa_of(x);
    const V exponent = exponent_of(x);
    const auto halve = mantissa >= std::numbers::sqrt2_v<Lane<V>>;
    return {select(halve, mantissa * Lane<V>{0.5}, mantissa),
            select(halve, exponent + 1, exponent)};
#else
    using Limits = std::numeric_limits<Lane<V>>;
    const V least_normal = splat(Limits::min());
    const V infinity = splat(Limits::infinity());
    if (all_less(least_normal, x) && all_less(x, infinity)) [[likely]] {
        return factor_normal(x);
    }
    const auto subnormal = x < least_normal;
    auto [mantissa, exponent] = factor_normal(subnormal ? x / Limits::epsilon() : x);
    exponent = subnormal ? exponent - Lane<V>{fraction_bits<V>} : exponent;
    exponent = x == infinity ? infinity : exponent;
    exponent = x == 0 ? -infinity : exponent;
    return {mantissa, x >= 0 ? exponent : splat(Limits::quiet_NaN())};
#endif
}

/// For 1 + f between √½ and √2.
template <FloatLanes V>
inline V log1p_near_zero(V f) {
    constexpr std::array c{-0.4999999F,  0.3333395F,  -0.25001755F, 0.19962072F,
                           -0.16570508F, 0.14917974F, -0.14307521F, 0.0873484F};
    return multiply_add(f * f, polynomial(f, c), f);
}

template <DoubleLanes V>
inline V log1p_near_zero(V f) {
    // This is 2 atanh(s), whose series is a third as long. Its first term, 2s, is written as
    // f - s f, which makes the rounding of s matter less.
    constexpr std::array c{0.6666666666666734,  0.3999999999941468,  0.2857142874238724,
                           0.22222198573218568, 0.18183564324663845, 0.15314050581476615,
                           0.14795949479615514};
    const V s = f / (f + 2);
    const V square = s * s;
    return multiply_add(s, multiply_add(square, polynomial(square, c), -f), f);
}

template <Reals V>
inline V log(V x) {
    const auto [mantissa, exponent] = factor(x);
    return multiply_add(exponent, splat(std::numbers::ln2_v<Lane<V>>),
                        log1p_near_zero(mantissa - 1));
}

/// SLEEF 3.5 takes several times as long for this.
template <DoubleLanes V>
inline V erf(V x) {
    // erf(x) / x - 1, in powers of x², for x up to 1.
    constexpr std::array head{
        0.12837916709551256,     -0.3761263890318352,     0.11283791670944185,
        -0.026866170643111472,   0.005223977606118512,    -0.0008548325929315914,
        0.00012055293576933146,  -1.4924712302472051e-05, 1.6447131575274812e-06,
        -1.6206313777867298e-07, 1.3710980439910976e-08,  -7.779468499410932e-10};
    // log(1 - erf(x)) + x², in powers of x - 1, for x from 1 to 6, where the result has become 1.
    constexpr std::array tail{
        -0.8496055099332483,    -0.6389675142347464,     0.1568927436389817,
        -0.04156109799133735,   0.010033824816762278,    -0.001977898920825511,
        0.00023730710747934443, 2.63219974472676e-05,    -2.724853593021572e-05,
        9.740054490799432e-06,  -2.2011380465648246e-06, 2.557483413228734e-07,
        3.0728029971726654e-08, -2.290804632261451e-08,  5.71238643882534e-09,
        -8.234811855796534e-10, 6.755730501572775e-11,   -2.448578583146222e-12};
    const V size = at_most(abs(x), splat(6.0));
    const V small = multiply_add(size, polynomial(size * size, head), size);
    const V large = 1 - exp(multiply_add(-size, size, polynomial(size - 1, tail)));
    return flip_sign(select(size < 1, small, large), sign_bit(x));
}

template <Reals V>
inline V rsqrt(V x) {
#ifdef __AVX512F__
    // Each of Newton's steps doubles the right digits. They take a sixth of the divider's time.
    const V rough = rough_rsqrt(x);
    V y = rough;
    for (int step = 0; step < (FloatLanes<V> ? 1 : 2); ++step) {
        y = multiply_add(y * Lane<V>{-0.5}, multiply_add(x * y, y, constant<V>(-1, -1)), y);
    }
    return select(y >= 0, y, rough);  // At zero and infinity, a step gives NaN.
#else
    return 1 / square_root(x);
#endif
}

/// Below this size, and only if has_fma, three floats hold enough of π for the next functions.
inline constexpr float moderate_angle = 65536;

/// `sin(x - n π)`, where that difference is at most about π / 2.
inline Floats sin_of_remainder(Floats x, Floats n) noexcept {
    // The last digits are chosen so that the result is exactly 1 at π / 2, and nowhere more.
    constexpr std::array c{-0.166666597F, 0.00833305717F, -0.000198088892F, 2.60422507e-06F};
    Floats r = multiply_add(n, splat(-0x1.921fb6p+1F), x);
    r = multiply_add(n, splat(0x1.777a5cp-24F), r);
    r = multiply_add(n, splat(0x1.ee59dap-49F), r);
    const Floats square = r * r;
    return multiply_add(square * polynomial(square, c), r, r);
}

inline Floats sin_of_moderate_angle(Floats x) noexcept {
    const Floats size = abs(x);
    const Floats shifted =
        multiply_add(size, splat(std::numbers::inv_pi_v<float>), rounder<Floats>());
    const Bits<Floats> odd = Bits<Floats>(shifted) << 31;
    return flip_sign(sin_of_remainder(size, shifted - rounder<Floats>()), odd ^ sign_bit(x));
}

inline Floats cos_of_moderate_angle(Floats x) noexcept {
    const Floats size = abs(x);
    const Floats shifted =
        multiply_add(size, splat(std::numbers::inv_pi_v<float>), splat(0.5F)) + rounder<Floats>();
    const Bits<Floats> odd = Bits<Floats>(shifted) << 31;
    return flip_sign(sin_of_remainder(size, shifted - rounder<Floats>() - 0.5F), odd);
}

}  // namespace keel::cpu::math

#pragma once

#include "backends/cpu/loops/simd.hpp"

#ifdef __aarch64__
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif

#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// The steps that the maths functions are made of, beyond the operators of Vector<T>.

namespace keel::cpu::math {

using Floats = Vector<float>;
using Doubles = Vector<double>;

/// The unsigned integer as wide as T.
template <typename T>
using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

/// `Lane` is the type of one element. `Bits` holds Words, and a cast to it keeps the bits.
template <typename V>
struct RealTraits {};

template <typename V>
concept Native = std::same_as<V, Floats> || std::same_as<V, Doubles>;

template <Native V>
struct RealTraits<V> {
    using Lane = std::conditional_t<std::same_as<V, Floats>, float, double>;
    using Bits = Vector<Word<Lane>>;
};

/// A Native vector, or the generator's stand-in for one, which has steps of its own in place of
/// those below that take only Native vectors.
template <typename V>
concept Reals = requires { typename RealTraits<V>::Lane; };

template <Reals V>
using Lane = typename RealTraits<V>::Lane;
template <Reals V>
using Bits = typename RealTraits<V>::Bits;

template <typename V>
concept FloatLanes = std::same_as<Lane<V>, float>;
template <typename V>
concept DoubleLanes = std::same_as<Lane<V>, double>;

/// Chooses between a constant's float and double forms.
template <Reals V>
inline Vector<Lane<V>> constant(float for_floats, double for_doubles) noexcept {
    if constexpr (FloatLanes<V>) {
        return splat(for_floats);
    } else {
        return splat(for_doubles);
    }
}

#if defined(__AVX2__) || defined(__aarch64__)
inline constexpr bool has_fma = true;
#else
inline constexpr bool has_fma = false;
#endif

#ifdef __AVX512F__
/// The unmasked forms of many intrinsics draw a false warning from GCC 12.2.
template <Reals V>
inline constexpr std::conditional_t<std::same_as<V, Floats>, __mmask16, __mmask8> every_lane =
    (1U << lanes<Lane<V>>)-1;
#endif

/// `a * b + c`, rounded once if has_fma and twice if not.
template <Native V>
inline V multiply_add(V a, V b, V c) noexcept {
    [[maybe_unused]] constexpr bool floats = std::same_as<V, Floats>;
#ifdef __AVX512F__
    if constexpr (floats) return _mm512_fmadd_ps(a, b, c);
    if constexpr (!floats) return _mm512_fmadd_pd(a, b, c);
#elif defined(__AVX2__)
    if constexpr (floats) return _mm256_fmadd_ps(a, b, c);
    if constexpr (!floats) return _mm256_fmadd_pd(a, b, c);
#elif defined(__aarch64__)
    if constexpr (floats) return vfmaq_f32(c, a, b);
    if constexpr (!floats) return vfmaq_f64(c, a, b);
#else
    return a * b + c;
#endif
}

/// `c[0] + c[1] x + c[2] x² + …`
template <Reals V, std::size_t Count>
inline V polynomial(V x, const std::array<Lane<V>, Count>& c) {
    std::size_t left = Count - 1;
    V sum = splat(c[left]);
    if constexpr (Count > 10) {
        // Each step waits for the one before, so a long polynomial takes its small terms in pairs.
        const V square = x * x;
        for (; left > 3; left -= 2) {
            const V pair = multiply_add(splat(c[left - 1]), x, splat(c[left - 2]));
            sum = multiply_add(sum, square, pair);
        }
    }
    for (; left > 0; --left) sum = multiply_add(sum, x, splat(c[left - 1]));
    return sum;
}

/// Whether `a < b` in every lane, which NaN is not.
template <Native V>
inline bool all_less(V a, V b) noexcept {
#ifdef __AVX512F__
    if constexpr (std::same_as<V, Floats>) {
        return _mm512_cmp_ps_mask(a, b, _CMP_NLT_UQ) == 0;
    } else {
        return _mm512_cmp_pd_mask(a, b, _CMP_NLT_UQ) == 0;
    }
#elif defined(__AVX2__)
    return _mm256_movemask_epi8(__m256i(a < b)) == -1;
#elif defined(__aarch64__)
    return vminvq_u32(uint32x4_t(a < b)) != 0;
#else
    return _mm_movemask_epi8(__m128i(a < b)) == 0xFFFF;
#endif
}

// These two keep a NaN in `x`, since x86 gives the second operand when either is one.
template <Native V>
inline V at_least(V x, V low) noexcept {
    constexpr bool floats = std::same_as<V, Floats>;
#ifdef __AVX512F__
    if constexpr (floats) return _mm512_maskz_max_ps(every_lane<V>, low, x);
    if constexpr (!floats) return _mm512_maskz_max_pd(every_lane<V>, low, x);
#elif defined(__AVX2__)
    if constexpr (floats) return _mm256_max_ps(low, x);
    if constexpr (!floats) return _mm256_max_pd(low, x);
#elif defined(__aarch64__)
    if constexpr (floats) return vmaxq_f32(low, x);
    if constexpr (!floats) return vmaxq_f64(low, x);
#else
    if constexpr (floats) return _mm_max_ps(low, x);
    if constexpr (!floats) return _mm_max_pd(low, x);
#endif
}

template <Native V>
inline V at_most(V x, V high) noexcept {
    constexpr bool floats = std::same_as<V, Floats>;
#ifdef __AVX512F__
    if constexpr (floats) return _mm512_maskz_min_ps(every_lane<V>, high, x);
    if constexpr (!floats) return _mm512_maskz_min_pd(every_lane<V>, high, x);
#elif defined(__AVX2__)
    if constexpr (floats) return _mm256_min_ps(high, x);
    if constexpr (!floats) return _mm256_min_pd(high, x);
#elif defined(__aarch64__)
    if constexpr (floats) return vminq_f32(high, x);
    if constexpr (!floats) return vminq_f64(high, x);
#else
    if constexpr (floats) return _mm_min_ps(high, x);
    if constexpr (!floats) return _mm_min_pd(high, x);
#endif
}

template <typename Mask, Native V>
inline V select(Mask condition, V yes, V no) noexcept {
    return condition ? yes : no;
}

template <Native V>
inline V square_root(V x) noexcept {
    for (int i = 0; i < lanes<Lane<V>>; ++i) x[i] = std::sqrt(x[i]);
    return x;
}

#ifdef __AVX512F__
/// To 14 bits, and exact for zeros, infinity and the powers of 4.
template <Native V>
inline V rough_rsqrt(V x) noexcept {
    if constexpr (FloatLanes<V>) return _mm512_maskz_rsqrt14_ps(every_lane<V>, x);
    if constexpr (DoubleLanes<V>) return _mm512_maskz_rsqrt14_pd(every_lane<V>, x);
}

/// `x * 2^exponent`
template <Native V>
inline V scale(V x, V exponent) noexcept {
    if constexpr (FloatLanes<V>) return _mm512_maskz_scalef_ps(every_lane<V>, x, exponent);
    if constexpr (DoubleLanes<V>) return _mm512_maskz_scalef_pd(every_lane<V>, x, exponent);
}

/// From 1 to 2. NaN for what is below zero, but not for -0.0.
template <Native V>
inline V mantissa_of(V x) noexcept {
    constexpr auto range = _MM_MANT_NORM_1_2;
    constexpr auto sign =
        static_cast<_MM_MANTISSA_SIGN_ENUM>(_MM_MANT_SIGN_nan | _MM_MANT_SIGN_zero);
    if constexpr (FloatLanes<V>) return _mm512_maskz_getmant_ps(every_lane<V>, x, range, sign);
    if constexpr (DoubleLanes<V>) return _mm512_maskz_getmant_pd(every_lane<V>, x, range, sign);
}

template <Native V>
inline V exponent_of(V x) noexcept {
    if constexpr (FloatLanes<V>) return _mm512_maskz_getexp_ps(every_lane<V>, x);
    if constexpr (DoubleLanes<V>) return _mm512_maskz_getexp_pd(every_lane<V>, x);
}
#endif

template <Reals V>
inline constexpr Word<Lane<V>> sign_mask = Word<Lane<V>>{1} << ((8 * sizeof(Lane<V>)) - 1);

template <Reals V>
inline Bits<V> sign_bit(V x) {
    return Bits<V>(x) & sign_mask<V>;
}

template <Reals V>
inline V abs(V x) {
    return V(Bits<V>(x) & ~sign_mask<V>);
}

/// Negates the lanes of `x` in which `sign` has its sign bit set. Its other bits must be clear.
template <Reals V>
inline V flip_sign(V x, Bits<V> sign) {
    return V(Bits<V>(x) ^ sign);
}

}  // namespace keel::cpu::math

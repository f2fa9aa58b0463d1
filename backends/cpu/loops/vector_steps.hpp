#pragma once

#include "backends/cpu/loops/simd.hpp"

#ifdef __aarch64__
#include <arm_neon.h>
#else
#include <immintrin.h>
#endif

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// The steps that the maths functions are made of, beyond the operators of Vector<T>.

namespace keel::cpu::math {

using Floats = Vector<float>;
using Doubles = Vector<double>;

template <typename V>
concept Reals = std::same_as<V, Floats> || std::same_as<V, Doubles>;

/// The type of one element of V.
template <Reals V>
using Lane = std::conditional_t<std::same_as<V, Floats>, float, double>;

/// Unsigned integers with the width of V's elements, to which a cast keeps the bits.
template <Reals V>
using Bits = Vector<std::conditional_t<std::same_as<V, Floats>, std::uint32_t, std::uint64_t>>;

/// Chooses between a constant's float and double forms.
template <Reals V>
inline V constant(float for_floats, double for_doubles) noexcept {
    if constexpr (std::same_as<V, Floats>) {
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
template <Reals V>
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
inline V polynomial(V x, const std::array<Lane<V>, Count>& c) noexcept {
    std::size_t left = Count - 1;
    V sum = splat(c[left]);
    if constexpr (Count > 10) {
        // Each step waits for the one before, so a long polynomial takes its small terms in pairs.
        for (; left > 3; left -= 2) {
            const V pair = multiply_add(splat(c[left - 1]), x, splat(c[left - 2]));
            sum = multiply_add(sum, x * x, pair);
        }
    }
    for (; left > 0; --left) sum = multiply_add(sum, x, splat(c[left - 1]));
    return sum;
}

/// Whether `a < b` in every lane, which NaN is not.
template <Reals V>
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

/// Keeps NaN. Gives `high` where `low` is above it.
template <Reals V>
inline V clamp(V x, V low, V high) noexcept {
    constexpr bool floats = std::same_as<V, Floats>;
    // x86 gives the second operand when either is NaN.
#ifdef __AVX512F__
    constexpr auto all = every_lane<V>;
    if constexpr (floats) return _mm512_maskz_min_ps(all, high, _mm512_maskz_max_ps(all, low, x));
    if constexpr (!floats) return _mm512_maskz_min_pd(all, high, _mm512_maskz_max_pd(all, low, x));
#elif defined(__AVX2__)
    if constexpr (floats) return _mm256_min_ps(high, _mm256_max_ps(low, x));
    if constexpr (!floats) return _mm256_min_pd(high, _mm256_max_pd(low, x));
#elif defined(__aarch64__)
    if constexpr (floats) return vminq_f32(high, vmaxq_f32(low, x));
    if constexpr (!floats) return vminq_f64(high, vmaxq_f64(low, x));
#else
    if constexpr (floats) return _mm_min_ps(high, _mm_max_ps(low, x));
    if constexpr (!floats) return _mm_min_pd(high, _mm_max_pd(low, x));
#endif
}

template <Reals V>
inline Bits<V> sign_bit(V x) noexcept {
    return Bits<V>(x) & Bits<V>(-V{});
}

template <Reals V>
inline V abs(V x) noexcept {
    return V(Bits<V>(x) & ~Bits<V>(-V{}));
}

/// Negates the lanes of `x` in which `sign` has its sign bit set. Its other bits must be clear.
template <Reals V>
inline V flip_sign(V x, Bits<V> sign) noexcept {
    return V(Bits<V>(x) ^ sign);
}

}  // namespace keel::cpu::math

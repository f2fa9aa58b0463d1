#pragma once

#include "backends/cpu/loops/simd.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace keel::cpu {

// NOLINTBEGIN(misc-redundant-expression): `a != a` is the test for NaN that vectors have too.

#ifdef __AVX2__
/// A bit for each lane that is `extreme` or NaN.
template <typename T>
inline std::uint64_t matches(Vector<T> values, T extreme) noexcept {
    const auto found = (values == extreme) | (values != values);
#ifdef __AVX512F__
    if constexpr (sizeof(T) == 4) return _mm512_movepi32_mask(__m512i(found));
    if constexpr (sizeof(T) == 8) return _mm512_movepi64_mask(__m512i(found));
#else
    if constexpr (sizeof(T) == 4) return _mm256_movemask_ps(__m256(found));
    if constexpr (sizeof(T) == 8) return _mm256_movemask_pd(__m256d(found));
#endif
}
#endif

/// The first place that holds `extreme`, which must be the least or greatest of the values, and is
/// NaN if any of them is.
template <typename T>
int find_extreme(const T* values, int count, T extreme) noexcept {
#ifdef __AVX2__
    if constexpr (sizeof(T) >= 4) {
        // Where a search stops cannot be predicted, so it may stop only after a whole word.
        for (int first = 0;; first += 64) {
            const int length = std::min(64, count - first);
            std::uint64_t found = 0;
            int i = 0;
            for (; i + lanes<T> <= length; i += lanes<T>) {
                found |= matches(load(values + first + i), extreme) << i;
            }
            if (i < length)
                found |= matches(load_first(values + first + i, length - i), extreme) << i;
            if (found != 0 || count - first <= 64) return first + std::countr_zero(found);
        }
    }
#endif
    // A search that does not stop early is one that the compiler can vectorise.
    int first = count;
#pragma omp simd reduction(min : first)
    for (int i = 0; i < count; ++i) {
        const int place = ((values[i] == extreme) | (values[i] != values[i])) ? i : count;
        first = place < first ? place : first;
    }
    return first;
}

// NOLINTEND(misc-redundant-expression)

}  // namespace keel::cpu

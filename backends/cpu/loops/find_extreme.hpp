#pragma once

#include "backends/cpu/loops/shuffle.hpp"
#include "backends/cpu/loops/simd.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>

namespace keel::cpu {

template <typename T, int Gap = lanes<T> / 2, typename Combine>
T across_lanes(Vector<T> values, Combine combine) noexcept {
    if constexpr (Gap == 0) {
        return values[0];
    } else {
        constexpr auto partner = [](int lane) { return lane ^ Gap; };
        return across_lanes<T, Gap / 2>(combine(values, shuffle<T, partner>(values, values)),
                                        combine);
    }
}

/// The least or greatest of many floats, by `Op::of_numbers`, in whatever order is fastest. Nothing
/// if they are few, or if the order could show: in the sign of a zero, or in which NaN it is.
template <typename T, typename Op>
std::optional<T> plain_extreme(const T* values, std::int64_t count) noexcept {
    constexpr int ways = 4;
    constexpr std::int64_t step = ways * lanes<T>;
    if (count < step) return std::nullopt;
    std::array<Vector<T>, ways> best{};
    best.fill(load(values));
    std::array<Vector<T>, ways> sums{};  // The cheapest way to notice a NaN.
    const auto take = [&](const T* group) {
        for (int i = 0; i < ways; ++i) {
            const Vector<T> next = load(group + (i * lanes<T>));
            best[i] = Op::of_numbers(best[i], next);
            sums[i] += next;
        }
    };
    for (std::int64_t i = 0; i + step < count; i += step) take(values + i);
    take(values + count - step);

    const Vector<T> all =
        Op::of_numbers(Op::of_numbers(best[0], best[1]), Op::of_numbers(best[2], best[3]));
    const T extreme = across_lanes<T>(all, [](auto a, auto b) { return Op::of_numbers(a, b); });
    const T sum = across_lanes<T>((sums[0] + sums[1]) + (sums[2] + sums[3]), std::plus<>());
    if (extreme == 0 || std::isnan(sum)) return std::nullopt;
    return extreme;
}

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

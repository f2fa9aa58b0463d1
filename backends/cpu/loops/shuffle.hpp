#pragma once

#include "backends/cpu/loops/simd.hpp"

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace keel::cpu {

/// Lane `i` of the result is lane `Pick(i)` of the two vectors laid end to end.
template <typename T, auto Pick>
inline Vector<T> shuffle(Vector<T> a, Vector<T> b) noexcept {
    return [&]<int... I>(std::integer_sequence<int, I...>) -> Vector<T> {
#ifdef __clang__
        return __builtin_shufflevector(a, b, Pick(I)...);
#else
        using Index = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
        return __builtin_shuffle(a, b, Vector<Index>{Pick(I)...});
#endif
    }(std::make_integer_sequence<int, lanes<T>>());
}

/// The lanes of the first halves of both vectors in turn, or with `Half` = 1 of the second halves.
template <typename T, int Half>
inline Vector<T> interleave(Vector<T> a, Vector<T> b) noexcept {
    constexpr auto pick = [](int i) {
        return (Half * lanes<T> / 2) + (i / 2) + (i % 2 * lanes<T>);
    };
    return shuffle<T, pick>(a, b);
}

}  // namespace keel::cpu

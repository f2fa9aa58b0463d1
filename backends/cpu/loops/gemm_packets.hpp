#pragma once

#include "backends/cpu/loops/gemm_loops.hpp"
#include "backends/cpu/loops/simd.hpp"

// GCC 12 mistakes the deliberately undefined vectors in its own AVX-512 header for faults.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <Eigen/Core>
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

// The vector operations of the matrix product: Eigen's packets for floats, and the compiler's own
// vectors for the unsigned integers, of which Eigen 3.4 has no packets on x86.

namespace keel::cpu::gemm {

template <typename T>
using Packet = typename Eigen::internal::packet_traits<T>::type;

template <typename Step, int... Index>
[[gnu::always_inline, gnu::flatten]] constexpr void call_with_each(
    const Step& step, std::integer_sequence<int, Index...> /*indices*/) noexcept {
    (step(std::integral_constant<int, Index>{}), ...);
}

/// Calls `step` with the constants 0 to `Count - 1`. Arrays that are indexed only by constants
/// stay in registers, if every call is inlined; Clang's `flatten` goes only one call deep.
template <int Count, typename Step>
[[gnu::always_inline]] constexpr void unrolled(const Step& step) noexcept {
    call_with_each(step, std::make_integer_sequence<int, Count>{});
}

template <typename T>
inline const T* elements(const std::byte* data) noexcept {
    return reinterpret_cast<const T*>(data);
}
template <typename T>
inline T* elements(std::byte* data) noexcept {
    return reinterpret_cast<T*>(data);
}

template <typename T>
inline void apply(Effect effect, T& target, T sum) noexcept {
    if (effect == Effect::Replace) {
        target = sum;
    } else {
        target = effect == Effect::Add ? target + sum : target - sum;
    }
}

/// load() to hand to another function. Passed as it is, it would be called through a pointer.
inline constexpr auto load_whole = [](const auto* source) noexcept { return load(source); };

enum class Cache : std::uint8_t { First, Second };

/// Starts to fetch `bytes` that lie `offset` after `base`. They need not exist. Call it outside
/// any lambda: GCC deletes calls to a function that does nothing but prefetch.
template <Cache Level>
[[gnu::always_inline]] inline void prefetch(const std::byte* base, std::int64_t offset,
                                            std::int64_t bytes) noexcept {
    constexpr std::int64_t cache_line = 64;
    for (std::int64_t i = 0; i < bytes; i += cache_line) {
        __builtin_prefetch(base + offset + i, 0, Level == Cache::First ? 3 : 2);
    }
}

/// `a * b + c`, rounded once where the instruction set can.
template <typename T>
inline Vector<T> multiply_add(Vector<T> a, Vector<T> b, Vector<T> c) noexcept {
    if constexpr (std::is_floating_point_v<T>) {
        return Eigen::internal::pmadd(Packet<T>(a), Packet<T>(b), Packet<T>(c));
    } else {
        return a * b + c;
    }
}

template <typename T>
inline T sum_of_lanes(Vector<T> vector) noexcept {
    if constexpr (std::is_floating_point_v<T>) {
        return Eigen::internal::predux(Packet<T>(vector));
    } else {
        T sum = 0;
        for (int i = 0; i < lanes<T>; ++i) sum += vector[i];
        return sum;
    }
}

template <typename T>
inline void transpose(std::array<Vector<T>, lanes<T>>& square) noexcept {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wignored-attributes"  // A packet's may_alias, which is not needed.
    Eigen::internal::PacketBlock<Packet<T>, lanes<T>> block;
#pragma GCC diagnostic pop
    unrolled<lanes<T>>([&](auto i) { block.packet[i] = Packet<T>(square[i]); });
    Eigen::internal::ptranspose(block);
    unrolled<lanes<T>>([&](auto i) { square[i] = Vector<T>(block.packet[i]); });
}

}  // namespace keel::cpu::gemm

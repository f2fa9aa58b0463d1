#pragma once

#include <cstdint>

namespace keel::bench {

/// The loops take ranges that start and end on a multiple of this many elements.
inline constexpr std::int64_t loop_block = 1024;

/// Computes elements `begin` to `end - 1` of a chain.
template <typename T>
using ChainLoop = void (*)(T* out, const T* const* inputs, std::int64_t begin, std::int64_t end);

template <typename T>
struct ChainLoops {
    ChainLoop<T> arithmetic;
    ChainLoop<T> gelu;
    ChainLoop<T> black_scholes;
    ChainLoop<T> horner;
};

/// Single-threaded loops in Eigen's packets, from the module for one instruction set.
struct PacketLoops {
    ChainLoops<float> float32;
    ChainLoops<double> float64;
    /// Computes rows `begin` to `end - 1`, of a multiple of 16 columns, from a grid that has one
    /// more row and column on every side.
    void (*stencil)(float* out, const float* grid, std::int64_t columns, std::int64_t begin,
                    std::int64_t end);
    /// Adds the elements up as they arrive, which is the least that stops a read being removed.
    double (*read)(const float* values, std::int64_t begin, std::int64_t end);
};

}  // namespace keel::bench

/// The only symbol that a module exports.
extern "C" [[gnu::visibility("default")]] const keel::bench::PacketLoops* keel_bench_packet_loops();

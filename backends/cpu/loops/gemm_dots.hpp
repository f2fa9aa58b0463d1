#pragma once

#include "backends/cpu/loops/gemm_loops.hpp"
#include "backends/cpu/loops/gemm_packets.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

// GemmLoops::multiply_dots: each element of the target is a dot product with a register of its
// own. That fills every lane however few columns there are, at the price of summing the lanes.

namespace keel::cpu::gemm {

inline constexpr int dot_rows = 4;
inline constexpr int float_dot_columns = vector_registers == 32 ? 5 : 3;
template <typename T>
inline constexpr int dot_columns = std::is_floating_point_v<T> ? float_dot_columns : 2;

template <typename T, int Rows, int Columns>
void multiply_dot_tile(const Product& product, Lines left, Lines right, Target target) noexcept {
    // With few sums, each is split into several chains to hide the latency of an addition.
    constexpr int chains = std::max(1, 4 / (Rows * Columns));
    std::array<std::array<std::array<Vector<T>, chains>, Columns>, Rows> sums;
    const auto each_sum = [](const auto& action) {
        unrolled<Rows>([&](auto r) { unrolled<Columns>([&](auto c) { action(r, c); }); });
    };
    const auto step = [&](auto chain, std::int64_t k, const auto& read) {
        std::array<Vector<T>, Columns> factors;
        unrolled<Columns>(
            [&](auto c) { factors[c] = read(elements<T>(right.from(c, 0).data) + k); });
        unrolled<Rows>([&](auto r) {
            const Vector<T> factor = read(elements<T>(left.from(r, 0).data) + k);
            unrolled<Columns>([&](auto c) {
                sums[r][c][chain] = multiply_add<T>(factor, factors[c], sums[r][c][chain]);
            });
        });
    };

    each_sum(
        [&](auto r, auto c) { unrolled<chains>([&](auto i) { sums[r][c][i] = Vector<T>{}; }); });
    const std::int64_t depth = product.depth;
    std::int64_t k = 0;
    for (; k + chains * lanes<T> <= depth; k += chains * lanes<T>) {
        // The processor's own prefetcher runs too short a way ahead to overlap this arithmetic.
        if constexpr (Columns > 1 && Rows == dot_rows) {
            for (int r = Rows; r < 2 * Rows; ++r) {
                prefetch<Cache::Second>(left.data, r * left.line_step + k * std::int64_t{sizeof(T)},
                                        1);
            }
        }
        unrolled<chains>([&](auto chain) { step(chain, k + chain * lanes<T>, load_whole); });
    }
    for (; k < depth; k += lanes<T>) {
        const auto count = static_cast<int>(std::min<std::int64_t>(lanes<T>, depth - k));
        step(0, k, [&](const T* source) { return load_first(source, count); });
    }

    const Effect effect = product.effect;
    each_sum([&](auto r, auto c) {
        unrolled<chains - 1>([&](auto chain) { sums[r][c][0] += sums[r][c][chain + 1]; });
        apply(effect, *elements<T>(target.from(r, c).data), sum_of_lanes<T>(sums[r][c][0]));
    });
}

template <typename T, int Rows, int Columns>
[[gnu::flatten]] void multiply_dot_run(const Product& product, std::int64_t row,
                                       std::int64_t column) noexcept {
    Lines left = product.left.from(row, 0);
    Lines right = product.right.from(column, 0);
    Target target = product.target.from(row, column);
    for (std::int64_t remaining = product.repeat.count; remaining > 0; --remaining) {
        multiply_dot_tile<T, Rows, Columns>(product, left, right, target);
        left.data += product.repeat.left_step;
        right.data += product.repeat.right_step;
        target.data += product.repeat.target_step;
    }
}

/// multiply_dot_run() for every size, at `[rows - 1][columns - 1]`.
template <typename T>
inline constexpr auto dot_kernels = [] {
    using Kernel = void (*)(const Product&, std::int64_t, std::int64_t);
    std::array<std::array<Kernel, dot_columns<T>>, dot_rows> table{};
    unrolled<dot_rows>([&](auto r) {
        unrolled<dot_columns<T>>([&](auto c) {
            table[r][c] = multiply_dot_run<T, decltype(r)::value + 1, decltype(c)::value + 1>;
        });
    });
    return table;
}();

template <typename T>
void multiply_dots(const Product& product) noexcept {
    // Equal groups of columns, since a narrow last one would spend its time on loads.
    const std::int64_t groups = (product.columns + dot_columns<T> - 1) / dot_columns<T>;
    const std::int64_t width = product.columns / groups;
    const std::int64_t wider_groups = product.columns % groups;
    std::int64_t row = 0;
    // A matrix times a vector waits for memory, which delivers more to more streams.
    for (; product.columns == 1 && row + 2 * dot_rows <= product.rows; row += 2 * dot_rows) {
        multiply_dot_run<T, 2 * dot_rows, 1>(product, row, 0);
    }
    for (; row < product.rows; row += dot_rows) {
        const auto rows = std::min<std::int64_t>(dot_rows, product.rows - row);
        for (std::int64_t group = 0, column = 0; group < groups; ++group) {
            const std::int64_t columns = width + (group < wider_groups ? 1 : 0);
            dot_kernels<T>[rows - 1][columns - 1](product, row, column);
            column += columns;
        }
    }
}

}  // namespace keel::cpu::gemm

#pragma once

#include "backends/cpu/loops/gemm_loops.hpp"
#include "backends/cpu/loops/gemm_packets.hpp"

#include <array>
#include <cstdint>

// GemmLoops::multiply_rows: a few elements of the left operand stay in registers while as many
// rows of the right one stream past. Memory is read straight ahead, which is what limits a
// vector times a matrix.

namespace keel::cpu::gemm {

inline constexpr int row_depth = 8;

template <typename T, int Depth>
[[gnu::flatten]] void multiply_row(const Product& product, Lines left, Lines right,
                                   T* target) noexcept {
    const std::int64_t columns = product.columns;
    const bool accumulate = product.effect != Effect::Replace;
    const bool subtract = product.effect == Effect::Subtract;
    std::array<Vector<T>, Depth> factors;
    unrolled<Depth>([&](auto k) {
        const T factor = *elements<T>(left.from(0, k).data);
        factors[k] = splat<T>(subtract ? -factor : factor);
    });

    const auto result_at = [&](std::int64_t column, const auto& read) {
        Vector<T> sum{};
        unrolled<Depth>([&](auto k) {
            sum =
                multiply_add<T>(factors[k], read(elements<T>(right.from(0, k).data) + column), sum);
        });
        return accumulate ? sum + read(target + column) : sum;
    };
    std::int64_t column = 0;
    for (; column + lanes<T> <= columns; column += lanes<T>) {
        store(target + column, result_at(column, load_whole));
    }
    if (const auto rest = static_cast<int>(columns - column); rest > 0) {
        const auto read = [&](const T* source) { return load_first(source, rest); };
        store_first(target + column, result_at(column, read), rest);
    }
}

template <typename T, int Depth>
void multiply_rows_of_depth(const Product& product) noexcept {
    Lines left = product.left;
    Lines right = product.right;
    Target target = product.target;
    for (std::int64_t remaining = product.repeat.count; remaining > 0; --remaining) {
        for (std::int64_t row = 0; row < product.rows; ++row) {
            multiply_row<T, Depth>(product, left.from(row, 0), right,
                                   elements<T>(target.from(row, 0).data));
        }
        left.data += product.repeat.left_step;
        right.data += product.repeat.right_step;
        target.data += product.repeat.target_step;
    }
}

template <typename T>
void multiply_rows(const Product& product) noexcept {
    unrolled<row_depth>([&](auto i) {
        constexpr int depth = decltype(i)::value + 1;
        if (product.depth == depth) multiply_rows_of_depth<T, depth>(product);
    });
}

}  // namespace keel::cpu::gemm

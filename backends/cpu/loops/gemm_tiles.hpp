#pragma once

#include "backends/cpu/loops/gemm_loops.hpp"
#include "backends/cpu/loops/gemm_packets.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

// GemmLoops::multiply_tiles: a tile of the target stays in registers while the outer products of
// a column of the left operand and a row of the right one are added to it. The left operand is
// read one element at a time, so its layout matters to the caches but not to the code.

namespace keel::cpu::gemm {

// Three quarters of the registers hold sums, and the rest the operands of one step. Integer
// multiplication is slow enough that a smaller tile keeps it busy.
template <typename T>
inline constexpr int tile_rows = std::is_floating_point_v<T> ? 6 : 4;
template <typename T>
inline constexpr int tile_vectors = std::is_floating_point_v<T> ? vector_registers / 8 : 2;
template <typename T>
inline constexpr int tile_columns = tile_vectors<T> * lanes<T>;

enum class TileKind : std::uint8_t {
    Whole,
    Ragged,  ///< The last vector of each row is only partly there.
    Ahead,   ///< Whole, and prefetches the right operand's next block.
};

/// The micro-kernel: the sums of one tile. It must be inlined for them to stay in registers.
template <typename T, int Rows, int Vectors, TileKind Kind>
class Tile {
public:
    explicit Tile(int last_lanes) noexcept : last_lanes_(last_lanes) {}

    void multiply(Lines left, Lines right, std::int64_t depth) noexcept {
        const std::int64_t next_block = depth * right.depth_step;
        each_vector([&](auto r, auto v) { sums_[r][v] = Vector<T>{}; });
        do {
            if constexpr (Kind == TileKind::Ahead) {
                prefetch<Cache::Second>(right.data, next_block, Vectors * vector_bytes);
            }
            std::array<Vector<T>, Vectors> row;
            unrolled<Vectors>([&](auto v) { row[v] = read(right.data, v); });
            unrolled<Rows>([&](auto r) {
                const Vector<T> factor = splat(*elements<T>(left.from(r, 0).data));
                unrolled<Vectors>(
                    [&](auto v) { sums_[r][v] = multiply_add<T>(factor, row[v], sums_[r][v]); });
            });
            left.data += left.depth_step;
            right.data += right.depth_step;
        } while (--depth != 0);
    }

    void add(Target terms) noexcept {
        each_vector([&](auto r, auto v) { sums_[r][v] += read(terms.from(r, 0).data, v); });
    }

    void subtract_from(Target terms) noexcept {
        each_vector(
            [&](auto r, auto v) { sums_[r][v] = read(terms.from(r, 0).data, v) - sums_[r][v]; });
    }

    void write(Target target) const noexcept {
        each_vector([&](auto r, auto v) {
            T* place = elements<T>(target.from(r, 0).data) + v * lanes<T>;
            is_partial(v) ? store_first(place, sums_[r][v], last_lanes_)
                          : store(place, sums_[r][v]);
        });
    }

private:
    static constexpr bool is_partial(int vector) noexcept {
        return Kind == TileKind::Ragged && vector == Vectors - 1;
    }

    [[gnu::always_inline]] static void each_vector(const auto& action) noexcept {
        unrolled<Rows>([&](auto r) { unrolled<Vectors>([&](auto v) { action(r, v); }); });
    }

    Vector<T> read(const std::byte* row, int vector) const noexcept {
        const T* place = elements<T>(row) + vector * lanes<T>;
        return is_partial(vector) ? load_first(place, last_lanes_) : load(place);
    }

    std::array<std::array<Vector<T>, Vectors>, Rows> sums_;
    int last_lanes_;
};

/// Tiles of one size at equal steps: across a product, down it, or through a run of matrices.
struct TileRun {
    std::int64_t row = 0;
    std::int64_t column = 0;
    Repeat repeat;
};

template <typename T, int Rows, int Vectors, TileKind Kind>
[[gnu::flatten]] void multiply_tile_run(const Product& product, const TileRun& run) noexcept {
    constexpr std::int64_t depth_to_hide_a_miss = 128;
    const std::int64_t depth = product.depth;
    Lines left = product.left.from(run.row, 0);
    Lines right = product.right.from(run.column, 0);
    Target target = product.target.from(run.row, run.column);
    if (left.in_panels) left.line_step = sizeof(T);

    Tile<T, Rows, Vectors, Kind> tile(static_cast<int>(product.columns & (lanes<T> - 1)));
    for (std::int64_t remaining = run.repeat.count; remaining > 0; --remaining) {
        if (depth >= depth_to_hide_a_miss) {
            for (int r = 0; r < Rows; ++r) {
                prefetch<Cache::First>(target.data, r * target.row_step, Vectors * vector_bytes);
            }
        }
        tile.multiply(left, right, depth);
        if (product.effect == Effect::Add) tile.add(target);
        if (product.effect == Effect::Subtract) tile.subtract_from(target);
        tile.write(target);
        left.data += run.repeat.left_step;
        right.data += run.repeat.right_step;
        target.data += run.repeat.target_step;
    }
}

/// multiply_tile_run() for every size, at `[rows - 1][vectors - 1]`.
template <typename T, TileKind Kind>
inline constexpr auto tile_kernels = [] {
    using Kernel = void (*)(const Product&, const TileRun&);
    std::array<std::array<Kernel, tile_vectors<T>>, tile_rows<T>> table{};
    unrolled<tile_rows<T>>([&](auto r) {
        unrolled<tile_vectors<T>>([&](auto v) {
            constexpr int rows = decltype(r)::value + 1;
            constexpr int vectors = decltype(v)::value + 1;
            // A narrow edge is too small a part of the work to deserve prefetching kernels.
            constexpr bool plain = Kind == TileKind::Ahead && vectors < tile_vectors<T>;
            table[r][v] = multiply_tile_run < T, rows, vectors, plain ? TileKind::Whole : Kind > ;
        });
    });
    return table;
}();

template <typename T, bool Ahead>
void multiply_tiles(const Product& product) noexcept {
    const auto multiply = [&](const TileRun& run) {
        const auto rows = std::min<std::int64_t>(tile_rows<T>, product.rows - run.row);
        const auto columns = std::min<std::int64_t>(tile_columns<T>, product.columns - run.column);
        const auto& whole = Ahead && run.row == 0 ? tile_kernels<T, TileKind::Ahead>
                                                  : tile_kernels<T, TileKind::Whole>;
        const auto& kernels = columns % lanes<T> == 0 ? whole : tile_kernels<T, TileKind::Ragged>;
        kernels[rows - 1][(columns - 1) / lanes<T>](product, run);
    };

    if (product.repeat.count > 1) {
        for (std::int64_t row = 0; row < product.rows; row += tile_rows<T>) {
            for (std::int64_t column = 0; column < product.columns; column += tile_columns<T>) {
                multiply({row, column, product.repeat});
            }
        }
    } else if (product.columns <= tile_columns<T>) {
        const Repeat down{.count = product.rows / tile_rows<T>,
                          .left_step = tile_rows<T> * product.left.line_step,
                          .target_step = tile_rows<T> * product.target.row_step};
        if (down.count > 0) multiply({0, 0, down});
        if (const std::int64_t edge = down.count * tile_rows<T>; edge < product.rows) {
            multiply({edge, 0, Repeat{}});
        }
    } else {
        const Repeat across{.count = product.columns / tile_columns<T>,
                            .right_step = tile_columns<T> * product.right.line_step,
                            .target_step = tile_columns<T> * product.target.column_step};
        const std::int64_t edge = across.count * tile_columns<T>;
        for (std::int64_t row = 0; row < product.rows; row += tile_rows<T>) {
            multiply({row, 0, across});
            if (edge < product.columns) multiply({row, edge, Repeat{}});
        }
    }
}

}  // namespace keel::cpu::gemm

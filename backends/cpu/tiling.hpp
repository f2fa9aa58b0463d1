#pragma once

#include "backends/cpu/loops/copy_loops.hpp"
#include "base/shape_rules.hpp"

#include <keel/kernel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

// Cutting an index space into tasks for threads, and tasks into tiles.

namespace keel::cpu {

/// A run of neighbouring axes of an index space.
struct AxisRange {
    std::size_t first = 0;
    std::size_t last = 0;

    std::size_t rank() const noexcept { return last - first; }

    std::int64_t points(const Dims& extents) const noexcept {
        return element_count(extents, first, last);
    }

    /// Sets these coordinates of `point` to those of the `index`th point in row-major order.
    void locate(const Dims& extents, std::int64_t index, Dims& point) const noexcept {
        if (rank() == 0) return;
        for (std::size_t axis = last - 1; axis > first; --axis) {
            point[axis] = index % extents[axis];
            index /= extents[axis];
        }
        point[first] = index;
    }
};

/// The two axes that tiles span. A missing one is -1.
struct TileAxes {
    int row = -1;
    int column = -1;

    static TileAxes innermost(AxisRange axes) noexcept {
        const int last = static_cast<int>(axes.last);
        return {axes.rank() >= 2 ? last - 2 : -1, axes.rank() >= 1 ? last - 1 : -1};
    }
};

/// A rectangle of points, from `origin` on along the TileAxes.
struct Tile {
    const Dims& origin;
    std::int64_t rows;
    std::int64_t columns;

    std::int64_t size() const noexcept { return rows * columns; }
};

inline std::int64_t stride_along(const kernels::Binding& binding, int axis) noexcept {
    return axis < 0 ? 0 : binding.strides[axis];
}

inline std::int64_t offset_of(const kernels::Binding& binding, const Dims& point) noexcept {
    const std::int64_t* stride = binding.strides.begin();
    std::int64_t offset = binding.offset;
    for (const std::int64_t coordinate : point) offset += coordinate * *stride++;
    return offset;
}

inline Patch patch_of(const kernels::Binding& binding, TileAxes axes, const Tile& tile) noexcept {
    return {tile.rows, tile.columns, stride_along(binding, axes.row),
            stride_along(binding, axes.column)};
}

/// Whether the operand can serve as the tile, without a copy.
inline bool is_contiguous(const Patch& patch) noexcept {
    return (patch.columns == 1 || patch.column_stride == 1) &&
           (patch.rows == 1 || patch.row_stride == patch.columns);
}

struct Interval {
    std::int64_t begin = 0;
    std::int64_t end = 0;

    std::int64_t size() const noexcept { return end - begin; }

    /// Piece number `index`, when `total` is cut into pieces of `size`.
    static Interval piece(std::int64_t index, std::int64_t size, std::int64_t total) noexcept {
        return {index * size, std::min(total, (index + 1) * size)};
    }
};

struct TileLimits {
    std::int64_t size;
    bool stacks_rows = true;  ///< Whether short rows may share a tile.
};

inline constexpr TileLimits whole_rows{INT64_MAX, false};
inline constexpr TileLimits whole_planes{INT64_MAX, true};

/// Calls `visit(tile, index)` for tiles that cover an interval of `axes` in row-major order. A tile
/// is part of a row, or several whole rows. `point` supplies the other coordinates.
template <typename Visit>
void for_each_tile(const Dims& extents, AxisRange axes, Interval interval, TileLimits limits,
                   Dims& point, const Visit& visit) {
    if (axes.rank() == 0) {
        visit(Tile{point, 1, 1}, std::int64_t{0});
        return;
    }
    const std::size_t column = axes.last - 1;
    const std::int64_t row_length = extents[column];
    const bool stack_rows = limits.stacks_rows && axes.rank() > 1 &&
                            row_length <= std::max<std::int64_t>(128, limits.size / 4);
    axes.locate(extents, interval.begin, point);
    for (std::int64_t index = interval.begin; index < interval.end;) {
        const std::int64_t room = std::min(limits.size, interval.end - index);
        Tile tile{point, 1, std::min(room, row_length - point[column])};
        if (stack_rows && tile.columns == row_length) {
            tile.rows = std::min(room / row_length, extents[column - 1] - point[column - 1]);
        }
        visit(tile, index);

        index += tile.size();
        point[column] += tile.columns;
        if (tile.rows > 1) point[column - 1] += tile.rows - 1;
        for (std::size_t axis = column; axis > axes.first && point[axis] == extents[axis]; --axis) {
            point[axis] = 0;
            ++point[axis - 1];
        }
    }
}

/// How many tasks to cut `points` into, if each costs as much as `cost` additions. Work that takes
/// less than waking a thread is one task; more gives each thread as many, to even out their speeds.
inline std::int64_t task_count(std::int64_t points, std::int64_t cost, int threads) noexcept {
    constexpr std::int64_t least_work = 100'000;
    constexpr std::int64_t tasks_per_thread = 16;
    if (threads == 1 || points < 2 * least_work / cost) return 1;
    const std::int64_t most = points / divide_rounding_up(least_work, cost);
    return most < threads ? most : threads * std::min(most / threads, tasks_per_thread);
}

}  // namespace keel::cpu

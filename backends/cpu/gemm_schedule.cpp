#include "backends/cpu/gemm_schedule.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace keel::cpu::gemm {
namespace {

/// A block that spans no more memory than this is read as fast in place as packed.
constexpr std::int64_t compact_bytes = 64 * kib;

std::int64_t largest_cell(std::int64_t size, std::int64_t unit, std::int64_t cells) noexcept {
    return cells == 1 ? size : std::min(size, round_up(divide_rounding_up(size, cells), unit));
}

std::int64_t elements_touched(const Product& product) noexcept {
    return (product.rows + product.columns) * product.depth + product.rows * product.columns;
}

/// As many threads as get enough work to repay waking them.
std::int64_t useful_threads(const Product& product, std::int64_t count, const GemmLoops& loops,
                            int threads) noexcept {
    constexpr double cycles_per_thread = 4'000;
    constexpr double cycles_per_product = 16;
    constexpr double bytes_per_cycle = 32;
    const double terms =
        static_cast<double>(product.rows * product.columns) * static_cast<double>(product.depth);
    const auto bytes = static_cast<double>(elements_touched(product) * loops.element_bytes);
    const double cycles =
        terms / static_cast<double>(2 * loops.lanes) + bytes / bytes_per_cycle + cycles_per_product;
    const double shares = static_cast<double>(count) * cycles / cycles_per_thread;
    return static_cast<std::int64_t>(std::clamp(shares, 1.0, static_cast<double>(threads)));
}

/// The grid that finishes first. Each cell fetches its own lines of both operands, which favours
/// square cells: a product with few rows is cut across its columns.
void choose_cells(Schedule& schedule, const Product& product, std::int64_t count) noexcept {
    constexpr std::int64_t sums_per_fetched_line = 8;
    if (schedule.threads == 1 || count >= 8 * schedule.threads) return;
    const std::int64_t cells = schedule.threads / std::gcd(count, schedule.threads);
    const std::int64_t most_down =
        std::min(cells, divide_rounding_up(product.rows, schedule.rows.unit));
    const std::int64_t most_across = divide_rounding_up(product.columns, schedule.columns.unit);
    std::int64_t best = std::numeric_limits<std::int64_t>::max();
    for (std::int64_t down = 1; down <= most_down; ++down) {
        const std::int64_t across = std::min(cells / down, most_across);
        const std::int64_t rows = largest_cell(product.rows, schedule.rows.unit, down);
        const std::int64_t columns = largest_cell(product.columns, schedule.columns.unit, across);
        const std::int64_t rounds = divide_rounding_up(count * down * across, schedule.threads);
        const std::int64_t time =
            rounds * (rows * columns + sums_per_fetched_line * (rows + columns));
        if (time < best) {
            best = time;
            schedule.rows.cells = down;
            schedule.columns.cells = across;
        }
    }
}

/// The columns of a block of the right operand that stays in the second-level cache.
std::int64_t cached_columns(const Order& order, const GemmLoops& loops) noexcept {
    return loops.cache_bytes / (order.block_depth * loops.element_bytes);
}

/// A left operand with adjacent depth is never packed: a tile's rows are already a few short
/// streams. In the other layout each step of depth is on another cache line, or another page.
bool should_pack_left(const Product& product, const Order& order, const GemmLoops& loops) noexcept {
    return product.left.line_step == loops.element_bytes && product.rows > loops.tile_rows &&
           order.block_depth * product.left.depth_step > compact_bytes;
}

bool should_pack_right(const Product& product, const Order& order,
                       const GemmLoops& loops) noexcept {
    return product.right.line_step != loops.element_bytes ||
           (product.rows > loops.tile_rows &&
            order.block_depth * product.right.depth_step > compact_bytes);
}

/// The rows of a shared slab, or zero. Sharing pays when many blocks of columns would each pack
/// the same rows, and one slab is enough to occupy the threads.
std::int64_t slab_rows(const Product& product, const Order& order, const GemmLoops& loops,
                       std::int64_t threads) noexcept {
    constexpr std::int64_t most_rows = 2048;
    if (order.method != Method::Blocks || order.staged ||
        !should_pack_left(product, order, loops) ||
        product.columns <= 2 * cached_columns(order, loops)) {
        return 0;
    }
    Product slab = product;
    slab.rows = even_piece(product.rows, most_rows, loops.tile_rows);
    slab.depth = order.block_depth;
    return useful_threads(slab, 1, loops, static_cast<int>(threads)) == threads ? slab.rows : 0;
}

void choose_packed_blocks(Schedule& schedule, const Product& cell, const Order& order,
                          const GemmLoops& loops) noexcept {
    const auto panel_bytes = [&](const Cuts& cuts) {
        const std::int64_t lines = round_up(cuts.block, cuts.unit);
        return round_up(lines * order.block_depth * loops.element_bytes, space_alignment);
    };
    schedule.columns.block =
        even_piece(cell.columns, cached_columns(order, loops), loops.tile_columns);
    if (should_pack_right(cell, order, loops)) {
        schedule.pack_right = loops.pack_right;
        schedule.right_bytes = panel_bytes(schedule.columns);
    }
    if (schedule.slab_rows == 0 && should_pack_left(cell, order, loops)) {
        schedule.rows.block =
            even_piece(cell.rows, packed_left_panels * loops.tile_rows, loops.tile_rows);
        schedule.pack_left = loops.pack_left;
        schedule.left_bytes = panel_bytes(schedule.rows);
    }
}

void choose_blocks(Schedule& schedule, const Product& cell, const Order& order,
                   const GemmLoops& loops) noexcept {
    schedule.rows.block = cell.rows;
    schedule.columns.block = cell.columns;
    // Streaming passes over the target again and again, so that is what must stay in the cache.
    const auto keep_target_cached = [&](std::int64_t rows) {
        const std::int64_t limit = loops.cache_bytes / 2 / (rows * loops.element_bytes);
        schedule.columns.block = even_piece(cell.columns, limit, loops.tile_columns);
    };
    switch (order.method) {
        case Method::Blocks:
            schedule.multiply = loops.multiply_tiles;
            choose_packed_blocks(schedule, cell, order, loops);
            break;
        case Method::Stream:
            schedule.multiply = loops.multiply_tiles_ahead;
            keep_target_cached(cell.rows);
            break;
        case Method::Rows:
            schedule.multiply = loops.multiply_rows;
            keep_target_cached(1);
            break;
        case Method::Dots:
            schedule.multiply = loops.multiply_dots;
            if (cell.right.depth_step != loops.element_bytes) {
                schedule.pack_right = loops.pack_dots;
                schedule.right_bytes =
                    cell.columns *
                    round_up(order.block_depth * loops.element_bytes, space_alignment);
            }
            break;
    }
}

}  // namespace

Schedule choose_schedule(const Product& slice, std::int64_t count, const Order& order,
                         const GemmLoops& loops, int threads) noexcept {
    const bool dots = order.method == Method::Dots;
    Schedule schedule;
    schedule.threads = useful_threads(slice, count, loops, threads);
    schedule.rows.unit = dots ? loops.dot_rows : loops.tile_rows;
    schedule.columns.unit = dots ? slice.columns : loops.tile_columns;

    Product whole = slice;
    schedule.slab_rows = slab_rows(slice, order, loops, schedule.threads);
    if (schedule.slab_rows > 0) {
        const std::int64_t lines = round_up(schedule.slab_rows, loops.tile_rows);
        schedule.slab_bytes =
            round_up(lines * order.block_depth * loops.element_bytes, space_alignment);
        whole.rows = schedule.slab_rows;
        count = 1;
    }
    choose_cells(schedule, whole, count);

    Product cell = whole;
    cell.rows = largest_cell(whole.rows, schedule.rows.unit, schedule.rows.cells);
    cell.columns = largest_cell(whole.columns, schedule.columns.unit, schedule.columns.cells);
    choose_blocks(schedule, cell, order, loops);

    // Blocks of columns share no packing, so as cells of their own they let a fast thread take
    // over from a slow one at no cost.
    if (schedule.threads > 1) {
        schedule.columns.cells = std::min(
            schedule.columns.cells * divide_rounding_up(cell.columns, schedule.columns.block),
            divide_rounding_up(whole.columns, schedule.columns.unit));
    }
    // The loops pass over a run once for each tile, so it has to stay in the first-level cache.
    if (count > 1 && schedule.pack_left == nullptr) {
        constexpr std::int64_t run_bytes = 16 * kib;
        const std::int64_t bytes =
            elements_touched(cell) * loops.element_bytes + schedule.right_bytes;
        schedule.run_length = std::max<std::int64_t>(1, run_bytes / bytes);
    }
    return schedule;
}

Product cell_of(const Product& product, std::int64_t cell, const Schedule& schedule) noexcept {
    if (schedule.cells() == 1) return product;
    const auto range = [](std::int64_t size, const Cuts& cuts, std::int64_t index) {
        const std::int64_t units = divide_rounding_up(size, cuts.unit);
        const std::int64_t first = units * index / cuts.cells * cuts.unit;
        const std::int64_t end = std::min(size, units * (index + 1) / cuts.cells * cuts.unit);
        return std::pair(first, end - first);
    };
    const auto [row, rows] = range(product.rows, schedule.rows, cell / schedule.columns.cells);
    const auto [column, columns] =
        range(product.columns, schedule.columns, cell % schedule.columns.cells);
    Product part = product;
    part.rows = rows;
    part.columns = columns;
    part.left = product.left.from(row, 0);
    part.right = product.right.from(column, 0);
    part.target = product.target.from(row, column);
    return part;
}

}  // namespace keel::cpu::gemm

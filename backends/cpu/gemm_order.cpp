#include "backends/cpu/gemm_order.hpp"

#include <bit>

namespace keel::cpu::gemm {
namespace {

/// Staged results are gathered by one thread, so they are kept to what a core's cache holds.
constexpr std::int64_t most_staged_bytes = 512 * kib;

/// Dot products fill their vectors, but each ends in a sum of lanes that the depth has to repay.
bool suits_dots(const Product& product, const GemmLoops& loops) noexcept {
    constexpr std::int64_t most_columns = 12;
    constexpr std::int64_t least_depth_per_column = 16;
    constexpr std::int64_t rows_to_repay_packing = 32;
    if (product.left.depth_step != loops.element_bytes || product.depth == 1) return false;
    const bool in_place = product.right.depth_step == loops.element_bytes;
    if (product.columns == 1) return in_place || product.rows >= rows_to_repay_packing / 4;
    if (product.columns > most_columns) return false;
    if (product.depth < least_depth_per_column * product.columns) return false;
    return in_place ||
           (product.rows >= rows_to_repay_packing && product.columns % loops.lanes != 0);
}

/// Whether vectors should run down the adjacent rows of the left operand, for lack of columns.
bool suits_transposing(const Product& product, std::int64_t result_bytes,
                       const GemmLoops& loops) noexcept {
    constexpr std::int64_t most_columns = 24;
    constexpr std::int64_t depth_to_repay_staging = 64;
    if (product.left.line_step != loops.element_bytes || product.rows == 1) return false;
    if (product.columns == 1) return true;
    return product.columns <= most_columns && product.rows >= 2 * product.columns &&
           product.depth >= depth_to_repay_staging && result_bytes <= most_staged_bytes;
}

Method method_along_columns(const Product& product, const GemmLoops& loops) noexcept {
    if (product.right.line_step != loops.element_bytes || product.columns <= loops.tile_columns) {
        return Method::Blocks;
    }
    if (product.rows == 1 || product.depth <= 2) return Method::Rows;
    // With few rows, packing the right operand would take as long as multiplying by it.
    constexpr std::int64_t few_rows = 32;
    const std::int64_t right_bytes = product.columns * product.depth * loops.element_bytes;
    const bool stream = product.rows <= few_rows && right_bytes > loops.cache_bytes / 2;
    return stream ? Method::Stream : Method::Blocks;
}

void choose_slices(Order& order, const Product& product, std::int64_t result_bytes,
                   const GemmLoops& loops) noexcept {
    constexpr std::int64_t most_slices = 1024;
    constexpr std::int64_t least_depth = 512;
    constexpr std::int64_t least_elements_read = 32 * kib;
    order.slice_depth = product.depth;
    if (product.depth < 2 * least_depth) return;
    const std::int64_t slices =
        std::min({most_slices, most_staged_bytes / result_bytes, product.depth / least_depth,
                  product.depth * (product.rows + product.columns) / least_elements_read});
    if (slices < 2) return;
    // A power of two divides evenly among the usual numbers of threads.
    const auto even = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(slices)));
    order.slice_depth = round_up(divide_rounding_up(product.depth, even), loops.lanes);
    order.slices = divide_rounding_up(product.depth, order.slice_depth);
}

std::int64_t block_depth(const Order& order, const Product& product,
                         const GemmLoops& loops) noexcept {
    switch (order.method) {
        case Method::Rows: return std::min(order.slice_depth, loops.row_depth);
        case Method::Stream:
            // The less arithmetic there is to hide them, the fewer streams memory should see.
            return even_piece(order.slice_depth, product.rows <= loops.tile_rows ? 8 : 32, 1);
        case Method::Dots: {
            // The lines of the narrow operand stay in the first-level cache, or close to it.
            const std::int64_t narrow = std::min(product.rows, product.columns);
            const std::int64_t line_bytes = (narrow <= 2 ? 16 : 4) * kib;
            return even_piece(order.slice_depth, line_bytes / loops.element_bytes, loops.lanes);
        }
        case Method::Blocks: break;
    }
    // Deep blocks pass over the target less often, but leave room for fewer columns.
    return even_piece(order.slice_depth, loops.cache_bytes / kib, loops.lanes);
}

}  // namespace

Order choose_order(const Batch& batch, const GemmLoops& loops) noexcept {
    const Product& product = batch.first();
    const std::int64_t result_bytes = batch.count() * batch.target_bytes();
    const bool wide = product.columns > product.rows;

    Order order;
    if (wide ? suits_dots(transposed(product), loops) : suits_dots(product, loops)) {
        order.method = Method::Dots;
        order.transposed = wide;
    } else if (suits_transposing(product, result_bytes, loops)) {
        order.method = method_along_columns(transposed(product), loops);
        order.transposed = true;
        order.staged = product.columns > 1 || product.target.row_step != loops.element_bytes;
    } else {
        order.method = method_along_columns(product, loops);
    }
    choose_slices(order, product, result_bytes, loops);
    order.staged = order.staged || order.slices > 1;
    order.block_depth = block_depth(order, order.transposed ? transposed(product) : product, loops);
    return order;
}

}  // namespace keel::cpu::gemm

#pragma once

#include "backends/cpu/gemm_batch.hpp"
#include "backends/cpu/loops/gemm_loops.hpp"
#include "base/shape_rules.hpp"

#include <algorithm>
#include <cstdint>

namespace keel::cpu::gemm {

inline constexpr std::int64_t kib = 1024;

enum class Method : std::uint8_t {
    Blocks,  ///< Register tiles over blocks that stay in the cache: the general case.
    Stream,  ///< Few rows: register tiles straight over the right operand, a strip at a time.
    Rows,    ///< One row or hardly any depth: multiples of the right operand's rows.
    Dots,    ///< Few columns: dot products with the left operand's rows.
};

/// The order in which each element's terms are added. It fixes the bits of the result, so it
/// follows from sizes and layouts alone, and never from the number of threads.
struct Order {
    Method method = Method::Blocks;
    bool transposed = false;  ///< The method is applied to the transposed products.
    /// The depth is cut into this many slices, whose products are added as a balanced tree. That
    /// gives threads work when the result is small, and keeps long sums accurate.
    std::int64_t slices = 1;
    std::int64_t slice_depth = 0;
    /// Within a slice, this many terms at a time are summed from zero and added to the total.
    std::int64_t block_depth = 0;
    /// The results go to the workspace first, to be added up or transposed. They are small.
    bool staged = false;
};

Order choose_order(const Batch& batch, const GemmLoops& loops) noexcept;

/// The size that cuts `size` evenly into the fewest pieces of whole units, none above `limit`.
constexpr std::int64_t even_piece(std::int64_t size, std::int64_t limit,
                                  std::int64_t unit) noexcept {
    if (size <= limit) return size;
    const std::int64_t units = divide_rounding_up(size, unit);
    return unit * divide_rounding_up(
                      units, divide_rounding_up(units, std::max<std::int64_t>(1, limit / unit)));
}

}  // namespace keel::cpu::gemm

#pragma once

#include "kernels/kernel.hpp"

#include <keel/dtype.hpp>

#include <cstdint>
#include <span>

namespace keel::cpu {

using Rows = std::span<const void* const>;

/// The most rows that FoldLoops::rows takes at once, besides the earlier ones.
inline constexpr int max_folded_rows = 8;

/// The inner loops of one combiner on one dtype. All keep the order that kernels::Combiner states,
/// and for the Arg combiners the first two give the extreme itself.
struct FoldLoops {
    /// Combines each of `runs` runs of `count` contiguous values, which start `stride` elements
    /// apart, into one value.
    void (*runs)(void* out, const void* values, std::int64_t count, std::int64_t runs,
                 std::int64_t stride) = nullptr;
    /// Combines rows of `width` values column by column, then combines each of the `earlier` rows
    /// in turn with the result, on its left. `out` may be one of the rows.
    void (*rows)(void* out, Rows rows, Rows earlier, std::int64_t width) = nullptr;

    // Only for the Arg combiners.

    /// As runs(), but gives the place of each run's first extreme. The count must fit an int.
    void (*places)(std::int64_t* out, const void* values, std::int64_t count, std::int64_t runs,
                   std::int64_t stride) = nullptr;
    /// If the extreme of the values beats `*best`, stores it there and returns its first place.
    /// Otherwise returns -1. The count must fit an int.
    std::int64_t (*improve)(void* best, const void* values, std::int64_t count) = nullptr;
    /// In each column where `row` beats `best`, stores its value there, and `place` in `places`.
    void (*improve_columns)(void* best, std::int64_t* places, const void* row, std::int64_t place,
                            std::int64_t width) = nullptr;
};

FoldLoops find_fold_loops(kernels::Combiner combiner, DType dtype) noexcept;

}  // namespace keel::cpu

#pragma once

#include <keel/dtype.hpp>

#include <cstddef>
#include <cstdint>

// All steps here are in bytes.

namespace keel::cpu {
namespace gemm {

/// One operand of a product, as lines along the summed axis, the depth: the rows of the left
/// operand, or the columns of the right one. At least one of the steps is a single element.
struct Lines {
    const std::byte* data = nullptr;
    std::int64_t line_step = 0;
    std::int64_t depth_step = 0;
    /// The lines are interleaved in panels as wide as a tile, and `line_step` is what a panel takes
    /// up for each of its lines. So from() can reach the start of any panel, but not its inside.
    bool in_panels = false;

    Lines from(std::int64_t line, std::int64_t depth) const noexcept {
        return {data + line * line_step + depth * depth_step, line_step, depth_step, in_panels};
    }
};

/// Where a product goes.
struct Target {
    std::byte* data = nullptr;
    std::int64_t row_step = 0;
    std::int64_t column_step = 0;

    Target from(std::int64_t row, std::int64_t column) const noexcept {
        return {data + row * row_step + column * column_step, row_step, column_step};
    }
};

/// The same work at `count` equally spaced places.
struct Repeat {
    std::int64_t count = 1;
    std::int64_t left_step = 0;
    std::int64_t right_step = 0;
    std::int64_t target_step = 0;
};

/// What becomes of the sums.
enum class Effect : std::uint8_t {
    Replace,  ///< The target is never read.
    Add,
    Subtract,
};

/// The effect of the terms from depth `k` on, once those before them have had theirs.
constexpr Effect effect_from(std::int64_t k, Effect whole) noexcept {
    return k > 0 && whole == Effect::Replace ? Effect::Add : whole;
}

/// `target[i, j] = Σ left[i, k] · right[j, k]`, once or for a run of matrices. No size is zero.
struct Product {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t depth = 0;
    Lines left;
    Lines right;
    Target target;
    Repeat repeat;
    Effect effect = Effect::Replace;
};

}  // namespace gemm

/// The single-threaded pieces of a matrix product, for one dtype. They touch no byte outside the
/// operands, which need only the alignment of their elements.
struct GemmLoops {
    using Multiply = void (*)(const gemm::Product& product);
    /// Copies `count` lines to `space`, and says how they lie there.
    using Pack = gemm::Lines (*)(std::byte* space, const gemm::Lines& source, std::int64_t count,
                                 std::int64_t depth);

    std::int64_t element_bytes = 0;
    std::int64_t lanes = 0;  ///< Elements in a vector.
    /// The part of the target that multiply_tiles() holds in registers.
    std::int64_t tile_rows = 0;
    std::int64_t tile_columns = 0;
    std::int64_t dot_rows = 0;   ///< The rows that multiply_dots() takes at a time.
    std::int64_t row_depth = 0;  ///< The most depth that multiply_rows() takes.
    /// What stays in the second-level cache of the usual processors with this instruction set.
    std::int64_t cache_bytes = 0;

    // These three are vectorised along the columns, which must be adjacent in the target, and
    // adjacent or in panels in `right`. Each sum runs in order of depth, so its bits depend on
    // neither packing nor its place in the product.

    Multiply multiply_tiles = nullptr;
    /// Also starts to fetch the block of `right` that follows this one in depth.
    Multiply multiply_tiles_ahead = nullptr;
    /// For shallow products, a row of the target at a time. It takes no panels.
    Multiply multiply_rows = nullptr;

    /// Vectorised along the depth, which must be adjacent in both operands. Cutting the rows at a
    /// multiple of `dot_rows` changes no bits.
    Multiply multiply_dots = nullptr;

    /// To panels of `tile_rows` lines, which must be adjacent. The last panel takes its full space.
    Pack pack_left = nullptr;
    /// To panels of `tile_columns` lines. The last panel takes its full space.
    Pack pack_right = nullptr;
    /// To lines for multiply_dots(), each of which takes a whole number of vectors.
    Pack pack_dots = nullptr;

    /// Adds `count` adjacent elements of `terms` to those of `sums`.
    void (*add)(std::byte* sums, const std::byte* terms, std::int64_t count) = nullptr;
    /// Takes the product's sums, which are a dense row-major matrix, to its target.
    void (*deliver)(const gemm::Product& product, const std::byte* sums) = nullptr;
};

/// Null unless the dtype is float32, float64, uint32 or uint64.
const GemmLoops* find_gemm_loops(DType dtype) noexcept;

}  // namespace keel::cpu

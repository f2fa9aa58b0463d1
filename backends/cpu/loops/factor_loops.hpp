#pragma once

#include <cstdint>
#include <span>

namespace keel::cpu {
namespace factor {

/// A view of doubles as a matrix, or as a vector if it has one column. Steps are in elements.
struct Block {
    double* data = nullptr;
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t row_step = 1;
    std::int64_t column_step = 0;

    double* at(std::int64_t i, std::int64_t j) const noexcept {
        return data + i * row_step + j * column_step;
    }
    double& operator()(std::int64_t i, std::int64_t j = 0) const noexcept { return *at(i, j); }

    Block part(std::int64_t i, std::int64_t j, std::int64_t height,
               std::int64_t width) const noexcept {
        // An empty part may lie beyond the memory.
        return {height > 0 && width > 0 ? at(i, j) : data, height, width, row_step, column_step};
    }
    Block from(std::int64_t i, std::int64_t j = 0) const noexcept {
        return part(i, j, rows - i, columns - j);
    }
    Block top(std::int64_t height) const noexcept { return part(0, 0, height, columns); }
    Block left(std::int64_t width) const noexcept { return part(0, 0, rows, width); }
    Block column(std::int64_t j) const noexcept { return part(0, j, rows, 1); }
    Block transposed() const noexcept { return {data, columns, rows, column_step, row_step}; }
};

/// The doubles in a cache line. Columns that are *padded* start on a line, and fill whole lines.
inline constexpr std::int64_t line_rows = 8;
/// The greatest triangle that FactorLoops::substitute() takes.
inline constexpr std::int64_t small_triangle = 16;

/// Takes (x, y) to (cosine · x + sine · y, cosine · y − sine · x).
struct Turn {
    double cosine = 1;
    double sine = 0;
};

/// Rotations of columns `k` and `k + 1`, for `k` from `first` up to `end`.
struct Sweep {
    std::int64_t first = 0;
    std::int64_t end = 0;
    const Turn* turns = nullptr;
};

/// One step of bidiagonalisation, for some columns of the matrix `a` as it was when the panel
/// began. `y` and `row` have an element for each column, and start as what the panel's earlier
/// steps contribute.
struct TwoSidedStep {
    const double* u = nullptr;  ///< The reflection from the left is `1 − tau · u · uᵀ`.
    double tau = 0;
    std::int64_t lead = 0;  ///< The row at which `u` starts.
    double* y = nullptr;    ///< Becomes `tau · (aᵀ · u + y)`.
    double* row = nullptr;  ///< Becomes the reflected row: `a[lead, :] + row − y`.
    double* sum = nullptr;  ///< Has `a · row` added to it.
};

}  // namespace factor

/// The single-threaded parts of the blocked factorisations that are not matrix products. Blocks
/// have adjacent rows, unless it says otherwise.
struct FactorLoops {
    /// LU of a few columns. `swaps[k]` becomes the row that was swapped with row `k`. A NaN is
    /// preferred as a pivot.
    void (*eliminate)(factor::Block panel, std::int64_t* swaps) = nullptr;
    /// Replaces `x` by the solution for a small lower triangle. Both may have any steps.
    void (*substitute)(factor::Block lower, bool unit_diagonal, factor::Block x) = nullptr;

    double (*dot)(const double* x, const double* y, std::int64_t count) = nullptr;
    /// Multiplies `a` from the left by `1 − tau · v · vᵀ`.
    void (*reflect)(const double* v, double tau, factor::Block a) = nullptr;

    /// Adds to `y` the terms of `a · x` that lie in every `step`th band of `line_rows` columns,
    /// from band `first`. `a` is symmetric and padded, and is read from each band's top left corner
    /// down.
    void (*multiply_symmetric)(factor::Block a, std::int64_t first, std::int64_t step,
                               const double* x, double* y) = nullptr;
    /// Does both products of the step in one pass over `a`, which is padded.
    void (*multiply_two_sided)(factor::Block a, const factor::TwoSidedStep& step) = nullptr;

    std::int64_t strip_rows = 0;
    /// Applies the sweeps in order to a matrix of `strip_rows` rows and no gaps.
    void (*rotate)(double* strip, std::span<const factor::Sweep> sweeps) = nullptr;
};

const FactorLoops& find_factor_loops() noexcept;

}  // namespace keel::cpu

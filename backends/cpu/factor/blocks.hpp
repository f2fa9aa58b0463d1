#pragma once

#include "backends/cpu/factor/matrix.hpp"
#include "backends/cpu/loops/factor_loops.hpp"
#include "base/shape_rules.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace keel::cpu::factor {

inline Block block_of(Matrix<double>& a) noexcept {
    return {a.elements().data(), a.rows(), a.columns(), 1, a.rows()};
}

// The rows of these blocks are adjacent.

inline void copy(Block from, Block to) noexcept {
    for (std::int64_t j = 0; j < from.columns; ++j) {
        std::copy_n(from.at(0, j), from.rows, to.at(0, j));
    }
}

inline void clear(Block a) noexcept {
    for (std::int64_t j = 0; j < a.columns; ++j) std::fill_n(a.at(0, j), a.rows, 0.0);
}

/// Zeros in padded columns, which the loops read as whole, aligned vectors.
class PaddedMatrix {
public:
    /// The rows are rounded up to whole cache lines.
    PaddedMatrix(std::int64_t rows, std::int64_t columns) {
        const std::int64_t lines = divide_rounding_up(rows, line_rows);
        // Columns that lie a power of two apart would compete for the same sets of the caches.
        const std::int64_t step = (lines | 1) * line_rows;
        storage_.resize(static_cast<std::size_t>(step * columns + line_rows));
        void* start = storage_.data();
        std::size_t room = storage_.size() * sizeof(double);
        std::align(line_rows * sizeof(double), 0, start, room);
        block_ = {static_cast<double*>(start), lines * line_rows, columns, 1, step};
    }
    PaddedMatrix(PaddedMatrix&&) noexcept = default;
    PaddedMatrix& operator=(PaddedMatrix&&) noexcept = default;

    Block block() const noexcept { return block_; }

private:
    std::vector<double> storage_;
    Block block_;
};

}  // namespace keel::cpu::factor

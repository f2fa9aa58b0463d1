#pragma once

#include "backends/cpu/factor/blocks.hpp"
#include "backends/cpu/factor/householder.hpp"

#include <vector>

// Reflections that condense a real matrix, whose greatest element is near 1, to two diagonals.
// Half the arithmetic is put off to the end of each panel of columns, where it is one product. The
// other half is a pass over the remaining matrix for each column, and takes most of the time.

namespace keel::cpu::factor {

/// The matrix is `left · band · rightᵀ`.
struct Condensed {
    std::vector<double> diagonal;
    std::vector<double> beside;  ///< The diagonal above that one.
    Reflections left;            ///< Empty for a symmetric matrix, where it is `right` again.
    Reflections right;           ///< They start at the second row.
    PaddedMatrix left_storage{0, 0};
    PaddedMatrix right_storage{0, 0};
};

/// Of a symmetric matrix, from its lower triangle. The band is symmetric too.
Condensed tridiagonalise(const Crew& crew, Block a);

/// Of a matrix that is no wider than it is tall. The band is zero below its diagonal.
Condensed bidiagonalise(const Crew& crew, Block a);

}  // namespace keel::cpu::factor

#pragma once

#include "backends/cpu/factor/matrix.hpp"

#include <vector>

namespace keel::cpu::factor {

/// `left · b · rightᵀ`, where `b` is zero but for its diagonal and the one above it.
struct Bidiagonal {
    std::vector<double> diagonal;
    std::vector<double> above;
    Matrix<double> left;  ///< Both are empty if no vectors are wanted.
    Matrix<double> right;
};

/// Rotates until `diagonal` holds the singular values, descending, by Golub and Kahan's shifted QR
/// iteration. The greatest element must be near 1. False if it does not converge.
///
/// Eigen 3.4.0's BDCSVD is no alternative: on matrices as plain as one of ones it can give wrong
/// values and fail its own assertions. Its JacobiSVD is right, but far slower.
bool diagonalise(Bidiagonal& b);

}  // namespace keel::cpu::factor

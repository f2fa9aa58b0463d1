#pragma once

#include "backends/cpu/factor/rotation.hpp"

#include <span>

// Shifted QR iterations, which rotate a band whose greatest element is near 1 until only its
// diagonal is left, in no order. Each returns false if it does not converge.

namespace keel::cpu::factor {

/// For a symmetric band with one diagonal on either side.
bool diagonalise_tridiagonal(std::span<double> diagonal, std::span<double> beside,
                             Rotatable& vectors);

/// For a band with one diagonal above the main one. Some of the values may come out negative.
bool diagonalise_bidiagonal(std::span<double> diagonal, std::span<double> above, Rotatable& left,
                            Rotatable& right);

}  // namespace keel::cpu::factor

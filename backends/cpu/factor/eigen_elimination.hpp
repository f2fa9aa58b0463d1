#pragma once

#include "backends/cpu/factor/matrix.hpp"

#include <cstdint>
#include <vector>

namespace keel::cpu::factor {

enum class Triangle : std::uint8_t { Lower, UnitLower, Upper };

/// Replaces `b` by the solution for that triangle of `a`.
template <typename T>
void substitute(const Matrix<T>& a, Triangle triangle, Matrix<T>& b);

/// Replaces any matrix by its two LU factors. Returns the row with which each row was swapped, in
/// turn. A NaN is preferred as a pivot, so that it reaches the diagonal.
template <typename T>
std::vector<std::int64_t> lu_in_place(Matrix<T>& a);

/// Reads and writes only the lower triangle. Fails at a pivot of zero or less, but not at a NaN.
template <typename T>
bool cholesky_in_place(Matrix<T>& a);

}  // namespace keel::cpu::factor

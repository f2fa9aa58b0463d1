#pragma once

#include "backends/cpu/factor/matrix.hpp"

#include <cstdint>
#include <optional>
#include <vector>

// Householder's reflections square the elements, so the caller scales the matrix to near 1.

namespace keel::cpu::factor {

/// Leaves the triangular factor on and above the diagonal, and returns this many columns of the
/// unitary one.
template <typename T>
Matrix<T> qr_in_place(Matrix<T>& a, std::int64_t columns);

/// `a = left · diag(values) · rightᴴ`.
template <typename T>
struct SingularSystem {
    std::vector<double> values;
    Matrix<T> left;
    Matrix<T> right;
};

/// Of a finite matrix that is no wider than it is tall. `left` gets this many columns: at least as
/// many as `a` has, or 0 for no vectors at all. Gives nothing if the iteration does not converge.
template <typename T>
std::optional<SingularSystem<T>> tall_svd(const Matrix<T>& a, std::int64_t left_columns);

}  // namespace keel::cpu::factor

#pragma once

#include "backends/cpu/factor/matrix.hpp"

#include <optional>
#include <vector>

// Each takes a finite matrix whose greatest element is near 1, and gives nothing if its iteration
// does not converge. Without `with_vectors`, the vectors are left empty.

namespace keel::cpu::factor {

template <typename Value, typename T>
struct Spectrum {
    std::vector<Value> values;
    Matrix<T> vectors;
};

/// From the lower triangle. The values ascend.
template <typename T>
std::optional<Spectrum<double, T>> hermitian_spectrum(const Matrix<T>& a, bool with_vectors);

/// The vectors have any length. Conjugate values are neighbours, and their two columns hold the
/// real and the imaginary part of the first one's vector.
std::optional<Spectrum<Complex, double>> real_spectrum(const Matrix<double>& a, bool with_vectors);

/// `a = vectors · triangle · vectorsᴴ`.
struct Schur {
    Matrix<Complex> triangle;
    Matrix<Complex> vectors;
};

std::optional<Schur> complex_schur(const Matrix<Complex>& a, bool with_vectors);

}  // namespace keel::cpu::factor

#pragma once

#include <keel/keel.hpp>

#include <vector>

// Keel is lazy, so a call has run, and has raised all its errors, only once its result is read.

namespace keel::docs {

/// For what holds no array: a number, a dtype, a shape or a key.
template <typename T>
void read_result(const T& /*value*/) {}

inline void read_result(const Array& array) {
    to_string(eval(array));
}

inline void read_result(const std::vector<Array>& arrays) {
    for (const Array& array : arrays) read_result(array);
}

inline void read_result(const TopK& result) {
    read_result(std::vector{result.values, result.indices});
}
inline void read_result(const Histogram& result) {
    read_result(std::vector{result.counts, result.edges});
}
inline void read_result(const UniqueAll& result) {
    read_result(std::vector{result.values, result.indices, result.inverse_indices, result.counts});
}
inline void read_result(const UniqueCounts& result) {
    read_result(std::vector{result.values, result.counts});
}
inline void read_result(const UniqueInverse& result) {
    read_result(std::vector{result.values, result.inverse_indices});
}
inline void read_result(const linalg::Lu& result) {
    read_result(std::vector{result.p, result.l, result.u});
}
inline void read_result(const linalg::Qr& result) {
    read_result(std::vector{result.q, result.r});
}
inline void read_result(const linalg::Svd& result) {
    read_result(std::vector{result.u, result.s, result.vh});
}
inline void read_result(const linalg::Eigensystem& result) {
    read_result(std::vector{result.eigenvalues, result.eigenvectors});
}
inline void read_result(const linalg::SignAndLog& result) {
    read_result(std::vector{result.sign, result.logabsdet});
}
inline void read_result(const linalg::LeastSquares& result) {
    read_result(
        std::vector{result.solution, result.residuals, result.rank, result.singular_values});
}

}  // namespace keel::docs

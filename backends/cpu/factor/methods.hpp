#pragma once

#include "backends/cpu/factor/blocked_elimination.hpp"
#include "backends/cpu/factor/blocked_spectra.hpp"
#include "backends/cpu/factor/blocks.hpp"

#include <algorithm>
#include <cstdint>
#include <type_traits>

// Which code factorises a matrix. Real ones from a certain size go to the blocked routines, which
// use the whole instruction set and the crew's threads. Small and complex ones go to Eigen.

namespace keel::cpu::factor {

// The side of the square from which each kind of blocked routine is the faster.
inline constexpr std::int64_t blocked_elimination_from = 32;
inline constexpr std::int64_t blocked_spectra_from = 44;

template <typename T>
bool suits_blocks(const Matrix<T>& a, std::int64_t least_side) noexcept {
    return std::min(a.rows(), a.columns()) >= line_rows &&
           a.rows() * a.columns() >= least_side * least_side;
}

template <typename T>
void substitute(const Crew& crew, Matrix<T>& a, Triangle triangle, Matrix<T>& b) {
    if constexpr (std::is_same_v<T, double>) {
        if (suits_blocks(a, blocked_elimination_from))
            return substitute(crew, block_of(a), triangle, block_of(b));
    }
    return substitute(a, triangle, b);
}

template <typename T>
std::vector<std::int64_t> lu_in_place(const Crew& crew, Matrix<T>& a) {
    if constexpr (std::is_same_v<T, double>) {
        if (suits_blocks(a, blocked_elimination_from)) return lu_in_place(crew, block_of(a));
    }
    return lu_in_place(a);
}

template <typename T>
bool cholesky_in_place(const Crew& crew, Matrix<T>& a) {
    if constexpr (std::is_same_v<T, double>) {
        if (suits_blocks(a, blocked_elimination_from)) return cholesky_in_place(crew, block_of(a));
    }
    return cholesky_in_place(a);
}

template <typename T>
Matrix<T> qr_in_place(const Crew& crew, Matrix<T>& a, std::int64_t columns) {
    if constexpr (std::is_same_v<T, double>) {
        if (suits_blocks(a, blocked_spectra_from)) return qr_in_place(crew, block_of(a), columns);
    }
    return qr_in_place(a, columns);
}

template <typename T>
std::optional<SingularSystem<T>> tall_svd(const Crew& crew, Matrix<T>& a,
                                          std::int64_t left_columns) {
    if constexpr (std::is_same_v<T, double>) {
        if (suits_blocks(a, blocked_spectra_from)) return tall_svd(crew, block_of(a), left_columns);
    }
    return tall_svd(a, left_columns);
}

template <typename T>
std::optional<Spectrum<double, T>> hermitian_spectrum(const Crew& crew, Matrix<T>& a,
                                                      bool with_vectors) {
    if constexpr (std::is_same_v<T, double>) {
        if (suits_blocks(a, blocked_spectra_from))
            return hermitian_spectrum(crew, block_of(a), with_vectors);
    }
    return hermitian_spectrum(a, with_vectors);
}

}  // namespace keel::cpu::factor

#pragma once

#include "backends/cpu/factor/matrix.hpp"

// GCC takes the buffers that Eigen puts on the stack for uninitialised.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <Eigen/Core>

namespace keel::cpu::factor {

template <typename T>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <typename T>
Eigen::Map<Dense<T>> mapped(Matrix<T>& a) noexcept {
    return {a.elements().data(), a.rows(), a.columns()};
}

/// Solvers are handed a copy, so that each is compiled for just one type of argument.
template <typename T>
Dense<T> to_eigen(const Matrix<T>& a) {
    return Eigen::Map<const Dense<T>>(a.elements().data(), a.rows(), a.columns());
}

template <typename T>
Matrix<T> from_eigen(const Dense<T>& a) {
    Matrix<T> copy(a.rows(), a.cols());
    mapped(copy) = a;
    return copy;
}

template <typename T>
std::vector<T> from_eigen(const Eigen::Matrix<T, Eigen::Dynamic, 1>& v) {
    return std::vector<T>(v.data(), v.data() + v.size());
}

}  // namespace keel::cpu::factor

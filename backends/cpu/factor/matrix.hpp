#pragma once

#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace keel::cpu::factor {

/// Everything is factorised in this or in double, which halves what Eigen has to compile.
using Complex = std::complex<double>;

/// A column-major matrix, which starts as zeros.
template <typename T>
class Matrix {
public:
    Matrix() = default;
    Matrix(std::int64_t rows, std::int64_t columns)
        : rows_(rows), columns_(columns), elements_(static_cast<std::size_t>(rows * columns)) {}

    std::int64_t rows() const noexcept { return rows_; }
    std::int64_t columns() const noexcept { return columns_; }

    T& operator()(std::int64_t i, std::int64_t j) noexcept { return elements_[i + j * rows_]; }
    T operator()(std::int64_t i, std::int64_t j) const noexcept { return elements_[i + j * rows_]; }

    std::span<T> elements() noexcept { return elements_; }
    std::span<const T> elements() const noexcept { return elements_; }
    std::span<T> column(std::int64_t j) noexcept { return elements().subspan(j * rows_, rows_); }
    std::span<const T> column(std::int64_t j) const noexcept {
        return elements().subspan(j * rows_, rows_);
    }

private:
    std::int64_t rows_ = 0;
    std::int64_t columns_ = 0;
    std::vector<T> elements_;
};

inline double conjugate(double x) noexcept {
    return x;
}
inline Complex conjugate(Complex x) noexcept {
    return std::conj(x);
}

/// Within a factor of √2 of the modulus, and much cheaper.
inline double rough_size(double x) noexcept {
    return std::abs(x);
}
inline double rough_size(Complex x) noexcept {
    return std::abs(x.real()) + std::abs(x.imag());
}

}  // namespace keel::cpu::factor

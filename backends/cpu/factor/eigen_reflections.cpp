#include "backends/cpu/factor/eigen_reflections.hpp"

#include "backends/cpu/factor/bidiagonal.hpp"
#include "backends/cpu/factor/eigen_core.hpp"

#include <Eigen/QR>
#include <Eigen/SVD>

#include <utility>

namespace keel::cpu::factor {
namespace {

// The reflections, applied to an identity matrix that has `corner` at its top left.
template <typename T, typename Reflections>
Matrix<T> reflected(const Reflections& reflections, const Matrix<double>& corner,
                    std::int64_t columns) {
    Dense<T> result = Dense<T>::Identity(reflections.rows(), columns);
    for (std::int64_t j = 0; j < corner.columns(); ++j) {
        for (std::int64_t i = 0; i < corner.rows(); ++i) result(i, j) = corner(i, j);
    }
    result.applyOnTheLeft(reflections);
    return from_eigen(result);
}

}  // namespace

template <typename T>
Matrix<T> qr_in_place(Matrix<T>& a, std::int64_t columns) {
    const Eigen::HouseholderQR<Dense<T>> qr(to_eigen(a));
    mapped(a) = qr.matrixQR();
    return reflected<T>(qr.householderQ(), {}, columns);
}

template <typename T>
std::optional<SingularSystem<T>> tall_svd(const Matrix<T>& a, std::int64_t left_columns) {
    Eigen::internal::UpperBidiagonalization<Dense<T>> reduction(to_eigen(a));
    const Dense<double> band = reduction.bidiagonal().toDenseMatrix();
    const std::int64_t n = a.columns();
    Bidiagonal b{std::vector<double>(n), std::vector<double>(n - 1), {}, {}};
    for (std::int64_t k = 0; k < n; ++k) b.diagonal[k] = band(k, k);
    for (std::int64_t k = 0; k + 1 < n; ++k) b.above[k] = band(k, k + 1);
    if (left_columns > 0) {
        b.left = Matrix<double>(n, n);
        mapped(b.left).setIdentity();
        b.right = b.left;
    }
    if (!diagonalise(b)) return std::nullopt;
    SingularSystem<T> system{std::move(b.diagonal), {}, {}};
    if (left_columns > 0) {
        system.left = reflected<T>(reduction.householderU(), b.left, left_columns);
        system.right = reflected<T>(reduction.householderV(), b.right, n);
    }
    return system;
}

template Matrix<double> qr_in_place(Matrix<double>&, std::int64_t);
template Matrix<Complex> qr_in_place(Matrix<Complex>&, std::int64_t);
template std::optional<SingularSystem<double>> tall_svd(const Matrix<double>&, std::int64_t);
template std::optional<SingularSystem<Complex>> tall_svd(const Matrix<Complex>&, std::int64_t);

}  // namespace keel::cpu::factor

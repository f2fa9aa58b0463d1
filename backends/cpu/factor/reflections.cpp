#include "backends/cpu/factor/methods.hpp"
#include "backends/cpu/factor/routines.hpp"
#include "backends/cpu/factor/scaling.hpp"

namespace keel::cpu::factor {
namespace {

template <typename T>
Matrix<T> adjoint(const Matrix<T>& a) {
    Matrix<T> result(a.columns(), a.rows());
    for (std::int64_t first = 0; first < a.columns(); first += line_rows) {
        const std::int64_t end = std::min(a.columns(), first + line_rows);
        for (std::int64_t i = 0; i < a.rows(); ++i) {
            for (std::int64_t j = first; j < end; ++j) result(j, i) = conjugate(a(i, j));
        }
    }
    return result;
}

}  // namespace

template <typename T>
Outcome qr(const Problem& problem) {
    Matrix<T> a = problem.load<T>(0);
    // Scaling a column scales only that column of the triangle.
    std::vector<int> exponents(a.columns());
    for (std::int64_t j = 0; j < a.columns(); ++j) {
        exponents[j] = normalise(a.column(j)).value_or(0);
    }
    problem.store(0, qr_in_place(problem.crew(), a, problem.r()));
    Matrix<T> triangle(problem.r(), a.columns());
    for (std::int64_t j = 0; j < a.columns(); ++j) {
        for (std::int64_t i = 0; i <= j && i < triangle.rows(); ++i) {
            triangle(i, j) = scaled(a(i, j), exponents[j]);
        }
    }
    problem.store(1, triangle);
    return Outcome::Done;
}

template <typename T>
Outcome svd(const Problem& problem) {
    Matrix<T> a = problem.load<T>(0);
    const std::optional<int> exponent = normalise(a.elements());
    if (!exponent) return Outcome::NotFinite;
    const bool is_wide = a.rows() < a.columns();
    if (is_wide) a = adjoint(a);
    auto system =
        tall_svd(problem.crew(), a, problem.wants_vectors() ? std::min(a.rows(), problem.r()) : 0);
    if (!system) return Outcome::NotConverged;
    for (double& value : system->values) value = scaled(value, *exponent);
    problem.store(0, system->values);
    if (problem.wants_vectors()) {
        problem.store(1, is_wide ? system->right : system->left);
        problem.store(2, adjoint(is_wide ? system->left : system->right));
    }
    return Outcome::Done;
}

template Outcome qr<double>(const Problem&);
template Outcome qr<Complex>(const Problem&);
template Outcome svd<double>(const Problem&);
template Outcome svd<Complex>(const Problem&);

}  // namespace keel::cpu::factor

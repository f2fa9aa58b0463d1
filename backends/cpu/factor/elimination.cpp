#include "backends/cpu/factor/methods.hpp"
#include "backends/cpu/factor/routines.hpp"
#include "backends/cpu/factor/scaling.hpp"

#include <limits>
#include <numbers>
#include <numeric>
#include <utility>

namespace keel::cpu::factor {
namespace {

// `fraction · 2^exponent`, so that no product of pivots overflows on the way.
template <typename T>
struct Determinant {
    T fraction = 1;
    int exponent = 0;
};

template <typename T>
Determinant<T> determinant_of(const Problem& problem) {
    Matrix<T> a = problem.load<T>(0);
    const std::vector<std::int64_t> swaps = lu_in_place(problem.crew(), a);
    Determinant<T> product;
    for (std::int64_t k = 0; k < a.rows(); ++k) {
        T pivot = swaps[k] == k ? a(k, k) : -a(k, k);
        product.exponent += normalise(std::span<T>(&pivot, 1)).value_or(0);
        product.fraction *= pivot;
        product.exponent += normalise(std::span<T>(&product.fraction, 1)).value_or(0);
    }
    if (product.fraction == T(0)) return {0, 0};
    return product;
}

double sign_of(double x) noexcept {
    return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x);
}
Complex sign_of(Complex x) noexcept {
    return x == 0.0 ? x : x / std::abs(x);
}

// Whether a pivot is no more than the rounding error of the sum that made it. Comparing it with
// the other pivots instead would refuse matrices that are only badly scaled.
template <typename T>
bool is_singular(const Matrix<T>& factors) noexcept {
    const std::int64_t n = factors.rows();
    const double rounding = static_cast<double>(n) * std::numeric_limits<double>::epsilon();
    bool singular = false;
    for (std::int64_t k = 0; k < n; ++k) {
        if (!is_finite(factors(k, k))) return false;
        const double pivot = rough_size(factors(k, k));
        // Rows are slow to read. Pivoting has kept their elements small, which settles most cases.
        constexpr double greatest_multiplier = 4;
        double column = 0;
        for (std::int64_t j = 0; j < k; ++j) column += rough_size(factors(j, k));
        if (pivot > rounding * greatest_multiplier * column) continue;
        double error = 0;
        for (std::int64_t j = 0; j < k; ++j) {
            error += rounding * rough_size(factors(k, j)) * rough_size(factors(j, k));
        }
        singular = singular || pivot <= error;
    }
    return singular;
}

}  // namespace

template <typename T>
Outcome cholesky(const Problem& problem) {
    Matrix<T> a = problem.load<T>(0);
    if (!cholesky_in_place(problem.crew(), a)) return Outcome::NotPositiveDefinite;
    for (std::int64_t j = 0; j < a.columns(); ++j) {
        if (std::isnan(std::real(a(j, j)))) return Outcome::NotPositiveDefinite;
        std::ranges::fill(a.column(j).first(j), T(0));
    }
    problem.store(0, a);
    return Outcome::Done;
}

template <typename T>
Outcome lu(const Problem& problem) {
    Matrix<T> a = problem.load<T>(0);
    const std::vector<std::int64_t> swaps = lu_in_place(problem.crew(), a);
    std::vector<std::int64_t> rows(a.rows());
    std::iota(rows.begin(), rows.end(), std::int64_t{0});
    for (std::size_t k = 0; k < swaps.size(); ++k) std::swap(rows[k], rows[swaps[k]]);
    problem.store(0, a);
    problem.store(1, rows);
    return Outcome::Done;
}

template <typename T>
Outcome determinant(const Problem& problem) {
    const Determinant<T> product = determinant_of<T>(problem);
    problem.store_number(0, scaled(product.fraction, product.exponent));
    return Outcome::Done;
}

template <typename T>
Outcome log_determinant(const Problem& problem) {
    const Determinant<T> product = determinant_of<T>(problem);
    // Just below 1, the two logarithms would cancel.
    const int kept = product.exponent == -1 ? -1 : 0;
    const double size = scaled(std::abs(product.fraction), kept);
    problem.store_number(0, sign_of(product.fraction));
    problem.store_number(1, std::log(size) + (product.exponent - kept) * std::numbers::ln2);
    return Outcome::Done;
}

template <typename T>
Outcome solve(const Problem& problem) {
    Matrix<T> a = problem.load<T>(0);
    const std::vector<std::int64_t> swaps = lu_in_place(problem.crew(), a);
    if (is_singular(a)) return Outcome::Singular;
    Matrix<T> x = problem.load<T>(1);
    for (std::int64_t j = 0; j < x.columns(); ++j) {
        for (std::int64_t k = 0; k < x.rows(); ++k) std::swap(x(k, j), x(swaps[k], j));
    }
    substitute(problem.crew(), a, Triangle::UnitLower, x);
    substitute(problem.crew(), a, Triangle::Upper, x);
    problem.store(0, x);
    return Outcome::Done;
}

template <typename T>
Outcome solve_lower(const Problem& problem) {
    Matrix<T> a = problem.load<T>(0);
    for (std::int64_t k = 0; k < a.rows(); ++k) {
        if (a(k, k) == T(0)) return Outcome::Singular;
    }
    Matrix<T> x = problem.load<T>(1);
    substitute(problem.crew(), a, Triangle::Lower, x);
    problem.store(0, x);
    return Outcome::Done;
}

template Outcome cholesky<double>(const Problem&);
template Outcome cholesky<Complex>(const Problem&);
template Outcome lu<double>(const Problem&);
template Outcome lu<Complex>(const Problem&);
template Outcome determinant<double>(const Problem&);
template Outcome determinant<Complex>(const Problem&);
template Outcome log_determinant<double>(const Problem&);
template Outcome log_determinant<Complex>(const Problem&);
template Outcome solve<double>(const Problem&);
template Outcome solve<Complex>(const Problem&);
template Outcome solve_lower<double>(const Problem&);
template Outcome solve_lower<Complex>(const Problem&);

}  // namespace keel::cpu::factor

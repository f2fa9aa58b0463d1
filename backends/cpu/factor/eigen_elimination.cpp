#include "backends/cpu/factor/eigen_elimination.hpp"

#include "backends/cpu/factor/eigen_core.hpp"

#include <Eigen/Cholesky>

#include <algorithm>
#include <utility>

namespace keel::cpu::factor {
namespace {

// Up to this size, plain loops are done before Eigen has packed its operands.
constexpr std::int64_t unblocked = 8;

template <typename T>
using Block = Eigen::Ref<Dense<T>>;

// Eigen's solver for a vector skips zeros, and with them any NaN of the matrix.
template <typename T>
void substitute_column(const Matrix<T>& a, Triangle triangle, std::span<T> x) noexcept {
    const std::int64_t n = a.rows();
    const bool upper = triangle == Triangle::Upper;
    for (std::int64_t step = 0; step < n; ++step) {
        const std::int64_t k = upper ? n - 1 - step : step;
        if (triangle != Triangle::UnitLower) x[k] /= a(k, k);
        const T known = x[k];
        const std::int64_t end = upper ? k : n;
        for (std::int64_t i = upper ? 0 : k + 1; i < end; ++i) x[i] -= a(i, k) * known;
    }
}

template <typename T>
std::int64_t find_pivot(const Matrix<T>& a, std::int64_t k) noexcept {
    std::int64_t best = k;
    double greatest = 0;
    for (std::int64_t i = k; i < a.rows(); ++i) {
        const double size = rough_size(a(i, k));
        if (std::isnan(size)) return i;
        if (size > greatest) {
            greatest = size;
            best = i;
        }
    }
    return best;
}

// Eigen's own LU takes only square matrices, and its complex division overflows from 1e154.
template <typename T>
class RecursiveLu {
public:
    RecursiveLu(Matrix<T>& a, std::span<std::int64_t> swaps) noexcept : a_(a), swaps_(swaps) {}

    // Factorises the columns from `first` up to `last`, and touches no others.
    void factorise(std::int64_t first, std::int64_t last) {
        const std::int64_t pivots = std::min(last, a_.rows()) - first;
        if (pivots <= unblocked) {
            for (std::int64_t k = first; k < first + pivots; ++k) eliminate(k, first, last);
            return;
        }
        const std::int64_t middle = first + pivots / 2;
        factorise(first, middle);
        swap_rows(first, middle, middle, last);
        update(first, middle, last);
        factorise(middle, last);
        swap_rows(middle, first + pivots, first, middle);
    }

private:
    void eliminate(std::int64_t k, std::int64_t first, std::int64_t last) noexcept {
        swaps_[k] = find_pivot(a_, k);
        swap_rows(k, k + 1, first, last);
        const std::int64_t rows = a_.rows();
        if (const T pivot = a_(k, k); pivot != T(0)) {
            for (std::int64_t i = k + 1; i < rows; ++i) a_(i, k) /= pivot;
        }
        for (std::int64_t j = k + 1; j < last; ++j) {
            const T above = a_(k, j);
            for (std::int64_t i = k + 1; i < rows; ++i) a_(i, j) -= a_(i, k) * above;
        }
    }

    void swap_rows(std::int64_t first_row, std::int64_t last_row, std::int64_t first_column,
                   std::int64_t last_column) noexcept {
        for (std::int64_t j = first_column; j < last_column; ++j) {
            for (std::int64_t k = first_row; k < last_row; ++k) {
                std::swap(a_(k, j), a_(swaps_[k], j));
            }
        }
    }

    void update(std::int64_t first, std::int64_t middle, std::int64_t last) {
        auto whole = mapped(a_);
        const std::int64_t done = middle - first;
        const std::int64_t below = a_.rows() - middle;
        const Block<T> corner = whole.block(first, first, done, done);
        const Block<T> left = whole.block(middle, first, below, done);
        Block<T> top = whole.block(first, middle, done, last - middle);
        Block<T> rest = whole.block(middle, middle, below, last - middle);
        corner.template triangularView<Eigen::UnitLower>().solveInPlace(top);
        rest.noalias() -= left * top;
    }

    Matrix<T>& a_;
    std::span<std::int64_t> swaps_;
};

}  // namespace

template <typename T>
void substitute(const Matrix<T>& a, Triangle triangle, Matrix<T>& b) {
    if (a.rows() <= unblocked || b.columns() == 1) {
        for (std::int64_t j = 0; j < b.columns(); ++j) substitute_column(a, triangle, b.column(j));
        return;
    }
    const Eigen::Map<const Dense<T>> factor(a.elements().data(), a.rows(), a.columns());
    auto x = mapped(b);
    switch (triangle) {
        case Triangle::Lower: factor.template triangularView<Eigen::Lower>().solveInPlace(x); break;
        case Triangle::UnitLower:
            factor.template triangularView<Eigen::UnitLower>().solveInPlace(x);
            break;
        case Triangle::Upper: factor.template triangularView<Eigen::Upper>().solveInPlace(x); break;
    }
}

template <typename T>
std::vector<std::int64_t> lu_in_place(Matrix<T>& a) {
    std::vector<std::int64_t> swaps(std::min(a.rows(), a.columns()));
    RecursiveLu<T>(a, swaps).factorise(0, a.columns());
    return swaps;
}

template <typename T>
bool cholesky_in_place(Matrix<T>& a) {
    Block<T> whole = mapped(a);
    return Eigen::LLT<Block<T>>(whole).info() == Eigen::Success;
}

template void substitute(const Matrix<double>&, Triangle, Matrix<double>&);
template void substitute(const Matrix<Complex>&, Triangle, Matrix<Complex>&);
template std::vector<std::int64_t> lu_in_place(Matrix<double>&);
template std::vector<std::int64_t> lu_in_place(Matrix<Complex>&);
template bool cholesky_in_place(Matrix<double>&);
template bool cholesky_in_place(Matrix<Complex>&);

}  // namespace keel::cpu::factor

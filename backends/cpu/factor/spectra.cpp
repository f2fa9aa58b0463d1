#include "backends/cpu/factor/methods.hpp"
#include "backends/cpu/factor/routines.hpp"
#include "backends/cpu/factor/scaling.hpp"

#include <limits>
#include <utility>

namespace keel::cpu::factor {
namespace {

using GeneralSpectrum = Spectrum<Complex, Complex>;

// Scales column `k` up and row `k` down until they are of like size, and returns the exponent.
template <typename T>
int balance_line(Matrix<T>& a, std::int64_t k) noexcept {
    double column = 0;
    double row = 0;
    for (std::int64_t i = 0; i < a.rows(); ++i) {
        column = std::max(column, greatest_part(a(i, k)));
        row = std::max(row, greatest_part(a(k, i)));
    }
    if (column == 0 || row == 0) return 0;
    const int exponent = (std::ilogb(row) - std::ilogb(column)) / 2;
    for (std::int64_t i = 0; exponent != 0 && i < a.rows(); ++i) {
        if (i == k) continue;
        a(i, k) = scaled(a(i, k), exponent);
        a(k, i) = scaled(a(k, i), -exponent);
    }
    return exponent;
}

// The error of an eigenvalue grows with the matrix's norm, which a diagonal similarity can shrink.
// Returns the exponents of that diagonal.
template <typename T>
std::vector<int> balance(Matrix<T>& a) {
    std::vector<int> exponents(a.rows());
    bool changed = true;
    for (int pass = 0; changed && pass < 64; ++pass) {
        changed = false;
        for (std::int64_t k = 0; k < a.rows(); ++k) {
            const int exponent = balance_line(a, k);
            exponents[k] += exponent;
            changed = changed || exponent != 0;
        }
    }
    return exponents;
}

// Undoes the balancing, and gives the vector length 1.
void restore(std::span<Complex> vector, std::span<const int> exponents) noexcept {
    int top = std::numeric_limits<int>::min() / 2;
    for (std::size_t i = 0; i < vector.size(); ++i) {
        if (vector[i] == 0.0) continue;
        top = std::max(top, std::ilogb(greatest_part(vector[i])) + exponents[i]);
    }
    double squares = 0;
    for (std::size_t i = 0; i < vector.size(); ++i) {
        vector[i] = scaled(vector[i], exponents[i] - top);
        squares += std::norm(vector[i]);
    }
    const double length = std::sqrt(squares);
    for (Complex& element : vector) element /= length;
}

// The first `k + 1` elements of eigenvector `k`; the others are zero. Where values repeat, each
// step may grow it by 1 / eps, so it is scaled as it goes.
std::vector<Complex> eigenvector_of_triangle(const Matrix<Complex>& triangle, std::int64_t k) {
    const Complex value = triangle(k, k);
    const double least =
        std::max(rough_size(value) * std::numeric_limits<double>::epsilon(), 1e-150);
    std::vector<Complex> x(k + 1);
    x[k] = 1;
    for (std::int64_t j = k; j >= 0; --j) {
        if (j < k) {
            const Complex gap = value - triangle(j, j);
            x[j] /= rough_size(gap) < least ? Complex(least) : gap;
        }
        if (rough_size(x[j]) > 1e100) normalise(std::span(x));
        for (std::int64_t i = 0; i < j; ++i) x[i] += triangle(i, j) * x[j];
    }
    return x;
}

std::optional<GeneralSpectrum> spectrum_of(Matrix<Complex> a, bool with_vectors) {
    const std::int64_t n = a.rows();
    std::optional<Schur> schur = complex_schur(a, with_vectors);
    Complex shift = 0;
    if (!schur) {
        // Eigen judges an element by its neighbours on the diagonal, so it can stall on a cluster
        // of values at zero.
        shift = {0.75, 0.5};
        for (std::int64_t k = 0; k < n; ++k) a(k, k) += shift;
        schur = complex_schur(a, with_vectors);
    }
    if (!schur) return std::nullopt;
    GeneralSpectrum spectrum{std::vector<Complex>(n), Matrix<Complex>(with_vectors ? n : 0, n)};
    for (std::int64_t k = 0; k < n; ++k) {
        spectrum.values[k] = schur->triangle(k, k) - shift;
        if (!with_vectors) continue;
        const std::vector<Complex> x = eigenvector_of_triangle(schur->triangle, k);
        for (std::int64_t j = 0; j <= k; ++j) {
            for (std::int64_t i = 0; i < n; ++i) {
                spectrum.vectors(i, k) += schur->vectors(i, j) * x[j];
            }
        }
    }
    return spectrum;
}

template <typename T>
Matrix<Complex> to_complex(const Matrix<T>& a) {
    Matrix<Complex> result(a.rows(), a.columns());
    std::ranges::copy(a.elements(), result.elements().begin());
    return result;
}

// Real arithmetic is faster, keeps real values real, and gives exactly conjugate pairs.
std::optional<GeneralSpectrum> spectrum_of(const Matrix<double>& a, bool with_vectors) {
    auto packed = real_spectrum(a, with_vectors);
    if (!packed || !std::ranges::all_of(packed->vectors.elements(), is_finite<double>)) {
        return std::nullopt;
    }
    GeneralSpectrum spectrum{std::move(packed->values), to_complex(packed->vectors)};
    for (std::int64_t k = 0; k + 1 < spectrum.vectors.columns(); ++k) {
        if (spectrum.values[k].imag() <= 0) continue;
        for (std::int64_t i = 0; i < a.rows(); ++i) {
            spectrum.vectors(i, k).imag(packed->vectors(i, k + 1));
            spectrum.vectors(i, k + 1) = std::conj(spectrum.vectors(i, k));
        }
    }
    return spectrum;
}

template <typename T>
std::optional<GeneralSpectrum> attempt(Matrix<T> a, bool balanced, bool with_vectors) {
    const std::vector<int> exponents = balanced ? balance(a) : std::vector<int>(a.rows());
    const int exponent = normalise(a.elements()).value_or(0);
    std::optional<GeneralSpectrum> spectrum = spectrum_of(a, with_vectors);
    if (!spectrum) return std::nullopt;
    for (Complex& value : spectrum->values) value = scaled(value, exponent);
    for (std::int64_t k = 0; with_vectors && k < a.rows(); ++k) {
        restore(spectrum->vectors.column(k), exponents);
    }
    return spectrum;
}

// Tests `a · v = value · v` on one irregular sum of the vectors, which takes only n² steps.
template <typename T>
bool vectors_fit(Matrix<T> a, const GeneralSpectrum& spectrum) {
    const std::int64_t n = a.rows();
    const int exponent = normalise(a.elements()).value_or(0);
    std::vector<Complex> sum(n);
    std::vector<Complex> residual(n);
    for (std::int64_t k = 0; k < n; ++k) {
        const Complex weight = std::polar(1.0, static_cast<double>(k * k));
        const Complex value = scaled(spectrum.values[k], -exponent);
        for (std::int64_t i = 0; i < n; ++i) {
            sum[i] += weight * spectrum.vectors(i, k);
            residual[i] -= value * weight * spectrum.vectors(i, k);
        }
    }
    double squares = 0;
    for (std::int64_t j = 0; j < n; ++j) {
        for (std::int64_t i = 0; i < n; ++i) {
            residual[i] += a(i, j) * sum[j];
            squares += std::norm(a(i, j));
        }
    }
    const double allowed =
        32 * static_cast<double>(n) * std::numeric_limits<double>::epsilon() * std::sqrt(squares);
    return std::ranges::all_of(residual, [&](Complex x) { return rough_size(x) <= allowed; });
}

// Balancing helps the values but can ruin the vectors, as Eigen's real solver can where values
// repeat. So there are two retreats.
template <typename T>
std::optional<GeneralSpectrum> checked_spectrum(const Matrix<T>& a, bool with_vectors) {
    for (const bool balanced : {true, false}) {
        std::optional<GeneralSpectrum> spectrum = attempt(a, balanced, with_vectors);
        if (spectrum && (!with_vectors || vectors_fit(a, *spectrum))) return spectrum;
    }
    return attempt(to_complex(a), false, with_vectors);
}

}  // namespace

template <typename T>
Outcome eigh(const Problem& problem) {
    Matrix<T> a = problem.load<T>(0);
    for (std::int64_t j = 0; j < a.columns(); ++j) {
        std::ranges::fill(a.column(j).first(j), T(0));
        a(j, j) = std::real(a(j, j));
    }
    const std::optional<int> exponent = normalise(a.elements());
    if (!exponent) return Outcome::NotFinite;
    auto spectrum = hermitian_spectrum(problem.crew(), a, problem.wants_vectors());
    if (!spectrum) return Outcome::NotConverged;
    for (double& value : spectrum->values) value = scaled(value, *exponent);
    problem.store(0, spectrum->values);
    if (problem.wants_vectors()) problem.store(1, spectrum->vectors);
    return Outcome::Done;
}

template <typename T>
Outcome eig(const Problem& problem) {
    const Matrix<T> a = problem.load<T>(0);
    if (!std::ranges::all_of(a.elements(), is_finite<T>)) return Outcome::NotFinite;
    const std::optional<GeneralSpectrum> spectrum = checked_spectrum(a, problem.wants_vectors());
    if (!spectrum) return Outcome::NotConverged;
    problem.store(0, spectrum->values);
    if (problem.wants_vectors()) problem.store(1, spectrum->vectors);
    return Outcome::Done;
}

template Outcome eigh<double>(const Problem&);
template Outcome eigh<Complex>(const Problem&);
template Outcome eig<double>(const Problem&);
template Outcome eig<Complex>(const Problem&);

}  // namespace keel::cpu::factor

#include "backends/cpu/factor/eigen_spectra.hpp"

#include "backends/cpu/factor/eigen_core.hpp"

#include <Eigen/Eigenvalues>

// From a subnormal number, Eigen makes a rotation that is not unitary. The elements of a matrix
// as plain as a cyclic permutation decay that far.
template <>  // NOLINTNEXTLINE(readability-identifier-naming): the name is Eigen's.
inline void Eigen::JacobiRotation<std::complex<double>>::makeGivens(const std::complex<double>& p,
                                                                    const std::complex<double>& q,
                                                                    std::complex<double>* r) {
    const auto flushed = [](std::complex<double> x) {
        return keel::cpu::factor::rough_size(x) < 1e-290 ? 0.0 : x;
    };
    makeGivens(flushed(p), flushed(q), r, internal::true_type());
}

namespace keel::cpu::factor {

template <typename T>
std::optional<Spectrum<double, T>> hermitian_spectrum(const Matrix<T>& a, bool with_vectors) {
    const int wanted = with_vectors ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly;
    Eigen::SelfAdjointEigenSolver<Dense<T>> solver(to_eigen(a), wanted);
    double shift = 0;
    if (solver.info() != Eigen::Success) {
        // Eigen takes an element for zero only beside the diagonal, which may be zero itself.
        Dense<T> shifted = to_eigen(a).template triangularView<Eigen::Lower>();
        shift = shifted.cwiseAbs().maxCoeff();
        shifted.diagonal().array() += shift;
        solver.compute(shifted, wanted);
    }
    if (solver.info() != Eigen::Success) return std::nullopt;
    const Eigen::VectorXd values = solver.eigenvalues().array() - shift;
    return Spectrum<double, T>{from_eigen(values),
                               with_vectors ? from_eigen(solver.eigenvectors()) : Matrix<T>()};
}

template std::optional<Spectrum<double, double>> hermitian_spectrum(const Matrix<double>&, bool);
template std::optional<Spectrum<double, Complex>> hermitian_spectrum(const Matrix<Complex>&, bool);

std::optional<Spectrum<Complex, double>> real_spectrum(const Matrix<double>& a, bool with_vectors) {
    const Eigen::EigenSolver<Dense<double>> solver(to_eigen(a), with_vectors);
    if (solver.info() != Eigen::Success) return std::nullopt;
    return Spectrum<Complex, double>{
        from_eigen(solver.eigenvalues()),
        with_vectors ? from_eigen(solver.pseudoEigenvectors()) : Matrix<double>()};
}

std::optional<Schur> complex_schur(const Matrix<Complex>& a, bool with_vectors) {
    // Where the first two rows converge slowly, Eigen 3.4.0 reads the column before the first.
    const std::int64_t n = a.rows();
    Dense<Complex> bordered = Dense<Complex>::Zero(n + 1, n + 1);
    bordered.bottomRightCorner(n, n) = to_eigen(a);
    const Eigen::ComplexSchur<Dense<Complex>> solver(bordered, with_vectors);
    if (solver.info() != Eigen::Success) return std::nullopt;
    const auto inside = [n](const Dense<Complex>& whole) {
        return from_eigen(Dense<Complex>(whole.bottomRightCorner(n, n)));
    };
    return Schur{inside(solver.matrixT()),
                 with_vectors ? inside(solver.matrixU()) : Matrix<Complex>()};
}

}  // namespace keel::cpu::factor

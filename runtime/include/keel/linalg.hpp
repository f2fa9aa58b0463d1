#pragma once

#include <keel/array.hpp>
#include <keel/dtype.hpp>
#include <keel/export.hpp>
#include <keel/manipulation.hpp>
#include <keel/matmul.hpp>
#include <keel/shape.hpp>

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

// A matrix is the last two axes of an array, and the others stack such matrices. Where the result
// must be floating, integers and bool give float64, and halves are computed in float32.

namespace keel::linalg {

using keel::matmul;            // NOLINT(misc-unused-using-decls): the standard has them here too.
using keel::matrix_transpose;  // NOLINT(misc-unused-using-decls)
using keel::tensordot;         // NOLINT(misc-unused-using-decls)
using keel::vecdot;            // NOLINT(misc-unused-using-decls)

/// The cross product along an axis of size 3.
KEEL_API Array cross(const Array& a, const Array& b, Axis axis = -1);
/// Of two 1-D arrays.
KEEL_API Array outer(const Array& a, const Array& b);
/// A negative power goes through inv().
KEEL_API Array matrix_power(const Array& x, std::int64_t n);

struct DiagonalOptions {
    std::int64_t offset = 0;  ///< Positive is above the main diagonal.
};

/// A view.
KEEL_API Array diagonal(const Array& x, const DiagonalOptions& options = {});

struct TraceOptions {
    std::int64_t offset = 0;
    std::optional<DType> dtype{};  ///< As for sum().
};

KEEL_API Array trace(const Array& x, const TraceOptions& options = {});

/// For the `ord` of a norm.
inline constexpr double infinity = std::numeric_limits<double>::infinity();

struct VectorNormOptions {
    double ord = 2;  ///< Any number, or an infinity. 0 counts the elements that are not zero.
    bool keepdims = false;
};

KEEL_API Array vector_norm(const Array& x, const Axes& axes = {},
                           const VectorNormOptions& options = {});

enum class MatrixNorm : std::uint8_t {
    Frobenius,
    Nuclear,        ///< The sum of the singular values.
    One,            ///< The greatest sum of sizes in a column.
    MinusOne,       ///< The least.
    Two,            ///< The greatest singular value.
    MinusTwo,       ///< The least.
    Infinity,       ///< The greatest sum of sizes in a row.
    MinusInfinity,  ///< The least.
};

struct MatrixNormOptions {
    MatrixNorm ord = MatrixNorm::Frobenius;
    bool keepdims = false;
};

KEEL_API Array matrix_norm(const Array& x, const MatrixNormOptions& options = {});

// All below, and the norms of singular values, factorise at the call. They run on the CPU, in
// double precision, and from another device count as a fallback. A matrix that is singular or not
// positive definite, where that matters, is an InvalidArgument that names it.

struct CholeskyOptions {
    bool upper = false;
};

/// `l` with `x = l · lᴴ`, from the lower triangle of `x`; or `u` with `x = uᴴ · u`, from the upper.
KEEL_API Array cholesky(const Array& x, const CholeskyOptions& options = {});

/// `x = p · l · u`, where `p` permutes rows and `l` has ones on its diagonal, as in SciPy.
struct Lu {
    Array p;
    Array l;
    Array u;
};

KEEL_API Lu lu(const Array& x);

enum class QrMode : std::uint8_t {
    Reduced,   ///< `q` has as many columns as the shorter side.
    Complete,  ///< `q` is square.
};

struct QrOptions {
    QrMode mode = QrMode::Reduced;
};

struct Qr {
    Array q;
    Array r;
};

KEEL_API Qr qr(const Array& x, const QrOptions& options = {});

struct SvdOptions {
    bool full_matrices = true;  ///< Whether `u` and `vh` are square.
};

/// `x = u · diag(s) · vh`, with `s` descending.
struct Svd {
    Array u;
    Array s;
    Array vh;
};

KEEL_API Svd svd(const Array& x, const SvdOptions& options = {});
KEEL_API Array svdvals(const Array& x);

struct Eigensystem {
    Array eigenvalues;
    Array eigenvectors;  ///< In columns, each of length 1.
};

// Of a Hermitian matrix, from its lower triangle. The values are real, and ascend.
KEEL_API Eigensystem eigh(const Array& x);
KEEL_API Array eigvalsh(const Array& x);
// Of any square matrix. The results are complex, and in no particular order.
KEEL_API Eigensystem eig(const Array& x);
KEEL_API Array eigvals(const Array& x);

KEEL_API Array det(const Array& x);

/// For a singular matrix, 0 and -inf.
struct SignAndLog {
    Array sign;
    Array logabsdet;
};

KEEL_API SignAndLog slogdet(const Array& x);

KEEL_API Array inv(const Array& x);

/// `x` with `a · x = b`. `b` is one vector if it is 1-D, and otherwise a stack of matrices.
KEEL_API Array solve(const Array& a, const Array& b);

struct TriangularOptions {
    bool lower = false;          ///< Which triangle of `a` is read.
    bool unit_diagonal = false;  ///< Takes the diagonal to be ones.
};

KEEL_API Array solve_triangular(const Array& a, const Array& b,
                                const TriangularOptions& options = {});

/// A number, or an array that broadcasts over the stack.
class Tolerance {
public:
    Tolerance(double value) noexcept : value_(value) {}
    Tolerance(Array values) noexcept : values_(std::move(values)) {}

    Operand operand() const noexcept {
        return values_.valid() ? Operand(values_) : Operand(value_);
    }

private:
    double value_ = 0;
    Array values_;
};

struct RankOptions {
    /// Singular values up to this part of the greatest count as zero. By default it is the longer
    /// side times the dtype's `eps`.
    std::optional<Tolerance> rtol{};
};

KEEL_API Array matrix_rank(const Array& x, const RankOptions& options = {});
KEEL_API Array pinv(const Array& x, const RankOptions& options = {});

struct LeastSquares {
    Array solution;
    Array residuals;  ///< For each column of `b`, the squared length of `a · solution - b`.
    Array rank;
    Array singular_values;
};

/// The shortest `x` that brings `a · x` closest to `b`, which is taken as in solve().
KEEL_API LeastSquares lstsq(const Array& a, const Array& b, const RankOptions& options = {});

}  // namespace keel::linalg

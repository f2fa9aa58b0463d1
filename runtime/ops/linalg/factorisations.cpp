#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "base/shape_rules.hpp"
#include "ops/linalg/matrices.hpp"
#include "ops/linalg/shapes.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/linalg.hpp>

namespace keel::linalg {
namespace {

using kernels::Routine;

Matrices square_matrices(std::string_view function, const Array& x) {
    return Matrices(function, checked_square(function, x));
}

// The mask whose column `j` has its one in row `rows[j]`.
Array permutation_mask(const Matrices& a, const Array& rows) {
    if (a.empty()) return astype(a.identity(a.rows(), a.rows()), bool_);
    const Array positions = arange(a.rows(), int64, rows.session());
    return equal(positions(slice(), newaxis), rows(ellipsis, newaxis, slice()));
}

}  // namespace

Array cholesky(const Array& x, const CholeskyOptions& options) {
    const Matrices a = square_matrices("cholesky", x);
    // The transpose is the conjugate, whose lower factor is the transpose of the upper one.
    const auto turned = [&](const Array& y) { return options.upper ? matrix_transpose(y) : y; };
    const Part lower{a.dtype(), {a.rows(), a.rows()}};
    return a.rounded(
        turned(a.with_values(turned(a.values())).factor(Routine::Cholesky, {lower})[0]));
}

Lu lu(const Array& x) {
    const Matrices a("lu", x);
    const std::int64_t m = a.rows();
    const std::int64_t k = a.shorter_side();
    check_shape("lu", joined(a.stack(), {m, m}));
    const std::vector<Array> parts =
        a.factor(Routine::Lu, {{a.dtype(), {m, a.columns()}}, {int64, {m}}});
    const Array lower = tril(parts[0](ellipsis, slice(k)));
    return {astype(permutation_mask(a, parts[1]), real_dtype(a.result_dtype())),
            a.rounded(where(eye(m, k, bool_, x.session()), 1, lower)),
            a.rounded(triu(parts[0](ellipsis, slice(k), slice())))};
}

Qr qr(const Array& x, const QrOptions& options) {
    const Matrices a("qr", x);
    if (options.mode != QrMode::Reduced && options.mode != QrMode::Complete) {
        fail(StatusCode::InvalidArgument, "qr: mode {} is neither Reduced nor Complete",
             static_cast<int>(options.mode));
    }
    const std::int64_t r = options.mode == QrMode::Complete ? a.rows() : a.shorter_side();
    const std::vector<Array> parts =
        a.factor(Routine::Qr, {{a.dtype(), {a.rows(), r}}, {a.dtype(), {r, a.columns()}}}, r);
    return {a.rounded(a.empty() ? a.identity(a.rows(), r) : parts[0]), a.rounded(parts[1])};
}

Svd svd(const Array& x, const SvdOptions& options) {
    const Matrices a("svd", x);
    const Svd system = singular_system(a, options.full_matrices);
    return {a.rounded(system.u), a.rounded(system.s), a.rounded(system.vh)};
}

Array svdvals(const Array& x) {
    const Matrices a("svdvals", x);
    return a.rounded(singular_values(a));
}

Eigensystem eigh(const Array& x) {
    const Matrices a = square_matrices("eigh", x);
    const std::int64_t n = a.rows();
    const std::vector<Array> parts =
        a.factor(Routine::Eigh, {{real_dtype(a.dtype()), {n}}, {a.dtype(), {n, n}}});
    return {a.rounded(parts[0]), a.rounded(parts[1])};
}

Array eigvalsh(const Array& x) {
    const Matrices a = square_matrices("eigvalsh", x);
    return a.rounded(a.factor(Routine::Eigh, {{real_dtype(a.dtype()), {a.rows()}}})[0]);
}

Eigensystem eig(const Array& x) {
    const Matrices a = square_matrices("eig", x);
    const std::int64_t n = a.rows();
    const DType dtype = complex_dtype(a.dtype());
    const std::vector<Array> parts = a.factor(Routine::Eig, {{dtype, {n}}, {dtype, {n, n}}});
    return {parts[0], parts[1]};
}

Array eigvals(const Array& x) {
    const Matrices a = square_matrices("eigvals", x);
    return a.factor(Routine::Eig, {{complex_dtype(a.dtype()), {a.rows()}}})[0];
}

Array det(const Array& x) {
    const Matrices a = square_matrices("det", x);
    if (a.empty()) return ones(a.stack(), a.result_dtype(), x.session());
    return a.rounded(a.factor(Routine::Determinant, {{a.dtype(), {}}})[0]);
}

SignAndLog slogdet(const Array& x) {
    const Matrices a = square_matrices("slogdet", x);
    const std::vector<Array> parts =
        a.factor(Routine::LogDeterminant, {{a.dtype(), {}}, {real_dtype(a.dtype()), {}}});
    return {a.rounded(a.empty() ? ones_like(parts[0]) : parts[0]), a.rounded(parts[1])};
}

}  // namespace keel::linalg

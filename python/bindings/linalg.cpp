#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/linalg.hpp>

namespace keel::python {

template <>
inline constexpr std::string_view choices<linalg::MatrixNorm> = "fro, nuc, 1, -1, 2, -2, inf, -inf";
template <>
inline constexpr std::string_view choices<linalg::QrMode> = "reduced, complete";

namespace {

using namespace linalg;
using Arrays = std::vector<Array>;

RankOptions rank_options(std::optional<Operand> rtol) {
    if (!rtol) return {};
    if (rtol->array() != nullptr) return {*rtol->array()};
    return {rtol->scalar().as<double>()};
}

template <auto Function>
Array by_rank(const Array& x, std::optional<Operand> rtol) {
    return Function(x, rank_options(rtol));
}

template <auto Function>
Arrays pair_from(const Array& x) {
    const auto [first, second] = Function(x);
    return {first, second};
}

void bind_products(nb::module_& module) {
    define(module, "matmul", matmul);
    define(module, "dot", dot);
    define(module, "outer", outer);
    define(module, "vecdot", vecdot);
    define(module, "cross", cross);
    define(module, "tensordot", [](const Array& a, const Array& b, std::int64_t count) {
        return tensordot(a, b, count);
    });
    define(module, "tensordot_along",
           [](const Array& a, const Array& b, const Dims& a_axes, const Dims& b_axes) {
               return tensordot(a, b, a_axes, b_axes);
           });
    define(module, "einsum", [](const std::string& subscripts, const Arrays& operands) {
        return einsum(subscripts, operands);
    });
    define(module, "diagonal",
           [](const Array& x, std::int64_t offset) { return diagonal(x, {offset}); });
    define(module, "trace", [](const Array& x, std::int64_t offset, std::optional<DType> dtype) {
        return trace(x, {offset, dtype});
    });
    define(module, "vector_norm", [](const Array& x, const Axes& axes, double ord, bool keepdims) {
        return vector_norm(x, axes, {ord, keepdims});
    });
    define(module, "matrix_norm", [](const Array& x, MatrixNorm ord, bool keepdims) {
        return matrix_norm(x, {ord, keepdims});
    });
}

void bind_factorisations(nb::module_& module) {
    const auto add = [&](const char* name, auto function) {
        define(module, name, function, {.factorises = true});
    };
    add("det", det);
    add("inv", inv);
    add("svdvals", svdvals);
    add("eigvals", eigvals);
    add("eigvalsh", eigvalsh);
    add("eig", pair_from<eig>);
    add("eigh", pair_from<eigh>);
    add("slogdet", pair_from<slogdet>);
    add("matrix_power", matrix_power);
    add("matrix_rank", by_rank<matrix_rank>);
    add("pinv", by_rank<pinv>);
    add("solve", solve);
    add("solve_triangular", [](const Array& a, const Array& b, bool lower, bool unit_diagonal) {
        return solve_triangular(a, b, {lower, unit_diagonal});
    });
    add("cholesky", [](const Array& x, bool upper) { return cholesky(x, {upper}); });
    add("lu", [](const Array& x) {
        const auto [p, l, u] = lu(x);
        return Arrays{p, l, u};
    });
    add("qr", [](const Array& x, QrMode mode) {
        const auto [q, r] = qr(x, {mode});
        return Arrays{q, r};
    });
    add("svd", [](const Array& x, bool full_matrices) {
        const auto [u, s, vh] = svd(x, {full_matrices});
        return Arrays{u, s, vh};
    });
    add("lstsq", [](const Array& a, const Array& b, std::optional<Operand> rtol) {
        const auto [solution, residuals, rank, singular_values] = lstsq(a, b, rank_options(rtol));
        return Arrays{solution, residuals, rank, singular_values};
    });
}

}  // namespace

void bind_linalg(nb::module_& module) {
    bind_products(module);
    bind_factorisations(module);
}

}  // namespace keel::python

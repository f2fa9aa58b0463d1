#include "conformance/linalg/plain_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

namespace keel::reference {

Wide element(const Table& x, std::int64_t position) {
    return {x.values[position], x.imaginary.empty() ? 0 : x.imaginary[position]};
}

Table table_of(DType dtype, const Shape& shape, const std::vector<Wide>& values) {
    const DType from = kind(dtype) < Kind::Float ? int64 : float64;
    Table table{dtype, shape};
    for (const Wide value : values) {
        table.values.push_back(convert(value.real(), from, dtype));
        if (is_complex(dtype)) table.imaginary.push_back(convert(value.imag(), from, dtype));
    }
    return table;
}

DType floating(DType dtype) {
    return kind(dtype) < Kind::Float ? float64 : dtype;
}

Shape with_axes(Shape stack, const Shape& more) {
    for (const std::int64_t size : more) stack.push_back(size);
    return stack;
}

Plain matrix_from(std::int64_t rows, std::int64_t columns, const Formula& formula) {
    Plain a{rows, columns, std::vector<Wide>(rows * columns)};
    for (std::int64_t i = 0; i < rows; ++i) {
        for (std::int64_t j = 0; j < columns; ++j) a(i, j) = formula(i, j);
    }
    return a;
}

Plain identity(std::int64_t n) {
    return matrix_from(n, n, [](auto i, auto j) { return i == j ? 1 : 0; });
}

Plain matrix_at(const Table& x, std::int64_t place) {
    const std::int64_t rows = x.shape[-2];
    const std::int64_t columns = x.shape[-1];
    return matrix_from(rows, columns, [&](auto i, auto j) {
        return element(x, (place * rows + i) * columns + j);
    });
}

Plain diagonal_at(const Table& x, std::int64_t place, std::int64_t rows, std::int64_t columns) {
    return matrix_from(rows, columns, [&](auto i, auto j) {
        return i == j ? element(x, place * x.shape[-1] + i) : 0;
    });
}

Plain product(const Plain& a, const Plain& b) {
    return matrix_from(a.rows, b.columns, [&](auto i, auto j) {
        Wide total = 0;
        for (std::int64_t k = 0; k < a.columns; ++k) total += a(i, k) * b(k, j);
        return total;
    });
}

Plain adjoint(const Plain& a) {
    return matrix_from(a.columns, a.rows, [&](auto i, auto j) { return std::conj(a(j, i)); });
}

Plain lower_part(const Plain& a) {
    return matrix_from(a.rows, a.columns, [&](auto i, auto j) { return j <= i ? a(i, j) : 0; });
}

Plain upper_part(const Plain& a) {
    return adjoint(lower_part(adjoint(a)));
}

Plain mirrored(const Plain& a) {
    return matrix_from(a.rows, a.rows, [&](auto i, auto j) {
        if (i == j) return Wide(a(i, i).real());
        return j < i ? a(i, j) : std::conj(a(j, i));
    });
}

Number length(const Plain& a) {
    Number squares = 0;
    for (const Wide value : a.values) squares += std::norm(value);
    return std::sqrt(squares);
}

Twin twin(const Plain& a, DType dtype) {
    return twin(table_of(dtype, {a.rows, a.columns}, a.values));
}

// Narrower dtypes are factorised in double precision, so only storing the results rounds them.
Judge::Judge(DType dtype, std::int64_t order, std::string context)
    : rounding_(std::max(3 * epsilon_of(floating(dtype)),
                         12 * std::sqrt(static_cast<Number>(order)) * epsilon_of(float64))),
      context_(std::move(context)) {}

Table Judge::read(const Array& x, DType dtype, const Shape& shape) const {
    if (x.shape() != shape) throw std::logic_error(words(context_, x.shape(), "is not", shape));
    holds(x.dtype() == dtype, words(x.dtype(), "is", dtype));
    return download(x);
}

void Judge::near(const Plain& actual, const Plain& expected, Number scale,
                 std::string_view what) const {
    std::string problem;
    if (actual.rows != expected.rows || actual.columns != expected.columns)
        problem = "shapes differ";
    for (std::size_t i = 0; problem.empty() && i < actual.values.size(); ++i) {
        const Number error = std::abs(actual.values[i] - expected.values[i]);
        if (error <= rounding_ * scale && std::isfinite(scale)) continue;
        problem = words("element", i, "is", actual.values[i], "and not", expected.values[i],
                        "- off by", error, "where the limit is", rounding_ * scale);
    }
    check_no_problem(problem, words(context_, what));
}

void Judge::orthonormal_columns(const Plain& q, std::string_view what) const {
    near(product(adjoint(q), q), identity(q.columns), 1, words(what, "is orthonormal"));
}

void Judge::holds(bool truth, std::string_view what) const {
    check_no_problem(truth ? "" : words("it is not true that", what), context_);
}

void LenientSession::check_factorisations(std::int64_t count, const std::string& context,
                                          const std::function<void()>& call) const {
    const std::int64_t before = session_.stats().fallbacks;
    call();
    const std::int64_t fallbacks = session_.stats().fallbacks - before;
    const std::int64_t expected = session_.device().id.starts_with("cpu") ? 0 : count;
    check_no_problem(fallbacks == expected ? "" : words(fallbacks, "fallbacks, not", expected),
                     context);
}

std::string Case::text() const {
    return words(dtype, shape, name(layout));
}

Shape Case::stack() const {
    Shape result = shape;
    result.pop_back();
    result.pop_back();
    return result;
}

std::vector<Case> cases(const std::vector<Shape>& shapes, std::string_view salt) {
    std::vector<Case> list;
    for (const DType dtype : sampled(factor_dtypes, salt)) {
        for (const Shape& shape : shapes) list.push_back({dtype, shape});
        for (const Layout layout : all_layouts) {
            if (is_sampling() && layout != Layout::Transposed) continue;
            list.push_back({dtype, shapes.front(), layout});
        }
    }
    for (const DType dtype : sampled(every_dtype, salt)) {
        list.push_back({dtype, shapes.front()});
        if (is_sampling()) break;
    }
    return list;
}

}  // namespace keel::reference

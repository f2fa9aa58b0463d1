#include "conformance/linalg/plain_matrix.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace keel::reference {
namespace {

constexpr Tolerance close{.any_zero = true, .epsilons = 16, .scale = 1};

// Integers and halves get a heavy diagonal: random ones can be singular, or invert out of range.
Twin regular(const Case& c) {
    Random random(count(c.shape));
    if (kind(c.dtype) >= Kind::Float && bit_width(c.dtype) > 16) {
        // The same column all along would be singular.
        const Layout layout = c.layout == Layout::SameColumns ? Layout::Dense : c.layout;
        return sample(random, c.dtype, c.shape, Values::Spread, layout);
    }
    Table x = random_table(random, c.dtype, c.shape, Values::Small);
    const std::int64_t n = c.shape[-1];
    for (std::int64_t i = 0; i < count(c.shape); ++i) {
        const std::int64_t row = i / n % c.shape[-2];
        if (row == i % n) x.values[i] = convert(5 * n, int64, c.dtype);
        if (row < i % n && c.dtype == bool_) x.values[i] = 0;
    }
    return twin(x);
}

Table as_matrices(const Table& x, bool is_vector) {
    return is_vector ? reshape(x, with_axes(x.shape, {1})) : x;
}

using Solver = std::function<Array(const Array&, const Array&)>;
using Reading = std::function<Plain(const Plain&)>;

// `reading` gives the matrix that the solver is to take a stored one for.
void check_solution(const Twin& a, const Twin& b, const Solver& solver, const Reading& reading,
                    const std::string& context) {
    const bool is_vector = b.expected.shape.size() == 1;
    const Table sides = as_matrices(b.expected, is_vector);
    const Shape stack = broadcast_shapes(Case{float64, a.expected.shape}.stack(),
                                         Case{float64, sides.shape}.stack());
    const std::int64_t n = a.expected.shape[-1];
    const Shape shape = with_axes(stack, {n, sides.shape[-1]});
    const DType dtype = floating(promote({a.expected.dtype, b.expected.dtype}));
    const Judge judge(dtype, n, words(context, "with", b.expected.dtype, b.expected.shape));
    const Table xs = as_matrices(
        judge.read(solver(a.actual, b.actual), dtype, is_vector ? with_axes(stack, {n}) : shape),
        is_vector);
    const Table all_a = broadcast_to(a.expected, with_axes(stack, {n, n}));
    const Table all_b = broadcast_to(sides, shape);
    for (std::int64_t place = 0; place < count(stack); ++place) {
        const Plain matrix = reading(matrix_at(all_a, place));
        const Plain x = matrix_at(xs, place);
        judge.near(product(matrix, x), matrix_at(all_b, place), length(matrix) * length(x), "a x");
    }
}

Plain as_it_is(const Plain& a) {
    return a;
}

void check_solve(const Twin& a, const Twin& b, const std::string& context) {
    check_solution(a, b, linalg::solve, as_it_is, context);
}

void check_triangular(const Twin& a, const Twin& b, const linalg::TriangularOptions& options,
                      const std::string& context) {
    check_solution(
        a, b,
        [&](const Array& x, const Array& y) { return linalg::solve_triangular(x, y, options); },
        [&](const Plain& x) {
            Plain part = options.lower ? lower_part(x) : upper_part(x);
            for (std::int64_t i = 0; options.unit_diagonal && i < x.rows; ++i) part(i, i) = 1;
            return part;
        },
        words(context, "lower", options.lower, "unit", options.unit_diagonal));
}

void check_inverse(const Twin& a, const std::string& context) {
    const std::int64_t n = a.expected.shape[-1];
    const Twin unit = twin(identity(n), a.expected.dtype);
    check_solution(
        a, unit, [](const Array& x, const Array&) { return linalg::inv(x); }, as_it_is, context);
}

Twin side(DType dtype, const Shape& shape, Layout layout = Layout::Dense) {
    Random random(77);
    return sample(random, dtype, shape, Values::Small, layout);
}

// By elimination with the greatest pivot, which in long double is exact enough.
Wide plain_determinant(Plain a) {
    Wide result = 1;
    for (std::int64_t k = 0; k < a.rows; ++k) {
        for (std::int64_t i = k + 1; i < a.rows; ++i) {
            if (std::abs(a(i, k)) > std::abs(a(k, k))) {
                for (std::int64_t j = 0; j < a.rows; ++j) std::swap(a(i, j), a(k, j));
                result = -result;
            }
            const Wide factor = a(i, k) == 0.0L ? 0 : a(i, k) / a(k, k);
            for (std::int64_t j = k; j < a.rows; ++j) a(i, j) -= factor * a(k, j);
        }
        result *= a(k, k);
    }
    return result;
}

void check_determinants(const Twin& x, const Case& c) {
    const DType dtype = floating(c.dtype);
    const std::int64_t n = c.shape[-1];
    const Judge judge(dtype, n * n * n + 1, c.text());
    const linalg::SignAndLog parts = linalg::slogdet(x.actual);
    const Table dets = judge.read(linalg::det(x.actual), dtype, c.stack());
    const Table signs = judge.read(parts.sign, dtype, c.stack());
    const Table logs = judge.read(parts.logabsdet, part_dtype(dtype), c.stack());
    for (std::int64_t place = 0; place < count(c.stack()); ++place) {
        const Wide right = plain_determinant(matrix_at(x.expected, place));
        const Number size = std::abs(right);
        judge.near({1, 1, {element(dets, place)}}, {1, 1, {right}}, size, "det");
        judge.near({1, 1, {element(signs, place)}}, {1, 1, {right / size}}, 1, "sign");
        judge.near({1, 1, {element(logs, place)}}, {1, 1, {std::log(size)}},
                   1 + std::abs(std::log(size)), "logabsdet");
    }
}

// Penrose's four conditions, which only the pseudo-inverse meets.
void check_pseudo_inverse(const Judge& judge, const Plain& a, const Plain& p) {
    const Number growth = length(a) * length(p);
    judge.near(product(a, product(p, a)), a, growth * length(a), "a p a");
    judge.near(product(p, product(a, p)), p, growth * length(p), "p a p");
    judge.near(product(a, p), adjoint(product(a, p)), growth, "a p is Hermitian");
    judge.near(product(p, a), adjoint(product(p, a)), growth, "p a is Hermitian");
}

// lstsq() is then held to the pseudo-inverse that has passed.
void check_least_squares(const Twin& x, const Case& c, std::int64_t rank) {
    const DType dtype = floating(c.dtype);
    const std::int64_t m = c.shape[-2];
    const std::int64_t n = c.shape[-1];
    const Shape stack = c.stack();
    const Judge judge(dtype, std::max(m, n), c.text());
    const Table inverses = judge.read(linalg::pinv(x.actual), dtype, with_axes(stack, {n, m}));
    const Twin b = side(c.dtype, {m, 2});
    const linalg::LeastSquares fit = linalg::lstsq(x.actual, b.actual);
    const Table solutions = judge.read(fit.solution, dtype, with_axes(stack, {n, 2}));
    const Table residuals = judge.read(fit.residuals, part_dtype(dtype), with_axes(stack, {2}));
    check(linalg::matrix_rank(x.actual), filled(int64, stack, rank), c.text());
    check(fit.rank, filled(int64, stack, rank), c.text());
    check(fit.singular_values, download(linalg::svdvals(x.actual)), c.text());
    for (std::int64_t place = 0; place < count(stack); ++place) {
        const Plain a = matrix_at(x.expected, place);
        const Plain p = matrix_at(inverses, place);
        const Plain sides = matrix_at(b.expected);
        const Plain best = product(p, sides);
        check_pseudo_inverse(judge, a, p);
        judge.near(matrix_at(solutions, place), best, length(p) * length(sides), "the solution");
        const Plain fitted = product(a, best);
        Plain squares{2, 2, std::vector<Wide>(4)};
        for (std::int64_t i = 0; i < 2 * m; ++i) {
            squares(i % 2, i % 2) += std::norm(fitted.values[i] - sides.values[i]);
        }
        judge.near(diagonal_at(residuals, place, 2, 2), squares,
                   (1 + length(a) * length(p)) * length(sides) * length(sides), "the residuals");
    }
}

TEST_CASE("solve and inv undo a product with a vector or with matrices", "[linalg][sampled]") {
    const LenientSession session;
    for (const Case& c : cases(square_shapes(), "solve")) {
        const Twin a = regular(c);
        const std::int64_t n = c.shape[-1];
        session.check_factorisations(count(c.shape) > 0 ? 3 : 0, c.text(), [&] {
            check_solve(a, side(c.dtype, {n}), c.text());
            check_solve(a, side(c.dtype, with_axes(c.stack(), {n, 2}), c.layout), c.text());
            check_inverse(a, c.text());
        });
    }
}

TEST_CASE("solve_triangular reads one triangle, with or without its diagonal",
          "[linalg][sampled]") {
    const LenientSession session;
    for (const Case& c : cases(square_shapes(), "triangular")) {
        const Twin a = regular(c);
        const std::int64_t n = c.shape[-1];
        session.check_factorisations(count(c.shape) > 0 ? 4 : 0, c.text(), [&] {
            for (const bool lower : {false, true}) {
                check_triangular(a, side(c.dtype, {n, 2}), {.lower = lower}, c.text());
                check_triangular(a, side(c.dtype, {n}), {.lower = lower, .unit_diagonal = true},
                                 c.text());
            }
        });
    }
}

TEST_CASE("the two sides of a system broadcast and promote", "[linalg]") {
    const LenientSession session;
    const Twin one = regular({float64, {3, 3}});
    const Twin several = regular({float64, {3, 1, 3, 3}});
    for (const Shape& shape : {Shape{3, 3}, Shape{2, 3, 2}, Shape{3, 0}, Shape{0, 3, 2}}) {
        check_solve(one, side(float64, shape), "one matrix");
        check_solve(several, side(float64, shape), "several");
    }
    check_triangular(one, side(float64, {2, 3, 2}), {}, "one matrix");
    check_solve(regular({float32, {3, 3}}), side(complex64, {3}), "real and complex");
    check_solve(regular({int8, {3, 3}}), side(float32, {3}), "integer and float");
}

TEST_CASE("one matrix is not copied for each of a stack of right sides", "[linalg]") {
    const LenientSession session;
    const Array a = regular({float64, {24, 24}}).actual;
    const Array b = side(float64, {20, 24, 1}).actual;
    const std::int64_t before = a.session().stats().bytes_allocated;
    eval(linalg::solve(a, b));
    CHECK(a.session().stats().bytes_allocated - before < 20 * 24 * 24 * 8 / 2);
}

TEST_CASE("det and slogdet agree with plain elimination", "[linalg][sampled]") {
    const LenientSession session;
    for (const Case& c : cases(square_shapes(), "det")) {
        session.check_factorisations(count(c.shape) > 0 ? 2 : 0, c.text(),
                                     [&] { check_determinants(regular(c), c); });
    }
}

TEST_CASE("a determinant is out of range only if its value is", "[linalg]") {
    const LenientSession session;
    const Plain wild = diagonal_at({float64, {4}, {1e200L, -1e200L, 1e-200L, 3e-200L}}, 0, 4, 4);
    check(linalg::det(twin(wild, float64).actual), {float64, {}, {-3}}, {}, close);
    const Array huge = asarray({{0.0, 1e300}, {1e300, 0.0}});
    check(linalg::det(huge), {float64, {}, {-inf}});
    check(linalg::slogdet(huge).sign, {float64, {}, {-1}});
    check(linalg::slogdet(huge).logabsdet, {float64, {}, {600 * std::log(10.0L)}}, {}, close);
    check(linalg::slogdet(asarray({1 - 0x1p-40}, Shape{1, 1})).logabsdet,
          {float64, {}, {std::log1p(-0x1p-40L)}}, {}, {.epsilons = 4});

    const Array singular = asarray({{1.0, 2.0}, {2.0, 4.0}});
    check(linalg::det(singular), {float64, {}, {0}});
    check(linalg::slogdet(singular).sign, {float64, {}, {0}});
    check(linalg::slogdet(singular).logabsdet, {float64, {}, {-inf}});
}

TEST_CASE("pinv, lstsq and matrix_rank take tall, wide and empty matrices", "[linalg][sampled]") {
    const LenientSession session;
    for (const Case& c :
         cases({{2, 5, 2}, {1, 1}, {3, 7}, {3, 0}, {2, 0, 3}, {0, 3, 2}}, "least squares")) {
        session.check_factorisations(count(c.shape) > 0 ? 4 : 0, c.text(), [&] {
            check_least_squares(regular(c), c, std::min(c.shape[-2], c.shape[-1]));
        });
    }
}

TEST_CASE("of many equally good solutions, pinv and lstsq give the shortest", "[linalg][sampled]") {
    const LenientSession session;
    for (const DType dtype : sampled(factor_dtypes, "least squares")) {
        const Plain two =
            matrix_from(4, 5, [](auto i, auto j) { return Wide(i - j, 2 * (j - i)); });
        check_least_squares(twin(two, dtype), {dtype, {4, 5}}, 2);
        check_least_squares(twin(filled(dtype, {4, 5}, 0)), {dtype, {4, 5}}, 0);
    }
}

TEST_CASE("lstsq fits a line through points", "[linalg]") {
    const LenientSession session;
    const linalg::LeastSquares fit = linalg::lstsq(
        asarray({{0.0, 1.0}, {1.0, 1.0}, {2.0, 1.0}, {3.0, 1.0}}), asarray({1.0, 2.0, 2.0, 4.0}));
    check(fit.solution, {float64, {2}, {0.9L, 0.9L}}, {}, close);
    check(fit.residuals, {float64, {}, {0.7L}}, {}, close);
}

TEST_CASE("rtol is a number, or one for each matrix, and is relative to the greatest value",
          "[linalg]") {
    const LenientSession session;
    const Array a = asarray({{8.0, 0.0}, {0.0, 2.0}});
    check(linalg::matrix_rank(a, {.rtol = 0.24}), {int64, {}, {2}});
    check(linalg::matrix_rank(a, {.rtol = 0.25}), {int64, {}, {1}});
    check(linalg::matrix_rank(keel::broadcast_to(a, {3, 2, 2}), {.rtol = asarray({0.1, 0.5, 1.0})}),
          {int64, {3}, {2, 1, 0}});
    check(linalg::pinv(a, {.rtol = 0.5}), {float64, {2, 2}, {0.125, 0, 0, 0}}, {}, close);
    check(linalg::lstsq(a, asarray({4.0, 3.0}), {.rtol = 0.5}).residuals, {float64, {}, {9}});
    check(linalg::matrix_rank(asarray({{1.0, 0.0}, {0.0, 5e-16}})), {int64, {}, {2}});
    check(linalg::matrix_rank(asarray({{1.0, 0.0}, {0.0, 4e-16}})), {int64, {}, {1}});
    check(linalg::matrix_rank(asarray({{1.0f, 0.0f}, {0.0f, 2e-7f}})), {int64, {}, {1}});
}

TEST_CASE("a negative matrix power is a power of the inverse", "[linalg]") {
    const LenientSession session;
    session.check_factorisations(2, "matrix_power", [] {
        check(linalg::matrix_power(asarray({{1, 1}, {1, 0}}), -5),
              {float64, {2, 2}, {-3, 5, 5, -8}});
        check(linalg::matrix_power(asarray({{0.0, 1.0}, {-1.0, 0.0}}), INT64_MIN),
              {float64, {2, 2}, {1, 0, 0, 1}}, {}, {.any_zero = true});
    });
}

TEST_CASE("systems are solved beyond the sizes at which they work in blocks",
          "[linalg][large][sampled]") {
    const LenientSession session;
    for (const DType dtype : sampled(std::array{float64, complex128}, "large systems")) {
        const Case c{dtype, {97, 97}};
        const Twin a = regular(c);
        check_inverse(a, c.text());
        check_solve(a, side(dtype, {97}), c.text());
        check_triangular(a, side(dtype, {97, 19}), {.lower = true}, c.text());
        check_determinants(a, c);
        const Case tall{dtype, {70, 37}};
        check_least_squares(regular(tall), tall, 37);
    }
}

TEST_CASE("a matrix that is singular but for rounding is refused, and a badly scaled one is not",
          "[linalg]") {
    const LenientSession session;
    const auto refused = [](std::string_view message, const std::function<void()>& call) {
        check_error(StatusCode::NumericalError, {message}, call);
    };
    const Array a = asarray({{1.0, 2.0, 3.0}, {4.0, 5.0, 6.0}, {7.0, 8.0, 9.0}});
    refused("inv: the matrix is singular", [&] { linalg::inv(a); });
    refused("inv: the matrix is singular", [&] { linalg::inv(asarray({{0.1, 0.7}, {0.3, 2.1}})); });
    refused("solve: the matrix is singular", [&] { linalg::solve(a, a); });
    refused("matrix_power: the matrix is singular", [&] { linalg::matrix_power(a, -1); });
    refused("solve_triangular: the matrix is singular",
            [&] { linalg::solve_triangular(asarray({{1.0, 2.0}, {3.0, 0.0}}), ones({2})); });
    refused("cholesky: the matrix is not positive definite", [&] { linalg::cholesky(a); });
    refused("cholesky: the matrix is not positive definite",
            [] { linalg::cholesky(ones({2, 2})); });
    check(linalg::inv(asarray({{1e-20, 0.0}, {0.0, 1.0}})), {float64, {2, 2}, {1e20L, 0, 0, 1}}, {},
          close);
    check(linalg::inv(asarray({{1.0, 1.0}, {1.0, 1 + 0x1p-40}})),
          {float64, {2, 2}, {0x1p40 + 1, -0x1p40, -0x1p40, 0x1p40}});
}

TEST_CASE("the error names the first bad matrix of a stack, whichever thread finds one first",
          "[linalg]") {
    const LenientSession session;
    Table x = filled(float64, {2000, 1, 1}, 1);
    for (const int place : {983, 1000, 1001, 1999}) x.values[place] = 0;
    const Array a = upload(x);
    check_error(StatusCode::NumericalError, {"solve: matrix 983 of the stack is singular"},
                [&] { linalg::solve(a, a); });
    check_error(StatusCode::NumericalError,
                {"cholesky: matrix 983 of the stack is not positive definite"},
                [&] { linalg::cholesky(a); });
}

TEST_CASE("NaN passes through elimination, and is an error where a method iterates", "[linalg]") {
    const LenientSession session;
    const Array a = upload({float64, {2, 2}, {0, 1, nan, 1}});
    check(linalg::inv(a), filled(float64, {2, 2}, nan));
    check(linalg::solve(a, asarray({0.0, 0.0})), filled(float64, {2}, nan));
    check(linalg::det(a), {float64, {}, {nan}});
    check(linalg::slogdet(a).sign, {float64, {}, {nan}});
    check_error(StatusCode::NumericalError, {"cholesky: the matrix is not positive definite"},
                [] { linalg::cholesky(upload({float64, {2, 2}, {1, 0, nan, 1}})); });
    for (const Number bad : {nan, inf}) {
        const Array x = upload({float64, {2, 2}, {1, 0, bad, 1}});
        const auto refused = [](std::string_view name, const std::function<void()>& call) {
            check_error(StatusCode::NumericalError, {name, "holds NaN or an infinity"}, call);
        };
        refused("eig: ", [&] { linalg::eig(x); });
        refused("eigh: ", [&] { linalg::eigh(x); });
        refused("svd: ", [&] { linalg::svd(x); });
        refused("pinv: ", [&] { linalg::pinv(x); });
        const Array above = upload({float64, {2, 2}, {4, bad, 0, 1}});
        check(linalg::eigvalsh(above), {float64, {2}, {1, 4}});
        check(linalg::cholesky(above), {float64, {2, 2}, {2, 0, 0, 1}});
    }
}

using Call = std::pair<std::string_view, std::function<void(const Array&)>>;

std::vector<Call> square_calls() {
    using A = const Array&;
    return {{"cholesky: ", [](A x) { linalg::cholesky(x); }},
            {"eigh: ", linalg::eigh},
            {"eigvalsh: ", linalg::eigvalsh},
            {"eig: ", linalg::eig},
            {"eigvals: ", linalg::eigvals},
            {"det: ", linalg::det},
            {"slogdet: ", linalg::slogdet},
            {"inv: ", linalg::inv},
            {"matrix_power: ", [](A x) { linalg::matrix_power(x, -1); }},
            {"solve: ", [](A x) { linalg::solve(x, x); }},
            {"solve_triangular: ", [](A x) { linalg::solve_triangular(x, x); }}};
}

std::vector<Call> factorising_calls() {
    using A = const Array&;
    std::vector<Call> calls = square_calls();
    calls.insert(
        calls.end(),
        {{"lu: ", linalg::lu},
         {"qr: ", [](A x) { linalg::qr(x); }},
         {"svd: ", [](A x) { linalg::svd(x); }},
         {"svdvals: ", linalg::svdvals},
         {"matrix_rank: ", [](A x) { linalg::matrix_rank(x); }},
         {"pinv: ", [](A x) { linalg::pinv(x); }},
         {"lstsq: ", [](A x) { linalg::lstsq(x, x); }},
         {"matrix_norm: ", [](A x) { linalg::matrix_norm(x, {.ord = linalg::MatrixNorm::Two}); }}});
    return calls;
}

TEST_CASE("a strict session factorises only on the CPU", "[linalg]") {
    const Session session = strict_session();
    const Array x = asarray({{2.0, 1.0}, {1.0, 2.0}}, session);
    for (const Call& call : factorising_calls()) {
        if (session.device().id.starts_with("cpu")) {
            call.second(x);
        } else {
            check_error(StatusCode::Unsupported, {call.first, "strict"}, [&] { call.second(x); });
        }
    }
    CHECK(session.stats().fallbacks == 0);
}

TEST_CASE("what factorises refuses bad arguments in its own name", "[linalg]") {
    const auto refused = [](const std::vector<std::string_view>& parts,
                            const std::function<void()>& call) {
        check_error(StatusCode::InvalidArgument, parts, call);
    };
    for (const Call& call : factorising_calls()) {
        refused({call.first, "two axes", "(3,)"}, [&] { call.second(ones({3})); });
        refused({call.first}, [&] { call.second(Array()); });
    }
    for (const Call& call : square_calls()) {
        refused({call.first, "square", "(2, 3)"}, [&] { call.second(ones({2, 3})); });
    }
    const Array a = ones({2, 3, 3});
    refused({"solve: ", "(2, 3, 3) and (2, 3)", "3 rows != 2"},
            [&] { linalg::solve(a, ones({2, 3})); });
    refused({"solve: ", "and ()"}, [&] { linalg::solve(a, ones({})); });
    refused({"solve: ", "(4, 3, 1)", "broadcast"}, [&] { linalg::solve(a, ones({4, 3, 1})); });
    refused({"lstsq: ", "3 rows != 4"}, [&] { linalg::lstsq(a, ones({4})); });
    refused({"pinv: ", "rtol is -1"}, [&] { linalg::pinv(a, {.rtol = -1.0}); });
    refused({"lstsq: ", "rtol is nan"}, [&] { linalg::lstsq(a, a, {.rtol = std::nan("")}); });
    refused({"matrix_rank: ", "(3,)", "(2,)"},
            [&] { linalg::matrix_rank(a, {.rtol = ones({3})}); });
    refused({"qr: ", "mode 7"}, [&] { linalg::qr(a, {.mode = static_cast<linalg::QrMode>(7)}); });
    check_error(StatusCode::InvalidType, {"pinv: ", "complex64"},
                [&] { linalg::pinv(a, {.rtol = ones({}, complex64)}); });
}

}  // namespace
}  // namespace keel::reference

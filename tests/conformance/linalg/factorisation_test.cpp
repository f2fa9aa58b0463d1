#include "conformance/linalg/plain_matrix.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

// A factorisation is right if its factors have the promised form and multiply to the matrix.

namespace keel::reference {
namespace {

std::vector<Shape> any_shapes() {
    return {{2, 4, 3}, {1, 1}, {2, 1, 2, 5}, {1, 4}, {4, 1},   {12, 10},
            {10, 13},  {3, 0}, {2, 0, 3},    {0, 0}, {0, 3, 2}};
}

// One input, with the sizes and dtypes that its results are stated in.
struct Subject {
    Subject(Twin given, const std::string& context)
        : x(std::move(given)),
          stack(Case{x.expected.dtype, x.expected.shape}.stack()),
          m(x.expected.shape[-2]),
          n(x.expected.shape[-1]),
          k(std::min(m, n)),
          dtype(floating(x.expected.dtype)),
          judge(dtype, std::max(m, n), context) {}

    Table read(const Array& result, DType wanted, const Shape& each) const {
        return judge.read(result, wanted, with_axes(stack, each));
    }

    Twin x;
    Shape stack;
    std::int64_t m;
    std::int64_t n;
    std::int64_t k;
    DType dtype;
    Judge judge;
};

Number greatest_size(const Plain& a) {
    Number greatest = 0;
    for (const Wide value : a.values) greatest = std::max(greatest, std::abs(value));
    return greatest;
}

bool is_permutation(const Plain& p) {
    return std::ranges::all_of(p.values, [](Wide x) { return x == 0.0L || x == 1.0L; }) &&
           product(adjoint(p), p).values == identity(p.rows).values;
}

void check_lu(const Subject& s) {
    const linalg::Lu result = linalg::lu(s.x.actual);
    const Table ps = s.read(result.p, part_dtype(s.dtype), {s.m, s.m});
    const Table ls = s.read(result.l, s.dtype, {s.m, s.k});
    const Table us = s.read(result.u, s.dtype, {s.k, s.n});
    for (std::int64_t place = 0; place < count(s.stack); ++place) {
        const Plain p = matrix_at(ps, place);
        const Plain l = matrix_at(ls, place);
        const Plain u = matrix_at(us, place);
        s.judge.holds(is_permutation(p), "p permutes");
        s.judge.near(l, lower_part(l), 0, "l is lower");
        s.judge.near(upper_part(l),
                     matrix_from(s.m, s.k, [](auto i, auto j) { return i == j ? 1 : 0; }), 0,
                     "l's diagonal");
        s.judge.holds(greatest_size(l) <= (is_complex(s.dtype) ? 1.415L : 1),
                      "pivots are greatest");
        s.judge.near(u, upper_part(u), 0, "u is upper");
        s.judge.near(product(p, product(l, u)), matrix_at(s.x.expected, place), length(u), "plu");
    }
}

void check_qr(const Subject& s, linalg::QrMode mode) {
    const linalg::Qr result = linalg::qr(s.x.actual, {.mode = mode});
    const std::int64_t inner = mode == linalg::QrMode::Complete ? s.m : s.k;
    const Table qs = s.read(result.q, s.dtype, {s.m, inner});
    const Table rs = s.read(result.r, s.dtype, {inner, s.n});
    for (std::int64_t place = 0; place < count(s.stack); ++place) {
        const Plain a = matrix_at(s.x.expected, place);
        const Plain q = matrix_at(qs, place);
        const Plain r = matrix_at(rs, place);
        s.judge.orthonormal_columns(q, "q");
        s.judge.near(r, upper_part(r), 0, "r is upper");
        s.judge.near(product(q, r), a, length(a), "qr");
    }
}

void check_svd(const Subject& s, bool full) {
    const linalg::Svd result = linalg::svd(s.x.actual, {.full_matrices = full});
    const std::int64_t left = full ? s.m : s.k;
    const std::int64_t right = full ? s.n : s.k;
    const Table us = s.read(result.u, s.dtype, {s.m, left});
    const Table values = s.read(result.s, part_dtype(s.dtype), {s.k});
    const Table vhs = s.read(result.vh, s.dtype, {right, s.n});
    const Table alone = s.read(linalg::svdvals(s.x.actual), part_dtype(s.dtype), {s.k});
    for (std::int64_t place = 0; place < count(s.stack); ++place) {
        const Plain a = matrix_at(s.x.expected, place);
        const Plain u = matrix_at(us, place);
        const Plain vh = matrix_at(vhs, place);
        const Plain middle = diagonal_at(values, place, left, right);
        const auto mine = std::span(values.values).subspan(place * s.k, s.k);
        s.judge.holds(std::ranges::is_sorted(mine, std::greater()), "s descends");
        s.judge.holds(mine.empty() || !std::signbit(mine.back()), "s is not negative");
        s.judge.orthonormal_columns(u, "u");
        s.judge.orthonormal_columns(adjoint(vh), "v");
        s.judge.near(product(u, product(middle, vh)), a, length(a), "u s vh");
        s.judge.near(diagonal_at(alone, place, left, right), middle, length(a), "svdvals");
    }
}

void check_eigh(const Subject& s) {
    const linalg::Eigensystem result = linalg::eigh(s.x.actual);
    const Table values = s.read(result.eigenvalues, part_dtype(s.dtype), {s.n});
    const Table vectors = s.read(result.eigenvectors, s.dtype, {s.n, s.n});
    const Table alone = s.read(linalg::eigvalsh(s.x.actual), part_dtype(s.dtype), {s.n});
    for (std::int64_t place = 0; place < count(s.stack); ++place) {
        const Plain a = mirrored(matrix_at(s.x.expected, place));
        const Plain v = matrix_at(vectors, place);
        const Plain w = diagonal_at(values, place, s.n, s.n);
        s.judge.holds(std::ranges::is_sorted(std::span(values.values).subspan(place * s.n, s.n)),
                      "the values ascend");
        s.judge.orthonormal_columns(v, "v");
        s.judge.near(product(a, v), product(v, w), length(a), "a v = v w");
        s.judge.near(diagonal_at(alone, place, s.n, s.n), w, length(a), "eigvalsh");
    }
}

Plain trace_of(const Plain& a) {
    Wide total = 0;
    for (std::int64_t i = 0; i < a.rows; ++i) total += a(i, i);
    return {1, 1, {total}};
}

void check_eig(const Subject& s) {
    const DType dtype = part_dtype(s.dtype) == float64 ? complex128 : complex64;
    const linalg::Eigensystem result = linalg::eig(s.x.actual);
    const Table values = s.read(result.eigenvalues, dtype, {s.n});
    const Table vectors = s.read(result.eigenvectors, dtype, {s.n, s.n});
    const Table alone = s.read(linalg::eigvals(s.x.actual), dtype, {s.n});
    for (std::int64_t place = 0; place < count(s.stack); ++place) {
        const Plain a = matrix_at(s.x.expected, place);
        const Plain v = matrix_at(vectors, place);
        const Plain w = diagonal_at(values, place, s.n, s.n);
        s.judge.near(upper_part(lower_part(product(adjoint(v), v))), identity(s.n), 1, "lengths");
        s.judge.near(product(a, v), product(v, w), length(a), "a v = v w");
        // Unlike the values of a defective matrix, the sums of their powers are well conditioned.
        const Number scale = length(a) * std::sqrt(static_cast<Number>(s.n));
        for (const Plain& d : {w, diagonal_at(alone, place, s.n, s.n)}) {
            s.judge.near(trace_of(d), trace_of(a), scale, "the sum of the values");
            s.judge.near(trace_of(product(d, d)), trace_of(product(a, a)), scale * length(a),
                         "the sum of their squares");
        }
    }
}

void check_cholesky(const Subject& s, bool upper) {
    const Table factors =
        s.read(linalg::cholesky(s.x.actual, {.upper = upper}), s.dtype, {s.n, s.n});
    for (std::int64_t place = 0; place < count(s.stack); ++place) {
        const Plain given = matrix_at(s.x.expected, place);
        const Plain a = mirrored(upper ? adjoint(given) : given);
        const Plain l = upper ? adjoint(matrix_at(factors, place)) : matrix_at(factors, place);
        s.judge.near(l, lower_part(l), 0, "the factor is triangular");
        for (std::int64_t i = 0; i < s.n; ++i) {
            s.judge.holds(l(i, i).real() > 0 && l(i, i).imag() == 0, "its diagonal is positive");
        }
        s.judge.near(product(l, adjoint(l)), a, greatest_size(a), "l lh");
    }
}

Subject random_subject(const Case& c) {
    Random random(count(c.shape));
    const Values values = kind(c.dtype) < Kind::Float ? Values::Small : Values::Spread;
    return {sample(random, c.dtype, c.shape, values, c.layout), c.text()};
}

// Each triangle makes a positive definite matrix, and the two make different ones.
Subject definite_subject(const Case& c) {
    Random random(5);
    Table x = random_table(random, c.dtype, c.shape, Values::Small);
    const std::int64_t n = c.shape[-1];
    for (std::int64_t i = 0; i < count(c.shape); ++i) {
        const bool on_diagonal = i / n % n == i % n;
        if (on_diagonal) x.values[i] = convert(6 * n, int64, c.dtype);
        if (!on_diagonal && c.dtype == bool_) x.values[i] = 0;
    }
    if (c.layout != Layout::Transposed) return {twin(x), c.text()};
    const Array turned = upload(permute_dims(x, {0, 2, 1}));
    return {{keel::matrix_transpose(turned), x}, c.text()};
}

void check_all(const Subject& s) {
    check_lu(s);
    check_qr(s, linalg::QrMode::Complete);
    check_svd(s, s.m % 2 == 0);
    if (s.m != s.n) return;
    check_eigh(s);
    check_eig(s);
}

// On each of these, some textbook method or some solver of Eigen's goes wrong.
std::vector<std::pair<std::string_view, Formula>> awkward_matrices(std::int64_t n) {
    using I = std::int64_t;
    return {
        {"zeros", [](I, I) { return 0; }},
        {"ones", [](I, I) { return 1; }},
        {"rank 2", [n](I i, I j) { return i * n + j; }},
        {"stripes", [](I i, I j) { return i % 3 == j % 3 ? 1 : 0; }},
        {"repeated values", [](I i, I j) { return i % 4 * (j % 3) + (i == j && i < 9 ? 1 : 0); }},
        {"nilpotent of rank 1", [](I i, I) { return i % 2 == 0 ? -1 : 1; }},
        {"Jordan block", [](I i, I j) { return j == i || j == i + 1 ? 1 : 0; }},
        {"cycle", [n](I i, I j) { return j == (i + 1) % n ? Wide(0.6L, 0.8L) : 0; }},
        {"Hilbert", [](I i, I j) { return 1.0L / (i + j + 1); }},
        {"graded",
         [n](I i, I j) { return std::sin(i * i + 3.0L * j * i + j) * std::pow(0.03L, n - j); }},
    };
}

TEST_CASE("lu gives a permutation and two triangles whose product is the matrix",
          "[linalg][sampled]") {
    const LenientSession session;
    for (const Case& c : cases(any_shapes(), "lu")) {
        session.check_factorisations(count(c.shape) > 0 ? 1 : 0, c.text(),
                                     [&] { check_lu(random_subject(c)); });
    }
}

TEST_CASE("qr gives orthonormal columns and a triangle, reduced or complete", "[linalg][sampled]") {
    const LenientSession session;
    for (const Case& c : cases(any_shapes(), "qr")) {
        session.check_factorisations(count(c.shape) > 0 ? 2 : 0, c.text(), [&] {
            check_qr(random_subject(c), linalg::QrMode::Reduced);
            check_qr(random_subject(c), linalg::QrMode::Complete);
        });
    }
}

TEST_CASE("svd gives descending values between orthonormal vectors, and svdvals the same values",
          "[linalg][sampled]") {
    const LenientSession session;
    for (const Case& c : cases(any_shapes(), "svd")) {
        session.check_factorisations(count(c.shape) > 0 ? 4 : 0, c.text(), [&] {
            check_svd(random_subject(c), true);
            check_svd(random_subject(c), false);
        });
    }
}

TEST_CASE("eigh and eigvalsh read only the lower triangle, and give ascending values",
          "[linalg][sampled]") {
    const LenientSession session;
    for (const Case& c : cases(square_shapes(), "eigh")) {
        session.check_factorisations(count(c.shape) > 0 ? 2 : 0, c.text(),
                                     [&] { check_eigh(random_subject(c)); });
    }
}

TEST_CASE("eigh converges on a graded matrix whose diagonal is zero", "[linalg]") {
    const LenientSession session;
    std::vector<double> beside(9);
    for (std::size_t i = 0; i < beside.size(); ++i)
        beside[i] = std::pow(1e-25, 8.0 - static_cast<double>(i));
    const Array a = pad(diag(asarray(beside)), {{1, 0}, {0, 1}});
    // The last two rows give -1 and 1, and the others nothing that shows beside those.
    check(linalg::eigvalsh(a), {float64, {10}, {-1, 0, 0, 0, 0, 0, 0, 0, 0, 1}}, {},
          {.any_zero = true, .epsilons = 16, .scale = 1});
}

TEST_CASE("eig and eigvals give complex values, with vectors of length 1", "[linalg][sampled]") {
    const LenientSession session;
    for (const Case& c : cases(square_shapes(), "eig")) {
        session.check_factorisations(count(c.shape) > 0 ? 2 : 0, c.text(),
                                     [&] { check_eig(random_subject(c)); });
    }
}

TEST_CASE("cholesky reads only the triangle that it gives", "[linalg][sampled]") {
    const LenientSession session;
    for (const Case& c : cases(square_shapes(), "cholesky")) {
        if (c.layout != Layout::Dense && c.layout != Layout::Transposed) continue;
        session.check_factorisations(count(c.shape) > 0 ? 2 : 0, c.text(), [&] {
            check_cholesky(definite_subject(c), false);
            check_cholesky(definite_subject(c), true);
        });
    }
}

TEST_CASE("factorisations hold beyond the sizes at which they work in blocks",
          "[linalg][large][sampled]") {
    const LenientSession session;
    for (const DType dtype : sampled(std::array{float64, complex128}, "blocks")) {
        for (const Shape& shape : {Shape{101, 101}, Shape{131, 67}, Shape{53, 110}}) {
            check_all(random_subject({dtype, shape}));
        }
        check_cholesky(definite_subject({dtype, {139, 139}}), false);
    }
}

TEST_CASE("rank-deficient, defective and graded matrices are factorised as well as any",
          "[linalg][large][sampled]") {
    const LenientSession session;
    for (const DType dtype : sampled(std::array{float64, complex128}, "awkward")) {
        for (const Shape& shape : {Shape{2, 2}, Shape{6, 6}, Shape{38, 38}, Shape{45, 21}}) {
            for (const auto& [label, formula] : awkward_matrices(shape[1])) {
                const Plain a = matrix_from(shape[0], shape[1], formula);
                check_all({twin(a, dtype), words(label, dtype, shape)});
            }
        }
    }
}

TEST_CASE("awkward real matrices of several panels are factorised as well as any",
          "[linalg][large]") {
    const LenientSession session;
    for (const Shape& shape : {Shape{65, 65}, Shape{67, 49}, Shape{19, 110}}) {
        auto matrices = awkward_matrices(shape[1]);
        matrices.emplace_back("empty columns",
                              [](auto i, auto j) { return j % 2 * std::sin(1.0L * i * j); });
        for (const auto& [label, formula] : matrices) {
            const Subject s{twin(matrix_from(shape[0], shape[1], formula), float64),
                            words(label, shape)};
            check_lu(s);
            check_qr(s, linalg::QrMode::Reduced);
            check_svd(s, false);
            if (s.m == s.n) check_eigh(s);
        }
    }
}

TEST_CASE("a long cycle keeps its eigenvectors, although its elements decay to subnormals",
          "[linalg][large]") {
    const LenientSession session;
    for (const std::int64_t n : {96, 112, 128}) {
        const Plain a = matrix_from(
            n, n, [n](auto i, auto j) { return j == (i + 1) % n ? Wide(0.6L, 0.8L) : 0; });
        check_eig({twin(a, complex128), words("cycle of", n)});
    }
}

TEST_CASE("elements whose squares are out of range are factorised", "[linalg][sampled]") {
    const LenientSession session;
    for (const DType dtype : sampled(std::array{float64, complex128}, "range")) {
        for (const Number scale : {1e-250L, 1e250L}) {
            const Plain a = matrix_from(10, 10, [&](auto i, auto j) {
                return std::polar(scale, 1.0L + i * i * j + j * j) * (i == j ? 1.0L : 0.5L);
            });
            check_all({twin(a, dtype), words(dtype, scale)});
        }
    }
}

TEST_CASE("a stack that is shared among threads has every matrix factorised", "[linalg][large]") {
    const LenientSession session;
    check_qr(random_subject({float32, {1001, 3, 2}}), linalg::QrMode::Reduced);
}

TEST_CASE("small factorisations give the values that NumPy and SciPy give", "[linalg]") {
    const LenientSession session;
    const Tolerance close{.any_zero = true, .epsilons = 8, .scale = 1};
    const Array a = asarray({{4.0, 2.0}, {2.0, 10.0}});
    check(linalg::cholesky(a), {float64, {2, 2}, {2, 0, 1, 3}});
    check(linalg::eigvalsh(asarray({{2.0, 1.0}, {1.0, 2.0}})), {float64, {2}, {1, 3}}, {}, close);
    check(linalg::svdvals(asarray({{3.0, 0.0}, {4.0, 5.0}})),
          {float64, {2}, {std::sqrt(45.0L), std::sqrt(5.0L)}}, {}, close);
    check(linalg::svdvals(asarray({{1e-20, 0.0}, {0.0, -1.0}})), {float64, {2}, {1, 1e-20}});
    check(linalg::qr(asarray({{3.0, 1.0}, {4.0, 3.0}})).r, {float64, {2, 2}, {-5, -3, 0, 1}}, {},
          close);
    // A cycle of three rows, so that `p` differs from its transpose.
    const linalg::Lu lu = linalg::lu(asarray({{1.0, 5.0, 1.0}, {2.0, 2.0, 7.0}, {4.0, 0.0, 4.0}}));
    check(lu.p, {float64, {3, 3}, {0, 1, 0, 0, 0, 1, 1, 0, 0}});
    check(lu.u, {float64, {3, 3}, {4, 0, 4, 0, 5, 0, 0, 0, 5}});
}

TEST_CASE("a real matrix has exactly real or exactly conjugate eigenvalues, however it is scaled",
          "[linalg]") {
    const LenientSession session;
    // Elements of size 1 and 2, under the similarity diag(1, 1e12, 1e-12).
    const Table w = download(
        linalg::eigvals(asarray({{1.0, -1e12, 0.0}, {1e-12, 1.0, 1e-24}, {0.0, 1e24, 2.0}})));
    // The roots of w³ - 4w² + 5w - 3, its characteristic polynomial.
    for (std::int64_t i = 0; i < 3; ++i) {
        const Wide x = element(w, i);
        CHECK(std::abs(((x - 4.0L) * x + 5.0L) * x - 3.0L) < 1e-13L);
    }
    CHECK(std::ranges::count(w.imaginary, 0) == 1);
    CHECK(w.imaginary[0] + w.imaginary[1] + w.imaginary[2] == 0);
}

}  // namespace
}  // namespace keel::reference

#include "conformance/linalg/plain_matrix.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <string_view>
#include <vector>

// Real matrices that are large enough for threads to share. Plain loops in long double would be
// too slow here, so factors are multiplied by matmul, which has tests of its own.

namespace keel::reference {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

Session cpu_session(int threads = 2) {
    return Session({.device = "cpu", .threads = threads});
}

Array noise(const Shape& shape, const Session& session) {
    return random::uniform(random::Key(7), shape, float64, session) - 0.5;
}

Array definite(std::int64_t n, const Session& session) {
    const Array a = noise({n, n}, session);
    return a + matrix_transpose(a) + n * eye(n, float64, session);
}

// No element may be further off than a few roundings of `scale`, which may grow with √n.
void check_near(const Array& actual, const Array& expected, const Array& scale,
                std::string_view what) {
    const auto n = static_cast<double>(std::max(actual.shape(0), actual.shape(1)));
    const double limit = 8 * std::sqrt(n) * finfo(float64).eps * scale.item<double>();
    const auto error = max(abs(actual - expected)).item<double>();
    check_no_problem(error <= limit ? "" : words("off by", error, "where the limit is", limit),
                     words(what, actual.shape()));
}

void check_product(const Array& left, const Array& right, const Array& a, std::string_view what) {
    check_near(matmul(left, right), a, linalg::matrix_norm(a), what);
}

void check_orthonormal(const Array& q, std::string_view what) {
    check_near(matmul(matrix_transpose(q), q), eye(q.shape(1), float64, q.session()),
               ones({}, float64, q.session()), what);
}

void check_svd(const Array& a) {
    const auto [u, s, vh] = linalg::svd(a, {.full_matrices = false});
    check_product(u * s, vh, a, "u s vh");
    check_orthonormal(u, "u");
    check_orthonormal(matrix_transpose(vh), "v");
}

TEST_CASE("the factors of large matrices multiply to them", "[linalg][large]") {
    const Session session = cpu_session();
    for (const Shape& shape : {Shape{397, 397}, Shape{1100, 70}, Shape{141, 203}}) {
        const Array a = noise(shape, session);
        const auto [p, l, u] = linalg::lu(a);
        check_product(matmul(p, l), u, a, "p l u");
        const auto [q, r] = linalg::qr(a);
        check_product(q, r, a, "q r");
        check_orthonormal(q, "q");
        check_svd(a);
    }
    const Array a = definite(531, session);
    const Array l = linalg::cholesky(a);
    check_product(l, matrix_transpose(l), a, "l lt");
    const auto [w, v] = linalg::eigh(a);
    check_product(v * w, matrix_transpose(v), a, "v w vt");
    check_orthonormal(v, "v");
}

TEST_CASE("a large system is solved for one right side, a few or many", "[linalg][large]") {
    const Session session = cpu_session();
    const Array a = noise({301, 301}, session);
    for (const std::int64_t sides : {1, 3, 150}) {
        const Array b = noise({301, sides}, session) + 1;
        const Array x = linalg::solve(a, b);
        check_near(matmul(a, x), b, linalg::matrix_norm(a) * max(abs(x)), "a x");
    }
}

TEST_CASE("singular vectors keep their length where all values are close to 1", "[linalg][large]") {
    const Session session = cpu_session();
    check_svd(eye(200, float64, session) + 4e-15 * noise({200, 200}, session));
}

TEST_CASE("factorisations give the same bits for any number of threads", "[linalg][large]") {
    const auto results_on = [](int threads) {
        const Session session = cpu_session(threads);
        const Array a = noise({270, 270}, session);
        const Array stack = noise({3, 512, 512}, session);
        std::vector<Table> results;
        for (const Array& x : {linalg::inv(a), linalg::cholesky(definite(270, session)),
                               linalg::qr(a).q, linalg::eigh(a).eigenvectors, linalg::svd(a).u,
                               linalg::solve(stack, ones({512}, float64, session))}) {
            results.push_back(download(x));
        }
        return results;
    };
    const std::vector<Table> expected = results_on(1);
    for (const int threads : {2, 5}) {
        const std::vector<Table> actual = results_on(threads);
        for (std::size_t i = 0; i < actual.size(); ++i) {
            check_no_problem(difference(actual[i], expected[i]), words(i, "threads", threads));
        }
    }
}

TEST_CASE("a fault deep inside a large matrix is treated as one in a small matrix",
          "[linalg][large]") {
    const Session session = cpu_session();
    const auto refused = [](std::string_view message, const std::function<void()>& call) {
        check_error(StatusCode::NumericalError, {message}, call);
    };
    const Array good = definite(150, session);
    const auto with = [&](std::int64_t i, std::int64_t j, double value) {
        Array a = good;
        a.at(i, j) = value;
        return a;
    };
    Array twice = eval(noise({150, 150}, session));
    twice.at(slice(), 140) = twice(slice(), 31);
    refused("inv: the matrix is singular", [&] { linalg::inv(twice); });
    refused("not positive definite", [&] { linalg::cholesky(with(120, 120, -1)); });

    const Array below = with(120, 45, not_a_number);
    refused("not positive definite", [&] { linalg::cholesky(below); });
    refused("holds NaN", [&] { linalg::eigh(below); });
    refused("holds NaN", [&] { linalg::svd(below); });
    CHECK(all(isnan(linalg::inv(below))).item<bool>());
    CHECK(isnan(linalg::det(below)).item<bool>());

    const Array above = with(45, 46, not_a_number);
    check(linalg::cholesky(above), download(linalg::cholesky(good)));
    check(linalg::eigvalsh(above), download(linalg::eigvalsh(good)));
}

TEST_CASE("a factorisation without room to pack its products fails, and the session goes on",
          "[linalg][large]") {
    const Session roomy = cpu_session(1);
    const Array model = eval(eye(600, float64, roomy));
    const auto limit = static_cast<std::uint64_t>(roomy.stats().bytes_in_use) + 65'536;
    const Session session({.device = "cpu", .threads = 1, .memory_limit = limit});
    const Array a = eval(eye(600, float64, session));
    check_error(StatusCode::OutOfMemory, {"det: "}, [&] { linalg::det(a); });
    CHECK(linalg::det(a(slice(50), slice(50))).item<double>() == 1);
}

}  // namespace
}  // namespace keel::reference

#include "dispatch/meter.hpp"
#include "support/catch.hpp"

#include <cstdint>
#include <thread>
#include <vector>

namespace keel::testing {
namespace {

constexpr std::int64_t side = 256;
constexpr std::int64_t matrix_bytes = 4 * side * side;

TEST_CASE("the gradient of a formula is one kernel, and copies no input") {
    const Meter meter;
    const Array x = ramp({side, side});
    const Stats chain =
        meter([&] { eval(grad([](const Array& v) { return sum(tanh(v) * v); })(x)); });
    CHECK(chain.launches == 1);
    CHECK(chain.bytes_allocated == matrix_bytes);

    const Array rows = asarray({3, 5});
    const auto loss = [&](const Array& w) { return sum(matmul(w(rows), w)); };
    CHECK(meter([&] { eval(value_and_grad(loss)(x).value); }).bytes_allocated < matrix_bytes / 4);
}

TEST_CASE("a loop over the rows of an array costs the rows, there and back") {
    const Meter meter;
    const Array x = ramp({side, side});
    const auto loss = [](const Array& v) {
        Array y = zeros_like(v);
        for (std::int64_t row = 0; row < side; ++row) y.at(row) = 2 * v(row);
        return sum(y * y);
    };
    const Stats work = meter([&] { CHECK(all(grad(loss)(x) == 8 * x).item<bool>()); });
    CHECK(work.bytes_allocated < 16 * matrix_bytes);
}

TEST_CASE("nothing is kept once a gradient has been taken, or its function has thrown") {
    const Session session({.device = "cpu"});
    const Session::Scope scope(session);
    const Array x = ramp({side, side});
    const std::int64_t before = session.stats().bytes_in_use;
    Array escaped;
    CHECK_THROWS_AS(grad([](const Array& v) { return matmul(eval(exp(v)), v(0, 0)); })(x), Error);
    grad([&](const Array& v) { return escaped = eval(sum(eval(exp(v)) * v)); })(x);
    CHECK(session.stats().bytes_in_use < before + (matrix_bytes / 4));
}

TEST_CASE("threads take gradients with respect to one array at once") {
    const Meter meter;
    const Array x = ramp({8});
    std::vector<float> slopes(4);
    {
        std::vector<std::jthread> threads;
        threads.reserve(slopes.size());
        for (int i = 0; i < std::ssize(slopes); ++i) {
            threads.emplace_back([&, i] {
                const auto slope = grad([&](const Array& v) { return sum(i * v * x); });
                for (int round = 0; round < 200; ++round) slopes[i] += slope(x)(1).item<float>();
            });
        }
    }
    CHECK(slopes == std::vector<float>{0, 200, 400, 600});
}

}  // namespace
}  // namespace keel::testing

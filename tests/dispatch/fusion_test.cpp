#include "dispatch/meter.hpp"
#include "support/catch.hpp"

#include <cmath>
#include <string>

namespace keel::testing {
namespace {

using Catch::Matchers::ContainsSubstring;

std::int64_t count(const std::string& text, const std::string& word) {
    std::int64_t found = 0;
    for (auto at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++found;
    return found;
}

TEST_CASE("a sum of a formula is one kernel, with no array-sized temporary") {
    const Meter meter;
    const Stats work = meter([] {
        const Array x = linspace(-1.0, 1.0, 1'000'000, float32);
        const Array y = sum(tanh(x) * x + 0.5);
        CHECK(y.item<float>() == Catch::Approx(781'201).epsilon(1e-6));
    });
    CHECK(work.launches == 1);
    CHECK(work.bytes_allocated == 64);
}

TEST_CASE("building an expression runs nothing, and reading it twice runs it once") {
    const Meter meter;
    const Array a = ramp({100});
    Array y;
    CHECK(meter([&] { y = exp(-a) * a + a; }).launches == 0);
    CHECK(meter([&] { y.to_vector<float>(); }).launches == 1);
    CHECK(meter([&] { y.to_vector<float>(); }).launches == 0);
}

TEST_CASE("fusion goes through views and into reductions, and on after them") {
    const Meter meter;
    const Array a = ramp({6, 8});
    CHECK(meter.launches(transpose(exp(a))(slice({}, {}, -2)) + 1) == 1);
    CHECK(meter.launches(reshape(sin(a), {4, 3, 4})(slice(), 1) * 2) == 1);
    CHECK(meter.launches(sqrt(mean(square(a - a(0)), 1)) + 1) == 1);
    CHECK(meter.launches(std(a, 0)) == 2);
    CHECK(meter.launches(concat({exp(a), sin(a)})) == 2);
}

TEST_CASE("views of evaluated arrays cost nothing, also as operands of matmul") {
    const Meter meter;
    const Array a = ramp({6, 8});
    const Stats work = meter([&] { eval(flip(transpose(reshape(a, {4, 12})))(slice(1, 3))); });
    CHECK(work.launches + work.allocations == 0);
    CHECK(meter.launches(matmul(transpose(a), a(slice(), slice(2, 5)))) == 1);
}

TEST_CASE("reading part of a pending array computes only that part") {
    const Meter meter;
    const Array huge = sqrt(arange(std::int64_t{1} << 40));
    CHECK(meter([&] { CHECK(huge(49).item<double>() == 7); }).peak_bytes == 64);
    CHECK(meter([&] { CHECK(huge(64).item<double>() == 8); }).peak_bytes == 64);
}

TEST_CASE("temporaries that outlive a read are not stored") {
    const Meter meter;
    const Array a = ramp({100'000});
    CHECK(meter([&] { sum(exp(-a) * a).item<float>(); }).bytes_allocated == 64);
}

TEST_CASE("a node is stored when it is needed a second time") {
    const Meter meter;
    const Array y = exp(-ramp({1000}));
    CHECK(meter.launches(sum(y)) == 1);
    CHECK(meter.launches(max(y)) == 1);
    CHECK(explain(y) == "nothing to run\n");
}

TEST_CASE("a costly node is computed once, and a cheap one wherever it is used") {
    const Meter meter;
    const Array a = ramp({50, 50});
    const Array e = exp(a - max(a, 1, {.keepdims = true}));
    CHECK(count(explain(e / sum(e, 1, {.keepdims = true})), "exp(") == 1);

    const Array wave = sin(a);
    CHECK(count(explain(wave(slice(1, {})) - wave(slice({}, -1))), "sin(") == 1);
    CHECK(meter.launches(a + sin(a(0))) == 2);
    CHECK(meter.launches(a + 2 * a(0)) == 1);
}

TEST_CASE("a reduction that is still held is kept along with what follows it") {
    const Meter meter;
    const Array total = sum(ramp({10}));
    CHECK(meter.launches(total * 2) == 1);
    CHECK(meter([&] { CHECK(total.item<float>() == 45); }).launches == 0);
}

TEST_CASE("arrays of one shape that are evaluated together share a kernel") {
    const Meter meter;
    const Array shared = exp(-ramp({100}));
    const Array up = shared + 1;
    const Array down = shared - 1;
    const Stats work = meter([&] { eval(up, down, up); });
    CHECK(work.launches == 1);
    CHECK(work.allocations == 2);
    CHECK(up(0).item<float>() - down(0).item<float>() == 2);
}

TEST_CASE("a loop whose shapes and constants change compiles nothing after warm-up") {
    const Meter meter;
    const auto step = [](int n) {
        const Array a = ramp({n, n + 3});
        sum(pow(a(slice(1, {})), 0.1 * n + 2.5) * (1.0 / n) + a(n / 2), 0).to_vector<float>();
        eval(matmul(a, transpose(a)));
    };
    step(3);
    const Stats work = meter([&] {
        for (int n = 4; n < 60; ++n) step(n);
    });
    CHECK(work.compilations == 0);
}

TEST_CASE("the kernel cache is bounded, and keeps what is in use") {
    const Meter meter;
    const Array x = ramp({4});
    const auto distinct = [&](unsigned shape) {
        Array y = x;
        for (; shape > 1; shape >>= 1) y = (shape & 1) != 0 ? abs(y) : floor(y);
        eval(y);
    };
    for (unsigned shape = 2; shape < 3000; ++shape) {
        distinct(shape);
        distinct(3);
    }
    CHECK(meter([&] { distinct(3); }).compilations == 0);
    CHECK(meter([&] { distinct(2); }).compilations == 1);
}

TEST_CASE("the exponents 2, 0.5 and -1 do not use the general power") {
    const Array x = ramp({4});
    for (const double exponent : {2.0, 0.5, -1.0})
        CHECK(count(explain(pow(x, exponent)), "pow(") == 0);
    CHECK(count(explain(pow(x, 2.5)), "pow(") == 1);
}

TEST_CASE("explain lists the kernels that would run, and runs none") {
    const Meter meter;
    const Array a = ramp({3, 4});
    CHECK(explain(sum(a * 2, 1)) ==
          "kernel 1: reduce (sum) over (3, 4), combining the last 1\n"
          "  v0: float32 = input 0 (dense)\n"
          "  v1: float32 = scalar 0\n"
          "  v2: float32 = multiply(v0, v1)\n"
          "  r0: float32 = sum of v2\n"
          "  output 0 (dense) = r0\n");

    const Array y = var(reshape(transpose(matmul(exp(a), transpose(a)) + a(0, 0)), -1)) + sum(a);
    std::string text;
    CHECK(meter([&] { text = explain(y); }).launches == 0);
    CHECK_THAT(text, ContainsSubstring("gemm over (3, 3, 4)"));
    CHECK(count(text, "kernel ") == meter.launches(y));
}

}  // namespace
}  // namespace keel::testing

#include "device/simulated_gpu.hpp"
#include "dispatch/meter.hpp"
#include "support/catch.hpp"

#include <array>
#include <string>
#include <vector>

// Which formulas become one Rows kernel, and what they then store. Their values are checked in
// conformance/rows_test.cpp.

namespace keel::testing {
namespace {

// Few enough points that no number of processors makes the CPU prefer separate kernels.
constexpr std::int64_t row_length = 128;
constexpr std::int64_t column_bytes = row_length * 4;
constexpr std::int64_t all_rows_bytes = row_length * column_bytes;
constexpr ReduceOptions kept{.keepdims = true};

Array softmax(const Array& x) {
    const Array e = exp(x - max(x, -1, kept));
    return e / sum(e, -1, {.keepdims = true});
}

Array layer_norm(const Array& x) {
    return (x - mean(x, -1, kept)) / sqrt(var(x, -1, {.keepdims = true}) + 1e-5) * x(0) + x(1);
}

TEST_CASE("a reduction and what uses it are one kernel, which stores only the result") {
    const Meter meter;
    for (const DType dtype : {float32, float64, float16}) {
        const Array x = eval(astype(ramp({row_length, row_length}) / row_length, dtype));
        const std::vector<Array> formulas{
            softmax(x),
            softmax(tanh(x) * 3),
            layer_norm(x),
            softmax(layer_norm(x)),
            x - logsumexp(x, -1)(slice(), newaxis),
            x / sqrt(mean(square(x), 1, kept) + 1e-5) * x(0),
            x / linalg::vector_norm(x, -1, {.keepdims = true}),
            logsumexp(x, 1),
            std(x, 1),
            std(x),
        };
        for (const Array& formula : formulas) {
            INFO(explain(formula));
            const Stats work = meter([&] { eval(formula); });
            CHECK(work.launches == 1);
            CHECK(work.allocations == 1);
        }
    }
}

TEST_CASE("results for each row are stored along, if they are asked for or still held") {
    const Meter meter;
    const Array x = ramp({row_length, row_length});
    const Array centre = mean(x, 1);
    const Array spread = std(x, 1);
    const Array scaled = (x - centre(slice(), newaxis)) / spread(slice(), newaxis);
    const Stats work = meter([&] { eval(scaled, centre); });
    CHECK(work.launches == 1);
    CHECK(work.bytes_allocated == all_rows_bytes + 2 * column_bytes);
    CHECK(explain(spread) == "nothing to run\n");
}

TEST_CASE("a costly value that a Rows kernel did not store is stored when it is needed again") {
    const Meter meter;
    const Array e = exp(-ramp({row_length, row_length}));
    CHECK(meter([&] { eval(e / sum(e, 1)(slice(), newaxis)); }).bytes_allocated <
          2 * all_rows_bytes);
    CHECK(meter.launches(e / max(e, 1, kept)) == 1);
    CHECK(explain(e) == "nothing to run\n");
}

TEST_CASE("a step of many bodies is one kernel, and stores nothing for each pair") {
    const Meter meter;
    const Array mass = ramp({row_length});
    std::vector<Array> state;
    const auto check_the_work = [&] {
        const Stats work = meter([&] { eval(state); });
        CHECK(work.launches == 1);
        CHECK(work.bytes_allocated == 6 * column_bytes);
    };
    SECTION("with an array for each coordinate") {
        {
            std::array<Array, 3> apart;
            for (Array& along : apart) {
                state.push_back(ramp({row_length}));
                along = state.back() - state.back()(slice(), newaxis);
            }
            const Array r = sqrt(square(apart[0]) + square(apart[1]) + square(apart[2]) + 0.1);
            const Array weight = mass / (r * r * r);
            for (std::size_t i = 0; i < apart.size(); ++i) {
                state.push_back(ramp({row_length}) + 0.01 * sum(apart[i] * weight, 1));
                state[i] += 0.01 * state.back();
            }
        }
        check_the_work();
    }
    SECTION("with an axis of coordinates") {
        {
            const Array place = ramp({row_length, 3});
            const Array apart = place - place(slice(), newaxis);
            const Array r = sqrt(sum(apart * apart, -1) + 0.1);
            const Array weight = mass / (r * r * r);
            const Array velocity =
                ramp({row_length, 3}) + 0.01 * sum(apart * weight(ellipsis, newaxis), 1);
            state = {place + 0.01 * velocity, velocity};
        }
        check_the_work();
    }
    SECTION("with that axis first") {
        {
            const Array place = ramp({3, row_length});
            const Array apart = place(slice(), newaxis) - place(ellipsis, newaxis);
            const Array r = sqrt(sum(apart * apart, 0) + 0.1);
            const Array velocity =
                ramp({3, row_length}) + 0.01 * sum(apart * (mass / (r * r * r)), 2);
            state = {place + 0.01 * velocity, velocity};
        }
        check_the_work();
    }
}

TEST_CASE("rows are not merged where that would not pay") {
    const Meter meter;
    const Array x = ramp({row_length, row_length});
    CHECK(meter.launches(x - mean(x, 0)) == 2);
    CHECK(meter.launches(x - mean(x, 1)) == 2);
    CHECK(meter.launches(transpose(x) - mean(transpose(x), 1, kept)) == 2);
    CHECK(meter.launches(std(ramp({1 << 19}))) == 2);
}

TEST_CASE("a running total of reductions holds the operand of only one at a time") {
    const Meter meter;
    const Array x = ramp({row_length, row_length});
    Array total = zeros({row_length}, float32);
    for (int i = 0; i < 8; ++i) total += sum(cumulative_sum(x + i, 0), 1);
    CHECK(meter([&] { eval(total); }).peak_bytes < 2 * all_rows_bytes);
}

TEST_CASE("rows whose number and length change compile nothing after warm-up") {
    const Meter meter;
    eval(softmax(ramp({2, 2})));
    const Stats work = meter([&] {
        for (int n = 2; n < 300; n += 7) eval(softmax(ramp({2 + n % 9, n})));
    });
    CHECK(work.compilations == 0);
}

TEST_CASE("a device of the second level gets reductions and maps instead") {
    const Meter meter(session_on(SimulatedGpu::make(), {.strict = true}));
    const Array y = softmax(asarray({{1.0F, 1.0F}, {5.0F, 5.0F}}));
    CHECK(meter.launches(y) == 4);
    CHECK(y.to_vector<float>() == std::vector(4, 0.5F));
}

}  // namespace
}  // namespace keel::testing

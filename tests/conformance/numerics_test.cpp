#include "conformance/reference/checks.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace keel::reference {
namespace {

// Cases that array libraries have got wrong.

constexpr float nan32 = std::numeric_limits<float>::quiet_NaN();
constexpr float inf32 = std::numeric_limits<float>::infinity();

bool is_near(const Array& actual, double expected, double relative_error) {
    return std::abs(actual.item<double>() / expected - 1) <= relative_error;
}

TEST_CASE("a device keeps subnormals and rounds division correctly, or says that it does not",
          "[numerics]") {
    const DeviceInfo device = Session::current().device();
    const Array tiny = upload(filled(float32, 9, least_normal(float32))) * 0.25;
    const bool flushes = !difference(download(tiny), filled(float32, 9, 0x1p-128L)).empty();
    CHECK((device.flushes_subnormals || !flushes));

    Random random(1);
    const Twin a = sample(random, float32, 500, Values::Spread);
    const Twin b = sample(random, float32, 500, Values::Spread);
    check(a.actual / b.actual, evaluate(function("divide"), {a.expected, b.expected}).value(), "",
          {.epsilons = device.rounds_division_correctly ? 0 : 3});
}

TEST_CASE("a billion float32 ones sum to a billion", "[numerics][.full]") {
    CHECK(is_near(sum(ones(1'000'000'000, float32)), 1e9, 1e-6));
}

TEST_CASE("a sum down long columns goes on past 2^24", "[numerics][large]") {
    check(sum(ones({1 << 25, 2}, float32), 0), filled(float32, 2, 33'554'432));
}

TEST_CASE("a sum down long columns in memory goes on past 2^24", "[numerics][.full]") {
    const Array stored = asarray(std::vector<float>(std::size_t{1} << 26U, 1), {1 << 25, 2});
    check(sum(stored, 0), filled(float32, 2, 33'554'432));
}

TEST_CASE("the mean of ones is exactly one", "[numerics]") {
    // 41 is the first count whose float32 reciprocal does not multiply back to 1.
    for (const int count : {41, 640}) {
        check(mean(upload(filled(float32, count, 1))), {float32, {}, {1}});
    }
}

TEST_CASE("variance survives a large mean", "[numerics][quick]") {
    const Array x = asarray({2281.5F, 2281.25F});
    check(var(x), {float32, {}, {0.015625}});
    check(var(x, {}, {.correction = 1}), {float32, {}, {0.03125}});
}

TEST_CASE("extremes start from the data, and take the first NaN or tie", "[numerics]") {
    check(max(asarray({-10})), {int32, {}, {-10}});
    check(min(asarray({inf32, inf32})), {float32, {}, {inf}});
    const Array x = asarray({3.0F, nan32, 1.0F, 5.0F});
    check(argmax(x), {int64, {}, {1}});
    check(argmin(x), {int64, {}, {1}});
    check(argmax(asarray({1, 5, 5, 1})), {int64, {}, {1}});
    check(argmin(asarray({1, 5, 5, 1})), {int64, {}, {0}});
    check(argmax(asarray({-0.0, 0.0})), {int64, {}, {0}});
    check(maximum(asarray(nan32), 3), {float32, {}, {nan}});
    check(maximum(3, asarray(nan32)), {float32, {}, {nan}});
}

TEST_CASE("an empty array has a sum and a product, but no maximum", "[numerics]") {
    const Array x = zeros(0);
    check(sum(x), {float64, {}, {0}});
    check(prod(x), {float64, {}, {1}});
    check(any(x), {bool_, {}, {0}});
    check(all(x), {bool_, {}, {1}});
    check_error(StatusCode::InvalidArgument, {"max"}, [&] { max(x); });
    check_error(StatusCode::InvalidArgument, {"argmax"}, [&] { argmax(x); });
}

TEST_CASE("maths functions reach the ends of their range", "[numerics]") {
    CHECK(is_near(asinh(asarray(1e20F)), 46.745, 1e-4));
    CHECK(is_near(cosh(asarray(89.0F)), 2.2448e38, 1e-4));
    CHECK(is_near(exp(asarray(709.78)), 1.7928e308, 1e-4));
    CHECK(is_near(log(asarray(1e-42F)), -96.708, 1e-4));
    check(exp(asarray(-inf32)), {float32, {}, {0}});
    check(sqrt(asarray(inf32)), {float32, {}, {inf}});
    check(pow(asarray(-0.0), -1), {float64, {}, {-inf}});
}

TEST_CASE("softmax gives no weight to minus infinity", "[numerics]") {
    const Array x = asarray({0.0F, -inf32});
    const Array weights = exp(x - max(x));
    check(weights / sum(weights), {float32, 2, {1, 0}});
}

TEST_CASE("integers are not squeezed through a narrower type", "[numerics]") {
    check(asarray(std::int64_t{16'777'217}) / 1, {float64, {}, {16'777'217}});
    check(asarray(std::uint8_t{44}) == 300, {bool_, {}, {0}});
    check(pow(asarray(-5), 2), {int32, {}, {25}});
    check(pow(asarray(std::int64_t{123'456'789}), 2), {int64, {}, {15'241'578'750'190'521}});
}

TEST_CASE("int32 with float32 gives float64, and so does dividing integers", "[numerics]") {
    check(asarray(16'777'217) + asarray(0.5F), {float64, {}, {16'777'217.5}});
    check(asarray(std::int8_t{1}) / asarray(std::int8_t{3}), {float64, {}, {1.0 / 3}});
}

TEST_CASE("float16 with bfloat16 gives float32, which holds both", "[numerics]") {
    check(asarray(Float16(1 + 0x1p-10)) * asarray(BFloat16(0x1p100)),
          {float32, {}, {0x1p100 + 0x1p90}});
}

TEST_CASE("an overlapping right side is read before it is written", "[numerics][quick]") {
    Array a = asarray({{0, 1}, {2, 3}});
    a += transpose(a);
    check(a, {int32, {2, 2}, {0, 3, 3, 6}});
    Array b = asarray({0, 1, 2, 3});
    b.at(slice(1, {})) = b(slice(-1));
    check(b, {int32, 4, {0, 0, 1, 2}});
}

TEST_CASE("matmul starts from zero, and keeps every digit", "[numerics][quick]") {
    check(matmul(ones({4, 0}), ones({0, 4})), filled(float64, {4, 4}, 0));
    check(matmul(asarray({1024.5F}, {1, 1}), ones({1, 1}, float32)), {float32, {1, 1}, {1024.5}});
    const Array x = upload(filled(float32, {20, 20}, 1));
    check(x * nan32, filled(float32, {20, 20}, nan));
    check(matmul(x, x), filled(float32, {20, 20}, 20));
}

TEST_CASE("integer division rounds down and never traps", "[numerics][quick]") {
    const Array a = asarray({1, INT32_MIN, -7});
    const Array b = asarray({0, -1, 2});
    check(floor_divide(a, b), {int32, 3, {0, INT32_MIN, -4}});
    check(a % b, {int32, 3, {0, 0, 1}});
    check(asarray(-1.0) % 5, {float64, {}, {4}});
}

TEST_CASE("overflow wraps, and a long shift shifts everything out", "[numerics]") {
    const Array x = asarray({INT32_MAX, -5});
    check(x + 1, {int32, 2, {INT32_MIN, -4}});
    check(x + 1 > x, {bool_, 2, {0, 1}});
    check(x << 32, {int32, 2, {0, 0}});
    check(x >> 32, {int32, 2, {0, -1}});
}

TEST_CASE("casts from float saturate", "[numerics][quick]") {
    check(astype(asarray({nan32, 3e9F, -3e9F}), int32), {int32, 3, {0, INT32_MAX, INT32_MIN}});
    check(astype(asarray(-1.0), uint8), {uint8, {}, {0}});
}

TEST_CASE("a sum may have more outputs than a GPU's grid has rows", "[numerics][large]") {
    const Table x = counting(float32, {1, 524'281});
    check(sum(upload(x), 0), reshape(x, 524'281));
}

TEST_CASE("sum and argmax count past 2^32 elements", "[numerics][.full]") {
    constexpr std::int64_t size = (std::int64_t{1} << 32) + 5;
    check(sum(ones(size, uint8)), {uint64, {}, {size}});
    check(sum(arange(size) >> 32), {int64, {}, {5}});
    check(argmax(arange(size) == size - 2), {int64, {}, {size - 2}});
}

TEST_CASE("an array in memory may have more than 2^32 elements", "[numerics][.full]") {
    constexpr std::int64_t size = (std::int64_t{1} << 32) + 5;
    const Session session = strict_session();
    if (session.device().memory_bytes < 3 * size) KEEL_SKIP("the device has too little memory");
    Array x = eval(astype(arange(size, int64, session) >> 30, uint8));
    x.at(-2) = 9;
    check(x(slice(-6, {})), {uint8, 6, {3, 4, 4, 4, 9, 4}});
    check(argmax(x), {int64, {}, {size - 2}});
}

TEST_CASE("a loop that accumulates fresh arrays stays in bounded memory", "[numerics][large]") {
    constexpr std::int64_t size = 1 << 18;
    constexpr std::int64_t all_inputs_bytes = 1000 * size * sizeof(float);
    const Session session = strict_session();
    Array total = zeros(size, float32, session);
    float expected = 0;
    for (int round = 0; round < 1000; ++round) {
        const float value = static_cast<float>(round) / 7;
        total += asarray(std::vector<float>(size, value), session);
        expected += value;
    }
    check(total, filled(float32, size, expected));
    CHECK(session.stats().peak_bytes < all_inputs_bytes / 3);
}

TEST_CASE("a chain of 300,000 operations can be dropped or read", "[numerics][large]") {
    const auto chain = [] {
        Array x = asarray({0, 1});
        for (int i = 0; i < 100'000; ++i) x = flip(x + 3) - 2;
        return x;
    };
    chain();
    check(chain(), {int32, 2, {100'000, 100'001}});
}

}  // namespace
}  // namespace keel::reference

#include "conformance/reference/checks.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>
#include <vector>

namespace keel {
namespace {

using Block = std::array<std::uint32_t, 4>;

std::uint32_t low_word(std::uint64_t x) {
    return static_cast<std::uint32_t>(x);
}

std::uint32_t high_word(std::uint64_t x) {
    return static_cast<std::uint32_t>(x >> 32);
}

Block philox(std::uint64_t key, Block x) {
    std::uint32_t low_key = low_word(key);
    std::uint32_t high_key = high_word(key);
    for (int round = 0; round < 10; ++round) {
        const std::uint64_t p = std::uint64_t{0xD2511F53} * x[0];
        const std::uint64_t q = std::uint64_t{0xCD9E8D57} * x[2];
        x = {high_word(q) ^ x[1] ^ low_key, low_word(q), high_word(p) ^ x[3] ^ high_key,
             low_word(p)};
        low_key += 0x9E3779B9;
        high_key += 0xBB67AE85;
    }
    return x;
}

/// The number in [0, 1) that belongs to a key and a position.
template <typename T>
T unit(std::uint64_t key, std::uint64_t position) {
    constexpr std::uint64_t per_block = sizeof(Block) / sizeof(T);
    const std::uint64_t counter = position / per_block;
    const std::uint64_t part = position % per_block;
    const Block block = philox(key, {low_word(counter), high_word(counter), 0, 0});
    if constexpr (std::same_as<T, float>) {
        return static_cast<float>(block[part] >> 8) * 0x1p-24F;
    } else {
        const std::uint64_t bits = (std::uint64_t{block[2 * part + 1]} << 32) | block[2 * part];
        return static_cast<double>(bits >> 11) * 0x1p-53;
    }
}

template <typename T>
std::vector<T> units(std::uint64_t key, std::int64_t count, std::int64_t start = 0,
                     std::int64_t step = 1) {
    std::vector<T> values(count);
    for (std::int64_t i = 0; i < count; ++i) values[i] = unit<T>(key, start + i * step);
    return values;
}

template <typename T>
void check_values(const Array& actual, const std::vector<T>& expected,
                  reference::Location location = reference::Location::current()) {
    const Shape shape{static_cast<std::int64_t>(expected.size())};
    reference::check(actual, {dtype_of<T>, shape, {expected.begin(), expected.end()}}, {}, {},
                     location);
}

/// Checks that two arrays have one dtype, one shape and the same bits.
void check_same(const Array& actual, const Array& expected,
                reference::Location location = reference::Location::current()) {
    reference::check(actual, reference::download(expected), {}, {}, location);
}

/// The two distributions, for what holds of both.
using Draw = Array (*)(random::Key, const Shape&, DType, OptionalSession);

constexpr std::array<Draw, 2> draws{
    [](random::Key key, const Shape& shape, DType dtype, OptionalSession session) {
        return random::uniform(key, shape, dtype, session);
    },
    [](random::Key key, const Shape& shape, DType dtype, OptionalSession session) {
        return random::normal(key, shape, dtype, session);
    },
};

/// Checks that the mean of `x^power` is within five standard errors of `moments[power]`.
void check_moments(const std::vector<double>& sample, const std::array<double, 9>& moments) {
    const auto count = static_cast<double>(sample.size());
    for (std::size_t power = 1; power <= 4; ++power) {
        double total = 0;
        for (const double x : sample) total += std::pow(x, power);
        const double variance = moments[2 * power] - moments[power] * moments[power];
        INFO("moment " << power);
        CHECK(std::abs(total / count - moments[power]) < 5 * std::sqrt(variance / count));
    }
}

/// The Kolmogorov-Smirnov test, which a true sample fails once in a thousand times.
void check_fit(std::vector<double> sample, double (*distribution)(double)) {
    std::ranges::sort(sample);
    const auto count = static_cast<double>(sample.size());
    double distance = 0;
    for (std::size_t i = 0; i < sample.size(); ++i) {
        const double gap = distribution(sample[i]) - static_cast<double>(i) / count;
        distance = std::max({distance, gap, 1 / count - gap});
    }
    CHECK(distance * std::sqrt(count) < 1.95);
}

void check_distributions(std::int64_t count) {
    for (const DType dtype : {float32, float64}) {
        INFO(dtype);
        const auto uniform = random::uniform(11, {count}, dtype).to_vector<double>();
        check_moments(uniform, {1, 1 / 2., 1 / 3., 1 / 4., 1 / 5., 1 / 6., 1 / 7., 1 / 8., 1 / 9.});
        check_fit(uniform, [](double x) { return x; });

        const auto normal = random::normal(12, {count}, dtype).to_vector<double>();
        check_moments(normal, {1, 0, 1, 0, 3, 0, 15, 0, 105});
        check_fit(normal, [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; });
    }
}

TEST_CASE("the reference Philox gives Random123's known answers", "[random][quick]") {
    constexpr std::uint32_t ones = 0xFFFFFFFF;
    CHECK(philox(0, {0, 0, 0, 0}) == Block{0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8});
    CHECK(philox(0xFFFFFFFF'FFFFFFFF, {ones, ones, ones, ones}) ==
          Block{0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD});
    CHECK(philox(0x299F31D0'A4093822, {0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344}) ==
          Block{0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1});
}

TEMPLATE_TEST_CASE("uniform numbers are the leading bits of Philox", "[random][quick]", float,
                   double) {
    for (const std::uint64_t key : {0ULL, 42ULL, 1ULL << 32, 0xFEDCBA98'76543210ULL, ~0ULL}) {
        for (const std::int64_t count : {0, 1, 3, 5, 64, 129, 2001}) {
            INFO("key " << key);
            check_values(random::uniform(key, {count}, dtype_of<TestType>),
                         units<TestType>(key, count));
        }
    }
}

TEST_CASE("random numbers are float64 by default, and fill any shape row by row", "[random]") {
    const std::vector<double> expected = units<double>(7, 3 * 5 * 37);
    reference::check(random::uniform(7, {3, 5, 37}),
                     {float64, {3, 5, 37}, {expected.begin(), expected.end()}});
    reference::check(random::uniform(7, {}), {float64, {}, {expected[0]}});
    check_same(random::normal(7, {3, 5, 37}),
               reshape(eval(random::normal(7, {555}, float64)), {3, 5, 37}));
}

TEMPLATE_TEST_CASE("a slice of uniform numbers may start anywhere, and take any step",
                   "[random][quick]", float, double) {
    // Philox's counter passes 2^32 at position 2^33 in float64, and at 2^34 in float32.
    constexpr std::int64_t carry = (std::int64_t{1} << 32) * (16 / sizeof(TestType));
    for (const std::int64_t start :
         std::array<std::int64_t, 6>{1000, 1001, 1002, 1003, carry - 101, carry << 5}) {
        for (const std::int64_t step : {1, 3, -1}) {
            INFO("from " << start << " by " << step);
            const Array all = random::uniform(9, {carry << 6}, dtype_of<TestType>);
            check_values(all(slice(start, start + 700 * step, step)),
                         units<TestType>(9, 700, start, step));
        }
    }
}

TEMPLATE_TEST_CASE("uniform numbers are scaled in their dtype, and stay below high", "[random]",
                   float, double) {
    using T = TestType;
    // In the last two ranges, many sums round up to `high`.
    constexpr T epsilon = std::numeric_limits<T>::epsilon();
    for (const auto& [low, high] : std::array<std::array<T, 2>, 4>{
             {{-2.5, 7.25}, {100, 101}, {1, 1 + 2 * epsilon}, {-1 - 2 * epsilon, -1}}}) {
        std::vector<T> expected = units<T>(5, 3000);
        for (T& u : expected) u = std::min(u * (high - low) + low, std::nextafter(high, low));
        check_values(random::uniform(5, {3000}, dtype_of<T>, {}, {.low = low, .high = high}),
                     expected);
    }
}

TEMPLATE_TEST_CASE("normal numbers are the Box-Muller transform of uniform ones", "[random][quick]",
                   float, double) {
    using T = TestType;
    for (const random::NormalOptions options :
         {random::NormalOptions{}, {.loc = -3, .scale = 0.25}}) {
        const Array normal = random::normal(21, {3000}, dtype_of<T>, {}, options);
        REQUIRE(normal.dtype() == dtype_of<T>);
        const std::vector<T> actual = normal.to_vector<T>();
        int wrong = 0;
        for (std::uint64_t i = 0; i < 3000; ++i) {
            const long double radius =
                std::sqrt(-2 * std::log(1.0L - unit<T>(21, i))) * options.scale;
            const long double angle = 2 * std::numbers::pi_v<T> * unit<T>(21, i + (1ULL << 63));
            const long double error =
                std::abs(actual[i] - (radius * std::cos(angle) + options.loc));
            // What log and cos may be off by, and the roundings between them.
            const long double bound =
                8 * std::numeric_limits<T>::epsilon() * (radius + std::abs(options.loc));
            if (!(error <= bound)) ++wrong;
        }
        CHECK(wrong == 0);
    }
}

TEST_CASE("a distribution without width gives its one value", "[random]") {
    check_values(random::uniform(1, {9}, {}, {}, {.low = 2, .high = 2}), std::vector(9, 2.0));
    check_values(random::normal(1, {9}, {}, {}, {.loc = 2, .scale = 0}), std::vector(9, 2.0));
}

TEST_CASE("random numbers have the moments and shape of their distribution", "[random][large]") {
    check_distributions(200'000);
}

TEST_CASE("twenty million random numbers still fit their distribution", "[random][.full]") {
    check_distributions(20'000'000);
}

TEST_CASE("neighbouring keys and neighbouring positions are uncorrelated", "[random][large]") {
    constexpr std::int64_t count = 100'000;
    const double bound = 5 / std::sqrt(static_cast<double>(count));
    const Array x = random::normal(1, {count});
    CHECK(std::abs(mean(x * random::normal(2, {count})).item<double>()) < bound);
    CHECK(std::abs(mean(x * random::normal(1 + (1ULL << 32), {count})).item<double>()) < bound);
    CHECK(std::abs(mean(x(slice(1, {})) * x(slice(-1))).item<double>()) < bound);
}

TEST_CASE("random numbers are the same however they are reached", "[random][large]") {
    for (const Draw draw : draws) {
        for (const DType dtype : {float32, float64}) {
            const auto pending = [&] { return draw(33, {67, 301}, dtype, {}); };
            const Array stored = eval(pending());
            check_same(pending(), stored);
            check_same(pending()(slice(5, 60, 2), slice(7, 290)),
                       stored(slice(5, 60, 2), slice(7, 290)));
            check_same(pending()(slice(), 13), stored(slice(), 13));
            check_same(transpose(pending()), transpose(stored));
            check_same(flip(pending()), flip(stored));
            check_same(broadcast_to(pending()(3), {4, 301}), broadcast_to(stored(3), {4, 301}));
            check_same(sum(pending()), sum(stored));
            check_same(sum(pending(), 0), sum(stored, 0));
            check_same(argmax(pending(), 1), argmax(stored, 1));

            const Array twice_used = pending();
            check_same(twice_used - flip(twice_used), stored - flip(stored));
            check_same(twice_used, stored);
        }
    }
}

TEST_CASE("random numbers are the same for any number of threads", "[random][large]") {
    const Session one({.threads = 1});
    for (const int threads : {2, 3, 8}) {
        const Session several({.threads = threads});
        for (const Draw draw : draws) {
            for (const DType dtype : {float32, float64}) {
                check_same(draw(8, {200'003}, dtype, several), draw(8, {200'003}, dtype, one));
            }
        }
    }
}

TEST_CASE("random functions refuse a dtype that is not a float", "[random]") {
    for (const DType dtype : reference::every_dtype) {
        if (reference::is_float(dtype)) continue;
        reference::check_error(StatusCode::InvalidType, {"uniform", to_string(dtype)},
                               [&] { random::uniform(1, {3}, dtype); });
        reference::check_error(StatusCode::InvalidType, {"normal", to_string(dtype)},
                               [&] { random::normal(1, {3}, dtype); });
    }
}

TEST_CASE("random functions refuse a reversed range and a negative deviation", "[random]") {
    reference::check_error(StatusCode::InvalidArgument, {"uniform", "low", "high"},
                           [] { random::uniform(1, {3}, {}, {}, {.low = 2, .high = 1}); });
    reference::check_error(StatusCode::InvalidArgument, {"normal", "scale"},
                           [] { random::normal(1, {3}, {}, {}, {.scale = -1}); });
}

}  // namespace
}  // namespace keel

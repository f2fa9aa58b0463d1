#include "conformance/reference/checks.hpp"
#include "conformance/reference/lanes.hpp"
#include "conformance/reference/subscripts.hpp"
#include "conformance/reference/trials.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <set>
#include <vector>

// Random choices among finitely many outcomes: keys, integers, truths and orders.

namespace keel::reference {
namespace {

/// Checks that a CPU session draws the same bits, and gives them.
Table drawn(const std::function<Array(OptionalSession)>& draw,
            Location location = Location::current()) {
    Table expected = download(draw(Session({.device = "cpu"})));
    check(draw({}), expected, "against the CPU", {}, location);
    return expected;
}

/// Checks that the share of the values that pass is within five standard errors of `chance`.
void check_share(const Table& x, Number chance, const std::function<bool(Number)>& passes,
                 Location location = Location::current()) {
    const auto n = static_cast<Number>(x.values.size());
    const Number share = static_cast<Number>(std::ranges::count_if(x.values, passes)) / n;
    const bool fits = std::abs(share - chance) <= 5 * std::sqrt(chance * (1 - chance) / n);
    check_no_problem(fits ? "" : words("the share is", share, "and should be near", chance),
                     words(x.dtype, x.shape), location);
}

bool is_true(Number value) {
    return value != 0;
}

void check_is_permutation(Table order, std::int64_t count) {
    std::ranges::sort(order.values);
    check_no_problem(difference(order, counting(int64, count)));
}

TEST_CASE("keys that are split or folded are all different", "[random]") {
    std::set<std::uint64_t> seeds;
    for (int seed = 0; seed < 30; ++seed) {
        seeds.insert(seed);
        for (const random::Key child : random::split(seed, 30)) {
            seeds.insert(child.seed());
            for (const random::Key next : random::split(child)) seeds.insert(next.seed());
        }
        seeds.insert(random::fold_in(seed, 1ULL << 32).seed());
        seeds.insert(random::fold_in(seed + (1ULL << 32), 0).seed());
    }
    CHECK(seeds.size() == 30 * (3 + 30 * 3));
    CHECK(random::split(7, 5).at(3).seed() == random::fold_in(7, 3).seed());
    CHECK(random::split(7, 0).empty());
}

TEST_CASE("each bit of a folded key is as often set as not", "[random]") {
    for (int bit = 0; bit < 64; ++bit) {
        Table bits = filled(bool_, 2000, 0);
        for (int i = 0; i < 2000; ++i) bits.values[i] = random::fold_in(1, i).seed() >> bit & 1U;
        check_share(bits, 0.5, is_true);
    }
}

TEST_CASE("integers fill their range, in every integer dtype", "[random][sampled]") {
    for (const DType dtype : sampled(index_dtypes, "integers")) {
        const int low = kind(dtype) == Kind::Signed ? -2 : 125;
        const Table few = drawn([&](OptionalSession session) {
            return random::integers(1, low, low + 5, {3, 67}, dtype, session);
        });
        CHECK(few.dtype == dtype);
        CHECK(few.shape == Shape(3, 67));
        CHECK(std::set(few.values.begin(), few.values.end()) ==
              std::set<Number>{low + 0.0L, low + 1.0L, low + 2.0L, low + 3.0L, low + 4.0L});

        // The end may be one more than the dtype holds.
        const Number end = std::min<Number>(highest(dtype) + 1, UINT64_MAX);
        const Table wide = drawn([&](OptionalSession session) {
            return random::integers(2, static_cast<std::int64_t>(lowest(dtype)), to_bits(end), 301,
                                    dtype, session);
        });
        check_share(wide, 0.5, [&](Number value) { return 2 * value < lowest(dtype) + end; });
        check_share(wide, 0.5, [](Number value) { return to_bits(value) % 2 == 0; });
    }
    check(random::integers(1, 7, 8, {}), {int64, {}, {7}});
    check(random::integers(1, 0, 8, {2, 0}), {int64, {2, 0}});
}

TEST_CASE("integers are even, also over most of a word", "[random][large]") {
    const Table dice = drawn(
        [](OptionalSession session) { return random::integers(3, 1, 7, 120'001, int32, session); });
    for (int face = 1; face <= 6; ++face) {
        check_share(dice, 1 / 6.0L, [&](Number value) { return value == face; });
    }
    // A remainder would favour the first third, and a product every third number.
    for (const int bits : {30, 62}) {
        const Table wide = download(random::integers(4, 0, 3ULL << bits, 20'000, uint64));
        check_share(wide, 1 / 3.0L, [&](Number value) { return to_bits(value) >> bits == 0; });
        check_share(wide, 1 / 3.0L, [](Number value) { return to_bits(value) % 3 == 0; });
    }
}

TEST_CASE("integers and truths depend only on key and position", "[random]") {
    const Subscript part{slice(1, {}), slice({}, {}, -3)};
    const auto numbers = [](int key, const Shape& shape) {
        return random::integers(key, -1000, 1000, shape);
    };
    const Table all = download(numbers(5, 35));
    check(numbers(5, {5, 7})(part), at(reshape(all, {5, 7}), part));
    CHECK(difference(download(numbers(6, 35)), all) != "");
    check(random::bernoulli(5, 0.5, {5, 7})(part),
          at(reshape(download(random::bernoulli(5, 0.5, 35)), {5, 7}), part));
}

TEST_CASE("bernoulli is true as often as asked", "[random]") {
    for (const double p : {0.0, 0.3, 1.0}) {
        const Table truths =
            drawn([&](OptionalSession session) { return random::bernoulli(6, p, 601, session); });
        CHECK(truths.dtype == bool_);
        check_share(truths, p, is_true);
    }
    check(random::bernoulli(6, 1, {}), {bool_, {}, {1}});
    check(random::bernoulli(6, 0.5, {0, 2}), {bool_, {0, 2}});
    check(random::bernoulli(6, ones({})), {bool_, {}, {1}});
    check(random::bernoulli(6, ones({0, 2})), {bool_, {0, 2}});
}

TEST_CASE("bernoulli takes a probability for each element", "[random][sampled]") {
    const std::vector<Number> chances{0, 1, 0, 1, 0, 0.25};
    for (const DType dtype : thinned<DType>({float16, bfloat16, float32, float64}, "bernoulli")) {
        const Table truths = drawn([&](OptionalSession session) {
            const Array p = upload({dtype, 6, {0, 1, -3, inf, nan, 0.25}}, session);
            return random::bernoulli(7, keel::broadcast_to(p, {201, 6}));
        });
        CHECK(truths.dtype == bool_);
        for (std::size_t i = 0; i < chances.size(); ++i) {
            check_share(at(truths, {slice(), i}), chances[i], is_true);
        }
    }
}

TEST_CASE("a small probability is not rounded to a half's steps", "[random][large]") {
    constexpr double p = 0x1p-11;
    check_share(download(random::bernoulli(8, full(200'000, p, bfloat16))), p, is_true);
}

TEST_CASE("a permutation holds each number once", "[random]") {
    for (const int count : {0, 1, 2, 131}) {
        check_is_permutation(
            drawn([&](OptionalSession session) { return random::permutation(9, count, session); }),
            count);
    }
    CHECK(difference(download(random::permutation(9, 20)), download(random::permutation(10, 20))) !=
          "");
}

TEST_CASE("every order is as likely as any other", "[random][large][sampled]") {
    Table orders = filled(int64, 600, 0);
    for (std::size_t key = 0; key < orders.values.size(); ++key) {
        const Table order = download(random::permutation(key, 3));
        orders.values[key] = order.values[0] * 3 + order.values[1];
    }
    for (const int code : {1, 2, 3, 5, 6, 7}) {
        check_share(orders, 1 / 6.0L, [&](Number value) { return value == code; });
    }
    const std::int64_t count = is_sampling() ? 9'000 : 120'000;
    const Table order =
        drawn([&](OptionalSession session) { return random::permutation(11, count, session); });
    check_is_permutation(order, count);
    check_share(at(order, {slice(count / 3)}), 0.5,
                [&](Number value) { return 2 * value < count; });
}

TEST_CASE("a permutation of an array moves whole slices", "[random][sampled]") {
    Random source(1);
    const Array order = random::permutation(12, 19);
    for (const Trial& trial : trials(every_dtype, "permutation")) {
        const Twin x = sample(source, trial.dtype, {19, 19}, Values::Edges, trial.layout);
        check(random::permutation(12, x.actual), picked(x.expected, places({19, 19}, {order})),
              words(trial));
        check(random::permutation(12, x.actual, -1),
              picked(x.expected, places({19, 19}, {slice(), order})), words(trial));
    }
    check(random::permutation(12, zeros({0, 3})), {float64, {0, 3}});
    check(random::permutation(12, zeros({0, 3}), 1), {float64, {0, 3}});
}

TEST_CASE("uniform halves stay in their range", "[random][sampled]") {
    for (const DType dtype : thinned<DType>({float16, bfloat16}, "uniform halves")) {
        // In the last, half of the numbers would round up to `high`.
        const auto step = static_cast<double>(epsilon_of(dtype));
        for (const random::UniformOptions range :
             {random::UniformOptions{}, {.low = -3, .high = 5}, {.low = 1, .high = 1 + step}}) {
            const Table x = drawn([&](OptionalSession session) {
                return random::uniform(13, 601, dtype, session, range);
            });
            CHECK(x.dtype == dtype);
            check_share(x, 1,
                        [&](Number value) { return value >= range.low && value < range.high; });
        }
        check(random::uniform(13, {0, 2}, dtype), {dtype, {0, 2}});
        check(random::normal(13, {}, dtype, {}, {.loc = 2, .scale = 0}), {dtype, {}, {2}});
    }
}

TEST_CASE("random halves fit their distribution, also in its tails", "[random][large][sampled]") {
    for (const DType dtype : thinned<DType>({float16, bfloat16}, "normal halves")) {
        const Table uniform = download(random::uniform(14, 40'000, dtype));
        check_share(uniform, 1, [](Number value) { return value >= 0 && value < 1; });
        for (const Number bound : {0.0625, 0.25, 0.5, 0.875}) {
            check_share(uniform, bound, [&](Number value) { return value < bound; });
        }
        const Table normal = download(random::normal(15, 40'000, dtype));
        for (const Number bound : {-3.4, -1.0, 0.0, 2.0, 3.4}) {
            check_share(normal, std::erfc(-bound / std::sqrt(2.0L)) / 2,
                        [&](Number value) { return value < bound; });
        }
        check(random::normal(15, 40'000, dtype, Session({.device = "cpu"})), normal,
              "against the CPU", {.any_zero = true, .epsilons = 1, .scale = 0.01});
    }
}

TEST_CASE("a choice that cannot be made is an error", "[random]") {
    constexpr StatusCode wrong_type = StatusCode::InvalidType;
    check_error(invalid, {"split", "-1"}, [] { random::split(1, -1); });
    check_error(invalid, {"integers", "5"}, [] { random::integers(1, 5, 5, 3); });
    check_error(invalid, {"integers", "5", "-4"}, [] { random::integers(1, 5, -4, 3); });
    check_error(invalid, {"integers", "257", "uint8"},
                [] { random::integers(1, 0, 257, 3, uint8); });
    check_error(invalid, {"integers", "-1", "uint8"}, [] { random::integers(1, -1, 5, 3, uint8); });
    check_error(invalid, {"integers", "-3"}, [] { random::integers(1, 0, 5, -3); });
    check_error(wrong_type, {"integers"}, [] { random::integers(1, 0, 2.5, 3); });
    check_error(wrong_type, {"integers", "float32"}, [] { random::integers(1, 0, 5, 3, float32); });
    check_error(invalid, {"bernoulli", "1.5"}, [] { random::bernoulli(1, 1.5, 3); });
    check_error(invalid, {"bernoulli", "-0.5"}, [] { random::bernoulli(1, -0.5, 3); });
    check_error(invalid, {"bernoulli", "nan"}, [] { random::bernoulli(1, std::nan(""), 3); });
    check_error(wrong_type, {"bernoulli", "int32"}, [] { random::bernoulli(1, ones(3, int32)); });
    check_error(invalid, {"permutation", "-1"}, [] { random::permutation(1, -1); });
    check_error(invalid_axis, {"permutation", "axis 0"}, [] { random::permutation(1, zeros({})); });
}

}  // namespace
}  // namespace keel::reference

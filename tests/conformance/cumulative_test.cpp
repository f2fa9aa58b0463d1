#include "conformance/reference/checks.hpp"
#include "conformance/reference/lanes.hpp"
#include "conformance/reference/scans.hpp"
#include "conformance/reference/trials.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace keel::reference {
namespace {

void check_cumulative(Running total, const Twin& x, std::int64_t axis,
                      const CumulativeOptions& options = {}, const std::string& context = {},
                      Location location = Location::current()) {
    const DType dtype = options.dtype.value_or(total_dtype(x.expected.dtype));
    const std::int64_t length = x.expected.shape[axis] + (options.include_initial ? 1 : 0);
    const Table expected =
        along(astype(x.expected, dtype), axis, dtype, length, [&](const Lane& lane) {
            Lane result = running(total, lane, dtype);
            if (options.include_initial)
                result.insert(result.begin(), total == Running::Sum ? 0 : 1);
            return result;
        });
    const auto tested = total == Running::Sum ? cumulative_sum : cumulative_prod;
    const bool rounds = is_complex(dtype) && total == Running::Product;
    check(tested(x.actual, axis, options), expected,
          words(total == Running::Sum ? "sum" : "product", "along", axis, context),
          {.any_zero = rounds, .epsilons = rounds ? 32 : 0}, location);
}

Table differences(Table x, std::int64_t axis, int times) {
    Subscript later(x.shape.size(), slice());
    Subscript earlier = later;
    later.at(axis) = slice(1, {});
    earlier.at(axis) = slice(-1);
    const Function& step = function(x.dtype == bool_ ? "not_equal" : "subtract");
    for (int i = 0; i < times; ++i) x = evaluate(step, {at(x, later), at(x, earlier)}).value();
    return x;
}

TEST_CASE("cumulative sums and products mean what they do in NumPy", "[cumulative]") {
    const Array x = asarray({{1, 2, 3}, {4, 5, 6}});
    check(cumulative_sum(x, -1), {int64, {2, 3}, {1, 3, 6, 4, 9, 15}});
    check(cumulative_prod(x, 0, {.include_initial = true}),
          {int64, {3, 3}, {1, 1, 1, 1, 2, 3, 4, 10, 18}});
    check(cumulative_sum(x(1)), {int64, 3, {4, 9, 15}});
    check(cumulative_sum(asarray(7)), {int64, 1, {7}});
    check(cumulative_prod(asarray(7), {}, {.include_initial = true}), {int64, 2, {1, 7}});
    check(cumulative_sum(upload({float32, 5, {-0.0L, 1, inf, -inf, 1}})),
          {float32, 5, {-0.0L, 1, inf, nan, nan}});
}

TEST_CASE("cumulative sums and products take every dtype, layout and axis",
          "[cumulative][sampled]") {
    Random random(1);
    for (const Running total : {Running::Sum, Running::Product}) {
        const Values values = total == Running::Sum ? Values::Spread : Values::NearOne;
        const std::string salt = total == Running::Sum ? "cumulative_sum" : "cumulative_prod";
        for (const Trial& trial : trials(every_dtype, salt)) {
            const Twin x = sample(random, trial.dtype, {3, 19, 18}, values, trial.layout);
            for (const int axis : thinned<int>({0, 1, 2}, salt, 2)) {
                check_cumulative(total, x, axis, {.include_initial = random.percent(50)},
                                 words(trial));
            }
        }
    }
}

TEST_CASE("a cumulative sum or product converts to the dtype asked for", "[cumulative][sampled]") {
    Random random(2);
    const Twin integers = sample(random, int16, 37, Values::Small);
    const Twin floats = sample(random, float64, 37, Values::NearOne);
    for (const DType dtype : sampled(every_dtype, "cumulative dtype")) {
        check_cumulative(Running::Sum, integers, 0, {.dtype = dtype});
        check_cumulative(Running::Product, floats, 0, {.dtype = dtype});
    }
    check_cumulative(Running::Sum, twin(filled(uint8, 37, 200)), 0, {.dtype = uint8}, "wrapping");
}

TEST_CASE("a cumulative sum of an empty array has only its initial zeros", "[cumulative]") {
    for (const Running total : {Running::Sum, Running::Product}) {
        for (const int axis : {0, 1}) {
            check_cumulative(total, twin({float32, {0, 3}}), axis);
            check_cumulative(total, twin({float32, {0, 3}}), axis, {.include_initial = true});
        }
    }
}

TEST_CASE("a cumulative sum has the stated bits at every length", "[cumulative][sampled]") {
    Random random(3);
    for (const int length :
         thinned<int>({1, 2, 15, 16, 17, 31, 32, 33, 255, 256, 257, 272, 273, 511, 513, 1025},
                      "scan lengths", 4)) {
        check_cumulative(Running::Sum, sample(random, float32, {2, length}, Values::Spread), 1);
        check_cumulative(Running::Sum, sample(random, float32, {length, 3}, Values::Spread), 0);
        check_cumulative(Running::Sum, twin(filled(float32, length, -0.0L)), 0);
    }
}

TEST_CASE("a cumulative sum has the stated bits across work-groups", "[cumulative][tiling]") {
    Random random(4);
    check_cumulative(Running::Sum, sample(random, float32, 4097, Values::Spread), 0);
    check_cumulative(Running::Sum, sample(random, float32, {17, 259}, Values::Spread), 0);
}

TEST_CASE("a cumulative sum has the stated bits for any number of threads",
          "[cumulative][large][sampled]") {
    Random random(5);
    const std::vector<std::pair<Shape, int>> uses{
        {200'003, 0},    {{3, 65'537}, 1}, {{65'537, 3}, 0},  {{601, 523}, 0},
        {{601, 523}, 1}, {{2, 70'001}, 0}, {{5, 4097, 7}, 1}, {1'048'593, 0}};
    for (const auto& [shape, axis] :
         is_sampling() ? std::vector(uses.begin(), uses.begin() + 2) : uses) {
        for (const int threads : thinned<int>({1, 2, 7}, "scan threads")) {
            const Layout layout = threads == 7 ? Layout::Transposed : Layout::Dense;
            const Session session = strict_session(threads);
            check_cumulative(Running::Sum,
                             sample(random, float32, shape, Values::Spread, layout, session), axis,
                             {}, words(threads, "threads"));
        }
    }
    if (is_sampling()) return;
    check_cumulative(Running::Sum, sample(random, float64, 200'003, Values::Spread), 0);
    check_cumulative(Running::Product, sample(random, int32, 200'003, Values::NearOne), 0);
}

TEST_CASE("a cumulative sum of halves accumulates in float32", "[cumulative]") {
    check(cumulative_sum(ones(300, bfloat16))(-1), {bfloat16, {}, {300}});
}

TEST_CASE("a cumulative sum counts past 2^32 elements", "[cumulative][numerics][.full]") {
    constexpr std::int64_t size = (std::int64_t{1} << 32) + 1000;
    const DeviceInfo device = Session::current().device();
    if (device.memory_bytes < size + size / 2 || device.max_allocation_bytes < size) {
        KEEL_SKIP("the device has too little memory");
    }
    // With a prime period, a position that has lost its upper bits gives another sum.
    const Array sums = eval(cumulative_sum(arange(size) % 251 == 0, 0, {.dtype = uint8}));
    for (const std::int64_t start : {std::int64_t{0}, size / 2 - 1000, size - 2000}) {
        Table expected = filled(uint8, 2000, 0);
        for (int i = 0; i < 2000; ++i) expected.values[i] = from_bits((start + i) / 251 + 1, uint8);
        check(sums(slice(start, start + 2000)), expected, words("from", start));
    }
}

TEST_CASE("diff takes every dtype, layout and order", "[cumulative][sampled]") {
    Random random(6);
    for (const Trial& trial : trials(every_dtype, "diff")) {
        const Twin x = sample(random, trial.dtype, {5, 19}, Values::Spread, trial.layout);
        check(diff(x.actual), differences(x.expected, 1, 1), words(trial));
        for (const int n : thinned<int>({0, 2, 4, 5, 9}, "diff")) {
            check(diff(x.actual, 0, {.n = n}), differences(x.expected, 0, n), words(trial, n));
        }
    }
    check(diff(zeros({2, 0})), {float64, {2, 0}});
    check(diff(zeros({0, 3})), {float64, {0, 2}});
}

TEST_CASE("diff joins what is prepended and appended, and promotes", "[cumulative]") {
    const Array x = asarray({{1, 4}, {9, 16}});
    check(diff(x, 1, {.prepend = asarray(0)}), {int32, {2, 2}, {1, 3, 9, 7}});
    check(diff(x, 0, {.append = asarray({0.5, 1.5}, {1, 2})}),
          {float64, {2, 2}, {8, 12, -8.5, -14.5}});
    check(diff(x, -1, {.n = 2, .prepend = x, .append = asarray(5)}),
          {int32, {2, 3}, {-6, 6, -2, -14, 14, -18}});
}

TEST_CASE("a bad axis or option for a running total or diff is an error", "[cumulative]") {
    const Array x = zeros({2, 3});
    check_error(invalid, {"cumulative_sum", "axis"}, [&] { cumulative_sum(x); });
    check_error(invalid, {"cumulative_prod", "axis"}, [&] { cumulative_prod(x); });
    check_error(invalid_axis, {"cumulative_sum", "axis 2"}, [&] { cumulative_sum(x, 2); });
    check_error(invalid_axis, {"cumulative_prod", "axis -3"}, [&] { cumulative_prod(x, -3); });
    check_error(StatusCode::InvalidType, {"cumulative_sum", "complex64"},
                [] { cumulative_sum(zeros(2, complex64), 0, {.dtype = float32}); });
    check_error(invalid_axis, {"diff", "axis 2"}, [&] { diff(x, 2); });
    check_error(invalid_axis, {"diff", "axis -1"}, [] { diff(asarray(7)); });
    check_error(invalid, {"diff", "-1"}, [&] { diff(x, 0, {.n = -1}); });
    check_error(invalid, {"diff", "(3, 1)"}, [&] { diff(x, 1, {.prepend = zeros({3, 1})}); });
    check_error(invalid, {"diff", "(2,)"}, [&] { diff(x, 1, {.append = zeros(2)}); });
}

TEST_CASE("a cumulative product overflows only where its value does", "[cumulative]") {
    check(cumulative_prod(arange(600, float32)), filled(float32, 600, 0));
    Table factors = filled(float32, 48, 0x1p-9L);
    Table products = factors;
    Number product = 1;
    for (std::size_t i = 0; i < 48; ++i) {
        if (i >= 16) factors.values[i] = -0x1p9L;
        product *= factors.values[i];
        products.values[i] = static_cast<float>(product);
    }
    check(cumulative_prod(upload(factors)), products);
}

}  // namespace
}  // namespace keel::reference

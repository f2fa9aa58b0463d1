#include "conformance/reference/checks.hpp"
#include "conformance/reference/lanes.hpp"
#include "conformance/reference/subscripts.hpp"
#include "conformance/reference/trials.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace keel::reference {
namespace {

void check_sorts(const Twin& x, std::int64_t axis, bool descending, const std::string& context = {},
                 Location location = Location::current()) {
    const std::string use = words("along", axis, descending ? "descending" : "ascending", context);
    const SortOptions options{.descending = descending};
    check(sort(x.actual, axis, options), sorted(x.expected, axis, descending), words("sort", use),
          {.any_zero = is_complex(x.expected.dtype)}, location);
    check(argsort(x.actual, axis, options), order_of(x.expected, axis, descending),
          words("argsort", x.expected.dtype, use), {}, location);
}

/// Few distinct values, both zeros among them, and a tenth NaN.
Table tied_values(DType dtype, const Shape& shape) {
    Random random(count(shape));
    Table x = filled(dtype, shape, 0);
    for (Number& value : x.values) {
        value = static_cast<Number>(random.between(0, 20)) * (random.percent(50) ? 0.5 : -0.5);
        if (random.percent(10)) value = std::copysign(nan, value);
    }
    return x;
}

TEST_CASE("sort puts infinity and then NaN last", "[sorting][numerics]") {
    check(sort(upload({float64, 5, {0.77, 0, nan, 0.5, 0.85}})),
          {float64, 5, {0, 0.5, 0.77, 0.85, nan}});
    check(sort(upload({float64, 3, {1, inf, 3}})), {float64, 3, {1, 3, inf}});
    const Array x = upload({float64, 5, {0, -nan, -0.0L, -inf, 0}});
    check(sort(x), {float64, 5, {-inf, -0.0L, 0, 0, nan}});
    check(argsort(x), {int64, 5, {3, 0, 2, 4, 1}});
    check(argsort(x, -1, {.descending = true}), {int64, 5, {1, 0, 2, 4, 3}});
}

TEST_CASE("complex numbers sort by their parts, and those with a NaN last", "[sorting]") {
    const Table x{complex64, 7, {nan, 2, nan, 1, 2, 0, nan}, {nan, 1, 3, nan, -1, nan, -3}};
    const Table expected{int64, 7, {4, 1, 5, 3, 6, 2, 0}};
    check(argsort(upload(x)), expected);
    check_no_problem(difference(order_of(x, 0, false), expected), "the reference");
}

TEST_CASE("argsort of 10,000 ties, zeros and NaNs is stable",
          "[sorting][numerics][large][sampled]") {
    const Table x = tied_values(float32, 10'000);
    check(argsort(upload(x)), order_of(x, 0, false));
    if (is_sampling()) return;
    check_sorts(twin(astype(x, float64)), 0, false);
    check_sorts(twin(x), 0, true);
}

TEST_CASE("sort and argsort take every dtype, layout and axis", "[sorting][sampled]") {
    Random random(1);
    for (const Trial& trial : trials(every_dtype, "sort")) {
        const Twin x = sample(random, trial.dtype, {3, 19, 5}, Values::Edges, trial.layout);
        for (const int axis : thinned<int>({0, 1, 2}, "sort")) {
            for (const bool descending : thinned<bool>({false, true}, "sort")) {
                check_sorts(x, axis, descending, words(trial));
            }
        }
        if (is_sampling()) continue;
        check_sorts(sample(random, trial.dtype, 301, Values::Spread, trial.layout), 0, false,
                    words(trial));
    }
}

TEST_CASE("sorting takes rows of any length", "[sorting][sampled]") {
    for (const int length : thinned<int>(
             {1, 2, 3, 4, 5, 8, 15, 16, 17, 31, 33, 63, 64, 65, 127, 128, 129, 200, 257, 513},
             "lengths", 4)) {
        check_sorts(twin(tied_values(float32, {2, length})), 1, false);
    }
}

TEST_CASE("sorting takes rows that are in order, reversed or all the same", "[sorting]") {
    const Table rising = counting(float32, 70);
    for (const Table& x : {rising, flip(rising, 0), filled(float32, 70, 3)}) {
        check_sorts(twin(x), 0, false);
    }
    // The greatest key must not be taken for the padding of a tile.
    check_sorts(twin({uint64, 5, {UINT64_MAX, 0, UINT64_MAX, 1, UINT64_MAX}}), 0, false);
}

TEST_CASE("sorting is right at the edges of tiles and merge passes", "[sorting][tiling][sampled]") {
    const std::vector<Shape> shapes{{1, 1023}, {1, 1024}, {2, 1025}, {1, 2049}, {70, 13}};
    for (const Shape& shape : is_sampling() ? std::vector{Shape(1, 1025)} : shapes) {
        const Table x = tied_values(float32, shape);
        check(argsort(upload(x)), order_of(x, 1, false));
    }
}

TEST_CASE("sorting is right where threads share it", "[sorting][large][sampled]") {
    Random random(2);
    const std::vector<std::pair<Shape, int>> uses{
        {{1, 140'001}, 1}, {{3, 40'001}, 1}, {{401, 300}, 0}, {{70'001, 2}, 1}};
    for (const auto& [shape, axis] : thinned(uses, "shared sort")) {
        const Table ties = tied_values(float32, shape);
        check(argsort(upload(ties), axis), order_of(ties, axis, false));
        if (is_sampling()) continue;
        for (const int threads : {1, 3}) {
            check_sorts(sample(random, int64, shape, Values::Spread, Layout::Dense,
                               strict_session(threads)),
                        axis, threads == 3);
        }
    }
}

TEST_CASE("sorting flattens for no axis, and takes 0-d and empty arrays", "[sorting]") {
    const Array x = transpose(asarray({{3, 1}, {2, 1}}));
    check(sort(x), {int32, {2, 2}, {2, 3, 1, 1}});
    check(sort(x, -2, {.stable = false}), {int32, {2, 2}, {1, 1, 3, 2}});
    check(sort(x, {}), {int32, 4, {1, 1, 2, 3}});
    check(argsort(x, {}), {int64, 4, {2, 3, 1, 0}});
    check(sort(asarray(7), {}), {int32, 1, {7}});
    check(argsort(asarray(7), {}), {int64, 1, {0}});
    for (const Shape& shape : {Shape(0), Shape(0, 3), Shape(3, 0)}) {
        check_sorts(twin({float32, shape}), 0, false);
    }
}

TEST_CASE("top_k takes the earlier of equal elements", "[sorting][sampled]") {
    Random random(3);
    for (const Trial& trial : trials(every_dtype, "top_k")) {
        const Twin x = sample(random, trial.dtype, {19, 3}, Values::Edges, trial.layout);
        for (const bool largest : thinned<bool>({true, false}, "top_k")) {
            for (const int k : {0, 1, 5, 19}) {
                const TopK top = top_k(x.actual, k, -2,
                                       {.mode = largest ? TopKMode::Largest : TopKMode::Smallest});
                const Table order = at(order_of(x.expected, 0, largest), {slice(k)});
                check(top.indices, order, words(trial, largest));
                check(top.values, picked(x.expected, places_along({19, 3}, order, 0)),
                      words(trial, largest), {.any_zero = true});
            }
        }
    }
    const auto [values, indices] = top_k(asarray({1, 9, 4, 9}), 3);
    check(values, {int32, 3, {9, 9, 4}});
    check(indices, {int64, 3, {1, 3, 2}});
    check(top_k(zeros({0, 4}), 2).values, {float64, {0, 2}});
    check(top_k(zeros(0), 0).indices, {int64, 0});
}

TEST_CASE("top_k of a long axis is the start of the stable order", "[sorting][large][sampled]") {
    Random random(4);
    // Whole groups of NaN come before the first number, and the best comes after the last group.
    Table late = filled(float32, {1, 5001}, nan);
    for (const int place : {700, 2900, 2901}) late.values[place] = inf;
    late.values.back() = 1;
    Table zeros = filled(float64, {1, 4096}, 0);
    for (Number& zero : zeros.values) zero = random.percent(1) ? -0.0L : 0;
    const std::vector<Table> tables{late,
                                    zeros,
                                    tied_values(float16, {2, 9001}),
                                    random_table(random, float32, {1, 40'003}, Values::Spread),
                                    random_table(random, int8, {3, 1500, 2}, Values::Spread),
                                    random_table(random, uint64, {70, 65}, Values::Edges),
                                    random_table(random, bool_, {1, 4100}, Values::Small)};
    for (const Table& x : thinned(tables, "long top_k")) {
        const Array actual = upload(x);
        for (const bool largest : thinned<bool>({true, false}, "long top_k")) {
            const Table order = order_of(x, 1, largest);
            for (const int k : thinned<int>({1, 2, 7, 47}, "long top_k")) {
                check(
                    top_k(actual, k, 1, {.mode = largest ? TopKMode::Largest : TopKMode::Smallest})
                        .indices,
                    at(order, {slice(), slice(k)}), words(x.dtype, k, largest));
            }
        }
    }
}

TEST_CASE("a bad axis or count for sorting is an error", "[sorting]") {
    const Array x = zeros({2, 3});
    check_error(invalid_axis, {"sort", "axis 2", "2 axes"}, [&] { sort(x, 2); });
    check_error(invalid_axis, {"argsort", "axis -3", "2 axes"}, [&] { argsort(x, -3); });
    check_error(invalid_axis, {"sort", "axis -1"}, [] { sort(asarray(7)); });
    check_error(invalid_axis, {"top_k", "axis 2"}, [&] { top_k(x, 1, 2); });
    check_error(invalid_axis, {"top_k", "axis -1"}, [] { top_k(asarray(7), 1); });
    check_error(StatusCode::InvalidArgument, {"top_k", "4", "3"}, [&] { top_k(x, 4); });
    check_error(StatusCode::InvalidArgument, {"top_k", "-1"}, [&] { top_k(x, -1); });
    check_error(StatusCode::InvalidArgument, {"sort"}, [] { sort(Array()); });
}

}  // namespace
}  // namespace keel::reference

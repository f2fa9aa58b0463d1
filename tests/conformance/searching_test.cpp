#include "conformance/reference/checks.hpp"
#include "conformance/reference/lanes.hpp"
#include "conformance/reference/trials.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace keel::reference {
namespace {

void check_nonzero(const Twin& x, const std::string& context = {}) {
    const Shape& shape = x.expected.shape;
    const Lane lane = entries(x.expected);
    const std::vector<Array> actual = nonzero(x.actual);
    REQUIRE(actual.size() == shape.size());
    std::int64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        std::vector<std::int64_t> expected;
        for (std::int64_t i = 0; i < count(shape); ++i) {
            if (lane[i] != Entry(0)) expected.push_back(i / stride % shape[axis]);
        }
        check(actual[axis], from_positions(expected), words("axis", axis, "of", shape, context));
        stride *= shape[axis];
    }
}

Table insertion_points(const Table& ascending, const Table& values, SearchSide side) {
    const Lane row = entries(ascending);
    Lane points = entries(values);
    for (Entry& value : points) {
        const auto end = std::ranges::partition_point(row, [&](const Entry& element) {
            return side == SearchSide::Left ? goes_before(element, value)
                                            : !goes_before(value, element);
        });
        value = static_cast<Number>(end - row.begin());
    }
    return from_entries(int64, values.shape, points);
}

Table membership(const Table& x, const Table& candidates, bool invert) {
    const Lane known = entries(candidates);
    Lane found = entries(x);
    for (Entry& value : found) {
        value = (std::ranges::find(known, value) != known.end()) != invert ? 1 : 0;
    }
    return from_entries(bool_, x.shape, found);
}

struct Distinct {
    Table values, indices, inverse_indices, counts;
};

Distinct distinct(const Table& x) {
    const Lane lane = entries(x);
    std::vector<std::int64_t> firsts;
    std::vector<std::int64_t> counts;
    std::vector<std::int64_t> inverse(lane.size());
    for (const std::int64_t i : stable_order(lane)) {
        if (firsts.empty() || lane[firsts.back()] != lane[i]) {
            firsts.push_back(i);
            counts.push_back(0);
        }
        ++counts.back();
        inverse[i] = static_cast<std::int64_t>(firsts.size()) - 1;
    }
    return {picked(x, from_positions(firsts)), from_positions(firsts),
            reshape(from_positions(inverse), x.shape), from_positions(counts)};
}

void check_unique_all(const Twin& x, const std::string& context = {}) {
    const Distinct expected = distinct(x.expected);
    const UniqueAll all = unique_all(x.actual);
    check(all.values, expected.values, context, {.any_zero = true});
    check(all.indices, expected.indices, context);
    check(all.inverse_indices, expected.inverse_indices, context);
    check(all.counts, expected.counts, context);
}

void check_uniques(const Twin& x, const std::string& context = {}) {
    check_unique_all(x, context);
    const Distinct expected = distinct(x.expected);
    const UniqueCounts counted = unique_counts(x.actual);
    const UniqueInverse inverted = unique_inverse(x.actual);
    for (const Array& values : {unique_values(x.actual), counted.values, inverted.values}) {
        check(values, expected.values, context, {.any_zero = true});
    }
    check(counted.counts, expected.counts, context);
    check(inverted.inverse_indices, expected.inverse_indices, context);
}

TEST_CASE("nonzero lists coordinates in row-major order", "[searching][sampled]") {
    Random random(1);
    for (const Trial& trial : trials(every_dtype, "nonzero")) {
        check_nonzero(sample(random, trial.dtype, {3, 5, 19}, Values::Small, trial.layout),
                      words(trial));
    }
    const Table special{float32, 5, {-0.0L, nan, 0, 0x1p-149L, -inf}};
    check(nonzero(upload(special)).at(0), {int64, 3, {1, 3, 4}});
    check_nonzero(twin({float32, {2, 0}}));
    for (const int size : {1, 16, 17, 257}) {
        check_nonzero(twin(filled(float32, size, 0)));
        check_nonzero(twin(filled(float32, size, 1)));
    }
}

TEST_CASE("searchsorted finds either side of equal elements", "[searching][sampled]") {
    Random random(2);
    for (const Trial& trial : trials(real_dtypes, "searchsorted")) {
        const Twin shuffled = sample(random, trial.dtype, 37, Values::Edges, trial.layout);
        const Table order = from_positions(stable_order(entries(shuffled.expected)));
        const Table ascending = picked(shuffled.expected, order);
        const Twin values = sample(random, trial.dtype, {5, 9}, Values::Edges, trial.layout);
        for (const SearchSide side :
             thinned<SearchSide>({SearchSide::Left, SearchSide::Right}, "searchsorted")) {
            const Table expected = insertion_points(ascending, values.expected, side);
            check(searchsorted(flip(upload(flip(ascending, 0))), values.actual, {.side = side}),
                  expected, words(trial));
            check(searchsorted(shuffled.actual, values.actual,
                               {.side = side, .sorter = upload(astype(order, int16))}),
                  expected, words("with a sorter", trial));
        }
    }
}

TEST_CASE("searchsorted reaches every place of an array of any length", "[searching][sampled]") {
    for (const int size :
         thinned<int>({0, 1, 2, 3, 4, 7, 8, 9, 31, 32, 33, 255, 256, 257}, "bisection", 3)) {
        const Table row = counting(int32, size);
        const Array values = upload(counting(int32, size + 2)) - 1;
        for (const SearchSide side :
             thinned<SearchSide>({SearchSide::Left, SearchSide::Right}, "bisection")) {
            check(searchsorted(upload(row), values, {.side = side}),
                  insertion_points(row, download(values), side), words("among", size));
        }
    }
}

TEST_CASE("searchsorted promotes, and takes numbers, 0-d and empty values", "[searching]") {
    const Array row = asarray({1, 2, 2, 3}, uint8);
    check(searchsorted(row, 2), {int64, {}, {1}});
    check(searchsorted(row, 2, {.side = SearchSide::Right}), {int64, {}, {3}});
    check(searchsorted(row, 258), {int64, {}, {4}});
    check(searchsorted(row, 2.5), {int64, {}, {3}});
    check(searchsorted(row, asarray({-1, 258})), {int64, 2, {0, 4}});
    check(searchsorted(row, asarray(3)), {int64, {}, {3}});
    check(searchsorted(row, zeros({0, 2})), {int64, {0, 2}});
    check(searchsorted(zeros(0), ones(2)), {int64, 2, {0, 0}});
}

TEST_CASE("isin compares as equal does", "[searching][sampled]") {
    Random random(3);
    for (const Trial& trial : trials(every_dtype, "isin")) {
        const Twin x = sample(random, trial.dtype, {5, 19}, Values::Edges, trial.layout);
        for (const Shape& shape : thinned<Shape>({{}, {2, 3}, 41}, "isin")) {
            const Twin known = sample(random, trial.dtype, shape, Values::Edges, trial.layout);
            for (const bool invert : thinned<bool>({false, true}, "isin")) {
                check(isin(x.actual, known.actual, {.invert = invert}),
                      membership(x.expected, known.expected, invert), words(trial, shape));
            }
        }
    }
    check(isin(upload({float64, 4, {nan, -0.0L, inf, 1}}), upload({float64, 3, {inf, nan, 0}})),
          {bool_, 4, {0, 1, 1, 0}});
}

TEST_CASE("isin promotes, and takes numbers and empty arrays", "[searching]") {
    const Array bytes = asarray({44, 2}, uint8);
    check(isin(bytes, asarray({300.0, 2.0, 44.5})), {bool_, 2, {0, 1}});
    check(isin(bytes, 2), {bool_, 2, {0, 1}});
    check(isin(bytes, 300), {bool_, 2, {0, 0}});
    check(isin(44, bytes), {bool_, {}, {1}});
    check(isin(bytes, zeros(0)), {bool_, 2, {0, 0}});
    check(isin(bytes, zeros(0), {.invert = true}), {bool_, 2, {1, 1}});
    check(isin(zeros({0, 2}), bytes), {bool_, {0, 2}});
}

TEST_CASE("isin tells signed integers from unsigned ones that float64 cannot", "[searching]") {
    check(isin(upload({int64, 3, {-1, 0x1p53L, 0x1p53L + 1}}),
               upload({uint64, 2, {UINT64_MAX, 0x1p53L + 1}})),
          {bool_, 3, {0, 0, 1}});
}

TEST_CASE("each NaN is unique, and the two zeros are not", "[searching]") {
    const UniqueAll all = unique_all(upload({float32, {2, 3}, {nan, 0, 2, -0.0L, nan, -1}}));
    check(all.values, {float32, 5, {-1, 0, 2, nan, nan}}, {}, {.any_zero = true});
    check(all.indices, {int64, 5, {5, 1, 2, 0, 4}});
    check(all.inverse_indices, {int64, {2, 3}, {3, 1, 2, 1, 4, 0}});
    check(all.counts, {int64, 5, {1, 2, 1, 1, 1}});
}

TEST_CASE("the unique functions take every dtype and layout", "[searching][sampled]") {
    Random random(4);
    for (const Trial& trial : trials(every_dtype, "unique")) {
        check_uniques(sample(random, trial.dtype, {5, 19}, Values::Edges, trial.layout),
                      words(trial));
    }
    check_uniques(twin({float32, {0, 2}}), "empty");
    check_uniques(twin({float32, {}, {7}}), "0-d");
    check_unique_all(twin(filled(float32, 33, 7)), "all the same");
    check_unique_all(twin(counting(float32, 33)), "all distinct");
}

TEST_CASE("searches are right where threads share them", "[searching][large][sampled]") {
    Random random(5);
    check_nonzero(sample(random, bool_, 120'001, Values::Small));
    if (is_sampling()) return;
    check_nonzero(sample(random, bool_, {401, 301}, Values::Small));
    const Twin x = sample(random, int16, 120'001, Values::Spread);
    check_unique_all(x);
    const Table ascending = distinct(x.expected).values;
    const Twin values = sample(random, int16, x.expected.shape, Values::Spread);
    const Table left = insertion_points(ascending, values.expected, SearchSide::Left);
    const Table right = insertion_points(ascending, values.expected, SearchSide::Right);
    check(searchsorted(upload(ascending), values.actual), left);
    check(isin(values.actual, x.actual), evaluate(function("less"), {left, right}).value());
}

TEST_CASE("a search in an array that does not suit is an error", "[searching]") {
    const Array row = zeros(3);
    check_error(invalid, {"nonzero", "()"}, [] { nonzero(asarray(7)); });
    check_error(invalid, {"searchsorted", "(2, 3)"}, [] { searchsorted(zeros({2, 3}), 1); });
    check_error(invalid, {"searchsorted", "()"}, [] { searchsorted(asarray(7), 1); });
    check_error(invalid, {"searchsorted", "(2,)", "(3,)"},
                [&] { searchsorted(row, 1, {.sorter = zeros(2, int64)}); });
    check_error(StatusCode::InvalidType, {"searchsorted", "float64"},
                [&] { searchsorted(row, 1, {.sorter = row}); });
    check_error(StatusCode::OutOfRange, {"77"},
                [&] { download(searchsorted(row, 1, {.sorter = asarray({0, 77, 2})})); });
    check_error(StatusCode::InvalidType, {"searchsorted", "complex64"},
                [] { searchsorted(zeros(3, complex64), 1); });
    check_error(invalid, {"isin"}, [&] { isin(row, Array()); });
    check_error(invalid, {"unique_values"}, [] { unique_values(Array()); });
}

}  // namespace
}  // namespace keel::reference

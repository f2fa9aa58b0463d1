#include "conformance/reference/checks.hpp"
#include "conformance/reference/subscripts.hpp"
#include "conformance/reference/trials.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace keel::reference {
namespace {

TEST_CASE("subscripts mean what they do in NumPy", "[indexing][quick]") {
    const Array x = upload(counting(int32, {2, 3, 4}));
    check(x(1, 2, 3), {int32, {}, {23}});
    check(x(-1, -3), {int32, 4, {12, 13, 14, 15}});
    check(x(slice(), 1, slice(2)), {int32, {2, 2}, {4, 5, 16, 17}});
    check(x(0, slice(1, {}), slice({}, {}, -2)), {int32, {2, 2}, {7, 5, 11, 9}});
    check(x(ellipsis, 0), {int32, {2, 3}, {0, 4, 8, 12, 16, 20}});
    check(x(1, ellipsis, 1), {int32, 3, {13, 17, 21}});
    check(x(1, 1, ellipsis, 1), {int32, {}, {17}});
    check(x(newaxis, 0, 0, slice(2), newaxis), {int32, {1, 2, 1}, {0, 1}});
    check(x(slice(5, 9)), {int32, {0, 3, 4}});
    check(x(), counting(int32, {2, 3, 4}));
    check(x(std::size_t{1}, std::int8_t{-1}, 0U), {int32, {}, {20}});
    check(asarray(7)(newaxis, ellipsis), {int32, 1, {7}});
}

TEST_CASE("every slice of a short axis selects what Python's does", "[indexing]") {
    const std::vector<std::optional<std::int64_t>> bounds{
        std::nullopt, INT64_MIN, -6, -5, -2, -1, 0, 1, 4, 5, INT64_MAX};
    for (const int size : {0, 1, 5}) {
        const Twin x = twin(counting(int16, size));
        for (const auto start : bounds) {
            for (const auto stop : bounds) {
                for (const int step : {-7, -2, -1, 1, 2, 3}) {
                    const Slice range = slice(start, stop, step);
                    check(x.actual(range), at(x.expected, {range}),
                          words("size", size, "slice", start ? words(*start) : "{}",
                                stop ? words(*stop) : "{}", step));
                }
            }
        }
    }
}

TEST_CASE("the largest steps select one element", "[indexing]") {
    const Array x = upload(counting(int32, {3, 2}));
    check(x(slice({}, {}, INT64_MAX)), {int32, {1, 2}, {0, 1}});
    check(x(slice({}, {}, INT64_MIN)), {int32, {1, 2}, {4, 5}});
}

TEST_CASE("subscripts compose, on every layout", "[indexing]") {
    Random random(1);
    const Subscript first{slice(1, {}), ellipsis, slice({}, {}, -2)};
    const Subscript second{slice({}, {}, -1), -2, newaxis, slice(1, 4)};
    for (const Layout layout : all_layouts) {
        const Twin x = sample(random, float32, {4, 5, 9}, Values::Spread, layout);
        check(x.actual(first)(second), at(at(x.expected, first), second), words(name(layout)));
    }
}

TEST_CASE("an array of the highest rank can be indexed", "[indexing]") {
    const Twin x = twin(counting(int32, highest_rank_shape()));
    const Subscript subscript{1, newaxis, ellipsis, slice({}, {}, -1), slice(1, {})};
    check(x.actual(subscript), at(x.expected, subscript));
    check(x.actual(Subscript(max_ndim, -1)), {int32, {}, {71}});
    check_error(StatusCode::InvalidArgument, {"32"}, [&] { x.actual(newaxis); });
}

TEST_CASE("a bad subscript is an error at the call", "[indexing]") {
    const Array x = zeros({2, 3});
    check_error(StatusCode::OutOfRange, {"7", "(2, 3)"}, [&] { x(0, 7); });
    check_error(StatusCode::OutOfRange, {"(2, 3)"}, [&] { x(2); });
    check_error(StatusCode::OutOfRange, {"-3", "(2, 3)"}, [&] { x(-3); });
    check_error(StatusCode::OutOfRange, {}, [&] { x(INT64_MIN); });
    check_error(StatusCode::OutOfRange, {"(0,)"}, [] { zeros(0)(0); });
    check_error(StatusCode::OutOfRange, {"(2, 3)"}, [&] { x(0, 0, 0); });
    check_error(StatusCode::InvalidArgument, {"step"}, [&] { x(slice(0, 1, 0)); });
    check_error(StatusCode::InvalidArgument, {"ellipsis"}, [&] { x(ellipsis, 0, ellipsis); });
}

void check_gather(const Twin& x, const Subscript& subscript, const std::string& context,
                  Location location = Location::current()) {
    // Keel goes first, since the reference evaluates the index arrays.
    const Table actual = download(x.actual(subscript));
    check_no_problem(difference(actual, picked(x.expected, places(x.expected.shape, subscript))),
                     context, location);
}

void check_unreadable(const Array& x, std::string_view value,
                      Location location = Location::current()) {
    check_error(StatusCode::OutOfRange, {value}, [&] { download(x); }, {}, location);
}

TEST_CASE("index arrays and masks mean what they do in NumPy", "[indexing]") {
    const Twin x = twin(counting(int32, {2, 3, 4}));
    const Array pair = asarray({2, -4});
    const std::vector<std::pair<Subscript, Table>> cases{
        {{1, slice(), pair}, {int32, {2, 3}, {14, 18, 22, 12, 16, 20}}},
        {{slice(), 1, pair}, {int32, {2, 2}, {6, 4, 18, 16}}},
        {{slice(), 1, ellipsis, pair}, {int32, {2, 2}, {6, 18, 4, 16}}},
        {{slice(), 1, newaxis, pair}, {int32, {2, 2, 1}, {6, 18, 4, 16}}},
        {{asarray({1, 0}, {2, 1}), 0, pair}, {int32, {2, 2}, {14, 12, 2, 0}}},
        {{0, asarray({true, false, true}), pair}, {int32, 2, {2, 8}}},
        {{asarray(true), 0, 0}, {int32, {1, 4}, {0, 1, 2, 3}}},
        {{slice(), asarray(false)}, {int32, {2, 0, 3, 4}}}};
    for (const auto& [subscript, expected] : cases) {
        check(x.actual(subscript), expected);
        check_no_problem(
            difference(picked(x.expected, places(x.expected.shape, subscript)), expected),
            "the reference");
    }
}

TEST_CASE("a mask with size 0 along any axis picks nothing", "[indexing]") {
    Array x = ones({2, 3}, int32);
    check(x(zeros(0, bool_)), Table{int32, {0, 3}});
    check(x(zeros({2, 0}, bool_)), Table{int32, 0});
    check_error(StatusCode::OutOfRange, {"(3, 0)", "(2, 3)"}, [&] { x(zeros({3, 0}, bool_)); });
    x.at(slice(), zeros(0, bool_)) = 7;
    check(x, Table{int32, {2, 3}, {1, 1, 1, 1, 1, 1}});
}

TEST_CASE("index arrays and masks mix with every other entry", "[indexing][sampled]") {
    Random random(2);
    const std::vector<Subscript> subscripts = mixed_subscripts(random);
    for (const Layout layout :
         thinned<Layout>({Layout::Dense, Layout::Transposed, Layout::Pending}, "mixed reads")) {
        const Twin x = sample(random, int32, {4, 3, 5, 2}, Values::Spread, layout);
        for (const std::size_t i : thinned_places(subscripts.size(), "mixed reads", 12)) {
            check_gather(x, subscripts[i], words(name(layout), "subscript", i));
        }
    }
}

TEST_CASE("index arrays and masks read every dtype and layout", "[indexing][sampled]") {
    Random random(3);
    for (const Trial& trial : trials(every_dtype, "gather")) {
        const Twin x = sample(random, trial.dtype, {7, 9}, Values::Edges, trial.layout);
        check_gather(x, {random_positions(random, 7, 11)}, words(trial));
        check_gather(x, {slice(), random_positions(random, 9, {2, 3})}, words(trial));
        check_gather(x, {sample(random, bool_, {7, 9}, Values::Small, trial.layout).actual},
                     words(trial));
    }
}

TEST_CASE("an index array has any integer dtype and layout", "[indexing][sampled]") {
    Random random(4);
    // Counting from the end of so long an axis overflows the narrow dtypes.
    const Twin x = twin(counting(int32, 70'000));
    for (const Trial& trial : trials(index_dtypes, "indices")) {
        check_gather(x, {sample(random, trial.dtype, {3, 7}, Values::Small, trial.layout).actual},
                     words(trial));
    }
    for (const DType dtype : thinned<DType>({int8, uint8, int16, uint16}, "narrow indices")) {
        check_gather(x, {upload(edge_values(dtype))}, words(dtype));
    }
}

TEST_CASE("a gather fuses with formulas, views and reductions", "[indexing]") {
    const Array order = asarray({3, 0, 2, 2});
    check((arange(5) * 10)(order), {int64, 4, {30, 0, 20, 20}});
    check(order(order(order)), {int32, 4, {2, 2, 2, 2}});
    check(order(3 - arange(4))(slice({}, {}, -2)) + 1, {int32, 2, {4, 3}});
    check(sum(order(order)), {int64, {}, {9}});
    check(asarray(7)(asarray(true)), {int32, 1, {7}});
    check(zeros({0, 3})(zeros(0, int64)), {float64, {0, 3}});
    check(zeros({0, 3})(zeros({0, 3}, bool_)), {float64, 0});
}

TEST_CASE("a gather takes runs of neighbours, and what only begins and ends as one", "[indexing]") {
    Table positions = counting(int64, 70);
    std::swap(positions.values[20], positions.values[21]);
    positions.values[40] = 3;
    const Table x = flip(counting(int32, 70), 0);
    check(upload(x)(upload(positions)), picked(x, positions));
    check_error(StatusCode::OutOfRange, {"63"},
                [] { download(eval(arange(60))(eval(arange(64)))); });
}

TEST_CASE("gathers and masks are right where threads share them", "[indexing][large]") {
    Random random(5);
    const Twin x = sample(random, float32, 120'001, Values::Spread);
    check_gather(x, {random_positions(random, 120'001, 130'003)}, "positions");
    check_gather(x, {x.actual > 1}, "mask");
}

TEST_CASE("take puts the axes of its indices in place of one", "[indexing][sampled]") {
    Random random(6);
    for (const Trial& trial : trials(every_dtype, "take")) {
        const Twin x = sample(random, trial.dtype, {3, 5, 7}, Values::Edges, trial.layout);
        for (const Shape& shape : thinned<Shape>({{}, 0, 9, {2, 3}}, "take", 2)) {
            const Array indices = random_positions(random, 5, shape, int32);
            check(take(x.actual, indices, -2),
                  picked(x.expected, places({3, 5, 7}, {slice(), indices})), words(trial));
        }
        const Array flat = random_positions(random, 105, {4, 2});
        check(take(x.actual, flat), picked(x.expected, places(105, {flat})), words(trial));
    }
    check(take(asarray(7), asarray({0, -1})), {int32, 2, {7, 7}});
    check(take(zeros({0, 3}), asarray({1, 2}), 1), {float64, {0, 2}});
}

TEST_CASE("take_along_axis broadcasts over the other axes", "[indexing][sampled]") {
    Random random(7);
    const Shape shape{3, 1, 7};
    const std::vector<std::pair<Shape, int>> uses{
        {{3, 1, 9}, 2}, {{1, 4, 2}, 2}, {{5, 2, 7}, 0}, {{3, 2, 1}, 1}, {{3, 1, 0}, 2}};
    for (const Trial& trial : trials(every_dtype, "take_along_axis")) {
        const Twin x = sample(random, trial.dtype, shape, Values::Edges, trial.layout);
        for (const auto& [sizes, axis] : thinned(uses, "take_along_axis", 2)) {
            const Array indices = random_positions(random, shape[axis], sizes, int16);
            check(take_along_axis(x.actual, indices, axis - 3),
                  picked(x.expected, places_along(shape, download(indices), axis)),
                  words(trial, sizes));
        }
    }
    const Array x = asarray({{4, 9, 1}, {8, 2, 3}});
    check(take_along_axis(x, argmax(x, 1, {.keepdims = true})), {int32, {2, 1}, {9, 8}});
}

TEST_CASE("a position out of range is an error at each read of what depends on it", "[indexing]") {
    const Array x = upload(counting(int32, 5));
    const Array bad = x(asarray({1, 77, 2}));
    const Array early = bad + 1;
    const Array good = x(asarray({4, -5, 2}));
    check_unreadable(bad, "77");
    check_unreadable(bad, "77");
    check_unreadable(early, "77");
    check_unreadable(bad + 1, "77");
    check_error(StatusCode::OutOfRange, {"77"}, [&] { sum(bad).item<int>(); });
    check(good, {int32, 3, {4, 0, 2}});
    check(x + 1, {int32, 5, {1, 2, 3, 4, 5}});

    Array target = upload(counting(int32, 3));
    target.at(slice()) = bad;
    check_unreadable(target, "77");
}

TEST_CASE("a gather that is computed beside a bad one stays readable", "[indexing]") {
    const Array x = upload(counting(int32, 5));
    const Array bad = x(asarray({1, 77, 2}));
    const Array good = x(asarray({4, -5, 2}));
    const Array plain = x(slice(3)) + 1;
    eval(bad, good, plain);
    check(good, {int32, 3, {4, 0, 2}});
    check(plain, {int32, 3, {1, 2, 3}});
    check_unreadable(bad, "77");
}

TEST_CASE("the error names a position out of range as it was given", "[indexing]") {
    const Array x = upload(counting(int32, {5, 90}));
    const Array line = upload(counting(int32, 5));
    check_unreadable(line(asarray({0, 5})), "5");
    check_unreadable(line(asarray({0, -6})), "-6");
    check_unreadable(line(upload({int64, 2, {0, INT64_MIN}})), "-9223372036854775808");
    check_unreadable(line(upload({int64, 2, {0, 0x1p32L + 1}})), "4294967297");
    check_unreadable(line(upload({uint64, 2, {0, UINT64_MAX}})), "18446744073709551615");
    // This one lies within the buffer, but not within its axis.
    check_unreadable(x(asarray({0, 1}), asarray({3, 91})), "91");
    check_unreadable(take(line, asarray({0, 77})), "77");
    check_unreadable(take_along_axis(line, asarray({0, 77})), "77");
    check_unreadable((arange(5) * 2)(asarray({0, 77})), "77");
    check_unreadable(zeros(5)(asarray({0, 77})), "77");
}

TEST_CASE("an error waits through hundreds of later gathers", "[indexing][large]") {
    const Array x = upload(counting(int32, 5));
    const Array first = eval(x(asarray({1, 77})));
    std::vector<Array> later;
    later.reserve(700);
    for (int i = 0; i < 700; ++i) later.push_back(eval(x(asarray({i % 5, i == 400 ? 88 : 0}))));
    for (int i = 0; i < 700; ++i) {
        if (i != 400) check(later[i], {int32, 2, {static_cast<Number>(i % 5), 0}}, words(i));
    }
    check_unreadable(later[400], "88");
    check_unreadable(first, "77");
}

TEST_CASE("one bad position among many is found", "[indexing][large]") {
    const Array x = upload(counting(float32, 5));
    for (const int place : {0, 65'537, 130'002}) {
        Table positions = filled(int64, 130'003, 4);
        positions.values.at(place) = 77;
        check_unreadable(x(upload(positions)), "77");
    }
}

TEST_CASE("a bad index array or mask is an error at the call", "[indexing]") {
    const Array x = zeros({2, 3});
    const Array pair = zeros(2, int64);
    for (const DType dtype : {float16, float64, complex64}) {
        const Array bad = zeros({1, 1}, dtype);
        const std::string_view type = to_string(dtype);
        check_error(StatusCode::InvalidType, {type}, [&] { x(bad); });
        check_error(StatusCode::InvalidType, {"take", type}, [&] { take(x, bad); });
        check_error(StatusCode::InvalidType, {"take_along_axis", type},
                    [&] { take_along_axis(x, bad); });
    }
    check_error(invalid, {"(2,)", "(5,)"}, [&] { x(pair, zeros(5, int64)); });
    check_error(out_of_range, {"(5,)", "(2, 3)"}, [&] { x(ones(5, bool_)); });
    check_error(out_of_range, {"(2, 1)", "(2, 3)"}, [&] { x(ones({2, 1}, bool_)); });
    check_error(out_of_range, {"(2, 3)"}, [&] { x(pair, pair, pair); });
    check_error(out_of_range, {"(2, 3)"}, [&] { x(0, ones({3, 1}, bool_)); });
    check_error(out_of_range, {"7", "(2, 3)"}, [&] { x(pair, 7); });
    check_error(out_of_range, {}, [&] { download(zeros(0)(pair)); });
    check_error(invalid, {"32"}, [&] { x(zeros(highest_rank_shape(), int64)); });
    check_error(invalid, {}, [&] { x(Array()); });
    check_error(StatusCode::InvalidType, {"take", "bool"}, [&] { take(x, ones(2, bool_), 0); });
    check_error(invalid_axis, {"take", "axis 2"}, [&] { take(x, pair, 2); });
    check_error(invalid, {"take_along_axis", "(2,)", "(2, 3)"}, [&] { take_along_axis(x, pair); });
    check_error(invalid, {"take_along_axis", "(5, 1)", "(2, 3)"},
                [&] { take_along_axis(x, zeros({5, 1}, int64)); });
    check_error(invalid_axis, {"take_along_axis", "axis -3"},
                [&] { take_along_axis(x, zeros({2, 3}, int64), -3); });
}

}  // namespace
}  // namespace keel::reference

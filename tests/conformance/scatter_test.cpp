#include "conformance/reference/checks.hpp"
#include "conformance/reference/lanes.hpp"
#include "conformance/reference/subscripts.hpp"
#include "conformance/reference/trials.hpp"
#include "conformance/reference/writings.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// Writes through index arrays and masks.

namespace keel::reference {
namespace {

void check_scatter(const Writing& writing, Twin x, const Subscript& subscript, const Twin& value,
                   const std::string& context = {}, Location location = Location::current()) {
    (x.actual.at(subscript).*writing.tested)(value.actual);
    check(x.actual,
          written(writing, x.expected, places(x.expected.shape, subscript), value.expected),
          words(writing.name, context), {.any_zero = &writing != &setting}, location);
}

/// Writes `many` values to random places among `size`.
void check_collisions(const Writing& writing, DType dtype, std::int64_t size, std::int64_t many) {
    Random random(size + many);
    // One NaN among so many would hide all other values.
    const bool is_float_sum = &writing == &adding && is_inexact(dtype);
    const Values values = is_float_sum ? Values::Small : Values::Spread;
    const Array positions = random_positions(random, size, many);
    const Twin value = sample(random, dtype, many, values);
    check_scatter(writing, sample(random, dtype, size, values), {positions}, value,
                  words(many, "into", size));
}

void check_fails_once(const Array& x, std::string_view value, const Table& expected,
                      Location location = Location::current()) {
    check_error(StatusCode::OutOfRange, {value}, [&] { download(x); }, {}, location);
    check(x, expected, {}, {}, location);
}

TEST_CASE("indexed writes mean what they do in NumPy", "[writing]") {
    const Array repeated = asarray({1, 3, 1, -3});
    const Array values = asarray({10, 20, 30, 5});
    Array a = zeros(4, int32);
    a.at(repeated) = values;
    check(a, {int32, 4, {0, 5, 0, 20}});
    a.at(repeated) += values;
    check(a, {int32, 4, {0, 10, 0, 40}});
    a.at(repeated).add(values);
    check(a, {int32, 4, {0, 55, 0, 60}});
    a.at(repeated).minimum(values);
    check(a, {int32, 4, {0, 5, 0, 20}});
    a.at(repeated).maximum(values);
    check(a, {int32, 4, {0, 30, 0, 20}});
    a.at(a == 0) = -1;
    check(a, {int32, 4, {-1, 30, -1, 20}});
    a.at(a > 0) = asarray({7, 8});
    check(a, {int32, 4, {-1, 7, -1, 8}});
}

TEST_CASE("a write mixes index arrays and masks with every other entry", "[writing][sampled]") {
    Random random(1);
    const Shape shape{4, 3, 5, 2};
    const std::vector<Subscript> subscripts = mixed_subscripts(random);
    for (const Writing* writing : {&setting, &adding}) {
        for (const std::size_t i : thinned_places(subscripts.size(), writing->name, 4)) {
            const Shape full = places(shape, subscripts[i]).shape;
            const Shape row = full.empty() ? full : Shape(full.back());
            for (const Shape& sizes : thinned<Shape>({full, row, {}}, words(i))) {
                const Twin value = sample(random, int32, sizes, Values::Spread);
                check_scatter(*writing, sample(random, int32, shape, Values::Spread), subscripts[i],
                              value, words("subscript", i, "value", sizes));
            }
        }
    }
}

TEST_CASE("each indexed write takes every dtype and layout", "[writing][sampled]") {
    Random random(2);
    for (const Writing* writing : {&setting, &adding, &lowering, &raising}) {
        const bool orders = writing == &lowering || writing == &raising;
        for (const Trial& trial :
             orders ? trials(real_dtypes, writing->name) : trials(every_dtype, writing->name)) {
            const auto draw = [&](const Shape& shape) {
                return sample(random, trial.dtype, shape, writing->values, trial.layout);
            };
            const Array columns = random_positions(random, 9, 13);
            const Twin block = draw({7, 13});
            check_scatter(*writing, draw({7, 9}), {slice(), columns}, block, words(trial));
            const Twin mask = sample(random, bool_, {7, 9}, Values::Small, trial.layout);
            const Twin one = draw({});
            check_scatter(*writing, draw({7, 9}), {mask.actual}, one, words("mask", trial));
        }
    }
}

TEST_CASE("a write takes index arrays of any integer dtype and layout", "[writing][sampled]") {
    Random random(3);
    const Twin value = twin(counting(int32, {3, 7}));
    for (const Trial& trial : trials(index_dtypes, "written indices")) {
        const Twin indices = sample(random, trial.dtype, {3, 7}, Values::Small, trial.layout);
        check_scatter(setting, twin(filled(int32, 300, -1)), {indices.actual}, value, words(trial));
    }
}

TEST_CASE("the last of a repeated index stays, in the order of the subscript", "[writing]") {
    // In memory, the order of these index arrays is another.
    Array a = zeros(2, int32);
    a.at(flip(asarray({0, 1, 0, 1}))) = asarray({1, 2, 3, 4});
    check(a, {int32, 2, {4, 3}});
    a.at(transpose(asarray({{0, 1}, {1, 0}}))) = transpose(asarray({{5, 6}, {7, 8}}));
    check(a, {int32, 2, {8, 6}});
    a.at(broadcast_to(asarray(1), 3)) = flip(asarray({1, 2, 3}));
    check(a, {int32, 2, {8, 1}});
}

TEST_CASE("colliding writes are all taken in, and spare their neighbours", "[writing][sampled]") {
    for (const Writing* writing : {&setting, &adding, &lowering, &raising}) {
        // One dtype for each width of an atomic operation, and for each that shares a word.
        std::vector<DType> dtypes{int8, uint16, float16, float32, int64, float64};
        if (!is_sampling()) dtypes.assign(real_dtypes.begin(), real_dtypes.end());
        for (const DType dtype : thinned(dtypes, writing->name, 3)) {
            check_collisions(*writing, dtype, 1, 70);
            check_collisions(*writing, dtype, 7, 300);
            check_collisions(*writing, dtype, 131, 130);
        }
    }
    check_collisions(setting, complex128, 7, 300);
    check_collisions(adding, complex64, 7, 300);
}

TEST_CASE("colliding writes are right across work-groups", "[writing][tiling]") {
    check_collisions(setting, int16, 301, 1025);
    check_collisions(adding, uint8, 5, 1025);
    check_collisions(raising, float64, 301, 1025);
}

TEST_CASE("colliding writes are right where threads share them", "[writing][large][sampled]") {
    for (const std::int64_t size : thinned<std::int64_t>({3, 1001, 150'001}, "shared scatter")) {
        check_collisions(setting, int16, size, 120'001);
        check_collisions(adding, float32, size, 120'001);
        check_collisions(lowering, int8, size, 120'001);
    }
}

TEST_CASE("on the CPU, add gives the same bits for any number of threads", "[writing][large]") {
    Random random(4);
    const Table positions = download(random_positions(random, 50, 300'000));
    const Table values = random_table(random, float32, 300'000, Values::Spread);
    const auto totals = [&](int threads) {
        const Session session({.device = "cpu", .threads = threads});
        Array x = zeros(50, float32, session);
        x.at(upload(positions, session)).add(upload(values, session));
        return x;
    };
    for (const int threads : {1, 2, 5}) check(totals(threads), download(totals(1)), words(threads));
}

TEST_CASE("on the CPU, add goes in order until there are enough values for blocks",
          "[writing][large]") {
    const Session session({.device = "cpu"});
    // In float32, 2^24 + 1 is 2^24, so only a block that starts afresh can count.
    const auto total = [&](std::int64_t many) {
        Array values = ones(many, float32, session);
        values.at(0) = 0x1p24;
        Array x = full(2, -0.0, float32, session);
        x.at(zeros(many, int64, session)).add(values);
        return x;
    };
    check(total(65'535), {float32, 2, {0x1p24, -0.0L}});
    check(total(65'536), {float32, 2, {0x1p24 + 32'768, -0.0L}});
}

TEST_CASE("on the CPU, threads that share a write leave what one thread would",
          "[writing][large]") {
    constexpr std::int64_t many = 70'001;
    Random random(6);
    // A small array takes the values in blocks. A large one is divided between the threads.
    for (const auto& [dtype, size] : {std::pair(int32, 50), {uint8, 1000}, {float64, 270'001}}) {
        Table positions = download(random_positions(random, size, many));
        positions.values.front() = size - 1;
        const Table start = random_table(random, dtype, size, Values::Spread);
        const Table values = random_table(random, dtype, many, Values::Spread);
        for (const Writing* writing : {&setting, &adding, &raising}) {
            const auto result = [&](int threads) {
                const Session session({.device = "cpu", .threads = threads});
                Array x = upload(start, session);
                (x.at(upload(positions, session)).*writing->tested)(upload(values, session));
                return x;
            };
            const Table alone = download(result(1));
            for (const int threads : {2, 5}) {
                check(result(threads), alone, words(writing->name, threads));
            }
        }
    }
}

TEST_CASE("each in-place operator applies once to a repeated index", "[writing][sampled]") {
    Random random(5);
    const Array positions = asarray({4, 1, 4, -1, 1});
    const Table targets = places(7, {positions});
    for (const std::size_t i : thinned_places(in_place_operators().size(), "operators", 2)) {
        const InPlaceOperator& op = in_place_operators()[i];
        const DType dtype = op.function == "divide" ? float32 : int32;
        Twin x = sample(random, dtype, 7, Values::Spread);
        const Twin value = twin({dtype, 5, {1, 2, 3, 4, 5}});
        (x.actual.at(positions).*op.on_slice)(value.actual);
        const Table updated =
            update(function(op.function), picked(x.expected, targets), value.expected).value();
        check(x.actual, written(setting, x.expected, targets, updated), words(op.symbol));
    }
}

TEST_CASE("add, minimum and maximum take plain slices and numbers", "[writing]") {
    Array a = upload(counting(float32, {2, 3}));
    a.at(0).add(10);
    a.at(slice(), 1).minimum(asarray({2, 9}));
    a.at(1, slice({}, {}, -2)).maximum(4.5);
    check(a, {float32, {2, 3}, {10, 2, 12, 4.5, 4, 5}});
}

TEST_CASE("an indexed write converts its value, and takes 0-d and empty arrays", "[writing]") {
    Array bytes = zeros(3, uint8);
    bytes.at(asarray({2, 0})) = asarray({2.7, 300.0}, {1, 2});
    check(bytes, {uint8, 3, {255, 0, 2}});
    Array one = asarray(7);
    one.at(asarray(false)) = 8;
    check(one, {int32, {}, {7}});
    one.at(asarray(true)).add(2);
    check(one, {int32, {}, {9}});
    Array none = zeros({0, 3});
    none.at(slice(), asarray({1, 1})) = 1;
    none.at(none > 0) = zeros(0);
    check(none, {float64, {0, 3}});
}

TEST_CASE("the value and the indices may read the array that is written", "[writing]") {
    Random random(6);
    for (const Writing* writing : {&setting, &adding}) {
        const Array positions = random_positions(random, 300, 300);
        const Table targets = places(300, {positions});
        Twin x = twin(counting(int64, 300));
        const auto expect = [&](const Table& chosen, const Table& value, std::string_view what) {
            x.expected = written(*writing, x.expected, chosen, value);
            check(x.actual, x.expected, words(writing->name, what));
        };
        (x.actual.at(flip(x.actual)).*writing->tested)(x.actual);
        expect(flip(x.expected, 0), x.expected, "its own indices");
        (x.actual.at(positions).*writing->tested)(flip(x.actual));
        expect(targets, flip(x.expected, 0), "a view");
        (x.actual.at(flip(positions)).*writing->tested)(x.actual(positions));
        expect(flip(targets, 0), picked(x.expected, targets), "a gather");
    }
    Array a = asarray({{1, 2}, {3, 4}});
    a.at(asarray({0, 1})) = a(asarray({1, 0}));
    check(a, {int32, {2, 2}, {3, 4, 1, 2}});
    a.at(slice()) = a(asarray({1, 0}));
    check(a, {int32, {2, 2}, {1, 2, 3, 4}});
    a.at(a > 1) = flip(a)(a > 1);
    check(a, {int32, {2, 2}, {1, 3, 2, 1}});
}

TEST_CASE("copies, slices and pending gathers never see an indexed write", "[writing]") {
    const Array ends = asarray({0, 2});
    // Each is tried alone, since any one of them would keep the buffer from being reused.
    const std::vector<std::pair<Subscript, Table>> observers{{{}, {int32, 3, {1, 2, 3}}},
                                                             {{slice(1, {})}, {int32, 2, {2, 3}}},
                                                             {{ends}, {int32, 2, {1, 3}}}};
    for (const auto& [subscript, expected] : observers) {
        Array a = asarray({1, 2, 3});
        const Array observer = a(subscript);
        a.at(ends) = 0;
        check(a, {int32, 3, {0, 2, 0}});
        check(observer, expected);
    }
    Array indices = asarray({0, 2});
    const Array pending = asarray({1, 2, 3})(indices);
    indices.at(0) = 1;
    check(indices, {int32, 2, {1, 2}});
    check(pending, {int32, 2, {1, 3}});
}

TEST_CASE("put_along_axis writes where take_along_axis reads", "[writing][sampled]") {
    Random random(7);
    const Shape shape{3, 2, 7};
    const std::vector<std::pair<Shape, int>> uses{
        {{3, 2, 9}, 2}, {{1, 1, 2}, 2}, {{5, 2, 1}, 0}, {{3, 0, 7}, 1}};
    for (const Trial& trial : trials(every_dtype, "put_along_axis")) {
        const Twin x = sample(random, trial.dtype, shape, Values::Edges, trial.layout);
        for (const auto& [sizes, axis] : thinned(uses, "put_along_axis", 2)) {
            const Array indices = random_positions(random, shape[axis], sizes, int8);
            const Table targets = places_along(shape, download(indices), axis);
            const Twin value = sample(random, trial.dtype, targets.shape, Values::Spread);
            check(put_along_axis(x.actual, indices, value.actual, axis),
                  written(setting, x.expected, targets, value.expected), words(trial, sizes));
        }
        check(x.actual, x.expected, "the operand");
    }
    check(put_along_axis(zeros({2, 2}, int32), asarray({1, 0}, {2, 1}), 9),
          {int32, {2, 2}, {0, 9, 9, 0}});
}

TEST_CASE("a write out of range is skipped, and is an error at one read", "[writing]") {
    const Array values = asarray({7, 8, 9});
    const Array bystander = asarray({1, 2, 3});
    for (const Writing* writing : {&setting, &adding, &raising}) {
        for (const int bad : {4, -5, 77}) {
            Array a = upload(filled(int32, 4, 0));
            (a.at(asarray({3, bad, -4})).*writing->tested)(values);
            check(bystander + 1, {int32, 3, {2, 3, 4}});
            check_fails_once(a, std::to_string(bad), {int32, 4, {9, 0, 0, 7}});
        }
    }
    // This one lies within the buffer, but not within its axis.
    Array grid = zeros({2, 12}, int32);
    grid.at(asarray({0, 1}), asarray({13, 0})) = 5;
    Table expected = filled(int32, {2, 12}, 0);
    expected.values[12] = 5;
    check_fails_once(grid, "13", expected);

    Array a = zeros(4, int32);
    a.at(asarray({3, 77, 0})) += values;
    check_fails_once(a, "77", {int32, 4, {9, 0, 0, 7}});
    check_fails_once(put_along_axis(a, asarray({1, 77, 0}), values), "77",
                     {int32, 4, {9, 7, 0, 7}});
}

TEST_CASE("a write's error waits through hundreds of later writes", "[writing][large]") {
    const Array one = asarray({1, 1, 1});
    Array a = zeros(3, int32);
    Array other = zeros(3, int32);
    a.at(asarray({0, 77, 0})).add(one);
    for (int i = 0; i < 300; ++i) {
        a.at(asarray({1, 2, 2})).add(one);
        other.at(asarray({0, 0, 1})).add(one);
        eval(a, other);
    }
    check(other, {int32, 3, {600, 300, 0}});
    check_fails_once(a, "77", {int32, 3, {2, 300, 600}});
}

TEST_CASE("an indexed write that is refused leaves the array as it was", "[writing]") {
    constexpr StatusCode wrong_type = StatusCode::InvalidType;
    Array a = upload(counting(uint8, {2, 3}));
    const Array rows = zeros(4, int64);
    const Array column = zeros({2, 1}, int64);
    check_error(invalid, {"(4, 3)", "(2,)"}, [&] { a.at(rows) = ones(2, uint8); });
    check_error(invalid, {"(4, 3)", "(2,)"}, [&] { a.at(rows).add(ones(2, uint8)); });
    check_error(invalid, {"(4,)", "(5,)"}, [&] { a.at(a > 1) = ones(5, uint8); });
    check_error(invalid, {"(4,)", "(5,)"}, [&] { a.at(rows, zeros(5, int64)) = 0; });
    check_error(StatusCode::Overflow, {"300", "uint8"}, [&] { a.at(rows) = 300; });
    check_error(StatusCode::Overflow, {"-1", "uint8"}, [&] { a.at(rows).maximum(-1); });
    check_error(StatusCode::OutOfRange, {"(5,)", "(2, 3)"}, [&] { a.at(ones(5, bool_)) = 0; });
    check_error(wrong_type, {"float64"}, [&] { a.at(zeros(1)) = 0; });
    check_error(wrong_type, {"float64", "uint8"}, [&] { a.at(rows) *= 0.5; });
    check(a, counting(uint8, {2, 3}));

    Array z = zeros(3, complex64);
    check_error(wrong_type, {"at", "complex64"}, [&] { z.at(rows).minimum(1); });
    check_error(wrong_type, {"at", "complex64"}, [&] { z.at(rows).maximum(1); });
    check_error(wrong_type, {"put_along_axis", "float64"},
                [&] { return put_along_axis(a, a * 1.0, 0); });
    check_error(invalid, {"put_along_axis", "(4,)"}, [&] { return put_along_axis(a, rows, 0); });
    check_error(invalid, {"put_along_axis", "(5,)"},
                [&] { return put_along_axis(a, column, ones(5, uint8)); });
    check_error(invalid_axis, {"put_along_axis", "axis 2"},
                [&] { return put_along_axis(a, column, 0, 2); });
}

TEST_CASE("a wider integer does not win a minimum or a maximum by wrapping", "[writing]") {
    Array a = asarray({1, 2, 3}, int8);
    a.at(0).minimum(asarray(200));
    a.at(asarray({1, 2})).maximum(asarray({-200, 5}));
    check(a, {int8, 3, {1, 2, 5}});
}

TEST_CASE("a formula fuses into the values of a scatter", "[writing]") {
    Array a = zeros(2, int64);
    a.at(asarray({0, 1, 0})).add(asarray({4, -1, 5}, int64) % 3);
    check(a, {int64, 2, {3, 2}});
}

}  // namespace
}  // namespace keel::reference

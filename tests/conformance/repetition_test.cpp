#include "conformance/reference/checks.hpp"
#include "conformance/reference/lanes.hpp"
#include "conformance/reference/subscripts.hpp"
#include "conformance/reference/trials.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

// roll, tile, repeat and pad, which each continue an array beyond its ends or its elements.

namespace keel::reference {
namespace {

using enum PadMode;

std::int64_t modulo(std::int64_t a, std::int64_t n) {
    return (a % n + n) % n;
}

Table rolled(const Table& x, std::int64_t shift, std::int64_t axis) {
    const std::int64_t n = x.shape[axis];
    return along(x, axis, x.dtype, n, [&](Lane lane) {
        std::rotate(lane.begin(), lane.end() - modulo(shift, n), lane.end());
        return lane;
    });
}

Table tiled(Table x, const Dims& repetitions) {
    while (x.shape.size() < repetitions.size()) x = at(x, {newaxis});
    for (std::size_t i = 0; i < repetitions.size(); ++i) {
        x = concat(std::vector(repetitions[i], x), x.shape.size() - repetitions.size() + i);
    }
    return x;
}

Table repeated(const Table& x, const Table& counts, std::int64_t axis) {
    const Table each = broadcast_to(counts, x.shape[axis]);
    Number total = 0;
    for (const Number times : each.values) total += times;
    return along(x, axis, x.dtype, static_cast<std::int64_t>(total), [&](const Lane& lane) {
        Lane result;
        for (std::size_t i = 0; i < lane.size(); ++i) {
            result.insert(result.end(), static_cast<std::size_t>(each.values[i]), lane[i]);
        }
        return result;
    });
}

/// Element `i` of a lane that goes on for ever in both directions.
Entry continued(const Lane& lane, std::int64_t i, const PadOptions& options) {
    const std::int64_t n = std::ssize(lane);
    if (i >= 0 && i < n) return lane[i];
    if (options.mode == Constant) return options.constant_values.as<double>();
    if (options.mode == Wrap) return lane[modulo(i, n)];
    if (options.mode == Edge || n == 1) return i < 0 ? lane.front() : lane.back();
    const std::int64_t doubled = options.mode == Symmetric ? 1 : 0;
    return continued(lane, (i < 0 ? -doubled : 2 * (n - 1) + doubled) - i, options);
}

void check_pad(const Twin& x, const std::vector<Padding>& widths, const PadOptions& options,
               const std::string& context = {}) {
    Table expected = x.expected;
    for (std::size_t axis = 0; axis < expected.shape.size(); ++axis) {
        const Padding width = widths.at(axis % widths.size());
        const std::int64_t length = width.before + expected.shape[axis] + width.after;
        expected = along(expected, axis, expected.dtype, length, [&](const Lane& lane) {
            Lane result(length);
            for (std::int64_t i = 0; i < length; ++i) {
                result[i] = continued(lane, i - width.before, options);
            }
            return result;
        });
    }
    check(pad(x.actual, widths, options), expected,
          words("mode", static_cast<int>(options.mode), context));
}

TEST_CASE("roll, tile, repeat and pad mean what they do in NumPy", "[manipulation]") {
    const Array x = asarray({1, 2, 3});
    check(roll(x, 1), {int32, 3, {3, 1, 2}});
    check(tile(x, 2), {int32, 6, {1, 2, 3, 1, 2, 3}});
    check(repeat(x, 2), {int32, 6, {1, 1, 2, 2, 3, 3}});
    check(repeat(x, asarray({2, 0, 1})), {int32, 3, {1, 1, 3}});
    check(pad(x, 1), {int32, 5, {0, 1, 2, 3, 0}});
    check(pad(x, 2, {.mode = Edge}), {int32, 7, {1, 1, 1, 2, 3, 3, 3}});
    check(pad(x, 2, {.mode = Reflect}), {int32, 7, {3, 2, 1, 2, 3, 2, 1}});
    check(pad(x, 2, {.mode = Symmetric}), {int32, 7, {2, 1, 1, 2, 3, 3, 2}});
    check(pad(x, 2, {.mode = Wrap}), {int32, 7, {2, 3, 1, 2, 3, 1, 2}});
}

TEST_CASE("roll takes every dtype and layout, and any shift", "[manipulation][sampled]") {
    Random random(1);
    for (const Trial& trial : trials(every_dtype, "roll")) {
        const Twin x = sample(random, trial.dtype, {5, 19}, Values::Edges, trial.layout);
        const std::string context = words(trial);
        for (const std::int64_t shift : Dims(0, 1, -1, 19, -45, INT64_MAX, INT64_MIN)) {
            check(roll(x.actual, shift, -1), rolled(x.expected, shift, 1), words(trial, shift));
        }
        check(roll(x.actual, {2, -3}, {1, 0}), rolled(rolled(x.expected, 2, 1), -3, 0), context);
        check(roll(x.actual, 7, {0, 1}), rolled(rolled(x.expected, 7, 0), 7, 1), context);
        check(roll(x.actual, 21), reshape(rolled(reshape(x.expected, 95), 21, 0), {5, 19}),
              context);
    }
    check(roll(asarray(7), 3), {int32, {}, {7}});
    check(roll(zeros({2, 0}), 3), {float64, {2, 0}});
    check(roll(zeros({2, 0}), 3, 1), {float64, {2, 0}});
}

TEST_CASE("tile takes every dtype and layout, and any number of axes", "[manipulation][sampled]") {
    Random random(2);
    for (const Trial& trial : trials(every_dtype, "tile")) {
        const Twin x = sample(random, trial.dtype, {3, 7}, Values::Edges, trial.layout);
        for (const Dims& times : thinned<Dims>({{}, 3, {2, 1}, {2, 3}, {2, 1, 2}}, "tile", 2)) {
            check(tile(x.actual, times), tiled(x.expected, times), words(trial, times));
        }
    }
    const Twin deep = twin(counting(int32, highest_rank_shape()));
    check(tile(deep.actual, {2, 2}), tiled(deep.expected, {2, 2}));
    check(tile(asarray(7), {1, 2}), {int32, {1, 2}, {7, 7}});
    check(tile(ones({2, 3}), {0, 2}), {float64, {0, 6}});
    check(tile(ones({2, 0}), {2, 2}), {float64, {4, 0}});
}

TEST_CASE("repeat takes every dtype and layout", "[manipulation][sampled]") {
    Random random(3);
    for (const Trial& trial : trials(every_dtype, "repeat")) {
        const Twin x = sample(random, trial.dtype, {5, 7}, Values::Edges, trial.layout);
        const Table three = filled(int64, 1, 3);
        const Twin counts = twin({int64, 7, {0, 2, 0, 0, 17, 1, 0}});
        check(repeat(x.actual, 3, 0), repeated(x.expected, three, 0), words(trial));
        check(repeat(x.actual, upload(three)), repeated(reshape(x.expected, 35), three, 0),
              words(trial));
        check(repeat(x.actual, counts.actual, -1), repeated(x.expected, counts.expected, 1),
              words(trial));
    }
    check(repeat(asarray(7), 2), {int32, 2, {7, 7}});
    check(repeat(ones({2, 3}), 0, 1), {float64, {2, 0}});
    check(repeat(ones({2, 3}), zeros(3, int64), 1), {float64, {2, 0}});
    check(repeat(ones({0, 3}), zeros(0, int64), 0), {float64, {0, 3}});
    check(repeat(ones({0, 3}), 2, 1), {float64, {0, 6}});
}

TEST_CASE("repeat takes counts of any integer dtype", "[manipulation][sampled]") {
    const Twin x = twin(counting(int32, 4));
    for (const DType dtype : sampled(index_dtypes, "counts")) {
        // Their total does not fit in a byte.
        const Table counts{dtype, 4, {127, 0, 127, 3}};
        check(repeat(x.actual, flip(upload(flip(counts, 0)))), repeated(x.expected, counts, 0),
              words(dtype));
    }
}

TEST_CASE("pad takes every dtype and layout in every mode", "[manipulation][sampled]") {
    Random random(4);
    for (const PadMode mode : {Constant, Edge, Reflect, Symmetric, Wrap}) {
        for (const Trial& trial : trials(every_dtype, words("pad", static_cast<int>(mode)))) {
            check_pad(sample(random, trial.dtype, {3, 7}, Values::Edges, trial.layout),
                      {{1, 2}, {4, 0}}, {.mode = mode, .constant_values = true}, words(trial));
        }
    }
}

TEST_CASE("a padding may be wider than the array", "[manipulation][sampled]") {
    for (const PadMode mode : {Constant, Edge, Reflect, Symmetric, Wrap}) {
        for (const int size : {1, 2, 3, 5}) {
            check_pad(twin(counting(int32, size)), {{13, 22}},
                      {.mode = mode, .constant_values = -9});
        }
        check_pad(twin(counting(int32, {2, 3})), {{0, 0}}, {.mode = mode});
        check_pad(twin(counting(int32, {2, 3})), {{0, 0}, {0, 4}},
                  {.mode = mode, .constant_values = 8});
        check_pad(twin({int32, {0, 3}}), {{0, 0}, {1, 1}}, {.mode = mode});
        check(pad(asarray(7), 2, {.mode = mode}), {int32, {}, {7}});
        if (is_sampling()) continue;
        check_pad(twin(counting(int32, {2, 1, 3})), {{3, 4}}, {.mode = mode});
    }
    check_pad(twin({float32, {0, 3}}), {{1, 1}}, {.constant_values = -0.5});
    check_pad(twin({float32, {0, 3}}), {{2, 1}, {0, 0}}, {.constant_values = -0.5});
}

TEST_CASE("repetitions are right where threads share them", "[manipulation][large][sampled]") {
    Random random(5);
    const Twin x = sample(random, float32, {401, 301}, Values::Spread);
    check_pad(x, {{3, 600}, {5, 2}}, {.mode = Reflect});
    if (is_sampling()) return;
    check(roll(x.actual, {100, -7}, {0, 1}), rolled(rolled(x.expected, 100, 0), -7, 1));
    check(tile(x.actual, 2), tiled(x.expected, 2));
    const Twin row = sample(random, float32, 60'001, Values::Spread);
    const Twin counts = sample(random, uint8, 60'001, Values::Small);
    check(repeat(row.actual, counts.actual), repeated(row.expected, counts.expected, 0));
}

TEST_CASE("a repetition that cannot be made is an error", "[manipulation]") {
    constexpr StatusCode wrong_type = StatusCode::InvalidType;
    const Array x = zeros({2, 3}, uint8);
    check_error(invalid_axis, {"roll", "axis 2"}, [&] { roll(x, 1, 2); });
    check_error(invalid, {"roll", "(1, 2, 3)"}, [&] { roll(x, {1, 2, 3}, {0, 1}); });
    check_error(invalid, {"tile", "-1"}, [&] { tile(x, {2, -1}); });
    check_error(invalid, {"tile"}, [&] { tile(x, INT64_MAX); });
    check_error(invalid, {"tile", "32"}, [&] { tile(x, Dims::filled(33, 1)); });
    check_error(invalid_axis, {"repeat", "axis 2"}, [&] { repeat(x, 1, 2); });
    check_error(invalid, {"repeat", "-1"}, [&] { repeat(x, -1); });
    check_error(invalid, {"repeat", "-7"}, [&] { repeat(x, asarray({9, -7}), 0); });
    check_error(invalid, {"repeat", "(2,)", "3"}, [&] { repeat(x, asarray({1, 1}), 1); });
    check_error(invalid, {"repeat", "(2, 3)"}, [&] { repeat(x, x); });
    check_error(invalid, {"repeat"}, [&] { repeat(x, INT64_MAX); });
    check_error(invalid, {"repeat"}, [&] { repeat(x, asarray({INT64_MAX, INT64_MAX, 3L}), 1); });
    check_error(wrong_type, {"repeat", "1.5"}, [&] { repeat(x, 1.5); });
    check_error(wrong_type, {"repeat", "float32"}, [&] { repeat(x, ones(2, float32), 0); });
    check_error(invalid, {"pad", "-1"}, [&] { pad(x, -1); });
    check_error(invalid, {"pad", "-2"}, [&] { pad(x, {{0, 0}, {1, -2}}); });
    check_error(invalid, {"pad", "3"}, [&] { pad(x, {{1, 1}, {1, 1}, {1, 1}}); });
    check_error(invalid, {"pad"}, [&] { pad(x, INT64_MAX); });
    check_error(StatusCode::Overflow, {"pad", "300", "uint8"},
                [&] { pad(x, 1, {.constant_values = 300}); });
    check_error(invalid, {"pad", "(0,)"}, [] { pad(zeros(0), 1, {.mode = Wrap}); });
}

}  // namespace
}  // namespace keel::reference

#include "conformance/reference/checks.hpp"
#include "conformance/reference/trials.hpp"
#include "conformance/strict_session.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace keel::reference {
namespace {

void check_concat(const std::vector<Twin>& parts, std::size_t axis, const std::string& context) {
    std::vector<Array> actual;
    std::vector<Table> expected;
    for (const Twin& part : parts) {
        actual.push_back(part.actual);
        expected.push_back(part.expected);
    }
    check(concat(actual, static_cast<std::int64_t>(axis)), concat(expected, axis), context);
}

TEST_CASE("views and joins mean what they do in NumPy", "[manipulation][quick]") {
    const Array x = asarray({{1, 2, 3}, {4, 5, 6}});
    check(reshape(x, {-1, 2}), {int32, {3, 2}, {1, 2, 3, 4, 5, 6}});
    check(transpose(x), {int32, {3, 2}, {1, 4, 2, 5, 3, 6}});
    check(reshape(transpose(x), 6), {int32, 6, {1, 4, 2, 5, 3, 6}});
    check(flip(x), {int32, {2, 3}, {6, 5, 4, 3, 2, 1}});
    check(flip(x, -1), {int32, {2, 3}, {3, 2, 1, 6, 5, 4}});
    check(broadcast_to(x(0), {2, 3}), {int32, {2, 3}, {1, 2, 3, 1, 2, 3}});
    check(keel::concat({x, x(slice(1))}), {int32, {3, 3}, {1, 2, 3, 4, 5, 6, 1, 2, 3}});
    check(keel::concat({x, x(slice(), slice(1))}, -1), {int32, {2, 4}, {1, 2, 3, 1, 4, 5, 6, 4}});
    check(stack({x(1), x(0)}), {int32, {2, 3}, {4, 5, 6, 1, 2, 3}});
    check(stack({x(1), x(0)}, -1), {int32, {3, 2}, {4, 1, 5, 2, 6, 3}});
}

TEST_CASE("reshape keeps the row-major order of every layout", "[manipulation]") {
    Random random(1);
    const std::vector<Shape> shapes{72,     {12, 6},    {4, 18},         {6, 12},
                                    {9, 8}, {1, 72, 1}, {2, 2, 3, 2, 3}, highest_rank_shape()};
    for (const Layout layout : all_layouts) {
        for (const Shape& shape : shapes) {
            const Twin x = sample(random, float32, {4, 3, 6}, Values::Spread, layout);
            const Table expected = reshape(x.expected, shape);
            check(flip(reshape(x.actual, shape), 0), flip(expected, 0), words(name(layout)));
            check(reshape(x.actual, shape), expected, words(name(layout)));
        }
    }
}

TEST_CASE("a pending broadcast can be reshaped across its axes", "[manipulation]") {
    const Array grid = asarray({10, 20}, {2, 1}) + asarray({1, 2, 3});
    check(transpose(reshape(grid, {3, 2})), {int32, {2, 3}, {11, 13, 22, 12, 21, 23}});
}

TEST_CASE("reshape takes 0-d and empty arrays", "[manipulation]") {
    check(reshape(asarray(7), {1, -1}), {int32, {1, 1}, {7}});
    check(reshape(asarray({7}), {}), {int32, {}, {7}});
    check(reshape(zeros({2, 0}), {0, 5}), {float64, {0, 5}});
    check(reshape(zeros({2, 0}), {-1, 5}), {float64, {0, 5}});
}

TEST_CASE("axes can be put in any order", "[manipulation]") {
    Random random(2);
    for (const Layout layout : all_layouts) {
        const Twin x = sample(random, int32, {2, 3, 4, 5}, Values::Spread, layout);
        check(transpose(x.actual), permute_dims(x.expected, {3, 2, 1, 0}));
        check(transpose(x.actual, {-1, 0, -2, 1}), permute_dims(x.expected, {3, 0, 2, 1}));
        check(matrix_transpose(x.actual), permute_dims(x.expected, {0, 1, 3, 2}));
        Dims axes = all_axes(4);
        do {
            check(permute_dims(x.actual, axes), permute_dims(x.expected, axes),
                  words(name(layout), axes));
        } while (std::next_permutation(axes.begin(), axes.end()));
    }
    check(transpose(asarray(7)), {int32, {}, {7}});
    check(transpose(zeros({0, 2})), {float64, {2, 0}});
}

TEST_CASE("flip reverses the chosen axes of every layout", "[manipulation]") {
    Random random(3);
    for (const Layout layout : all_layouts) {
        const Twin x = sample(random, uint8, {3, 4, 35}, Values::Spread, layout);
        for (const Dims& axes : {Dims(), Dims(0), Dims(2), Dims(2, 0), Dims(0, 1, 2)}) {
            check(flip(x.actual, axes), flip(x.expected, axes), words(name(layout), axes));
        }
    }
    check(flip(asarray(7)), {int32, {}, {7}});
    check(flip(zeros({0, 2})), {float64, {0, 2}});
}

TEST_CASE("broadcast_to repeats along new axes and those of size 1", "[manipulation]") {
    Random random(4);
    for (const Layout layout : all_layouts) {
        const Twin x = sample(random, float64, {3, 1, 5}, Values::Spread, layout);
        for (const Shape& shape : {Shape(3, 1, 5), Shape(2, 3, 4, 5), Shape(3, 0, 5)}) {
            check(broadcast_to(x.actual, shape), broadcast_to(x.expected, shape),
                  words(name(layout)));
        }
    }
}

TEST_CASE("expand_dims and squeeze add and remove axes of size 1", "[manipulation]") {
    const Array x = upload(counting(int32, {2, 3}));
    check(expand_dims(x), counting(int32, {1, 2, 3}));
    check(expand_dims(x, -1), counting(int32, {2, 3, 1}));
    check(expand_dims(x, {3, 1}), counting(int32, {2, 1, 3, 1}));
    check(expand_dims(x, {0, -2}), counting(int32, {1, 2, 1, 3}));
    const Array padded = reshape(x, {1, 2, 1, 3, 1});
    check(squeeze(padded), counting(int32, {2, 3}));
    check(squeeze(padded, 2), counting(int32, {1, 2, 3, 1}));
    check(squeeze(padded, {-1, 0}), counting(int32, {2, 1, 3}));
    check(squeeze(ones({1, 1})), {float64, {}, {1}});
    check(squeeze(ones({1, 0})), {float64, 0});
}

TEST_CASE("concat joins parts of any layout and length along each axis", "[manipulation]") {
    Random random(5);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        std::vector<Twin> parts;
        for (const Layout layout : all_layouts) {
            Shape shape{3, 4, 5};
            shape[axis] = std::array{2, 0, 1, 17}.at(parts.size() % 4);
            parts.push_back(sample(random, float32, shape, Values::Spread, layout));
            check_concat(parts, axis, words(parts.size(), "parts along", axis));
        }
    }
    const Twin deep = twin(counting(int8, highest_rank_shape()));
    check_concat({deep, deep}, 20, "rank 32");
    check_concat(std::vector(2, twin({int8, {0, 2}})), 1, "empty");
}

TEST_CASE("concat and stack promote their parts", "[manipulation]") {
    for (const DType left : all_dtypes) {
        for (const DType right : {left, int8, uint32, float32}) {
            check_concat({twin(edge_values(left)), twin(edge_values(right))}, 0,
                         words(left, right));
        }
    }
    check(keel::concat({ones(1, int8), ones(0, float32)}), {float32, 1, {1}});
    check(stack({asarray(true), asarray(2.5F)}), {float32, 2, {1, 2.5}});
}

TEST_CASE("stack takes more parts than a kernel has arguments", "[manipulation]") {
    const Array x = upload(counting(int32, 2));
    std::vector<Array> rows;
    rows.reserve(500);
    for (int i = 0; i < 500; ++i) rows.push_back(x + 2 * i);
    check(stack(rows), counting(int32, {500, 2}));
    check(stack(rows, 1), permute_dims(counting(int32, {500, 2}), {1, 0}));
}

TEST_CASE("concat joins parts that threads share", "[manipulation][large]") {
    Random random(6);
    const Twin a = sample(random, float32, {301, 301}, Values::Spread, Layout::Transposed);
    const Twin b = sample(random, int16, {301, 301}, Values::Spread, Layout::Pending);
    check_concat({a, b, a}, 0, "rows");
    check_concat({a, b, a}, 1, "columns");
}

TEST_CASE("a view that cannot exist is an error that names the function", "[manipulation]") {
    constexpr std::int64_t huge = std::int64_t{1} << 32;
    const Array x = zeros({2, 3});
    check_error(invalid, {"reshape", "(2, 3)", "(4, 2)"}, [&] { reshape(x, {4, 2}); });
    check_error(invalid, {"reshape", "(2, 3)", "(4, -1)"}, [&] { reshape(x, {4, -1}); });
    check_error(invalid, {"reshape", "(-1, -1)"}, [&] { reshape(x, {-1, -1}); });
    check_error(invalid, {"reshape", "(-2, -3)"}, [&] { reshape(x, {-2, -3}); });
    check_error(invalid, {"reshape", "(0, -1)"}, [] { reshape(zeros(0), {0, -1}); });
    check_error(invalid, {"reshape"}, [] { reshape(zeros(0), {huge, huge}); });
    check_error(invalid, {"reshape", "32"}, [] { reshape(zeros(1), Shape::filled(33, 1)); });
    check_error(invalid, {"permute_dims"}, [&] { permute_dims(x, {0, 0}); });
    check_error(invalid, {"permute_dims"}, [&] { permute_dims(x, 0); });
    check_error(invalid_axis, {"permute_dims", "axis 2", "2 axes"},
                [&] { permute_dims(x, {0, 2}); });
    check_error(invalid, {"transpose"}, [&] { transpose(x, {1, -1}); });
    check_error(invalid, {"matrix_transpose", "(3,)"}, [] { matrix_transpose(zeros(3)); });
    check_error(invalid, {"broadcast_to", "(2, 3)", "(2, 4)"}, [&] { broadcast_to(x, {2, 4}); });
    check_error(invalid, {"broadcast_to", "(2, 3)", "(1, 3)"}, [&] { broadcast_to(x, {1, 3}); });
    check_error(invalid, {"broadcast_to", "(2, 3)", "(3,)"}, [&] { broadcast_to(x, 3); });
    check_error(invalid, {"broadcast_to"}, [&] { broadcast_to(x, {-1, 2, 3}); });
    check_error(invalid, {"broadcast_to"}, [&] { broadcast_to(x, {huge, huge, 2, 3}); });
    check_error(invalid_axis, {"expand_dims"}, [&] { expand_dims(x, 3); });
    check_error(invalid, {"expand_dims"}, [&] { expand_dims(x, {0, 0}); });
    check_error(invalid, {"expand_dims", "32"}, [] { expand_dims(zeros(highest_rank_shape())); });
    check_error(invalid, {"squeeze", "(2, 3)"}, [&] { squeeze(x, 0); });
    check_error(invalid_axis, {"squeeze", "axis -3", "2 axes"}, [&] { squeeze(x, -3); });
    check_error(invalid_axis, {"flip", "axis 2", "2 axes"}, [&] { flip(x, 2); });
    check_error(invalid, {"flip"}, [&] { flip(x, {0, -2}); });
}

TEST_CASE("parts that do not join are an error that names their shapes", "[manipulation]") {
    const Array x = zeros({2, 3});
    const Array vast = zeros(std::int64_t{1} << 58, int8);
    check_error(invalid, {"concat", "(2, 3)", "(2, 4)"}, [&] { keel::concat({x, zeros({2, 4})}); });
    check_error(invalid, {"concat", "(2, 3)", "(3,)"}, [&] { keel::concat({x, zeros(3)}); });
    check_error(invalid_axis, {"concat", "axis 2", "2 axes"}, [&] { keel::concat({x, x}, 2); });
    check_error(invalid_axis, {"concat", "axis 0"}, [] { keel::concat({zeros({}), zeros({})}); });
    check_error(invalid, {"concat"}, [] { keel::concat({}); });
    check_error(invalid, {"concat"}, [&] { concat(std::vector(64, vast)); });
    check_error(invalid, {"stack", "(2, 3)", "(1, 3)"}, [&] { stack({x, zeros({1, 3})}); });
    check_error(invalid_axis, {"stack"}, [&] { stack({x, x}, -4); });
    check_error(invalid, {"stack"}, [] { stack({}); });
    check_error(invalid, {"stack", "32"}, [] { stack({zeros(highest_rank_shape())}); });
}

TEST_CASE("ravel, swapaxes and moveaxis take every dtype and layout", "[manipulation][sampled]") {
    Random random(7);
    for (const Trial& trial : trials(every_dtype, "axes")) {
        const Twin x = sample(random, trial.dtype, {2, 3, 4, 5}, Values::Edges, trial.layout);
        const std::string context = words(trial);
        check(ravel(x.actual), reshape(x.expected, 120), context);
        check(swapaxes(x.actual, 0, -2), permute_dims(x.expected, {2, 1, 0, 3}), context);
        check(swapaxes(x.actual, 1, 1), x.expected, context);
        check(moveaxis(x.actual, 0, -1), permute_dims(x.expected, {1, 2, 3, 0}), context);
        check(moveaxis(x.actual, {-1, 0}, {1, 2}), permute_dims(x.expected, {1, 3, 0, 2}), context);
        check(moveaxis(x.actual, {0, 1}, {3, 2}), permute_dims(x.expected, {2, 3, 1, 0}), context);
    }
    check(ravel(asarray(7)), {int32, 1, {7}});
    check(ravel(zeros({2, 0})), {float64, 0});
    check(swapaxes(zeros({2, 0}), 0, 1), {float64, {0, 2}});
    check(moveaxis(zeros({2, 0, 3}), 2, 0), {float64, {3, 2, 0}});
    check(moveaxis(asarray(7), {}, {}), {int32, {}, {7}});
}

TEST_CASE("arrays and shapes broadcast together", "[manipulation][sampled]") {
    CHECK(keel::broadcast_shapes({}) == Shape());
    CHECK(keel::broadcast_shapes({Shape(2, 0)}) == Shape(2, 0));
    CHECK(keel::broadcast_shapes({{5, 1, 1}, {3, 1}, {}, 4}) == Shape(5, 3, 4));
    CHECK(keel::broadcast_shapes({{2, 1}, 0}) == Shape(2, 0));
    CHECK(broadcast_arrays({}).empty());
    Random random(8);
    for (const Trial& trial : trials(every_dtype, "broadcast_arrays")) {
        const Twin x = sample(random, trial.dtype, {3, 1, 5}, Values::Edges, trial.layout);
        const Twin y = twin(counting(int8, {2, 1}));
        const std::vector<Array> all = broadcast_arrays({x.actual, y.actual, asarray(true)});
        REQUIRE(all.size() == 3);
        check(all[0], broadcast_to(x.expected, {3, 2, 5}), words(trial));
        check(all[1], broadcast_to(y.expected, {3, 2, 5}));
        check(all[2], filled(bool_, {3, 2, 5}, 1));
    }
    check(broadcast_arrays({zeros(0), ones({2, 1})}).at(1), {float64, {2, 0}});
}

/// Checks that part `i` is `x[:, cuts[i]]`.
void check_parts(const std::vector<Array>& parts, const Table& x, const Subscript& cuts) {
    REQUIRE(parts.size() == cuts.size());
    for (std::size_t i = 0; i < parts.size(); ++i) {
        check(parts[i], at(x, {slice(), cuts[i]}), words("part", i));
    }
}

TEST_CASE("unstack and split cut an axis as NumPy does", "[manipulation][sampled]") {
    Random random(9);
    for (const Trial& trial : trials(every_dtype, "split")) {
        INFO(trial);
        const Twin x = sample(random, trial.dtype, {3, 6, 5}, Values::Edges, trial.layout);
        check_parts(unstack(x.actual, -2), x.expected, {0, 1, 2, 3, 4, 5});
        check_parts(split(x.actual, 3, 1), x.expected, {slice(2), slice(2, 4), slice(4, 6)});
        check_parts(split(x.actual, 1, 1), x.expected, {slice()});
        check_parts(split(x.actual, {4}, 1), x.expected, {slice(4), slice(4, 6)});
        check_parts(split(x.actual, std::vector<std::int64_t>(), 1), x.expected, {slice()});
        check_parts(split(x.actual, {-2, 1, 9}, -2), x.expected,
                    {slice(4), slice(0), slice(1, 6), slice(0)});
    }
    check(unstack(asarray({4, 5})).at(1), {int32, {}, {5}});
    check(split(asarray({4, 5}), 2).at(1), {int32, 1, {5}});
    CHECK(unstack(zeros({0, 2})).empty());
    check_parts(split(zeros({2, 0}), 2, 1), {float64, {2, 0}}, {slice(), slice()});
}

Table windows(Table x, const Shape& window, const Dims& axes) {
    for (std::size_t i = 0; i < axes.size(); ++i) {
        Subscript subscript(x.shape.size(), slice());
        subscript.emplace_back(newaxis);
        std::vector<Table> shifted;
        shifted.reserve(window[i]);
        for (std::int64_t k = 0; k < window[i]; ++k) {
            subscript.at(axes[i]) = slice(k, x.shape[axes[i]] - window[i] + 1 + k);
            shifted.push_back(at(x, subscript));
        }
        x = concat(shifted, x.shape.size());
    }
    return x;
}

TEST_CASE("sliding_window_view gives every window", "[manipulation][sampled]") {
    check(sliding_window_view(asarray({1, 2, 3, 4}), 3), {int32, {2, 3}, {1, 2, 3, 2, 3, 4}});
    check(sum(sliding_window_view(arange(5), 2), -1), {int64, 4, {1, 3, 5, 7}});
    check(sliding_window_view(zeros({0, 4}), 2, 1), {float64, {0, 3, 2}});
    check(sliding_window_view(asarray(7), {}), {int32, {}, {7}});
    Random random(10);
    for (const Trial& trial : trials(every_dtype, "sliding_window_view")) {
        const Twin x = sample(random, trial.dtype, {5, 7}, Values::Edges, trial.layout);
        const std::string context = words(trial);
        check(sliding_window_view(x.actual, {2, 3}), windows(x.expected, {2, 3}, {0, 1}), context);
        check(sliding_window_view(x.actual, 7, -1), windows(x.expected, 7, 1), context);
        check(sliding_window_view(x.actual, {3, 2}, {1, 0}), windows(x.expected, {3, 2}, {1, 0}),
              context);
    }
}

TEST_CASE("a write to one window changes no other", "[manipulation]") {
    Array pairs = sliding_window_view(asarray({1, 2, 3, 4}), 2);
    pairs.at(0, 1) = 9;
    check(pairs, {int32, {3, 2}, {1, 9, 2, 3, 3, 4}});
}

TEST_CASE("views of stored elements take no memory and no launch", "[manipulation]") {
    const Session session = strict_session();
    const Array x = upload(counting(float32, {6, 8}), session);
    const Stats before = session.stats();
    eval({ravel(x), swapaxes(x, 0, 1), moveaxis(x, 0, 1), sliding_window_view(x, {2, 3}),
          unstack(x, 1).at(3), split(x, 2).at(1), broadcast_arrays({x, x(0)}).at(1)});
    CHECK(session.stats().allocations == before.allocations);
    CHECK(session.stats().launches == before.launches);
}

TEST_CASE("concat without an axis joins the flattened arrays", "[manipulation]") {
    check(keel::concat({transpose(asarray({{1, 2}, {3, 4}})), zeros({0, 3}, int8), asarray(7)}, {}),
          {int32, 5, {1, 3, 2, 4, 7}});
}

TEST_CASE("axes that cannot be moved, cut or slid along are an error", "[manipulation]") {
    const Array x = zeros({2, 3});
    check_error(invalid_axis, {"swapaxes", "axis 2"}, [&] { swapaxes(x, 0, 2); });
    check_error(invalid_axis, {"moveaxis", "axis -3"}, [&] { moveaxis(x, -3, 0); });
    check_error(invalid_axis, {"moveaxis", "axis 2"}, [&] { moveaxis(x, 0, 2); });
    check_error(invalid, {"moveaxis"}, [&] { moveaxis(x, {0, 1}, 0); });
    check_error(invalid, {"moveaxis"}, [&] { moveaxis(x, {0, -2}, {0, 1}); });
    check_error(invalid, {"moveaxis"}, [&] { moveaxis(x, {0, 1}, {1, 1}); });
    check_error(invalid, {"broadcast_shapes", "(2, 3)", "(4,)"},
                [] { keel::broadcast_shapes({{2, 3}, 4}); });
    check_error(invalid, {"broadcast_shapes", "-1"}, [] { keel::broadcast_shapes({{-1, 3}, 3}); });
    check_error(invalid, {"broadcast_arrays", "(2, 3)", "(4,)"},
                [&] { broadcast_arrays({x, zeros(4)}); });
    check_error(invalid_axis, {"unstack", "axis 0"}, [] { unstack(zeros({})); });
    check_error(invalid_axis, {"split", "axis 2"}, [&] { split(x, 1, 2); });
    check_error(invalid_axis, {"split", "axis 2"}, [&] { split(x, {1}, 2); });
    check_error(invalid, {"split", "3", "2"}, [&] { split(x, 2, 1); });
    check_error(invalid, {"split", "0"}, [&] { split(x, 0); });
    check_error(invalid, {"split", "-1"}, [&] { split(x, -1); });
    check_error(invalid, {"sliding_window_view", "4", "3"}, [&] { sliding_window_view(x, 4, 1); });
    check_error(invalid, {"sliding_window_view", "-1"}, [&] { sliding_window_view(x, -1, 1); });
    check_error(invalid, {"sliding_window_view", "(2,)"}, [&] { sliding_window_view(x, 2); });
    check_error(invalid_axis, {"sliding_window_view", "axis 2"},
                [&] { sliding_window_view(x, 1, 2); });
    check_error(invalid, {"sliding_window_view", "32"},
                [] { sliding_window_view(zeros(highest_rank_shape()), 1, 0); });
    check_error(invalid, {"ravel"}, [] { ravel(Array()); });
}

}  // namespace
}  // namespace keel::reference

#include "conformance/reference/checks.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

namespace keel::reference {
namespace {

void check_layouts(Random& random, DType dtype, const Shape& shape, Layout left, Layout right) {
    check_function(function(dtype == bool_ ? "bitwise_xor" : "subtract"),
                   {sample(random, dtype, shape, Values::Spread, left),
                    sample(random, dtype, shape, Values::Spread, right)},
                   words(name(left), "and", name(right)));
}

void check_copy(Random& random, DType dtype, const Shape& shape, Layout layout) {
    const Twin x = sample(random, dtype, shape, Values::Spread, layout);
    check(x.actual, x.expected, words(name(layout)));
}

/// Operands of three widths, so that the steps of one kernel use vectors of different lengths.
void check_mixed_chain(Random& random, const Shape& shape, Layout layout) {
    const Twin a = sample(random, float32, shape, Values::Spread, layout);
    const Twin b = sample(random, int8, shape, Values::Spread);
    const Twin c = sample(random, float64, shape, Values::Spread);
    const Table product = evaluate(function("multiply"), {a.expected, b.expected}).value();
    const Table mask = evaluate(function("less"), {product, c.expected}).value();
    check(where(a.actual * b.actual < c.actual, a.actual, c.actual),
          where(mask, a.expected, c.expected).value(), words(name(layout)));
}

TEST_CASE("an element-wise function reads every layout", "[layout][quick]") {
    Random random(1);
    for (const Layout layout : all_layouts) {
        check_layouts(random, float32, {17, 19}, layout, Layout::Dense);
        check_layouts(random, int64, {9, 10}, Layout::Dense, layout);
    }
}

TEST_CASE("operands may differ in layout", "[layout]") {
    Random random(2);
    for (const Layout left : all_layouts) {
        for (const Layout right : all_layouts) {
            check_layouts(random, float32, {3, 5, 7}, left, right);
            check_layouts(random, int16, {18, 35}, left, right);
        }
    }
}

TEST_CASE("every function gives the same bits on a view as on its copy", "[layout]") {
    Random random(3);
    for (const Function& function : functions()) {
        const bool on_bits = function.domain == Domain::Bits || function.domain == Domain::Shift;
        for (const Layout layout : {Layout::Reversed, Layout::Transposed, Layout::SameColumns}) {
            const Twin x =
                sample(random, on_bits ? int32 : float32, {5, 21}, Values::Spread, layout);
            const Array copy = upload(x.expected);
            check(function({x.actual, x.actual, x.actual}), download(function({copy, copy, copy})),
                  words(function.name, name(layout)));
        }
    }
}

TEST_CASE("every function takes empty and 0-d arrays", "[layout]") {
    Random random(4);
    for (const Function& function : functions()) {
        for (const Shape& shape : {Shape(), Shape(0), Shape(3, 0, 2)}) {
            const DType dtype = function.domain == Domain::Floating ? float64 : int32;
            const Twin x = sample(random, dtype, shape, Values::Small);
            check_function(function, std::vector<Twin>(function.arity(), x));
        }
    }
}

TEST_CASE("a view of any dtype, layout and shape reads as its elements", "[layout]") {
    Random random(5);
    const std::vector<Shape> shapes{{},
                                    0,
                                    1,
                                    {0, 3},
                                    {3, 0},
                                    {1, 1, 1},
                                    {1, 9},
                                    {9, 1},
                                    {8, 8},
                                    {33, 17},
                                    {2, 9, 17},
                                    {2, 3, 2, 3, 2, 3, 2},
                                    highest_rank_shape()};
    for (const DType dtype : all_dtypes) {
        for (const Layout layout : all_layouts) {
            for (const Shape& shape : shapes) check_copy(random, dtype, shape, layout);
        }
    }
}

TEST_CASE("operands are broadcast against each other", "[layout]") {
    Random random(6);
    Shape alternate = highest_rank_shape();
    std::swap(alternate[7], alternate[8]);
    const std::vector<std::pair<Shape, Shape>> pairs{{{}, 5},
                                                     {1, 5},
                                                     {{4, 1}, 5},
                                                     {{4, 5}, {4, 1}},
                                                     {{1, 1, 1}, {}},
                                                     {{2, 1, 4}, {3, 1}},
                                                     {{2, 1, 3, 1}, {4, 1, 5}},
                                                     {{0, 1}, 3},
                                                     {1, 0},
                                                     {{300, 2}, 2},
                                                     {{2, 300}, {2, 1}},
                                                     {highest_rank_shape(), alternate}};
    for (const auto& [left, right] : pairs) {
        const Twin a = sample(random, float64, left, Values::Spread);
        const Twin b = sample(random, float64, right, Values::Spread);
        check_function(function("subtract"), {a, b});
        check_function(function("subtract"), {b, a});
    }
}

TEST_CASE("every length up to two vectors of bytes is handled to its end", "[layout]") {
    Random random(7);
    for (std::int64_t size = 0; size <= 130; ++size) {
        for (const DType dtype : {bool_, uint8, int16, float32, float64}) {
            check_layouts(random, dtype, size, Layout::Dense, Layout::Offset);
        }
        check_mixed_chain(random, size, Layout::Reversed);
    }
}

TEST_CASE("lengths around a tile's are handled to their end", "[layout]") {
    Random random(8);
    for (const std::int64_t tile : {256, 512, 1024, 2048}) {
        for (const std::int64_t size : {tile - 1, tile, tile + 1}) {
            for (const Layout layout : all_layouts) check_mixed_chain(random, size, layout);
        }
    }
}

TEST_CASE("short rows and long rows are walked in every layout", "[layout]") {
    Random random(9);
    const std::vector<Shape> shapes{{700, 2}, {345, 3}, {130, 15}, {65, 16},  {40, 33},
                                    {17, 65}, {5, 255}, {3, 1025}, {2, 2049}, {11, 13, 9}};
    for (const Shape& shape : shapes) {
        for (const Layout layout : all_layouts) check_mixed_chain(random, shape, layout);
    }
}

TEST_CASE("work that is split over threads has no gaps", "[layout][large]") {
    Random random(10);
    for (const std::int64_t size : {16'383, 16'385, 32'768, 65'537, 131'071, 262'145}) {
        check_mixed_chain(random, size, Layout::Offset);
    }
    for (const Shape& shape : {Shape(44'001, 3), Shape(3, 44'001), Shape(37, 61, 67)}) {
        for (const Layout layout : all_layouts) {
            check_layouts(random, float32, shape, layout, Layout::Dense);
        }
    }
}

TEST_CASE("large transposes are right for each element size", "[layout][large]") {
    Random random(11);
    for (const DType dtype : {uint8, int16, float32, int64}) {
        for (const Shape& shape : {Shape(256, 256), Shape(517, 263), Shape(67, 5, 259)}) {
            check_copy(random, dtype, shape, Layout::Transposed);
        }
    }
}

TEST_CASE("the further functions take views, and empty and 0-d arrays", "[layout][sampled]") {
    Random random(12);
    for (const Function& function : further_functions()) {
        std::vector<Layout> layouts(all_layouts.begin(), all_layouts.end());
        if (is_sampling()) layouts = {random.pick(all_layouts)};
        for (const Layout layout : layouts) {
            const Twin x = sample(random, float32, {5, 21}, Values::Spread, layout);
            check_function(function, std::vector<Twin>(function.arity(), x), words(name(layout)));
        }
        for (const Shape& shape : {Shape(), Shape(3, 0, 2)}) {
            if (is_sampling() && shape.empty()) continue;
            const Twin x = sample(random, float64, shape, Values::Spread);
            check_function(function, std::vector<Twin>(function.arity(), x));
        }
    }
}

TEST_CASE("halves and complex numbers are read in every layout", "[layout][sampled]") {
    Random random(13);
    for (const Layout layout : all_layouts) {
        for (const DType dtype : sampled(lowered_dtypes, name(layout))) {
            check_copy(random, dtype, {9, 17}, layout);
            check_layouts(random, dtype, {9, 17}, layout, Layout::Dense);
            if (!is_sampling()) check_copy(random, dtype, highest_rank_shape(), layout);
        }
    }
}

TEST_CASE("halves and complex numbers are handled to the end of a vector or tile",
          "[layout][tiling]") {
    Random random(14);
    for (const DType dtype : {float16, complex64, complex128}) {
        for (const std::int64_t size : {1, 7, 8, 33, 257, 1025}) {
            check_layouts(random, dtype, size, Layout::Dense, Layout::Offset);
        }
        check_layouts(random, dtype, {33, 31}, Layout::Transposed, Layout::Reversed);
    }
}

TEST_CASE("halves and complex numbers are split over threads without gaps", "[layout][large]") {
    Random random(15);
    for (const DType dtype : {bfloat16, complex128}) {
        check_layouts(random, dtype, 65'537, Layout::Offset, Layout::Dense);
        check_copy(random, dtype, {517, 263}, Layout::Transposed);
    }
}

}  // namespace
}  // namespace keel::reference

#include "conformance/reference/checks.hpp"
#include "conformance/reference/reductions.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <cstdint>
#include <vector>

namespace keel::reference {
namespace {

using Family = Reduction::Family;

/// Inputs on which the order of a reduction matters little, and a missed element shows.
Values telling_values(const Reduction& reduction) {
    if (reduction.name == "prod") return Values::NearOne;
    return reduction.family == Family::Extreme ? Values::Spread : Values::Small;
}

/// Sums are of small integers here, and so exact. Their rounding has tests of its own.
Tolerance tolerance_for(const Reduction& reduction) {
    const bool rounds =
        reduction.name == "prod" || reduction.name == "var" || reduction.name == "std";
    return {.any_zero = true, .epsilons = rounds ? 64 : 0};
}

void check_reduction(const Reduction& reduction, const Twin& x, const Dims& axes, bool keepdims,
                     std::string_view context = {}) {
    check_outcome([&] { return reduction.tested(x.actual, axes, keepdims); },
                  reduce(reduction, x.expected, axes, keepdims), reduction.name,
                  words("of", x.expected.dtype, x.expected.shape, "over", axes, context),
                  tolerance_for(reduction));
}

std::vector<Dims> subsets_of_axes(std::size_t rank) {
    std::vector<Dims> subsets{Dims()};
    for (const std::int64_t axis : all_axes(rank)) {
        for (Dims subset : std::vector(subsets)) {
            subset.push_back(axis);
            subsets.push_back(subset);
        }
    }
    return subsets;
}

void check_shapes(const std::vector<Shape>& shapes, const std::vector<Layout>& layouts) {
    Random random(1);
    for (const Shape& shape : shapes) {
        for (const Layout layout : layouts) {
            const Twin ties = sample(random, float32, shape, Values::Small, layout);
            const Twin spread = sample(random, int16, shape, Values::Spread, layout);
            for (const Dims& axes : subsets_of_axes(shape.size())) {
                if (axes.empty()) continue;
                check_reduction(reduction("sum"), ties, axes, false, name(layout));
                check_reduction(reduction("argmax"), ties, axes, false, name(layout));
                check_reduction(reduction("min"), spread, axes, false, name(layout));
                check_reduction(reduction("argmin"), spread, axes, false, name(layout));
            }
        }
    }
}

TEST_CASE("every reduction matches a plain loop along rows, columns and both",
          "[reduction][quick]") {
    Random random(2);
    for (const Reduction& reduction : reductions()) {
        for (const DType dtype : {int32, float32}) {
            const Twin x = sample(random, dtype, {5, 37}, telling_values(reduction));
            for (const Dims& axes : {Dims(0), Dims(1), Dims(0, 1)}) {
                check_reduction(reduction, x, axes, false);
            }
        }
    }
}

TEST_CASE("every reduction takes every dtype", "[reduction]") {
    Random random(3);
    for (const Reduction& reduction : reductions()) {
        for (const DType dtype : all_dtypes) {
            const Twin x = sample(random, dtype, {3, 70}, telling_values(reduction));
            const Twin edges = sample(random, dtype, {40, 3}, Values::Edges);
            const bool rounds = reduction.family == Family::Statistic ||
                                (reduction.family == Family::Total && is_float(dtype));
            for (const Dims& axes : {Dims(0), Dims(1), Dims(0, 1)}) {
                check_reduction(reduction, x, axes, false);
                if (!rounds) check_reduction(reduction, edges, axes, false, "on edge values");
            }
        }
    }
}

TEST_CASE("every reduction takes every subset of the axes of every layout", "[reduction]") {
    Random random(4);
    for (const Reduction& reduction : reductions()) {
        for (const Layout layout : all_layouts) {
            for (const Dims& axes : subsets_of_axes(4)) {
                const Twin x =
                    sample(random, float64, {3, 2, 4, 5}, telling_values(reduction), layout);
                check_reduction(reduction, x, axes, random.percent(50), name(layout));
            }
        }
    }
}

TEST_CASE("axes may be left out, negative or in any order", "[reduction]") {
    Random random(5);
    for (const Reduction& reduction : reductions()) {
        const Twin x = sample(random, int32, {3, 4, 5}, telling_values(reduction));
        const auto check_axes = [&](const Axes& axes, const Dims& meaning, bool keepdims) {
            check(reduction.tested(x.actual, axes, keepdims),
                  reduce(reduction, x.expected, meaning, keepdims), words(reduction.name, meaning),
                  tolerance_for(reduction));
        };
        check_axes({}, {0, 1, 2}, false);
        check_axes({}, {0, 1, 2}, true);
        check_axes(-2, 1, true);
        check_axes({-1, 0}, {0, 2}, false);
    }
}

TEST_CASE("every reduction takes 0-d, single-element and rank-32 arrays", "[reduction]") {
    Random random(6);
    for (const Reduction& reduction : reductions()) {
        const Values values = telling_values(reduction);
        const Twin single = sample(random, int8, {}, values);
        check(reduction.tested(single.actual, {}, true), reduce(reduction, single.expected, {}));
        check_reduction(reduction, sample(random, float32, {3, 1}, values), 1, false);
        const Twin deep = sample(random, float32, highest_rank_shape(), values, Layout::Transposed);
        check_reduction(reduction, deep, {0, 5, 16, 31}, true);
        check_reduction(reduction, deep, all_axes(max_ndim), false);
    }
}

TEST_CASE("reducing no elements gives the identity, NaN or an error", "[reduction]") {
    for (const Reduction& reduction : reductions()) {
        for (const DType dtype : {bool_, int32, float32}) {
            const Twin x = twin({dtype, {0, 3}});
            check_reduction(reduction, x, 1, false);
            for (const Dims& axes : {Dims(0), Dims(0, 1)}) {
                if (reduction.needs_elements()) {
                    check_error(StatusCode::InvalidArgument, {reduction.name, "(0, 3)"},
                                [&] { reduction.tested(x.actual, axes, false); });
                } else {
                    check_reduction(reduction, x, axes, true);
                }
            }
        }
    }
}

TEST_CASE("one odd element is found wherever it lies", "[reduction]") {
    // Row i has it at place i. Those after it repeat it, where the first must win.
    constexpr std::size_t size = 67;
    for (const Number odd : {nan, Number{0}, inf}) {
        Table lone = filled(float32, {size, size}, 1);
        Table repeated = lone;
        for (std::size_t i = 0; i < size; ++i) {
            lone.values[i * size + i] = odd;
            for (std::size_t j = i; j < size; ++j) repeated.values[i * size + j] = odd;
        }
        for (const Reduction& reduction : reductions()) {
            if (reduction.family == Family::Statistic) continue;
            for (const Twin& x :
                 {twin(lone), twin(repeated), twin(permute_dims(repeated, {1, 0}))}) {
                check_reduction(reduction, x, 0, false, words(odd));
                check_reduction(reduction, x, 1, false, words(odd));
            }
        }
    }
    check(any(eye(size, bool_), 0), filled(bool_, size, 1));
    check(any(eye(size, bool_), 1), filled(bool_, size, 1));
}

TEST_CASE("an extreme among zeros of both signs is the same in rows and columns", "[reduction]") {
    // Row i is -1 but for two zeros, of which the one at place i is negative.
    constexpr std::size_t size = 131;
    Table table = filled(float32, {size, size}, -1);
    for (std::size_t i = 0; i < size; ++i) {
        table.values[(i * size) + (((7 * i) + 3) % size)] = 0;
        table.values[(i * size) + i] = -Number{0};
    }
    const Array rows = twin(table).actual;
    const Array columns = twin(permute_dims(table, {1, 0})).actual;
    check(max(rows, 1), download(max(columns, 0)));
    check(min(-rows, 1), download(min(-columns, 0)));
    check(argmax(rows, 1), download(argmax(columns, 0)));
}

TEST_CASE("an extreme may be the end of the range", "[reduction]") {
    for (const DType dtype : all_dtypes) {
        const bool has_infinity = is_float(dtype);
        for (const Number end :
             {has_infinity ? -inf : lowest(dtype), has_infinity ? inf : highest(dtype)}) {
            const Twin x = twin(filled(dtype, {3, 35}, end));
            for (const Reduction& reduction : reductions()) {
                if (!reduction.needs_elements()) continue;
                check_reduction(reduction, x, 0, false);
                check_reduction(reduction, x, 1, false);
            }
        }
    }
}

TEST_CASE("sum and prod convert to the dtype that is asked for, and wrap in it", "[reduction]") {
    const Array x = asarray({100.9, 100.9, 100.9});
    check(sum(x, {}, {.dtype = int8}), {int8, {}, {44}});
    check(prod(x, {}, {.dtype = uint16, .keepdims = true}), {uint16, 1, {16960}});
    check(sum(asarray({0x1p24F, 1.0F}), {}, {.dtype = float64}), {float64, {}, {0x1p24 + 1}});
    check(sum(asarray({1, -1}), {}, {.dtype = bool_}), {bool_, {}, {1}});
    check(prod(asarray({2, 0}), {}, {.dtype = bool_}), {bool_, {}, {0}});
}

TEST_CASE("mean and var of integers do not overflow", "[reduction]") {
    const Array x = full(4, INT64_MAX);
    check(mean(x), {float64, {}, {0x1p63}});
    check(var(x), {float64, {}, {0}});
    check(var(asarray({0, 255}, uint8)), {float64, {}, {16256.25}});
}

TEST_CASE("the correction is subtracted from the count", "[reduction]") {
    const Array x = asarray({{1.0, 3.0}, {2.0, 8.0}});
    check(var(x, 1, {.correction = 1}), {float64, 2, {2, 18}});
    check(keel::std(x, 1, {.correction = 1.5, .keepdims = true}), {float64, {2, 1}, {2, 6}});
    check(var(x, 1, {.correction = 2}), {float64, 2, {nan, nan}});
    check(keel::std(x, 1, {.correction = 3}), {float64, 2, {nan, nan}});
}

TEST_CASE("a bad axis is an error that names the function, the axis and the rank", "[reduction]") {
    const Array x = zeros({2, 3});
    for (const Reduction& reduction : reductions()) {
        check_error(invalid_axis, {reduction.name, "axis 2", "2 axes"},
                    [&] { reduction.tested(x, 2, false); });
        check_error(invalid_axis, {reduction.name, "-3"},
                    [&] { reduction.tested(x, {0, -3}, false); });
        check_error(StatusCode::InvalidArgument, {reduction.name},
                    [&] { reduction.tested(x, {1, -1}, false); });
    }
}

TEST_CASE("reductions are right for narrow and wide rows, and few and many", "[reduction]") {
    check_shapes(
        {{1025, 2}, {343, 3}, {129, 8}, {65, 17}, {33, 64}, {7, 257}, {2, 1025}, {9, 11, 13}},
        {all_layouts.begin(), all_layouts.end()});
}

TEST_CASE("reductions are right when threads share them", "[reduction][large]") {
    check_shapes({16'385, 262'147, {44'001, 3}, {3, 44'001}, {367, 359}, {37, 61, 59}},
                 {Layout::Offset, Layout::Transposed});
}

}  // namespace
}  // namespace keel::reference

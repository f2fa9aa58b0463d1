#include "conformance/reference/checks.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

namespace keel::reference {
namespace {

/// Each operand along an axis of its own, so that broadcasting forms every combination.
std::vector<Twin> edge_combinations(const std::vector<DType>& dtypes) {
    std::vector<Twin> operands;
    for (const DType dtype : dtypes) {
        Shape shape = Shape::filled(operands.size() + 1, 1);
        shape[0] = edge_values(dtype).shape[0];
        operands.push_back(twin(reshape(edge_values(dtype), shape)));
    }
    return operands;
}

std::vector<Twin> dense_edge_combinations(const std::vector<DType>& dtypes) {
    std::vector<Twin> operands = edge_combinations(dtypes);
    Shape shape;
    for (const Twin& x : operands) shape = broadcast_shapes(shape, x.expected.shape);
    for (Twin& x : operands) x = twin(broadcast_to(x.expected, shape));
    return operands;
}

std::vector<Twin> samples(Random& random, const Function& function, DType dtype, const Shape& shape,
                          Values values) {
    std::vector<Twin> operands;
    while (operands.size() < function.arity()) {
        operands.push_back(sample(random, dtype, shape, values));
    }
    return operands;
}

/// Combinations of edge values, and then ordinary values, for one kernel to compute.
std::vector<Twin> edges_and_samples(Random& random, const Function& function, DType dtype) {
    const bool takes_all = function.arity() == 1 || (function.arity() == 2 && !is_sampling());
    std::vector<Twin> operands = takes_all
                                     ? dense_edge_combinations(std::vector(function.arity(), dtype))
                                     : samples(random, function, dtype, 200, Values::Edges);
    for (Twin& x : operands) {
        x = twin(concat({reshape(x.expected, count(x.expected.shape)),
                         random_table(random, dtype, 67, Values::Spread)},
                        0));
    }
    return operands;
}

TEST_CASE("every element-wise function matches a plain loop", "[elementwise][quick]") {
    Random random(1);
    for (const Function& function : functions()) {
        for (const DType dtype : {uint8, int32, float32, float64}) {
            check_function(function, samples(random, function, dtype, 67, Values::Spread));
        }
    }
}

TEST_CASE("every element-wise function is right on edge values of each dtype, or refuses it",
          "[elementwise]") {
    for (const DType dtype : all_dtypes) {
        const std::vector<Twin> one = edge_combinations({dtype});
        const std::vector<Twin> two = dense_edge_combinations({dtype, dtype});
        for (const Function& function : functions()) {
            if (function.arity() == 1) check_function(function, one);
            if (function.arity() == 2) check_function(function, two);
        }
    }
}

TEST_CASE("every element-wise function is right on ordinary values of each dtype",
          "[elementwise]") {
    Random random(2);
    for (const Function& function : functions()) {
        for (const DType dtype : all_dtypes) {
            check_function(function, samples(random, function, dtype, 301, Values::Spread));
            check_function(function, samples(random, function, dtype, 101, Values::Small));
        }
    }
}

TEST_CASE("the further functions are right on each real dtype", "[elementwise][sampled]") {
    Random random(6);
    for (const Function& function : further_functions()) {
        for (const DType dtype : sampled(all_dtypes, function.name)) {
            check_function(function, edges_and_samples(random, function, dtype));
        }
    }
}

TEST_CASE("every element-wise function of halves is that of float32, rounded",
          "[elementwise][half][sampled]") {
    Random random(7);
    for (const Function& function : every_function()) {
        for (const DType dtype : sampled(halves, function.name)) {
            check_function(function, edges_and_samples(random, function, dtype));
        }
    }
}

// The approximate ones have tests of their own.
TEST_CASE("exact functions are right on complex numbers, and those for real ones refuse them",
          "[elementwise][complex][sampled]") {
    Random random(8);
    for (const Function& function : every_function()) {
        for (const DType dtype : sampled(complexes, function.name)) {
            const Table one = filled(dtype, {}, 1);
            if (!evaluate(function, {one})) {
                const Array z = upload(one);
                check_error(
                    StatusCode::InvalidType, {function.name, to_string(dtype)},
                    [&] { function({z, z, z}); }, words(function.name));
            } else if (precision_of(function, {one}) == Precision::Exact) {
                check_function(function, edges_and_samples(random, function, dtype));
            }
        }
    }
}

TEST_CASE("functions of halves and complex numbers take views, and empty and 0-d arrays",
          "[elementwise][sampled]") {
    Random random(9);
    for (const Function& function : every_function()) {
        if (is_sampling() && !random.percent(10)) continue;
        for (const DType dtype : sampled(lowered_dtypes, function.name)) {
            const Table one = filled(dtype, {}, 1);
            if (!evaluate(function, {one})) continue;
            const Layout layout = all_layouts.at(1 + random.below(all_layouts.size() - 1));
            const Twin x = sample(random, dtype, {3, 7}, Values::Spread, layout);
            const auto of = [&](const Array& operand) {
                return function({operand, operand, operand});
            };
            const Table whole = download(of(upload(x.expected)));
            const std::string context = words(function.name, dtype, name(layout));
            check(of(x.actual), whole, context);
            check(of(x.actual(2, 3)), at(whole, {2, 3}), context);
            check(of(x.actual(slice(0))), {whole.dtype, {0, 7}}, context);
        }
    }
}

TEST_CASE("sigmoid and logaddexp neither overflow nor lose a small result",
          "[elementwise][sampled]") {
    for (const DType dtype : sampled(std::array{float32, float64}, "tails")) {
        const Number top = std::floor(std::log(highest(dtype)));
        const Twin x = twin({dtype, 7, {-top - 8, -top - 1, -top + 9, -50, -20, top + 1, 0x1p100}});
        check_function(function("sigmoid"), {x});
        for (const Scalar other : {0.0, 0x1p100}) {
            check(logaddexp(x.actual, other),
                  evaluate(function("logaddexp"), {x.expected, other}).value(), "",
                  {.epsilons = 8});
        }
    }
}

TEST_CASE("nan_to_num takes replacements, for each part", "[elementwise]") {
    const Array x = upload({float32, 4, {nan, inf, -inf, -0.0}});
    check(nan_to_num(x, {.nan = 1, .posinf = 2, .neginf = 0.1}), {float32, 4, {1, 2, 0.1F, -0.0}});
    // What NaN becomes is not replaced again.
    check(nan_to_num(x, {.nan = std::numeric_limits<double>::infinity(), .neginf = 0}),
          {float32, 4, {inf, highest(float32), 0, -0.0}});
    check(nan_to_num(upload({complex64, 2, {nan, 5}, {-inf, nan}}), {.nan = 7, .neginf = -1}),
          {complex64, 2, {7, 5}, {-1, 7}});
    check(nan_to_num(asarray({3}, uint8), {.nan = -0.5}), {uint8, 1, {3}});
}

TEST_CASE("isclose measures against its second operand, in every dtype", "[elementwise][sampled]") {
    for (const DType dtype : sampled(every_dtype, "isclose")) {
        const Table a = astype({int64, 5, {0, 1, 0, 100, 50}}, dtype);
        const Table b = astype({int64, 5, {0, 0, 1, 50, 100}}, dtype);
        const Number same = dtype == bool_ ? 1 : 0;
        check(isclose(upload(a), upload(b)), {bool_, 5, {1, 0, 0, same, same}}, words(dtype));
        check(isclose(upload(a), upload(b), {.rtol = 0.5, .atol = 0}),
              {bool_, 5, {1, 0, 0, same, 1}}, words(dtype));
        check(isclose(upload(a), upload(b), {.rtol = 0, .atol = 1}),
              {bool_, 5, {1, 1, 1, same, same}}, words(dtype));
    }
}

TEST_CASE("isclose has NumPy's defaults, and its rules for infinity and NaN", "[elementwise]") {
    const Array a = upload({float64, 8, {1e-8, 2e-8, 100'001, 100'002, inf, -inf, 1, nan}});
    const Array b = upload({float64, 8, {0, 0, 100'000, 100'000, inf, inf, inf, nan}});
    check(isclose(a, b), {bool_, 8, {1, 0, 1, 0, 1, 0, 0, 0}});
    check(isclose(a, b, {.equal_nan = true}), {bool_, 8, {1, 0, 1, 0, 1, 0, 0, 1}});
    check(isclose(asarray({INT64_MIN}), asarray({INT64_MAX}), {.atol = 2}), {bool_, 1, {0}});
    const Array z = upload({complex64, 3, {3, 4, 0}, {4, 4, nan}});
    check(isclose(z, 0, {.atol = 5.5}), {bool_, 3, {1, 0, 0}});
    check(isclose(zeros({2, 0}), 1), {bool_, {2, 0}});

    CHECK(allclose(b(slice(2)), 0));
    CHECK_FALSE(allclose(a(slice(2)), 0));
    CHECK(allclose(a(slice(2)), 0, {.atol = 1e-7}));
    CHECK(allclose(zeros(0), 1));
    check_error(StatusCode::InvalidArgument, {"isclose", "(8,)", "(3,)"}, [&] { isclose(a, z); });
    check_error(StatusCode::InvalidArgument, {"allclose", "(8,)", "(3,)"}, [&] { allclose(a, z); });
}

TEST_CASE("astype converts to and from halves and complex numbers", "[elementwise][sampled]") {
    Random random(10);
    const auto check_cast = [&](DType from, DType to) {
        if (is_complex(from) && !is_complex(to) && to != bool_) return;
        const Twin x =
            twin(concat({edge_values(from), random_table(random, from, 130, Values::Spread)}, 0));
        check(astype(x.actual, to), astype(x.expected, to), words("from", from));
    };
    for (const DType dtype : lowered_dtypes) {
        for (const DType other : sampled(every_dtype, words("astype", dtype))) {
            check_cast(dtype, other);
            check_cast(other, dtype);
        }
    }
}

TEST_CASE("where and clip take halves, and where takes complex numbers", "[elementwise][sampled]") {
    Random random(11);
    for (const DType dtype : sampled(lowered_dtypes, "where")) {
        const Twin x = twin(edge_values(dtype));
        const Twin column = sample(random, dtype, {3, 1}, Values::Edges);
        check(where(x.actual, column.actual, 0.1),
              where(x.expected, column.expected, Scalar(0.1)).value());
    }
    for (const DType dtype : sampled(halves, "clip")) {
        const Twin x = twin(edge_values(dtype));
        const Table raised = evaluate(function("maximum"), {x.expected, Scalar(0.1)}).value();
        check(clip(x.actual, 0.1, 7), evaluate(function("minimum"), {raised, Scalar(7)}).value());
    }
}

TEST_CASE("fma is right on every triple of edge values", "[elementwise][large]") {
    for (const DType dtype : all_dtypes) {
        check_function(function("fma"), edge_combinations({dtype, dtype, dtype}));
    }
}

TEST_CASE("binary functions are right on edge values of every pair of dtypes", "[elementwise]") {
    for (const DType left : all_dtypes) {
        for (const DType right : all_dtypes) {
            const std::vector<Twin> operands = edge_combinations({left, right});
            for (const Function& function : functions()) {
                if (function.arity() == 2) check_function(function, operands);
            }
        }
    }
}

TEST_CASE("signed and unsigned 64-bit integers are compared exactly", "[elementwise]") {
    for (const Function& function : functions()) {
        if (function.domain != Domain::Compare) continue;
        check_function(function, edge_combinations({int64, uint64}));
        check_function(function, edge_combinations({uint64, int8}));
    }
}

TEST_CASE("astype wraps integers and saturates floats, between all dtypes", "[elementwise]") {
    Random random(3);
    for (const DType from : all_dtypes) {
        const Twin x =
            twin(concat({edge_values(from), random_table(random, from, 130, Values::Edges),
                         random_table(random, from, 130, Values::Spread)},
                        0));
        for (const DType to : all_dtypes) {
            check(astype(x.actual, to), astype(x.expected, to), words("from", from));
        }
    }
}

TEST_CASE("a cast and its inverse do not cancel", "[elementwise]") {
    for (const DType dtype : {int8, int64, uint32, float64}) {
        const Twin x = twin(edge_values(dtype));
        for (const DType by : all_dtypes) {
            check(astype(astype(x.actual, by), dtype), astype(astype(x.expected, by), dtype),
                  words("by way of", by));
        }
    }
}

TEST_CASE("where, clip and astype match plain loops", "[elementwise][quick]") {
    const Array x = asarray({-1.5, 0.0, 2.5, 300.0});
    check(where(x > 0, x, -1), {float64, 4, {-1, -1, 2.5, 300}});
    check(clip(x, -1, 3), {float64, 4, {-1, 0, 2.5, 3}});
    check(astype(x, uint8), {uint8, 4, {0, 0, 2, 255}});
}

TEST_CASE("where takes the truth of any dtype", "[elementwise]") {
    for (const DType dtype : all_dtypes) {
        const Twin condition = twin(edge_values(dtype));
        check(where(condition.actual, 1, 2.5),
              where(condition.expected, Scalar(1), Scalar(2.5)).value(), words(dtype));
    }
}

TEST_CASE("where broadcasts all three operands, and promotes the last two", "[elementwise]") {
    Random random(4);
    const Twin condition = sample(random, bool_, {2, 1, 37}, Values::Spread);
    for (const DType left : all_dtypes) {
        for (const DType right : {left, int8, uint32, float32}) {
            const Twin a = sample(random, left, {3, 37}, Values::Edges);
            const Twin b = sample(random, right, {3, 1}, Values::Edges);
            check(where(condition.actual, a.actual, b.actual),
                  where(condition.expected, a.expected, b.expected).value(), words(left, right));
        }
    }
}

TEST_CASE("clip is a maximum and then a minimum", "[elementwise]") {
    Random random(5);
    const Tolerance any_zero{.any_zero = true};
    for (const DType dtype : all_dtypes) {
        const Twin x = sample(random, dtype, {9, 33}, Values::Edges);
        const Twin low = sample(random, dtype, 33, Values::Edges);
        const Twin high = sample(random, dtype, {9, 1}, Values::Edges);
        const Table raised = evaluate(function("maximum"), {x.expected, low.expected}).value();
        check(clip(x.actual, low.actual), raised, "min", any_zero);
        check(clip(x.actual, {}, high.actual),
              evaluate(function("minimum"), {x.expected, high.expected}).value(), "max", any_zero);
        check(clip(x.actual, low.actual, high.actual),
              evaluate(function("minimum"), {raised, high.expected}).value(), "both", any_zero);
        check(clip(x.actual, {}, {}), x.expected, "neither");
    }
}

TEST_CASE("clip keeps the dtype of its first operand", "[elementwise]") {
    const Array x = asarray({-3, 1, 7}, float32);
    check(clip(x, asarray(-1.0), asarray(2.5)), {float32, 3, {-1, 1, 2.5}});
    check(clip(astype(x, int8), asarray(0), 5), {int8, 3, {0, 1, 5}});
}

TEST_CASE("each operator is the function of the same meaning", "[elementwise][quick]") {
    const Array a = asarray({-7, 3, 6});
    const Array b = asarray({2, 3, 4});
    check(+a, {int32, 3, {-7, 3, 6}});
    check(-a, {int32, 3, {7, -3, -6}});
    check(~a, {int32, 3, {6, -4, -7}});
    check(!(a - b), {bool_, 3, {0, 1, 0}});
    check(a + b, {int32, 3, {-5, 6, 10}});
    check(a - b, {int32, 3, {-9, 0, 2}});
    check(a * b, {int32, 3, {-14, 9, 24}});
    check(a / b, {float64, 3, {-3.5, 1, 1.5}});
    check(a % b, {int32, 3, {1, 0, 2}});
    check(a & b, {int32, 3, {0, 3, 4}});
    check(a | b, {int32, 3, {-5, 3, 6}});
    check(a ^ b, {int32, 3, {-5, 0, 2}});
    check(a << b, {int32, 3, {-28, 24, 96}});
    check(a >> b, {int32, 3, {-2, 0, 0}});
    check(a == b, {bool_, 3, {0, 1, 0}});
    check(a != b, {bool_, 3, {1, 0, 1}});
    check(a < b, {bool_, 3, {1, 0, 0}});
    check(a <= b, {bool_, 3, {1, 1, 0}});
    check(a > b, {bool_, 3, {0, 0, 1}});
    check(a >= b, {bool_, 3, {0, 1, 1}});
    check(10 - a, {int32, 3, {17, 7, 4}});
    check(1 << b, {int32, 3, {4, 8, 16}});
}

TEST_CASE("shapes that do not broadcast are an error that names both", "[elementwise]") {
    const Array a = zeros({2, 3}, int32);
    const Array b = zeros(4, int32);
    for (const Function& function : every_function()) {
        if (function.arity() == 1) continue;
        check_error(StatusCode::InvalidArgument, {function.name, "(2, 3)", "(4,)"},
                    [&] { function({a, b, a}); });
    }
    check_error(StatusCode::InvalidArgument, {"where", "(2, 3)", "(4,)"}, [&] { where(a, 1, b); });
    check_error(StatusCode::InvalidArgument, {"clip", "(2, 3)", "(4,)"}, [&] { clip(a, b); });
    check_error(StatusCode::InvalidArgument, {"add", "(0,)", "(4,)"}, [&] { add(zeros(0), b); });
}

TEST_CASE("a dtype that a function does not take is an error that names it", "[elementwise]") {
    check_error(StatusCode::InvalidType, {"bitwise_and", "float32"},
                [] { bitwise_and(ones(2, float32), 1); });
    check_error(StatusCode::InvalidType, {"negative", "bool"}, [] { negative(ones(2, bool_)); });
}

TEST_CASE("a handle to nothing is refused by every function", "[elementwise]") {
    const Array nothing;
    const Array x = ones(2, int32);
    for (const Function& function : every_function()) {
        std::vector<Operand> operands(function.arity(), x);
        operands.back() = nothing;
        check_error(
            StatusCode::InvalidArgument, {}, [&] { function(operands); }, words(function.name));
    }
}

}  // namespace
}  // namespace keel::reference

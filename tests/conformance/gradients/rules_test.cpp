#include "conformance/gradients/differences.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace keel::reference {
namespace {

using In = const Arrays&;
using Cases = std::vector<std::pair<const char*, Formula>>;

void check_all(const Cases& cases, const Arrays& inputs) {
    for (const auto& [name, formula] : cases) check_gradient(name, formula, inputs);
}

// Several to a kernel. Each has an input of its own, so a mismatch gives its number.
TEST_CASE("the gradients of functions of one float match finite differences", "[gradients]") {
    using Unary = Array (*)(const Array&);
    const auto check_each = [](const char* name, const std::vector<Unary>& functions, double low,
                               double high) {
        const auto formula = [&](In x) {
            Array total = functions[0](x[0]);
            for (std::size_t i = 1; i < x.size(); ++i) total += functions[i](x[i]);
            return total;
        };
        check_gradient(name, formula,
                       scattered(std::vector(functions.size(), Shape{7}), low, high));
    };
    check_each("signs", {negative, abs, sign, square, floor, ceil, trunc, round}, -3, 3);
    check_each("powers", {exp, exp2, expm1, cbrt, erf, erfc, sigmoid}, -3, 3);
    check_each("angles", {sin, cos, atan, sinh, cosh, tanh, asinh}, -3, 3);
    check_each("within one", {tan, asin, acos, atanh, log1p}, -0.9, 0.9);
    check_each("above one", {sqrt, rsqrt, reciprocal, log, log2, log10, acosh}, 1.1, 4);
}

TEST_CASE("the gradients of functions of several floats match them, through broadcasts",
          "[gradients]") {
    check_all({{"arithmetic", [](In x) { return (x[0] - x[1]) * x[0] / (x[1] + 3); }},
               {"fma", [](In x) { return fma(x[0], x[1], x[0]); }},
               {"extremes", [](In x) { return maximum(x[0], x[1]) + 2 * minimum(x[0], x[1]); }},
               {"where", [](In x) { return where(x[0] > 0, x[0], x[1]); }},
               {"pow", [](In x) { return pow(x[0] + 2, x[1]) + pow(x[0], 3) + pow(2, x[1]); }},
               {"remainder", [](In x) { return (5 * x[0]) % (x[1] + 2); }},
               {"polar", [](In x) { return atan2(x[0], x[1]) + hypot(x[0], x[1]); }},
               {"copysign", [](In x) { return copysign(x[0], x[1]) + logaddexp(x[0], x[1]); }}},
              scattered({{3, 4}, {4}}));
}

TEST_CASE("the gradients of views and joins match them", "[gradients]") {
    check_all(
        {{"slices",
          [](In x) { return x[0](1, slice({}, {}, -2)) * x[0](0, slice(2), slice(1, 2)); }},
         {"a flattened transpose",
          [](In x) { return ravel(moveaxis(x[0], 0, 2))(slice(3, 29, 5)); }},
         {"there and back", [](In x) { return transpose(transpose(x[0])) * flip(x[0]); }},
         {"diagonal", [](In x) { return linalg::diagonal(x[0]); }},
         {"windows", [](In x) { return sliding_window_view(x[0], {2, 3}, {1, 2}); }},
         {"tile", [](In x) { return tile(x[0], {2, 1}); }},
         {"concat", [](In x) { return keel::concat({x[0], ones({2, 1, 5}), square(x[0])}, 1); }},
         {"pad", [](In x) { return pad(pad(x[0], 1), 1, {.mode = PadMode::Reflect}); }}},
        scattered({{2, 4, 5}}));
    check_gradient(
        "long windows", [](In x) { return sliding_window_view(x[0], 130); }, scattered({{260}}));
}

TEST_CASE("the gradients of indexed reads and of writes match them", "[gradients]") {
    const Array rows = asarray({3, 0, 3, -1, 1});
    const auto writing = [](auto write) -> Formula {
        return [=](In x) {
            Array y = x[0];
            write(y, x[1]);
            return y;
        };
    };
    using Out = Array&;
    using Value = const Array&;
    check_all(
        {{"rows",
          [&](In x) { return x[0](rows) * transpose(x[1])(slice(), rows)(0, slice(), newaxis); }},
         {"a mask", [](In x) { return x[0](x[1] > 0); }},
         {"sort", [](In x) { return sort(x[0], 0) + top_k(x[1], 3).values; }},
         {"a slice", writing([](Out y, Value v) { y.at(slice(1, {})) = y(slice(-1)) * v(0); })},
         {"in place", writing([](Out y, Value v) { y.at(slice(), 1) *= v(slice(), 2); })},
         {"repeated rows", writing([&](Out y, Value v) { y.at(rows) = v; })},
         {"under a mask", writing([](Out y, Value v) { y.at(v > 0) = v(v > 0); })},
         {"add", writing([&](Out y, Value v) { y.at(rows).add(v); })},
         {"maximum", writing([&](Out y, Value v) { y.at(rows).maximum(v); })}},
        scattered({{5, 3}, {5, 3}}));
}

TEST_CASE("the gradients of reductions and running sums match them", "[gradients]") {
    check_all({{"sum", [](In x) { return sum(x[0], {0, 2}) * mean(x[0]); }},
               {"extremes", [](In x) { return max(x[0], 1) + min(x[0], {0, 1}); }},
               {"prod", [](In x) { return prod(2 * x[0], {0, 2}); }},
               {"var", [](In x) { return var(x[0], 2) + keel::std(x[0], 2); }},
               {"logsumexp", [](In x) { return logsumexp(x[0], 1); }},
               {"cumulative_sum", [](In x) { return cumulative_sum(x[0], 1); }}},
              scattered({{2, 4, 3}}));
    check_gradient("prod of zeros", [](In x) { return prod(x[0], 1); },
                   {asarray({{0.0, 2.0, 3.0}, {0.0, 0.0, 3.0}})});
}

TEST_CASE("the gradients of products match them", "[gradients]") {
    const Formula product = [](In x) { return matmul(x[0], x[1]); };
    for (const auto& shapes : std::vector<std::vector<Shape>>{
             {{3, 4}, {4, 2}}, {{4}, {2, 4, 3}}, {{2, 3, 4}, {4}}, {{2, 1, 3, 4}, {3, 4, 2}}}) {
        check_gradient(words(shapes[0], shapes[1]), product, scattered(shapes));
    }
    check_gradient(
        "einsum", [](In x) { return einsum("iij,kj->ki", x[0], x[1]); },
        scattered({{3, 3, 2}, {4, 2}}));
}

TEST_CASE("the gradients of linear solves match them", "[gradients][linalg]") {
    // Factorisations leave a GPU, which a strict session would refuse.
    const Session::Scope scope(Session({.device = Session::current().device().id}));
    const auto strong = [](const Array& a) { return a + 4 * eye(3); };
    check_all(
        {{"solve", [&](In x) { return linalg::solve(strong(x[0]), x[1]); }},
         {"one matrix", [&](In x) { return linalg::solve(strong(x[0](0)), x[0] * x[1](0, 0)); }},
         {"inv", [&](In x) { return linalg::inv(strong(x[0])); }},
         {"solve_triangular", [&](In x) { return linalg::solve_triangular(strong(x[0]), x[1]); }}},
        scattered({{2, 3, 3}, {3, 2}}));
}

TEST_CASE("the gradients of keel::nn match them", "[gradients][nn]") {
    using namespace nn;
    const Array labels = asarray({2, 0, -7});
    const Array mask = asarray({{true, false, true}, {false, false, false}, {true, true, false}});
    check_all(
        {{"rectifiers", [](In x) { return relu(x[0]) + leaky_relu(x[1]) + elu(x[2]); }},
         {"smooth ones", [](In x) { return gelu(x[0]) + silu(x[1]) + softplus(x[2]); }},
         {"softmax", [](In x) { return softmax(x[0]) + log_softmax(x[1], 0); }},
         {"labels",
          [&](In x) {
              return cross_entropy(x[0], labels, -1, {.label_smoothing = 0.1, .ignore_index = -7});
          }},
         {"probabilities", [](In x) { return cross_entropy(x[0], softmax(x[1])); }},
         {"layer_norm", [](In x) { return layer_norm(x[0], -1, {x[1], x[2]}) + rms_norm(x[1]); }},
         {"batch_norm", [](In x) { return batch_norm(x[0], 1, {x[1](0), x[2]}); }},
         {"attention",
          [&](In x) {
              return scaled_dot_product_attention(x[0], x[1], x[0] * x[2],
                                                  {.mask = mask, .causal = true});
          }}},
        scattered({{3, 4}, {3, 4}, {4}}));
    check_gradient(
        "conv2d", [](In x) { return conv2d(x[0], x[1], {x[2], {2, 1}, {1, 2}, {1, 2}, 2}); },
        scattered({{2, 4, 5, 4}, {6, 2, 3, 2}, {6}}));
    check_gradient(
        "conv1d", [](In x) { return conv1d(x[0], x[1]); }, scattered({{1, 2, 6}, {3, 2, 3}}));
    check_all(
        {{"max_pool2d", [](In x) { return max_pool2d(x[0], 3, {.stride = 2, .padding = 1}); }},
         {"avg_pool2d",
          [](In x) { return avg_pool2d(x[0], 2, {.padding = 1, .count_include_pad = false}); }}},
        scattered({{2, 5, 4}}));
}

}  // namespace
}  // namespace keel::reference

#include "conformance/gradients/differences.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <cmath>
#include <functional>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace keel::reference {
namespace {

using One = const Array&;

Table doubles(std::vector<Number> values) {
    const Shape shape{values.size()};
    return {float64, shape, std::move(values)};
}

void check_slopes(const Array& actual, std::vector<Number> expected,
                  Location location = Location::current()) {
    check(ravel(actual), doubles(std::move(expected)), {}, {.any_zero = true, .epsilons = 8},
          location);
}

TEST_CASE("a gradient is like its input, be that an array or a list", "[gradients]") {
    const Array x = asarray({1.0F, 2.0F});
    const auto loss = [](const Arrays& in, double scale) {
        return scale * sum(in[0] * in[0] * in[1]);
    };
    const auto [value, gradients] = value_and_grad(loss)({x, full({}, 3.0), x}, 2);
    check(value, {float64, {}, {30}});
    check(gradients[0], {float32, {2}, {12, 24}});
    check(gradients[1], {float64, {}, {10}});
    check(gradients[2], {float32, {2}, {0, 0}});
    check(grad([](One h) { return sum(h * h); })(astype(x, float16)), {float16, {2}, {2, 4}});
    check(grad([](One none) { return sum(none); })(zeros({0, 2})), {float64, {0, 2}, {}});
}

TEST_CASE("a pullback takes a cotangent for each output, any number of times", "[gradients]") {
    const auto [values, pullback] =
        vjp([](One x) { return Arrays{x, x * x}; }, asarray({1.0, 2.0}));
    check_slopes(pullback({ones({2}), zeros({2})}), {1, 1});
    eval(values);
    check_slopes(pullback({ones({2}), ones({2})}), {3, 5});
}

TEST_CASE("gradients nest, and an inner one does not take an outer variable for its own",
          "[gradients]") {
    const Array two = full({}, 2.0);
    check_slopes(grad(grad(grad([](One x) { return x * x * x * x; })))(two), {48});
    check_slopes(grad([](One x) { return x * grad([&](One y) { return x + y; })(x); })(two), {1});
    check_slopes(grad([](One x) { return grad([&](One y) { return x * x * y; })(x); })(two), {4});
    check_slopes(grad([&](One x) { return x * two; })(two), {2});
}

TEST_CASE("nothing flows through stop_gradient, however it is viewed or indexed", "[gradients]") {
    const auto loss = [](One x) {
        const Array fixed = stop_gradient(x);
        Array written = transpose(fixed);
        written.at(asarray({0})) = 1;
        return sum(x) + sum(transpose(transpose(fixed))) + sum(fixed(asarray({1}))) + sum(written);
    };
    check_slopes(grad(loss)(asarray({{1.0, 2.0}, {3.0, 4.0}})), {1, 1, 1, 1});
}

TEST_CASE("a function may read its values, loop for long, and use threads and sessions",
          "[gradients]") {
    const Session other({.device = "cpu"});
    const auto loss = [&](One x) {
        Array y = x;
        while (y.item<double>() < 100) y *= 2;
        for (int i = 0; i < 600; ++i) y += x;
        std::thread([&] { y = -y; }).join();
        return (y.to(other) * 2).to(x.session()) + stop_gradient(x).to(other).to(x.session());
    };
    check_slopes(grad(loss)(full({}, 3.0)), {-2 * (64 + 600)});
}

TEST_CASE("at corners, ties share a gradient, and smooth functions keep their slope",
          "[gradients]") {
    const Array x = asarray({0.0, 0.0, -1.0});
    check_slopes(grad([](One v) { return max(v); })(x), {0.5, 0.5, 0});
    check_slopes(grad([](One v) { return sum(maximum(v, 0)); })(x), {0.5, 0.5, 0});
    check_slopes(grad([](One v) { return sum(abs(v) + nn::relu(v)); })(x), {0, 0, -1});
    const Array zero = x(0);
    check_slopes(grad(sigmoid)(zero), {0.25});
    check_slopes(grad(grad(nn::softplus))(zero), {0.25});
    check_slopes(grad([](One v) { return pow(v, 0) + pow(0, v + 1) + hypot(v, v); })(zero), {0});
    check_slopes(grad([](One v) { return nn::elu(v) + nn::softplus(v) + nn::silu(v); })(zero + 1e4),
                 {3});
    const auto sizes = [](One v) {
        return keel::std(v) + linalg::vector_norm(v) + linalg::vector_norm(v, {}, {.ord = 3}) +
               linalg::vector_norm(v, {}, {.ord = 0.5});
    };
    check_slopes(grad(sizes)(zeros({2})), {0, 0});
    check_slopes(grad([](One v) { return nanvar(v); })(asarray({1.0, std::nan(""), 3.0})),
                 {-1, 0, 1});
}

TEST_CASE("a function without a rule says so by name, but only if a gradient reaches it",
          "[gradients][linalg]") {
    const Session::Scope scope(Session({.device = Session::current().device().id}));
    const Array m = asarray({{2.0, 1.0}, {1.0, 3.0}});
    const auto refuses = [&](std::string_view name, const std::function<Array(One)>& function) {
        check_error(StatusCode::Unsupported, {"grad: ", name, "no gradient rule"},
                    [&] { grad([&](One x) { return sum(function(x)); })(m); });
    };
    refuses("cholesky", [](One x) { return linalg::cholesky(x); });
    refuses("eigvalsh", [](One x) { return linalg::eigvalsh(x); });
    refuses("cumulative_prod", [](One x) { return cumulative_prod(x, 0); });
    refuses("irfft", [](One x) { return fft::irfft(fft::rfft(x)); });
    refuses("nextafter", [](One x) { return nextafter(x, 0); });
    refuses("histogram", [](One x) { return histogram(x, 3, {.density = true}).counts; });
    refuses("abs of complex", [](One x) { return abs(make_complex(x, 1)); });
    const auto logging = [](One x) { return sum(x) + 0 * sum(stop_gradient(linalg::cholesky(x))); };
    check_slopes(grad(logging)(m), {1, 1, 1, 1});
}

TEST_CASE("what cannot have a gradient is an error that says why", "[gradients]") {
    const auto same = [](One x) { return x; };
    check_error(StatusCode::InvalidType, {"grad: input 0 is int64"},
                [&] { grad(same)(arange(1)); });
    check_error(StatusCode::InvalidArgument, {"single number", "(2,)"},
                [&] { grad(same)(ones({2})); });
    check_error(StatusCode::InvalidType, {"output 0 is int64"},
                [&] { grad([](One x) { return argmax(x); })(ones({2})); });
    check_error(StatusCode::InvalidArgument, {"vjp", "(3,)", "(2,)"},
                [&] { vjp(same, ones({2})).pullback(ones({3})); });
    const Array stray = grad([](One x) { return sum(x(asarray({5}))); })(ones({2}));
    check_error(StatusCode::OutOfRange, {"5", "out of range"}, [&] { stray.to_vector<double>(); });
    const auto loss = [](One z) { return nn::cross_entropy(z, asarray({0, 3})); };
    check_error(StatusCode::OutOfRange, {"cross_entropy", "from 0 to 2"},
                [&] { grad(loss)(zeros({2, 3})).to_vector<double>(); });
    check_error(StatusCode::OutOfRange, {"cross_entropy"},
                [&] { loss(zeros({2, 0})).item<double>(); });
}

}  // namespace
}  // namespace keel::reference

#include "dispatch/meter.hpp"
#include "support/catch.hpp"

#include <array>
#include <cstdint>
#include <vector>

namespace keel::testing {
namespace {

using Arrays = std::vector<Array>;

// Small whole numbers, whose sums are exact in any order.
Array digits(int seed, const Shape& shape) {
    return eval(astype(random::integers(seed, -2, 3, shape), float32));
}

// A tap at a time, which shares nothing with conv2d() but matmul.
Array by_taps(const Arrays& in, std::int64_t stride, std::int64_t padding) {
    const Array x = pad(in[0], {{0, 0}, {0, 0}, {padding, padding}, {padding, padding}});
    const std::int64_t side = in[1].shape(-1);
    const auto from = [&](std::int64_t tap, int axis) {
        return slice(tap, x.shape(axis) - side + tap + 1, stride);
    };
    Array total = reshape(in[2], {-1, 1, 1});
    for (std::int64_t i = 0; i < side * side; ++i) {
        total = total + einsum("nchw,oc->nohw", x(ellipsis, from(i / side, 2), from(i % side, 3)),
                               in[1](ellipsis, i / side, i % side));
    }
    return total;
}

TEST_CASE("a convolution of many images, or of a large one, is right in every tile") {
    const Meter meter;
    const auto check_one = [](const Shape& images, std::int64_t stride, std::int64_t padding) {
        const Arrays in{digits(1, images), digits(2, {2, images[1], 3, 3}), digits(4, {2})};
        const auto tiled = vjp(
            [&](const Arrays& x) {
                return nn::conv2d(x[0], x[1], {.bias = x[2], .stride = stride, .padding = padding});
            },
            in);
        const auto plain = vjp([&](const Arrays& x) { return by_taps(x, stride, padding); }, in);
        CHECK(all(tiled.value == plain.value).item<bool>());
        const Array cotangent = digits(3, plain.value.shape());
        const Arrays actual = tiled.pullback(cotangent);
        const Arrays expected = plain.pullback(cotangent);
        for (std::size_t i = 0; i < in.size(); ++i)
            CHECK(all(actual[i] == expected[i]).item<bool>());
    };
    check_one({37, 8, 40, 50}, 1, 1);
    check_one({2, 16, 401, 350}, 2, 2);
    check_one({1, 512, 2, 1000}, 1, 4);  // Some tiles read nothing but padding.
}

TEST_CASE("the working memory of a convolution and of its gradients does not grow with the batch") {
    const Meter meter;
    const DType dtype = GENERATE(float32, float16);
    const Array weight = eval(astype(digits(1, {16, 16, 3, 3}), dtype));
    const Array bias = eval(ones({16}, dtype));
    const auto convolve = [](const Arrays& in) {
        return nn::conv2d(in[0], in[1], {.bias = in[2], .padding = 1});
    };
    const auto working_bytes = [&](std::int64_t batch) {
        const Array x = eval(astype(digits(2, {batch, 16, 32, 32}), dtype));
        const auto with_weight = [&](const Array& w) { return convolve({x, w, bias}); };
        // The result, the cotangent and the gradient of `x` are all like `x`.
        const std::int64_t like_x = meter([&] { eval(x + 1); }).peak_bytes;
        const auto back = [&](const auto& traced) {
            eval(traced.value);
            return meter([&] { eval(traced.pullback(x)); }).peak_bytes;
        };
        return std::array{meter([&] { eval(with_weight(weight)); }).peak_bytes - like_x,
                          back(vjp(convolve, {x, weight, bias})) - like_x,
                          back(vjp(with_weight, weight))};
    };
    const auto few = working_bytes(100);
    const auto many = working_bytes(800);
    constexpr std::int64_t slack = 4 << 20;  // In float32, all 800 images take 50 MiB.
    for (std::size_t i = 0; i < few.size(); ++i) {
        CAPTURE(dtype, i);
        CHECK(many[i] < few[i] + slack);
    }
}

}  // namespace
}  // namespace keel::testing

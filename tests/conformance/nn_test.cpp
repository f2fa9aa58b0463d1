#include "conformance/gradients/differences.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numbers>
#include <vector>

namespace keel::reference {
namespace {

using namespace nn;
using std::int64_t;

constexpr Tolerance layer_error{.any_zero = true, .epsilons = 64, .scale = 1};

void check_values(const Array& actual, const Shape& shape, std::vector<Number> values,
                  Location location = Location::current()) {
    check(actual, {float32, shape, std::move(values)}, {}, layer_error, location);
}

// Of a table with four axes, or `outside` beyond its height and width.
Number element(const Table& x, int64_t n, int64_t c, int64_t y, int64_t z, Number outside = 0) {
    const Shape& s = x.shape;
    if (y < 0 || y >= s[2] || z < 0 || z >= s[3]) return outside;
    return x.values[((n * s[1] + c) * s[2] + y) * s[3] + z];
}

Table tabulate(const Shape& s,
               const std::function<Number(int64_t, int64_t, int64_t, int64_t)>& value) {
    Table table{float32, s, {}};
    for (int64_t i = 0; i < s[0] * s[1] * s[2] * s[3]; ++i) {
        table.values.push_back(
            value(i / s[3] / s[2] / s[1], i / s[3] / s[2] % s[1], i / s[3] % s[2], i % s[3]));
    }
    return table;
}

Table convolved(const Table& x, const Table& w, const ConvOptions& o) {
    const auto places = [&](int i) {
        return (x.shape[2 + i] + 2 * o.padding[i] - o.dilation[i] * (w.shape[2 + i] - 1) - 1) /
                   o.stride[i] +
               1;
    };
    return tabulate({x.shape[0], w.shape[0], places(0), places(1)}, [&](auto n, auto out, auto y,
                                                                        auto z) {
        const int64_t first = out / (w.shape[0] / o.groups) * w.shape[1];
        Number total = 0;
        for (int64_t k = 0; k < w.shape[1] * w.shape[2] * w.shape[3]; ++k) {
            const int64_t c = k / w.shape[3] / w.shape[2];
            const int64_t i = k / w.shape[3] % w.shape[2];
            const int64_t j = k % w.shape[3];
            total += element(w, out, c, i, j) *
                     element(x, n, first + c, y * o.stride[0] + i * o.dilation[0] - o.padding[0],
                             z * o.stride[1] + j * o.dilation[1] - o.padding[1]);
        }
        return total;
    });
}

TEST_CASE("activations have their formulas' values, and keep a NaN", "[nn]") {
    const Array x = asarray({-200.0F, -1.0F, 0.0F, 2.0F, 200.0F, std::nanf("")});
    const auto follows = [&](const Array& actual, Number (*formula)(Number)) {
        std::vector<Number> values = download(x).values;
        std::ranges::transform(values, values.begin(), formula);
        check_values(actual, {6}, values);
    };
    follows(relu(x), [](Number v) { return v < 0 ? 0 : v; });
    follows(leaky_relu(x, {0.25}), [](Number v) { return v < 0 ? v / 4 : v; });
    follows(elu(x, {2}), [](Number v) { return v < 0 ? 2 * std::expm1(v) : v; });
    follows(gelu(x), [](Number v) { return v * std::erfc(-v / std::numbers::sqrt2) / 2; });
    follows(gelu(x, {GeluApproximation::Tanh}), [](Number v) {
        return v * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (v + 0.044715 * v * v * v))) /
               2;
    });
    follows(silu(x), [](Number v) { return v / (1 + std::exp(-v)); });
    follows(softplus(x), [](Number v) { return std::log1p(std::exp(v)); });
    check(relu(astype(x(slice(1, 4)), bfloat16)), {bfloat16, {3}, {0, 0, 2}});
}

TEST_CASE("softmax and cross-entropy take logits of any size", "[nn]") {
    const Number ln2 = std::numbers::ln2;
    const Array x = asarray({{1e30F, 1e30F, -INFINITY}, {-1000.0F, 0.0F, -1000.0F}});
    check_values(softmax(x), {2, 3}, {0.5, 0.5, 0, 0, 1, 0});
    check_values(log_softmax(x), {2, 3}, {-ln2, -ln2, -inf, -1000, 0, -1000});
    const Array labels = asarray({1, 0});
    check_values(cross_entropy(x, labels, -1, {LossReduction::None}), {2}, {ln2, 1000});
    check_values(cross_entropy(transpose(x), labels, 0), {}, {(ln2 + 1000) / 2});
    check_values(cross_entropy(x, labels, -1, {.ignore_index = 0}), {}, {ln2});
    check_values(cross_entropy(x, softmax(x), -1, {LossReduction::Sum}), {}, {ln2});
    check_values(cross_entropy(x(1), labels(0), -1, {.label_smoothing = 0.3}), {}, {200});
    for (const int stray : {-1, 3}) {
        const Array loss = cross_entropy(x, asarray({0, stray}));
        check_error(StatusCode::OutOfRange, {"cross_entropy", "from 0 to 2"},
                    [&] { loss.item<float>(); });
    }
}

TEST_CASE("the norms centre and scale along their axes", "[nn]") {
    const Array x = asarray({{1.0F, 7.0F}, {5.0F, 5.0F}});
    const Array two = asarray({2.0F, 3.0F});
    check_values(layer_norm(x, -1, {two, two, 16}), {2, 2}, {0.8, 4.8, 2, 3});
    check_values(rms_norm(x, -1, {two, 0}), {2, 2}, {0.4, 4.2, 2, 3});
    check_values(batch_norm(x, 1, {.weight = two, .eps = 0}), {2, 2}, {-2, 3, 2, -3});
    check_values(batch_norm(x, 0, {.bias = two, .mean = two, .variance = two * two, .eps = 0}),
                 {2, 2}, {1.5, 4.5, 11.0 / 3, 11.0 / 3});
    check_values(linear(x, x(slice(1)), {two(slice(1))}), {2, 1}, {52, 42});
}

TEST_CASE("a convolution matches a plain loop, with strides, padding, dilation and groups",
          "[nn]") {
    Random random(1);
    const auto check_one = [&](const Shape& images, const Shape& filters,
                               const ConvOptions& options) {
        const Twin x = sample(random, float32, images, Values::Small, Layout::Transposed);
        const Twin w = sample(random, float32, filters, Values::Small);
        check(conv2d(x.actual, w.actual, options), convolved(x.expected, w.expected, options),
              words(images, filters), {.any_zero = true});
    };
    check_one({2, 3, 6, 5}, {4, 3, 3, 3}, {{}, {1, 1}, {1, 1}, {1, 1}});
    check_one({1, 4, 7, 9}, {6, 2, 2, 3}, {{}, {2, 3}, {3, 0}, {3, 2}, 2});
    check_one({3, 2, 4, 4}, {2, 1, 1, 1}, {{}, {2, 1}, {0, 0}, {1, 1}, 2});
    const Array signal = reshape(asarray({1.0F, 2.0F, 4.0F}), {1, 1, 3});
    check_values(
        conv1d(signal, signal(ellipsis, slice(2)), {.bias = ones({1}, float32), .padding = 1}),
        {1, 1, 4}, {3, 6, 11, 5});
    check_values(conv1d(signal(slice(0)), signal), {0, 1, 1}, {});
}

TEST_CASE("pooling matches a plain loop", "[nn]") {
    Random random(2);
    const Twin x = sample(random, float32, {2, 2, 5, 6}, Values::Small);
    const auto pooled = [&](bool is_max) {
        return tabulate({2, 2, 3, 3}, [&](auto n, auto c, auto y, auto z) {
            Number result = is_max ? -inf : 0;
            for (int k = 0; k < 9; ++k) {
                const Number v = element(x.expected, n, c, 2 * y + k / 3 - 1, 2 * z + k % 3 - 1,
                                         is_max ? -inf : 0);
                result = is_max ? std::max(result, v) : result + v / 9;
            }
            return result;
        });
    };
    check(max_pool2d(x.actual, 3, {.stride = 2, .padding = 1}), pooled(true), {}, layer_error);
    check(avg_pool2d(x.actual, 3, {.stride = 2, .padding = 1}), pooled(false), {}, layer_error);
    const Array row = asarray({-4.0F, -2.0F, -8.0F});
    check_values(max_pool1d(row, 2), {1}, {-2});
    check_values(avg_pool1d(row, 2, {.padding = 1, .count_include_pad = false}), {2}, {-4, -5});
}

TEST_CASE("attention averages the values that a query may see", "[nn]") {
    const Array same = zeros({3, 1}, float32);
    const Array queries = same(slice(2));
    const Array values = asarray({{1.0F}, {3.0F}, {8.0F}});
    check_values(scaled_dot_product_attention(queries, same, values, {.causal = true}), {2, 1},
                 {2, 4});
    const Array mask = asarray({{true, false, true}, {false, false, false}});
    check_values(scaled_dot_product_attention(queries, same, values, {.mask = mask}), {2, 1},
                 {4.5, 0});
    const Array logs = log(asarray({1.0F, 2.0F, 5.0F}));
    check_values(scaled_dot_product_attention(queries, same, values, {.mask = logs}), {2, 1},
                 {5.875, 5.875});
    const Array keys = broadcast_to(logs(slice(), newaxis), {3, 4});
    check_values(scaled_dot_product_attention(full({1, 4}, 0.5, float32), keys, values), {1, 1},
                 {5.875});
}

TEST_CASE("keel::nn refuses what does not fit, and names the function", "[nn]") {
    const Array x = ones({1, 4, 3, 3});
    const Array m = ones({2, 3});
    const auto refuses = [](const std::vector<std::string_view>& parts,
                            const std::function<void()>& call) {
        check_error(StatusCode::InvalidArgument, parts, call);
    };
    check_error(StatusCode::InvalidType, {"relu", "int64"}, [] { relu(arange(2)); });
    refuses({"conv2d", "(batch, channels"}, [&] { conv2d(x(0), x); });
    refuses({"conv2d", "groups is 3"}, [&] { conv2d(x, x, {.groups = 3}); });
    refuses({"conv2d", "4 channels", "is for 2"}, [&] { conv2d(x, x(slice(), slice(2))); });
    refuses({"conv2d", "spans 5"}, [&] { conv2d(x, x, {.dilation = 2}); });
    refuses({"conv2d", "stride is (0,)"}, [&] { conv2d(x, x, {.stride = 0}); });
    refuses({"conv2d", "bias", "(2, 3)"}, [&] { conv2d(x, x, {.bias = m}); });
    refuses({"max_pool2d", "more than half"}, [&] { max_pool2d(x, 2, {.padding = 2}); });
    refuses({"linear", "(2, 3)", "(3, 2)"}, [&] { linear(m, transpose(m)); });
    refuses({"layer_norm", "weight", "(2, 3)"}, [&] { layer_norm(m(0), -1, {.weight = m}); });
    refuses({"batch_norm", "both mean and variance"}, [&] { batch_norm(m, 1, {.mean = m(0)}); });
    refuses({"cross_entropy", "(2,)", "(3,)"}, [&] { cross_entropy(m, arange(3)); });
    refuses({"attention", "mask"}, [&] { scaled_dot_product_attention(m, m, m, {.mask = m > 0}); });
}

}  // namespace
}  // namespace keel::reference

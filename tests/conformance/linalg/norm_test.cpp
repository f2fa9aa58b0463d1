#include "conformance/linalg/plain_matrix.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <cmath>

namespace keel::reference {
namespace {

using linalg::infinity;
using linalg::MatrixNorm;

constexpr std::array orders{2.0, 1.0, 0.0, infinity, -infinity, 3.0, 0.5, -1.0, -2.5};

// Long double has the range to need no scaling.
Number plain_norm(const std::vector<Number>& sizes, double ord) {
    Number total = ord == -infinity ? inf : 0;
    for (const Number size : sizes) {
        if (std::isinf(ord)) {
            total = ord > 0 ? std::max(total, size) : std::min(total, size);
        } else if (ord != 0 || size != 0) {
            total += std::pow(size, static_cast<Number>(ord));
        }
    }
    return ord == 0 || std::isinf(ord) ? total : std::pow(total, 1.0L / ord);
}

// Over the axes whose size in `kept` is 1. The values are not rounded.
Table plain_norm(const Table& x, const Shape& kept, double ord) {
    const Table owners = broadcast_to(counting(int64, kept), x.shape);
    std::vector<std::vector<Number>> groups(count(kept));
    for (std::int64_t i = 0; i < count(x.shape); ++i) {
        groups[static_cast<std::size_t>(owners.values[i])].push_back(std::abs(element(x, i)));
    }
    Table result{part_dtype(floating(x.dtype)), kept};
    for (const std::vector<Number>& sizes : groups) result.values.push_back(plain_norm(sizes, ord));
    return result;
}

Tolerance rounding_of(DType dtype) {
    return {.epsilons = bit_width(floating(dtype)) == 16 ? 1 : 24};
}

// Keeps the norms of a float16 within its range.
Twin values_for(DType dtype, const Shape& shape, Layout layout = Layout::Dense) {
    Random random(3);
    return sample(random, dtype, shape, bit_width(dtype) == 16 ? Values::Small : Values::Spread,
                  layout);
}

void check_vector_norm(const Twin& x, const Axes& axes, const Shape& kept, const Shape& dropped,
                       double ord) {
    const Table expected = plain_norm(x.expected, kept, ord);
    const std::string context = words(x.expected.dtype, x.expected.shape, axes.list(), "ord", ord);
    const Tolerance tolerance = rounding_of(x.expected.dtype);
    check(linalg::vector_norm(x.actual, axes, {.ord = ord}), reshape(expected, dropped), context,
          tolerance);
    CHECK(linalg::vector_norm(x.actual, axes, {.ord = ord, .keepdims = true}).shape() == kept);
}

TEST_CASE("vector_norm takes every dtype and every order", "[linalg][sampled]") {
    for (const double ord : orders) {
        for (const DType dtype : sampled(every_dtype, words("norm", ord))) {
            check_vector_norm(values_for(dtype, {3, 7}), -1, {3, 1}, {3}, ord);
            if (is_sampling()) break;
        }
    }
}

TEST_CASE("vector_norm takes any axes, of empty, 0-d and strided arrays", "[linalg][sampled]") {
    for (const double ord : orders) {
        check_vector_norm(values_for(float32, {2, 0}), 1, {2, 1}, {2}, ord);
        check_vector_norm(values_for(float32, {2, 0}), 0, {1, 0}, {0}, ord);
        if (is_sampling() && ord != 2) continue;
        const Twin x = values_for(float32, {2, 3, 5});
        check_vector_norm(x, {}, {1, 1, 1}, {}, ord);
        check_vector_norm(x, {2, 0}, {1, 3, 1}, {3}, ord);
        check_vector_norm(x, Dims(), {2, 3, 5}, {2, 3, 5}, ord);
        check_vector_norm(values_for(float32, {}), {}, {}, {}, ord);
    }
    for (const Layout layout : all_layouts) {
        if (is_sampling() && layout != Layout::Stepped) continue;
        check_vector_norm(values_for(complex64, {3, 5}, layout), 0, {1, 5}, {5}, 2);
    }
}

TEST_CASE("a norm is out of range only if its value is", "[linalg][sampled]") {
    for (const DType dtype : sampled(factor_dtypes, "range of norms")) {
        const Number top = highest(dtype) / 64;
        const Number bottom = least_normal(dtype) * 4;
        // Each row is on another scale, some of them where the way of computing changes.
        std::vector<Number> scales{top, std::sqrt(top), 1, std::sqrt(bottom), bottom, 0};
        for (const int power : {-37, -40, -302, -305}) scales.push_back(std::ldexp(1.0L, power));
        const Plain a = matrix_from(std::ssize(scales), 2, [&](auto i, auto j) {
            return Wide(3 + j, 1 - 3 * j) * scales[i];
        });
        for (const double ord : {2.0, 3.0, -2.5}) {
            check_vector_norm(twin(a, dtype), -1, {a.rows, 1}, {a.rows}, ord);
        }
    }
}

TEST_CASE("norms are exact where they can be, and pass on NaN and infinity", "[linalg]") {
    const Array x = upload({float32, {4, 2}, {5, -12, inf, 1, nan, 1, inf, -inf}});
    check(linalg::vector_norm(x, -1), {float32, {4}, {13, inf, nan, inf}});
    const Tolerance close{.epsilons = 16};
    check(linalg::vector_norm(x, -1, {.ord = 3}),
          {float32, {4}, {std::cbrt(1853.0L), inf, nan, inf}}, {}, close);
    check(linalg::vector_norm(x, -1, {.ord = -1}), {float32, {4}, {60.0L / 17, 1, nan, inf}}, {},
          close);
    check(linalg::vector_norm(upload({int8, {2}, {-128, 0}}), {}, {.ord = 1}),
          {float64, {}, {128}});
}

TEST_CASE("the norm of a long vector crosses work groups", "[linalg][tiling]") {
    check_vector_norm(values_for(float32, {1031}), {}, {1}, {}, 2);
}

void check_matrix_norm(const Twin& x, MatrixNorm ord, const Table& expected, const Case& c) {
    const std::string context = words(c.text(), "ord", static_cast<int>(ord));
    check(linalg::matrix_norm(x.actual, {.ord = ord}), reshape(expected, c.stack()), context,
          rounding_of(c.dtype));
    CHECK(linalg::matrix_norm(x.actual, {.ord = ord, .keepdims = true}).shape() ==
          with_axes(c.stack(), {1, 1}));
}

TEST_CASE("matrix_norm sums sizes over all elements, columns or rows, on the device",
          "[linalg][sampled]") {
    for (const Case& c : cases({{2, 3, 5}, {1, 1}, {2, 0, 3}, {0, 2, 3}}, "matrix_norm")) {
        if (is_sampling() && c.layout != Layout::Dense) continue;
        const Twin x = values_for(c.dtype, c.shape, c.layout);
        const Shape each = with_axes(c.stack(), {1, 1});
        const Table columns = plain_norm(x.expected, with_axes(c.stack(), {1, c.shape[-1]}), 1);
        const Table rows = plain_norm(x.expected, with_axes(c.stack(), {c.shape[-2], 1}), 1);
        check_matrix_norm(x, MatrixNorm::Frobenius, plain_norm(x.expected, each, 2), c);
        check_matrix_norm(x, MatrixNorm::One, plain_norm(columns, each, infinity), c);
        check_matrix_norm(x, MatrixNorm::MinusOne, plain_norm(columns, each, -infinity), c);
        check_matrix_norm(x, MatrixNorm::Infinity, plain_norm(rows, each, infinity), c);
        check_matrix_norm(x, MatrixNorm::MinusInfinity, plain_norm(rows, each, -infinity), c);
    }
}

TEST_CASE("matrix_norm gives the sum, the greatest or the least of the singular values",
          "[linalg][sampled]") {
    const LenientSession session;
    const Number root = std::sqrt(5.0L);
    for (const DType dtype : sampled(every_dtype, "singular norms")) {
        if (dtype == bool_) continue;
        const Case c{dtype, {2, 2, 3}};
        const Twin x = twin(astype({int64, c.shape, {3, 0, 0, 4, 5, 0, 0, 0, 2, 7, 0, 0}}, dtype));
        const DType result = part_dtype(floating(dtype));
        session.check_factorisations(6, c.text(), [&] {
            check_matrix_norm(x, MatrixNorm::Nuclear, {result, {2}, {4 * root, 9}}, c);
            check_matrix_norm(x, MatrixNorm::Two, {result, {2}, {3 * root, 7}}, c);
            check_matrix_norm(x, MatrixNorm::MinusTwo, {result, {2}, {root, 2}}, c);
        });
    }
    check(linalg::matrix_norm(zeros({0, 3}), {.ord = MatrixNorm::Two}), {float64, {}, {0}});
}

TEST_CASE("norms refuse bad axes and orders", "[linalg]") {
    const Array x = ones({2, 3});
    check_error(invalid_axis, {"vector_norm: ", "axis 2", "(2, 3)"},
                [&] { linalg::vector_norm(x, 2); });
    check_error(StatusCode::InvalidArgument, {"vector_norm: ", "repeated"},
                [&] { linalg::vector_norm(x, {1, -1}); });
    check_error(StatusCode::InvalidArgument, {"vector_norm: ", "NaN"},
                [&] { linalg::vector_norm(x, {}, {.ord = std::nan("")}); });
    check_error(StatusCode::InvalidArgument, {"matrix_norm: ", "ord 9"},
                [&] { linalg::matrix_norm(x, {.ord = static_cast<MatrixNorm>(9)}); });
}

}  // namespace
}  // namespace keel::reference

#include "conformance/reference/checks.hpp"
#include "conformance/reference/reductions.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>
#include <vector>

// What is particular to complex numbers, other than the accuracy of their maths functions.

namespace keel::reference {
namespace {

using namespace std::complex_literals;

void check_complex_reduction(const Reduction& reduction, const Twin& x, const Dims& axes) {
    check_outcome([&] { return reduction.tested(x.actual, axes, false); },
                  reduce(reduction, x.expected, axes), reduction.name,
                  words("of", x.expected.dtype, x.expected.shape, "over", axes),
                  {.any_zero = true, .epsilons = reduction.name == "sum" ? 0 : 16, .scale = 1});
}

void check_matmul(const Twin& a, const Twin& b, std::string_view context = {}) {
    check(matmul(a.actual, b.actual), matmul(a.expected, b.expected),
          words(a.expected.dtype, b.expected.dtype, context), {.any_zero = true});
}

TEST_CASE("complex arithmetic has NumPy's bits", "[complex]") {
    const Array a = asarray({1.0 + 2i, 1e300 + 1e300i, 1e-300 + 1e-300i, 1.0 - 1i});
    const Array b = asarray({3.0 - 4i, 1e300 + 2e300i, 2e-300 + 1e-300i, 0i});
    check(a / b, {complex128,
                  4,
                  {-0.2, 0.6, 0.6000000000000001, inf},
                  {0.4, -0.19999999999999998, 0.2, -inf}});
    check(a(0) * b(0) - 1i, {complex128, {}, {11}, {1}});
}

TEST_CASE("a complex chain has the same bits fused and unfused", "[complex][sampled]") {
    Random random(1);
    for (const DType dtype : sampled(complexes, "chains")) {
        const Twin a = sample(random, dtype, 67, Values::Spread);
        const Twin b = sample(random, dtype, 67, Values::Spread);
        const Table product = evaluate(function("multiply"), {a.expected, b.expected}).value();
        const Table sum = evaluate(function("add"), {product, Scalar(0.1 - 0.3i)}).value();
        const Table expected = evaluate(function("divide"), {sum, a.expected}).value();
        check((a.actual * b.actual + (0.1 - 0.3i)) / a.actual, expected);
        check(eval(eval(a.actual * b.actual) + (0.1 - 0.3i)) / a.actual, expected);
    }
}

TEST_CASE("a complex scalar that differs only in its imaginary part is another", "[complex]") {
    const Array x = asarray({1.0 + 1i});
    for (const double part : {2.0, 3.0}) {
        check((x + std::complex(1.0, part)) * std::complex(1.0, 0.0) - std::complex(1.0, 1.0),
              {complex128, 1, {1}, {part}});
    }
}

TEST_CASE("make_complex keeps both parts as they are, and broadcasts them", "[complex][sampled]") {
    for (const DType left : sampled(real_dtypes, "make_complex")) {
        for (const DType right : {left, float32}) {
            const DType dtype = promote({left, right, complex64});
            const Table column = at(edge_values(left), {slice({}, {}, 3), newaxis});
            const Table row = at(edge_values(right), {slice({}, {}, 3)});
            const Shape shape = broadcast_shapes(column.shape, row.shape);
            Table expected = broadcast_to(astype(column, dtype), shape);
            expected.imaginary = broadcast_to(astype(row, dtype), shape).values;
            check(make_complex(upload(column), upload(row)), expected, words(left, right));
        }
    }
    check(make_complex(asarray(1.5F), -2), {complex64, {}, {1.5}, {-2}});
    check(make_complex(1, 0.5), {complex128, {}, {1}, {0.5}});
    check(make_complex(zeros({2, 0}), 1), {complex128, {2, 0}});
    check_error(StatusCode::InvalidType, {"make_complex", "complex64"},
                [] { make_complex(1, ones(2, complex64)); });
    check_error(StatusCode::InvalidArgument, {"make_complex", "(2,)", "(3,)"},
                [] { make_complex(ones(2), ones(3)); });
}

TEST_CASE("nothing drops an imaginary part unasked", "[complex]") {
    const Array z = asarray({1.0 + 2i});
    Array x = asarray({5.0});
    std::vector<double> memory(1);
    const std::vector<std::pair<std::string_view, std::function<void()>>> calls{
        {"item", [&] { z.item<float>(); }},
        {"item", [&] { z.item<Float16>(); }},
        {"", [&] { z.to_vector<int>(); }},
        {"copy_to", [&] { z.copy_to(memory); }},
        {"at", [&] { x.at(slice()) = z; }},
        {"at", [&] { x.at(0) = 1i; }},
        {"+=", [&] { x += z; }},
        {"*=", [&] { x *= 1i; }},
        {"+=", [&] { x.at(slice()) += z; }},
        {"asarray", [] { asarray({1i}, float64); }},
        {"asarray", [&] { asarray(z, float64); }},
        {"full", [] { full(2, 1i, float32); }},
        {"full_like", [&] { full_like(x, 1i); }},
        {"linspace", [] { linspace(0, 1i, 3, float64); }},
        {"sum", [&] { sum(z, {}, {.dtype = float64}); }},
        {"prod", [&] { prod(z, {}, {.dtype = int64}); }},
        {"clip", [&] { clip(x, z); }},
    };
    for (const auto& [name, call] : calls)
        check_error(StatusCode::InvalidType, {name}, call, words(name));
    check(x, {float64, 1, {5}});
    for (const DType from : complexes) {
        for (const DType to : real_dtypes) {
            if (to == bool_) continue;
            check_error(StatusCode::InvalidType, {"astype", to_string(from), to_string(to)},
                        [&] { astype(ones(0, from), to); });
        }
    }
}

TEST_CASE("what needs an order refuses complex numbers", "[complex]") {
    for (const DType dtype : complexes) {
        const Array z = ones(3, dtype);
        for (const Reduction& reduction : reductions()) {
            if (!reduction.needs_elements()) continue;
            check_error(StatusCode::InvalidType, {reduction.name, to_string(dtype)},
                        [&] { reduction.tested(z, {}, false); });
        }
        check_error(StatusCode::InvalidType, {"clip", to_string(dtype)}, [&] { clip(z, 0, 1); });
    }
    check_error(StatusCode::InvalidType, {"less", "complex"}, [] { less(ones(3), 1i); });
    check_error(StatusCode::InvalidType, {"maximum", "complex"}, [] { maximum(1i, ones(3)); });
}

TEST_CASE("a write to a complex array sets both parts, and may narrow them", "[complex]") {
    Array z = asarray({1.0 + 2i, 3.0 + 4i, 5.0 + 6i}, complex64);
    z.at(0) = 7;
    z.at(slice(1, {})) *= asarray({1i, 0.5 + 0i});
    check(z, {complex64, 3, {7, -4, 2.5}, {0, 3, 3}});
    // Each new part needs both of the old ones.
    z *= 1.0 + 1i;
    check(z, {complex64, 3, {7, -7, -0.5}, {7, -1, 5.5}});
}

TEST_CASE("complex reductions match a plain loop", "[complex][sampled]") {
    Random random(2);
    for (const Reduction& reduction : reductions()) {
        if (reduction.needs_elements()) continue;
        for (const DType dtype : sampled(complexes, reduction.name)) {
            const Values values = reduction.name == "prod" ? Values::NearOne : Values::Spread;
            check_complex_reduction(reduction, sample(random, dtype, {3, 67}, values), 1);
            if (is_sampling()) continue;
            for (const Layout layout : {Layout::Transposed, Layout::Stepped, Layout::SameRows}) {
                const Twin x = sample(random, dtype, {5, 13}, values, layout);
                check_complex_reduction(reduction, x, 0);
                check_complex_reduction(reduction, x, {0, 1});
            }
            check_complex_reduction(reduction, sample(random, dtype, {}, values), {});
            check_complex_reduction(reduction, twin({dtype, {0, 3}}), 0);
            check_complex_reduction(reduction, twin({dtype, {0, 3}}), 1);
        }
    }
}

TEST_CASE("a complex number is true if either part is", "[complex]") {
    const Array z = asarray({{0i, -0i, 0i}, {0i, 1i, 0i}, {1i, 2.0 + 0i, 1.0 - 1i}});
    check(any(z, 1), {bool_, 3, {0, 1, 1}});
    check(all(z, 1), {bool_, 3, {0, 0, 1}});
    check(count_nonzero(z, 1), {int64, 3, {0, 1, 3}});
    check(where(z(1), 1, 2), {int64, 3, {2, 1, 2}});
    CHECK(static_cast<bool>(z(1, 1)));
}

TEST_CASE("complex variance is real, and survives a large mean", "[complex]") {
    const Array z = asarray({2281.5 - 4000i, 2281.25 - 4000.5i}, complex64);
    check(var(z), {float32, {}, {0.078125}});
    check(var(z, {}, {.correction = 1, .keepdims = true}), {float32, 1, {0.15625}});
}

TEST_CASE("complex reductions are right across groups", "[complex][tiling][sampled]") {
    Random random(3);
    for (const DType dtype : sampled(complexes, "groups")) {
        check_complex_reduction(reduction("sum"), sample(random, dtype, 4099, Values::Spread), 0);
        // Powers of i multiply exactly in any order.
        const Table turns{dtype, 4, {1, 0, -1, 0}, {0, 1, 0, -1}};
        Table places = filled(int64, 4099, 0);
        for (Number& place : places.values) place = random.below(4);
        check_complex_reduction(reduction("prod"), twin(picked(turns, places)), 0);
    }
}

TEST_CASE("complex sums are right when threads share them", "[complex][large]") {
    Random random(4);
    check_complex_reduction(reduction("sum"), sample(random, complex64, 131'075, Values::Spread),
                            0);
    check_complex_reduction(reduction("sum"),
                            sample(random, complex128, {22'001, 3}, Values::Spread), 0);
}

TEST_CASE("complex matmul conjugates nothing, and takes any layout", "[complex][matmul][sampled]") {
    Random random(5);
    for (const DType dtype : sampled(complexes, "matmul")) {
        const Twin a = sample(random, dtype, {9, 17}, Values::Small);
        for (const Layout layout : all_layouts) {
            if (is_sampling() && layout != Layout::Transposed) continue;
            check_matmul(a, sample(random, dtype, {17, 5}, Values::Small, layout), name(layout));
            check_matmul(sample(random, dtype, {3, 9}, Values::Small, layout), a, name(layout));
        }
        check_matmul(a, sample(random, float32, {17, 5}, Values::Small));
        check_matmul(twin({dtype, {2, 0}}), twin({dtype, {0, 3}}));
        check_matmul(twin({dtype, {0, 9}}), a);

        const Twin batch = sample(random, dtype, {2, 3, 9}, Values::Small);
        const Table rows = matmul(reshape(batch.expected, {6, 9}), a.expected);
        check(matmul(batch.actual, a.actual), reshape(rows, {2, 3, 17}), "batch",
              {.any_zero = true});
        const Array vector = asarray({1i, 2.0 + 1i}, dtype);
        check(matmul(vector, vector), {dtype, {}, {2}, {4}});
    }
}

TEST_CASE("complex matmul is right across blocks, and loses no small part", "[complex][large]") {
    Random random(6);
    check_matmul(sample(random, complex64, {67, 131}, Values::Small),
                 sample(random, complex64, {131, 35}, Values::Small, Layout::Transposed));
    // The formula with three real products would lose the imaginary part.
    const Array z = upload({complex64, {1, 1}, {1}, {0x1p-40}});
    check(matmul(z, z), {complex64, {1, 1}, {1}, {0x1p-39}});
}

}  // namespace
}  // namespace keel::reference

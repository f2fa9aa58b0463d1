#include "conformance/reference/checks.hpp"
#include "conformance/reference/reductions.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// What is particular to float16 and bfloat16. The element-wise functions are with the other dtypes.

namespace keel::reference {
namespace {

Table every_pattern(DType dtype) {
    Table table = filled(dtype, 65'536, 0);
    for (std::size_t bits = 0; bits < table.values.size(); ++bits) {
        table.values[bits] = from_half_bits(static_cast<std::uint16_t>(bits), dtype);
    }
    return table;
}

/// In `source`: the points halfway between neighbouring halves, and the numbers on either side.
Table around_ties(DType half, DType source, int step) {
    Table table{source};
    for (int bits = to_half_bits(highest(half), half); bits >= 0; bits -= step) {
        const Number below = from_half_bits(static_cast<std::uint16_t>(bits), half);
        const Number gap =
            std::ldexp(epsilon_of(half), std::ilogb(std::max(below, least_normal(half))));
        const Number tie = bits % 4 < 2 ? below + gap / 2 : -below - gap / 2;
        const Number nudge = std::max(std::abs(tie), least_normal(source)) * epsilon_of(source);
        for (const Number value : {tie - nudge, tie, tie + nudge}) {
            table.values.push_back(convert(value, float64, source));
        }
    }
    table.shape = Shape(table.values.size());
    return table;
}

template <typename T>
void check_host_conversions() {
    const DType dtype = dtype_of<T>;
    Table widened = every_pattern(dtype);
    for (std::size_t bits = 0; bits < widened.values.size(); ++bits) {
        widened.values[bits] = static_cast<float>(T::from_bits(static_cast<std::uint16_t>(bits)));
    }
    check_no_problem(difference(widened, every_pattern(dtype)), "to float");

    for (const DType source : {float32, float64}) {
        const Table wide = concat({around_ties(dtype, source, 1), edge_values(source)}, 0);
        Table narrowed = filled(dtype, wide.shape, 0);
        for (std::size_t i = 0; i < wide.values.size(); ++i) {
            const T half = source == float32 ? T(static_cast<float>(wide.values[i]))
                                             : T(static_cast<double>(wide.values[i]));
            narrowed.values[i] = from_half_bits(half.bits(), dtype);
        }
        check_no_problem(difference(narrowed, astype(wide, dtype)), words("from", source));
    }
}

void check_half_reduction(const Reduction& reduction, const Twin& x, const Dims& axes) {
    const bool order_is_open = reduction.name == "var" || reduction.name == "std";
    check_outcome([&] { return reduction.tested(x.actual, axes, false); },
                  reduce(reduction, x.expected, axes), reduction.name,
                  words("of", x.expected.dtype, x.expected.shape, "over", axes),
                  {.any_zero = true, .epsilons = order_is_open ? 1 : 0});
}

// The bits are those of NumPy and ml_dtypes.
static_assert(sizeof(Float16) == 2 && sizeof(BFloat16) == 2);
static_assert(Float16().bits() == 0 && Float16(-2).bits() == 0xC000);
static_assert(Float16(0.1).bits() == 0x2E66 && BFloat16(0.1F).bits() == 0x3DCD);
static_assert(Float16(65519).bits() == 0x7BFF && Float16(65520).bits() == 0x7C00);
static_assert(Float16::from_bits(1) == 0x1p-24F && BFloat16::from_bits(1) == 0x1p-133F);

TEST_CASE("Float16 and BFloat16 widen exactly, and round to the nearest and ties to even",
          "[half]") {
    check_host_conversions<Float16>();
    check_host_conversions<BFloat16>();
}

TEST_CASE("every bit pattern of a half survives each cast", "[half][large]") {
    for (const DType dtype : halves) {
        std::vector<std::uint16_t> patterns(65'536);
        for (std::size_t i = 0; i < patterns.size(); ++i)
            patterns[i] = static_cast<std::uint16_t>(i);
        const Array x = asarray({patterns.data(), 65'536, dtype});
        const Table expected = every_pattern(dtype);
        for (const DType to : {float32, int32, dtype == float16 ? bfloat16 : float16}) {
            check(astype(x, to), astype(expected, to), words("from", dtype));
        }
        check(astype(upload(astype(expected, float32)), dtype), expected);
    }
}

TEST_CASE("a cast to a half rounds once, at every tie", "[half][large]") {
    for (const DType dtype : halves) {
        for (const DType source : {float32, float64}) {
            const Twin x = twin(around_ties(dtype, source, 1));
            check(astype(x.actual, dtype), astype(x.expected, dtype), words("from", source));
        }
    }
}

TEST_CASE("a cast to a half rounds once, at ties of every size", "[half][sampled]") {
    for (const DType dtype : sampled(halves, "ties")) {
        for (const DType source : {float32, float64}) {
            const Twin x = twin(around_ties(dtype, source, 127));
            check(astype(x.actual, dtype), astype(x.expected, dtype), words("from", source));
        }
    }
}

TEST_CASE("a float64 number is rounded once, and an integer by way of float32", "[half]") {
    // Each lies just above a tie, and float32 has no digit for the excess.
    constexpr double real = 1 + 0x1p-11 + 0x1p-40;
    constexpr int whole = (1 << 30) + (1 << 22) + 1;
    check(full(1, real, float16), {float16, 1, {1 + 0x1p-10}});
    check(asarray({real}, float16), {float16, 1, {1 + 0x1p-10}});
    check(upload({float16, 1, {0}}) + real, {float16, 1, {1 + 0x1p-10}});
    check(astype(asarray({whole}), bfloat16), {bfloat16, 1, {0x1p30}});
    check(upload({bfloat16, 1, {0}}) + whole, {bfloat16, 1, {0x1p30}});
    CHECK(BFloat16(whole) == 0x1p30F);
}

TEST_CASE("halves are rounded after each operation, fused or not", "[half][sampled]") {
    Random random(1);
    for (const DType dtype : sampled(halves, "chains")) {
        const Twin a = sample(random, dtype, 131, Values::Spread);
        const Twin b = sample(random, dtype, 131, Values::Spread);
        for (const bool fused : {true, false}) {
            const Twin sum = step("add", step("multiply", a, b, fused), a, fused);
            const Twin result = step("subtract", step("divide", sum, b, fused), a, fused);
            check(result.actual, result.expected, fused ? "fused" : "unfused");
        }
        check(exp(sin(a.actual)) * 3, download(eval(exp(eval(sin(a.actual)))) * 3));
        const Twin wide = sample(random, float32, 131, Values::Spread);
        check(astype(astype(wide.actual, dtype), float32),
              astype(astype(wide.expected, dtype), float32));
        const Twin product = step("multiply", a, b, true);
        check(sum(product.actual, {}, {.dtype = float32}),
              reduce(reduction("sum"), astype(product.expected, float32), 0));
    }
}

TEST_CASE("a float16 overflows and underflows in the middle of a chain", "[half]") {
    const Array x = asarray({300.0, 1e-4, 2.0}, float16);
    check(x * x / x, {float16, 3, {inf, 0, 2}});
}

TEST_CASE("every reduction of halves is that of float32, rounded once", "[half][sampled]") {
    Random random(2);
    for (const Reduction& reduction : reductions()) {
        for (const DType dtype : sampled(halves, reduction.name)) {
            const Values values = reduction.name == "prod" ? Values::NearOne : Values::Spread;
            check_half_reduction(reduction, sample(random, dtype, {3, 67}, values), 1);
            if (is_sampling()) continue;
            for (const Layout layout : {Layout::Transposed, Layout::Stepped}) {
                const Twin x = sample(random, dtype, {5, 37}, values, layout);
                check_half_reduction(reduction, x, 0);
                check_half_reduction(reduction, x, {0, 1});
            }
            check_half_reduction(reduction, sample(random, dtype, {}, values), {});
            check_half_reduction(reduction, twin({dtype, {0, 3}}), 1);
            if (!reduction.needs_elements())
                check_half_reduction(reduction, twin({dtype, {0, 3}}), 0);
            if (reduction.family > Reduction::Family::Statistic) {
                check_half_reduction(reduction, sample(random, dtype, {40, 3}, Values::Edges), 1);
            }
        }
    }
}

TEST_CASE("a sum of halves stays in float32 between groups", "[half][tiling][sampled]") {
    Random random(3);
    for (const DType dtype : sampled(halves, "groups")) {
        check_half_reduction(reduction("sum"), sample(random, dtype, 4099, Values::Spread), 0);
        check_half_reduction(reduction("mean"), sample(random, dtype, {129, 33}, Values::Spread),
                             0);
    }
}

TEST_CASE("a sum of halves stays in float32 between threads", "[half][large]") {
    Random random(4);
    check_half_reduction(reduction("sum"), sample(random, float16, 131'075, Values::Spread), 0);
    check(mean(upload(filled(float16, 70'000, 3))), {float16, {}, {3}});
}

TEST_CASE("no partial result of a float16 reduction overflows", "[half]") {
    check(sum(asarray({6e4, 6e4, -6e4}, float16)), {float16, {}, {6e4}});
    check(mean(asarray({6e4, 6e4}, float16)), {float16, {}, {6e4}});
    check(prod(asarray({1024.0, 1024.0, 0x1p-10}, float16)), {float16, {}, {1024}});
    check(keel::std(asarray({0, 2000}, float16)), {float16, {}, {1000}});
    check(sum(asarray({2049.0F, 2049.0F, 2049.0F}), {}, {.dtype = float16}), {float16, {}, {6144}});
}

TEST_CASE("matmul of halves accumulates in float32", "[half][matmul][sampled]") {
    Random random(5);
    for (const DType dtype : sampled(halves, "matmul")) {
        // In the half itself, each 1 would be lost beside the first term.
        const Number large = 2 / epsilon_of(dtype);
        check(matmul(upload({dtype, 5, {large, 1, 1, 1, 1}}), ones(5, dtype)),
              {dtype, {}, {large + 4}});
        check(matmul(upload({dtype, 3, {large, large, 3}}), upload({dtype, 3, {large, -large, 1}})),
              {dtype, {}, {3}});
        check(matmul(ones({2, 0}, dtype), ones({0, 3}, dtype)), filled(dtype, {2, 3}, 0));
        for (const Layout layout : {Layout::Dense, Layout::Transposed}) {
            const Twin a = twin(astype(counting(uint8, {17, 35}), dtype));
            const Twin b = sample(random, dtype, {35, 9}, Values::Small, layout);
            check(matmul(a.actual, b.actual), matmul(a.expected, b.expected), words(name(layout)),
                  {.any_zero = true});
        }
    }
}

}  // namespace
}  // namespace keel::reference

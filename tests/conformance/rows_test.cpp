#include "conformance/reference/checks.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

// Reductions that run in one kernel with what uses them must give what they give apart.

namespace keel::reference {
namespace {

constexpr ReduceOptions kept{.keepdims = true};
constexpr SumOptions kept_sum{.keepdims = true};

/// What a formula does with each reduction and each shared value: nothing, or store it at once.
using Cut = Array (*)(const Array&);
using Results = std::vector<Array>;

Results softmax(const Array& x, Cut cut) {
    const Array e = cut(exp(x - cut(max(x, -1, kept))));
    return {e / cut(sum(e, -1, kept_sum))};
}

Results layer_norm(const Array& x, Cut cut) {
    const Array weights = flip(x(0));
    const Array centred = x - cut(mean(x, -1, kept));
    const Array spread = cut(sqrt(cut(mean(square(centred), -1, kept)) + 0.25));
    return {centred / spread * weights + x(-1), spread};
}

Results every_combiner(const Array& x, Cut cut) {
    const Array least = cut(min(x, -1));
    const Array shifted = cut(x - least(ellipsis, newaxis));
    const Array product = cut(prod(x + max(shifted, -1, kept), -1, kept_sum));
    return {shifted, least,
            where(x > least(ellipsis, newaxis), product, cut(sum(x, -1, kept_sum)))};
}

Results over_two_axes(const Array& x, Cut cut) {
    return {x * cut(sum(x - cut(max(x, {-2, -1}, kept)), {-2, -1}, kept_sum))};
}

// The pull on each body, and its next position.
Results pairs_of_vectors(const Array& bodies, Cut cut) {
    const Array apart = bodies(newaxis) - bodies(slice(), newaxis);
    const Array squared = cut(sum(apart * apart, -1) + 0.5);
    const Array pull = cut(sum(apart / cut(squared * sqrt(squared))(ellipsis, newaxis), 1));
    return {pull, bodies + 0.125 * pull};
}

Results pairs_of_columns(const Array& bodies, Cut cut) {
    const Array apart = bodies(slice(), newaxis) - bodies(ellipsis, newaxis);
    const Array squared = cut(sum(apart * apart, 0) + 0.5);
    const Array pull = cut(sum(apart / cut(squared * sqrt(squared)), 2));
    return {pull, bodies + 0.125 * pull};
}

template <typename Formula>
void check_same_bits(const Formula& formula, const Array& x, const std::string& context = {}) {
    const Results apart = formula(x, [](const Array& part) { return eval(part); });
    const Results together = formula(x, [](const Array& part) { return part; });
    eval(together);
    for (std::size_t i = 0; i < apart.size(); ++i) {
        check(together[i], download(apart[i]), words(context, x.dtype(), x.shape(), "result", i));
    }
}

TEST_CASE("softmax has its known values, also for -inf and NaN", "[rows][quick]") {
    constexpr Number nan = std::numeric_limits<Number>::quiet_NaN();
    constexpr float inf = std::numeric_limits<float>::infinity();
    const Array x = asarray({{0.0F, -inf}, {7.0F, 7.0F}, {inf, 1.0F}, {1.0F, std::nanf("")}});
    check(softmax(x, [](const Array& part) { return part; }).front(),
          {float32, {4, 2}, {1, 0, 0.5, 0.5, nan, nan, nan, nan}});
}

TEST_CASE("Keel's own devices run a softmax as one kernel, unless they are OpenCL CPUs", "[rows]") {
    const Array y = softmax(eval(ones({4, 8}, float32)), [](const Array& part) { return part; })[0];
    const DeviceInfo device = y.session().device();
    const bool has_gpu_code = device.kind != DeviceKind::Cpu || device.name.starts_with("Oclgrind");
    if (device.id.starts_with("cpu:") || device.id.starts_with("cuda:") ||
        (device.id.starts_with("opencl:") && has_gpu_code)) {
        CHECK(explain(y).starts_with("kernel 1: rows"));
    }
    check(y, filled(float32, {4, 8}, 0.125));
}

TEST_CASE("rows of any length have the bits of separate kernels", "[rows][quick][sampled]") {
    Random random(1);
    const std::vector<Shape> shapes =
        is_sampling() ? std::vector<Shape>{{37, 3}, {5, 10}, {3, 64}, {2, 133}, {1, 2100}}
                      : std::vector<Shape>{{1500, 2}, {701, 3},   {300, 8},  {413, 10}, {130, 16},
                                           {131, 17}, {33, 128},  {33, 129}, {1, 513},  {9, 1024},
                                           {5, 1027}, {200, 700}, {3, 4096}};
    for (const Shape& shape : shapes) {
        const Array x = sample(random, float32, shape, Values::Spread).actual;
        check_same_bits(softmax, x);
        check_same_bits(layer_norm, x);
    }
}

TEST_CASE("thousands of rows for each thread have the bits of separate kernels", "[rows][large]") {
    Random random(2);
    const Array x = sample(random, float32, {12'007, 67}, Values::Spread).actual;
    check_same_bits(layer_norm, x);
    check_same_bits(
        [](const Array& y, Cut cut) -> Results {
            const Array centred = y - cut(y(slice(), slice(1)) * 3);
            return {sqrt(cut(sum(square(centred - cut(max(centred, 1, kept))), 1)))};
        },
        x);
}

TEST_CASE("sums that need few or many registers have the bits of separate kernels",
          "[rows][sampled]") {
    Random random(7);
    const auto counts = is_sampling() ? std::vector{9} : std::vector{1, 4, 9, 11, 20, 28};
    const auto lengths = is_sampling() ? std::vector{37} : std::vector{32, 37, 64, 130, 259};
    for (const int factors : counts) {
        const auto formula = [&](const Array& x, Cut cut) -> Results {
            const Array centred = x - cut(max(x, -1, kept));
            Results parts;
            for (int i = 0; i < factors; ++i) parts.push_back(centred * (0.125 + i));
            Array there = centred;
            Array back = centred;
            for (const Array& part : parts) there = there + part;
            for (const Array& part : parts) back = part - (back + there);
            return {cut(sum(back, -1)) + cut(sum(-abs(centred * 0), -1))};
        };
        for (const DType dtype : {float32, float64}) {
            for (const int length : lengths) {
                check_same_bits(formula, sample(random, dtype, {3, length}, Values::Spread).actual);
            }
        }
    }
}

TEST_CASE("the last row of a long formula's terms leaves those of other sums alone",
          "[rows][sampled]") {
    Random random(8);
    for (const int count : is_sampling() ? std::vector{4} : std::vector{2, 4, 8, 12, 20}) {
        const auto formula = [&](const Array& x, Cut cut) -> Results {
            const Array centre = cut(mean(x, 1, kept));
            Results parts;
            for (int i = 0; i < count; ++i) parts.push_back(x * (1 + (i / 8.0)) - centre);
            Array first = parts.front();
            for (const Array& part : parts) first = first + part * part;
            Array second = first;
            for (const Array& part : parts) second = second + part * first;
            return {cut(sum(second, 1)) / cut(sum(square(x - centre), 1))};
        };
        check_same_bits(formula, sample(random, float32, {64, 33}, Values::NearOne).actual);
    }
}

TEST_CASE("rows of any dtype have the bits of separate kernels", "[rows][sampled]") {
    Random random(2);
    for (const DType dtype : sampled(std::array{int8, uint64, float16, float64}, "rows")) {
        for (const Values values : {Values::NearOne, Values::Edges}) {
            check_same_bits(every_combiner, sample(random, dtype, {11, 7}, values).actual);
        }
    }
    for (const DType dtype : sampled(std::array{bfloat16, complex64}, "rows")) {
        check_same_bits(layer_norm, sample(random, dtype, {3, 140}, Values::Spread).actual);
    }
}

TEST_CASE("rows of any layout have the bits of separate kernels", "[rows][sampled]") {
    Random random(3);
    for (const Layout layout : all_layouts) {
        const auto draw = [&](const Shape& shape) {
            return sample(random, float32, shape, Values::Spread, layout).actual;
        };
        const std::string context(name(layout));
        check_same_bits(layer_norm, draw({3, 2, 9}), context);
        if (is_sampling() && layout != Layout::Padded) continue;
        check_same_bits(layer_norm, draw({2, 2, 150}), context);
        check_same_bits(over_two_axes, draw({2, 3, 5}), context);
        check_same_bits(over_two_axes, draw({2, 9, 20}), context);
    }
}

TEST_CASE("short vectors for each pair have the bits of separate kernels", "[rows][sampled]") {
    Random random(4);
    for (const Shape& shape : {Shape{13, 3}, Shape{5, 4}, Shape{is_sampling() ? 3 : 131, 2}}) {
        const Array bodies = sample(random, float32, shape, Values::Spread).actual;
        check_same_bits(pairs_of_vectors, bodies);
        check_same_bits(pairs_of_columns, transpose(bodies));
    }
}

TEST_CASE("positions, gathers and reshapes may feed a row's reductions", "[rows]") {
    const auto formula = [](const Array& x, Cut cut) {
        const Array picked = take(x, remainder(arange(12) * 5, 12), 1);
        const Array scores = picked + reshape(transpose(x), x.shape());
        return softmax(where(arange(12) <= arange(6)(slice(), newaxis) * 2, scores, -100), cut);
    };
    Random random(5);
    check_same_bits(formula, sample(random, float32, {6, 12}, Values::Spread).actual);
}

TEST_CASE("a reduction may be read for other rows than its own", "[rows]") {
    const auto formula = [](const Array& x, Cut cut) -> Results {
        const Array totals = cut(sum(x, 1));
        const Array column = totals(slice(), newaxis);
        return {x - column + totals, x * flip(column), (x - column) / cut(max(totals))};
    };
    Random random(6);
    check_same_bits(formula, sample(random, float32, {9, 9}, Values::Spread).actual);
}

TEST_CASE("a chain of more reductions than one kernel takes is cut", "[rows][sampled]") {
    const auto formula = [](Array x, Cut cut) -> Results {
        for (int i = 0; i < (is_sampling() ? 12 : 40); ++i) {
            x = (x - cut(mean(x * 0.5 + i, 1, kept))) * 0.75 + 1;
        }
        return {x};
    };
    Random random(7);
    check_same_bits(formula, sample(random, float32, {3, 6}, Values::Spread).actual);
}

}  // namespace
}  // namespace keel::reference

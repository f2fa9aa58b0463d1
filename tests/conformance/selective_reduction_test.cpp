#include "conformance/reference/checks.hpp"
#include "conformance/reference/lanes.hpp"
#include "conformance/reference/trials.hpp"
#include "support/catch.hpp"

#include <keel/keel.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The reductions that pass over some elements or weigh them: those that skip NaN, count_nonzero and
// logsumexp.

namespace keel::reference {
namespace {

Entry sum_of(const Lane& lane) {
    Entry total = 0;
    for (const Entry& entry : without_nans(lane)) total += entry;
    return total;
}

Entry product_of(const Lane& lane) {
    Entry total = 1;
    for (const Entry& entry : without_nans(lane)) total *= entry;
    return total;
}

Entry mean_of(const Lane& lane) {
    return sum_of(lane) / static_cast<Number>(without_nans(lane).size());
}

Entry variance_of(Lane lane) {
    const Entry centre = mean_of(lane);
    for (Entry& entry : lane) entry = std::norm(entry - centre);
    return mean_of(lane);
}

/// The place of the first greatest of `Direction * element`, or of a NaN if there is nothing else.
template <int Direction>
Entry place_of(const Lane& lane) {
    std::size_t best = 0;
    for (std::size_t i = 0; i < lane.size(); ++i) {
        if (has_nan(lane[best]) || Direction * lane[i].real() > Direction * lane[best].real()) {
            best = i;
        }
    }
    return static_cast<Number>(best);
}

template <int Direction>
Entry extreme_of(const Lane& lane) {
    return lane[static_cast<std::size_t>(place_of<Direction>(lane).real())];
}

Entry nonzeros_in(const Lane& lane) {
    return static_cast<Number>(std::ssize(lane) - std::ranges::count(lane, Entry(0)));
}

Entry log_sum_exp(const Lane& lane) {
    Number total = 0;
    for (const Entry& entry : lane) total += std::exp(entry.real());
    return std::log(total);
}

DType same_dtype(DType dtype) {
    return dtype;
}

DType count_dtype(DType /*dtype*/) {
    return int64;
}

template <auto Tested>
Array call(const Array& x, const Axes& axes, bool keepdims) {
    return Tested(x, axes, {.keepdims = keepdims});
}

struct Selective {
    std::string_view name;
    Array (*tested)(const Array& x, const Axes& axes, bool keepdims);
    Entry (*fold)(const Lane& lane);
    DType (*result_dtype)(DType input);
    bool takes_complex;
    int epsilons;  ///< In float32 and float64. A half is rounded once more.

    bool needs_elements() const { return !takes_complex && name != "logsumexp"; }
};

constexpr auto selectives = std::to_array<Selective>({
    {"nansum", call<nansum>, sum_of, total_dtype, true, 0},
    {"nanprod", call<nanprod>, product_of, total_dtype, true, 8},
    {"nanmean", call<nanmean>, mean_of, mean_dtype, true, 2},
    {"nanvar", call<nanvar>, [](const Lane& lane) { return variance_of(lane); }, spread_dtype, true,
     8},
    {"nanstd", call<nanstd>, [](const Lane& lane) { return std::sqrt(variance_of(lane)); },
     spread_dtype, true, 8},
    {"nanmin", call<nanmin>, extreme_of<-1>, same_dtype, false, 0},
    {"nanmax", call<nanmax>, extreme_of<1>, same_dtype, false, 0},
    {"nanargmin", call<nanargmin>, place_of<-1>, count_dtype, false, 0},
    {"nanargmax", call<nanargmax>, place_of<1>, count_dtype, false, 0},
    {"count_nonzero", call<count_nonzero>, nonzeros_in, count_dtype, true, 0},
    {"logsumexp", call<logsumexp>, log_sum_exp, mean_dtype, false, 8},
});

void check_selective(const Selective& reduction, const Twin& x, const Dims& axes, bool keepdims,
                     const std::string& context) {
    const DType dtype = reduction.result_dtype(x.expected.dtype);
    const int epsilons = std::min(reduction.epsilons, bit_width(dtype) == 16 ? 1 : 8);
    check(reduction.tested(x.actual, axes, keepdims),
          over(x.expected, axes, keepdims, dtype, reduction.fold),
          words(reduction.name, "over", axes, context),
          {.any_zero = true, .epsilons = epsilons, .scale = 1});
}

/// Small integers. If the dtype has NaN, so have one in nine of them, but not a whole lane.
Twin gapped(Random& random, const Trial& trial, const Shape& shape) {
    Twin x = sample(random, trial.dtype, shape, Values::Small, trial.layout);
    if (!is_inexact(trial.dtype)) return x;
    Table gaps = filled(bool_, shape, 0);
    for (std::size_t i = 1; i < gaps.values.size(); i += 9) {
        gaps.values[i] = 1;
        x.expected.values[i] = nan;
    }
    x.actual = keel::where(upload(gaps), static_cast<double>(nan), x.actual);
    return x;
}

TEST_CASE("the selective reductions take every dtype, layout and axis", "[reduction][sampled]") {
    Random random(1);
    for (const Selective& reduction : selectives) {
        for (const Trial& trial : reduction.takes_complex ? trials(every_dtype, reduction.name)
                                                          : trials(real_dtypes, reduction.name)) {
            // No product of these overflows a float16.
            const Twin x = gapped(random, trial, {3, 11, 2});
            std::vector<Dims> choices{0, 2, {0, 2}};
            if (reduction.name != "nanprod") choices.insert(choices.end(), {1, {0, 1, 2}});
            for (const Dims& axes : thinned(choices, reduction.name)) {
                check_selective(reduction, x, axes, random.percent(50), words(trial));
            }
        }
    }
}

TEST_CASE("the selective reductions take 0-d and empty arrays", "[reduction][sampled]") {
    for (const std::size_t i : thinned_places(selectives.size(), "selective", 3)) {
        const Selective& reduction = selectives.at(i);
        check_selective(reduction, twin({float32, {}, {3}}), {}, false, "0-d");
        const Twin none = twin({float32, {0, 2}});
        check_selective(reduction, none, 1, false, "no results");
        if (reduction.needs_elements()) {
            check_error(StatusCode::InvalidArgument, {reduction.name, "(0, 2)"},
                        [&] { reduction.tested(none.actual, 0, false); });
        } else {
            check_selective(reduction, none, 0, true, "no elements");
        }
    }
}

TEST_CASE("the selective reductions are right where threads share them",
          "[reduction][large][sampled]") {
    Random random(2);
    const Twin x = gapped(random, {float64, Layout::Dense}, {401, 301});
    for (const Selective& reduction :
         std::span(selectives).first(is_sampling() ? 1 : selectives.size())) {
        if (reduction.name == "nanprod") continue;
        for (const Dims& axes : thinned<Dims>({0, 1, {0, 1}}, reduction.name)) {
            check_selective(reduction, x, axes, false, "many");
        }
    }
}

TEST_CASE("a lane of NaN alone gives the identity or NaN", "[reduction]") {
    const Array x = upload({float32, {3, 3}, {nan, nan, nan, nan, inf, inf, nan, -inf, -inf}});
    check(nansum(x, -1), {float32, 3, {0, inf, -inf}});
    check(nanprod(x, -1), {float32, 3, {1, inf, inf}});
    check(nanmean(x, -1), {float32, 3, {nan, inf, -inf}});
    check(nanvar(x, -1), filled(float32, 3, nan));
    check(nanmin(x, -1), {float32, 3, {nan, inf, -inf}});
    check(nanmax(x, -1), {float32, 3, {nan, inf, -inf}});
    // An infinity is an element, and the NaN before it is not.
    check(nanargmin(x(slice(1, {})), -1), {int64, 2, {1, 1}});
    check(nanargmax(x(slice(1, {})), -1), {int64, 2, {1, 1}});
    const Array least = nanargmin(x, -1);
    const Array greatest = nanargmax(x, -1);
    check_error(StatusCode::InvalidArgument, {"nanargmin", "NaN"}, [&] { download(least); });
    check_error(StatusCode::InvalidArgument, {"nanargmax", "NaN"}, [&] { download(greatest); });
}

TEST_CASE("the reductions that skip NaN take a dtype and a correction", "[reduction]") {
    const Array x = upload({float32, 3, {2281.5, nan, 2281.25}});
    check(nanvar(x, {}, {.correction = 1}), {float32, {}, {0.03125}});
    check(nanvar(x, {}, {.correction = 2}), {float32, {}, {nan}});
    check(nanstd(x, {}, {.correction = 1.5}), {float32, {}, {0.25}});
    check(nansum(x, {}, {.dtype = float64}), {float64, {}, {4562.75}});
    check(nanprod(x, {}, {.dtype = int32}), {int32, {}, {2281 * 2281}});
    check(nansum(upload({complex64, 3, {1, 2, nan}, {1, nan, 4}})), {complex64, {}, {1}, {1}});
    check(nanmean(ones(300, bfloat16)), {bfloat16, {}, {1}});
}

TEST_CASE("count_nonzero counts NaN, subnormals and imaginary parts", "[reduction]") {
    check(count_nonzero(upload({float32, 4, {-0.0L, nan, 0x1p-149L, 0}})), {int64, {}, {2}});
    check(count_nonzero(upload({complex64, 3, {0, 0, 1}, {0, 1, 0}})), {int64, {}, {2}});
}

TEST_CASE("logsumexp neither overflows nor makes NaN of infinities", "[reduction]") {
    const Array x =
        upload({float32,
                {7, 2},
                {1000, 1000, -1000, -1000, -inf, -inf, inf, inf, inf, -inf, -inf, 3, nan, 1}});
    const Number two = std::log(2.0L);
    check(logsumexp(x, 1), {float32, 7, {1000 + two, two - 1000, -inf, inf, inf, 3, nan}}, {},
          {.epsilons = 2});
}

TEST_CASE("a selective reduction refuses bad axes and dtypes", "[reduction]") {
    const Array x = zeros({2, 3});
    for (const Selective& reduction : selectives) {
        check_error(invalid_axis, {reduction.name, "axis 2"},
                    [&] { reduction.tested(x, 2, false); });
        check_error(StatusCode::InvalidArgument, {reduction.name},
                    [&] { reduction.tested(x, {0, -2}, false); });
        if (reduction.takes_complex) continue;
        check_error(StatusCode::InvalidType, {reduction.name, "complex64"},
                    [&] { reduction.tested(zeros(2, complex64), {}, false); });
    }
}

}  // namespace
}  // namespace keel::reference

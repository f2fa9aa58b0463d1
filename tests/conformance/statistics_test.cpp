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
#include <utility>
#include <vector>

namespace keel::reference {
namespace {

using enum QuantileMethod;

constexpr StatusCode wrong_type = StatusCode::InvalidType;
constexpr Tolerance close{.any_zero = true, .epsilons = 2};

Entry quantile_of(Lane lane, double q, QuantileMethod method) {
    if (lane.empty() || std::ranges::any_of(lane, has_nan)) return nan;
    std::ranges::sort(lane, goes_before);
    const double place = q * static_cast<double>(lane.size() - 1);
    const Entry below = lane[static_cast<std::size_t>(std::floor(place))];
    const Entry above = lane[static_cast<std::size_t>(std::ceil(place))];
    if (method == Lower) return below;
    if (method == Higher) return above;
    if (method == Nearest) return lane[static_cast<std::size_t>(std::nearbyint(place))];
    const Number weight = method == Midpoint ? 0.5 : place - std::floor(place);
    return below + (above - below) * weight;
}

bool picks(QuantileMethod method) {
    return method != Linear && method != Midpoint;
}

/// With a first axis for the list.
Table quantiles_of(const Table& x, const std::vector<double>& list, const Dims& axes,
                   const QuantileOptions& options, bool skips_nan) {
    const DType dtype = picks(options.method) ? x.dtype : mean_dtype(x.dtype);
    std::vector<Table> parts;
    parts.reserve(list.size());
    for (const double q : list) {
        const Table part = over(x, axes, options.keepdims, dtype, [&](const Lane& lane) {
            return quantile_of(skips_nan ? without_nans(lane) : lane, q, options.method);
        });
        parts.push_back(at(part, {newaxis}));
    }
    return concat(parts, 0);
}

void check_quantiles(const Twin& x, const Dims& axes, const QuantileOptions& options,
                     bool skips_nan, const std::string& context) {
    const std::vector<double> list{0.75, 0, 0.1, 0.25, 0.5, 0.99, 1};
    const auto tested = skips_nan ? nanquantile : quantile;
    check(tested(x.actual, list, axes, options),
          quantiles_of(x.expected, list, axes, options, skips_nan),
          words("method", static_cast<int>(options.method), "over", axes, context),
          {.any_zero = true,
           .epsilons = picks(options.method) ? 0 : 2,
           .scale = largest_size(x.expected)});
}

void check_median(const Twin& x, const Dims& axes, bool keepdims, bool skips_nan,
                  const std::string& context) {
    const auto tested = skips_nan ? nanmedian : median;
    check(tested(x.actual, axes, {.keepdims = keepdims}),
          at(quantiles_of(x.expected, {0.5}, axes, {.keepdims = keepdims}, skips_nan), {0}),
          words("over", axes, context),
          {.any_zero = true, .epsilons = 1, .scale = largest_size(x.expected)});
}

/// For floats, the elements below -2 become NaN.
Twin with_nans(Twin x) {
    if (!is_float(x.expected.dtype)) return x;
    x.actual = keel::where(x.actual < -2, static_cast<double>(nan), x.actual);
    for (Number& value : x.expected.values) value = value < -2 ? nan : value;
    return x;
}

/// The total weight in each bin.
Table binned(const Table& x, const Table& edges, const Table& weights) {
    const std::vector<Number>& bounds = edges.values;
    const Lane shares = entries(weights);
    Lane totals(bounds.size() - 1);
    for (std::size_t i = 0; i < x.values.size(); ++i) {
        const Number value = x.values[i];
        if (!(value >= bounds.front() && value <= bounds.back())) continue;
        std::size_t bin = totals.size() - 1;
        while (value < bounds[bin]) --bin;
        totals[bin] += shares[i];
    }
    return from_entries(total_dtype(weights.dtype), Shape(totals.size()), totals);
}

Table binned(const Table& x, const Table& edges) {
    return binned(x, edges, filled(int64, x.shape, 1));
}

/// The edges may be rounded either way, but the counts must agree with them as they are.
void check_equal_bins(const Histogram& actual, const Table& x, std::int64_t bins, Number low,
                      Number high, const std::string& context) {
    Table edges = counting(float64, bins + 1);
    // In a half, neighbouring edges would often be the same.
    edges.dtype = is_float(x.dtype) ? promote({x.dtype, float32}) : float64;
    for (Number& edge : edges.values) edge = low + (high - low) * edge / static_cast<Number>(bins);
    check(actual.edges, edges, context,
          {.any_zero = true, .epsilons = 2, .scale = largest_size(edges)});
    check(actual.counts, binned(x, download(actual.edges)), context);
}

Table covariances(const Table& rows, Number correction) {
    const std::int64_t variables = rows.shape[0];
    const std::int64_t n = rows.shape[1];
    const Lane centred = entries(along(rows, 1, complex128, n, [&](Lane lane) {
        Entry total = 0;
        for (const Entry& entry : lane) total += entry;
        for (Entry& entry : lane) entry -= total / static_cast<Number>(n);
        return lane;
    }));
    Lane result(variables * variables);
    for (std::int64_t i = 0; i < variables * variables; ++i) {
        for (std::int64_t k = 0; k < n; ++k) {
            result[i] += centred[i / variables * n + k] * std::conj(centred[i % variables * n + k]);
        }
        result[i] /= static_cast<Number>(n) - correction;
    }
    return from_entries(mean_dtype(rows.dtype), {variables, variables}, result);
}

TEST_CASE("quantiles mean what they do in NumPy", "[statistics]") {
    const Array x = asarray({10, 1, 7, 2});
    check(median(x), {float64, {}, {4.5}});
    check(quantile(x, {0.25, 1}), {float64, 2, {1.75, 10}});
    check(quantile(x, 0.5, {}, {.method = Lower}), {int32, {}, {2}});
    check(quantile(x, 0.5, {}, {.method = Higher}), {int32, {}, {7}});
    check(quantile(x, 0.5, {}, {.method = Nearest}), {int32, {}, {7}});
    check(quantile(x(slice(3)), 0.25, {}, {.method = Nearest}), {int32, {}, {1}});
    check(quantile(x, 0.25, {}, {.method = Midpoint}), {float64, {}, {1.5}});
}

TEST_CASE("medians take every real dtype, layout and set of axes", "[statistics][sampled]") {
    Random random(1);
    for (const bool skips_nan : {false, true}) {
        const std::string salt = skips_nan ? "nanmedian" : "median";
        for (const Trial& trial : trials(real_dtypes, salt)) {
            Twin x = sample(random, trial.dtype, {3, 4, 7}, Values::Spread, trial.layout);
            if (skips_nan) x = with_nans(std::move(x));
            for (const Dims& axes : thinned<Dims>({0, 1, {0, 2}, {0, 1, 2}}, salt)) {
                check_median(x, axes, random.percent(50), skips_nan, words(salt, trial));
            }
        }
    }
}

TEST_CASE("quantiles take every real dtype, layout and method", "[statistics][sampled]") {
    Random random(2);
    const std::vector<Dims> choices{0, 1, 2, {0, 2}, {0, 1, 2}};
    for (const bool skips_nan : {false, true}) {
        const std::string salt = skips_nan ? "nanquantile" : "quantile";
        for (const Trial& trial : trials(real_dtypes, salt)) {
            Twin x = sample(random, trial.dtype, {3, 4, 7}, Values::Spread, trial.layout);
            if (skips_nan) x = with_nans(std::move(x));
            for (const QuantileMethod method :
                 thinned<QuantileMethod>({Linear, Lower, Higher, Nearest, Midpoint}, salt)) {
                const Dims& axes = random.pick(choices);
                check_quantiles(x, axes, {.method = method, .keepdims = random.percent(50)},
                                skips_nan, words(salt, trial));
            }
        }
    }
}

TEST_CASE("a median takes NaN, infinities, and 0-d and empty arrays", "[statistics]") {
    const Array x = upload(
        {float32, {5, 3}, {1, nan, 4, nan, nan, nan, -inf, 1, inf, inf, 1, inf, 1, inf, nan}});
    check(median(x, -1), {float32, 5, {nan, nan, 1, inf, nan}});
    check(nanmedian(x, -1), {float32, 5, {2.5, nan, 1, inf, inf}});
    check(quantile(x, 0, 1, {.method = Lower}), {float32, 5, {nan, nan, -inf, 1, nan}});
    for (const auto tested : {median, nanmedian}) {
        check(tested(asarray(7.0F), {}, {}), {float32, {}, {7}});
        check(tested(zeros({0, 2}), 0, {}), {float64, 2, {nan, nan}});
        check(tested(zeros({0, 2}), 1, {}), {float64, 0});
    }
    for (const auto tested : {quantile, nanquantile}) {
        check(tested(asarray(7.0F), 0.3, {}, {}), {float32, {}, {7}});
        check(tested(zeros(0, int8), {0.1, 0.2}, {}, {}), {float64, 2, {nan, nan}});
        check(tested(x, std::vector<double>(), 1, {}), {float32, {0, 5}});
    }
}

TEST_CASE("bincount counts every integer dtype and layout", "[statistics][sampled]") {
    Random random(3);
    for (const Trial& trial : trials(std::span(all_dtypes).subspan(1, 8), "bincount")) {
        const Twin x = sample(random, trial.dtype, 71, Values::Small, trial.layout);
        const Table sizes = evaluate(function("abs"), {x.expected}).value();
        const auto bins = static_cast<std::int64_t>(largest_size(sizes)) + 1;
        check(bincount(abs(x.actual)), binned(sizes, counting(int64, bins + 1)), words(trial));
    }
    check(bincount(asarray({127, 1}, int8))(slice(126, {})), {int64, 2, {0, 1}});
    check(bincount(asarray({2, 2}), {.minlength = 5}), {int64, 5, {0, 0, 2, 0, 0}});
    check(bincount(asarray({2, 2}), {.minlength = 1}), {int64, 3, {0, 0, 2}});
    check(bincount(zeros(0, int32)), {int64, 0});
    check(bincount(zeros(0, int32), {.minlength = 2}), {int64, 2, {0, 0}});
}

TEST_CASE("weights of any dtype are summed as by sum", "[statistics][sampled]") {
    Random random(4);
    Twin x = twin(counting(int32, 71));
    x = {x.actual % 5, evaluate(function("remainder"), {x.expected, Scalar(5)}).value()};
    for (const Trial& trial : trials(every_dtype, "weights")) {
        const Twin weights = sample(random, trial.dtype, 71, Values::Small, trial.layout);
        const Table expected = binned(x.expected, counting(int64, 6), weights.expected);
        check(bincount(x.actual, {.weights = weights.actual}), expected, words(trial),
              {.any_zero = true});
        check(histogram(x.actual, 5, {.range = {{0, 5}}, .weights = weights.actual}).counts,
              expected, words(trial), {.any_zero = true});
    }
    check(bincount(zeros(300, int8), {.weights = ones(300, bfloat16)}), {bfloat16, 1, {300}});
}

TEST_CASE("histogram counts every real dtype and layout", "[statistics][sampled]") {
    Random random(5);
    const Twin edges = twin({float64, 6, {-3, -1, 0, 0, 0.5, 3}});
    for (const Trial& trial : trials(real_dtypes, "histogram")) {
        const Twin x = sample(random, trial.dtype, {5, 19}, Values::Small, trial.layout);
        const auto [low, high] = std::ranges::minmax(x.expected.values);
        const Number margin = low == high ? 0.5 : 0;
        check_equal_bins(histogram(x.actual), x.expected, 10, low - margin, high + margin,
                         words(trial));
        check_equal_bins(histogram(x.actual, 3, {.range = {{-3, 3}}}), x.expected, 3, -3, 3,
                         words(trial));
        const Histogram given = histogram(x.actual, edges.actual);
        check(given.counts, binned(x.expected, edges.expected), words(trial));
        check(given.edges, edges.expected, words(trial));
    }
}

TEST_CASE("a value on an edge is counted in the bin that it begins", "[statistics][sampled]") {
    for (const DType dtype : thinned<DType>({float32, float64}, "edges")) {
        for (const int bins : {7, 49, 100}) {
            const HistogramOptions options{.range = {{-0.3, 1.1}}};
            const Array edges = histogram(zeros(0, dtype), bins, options).edges;
            Table expected = filled(int64, bins, 1);
            expected.values.back() = 2;
            check(histogram(eval(edges), bins, options).counts, expected, words(dtype));
        }
    }
}

TEST_CASE("the neighbours of an edge are counted on their own sides", "[statistics][sampled]") {
    // Float32 bins: wide, just wide enough to be computed, too narrow for that, huge and tiny.
    const std::vector<std::array<double, 2>> ranges{
        {-0.3, 1.1}, {1000, 1000.2}, {1000, 1000.03}, {-1e38, 1e38}, {0, 1e-30}};
    for (const std::array<double, 2>& range : thinned(ranges, "neighbours")) {
        const Table edges = download(histogram(zeros(0, float32), 49, {.range = range}).edges);
        std::vector<Number> values{nan, inf, -inf, 0x1p127, -0x1p127};
        for (const Number edge : edges.values) {
            const auto own = static_cast<float>(edge);
            values.insert(values.end(),
                          {std::nextafter(own, -3e38F), own, std::nextafter(own, 3e38F)});
        }
        const Table x{float32, std::ssize(values), values};
        check(histogram(upload(x), 49, {.range = range}).counts, binned(x, edges), words(range[1]));
    }
}

TEST_CASE("histogram takes densities, NaN, and 0-d and empty arrays", "[statistics]") {
    const Array x = upload({float64, 7, {0, 1, 1, 4, nan, inf, -1}});
    check(histogram(x, 2, {.range = {{0, 4}}}).counts, {int64, 2, {3, 1}});
    check(histogram(x, 2, {.range = {{0, 4}}, .density = true}).counts,
          {float64, 2, {0.375, 0.125}}, {}, close);
    check(histogram(x, asarray({0.0, 1.0, 5.0}), {.weights = full(7, 3.0), .density = true}).counts,
          {float64, 2, {0.25, 0.1875}}, {}, close);
    check_equal_bins(histogram(asarray(7.0), 2), {float64, {}, {7}}, 2, 6.5, 7.5, "0-d");
    check_equal_bins(histogram(zeros({0, 2}), 4), {float64, 0}, 4, 0, 1, "empty");
}

TEST_CASE("cov takes every dtype and layout", "[statistics][sampled]") {
    Random random(6);
    for (const Trial& trial : trials(every_dtype, "cov")) {
        const Twin x = sample(random, trial.dtype, {3, 19}, Values::Small, trial.layout);
        const Tolerance tolerance{
            .any_zero = true, .epsilons = bit_width(trial.dtype) == 16 ? 2 : 8, .scale = 16};
        check(cov(x.actual), covariances(x.expected, 1), words(trial), tolerance);
        if (is_sampling()) continue;
        check(cov(x.actual, {.rowvar = false, .correction = 0.5}),
              covariances(permute_dims(x.expected, {1, 0}), 0.5), words(trial), tolerance);
    }
}

TEST_CASE("cov survives a large mean, and takes one variable or no observations", "[statistics]") {
    const Array x = asarray({2281.5F, 2281.25F});
    check(cov(x), {float32, {}, {0.03125}});
    check(cov(x, {.rowvar = false, .correction = 0}), {float32, {}, {0.015625}});
    check(cov(zeros({2, 0})), filled(float64, {2, 2}, nan));
    check(cov(ones({2, 1})), filled(float64, {2, 2}, nan));
    check(cov(zeros({0, 3})), {float64, {0, 0}});
}

TEST_CASE("statistics are right where threads share them", "[statistics][large][sampled]") {
    Random random(7);
    const Twin bytes = sample(random, uint8, 120'001, Values::Spread);
    check(bincount(bytes.actual), binned(bytes.expected, counting(int64, 257)));
    if (is_sampling()) return;
    const Twin x = sample(random, float32, 120'001, Values::Spread);
    check_equal_bins(histogram(x.actual, 37, {.range = {{-9, 9}}}), x.expected, 37, -9, 9, "many");
    const Twin rows = sample(random, float32, {3, 40'001}, Values::Spread);
    check_median(rows, {0, 1}, false, false, "many");
    check_quantiles(with_nans(rows), 1, {}, true, "many");
}

TEST_CASE("a quantile that cannot be found is an error", "[statistics]") {
    const Array x = zeros({2, 3});
    check_error(invalid, {"quantile", "1.5"}, [&] { quantile(x, 1.5); });
    check_error(invalid, {"nanquantile", "-0.25"}, [&] { nanquantile(x, {0.5, -0.25}); });
    check_error(invalid, {"quantile", "nan"}, [&] { quantile(x, static_cast<double>(nan)); });
    check_error(invalid, {"median"}, [&] { median(x, {0, -2}); });
    check_error(invalid_axis, {"nanmedian", "axis 2"}, [&] { nanmedian(x, 2); });
    check_error(invalid_axis, {"quantile", "axis -3"}, [&] { quantile(x, 0.5, -3); });
    check_error(wrong_type, {"quantile", "complex64"}, [] { quantile(zeros(2, complex64), 0.5); });
    check_error(wrong_type, {"median", "complex64"}, [] { median(zeros(2, complex64)); });
}

TEST_CASE("bad bins, weights or variables are an error", "[statistics]") {
    constexpr auto endless = static_cast<double>(inf);
    const Array x = zeros(3, int32);
    check_error(invalid, {"bincount", "-7"}, [] { bincount(asarray({1, -7})); });
    check_error(invalid, {"bincount", "(1, 3)"}, [&] { bincount(x(newaxis)); });
    check_error(invalid, {"bincount", "()"}, [&] { bincount(x(0)); });
    check_error(invalid, {"bincount", "-1"}, [&] { bincount(x, {.minlength = -1}); });
    check_error(invalid, {"bincount", "(2,)", "(3,)"}, [&] { bincount(x, {.weights = ones(2)}); });
    check_error(wrong_type, {"bincount", "float64"}, [] { bincount(zeros(3)); });
    check_error(invalid, {"histogram", "0"}, [&] { histogram(x, 0); });
    check_error(invalid, {"histogram", "2", "1"}, [&] { histogram(x, 3, {.range = {{2, 1}}}); });
    check_error(invalid, {"histogram", "inf"}, [&] { histogram(x, 3, {.range = {{0, endless}}}); });
    check_error(invalid, {"histogram", "nan"}, [] { histogram(upload({float64, 2, {0, nan}})); });
    check_error(invalid, {"histogram", "(2,)", "(3,)"},
                [&] { histogram(x, 3, {.weights = ones(2)}); });
    check_error(invalid, {"histogram", "(2, 2)"}, [&] { histogram(x, zeros({2, 2})); });
    check_error(invalid, {"histogram", "(0,)"}, [&] { histogram(x, zeros(0)); });
    check_error(invalid, {"histogram"}, [&] { histogram(x, asarray({0, 2, 1})); });
    check_error(wrong_type, {"histogram", "complex64"}, [] { histogram(zeros(2, complex64)); });
    check_error(invalid, {"cov", "(2, 2, 2)"}, [] { cov(zeros({2, 2, 2})); });
    check_error(invalid, {"cov", "()"}, [] { cov(zeros({})); });
}

TEST_CASE("bins that the dtype cannot tell apart are an error", "[statistics]") {
    check_error(invalid, {"histogram", "10 bins"}, [] { histogram(arange(20, float32) + 1e8); });
    check_error(invalid, {"histogram", "float32"},
                [] { histogram(asarray({3.0F, 1.0F}), 2, {.range = {{0, 1e39}}}); });
}

}  // namespace
}  // namespace keel::reference

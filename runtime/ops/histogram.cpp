#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "ops/custom_rule.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"
#include "ops/reducer.hpp"

#include <keel/creation.hpp>
#include <keel/cumulative.hpp>
#include <keel/dtype_info.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>
#include <keel/searching.hpp>
#include <keel/statistics.hpp>

#include <algorithm>
#include <cmath>

namespace keel {
namespace {

Array weights_for(std::string_view function, const Array& x, const std::optional<Array>& weights) {
    if (!weights) return ones_like(x, int64);
    if (node_of(function, *weights).shape() != x.shape()) {
        fail(StatusCode::InvalidArgument, "{}: the weights have shape {}, and need the array's {}",
             function, weights->shape(), x.shape());
    }
    return as_summed(function, beside(function, *weights, x), {});
}

Array sum_into(std::int64_t bins, const Array& places, const Array& weights) {
    return scatter(kernels::Combiner::Sum, zeros({bins}, weights.dtype(), weights.session()),
                   places, weights);
}

std::array<double, 2> checked_range(const Array& x, const HistogramOptions& options) {
    std::array<double, 2> range = options.range.value_or(std::array{0.0, 1.0});
    if (!options.range && x.size() > 0) stack({min(x), max(x)}).copy_to(range);
    const auto [low, high] = range;
    if (!std::isfinite(high - low) || low > high) {
        fail(StatusCode::InvalidArgument,
             "histogram: the {} from {} to {} must be finite and ascend",
             options.range ? "range" : "elements' range", low, high);
    }
    return low < high ? range : std::array{low - 0.5, high + 0.5};
}

// The place of the last edge that is not above each element.
Array bisected_places(const Array& x, const Array& edges) {
    return searchsorted(edges, x, {.side = SearchSide::Right}) - 1;
}

// Likewise, for evenly spaced edges. Arithmetic finds the nearest edge, provided that it errs by
// less than half a bin, and that edge itself then decides.
Array computed_places(const Array& x, const Array& edges, double low, double width) {
    const Array values = astype(x, edges.dtype());
    const Array nearest = astype(astype((values - low) * (1 / width) + 0.5, int32), int64);
    return nearest - 1 + (values >= gather(edges, nearest));
}

// What lies beyond the edges, NaN included, has a place beyond the bins, and is skipped.
Histogram count_between(const Array& x, const Array& edges, const Array& places,
                        const HistogramOptions& options) {
    const Array weights = weights_for("histogram", x, options.weights);
    const std::int64_t bins = edges.size() - 1;
    const Array counts = sum_into(bins, where(x == edges(-1), bins - 1, places), weights);
    if (!options.density) return {counts, edges};
    const Array widths = diff(astype(edges, widened(inexact_dtype(edges.dtype()))));
    return {counts / widths / sum(counts), edges};
}

}  // namespace

Array bincount(const Array& x, const BincountOptions& options) {
    required_dtype("bincount", x, Takes::Bits);
    if (x.ndim() != 1)
        fail(StatusCode::InvalidArgument, "bincount: takes a 1-D array, not shape {}", x.shape());
    if (options.minlength < 0) {
        fail(StatusCode::InvalidArgument, "bincount: minlength is {}, and must be 0 or more",
             options.minlength);
    }
    const Array weights = weights_for("bincount", x, options.weights);
    const Array places = astype(x.dtype() == uint64 ? minimum(x, INT64_MAX) : x, int64);
    std::array<std::int64_t, 2> range{0, -1};
    if (x.size() > 0) stack({min(places), max(places)}).copy_to(range);
    if (range[0] < 0)
        fail(StatusCode::InvalidArgument, "bincount: the array holds {}, and takes 0 or more",
             range[0]);
    const std::int64_t bins = std::max(std::min(range[1], INT64_MAX - 1) + 1, options.minlength);
    check_shape("bincount", {bins});
    return sum_into(bins, places, weights);
}

Histogram histogram(const Array& x, Count bins, const HistogramOptions& options) {
    const std::int64_t count = bins.value();
    const DType dtype = widened(inexact_dtype(required_dtype("histogram", x, Takes::Ordered)));
    if (count < 1) fail(StatusCode::InvalidArgument, "histogram: {} bins are not 1 or more", count);
    check_shape("histogram", {count});
    const auto [low, high] = checked_range(x, options);
    Array edges = linspace(low, high, count + 1, dtype, x.session());
    if (!options.range) edges = without_rule(edges, {x}, "histogram");
    // Only bins that are nearly as narrow as the dtype's numbers are worth waiting to look at.
    const FloatInfo limits = finfo(dtype);
    const double reach = std::max({-low, high, limits.smallest_normal});
    const double width = (high - low) / static_cast<double>(count);
    const bool are_wide = width > 4 * limits.eps * reach;
    if (reach > limits.max || (!are_wide && !all(diff(edges) > 0))) {
        fail(StatusCode::InvalidArgument,
             "histogram: {} cannot tell {} bins from {} to {} apart. Use fewer bins, another range "
             "or a wider dtype",
             dtype, count, low, high);
    }
    // Far from the dtype's precision and from the ends of its range, arithmetic is good enough.
    const double moderate = std::sqrt(limits.max);
    const bool are_plain = width > std::max(32 * limits.eps * reach, 1 / moderate) &&
                           reach < moderate && count < INT32_MAX;
    return count_between(
        x, edges, are_plain ? computed_places(x, edges, low, width) : bisected_places(x, edges),
        options);
}

Histogram histogram(const Array& x, const Array& edges, const HistogramOptions& options) {
    required_dtype("histogram", x, Takes::Ordered);
    required_dtype("histogram", edges, Takes::Ordered);
    if (edges.ndim() != 1 || edges.size() < 2) {
        fail(StatusCode::InvalidArgument,
             "histogram: needs a 1-D array of 2 edges or more, not shape {}", edges.shape());
    }
    const Array ascends = edges(slice(-1)) <= edges(slice(1, {}));
    if (!all(ascends)) {
        const auto place = argmin(ascends).item<std::int64_t>();
        fail(StatusCode::InvalidArgument,
             "histogram: the edges must ascend, but {} is followed by {}", to_string(edges(place)),
             to_string(edges(place + 1)));
    }
    const Array own_edges = beside("histogram", edges, x);
    return count_between(x, own_edges, bisected_places(x, own_edges), options);
}

}  // namespace keel

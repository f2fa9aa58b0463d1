#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/cumulative.hpp>
#include <keel/reduction.hpp>
#include <keel/searching.hpp>
#include <keel/sorting.hpp>
#include <keel/statistics.hpp>

namespace keel::python {

template <>
inline constexpr std::string_view choices<SearchSide> = "left, right";
template <>
inline constexpr std::string_view choices<TopKMode> = "largest, smallest";
template <>
inline constexpr std::string_view choices<QuantileMethod> =
    "linear, lower, higher, nearest, midpoint";

namespace {

using Arrays = std::vector<Array>;
using OptionalArray = std::optional<Array>;

template <auto Function>
Array reduced(const Array& x, const Axes& axes, bool keepdims) {
    return Function(x, axes, {keepdims});
}

template <auto Function>
Array summed(const Array& x, const Axes& axes, std::optional<DType> dtype, bool keepdims) {
    return Function(x, axes, {dtype, keepdims});
}

template <auto Function>
Array spread(const Array& x, const Axes& axes, double correction, bool keepdims) {
    return Function(x, axes, {correction, keepdims});
}

template <auto Function>
Array running(const Array& x, OptionalAxis axis, std::optional<DType> dtype, bool include_initial) {
    return Function(x, axis, {dtype, include_initial});
}

template <auto Function>
Array sorted(const Array& x, OptionalAxis axis, bool descending, bool stable) {
    return Function(x, axis, {descending, stable});
}

template <auto Function>
Array quantiles(const Array& x, const std::vector<double>& q, const Axes& axes,
                QuantileMethod method, bool keepdims) {
    return Function(x, q, axes, {method, keepdims});
}

template <typename Bins>
Arrays binned(const Array& x, const Bins& bins, const std::optional<std::vector<double>>& range,
              const OptionalArray& weights, bool density) {
    HistogramOptions options{.weights = weights, .density = density};
    if (range && range->size() != 2) {
        throw Error({StatusCode::InvalidArgument, "histogram: a range is two numbers"});
    }
    if (range) options.range = {range->front(), range->back()};
    const auto [counts, edges] = histogram(x, bins, options);
    return {counts, edges};
}

void bind_searching(nb::module_& module) {
    define(module, "sort", sorted<sort>);
    define(module, "argsort", sorted<argsort>);
    define(module, "top_k", [](const Array& x, std::int64_t k, Axis axis, TopKMode mode) {
        const auto [values, indices] = top_k(x, k, axis, {mode});
        return Arrays{values, indices};
    });
    define(module, "nonzero", nonzero);
    define(module, "searchsorted",
           [](const Array& x, Operand values, SearchSide side, const OptionalArray& sorter) {
               return searchsorted(x, values, {side, sorter});
           },
           {.huge = HugeInteger::Exceeds});
    define(module, "isin",
           [](Operand x, Operand candidates, bool invert) { return isin(x, candidates, {invert}); },
           {.huge = HugeInteger::Exceeds});
    define(module, "unique_values", unique_values);
    define(module, "unique_counts", [](const Array& x) {
        const auto [values, counts] = unique_counts(x);
        return Arrays{values, counts};
    });
    define(module, "unique_inverse", [](const Array& x) {
        const auto [values, inverse_indices] = unique_inverse(x);
        return Arrays{values, inverse_indices};
    });
    define(module, "unique_all", [](const Array& x) {
        const auto [values, indices, inverse_indices, counts] = unique_all(x);
        return Arrays{values, indices, inverse_indices, counts};
    });
}

void bind_statistics(nb::module_& module) {
    define(module, "median", reduced<median>);
    define(module, "nanmedian", reduced<nanmedian>);
    define(module, "quantile", quantiles<quantile>);
    define(module, "nanquantile", quantiles<nanquantile>);
    define(module, "bincount",
           [](const Array& x, const OptionalArray& weights, std::int64_t minlength) {
               return bincount(x, {weights, minlength});
           });
    define(module, "histogram", binned<std::int64_t>);
    define(module, "histogram_between", binned<Array>);
    define(module, "cov", [](const Array& x, bool rowvar, double correction) {
        return cov(x, {rowvar, correction});
    });
}

}  // namespace

void bind_reductions(nb::module_& module) {
    define(module, "sum", summed<sum>);
    define(module, "prod", summed<prod>);
    define(module, "nansum", summed<nansum>);
    define(module, "nanprod", summed<nanprod>);
    define(module, "var", spread<var>);
    define(module, "std", spread<keel::std>);
    define(module, "nanvar", spread<nanvar>);
    define(module, "nanstd", spread<nanstd>);
    define(module, "mean", reduced<mean>);
    define(module, "min", reduced<min>);
    define(module, "max", reduced<max>);
    define(module, "argmin", reduced<argmin>);
    define(module, "argmax", reduced<argmax>);
    define(module, "any", reduced<any>);
    define(module, "all", reduced<all>);
    define(module, "count_nonzero", reduced<count_nonzero>);
    define(module, "logsumexp", reduced<logsumexp>);
    define(module, "nanmean", reduced<nanmean>);
    define(module, "nanmin", reduced<nanmin>);
    define(module, "nanmax", reduced<nanmax>);
    define(module, "nanargmin", reduced<nanargmin>);
    define(module, "nanargmax", reduced<nanargmax>);
    define(module, "cumulative_sum", running<cumulative_sum>);
    define(module, "cumulative_prod", running<cumulative_prod>);
    define(module, "diff",
           [](const Array& x, Axis axis, std::int64_t n, const OptionalArray& prepend,
              const OptionalArray& append) { return diff(x, axis, {n, prepend, append}); });
    bind_searching(module);
    bind_statistics(module);
}

}  // namespace keel::python

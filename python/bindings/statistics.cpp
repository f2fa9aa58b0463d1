#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/statistics.hpp>

namespace keel::python {

template <>
inline constexpr std::string_view choices<QuantileMethod> =
    "linear, lower, higher, nearest, midpoint";

namespace {

using Arrays = std::vector<Array>;
using OptionalArray = std::optional<Array>;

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

}  // namespace

void bind_statistics(nb::module_& module) {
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

}  // namespace keel::python

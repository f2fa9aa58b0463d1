#include "bindings/function.hpp"
#include "bindings/topics.hpp"

#include <keel/cumulative.hpp>
#include <keel/reduction.hpp>
#include <keel/statistics.hpp>

namespace keel::python {
namespace {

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
    define(module, "median", reduced<median>);
    define(module, "nanmedian", reduced<nanmedian>);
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
}

}  // namespace keel::python

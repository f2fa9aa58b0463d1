#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/custom_rule.hpp"
#include "ops/operands.hpp"
#include "ops/reducer.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>

#include <limits>

namespace keel {
namespace {

using kernels::Combiner;

Array reduce(std::string_view function, Combiner combiner, const Array& x, const Axes& axes,
             bool keepdims) {
    return Reducer(function, x, axes).reduce(combiner, x, keepdims);
}

Array accumulate_numbers(std::string_view function, Combiner combiner, const Array& x,
                         const Axes& axes, const SumOptions& options) {
    const Reducer reducer(function, x, axes);
    const bool identity = combiner == Combiner::Product;
    return reducer.accumulate(combiner, is_inexact(x.dtype()) ? where(isnan(x), identity, x) : x,
                              options);
}

Array extreme_number(std::string_view function, Combiner combiner, const Array& x, const Axes& axes,
                     bool keepdims) {
    const Reducer reducer(function, x, axes);
    if (!is_float(x.dtype())) return reducer.reduce(combiner, x, keepdims);
    const Array numbers = where(isnan(x), combiner == Combiner::Min ? infinity : -infinity, x);
    const Array extreme = reducer.reduce(combiner, numbers, keepdims);
    return where(reducer.reduce(Combiner::Product, isnan(x), keepdims),
                 std::numeric_limits<double>::quiet_NaN(), extreme);
}

Array place_of_extreme_number(std::string_view function, Combiner combiner, const Array& x,
                              const Axes& axes, bool keepdims) {
    const Array extreme = extreme_number(function, combiner, x, axes, true);
    const Array places = reduce(function, Combiner::ArgMax, x == extreme, axes, keepdims);
    const auto judge = [function](std::uint64_t slices) {
        if (slices == 0) return Status();
        return failure(StatusCode::InvalidArgument,
                       "{}: each slice needs a number, and {} held only NaN", function, slices);
    };
    return to_array(graph::checked(NodeRef(node_of(function, places)),
                                   NodeRef(node_of(function, sum(isnan(extreme), {}, {uint64}))),
                                   judge, graph::DeferredCheck::Report::AtEveryRead));
}

}  // namespace

Array sum(const Array& x, const Axes& axes, const SumOptions& options) {
    return Reducer("sum", x, axes).accumulate(Combiner::Sum, x, options);
}

Array prod(const Array& x, const Axes& axes, const SumOptions& options) {
    return Reducer("prod", x, axes).accumulate(Combiner::Product, x, options);
}

Array any(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return Reducer("any", x, axes).accumulate(Combiner::Sum, x, {bool_, options.keepdims});
}

Array all(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return Reducer("all", x, axes).accumulate(Combiner::Product, x, {bool_, options.keepdims});
}

Array count_nonzero(const Array& x, const Axes& axes, const ReduceOptions& options) {
    const Reducer reducer("count_nonzero", x, axes);
    return reducer.accumulate(Combiner::Sum, astype(x, bool_), {int64, options.keepdims});
}

Array min(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return reduce("min", Combiner::Min, x, axes, options.keepdims);
}

Array max(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return reduce("max", Combiner::Max, x, axes, options.keepdims);
}

Array argmin(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return reduce("argmin", Combiner::ArgMin, x, axes, options.keepdims);
}

Array argmax(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return reduce("argmax", Combiner::ArgMax, x, axes, options.keepdims);
}

Array logsumexp(const Array& x, const Axes& axes, const ReduceOptions& options) {
    const Reducer reducer("logsumexp", x, axes);
    const DType dtype = inexact_dtype(required_dtype("logsumexp", x, Takes::Ordered));
    const Shape shape = reducer.result_shape(options.keepdims);
    if (reducer.terms() == 0) return full(shape, -infinity, dtype, x.session());
    const Array values = astype(x, widened(dtype));
    const Array greatest = as_constant(reducer.reduce(Combiner::Max, values, true));
    const Array shift = where(isfinite(greatest), greatest, 0);
    const Array total = reducer.reduce(Combiner::Sum, exp(values - shift), true);
    return reshape(astype(log(total) + shift, dtype), shape);
}

Array nansum(const Array& x, const Axes& axes, const SumOptions& options) {
    return accumulate_numbers("nansum", Combiner::Sum, x, axes, options);
}

Array nanprod(const Array& x, const Axes& axes, const SumOptions& options) {
    return accumulate_numbers("nanprod", Combiner::Product, x, axes, options);
}

Array nanmin(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return extreme_number("nanmin", Combiner::Min, x, axes, options.keepdims);
}

Array nanmax(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return extreme_number("nanmax", Combiner::Max, x, axes, options.keepdims);
}

Array nanargmin(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return place_of_extreme_number("nanargmin", Combiner::Min, x, axes, options.keepdims);
}

Array nanargmax(const Array& x, const Axes& axes, const ReduceOptions& options) {
    return place_of_extreme_number("nanargmax", Combiner::Max, x, axes, options.keepdims);
}

}  // namespace keel

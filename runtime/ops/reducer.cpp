#include "ops/reducer.hpp"

#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/operands.hpp"
#include "ops/parts.hpp"
#include "ops/primitives.hpp"

#include <keel/creation.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>

namespace keel {

using kernels::Combiner;

Reducer::Reducer(std::string_view function, const Array& x, const Axes& axes)
    : function_(function),
      shape_(node_of(function, x).shape()),
      axes_(resolve_axes(function, axes, shape_)) {
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
        if (axes_[axis]) terms_ *= shape_[axis];
    }
}

Array Reducer::reduce(Combiner combiner, const Array& values, bool keepdims) const {
    const bool is_sum = combiner == Combiner::Sum;
    const bool is_arithmetic = is_sum || combiner == Combiner::Product;
    const DType dtype =
        required_dtype(function_, values, is_arithmetic ? Takes::Anything : Takes::Ordered);
    if (terms_ == 0) {
        if (is_arithmetic) return full(result_shape(keepdims), !is_sum, dtype, values.session());
        fail(StatusCode::InvalidArgument, "{}: shape {} is empty along a reduced axis", function_,
             shape_);
    }
    if (is_arithmetic && dtype == bool_)
        return reduce(is_sum ? Combiner::Max : Combiner::Min, values, keepdims);
    if (is_arithmetic && is_half(dtype))
        return astype(reduce(combiner, astype(values, float32), keepdims), dtype);
    if (is_complex(dtype) && !is_sum)
        return reshape(complex_product(values), result_shape(keepdims));
    return on_parts(values, [&](const Array& part) {
        return to_array(
            graph::reduce(combiner, NodeRef(node_of(function_, part)), axes_, keepdims));
    });
}

Array Reducer::accumulate(Combiner combiner, const Array& values, const SumOptions& options) const {
    return reduce(combiner, as_summed(function_, values, options.dtype), options.keepdims);
}

Array Reducer::as_rows(const Array& values) const {
    Dims order;
    for (const bool reduced : {false, true}) {
        for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
            if (axes_[axis] == reduced) order.push_back(static_cast<std::int64_t>(axis));
        }
    }
    return reshape(permute_dims(values, order), {element_count(result_shape(false)), terms_});
}

// Kernels combine real numbers only, so each level of the usual tree is a map.
Array Reducer::complex_product(const Array& values) const {
    Array rows = as_rows(values);
    for (std::int64_t count = terms_; count > 1; count = rows.shape(1)) {
        const Array pairs = at_axis(rows, 1, slice(0, -1, 2)) * at_axis(rows, 1, slice(1, {}, 2));
        rows = count % 2 == 0 ? pairs : concat({pairs, at_axis(rows, 1, slice(-1, {}))}, 1);
    }
    return rows;
}

Array as_summed(std::string_view function, const Array& x, std::optional<DType> dtype) {
    Node& node = node_of(function, x);
    return to_array(converted(function, NodeRef(node),
                              checked_dtype(function, dtype.value_or(sum_dtype(node.dtype())))));
}

}  // namespace keel

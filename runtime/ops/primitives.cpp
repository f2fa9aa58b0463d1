#include "ops/primitives.hpp"

#include "base/dtype_traits.hpp"
#include "dispatch/graph.hpp"
#include "ops/custom_rule.hpp"

#include <keel/creation.hpp>
#include <keel/cumulative.hpp>
#include <keel/elementwise.hpp>
#include <keel/manipulation.hpp>
#include <keel/operators.hpp>
#include <keel/reduction.hpp>

#include <cmath>

namespace keel {
namespace {

using kernels::Combiner;

NodeRef node(const Array& x) {
    return NodeRef(node_of("a function", x));
}

}  // namespace

Along along(std::string_view function, const Array& x, OptionalAxis axis) {
    const Shape& shape = node_of(function, x).shape();
    if (!axis.value()) return {ravel(x), 0};
    return {x, resolve_axis(function, *axis.value(), shape)};
}

Array numbered(std::string_view function, const Shape& shape, OptionalSession session) {
    check_shape(function, shape);
    return to_array(graph::iota(engine_of(session), shape));
}

Array coordinates(const Array& like, std::int64_t count, std::size_t axis, std::size_t rank) {
    Shape shape = Shape::filled(rank, 1);
    shape[axis] = count;
    return to_array(graph::iota(node(like)->engine(), shape));
}

Array at_axis(const Array& x, std::size_t axis, const Index& index) {
    std::vector<Index> subscript(axis, slice());
    subscript.push_back(index);
    return x(subscript);
}

Array bitcast(const Array& x, DType dtype) {
    return to_array(graph::elementwise(kernels::Opcode::Bitcast, dtype, {node(x)}));
}

Array gather(const Array& x, const Array& positions) {
    return to_array(graph::gather(node(x), node(positions)));
}

Array positions_along(const Node& whole, const Shape& shape, Layout layout, const Array& index,
                      std::size_t axis) {
    const std::int64_t stride = layout.strides[axis];
    Shape result = index.shape();
    for (std::size_t other = 0; other < shape.size(); ++other) {
        if (other == axis || shape[other] == 1) {
            layout.strides[other] = 0;
        } else {
            result[other] = shape[other];
        }
    }
    Array steps = stride == 1 ? index : index * stride;
    if (shape.size() == 1 && layout.offset == 0) return steps;
    return to_array(graph::view(graph::iota(whole.engine(), whole.shape()), result, layout)) +
           steps;
}

Array gather_along(const Array& x, const Array& index, std::size_t axis) {
    const auto [source, layout] = graph::unview(*node(x));
    return to_array(
        graph::gather(source, node(positions_along(*source, x.shape(), layout, index, axis))));
}

Array scatter(Combiner combiner, const Array& base, const Array& positions, const Array& values) {
    const DType dtype = base.dtype();
    if (dtype == bool_ && combiner == Combiner::Sum) combiner = Combiner::Max;
    if (base.size() == 0 || positions.size() == 0) return base;
    const DType working = combiner < Combiner::Last ? widened(dtype) : dtype;
    NodeRef result = graph::scatter(
        combiner, graph::cast(node(base), working),
        graph::broadcast(graph::cast(node(values), working), positions.shape()), node(positions));
    return to_array(graph::cast(std::move(result), dtype));
}

// Each one's place in the result is the number of those before it.
Array flat_nonzero(const Array& x) {
    const Array chosen = ravel(astype(x, bool_));
    if (chosen.size() == 0) return astype(chosen, int64);
    const Array counts =
        cumulative_sum(chosen, 0, {.dtype = chosen.size() > INT32_MAX ? int64 : int32});
    const Array places = astype(where(chosen, counts, 0), int64) - 1;
    return scatter(Combiner::Only, zeros({counts(-1).item<std::int64_t>()}, int64, x.session()),
                   places, coordinates(x, chosen.size()));
}

std::vector<Array> unravel(Array positions, const Shape& shape) {
    std::vector<Array> result(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 1;) {
        const Array rest = floor_divide(positions, shape[axis]);
        result[axis] = positions - rest * shape[axis];
        positions = rest;
    }
    result.front() = std::move(positions);
    return result;
}

Array power_flat_at_zero(const Array& x, double exponent) {
    if (!is_traced(x)) return pow(x, exponent);
    const Array is_zero = x == 0;
    return where(is_zero, std::pow(0.0, exponent), pow(where(is_zero, 1, x), exponent));
}

}  // namespace keel

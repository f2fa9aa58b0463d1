#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/assignment.hpp"
#include "ops/operands.hpp"
#include "ops/primitives.hpp"
#include "ops/selection.hpp"

#include <keel/creation.hpp>
#include <keel/indexing.hpp>

#include <vector>

namespace keel {
namespace {

/// The checked arguments of take_along_axis() and put_along_axis().
struct IndicesAlong {
    IndicesAlong(std::string_view function, const Array& x, const Array& given, Axis given_axis,
                 CheckReport report)
        : axis(resolve_axis(function, given_axis.value(), node_of(function, x).shape())) {
        required_dtype(function, given, Takes::Integers);
        Shape others = x.shape();
        others[axis] = 1;
        if (given.ndim() != x.ndim()) {
            fail(StatusCode::InvalidArgument,
                 "{}: indices of shape {} need as many axes as shape {} has", function,
                 given.shape(), x.shape());
        }
        for (std::size_t i = 0; i < others.size(); ++i) {
            if (others[i] == 1 || given.shape()[i] == 1 || others[i] == given.shape()[i]) continue;
            fail(StatusCode::InvalidArgument,
                 "{}: shapes {} and {} do not broadcast beside axis {}", function, x.shape(),
                 given.shape(), axis);
        }
        shape = broadcast_shapes(function, others, given.shape());
        if (x.size() == 0 && element_count(shape) > 0) {
            fail(StatusCode::OutOfRange, "{}: every index is out of range for axis {} of shape {}",
                 function, axis, x.shape());
        }
        indices = checked_indices(function, beside(function, given, x), x, axis, report);
    }

    std::size_t axis;
    Shape shape;
    Array indices;
};

}  // namespace

Array Array::operator()(std::span<const Index> subscript) const {
    if (!is_basic(subscript))
        return Selection("index", *this, subscript, CheckReport::AtEveryRead).read();
    Node& node = node_of("index", *this);
    const Subscripted part = apply_subscript("index", node.shape(), subscript);
    return to_array(graph::view(NodeRef(node), part.shape, part.layout));
}

Array take(const Array& x, const Array& indices, OptionalAxis axis) {
    const Along source = along("take", x, axis);
    required_dtype("take", indices, Takes::Integers);
    std::vector<Index> subscript(source.axis, slice());
    subscript.emplace_back(indices);
    return Selection("take", source.array, subscript, CheckReport::AtEveryRead).read();
}

Array take_along_axis(const Array& x, const Array& indices, Axis axis) {
    const IndicesAlong picks("take_along_axis", x, indices, axis, CheckReport::AtEveryRead);
    return gather_along(x, picks.indices, picks.axis);
}

Array put_along_axis(const Array& x, const Array& indices, Operand values, Axis axis) {
    constexpr std::string_view function = "put_along_axis";
    const IndicesAlong picks(function, x, indices, axis, CheckReport::Once);
    const Array positions = positions_along(node_of(function, x), x.shape(),
                                            dense_layout(x.shape()), picks.indices, picks.axis);
    return scatter(kernels::Combiner::Last, x,
                   skipping_strays(positions, picks.indices, x.shape()[picks.axis]),
                   fitted_values(function, values, x, picks.shape));
}

}  // namespace keel

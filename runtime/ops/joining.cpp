#include "array/handle.hpp"
#include "base/dtype_traits.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"
#include "ops/primitives.hpp"

#include <keel/manipulation.hpp>

#include <algorithm>
#include <utility>

// Joining arrays along an axis, and cutting them apart.

namespace keel {
namespace {

// In the first one's session, and in their common dtype.
std::vector<NodeRef> promoted_nodes(std::string_view function, const std::vector<Array>& arrays) {
    if (arrays.empty()) fail(StatusCode::InvalidArgument, "{}: needs at least one array", function);
    Promotion promotion;
    for (const Array& array : arrays) promotion.add(node_of(function, array).dtype());
    const DType dtype = promotion.result();
    const auto& engine = node_of(function, arrays.front()).engine();
    std::vector<NodeRef> nodes;
    nodes.reserve(arrays.size());
    for (const Array& array : arrays)
        nodes.push_back(graph::cast(node_in(function, array, engine), dtype));
    return nodes;
}

Array join(std::string_view function, std::vector<NodeRef> pieces, std::size_t axis) {
    const Shape& first = pieces.front()->shape();
    Shape total = first;
    total[axis] = 0;
    for (const NodeRef& piece : pieces) {
        Shape expected = first;
        if (piece->shape().size() == first.size()) expected[axis] = piece->shape()[axis];
        if (piece->shape() != expected) {
            fail(StatusCode::InvalidArgument,
                 "{}: shapes {} and {} differ other than along axis {}", function, first,
                 piece->shape(), axis);
        }
        total[axis] += expected[axis];
        check_shape(function, total);
    }
    return to_array(graph::concat(std::move(pieces), axis));
}

}  // namespace

Array concat(const std::vector<Array>& arrays, OptionalAxis axis) {
    std::vector<NodeRef> pieces = promoted_nodes("concat", arrays);
    if (!axis.value()) {
        for (NodeRef& piece : pieces) piece = graph::reshape(piece, {piece->size()});
    }
    const std::size_t joined =
        resolve_axis("concat", axis.value().value_or(0), pieces.front()->shape());
    return join("concat", std::move(pieces), joined);
}

Array stack(const std::vector<Array>& arrays, Axis axis) {
    std::vector<NodeRef> pieces = promoted_nodes("stack", arrays);
    const Shape shape = pieces.front()->shape();
    const std::size_t added = resolve_axis("stack", axis.value(), shape, 1);
    Shape expanded = shape;
    expanded.push_back(1);
    std::rotate(expanded.begin() + added, expanded.end() - 1, expanded.end());
    for (NodeRef& piece : pieces) {
        if (piece->shape() != shape) {
            fail(StatusCode::InvalidArgument, "stack: shapes {} and {} differ", shape,
                 piece->shape());
        }
        piece = graph::reshape(piece, expanded);
    }
    return join("stack", std::move(pieces), added);
}

std::vector<Array> unstack(const Array& x, Axis axis) {
    const Along whole = along("unstack", x, axis.value());
    std::vector<Array> slices(whole.length());
    for (std::size_t i = 0; i < slices.size(); ++i) slices[i] = at_axis(x, whole.axis, i);
    return slices;
}

std::vector<Array> split(const Array& x, std::int64_t sections, Axis axis) {
    const Along whole = along("split", x, axis.value());
    if (sections < 1 || whole.length() % sections != 0) {
        fail(StatusCode::InvalidArgument,
             "split: {} sections do not divide axis {} of shape {} equally. Give a positive "
             "divisor of {}, or positions",
             sections, whole.axis, x.shape(), whole.length());
    }
    std::vector<std::int64_t> positions(sections - 1);
    for (std::int64_t i = 1; i < sections; ++i) positions[i - 1] = i * (whole.length() / sections);
    return split(x, positions, axis);
}

std::vector<Array> split(const Array& x, const std::vector<std::int64_t>& positions, Axis axis) {
    const std::size_t cut = along("split", x, axis.value()).axis;
    std::vector<Array> parts;
    parts.reserve(positions.size() + 1);
    std::int64_t start = 0;
    for (const std::int64_t stop : positions) {
        parts.push_back(at_axis(x, cut, slice(std::exchange(start, stop), stop)));
    }
    parts.push_back(at_axis(x, cut, slice(start, {})));
    return parts;
}

}  // namespace keel

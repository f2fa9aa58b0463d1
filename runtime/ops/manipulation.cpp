#include "array/handle.hpp"
#include "base/failure.hpp"
#include "dispatch/graph.hpp"

#include <keel/manipulation.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace keel {
namespace {

Array permuted(std::string_view function, const Array& x, const Dims& axes) {
    Node& node = node_of(function, x);
    const std::size_t ndim = node.shape().size();
    if (axes.size() != ndim) {
        fail(StatusCode::InvalidArgument, "{}: {} is not an order of the axes of shape {}",
             function, axes, node.shape());
    }
    resolve_axes(function, axes, node.shape());
    Dims order;
    for (const std::int64_t axis : axes) {
        order.push_back(static_cast<std::int64_t>(resolve_axis(function, axis, node.shape())));
    }
    return to_array(graph::permute(NodeRef(node), order));
}

Dims axes_in_order(std::size_t ndim) {
    Dims order = Dims::filled(ndim, 0);
    std::iota(order.begin(), order.end(), 0);
    return order;
}

Shape with_new_axes(std::string_view function, const Shape& shape, const Dims& axes) {
    Shape result = Shape::filled(shape.size() + axes.size(), 1);
    check_shape(function, result);
    const AxisSet added = resolve_axes(function, axes, shape, axes.size());
    const std::int64_t* size = shape.begin();
    for (std::size_t axis = 0; axis < result.size(); ++axis) {
        if (!added[axis]) result[axis] = *size++;
    }
    return result;
}

}  // namespace

Array reshape(const Array& x, const Shape& shape) {
    Node& node = node_of("reshape", x);
    return to_array(graph::reshape(NodeRef(node), resolve_reshape("reshape", node.shape(), shape)));
}

Array permute_dims(const Array& x, const Dims& axes) {
    return permuted("permute_dims", x, axes);
}

Array transpose(const Array& x, const Axes& axes) {
    if (!axes.all()) return permuted("transpose", x, axes.list());
    Dims order = axes_in_order(node_of("transpose", x).shape().size());
    std::ranges::reverse(order);
    return permuted("transpose", x, order);
}

Array matrix_transpose(const Array& x) {
    const Shape& shape = node_of("matrix_transpose", x).shape();
    if (shape.size() < 2) {
        fail(StatusCode::InvalidArgument, "matrix_transpose: needs two axes or more, not shape {}",
             shape);
    }
    Dims order = axes_in_order(shape.size());
    std::swap(order[shape.size() - 2], order.back());
    return permuted("matrix_transpose", x, order);
}

Array broadcast_to(const Array& x, const Shape& shape) {
    Node& node = node_of("broadcast_to", x);
    check_shape("broadcast_to", shape);
    if (!broadcasts_to(node.shape(), shape)) {
        fail(StatusCode::InvalidArgument, "broadcast_to: shape {} does not broadcast to {}",
             node.shape(), shape);
    }
    return to_array(graph::broadcast(NodeRef(node), shape));
}

Array expand_dims(const Array& x, const Axes& axes) {
    Node& node = node_of("expand_dims", x);
    if (axes.all()) fail(StatusCode::InvalidArgument, "expand_dims: name the axes to insert");
    return to_array(
        graph::reshape(NodeRef(node), with_new_axes("expand_dims", node.shape(), axes.list())));
}

Array squeeze(const Array& x, const Axes& axes) {
    Node& node = node_of("squeeze", x);
    const Shape& shape = node.shape();
    AxisSet dropped = resolve_axes("squeeze", axes, shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (!dropped[axis] || shape[axis] == 1) continue;
        if (!axes.all()) {
            fail(StatusCode::InvalidArgument, "squeeze: axis {} of shape {} does not have size 1",
                 axis, shape);
        }
        dropped[axis] = false;
    }
    return to_array(graph::reshape(NodeRef(node), reduced_shape(shape, dropped, false)));
}

Array flip(const Array& x, const Axes& axes) {
    const Shape& shape = node_of("flip", x).shape();
    const std::size_t ndim = shape.size();
    const AxisSet flipped = resolve_axes("flip", axes, shape);
    std::vector<Index> subscript;
    subscript.reserve(ndim);
    for (std::size_t axis = 0; axis < ndim; ++axis) {
        subscript.emplace_back(slice({}, {}, flipped[axis] ? -1 : 1));
    }
    return x(subscript);
}

Array ravel(const Array& x) {
    return reshape(x, {node_of("ravel", x).size()});
}

Array swapaxes(const Array& x, Axis first, Axis second) {
    const Shape& shape = node_of("swapaxes", x).shape();
    Dims order = axes_in_order(shape.size());
    std::swap(order[resolve_axis("swapaxes", first.value(), shape)],
              order[resolve_axis("swapaxes", second.value(), shape)]);
    return permuted("swapaxes", x, order);
}

Array moveaxis(const Array& x, const Dims& source, const Dims& destination) {
    const Shape& shape = node_of("moveaxis", x).shape();
    if (source.size() != destination.size()) {
        fail(StatusCode::InvalidArgument,
             "moveaxis: source {} and destination {} need as many axes", source, destination);
    }
    const AxisSet moved = resolve_axes("moveaxis", source, shape);
    const AxisSet taken = resolve_axes("moveaxis", destination, shape);
    Dims order = shape;
    for (std::size_t i = 0; i < source.size(); ++i) order[destination[i]] = source[i];
    std::size_t place = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (moved[axis]) continue;
        while (taken[place]) ++place;
        order[place++] = static_cast<std::int64_t>(axis);
    }
    return permuted("moveaxis", x, order);
}

Shape broadcast_shapes(const std::vector<Shape>& shapes) {
    Shape result;
    for (const Shape& shape : shapes) result = broadcast_shapes("broadcast_shapes", result, shape);
    return result;
}

std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays) {
    constexpr std::string_view function = "broadcast_arrays";
    Shape shape;
    for (const Array& x : arrays)
        shape = broadcast_shapes(function, shape, node_of(function, x).shape());
    std::vector<Array> result = arrays;
    for (Array& x : result) x = broadcast_to(x, shape);
    return result;
}

Array sliding_window_view(const Array& x, const Shape& window, const Axes& axes) {
    constexpr std::string_view function = "sliding_window_view";
    Node& node = node_of(function, x);
    const Dims chosen = axes.all() ? axes_in_order(node.shape().size()) : axes.list();
    if (window.size() != chosen.size()) {
        fail(StatusCode::InvalidArgument, "{}: window {} needs one size for each of the axes {}",
             function, window, chosen);
    }
    Shape shape = node.shape();
    Layout layout = dense_layout(shape);
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        const std::size_t axis = resolve_axis(function, chosen[i], node.shape());
        if (window[i] < 0 || window[i] > shape[axis]) {
            fail(StatusCode::InvalidArgument,
                 "{}: a window of {} must be from 0 to {} along axis {} of shape {}", function,
                 window[i], shape[axis], axis, node.shape());
        }
        shape[axis] -= window[i] - 1;
        shape.push_back(window[i]);
        layout.strides.push_back(layout.strides[axis]);
    }
    check_shape(function, shape);
    return to_array(graph::view(NodeRef(node), shape, layout));
}

}  // namespace keel

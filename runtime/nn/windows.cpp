#include "nn/windows.hpp"

#include "array/handle.hpp"
#include "base/failure.hpp"
#include "base/layout.hpp"
#include "base/shape_rules.hpp"
#include "dispatch/graph.hpp"

#include <algorithm>

namespace keel::nn {
namespace {

Dims for_each_axis(std::string_view function, std::string_view name, const Dims& given,
                   std::size_t rank, std::int64_t least) {
    const auto is_wrong = [&](std::int64_t size) { return size < least || size > INT32_MAX; };
    if ((given.size() != 1 && given.size() != rank) || std::ranges::any_of(given, is_wrong)) {
        fail(StatusCode::InvalidArgument, "{}: {} is {}, and must be {} from {} to {}", function,
             name, given, rank == 1 ? "one number" : "one number or two", least, INT32_MAX);
    }
    return given.size() == rank ? given : Dims::filled(rank, given[0]);
}

}  // namespace

Sweeps checked_sweeps(std::string_view function, const Shape& shape, std::size_t rank,
                      const WindowSizes& sizes) {
    if (shape.size() < rank) {
        fail(StatusCode::InvalidArgument, "{}: shape {} has too few axes", function, shape);
    }
    const Dims window = for_each_axis(function, "the window", sizes.window, rank, 1);
    const Dims stride = for_each_axis(function, "stride", sizes.stride, rank, 1);
    const Dims padding = for_each_axis(function, "padding", sizes.padding, rank, 0);
    const Dims dilation = for_each_axis(function, "dilation", sizes.dilation, rank, 1);
    Sweeps sweeps;
    Shape all = shape;
    for (std::size_t i = 0; i < rank; ++i) {
        const std::size_t axis = shape.size() - rank + i;
        const std::int64_t padded = shape[axis] + (2 * padding[i]);
        Sweep sweep{window[i], stride[i], dilation[i], {padding[i], padding[i]}, 0};
        if (sweep.span() > padded) {
            fail(StatusCode::InvalidArgument,
                 "{}: the window spans {}, and axis {} of shape {} has {} with its padding",
                 function, sweep.span(), axis, shape, padded);
        }
        sweep.places = ((padded - sweep.span()) / sweep.stride) + 1;
        sweeps.push_back(sweep);
        all[axis] = sweep.places;
        all.push_back(sweep.taps);
    }
    check_shape(function, all);
    return sweeps;
}

// One view, since slicing sliding_window_view() would give a gradient all the windows that are
// skipped.
Array windows_of(const Array& x, const Sweeps& sweeps, Scalar padding) {
    const std::size_t leading = x.shape().size() - sweeps.size();
    std::vector<Padding> widths(leading);
    for (const Sweep& sweep : sweeps) widths.push_back(sweep.padding);
    const Array padded = pad(x, widths, {.constant_values = padding});
    const Dims dense = dense_layout(padded.shape()).strides;

    Shape shape;
    Layout layout;
    const auto add_axis = [&](std::int64_t size, std::int64_t step, std::size_t along) {
        shape.push_back(size);
        layout.strides.push_back(size > 1 ? step * dense[along] : 0);
    };
    for (std::size_t i = 0; i < sweeps.size(); ++i)
        add_axis(sweeps[i].taps, sweeps[i].dilation, leading + i);
    for (std::size_t axis = 0; axis < leading; ++axis) add_axis(x.shape()[axis], 1, axis);
    for (std::size_t i = 0; i < sweeps.size(); ++i)
        add_axis(sweeps[i].places, sweeps[i].stride, leading + i);
    return to_array(graph::view(NodeRef(node_of("a window", padded)), shape, layout));
}

}  // namespace keel::nn

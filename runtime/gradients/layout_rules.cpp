#include "base/layout.hpp"
#include "base/shape_rules.hpp"
#include "dispatch/graph.hpp"
#include "dispatch/transfer.hpp"
#include "gradients/backward_step.hpp"
#include "ops/primitives.hpp"

#include <keel/creation.hpp>
#include <keel/manipulation.hpp>
#include <keel/reduction.hpp>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace keel::gradients {
namespace {

NodeRef node(const Array& x) {
    return NodeRef(node_of("a gradient", x));
}

Array part_of(const Array& whole, const Shape& shape, const Layout& layout) {
    return to_array(graph::view(node(whole), shape, layout));
}

template <typename Key>
Dims axes_by_falling(std::size_t rank, const Key& key) {
    Dims order = Dims::filled(rank, 0);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::greater(),
                      [&](std::int64_t axis) { return std::pair(key(axis), -axis); });
    return order;
}

/// Values, and the positions in a larger array to which they belong.
struct Placed {
    Array values;
    Layout layout;
};

// The same, with strides that are positive and fall, but for axes of size 1.
Placed in_order(const Array& values, Layout layout) {
    const Shape shape = values.shape();
    Dims repeated;
    Dims reversed;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        std::int64_t& stride = layout.strides[axis];
        if (shape[axis] == 1) continue;
        if (stride == 0) repeated.push_back(static_cast<std::int64_t>(axis));
        if (stride >= 0) continue;
        reversed.push_back(static_cast<std::int64_t>(axis));
        layout.offset += stride * (shape[axis] - 1);
        stride = -stride;
    }
    const Dims strides = layout.strides;
    const Dims order = axes_by_falling(shape.size(), [&](auto axis) { return strides[axis]; });
    for (std::size_t axis = 0; axis < order.size(); ++axis)
        layout.strides[axis] = strides[order[axis]];
    return {permute_dims(flip(sum(values, repeated, {.keepdims = true}), reversed), order), layout};
}

// For strides that are in_order(). True only if no two points have one position.
bool is_one_to_one(const Shape& shape, const Dims& strides) noexcept {
    std::int64_t reach = 0;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        if (shape[axis] > 1 && strides[axis] <= reach) return false;
        reach += strides[axis] * (shape[axis] - 1);
    }
    return true;
}

// The shape with size 1 along the axes that make positions repeat, which are the shortest possible.
Shape without_overlap(const Shape& shape, const Dims& strides) {
    Shape piece = Shape::filled(shape.size(), 1);
    for (const std::int64_t axis :
         axes_by_falling(shape.size(), [&](auto i) { return shape[i]; })) {
        piece[axis] = shape[axis];
        if (!is_one_to_one(piece, strides)) piece[axis] = 1;
    }
    return piece;
}

void add_without_overlap(Array& total, const Shape& whole, const Placed& part) {
    const Shape shape = part.values.shape();
    if (part.values.size() == element_count(whole)) {
        accumulate(total, reshape(part.values, whole));
        return;
    }
    const Array sums =
        total.valid() ? part_of(total, shape, part.layout) + part.values : part.values;
    if (!total.valid()) total = zeros(whole, sums.dtype(), sums.session());
    total = to_array(graph::update(node(total), part.layout, node(sums)));
}

// Windows that overlap are added one place of the window at a time, unless those are very many.
void add_at(Array& total, const Shape& whole, const Placed& part) {
    constexpr std::int64_t most_pieces = 128;
    const auto& [values, layout] = part;
    const Shape shape = values.shape();
    const Shape piece = without_overlap(shape, layout.strides);
    const std::int64_t pieces = values.size() / element_count(piece);
    if (pieces > most_pieces) {
        if (!total.valid()) total = zeros(whole, values.dtype(), values.session());
        const Array positions = part_of(coordinates(values, total.size()), shape, layout);
        total = scatter(kernels::Combiner::Sum, total, positions, values);
        return;
    }
    for (std::int64_t number = 0; number < pieces; ++number) {
        Layout from = dense_layout(shape);
        Layout to = layout;
        std::int64_t rest = number;
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            if (piece[axis] == shape[axis]) continue;
            from.offset += rest % shape[axis] * from.strides[axis];
            to.offset += rest % shape[axis] * to.strides[axis];
            rest /= shape[axis];
        }
        add_without_overlap(total, whole, {part_of(values, piece, from), to});
    }
}

}  // namespace

// It adds into the total, so a loop over the rows of an array costs the rows.
void pull_back(const BackwardStep& step, const graph::View& origin) {
    add_at(step.total(0), step.shape(0), in_order(step.cotangent(), origin.layout));
}

void pull_back(const BackwardStep& step, const graph::Update& origin) {
    const Array& g = step.cotangent();
    step.give(1, [&] { return part_of(g, step.shape(1), origin.layout); });
    step.give(0, [&] {
        const Array overwritten = zeros(step.shape(1), g.dtype(), g.session());
        return to_array(graph::update(node(g), origin.layout, node(overwritten)));
    });
}

void pull_back(const BackwardStep& step, const graph::Join& origin) {
    std::int64_t start = 0;
    for (std::size_t i = 0; i < step.record().inputs.size(); ++i) {
        const std::int64_t end = start + step.shape(i)[origin.axis];
        step.give(i, [&] { return at_axis(step.cotangent(), origin.axis, slice(start, end)); });
        start = end;
    }
}

void pull_back(const BackwardStep& step, const graph::Move& origin) {
    step.give(0, [&] { return to_array(graph::move_to(*node(step.cotangent()), origin.from)); });
}

}  // namespace keel::gradients

#include "base/layout.hpp"

#include "base/shape_rules.hpp"

#include <cstddef>
#include <ranges>
#include <utility>

namespace keel {
namespace {

Dims coordinates_of(std::int64_t position, const Shape& shape) {
    Dims coordinates = shape;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        coordinates[axis] = position % shape[axis];
        position /= shape[axis];
    }
    return coordinates;
}

/// The least and greatest coordinate, along each axis, that a region reaches.
struct Box {
    Dims low;
    Dims high;
};

// Follows one step along each axis of the region through the coordinates of `whole`. If the box
// that those steps span fits inside, no step ever carries from one axis into the next, and so the
// coordinates are linear in the region's. `on_step(axis, whole_axis, change)` sees each slope.
template <typename OnStep>
std::optional<Box> trace(const Shape& whole, Region region, const OnStep& on_step) {
    const Dims origin = coordinates_of(region.layout.offset, whole);
    Box box{origin, origin};
    for (std::size_t axis = 0; axis < region.shape.size(); ++axis) {
        const std::int64_t steps = region.shape[axis] - 1;
        const std::int64_t stride = region.layout.strides[axis];
        if (steps == 0 || stride == 0) continue;
        const Dims next = coordinates_of(region.layout.offset + stride, whole);
        for (std::size_t i = 0; i < whole.size(); ++i) {
            const std::int64_t change = next[i] - origin[i];
            const std::int64_t room = change < 0 ? box.low[i] : whole[i] - 1 - box.high[i];
            if ((change < 0 ? -change : change) > room / steps) return std::nullopt;
            (change < 0 ? box.low : box.high)[i] += change * steps;
            on_step(axis, i, change);
        }
    }
    return box;
}

// Drops axes of size 1 and merges neighbours that are one evenly spaced run.
std::pair<Shape, Dims> merge_axes(const Shape& shape, const Dims& strides) {
    std::pair<Shape, Dims> merged;
    auto& [sizes, steps] = merged;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] == 1) continue;
        if (!sizes.empty() && steps.back() == strides[axis] * shape[axis]) {
            sizes.back() *= shape[axis];
            steps.back() = strides[axis];
        } else {
            sizes.push_back(shape[axis]);
            steps.push_back(strides[axis]);
        }
    }
    return merged;
}

bool disjoint_in(const Shape& whole, Region a, Region b) {
    const auto ignore = [](std::size_t, std::size_t, std::int64_t) {};
    const std::optional<Box> first = trace(whole, a, ignore);
    const std::optional<Box> second = trace(whole, b, ignore);
    if (!first || !second) return false;
    for (std::size_t i = 0; i < whole.size(); ++i) {
        if (first->high[i] < second->low[i] || second->high[i] < first->low[i]) return true;
    }
    return false;
}

}  // namespace

Layout dense_layout(const Shape& shape) {
    Layout layout{shape, 0};
    std::int64_t stride = 1;
    for (std::int64_t& entry : layout.strides | std::views::reverse) {
        const std::int64_t size = std::exchange(entry, stride);
        stride *= size;
    }
    return layout;
}

bool is_dense(const Shape& shape, const Dims& strides) noexcept {
    std::int64_t expected = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        if (shape[axis] != 1 && strides[axis] != expected) return false;
        expected *= shape[axis];
    }
    return true;
}

std::optional<Layout> compose(const Shape& shape, const Layout& outer, const Shape& inner_shape,
                              const Layout& inner) {
    if (is_dense(inner_shape, inner.strides)) {
        return Layout{outer.strides, outer.offset + inner.offset};
    }
    if (shape == inner_shape && is_dense(shape, outer.strides)) return inner;

    const auto merged = merge_axes(inner_shape, inner.strides);
    const Shape& sizes = merged.first;
    const Dims& strides = merged.second;
    Layout result{Dims::filled(shape.size(), 0), inner.offset};
    const auto add_slope = [&](std::size_t axis, std::size_t inner_axis, std::int64_t change) {
        result.strides[axis] += change * strides[inner_axis];
    };
    if (!trace(sizes, {shape, outer}, add_slope)) return std::nullopt;

    const Dims origin = coordinates_of(outer.offset, sizes);
    for (std::size_t i = 0; i < sizes.size(); ++i) result.offset += origin[i] * strides[i];
    return result;
}

bool may_overlap(const Shape& whole, Region a, Region b) {
    const auto [a_first, a_last] = range_of(a.shape, a.layout.strides, a.layout.offset);
    const auto [b_first, b_last] = range_of(b.shape, b.layout.strides, b.layout.offset);
    return a_first <= b_last && b_first <= a_last && !disjoint_in(whole, a, b);
}

}  // namespace keel

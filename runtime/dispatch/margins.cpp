#include "dispatch/margins.hpp"

#include <cstdlib>

namespace keel::graph {
namespace {

struct Box {
    Dims corner;
    Shape sizes;
};

std::optional<Box> as_box(const Shape& whole, const Dims& dense, Region part) {
    Box box{whole, Dims::filled(whole.size(), 1)};
    std::int64_t first = part.layout.offset;
    for (std::size_t axis = 0; axis < part.shape.size(); ++axis) {
        if (part.shape[axis] == 1) continue;
        const std::int64_t stride = part.layout.strides[axis];
        std::size_t along = 0;
        while (along < whole.size() && (whole[along] == 1 || dense[along] != std::abs(stride))) {
            ++along;
        }
        if (along == whole.size() || box.sizes[along] > 1) return std::nullopt;
        box.sizes[along] = part.shape[axis];
        if (stride < 0) first += stride * (part.shape[axis] - 1);
    }
    for (std::size_t axis = 0; axis < whole.size(); ++axis) {
        box.corner[axis] = first / dense[axis] % whole[axis];
        if (box.corner[axis] + box.sizes[axis] > whole[axis]) return std::nullopt;
    }
    return box;
}

Dims with_first(std::int64_t first, const Dims& rest) {
    Dims dims{first};
    for (const std::int64_t value : rest) dims.push_back(value);
    return dims;
}

}  // namespace

std::optional<std::vector<Margin>> margins_of(const Node& update) {
    if (!update.is<Update>()) return std::nullopt;
    const Node& value = update.input(1);
    if (2 * value.size() <= update.size()) return std::nullopt;
    const Shape& whole = update.shape();
    // Along the axes that are done, this is the box, and along the others everything.
    Margin rest{whole, dense_layout(whole)};
    const Dims& strides = rest.layout.strides;
    const std::optional<Box> box =
        as_box(whole, strides, {value.shape(), update.as<Update>().layout});
    if (!box) return std::nullopt;

    std::vector<Margin> margins;
    for (std::size_t axis = 0; axis < whole.size(); ++axis) {
        const auto add = [&](std::int64_t start, std::int64_t width) -> Margin& {
            Margin& margin = margins.emplace_back(rest);
            margin.shape[axis] = width;
            margin.layout.offset += start * strides[axis];
            return margin;
        };
        const std::int64_t before = box->corner[axis];
        const std::int64_t end = before + box->sizes[axis];
        const std::int64_t after = whole[axis] - end;
        if (before > 0 && before == after && whole.size() < max_ndim) {
            Margin& both = add(0, before);
            both.shape = with_first(2, both.shape);
            both.layout.strides = with_first(end * strides[axis], strides);
        } else {
            if (before > 0) add(0, before);
            if (after > 0) add(end, after);
        }
        rest.shape[axis] = box->sizes[axis];
        rest.layout.offset += before * strides[axis];
    }
    return margins;
}

}  // namespace keel::graph

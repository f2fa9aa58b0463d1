#include "conformance/reference/subscripts.hpp"

#include "conformance/reference/lanes.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace keel::reference {
namespace {

std::int64_t stride_of(const Shape& shape, std::size_t axis) {
    return count(std::vector(shape.begin() + axis + 1, shape.end()));
}

Table offsets_along(Table positions, const Shape& shape, std::size_t axis) {
    const auto size = static_cast<Number>(shape[axis]);
    const auto stride = static_cast<Number>(stride_of(shape, axis));
    for (Number& value : positions.values) value = (value < 0 ? value + size : value) * stride;
    positions.dtype = int64;
    return positions;
}

Table broadcast_sum(const Table& left, const Table& right) {
    const Shape shape = broadcast_shapes(left.shape, right.shape);
    Table total = broadcast_to(left, shape);
    const Table other = broadcast_to(right, shape);
    for (std::size_t i = 0; i < total.values.size(); ++i) total.values[i] += other.values[i];
    return total;
}

/// With the axes of `left`, and then those of `right`.
Table outer_sum(Table left, const Table& right) {
    for (std::size_t i = 0; i < right.shape.size(); ++i) left.shape.push_back(1);
    return broadcast_sum(left, right);
}

std::size_t axes_named(const Index& index) {
    if (index.array() != nullptr && index.array()->dtype() == bool_) return index.array()->ndim();
    return index.kind() == Index::Kind::NewAxis || index.kind() == Index::Kind::Ellipsis ? 0 : 1;
}

/// What one entry, which covers `covered` axes from `axis` on, adds to a flat position.
Table offsets_of(const Index& index, const Shape& shape, std::size_t axis, std::size_t covered) {
    if (index.kind() == Index::Kind::NewAxis) return filled(int64, 1, 0);
    if (index.array() == nullptr && index.kind() != Index::Kind::Ellipsis) {
        return offsets_along(at(counting(int64, shape[axis]), {index}), shape, axis);
    }
    if (index.array() != nullptr && index.array()->dtype() != bool_) {
        return offsets_along(download(*index.array()), shape, axis);
    }
    Table block = filled(int64, {}, 0);
    for (std::size_t i = axis; i < axis + covered; ++i) {
        block = outer_sum(std::move(block), offsets_along(counting(int64, shape[i]), shape, i));
    }
    if (index.array() == nullptr) return block;
    const Table mask = download(*index.array());
    std::vector<std::int64_t> chosen;
    for (std::size_t i = 0; i < mask.values.size(); ++i) {
        if (mask.values[i] != 0) chosen.push_back(static_cast<std::int64_t>(block.values.at(i)));
    }
    return from_positions(chosen);
}

}  // namespace

Table places(const Shape& shape, const Subscript& subscript) {
    std::size_t unnamed = shape.size();
    for (const Index& index : subscript) unnamed -= axes_named(index);

    // Arrays and integers broadcast together. Their axes stay where they stand if nothing comes
    // between them, and else go first.
    Table before = filled(int64, {}, 0);
    Table joint = before;
    Table after = before;
    int groups = 0;
    bool in_group = false;
    std::size_t axis = 0;
    for (const Index& index : subscript) {
        const bool is_ellipsis = index.kind() == Index::Kind::Ellipsis;
        const std::size_t covered = is_ellipsis ? unnamed : axes_named(index);
        const Table offsets = offsets_of(index, shape, axis, covered);
        axis += covered;
        const bool joins = index.array() != nullptr || index.kind() == Index::Kind::Position;
        if (joins && !in_group) ++groups;
        in_group = joins;
        if (joins) {
            joint = broadcast_sum(joint, offsets);
        } else {
            Table& side = groups == 0 ? before : after;
            side = outer_sum(side, offsets);
        }
    }
    after = outer_sum(after, offsets_of(ellipsis, shape, axis, shape.size() - axis));
    return outer_sum(groups > 1 ? outer_sum(joint, before) : outer_sum(before, joint), after);
}

Table places_along(const Shape& shape, const Table& indices, std::int64_t axis) {
    Subscript first(shape.size(), slice());
    first.at(axis) = slice(1);
    return broadcast_sum(at(counting(int64, shape), first), offsets_along(indices, shape, axis));
}

Array random_positions(Random& random, std::int64_t size, const Shape& shape, DType dtype) {
    Table positions = filled(dtype, shape, 0);
    const std::int64_t low = kind(dtype) == Kind::Signed ? -size : 0;
    for (Number& value : positions.values) value = random.between(low, size - 1);
    return upload(positions);
}

std::vector<Subscript> mixed_subscripts(Random& random) {
    const auto pick = [&](std::int64_t size, const Shape& shape) {
        return Index(random_positions(random, size, shape));
    };
    const auto mask = [&](const Shape& shape) {
        Table truths = random_table(random, bool_, shape, Values::Small);
        truths.values.back() = 1;
        return Index(upload(truths));
    };
    const Index all = slice();
    const Index back = slice({}, {}, -2);
    const Index yes = upload(filled(bool_, {}, 1));
    const Index no = upload(filled(bool_, {}, 0));
    const Index two_rows = upload({bool_, 4, {0, 1, 0, 1}});
    const Index two_columns = upload({bool_, 5, {1, 0, 0, 1, 0}});
    return {
        {pick(4, 7)},
        {pick(4, {2, 3}), back},
        {all, pick(3, 6)},
        {ellipsis, pick(2, {3, 1})},
        {pick(4, 6), pick(3, 6), pick(5, 6), pick(2, 6)},
        {pick(4, {6, 1}), pick(3, 7)},
        {back, pick(3, {2, 1}), pick(5, 7)},
        {pick(4, 6), all, pick(5, 6)},
        {all, pick(3, {6, 1}), back, pick(2, 7)},
        {pick(4, 6), ellipsis, pick(2, 1)},
        {all, pick(3, 6), ellipsis, pick(5, 6), all},
        {all, pick(3, 6), newaxis, pick(5, 6)},
        {newaxis, all, pick(3, 6), pick(5, 6), newaxis},
        {1, all, pick(5, 6)},
        {all, -1, pick(5, 6)},
        {all, pick(3, 6), all, 0},
        {pick(4, {})},
        {pick(4, {}), pick(3, {}), pick(5, {}), pick(2, {})},
        {all, pick(3, {}), all, pick(2, 6)},
        {pick(4, 0)},
        {all, pick(3, {0, 1}), pick(5, 6)},
        {slice(0), pick(3, 6)},
        {mask(4)},
        {mask({4, 3, 5, 2})},
        {back, mask({3, 5})},
        {ellipsis, mask({5, 2}), newaxis},
        {mask({4, 3}), back, -1},
        {two_rows, all, two_columns},
        {all, pick(3, {6, 1}), two_columns},
        {upload(filled(bool_, {4, 3}, 0))},
        {all, upload(filled(bool_, 3, 1))},
        {yes},
        {no},
        {all, yes, back},
        {ellipsis, no},
        {all, yes, pick(3, 6)},
        {all, yes, all, 2},
        {yes, all, yes},
    };
}

}  // namespace keel::reference

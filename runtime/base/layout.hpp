#pragma once

#include <keel/shape.hpp>

#include <cstdint>
#include <optional>

namespace keel {

/// Maps the points of a shape to row-major positions in something else: the point `p` goes to
/// `offset + Σ p[i]·strides[i]`. Every view is one of these. No function here takes an empty shape.
struct Layout {
    Dims strides;
    std::int64_t offset = 0;

    friend bool operator==(const Layout&, const Layout&) = default;
};

/// Row-major, from position 0.
Layout dense_layout(const Shape& shape);

/// Whether the strides are row-major without gaps. Those of axes of size 1 do not count.
bool is_dense(const Shape& shape, const Dims& strides) noexcept;

struct PositionRange {
    std::int64_t least;
    std::int64_t greatest;
};

/// The positions that these strides and this offset reach.
inline PositionRange range_of(const Shape& shape, const Dims& strides,
                              std::int64_t offset) noexcept {
    PositionRange range{offset, offset};
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const std::int64_t reach = strides[axis] * (shape[axis] - 1);
        (reach < 0 ? range.least : range.greatest) += reach;
    }
    return range;
}

/// `outer` maps `shape` into an array of `inner_shape`, which `inner` maps onward. Gives the one
/// layout that does both, if there is one: flattening a transposed matrix, for one, has none.
std::optional<Layout> compose(const Shape& shape, const Layout& outer, const Shape& inner_shape,
                              const Layout& inner);

/// A part of an array.
struct Region {
    const Shape& shape;
    const Layout& layout;
};

/// False only if two parts of an array of shape `whole` certainly have no element in common.
bool may_overlap(const Shape& whole, Region a, Region b);

}  // namespace keel

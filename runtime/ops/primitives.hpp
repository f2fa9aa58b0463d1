#pragma once

#include "array/handle.hpp"
#include "base/layout.hpp"

#include <keel/array.hpp>
#include <keel/index.hpp>
#include <keel/kernel.hpp>
#include <keel/shape.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

// The steps that many functions are written in. They trust their arguments, so unlike the public
// functions they add no checks on indices.

namespace keel {

/// The array and the axis that an OptionalAxis means.
struct Along {
    Array array;
    std::size_t axis;

    std::int64_t length() const { return array.shape()[axis]; }
};
Along along(std::string_view function, const Array& x, OptionalAxis axis);

/// Each element's int64 row-major position. It does check the shape.
Array numbered(std::string_view function, const Shape& shape, OptionalSession session);

/// 0 to `count - 1` along one axis of an int64 array of this rank, in the session of `like`.
Array coordinates(const Array& like, std::int64_t count, std::size_t axis = 0,
                  std::size_t rank = 1);

/// Indexes one axis, and leaves the others.
Array at_axis(const Array& x, std::size_t axis, const Index& index);

/// The same bits as another real dtype of that width.
Array bitcast(const Array& x, DType dtype);

/// The elements at these int64 row-major positions, or 0 beyond the array.
Array gather(const Array& x, const Array& positions);

/// For each int64 `index`, the row-major position in `whole` of that element along the axis, where
/// `layout` maps `shape` into `whole`. Along the other axes, `shape` and `index` broadcast.
Array positions_along(const Node& whole, const Shape& shape, Layout layout, const Array& index,
                      std::size_t axis);

/// take_along_axis(), for int64 indices from 0 up.
Array gather_along(const Array& x, const Array& index, std::size_t axis);

/// `base`, with the values combined into it at these int64 row-major positions. Those beyond it are
/// skipped. The values have its dtype, and broadcast to the positions.
Array scatter(kernels::Combiner combiner, const Array& base, const Array& positions,
              const Array& values);

/// The int64 row-major positions of the elements that are not zero. It waits for their number.
Array flat_nonzero(const Array& x);

/// The coordinates in `shape` of row-major positions.
std::vector<Array> unravel(Array positions, const Shape& shape);

/// `pow(x, exponent)` of sizes, with a slope of 0 at 0, where it would be infinite.
Array power_flat_at_zero(const Array& x, double exponent);

}  // namespace keel

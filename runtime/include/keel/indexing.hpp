#pragma once

#include <keel/array.hpp>
#include <keel/export.hpp>
#include <keel/shape.hpp>

// Index arrays hold integers of any dtype, and negative ones count from the end. One that is out of
// range is an error when the result is read, as with Array::operator() and Array::at.

namespace keel {

/// The slices at these positions along an axis, which the axes of `indices` replace.
KEEL_API Array take(const Array& x, const Array& indices, OptionalAxis axis = {});

/// For each element of `indices`, the element of `x` at that position along the axis, and at the
/// same place along the others, over which the two broadcast. It undoes argsort() or argmax().
KEEL_API Array take_along_axis(const Array& x, const Array& indices, Axis axis = -1);

/// `x`, with `values` at the places that take_along_axis() would read. Unlike NumPy's, it
/// leaves `x` as it is.
[[nodiscard]] KEEL_API Array put_along_axis(const Array& x, const Array& indices, Operand values,
                                            Axis axis = -1);

}  // namespace keel

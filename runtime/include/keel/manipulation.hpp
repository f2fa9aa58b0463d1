#pragma once

#include <keel/array.hpp>
#include <keel/export.hpp>
#include <keel/scalar.hpp>
#include <keel/shape.hpp>

#include <cstdint>
#include <initializer_list>
#include <vector>

namespace keel {

// Views, which copy nothing.

/// The same elements in row-major order. One size may be -1, and is then worked out.
KEEL_API Array reshape(const Array& x, const Shape& shape);
/// The same, along one axis.
KEEL_API Array ravel(const Array& x);

/// Axis `i` of the result is axis `axes[i]` of `x`.
KEEL_API Array permute_dims(const Array& x, const Dims& axes);
/// As permute_dims(); for `{}` it reverses the order of all axes.
KEEL_API Array transpose(const Array& x, const Axes& axes = {});
/// Swaps the last two axes.
KEEL_API Array matrix_transpose(const Array& x);
KEEL_API Array swapaxes(const Array& x, Axis first, Axis second);
/// Moves these axes to those places. The others keep their order.
KEEL_API Array moveaxis(const Array& x, const Dims& source, const Dims& destination);

KEEL_API Array broadcast_to(const Array& x, const Shape& shape);
KEEL_API Shape broadcast_shapes(const std::vector<Shape>& shapes);
KEEL_API std::vector<Array> broadcast_arrays(const std::vector<Array>& arrays);
/// Inserts axes of size 1, at these positions of the result.
KEEL_API Array expand_dims(const Array& x, const Axes& axes = 0);
/// Removes these axes, which must have size 1; for `{}`, all that have.
KEEL_API Array squeeze(const Array& x, const Axes& axes = {});
/// Reverses the elements along these axes.
KEEL_API Array flip(const Array& x, const Axes& axes = {});

/// Every window of these sizes along these axes. The axes that run within a window come last.
KEEL_API Array sliding_window_view(const Array& x, const Shape& window, const Axes& axes = {});

/// The slices along an axis, without that axis.
KEEL_API std::vector<Array> unstack(const Array& x, Axis axis = 0);
/// Cuts an axis into this many equal parts.
KEEL_API std::vector<Array> split(const Array& x, std::int64_t sections, Axis axis = 0);
/// Cuts it before each of these positions.
KEEL_API std::vector<Array> split(const Array& x, const std::vector<std::int64_t>& positions,
                                  Axis axis = 0);
/// So that `{3}` is a position, and not a number of parts.
inline std::vector<Array> split(const Array& x, std::initializer_list<std::int64_t> positions,
                                Axis axis = 0) {
    return split(x, std::vector(positions), axis);
}

// New arrays.

/// Joins the arrays along an existing axis, in their promoted dtype.
KEEL_API Array concat(const std::vector<Array>& arrays, OptionalAxis axis = 0);
/// Joins arrays of one shape along a new axis.
KEEL_API Array stack(const std::vector<Array>& arrays, Axis axis = 0);

/// Shifts the elements along these axes, and brings those that leave round to the front. There is
/// one shift for each axis, or one for all. For `{}` it shifts the flattened array.
KEEL_API Array roll(const Array& x, const Dims& shifts, const Axes& axes = {});
/// Repeats the whole array along its last axes.
KEEL_API Array tile(const Array& x, const Dims& repetitions);
/// Repeats each slice along an axis: a number of times, or as often as a 1-D array of integers
/// says, which is then waited for.
KEEL_API Array repeat(const Array& x, Operand repeats, OptionalAxis axis = {});

/// How many elements to add at the two ends of an axis.
struct Padding {
    std::int64_t before = 0;
    std::int64_t after = 0;
};

/// What comes after `1 2 3`.
enum class PadMode : std::uint8_t {
    Constant,   ///< `value value`
    Edge,       ///< `3 3`
    Reflect,    ///< `2 1`
    Symmetric,  ///< `3 2`
    Wrap,       ///< `1 2`
};

struct PadOptions {
    PadMode mode = PadMode::Constant;
    Scalar constant_values = 0;
};

/// There is one Padding for each axis, or one for all, as in `pad(x, {{1, 1}, {0, 2}})`.
KEEL_API Array pad(const Array& x, const std::vector<Padding>& widths,
                   const PadOptions& options = {});
/// The same width at both ends of every axis.
KEEL_API Array pad(const Array& x, std::int64_t width, const PadOptions& options = {});

}  // namespace keel

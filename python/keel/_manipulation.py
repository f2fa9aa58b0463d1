"""Shapes, joins and selections. What only rearranges elements copies nothing."""

from collections.abc import Sequence
from typing import Any, Literal

from . import _core
from ._core import Array
from ._typing import ArrayLike, Ints


def is_one(value: object) -> bool:
    """Whether an argument is one number and not a sequence. All arrays have `__index__`."""
    return not isinstance(value, Sequence) and getattr(value, "ndim", 0) == 0


def reshape(x: ArrayLike, /, shape: Ints, *, copy: bool | None = None) -> Array:
    """The same elements in row-major order. One size may be -1.

    `copy` changes nothing: the result shares storage, and never sees later writes to `x`.
    """
    del copy
    return _core.reshape(x, shape)


def ravel(x: ArrayLike, /) -> Array:
    """The same elements along one axis."""
    return _core.ravel(x)


def permute_dims(x: ArrayLike, /, axes: Ints) -> Array:
    """Axis `i` of the result is axis `axes[i]` of `x`."""
    return _core.permute_dims(x, axes)


def transpose(x: ArrayLike, /, axes: Ints | None = None) -> Array:
    """As `permute_dims`. By default it reverses the order of all axes."""
    return _core.transpose(x, axes)


def matrix_transpose(x: ArrayLike, /) -> Array:
    """Swaps the last two axes."""
    return _core.matrix_transpose(x)


def swapaxes(x: ArrayLike, axis1: int, axis2: int, /) -> Array:
    """Swaps two axes."""
    return _core.swapaxes(x, axis1, axis2)


def moveaxis(x: ArrayLike, source: Ints, destination: Ints, /) -> Array:
    """Moves these axes to those places. The others keep their order."""
    return _core.moveaxis(x, source, destination)


def broadcast_to(x: ArrayLike, /, shape: Ints) -> Array:
    """Repeats `x` along new axes in front, and along those of size 1."""
    return _core.broadcast_to(x, shape)


def broadcast_shapes(*shapes: Ints) -> tuple[int, ...]:
    """The shape to which all of these broadcast."""
    return _core.broadcast_shapes(shapes)


def broadcast_arrays(*arrays: ArrayLike) -> tuple[Array, ...]:
    """Each array in the shape to which all of them broadcast."""
    return _core.broadcast_arrays(arrays)


def expand_dims(x: ArrayLike, /, axis: Ints = 0) -> Array:
    """Inserts axes of size 1, at these positions of the result."""
    return _core.expand_dims(x, axis)


def squeeze(x: ArrayLike, /, axis: Ints | None = None) -> Array:
    """Removes these axes, which must have size 1; by default, all that have."""
    return _core.squeeze(x, axis)


def flip(x: ArrayLike, /, *, axis: Ints | None = None) -> Array:
    """Reverses the elements along these axes, by default all."""
    return _core.flip(x, axis)


def sliding_window_view(x: ArrayLike, /, window_shape: Ints, *, axis: Ints | None = None) -> Array:
    """Every window of these sizes along these axes. The axes within a window come last."""
    return _core.sliding_window_view(x, window_shape, axis)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Array, ...]:
    """The slices along an axis, without that axis."""
    return _core.unstack(x, axis)


def split(x: ArrayLike, sections: Ints, /, *, axis: int = 0) -> tuple[Array, ...]:
    """Cuts an axis into a number of equal parts, or before each of a sequence of positions."""
    return (_core.split if is_one(sections) else _core.split_at)(x, sections, axis)


def concat(arrays: Sequence[ArrayLike], /, *, axis: int | None = 0) -> Array:
    """Joins the arrays along an existing axis. With None they are flattened first."""
    return _core.concat(arrays, axis)


def stack(arrays: Sequence[ArrayLike], /, *, axis: int = 0) -> Array:
    """Joins arrays of one shape along a new axis."""
    return _core.stack(arrays, axis)


def roll(x: ArrayLike, /, shift: Ints, *, axis: Ints | None = None) -> Array:
    """Shifts the elements round these axes, by default round the flattened array."""
    return _core.roll(x, shift, axis)


def tile(x: ArrayLike, repetitions: Ints, /) -> Array:
    """Repeats the whole array along its last axes."""
    return _core.tile(x, repetitions)


def repeat(x: ArrayLike, repeats: ArrayLike, /, *, axis: int | None = None) -> Array:
    """Repeats each slice along an axis, or each element: equally often, or as an array says."""
    return _core.repeat(x, repeats, axis)


def pad(
    x: ArrayLike,
    /,
    pad_width: int | Sequence[Ints],
    *,
    mode: Literal["constant", "edge", "reflect", "symmetric", "wrap"] = "constant",
    constant_values: complex = 0,
) -> Array:
    """Extends each axis at both ends.

    As in NumPy, `pad_width` is one number, one `(before, after)`, or such a pair for each axis.
    """
    given: Any = pad_width
    is_for_all = is_one(given) or (len(given) > 0 and is_one(given[0]))
    return _core.pad(x, [given] if is_for_all else given, mode, constant_values)


def take(x: ArrayLike, indices: ArrayLike, /, *, axis: int | None = None) -> Array:
    """The slices at these positions along an axis, by default of the flattened array."""
    return _core.take(x, indices, axis)


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, *, axis: int = -1) -> Array:
    """One element for each index, such as those that `argsort` gives."""
    return _core.take_along_axis(x, indices, axis)


def put_along_axis(x: Array, indices: ArrayLike, values: ArrayLike, /, *, axis: int = -1) -> None:
    """Writes `values` at the places that `take_along_axis` would read."""
    if not isinstance(x, Array):
        raise TypeError(f"put_along_axis: writes to a keel.Array, not to {type(x).__name__}")
    x[...] = _core.put_along_axis(x, indices, values, axis)

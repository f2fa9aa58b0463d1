"""Sums of products."""

from collections.abc import Sequence

from . import _core
from ._core import Array
from ._typing import ArrayLike, Ints


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 @ x2`: the product over the last two axes, broadcast over the others."""
    return _core.matmul(x1, x2)


def dot(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """NumPy's `dot`: sums over the last axis of `x1` and the last but one of `x2`."""
    return _core.dot(x1, x2)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """`sum(conj(x1) * x2)` along an axis, broadcast over the others."""
    return _core.vecdot(x1, x2, axis)


def tensordot(x1: ArrayLike, x2: ArrayLike, /, *, axes: int | Sequence[Ints] = 2) -> Array:
    """Sums products over the last `axes` of `x1` and the first of `x2`, or over two lists."""
    if not isinstance(axes, Sequence):
        return _core.tensordot(x1, x2, axes)
    if len(axes) != 2:
        raise ValueError(f"tensordot: axes is a number, or one list for each operand, not {axes}")
    return _core.tensordot_along(x1, x2, axes[0], axes[1])


def einsum(subscripts: str, /, *operands: ArrayLike) -> Array:
    """NumPy's `einsum`. Operands are contracted two at a time, cheapest first."""
    return _core.einsum(subscripts, operands)

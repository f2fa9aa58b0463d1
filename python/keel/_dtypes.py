"""Conversion, promotion and the limits of dtypes."""

from collections.abc import Sequence
from typing import NamedTuple

from . import _core
from ._core import Array, DType
from ._creation import asarray
from ._typing import ArrayLike, Device, DTypeLike


class FloatInfo(NamedTuple):
    """The limits of a floating dtype. `eps` is the distance from 1 to the next number."""

    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


class IntegerInfo(NamedTuple):
    """The limits of an integer dtype."""

    bits: int
    max: int
    min: int
    dtype: DType


def astype(
    x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: Device | None = None
) -> Array:
    """Converts the elements. Floats become integers by truncation, and saturate.

    With `copy=False`, an array that needs no change is returned as it is.
    """
    if copy and device is None:
        return _core.astype(x, dtype)
    if not isinstance(x, Array):
        x = _core.asarray(x, None, device)
    return asarray(x, dtype=_core.dtype(dtype), device=device, copy=copy or None)


def can_cast(from_: DTypeLike | Array, to: DTypeLike, /) -> bool:
    """Whether promoting the two gives `to`."""
    return _core.can_cast(from_, to)


def finfo(type: DTypeLike | Array, /) -> FloatInfo:
    """The limits of a floating dtype, or of a complex one's parts."""
    return FloatInfo(*_core.finfo(type))


def iinfo(type: DTypeLike | Array, /) -> IntegerInfo:
    """The limits of an integer dtype."""
    return IntegerInfo(*_core.iinfo(type))


def isdtype(dtype: DTypeLike, kind: DType | str | Sequence[DType | str]) -> bool:
    """Whether a dtype is of a kind, or of any of several.

    A kind is a dtype, "bool", "signed integer", "unsigned integer", "integral", "real floating",
    "complex floating" or "numeric".
    """
    return _core.isdtype(dtype, kind)


def itemsize(dtype: DTypeLike, /) -> int:
    """The bytes in one element."""
    return _core.dtype(dtype).itemsize


def result_type(*arrays_and_dtypes: Array | complex | DTypeLike) -> DType:
    """The dtype in which all of them would be combined, by NumPy 2's rules."""
    return _core.result_type(arrays_and_dtypes)

"""New arrays. Only `asarray` takes memory at once: the others fuse into what uses them."""

from typing import Literal

from . import _core
from ._core import Array
from ._typing import ArrayLike, Device, DTypeLike, Ints


def asarray(
    obj: ArrayLike,
    /,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
    copy: bool | None = None,
) -> Array:
    """An array with the values of a number, nested sequences, a buffer or another array.

    A Keel array that has the dtype and the device already is returned as it is, unless `copy` is
    true. Anything else is copied, so `copy=False` is an error for it: see `borrow`.
    """
    if not copy and isinstance(obj, Array):
        same_dtype = dtype is None or _core.dtype(dtype) is obj.dtype
        if same_dtype and (device is None or _core.device(device) == obj.device):
            # What `borrow` gave ends with its block, and the result must not.
            return obj.copy() if _core.is_borrowed(obj) else obj
        if same_dtype and _core.device(device).info.id == obj.device.info.id:
            copy = None
    if copy is False:
        raise ValueError(
            "asarray: copy=False, but the values must be copied. To use a buffer where it is, "
            "write `with keel.borrow(buffer) as x`"
        )
    return _core.asarray(obj, dtype, device)


def zeros(shape: Ints, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """Zeros, by default of float64."""
    return _core.zeros(shape, dtype, device)


def ones(shape: Ints, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """Ones, by default of float64."""
    return _core.ones(shape, dtype, device)


def empty(shape: Ints, *, dtype: DTypeLike | None = None, device: Device | None = None) -> Array:
    """The same as `zeros`, which costs nothing until it is read."""
    return _core.empty(shape, dtype, device)


def full(
    shape: Ints,
    fill_value: ArrayLike,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """One value everywhere, by default in the dtype that `asarray` gives it."""
    if isinstance(fill_value, int | float | complex):
        return _core.full(shape, fill_value, None if dtype is None else _core.dtype(dtype), device)
    return _core.broadcast_to(_core.asarray(fill_value, dtype, device), shape)


def zeros_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Device | None = None
) -> Array:
    """Zeros with the shape of `x`, and by default its dtype and device."""
    return _core.zeros_like(x, dtype, device)


def ones_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Device | None = None
) -> Array:
    """Ones with the shape of `x`, and by default its dtype and device."""
    return _core.ones_like(x, dtype, device)


def empty_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Device | None = None
) -> Array:
    """The same as `zeros_like`."""
    return _core.empty_like(x, dtype, device)


def full_like(
    x: ArrayLike,
    /,
    fill_value: ArrayLike,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """One value with the shape of `x`, and by default its dtype and device."""
    model = _core.empty_like(x, dtype, device)
    return full(model.shape, fill_value, dtype=model.dtype, device=model.device)


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """`start`, `start + step`, ... up to but without `stop`. A single number is the `stop`."""
    if stop is None:
        start, stop = 0, start
    return _core.arange(start, stop, step, dtype, device)


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
    endpoint: bool = True,
) -> Array:
    """`num` evenly spaced values, of which `stop` is the last if `endpoint` is true."""
    return _core.linspace(start, stop, num, dtype, device, endpoint)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """A matrix with ones on diagonal `k`, which is above the main one if it is positive."""
    return _core.eye(n_rows, n_rows if n_cols is None else n_cols, k, dtype, device)


def meshgrid(*arrays: ArrayLike, indexing: Literal["xy", "ij"] = "xy") -> tuple[Array, ...]:
    """Each 1-D array, broadcast over the grid that they span. "xy" swaps the first two axes."""
    return _core.meshgrid(arrays, indexing)


def tril(x: ArrayLike, /, *, k: int = 0) -> Array:
    """The last two axes with zeros above diagonal `k`."""
    return _core.tril(x, k)


def triu(x: ArrayLike, /, *, k: int = 0) -> Array:
    """The last two axes with zeros below diagonal `k`."""
    return _core.triu(x, k)


def diag(x: ArrayLike, /, *, k: int = 0) -> Array:
    """The matrix with a 1-D array on diagonal `k`, or that diagonal of a matrix."""
    return _core.diag(x, k)

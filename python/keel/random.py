"""Random numbers without a generator: each is a function of a key and of its position.

A key is any integer of 64 bits. The same key gives the same numbers, so use a new one for each
draw.
"""

from . import _core
from ._core import Array
from ._manipulation import is_one
from ._typing import ArrayLike, Device, DTypeLike, Ints

__all__ = ["bernoulli", "fold_in", "integers", "normal", "permutation", "split", "uniform"]


def fold_in(key: int, number: int, /) -> int:
    """A key that is independent of this one, and of those for other numbers."""
    return _core.fold_in(key, number)


def split(key: int, /, count: int = 2) -> tuple[int, ...]:
    """`fold_in` of 0 to `count - 1`."""
    return _core.split_key(key, count)


def uniform(
    key: int,
    /,
    shape: Ints = (),
    *,
    low: float = 0.0,
    high: float = 1.0,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """Floats from `low` up to but without `high`, with the same bits on every device."""
    return _core.uniform(key, shape, dtype, device, low, high)


def normal(
    key: int,
    /,
    shape: Ints = (),
    *,
    loc: float = 0.0,
    scale: float = 1.0,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """Normally distributed floats."""
    return _core.normal(key, shape, dtype, device, loc, scale)


def integers(
    key: int,
    /,
    low: int,
    high: int,
    shape: Ints = (),
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
) -> Array:
    """Integers from `low` up to but without `high`."""
    return _core.integers(key, low, high, shape, dtype, device)


def bernoulli(
    key: int, /, p: ArrayLike, shape: Ints | None = None, *, device: Device | None = None
) -> Array:
    """Bools that are true with probability `p`, by default one for each element of `p`."""
    if isinstance(p, int | float):
        return _core.bernoulli(key, p, () if shape is None else shape, device)
    each = _core.asarray(p, None, device)
    return _core.bernoulli_each(key, each if shape is None else _core.broadcast_to(each, shape))


def permutation(key: int, x: ArrayLike, /, *, axis: int = 0, device: Device | None = None) -> Array:
    """The slices of `x` along an axis, shuffled. An integer stands for its `arange`."""
    if is_one(x):
        return _core.permutation(key, x, device)  # type: ignore[arg-type]
    return _core.permutation_of(key, _core.asarray(x, None, device), axis)

"""Sorting and searching. NaN sorts after every number, and positions and counts are int64."""

from typing import Literal, NamedTuple

from . import _core
from ._core import Array
from ._typing import ArrayLike


class TopKResult(NamedTuple):
    """What `top_k` gives."""

    values: Array
    indices: Array


class UniqueAllResult(NamedTuple):
    """What `unique_all` gives."""

    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    """What `unique_counts` gives."""

    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    """What `unique_inverse` gives."""

    values: Array
    inverse_indices: Array


def sort(
    x: ArrayLike, /, *, axis: int | None = -1, descending: bool = False, stable: bool = True
) -> Array:
    """The elements in order along an axis. With None they are flattened first."""
    return _core.sort(x, axis, descending, stable)


def argsort(
    x: ArrayLike, /, *, axis: int | None = -1, descending: bool = False, stable: bool = True
) -> Array:
    """The positions that sort the array. Equal elements keep their order, also when descending."""
    return _core.argsort(x, axis, descending, stable)


def top_k(
    x: ArrayLike, k: int, /, *, axis: int = -1, mode: Literal["largest", "smallest"] = "largest"
) -> TopKResult:
    """The `k` largest or smallest elements along an axis, the most extreme first."""
    return TopKResult(*_core.top_k(x, k, axis, mode))


def nonzero(x: ArrayLike, /) -> tuple[Array, ...]:
    """For each axis, the coordinates of the elements that are not zero."""
    return _core.nonzero(x)


def searchsorted(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Array:
    """Where each element of `x2` would go in `x1`, which ascends, or would by `sorter`."""
    return _core.searchsorted(x1, x2, side, sorter)


def isin(x1: ArrayLike, x2: ArrayLike, /, *, invert: bool = False) -> Array:
    """Whether each element of `x1` equals any of `x2`."""
    return _core.isin(x1, x2, invert)


def unique_values(x: ArrayLike, /) -> Array:
    """The distinct elements, ascending. Each NaN is distinct."""
    return _core.unique_values(x)


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """The distinct elements, and how often each occurs."""
    return UniqueCountsResult(*_core.unique_counts(x))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """The distinct elements, and the place of each element of `x` among them."""
    return UniqueInverseResult(*_core.unique_inverse(x))


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """As `unique_inverse` and `unique_counts`, and where each value first occurs."""
    return UniqueAllResult(*_core.unique_all(x))

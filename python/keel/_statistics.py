"""Quantiles, histograms and covariance."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from . import _core
from ._core import Array
from ._manipulation import is_one
from ._typing import ArrayLike, Ints

_Method: TypeAlias = Literal["linear", "lower", "higher", "nearest", "midpoint"]


class HistogramResult(NamedTuple):
    """What `histogram` gives. There is one more edge than there are counts."""

    counts: Array
    edges: Array


def _quantiles(function: Callable[..., Array], x: ArrayLike, q: object, *options: object) -> Array:
    return function(x, [q], *options)[0] if is_one(q) else function(x, q, *options)


def quantile(
    x: ArrayLike,
    q: float | Sequence[float] | Array,
    /,
    *,
    axis: Ints | None = None,
    method: _Method = "linear",
    keepdims: bool = False,
) -> Array:
    """The quantile `q`, from 0 to 1. A sequence of them adds a first axis. Any NaN gives NaN."""
    return _quantiles(_core.quantile, x, q, axis, method, keepdims)


def nanquantile(
    x: ArrayLike,
    q: float | Sequence[float] | Array,
    /,
    *,
    axis: Ints | None = None,
    method: _Method = "linear",
    keepdims: bool = False,
) -> Array:
    """As `quantile`, without the NaNs."""
    return _quantiles(_core.nanquantile, x, q, axis, method, keepdims)


def bincount(x: ArrayLike, /, *, weights: ArrayLike | None = None, minlength: int = 0) -> Array:
    """How often each integer from 0 to the greatest occurs, or the sum of its weights."""
    return _core.bincount(x, weights, minlength)


def histogram(
    x: ArrayLike,
    /,
    bins: ArrayLike = 10,
    *,
    range: Sequence[float] | None = None,
    weights: ArrayLike | None = None,
    density: bool = False,
) -> HistogramResult:
    """Counts all elements in a number of equal bins, or between ascending edges."""
    function = _core.histogram if is_one(bins) else _core.histogram_between
    return HistogramResult(*function(x, bins, range, weights, density))


def cov(x: ArrayLike, /, *, rowvar: bool = True, correction: float = 1.0) -> Array:
    """The covariance matrix of the rows, or without `rowvar` of the columns."""
    return _core.cov(x, rowvar, correction)

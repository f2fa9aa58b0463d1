"""Reductions over some axes, by default all, and running totals along one."""

from . import _core
from ._core import Array
from ._typing import ArrayLike, DTypeLike, Ints


def sum(
    x: ArrayLike,
    /,
    *,
    axis: Ints | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Array:
    """The sum. By default floats keep their dtype, and integers and bool get 64 bits."""
    return _core.sum(x, axis, dtype, keepdims)


def prod(
    x: ArrayLike,
    /,
    *,
    axis: Ints | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Array:
    """The product, with dtypes as for `sum`."""
    return _core.prod(x, axis, dtype, keepdims)


def nansum(
    x: ArrayLike,
    /,
    *,
    axis: Ints | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Array:
    """As `sum`, without the NaNs."""
    return _core.nansum(x, axis, dtype, keepdims)


def nanprod(
    x: ArrayLike,
    /,
    *,
    axis: Ints | None = None,
    dtype: DTypeLike | None = None,
    keepdims: bool = False,
) -> Array:
    """As `prod`, without the NaNs."""
    return _core.nanprod(x, axis, dtype, keepdims)


def var(
    x: ArrayLike, /, *, axis: Ints | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """The variance. A correction of 1 gives that of a sample."""
    return _core.var(x, axis, correction, keepdims)


def std(
    x: ArrayLike, /, *, axis: Ints | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """The square root of `var`."""
    return _core.std(x, axis, correction, keepdims)


def nanvar(
    x: ArrayLike, /, *, axis: Ints | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """As `var`, without the NaNs."""
    return _core.nanvar(x, axis, correction, keepdims)


def nanstd(
    x: ArrayLike, /, *, axis: Ints | None = None, correction: float = 0.0, keepdims: bool = False
) -> Array:
    """As `std`, without the NaNs."""
    return _core.nanstd(x, axis, correction, keepdims)


def mean(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The mean. Integers and bool give float64."""
    return _core.mean(x, axis, keepdims)


def min(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The least element. NaN wins."""
    return _core.min(x, axis, keepdims)


def max(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The greatest element. NaN wins."""
    return _core.max(x, axis, keepdims)


def argmin(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The position of the first least element or NaN, counting the axes in row-major order."""
    return _core.argmin(x, axis, keepdims)


def argmax(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The position of the first greatest element or NaN, counted as by `argmin`."""
    return _core.argmax(x, axis, keepdims)


def any(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """Whether any element is other than zero."""
    return _core.any(x, axis, keepdims)


def all(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """Whether every element is other than zero."""
    return _core.all(x, axis, keepdims)


def count_nonzero(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """How many elements are other than zero."""
    return _core.count_nonzero(x, axis, keepdims)


def logsumexp(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """`log(sum(exp(x)))`, without overflow."""
    return _core.logsumexp(x, axis, keepdims)


def median(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """The middle element, or the mean of the middle two. Any NaN gives NaN."""
    return _core.median(x, axis, keepdims)


def nanmean(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """As `mean`, without the NaNs."""
    return _core.nanmean(x, axis, keepdims)


def nanmedian(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """As `median`, without the NaNs."""
    return _core.nanmedian(x, axis, keepdims)


def nanmin(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """As `min`, without the NaNs, unless there is nothing else."""
    return _core.nanmin(x, axis, keepdims)


def nanmax(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """As `max`, without the NaNs, unless there is nothing else."""
    return _core.nanmax(x, axis, keepdims)


def nanargmin(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """As `argmin`, without the NaNs. If there is nothing else, reading the result raises."""
    return _core.nanargmin(x, axis, keepdims)


def nanargmax(x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False) -> Array:
    """As `argmax`, without the NaNs. If there is nothing else, reading the result raises."""
    return _core.nanargmax(x, axis, keepdims)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """Running sums. The axis may be left out if `x` has only one."""
    return _core.cumulative_sum(x, axis, dtype, include_initial)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """Running products. The axis may be left out if `x` has only one."""
    return _core.cumulative_prod(x, axis, dtype, include_initial)


def diff(
    x: ArrayLike,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    """Each element minus the one before it, `n` times over, after joining those arrays to `x`."""
    return _core.diff(x, axis, n, prepend, append)

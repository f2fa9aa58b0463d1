"""The members of Array that only call functions."""

from types import FunctionType
from typing import Any, TypeAlias

from . import _core
from ._core import Array
from ._creation import asarray
from ._dtypes import astype
from ._rounding import round_to
from ._typing import ArrayLike, Device, DTypeLike, Ints

# The type of `self`, which is an Array. A type checker would refuse that, since to it Array derives
# from the classes whose members it is given.
This: TypeAlias = Any


def add_members(target: type, members: type) -> None:
    """Gives `target` a class's members. A subclass would make every result slower to create."""
    for name, member in vars(members).items():
        if isinstance(member, FunctionType):
            member.__qualname__ = f"{target.__name__}.{name}"  # Python's errors quote it.
        if isinstance(member, FunctionType | property):
            setattr(target, name, member)


def _computed_in(function: str, x: Array, dtype: DTypeLike | None) -> Array:
    if dtype is None:
        return x
    if not _core.isdtype(dtype, ("real floating", "complex floating")):
        raise TypeError(f"{function}: dtype must be a floating one, not {_core.dtype(dtype)}")
    return astype(x, dtype)


class Scatter:
    """`x.scatter[key]`: changes `x`, and takes in every value of a position that is repeated."""

    __slots__ = ("_array", "_key")

    def __init__(self, array: Array, key: object = ...) -> None:
        self._array = array
        self._key = key

    def __getitem__(self, key: object) -> "Scatter":
        return Scatter(self._array, key)

    def add(self, values: ArrayLike, /) -> None:
        """As `numpy.add.at`."""
        _core.scatter_add(self._array, self._key, values)

    def minimum(self, values: ArrayLike, /) -> None:
        """As `numpy.minimum.at`."""
        _core.scatter_minimum(self._array, self._key, values)

    def maximum(self, values: ArrayLike, /) -> None:
        """As `numpy.maximum.at`."""
        _core.scatter_maximum(self._array, self._key, values)


class Methods:
    @property
    def T(self: This) -> Array:
        """The array with its axes reversed."""
        return _core.transpose(self, None)

    @property
    def mT(self: This) -> Array:
        """The array with its last two axes swapped."""
        return _core.matrix_transpose(self)

    @property
    def real(self: This) -> Array:
        """The real parts."""
        return _core.real(self)

    @property
    def imag(self: This) -> Array:
        """The imaginary parts."""
        return _core.imag(self)

    @property
    def itemsize(self: This) -> int:
        """The bytes in one element."""
        return int(self.dtype.itemsize)

    @property
    def nbytes(self: This) -> int:
        """The bytes in all elements."""
        return int(self.size * self.dtype.itemsize)

    @property
    def scatter(self: This) -> Scatter:
        """For `x.scatter[key].add(values)`, and likewise `minimum` and `maximum`."""
        return Scatter(self)

    def to_device(self: This, device: Device, /, *, stream: None = None) -> Array:
        """The same values in another session. Only a change of device copies them."""
        if stream is not None:
            raise ValueError("to_device: a session has its own streams, so stream must be None")
        return asarray(self, device=device)

    def astype(self: This, dtype: DTypeLike, *, copy: bool = True) -> Array:
        """See `keel.astype`."""
        return astype(self, dtype, copy=copy)

    def copy(self: This) -> Array:
        """An array that later writes to this one do not reach. It costs nothing until then."""
        return _core.asarray(self, None, None)

    def reshape(self: This, *shape: Any) -> Array:
        """See `keel.reshape`. The sizes may be separate arguments."""
        return _core.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self: This, *axes: Any) -> Array:
        """See `keel.transpose`. The axes may be separate arguments."""
        return _core.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def ravel(self: This) -> Array:
        """See `keel.ravel`."""
        return _core.ravel(self)

    def flatten(self: This) -> Array:
        """See `keel.ravel`."""
        return _core.ravel(self)

    def squeeze(self: This, axis: Ints | None = None) -> Array:
        """See `keel.squeeze`."""
        return _core.squeeze(self, axis)

    def swapaxes(self: This, axis1: int, axis2: int) -> Array:
        """See `keel.swapaxes`."""
        return _core.swapaxes(self, axis1, axis2)

    def repeat(self: This, repeats: ArrayLike, axis: int | None = None) -> Array:
        """See `keel.repeat`."""
        return _core.repeat(self, repeats, axis)

    def take(self: This, indices: ArrayLike, axis: int | None = None) -> Array:
        """See `keel.take`."""
        return _core.take(self, indices, axis)

    def conj(self: This) -> Array:
        """See `keel.conj`."""
        return _core.conj(self)

    def round(self: This, decimals: int = 0) -> Array:
        """Rounds to so many decimal places, which may be negative, and halves to the even digit."""
        return round_to(self, decimals)

    def clip(self: This, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Array:
        """See `keel.clip`."""
        return _core.clip(self, min, max)

    def dot(self: This, other: ArrayLike, /) -> Array:
        """See `keel.dot`."""
        return _core.dot(self, other)

    def sort(self: This, axis: int = -1, *, descending: bool = False) -> None:
        """Sorts this array, as NumPy's method does. `keel.sort` gives a new one."""
        self[...] = _core.sort(self, axis, descending, True)

    def argsort(self: This, axis: int | None = -1, *, descending: bool = False) -> Array:
        """See `keel.argsort`."""
        return _core.argsort(self, axis, descending, True)

    def sum(
        self: This,
        axis: Ints | None = None,
        dtype: DTypeLike | None = None,
        *,
        keepdims: bool = False,
    ) -> Array:
        """See `keel.sum`."""
        return _core.sum(self, axis, dtype, keepdims)

    def prod(
        self: This,
        axis: Ints | None = None,
        dtype: DTypeLike | None = None,
        *,
        keepdims: bool = False,
    ) -> Array:
        """See `keel.prod`."""
        return _core.prod(self, axis, dtype, keepdims)

    def mean(
        self: This,
        axis: Ints | None = None,
        dtype: DTypeLike | None = None,
        *,
        keepdims: bool = False,
    ) -> Array:
        """See `keel.mean`. The elements are first converted to `dtype`."""
        return _core.mean(_computed_in("mean", self, dtype), axis, keepdims)

    def min(self: This, axis: Ints | None = None, *, keepdims: bool = False) -> Array:
        """See `keel.min`."""
        return _core.min(self, axis, keepdims)

    def max(self: This, axis: Ints | None = None, *, keepdims: bool = False) -> Array:
        """See `keel.max`."""
        return _core.max(self, axis, keepdims)

    def argmin(self: This, axis: Ints | None = None, *, keepdims: bool = False) -> Array:
        """See `keel.argmin`."""
        return _core.argmin(self, axis, keepdims)

    def argmax(self: This, axis: Ints | None = None, *, keepdims: bool = False) -> Array:
        """See `keel.argmax`."""
        return _core.argmax(self, axis, keepdims)

    def any(self: This, axis: Ints | None = None, *, keepdims: bool = False) -> Array:
        """See `keel.any`."""
        return _core.any(self, axis, keepdims)

    def all(self: This, axis: Ints | None = None, *, keepdims: bool = False) -> Array:
        """See `keel.all`."""
        return _core.all(self, axis, keepdims)

    def var(
        self: This,
        axis: Ints | None = None,
        dtype: DTypeLike | None = None,
        *,
        ddof: float = 0,
        correction: float | None = None,
        keepdims: bool = False,
    ) -> Array:
        """See `keel.var`. `ddof` is NumPy's name for `correction`."""
        x = _computed_in("var", self, dtype)
        return _core.var(x, axis, ddof if correction is None else correction, keepdims)

    def std(
        self: This,
        axis: Ints | None = None,
        dtype: DTypeLike | None = None,
        *,
        ddof: float = 0,
        correction: float | None = None,
        keepdims: bool = False,
    ) -> Array:
        """See `keel.std`. `ddof` is NumPy's name for `correction`."""
        x = _computed_in("std", self, dtype)
        return _core.std(x, axis, ddof if correction is None else correction, keepdims)

    def cumsum(self: This, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
        """See `keel.cumulative_sum`. Without an axis, the array is flattened."""
        return _core.cumulative_sum(self.ravel() if axis is None else self, axis, dtype, False)

    def cumprod(self: This, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
        """See `keel.cumulative_prod`. Without an axis, the array is flattened."""
        return _core.cumulative_prod(self.ravel() if axis is None else self, axis, dtype, False)

    def nonzero(self: This) -> tuple[Array, ...]:
        """See `keel.nonzero`."""
        return _core.nonzero(self)


add_members(Array, Methods)

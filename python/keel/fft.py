"""Discrete Fourier transforms of any length.

`n` and `s` cut the signal or pad it with zeros. `norm` says which direction is divided by the
length; with "ortho", both are divided by its square root.
"""

from typing import Literal, TypeAlias

from . import _core
from ._core import Array
from ._typing import ArrayLike, Device, DTypeLike, Ints

__all__ = [
    "fft",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfftn",
    "rfft",
    "rfftfreq",
    "rfftn",
]

_Norm: TypeAlias = Literal["backward", "ortho", "forward"]


def fft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> Array:
    """The transform along one axis."""
    return _core.fft(x, n, axis, norm)


def ifft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> Array:
    """The inverse of `fft`."""
    return _core.ifft(x, n, axis, norm)


def rfft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> Array:
    """From a real signal to its `n // 2 + 1` frequencies that are not negative."""
    return _core.rfft(x, n, axis, norm)


def irfft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> Array:
    """The inverse of `rfft`. An odd length must be given as `n`."""
    return _core.irfft(x, n, axis, norm)


def hfft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> Array:
    """From the first half of a Hermitian signal to its real spectrum."""
    return _core.hfft(x, n, axis, norm)


def ihfft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> Array:
    """The inverse of `hfft`."""
    return _core.ihfft(x, n, axis, norm)


def fftn(
    x: ArrayLike, /, *, s: Ints | None = None, axes: Ints | None = None, norm: _Norm = "backward"
) -> Array:
    """The transform along several axes, by default all."""
    return _core.fftn(x, s, axes, norm)


def ifftn(
    x: ArrayLike, /, *, s: Ints | None = None, axes: Ints | None = None, norm: _Norm = "backward"
) -> Array:
    """The inverse of `fftn`."""
    return _core.ifftn(x, s, axes, norm)


def rfftn(
    x: ArrayLike, /, *, s: Ints | None = None, axes: Ints | None = None, norm: _Norm = "backward"
) -> Array:
    """As `fftn` for a real signal, with the last of the axes halved as by `rfft`."""
    return _core.rfftn(x, s, axes, norm)


def irfftn(
    x: ArrayLike, /, *, s: Ints | None = None, axes: Ints | None = None, norm: _Norm = "backward"
) -> Array:
    """The inverse of `rfftn`."""
    return _core.irfftn(x, s, axes, norm)


def fftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: Device | None = None
) -> Array:
    """The frequency of each element that `fft` gives, for `n` samples that are `d` apart."""
    return _core.fftfreq(n, d, dtype, device)


def rfftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: Device | None = None
) -> Array:
    """The frequency of each element that `rfft` gives, for `n` samples that are `d` apart."""
    return _core.rfftfreq(n, d, dtype, device)


def fftshift(x: ArrayLike, /, *, axes: Ints | None = None) -> Array:
    """Moves frequency 0 to the middle."""
    return _core.fftshift(x, axes)


def ifftshift(x: ArrayLike, /, *, axes: Ints | None = None) -> Array:
    """The inverse of `fftshift`."""
    return _core.ifftshift(x, axes)

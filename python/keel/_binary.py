"""Element-wise functions of several operands, which are broadcast and promoted as in NumPy 2."""

from . import _core
from ._core import Array
from ._typing import ArrayLike


def add(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 + x2`. Integers wrap."""
    return _core.add(x1, x2)


def atan2(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The angle of the point `(x2, x1)`, from -pi to pi."""
    return _core.atan2(x1, x2)


def bitwise_and(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 & x2`."""
    return _core.bitwise_and(x1, x2)


def bitwise_left_shift(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 << x2`. A negative shift, or one by the width or more, gives 0."""
    return _core.bitwise_left_shift(x1, x2)


def bitwise_or(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 | x2`."""
    return _core.bitwise_or(x1, x2)


def bitwise_right_shift(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 >> x2`. A negative shift, or one by the width or more, shifts all bits out."""
    return _core.bitwise_right_shift(x1, x2)


def bitwise_xor(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 ^ x2`."""
    return _core.bitwise_xor(x1, x2)


def copysign(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The magnitude of `x1` with the sign of `x2`."""
    return _core.copysign(x1, x2)


def divide(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 / x2`. Integers give float64."""
    return _core.divide(x1, x2)


def equal(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 == x2`."""
    return _core.equal(x1, x2)


def floor_divide(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 // x2`. An integer divided by zero is zero."""
    return _core.floor_divide(x1, x2)


def greater(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 > x2`."""
    return _core.greater(x1, x2)


def greater_equal(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 >= x2`."""
    return _core.greater_equal(x1, x2)


def hypot(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`sqrt(x1**2 + x2**2)`, without overflow."""
    return _core.hypot(x1, x2)


def less(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 < x2`."""
    return _core.less(x1, x2)


def less_equal(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 <= x2`."""
    return _core.less_equal(x1, x2)


def logaddexp(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`log(exp(x1) + exp(x2))`, without overflow."""
    return _core.logaddexp(x1, x2)


def logical_and(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Whether both are other than zero."""
    return _core.logical_and(x1, x2)


def logical_or(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Whether either is other than zero."""
    return _core.logical_or(x1, x2)


def logical_xor(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Whether exactly one is other than zero."""
    return _core.logical_xor(x1, x2)


def make_complex(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 + 1j * x2` for real operands, exact also for infinities and NaN."""
    return _core.make_complex(x1, x2)


def maximum(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The greater of each pair. NaN wins."""
    return _core.maximum(x1, x2)


def minimum(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The lesser of each pair. NaN wins."""
    return _core.minimum(x1, x2)


def multiply(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 * x2`."""
    return _core.multiply(x1, x2)


def nextafter(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The neighbour of `x1` in the direction of `x2`."""
    return _core.nextafter(x1, x2)


def not_equal(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 != x2`."""
    return _core.not_equal(x1, x2)


def pow(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 ** x2`."""
    return _core.pow(x1, x2)


def remainder(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 % x2`, which has the sign of `x2`."""
    return _core.remainder(x1, x2)


def subtract(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1 - x2`."""
    return _core.subtract(x1, x2)


def fma(x1: ArrayLike, x2: ArrayLike, x3: ArrayLike, /) -> Array:
    """`x1 * x2 + x3`, rounded once."""
    return _core.fma(x1, x2, x3)


def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x1` where `condition` is not zero, else `x2`."""
    return _core.where(condition, x1, x2)


def clip(x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Array:
    """Limits the elements to the bounds that are given, and keeps their dtype."""
    return _core.clip(x, min, max)


def isclose(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    *,
    rtol: float = 1e-5,
    atol: float = 1e-8,
    equal_nan: bool = False,
) -> Array:
    """`abs(x1 - x2) <= atol + rtol * abs(x2)`. An infinity is close only to itself."""
    return _core.isclose(x1, x2, rtol, atol, equal_nan)


def allclose(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    *,
    rtol: float = 1e-5,
    atol: float = 1e-8,
    equal_nan: bool = False,
) -> bool:
    """Whether `isclose` holds for all elements."""
    return _core.allclose(x1, x2, rtol, atol, equal_nan)

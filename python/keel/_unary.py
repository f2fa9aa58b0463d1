"""Element-wise functions of one array."""

from . import _core
from ._core import Array
from ._typing import ArrayLike


def abs(x: ArrayLike, /) -> Array:
    """The absolute value, or a complex number's magnitude."""
    return _core.abs(x)


def acos(x: ArrayLike, /) -> Array:
    """The inverse cosine."""
    return _core.acos(x)


def acosh(x: ArrayLike, /) -> Array:
    """The inverse hyperbolic cosine."""
    return _core.acosh(x)


def angle(x: ArrayLike, /) -> Array:
    """The argument of a complex number: `atan2(imag(x), real(x))`."""
    return _core.angle(x)


def asin(x: ArrayLike, /) -> Array:
    """The inverse sine."""
    return _core.asin(x)


def asinh(x: ArrayLike, /) -> Array:
    """The inverse hyperbolic sine."""
    return _core.asinh(x)


def atan(x: ArrayLike, /) -> Array:
    """The inverse tangent."""
    return _core.atan(x)


def atanh(x: ArrayLike, /) -> Array:
    """The inverse hyperbolic tangent."""
    return _core.atanh(x)


def bitwise_invert(x: ArrayLike, /) -> Array:
    """`~x`, for integers and bool."""
    return _core.bitwise_invert(x)


def cbrt(x: ArrayLike, /) -> Array:
    """The real cube root."""
    return _core.cbrt(x)


def ceil(x: ArrayLike, /) -> Array:
    """Rounds up."""
    return _core.ceil(x)


def conj(x: ArrayLike, /) -> Array:
    """The complex conjugate."""
    return _core.conj(x)


def cos(x: ArrayLike, /) -> Array:
    """The cosine."""
    return _core.cos(x)


def cosh(x: ArrayLike, /) -> Array:
    """The hyperbolic cosine."""
    return _core.cosh(x)


def erf(x: ArrayLike, /) -> Array:
    """The error function."""
    return _core.erf(x)


def erfc(x: ArrayLike, /) -> Array:
    """`1 - erf(x)`, without cancellation."""
    return _core.erfc(x)


def exp(x: ArrayLike, /) -> Array:
    """`e ** x`."""
    return _core.exp(x)


def exp2(x: ArrayLike, /) -> Array:
    """`2 ** x`."""
    return _core.exp2(x)


def expm1(x: ArrayLike, /) -> Array:
    """`exp(x) - 1`, accurate near 0."""
    return _core.expm1(x)


def floor(x: ArrayLike, /) -> Array:
    """Rounds down."""
    return _core.floor(x)


def imag(x: ArrayLike, /) -> Array:
    """The imaginary part, which is 0 for a real number."""
    return _core.imag(x)


def isfinite(x: ArrayLike, /) -> Array:
    """Whether each element is neither infinite nor NaN."""
    return _core.isfinite(x)


def isinf(x: ArrayLike, /) -> Array:
    """Whether each element is infinite."""
    return _core.isinf(x)


def isnan(x: ArrayLike, /) -> Array:
    """Whether each element is NaN."""
    return _core.isnan(x)


def log(x: ArrayLike, /) -> Array:
    """The natural logarithm."""
    return _core.log(x)


def log10(x: ArrayLike, /) -> Array:
    """The logarithm to base 10."""
    return _core.log10(x)


def log1p(x: ArrayLike, /) -> Array:
    """`log(1 + x)`, accurate near 0."""
    return _core.log1p(x)


def log2(x: ArrayLike, /) -> Array:
    """The logarithm to base 2."""
    return _core.log2(x)


def logical_not(x: ArrayLike, /) -> Array:
    """Whether each element is zero."""
    return _core.logical_not(x)


def negative(x: ArrayLike, /) -> Array:
    """`-x`."""
    return _core.negative(x)


def positive(x: ArrayLike, /) -> Array:
    """`+x`."""
    return _core.positive(x)


def real(x: ArrayLike, /) -> Array:
    """The real part."""
    return _core.real(x)


def reciprocal(x: ArrayLike, /) -> Array:
    """`1 / x`. Integers give float64."""
    return _core.reciprocal(x)


def round(x: ArrayLike, /) -> Array:
    """Rounds to the nearest integer, and halves to the even one."""
    return _core.round(x)


def rsqrt(x: ArrayLike, /) -> Array:
    """`1 / sqrt(x)`."""
    return _core.rsqrt(x)


def sigmoid(x: ArrayLike, /) -> Array:
    """`1 / (1 + exp(-x))`, without overflow."""
    return _core.sigmoid(x)


def sign(x: ArrayLike, /) -> Array:
    """-1, 0 or 1, or `x / abs(x)` for a complex number."""
    return _core.sign(x)


def signbit(x: ArrayLike, /) -> Array:
    """Whether the sign bit is set, as it is in -0.0."""
    return _core.signbit(x)


def sin(x: ArrayLike, /) -> Array:
    """The sine."""
    return _core.sin(x)


def sinh(x: ArrayLike, /) -> Array:
    """The hyperbolic sine."""
    return _core.sinh(x)


def sqrt(x: ArrayLike, /) -> Array:
    """The square root."""
    return _core.sqrt(x)


def square(x: ArrayLike, /) -> Array:
    """`x * x`."""
    return _core.square(x)


def tan(x: ArrayLike, /) -> Array:
    """The tangent."""
    return _core.tan(x)


def tanh(x: ArrayLike, /) -> Array:
    """The hyperbolic tangent."""
    return _core.tanh(x)


def trunc(x: ArrayLike, /) -> Array:
    """Rounds towards zero."""
    return _core.trunc(x)


def nan_to_num(
    x: ArrayLike, /, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Array:
    """Replaces NaN, and the infinities: by default with the dtype's greatest and least numbers."""
    return _core.nan_to_num(x, nan, posinf, neginf)

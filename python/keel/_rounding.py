"""Rounding to a number of decimal places."""

import operator

from . import _core
from ._core import Array
from ._dtypes import finfo, iinfo


def round_to(x: Array, decimals: int) -> Array:
    """Rounds to a multiple of `10**-decimals`, and halves to the even one. The dtype stays."""
    decimals = operator.index(decimals)
    if decimals == 0 or (decimals > 0 and _core.isdtype(x.dtype, ("bool", "integral"))):
        return _core.round(x)
    # No dtype can tell larger powers apart.
    scale = 10 ** min(abs(decimals), 400)
    if _core.isdtype(x.dtype, "complex floating"):
        return _core.make_complex(round_to(x.real, decimals), round_to(x.imag, decimals))
    if not _core.isdtype(x.dtype, "real floating"):
        return _round_integers(x, scale)
    wide = x.astype(_core.result_type((x, "float32")))
    return _round_floats(wide, scale, is_fraction=decimals > 0).astype(x.dtype)


def _round_integers(x: Array, step: int) -> Array:
    if x.dtype == "bool" or step > iinfo(x).max:
        return _core.zeros_like(x, None, None)
    steps, rest = divmod(x, step)
    return (steps + (rest + (steps & 1) > step // 2)) * step


def _round_floats(x: Array, scale: int, *, is_fraction: bool) -> Array:
    limits = finfo(x)
    if scale > limits.max:
        return x if is_fraction else _core.where(_core.isfinite(x), x * 0, x)
    scaled = x * float(scale) if is_fraction else x / float(scale)
    whole = _core.round(scaled)
    rounded = whole / float(scale) if is_fraction else whole * float(scale)
    # Beyond this there are no digits to drop, and scaling may have overflowed.
    return _core.where(abs(scaled) < 1 / limits.eps, rounded, x)

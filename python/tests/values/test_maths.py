"""Maths functions, against NumPy's and SciPy's in long double."""

import ctypes
import ctypes.util

import numpy as np
import pytest
import scipy.special

import keel

from .calling import examples_of, on_numpy, or_refused
from .comparing import assert_ulps, assert_within, fetched_as
from .drawing import Twin
from .dtypes import ALL, COMPLEX, REAL, extended, from_parts, real_part, ulp, widened
from .elements import moderate
from .elementwise import (
    COMPLEX_EPSILONS,
    ULPS,
    assert_complex,
    assert_power,
    converted,
    power_dtype,
)


def error_function(name, x, dtype):
    """SciPy's are too inexact to judge float64, and the C library has them in long double."""
    if dtype != np.float64:
        return extended(getattr(scipy.special, name)(x.astype(np.float64)))
    function = getattr(LIBM, f"{name}l")
    function.argtypes, function.restype = [ctypes.c_longdouble], ctypes.c_longdouble
    return np.vectorize(function, [np.longdouble])(x.astype(np.float64))


def complex_log1p(z):
    """NumPy's adds 1 first, which loses a small argument."""
    near = np.log1p(z.real * (z.real + 2) + z.imag**2) / 2
    far = np.log(from_parts(z.real + 1, z.imag))
    return from_parts(np.where(np.abs(z) < 0.5, near, far.real), far.imag)


def complex_expm1(z):
    """NumPy's lacks the special values, which are those of exp."""
    return np.where(np.abs(z) < 1, np.expm1(z), np.exp(z) - 1)


LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
FORMULAS = {"rsqrt": lambda x: 1 / np.sqrt(x), "sigmoid": scipy.special.expit}
COMPLEX_FORMULAS = {"log1p": complex_log1p, "expm1": complex_expm1}
STANDARD = (
    "exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"
)


@examples_of(STANDARD, "exp2 cbrt rsqrt sigmoid erf erfc")
def test_real_functions(draw, f):
    x = draw.array(REAL)
    dtype = on_numpy(np.exp, x).dtype
    values = extended(*converted([x], dtype))
    if f.name in ("erf", "erfc"):
        exact = error_function(f.name, values, dtype)
    else:
        exact = (FORMULAS.get(f.name) or f.namesake)(values)
    ulps = 8 if f.name in ("tanh", "erf") and widened(dtype) == np.float32 else ULPS
    assert_ulps(f(x), dtype, exact, ulps, x=x.numpy)


@examples_of("atan2 hypot")
def test_real_functions_of_two(draw, f):
    operands = draw.operands(REAL)
    dtype = or_refused(lambda: f.numpy(*operands), lambda: f(*operands)).dtype
    a, b = map(extended, converted(operands, dtype))
    assert_ulps(f(*operands), dtype, f.namesake(a, b), ULPS, a=a, b=b)


@examples_of("logaddexp")
def test_logaddexp(draw, f):
    operands = draw.operands(REAL)
    dtype = or_refused(lambda: f.numpy(*operands), lambda: f(*operands)).dtype
    a, b = map(extended, converted(operands, dtype))
    exact = np.logaddexp(a, b)
    # It is the greater operand plus log1p(exp(-gap)). The two may cancel, and the gap is rounded.
    gap = np.nan_to_num(np.abs(a - b))
    excess = np.log1p(np.exp(-gap))
    bound = ULPS * ulp(np.maximum(np.abs(exact), excess), widened(dtype))
    bound += excess * ulp(gap, widened(dtype)) / 2
    assert_within(f(*operands), dtype, exact, bound, a=a, b=b)


@examples_of("pow")
def test_pow(draw, f):
    base, exponent = draw.operands(REAL) if draw.flag() else draw.operands(ALL, 2, moderate)
    if isinstance(base, Twin) and draw.integer(0, 3) == 3:
        # These have formulas of their own.
        exponent = draw.one_of(2, 3, -1, 0, 1, -2.0, 7, 0.5 if base.dtype in REAL else -5)
    dtype = or_refused(lambda: power_dtype(base, exponent), lambda: f(base, exponent))
    assert_power(f(base, exponent), dtype, base, exponent)


@examples_of("angle")
def test_angle(draw, f):
    x = draw.array()
    # As atan2 of its parts. NumPy's takes bool for an int64.
    dtype = real_part(on_numpy(np.exp, x).dtype)
    assert_ulps(f(x), dtype, np.angle(extended(x.numpy)), ULPS, x=x.numpy)


@examples_of("abs")
def test_modulus(draw, f):
    z = draw.array(COMPLEX)
    assert_ulps(f(z), real_part(z.dtype), np.abs(extended(z.numpy)), ULPS, z=z.numpy)


@examples_of(STANDARD, "sqrt sign")
def test_complex_functions(draw, f):
    z = draw.array(COMPLEX, draw.shape(most=70_000))
    exact = np.asarray((COMPLEX_FORMULAS.get(f.name) or f.namesake)(extended(z.numpy)))
    actual = f(z)
    values = fetched_as(actual, z.dtype, z.shape)
    # C99 leaves open the sign of an infinite part beside a NaN.
    for part, own, other in [("real", exact.real, exact.imag), ("imag", exact.imag, exact.real)]:
        np.copysign(own, getattr(values, part), out=own, where=np.isinf(own) & np.isnan(other))
    assert_complex(actual, z.dtype, exact, z=z.numpy)


@pytest.mark.parametrize("name", ["exp", "expm1", "sinh", "cosh"])
@pytest.mark.parametrize("z", [np.complex64(180 + 1e-44j), np.complex128(1430 + 1e-320j)], ids=str)
def test_a_part_is_finite_where_even_the_root_of_the_modulus_overflows(name, z):
    exact = getattr(np, name)(extended(z)).imag
    assert_ulps(getattr(keel, name)(keel.asarray(z)).imag, real_part(z.dtype), exact, 4 * ULPS)


@examples_of("exp2 rsqrt")
def test_further_complex_functions(draw, f):
    z = draw.array(COMPLEX, draw.shape(most=70_000), moderate)
    exact = (FORMULAS.get(f.name) or f.namesake)(extended(z.numpy))
    # The angle of exp2 is a rounded product.
    epsilons = COMPLEX_EPSILONS + (np.abs(z.numpy.imag) if f.name == "exp2" else 0)
    assert_complex(f(z), z.dtype, exact, epsilons, z=z.numpy)

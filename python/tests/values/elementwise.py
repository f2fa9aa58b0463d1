"""The right values of element-wise functions, whether called by name or through an operator."""

import numpy as np

from .calling import for_numpy, on_numpy
from .comparing import assert_same, assert_ulps, assert_within, fetched_as
from .dtypes import (
    BITS,
    BOOL,
    COMPLEX,
    FLOATS,
    bfloat16,
    cast,
    eps,
    extended,
    from_parts,
    real_part,
)

ULPS = 4
# Of a complex result's modulus.
COMPLEX_EPSILONS = 8


def converted(operands, dtype):
    """In the result's dtype, as the function sees them."""
    return [cast(np.asarray(operand), dtype) for operand in for_numpy(operands)]


def numpy_result(function, *operands):
    """With Keel's rules for the Python numbers that NumPy has none for."""
    dtypes = [x.dtype for x in operands if hasattr(x, "dtype")]
    takes_truths = function.__name__.startswith("logical_")

    def adapted(x):
        if isinstance(x, int | float) and dtypes == [bfloat16] and not takes_truths:
            return float(cast(float(x), bfloat16))
        if isinstance(x, int) and x >= 2**63 and (dtypes == BOOL or takes_truths):
            return np.uint64(x)
        return x

    return on_numpy(function, *map(adapted, operands))


def textbook_product(a, b):
    """NumPy's own may be fused, depending on the processor."""
    return from_parts(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real)


def exact_result(name, *operands):
    """NumPy's, but for the differences that docs/numerics.md lists."""
    result = numpy_result(getattr(np, name), *operands)
    if name in ("multiply", "square") and result.dtype in COMPLEX:
        values = converted(operands, result.dtype)
        return textbook_product(values[0], values[-1])
    if name == "floor_divide" and result.dtype in FLOATS:
        # With an infinite operand the standard asks for the plain quotient.
        a, b = converted(operands, result.dtype)
        return np.where(np.isinf(a) | np.isinf(b), cast(a / b, result.dtype), result)
    return result


def assert_complex(actual, dtype, exact, epsilons=COMPLEX_EPSILONS, **shown):
    finite = [np.where(np.isfinite(part), part, 0) for part in (exact.real, exact.imag)]
    limits = np.finfo(dtype)
    modulus = np.clip(np.hypot(*finite), limits.smallest_normal, limits.max)
    assert_within(actual, dtype, exact, epsilons * eps(real_part(dtype)) * modulus, **shown)


def integer_power(a, b):
    """A negative exponent gives the true power, truncated, where NumPy raises an error."""
    if a.dtype.kind == "u":
        return np.pow(a, b)
    return np.where(b < 0, np.pow(a, b & 1) * (np.abs(a) == 1), np.pow(a, np.maximum(b, 0)))


def power_dtype(base, exponent):
    """A Python number that does not fit is an error, as is a negative one for an integer."""
    if type(exponent) is int and exponent < 0 and np.asarray(for_numpy(base)).dtype in BITS:
        raise ValueError("an integer to a negative power")
    return numpy_result(np.pow, base, neutral(exponent)).dtype


def neutral(operand):
    return np.zeros((), operand.dtype) if hasattr(operand, "dtype") else operand


def assert_power(actual, dtype, base, exponent):
    a, b = converted([base, exponent], dtype)
    if dtype in BITS:
        assert_same(actual, integer_power(a, b), base=a, exponent=b)
    elif dtype in FLOATS:
        # Arrays, since NumPy would take a square root for the number 0.5.
        a, b = (extended(x).copy() for x in np.broadcast_arrays(a, b))
        # The GNU C library's powl gives inf for -inf to the power -2⁶³. Its pow is right.
        exact = np.where(np.isinf(a), np.pow(a.astype(float), b.astype(float)), np.pow(a, b))
        assert_ulps(actual, dtype, exact, ULPS, base=a, exponent=b)
    else:
        a, b = extended(a), extended(b)
        exact = np.pow(a, b)
        # The error of b log a becomes the result's relative error.
        growth = 1 + np.abs(b) * (1 + np.abs(np.log(np.where(a == 0, 1, a))))
        # Zero to a power whose real part is not positive has no value, and no rule.
        is_open = (a == 0) & (b.real <= 0) & (b != 0)
        exact = np.where(is_open, fetched_as(actual, dtype, exact.shape), exact)
        assert_complex(actual, dtype, exact, COMPLEX_EPSILONS * growth, base=a, exponent=b)

"""Keel's dtypes as NumPy has them, and the arithmetic of their precision."""

import ml_dtypes
import numpy as np


def named(names):
    return [np.dtype(name) for name in names.split()]


bfloat16 = np.dtype(ml_dtypes.bfloat16)

# Hypothesis shrinks towards the first of a list.
BOOL = named("bool")
INTEGERS = named("int64 int32 int16 int8 uint64 uint32 uint16 uint8")
HALVES = [np.dtype("float16"), bfloat16]
FLOATS = named("float64 float32") + HALVES
COMPLEX = named("complex128 complex64")
BITS = INTEGERS + BOOL
INEXACT = FLOATS + COMPLEX
REAL = FLOATS + BITS
ALL = REAL + COMPLEX


def promoted(*dtypes):
    """bfloat16 promotes as float16 does, and the two together give float32."""
    if bfloat16 not in dtypes:
        return np.result_type(*dtypes)
    stand_in = np.float32 if np.float16 in dtypes else np.float16
    result = np.result_type(*(stand_in if dtype == bfloat16 else dtype for dtype in dtypes))
    return bfloat16 if result == np.float16 else result


def inexact(dtype):
    return dtype if dtype in INEXACT else np.dtype("float64")


def real_part(dtype):
    return np.finfo(dtype).dtype if dtype in COMPLEX else dtype


def widened(dtype):
    """The dtype in which this one is computed."""
    return np.dtype("float32") if dtype in HALVES else dtype


def eps(dtype):
    return float(ml_dtypes.finfo(dtype).eps)


def ulp(values, dtype):
    """The spacing of the dtype's numbers around each value."""
    info = ml_dtypes.finfo(dtype)
    sizes = np.clip(np.abs(values), np.longdouble(info.smallest_normal), np.longdouble(info.max))
    return np.ldexp(np.longdouble(1), np.frexp(sizes)[1] - 1 - info.nmant)


def extended(values):
    """In long double, where NumPy's own rounding errors do not count."""
    values = np.asarray(values)
    if values.dtype.kind == "c":
        return values.astype(np.clongdouble)
    return values.astype(widened(values.dtype)).astype(np.longdouble)


def cast(values, dtype):
    """As `astype`, but a float becomes bfloat16 in one rounding, where ml_dtypes takes two."""
    values = np.asarray(values)
    if values.dtype == dtype:
        return values
    if values.dtype == bfloat16:
        values = values.astype(np.float32)
    if dtype != bfloat16:
        return values.astype(dtype)
    if values.dtype == np.float64:
        spacing = ulp(values, dtype)
        values = np.where(np.isfinite(values), np.rint(values / spacing) * spacing, values)
    return values.astype(np.float32).astype(dtype)


def from_parts(real, imag):
    """Unlike `real + 1j * imag`, it keeps infinities and the signs of zeros."""
    real, imag = np.broadcast_arrays(real, imag)
    result = np.empty(real.shape, np.result_type(real, imag, np.complex64))
    result.real, result.imag = real, imag
    return result

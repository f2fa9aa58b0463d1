"""Assertions on a result's dtype, shape and elements."""

import ml_dtypes
import numpy as np

import keel

from .dtypes import COMPLEX, HALVES, INEXACT, bfloat16, extended, ulp, widened


def fetched(array):
    assert isinstance(array, keel.Array)
    if array.dtype == keel.bfloat16:
        return np.frombuffer(array.tobytes(), bfloat16).reshape(array.shape)
    return np.asarray(array)


def fetched_as(array, dtype, shape):
    values = fetched(array)
    assert (values.dtype, values.shape) == (dtype, tuple(shape))
    return values


def assert_everywhere(holds, **arrays):
    """Names the first place where it does not hold, with the element of each array there."""
    if np.all(holds):
        return
    wrong = np.argwhere(~np.asarray(holds))
    place = tuple(wrong[0].tolist())
    found = [f"{name} {np.broadcast_to(x, np.shape(holds))[place]!r}" for name, x in arrays.items()]
    raise AssertionError(f"{len(wrong)} of {np.size(holds)} wrong. At {place}: {', '.join(found)}")


def identical(a, b, signed_zeros=True):
    """Whether the bits are the same, but for those of a NaN."""
    if a.dtype.kind == "c":
        return identical(a.real, b.real, signed_zeros) & identical(a.imag, b.imag, signed_zeros)
    if a.dtype.kind in "biu":
        return a == b
    same_sign = (np.signbit(a) == np.signbit(b)) | np.logical_not(signed_zeros)
    return ((a == b) & same_sign) | (np.isnan(a) & np.isnan(b))


def assert_same(actual, expected, *, signed_zeros=True, **shown):
    """Takes an array, or a sequence of them."""
    if isinstance(expected, list | tuple):
        for one, other in zip(actual, expected, strict=True):
            assert_same(one, other, signed_zeros=signed_zeros)
        return
    expected = np.asarray(expected)
    values = fetched_as(actual, expected.dtype, expected.shape)
    holds = identical(values, expected, signed_zeros)
    assert_everywhere(holds, actual=values, expected=expected, **shown)


def within(values, exact, bound):
    """For real values. A half may also be off by its one rounding. What is not finite must be just
    that, and an overflow counts as the first number beyond the range."""
    if values.dtype in HALVES:
        bound = bound + ulp(np.abs(exact) + bound, values.dtype) / 2
    beyond = np.ldexp(np.longdouble(1), ml_dtypes.finfo(values.dtype).maxexp)
    values = extended(values)
    error = np.abs(np.clip(values, -beyond, beyond) - np.clip(exact, -beyond, beyond))
    return np.where(np.isfinite(exact), error <= bound, identical(values, exact))


def assert_within(actual, dtype, exact, bound, **shown):
    """No part of an element is further than `bound` from the exact one."""
    assert dtype in INEXACT
    exact = extended(exact)
    values = fetched_as(actual, dtype, exact.shape)
    if dtype in COMPLEX:
        holds = within(values.real, exact.real, bound) & within(values.imag, exact.imag, bound)
    else:
        holds = within(values, exact, bound)
    assert_everywhere(holds, actual=values, exact=exact, bound=bound, **shown)


def assert_ulps(actual, dtype, exact, ulps, **shown):
    """For real functions, whose signs and zeros must be right too."""
    bound = np.where(exact == 0, 0, ulps * ulp(exact, widened(dtype)))
    assert_within(actual, dtype, exact, bound, **shown)
    values = fetched(actual)
    holds = (np.signbit(values) == np.signbit(exact)) | np.isnan(exact)
    assert_everywhere(holds, actual=values, exact=exact, **shown)

"""Fourier transforms, against NumPy's in long double."""

import math

import numpy as np

from .calling import examples_of
from .comparing import assert_within, fetched_as
from .dtypes import ALL, FLOATS, REAL, eps, extended, inexact, promoted, real_part, widened
from .elements import moderate

NORMS = ["backward", "ortho", "forward"]
FROM_REAL = ("rfft", "rfftn", "ihfft")
TO_REAL = ("irfft", "irfftn", "hfft")


def signal(draw, f):
    dtypes = REAL if f.name in FROM_REAL else ALL
    return draw.array(
        dtypes, draw.shape(1, least=2 if f.name in TO_REAL else 1, most=70_000), moderate
    )


def assert_transform(f, x, axes, options):
    """The error's length grows with the logarithm of the number of points."""
    dtype = promoted(inexact(x.dtype), np.dtype("complex64"))
    values = extended(x.numpy)
    exact = f.namesake(values, **options)
    actual = fetched_as(
        f(x, **options), real_part(dtype) if f.name in TO_REAL else dtype, exact.shape
    )

    # A real transform has up to twice the points that it shows.
    points = math.prod(exact.shape[axis] for axis in axes) * (2 if f.name in FROM_REAL else 1)
    is_divided = options.get("norm", "backward") == ("backward" if f.name[0] == "i" else "forward")
    gain = 1 if options.get("norm") == "ortho" else points ** (-0.5 if is_divided else 0.5)
    length = math.sqrt(2) * gain * np.linalg.vector_norm(values)
    assert np.linalg.vector_norm(actual - exact) <= (2 + math.log2(points)) * eps(dtype) * length


@examples_of("fft.fft fft.ifft fft.rfft fft.irfft fft.hfft fft.ihfft")
def test_along_one_axis(draw, f):
    x = signal(draw, f)
    options = draw.options(axis=[draw.axis(x.ndim)] * 2, norm=NORMS)
    axis = options.get("axis", -1)
    options |= draw.options(n=[draw.integer(1, 2 * x.shape[axis] + 1)])
    assert_transform(f, x, [axis], options)


@examples_of("fft.fftn fft.ifftn fft.rfftn fft.irfftn")
def test_along_several_axes(draw, f):
    x = signal(draw, f)
    options = draw.options(axes=[draw.axis_tuple(x.ndim, 1)] * 2, norm=NORMS)
    axes = options.get("axes", range(x.ndim))
    if "axes" in options and draw.flag():
        options["s"] = tuple(draw.integer(1, x.shape[axis] + 3) for axis in axes)
    assert_transform(f, x, axes, options)


@examples_of("fft.fftfreq fft.rfftfreq")
def test_frequencies(draw, f):
    n = draw.length(1, 200_000)
    options = draw.options(d=[0.1, 3, -0.5])
    typed = draw.options(dtype=[draw.dtype(FLOATS)])
    dtype = typed.get("dtype", np.dtype("float64"))
    exact = f.namesake(n, **options)
    # NumPy's are float64. In another dtype, the spacing and its multiple are each rounded.
    bound = (0 if dtype == np.float64 else eps(widened(dtype))) * np.abs(exact)
    assert_within(f(n, **options, **typed), dtype, exact, bound)

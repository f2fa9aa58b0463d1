"""The methods of an array, against those of NumPy's. The functions behind them are tested in
depth elsewhere, so these use float64 and numbers whose results do not depend on the order."""

import numpy as np

from .calling import examples_of, for_numpy
from .comparing import assert_same, assert_within
from .dtypes import COMPLEX, eps
from .elements import moderate, whole
from .reducing import count_of, reducing


def methods(names, suffix=""):
    return " ".join(f"Array.{name}{suffix}" for name in names.split())


def powers_of_two(rng, dtype, shape):
    return np.asarray(rng.choice([-2, -1, -0.5, 0.5, 1, 2], shape), dtype)


def small(draw, dtypes=np.float64, elements=powers_of_two, min_ndim=1):
    return draw.array(dtypes, draw.shape(min_ndim, 3, least=1, most=30), elements)


def assert_like_numpy(f, x, *args, **options):
    expected = getattr(x.numpy, f.name)(*for_numpy(args), **options)
    assert_same(f(x, *args, **options), expected, signed_zeros=False)


@examples_of(methods("T mT real imag", ".fget"))
def test_properties(draw, f):
    x = small(draw, COMPLEX, moderate, 2)
    assert_same(f(x), getattr(x.numpy, f.path.split(".")[1]))


@examples_of(methods("copy ravel flatten squeeze conj round nonzero"))
def test_without_arguments(draw, f):
    assert_like_numpy(f, small(draw, COMPLEX, draw.one_of(moderate, whole)))


@examples_of(methods("sum prod mean min max any all"))
def test_reductions(draw, f):
    x = small(draw)
    assert_like_numpy(f, x, **reducing(draw, x))


@examples_of(methods("argmin argmax cumsum cumprod"))
def test_along_an_axis(draw, f):
    x = small(draw)
    assert_like_numpy(f, x, draw.one_of(None, draw.axis(x.ndim)))


@examples_of(methods("var std"))
def test_spreads(draw, f):
    x = small(draw)
    options = reducing(draw, x)
    options["ddof"] = draw.integer(0, min(1, count_of(x, options) - 1))
    exact = getattr(x.numpy.astype(np.longdouble), f.name)(**options)
    assert_within(f(x, **options), x.dtype, exact, 16 * eps(x.dtype) * exact)


@examples_of(methods("astype reshape transpose swapaxes repeat take clip dot argsort"))
def test_with_arguments(draw, f):
    x = small(draw, elements=moderate if f.name == "argsort" else powers_of_two)
    axis = draw.axis(x.ndim)
    if f.name == "argsort":
        assert_same(f(x, axis), x.numpy.argsort(axis, stable=True))
        return
    arguments = {
        "astype": [draw.one_of(np.dtype("int8"), np.dtype("complex64"))],
        "reshape": draw.one_of(x.shape[::-1], [x.shape[::-1]]),
        "transpose": draw.one_of([], draw.permutation(x.ndim), [draw.permutation(x.ndim)]),
        "swapaxes": [axis, draw.axis(x.ndim)],
        "repeat": [2, draw.one_of(None, axis)],
        "take": [[0, -1, 0], draw.one_of(None, axis)],
        "clip": [draw.one_of(-1, None), 0.75],
        "dot": [draw.array(x.dtype, x.shape[-1:], powers_of_two)],
    }
    assert_like_numpy(f, x, *arguments[f.name])


@examples_of(methods("tolist tobytes"))
def test_exports(draw, f):
    x = draw.array(shape=draw.shape(most=20_000), elements=moderate)
    assert f(x) == getattr(x.numpy, f.name)()

"""Functions that make arrays, and those that describe dtypes."""

import ml_dtypes
import numpy as np

from .calling import examples_of, on_numpy
from .comparing import assert_same
from .dtypes import (
    ALL,
    COMPLEX,
    FLOATS,
    INEXACT,
    INTEGERS,
    bfloat16,
    cast,
    from_parts,
    promoted,
    widened,
)
from .elements import moderate


@examples_of("asarray")
def test_asarray(draw, f):
    x = draw.array(ALL, draw.shape(most=20_000))
    dtype = draw.wider(x.dtype)
    for source in (x, x.numpy, x.numpy.T, np.flip(x.numpy)):
        values = np.asarray(getattr(source, "numpy", source))
        assert_same(f(source), values)
        assert_same(f(source, dtype=dtype), cast(values, dtype))
    numbers = cast(x.numpy, widened(x.dtype)).tolist()
    assert_same(f(numbers, dtype=x.dtype), np.asarray(numbers, widened(x.dtype)).astype(x.dtype))
    if x.dtype != np.uint64:
        # NumPy makes floats of a list in which some integers need uint64 and others do not.
        f.agrees(numbers)


@examples_of("from_dlpack")
def test_from_dlpack(draw, f):
    x = draw.array()
    assert_same(f(x), x.numpy)
    if x.dtype != bfloat16:
        assert_same(f(np.array(x.numpy).T), x.numpy.T)


@examples_of("zeros ones empty")
def test_filled(draw, f):
    shape = draw.one_of(draw.shape(), draw.length())
    options = draw.options(dtype=[draw.dtype()] * 3)
    # Keel's empty gives zeros.
    assert_same(f(shape, **options), (np.ones if f.name == "ones" else np.zeros)(shape, **options))


@examples_of("zeros_like ones_like empty_like")
def test_filled_like(draw, f):
    x = draw.array()
    options = draw.options(dtype=[draw.dtype()])
    expected = (np.ones_like if f.name == "ones_like" else np.zeros_like)(x.numpy, **options)
    assert_same(f(x, **options), expected)


@examples_of("full")
def test_full(draw, f):
    dtype = draw.dtype()
    shape, value = draw.shape(), draw.number(dtype)
    options = draw.options(dtype=[dtype, draw.wider(dtype) if dtype in INEXACT else dtype])
    expected = np.full(shape, value)
    assert_same(f(shape, value, **options), cast(expected, options.get("dtype", expected.dtype)))


@examples_of("full_like")
def test_full_like(draw, f):
    x = draw.array()
    options = draw.options(dtype=[draw.dtype()])
    value = draw.number(options.get("dtype", x.dtype))
    assert_same(f(x, value, **options), np.full_like(x.numpy, value, **options))


@examples_of("arange")
def test_arange(draw, f):
    count = draw.length(0, 200_000)
    if draw.flag():
        start, step = draw.integer(-100, 100), draw.one_of(1, 2, -1, 7, -3)
        stop = start + count * step + draw.integer(-1, 1)
        # Beyond an integer dtype's range it is an error, where NumPy wraps.
        low, high = min(start, stop), max(start, stop)
        limits = [np.iinfo(dtype) for dtype in INTEGERS]
        dtypes = FLOATS + [ends.dtype for ends in limits if ends.min <= low and high <= ends.max]
    else:
        start, step = draw.rng.normal(0, 10), draw.one_of(0.1, -0.25, draw.rng.normal())
        stop, dtypes = start + (count + draw.one_of(0, 0.5, -0.5)) * step, FLOATS
    options = draw.options(dtype=[draw.dtype(dtypes)] * 2)
    arguments = draw.one_of((start, stop, step), (start, stop, step), (abs(start),))
    if len(arguments) == 1 and options.get("dtype") in INTEGERS:
        options = {}
    dtype = options.get("dtype")
    # Halves are computed in float32.
    expected = np.arange(*arguments, dtype=dtype and widened(dtype))
    assert_same(f(*arguments, **options), expected if dtype is None else cast(expected, dtype))


@examples_of("linspace")
def test_linspace(draw, f):
    ends = np.dtype(draw.one_of(float, complex, int))
    start, stop = (draw.number(ends, moderate) for _ in range(2))
    count = draw.length(0, 200_000)
    options = draw.options(endpoint=[False, True])
    if isinstance(start, complex):
        # NumPy divides the distance as a complex number, which rounds once more.
        dtype = draw.dtype(COMPLEX)
        parts = [np.linspace(p(start), p(stop), count, **options) for p in (np.real, np.imag)]
        assert_same(f(start, stop, count, dtype=dtype, **options), cast(from_parts(*parts), dtype))
        return
    typed = draw.options(dtype=[draw.dtype([*INEXACT, np.dtype("int32")])])
    dtype = typed.get("dtype")
    expected = np.linspace(start, stop, count, **options, **({} if dtype == bfloat16 else typed))
    assert_same(f(start, stop, count, **options, **typed), cast(expected, dtype or expected.dtype))


@examples_of("eye")
def test_eye(draw, f):
    sides = [draw.length() for _ in range(draw.integer(1, 2))]
    f.agrees(*sides, **draw.options(k=[draw.integer(-8, 8)] * 2, dtype=[draw.dtype()] * 2))


@examples_of("result_type")
def test_result_type(draw, f):
    a, b = draw.dtype(), draw.dtype()
    assert f(a, b).name == promoted(a, b).name
    x, number = draw.array(a, ()), draw.one_of(True, 1, 1.5, 1j)
    assert f(x, number).name == on_numpy(np.multiply, x, number).dtype.name
    three = [draw.dtype([d for d in ALL if d != bfloat16]) for _ in range(3)]
    assert f(*three).name == np.result_type(*three).name


@examples_of("can_cast")
def test_can_cast(draw, f):
    a = draw.dtype()
    for b in ALL:
        assert f(a, b) == (promoted(a, b) == b if bfloat16 in (a, b) else np.can_cast(a, b))


@examples_of("isdtype")
def test_isdtype(draw, f):
    kinds = ["bool", "signed integer", "unsigned integer", "integral", "numeric"]
    kinds += ["real floating", "complex floating", np.dtype("int8"), np.dtype("float32")]
    kind = draw.one_of(draw.one_of(*kinds), (draw.one_of(*kinds), draw.one_of(*kinds)))
    for dtype in ALL:
        assert f(dtype, kind) == np.isdtype(np.float16 if dtype == bfloat16 else dtype, kind)


@examples_of("finfo")
def test_finfo(draw, f):
    dtype = draw.dtype(INEXACT)
    actual, expected = f(dtype), ml_dtypes.finfo(dtype)
    assert actual.dtype.name == expected.dtype.name
    for name in ("bits", "eps", "max", "min", "smallest_normal"):
        assert getattr(actual, name) == float(getattr(expected, name))


@examples_of("iinfo")
def test_iinfo(draw, f):
    dtype = draw.dtype(INTEGERS)
    actual, expected = f(dtype), np.iinfo(dtype)
    assert (actual.bits, actual.min, actual.max) == (expected.bits, expected.min, expected.max)
    assert actual.dtype.name == dtype.name


@examples_of("itemsize")
def test_itemsize(draw, f):
    dtype = draw.dtype()
    assert f(dtype) == dtype.itemsize

"""Element-wise functions that give NumPy's bits."""

from fractions import Fraction

import numpy as np

from .calling import examples_of, for_numpy, on_numpy, or_refused
from .comparing import assert_same, assert_within
from .drawing import Twin
from .dtypes import (
    ALL,
    BITS,
    COMPLEX,
    FLOATS,
    HALVES,
    INEXACT,
    INTEGERS,
    REAL,
    cast,
    extended,
    from_parts,
    inexact,
    promoted,
    ulp,
    widened,
)
from .elements import anything, moderate, tied
from .elementwise import converted, exact_result, numpy_result


def assert_exact(f, *operands, signed_zeros=True):
    expected = or_refused(lambda: exact_result(f.name, *operands), lambda: f(*operands))
    shown = {f"operand_{i}": x for i, x in enumerate(for_numpy(operands))}
    assert_same(f(*operands), expected, signed_zeros=signed_zeros, **shown)


@examples_of("negative positive square floor ceil trunc real imag isnan isinf isfinite logical_not")
def test_one_operand(draw, f):
    assert_exact(f, draw.array())


@examples_of("abs sign signbit sqrt")
def test_one_real_operand(draw, f):
    assert_exact(f, draw.array(REAL))


@examples_of("bitwise_invert")
def test_inverted_bits(draw, f):
    assert_exact(f, draw.array(BITS))


@examples_of("round conj")
def test_functions_that_keep_the_dtype(draw, f):
    x = draw.array()
    # NumPy turns bool into float16 and int8. The standard keeps every dtype.
    assert_same(f(x), x.numpy if x.dtype == np.bool_ else f.numpy(x))


@examples_of("reciprocal")
def test_reciprocal(draw, f):
    x = draw.array()
    # NumPy's reciprocal of integers is integers, and of complex numbers not Smith's.
    assert_same(f(x), on_numpy(np.divide, 1, x), x=x.numpy)


@examples_of("add subtract multiply divide logical_and logical_or logical_xor")
def test_two_operands(draw, f):
    assert_exact(f, *draw.operands())


@examples_of("floor_divide remainder copysign")
def test_two_real_operands(draw, f):
    assert_exact(f, *draw.operands(REAL))


@examples_of("nextafter")
def test_nextafter(draw, f):
    operands = draw.operands(REAL)
    # In the result's own dtype, since float32's neighbours are not bfloat16's.
    a, b = converted(operands, f.numpy(*operands).dtype)
    # Of equal operands the standard gives the second, and NumPy's float16 the first.
    assert_same(f(*operands), np.where(a == b, b, np.nextafter(a, b)), a=a, b=b)


@examples_of("maximum minimum")
def test_extremes(draw, f):
    # Which zero is the greater is open, in the standard and in NumPy.
    assert_exact(f, *draw.operands(REAL), signed_zeros=False)


@examples_of("equal not_equal less less_equal greater greater_equal")
def test_comparisons(draw, f):
    # Complex numbers have no order in the standard.
    dtypes = ALL if f.name in ("equal", "not_equal") else REAL
    a, b = draw.operands(dtypes)
    assert_exact(f, a, b)
    if isinstance(a, Twin):
        # Random operands are seldom equal, or nearly so.
        dtype = draw.partner(a.dtype, COMPLEX if a.dtype in COMPLEX else dtypes)
        assert_exact(f, a, draw.view(cast(a.numpy, dtype)))


@examples_of("bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift")
def test_bits(draw, f):
    assert_exact(f, *draw.operands(BITS))


@examples_of("where")
def test_where(draw, f):
    a, b = draw.operands()
    shape = np.broadcast_shapes(*map(np.shape, for_numpy([a, b])))
    condition = draw.array(draw.partner(np.dtype(bool)), draw.shape_within(shape))
    # NumPy's where wraps an integer that does not fit, which its other functions refuse.
    dtype = or_refused(lambda: numpy_result(np.add, a, b), lambda: f(condition, a, b)).dtype
    assert_same(
        f(condition, a, b), np.where(cast(condition.numpy, bool), *converted([a, b], dtype))
    )


@examples_of("clip")
def test_clip(draw, f):
    x = draw.array(REAL)

    def bound():
        if draw.flag():
            return draw.number(x.dtype if x.dtype not in INTEGERS else np.dtype("int16"))
        return draw.array(x.dtype, draw.shape_within(x.shape))

    bounds = draw.options(min=[bound()], max=[bound()])
    # NumPy has no clip of bool without bounds.
    expected = (
        x.numpy if not bounds else or_refused(lambda: f.numpy(x, **bounds), lambda: f(x, **bounds))
    )
    assert_same(f(x, **bounds), expected, signed_zeros=False)


@examples_of("fma")
def test_fma(draw, f):
    dtype = draw.dtype(REAL)
    shape = draw.shape(most=3000)
    elements = draw.one_of(moderate, anything)
    a = draw.array(dtype, shape, elements)
    b, c = (draw.array(dtype, draw.shape_within(shape), elements) for _ in range(2))
    if draw.flag() and dtype in FLOATS:
        # What is left is the product's rounding error.
        c = draw.view(cast(-(a.numpy * b.numpy), dtype))
    if dtype in BITS:
        assert_same(f(a, b, c), a.numpy * b.numpy + c.numpy)
        return

    def exactly(x, y, z):
        if not np.isfinite([x, y, z]).all():
            return x * y + z
        x, y, z = (Fraction(float(n)) for n in (x, y, z))
        return np.longdouble((x * y + z).numerator) / np.longdouble((x * y + z).denominator)

    exact = np.vectorize(exactly, [np.longdouble])(*(extended(x.numpy) for x in (a, b, c)))
    assert_within(f(a, b, c), dtype, exact, ulp(exact, widened(dtype)) / 2)


@examples_of("make_complex")
def test_make_complex(draw, f):
    a, b = draw.operands(REAL, numbers=False)
    dtype = widened(on_numpy(np.hypot, a, b).dtype)
    assert_same(f(a, b), from_parts(*converted([a, b], dtype)))


@examples_of("nan_to_num")
def test_nan_to_num(draw, f):
    x = draw.array()
    options = draw.options(nan=[-2.5, np.inf], posinf=[96.0, np.nan], neginf=[-0.0, 7])
    if x.dtype in HALVES:
        # The float32 that stands in for bfloat16 has other limits.
        greatest = float(np.nextafter(cast(np.inf, x.dtype), cast(0, x.dtype)))
        limits = {"posinf": greatest, "neginf": -greatest}
        assert_same(f(x, **options), f.numpy(x, **limits | options))
    else:
        f.agrees(x, **options)


@examples_of("isclose allclose")
def test_closeness(draw, f):
    a = draw.array(elements=draw.one_of(moderate, anything, tied))
    options = draw.options(rtol=[0.0, 2**-7, 0.5], atol=[0.0, 2**-5], equal_nan=[True, False])
    if a.dtype in INEXACT and draw.flag():
        noise = draw.rng.normal(0, draw.one_of(0, 1e-6, 1e-5, 1e-2), a.shape)
        b = draw.view(cast(extended(a.numpy) * (1 + noise), a.dtype))
    else:
        b = draw.array(draw.partner(a.dtype), draw.shape_within(a.shape), tied)
    # Halves are computed in float32. NumPy would round each step of the formula.
    dtype = widened(inexact(promoted(a.dtype, b.dtype)))
    expected = f.namesake(*converted([a, b], dtype), **options)
    if f.name == "allclose":
        assert f(a, b, **options) is expected
    else:
        assert_same(f(a, b, **options), expected, a=a.numpy, b=b.numpy)


@examples_of("astype")
def test_astype(draw, f):
    x = draw.array()
    # Complex numbers do not silently lose their imaginary parts.
    dtype = draw.dtype([*COMPLEX, np.dtype(bool)] if x.dtype in COMPLEX else ALL)
    expected = cast(x.numpy, dtype)
    if x.dtype in FLOATS and dtype in INTEGERS:
        # Out of range, NumPy's result depends on the processor. Keel's saturates.
        limits = np.iinfo(dtype)
        expected = np.clip(np.nan_to_num(extended(x.numpy)), limits.min, limits.max).astype(dtype)
    assert_same(f(x, dtype, **draw.options(copy=[False])), expected, x=x.numpy)

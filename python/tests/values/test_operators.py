"""Operators: plain, reflected and in place."""

import numpy as np
import pytest

from .calling import examples_of, or_refused
from .comparing import assert_same
from .drawing import Twin
from .dtypes import ALL, BITS, REAL, bfloat16, cast
from .elements import anything, moderate, whole
from .elementwise import assert_power, exact_result, power_dtype

ARITHMETIC = {
    "add": ("add", ALL),
    "sub": ("subtract", ALL),
    "mul": ("multiply", ALL),
    "truediv": ("divide", ALL),
    "floordiv": ("floor_divide", REAL),
    "mod": ("remainder", REAL),
    "and": ("bitwise_and", BITS),
    "or": ("bitwise_or", BITS),
    "xor": ("bitwise_xor", BITS),
    "lshift": ("bitwise_left_shift", BITS),
    "rshift": ("bitwise_right_shift", BITS),
}
COMPARISONS = {
    "eq": ("equal", ALL),
    "ne": ("not_equal", ALL),
    "lt": ("less", REAL),
    "le": ("less_equal", REAL),
    "gt": ("greater", REAL),
    "ge": ("greater_equal", REAL),
}
UNARY = {
    "neg": ("negative", ALL),
    "pos": ("positive", ALL),
    "abs": ("abs", REAL),
    "invert": ("invert", BITS),
}


def paths(names, prefix=""):
    return " ".join(f"operator.__{prefix}{name}__" for name in names)


def right_side(draw, x, dtypes, elements=anything):
    dtype = draw.partner(x.dtype, dtypes)
    if draw.integer(0, 3) == 3:
        return draw.number(dtype, elements)
    return draw.array(dtype, draw.shape_within(x.shape), elements)


@examples_of(paths(UNARY))
def test_unary(draw, f):
    name, dtypes = UNARY[f.name.strip("_")]
    x = draw.array(dtypes)
    expected = or_refused(lambda: exact_result(name, x), lambda: f(x))
    assert_same(f(x), expected)


@examples_of(paths(ARITHMETIC | COMPARISONS))
def test_binary(draw, f):
    name, dtypes = (ARITHMETIC | COMPARISONS)[f.name.strip("_")]
    a, b = draw.operands(dtypes)
    expected = or_refused(lambda: exact_result(name, a, b), lambda: f(a, b))
    assert_same(f(a, b), expected)


@examples_of(paths(ARITHMETIC, "i"))
def test_in_place(draw, f):
    name, dtypes = ARITHMETIC[f.name.strip("_")[1:]]
    x = draw.array(dtypes)
    y = right_side(draw, x, dtypes)
    if x.ndim > 0 and draw.integer(0, 7) == 7:
        y = Twin(x.numpy[::-1], x.keel[::-1])

    def expected():
        result = exact_result(name, x, y)
        kinds = [np.float16 if dtype == bfloat16 else dtype for dtype in (result.dtype, x.dtype)]
        if not np.can_cast(*kinds, "same_kind"):
            raise TypeError
        return cast(result, x.dtype)

    result = or_refused(expected, lambda: f(x, y))
    earlier = x.keel[...]
    assert f(x, y) is x.keel
    assert_same(x.keel, result)
    assert_same(earlier, x.numpy)


@examples_of(paths(["pow"]))
def test_power(draw, f):
    a, b = draw.operands(ALL, 2, moderate)
    dtype = or_refused(lambda: power_dtype(a, b), lambda: f(a, b))
    assert_power(f(a, b), dtype, a, b)


@examples_of(paths(["pow"], "i"))
def test_power_in_place(draw, f):
    x = draw.array(elements=moderate)
    y = right_side(draw, x, [x.dtype], moderate)
    if or_refused(lambda: power_dtype(x, y), lambda: f(x, y)) != x.dtype:
        with pytest.raises(TypeError):
            f(x, y)
        return
    assert f(x, y) is x.keel
    assert_power(x.keel, x.dtype, x, y)


@examples_of(paths(["matmul", "imatmul"]))
def test_matrix_product(draw, f):
    rows, side = draw.length(0, 100), draw.length(0, 100)
    a = draw.array(ALL, (rows, side), whole)
    b = draw.array(a.dtype, (side, side), whole)
    expected = exact_result("matmul", a, b)
    product = f(a, b)
    assert (product is a.keel) == (f.name == "__imatmul__")
    # Sums of whole numbers are exact in any order, but for the sign of a zero.
    assert_same(product, expected, signed_zeros=False)

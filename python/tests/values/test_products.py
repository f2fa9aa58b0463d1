"""Products of vectors, matrices and tensors, and norms."""

import math

import numpy as np

from .calling import examples_of
from .comparing import assert_same, assert_within
from .dtypes import ALL, BITS, BOOL, cast, eps, extended, inexact, promoted, real_part, widened
from .elements import anything, moderate, whole


def factors_of(draw, *shapes, dtypes=ALL):
    first = draw.dtype(dtypes)
    second = draw.partner(first, dtypes)
    # Integers wrap, in any order.
    elements = anything if promoted(first, second) in BITS else moderate
    return [draw.array(second if i else first, s, elements) for i, s in enumerate(shapes)]


def assert_sum_of_products(actual, function, operands, terms):
    """In any order, the error is within a rounding for each term, of the sum of their sizes."""
    dtype = promoted(*(x.dtype for x in operands))
    values = [cast(x.numpy, dtype) for x in operands]
    if dtype in BITS:
        assert_same(actual, function(*values))
        return
    values = [extended(x) for x in values]
    sizes = function(*(np.abs(x) for x in values))
    assert_within(actual, dtype, function(*values), (terms + 2) * eps(widened(dtype)) * sizes)


@examples_of("matmul linalg.matmul")
def test_matmul(draw, f):
    stack = draw.one_of((), (), draw.shape(1, 2, most=20))
    most = 40 if stack else 200
    m, k, n = draw.length(0, most), draw.length(0, 3 * most), draw.length(0, most)
    a = draw.one_of(*[(*draw.shape_within(stack), m, k)] * 3, (k,))
    b = draw.one_of(*[(*draw.shape_within(stack), k, n)] * 3, (k,))
    operands = factors_of(draw, a, b)
    assert_sum_of_products(f(*operands), np.matmul, operands, k)


@examples_of("matmul")
def test_matmul_over_several_blocks(draw, f):
    shape = draw.shape(2, 2, least=2)
    k = shape[1]
    n = draw.length(1, min(300, 30_000_000 // math.prod(shape), 1 + 400_000 // max(shape)))
    dtype = draw.dtype([np.dtype("float32"), np.dtype("float64")])
    a, b = draw.array(dtype, shape, whole), draw.array(dtype, (k, n), whole)
    # Sums of whole numbers are exact in any order, but for the sign of a zero.
    assert_same(f(a, b), a.numpy @ b.numpy, signed_zeros=False)


@examples_of("dot")
def test_dot(draw, f):
    a, b = list(draw.shape(0, 3, most=300)), list(draw.shape(0, 3, most=300))
    terms = draw.length(0, 20)
    if a and b:
        a[-1] = b[max(-2, -len(b))] = terms
    operands = factors_of(draw, a, b)
    assert_sum_of_products(f(*operands), np.dot, operands, terms)


def vectors(draw, length=None):
    """Two shapes that broadcast together, and an axis along which they are equally long."""
    shape = list(draw.shape(1, most=100_000))
    axis = draw.integer(-len(shape), -1)
    shape[axis] = length or shape[axis]
    other = [draw.one_of(side, side, 1) for side in shape][draw.integer(0, len(shape) + axis) :]
    other[axis] = shape[axis]
    return draw.one_of((shape, other), (other, shape)), axis


@examples_of("vecdot linalg.vecdot")
def test_vecdot(draw, f):
    shapes, axis = vectors(draw)
    operands = factors_of(draw, *shapes)
    options = {} if axis == -1 and draw.flag() else {"axis": axis}
    actual = f(*operands, **options)
    assert_sum_of_products(
        actual, lambda a, b: np.vecdot(a, b, **options), operands, shapes[0][axis]
    )


@examples_of("linalg.cross")
def test_cross(draw, f):
    shapes, axis = vectors(draw, 3)
    a, b = factors_of(draw, *shapes, dtypes=[d for d in ALL if d not in BOOL])
    dtype = promoted(a.dtype, b.dtype)
    if dtype.kind != "c":
        # Halves are computed in float32.
        u, v = (cast(cast(x.numpy, dtype), widened(dtype)) for x in (a, b))
        assert_same(f(a, b, axis=axis), cast(np.linalg.cross(u, v, axis=axis), dtype))
        return
    u, v = extended(a.numpy), extended(b.numpy)
    lengths = [np.linalg.vector_norm(x, axis=axis, keepdims=True) for x in (u, v)]
    bound = 2 * eps(dtype) * lengths[0] * lengths[1]
    assert_within(f(a, b, axis=axis), dtype, np.linalg.cross(u, v, axis=axis), bound)


@examples_of("linalg.outer")
def test_outer(draw, f):
    operands = factors_of(draw, (draw.length(),), (draw.length(),))
    assert_sum_of_products(f(*operands), np.outer, operands, 1)


@examples_of("tensordot linalg.tensordot")
def test_tensordot(draw, f):
    shared = draw.shape(0, 2, most=100)
    a, b = draw.shape(0, 2, most=100) + shared, shared + draw.shape(0, 2, most=100)
    axes = len(shared)
    if draw.flag():
        orders = draw.permutation(len(a)), draw.permutation(len(b))
        axes = (
            [orders[0].index(len(a) - len(shared) + i) for i in range(len(shared))],
            [orders[1].index(i) - len(b) for i in range(len(shared))],
        )
        a, b = ([shape[i] for i in order] for shape, order in zip((a, b), orders, strict=True))
    operands = factors_of(draw, a, b)
    actual = f(*operands, **({} if axes == 2 else {"axes": axes}))
    assert_sum_of_products(actual, lambda *x: np.tensordot(*x, axes), operands, math.prod(shared))


@examples_of("einsum")
def test_einsum(draw, f):
    sides = {letter: draw.one_of(2, 3, 1, 4, 2, 3, 5, 0) for letter in "ijkL"}
    stack = draw.one_of(None, None, draw.shape(0, 2, most=10))
    terms, shapes = [], []
    for _ in range(draw.integer(1, 3)):
        letters = [draw.one_of(*sides) for _ in range(draw.integer(0, 3))]
        shape = [sides[letter] for letter in letters]
        if stack is not None and draw.flag():
            place = draw.integer(0, len(letters))
            letters.insert(place, "...")
            shape[place:place] = draw.shape_within(stack)
        terms.append("".join(letters))
        shapes.append(shape)
    subscripts = ",".join(terms)
    if draw.flag():
        used = [letter for letter in sides if letter in subscripts]
        kept = [used[i] for i in draw.permutation(len(used))[: draw.integer(0, len(used))]]
        subscripts += "->" + "..." * ("..." in subscripts) + "".join(kept)
    operands = factors_of(draw, *shapes)
    count = math.prod(side for letter, side in sides.items() if letter in subscripts)
    actual = f(subscripts, *operands)
    assert_sum_of_products(actual, lambda *x: np.einsum(subscripts, *x), operands, count + 2)


@examples_of("linalg.trace")
def test_trace(draw, f):
    x = draw.array(ALL, draw.shape(2), whole)
    options = draw.options(offset=[draw.integer(-4, 4)], dtype=[draw.wider(x.dtype)])
    dtype = options.get("dtype", f.numpy(x).dtype)
    # Sums of whole numbers are exact in any order. Halves accumulate in float32.
    expected = f.namesake(cast(x.numpy, widened(x.dtype)), **options | {"dtype": widened(dtype)})
    assert_same(f(x, **options), cast(expected, dtype), signed_zeros=False)


def scaled(draw, x):
    """At times so large or small that a plain sum of squares would leave the range."""
    if x.dtype in BITS or x.dtype == np.float16 or draw.flag():
        return x
    exponent = draw.one_of(-0.7, 0.7) * np.finfo(widened(x.dtype)).maxexp
    return draw.view(cast(extended(x.numpy) * 2 ** round(exponent), x.dtype))


@examples_of("linalg.vector_norm")
def test_vector_norm(draw, f):
    x = scaled(draw, draw.array(ALL, draw.shape(least=1, most=100_000), moderate))
    orders = [2, 1, 0, np.inf, -np.inf, 3, -1, -2, 0.5, 2.5]
    options = draw.options(axis=[draw.axes(x.ndim)] * 3, keepdims=[True], ord=orders)
    dtype = real_part(inexact(x.dtype))
    exact = f.namesake(extended(x.numpy), **options)
    # Two powers of 4 ULP around a balanced sum. The outer one's exponent is rounded, and may
    # double an error.
    errors = 2 * (8 + math.log2(x.numpy.size) / 2) + 4 + math.log(x.numpy.size)
    assert_within(f(x, **options), dtype, exact, errors * eps(widened(dtype)) * exact)


@examples_of("linalg.matrix_norm")
def test_matrix_norm(draw, f):
    x = scaled(draw, draw.array(ALL, draw.shape(2, least=1, most=10_000), moderate))
    options = draw.options(keepdims=[True], ord=["fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf])
    dtype = real_part(inexact(x.dtype))
    if options.get("ord") in ("nuc", 2, -2):
        values = cast(x.numpy, np.complex128)
        exact = f.namesake(values, **options)
        greatest = f.namesake(values, **options | {"ord": 2})
        bound = 8 * sum(x.shape[-2:]) * eps(np.float64) * np.maximum(exact, greatest)
    else:
        exact, bound = f.namesake(extended(x.numpy), **options), 0
    bound += (5 + math.log2(x.numpy.size) / 2) * eps(widened(dtype)) * exact
    assert_within(f(x, **options), dtype, exact, bound)

"""Sorting, searching and sets."""

import numpy as np

from .calling import examples_of
from .comparing import assert_same
from .dtypes import ALL, COMPLEX, FLOATS, REAL, cast, widened
from .elements import ordered, tied


def comparable(x):
    """NumPy cannot sort ml_dtypes' NaN."""
    return cast(x.numpy, widened(x.dtype))


def stable_order(values, axis, descending):
    if axis is None:
        values, axis = values.ravel(), 0
    if not descending:
        return np.argsort(values, axis, stable=True)
    return (
        values.shape[axis] - 1 - np.flip(np.argsort(np.flip(values, axis), axis, stable=True), axis)
    )


@examples_of("sort argsort")
def test_sorts(draw, f):
    x = draw.array(ALL, draw.shape(1), ordered)
    options = draw.options(axis=[draw.axis(x.ndim), None], descending=[True], stable=[False])
    axis, descending = options.get("axis", -1), options.get("descending", False)
    order = stable_order(comparable(x), axis, descending)
    if f.name == "argsort":
        assert_same(f(x, **options), order)
        return
    if x.dtype in FLOATS:
        # Keel puts -0 before 0, where NumPy has no set order.
        values = comparable(x).astype(np.longdouble)
        values[(values == 0) & np.signbit(values)] = -np.finfo(np.longdouble).smallest_normal
        order = stable_order(values, axis, descending)
    assert_same(f(x, **options), np.take_along_axis(x.numpy, order, axis))


@examples_of("top_k")
def test_top_k(draw, f):
    x = draw.array(ALL, draw.shape(1), ordered)
    options = draw.options(axis=[draw.axis(x.ndim)], mode=["smallest", "largest"])
    axis = options.get("axis", -1)
    k = draw.integer(0, x.shape[axis])
    order = stable_order(comparable(x), axis, options.get("mode") != "smallest").take(
        range(k), axis
    )
    result = f(x, k, **options)
    assert_same([result.values, result.indices], [np.take_along_axis(x.numpy, order, axis), order])


@examples_of("nonzero")
def test_nonzero(draw, f):
    f.agrees(draw.array(ALL, draw.shape(1), ordered))


def partly_from(draw, x, dtype):
    """An array that shares some of its elements with `x`."""
    shape = draw.shape(most=70_000)
    values = ordered(draw.rng, dtype, shape)
    if x.numpy.size > 0 and (dtype in COMPLEX or x.dtype not in COMPLEX):
        shared = cast(draw.rng.choice(x.numpy.ravel(), shape), dtype)
        values = np.where(draw.rng.random(shape) < 0.5, values, shared)
    return draw.view(values)


@examples_of("searchsorted")
def test_searchsorted(draw, f):
    x = draw.array(REAL, draw.shape(1, 1), ordered)
    values = partly_from(draw, x, draw.partner(x.dtype, REAL))
    options = draw.options(side=["left", "right"])
    order = np.argsort(comparable(x))
    if draw.flag():
        options["sorter"] = draw.view(order)
    else:
        x = draw.view(x.numpy[order])
    f.agrees(x, values, **options)
    f.agrees(x, draw.number(x.dtype), **options)


@examples_of("isin")
def test_isin(draw, f):
    candidates = draw.array(elements=ordered)
    x = partly_from(draw, candidates, draw.partner(candidates.dtype))
    options = draw.options(invert=[True, False])
    if draw.integer(0, 7) == 7:
        number = draw.number(x.dtype, tied)
        assert_same(f(x, number, **options), (x.numpy == number) ^ options.get("invert", False))
    elif {x.dtype.kind, candidates.dtype.kind} == {"i", "u"}:
        # Integers are compared exactly. NumPy may take int64 and uint64 through float64.
        members = set(candidates.numpy.ravel().tolist())
        found = np.vectorize(lambda n: int(n) in members, [bool])(x.numpy)
        assert_same(f(x, candidates, **options), found ^ options.get("invert", False))
    else:
        f.agrees(x, candidates, **options)


@examples_of("unique_values unique_counts unique_inverse unique_all")
def test_unique(draw, f):
    x = draw.array(elements=ordered)
    values, indices, inverse, counts = np.unique_all(comparable(x))
    expected = {
        "values": cast(values, x.dtype),
        "indices": indices,
        "inverse_indices": inverse,
        "counts": counts,
    }
    result = f(x)
    fields = {"values": result} if f.name == "unique_values" else result._asdict()
    for name, actual in fields.items():
        # The standard lets either zero stand for both.
        assert_same(actual, expected[name], signed_zeros=False)

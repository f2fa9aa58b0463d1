"""Reads and writes through subscripts, and the functions that take positions."""

import math

import numpy as np

from .calling import examples_of, for_keel, for_numpy
from .comparing import assert_same
from .drawing import Twin
from .dtypes import ALL, BITS, COMPLEX, FLOATS, REAL, cast, widened
from .elements import anything, ordered, whole


def any_slice(draw, length):
    def end():
        return draw.one_of(None, draw.integer(-length - 2, length + 2))

    return slice(end(), end(), draw.one_of(None, 1, -1, 2, -2, 3, 7))


def subscript(draw, shape):
    """Integers, slices, an ellipsis, new axes, and either index arrays or a mask."""
    arrays = draw.one_of(None, "positions", "positions", "mask")
    # Each pick may bring all the other axes with it.
    picks = draw.shape(0, 2, most=1 + 100_000 * min(shape, default=1) // max(1, math.prod(shape)))
    entries, axis = [], 0
    has_ellipsis = False
    while axis < len(shape):
        length = shape[axis]
        form = draw.one_of("slice", "slice", "integer", "array", "array", "array", "new", "skip")
        covered = 1
        if form == "integer" and length > 0:
            entries.append(draw.integer(-length, length - 1))
        elif form == "array" and arrays == "positions" and length > 0:
            positions = draw.indices(length, draw.shape_within(picks))
            as_list = 0 < positions.numpy.size < 9 and draw.flag()
            entries.append(positions.numpy.tolist() if as_list else positions)
        elif form == "array" and arrays == "mask":
            covered = draw.integer(0, len(shape) - axis)
            entries.append(draw.array(bool, shape[axis : axis + covered]))
            arrays = None
        elif form == "new" and len(entries) <= axis:
            covered = 0
            entries.append(None)
        elif form == "skip" and not has_ellipsis:
            if draw.flag():
                break
            covered = draw.integer(0, len(shape) - axis)
            entries.append(...)
            has_ellipsis = True
        else:
            entries.append(any_slice(draw, length))
        axis += covered
    return entries[0] if len(entries) == 1 and draw.flag() else tuple(entries)


def values_for(draw, dtype, shape, elements=anything):
    if draw.integer(0, 3) == 3:
        return draw.number(dtype, elements)
    return draw.array(dtype, draw.shape_within(shape), elements)


def places_of(x, key):
    """The flat position of each element that the subscript picks."""
    return np.asarray(np.arange(x.numpy.size).reshape(x.shape)[for_numpy(key)])


def written(x, places, values):
    """At a repeated position the last value stays, which NumPy promises only of one index array."""
    result = x.numpy.flatten()
    result[places.ravel()] = np.broadcast_to(cast(for_numpy(values), x.dtype), places.shape).ravel()
    return result.reshape(x.shape)


@examples_of("operator.__getitem__")
def test_reads(draw, f):
    x = draw.array()
    for _ in range(3):
        key = subscript(draw, x.shape)
        assert_same(f(x, key), x.numpy[for_numpy(key)])


@examples_of("operator.__setitem__")
def test_writes(draw, f):
    x = draw.array()
    for _ in range(3):
        key = subscript(draw, x.shape)
        places = places_of(x, key)
        # Floats that do not fit an integer dtype are a matter for astype's test.
        sources = ALL if x.dtype in COMPLEX else REAL if x.dtype in FLOATS else BITS
        dtype = draw.partner(x.dtype, sources)
        if dtype == x.dtype:
            values = values_for(draw, dtype, places.shape)
        else:
            values = draw.array(dtype, draw.shape_within(places.shape))
        # With no other reader, the write may be in place.
        earlier = Twin(x.numpy, x.keel[...]) if draw.flag() else None
        f(x, key, values)
        x = Twin(written(x, places, values), x.keel)
        if earlier:
            assert_same(earlier.keel, earlier.numpy)
    assert_same(x.keel, x.numpy)


@examples_of("operator.__setitem__")
def test_writes_that_overlap_their_source(draw, f):
    x = draw.array(ALL, draw.shape(1))
    axis = draw.integer(0, x.ndim - 1)
    count = draw.integer(0, x.shape[axis])

    def part():
        start = draw.integer(0, x.shape[axis] - count)
        return (slice(None),) * axis + (slice(start, start + count),)

    target, source = part(), part()
    turn = (slice(None),) * axis + (slice(None, None, draw.one_of(1, -1)),)
    f(x, target, x.keel[source][turn])
    assert_same(x.keel, written(x, places_of(x, target), x.numpy[source][turn]))


@examples_of("operator.__iadd__")
def test_updates_through_a_subscript(draw, f):
    x = draw.array()
    key = subscript(draw, x.shape)
    places = places_of(x, key)
    values = draw.array(x.dtype, draw.shape_within(places.shape))
    x.keel[for_keel(key)] = f(x.keel[for_keel(key)], values)
    assert_same(x.keel, written(x, places, x.numpy.ravel()[places] + values.numpy))


@examples_of("Array.scatter.fget")
def test_scatter(draw, f):
    name = draw.one_of("add", "minimum", "maximum")
    # Sums of whole numbers are exact in any order, which varies on some devices.
    elements = whole if name == "add" else ordered
    x = draw.array(ALL if name == "add" else REAL, elements=elements)
    key = subscript(draw, x.shape)
    places = places_of(x, key)
    values = values_for(draw, x.dtype, places.shape, elements)
    getattr(f(x)[for_keel(key)], name)(for_keel(values))

    # Halves accumulate in float32.
    expected = cast(x.numpy, widened(x.dtype)).flatten()
    each = np.broadcast_to(cast(for_numpy(values), expected.dtype), places.shape)
    getattr(np, name).at(expected, places.ravel(), each.ravel())
    assert_same(x.keel, cast(expected.reshape(x.shape), x.dtype), signed_zeros=False)


@examples_of("take")
def test_take(draw, f):
    x = draw.array(ALL, draw.shape(1, most=3000))
    options = draw.options(axis=[draw.axis(x.ndim)] * 2)
    length = x.shape[options["axis"]] if options else x.numpy.size
    indices = draw.indices(
        length, draw.shape(0, 2, most=100_000 * length // max(1, x.numpy.size) + 1)
    )
    assert_same(
        f(x, indices, **options), np.take(x.numpy, indices.numpy.astype(np.int64), **options)
    )


def indices_along(draw, x, axis):
    shape = [draw.one_of(side, side, 1) for side in x.shape]
    shape[axis] = draw.one_of(x.shape[axis], draw.integer(0, 4))
    return draw.indices(x.shape[axis], shape)


@examples_of("take_along_axis")
def test_take_along_axis(draw, f):
    x = draw.array(ALL, draw.shape(1))
    options = draw.options(axis=[draw.axis(x.ndim)] * 2)
    axis = options.get("axis", -1)
    indices = indices_along(draw, x, axis)
    assert_same(f(x, indices, **options), np.take_along_axis(x.numpy, indices.numpy, axis))


@examples_of("put_along_axis")
def test_put_along_axis(draw, f):
    x = draw.array(ALL, draw.shape(1))
    options = draw.options(axis=[draw.axis(x.ndim)] * 2)
    axis = options.get("axis", -1)
    indices = indices_along(draw, x, axis)
    places = np.take_along_axis(places_of(x, ...), indices.numpy, axis)
    values = values_for(draw, x.dtype, places.shape)
    assert f(x, indices, values, **options) is None
    assert_same(x.keel, written(x, places, values))

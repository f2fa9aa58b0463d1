"""Functions that only move elements."""

import math

import numpy as np

from .calling import examples_of, for_numpy
from .comparing import assert_same
from .dtypes import ALL


@examples_of("ravel")
def test_ravel(draw, f):
    f.agrees(draw.array())


@examples_of("reshape")
def test_reshape(draw, f):
    x = draw.array()
    sides = [x.shape[axis] for axis in draw.permutation(x.ndim)] + [1] * draw.integer(0, 1)
    cut = draw.integer(0, len(sides))
    shape = [math.prod(sides[:cut]), *sides[cut:]]
    if shape[0] % 2 == 0 and draw.flag():
        shape[:1] = [shape[0] // 2, 2]
    if x.numpy.size > 0 and draw.flag():
        shape[draw.axis(len(shape))] = -1
    f.agrees(x, tuple(shape), **draw.options(copy=[True]))


@examples_of("permute_dims transpose")
def test_permutations(draw, f):
    x = draw.array()
    if f.name == "transpose" and draw.flag():
        f.agrees(x)
    else:
        f.agrees(x, draw.axis_tuple(x.ndim, x.ndim))


@examples_of("matrix_transpose linalg.matrix_transpose")
def test_matrix_transpose(draw, f):
    f.agrees(draw.array(ALL, draw.shape(2)))


@examples_of("swapaxes moveaxis")
def test_moved_axes(draw, f):
    x = draw.array(ALL, draw.shape(1))
    if f.name == "swapaxes" or draw.flag():
        f.agrees(x, draw.axis(x.ndim), draw.axis(x.ndim))
    else:
        source = draw.axis_tuple(x.ndim)
        f.agrees(x, source, draw.permutation(x.ndim)[: len(source)])


@examples_of("expand_dims")
def test_expand_dims(draw, f):
    x = draw.array()
    several = draw.axis_tuple(x.ndim + 2, 2)[:2]
    f.agrees(x, axis=draw.one_of(draw.axis(x.ndim + 1), several))


@examples_of("squeeze")
def test_squeeze(draw, f):
    shape = draw.shape(1)
    axes = draw.axis_tuple(len(shape), 1)
    ones = [axis % len(shape) for axis in axes]
    x = draw.array(ALL, [1 if axis in ones else side for axis, side in enumerate(shape)])
    f.agrees(x, **draw.options(axis=[axes, axes[0]]))


@examples_of("flip")
def test_flip(draw, f):
    x = draw.array()
    f.agrees(x, axis=draw.axes(x.ndim))


@examples_of("broadcast_to")
def test_broadcast_to(draw, f):
    shape = draw.shape()
    f.agrees(draw.array(ALL, draw.shape_within(shape)), shape)


@examples_of("broadcast_arrays")
def test_broadcast_arrays(draw, f):
    operands = draw.operands(ALL, draw.integer(1, 3), numbers=False)
    assert_same(f(*operands), np.broadcast_arrays(*for_numpy(operands)))


@examples_of("broadcast_shapes")
def test_broadcast_shapes(draw, f):
    shape = draw.shape()
    shapes = [draw.shape_within(shape) for _ in range(draw.integer(0, 4))]
    assert f(*shapes) == np.broadcast_shapes(*shapes)


@examples_of("sliding_window_view")
def test_sliding_window_view(draw, f):
    x = draw.array(ALL, draw.shape(1, 3, least=1, most=20_000))
    axes = draw.one_of(None, draw.axis_tuple(x.ndim, 1))
    window = tuple(draw.integer(1, min(4, x.shape[axis])) for axis in axes or range(x.ndim))
    expected = np.lib.stride_tricks.sliding_window_view(x.numpy, window, axes)
    assert_same(f(x, window, axis=axes), expected)


@examples_of("unstack")
def test_unstack(draw, f):
    x = draw.array(ALL, draw.shape(1, most=500))
    f.agrees(x, **draw.options(axis=[draw.axis(x.ndim)]))


@examples_of("split")
def test_split(draw, f):
    x = draw.array(ALL, draw.shape(1))
    options = draw.options(axis=[draw.axis(x.ndim)])
    length = x.shape[options.get("axis", 0)]
    if draw.flag():
        sections = draw.one_of(*(n for n in range(1, 8) if length % n == 0))
    else:
        sections = [draw.integer(-length - 1, length + 1) for _ in range(draw.integer(0, 3))]
    f.agrees(x, sections, **options)


@examples_of("concat")
def test_concat(draw, f):
    first = draw.array(ALL, draw.shape(1))
    options = draw.options(axis=[draw.axis(first.ndim), draw.axis(first.ndim), None])
    arrays = [first]
    other = draw.partner(first.dtype)
    for _ in range(draw.integer(0, 3)):
        shape = list(first.shape)
        shape[options.get("axis") or 0] = draw.integer(0, 4)
        arrays.insert(draw.integer(0, len(arrays)), draw.array(other, shape))
    f.agrees(arrays, **options)


@examples_of("stack")
def test_stack(draw, f):
    first = draw.array()
    other = draw.partner(first.dtype)
    arrays = [first] + [draw.array(other, first.shape) for _ in range(draw.integer(0, 3))]
    f.agrees(arrays, **draw.options(axis=[draw.axis(first.ndim + 1)] * 2))


@examples_of("roll")
def test_roll(draw, f):
    x = draw.array()
    axis = draw.axes(x.ndim) if x.ndim > 0 else None
    shift = draw.integer(-40, 40)
    if isinstance(axis, tuple) and draw.flag():
        shift = tuple(draw.integer(-40, 40) for _ in axis)
    f.agrees(x, shift, axis=axis)


@examples_of("tile")
def test_tile(draw, f):
    x = draw.array(ALL, draw.shape(most=20_000))
    f.agrees(x, tuple(draw.one_of(1, 2, 3, 2, 0) for _ in range(draw.integer(0, 4))))


@examples_of("repeat")
def test_repeat(draw, f):
    x = draw.array()
    axis = draw.one_of(None, draw.axis(x.ndim)) if x.ndim > 0 else None
    length = x.numpy.size if axis is None else x.shape[axis]
    repeats = draw.integer(0, 3)
    if draw.flag():
        dtype = draw.one_of(np.int64, np.int32, np.uint8)
        repeats = draw.view(draw.rng.integers(0, 4, draw.one_of(length, length, 1)).astype(dtype))
    f.agrees(x, repeats, axis=axis)


@examples_of("pad")
def test_pad(draw, f):
    options = draw.options(mode=["constant", "edge", "reflect", "symmetric", "wrap"])
    is_constant = options.get("mode", "constant") == "constant"
    x = draw.array(ALL, draw.shape(1, 3, least=0 if is_constant else 1, most=70_000))
    pairs = [(draw.integer(0, 9), draw.integer(0, 9)) for _ in range(x.ndim)]
    widths = draw.one_of(pairs, pairs, pairs[0], pairs[0][0])
    if is_constant and draw.flag():
        value = draw.number(x.dtype)
        expected = np.pad(x.numpy, widths, constant_values=np.array(value).astype(x.dtype))
        assert_same(f(x, widths, constant_values=value, **options), expected)
    else:
        f.agrees(x, widths, **options)


@examples_of("tril triu")
def test_triangles(draw, f):
    f.agrees(draw.array(ALL, draw.shape(2)), **draw.options(k=[draw.integer(-8, 8)] * 3))


@examples_of("diag")
def test_diag(draw, f):
    x = draw.array(ALL, draw.one_of((draw.length(),), draw.shape(2, 2)))
    f.agrees(x, **draw.options(k=[draw.integer(-8, 8)] * 3))


@examples_of("linalg.diagonal")
def test_diagonal(draw, f):
    f.agrees(draw.array(ALL, draw.shape(2)), **draw.options(offset=[draw.integer(-8, 8)] * 3))


@examples_of("meshgrid")
def test_meshgrid(draw, f):
    dtype = draw.dtype()
    arrays = [draw.array(dtype, (draw.length(0, 40),)) for _ in range(draw.integer(0, 3))]
    f.agrees(*arrays, **draw.options(indexing=["xy", "ij"]))


@examples_of("fft.fftshift fft.ifftshift")
def test_frequency_shifts(draw, f):
    x = draw.array(ALL, draw.shape(1))
    f.agrees(x, **draw.options(axes=[draw.axis(x.ndim), draw.axis_tuple(x.ndim, 1)]))

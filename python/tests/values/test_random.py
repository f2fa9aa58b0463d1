"""Random numbers, against their definitions in docs/numerics.md. NumPy has no Philox 4x32."""

import math

import ml_dtypes
import numpy as np

from .calling import examples_of
from .comparing import assert_same, assert_within, fetched_as
from .dtypes import ALL, FLOATS, INTEGERS, cast, eps, extended, widened

LOW = 2**32 - 1
FAR = 2**63


def philox(key, counters, upper=0):
    """The four 32-bit words of each counter."""
    counters = np.asarray(counters, np.uint64)
    a, b, c, d = counters & LOW, counters >> 32, np.full_like(counters, upper), 0 * counters
    for turn in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        keys = (key + turn * 0x9E3779B9) & LOW, ((key >> 32) + turn * 0xBB67AE85) & LOW
        a, c = (second >> 32) ^ b ^ keys[0], (first >> 32) ^ d ^ keys[1]
        b, d = second & LOW, first & LOW
    return np.stack([a, b, c, d], axis=-1).astype(np.uint32)


def words(key, shape, dtype=np.uint64, start=0):
    count, each = math.prod(shape), 16 // np.dtype(dtype).itemsize
    counters = np.arange(count // each + 1, dtype=np.uint64) + start // each
    return philox(key, counters).view(dtype).ravel()[:count].reshape(shape)


def unit_floats(key, shape, dtype, start=0):
    digits = ml_dtypes.finfo(dtype).nmant + 1
    bits = words(key, shape, np.uint64 if dtype == np.float64 else np.uint32, start)
    return np.asarray((bits >> (8 * bits.itemsize - digits)) * 2.0**-digits)


def any_key(draw):
    return draw.integer(0, 2**64 - 1)


def test_the_model_gives_the_published_words():
    assert philox(0, [0]).tolist() == [[0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]]


@examples_of("random.fold_in")
def test_fold_in(draw, f):
    key, number = any_key(draw), any_key(draw)
    assert f(key, number) == philox(key, [number], 1).view(np.uint64)[0, 0]


@examples_of("random.split")
def test_split(draw, f):
    key, options = any_key(draw), draw.options(count=[0, 1, 5])
    expected = philox(key, range(options.get("count", 2)), 1).view(np.uint64)[:, 0]
    assert list(f(key, **options)) == expected.tolist()


@examples_of("random.uniform")
def test_uniform(draw, f):
    key, shape = any_key(draw), draw.shape()
    typed = draw.options(dtype=FLOATS)
    dtype = typed.get("dtype", np.dtype("float64"))
    units = unit_floats(key, shape, dtype)
    assert_same(f(key, shape, **typed), cast(units, dtype))

    low = draw.one_of(-3.0, 0.0, 100.0)
    high = low + draw.one_of(0.5, 7.0)
    actual = f(key, shape, low=low, high=high, **typed)
    # What would round up to `high` is the number below.
    assert_within(
        actual, dtype, low + extended(units) * (high - low), eps(dtype) * (abs(low) + high - low)
    )
    values = extended(fetched_as(actual, dtype, shape))
    assert np.all((low <= values) & (values < high))


@examples_of("random.normal")
def test_normal(draw, f):
    key, shape = any_key(draw), draw.shape(most=100_000)
    options = draw.options(dtype=FLOATS, loc=[-2.0, 100.0], scale=[0.25, 3.0, 0.0])
    dtype = options.get("dtype", np.dtype("float64"))
    loc, scale = options.get("loc", 0), options.get("scale", 1)
    u, v = (extended(unit_floats(key, shape, widened(dtype), start)) for start in (0, FAR))
    radius = scale * np.sqrt(-2 * np.log(1 - u))
    exact = loc + radius * np.cos(2 * np.acos(np.longdouble(-1)) * v)
    # 2π for the angle, 4 for the cosine, 2 for the root of the logarithm, and the roundings.
    assert_within(
        f(key, shape, **options), dtype, exact, eps(widened(dtype)) * (15 * radius + abs(loc))
    )


@examples_of("random.integers")
def test_integers(draw, f):
    key, shape = any_key(draw), draw.shape(most=70_000)
    typed = draw.options(dtype=INTEGERS)
    dtype = typed.get("dtype", np.dtype("int64"))
    limits = np.iinfo(dtype)
    low = draw.one_of(0, limits.min, draw.integer(limits.min, limits.max))
    high = draw.one_of(min(low + 6, limits.max + 1), draw.integer(low + 1, limits.max + 1))
    # The bounds have at most 64 bits.
    high = min(high, 2**64 - 1)
    low = min(low, high - 1)
    fractions = words(key, shape).ravel().astype(object) << 64
    if high - low >= 2**32:
        fractions += words(key, shape, start=FAR).ravel().astype(object)
    expected = (low + ((high - low) * fractions >> 128)).astype(dtype).reshape(shape)
    assert_same(f(key, low, high, shape, **typed), expected)


@examples_of("random.bernoulli")
def test_bernoulli(draw, f):
    key, shape = any_key(draw), draw.shape()
    p = draw.one_of(0.5, 0.0, 1.0, draw.rng.random())
    assert_same(f(key, p, shape), (words(key, shape) >> 1) < int(p * 2**63))
    each = draw.view(cast(draw.rng.random(shape), draw.dtype(FLOATS)))
    assert_same(f(key, each), unit_floats(key, shape, widened(each.dtype)) < extended(each.numpy))


@examples_of("random.permutation")
def test_permutation(draw, f):
    key, x = any_key(draw), draw.array(ALL, draw.shape(1))
    options = draw.options(axis=[draw.axis(x.ndim)])
    axis = options.get("axis", 0)
    order = np.argsort(words(key, (x.shape[axis],)), stable=True)
    assert_same(f(key, x.shape[axis]), order)
    assert_same(f(key, x, **options), np.take(x.numpy, order, axis))

"""Ways to fill an array. Each takes a NumPy generator, a dtype and a shape."""

import functools
import math

import ml_dtypes
import numpy as np

from .dtypes import BITS, COMPLEX, cast, from_parts, real_part


def part_by_part(fill):
    @functools.wraps(fill)
    def filled(rng, dtype, shape):
        if dtype == np.bool_:
            return np.asarray(rng.random(shape) < rng.choice([0.5, 0.5, 0.03, 0.97]))
        if dtype in COMPLEX:
            return from_parts(*(fill(rng, real_part(dtype), shape) for _ in range(2)))
        return fill(rng, dtype, shape)

    return filled


def mixed(rng, *arrays):
    return np.asarray(np.choose(rng.integers(len(arrays), size=arrays[0].shape), arrays))


def sprinkled(rng, values, extras):
    """With some of the extras here and there: none, about one, or many."""
    odds = rng.choice([0, 0, 1 / (values.size + 1), 0.3])
    others = cast(rng.choice(extras, values.shape), values.dtype)
    return np.where(rng.random(values.shape) < odds, others, values)


@functools.cache
def landmarks(dtype):
    if dtype in BITS:
        info = np.iinfo(dtype)
        near = [0, 1, -1, 2, -2, info.bits - 1, info.bits, 2**24 + 1, 2**53 + 1, 2**63 - 1, 2**63]
        ends = [info.min, info.min + 1, info.max - 1, info.max]
        return np.array([n for n in near + ends if info.min <= n <= info.max], dtype)
    info = ml_dtypes.finfo(dtype)
    limits = [float(n) for n in (info.smallest_subnormal, info.smallest_normal, info.max)]
    near_one = [1 - float(info.epsneg), 1, 1 + float(info.eps)]
    sizes = [0, 0.5, 1.5, 2, 2.5, 3, math.pi / 2, math.log(limits[2]), 2.0**31, 2.0**63, math.inf]
    sizes = np.array(sizes + limits + near_one)
    return cast(np.concatenate([sizes, -sizes, [np.nan]]), dtype)


@part_by_part
def whole(rng, dtype, shape):
    """Small whole numbers, with many ties. Their sums are exact."""
    return cast(rng.integers(0 if dtype.kind == "u" else -9, 10, shape), dtype)


@part_by_part
def moderate(rng, dtype, shape):
    """Finite, and far from overflow and underflow."""
    return whole(rng, dtype, shape) if dtype in BITS else cast(rng.normal(0, 3, shape), dtype)


@part_by_part
def anything(rng, dtype, shape):
    """Any bits, with many special and ordinary numbers among them."""
    bits = np.frombuffer(rng.bytes(math.prod(shape) * dtype.itemsize), dtype).reshape(shape)
    sources = [bits, np.asarray(rng.choice(landmarks(dtype), shape)), whole(rng, dtype, shape)]
    if dtype not in BITS:
        # Arithmetic on a signalling NaN is no concern of NumPy's or of Keel's.
        sources[0] = np.where(np.isnan(bits), cast(np.nan, dtype), bits)
        spread = rng.normal(0, 1, shape) * np.exp2(rng.integers(-12, 12, shape))
        sources += [cast(spread, dtype), cast(rng.uniform(-1, 1, shape), dtype)]
    return mixed(rng, *sources)


def tied(rng, dtype, shape):
    """A few values of any kind, many times each."""
    return np.asarray(rng.choice(anything(rng, dtype, (rng.integers(1, 12),)), shape))


@part_by_part
def edges(rng, dtype, shape):
    """Where an order is most often wrong: both zeros, NaN, and the ends of the range."""
    if dtype in BITS:
        return np.asarray(rng.choice(landmarks(dtype), shape))
    return cast(rng.choice([0.0, -0.0, 0.0, -0.0, 1, -1, np.inf, -np.inf, np.nan], shape), dtype)


def ordered(rng, dtype, shape):
    """For what compares elements: with ties or without, with NaN or without."""
    return [anything, tied, edges, edges, moderate, holed][rng.integers(6)](rng, dtype, shape)


def holed(rng, dtype, shape):
    """Moderate numbers, at times far from zero, among which some may not be finite."""
    if dtype in BITS:
        return [moderate, anything][rng.integers(2)](rng, dtype, shape)
    values = cast(moderate(rng, dtype, shape) + rng.choice([0.0, 0.0, 1000.0]), dtype)
    if dtype in COMPLEX:
        return sprinkled(rng, values, [complex(np.nan, np.nan)])
    return sprinkled(rng, values, [[np.nan], [np.nan, np.inf, -np.inf]][rng.integers(2)])


def factors(rng, dtype, shape):
    """No product of these overflows on the way, in any order, or wraps to zero."""
    if dtype in BITS:
        values = anything(rng, dtype, shape)
        return values if dtype == np.bool_ else sprinkled(rng, np.asarray(values | 1), [0, 2])
    sizes = np.exp(rng.normal(0, 1, shape) / math.sqrt(math.prod(shape) + 1))
    if dtype in COMPLEX:
        values = cast(sizes * np.exp(1j * rng.uniform(-4, 4, shape)), dtype)
        return sprinkled(rng, values, [complex(np.nan, np.nan)])
    return sprinkled(rng, cast(sizes * rng.choice([-1, 1], shape), dtype), [0, np.nan, np.inf])

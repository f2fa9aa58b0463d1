"""The `axis` and `keepdims` options of a reduction, and what they mean for an array."""

import math

import numpy as np


def reducing(draw, x):
    return draw.options(axis=[draw.axes(x.ndim)] * 3, keepdims=[True, False])


def reduced_axes(x, options):
    axis = options.get("axis")
    return sorted(a % x.ndim for a in (range(x.ndim) if axis is None else np.ravel(axis).tolist()))


def reduced_shape(x, options):
    return np.any(np.zeros(x.shape, bool), **options).shape


def count_of(x, options):
    """The elements that go into each result."""
    return math.prod(x.shape[axis] for axis in reduced_axes(x, options))


def as_rows(x, options):
    """With those elements along the last axis, in row-major order."""
    axes = reduced_axes(x, options)
    kept = [side for axis, side in enumerate(x.shape) if axis not in axes]
    return np.moveaxis(x, axes, range(len(kept), x.ndim)).reshape(*kept, count_of(x, options))

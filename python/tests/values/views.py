"""Ways to hold given values. Each works out the base that it needs, has `build` make a Keel array
of that, and returns a view of it."""

import numpy as np

import keel

from .elements import anything


def transposed(draw, values, build):
    order = draw.permutation(values.ndim)[::-1]
    return keel.permute_dims(build(values.transpose(order)), np.argsort(order).tolist())


def flipped(draw, values, build):
    axes = draw.axis_tuple(values.ndim, min(1, values.ndim))
    return keel.flip(build(np.asarray(np.flip(values, axes))), axis=axes)


def embedded(draw, values, build, steps):
    starts = [draw.integer(0, 3) for _ in steps]
    places = list(zip(starts, values.shape, steps, strict=True))
    part = tuple(slice(start, start + side * step, step) for start, side, step in places)
    base = np.resize(
        anything(draw.rng, values.dtype, (101,)),
        [start + side * step + 1 for start, side, step in places],
    )
    base[part] = values
    return build(base)[part]


def stepped(draw, values, build):
    steps = [1] * values.ndim
    if steps:
        steps[draw.axis(values.ndim)] = draw.integer(2, 3)
    return embedded(draw, values, build, steps)


def offset(draw, values, build):
    if values.ndim > 0 and draw.flag():
        return embedded(draw, values, build, [1] * values.ndim)
    before = anything(draw.rng, values.dtype, (draw.integer(1, 9),))
    flat = build(np.concatenate([before, values.ravel()]))
    return keel.reshape(flat[before.size :], values.shape)


def pending(draw, values, build):
    """Not yet computed, so that the function under test is fused with it."""
    mask = np.asarray(draw.rng.random(values.shape) < 0.5)
    other = anything(draw.rng, values.dtype, ())
    chosen, rest = np.where(mask, values, other), np.where(mask, other, values)
    return keel.where(keel.asarray(mask), build(chosen), keel.asarray(rest))


VIEWS = [transposed, flipped, stepped, offset, pending]

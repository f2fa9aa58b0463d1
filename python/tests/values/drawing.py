"""Draws the arguments of a call. Hypothesis picks dtypes, shapes, views and options, and so can
shrink them. The elements come from a seed that it picks, since it cannot draw large arrays."""

import math
import os
from dataclasses import dataclass

import numpy as np
from hypothesis import assume, note
from hypothesis import strategies as st

import keel

from .dtypes import ALL, BITS, COMPLEX, FLOATS, INEXACT, cast
from .elements import anything
from .views import VIEWS

SAMPLING = os.environ.get("KEEL_TEST_SAMPLE") == "1"


@dataclass(frozen=True)
class Twin:
    """The same values in both libraries."""

    numpy: np.ndarray
    keel: keel.Array

    @property
    def dtype(self):
        return self.numpy.dtype

    @property
    def shape(self):
        return self.numpy.shape

    @property
    def ndim(self):
        return self.numpy.ndim

    def __repr__(self):
        return np.array_repr(self.numpy)


class Draw:
    def __init__(self, data):
        self.draw = data.draw
        seed = self.integer(0, 2**32)
        # Hypothesis starts with the least example, which would waste much of a short run.
        assume(seed != 0)
        self.rng = np.random.default_rng(seed)

    def integer(self, low, high):
        return self.draw(st.integers(low, high))

    def one_of(self, *choices):
        return choices[self.integer(0, len(choices) - 1)]

    def flag(self):
        return self.one_of(False, True)

    def options(self, **choices):
        """Some of these keywords, each with one of its values. The rest keep their defaults."""
        places = {name: self.integer(0, len(values)) for name, values in choices.items()}
        return {name: choices[name][place - 1] for name, place in places.items() if place > 0}

    def permutation(self, count):
        return tuple(self.draw(st.permutations(range(count))))

    def dtype(self, dtypes=ALL):
        """Floats have the most code of their own, and would be outnumbered by the integers."""
        groups = [[d for d in group if d in dtypes] for group in (FLOATS, BITS, FLOATS, COMPLEX)]
        return self.one_of(*self.one_of(*filter(None, groups)))

    def partner(self, dtype, dtypes=ALL):
        return self.dtype(dtypes) if self.flag() or dtype not in dtypes else dtype

    def length(self, least=0, most=300):
        """Mostly short, and at times long enough for several vectors or tiles."""
        if self.integer(0, 3) == 3 and not SAMPLING:
            return self.integer(least, max(least, most))
        return max(least, min(most, self.one_of(1, 2, 3, 4, 5, 2, 3, 7, 8, 9, 17, 0)))

    def shape(self, min_ndim=0, max_ndim=4, *, least=0, most=400_000):
        """No side is below `least`. One shape in 16 has up to about `most` elements, which is
        enough for several threads."""
        ndim = self.one_of(*(n for n in (0, 1, 1, 2, 2, 2, 3, 3, 4) if min_ndim <= n <= max_ndim))
        sides = [max(least, self.one_of(*range(1, 6), *range(1, 8), 0)) for _ in range(ndim)]
        scale = self.integer(0, 15)
        if SAMPLING:
            return tuple(min(side, max(least, 7 - ndim)) for side in sides)
        if ndim == 0 or scale < 9 or 0 in sides:
            return tuple(sides)
        size = most // self.integer(1, 8) if scale == 15 else min(most, self.integer(30, 3000))
        growing = self.permutation(ndim)[: self.integer(1, 2)]
        growth = max(1, size / math.prod(sides)) ** (1 / len(growing))
        return tuple(
            round(side * growth) + self.integer(0, 2) if axis in growing else side
            for axis, side in enumerate(sides)
        )

    def shape_within(self, shape):
        """One that broadcasts to this one."""
        if not self.flag():
            return tuple(shape)
        kept = shape[self.integer(0, len(shape)) :]
        return tuple(self.one_of(side, side, 1) for side in kept)

    def axis(self, ndim):
        return self.one_of(*range(ndim), *range(-ndim, 0))

    def axis_tuple(self, ndim, least=0):
        axes = self.permutation(ndim)[: self.integer(least, ndim)]
        return tuple(self.one_of(axis, axis - ndim) for axis in axes)

    def axes(self, ndim):
        """None, one axis, or a tuple of them."""
        form = self.one_of(None, int, int, tuple, tuple)
        if form is int and ndim > 0:
            return self.axis(ndim)
        return self.axis_tuple(ndim) if form is tuple else None

    def view(self, values):
        """A Keel array with these values, behind up to two views or pending functions."""
        values = np.asarray(values)
        views = [self.one_of(*VIEWS) for _ in range(self.one_of(0, 1, 1, 2))]
        note(f"{values.dtype}{list(values.shape)} as {[view.__name__ for view in views]}")

        def build(wanted, views):
            if not views:
                return keel.asarray(np.array(wanted, order="C"))
            return views[0](self, wanted, lambda base: build(base, views[1:]))

        return Twin(values, build(values, views))

    def array(self, dtypes=ALL, shape=None, elements=anything):
        """Takes a dtype, or a list to choose from."""
        dtype = self.dtype(dtypes) if isinstance(dtypes, list) else np.dtype(dtypes)
        shape = self.shape() if shape is None else tuple(shape)
        if self.integer(0, 7) < 7:
            return self.view(elements(self.rng, dtype, shape))
        base = self.view(elements(self.rng, dtype, self.shape_within(shape)))
        note(f"broadcast to {shape}")
        return Twin(np.broadcast_to(base.numpy, shape).copy(), keel.broadcast_to(base.keel, shape))

    def number(self, dtype, elements=anything):
        """A Python number that the dtype holds."""
        value = elements(self.rng, dtype, ())
        return (cast(value, np.float64) if dtype in FLOATS else value).item()

    def operands(self, dtypes=ALL, count=2, elements=anything, *, numbers=True):
        """Arrays that broadcast together. All but one may be Python numbers instead."""
        first = self.array(dtypes, elements=elements)
        operands = [first]
        for _ in range(count - 1):
            dtype = self.partner(first.dtype, dtypes)
            if numbers and self.integer(0, 3) == 3:
                operands.append(self.number(dtype, elements))
            else:
                operands.append(self.array(dtype, self.shape_within(first.shape), elements))
        return [operands[place] for place in self.permutation(count)]

    def indices(self, length, shape):
        """Positions along an axis, from either end, in any dtype that holds them."""
        dtype = self.one_of(*(d for d in BITS if d != np.bool_ and np.iinfo(d).max >= length))
        low = 0 if dtype.kind == "u" else -length
        assume(length > 0 or math.prod(shape) == 0)
        return self.view(self.rng.integers(low, max(length, 1), shape).astype(dtype))

    def wider(self, dtype):
        """A dtype of the same kind or a higher one, for a `dtype` option."""
        if dtype in COMPLEX:
            return self.dtype(COMPLEX)
        return self.dtype(INEXACT if dtype in FLOATS else [d for d in ALL if d != np.bool_])

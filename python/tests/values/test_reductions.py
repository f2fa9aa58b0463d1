"""Reductions and running totals. Sums and products are compared with NumPy's in long double."""

import math

import numpy as np

from .calling import examples_of, for_numpy, on_numpy, or_refused
from .comparing import assert_same, assert_within, fetched
from .dtypes import (
    ALL,
    BITS,
    COMPLEX,
    FLOATS,
    HALVES,
    REAL,
    cast,
    eps,
    extended,
    inexact,
    real_part,
    widened,
)
from .elements import factors, holed, moderate, ordered
from .reducing import as_rows, count_of, reduced_shape, reducing


def sum_error(count, dtype):
    """Relative to the sum of sizes: half an eps for each level of a balanced tree."""
    return math.ceil(math.log2(max(count, 1))) * eps(widened(dtype)) / 2


def product_error(count, dtype):
    """Each product is rounded, and a complex one is within √5 roundings."""
    return count * eps(widened(dtype)) / 2 * (math.sqrt(5) if dtype.kind == "c" else 1)


def sizes(values):
    return np.where(np.isfinite(values), np.abs(values), 0)


def signs(rng, dtype, shape):
    return cast(rng.choice([1] if dtype.kind in "bu" else [1, -1], shape), dtype)


def terms(draw, is_sum, min_ndim=0):
    """An array, perhaps a `dtype` option, and the result's dtype."""
    given = draw.dtype()
    typed = {"dtype": draw.wider(given)} if draw.integer(0, 2) == 2 else {}
    dtype = typed.get("dtype", on_numpy(np.sum, np.zeros(1, given)).dtype)
    becomes_inexact = given in BITS and dtype not in BITS
    if is_sum:
        x = draw.array(given, draw.shape(min_ndim), moderate if becomes_inexact else holed)
        return x, typed, dtype
    # Where a product overflows, or meets an infinity among complex numbers, the order matters.
    elements = signs if becomes_inexact or (given in FLOATS and dtype in COMPLEX) else factors
    shape = draw.shape(min_ndim, most=100_000)
    if math.prod(shape) <= 16:
        return draw.array(given, shape, elements), typed, dtype
    # Not broadcast, which would raise a factor to a high power.
    return draw.view(elements(draw.rng, given, shape)), typed, dtype


@examples_of("sum nansum prod nanprod")
def test_sums_and_products(draw, f):
    is_sum = f.name.endswith("sum")
    x, typed, dtype = terms(draw, is_sum)
    options = reducing(draw, x)
    if dtype in BITS:
        f.agrees(x, **options, **typed)
        return
    values = extended(cast(x.numpy, dtype))
    exact = f.namesake(values, **options)
    if is_sum:
        bound = sum_error(count_of(x, options), dtype) * np.sum(sizes(values), **options)
    else:
        bound = product_error(count_of(x, options), dtype) * sizes(exact)
    assert_within(f(x, **options, **typed), dtype, exact, bound)


@examples_of("cumulative_sum cumulative_prod")
def test_running_totals(draw, f):
    is_sum = f.name.endswith("sum")
    x, typed, dtype = terms(draw, is_sum, 1)
    options = draw.options(include_initial=[True, False])
    if x.ndim > 1 or draw.flag():
        options["axis"] = draw.axis(x.ndim)
    count = x.shape[options.get("axis", 0)]
    # The first run of 16 is in NumPy's order. NumPy rounds halves at each step.
    is_in_order = count <= 16 and dtype not in HALVES and (is_sum or dtype in REAL)
    if dtype in BITS or is_in_order:
        f.agrees(x, **options, **typed)
        return
    values = extended(cast(x.numpy, dtype))
    exact = f.namesake(values, **options)
    if is_sum:
        # Each level of runs stands for four of a tree, and has 16 additions.
        bound = 4 * sum_error(16 * count, dtype) * f.namesake(sizes(values), **options)
    else:
        bound = product_error(count, dtype) * sizes(exact)
    assert_within(f(x, **options, **typed), dtype, exact, bound)


@examples_of("mean nanmean")
def test_means(draw, f):
    x = draw.array(elements=holed)
    options = reducing(draw, x)
    dtype = inexact(x.dtype)
    values = extended(cast(x.numpy, dtype))
    size = f.namesake(np.where(np.isinf(values), 0, np.abs(values)), **options)
    bound = (sum_error(count_of(x, options), dtype) + eps(widened(dtype))) * sizes(size)
    assert_within(f(x, **options), dtype, f.namesake(values, **options), bound)


@examples_of("var std nanvar nanstd")
def test_spreads(draw, f):
    x = draw.array(elements=holed)
    options = reducing(draw, x)
    corrected = draw.options(correction=[1, 0, 2.5])
    correction = corrected.get("correction", 0)
    dtype = inexact(x.dtype)
    values = extended(cast(x.numpy, dtype))
    skips = f.name.startswith("nan")
    count = np.sum(~np.isnan(values) | (not skips), **options)
    variance = (np.nanvar if skips else np.var)(values, **options, **corrected).real
    # Without a degree of freedom the standard asks for NaN, where NumPy may give inf.
    variance = np.where(count > correction, variance, np.nan)

    # In two passes, the error of the mean comes in only as its square.
    error = sum_error(count_of(x, options), dtype) + 4 * eps(widened(dtype))
    mean_error = error * np.sum(sizes(values), **options) / count
    bound = error * variance + mean_error**2 * count / (count - correction)
    if f.name.endswith("std"):
        bound = np.sqrt(variance + bound) * (1 + eps(widened(dtype))) - np.sqrt(variance)
    exact = np.sqrt(variance) if f.name.endswith("std") else variance
    assert_within(f(x, **options, **corrected), real_part(dtype), exact, bound)


@examples_of("logsumexp")
def test_logsumexp(draw, f):
    x = draw.array(REAL, elements=holed)
    options = reducing(draw, x)
    dtype = inexact(x.dtype)
    values = extended(cast(x.numpy, dtype))
    exact = np.logaddexp.reduce(values, **({"axis": None} | options))
    # The relative error of the sum is the absolute one of its logarithm, which is at most log n.
    count = count_of(x, options)
    bound = sum_error(count, dtype) + eps(widened(dtype)) * (4 + 5 * np.log1p(count) + sizes(exact))
    assert_within(f(x, **options), dtype, exact, bound)


@examples_of("min max nanmin nanmax")
def test_extremes(draw, f):
    x = draw.array(REAL, elements=ordered)
    options = reducing(draw, x)
    expected = or_refused(lambda: f.numpy(x, **options), lambda: f(x, **options))
    # Which zero is the greater is open, in the standard and in NumPy.
    assert_same(f(x, **options), expected, signed_zeros=False)


@examples_of("argmin argmax nanargmin nanargmax")
def test_places_of_extremes(draw, f):
    x = draw.array(REAL, elements=ordered)
    options = reducing(draw, x)
    # NumPy takes one axis. Several count as one, in row-major order.
    rows = as_rows(cast(x.numpy, widened(x.dtype)), options)
    places = or_refused(lambda: f.namesake(rows, axis=-1), lambda: fetched(f(x, **options)))
    if f.name.startswith("nan"):
        # NumPy puts an infinity for each NaN, and may then point at that.
        extreme = getattr(np, f.name.replace("arg", ""))(rows, axis=-1, keepdims=True)
        places = np.argmax(rows == extreme, axis=-1)
    assert_same(f(x, **options), np.reshape(places, reduced_shape(x, options)))


@examples_of("any all count_nonzero")
def test_truths(draw, f):
    share = draw.one_of(0, 0.5, 0.99)

    def partly_zero(rng, dtype, shape):
        return np.where(rng.random(shape) < share, np.zeros((), dtype), ordered(rng, dtype, shape))

    x = draw.array(elements=partly_zero)
    f.agrees(x, **reducing(draw, x))


def slab(values, shape, axis):
    """A 0-d array stands for one slice along the axis."""
    sides = list(shape)
    sides[axis] = 1
    return values if values.ndim > 0 else np.broadcast_to(values, sides)


@examples_of("diff")
def test_diff(draw, f):
    x = draw.array(ALL, draw.shape(1))
    axis = draw.axis(x.ndim)

    def extension():
        shape = list(x.shape)
        shape[axis] = draw.integer(0, 3)
        return draw.array(x.dtype, draw.one_of(shape, ()))

    options = draw.options(n=[1, 2, 3, 0], prepend=[extension()], append=[extension()])
    # ml_dtypes rounds after each difference, as Keel does.
    expected = np.diff(x.numpy, axis=axis, **for_numpy(options))
    if options.get("n") == 0:
        # The standard joins the extensions even so. NumPy does not.
        pieces = for_numpy([options.get("prepend"), x, options.get("append")])
        expected = np.concat(
            [slab(piece, x.shape, axis) for piece in pieces if piece is not None], axis
        )
    assert_same(f(x, axis=axis, **options), expected)

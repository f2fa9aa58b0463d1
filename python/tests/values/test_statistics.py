"""Quantiles, histograms and covariance."""

import functools

import numpy as np

from .calling import examples_of, on_numpy
from .comparing import assert_same, assert_within
from .dtypes import ALL, BITS, REAL, cast, eps, extended, inexact, real_part, widened
from .elements import anything, holed, moderate, sprinkled, whole
from .reducing import as_rows, count_of, reduced_shape, reducing


def ranked(rng, dtype, shape):
    """No infinities, next to which NumPy's quantiles are NaN."""
    values = [moderate, whole][rng.integers(2)](rng, dtype, shape)
    return values if dtype in BITS else sprinkled(rng, values, [np.nan])


def by_rows(function, values, options, leading=()):
    """Of no elements it is NaN, where NumPy may raise an error."""
    shape = leading + reduced_shape(values, options)
    if values.size == 0:
        return np.full(shape, np.nan)
    return np.reshape(function(as_rows(values, options), axis=-1), shape)


@examples_of("median nanmedian")
def test_medians(draw, f):
    x = draw.array(REAL, draw.shape(most=70_000), holed)
    options = reducing(draw, x)
    dtype = inexact(x.dtype)
    expected = by_rows(f.namesake, cast(x.numpy, widened(dtype)), options)
    assert_same(f(x, **options), cast(expected, dtype), signed_zeros=False)


@examples_of("quantile nanquantile")
def test_quantiles(draw, f):
    # NumPy's nanquantile loops over the rows in Python.
    x = draw.array(REAL, draw.shape(most=70_000 if f.name == "quantile" else 1000), ranked)
    options = reducing(draw, x)
    # Eighths often fall on an element, or halfway between two.
    q = draw.one_of(
        np.array(draw.rng.random()), np.array(0.5), draw.rng.random(3), np.arange(9) / 8
    )
    values = cast(x.numpy, np.float64)
    # Floats keep their dtype. With a list for q, NumPy's become float64.
    dtype = inexact(x.dtype)
    for name in (draw.one_of(None, "linear"), "midpoint", "lower", "higher", "nearest"):
        method = {"method": name} if name else {}
        exact = by_rows(functools.partial(f.namesake, q=q, **method), values, options, q.shape)
        actual = f(x, q.tolist(), **options, **method)
        if name in ("lower", "higher", "nearest"):
            expected = cast(exact, x.dtype if count_of(x, options) > 0 else dtype)
            assert_same(actual, expected, signed_zeros=False)
        else:
            # The gap, its weight, their product and the sum are each rounded.
            bound = 4 * eps(widened(dtype)) * np.max(np.nan_to_num(np.abs(values)), initial=0)
            assert_within(actual, dtype, exact, bound)


def weights_for(draw, x):
    """Whole numbers, whose sums are exact in any order, and the dtype that `sum` gives them."""
    weights = draw.array(ALL, x.shape, whole)
    return weights, on_numpy(np.sum, weights).dtype


def weighted(count, weights, dtype):
    values = cast(weights.numpy, np.complex128)
    totals = count(values.real) + 1j * count(values.imag)
    return cast(totals if dtype.kind == "c" else totals.real, dtype)


@examples_of("bincount")
def test_bincount(draw, f):
    dtype = draw.dtype(BITS)
    end = draw.one_of(2, 5, 100)
    x = draw.view(draw.rng.integers(0, end, draw.shape(1, 1)).astype(dtype))
    places = x.numpy.astype(np.int64)
    options = draw.options(minlength=[3, 120])
    if draw.flag():
        assert_same(f(x, **options), np.bincount(places, **options))
        return
    # The dtype is that of the weights' sum, where NumPy's is float64.
    weights, dtype = weights_for(draw, x)
    expected = weighted(lambda w: np.bincount(places, w, **options), weights, dtype)
    assert_same(f(x, weights=weights, **options), expected, signed_zeros=False)


@examples_of("histogram")
def test_histogram(draw, f):
    options = draw.options(bins=[1, 4, 7, 100], range=[(-4, 4), (0.1, 2.7)])
    # Without a range, the elements must be finite.
    elements = draw.one_of(moderate, whole, anything if "range" in options else moderate)
    x = draw.array(REAL, elements=elements)
    values = cast(x.numpy, np.float64)
    if draw.integer(0, 2) == 2:
        dtype = draw.one_of(np.float64, np.float32, np.int64)
        edges = np.sort(draw.rng.normal(0, 3, draw.integer(2, 9)).astype(dtype))
        options = {"bins": draw.view(edges)}
    else:
        edges = np.histogram_bin_edges(values, **options).astype(widened(inexact(x.dtype)))

    def count(weights=None, density=False):
        return np.histogram(values, edges, weights=weights, density=density)[0]

    form = draw.one_of("counts", "weights", "density")
    if form == "counts":
        result = f(x, **options)
        assert_same(result.counts, count())
    elif form == "weights":
        weights, dtype = weights_for(draw, x)
        result = f(x, weights=weights, **options)
        assert_same(result.counts, weighted(count, weights, dtype), signed_zeros=False)
    else:
        result = f(x, density=True, **options)
        assert_same(result.counts, count(density=True))
    assert_same(result.edges, edges)


@examples_of("cov")
def test_cov(draw, f):
    rowvar = draw.options(rowvar=[True, False])
    corrected = draw.options(correction=[0, 1, 2])
    correction = corrected.get("correction", 1)
    shape = (draw.length(2, 60), draw.length(3, 2000))[draw.one_of(0, 0, 1) :]
    x = draw.array(ALL, shape if rowvar.get("rowvar", True) else shape[::-1], moderate)
    # The dtype is that of the floats, where NumPy's is float64.
    dtype = inexact(x.dtype)
    values = extended(x.numpy)
    exact = np.cov(values, ddof=correction, **rowvar)
    # The error of a dot product of deviations, which are no longer than the variables.
    count = shape[-1]
    squares = np.max(np.sum(np.abs(values if rowvar.get("rowvar", True) else values.T) ** 2, -1))
    bound = (count + 8) * eps(widened(dtype)) * squares / (count - correction)
    if x.ndim == 1:
        # One variable has a variance, which is real.
        dtype, exact = real_part(dtype), exact.real
    assert_within(f(x, **rowvar, **corrected), dtype, exact, bound)

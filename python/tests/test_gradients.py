"""Gradients from Python: trees, errors, and every function that has a rule."""

from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose

import keel

X = np.random.default_rng(0).uniform(0.2, 1.8, (3, 4))


class Pair(NamedTuple):
    first: object
    second: object


def test_a_gradient_is_a_tree_like_the_first_argument():
    def loss(tree, power, *, scale):
        return scale * keel.sum(tree["a"][0] ** power) * tree["b"].second

    tree = {"a": [np.array([1.0, 2.0])], "b": Pair(keel.ones(1), 3.0)}
    value, slopes = keel.value_and_grad(loss)(tree, 2, scale=2)
    assert value == 30
    assert slopes["a"][0].tolist() == [12, 24]
    assert (slopes["b"].first.tolist(), slopes["b"].second.tolist()) == ([0], 10)
    assert keel.grad(loss).__name__ == "loss"


def test_a_function_may_write_to_its_argument_without_changing_the_callers():
    def loss(x):
        x[0] *= x[1]
        x += keel.stop_gradient(x)
        return x.sum()

    x = keel.asarray([2.0, 3.0])
    assert keel.grad(loss)(x).tolist() == [3, 3]
    assert x.tolist() == [2, 3]


def test_a_pullback_matches_cotangents_by_their_keys():
    _, pullback = keel.vjp(lambda x: {"once": x, "twice": 2 * x}, 1.0)
    assert pullback({"twice": 1.0, "once": 10.0}) == 12
    with pytest.raises(ValueError, match="keys"):
        pullback({"once": 1.0})


def test_none_stays_none_and_other_results_leave_through_a_variable():
    seen = {}

    def loss(layer):
        seen["y"] = keel.nn.linear(keel.ones(1), *layer)[0]
        return seen["y"] ** 2

    weight, bias = keel.grad(loss)((keel.full((1, 1), 3.0), None))
    assert (weight.tolist(), bias) == ([[6]], None)
    assert keel.nn.leaky_relu(-1.0, negative_slope=seen["y"]) == -3


def test_gradients_nest():
    assert_allclose(keel.grad(keel.grad(keel.sin))(1.0), -np.sin(1.0))


@pytest.mark.parametrize(
    ("function", "x", "error", "words"),
    [
        (lambda x: x, 1, TypeError, "grad: input 0 is int64"),
        (float, 1.0, TypeError, "must give Keel's arrays, not float"),
        (lambda x: (x, x), 1.0, TypeError, "one array, not a tuple"),
        (lambda x: x, X, ValueError, r"single number, not shape \(3, 4\)"),
        (keel.linalg.det, X[:, :3], NotImplementedError, "det has no gradient rule"),
        (lambda s: keel.nn.elu(-1.0, alpha=s), 1.0, NotImplementedError, "elu: an array was given"),
        (
            lambda s: keel.pad(X, 1, constant_values=s).sum(),
            1.0,
            NotImplementedError,
            "pad: an array",
        ),
        (lambda q: keel.quantile(X, q), 0.5, NotImplementedError, "quantile: an array"),
        (lambda q: keel.quantile(X, q).sum(), [0.5], NotImplementedError, "quantile: an array"),
        (lambda q: keel.quantile(X, q).sum(), X[0] / 2, NotImplementedError, "quantile: an array"),
        (lambda x: 1 / 0, 1.0, ZeroDivisionError, "division"),
    ],
)
def test_errors_say_why(function, x, error, words):
    with pytest.raises(error, match=words):
        keel.grad(function)(x)


@pytest.mark.parametrize(
    "formula",
    [
        *("asarray([x[0], x[1]])", "asarray([x[0, 0], 1.0])", "asarray(x, copy=True)"),
        *("full((2,), x[0, 0])", "full_like(x, x[0, 0])", "x.astype(float64).copy()"),
        *("clip(x, 0.5, 1.5)", "nan_to_num(x)", "x ** 0.5", "x ** -1", "real(x)", "conj(x)"),
        *("nansum(x)", "nanprod(x, axis=0)", "nanmean(x)", "nanstd(x, axis=1)", "nanmax(x)"),
        *("median(x, axis=1)", "nanmedian(x)", "quantile(x, [0.3, 0.6])", "cov(x)", "diff(x)"),
        *("tril(x)", "triu(x)", "diag(x[0])", "meshgrid(x[0], x[1])[1]", "roll(x, 1)"),
        *("repeat(x, 2, axis=0)", "repeat(x[0], [1, 0, 2, 1])", "pad(x, 2, mode='wrap')"),
        *("stack(unstack(x), axis=1)", "split(x, 2, axis=1)[1]", "unique_values(x)"),
        *("unique_all(x).values", "sort(x, descending=True)", "take(x, [0, 0, 5])"),
        *(
            "take_along_axis(x, argsort(x))",
            "(lambda y: put_along_axis(y, argsort(x)[:, :1], x[:, :1]) or y)(+x)",
        ),
        *("bincount([0, 2, 0, 1], weights=x[0])", "histogram(X, 3, weights=x).counts"),
        *("dot(x, x.T)", "vecdot(x, x)", "tensordot(x, x)", "linalg.outer(x[0], x[1])"),
        *("linalg.cross(x[0, :3], x[1, :3])", "linalg.trace(x)", "linalg.vector_norm(x)"),
        *("linalg.vector_norm(x, ord=3)", "linalg.vector_norm(x, ord=inf, axis=0)"),
        *("linalg.matrix_norm(x, ord=1)", "linalg.matrix_power(x[:, :3], -2)", "fft.fftshift(x)"),
    ],
)
def test_a_gradient_matches_finite_differences(formula):
    def function(x):
        return eval(formula, {**vars(keel), "x": keel.asarray(x), "X": X})

    value, pullback = keel.vjp(function, X)
    weights = np.random.default_rng(1).standard_normal(value.shape)
    steps = 1e-6 * np.eye(X.size).reshape(-1, *X.shape)
    slopes = [np.sum(weights * np.asarray(function(X + h) - function(X - h))) / 2e-6 for h in steps]
    assert_allclose(np.ravel(pullback(weights)), slopes, rtol=1e-5, atol=1e-7)

"""The right result of each program: plain NumPy, on inputs that were widened to float64."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy.special import erf

from . import formulas, models
from .formulas import Array


def rsqrt(x: Array) -> Array:
    return 1 / np.sqrt(x)


def topk(x: Array, k: int) -> tuple[Array, Array]:
    indices = np.argsort(-x)[..., :k]
    return np.take_along_axis(x, indices, -1), indices


def matmul(a: Array, b: Array, transpose_a: int, transpose_b: int) -> Array:
    return (a.T if transpose_a else a) @ (b.T if transpose_b else b)


def kmeans(points: Array, clusters: int, steps: int) -> Array:
    centres = points[:clusters]
    for _ in range(steps):
        labels = np.argmin((centres * centres).sum(1) - 2 * (points @ centres.T), 1)
        centres = np.stack([points[labels == k].mean(0) for k in range(clusters)])
    return centres


def monte_carlo(paths: int, steps: int) -> Array:
    """The price to which every simulation tends, whatever its random numbers."""
    return formulas.black_scholes(np, erf, formulas.SPOT, formulas.STRIKE, 1.0)


def heat(u: Array, steps: int) -> Array:
    for _ in range(steps):
        u[1:-1, 1:-1] += formulas.heat_change(u)
    return u


def conjugate_gradients(b: Array, steps: int) -> Array:
    x, residual, direction = np.zeros_like(b), b, b
    for _ in range(steps):
        norm = np.vdot(residual, residual)
        if norm <= formulas.CONVERGED * np.vdot(b, b):
            break
        image = 4 * direction - formulas.neighbours(np.pad(direction, 1))
        length = norm / np.vdot(direction, image)
        x = x + length * direction
        residual = residual - length * image
        direction = residual + np.vdot(residual, residual) / norm * direction
    return x


def slice_updates(a: Array, steps: int) -> Array:
    for step in range(steps):
        row = 1 + step % (len(a) - 1)
        a[row] = 0.5 * (a[row] + a[row - 1])
    return a


REFERENCES: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "arithmetic": formulas.arithmetic,
    "gelu": partial(formulas.gelu, np),
    "black_scholes": partial(formulas.black_scholes, np, erf),
    "horner": formulas.horner,
    "stencil": formulas.stencil,
    "softmax": partial(formulas.softmax, np),
    "layer_norm": partial(formulas.layer_norm, np, rsqrt),
    "sum": np.sum,
    "argmax": partial(np.argmax, axis=1),
    "variance": partial(np.var, axis=1),
    "transpose": np.transpose,
    "cumulative_sum": np.cumsum,
    "gather": np.take,
    "scatter_add": lambda values, indices, bins: np.bincount(indices, values, bins),
    "sort": np.sort,
    "argsort": np.argsort,
    "topk": topk,
    "matmul": matmul,
    "fft": np.fft.fft,
    "rfft": np.fft.rfft,
    "solve": np.linalg.solve,
    "cholesky": np.linalg.cholesky,
    "eigh": np.linalg.eigh,
    "svd": np.linalg.svd,
    "kmeans": kmeans,
    "monte_carlo": monte_carlo,
    "heat": heat,
    "conjugate_gradients": conjugate_gradients,
    "nbody": partial(formulas.nbody_by_coordinates, np, rsqrt),
    "slice_updates": slice_updates,
    "gpt2": lambda *arrays, **numbers: models.gpt2(models.named(arrays, numbers), arrays[-1])[-1],
    "resnet": lambda *arrays, **numbers: models.resnet(models.named(arrays, numbers), arrays[-1]),
    "train_epoch": models.train_epoch,
}


def reference(program: str, inputs: Sequence[Array], parameters: dict[str, int]) -> list[Array]:
    wide = [
        x.astype(x.dtype if x.dtype.kind in "iu" else np.result_type(x, np.float64)) for x in inputs
    ]
    results = REFERENCES[program](*wide, **parameters)
    return [np.asarray(x) for x in (results if isinstance(results, tuple) else [results])]


def monte_carlo_tolerance(paths: int) -> float:
    """Five standard errors, as a share of the price. A payoff deviates by twice the price."""
    return 5 * 2 / math.sqrt(paths)

"""Keel through Python. keel_worker.cpp has the same programs, and the models of examples/."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import keel
from keel import Array

from .. import formulas
from .serve import Forms, Library, Program, Run, serve


def evaluated(function: Callable[..., Any]) -> Callable[..., Run]:
    """A program that builds the function's expression and evaluates it, anew in every run."""

    def prepare(*arrays: Array, **parameters: int) -> Run:
        build = partial(function, *arrays, **parameters)

        def run() -> Any:
            results = build()
            keel.eval(results)
            return results

        return run

    return prepare


def either(**functions: Callable[..., Any]) -> Program:
    def prepare(*arrays: Array, **parameters: int) -> Forms:
        return {name: evaluated(each)(*arrays, **parameters) for name, each in functions.items()}

    return prepare


def horner(x: Array) -> Array:
    value = keel.fma(x, *formulas.COEFFICIENTS[:2])
    for coefficient in formulas.COEFFICIENTS[2:]:
        value = keel.fma(value, x, coefficient)
    return value


def scatter_add(values: Array, indices: Array, bins: int) -> Array:
    totals = keel.zeros(bins, dtype=values.dtype)
    totals.scatter[indices].add(values)
    return totals


def matmul(a: Array, b: Array, transpose_a: int, transpose_b: int) -> Array:
    return (a.T if transpose_a else a) @ (b.T if transpose_b else b)


def nearest_by_broadcasting(points: Array, centres: Array) -> Array:
    return keel.argmin(keel.sum(keel.square(points[:, None] - centres), axis=-1), axis=1)


def nearest_by_matmul(points: Array, centres: Array) -> Array:
    return keel.argmin(keel.sum(centres * centres, axis=1) - 2 * (points @ centres.T), axis=1)


def kmeans(
    nearest: Callable[[Array, Array], Array], points: Array, clusters: int, steps: int
) -> Array:
    centres = points[:clusters]
    for _ in range(steps):
        members = (keel.arange(clusters)[:, None] == nearest(points, centres)).astype(points.dtype)
        centres = members @ points / keel.sum(members, axis=1, keepdims=True)
    return centres


def monte_carlo(paths: int, steps: int) -> Array:
    drift, spread = formulas.price_step(steps)
    price = keel.full(paths, formulas.SPOT, dtype=keel.float32)
    for key in keel.random.split(0, steps):
        price *= keel.exp(drift + spread * keel.random.normal(key, paths, dtype=keel.float32))
    return math.exp(-formulas.RATE) * keel.mean(keel.maximum(price - formulas.STRIKE, 0))


def heat(start: Array, steps: int) -> Array:
    u = start.copy()
    for _ in range(steps):
        u[1:-1, 1:-1] += formulas.heat_change(u)
    return u


def conjugate_gradients(b: Array, steps: int) -> Array:
    x, residual, direction = keel.zeros_like(b), b.copy(), b
    norm = keel.sum(b * b)
    goal = formulas.CONVERGED * norm
    for _ in range(steps):
        if norm <= goal:
            break
        image = 4 * direction - formulas.neighbours(keel.pad(direction, 1))
        length = norm / keel.sum(direction * image)
        x += length * direction
        residual -= length * image
        previous, norm = norm, keel.sum(residual * residual)
        direction = residual + norm / previous * direction
    return x


def slice_updates(start: Array, steps: int) -> Array:
    a, rows = start.copy(), start.shape[0]
    for step in range(steps):
        row = 1 + step % (rows - 1)
        a[row] = 0.5 * (a[row] + a[row - 1])
    return a


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "add": Array.__add__,
    "arithmetic": formulas.arithmetic,
    "gelu": partial(formulas.gelu, keel),
    "black_scholes": partial(formulas.black_scholes, keel, keel.erf),
    "horner": horner,
    "stencil": formulas.stencil,
    "softmax": partial(formulas.softmax, keel),
    "layer_norm": partial(formulas.layer_norm, keel, keel.rsqrt),
    "sum": keel.sum,
    "argmax": partial(keel.argmax, axis=1),
    "variance": partial(keel.var, axis=1),
    # A transpose alone is a view. Flattening it has to move the elements.
    "transpose": lambda x: x.T.ravel(),
    "cumulative_sum": keel.cumulative_sum,
    "gather": keel.take,
    "scatter_add": scatter_add,
    "sort": keel.sort,
    "argsort": keel.argsort,
    "topk": lambda x, k: keel.top_k(x, k),
    "matmul": matmul,
    "fft": keel.fft.fft,
    "rfft": keel.fft.rfft,
    "solve": keel.linalg.solve,
    "cholesky": keel.linalg.cholesky,
    "eigh": keel.linalg.eigh,
    "svd": keel.linalg.svd,
    "monte_carlo": monte_carlo,
    "heat": heat,
    "conjugate_gradients": conjugate_gradients,
    "slice_updates": slice_updates,
}
PROGRAMS: dict[str, Program] = {
    **{name: evaluated(function) for name, function in FUNCTIONS.items()},
    "kmeans": either(
        broadcasting=partial(kmeans, nearest_by_broadcasting),
        matmul=partial(kmeans, nearest_by_matmul),
    ),
    "nbody": either(
        coordinates=partial(formulas.nbody_by_coordinates, keel, keel.rsqrt),
        vectors=partial(formulas.nbody_by_vectors, keel.rsqrt),
    ),
}


def open_library(threads: int) -> Library:
    session = keel.Session("cpu", threads=threads)
    keel.set_default_device(session)
    version = f"{keel.__version__}, {session.info.isa}"
    return Library(version, PROGRAMS, keel.asarray, session.release_cached_memory)


if __name__ == "__main__":
    serve(open_library)

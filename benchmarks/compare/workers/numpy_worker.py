"""NumPy, working in place and into arrays that it is given beforehand. SciPy lends it ndtr."""

import math
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import scipy
from scipy.special import ndtr

from .. import formulas
from ..formulas import Array
from .serve import Forms, Library, Program, Run, serve


def direct(function: Callable[..., Any]) -> Program:
    return lambda *arrays, **parameters: partial(function, *arrays, **parameters)


def with_buffers(function: Callable[..., Any], count: int) -> Program:
    """Passes the function that many more arrays, like its first, to work in."""

    def prepare(*arrays: Array, **parameters: int) -> Run:
        buffers = [np.empty_like(arrays[0]) for _ in range(count)]
        return partial(function, *arrays, *buffers, **parameters)

    return prepare


def add(a: Array, b: Array) -> Forms:
    return {"operator": partial(operator.add, a, b), "out": partial(np.add, a, b, np.empty_like(a))}


def arithmetic(a: Array, b: Array, c: Array, d: Array, e: Array, out: Array, spare: Array) -> Array:
    np.multiply(a, b, out=out)
    out += np.multiply(c, d, out=spare)
    out -= e
    return out


def gelu(x: Array, out: Array) -> Array:
    np.square(x, out=out)
    out *= formulas.GELU_SCALE * formulas.GELU_CUBIC
    out += formulas.GELU_SCALE
    out *= x
    np.tanh(out, out=out)
    out += 1
    out *= x
    out *= 0.5
    return out


def black_scholes(
    spot: Array, strike: Array, years: Array, d1: Array, d2: Array, spare: Array
) -> Array:
    spread = np.sqrt(years, out=d2)
    spread *= formulas.VOLATILITY
    np.log(np.divide(spot, strike, out=d1), out=d1)
    d1 += np.multiply(years, formulas.RATE + formulas.VOLATILITY**2 / 2, out=spare)
    d1 /= spread
    np.subtract(d1, spread, out=d2)
    cost = np.exp(np.multiply(years, -formulas.RATE, out=spare), out=spare)
    cost *= strike
    cost *= ndtr(d2, out=d2)
    price = ndtr(d1, out=d1)
    price *= spot
    price -= cost
    return price


def horner(x: Array, out: Array) -> Array:
    np.multiply(x, formulas.COEFFICIENTS[0], out=out)
    for coefficient in formulas.COEFFICIENTS[1:-1]:
        out += coefficient
        out *= x
    out += formulas.COEFFICIENTS[-1]
    return out


def neighbours(u: Array, out: Array) -> Array:
    np.add(u[:-2, 1:-1], u[2:, 1:-1], out=out)
    out += u[1:-1, :-2]
    out += u[1:-1, 2:]
    return out


def stencil(u: Array) -> Run:
    out = u[1:-1, 1:-1].copy()

    def run() -> Array:
        total = neighbours(u, out)
        total += u[1:-1, 1:-1]
        total *= 0.2
        return total

    return run


def softmax(x: Array, out: Array) -> Array:
    np.exp(np.subtract(x, x.max(1, keepdims=True), out=out), out=out)
    out *= 1 / out.sum(1, keepdims=True)
    return out


def layer_norm(x: Array, gain: Array, bias: Array, out: Array) -> Array:
    np.subtract(x, x.mean(1, keepdims=True), out=out)
    variance = np.vecdot(out, out)[:, None] / x.shape[1]
    out *= 1 / np.sqrt(variance + formulas.LAYER_NORM_EPSILON)
    out *= gain
    out += bias
    return out


def sum_(x: Array, axis: int) -> Forms:
    return {"sum": partial(x.sum, axis), "einsum": partial(np.einsum, f"ij->{'ji'[axis]}", x)}


def transpose(x: Array, out: Array) -> Array:
    np.copyto(out, x.T)
    return out


def scatter_add(values: Array, indices: Array, bins: int) -> Forms:
    def add_at() -> Array:
        totals = np.zeros(bins, values.dtype)
        np.add.at(totals, indices, values)
        return totals

    return {"add.at": add_at, "bincount": partial(np.bincount, indices, values, bins)}


def topk(x: Array, k: int) -> tuple[Array, Array]:
    indices = np.argpartition(x, -k)[..., -k:]
    order = np.argsort(-np.take_along_axis(x, indices, -1))
    indices = np.take_along_axis(indices, order, -1)
    return np.take_along_axis(x, indices, -1), indices


def matmul(a: Array, b: Array, transpose_a: int, transpose_b: int) -> Run:
    a, b = a.T if transpose_a else a, b.T if transpose_b else b
    return partial(np.matmul, a, b, a @ b)


def transform(function: Callable[..., Array]) -> Program:
    return lambda x: partial(function, x, out=function(x))


def kmeans(points: Array, clusters: int, steps: int) -> Array:
    centres = points[:clusters]
    for _ in range(steps):
        distances = points @ (-2 * centres.T)
        distances += np.vecdot(centres, centres)
        members = (np.arange(clusters)[:, None] == distances.argmin(1)).astype(points.dtype)
        centres = members @ points / members.sum(1, keepdims=True)
    return centres


def monte_carlo(paths: int, steps: int) -> Array:
    drift, spread = formulas.price_step(steps)
    generator = np.random.Generator(np.random.SFC64(0))
    price, shock = np.full(paths, formulas.SPOT, np.float32), np.empty(paths, np.float32)
    for _ in range(steps):
        generator.standard_normal(dtype=np.float32, out=shock)
        shock *= spread
        shock += drift
        price *= np.exp(shock, out=shock)
    return math.exp(-formulas.RATE) * np.maximum(price - formulas.STRIKE, 0).mean()


def heat(start: Array, steps: int) -> Array:
    u = start.copy()
    inner = u[1:-1, 1:-1]
    inflow = np.empty_like(inner)
    for _ in range(steps):
        neighbours(u, inflow)
        inflow *= formulas.DIFFUSION
        inner *= 1 - 4 * formulas.DIFFUSION
        inner += inflow
    return u


def conjugate_gradients(b: Array, image: Array, spare: Array, steps: int) -> Array:
    x, residual, direction = np.zeros_like(b), b.copy(), b.copy()
    norm = np.vdot(b, b)
    goal = formulas.CONVERGED * norm
    for _ in range(steps):
        if norm <= goal:
            break
        np.multiply(direction, 4, out=image)
        image[1:] -= direction[:-1]
        image[:-1] -= direction[1:]
        image[:, 1:] -= direction[:, :-1]
        image[:, :-1] -= direction[:, 1:]
        length = norm / np.vdot(direction, image)
        x += np.multiply(direction, length, out=spare)
        image *= length
        residual -= image
        previous, norm = norm, np.vdot(residual, residual)
        direction *= norm / previous
        direction += residual
    return x


def nbody(position: Array, velocity: Array, mass: Array) -> tuple[Array, Array]:
    offset = position[:, None, :] - position[:, :, None]
    pull = np.einsum("kij,kij->ij", offset, offset)
    pull += formulas.SOFTENING
    pull *= np.sqrt(pull)
    np.divide(mass, pull, out=pull)
    velocity = velocity + formulas.TIME_STEP * np.vecdot(offset, pull)
    return position + formulas.TIME_STEP * velocity, velocity


def slice_updates(start: Array, steps: int) -> Array:
    a, rows, half = start.copy(), len(start), np.array(0.5, start.dtype)
    for step in range(steps):
        row = 1 + step % (rows - 1)
        target = a[row]
        target += a[row - 1]
        target *= half
    return a


PROGRAMS: dict[str, Program] = {
    "add": add,
    "arithmetic": with_buffers(arithmetic, 2),
    "gelu": with_buffers(gelu, 1),
    "black_scholes": with_buffers(black_scholes, 3),
    "horner": with_buffers(horner, 1),
    "stencil": stencil,
    "softmax": with_buffers(softmax, 1),
    "layer_norm": with_buffers(layer_norm, 1),
    "sum": sum_,
    "argmax": lambda x: partial(x.argmax, 1),
    "variance": lambda x: partial(x.var, 1),
    "transpose": with_buffers(transpose, 1),
    "cumulative_sum": lambda x: partial(x.cumsum, out=np.empty_like(x)),
    "gather": lambda x, indices: partial(x.take, indices),
    "scatter_add": scatter_add,
    "sort": direct(np.sort),
    "argsort": direct(np.argsort),
    "topk": direct(topk),
    "matmul": matmul,
    "fft": transform(np.fft.fft),
    "rfft": transform(np.fft.rfft),
    "solve": direct(np.linalg.solve),
    "cholesky": direct(np.linalg.cholesky),
    "eigh": direct(np.linalg.eigh),
    "svd": direct(np.linalg.svd),
    "kmeans": direct(kmeans),
    "monte_carlo": direct(monte_carlo),
    "heat": direct(heat),
    "conjugate_gradients": with_buffers(conjugate_gradients, 2),
    "nbody": direct(nbody),
    "slice_updates": direct(slice_updates),
}


def open_library(threads: int) -> Library:
    configuration: Any = np.show_config("dicts")
    blas = configuration["Build Dependencies"]["blas"]
    version = f"{np.__version__}, {blas['name']} {blas['version']}, SciPy {scipy.__version__}"
    return Library(version, PROGRAMS)


if __name__ == "__main__":
    serve(open_library)

"""Eager PyTorch in inference mode, with its fused operators, in place and with `out=`."""

import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional

from .. import formulas
from ..formulas import Array
from . import torch_models
from .serve import Forms, Library, Program, Run, serve


def direct(function: Callable[..., Any], **options: object) -> Program:
    return lambda *arrays, **parameters: partial(function, *arrays, **parameters, **options)


def with_out(function: Callable[..., Any], **options: object) -> Program:
    """Passes the function an `out` that is like its first input."""
    return lambda *arrays: partial(function, *arrays, **options, out=torch.empty_like(arrays[0]))


def arithmetic(a: Array, b: Array, c: Array, d: Array, e: Array, out: Array) -> Array:
    return torch.mul(a, b, out=out).addcmul_(c, d).sub_(e)


def black_scholes(spot: Array, strike: Array, years: Array, out: Array) -> Array:
    def twice_normal_cdf_(x: Array) -> Array:
        return x.mul_(0.5**0.5).erf_().add_(1)

    spread = years.sqrt().mul_(formulas.VOLATILITY)
    d1 = torch.div(spot, strike, out=out).log_()
    d1.add_(years, alpha=formulas.RATE + formulas.VOLATILITY**2 / 2).div_(spread)
    d2 = torch.sub(d1, spread, out=spread)
    cost = years.mul(-formulas.RATE).exp_().mul_(strike)
    return (
        twice_normal_cdf_(d1).mul_(spot).addcmul_(cost, twice_normal_cdf_(d2), value=-1).mul_(0.5)
    )


def horner(x: Array) -> Run:
    first, *rest = torch.tensor(formulas.COEFFICIENTS, dtype=x.dtype)
    out = torch.empty_like(x)

    def run() -> Array:
        value = first
        for coefficient in rest:
            value = torch.addcmul(coefficient, value, x, out=out)
        return value

    return run


def beside(u: Array) -> tuple[Array, Array, Array, Array]:
    return u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:]


def stencil(u: Array) -> Run:
    north, south, west, east = beside(u)
    centre = u[1:-1, 1:-1]
    out = centre.clone()
    return lambda: torch.add(north, south, out=out).add_(west).add_(east).add_(centre).mul_(0.2)


def layer_norm(x: Array, gain: Array, bias: Array) -> Array:
    return functional.layer_norm(x, gain.shape, gain, bias, formulas.LAYER_NORM_EPSILON)


def argmax(x: Array) -> Forms:
    return {"argmax": partial(x.argmax, 1), "max": lambda: x.max(1).indices}


def variance(x: Array) -> Forms:
    return {
        "var": partial(x.var, 1, correction=0),
        "two passes": lambda: (x - x.mean(1, keepdim=True)).square_().mean(1),
    }


def transpose(x: Array) -> Forms:
    out = torch.empty_like(x)
    # Only a copy of two axes takes the blocked kernel, which has one thread.
    return {"blocked": partial(out.copy_, x.T), "parallel": partial(out[None].copy_, x.T[None])}


def gather(x: Array, indices: Array) -> Forms:
    out = x.new_empty(indices.shape)
    return {
        "index_select": partial(torch.index_select, x, 0, indices, out=out),
        "take": partial(torch.take, x, indices, out=out),
        "gather": partial(torch.gather, x, 0, indices, out=out),
    }


def scatter_add(values: Array, indices: Array, bins: int) -> Forms:
    return {
        "scatter_add": lambda: values.new_zeros(bins).scatter_add_(0, indices, values),
        "index_add": lambda: values.new_zeros(bins).index_add_(0, indices, values),
    }


def matmul(a: Array, b: Array, transpose_a: int, transpose_b: int) -> Run:
    a, b = a.T if transpose_a else a, b.T if transpose_b else b
    if a.ndim == 1:
        a, b = b.T, a
    product = torch.mv if b.ndim == 1 else torch.mm if b.ndim == 2 else torch.bmm
    return partial(product, a, b, out=a @ b)


def kmeans(points: Array, clusters: int, steps: int) -> Array:
    centres = points[:clusters]
    for _ in range(steps):
        distances = torch.addmm(centres.square().sum(1), points, centres.T, alpha=-2)
        labels = distances.min(1, keepdim=True).indices
        members = distances.zero_().scatter_(1, labels, 1)
        centres = members.T @ points / members.sum(0)[:, None]
    return centres


def monte_carlo(paths: int, steps: int) -> Array:
    drift, spread = formulas.price_step(steps)
    price, shock = torch.full((paths,), formulas.SPOT), torch.empty(paths)
    for _ in range(steps):
        price *= shock.normal_(drift, spread).exp_()
    return math.exp(-formulas.RATE) * price.sub_(formulas.STRIKE).relu_().mean()


def heat(start: Array, steps: int) -> Array:
    u = start.clone()
    north, south, west, east = beside(u)
    inner = u[1:-1, 1:-1]
    total = inner.clone()
    for _ in range(steps):
        torch.add(north, south, out=total).add_(west).add_(east).sub_(inner, alpha=4)
        inner.add_(total, alpha=formulas.DIFFUSION)
    return u


def conjugate_gradients(b: Array, steps: int) -> Array:
    def dot(u: Array, v: Array) -> float:
        return float(torch.dot(u.view(-1), v.view(-1)))

    # All have a border of zeros, so that they are contiguous and the stencil needs no edges.
    residual = functional.pad(b, (1, 1, 1, 1))
    x, image, direction = torch.zeros_like(residual), torch.zeros_like(residual), residual.clone()
    north, south, west, east = beside(direction)
    centre, inner_image = direction[1:-1, 1:-1], image[1:-1, 1:-1]
    norm = dot(b, b)
    goal = formulas.CONVERGED * norm
    for _ in range(steps):
        if norm <= goal:
            break
        # This is minus the matrix times the direction, which saves a pass.
        torch.add(north, south, out=inner_image).add_(west).add_(east).sub_(centre, alpha=4)
        length = -norm / dot(direction, image)
        x.add_(direction, alpha=length)
        residual.add_(image, alpha=length)
        previous, norm = norm, dot(residual, residual)
        torch.add(residual, direction, alpha=norm / previous, out=direction)
    return x[1:-1, 1:-1]


def nbody(position: Array, velocity: Array, mass: Array) -> tuple[Array, Array]:
    offset = position[:, None, :] - position[:, :, None]
    dx, dy, dz = offset
    squared = dx.square().addcmul_(dy, dy).addcmul_(dz, dz).add_(formulas.SOFTENING)
    pull = squared.rsqrt_().pow_(3).mul_(mass)
    velocity = velocity.add(offset.mul_(pull).sum(2), alpha=formulas.TIME_STEP)
    return position.add(velocity, alpha=formulas.TIME_STEP), velocity


def slice_updates(start: Array, steps: int) -> Array:
    a, rows = start.clone(), len(start)
    for step in range(steps):
        row = 1 + step % (rows - 1)
        a[row].lerp_(a[row - 1], 0.5)
    return a


PROGRAMS: dict[str, Program] = {
    "add": with_out(torch.add),
    "arithmetic": with_out(arithmetic),
    "gelu": direct(functional.gelu, approximate="tanh"),
    "black_scholes": with_out(black_scholes),
    "horner": horner,
    "stencil": stencil,
    "softmax": with_out(torch.softmax, dim=1),
    "layer_norm": direct(layer_norm),
    "sum": lambda x, axis: partial(x.sum, axis),
    "argmax": argmax,
    "variance": variance,
    "transpose": transpose,
    "cumulative_sum": with_out(torch.cumsum, dim=0),
    "gather": gather,
    "scatter_add": scatter_add,
    "sort": lambda x: lambda: torch.sort(x).values,
    "argsort": direct(torch.argsort),
    "topk": direct(torch.topk),
    "matmul": matmul,
    "fft": direct(torch.fft.fft),
    "rfft": direct(torch.fft.rfft),
    "solve": direct(torch.linalg.solve),
    "cholesky": direct(torch.linalg.cholesky),
    "eigh": direct(torch.linalg.eigh),
    "svd": direct(torch.linalg.svd),
    "kmeans": direct(kmeans),
    "monte_carlo": direct(monte_carlo),
    "heat": direct(heat),
    "conjugate_gradients": direct(conjugate_gradients),
    "nbody": direct(nbody),
    "slice_updates": direct(slice_updates),
    **torch_models.PROGRAMS,
}


def open_library(threads: int) -> Library:
    torch.set_num_threads(threads)
    torch.manual_seed(0)
    version = f"{torch.__version__}, {torch.backends.cpu.get_cpu_capability()}"
    if mkl := re.search(r"Math Kernel Library Version (\S+)", torch.__config__.show()):
        version += f", MKL {mkl[1]}"
    return Library(version, PROGRAMS, torch.tensor)


if __name__ == "__main__":
    with torch.inference_mode():
        serve(open_library)

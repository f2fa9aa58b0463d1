"""torch.compile with Inductor, for fixed shapes. Of a loop, the body is compiled.

It sits out what it would hand to the eager kernels, which have their own column: products, sorts,
scans, FFTs and factorisations. It also sits out the slice updates, which it could only unroll.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch._inductor.cpu_vec_isa import pick_vec_isa
from torch.nn import functional

from .. import formulas
from ..formulas import Array
from .serve import Forms, Library, Program, Run, serve


def compile_(function: Callable[..., Any]) -> Any:
    return torch.compile(function, fullgraph=True, dynamic=False)


def compiled(function: Callable[..., Any]) -> Program:
    return lambda *arrays, **parameters: partial(compile_(function), *arrays, **parameters)


def layer_norm(x: Array, gain: Array, bias: Array) -> Array:
    return functional.layer_norm(x, gain.shape, gain, bias, formulas.LAYER_NORM_EPSILON)


def scatter_add(values: Array, indices: Array, bins: int) -> Array:
    return values.new_zeros(bins).scatter_add_(0, indices, values)


def kmeans(points: Array, clusters: int, steps: int) -> Run:
    def update(centres: Array) -> Array:
        labels = torch.argmin(centres.square().sum(1) - 2 * (points @ centres.T), 1)
        members = (torch.arange(clusters)[:, None] == labels).to(points.dtype)
        return members @ points / members.sum(1, keepdim=True)

    step = compile_(update)

    def run() -> Array:
        centres = points[:clusters].clone()
        for _ in range(steps):
            centres = step(centres)
        return centres

    return run


def monte_carlo(paths: int, steps: int) -> Forms:
    drift, spread = formulas.price_step(steps)

    def advance(price: Array, shock: Array) -> Array:
        return price * torch.exp(drift + spread * shock)

    def run(step: Callable[[Array], Array]) -> Array:
        price = torch.full((paths,), formulas.SPOT)
        for _ in range(steps):
            price = step(price)
        return math.exp(-formulas.RATE) * price.sub_(formulas.STRIKE).relu_().mean()

    given_shock = compile_(advance)
    return {
        "fused generator": partial(run, compile_(lambda p: advance(p, torch.randn_like(p)))),
        "eager generator": partial(run, lambda p: given_shock(p, torch.randn_like(p))),
    }


def heat(start: Array, steps: int) -> Forms:
    def advance(old: Array, new: Array) -> None:
        new[1:-1, 1:-1] = old[1:-1, 1:-1] + formulas.heat_change(old)

    def advance_by_padding(u: Array, count: int) -> Array:
        for _ in range(count):
            u = functional.pad(u[1:-1, 1:-1] + formulas.heat_change(u), (1, 1, 1, 1))
        return u

    step, several_steps = compile_(advance), compile_(advance_by_padding)

    def in_two_grids() -> Array:
        old, new = start.clone(), start.clone()
        for _ in range(steps):
            step(old, new)
            old, new = new, old
        return old

    # Several steps a call spread the cost of its guards.
    def by_padding() -> Array:
        u, count = start, math.gcd(steps, 4)
        for _ in range(steps // count):
            u = several_steps(u, count)
        return u

    return {"two grids": in_two_grids, "padding": by_padding}


def conjugate_gradients(b: Array, steps: int) -> Run:
    def iterate(x: Array, residual: Array, direction: Array, norm: Array) -> tuple[Array, ...]:
        image = 4 * direction - formulas.neighbours(functional.pad(direction, (1, 1, 1, 1)))
        length = norm / (direction * image).sum()
        residual = residual - length * image
        new_norm = (residual * residual).sum()
        return x + length * direction, residual, residual + new_norm / norm * direction, new_norm

    step = compile_(iterate)

    def run() -> Array:
        x, residual, direction, norm = torch.zeros_like(b), b, b.clone(), (b * b).sum()
        goal = formulas.CONVERGED * float(norm)
        for _ in range(steps):
            if float(norm) <= goal:
                break
            x, residual, direction, norm = step(x, residual, direction, norm)
        return x

    return run


def nbody(*arrays: Array) -> Forms:
    coordinates = compile_(lambda *a: formulas.nbody_by_coordinates(torch, torch.rsqrt, *a))
    vectors = compile_(lambda *a: formulas.nbody_by_vectors(torch.rsqrt, *a))
    return {"coordinates": partial(coordinates, *arrays), "vectors": partial(vectors, *arrays)}


PROGRAMS: dict[str, Program] = {
    "add": compiled(lambda a, b: a + b),
    "arithmetic": compiled(formulas.arithmetic),
    "gelu": compiled(lambda x: functional.gelu(x, approximate="tanh")),
    "black_scholes": compiled(lambda *arrays: formulas.black_scholes(torch, torch.erf, *arrays)),
    "horner": compiled(formulas.horner),
    "stencil": compiled(formulas.stencil),
    "softmax": compiled(lambda x: torch.softmax(x, 1)),
    "layer_norm": compiled(layer_norm),
    "sum": compiled(lambda x, axis: x.sum(axis)),
    "argmax": compiled(lambda x: x.argmax(1)),
    "variance": compiled(lambda x: x.var(1, correction=0)),
    "transpose": compiled(lambda x: x.T.contiguous()),
    "gather": compiled(lambda x, indices: x[indices]),
    "scatter_add": compiled(scatter_add),
    "kmeans": kmeans,
    "monte_carlo": monte_carlo,
    "heat": heat,
    "conjugate_gradients": conjugate_gradients,
    "nbody": nbody,
}


def open_library(threads: int) -> Library:
    torch.set_num_threads(threads)
    torch.manual_seed(0)
    # If its trial builds fail, Inductor emits scalar code without a word.
    instructions = pick_vec_isa()
    if not instructions:
        raise SystemExit("torch.compile finds no vector instructions; check its C++ compiler")
    version = f"{torch.__version__}, {str(instructions).split()[0]}"
    return Library(version, PROGRAMS, torch.tensor, torch.compiler.reset)


if __name__ == "__main__":
    with torch.inference_mode():
        serve(open_library)

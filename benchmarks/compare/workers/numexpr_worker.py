"""numexpr, with expressions that are compiled once, and NumPy for what it lacks.

It sits out Black-Scholes, having no erf, and all that would be mostly NumPy's work.
"""

import math
from functools import partial

import numexpr
import numpy as np
from numexpr.necompiler import getType

from .. import formulas
from ..formulas import Array
from .serve import Library, Program, Run, serve


def compiled(expression: str, out: Array, **operands: Array) -> Run:
    """Numbers are operands of `out`'s dtype, since a literal would make it all float64."""
    arrays = [np.asarray(operand, out.dtype) for operand in operands.values()]
    program = numexpr.NumExpr(expression, [(name, getType(out)) for name in operands])
    return partial(program, *arrays, out=out, ex_uses_vml=numexpr.use_vml)


def chain(expression: str, names: str, **constants: float) -> Program:
    def prepare(*arrays: Array) -> Run:
        operands = dict(zip(names, arrays, strict=True))
        return compiled(expression, np.empty_like(arrays[0]), **operands, **constants)

    return prepare


def horner() -> Program:
    expression = "c0"
    for number in range(1, len(formulas.COEFFICIENTS)):
        expression = f"({expression}) * x + c{number}"
    return chain(expression, "x", **{f"c{n}": c for n, c in enumerate(formulas.COEFFICIENTS)})


def five_points(u: Array) -> dict[str, Array]:
    inner = slice(1, -1)
    return {
        "c": u[inner, inner],
        "n": u[:-2, inner],
        "s": u[2:, inner],
        "w": u[inner, :-2],
        "e": u[inner, 2:],
    }


def stencil(u: Array) -> Run:
    return compiled("k * (n + s + w + e + c)", u[1:-1, 1:-1].copy(), k=0.2, **five_points(u))


def softmax(x: Array) -> Run:
    out, column = np.empty_like(x), np.empty_like(x[:, :1])
    exponentiate = compiled("exp(x - greatest)", out, x=x, greatest=column)
    normalise = compiled("powers / total", out, powers=out, total=column)

    def run() -> Array:
        x.max(1, keepdims=True, out=column)
        exponentiate().sum(1, keepdims=True, out=column)
        return normalise()

    return run


def layer_norm(x: Array, gain: Array, bias: Array) -> Run:
    out, column = np.empty_like(x), np.empty_like(x[:, :1])
    centre = compiled("x - mean", out, x=x, mean=column)
    scale = compiled("x * factor * gain + bias", out, x=out, factor=column, gain=gain, bias=bias)

    def run() -> Array:
        x.mean(1, keepdims=True, out=column)
        centred = centre()
        variance = np.vecdot(centred, centred) / x.shape[1]
        column[:, 0] = 1 / np.sqrt(variance + formulas.LAYER_NORM_EPSILON)
        return scale()

    return run


def monte_carlo(paths: int, steps: int) -> Run:
    drift, spread = formulas.price_step(steps)
    price, shock = np.empty(paths, np.float32), np.empty(paths, np.float32)
    advance = compiled("p * exp(m + s * z)", price, p=price, m=drift, s=spread, z=shock)

    def run() -> Array:
        generator = np.random.Generator(np.random.SFC64(0))
        price.fill(formulas.SPOT)
        for _ in range(steps):
            generator.standard_normal(dtype=np.float32, out=shock)
            advance()
        return math.exp(-formulas.RATE) * np.maximum(price - formulas.STRIKE, 0).mean()

    return run


def heat(start: Array, steps: int) -> Run:
    grids = start.copy(), start.copy()
    expression = "c + k * (n + s + w + e - 4 * c)"
    advance = [
        compiled(expression, new[1:-1, 1:-1], k=formulas.DIFFUSION, **five_points(old))
        for old, new in (grids, grids[::-1])
    ]

    def run() -> Array:
        np.copyto(grids[0], start)
        for step in range(steps):
            advance[step % 2]()
        return grids[steps % 2]

    return run


def nbody(position: Array, velocity: Array, mass: Array) -> Run:
    offset = np.empty((3, len(mass), len(mass)), mass.dtype)
    subtract = compiled("a - b", offset, a=position[:, None, :], b=position[:, :, None])
    squared = "(x * x + y * y + z * z + e)"
    operands = dict(zip("xyz", offset, strict=True), m=mass, e=formulas.SOFTENING)
    pull = compiled(f"m / ({squared} * sqrt{squared})", np.empty_like(offset[0]), **operands)

    def run() -> tuple[Array, Array]:
        new_velocity = velocity + formulas.TIME_STEP * np.vecdot(subtract(), pull())
        return position + formulas.TIME_STEP * new_velocity, new_velocity

    return run


PROGRAMS: dict[str, Program] = {
    "add": chain("a + b", "ab"),
    "arithmetic": chain("a * b + c * d - e", "abcde"),
    "gelu": chain(
        "half * x * (1 + tanh(scale * (x + cubic * x * x * x)))",
        "x",
        half=0.5,
        scale=formulas.GELU_SCALE,
        cubic=formulas.GELU_CUBIC,
    ),
    "horner": horner(),
    "stencil": stencil,
    "softmax": softmax,
    "layer_norm": layer_norm,
    "monte_carlo": monte_carlo,
    "heat": heat,
    "nbody": nbody,
}


def open_library(threads: int) -> Library:
    numexpr.set_num_threads(threads)
    return Library(
        f"{numexpr.__version__}, {'with' if numexpr.use_vml else 'without'} VML", PROGRAMS
    )


if __name__ == "__main__":
    serve(open_library)

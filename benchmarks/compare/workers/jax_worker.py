"""JAX, with each whole program under one jit, its loops included.

No buffer is donated, since every contestant must leave its inputs as they are. Within a loop XLA
updates in place by itself.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jax.scipy.special import erf

from .. import formulas
from ..formulas import Array
from .serve import Forms, Library, Program, Run, serve


def jitted(function: Callable[..., Any]) -> Callable[..., Run]:
    def prepare(*arrays: Array, **parameters: int) -> Run:
        compiled = jax.jit(partial(function, **parameters))
        if isinstance(compiled(*arrays), jax.Array):
            return lambda: compiled(*arrays).block_until_ready()
        return lambda: jax.block_until_ready(compiled(*arrays))

    return prepare


def either(**functions: Callable[..., Any]) -> Callable[..., Forms]:
    def prepare(*arrays: Array, **parameters: int) -> Forms:
        return {name: jitted(each)(*arrays, **parameters) for name, each in functions.items()}

    return prepare


def gather(x: Array, indices: Array) -> Array:
    return x.at[indices].get(mode="promise_in_bounds", wrap_negative_indices=False)


def scatter_add(values: Array, indices: Array, bins: int) -> Array:
    totals = jnp.zeros(bins, values.dtype)
    return totals.at[indices].add(values, mode="promise_in_bounds", wrap_negative_indices=False)


def matmul(a: Array, b: Array, transpose_a: int, transpose_b: int) -> Array:
    return (a.T if transpose_a else a) @ (b.T if transpose_b else b)


def means_by_matmul(points: Array, labels: Array, clusters: int) -> Array:
    members = jax.nn.one_hot(labels, clusters, dtype=points.dtype, axis=0)
    return members @ points / members.sum(1, keepdims=True)


def means_by_segments(points: Array, labels: Array, clusters: int) -> Array:
    sizes = jnp.bincount(labels, length=clusters)
    return jax.ops.segment_sum(points, labels, clusters) / sizes[:, None]


def kmeans(means: Callable[..., Array], points: Array, clusters: int, steps: int) -> Array:
    def update(_: Array, centres: Array) -> Array:
        labels = jnp.argmin((centres * centres).sum(1) - 2 * (points @ centres.T), 1)
        return means(points, labels, clusters)

    return lax.fori_loop(0, steps, update, points[:clusters])


def simulate(key: Array, paths: int, steps: int) -> Array:
    drift, spread = formulas.price_step(steps)

    def advance(price: Array, key: Array) -> tuple[Array, None]:
        return price * jnp.exp(drift + spread * jax.random.normal(key, (paths,), price.dtype)), None

    start = jnp.full(paths, formulas.SPOT, jnp.float32)
    price, _ = lax.scan(advance, start, jax.random.split(key, steps))
    return math.exp(-formulas.RATE) * jnp.maximum(price - formulas.STRIKE, 0).mean()


def monte_carlo(**parameters: int) -> Forms:
    keys = {name: jax.random.key(0, impl=name) for name in ("threefry2x32", "rbg")}
    return {name: jitted(simulate)(key, **parameters) for name, key in keys.items()}


def heat_by_updating(u: Array, steps: int) -> Array:
    def advance(_: Array, u: Array) -> Array:
        return u.at[1:-1, 1:-1].set(u[1:-1, 1:-1] + formulas.heat_change(u))

    return lax.fori_loop(0, steps, advance, u)


def heat_by_padding(u: Array, steps: int) -> Array:
    def advance(_: Array, u: Array) -> Array:
        return jnp.pad(u[1:-1, 1:-1] + formulas.heat_change(u), 1)

    # Two steps a trip let XLA alternate between two grids without copying.
    return lax.fori_loop(0, steps, advance, u, unroll=2)


def conjugate_gradients(b: Array, steps: int) -> Array:
    def apply_matrix(u: Array) -> Array:
        return 4 * u - formulas.neighbours(jnp.pad(u, 1))

    return jax.scipy.sparse.linalg.cg(apply_matrix, b, tol=formulas.CONVERGED**0.5, maxiter=steps)[
        0
    ]


def slice_updates(a: Array, steps: int) -> Array:
    def update(step: Array, a: Array) -> Array:
        row = 1 + step % (len(a) - 1)
        return lax.dynamic_update_index_in_dim(a, 0.5 * (a[row] + a[row - 1]), row, 0)

    return lax.fori_loop(0, steps, update, a)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "add": lax.add,
    "arithmetic": formulas.arithmetic,
    "gelu": partial(jax.nn.gelu, approximate=True),
    "black_scholes": partial(formulas.black_scholes, jnp, erf),
    "horner": formulas.horner,
    "stencil": formulas.stencil,
    "softmax": jax.nn.softmax,
    "sum": jnp.sum,
    "argmax": partial(jnp.argmax, axis=1),
    "variance": partial(jnp.var, axis=1),
    "transpose": jnp.transpose,
    "cumulative_sum": jnp.cumsum,
    "gather": gather,
    "scatter_add": scatter_add,
    "sort": partial(jnp.sort, stable=False),
    "argsort": partial(jnp.argsort, stable=False),
    "topk": lax.top_k,
    "matmul": matmul,
    "fft": jnp.fft.fft,
    "rfft": jnp.fft.rfft,
    "solve": jnp.linalg.solve,
    "cholesky": partial(jnp.linalg.cholesky, symmetrize_input=False),
    "eigh": partial(jnp.linalg.eigh, symmetrize_input=False),
    "svd": jnp.linalg.svd,
    "conjugate_gradients": conjugate_gradients,
    "slice_updates": slice_updates,
}
PROGRAMS: dict[str, Program] = {
    **{name: jitted(function) for name, function in FUNCTIONS.items()},
    "layer_norm": either(
        formula=partial(formulas.layer_norm, jnp, lax.rsqrt),
        standardize=lambda x, gain, bias: (
            jax.nn.standardize(x, epsilon=formulas.LAYER_NORM_EPSILON) * gain + bias
        ),
    ),
    "kmeans": either(
        matmul=partial(kmeans, means_by_matmul), segments=partial(kmeans, means_by_segments)
    ),
    "monte_carlo": monte_carlo,
    "heat": either(updating=heat_by_updating, padding=heat_by_padding),
    "nbody": either(
        coordinates=partial(formulas.nbody_by_coordinates, jnp, lax.rsqrt),
        vectors=partial(formulas.nbody_by_vectors, lax.rsqrt),
    ),
}


def adopt(array: Array) -> Array:
    # Only where the data needs it, so that elsewhere indices have 32 bits, as JAX's users' do.
    if array.dtype in ("float64", "complex128"):
        jax.config.update("jax_enable_x64", True)
    return jnp.array(array)


def open_library(threads: int) -> Library:
    # Every result is waited for at once, so handing the work to another thread only costs time.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    return Library(
        jax.__version__, PROGRAMS, adopt, partial(jax.config.update, "jax_enable_x64", False)
    )


if __name__ == "__main__":
    serve(open_library)

"""What the workloads compute, for the reference and for the libraries that fuse plain formulas.

`xp` is the library's namespace. benchmarks/formulas.hpp has the same constants for C++.
"""

import math
from collections.abc import Callable
from typing import Any

Array = Any

GELU_SCALE = math.sqrt(2 / math.pi)
GELU_CUBIC = 0.044715
RATE = 0.02
VOLATILITY = 0.3
# Of the exponential's Taylor polynomial, from the tenth power down.
COEFFICIENTS = tuple(1 / math.factorial(power) for power in range(10, -1, -1))
LAYER_NORM_EPSILON = 1e-5
DIFFUSION = 0.2
# The option that is priced by simulation runs for a year.
SPOT = 100.0
STRIKE = 105.0
# Conjugate gradients stop early if the squared residual falls to this share of the first.
CONVERGED = 1e-20
SOFTENING = 0.01
TIME_STEP = 0.01


def arithmetic(a: Array, b: Array, c: Array, d: Array, e: Array) -> Array:
    return a * b + c * d - e


def gelu(xp: Any, x: Array) -> Array:
    return 0.5 * x * (1 + xp.tanh(GELU_SCALE * (x + GELU_CUBIC * x * x * x)))


def black_scholes(
    xp: Any, erf: Callable[[Array], Array], spot: Array, strike: Array, years: Array
) -> Array:
    def normal_cdf(x: Array) -> Array:
        return 0.5 * (1 + erf(x * 0.5**0.5))

    spread = VOLATILITY * xp.sqrt(years)
    d1 = (xp.log(spot / strike) + (RATE + VOLATILITY**2 / 2) * years) / spread
    return spot * normal_cdf(d1) - strike * xp.exp(-RATE * years) * normal_cdf(d1 - spread)


def horner(x: Array) -> Array:
    value = COEFFICIENTS[0]
    for coefficient in COEFFICIENTS[1:]:
        value = value * x + coefficient
    return value


def softmax(xp: Any, x: Array) -> Array:
    powers = xp.exp(x - xp.max(x, axis=1, keepdims=True))
    return powers / xp.sum(powers, axis=1, keepdims=True)


def layer_norm(
    xp: Any, rsqrt: Callable[[Array], Array], x: Array, gain: Array, bias: Array
) -> Array:
    centred = x - xp.mean(x, axis=1, keepdims=True)
    variance = xp.mean(centred * centred, axis=1, keepdims=True)
    return centred * rsqrt(variance + LAYER_NORM_EPSILON) * gain + bias


def neighbours(u: Array) -> Array:
    """For each inner point of a grid, the sum of the four beside it."""
    return u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]


def stencil(u: Array) -> Array:
    return 0.2 * (neighbours(u) + u[1:-1, 1:-1])


def heat_change(u: Array) -> Array:
    """What one step adds to the inner points."""
    return DIFFUSION * (neighbours(u) - 4 * u[1:-1, 1:-1])


def price_step(steps: int) -> tuple[float, float]:
    """The mean and the standard deviation of one step in the logarithm of the share's price."""
    return (RATE - VOLATILITY**2 / 2) / steps, VOLATILITY / math.sqrt(steps)


def nbody_by_vectors(
    rsqrt: Callable[[Array], Array], position: Array, velocity: Array, mass: Array
) -> tuple[Array, Array]:
    """The positions and velocities after one step. Both have a row for each coordinate."""
    offset = position[:, None, :] - position[:, :, None]
    inverse = rsqrt((offset * offset).sum(0) + SOFTENING)
    velocity = velocity + TIME_STEP * (offset * (mass * inverse * inverse * inverse)).sum(2)
    return position + TIME_STEP * velocity, velocity


def nbody_by_coordinates(
    xp: Any, rsqrt: Callable[[Array], Array], position: Array, velocity: Array, mass: Array
) -> tuple[Array, Array]:
    dx, dy, dz = (position[k] - position[k][:, None] for k in range(3))
    inverse = rsqrt(dx * dx + dy * dy + dz * dz + SOFTENING)
    pull = mass * inverse * inverse * inverse
    velocity = velocity + TIME_STEP * xp.stack([(d * pull).sum(1) for d in (dx, dy, dz)])
    return position + TIME_STEP * velocity, velocity

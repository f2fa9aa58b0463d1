"""Decides whether a contestant's results are the reference's."""

from collections.abc import Callable, Sequence

import numpy as np

from .formulas import Array


class WrongResultError(Exception):
    pass


# Eigenvectors and singular vectors have arbitrary signs, so what follows from them is checked.
INVARIANTS: dict[str, Callable[..., Sequence[Array]]] = {
    "eigh": lambda values, vectors: (values, (vectors * values) @ vectors.T, vectors.T @ vectors),
    "svd": lambda u, values, vh: (values, (u * values) @ vh, u.T @ u, vh @ vh.T),
}


def relative_error(result: Array, expected: Array) -> float:
    """The greatest difference over the greatest expected magnitude. NaN if the result has one."""
    result, expected = np.ravel(result), np.ravel(expected)
    # In pieces that stay in the cache, since arrays have up to 60 million elements.
    pieces = [slice(start, start + 32768) for start in range(0, expected.size, 32768)]
    difference = np.max([np.abs(result[piece] - expected[piece]).max() for piece in pieces])
    magnitude = np.max([np.abs(expected[piece]).max() for piece in pieces])
    return float(difference / (magnitude or 1))


def check(
    program: str, results: Sequence[Array], expected: Sequence[Array], tolerance: float
) -> None:
    """Raises WrongResultError unless integers are equal, and the rest within the tolerance.

    The results may be flat, in row-major order.
    """
    sizes, expected_sizes = [x.size for x in results], [x.size for x in expected]
    if sizes != expected_sizes:
        raise WrongResultError(f"the results have {sizes} elements, not {expected_sizes}")
    results = [x.reshape(like.shape) for x, like in zip(results, expected, strict=True)]
    if invariants := INVARIANTS.get(program):
        results, expected = invariants(*results), invariants(*expected)
    for number, (result, right) in enumerate(zip(results, expected, strict=True)):
        allowed = 0 if right.dtype.kind == "i" else tolerance
        error = relative_error(result, right)
        if not error <= allowed:
            raise WrongResultError(f"result {number} is off by {error:.2g}; {allowed:.2g} may be")

"""Linear algebra. A matrix is the last two axes of an array, and any others stack matrices.

Factorisations run at the call, on the CPU, and raise LinAlgError for a matrix that they refuse.
"""

from typing import Literal, NamedTuple

from . import _core
from ._core import Array, LinAlgError
from ._manipulation import matrix_transpose
from ._products import matmul, tensordot, vecdot
from ._typing import ArrayLike, DTypeLike, Ints

__all__ = [
    "LinAlgError",
    "cholesky",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "lu",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "solve_triangular",
    "svd",
    "svdvals",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]


class EigResult(NamedTuple):
    """What `eig` and `eigh` give. The eigenvectors are columns of length 1."""

    eigenvalues: Array
    eigenvectors: Array


class LstsqResult(NamedTuple):
    """What `lstsq` gives. There is a squared residual for each right-hand side."""

    solution: Array
    residuals: Array
    rank: Array
    singular_values: Array


class LUResult(NamedTuple):
    """What `lu` gives."""

    P: Array
    L: Array
    U: Array


class QRResult(NamedTuple):
    """What `qr` gives."""

    Q: Array
    R: Array


class SlogdetResult(NamedTuple):
    """What `slogdet` gives."""

    sign: Array
    logabsdet: Array


class SVDResult(NamedTuple):
    """What `svd` gives."""

    U: Array
    S: Array
    Vh: Array


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The cross product along an axis of size 3."""
    return _core.cross(x1, x2, axis)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The outer product of two 1-D arrays."""
    return _core.outer(x1, x2)


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """A diagonal, which is above the main one if `offset` is positive."""
    return _core.diagonal(x, offset)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of a diagonal."""
    return _core.trace(x, offset, dtype)


def matrix_power(x: ArrayLike, n: int, /) -> Array:
    """`x @ x @ ...`, with `n` factors. A negative power goes through `inv`."""
    return _core.matrix_power(x, n)


def vector_norm(
    x: ArrayLike, /, *, axis: Ints | None = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """The norm over these axes. `ord` is any number or an infinity, and 0 counts non-zeros."""
    return _core.vector_norm(x, axis, ord, keepdims)


def matrix_norm(
    x: ArrayLike, /, *, keepdims: bool = False, ord: float | Literal["fro", "nuc"] = "fro"
) -> Array:
    """The Frobenius or the nuclear norm, or that of order 1, 2 or inf, or their negatives."""
    return _core.matrix_norm(x, str(ord).removesuffix(".0"), keepdims)


def cholesky(x: ArrayLike, /, *, upper: bool = False) -> Array:
    """The lower or the upper factor of a positive definite matrix, from that triangle of it."""
    return _core.cholesky(x, upper)


def lu(x: ArrayLike, /) -> LUResult:
    """`x = P @ L @ U`, where `P` permutes rows and `L` has ones on its diagonal."""
    return LUResult(*_core.lu(x))


def qr(x: ArrayLike, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """`x = Q @ R`, with orthonormal columns in `Q`, and `R` upper triangular."""
    return QRResult(*_core.qr(x, mode))


def svd(x: ArrayLike, /, *, full_matrices: bool = True) -> SVDResult:
    """`x = U @ diag(S) @ Vh`, with `S` descending. `full_matrices` makes the others square."""
    return SVDResult(*_core.svd(x, full_matrices))


def svdvals(x: ArrayLike, /) -> Array:
    """The singular values, descending."""
    return _core.svdvals(x)


def eigh(x: ArrayLike, /) -> EigResult:
    """The eigensystem of a Hermitian matrix, from its lower triangle. The values ascend."""
    return EigResult(*_core.eigh(x))


def eigvalsh(x: ArrayLike, /) -> Array:
    """The values that `eigh` gives."""
    return _core.eigvalsh(x)


def eig(x: ArrayLike, /) -> EigResult:
    """The eigensystem of any square matrix: complex, and in no particular order."""
    return EigResult(*_core.eig(x))


def eigvals(x: ArrayLike, /) -> Array:
    """The values that `eig` gives."""
    return _core.eigvals(x)


def det(x: ArrayLike, /) -> Array:
    """The determinant."""
    return _core.det(x)


def slogdet(x: ArrayLike, /) -> SlogdetResult:
    """The determinant's sign and the logarithm of its size: 0 and -inf if it is zero."""
    return SlogdetResult(*_core.slogdet(x))


def inv(x: ArrayLike, /) -> Array:
    """The inverse."""
    return _core.inv(x)


def solve(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """`x` with `x1 @ x = x2`. `x2` is one vector if it is 1-D, and otherwise matrices."""
    return _core.solve(x1, x2)


def solve_triangular(
    x1: ArrayLike, x2: ArrayLike, /, *, lower: bool = False, unit_diagonal: bool = False
) -> Array:
    """As `solve`, reading one triangle of `x1`."""
    return _core.solve_triangular(x1, x2, lower, unit_diagonal)


def matrix_rank(x: ArrayLike, /, *, rtol: float | Array | None = None) -> Array:
    """How many singular values exceed `rtol` times the greatest.

    By default `rtol` is the longer side times the dtype's `eps`.
    """
    return _core.matrix_rank(x, rtol)


def pinv(x: ArrayLike, /, *, rtol: float | Array | None = None) -> Array:
    """The pseudo-inverse, from the singular values that `matrix_rank` counts."""
    return _core.pinv(x, rtol)


def lstsq(x1: ArrayLike, x2: ArrayLike, /, *, rtol: float | Array | None = None) -> LstsqResult:
    """The shortest `x` that brings `x1 @ x` closest to `x2`, which is taken as in `solve`."""
    return LstsqResult(*_core.lstsq(x1, x2, rtol))

"""Factorisations, which both libraries compute in double precision.

Results that are unique are compared with NumPy's, within the problem's condition number. Factors
that are not must have their defining properties.
"""

import numpy as np
import scipy.optimize
from hypothesis import assume

import keel

from .calling import examples_of
from .comparing import assert_everywhere, assert_same, assert_within, fetched_as
from .dtypes import ALL, BITS, COMPLEX, cast, eps, inexact, promoted, real_part, ulp, widened
from .elements import moderate, whole


def double(values):
    return cast(values, np.complex128 if values.dtype in COMPLEX else np.float64)


def adjoint(a):
    return a.conj().mT


def greatest(values):
    """For each matrix."""
    return np.max(np.abs(values), axis=(-2, -1), keepdims=True, initial=0)


def norm(a):
    return np.linalg.matrix_norm(a, keepdims=True)


def backward_error(a):
    """Of two stable methods, relative to the matrix's norm."""
    return 8 * max(*a.shape[-2:], 2) * eps(np.float64)


def condition(a):
    return np.linalg.cond(a)[..., None, None] if a.size else np.ones((*a.shape[:-2], 1, 1))


def stack_and_sides(draw, least=0):
    stack = draw.one_of((), (), draw.shape(1, 2, most=20))
    most = 12 if stack else 150
    return stack, draw.length(least, most), draw.length(least, most)


def matrices(draw, *, square=False, least=0):
    stack, rows, columns = stack_and_sides(draw, least)
    shape = (*stack, rows, rows if square else columns)
    return draw.array(ALL, shape, draw.one_of(moderate, moderate, whole))


def regular(draw):
    """Square, and far from singular."""
    stack, side, _ = stack_and_sides(draw)
    a = draw.view(moderate(draw.rng, draw.dtype(), (*stack, side, side)))
    assume(np.all(condition(double(a.numpy)) < 1e6))
    return a


def right_sides(draw, a):
    rows = a.shape[-2]
    shape = draw.one_of((rows,), (*draw.shape_within(a.shape[:-2]), rows, draw.length(0, 40)))
    return draw.array(draw.partner(a.dtype), shape, moderate)


def assert_rounded(actual, dtype, expected, bound):
    """The result is then rounded to its dtype."""
    rounding = ulp(np.abs(expected) + bound, real_part(widened(dtype)))
    assert_within(actual, dtype, expected, bound + rounding)


def factors(results, dtypes, models):
    """In double precision, once they have these dtypes, and the shapes of NumPy's."""
    triples = zip(results, dtypes, models, strict=True)
    return [double(fetched_as(result, dtype, model.shape)) for result, dtype, model in triples]


def assert_near(left, right, scale, dtype):
    """For products of factors, each of which was rounded to the dtype."""
    bound = (backward_error(left) + 2 * eps(dtype)) * scale
    assert_everywhere(np.abs(left - right) <= bound, left=left, right=right, bound=bound)


def assert_orthonormal(columns, dtype):
    bound = backward_error(columns) + 2 * eps(dtype)
    products = adjoint(columns) @ columns
    assert_everywhere(np.abs(products - np.eye(columns.shape[-1])) <= bound, products=products)


def assert_solution(actual, dtype, a, b, solve):
    """`b` is one vector if it is 1-D."""
    expected = solve(a, b[:, None] if b.ndim == 1 else b)
    bound = backward_error(a) * condition(a) * norm(expected)
    if b.ndim == 1:
        expected, bound = expected[..., 0], bound[..., 0]
    assert_rounded(actual, dtype, expected, bound)


@examples_of("linalg.solve")
def test_solve(draw, f):
    a = regular(draw)
    b = right_sides(draw, a)
    dtype = inexact(promoted(a.dtype, b.dtype))
    assert_solution(f(a, b), dtype, double(a.numpy), double(b.numpy), np.linalg.solve)


@examples_of("linalg.solve_triangular")
def test_solve_triangular(draw, f):
    options = draw.options(lower=[True, False], unit_diagonal=[True, False])
    stack, side, _ = stack_and_sides(draw)
    dtype = draw.dtype()
    values = moderate(draw.rng, dtype, (*stack, side, side))
    if dtype not in BITS:
        # A random triangle's condition number grows exponentially.
        values = cast(double(values) / max(side, 1) + 2 * np.eye(side), dtype)
    a = draw.view(values)
    b = right_sides(draw, a)
    triangle = (np.tril if options.get("lower") else np.triu)(double(a.numpy))
    if options.get("unit_diagonal"):
        triangle = np.where(np.eye(side, dtype=bool), 1, triangle)
    assume(np.all(condition(triangle) < 1e6))
    dtype = inexact(promoted(a.dtype, b.dtype))
    assert_solution(f(a, b, **options), dtype, triangle, double(b.numpy), np.linalg.solve)


@examples_of("linalg.inv")
def test_inv(draw, f):
    a = regular(draw)
    assert_solution(f(a), inexact(a.dtype), double(a.numpy), np.eye(a.shape[-1]), np.linalg.solve)


@examples_of("linalg.det linalg.slogdet")
def test_determinants(draw, f):
    x = regular(draw)
    a, dtype = double(x.numpy), inexact(x.dtype)
    sign, logarithm = np.linalg.slogdet(a)
    # NumPy adds up logarithms, each of which is rounded.
    error = backward_error(a) * (condition(a)[..., 0, 0] + np.abs(logarithm))
    if f.name == "det":
        expected = sign * np.exp(logarithm.astype(np.longdouble))
        assert_rounded(f(x), dtype, expected, error * np.abs(expected))
    else:
        result = f(x)
        assert_rounded(result.sign, dtype, sign, error)
        assert_rounded(result.logabsdet, real_part(dtype), logarithm, error)


@examples_of("linalg.det linalg.slogdet")
def test_determinants_of_singular_matrices(draw, f):
    side = draw.length(1, 40)
    values = moderate(draw.rng, draw.dtype(), (side, side))
    values[:, draw.axis(side)] = 0
    x = draw.view(values)
    dtype = inexact(x.dtype)
    expected = (
        cast(0, dtype) if f.name == "det" else [cast(0, dtype), cast(-np.inf, real_part(dtype))]
    )
    assert_same(f(x), expected, signed_zeros=False)


@examples_of("linalg.matrix_power")
def test_matrix_power(draw, f):
    x, n = regular(draw), draw.integer(-3, 5)
    if x.dtype in BITS and n >= 0:
        f.agrees(x, n)
        return
    a, dtype = double(x.numpy), inexact(x.dtype)
    base = np.linalg.inv(a) if n < 0 else a
    sizes = np.linalg.matrix_power(np.abs(base), abs(n))
    bound = abs(n) * (a.shape[-1] + 2) * eps(widened(dtype)) * sizes
    if n < 0:
        bound = bound - n * backward_error(a) * condition(a) * norm(base) ** -n
    assert_rounded(f(x, n), dtype, np.linalg.matrix_power(a, n), bound)


@examples_of("linalg.cholesky")
def test_cholesky(draw, f):
    options = draw.options(upper=[True, False])
    stack, side, _ = stack_and_sides(draw)
    dtype = draw.dtype([d for d in ALL if d.itemsize > 1])
    noise = double(moderate(draw.rng, dtype, (*stack, side, side)))
    # The triangles differ, and only one is read. Either is dominated by the diagonal.
    values = np.where(np.eye(side, dtype=bool), np.ceil(greatest(noise) + 1) * side, noise)
    x = draw.view(cast(values, dtype))
    expected = np.linalg.cholesky(double(x.numpy), **options)
    bound = backward_error(expected) * greatest(expected)
    assert_rounded(f(x, **options), inexact(dtype), expected, bound)


@examples_of("linalg.lu")
def test_lu(draw, f):
    x = matrices(draw)
    a, dtype = double(x.numpy), inexact(x.dtype)
    *stack, rows, columns = a.shape
    k = min(rows, columns)
    models = [np.empty((*stack, *sides)) for sides in ((rows, rows), (rows, k), (k, columns))]
    p, lower, upper = factors(f(x), [real_part(dtype), dtype, dtype], models)
    assert np.all((p == 0) | (p == 1))
    assert np.all(p @ p.mT == np.eye(rows))
    assert np.all(np.triu(lower) == np.eye(rows, k))
    assert np.all(np.tril(upper, -1) == 0)
    # Partial pivoting, in which a complex number's size may be the sum of its parts'.
    assert np.all(np.abs(lower) <= (1.42 if dtype in COMPLEX else 1))
    assert_near(p @ lower @ upper, a, greatest(np.abs(lower) @ np.abs(upper)), dtype)


@examples_of("linalg.qr")
def test_qr(draw, f):
    x = matrices(draw)
    options = draw.options(mode=["reduced", "complete"])
    a, dtype = double(x.numpy), inexact(x.dtype)
    q, r = factors(f(x, **options), [dtype] * 2, np.linalg.qr(a, **options))
    assert_orthonormal(q, dtype)
    assert np.all(np.tril(r, -1) == 0)
    assert_near(q @ r, a, norm(a), dtype)


@examples_of("linalg.svd linalg.svdvals")
def test_singular_values(draw, f):
    x = matrices(draw)
    a, dtype = double(x.numpy), inexact(x.dtype)
    options = draw.options(full_matrices=[False, True]) if f.name == "svd" else {}
    result = f(x, **options)
    values = result.S if f.name == "svd" else result
    assert_rounded(
        values, real_part(dtype), np.linalg.svdvals(a), backward_error(a) * norm(a)[..., 0]
    )
    if f.name == "svd":
        u, s, vh = factors(result, [dtype, real_part(dtype), dtype], np.linalg.svd(a, **options))
        assert_orthonormal(u, dtype)
        assert_orthonormal(adjoint(vh), dtype)
        k = s.shape[-1]
        assert_near(u[..., :k] * s[..., None, :] @ vh[..., :k, :], a, norm(a), dtype)


@examples_of("linalg.eigh linalg.eigvalsh")
def test_hermitian_eigenvalues(draw, f):
    x = matrices(draw, square=True)
    given, dtype = double(x.numpy), inexact(x.dtype)
    below = np.tril(given, -1)
    a = below + adjoint(below) + given.real * np.eye(given.shape[-1])
    result = f(x)
    values = result.eigenvalues if f.name == "eigh" else result
    bound = backward_error(a) * norm(a)[..., 0]
    assert_rounded(values, real_part(dtype), np.linalg.eigvalsh(given), bound)
    if f.name == "eigh":
        w, v = factors(result, [real_part(dtype), dtype], np.linalg.eigh(given))
        assert_orthonormal(v, dtype)
        assert_near(a @ v, v * w[..., None, :], norm(a), dtype)


@examples_of("linalg.eig linalg.eigvals")
def test_eigenvalues(draw, f):
    x = matrices(draw, square=True)
    a = double(x.numpy)
    # Always complex, as in the standard. NumPy's are real if they can be.
    dtype = promoted(inexact(x.dtype), np.dtype("complex64"))
    expected, vectors = np.linalg.eig(a)
    result = f(x)
    w = fetched_as(result.eigenvalues if f.name == "eig" else result, dtype, expected.shape)
    # Bauer and Fike's bound. The order is open, so the values are paired first.
    bounds = (backward_error(a) * condition(vectors) + eps(dtype)) * norm(a)
    for place in np.ndindex(a.shape[:-2]):
        distances = np.abs(w[place][:, None] - expected[place])
        too_far = ~(distances <= np.nan_to_num(bounds[place]))
        assert not too_far[scipy.optimize.linear_sum_assignment(too_far)].any()
    if f.name == "eig":
        v = double(fetched_as(result.eigenvectors, dtype, a.shape))
        assert_near(a @ v, v * w[..., None, :], norm(a), dtype)
        assert_near(np.linalg.vector_norm(v, axis=-2, keepdims=True), 1, a.shape[-1], dtype)


def of_any_rank(draw):
    """Matrices, options, the tolerance that these mean, and the condition number above it."""
    stack, rows, columns = stack_and_sides(draw, 1)
    values = moderate(draw.rng, draw.dtype(), (*stack, rows, columns))
    if draw.flag():
        values = values[..., draw.rng.integers(0, rows, rows), :]
    x = draw.view(values)
    options = draw.options(rtol=[1e-3, 0.3])
    # As in the standard. NumPy's pinv and lstsq have other defaults.
    rtol = options.get("rtol", max(rows, columns) * eps(inexact(x.dtype)))
    if options and stack and draw.flag():
        options["rtol"] = draw.view(np.full(draw.shape_within(stack), rtol))
    s = np.linalg.svdvals(double(x.numpy))
    shares = s / np.maximum(s[..., :1], 1e-300)
    # Right at the tolerance, rounding decides the rank.
    assume(np.all(np.abs(shares - rtol) > 0.02 * rtol + eps(np.float64)))
    gap = np.min(np.abs(np.where(shares > rtol, shares, np.inf)), axis=-1)
    cut = np.max(np.where(shares > rtol, 0, shares), axis=-1)
    return x, options, rtol, np.asarray(np.maximum(1 / (gap - cut), 1))[..., None, None]


@examples_of("linalg.matrix_rank")
def test_matrix_rank(draw, f):
    x, options, rtol, _ = of_any_rank(draw)
    assert_same(f(x, **options), np.linalg.matrix_rank(double(x.numpy), rtol=rtol))


@examples_of("linalg.pinv")
def test_pinv(draw, f):
    x, options, rtol, conditions = of_any_rank(draw)
    a = double(x.numpy)
    expected = np.linalg.pinv(a, rtol=rtol)
    bound = backward_error(a) * conditions * norm(expected)
    assert_rounded(f(x, **options), inexact(x.dtype), expected, bound)


def test_least_squares_in_float32_lose_no_digits_to_the_condition_number():
    a = np.vander(np.linspace(1, 2, 9), 4).astype(np.float32)
    b = np.sum(a, axis=1)
    solution = keel.linalg.lstsq(keel.asarray(a), keel.asarray(b)).solution
    assert_within(solution, a.dtype, np.linalg.lstsq(a, b)[0], 2 * eps(a.dtype))


def test_rank_and_pinv_take_singular_values_beyond_the_range_of_float32():
    a = keel.full((2, 2), 2.0**127, dtype=keel.float32)
    assert_same(keel.linalg.matrix_rank(a), np.int64(1))
    assert_same(keel.linalg.pinv(a), np.full((2, 2), 2.0**-129, np.float32))


@examples_of("linalg.lstsq")
def test_lstsq(draw, f):
    x, options, rtol, conditions = of_any_rank(draw)
    y = draw.array(x.dtype, right_sides(draw, x).shape, moderate)
    a, dtype = double(x.numpy), inexact(x.dtype)
    b = double(y.numpy)[:, None] if y.ndim == 1 else double(y.numpy)
    # NumPy's lstsq takes no stacks, and gives residuals only at full rank.
    inverse = np.linalg.pinv(a, rtol=rtol)
    solution = inverse @ b
    residuals = np.sum(np.abs(a @ solution - b) ** 2, axis=-2)
    error = backward_error(a) * conditions * norm(b)
    bound = error * norm(inverse)
    residual_bound = (2 * error * conditions * norm(b))[..., 0]
    if y.ndim == 1:
        solution, bound = solution[..., 0], bound[..., 0]
        residuals, residual_bound = residuals[..., 0], residual_bound[..., 0]
    result = f(x, y, **options)
    assert_rounded(result.solution, dtype, solution, bound)
    assert_rounded(result.residuals, real_part(dtype), residuals, residual_bound)
    assert_same(result.rank, np.linalg.matrix_rank(a, rtol=rtol))
    values = np.linalg.svdvals(a)
    assert_rounded(
        result.singular_values, real_part(dtype), values, backward_error(a) * norm(a)[..., 0]
    )

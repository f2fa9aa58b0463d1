import numpy as np
import pytest

from ..check import WrongResultError, check

# Longer than the pieces in which arrays are compared.
RIGHT = np.linspace(-2, 2, 100_000).reshape(100, 1000)


def test_a_flat_result_that_is_only_rounded_is_right():
    check("gelu", [RIGHT.astype(np.float32).ravel()], [RIGHT], 1e-7)


@pytest.mark.parametrize("position", [0, 50_000, -1])
@pytest.mark.parametrize("error", [3e-5, np.nan, np.inf])
def test_one_wrong_element_is_refused(position, error):
    result = RIGHT.flatten()
    result[position] += error
    with pytest.raises(WrongResultError, match="result 1 is off by"):
        check("nbody", [RIGHT, result], [RIGHT, RIGHT], 1e-5)


@pytest.mark.parametrize("results", [[], [RIGHT[1:]], [RIGHT, RIGHT]])
def test_a_missing_short_or_extra_result_is_refused(results):
    with pytest.raises(WrongResultError, match="elements"):
        check("gelu", results, [RIGHT], 1e-5)


def test_indices_get_no_tolerance():
    with pytest.raises(WrongResultError):
        check("argsort", [np.array([0, 999_999])], [np.array([0, 1_000_000])], 1e-5)


def test_eigenvectors_may_change_sign_but_not_order():
    values, vectors = np.linalg.eigh(np.array([[2.0, 1.0], [1.0, 3.0]]))
    check("eigh", [values, vectors * [1, -1]], [values, vectors], 1e-12)
    with pytest.raises(WrongResultError):
        check("eigh", [values, vectors[:, ::-1]], [values, vectors], 1e-12)

"""Operators, with Keel's arrays, NumPy's, lists and numbers on either side."""

import operator

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import keel

ARITHMETIC = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift"
COMPARISONS = "lt le eq ne gt ge"
A = np.array([[5, 2], [3, 7]], np.int16)
B = np.array([[1, 2], [4, 3]], np.int32)


def check(result, expected):
    assert isinstance(result, keel.Array)
    assert_array_equal(np.asarray(result), expected, strict=True)


@pytest.mark.parametrize("other", [B, B.tolist(), B[1, 1], 3, True], ids=type)
@pytest.mark.parametrize("name", f"{ARITHMETIC} {COMPARISONS}".split())
def test_binary_operators_give_numpys_values_in_keels_arrays(name, other):
    apply = getattr(operator, name)
    x = keel.asarray(A)
    check(apply(x, other), apply(A, other))
    check(apply(other, x), apply(other, A))
    check(apply(x, keel.asarray(other)), apply(A, np.asarray(other)))


def test_matmul():
    x = keel.asarray(A)
    check(x @ B, A @ B)
    check(B @ x, B @ A)
    check(B.tolist() @ x, B.tolist() @ A)
    with pytest.raises(ValueError, match="matmul"):
        x @ 2


@pytest.mark.parametrize("apply", [operator.neg, operator.pos, operator.invert, abs])
def test_unary_operators(apply):
    check(apply(keel.asarray(A - 4)), apply(A - 4))


@pytest.mark.parametrize("name", [*ARITHMETIC.replace("_", "").split(), "matmul"])
def test_in_place_operators_keep_the_object_and_its_dtype(name):
    apply = getattr(operator, "i" + name)
    expected = A.astype(np.float32 if name == "truediv" else np.int16)
    x = keel.asarray(expected)
    assert apply(x, B) is x
    check(x, apply(expected, B))


@pytest.mark.parametrize("apply", [operator.iadd, operator.ifloordiv, operator.ipow])
def test_an_in_place_operator_that_fails_changes_nothing(apply):
    x = keel.asarray(A[0])
    with pytest.raises(TypeError, match="cannot hold"):
        apply(x, 0.5)
    with pytest.raises(ValueError, match=r"shape \(2, 2\)"):
        apply(x, B)
    check(x, A[0])


def test_python_numbers_are_weak_and_numpys_are_not():
    x = keel.ones(1, dtype=keel.float32)
    assert (x * 2.0).dtype == keel.float32
    assert (x * 2j).dtype == keel.complex64
    assert (x * np.float64(2)).dtype == (np.float64(2) * x).dtype == keel.float64
    assert (x * np.complex128(2)).dtype == keel.complex128


def test_an_int_must_fit_where_the_result_is_an_integer():
    x = keel.ones(1, dtype=keel.uint8)
    for number in (256, -1, 10**30):
        with pytest.raises(OverflowError, match=f"{number} does not fit"):
            x + number
        with pytest.raises(OverflowError, match=f"{number} does not fit"):
            x[0] = number


def test_any_int_can_be_compared_or_become_a_float():
    top = keel.asarray(2**64 - 1)
    assert top < 2**64
    assert top != 2**64
    assert top > -(10**400)
    assert (top / 10**30).item() == (2**64 - 1) / 1e30
    assert (keel.asarray(2.0) * 10**30).item() == 2e30
    assert keel.asarray(1e31) > 10**30
    assert keel.full(1, 10**30, dtype="float64").item() == 1e30


def test_other_types_are_asked_in_turn():
    class Other:
        def __radd__(self, _):
            return "theirs"

    x = keel.ones(2)
    assert x + Other() == "theirs"
    assert operator.eq(x, None) is False
    assert (x != "text") is True
    with pytest.raises(TypeError, match="unsupported operand"):
        x * None
    with pytest.raises(TypeError, match="unsupported operand"):
        pow(x, 2, 5)


@pytest.mark.parametrize("other", [B, B.tolist(), B[1, 1], -3], ids=type)
def test_divmod(other):
    x = keel.asarray(A)
    results = (*divmod(x, other), *divmod(other, x))
    for result, expected in zip(results, (*divmod(A, other), *divmod(other, A)), strict=True):
        check(result, expected)
    with pytest.raises(TypeError, match="unsupported operand"):
        divmod(x, None)


@pytest.mark.parametrize(
    ("base", "members"),
    [
        (list, {"__array_ufunc__": None}),
        (object, {"__array_ufunc__": None, "__array__": lambda _: B}),
        (object, {"__len__": lambda _: 2, "__getitem__": lambda _, i: B[i]}),
    ],
)
def test_what_is_not_plainly_an_array_has_its_own_operators(base, members):
    reflected = dict.fromkeys(("__radd__", "__gt__", "__rdivmod__"), lambda *_: "theirs")
    other = type("Other", (base,), members | reflected)()
    for apply in (operator.add, operator.iadd, operator.lt, divmod):
        assert apply(keel.asarray(A), other) == "theirs"


def test_a_range_is_an_operand():
    check(keel.asarray(A) + range(2), A + range(2))

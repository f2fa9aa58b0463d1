"""The properties, methods and protocols of keel.Array."""

import copy
import operator
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import keel

A = np.array([[3.0, -1.5, 2.0], [0.0, 4.25, -6.0]])
DTYPES = [value for value in vars(keel).values() if isinstance(value, keel.DType)]


@pytest.mark.parametrize(
    "expression",
    [
        *("x.shape", "x.ndim", "x.size", "x.itemsize", "x.nbytes", "len(x)", "x.T", "x.mT"),
        *("(x * 1j).real", "(x * 1j).imag", "(x * 1j).conj()", "x.round()", "x.clip(0, 3)"),
        *("x.reshape(3, 2)", "x.reshape([-1])", "x.reshape(6)", "x.ravel()", "x.flatten()"),
        *("x.transpose()", "x.transpose(1, 0)", "x.transpose((0, 1))", "x.swapaxes(0, 1)"),
        *("x[:1].squeeze()", "x[:1, :1].squeeze(1)", "x.repeat(2, 1)", "x.take([2, 0], 1)"),
        *("x.sum()", "x.sum(1, keepdims=True)", "x.prod(0)", "x.mean(axis=(0, 1))", "x.var(0)"),
        *("x.std(ddof=1)", "x.min(1)", "x.max()", "x.argmin()", "x.argmax(0)", "x.any()"),
        *("x.all(1)", "x.cumsum()", "x.cumprod(1)", "x.argsort()", "x.dot(x.T)", "x.nonzero()"),
        *("x.astype('int32')", "x.copy()", "x.tolist()", "x[1, 1].item()", "list(x)"),
        *("list(reversed(x))", "4.25 in x", "5 in x", "None in x", "(y := x.copy(), y.sort(0))[0]"),
    ],
)
def test_members_do_what_numpys_do(expression):
    expected = np.asarray(eval(expression, {"x": A}))
    assert_allclose(np.asarray(eval(expression, {"x": keel.asarray(A)})), expected, strict=True)


def test_a_0d_array_is_a_number():
    assert int(keel.asarray(-2.75)) == -2
    assert type(int(keel.asarray(True))) is int
    assert float(keel.asarray(3, dtype=keel.uint8)) == 3.0
    assert complex(keel.asarray(1 + 2j)) == 1 + 2j
    assert "abc"[keel.asarray(1)] == "b"
    assert keel.asarray([[5]]).item() == 5
    assert f"{keel.asarray(1 / 3):.2f}" == "0.33"
    assert keel.asarray([2])
    assert not keel.asarray(0j)


@pytest.mark.parametrize(
    ("convert", "value", "error"),
    [
        (bool, [1, 2], ValueError),
        (bool, [], ValueError),
        (int, [1], TypeError),
        (int, float("nan"), ValueError),
        (int, float("inf"), OverflowError),
        (float, 1j, TypeError),
        (operator.index, 1.0, TypeError),
        (operator.index, True, TypeError),
        (len, 1, TypeError),
        (iter, 1, TypeError),
        (hash, 1, TypeError),
        (keel.Array.item, [1, 2], ValueError),
        ("{:.1f}".format, [1.0], TypeError),
    ],
)
def test_other_conversions_are_refused(convert, value, error):
    x = keel.asarray(value)
    with pytest.raises(error):
        convert(x)


def test_an_array_cannot_be_constructed_or_derived_from():
    for make in (keel.Array, lambda: keel.Array.__new__(keel.Array)):
        with pytest.raises(TypeError, match="asarray"):
            make()
    with pytest.raises(TypeError):
        type("Derived", (keel.Array,), {})


def test_str_is_numpys():
    for values in (A, np.arange(2000), np.array(2.5), np.array([1 + 2j, -10.5j])):
        assert str(keel.asarray(values)) == f"{keel.asarray(values)}" == str(values)


@pytest.mark.usefixtures("cpu")
def test_repr_shows_what_the_values_do_not():
    assert repr(keel.asarray(True)) == "Array(True, dtype=bool)"
    assert repr(keel.eye(2, dtype="int8")) == "Array([[1, 0],\n       [0, 1]], dtype=int8)"
    assert repr(keel.zeros((0, 3))) == "Array([], shape=(0, 3), dtype=float64)"
    assert repr(keel.asarray([1.5 + 1j, 2 - 1j])) == "Array([1.5+1.j, 2. -1.j], dtype=complex128)"
    assert repr(keel.arange(1001)) == (
        "Array([   0,    1,    2, ...,  998,  999, 1000], shape=(1001,), dtype=int64)"
    )


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_arrays_and_dtypes_pickle(dtype):
    assert pickle.loads(pickle.dumps(dtype)) is dtype
    assert copy.deepcopy(dtype) is dtype
    for x in (keel.arange(6).reshape(2, 3).T, keel.asarray(1), keel.zeros((0, 2))):
        x = x.astype(dtype)
        back = pickle.loads(pickle.dumps(x))
        assert (back.dtype, back.shape, back.tolist()) == (dtype, x.shape, x.tolist())


def test_a_pickle_of_the_first_release_loads():
    stored = b"ckeel._protocols\nfrom_bytes\n(C\x04\x01\x00\xfe\xffVint16\n(I2\nI1\nttR."
    x = pickle.loads(stored)
    assert (x.dtype, x.tolist()) == (keel.int16, [[1], [-2]])


def test_tobytes_is_in_row_major_order():
    assert keel.asarray(A).T.tobytes() == A.T.tobytes()


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_is_independent_and_stays_in_its_session(duplicate):
    x = keel.zeros(2, device=keel.Session("cpu"))
    y = duplicate(x)
    y += 1
    assert (x.tolist(), y.tolist(), y.device) == ([0, 0], [1, 1], x.device)


def test_iterating_evaluates_once(cpu):
    x = keel.sin(keel.arange(50.0))
    launches = cpu.stats().launches
    assert_allclose([float(element) for element in x], np.sin(np.arange(50.0)))
    assert cpu.stats().launches == launches + 1


@pytest.mark.parametrize("decimals", [-2, -1, 0, 1, 3])
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128", "int16", "uint64"])
def test_rounding_to_decimals_gives_numpys_values(dtype, decimals):
    values = np.array([0.125, 2.71828, 15, 25, 26, 149.95, 250, 350, 1234.5678])
    values = values if dtype == "uint64" else np.concatenate([values, -values])
    values = (values * (1 + 2j) if dtype == "complex128" else values).astype(dtype)
    for result in (keel.asarray(values).round(decimals), round(keel.asarray(values), decimals)):
        np.testing.assert_array_equal(np.asarray(result), values.round(decimals), strict=True)


def test_rounding_loses_nothing_to_scaling():
    extremes = [1e308, -np.inf, 0.5]
    assert keel.asarray(extremes).round(5).tolist() == extremes
    assert keel.asarray(extremes).round(10**9).tolist() == extremes
    assert keel.asarray(extremes).round(-400).tolist() == [0, -np.inf, 0]
    assert keel.asarray(1000.5, dtype="float16").round(2).item() == 1000.5
    assert keel.asarray(2**62 + 3).round(-1).item() == round(2**62 + 3, -1)
    assert keel.asarray(127, dtype="int8").round(-3).item() == 0


def test_round_without_digits_gives_an_int():
    assert [repr(round(keel.asarray(value))) for value in (2.5, -3.5, 7)] == ["2", "-4", "7"]
    with pytest.raises(TypeError, match=r"x\.round\(\)"):
        round(keel.ones(2))


@pytest.mark.parametrize("name", ["mean", "var", "std"])
def test_means_and_spreads_take_a_dtype(name):
    values = np.array([[2**24, 1, 1], [3, 4, 6]], np.float32)
    method = getattr(keel.asarray(values), name)
    expected = getattr(values, name)(1, np.float64)
    assert_allclose(np.asarray(method(1, dtype=np.float64)), expected, 1e-14, strict=True)
    with pytest.raises(TypeError, match="floating"):
        method(dtype=int)


def test_errors_name_the_public_class():
    for name in ("sum", "flatten", "__array__", "__dlpack__"):
        with pytest.raises(TypeError, match=rf"^Array\.{name}\(\)"):
            getattr(keel.ones(1), name)(unknown=1)

"""What asarray takes, which is also what every function takes in place of an array."""

import array
import collections
import ctypes

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import keel

NAMES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float16", "float32", "float64", "complex64", "complex128"),
)
LAYOUTS = {
    "row-major": lambda a: a,
    "column-major": np.asfortranarray,
    "sparse": lambda a: a[::2, 1:, ::3],
    "reversed": lambda a: a[::-1, :, ::-1],
    "broadcast": lambda a: np.broadcast_to(a[0, 0], (2, 5, 4)),
    "0-d": lambda a: a[1, 1, 1, ...],
    "scalar": lambda a: a[1, 1, 1],
    "empty": lambda a: a[:, :0],
    "swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "swapped and sparse": lambda a: a.astype(a.dtype.newbyteorder())[:, ::-2],
    "unaligned": lambda a: np.frombuffer(b"x" + a.tobytes(), a.dtype, offset=1),
    "field": lambda a: np.rec.fromarrays([a.astype(bool), a])["f1"],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", NAMES)
def test_numpy_arrays_of_any_dtype_and_layout(name, layout):
    values = np.arange(24).reshape(2, 3, 4) % 7
    source = LAYOUTS[layout]((values * (1 - 2j) if "complex" in name else values).astype(name))
    x = keel.asarray(source)
    assert (x.dtype, x.shape) == (getattr(keel, name), source.shape)
    assert x.tolist() == source.tolist()


def test_bfloat16_goes_both_ways():
    source = np.array([[1.5, -2.0], [3e38, 0.25]], ml_dtypes.bfloat16).T
    x = keel.asarray(source)
    assert x.dtype == keel.bfloat16
    assert x.tolist() == source.astype(float).tolist()
    assert_array_equal(np.asarray(x), source, strict=True)
    assert keel.asarray(source[0, 0]).dtype == keel.bfloat16


def test_a_bool_that_is_neither_0_nor_1_is_true():
    odd = np.array([0, 2, 255, 1], np.uint8).view(bool)
    assert keel.sum(odd) == 3
    assert keel.sum(odd[1::2]) == 2


def test_the_values_are_copied():
    source = np.zeros(3)
    x = keel.asarray(source) + 1
    source[:] = 7
    assert x.tolist() == [1, 1, 1]


def test_buffers_of_the_standard_library():
    assert keel.asarray(b"ab").tolist() == [97, 98]
    assert keel.asarray(array.array("h", [1, -2])).dtype == keel.int16
    assert keel.asarray(memoryview(array.array("d", [1, 2, 3]))[::-2]).tolist() == [3, 1]
    assert keel.asarray((ctypes.c_int32 * 2 * 2)((1, 2), (3, 4))).tolist() == [[1, 2], [3, 4]]
    assert keel.asarray((ctypes.c_int32.__ctype_be__ * 1)(258)).tolist() == [258]
    assert keel.asarray(ctypes.c_double(2.5)).tolist() == 2.5


def test_an_object_with_dunder_array():
    class Column:
        def __array__(self, dtype=None, copy=None):
            return np.array([1.5, 2.5], np.float32)

    assert keel.asarray(Column()).dtype == keel.float32
    assert (keel.ones(2) + Column()).tolist() == [2.5, 3.5]


@pytest.mark.parametrize(
    "values",
    [
        True,
        -3,
        2**63,
        2.5,
        1j,
        [],
        [[], []],
        [True, 2],
        [[1, 2.5], (3, True)],
        [1, 1j],
        [2**63, 2**64 - 1],
        range(3),
        collections.deque([1.0, 2.0]),
        [np.float32(1), np.float32(2)],
        [np.float32(1), 2.0],
        [np.int8(1), np.uint8(2), True],
        [np.array(1), np.array(2.5)],
        [np.arange(2), [2.5, 3]],
        [[np.ones(2, np.int8)], [np.zeros(2, np.int16)]],
    ],
    ids=repr,
)
def test_numbers_and_sequences_get_numpys_dtype_and_shape(values):
    assert_array_equal(np.asarray(keel.asarray(values)), np.asarray(values), strict=True)


def test_lists_of_keel_arrays_are_joined_without_evaluating_them(cpu):
    x = keel.arange(3.0)
    launches = cpu.stats().launches
    joined = keel.asarray([[x.sum(), 1], [x[1], x.max()]])
    assert cpu.stats().launches == launches
    assert joined.tolist() == [[3, 1], [1, 2]]


@pytest.mark.parametrize("name", NAMES)
def test_numbers_are_converted_as_numpy_does(name):
    values = [0, 1, True, 2.75, 100]
    x = keel.asarray(values, dtype=getattr(keel, name))
    assert_array_equal(np.asarray(x), np.array(values, name), strict=True)


def test_integers_keep_all_their_bits():
    assert keel.asarray([2**64 - 1, 2**53 + 1]).tolist() == [2**64 - 1, 2**53 + 1]
    assert keel.asarray([-(2**63), 2**53 + 1, 0.5], dtype=keel.int64)[1] == 2**53 + 1
    assert keel.asarray([10**30, 0.5]).tolist() == [1e30, 0.5]


@pytest.mark.parametrize(
    ("values", "dtype", "error", "words"),
    [
        ([128], keel.int8, OverflowError, "128 does not fit in int8"),
        ([-1], keel.uint64, OverflowError, "-1 does not fit in uint64"),
        ([2.0**63], keel.int64, OverflowError, "does not fit in int64"),
        ([10**30], None, OverflowError, "does not fit in int64"),
        ([-1, 2**63], None, OverflowError, "-1 does not fit in uint64"),
        ([10**400], keel.float64, OverflowError, "too large"),
        ([float("nan")], keel.int32, ValueError, "nan does not fit"),
        ([1j], keel.float64, TypeError, "1j does not fit in float64"),
        ([[1], [2, 3]], None, ValueError, "ragged"),
        ([[1], 2], None, ValueError, "ragged"),
        ([1, [2]], None, ValueError, "ragged"),
        ([[], [1]], None, ValueError, "ragged"),
        ([[], 1], None, ValueError, "ragged"),
        ([np.ones(2), np.ones(3)], None, ValueError, "shape"),
        ("12", None, TypeError, "not str"),
        ([1, None], None, TypeError, "not NoneType"),
        ({1: 2}, None, TypeError, "not dict"),
        (np.array(["a"]), None, TypeError, "<U1"),
        (np.array([None]), None, TypeError, "object"),
        (np.datetime64("2020"), None, TypeError, "datetime64"),
        (np.zeros(1, np.longdouble), None, TypeError, "float128"),
        (np.zeros(1, "i4,i4"), None, TypeError, "no dtype"),
        (np.zeros((1,) * 33), None, ValueError, "32"),
        ([1], "float8", TypeError, "float8"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_cannot_be_an_array_is_refused(values, dtype, error, words):
    with pytest.raises(error, match=words):
        keel.asarray(values, dtype=dtype)


def test_a_list_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(ValueError, match="nested more than 32"):
        keel.asarray(loop)
    loop.insert(0, keel.ones(2))
    with pytest.raises(RecursionError):
        keel.asarray(loop)


def test_a_keel_array_is_itself_unless_a_copy_is_asked_for():
    x = keel.arange(3)
    assert keel.asarray(x) is x
    assert keel.asarray(x, dtype=keel.int64, device=x.device, copy=False) is x
    assert keel.astype(x, keel.int64, copy=False) is x
    for copy in (keel.asarray(x, copy=True), keel.astype(x, keel.int64), x.copy()):
        copy[0] = 9
        assert x[0] == 0


@pytest.mark.parametrize("values", [np.ones(2), [1.0], keel.arange(2)], ids=type)
def test_copy_false_is_an_error_where_a_copy_is_needed(values):
    with pytest.raises(ValueError, match="borrow"):
        keel.asarray(values, dtype=keel.float64, copy=False)


@pytest.mark.parametrize("spelling", [keel.float32, "float32", np.float32, np.dtype(">f4")])
def test_a_dtype_has_several_spellings(spelling):
    assert keel.zeros(1, dtype=spelling).dtype is keel.float32


def test_pythons_types_stand_for_the_default_dtypes():
    dtypes = [keel.zeros(1, dtype=kind).dtype for kind in (bool, int, float, complex)]
    assert dtypes == [keel.bool, keel.int64, keel.float64, keel.complex128]


@pytest.mark.parametrize(
    "use",
    [
        *("keel.asarray(m)", "keel.asarray([m, m])", "keel.asarray([1, np.ma.masked])"),
        *("x + m", "x += m", "x == m", "x[:] = m", "x[m]", "np.add(m, x)", "keel.sum(m)"),
        *("keel.concat([x, m])", "keel.stack(m)", "keel.from_dlpack(m)", "keel.eval_into(x, m)"),
        *("keel.borrow(m).__enter__()", "keel.zeros(m)", "keel.full(2, m[1])", "x + wrapper"),
        *("keel.quantile(x, m)", "keel.linspace(0, m[1], 2)"),
    ],
)
def test_a_mask_is_never_dropped(use):
    m = np.ma.masked_equal([1, -999, 2], -999)
    wrapper = type("Wrapper", (), {"__array__": lambda _: m})()
    with pytest.raises(TypeError, match=r"MaskedArray.*filled"):
        exec(use, {"keel": keel, "np": np, "x": keel.zeros(3), "m": m, "wrapper": wrapper})


def test_a_masked_array_on_the_left_keeps_its_mask():
    assert (np.ma.masked_equal([1, -999], -999) + keel.ones(2)).tolist() == [2, None]

"""Keel's dtypes among NumPy's, and among their names."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import keel

DTYPES = [value for value in vars(keel).values() if isinstance(value, keel.DType)]


def numpys(dtype):
    return np.dtype(ml_dtypes.bfloat16 if dtype is keel.bfloat16 else dtype.name)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_a_dtype_equals_its_own_spellings_and_no_others(dtype):
    for other in DTYPES:
        theirs = numpys(other)
        codes = [] if other is keel.bfloat16 else [theirs.str, theirs.str[1:]]
        for spelling in (other, other.name, theirs, theirs.type, *codes):
            assert (dtype == spelling) is (spelling == dtype) is (dtype is other)
            assert (dtype != spelling) is (spelling != dtype) is (dtype is not other)


@pytest.mark.parametrize("spelling", [float, int, bool, complex, np.longlong, "double", "single"])
def test_other_spellings_mean_what_they_do_in_numpy(spelling):
    assert keel.zeros(1, dtype=spelling).dtype == spelling
    assert [d.name for d in DTYPES if d == spelling] == [np.dtype(spelling).name]


@pytest.mark.parametrize(
    "other", [None, "", "\ud800", 8, object, Path("float64"), np.dtype("f8").newbyteorder()]
)
def test_all_else_is_unequal(other):
    assert (keel.float64 == other) is (other == keel.float64) is False
    assert (keel.float64 != other) is True


def test_a_dtype_hashes_as_its_name():
    assert len(set(DTYPES)) == len(DTYPES)
    assert {"float32": 4}[keel.float32] == {keel.float32: 4}["float32"] == 4


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_numpy_takes_keels_dtypes(dtype):
    assert np.dtype(dtype).type is np.zeros(2, dtype).dtype.type is numpys(dtype).type


def test_dtypes_need_no_numpy(run_python):
    program = """
        import sys, keel
        print(keel.float32 == "float32", keel.finfo(keel.float32).bits, "numpy" in sys.modules)
        sys.modules["numpy"] = None
        print(hasattr(keel.float32, "dtype"))
    """
    assert run_python(program) == "True 32 False\nFalse\n"

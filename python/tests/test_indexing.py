"""Subscripts, writes, and what it means that arrays are values."""

import numpy as np
import pytest
from numpy import s_
from numpy.testing import assert_array_equal

import keel

A = np.arange(24).reshape(2, 3, 4)
SLICE_WRITES = ["x[i] = i", "x[i] += 1", "x[i] = x[i - 1] * 2", "x.scatter[[i, i]].add(1)"]
KEYS = [
    *(1, -1, np.int8(1), np.array(1), (), ..., None, True, False, np.True_),
    *(s_[1, 2, 3], s_[:, 1:, ::2], s_[..., ::-1], s_[None, 0, ..., None], s_[:, np.int64(1) :]),
    *(s_[-(10**30) : 10**30], s_[:: -(10**30)], s_[:: 10**30], s_[10**30 :: -1]),
    *([1, 0], [], [True, False], s_[:, [[0], [2]], [1, 3]], s_[:, (0, 2)], s_[0, :, range(2)]),
    *(np.array([1, 0], np.uint8), A % 5 == 0, s_[:, A[0] > 6]),
]


@pytest.mark.parametrize("key", KEYS, ids=lambda key: repr(key)[:40])
def test_subscripts_read_and_write_as_numpys_do(key):
    x, expected = keel.asarray(A), A.copy()
    assert_array_equal(np.asarray(x[key]), A[key], strict=True)
    for target in (x, expected):
        target[key] = -1 - A[key]
        target[key] *= 2
    assert_array_equal(np.asarray(x), expected, strict=True)


def test_keel_arrays_as_indices_and_bounds():
    x = keel.arange(6) * 10
    one = keel.asarray(1)
    assert x[one : one + 2].tolist() == [10, 20]
    assert x[one].tolist() == 10
    assert x[x > 30].tolist() == [40, 50]
    x[keel.asarray([0, -1])] = [7, 8]
    assert x.tolist() == [7, 10, 20, 30, 40, 8]


@pytest.mark.parametrize(
    "key",
    [2, -3, np.int64(2), 10**30, (0, 0, 0, 0), (..., ...), 0.0, "a", [0.5], [True], {}, np.ones(1)],
    ids=repr,
)
def test_a_bad_subscript_is_an_index_error(key):
    x = keel.asarray(A)
    with pytest.raises(IndexError):
        x[key]
    with pytest.raises(IndexError):
        x[key] = 0
    assert x.tolist() == A.tolist()


def test_other_mistakes():
    x = keel.asarray(A)
    with pytest.raises(ValueError, match="step"):
        x[::0]
    with pytest.raises(TypeError):
        x[0.5:]
    with pytest.raises(ValueError, match="broadcast"):
        x[0] = [1, 2]
    with pytest.raises(OverflowError, match="300 does not fit in uint8"):
        x.astype(keel.uint8)[0, 0, :2] = [1, 300]
    with pytest.raises(TypeError, match="deleted"):
        del x[0]


@pytest.mark.parametrize("read", [keel.Array.tolist, np.asarray, np.from_dlpack, str, np.sum])
def test_an_index_array_out_of_range_is_an_error_at_the_read(cpu, read):
    x = keel.zeros(3)
    with pytest.raises(IndexError, match="holds 3"):
        read(x[keel.asarray([3])])
    x[keel.asarray([0, 3])] = 1
    with pytest.raises(IndexError, match="holds 3"):
        read(x)
    assert np.asarray(x).tolist() == [1, 0, 0]


@pytest.mark.parametrize("name", ["add", "minimum", "maximum"])
def test_scatter_takes_in_repeated_positions(name):
    key, values = s_[[0, 0, 1], :, 2], np.array([[30], [-4], [15]])
    x, expected = keel.asarray(A), A.copy()
    getattr(x.scatter[key], name)(values)
    getattr(np, name).at(expected, key, values)
    assert x.tolist() == expected.tolist()


def test_a_write_reaches_every_name_of_the_object_and_no_view():
    x = keel.zeros((2, 2))
    alias, row, flat = x, x[0], x.reshape(4)
    x[0, 0] = 1
    row += 5
    assert alias.tolist() == [[1, 0], [0, 0]]
    assert row.tolist() == [5, 5]
    assert flat.tolist() == [0, 0, 0, 0]


@pytest.mark.parametrize(
    "statement",
    [*SLICE_WRITES, *(f"{write}; keel.eval(x)" for write in [*SLICE_WRITES, "x += 1"])],
)
def test_writes_reuse_the_buffer(cpu, statement):
    x = keel.asarray(np.ones((300, 1000)))
    before = cpu.stats()
    for i in range(300):
        exec(statement, {"x": x, "i": i, "keel": keel})
    keel.eval(x)
    assert cpu.stats().peak_bytes - before.peak_bytes < x.nbytes

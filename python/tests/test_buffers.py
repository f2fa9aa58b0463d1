"""NumPy, the buffer protocol, borrowing and eval_into."""

import array
import ctypes
import hashlib
import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import keel

pytestmark = pytest.mark.usefixtures("cpu")

A = np.arange(12.0).reshape(3, 4)


@pytest.mark.parametrize("name", [*keel.__array_namespace_info__().dtypes(), "float16"])
def test_numpy_gets_its_own_scalar_types(name):
    result = np.asarray(keel.asarray(A).astype(name))
    assert result.dtype.type is np.dtype(name).type
    assert_array_equal(result, A.astype(name))


@pytest.mark.parametrize("view", ["x", "x.T", "x[::-1, 1::2]", "x[1, 2]"])
def test_numpy_reads_in_place_and_cannot_write(cpu, view):
    x = keel.asarray(A)
    allocations = cpu.stats().allocations
    result = np.asarray(eval(view))
    assert_array_equal(result, eval(view, {"x": A}))
    assert np.shares_memory(result, np.asarray(x))
    assert cpu.stats().allocations == allocations
    with pytest.raises(ValueError, match="WRITEABLE"):
        result.flags.writeable = True


def test_an_export_keeps_its_values_and_then_its_memory_is_freed(cpu):
    in_use = cpu.stats().bytes_in_use
    x = keel.asarray(A)
    seen = np.asarray(x)
    x[0] = -1
    x += 1
    keel.eval(x)
    del x
    assert_array_equal(seen, A)
    del seen
    assert cpu.stats().bytes_in_use == in_use


def test_dunder_array_follows_numpys_rules():
    x = keel.asarray(A)
    assert np.array(x).flags.writeable
    assert x.__array__(copy=True).flags.writeable
    assert x.__array__(np.int8).dtype == np.int8
    with pytest.raises(ValueError, match="copy=False"):
        x.__array__(np.int8, copy=False)


def test_consumers_of_plain_bytes_get_row_major_order():
    x = keel.asarray(A).T
    assert hashlib.sha256(x).digest() == hashlib.sha256(A.T.tobytes()).digest()
    assert memoryview(x).tolist() == A.T.tolist()
    assert np.asarray(keel.zeros((0, 3))).shape == (0, 3)


def test_a_consumer_may_ask_for_column_major_order():
    fields = (ctypes.c_void_p * 10)()  # A Py_buffer, which starts with the address.
    f_contiguous = 0x58
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(keel.asarray(A)), fields, f_contiguous)
    assert ctypes.string_at(fields[0], A.nbytes) == A.tobytes("F")
    assert ctypes.pythonapi.PyBuffer_IsContiguous(fields, ord("F"))
    ctypes.pythonapi.PyBuffer_Release(fields)


def test_buffers_that_cannot_be_had():
    with pytest.raises(TypeError, match="read-write"):
        io.BytesIO(b"12345678").readinto(keel.zeros(1))
    with pytest.raises(BufferError, match="bfloat16"):
        memoryview(keel.zeros(1, dtype=keel.bfloat16))


@pytest.mark.parametrize(
    "expression",
    [
        *("np.sin(x)", "np.sum(x, axis=0)", "np.mean(x)", "np.std(x, ddof=1)", "np.hypot(A, x)"),
        *("np.concatenate([x, A])", "np.add.reduce(x)", "np.reshape(x, -1, order='F')"),
        *("np.add(A, x, out=np.empty((3, 4)))", "np.where(x > 5, x, 0)", "np.linalg.norm(x)"),
    ],
)
def test_numpys_functions_take_keels_arrays_and_give_their_own(expression):
    result = eval(expression, {"np": np, "A": A, "x": keel.asarray(A)})
    assert isinstance(result, np.ndarray | np.generic)
    assert_allclose(result, eval(expression, {"np": np, "A": A, "x": A}))


def test_numpy_writes_to_its_own_arrays_only():
    x, total = keel.asarray(A), np.ones((3, 4))
    alias = total
    total += x
    assert total is alias
    assert_array_equal(total, A + 1)
    with pytest.raises(ValueError, match="read-only"):
        np.add(A, A, out=x)
    with pytest.raises(TypeError, match="scatter"):
        np.add.at(x, [0], 1)
    assert x.tolist() == A.tolist()


def test_a_borrow_copies_nothing_while_it_lasts(cpu):
    source = np.arange(100_000.0)[::-2]
    allocated = cpu.stats().bytes_allocated
    with keel.borrow(source) as x:
        assert x.sum() == source.sum()
        assert cpu.stats().bytes_allocated - allocated < source.nbytes / 10


@pytest.mark.parametrize("dtype", ["<f8", ">f8"])
def test_results_outlive_a_borrow(dtype):
    source = A.astype(dtype)
    with keel.borrow(source) as x:
        doubled, total, exported = x * 2, x.sum(), np.asarray(x)
        x[0] = -1
        keel.eval(x)
        assert_array_equal(source, A)
    source[:] = 99
    assert (doubled.tolist(), total.item()) == ((A * 2).tolist(), 66)
    assert x.tolist() == [[-1] * 4, *A[1:].tolist()]
    assert_array_equal(exported, A)


def test_a_borrow_holds_the_buffer_until_it_ends_even_by_an_error():
    source = bytearray(b"abc")
    with pytest.raises(BufferError), keel.borrow(source) as x:
        source.append((kept := x.copy()).size)
    source.clear()
    assert kept.tolist() == [97, 98, 99]


def test_the_end_of_a_borrow_copies_nothing_for_its_own_name():
    source = np.arange(1_000_000.0)
    session = keel.Session("cpu", memory_limit=source.nbytes // 4)
    allocated = session.stats().bytes_allocated
    with keel.borrow(source, device=session) as x:
        total, pending = float(x.sum()), x.max()
    assert session.stats().bytes_allocated - allocated < source.nbytes / 100
    assert (total, pending.item()) == (source.sum(), source.max())


@pytest.mark.parametrize("dtype", ["<f8", ">f8"])
@pytest.mark.parametrize(
    "use",
    [
        *("x + 1", "A + x", "-x", "x += 1", "x[0]", "x[0] = 1", "x.scatter[0].add(1)", "len(x)"),
        *("x.shape", "x.copy()", "str(x)", "float(x)", "np.asarray(x)", "memoryview(x)"),
        *("np.from_dlpack(x)", "keel.asarray(x)", "keel.stack([A, x])", "keel.linalg.svd(x)"),
    ],
)
def test_a_borrowed_array_ends_with_its_block(use, dtype):
    with keel.borrow(A.astype(dtype)) as x:
        pass
    with pytest.raises(ValueError, match=r"keep x\.copy\(\)"):
        exec(use, {"keel": keel, "np": np, "A": A, "x": x})
    assert repr(x) == "<keel.Array whose borrow has ended>"


@pytest.mark.parametrize(
    "derive",
    ["x.copy()", "x[:]", "keel.asarray(x)", "x.astype(float, copy=False)", "x.to_device(x.device)"],
)
def test_what_has_the_same_values_outlives_a_borrow(derive):
    source = A.copy()
    with keel.borrow(source) as x:
        kept = eval(derive, {"keel": keel, "x": x})
    source[:] = 99
    assert kept.tolist() == A.tolist()


def test_only_buffers_can_be_borrowed():
    with pytest.raises(TypeError, match="not list"), keel.borrow([1.0]):
        pass


def test_eval_into_writes_without_a_buffer_of_its_own(cpu):
    x = keel.asarray(A)
    allocations = cpu.stats().allocations
    same, flat = np.empty((3, 4)), array.array("i", [0] * 12)
    keel.eval_into(x * 2, same)
    keel.eval_into(x + 0.5, flat)
    assert_array_equal(same, A * 2)
    assert flat.tolist() == list(range(12))
    assert cpu.stats().allocations == allocations


@pytest.mark.parametrize(
    ("destination", "error", "words"),
    [
        (np.zeros((4, 3)), ValueError, "shape"),
        (np.zeros((4, 3)).T, ValueError, "C-contiguous"),
        (np.zeros(12, ">f8"), ValueError, "byte order"),
        (bytes(12), ValueError, "read-only"),
        (np.float64(0), ValueError, "read-only"),
        (keel.zeros(12, device="cpu"), ValueError, "read-only"),
        ([0.0] * 12, TypeError, "not list"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_eval_into_refuses_what_it_cannot_fill(destination, error, words):
    with pytest.raises(error, match=words):
        keel.eval_into(keel.asarray(A), destination)


def test_eval_into_refuses_borrowed_memory():
    source = A.copy()
    with keel.borrow(source) as x, pytest.raises(ValueError, match="borrowed"):
        keel.eval_into(x[::-1], source)


def test_another_device_costs_a_copy_each_way(opencl):
    source = A.copy()
    with keel.borrow(source, device=opencl) as x:
        y = x + 1
    keel.eval_into(y, source)
    assert_array_equal(source, A + 1)
    assert_array_equal(np.asarray(y.T), (A + 1).T)

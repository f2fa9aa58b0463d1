"""Each kind of failure is the exception that Python programs expect, with its cause."""

import errno

import pytest

import keel
from keel.linalg import LinAlgError


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        ("x + ones(3)", ValueError, r"\(2, 2\) and \(3,\)"),
        ("reshape(x, [3])", ValueError, "reshape"),
        ("zeros(-1)", ValueError, "zeros"),
        (
            "zeros(1.5)",
            TypeError,
            "zeros: expected an integer or a sequence of integers, not float",
        ),
        ("zeros(10**30)", OverflowError, "zeros: .* does not fit in int64"),
        ("sum(x, axis=2)", keel.AxisError, "sum: axis 2"),
        ("sum(x, axis='0')", TypeError, "sum: expected a sequence, not str"),
        ("sin(None)", TypeError, "sin: expected an array, .* not NoneType"),
        ("concat(3)", TypeError, "concat: expected a sequence, not int"),
        ("x << 1", TypeError, "takes integers"),
        ("x[2]", IndexError, "out of range"),
        ("full(1, 300, dtype=int8)", OverflowError, "300 does not fit in int8"),
        ("full(1, nan, dtype=int8)", ValueError, "nan does not fit in int8"),
        ("arange(300, dtype=int8)", OverflowError, "does not fit in int8"),
        ("arange('3')", TypeError, "arange: expected a number, not str"),
        ("var(x, correction=None)", TypeError, "var: expected a real number"),
        ("pad(x, 1, mode='mirror')", ValueError, "'mirror' is not one of constant, edge"),
        ("pad(x, [(1, 2, 3)])", ValueError, "two ends"),
        ("histogram(x, range=[1])", ValueError, "two numbers"),
        ("tensordot(x, x, axes=[[0]])", ValueError, "one list for each operand"),
        ("isdtype(int8, 'integer')", ValueError, "not one of bool, signed integer"),
        ("finfo(int8)", TypeError, "iinfo"),
        ("random.normal(0.5)", TypeError, "a key is an integer"),
        ("random.normal(2**64)", OverflowError, "at most 64 bits"),
        ("linalg.matrix_norm(x, ord=3)", ValueError, "not one of fro, nuc, 1"),
        ("linalg.inv(x)", LinAlgError, "singular"),
        ("linalg.cholesky(-x)", LinAlgError, "not positive definite"),
        ("linalg.det(x[:1])", LinAlgError, "square"),
        ("eval(arange(2**50))", MemoryError, "memory"),
        ("load('a\\0b')", ValueError, "null"),
    ],
)
def test_the_exception_and_its_words(call, error, words):
    with pytest.raises(error, match=words) as caught:
        eval(call, {**vars(keel), "x": keel.ones((2, 2))})
    assert caught.type is error


def test_keels_exceptions_derive_from_those_that_numpys_do():
    assert keel.AxisError.__bases__ == (ValueError, IndexError)
    assert LinAlgError.__bases__ == (ValueError,)
    assert keel.DeviceError.__bases__ == (RuntimeError,)


def test_file_errors_have_their_subclass_and_number(tmp_path):
    with pytest.raises(FileNotFoundError, match="Permission denied") as caught:
        keel.load(tmp_path / "Permission denied")
    assert caught.value.errno == errno.ENOENT
    with pytest.raises(FileNotFoundError):
        keel.load(bytes(tmp_path) + b"/\xff")
    with pytest.raises(IsADirectoryError):
        keel.save(tmp_path, keel.ones(1))
    (tmp_path / "cut.npy").write_bytes(b"\x93NUMPY\x01\x00\x76")
    with pytest.raises(ValueError, match=r"cut\.npy"):
        keel.load(tmp_path / "cut.npy")

"""The namespace: that it is whole, and that arguments reach the right place in the library."""

import ast
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import keel

ROOT = Path(__file__).resolve().parents[2]
A = np.array([[4.0, 1.0, 0.5], [2.0, 5.0, -3.0]])


def test_every_function_of_the_library_is_there():
    # These are classes or methods here, have another name, or are for backends and kernels.
    elsewhere = {"slice", "to_string", "version", "list_devices", "log_enabled", "log_line"}
    elsewhere |= {"to_dlpack", "dlpack_device", "native_stream", "copy_of"}
    declared = set()
    for header in (ROOT / "runtime/include/keel").glob("*.hpp"):
        if header.stem not in ("backend", "kernel", "distributed"):  # The last is not libkeel.
            prefix = header.stem + "." if header.stem in ("fft", "linalg", "nn", "random") else ""
            names = re.findall(r"^(?:\S+ )?KEEL_API [^(\n]* (\w+)\(", header.read_text(), re.M)
            declared |= {prefix + name for name in names}
    offered = set(keel.__all__)
    for module in ("fft", "linalg", "nn", "random"):
        offered |= {f"{module}.{name}" for name in getattr(keel, module).__all__}
    assert len(declared) > 200
    assert declared - elsewhere - offered == set()


@pytest.mark.parametrize("module", [keel, keel.fft, keel.linalg, keel.nn, keel.random])
def test_every_public_function_and_class_has_a_docstring(module):
    members = [getattr(module, name) for name in module.__all__]
    assert [member for member in members if callable(member) and not member.__doc__] == []


def test_the_stubs_match_the_extension(tmp_path):
    pytest.importorskip("mypy")
    allowlist = Path(__file__).with_name("stubtest_allowlist.txt")
    options = ["--allowlist", allowlist, "--ignore-unused-allowlist"]
    result = subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "keel._core", *options],
        cwd=tmp_path,
        env={
            **os.environ,
            "MYPYPATH": str(ROOT / "python"),
            "PYTHONPATH": str(Path(keel.__file__).parents[1]),
        },
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout


def test_the_stubs_have_the_options_of_sessions():
    stub = ast.parse((ROOT / "python/keel/_core.pyi").read_text())
    (session,) = (node for node in stub.body if getattr(node, "name", "") == "Session")
    nodes = [*stub.body, *session.body]
    functions = {node.name: node for node in nodes if isinstance(node, ast.FunctionDef)}
    for function, name in (
        (keel.Session.__init__, "__init__"),
        (keel.list_devices, "list_devices"),
    ):
        signature = function.__doc__.splitlines()[0]
        assert f"{name}({ast.unparse(functions[name].args)})".replace(" ", "") == (
            signature.partition("->")[0].replace(" ", "")
        )


def test_signatures_can_be_inspected():
    parameters = inspect.signature(keel.sum).parameters.values()
    assert [(p.name, p.kind.name) for p in parameters] == [
        ("x", "POSITIONAL_ONLY"),
        *((name, "KEYWORD_ONLY") for name in ("axis", "dtype", "keepdims")),
    ]


def test_an_array_names_its_namespace():
    x = keel.zeros(1)
    assert x.__array_namespace__() is x.__array_namespace__(api_version="2023.12") is keel
    assert keel.__array_api_version__ == "2025.12"
    with pytest.raises(ValueError, match=r"2025\.12"):
        x.__array_namespace__(api_version="2099.12")


def test_inspection():
    info, numpys = keel.__array_namespace_info__(), np.__array_namespace_info__()
    assert info.capabilities() == {**numpys.capabilities(), "max dimensions": 32}
    for kind in (None, "integral", "real floating", ("bool", "complex floating")):
        assert info.dtypes(kind=kind).keys() == numpys.dtypes(kind=kind).keys()
    for kind, dtype in numpys.default_dtypes().items():
        assert info.default_dtypes()[kind].name == dtype.name
    assert info.default_device() == keel.zeros(1).device == info.devices()[0]
    assert "cpu:0" in map(str, info.devices())


def test_dtype_functions_take_dtypes_arrays_and_numbers():
    x = keel.zeros(1, dtype=keel.int8)
    assert keel.result_type(x, keel.uint8, 10**30) == keel.int16
    assert keel.result_type(np.float32(1), 1j) == keel.complex64
    assert keel.can_cast(x, keel.float16)
    assert not keel.can_cast(keel.int64, keel.int8)
    assert keel.isdtype(keel.bfloat16, [keel.int8, "real floating"])
    assert not keel.isdtype(keel.bool, "numeric")
    assert keel.iinfo(x) == (8, 127, -128, keel.int8)
    assert keel.finfo(keel.complex64).eps == np.finfo(np.float32).eps
    assert (keel.itemsize(keel.complex64), repr(keel.bool)) == (8, "keel.bool")


@pytest.mark.parametrize(
    ("ours", "numpys"),
    [
        ("reshape(x, [3, -1])", "x.reshape(3, 2)"),
        ("zeros(np.array([2, 1]))", "np.zeros((2, 1))"),
        ("zeros(asarray([2, 1]))", "np.zeros((2, 1))"),
        ("sum(x, axis=[0, np.int8(1)])", "x.sum()"),
        ("sum(x, axis=[])", "x"),
        ("roll(x, [1, 2], axis=range(2))", "np.roll(x, (1, 2), (0, 1))"),
        ("repeat(x, np.int64(2), axis=0)", "np.repeat(x, 2, 0)"),
        ("eye(2, k=2**63)", "np.zeros((2, 2))"),
        ("triu(x, k=-(10**30))", "x"),
        ("stack(x, axis=1)", "x.T"),
        ("tensordot(x, x, axes=[[0], [0]])", "x.T @ x"),
        ("tensordot(x, x, axes=(1, 1))", "x @ x.T"),
        ("fft.fftn(x, s=[4], axes=[0])", "np.fft.fft(x, 4, 0)"),
        ("full([2], x[0, 0].astype('int8'))", "np.full(2, 4, np.int8)"),
        ("full(2, np.float32(4))", "np.full(2, 4, np.float32)"),
        ("arange(x[0, 0])", "np.arange(4.0)"),
        ("split(x, 3, axis=1)[2]", "x[:, 2:]"),
        ("split(x, [1], axis=1)[1]", "x[:, 1:]"),
        ("split(x, np.array([1]))[1]", "x[1:]"),
        ("pad(x, 1, constant_values=9)", "np.pad(x, 1, constant_values=9)"),
        ("pad(x, (1, 2), mode='wrap')", "np.pad(x, (1, 2), 'wrap')"),
        ("pad(x, np.array([[1, 0], [0, 2]]))", "np.pad(x, [(1, 0), (0, 2)])"),
        ("quantile(x, 0.3, axis=1, keepdims=True)", "np.quantile(x, 0.3, 1, keepdims=True)"),
        ("quantile(x, np.array([0.3]), method='lower')", "np.quantile(x, [0.3], method='lower')"),
        ("histogram(x, 2, range=[0, 8]).counts", "np.histogram(x, 2, (0, 8))[0]"),
        ("histogram(x, [0, 1, 9], weights=x).counts", "np.histogram(x, [0, 1, 9], weights=x)[0]"),
        ("linalg.matrix_norm(x, ord=-inf)", "np.linalg.norm(x, -np.inf)"),
        ("linalg.matrix_norm(x, ord=2.0)", "np.linalg.norm(x, 2)"),
        ("linalg.matrix_rank(x, rtol=0.9)", "np.linalg.matrix_rank(x, rtol=0.9)"),
    ],
)
def test_arguments_have_several_forms(ours, numpys):
    result = eval(ours, {**vars(keel), "np": np, "x": keel.asarray(A)})
    assert_allclose(np.asarray(result), eval(numpys, {"np": np, "x": A}), atol=1e-12, strict=True)


def test_several_results_are_named_tuples():
    x = keel.asarray(A @ A.T)
    assert keel.linalg.svd(x)._fields == ("U", "S", "Vh")
    assert keel.linalg.qr(x)._fields == ("Q", "R")
    assert keel.linalg.eigh(x)._fields == ("eigenvalues", "eigenvectors")
    assert keel.unique_all(x)._fields == np.unique_all(A)._fields
    p, lower, upper = keel.linalg.lu(x)
    assert keel.allclose(p @ lower @ upper, x)


def test_random_keys_are_integers():
    keys = keel.random.split(-1, 3)
    assert keys == tuple(keel.random.fold_in(2**64 - 1, i) for i in range(3))
    first, again, second = (keel.random.uniform(k, 100, low=2, high=3) for k in keys[:1] + keys[:2])
    assert first.tolist() == again.tolist() != second.tolist()
    assert 2 <= first.min() < first.max() < 3
    assert abs(keel.random.normal(0, 10_000, loc=5, scale=0.1).mean() - 5) < 0.01
    assert keel.unique_values(keel.random.integers(0, 1, 4, 100)).tolist() == [1, 2, 3]
    assert keel.random.bernoulli(0, [0.0, 1.0], (2, 2)).tolist() == [[False, True]] * 2
    assert sorted(keel.random.permutation(0, 5).tolist()) == [0, 1, 2, 3, 4]
    assert sorted(keel.random.permutation(0, A).tolist()) == sorted(A.tolist())


@pytest.mark.parametrize(
    ("name", "instead"),
    [
        ("array", "keel.asarray"),
        ("savez", "keel.save("),
        ("linalg.norm", "keel.linalg.vector_norm"),
        ("fft.rfft2", "keel.fft.rfftn"),
        ("random.randn", "keel.random.normal"),
    ],
)
def test_numpys_names_lead_to_keels(name, instead):
    with pytest.raises(AttributeError, match=re.escape(f"Use {instead}")):
        eval(f"keel.{name}")


def test_hints_are_for_names_that_numpy_has_and_give_names_that_keel_has():
    for module, hints in keel._spellings._INSTEAD.items():
        for name, hint in hints.items():
            assert hasattr(eval(module, {"keel": np}), name)
            assert not hasattr(sys.modules[module], name)
            for path in re.findall(r"keel(?:\.\w+)+", hint):
                assert eval(path) is not None
    with pytest.raises(AttributeError, match=r"^module 'keel' has no attribute 'nothing'$"):
        _ = keel.nothing

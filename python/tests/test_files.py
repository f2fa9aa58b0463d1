"""Files go both ways with the numpy and safetensors packages."""

import json
import os
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import safetensors
import safetensors.numpy

import keel

REAL = ["bool", "float16", "float32", "float64"]
REAL += [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
IN_NUMPY = [*REAL, "complex64", "complex128"]
IN_SAFETENSORS = [*REAL, "complex64", "bfloat16"]
SHAPES = [(), (0,), (3, 0), (7,), (2, 3, 5)]


def random_bits(name, shape):
    dtype = np.dtype(ml_dtypes.bfloat16 if name == "bfloat16" else name)
    count = int(np.prod(shape)) * dtype.itemsize
    bytes_ = np.random.default_rng(1).integers(2 if name == "bool" else 256, size=count)
    return bytes_.astype(np.uint8).view(dtype).reshape(shape)


def assert_same(found, expected):
    if isinstance(found, keel.Array):
        assert found.dtype == getattr(keel, expected.dtype.name)
    found = np.asarray(found)
    assert (found.dtype.name, found.shape) == (expected.dtype.name, expected.shape)
    assert found.tobytes() == expected.astype(found.dtype).tobytes()


def stored_as(values, order, endianness):
    return np.asarray(values.astype(values.dtype.newbyteorder(endianness)), order=order)


@pytest.mark.parametrize("endianness", "<>")
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", IN_NUMPY)
def test_numpys_files_load(tmp_path, dtype, order, endianness):
    arrays = {str(shape): random_bits(dtype, shape) for shape in SHAPES}
    stored = {name: stored_as(values, order, endianness) for name, values in arrays.items()}
    for name, values in arrays.items():
        for version in (1, 2, 3):
            with (tmp_path / "x.npy").open("wb") as file:
                np.lib.format.write_array(file, stored[name], version=(version, 0))
            assert_same(keel.load(tmp_path / "x.npy"), values)
    for write in (np.savez, np.savez_compressed):
        write(tmp_path / "x.npz", **stored)
        archive = keel.load(tmp_path / "x.npz")
        assert list(archive) == list(arrays)
        for name, values in arrays.items():
            assert_same(archive[name], values)


@pytest.mark.parametrize("dtype", IN_NUMPY)
def test_numpy_loads_keels_files(tmp_path, dtype):
    expected = {str(shape): random_bits(dtype, shape) for shape in SHAPES}
    arrays = {name: keel.asarray(values) for name, values in expected.items()}
    expected["turned"] = expected["(2, 3, 5)"].swapaxes(1, 2)[::-1]
    arrays["turned"] = arrays["(2, 3, 5)"].mT[::-1]
    for name, array in arrays.items():
        keel.save(tmp_path / "x.npy", array)
        assert_same(np.load(tmp_path / "x.npy"), expected[name])
    for compress in (False, True):
        keel.save(tmp_path / "x.npz", arrays, compress=compress)
        with zipfile.ZipFile(tmp_path / "x.npz") as archive:
            assert archive.testzip() is None
        with np.load(tmp_path / "x.npz") as archive:
            assert archive.files == list(expected)
            for name, values in expected.items():
                assert_same(archive[name], values)


@pytest.mark.parametrize("dtype", IN_SAFETENSORS)
def test_safetensors_go_both_ways(tmp_path, dtype):
    path = tmp_path / "x.safetensors"
    arrays = {str(shape): random_bits(dtype, shape) for shape in SHAPES}
    arrays["ünaligning"] = random_bits("uint8", (3,))
    safetensors.numpy.save_file(arrays, path, metadata={"step": "9"})
    archive = keel.load(path)
    assert (set(archive), dict(archive.metadata)) == (set(arrays), {"step": "9"})
    loaded = dict(archive)

    keel.save(path, loaded, metadata={"by": "keel"})
    with safetensors.safe_open(path, "numpy") as file:
        assert (set(file.keys()), file.metadata()) == (set(arrays), {"by": "keel"})
        for name, values in arrays.items():
            assert_same(file.get_tensor(name), values)
            assert_same(loaded[name], values)


def test_shards_go_both_ways(tmp_path):
    index = tmp_path / "model.safetensors.index.json"
    arrays = {name: random_bits(name, (8,)) for name in ("float32", "int16", "float64")}
    for name, values in arrays.items():
        safetensors.numpy.save_file({name: values}, tmp_path / f"{name}.safetensors")
    index.write_text(json.dumps({"weight_map": {name: f"{name}.safetensors" for name in arrays}}))
    loaded = dict(keel.load(index))

    keel.save(index, loaded, shard_bytes=48)
    shards = json.loads(index.read_text())["weight_map"]
    assert len(set(shards.values())) == 2
    for name, values in arrays.items():
        assert_same(loaded[name], values)
        assert_same(safetensors.numpy.load_file(tmp_path / shards[name])[name], values)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "uint64"])
def test_tables_go_both_ways(tmp_path, dtype):
    values = np.nan_to_num(random_bits(dtype, (50, 4)))
    np.savetxt(
        tmp_path / "x.txt", values, fmt="%d" if "int" in dtype else "%.18e", header="a b c d"
    )
    table = keel.load_table(tmp_path / "x.txt", dtype=getattr(keel, dtype))
    assert_same(table.values, values)

    keel.save_table(tmp_path / "x.csv", table.values, names=list("abcd"))
    assert_same(np.loadtxt(tmp_path / "x.csv", dtype, delimiter=",", skiprows=1), values)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (np.array([None]), "objects"),
        (np.array(["a"]), "strings"),
        (np.zeros(1, "i4,f4"), "records"),
        (np.zeros(1, "datetime64[s]"), "dates"),
        (np.zeros(1, np.longdouble), "long double"),
    ],
)
def test_what_keel_cannot_hold_is_refused_by_name_and_blocks_nothing(tmp_path, values, reason):
    np.savez(tmp_path / "x.npz", bad=values, good=np.arange(3))
    archive = keel.load(tmp_path / "x.npz")
    with pytest.raises(Exception, match=f'x.npz": member "bad".*{reason}'):
        archive["bad"]
    assert_same(archive["good"], np.arange(3))


def test_files_from_elsewhere_load_as_in_numpy_or_are_refused():
    if "KEEL_TEST_DATA" not in os.environ:
        pytest.skip("KEEL_TEST_DATA is not set")
    paths = sorted(Path(os.environ["KEEL_TEST_DATA"], "numpy-files").iterdir())
    assert paths

    def compare(theirs, ours):
        try:
            expected = theirs()
        except ValueError:
            expected = np.array(None)
        if expected.dtype.name in IN_NUMPY:
            assert_same(ours(), expected)
        else:
            with pytest.raises(Exception, match=r"it holds .*(objects|strings|records)"):
                ours()

    for path in paths:
        if path.suffix == ".npy":
            compare(lambda p=path: np.load(p), lambda p=path: keel.load(p))
            continue
        with np.load(path) as theirs, keel.load(path) as ours:
            assert list(ours) == theirs.files
            for name in ours:
                compare(lambda n=name: theirs[n], lambda n=name: ours[n])


def test_an_archive_lists_its_files_as_numpy_does(tmp_path):
    np.savez(tmp_path / "x.npz", b=[1], a=[2])
    with np.load(tmp_path / "x.npz") as theirs:
        assert keel.load(tmp_path / "x.npz").files == theirs.files == ["b", "a"]


def test_a_tables_header_is_a_bool_and_no_row_number(tmp_path):
    path = tmp_path / "x.csv"
    path.write_text("1;2\n3;4\n")
    assert keel.load_table(path, header=np.True_).names == ("1", "2")
    assert keel.load_table(path, header=False).values.shape == (2, 2)
    for header in (0, 1, np.int64(0), "infer", [0]):
        with pytest.raises(TypeError, match="header=True"):
            keel.load_table(path, header=header)


def test_columns_are_any_integers_but_not_bools(tmp_path):
    path = tmp_path / "x.csv"
    path.write_text("a,b\n3,4\n")
    for columns in (np.int64(1), np.array(1), np.array([1]), keel.asarray([1]), np.array(["b"])):
        assert keel.load_table(path, columns=columns).values.tolist() == [[4]]
    with pytest.raises(TypeError, match="not bools"):
        keel.load_table(path, columns=[False, True])


@pytest.mark.parametrize(
    ("cell", "options"),
    [
        ("-999", {"missing": [-999]}),
        ("-999.00", {"missing": -999}),
        ("-999", {"missing": np.array([-999.0])}),
        ("-999", {"missing": keel.asarray([-999])}),
        ("-99.9", {"missing": ["?", np.float32(-99.9)]}),
        ("-99,9", {"missing": -99.9}),
        ("-99,9", {"missing": -99.9, "decimal": ","}),
        ("-99,9", {"missing": -99.9, "thousands": "."}),
    ],
)
def test_numbers_may_mean_missing(tmp_path, cell, options):
    path = tmp_path / "x.csv"
    path.write_text(f"a;b\n1;{cell}\n")
    np.testing.assert_array_equal(keel.load_table(path, **options).values, [[1, np.nan]])
    with pytest.raises(TypeError, match="strings and numbers"):
        keel.load_table(path, missing=[None])

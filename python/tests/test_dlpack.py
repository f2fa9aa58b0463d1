"""DLPack, with NumPy on the other side."""

import sys
import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import keel

pytestmark = pytest.mark.usefixtures("cpu")

A = np.arange(12.0).reshape(3, 4)


class Foreign:
    """Hides whose array it is."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class Legacy(Foreign):
    """A producer from before DLPack 1.0."""

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


@pytest.mark.parametrize("producer", [Foreign, Legacy])
@pytest.mark.parametrize("name", [*keel.__array_namespace_info__().dtypes(), "float16"])
@pytest.mark.parametrize("view", ["x", "x.T", "x[::-1, ::2]", "x[1, 2, ...]", "x[:0]"])
def test_both_ways(producer, name, view):
    expected = eval(view, {"x": A.astype(name)})
    x = eval(view, {"x": keel.asarray(A).astype(name)})
    assert_array_equal(np.from_dlpack(producer(x)), expected, strict=True)
    assert_array_equal(np.asarray(keel.from_dlpack(producer(expected))), expected, strict=True)


def test_bfloat16_keeps_its_dtype():
    x = keel.from_dlpack(Foreign(keel.asarray([1.5], dtype=keel.bfloat16)))
    assert (x.dtype, x.tolist()) == (keel.bfloat16, [1.5])


def test_an_export_is_shared_and_read_only_or_else_a_copy():
    x = keel.asarray(A)
    shared, copied, legacy = (
        np.from_dlpack(x),
        np.from_dlpack(x, copy=True),
        np.from_dlpack(Legacy(x)),
    )
    assert np.shares_memory(shared, np.asarray(x))
    assert not shared.flags.writeable
    assert not np.shares_memory(legacy, shared)
    copied[:] = -1
    x += 1
    assert x.tolist() == (A + 1).tolist()
    assert_array_equal(shared, A)


@pytest.mark.parametrize("options", [{"copy": False}, {"dl_device": (2, 0)}])
def test_an_export_that_cannot_be_had_is_a_buffer_error(options):
    with pytest.raises(BufferError):
        keel.ones(2).__dlpack__(**options)


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_a_capsule_that_is_never_used_frees_its_tensor(cpu, version):
    in_use = cpu.stats().bytes_in_use
    capsule = keel.asarray(A).__dlpack__(max_version=version)
    assert cpu.stats().bytes_in_use > in_use
    del capsule
    assert cpu.stats().bytes_in_use == in_use


def test_an_import_copies_and_lets_go_at_once():
    source = A.copy()
    references = sys.getrefcount(source)
    x = keel.from_dlpack(source)
    assert sys.getrefcount(source) == references
    source[:] = 0
    assert x.tolist() == A.tolist()


def test_copy_false_shares_until_nothing_needs_the_memory():
    source = A.copy()
    alive = weakref.ref(source)
    x = keel.from_dlpack(source, copy=False)
    assert np.shares_memory(np.asarray(x), source)
    x += 1
    del source
    assert alive() is not None
    assert x.tolist() == (A + 1).tolist()
    assert alive() is None


def test_a_deleter_may_call_keel():
    # The tensor is let go in the midst of the evaluation.
    source, other, seen = A.copy(), keel.asarray(A), []
    weakref.finalize(source, lambda: seen.append((y.sum().item(), (other * 2).sum().item())))
    y = keel.from_dlpack(source, copy=False) + other
    del source
    keel.eval(y)
    assert seen == [(132, 132)]


def test_a_tensor_that_is_refused_stays_the_producers():
    unaligned = np.zeros(17, np.uint8)[1:].view(np.float64)
    references = sys.getrefcount(unaligned)
    with pytest.raises(ValueError, match="aligned"):
        keel.from_dlpack(unaligned, copy=False)
    assert sys.getrefcount(unaligned) == references


def test_a_capsule_is_taken_once():
    class Stale(Foreign):
        capsule = A.__dlpack__()

        def __dlpack__(self, **_):
            return self.capsule

    keel.from_dlpack(Stale(A))
    with pytest.raises(BufferError, match="no unused"):
        keel.from_dlpack(Stale(A))


def test_a_keel_array_gives_an_independent_one():
    x = keel.zeros(2)
    y = keel.from_dlpack(x)
    y += 1
    assert x.tolist() == [0, 0]


def test_devices(opencl):
    x = keel.from_dlpack(A, device=opencl)
    assert (x.device, x.__dlpack_device__()[0]) == (opencl, 4)
    assert_array_equal(np.from_dlpack(x, device="cpu"), A)
    assert keel.from_dlpack(Foreign(x)).tolist() == A.tolist()
    assert keel.from_dlpack(x).device == opencl
    with opencl:
        assert keel.from_dlpack(A).device.info.id == "cpu:0"
    with pytest.raises(BufferError, match="copy=False"):
        np.from_dlpack(x, device="cpu", copy=False)
    with pytest.raises(ValueError, match="copy"):
        keel.from_dlpack(A, device=opencl, copy=False)

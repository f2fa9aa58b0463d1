"""Other libraries' memory: borrowing it, evaluating into it, and DLPack."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import _core
from ._core import Array, Session
from ._creation import asarray
from ._typing import Buffer, Device, SupportsArray

# DLPack's device types.
_CPU, _CUDA, _CUDA_HOST, _ROCM_HOST, _CUDA_MANAGED = 1, 2, 3, 11, 13
_HOST = (_CPU, 0)


@contextmanager
def borrow(buffer: Buffer | SupportsArray, /, *, device: Device | None = None) -> Iterator[Array]:
    """Uses a NumPy array or another buffer as an array, without a copy on the CPU.

    Keel never writes to it, and you must not until the block ends. The array ends with the block,
    unless it has been written to. All that was derived from it keeps its values, `x.copy()` too,
    since whatever still needs the buffer then is evaluated or given a copy.
    """
    borrowed = _core.borrow(buffer, device)
    try:
        yield borrowed.array()
    finally:
        borrowed.end()


def eval_into(x: Array, destination: Buffer | SupportsArray, /) -> None:
    """Computes the elements straight into a C-contiguous buffer, converted to its dtype.

    The buffer has the shape of `x`, or one axis of its size.
    """
    _core.eval_into(x, destination)


def _session_for(place: tuple[int, int]) -> Session:
    default = _core.device(None)
    if _core.dlpack_device(default) == place or place[0] not in (_CPU, _CUDA):
        return default
    return _core.device("cpu" if place == _HOST else f"cuda:{place[1]}")


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Array:
    """A copy of any array that has `__dlpack__`, by default on the device where that is.

    With `copy=False` the result uses the producer's memory, which must never be written again.
    """
    if isinstance(x, Array):
        return _core.asarray(asarray(x, device=device, copy=copy), None, None)
    _core.check_producer(x)
    kind, number = x.__dlpack_device__()
    place = (int(getattr(kind, "value", kind)), number)
    if place[0] in (_CPU, _CUDA_HOST, _ROCM_HOST):
        place = _HOST
    elif place[0] == _CUDA_MANAGED:
        place = (_CUDA, number)
    session = _session_for(place) if device is None else _core.device(device)

    on_cuda = place[0] == _CUDA and _core.dlpack_device(session) == place
    stream = {"stream": _core.native_stream(session)} if on_cuda else {}
    request: dict[str, object] = {"copy": False} if copy is False else {}
    if place != _HOST and not on_cuda:
        request["dl_device"] = _HOST
    try:
        capsule = x.__dlpack__(max_version=(1, 0), **stream, **request)
    except TypeError:  # A producer from before DLPack 1.0.
        capsule = x.__dlpack__(**stream)
    if on_cuda:
        session.synchronize()
    return _core.from_dlpack(capsule, session, copy is not False)


def to_dlpack(
    x: Array,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    """The capsule for `Array.__dlpack__`."""
    own = _core.dlpack_device(x.device)
    wanted = (
        own if dl_device is None else (getattr(dl_device[0], "value", dl_device[0]), dl_device[1])
    )
    if wanted not in (own, _HOST):
        raise BufferError(f"__dlpack__: the array is on device {own}, and cannot go to {wanted}")
    is_versioned = max_version is not None and max_version[0] >= 1
    if copy is False and wanted != own:
        raise BufferError(f"__dlpack__: copy=False, but the elements are on {x.device}")
    if copy is False and not is_versioned:
        raise BufferError(
            "__dlpack__: copy=False, but before DLPack 1.0 a tensor cannot be marked read-only. "
            "Pass max_version=(1, 0)"
        )
    return _core.to_dlpack(x, is_versioned, copy if is_versioned else True, wanted == _HOST)

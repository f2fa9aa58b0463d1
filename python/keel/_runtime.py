"""Evaluation, profiles, the default device and the log."""

from collections.abc import Callable, Iterable
from typing import Literal

from . import _core
from ._core import Array, Profile, Session
from ._typing import Device


def eval(*arrays: Array | Iterable[Array]) -> None:
    """Launches what is pending for the arrays, together, so that they share work.

    An argument may also be a list of arrays. No program needs this to be right or bounded in
    memory. To time a GPU, follow it with `Session.synchronize`.
    """
    if len(arrays) == 1 and type(arrays[0]) is Array:
        _core.eval_one(arrays[0])
        return
    every: list[Array] = []
    for item in arrays:
        if isinstance(item, Array):
            every.append(item)
        elif isinstance(item, Iterable) and not hasattr(item, "__array__"):
            every.extend(item)
        else:
            raise TypeError(f"eval: expected Keel's arrays, not {type(item).__name__}")
    _core.eval(every)


def explain(x: Array, /) -> str:
    """Describes the kernels that `eval` would launch, and launches none."""
    return _core.explain(x)


def chrome_trace(profile: Profile, /) -> str:
    """The profile as JSON in the Trace Event format, which Perfetto and chrome://tracing show."""
    return _core.chrome_trace(profile)


def default_device() -> Session:
    """Where new arrays go: the innermost `with` block's session, or else the process's default."""
    return _core.device(None)


def set_default_device(device: Device | None, /) -> None:
    """Sets where new arrays go outside `with` blocks, in all threads. None means the best device.

    Arrays that exist stay where they are.
    """
    _core.set_default_device(device)


def set_log_level(level: Literal["debug", "info", "warning", "error", "off"], /) -> None:
    """Drops lines of the log below this level. It overrides KEEL_LOG."""
    _core.set_log_level(level)


def set_log_sink(
    sink: Callable[[str, str], object] | None, /
) -> Callable[[str, str], object] | None:
    """Sends the log to `sink(level, line)`, or with None to standard error. Returns the old sink.

    Lines arrive when the call that wrote them returns.
    """
    return _core.set_log_sink(sink)

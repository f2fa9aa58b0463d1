"""The Array API standard's inspection functions."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from . import _core
from ._core import DType, Session
from ._typing import Device

_STANDARD_DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float32", "float64", "complex64", "complex128"),
)


@cache
def _working_devices() -> tuple[Session, ...]:
    sessions = []
    for candidate in _core.list_devices():
        if candidate.state in ("selected", "usable"):
            with suppress(_core.DeviceError):
                sessions.append(_core.device(candidate.id))
    return tuple(sessions)


class Info:
    """What the namespace can do. Every device takes every dtype."""

    def capabilities(self) -> dict[str, bool | int]:
        """The standard's optional features."""
        return {
            "boolean indexing": True,
            "data-dependent shapes": True,
            "max dimensions": _core.max_ndim,
        }

    def default_device(self) -> Session:
        """Where new arrays go."""
        return _core.device(None)

    def devices(self) -> tuple[Session, ...]:
        """The default, and a session on each device that works. The first call tries them all."""
        return tuple(dict.fromkeys((self.default_device(), *_working_devices())))

    def default_dtypes(self, *, device: Device | None = None) -> dict[str, DType]:
        """The dtype that each kind of number gets."""
        del device
        return {
            "real floating": _core.dtype(float),
            "complex floating": _core.dtype(complex),
            "integral": _core.dtype(int),
            "indexing": _core.dtype(int),
        }

    def dtypes(
        self, *, device: Device | None = None, kind: str | Sequence[str] | None = None
    ) -> dict[str, DType]:
        """The standard's dtypes of a kind, by name. It has neither float16 nor bfloat16."""
        del device
        return {
            name: _core.dtype(name)
            for name in _STANDARD_DTYPES
            if kind is None or _core.isdtype(name, kind)
        }


def __array_namespace_info__() -> Info:
    """An object that tells the namespace's capabilities, devices and dtypes."""
    return Info()

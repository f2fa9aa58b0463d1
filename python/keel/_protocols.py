"""What Python's built-in functions, pickle and the Array API standard ask of an Array."""

import re
import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any, overload

from . import _core
from ._buffers import to_dlpack
from ._core import Array
from ._methods import This, add_members
from ._rounding import round_to
from ._typing import ArrayLike

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


def from_bytes(data: bytes, dtype: str, shape: tuple[int, ...]) -> Array:
    """Pickles name this function, so it must stay where it is."""
    return _core.from_bytes(data, dtype, shape)


def _with_commas(x: Array) -> str:
    # A complex number may have spaces between its parts.
    last = r"(?:j|\]|\.\.\.)" if _core.isdtype(x.dtype, "complex floating") else r"[^\s\[]"
    return re.sub(rf"({last})(?=\s+[^\s\]])", r"\1,", str(x))


def _rows(x: Array, order: Callable[[range], Iterator[int]]) -> Iterator[Array]:
    positions = order(range(len(x)))
    _core.eval([x])  # Or each row would be a kernel of its own.
    return map(x.__getitem__, positions)


class Protocols:
    def __repr__(self: This) -> str:
        if _core.has_ended(self):
            return "<keel.Array whose borrow has ended>"
        parts = [re.sub(r"\n(?=.)", "\n      ", _with_commas(self))]
        if self.size > 1000 or (self.size == 0 and self.ndim != 1):
            parts.append(f"shape={self.shape}")
        parts.append(f"dtype={self.dtype}")
        if self.device.info.id != "cpu:0":
            parts.append(f"device='{self.device}'")
        return f"Array({', '.join(parts)})"

    def __format__(self: This, spec: str, /) -> str:
        if spec and self.ndim != 0:
            raise TypeError(f"format: '{spec}' needs a 0-d array, not one of shape {self.shape}")
        return format(self.item(), spec) if spec else str(self)

    @overload
    def __round__(self: This, ndigits: None = None, /) -> int: ...
    @overload
    def __round__(self: This, ndigits: int, /) -> Array: ...
    def __round__(self: This, ndigits: int | None = None, /) -> int | Array:
        if ndigits is not None:
            return round_to(self, ndigits)
        if self.ndim != 0:
            raise TypeError(
                f"round: an int needs a 0-d array, not one of shape {self.shape}. Use x.round()"
            )
        number: float = self.item()
        return round(number)

    def __divmod__(self: This, value: ArrayLike, /) -> tuple[Array, Array]:
        quotient = self.__floordiv__(value)
        return NotImplemented if quotient is NotImplemented else (quotient, self.__mod__(value))

    def __rdivmod__(self: This, value: ArrayLike, /) -> tuple[Array, Array]:
        quotient = self.__rfloordiv__(value)
        return NotImplemented if quotient is NotImplemented else (quotient, self.__rmod__(value))

    def __iter__(self: This) -> Iterator[Array]:
        return _rows(self, iter)

    def __reversed__(self: This) -> Iterator[Array]:
        return _rows(self, reversed)

    def __contains__(self: This, value: object, /) -> bool:
        return bool(_core.any(self == value, None, False))

    def __copy__(self: This) -> Array:
        return _core.asarray(self, None, None)

    def __deepcopy__(self: This, memo: object, /) -> Array:
        return _core.asarray(self, None, None)

    def __reduce__(self: This) -> tuple[Any, ...]:
        return from_bytes, (self.tobytes(), self.dtype.name, self.shape)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        """The module `keel`."""
        if api_version is not None and api_version not in API_VERSIONS:
            raise ValueError(
                f"__array_namespace__: {api_version!r} is not one of {', '.join(API_VERSIONS)}"
            )
        return sys.modules["keel"]

    def __dlpack__(
        self: This,
        /,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        """A capsule with the elements: read-only, or else a copy. They are ready on any stream."""
        del stream
        return to_dlpack(self, max_version, dl_device, copy)

    def __dlpack_device__(self: This, /) -> tuple[int, int]:
        """DLPack's type and number for the device."""
        return _core.dlpack_device(self.device)


add_members(Array, Protocols)

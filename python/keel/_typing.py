"""Names for the kinds of argument that the functions take."""

from collections.abc import Sequence
from os import PathLike
from typing import Any, Protocol, SupportsIndex, TypeAlias

from ._core import Array, DType, Session


class Buffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class SupportsArray(Protocol):
    def __array__(self) -> Any: ...


class HasName(Protocol):
    """A dtype of NumPy's."""

    @property
    def name(self) -> str: ...


ArrayLike: TypeAlias = Array | complex | Buffer | SupportsArray | Sequence["ArrayLike"]
DTypeLike: TypeAlias = DType | str | type | HasName
Device: TypeAlias = Session | str
Ints: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Path: TypeAlias = str | bytes | PathLike[str] | PathLike[bytes]

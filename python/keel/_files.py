"""Files. A format is known from what a file holds, and a failed save leaves the old file whole."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple, SupportsFloat, SupportsIndex

from . import _core
from ._core import Array, DType
from ._typing import ArrayLike, Device, DTypeLike, Path


class Archive(Mapping[str, Array]):
    """A `.npz`, a safetensors file or the index of a sharded one, as a read-only mapping.

    A member is read each time it is asked for, to `device` or else to the default of that moment.
    With `map`, arrays on the CPU use a safetensors file's own pages: turn it off if another program
    may write into the file. Arrays outlive the archive.
    """

    def __init__(self, path: Path, /, *, device: Device | None = None, map: bool = True) -> None:
        self._device = None if device is None else _core.device(device)
        file, names, self._metadata = _core.open_archive(path, map)
        self._file: _core.ArchiveFile | None = file
        self._names = dict.fromkeys(names)

    @property
    def files(self) -> list[str]:
        """The members' names, as NumPy has them for a `.npz`."""
        return list(self._names)

    @property
    def metadata(self) -> Mapping[str, str]:
        """A safetensors file's strings."""
        return MappingProxyType(self._metadata)

    def dtype(self, name: str, /) -> DType:
        """A member's dtype, without reading its elements."""
        return _core.member_dtype(self._file_with(name), name)

    def shape(self, name: str, /) -> tuple[int, ...]:
        """A member's shape, without reading its elements."""
        return _core.member_shape(self._file_with(name), name)

    def close(self) -> None:
        """Lets go of the file now, rather than when the archive is collected."""
        self._file = None

    def _file_with(self, name: str) -> _core.ArchiveFile:
        if name not in self._names:
            raise KeyError(name)
        if self._file is None:
            raise ValueError(f"load: the archive was closed before '{name}' was read")
        return self._file

    def __getitem__(self, name: str) -> Array:
        return _core.load_member(self._file_with(name), name, self._device)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __enter__(self) -> "Archive":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<keel.Archive of {list(self._names)}>"


class Table(NamedTuple):
    """What `load_table` gives: rows by columns, and their names if there is a header."""

    values: Array
    names: tuple[str, ...]


def load(path: Path, /, *, device: Device | None = None, map: bool = True) -> Any:
    """The Array in a `.npy` or a text table, or the Archive for a `.npz` or safetensors."""
    if _core.is_archive(path):
        return Archive(path, device=device, map=map)
    return _core.load(path, device)


def save(
    path: Path,
    data: ArrayLike | Mapping[str, ArrayLike],
    /,
    *,
    compress: bool = False,
    metadata: Mapping[str, str] | None = None,
    shard_bytes: int | None = None,
) -> None:
    """Writes an array, or a mapping of them, in the format that the path's ending names.

    A mapping goes to `.npz`, `.safetensors` or `.safetensors.index.json`. One array may also go to
    `.csv`, `.tsv` or `.txt`, and otherwise becomes a `.npy`. `compress` is for `.npz`, `metadata`
    for safetensors, and `shard_bytes` for an index.
    """
    if not isinstance(data, Mapping):
        if not compress and metadata is None and shard_bytes is None:
            _core.save(path, data)
            return
        data = {"arr_0": data}
    members, strings = dict(data), dict(metadata or {})
    _core.save_archive(
        path, members, list(members.values()), compress, strings, strings.values(), shard_bytes
    )


def _is_bool(value: object) -> bool:
    return isinstance(value, bool) or getattr(value, "dtype", None) == "bool"


def _one_or_several(value: Any) -> list[Any]:
    is_several = isinstance(value, Iterable) and getattr(value, "ndim", 1) != 0
    return list(value) if is_several and not isinstance(value, str | bytes) else [value]


def _columns(columns: object) -> list[Any]:
    if columns is None:
        return []
    chosen = _one_or_several(columns)
    if not chosen:
        raise ValueError("load_table: no column is chosen. For all of them, pass None")
    if any(map(_is_bool, chosen)):
        raise TypeError("load_table: columns are names or numbers, not bools")
    return chosen


def _missing_cell(value: object, decimal_mark: str) -> str:
    if isinstance(value, str):
        return value
    if not isinstance(value, SupportsFloat) or _is_bool(value):
        raise TypeError(f"load_table: missing holds strings and numbers, not {value!r}")
    return str(value.item() if isinstance(value, Array) else value).replace(".", decimal_mark)


def load_table(
    path: Path,
    /,
    *,
    columns: SupportsIndex | str | Sequence[SupportsIndex | str] | None = None,
    dtype: DTypeLike | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    header: bool | None = None,
    skip_lines: int | None = None,
    max_rows: int | None = None,
    missing: str | float | Sequence[str | float] = (),
    device: Device | None = None,
) -> Table:
    """Reads numeric CSV, or a like table of text, by default as float64.

    What is left unset is worked out from the file, and is an error if that is ambiguous. `columns`
    are names or numbers, a delimiter of " " stands for any run of spaces and tabs, and `missing`
    are further cells or numbers that mean NaN. `header` says whether there is one, not where.
    """
    if header is not None and not _is_bool(header):
        raise TypeError(
            f"load_table: header is True, False or None, not {header!r}. If the first row holds "
            "the names, pass header=True, with skip_lines for any lines before it"
        )
    decimal_mark = "," if decimal == "," or thousands == "." else "."
    return Table(
        *_core.load_table(
            path,
            _columns(columns),
            float if dtype is None else dtype,
            delimiter,
            decimal,
            thousands,
            header,
            skip_lines,
            max_rows,
            [_missing_cell(value, decimal_mark) for value in _one_or_several(missing)],
            device,
        )
    )


def save_table(
    path: Path,
    x: ArrayLike,
    /,
    *,
    names: Sequence[str] = (),
    delimiter: str | None = None,
    decimal: str = ".",
) -> None:
    """Writes a real array of at most two axes as text that reads back exactly.

    By default the delimiter is a tab for `.tsv`, a space for `.txt`, and otherwise a comma.
    """
    _core.save_table(path, x, names, delimiter, decimal)

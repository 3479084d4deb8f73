"""The files behind a path, and their bytes: what the local disk and Spark both provide."""

import glob
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple, TypeAlias, TypeVar
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from fpdist.engine.dataset import Dataset
from fpdist.engine.threads import ThreadDataset, usable_cores
from fpdist.errors import DataError
from fpdist.inputs.options import Source

T = TypeVar("T")

CHUNK = 16 << 20
CODECS = {"gz": "gzip", "bz2": "bz2", "zst": "zstd", "zstd": "zstd"}
HADOOP_CODECS = ("deflate", "lz4", "snappy")
"""Those that only Spark can open, since Hadoop frames them in a way of its own."""
_LEAST_PART = 1 << 20
_PACKING = 6  # about how much smaller compression makes text


class Piece(NamedTuple):
    """Consecutive lines of a file, decompressed, in chunks that may end anywhere."""

    file: str
    is_start: bool
    chunks: Iterable[bytes]


Read: TypeAlias = Callable[[Piece], Iterable[pa.Table]]


class Listing(ABC):
    """The files of a source's path, which is a file, a folder or a glob."""

    def __init__(self, source: Source, paths: Iterable[str], folders: Iterable[str]) -> None:
        self.source = source
        self.paths = sorted(paths)
        if not self.paths:
            raise DataError(
                f"There is nothing to read in {source.path}. Names that start with _ or a dot do "
                "not count. For files in subfolders, give a glob."
            )
        self.folders = {name: _folder_type(name, self.paths) for name in folders}
        """The columns that come from folders with names such as day=1, and their types."""

    @abstractmethod
    def holds(self, name: str) -> bool:
        """Whether the path is a folder with something of this name in it."""

    @abstractmethod
    def start(self, file: str, size: int | None) -> bytes:
        """A file's first bytes, decompressed: fewer than `size` only if it ends. None reads all."""

    @abstractmethod
    def sizes(self) -> Mapping[str, int]:
        """The bytes on disk under each file's name, or under that of one file for all."""

    @abstractmethod
    def scan(self, read: Read, whole: bool) -> Dataset[pa.Table]:
        """Read every file: in pieces that start with a line, unless it must stay `whole`."""

    def size(self) -> int:
        """About how many bytes the files have, once decompressed."""
        return sum(size * _PACKING if codec(file) else size for file, size in self.sizes().items())


class LocalListing(Listing):
    """Chooses the files that Spark would."""

    def __init__(self, source: Source) -> None:
        self._path = path = local_path(source.path) or source.path
        roots = [path] if os.path.exists(path) else list(filter(_counts, glob.glob(path)))
        if not roots:
            raise DataError(f"The input {source.path} does not exist.")
        deep = source.is_set("recursiveFileLookup")
        found = [pair for root in roots for pair in _walk(os.path.abspath(root), (), deep)]
        super().__init__(
            source, dict(found), () if deep or not found else max(dict(found).values())
        )

    def holds(self, name: str) -> bool:
        return os.path.exists(os.path.join(self._path, name))

    def start(self, file: str, size: int | None) -> bytes:
        with pa.OSFile(file) as raw:
            return first_bytes(unpacked(file, raw, min(size or CHUNK, CHUNK)), size)

    def sizes(self) -> dict[str, int]:
        return {file: os.path.getsize(file) for file in self.paths}

    def scan(self, read: Read, whole: bool) -> Dataset[pa.Table]:
        sizes = self.sizes()
        step = max(sum(sizes.values()) // (2 * usable_cores()) + 1, _LEAST_PART)
        ranges: dict[tuple[str, int, int], int] = {}
        for file, size in sizes.items():
            starts = [0] if whole or codec(file) else range(0, size, step)
            ranges |= {(file, start, end): end - start for start, end in pairwise([*starts, size])}
        return on_threads(partial(_read_range, read, whole), ranges, step)


def on_threads(
    read: Callable[[T], Iterable[pa.Table]], parts: Mapping[T, int], size: int
) -> Dataset[pa.Table]:
    """Read parts of the given sizes, neighbours together in partitions of about that size."""
    groups: dict[int, list[T]] = {}
    for part, before in zip(parts, np.cumsum([0, *parts.values()]), strict=False):
        groups.setdefault(before // size, []).append(part)

    def partition(group: list[T]) -> Iterable[pa.Table]:
        return chain.from_iterable(map(read, group))

    return ThreadDataset([partial(partition, group) for group in list(groups.values()) or [[]]])


def local_path(path: str) -> str | None:
    """What Python calls the path, unless it is on another file system."""
    if path.startswith("file:"):
        return re.sub(r"^file:(//(localhost)?(?=/))?", "", path)
    return None if re.match(r"[A-Za-z][\w+.-]+:/|jdbc:", path) else path


def codec(file: str) -> str | None:
    """The end of a compressed file's name."""
    suffix = file.rpartition(".")[2].lower()
    return suffix if suffix in CODECS or suffix in HADOOP_CODECS else None


def unpacked(file: str, raw: pa.NativeFile, chunk: int = CHUNK) -> Iterator[bytes]:
    with readable(file):
        stream = pa.input_stream(raw, CODECS.get(codec(file) or ""))
        yield from iter(partial(stream.read, chunk), b"")


def first_bytes(chunks: Iterable[bytes], size: int | None) -> bytes:
    found = bytearray()
    for chunk in chunks:
        found += chunk
        if size is not None and len(found) >= size:
            break
    return bytes(found[:size])


@contextmanager
def readable(file: str, format: str = "") -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise DataError(f"{file} cannot be read{format and ' as '}{format}: {error}") from None


def with_folders(
    table: pa.Table, rows: int, file: str, folders: Mapping[str, pa.DataType]
) -> pa.Table:
    """Add the columns that the file's folders give."""
    for name, kind in folders.items():
        column = pa.repeat(_folder_values(name, [file]).cast(kind)[0], rows)
        table = table.append_column(name, column) if table.num_columns else pa.table({name: column})
    return table


def chosen_folders(
    listing: Listing, columns: Collection[str], own: Sequence[str]
) -> dict[str, pa.DataType]:
    """Those of the columns that folders give, and not the files' `own` cells."""
    return {n: kind for n, kind in listing.folders.items() if n in columns and n not in own}


def _folder_values(name: str, files: Iterable[str]) -> pa.Array:
    def value(file: str) -> str | None:
        pairs = (unquote(folder).partition("=") for folder in reversed(file.split("/")[:-1]))
        found = next((value for key, _, value in pairs if key == name), None)
        return None if found == "__HIVE_DEFAULT_PARTITION__" else found

    return pa.array(map(value, files), pa.string())


def _folder_type(name: str, files: Sequence[str]) -> pa.DataType:
    """Numbers or dates if that changes no spelling, so that 007 and 7 stay apart."""
    texts = _folder_values(name, files)
    for kind in (pa.int32(), pa.int64(), pa.date32()):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            if texts.cast(kind).cast(pa.string()).equals(texts):
                return kind
    return pa.string()


def _counts(path: str) -> bool:
    name = os.path.basename(path)
    return not (name.startswith(".") or (name.startswith("_") and "=" not in name))


def _walk(path: str, folders: tuple[str, ...], deep: bool) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The files at a path, each with the columns that the folders below that path give."""
    if os.path.isfile(path):
        yield path, folders
    elif not os.path.isdir(path):
        raise DataError(f"{path} is not a file or folder. Save a pipe's output to a file first.")
    else:
        for name in filter(_counts, os.listdir(path)):
            inside = os.path.join(path, name)
            if deep or not os.path.isdir(inside):
                yield from _walk(inside, folders, deep)
            elif "=" in name:
                yield from _walk(inside, (*folders, unquote(name.partition("=")[0])), deep)


def _read_range(read: Read, whole: bool, part: tuple[str, int, int]) -> Iterator[pa.Table]:
    file, start, end = part
    if whole or codec(file):
        with readable(file), pa.OSFile(file) as raw:
            yield from read(Piece(file, True, unpacked(file, raw)))
    else:
        yield from read(Piece(file, start == 0, _lines_between(file, start, end)))


def _lines_between(file: str, start: int, end: int) -> Iterator[bytes]:
    """The lines that start in a range of bytes."""
    with readable(file), open(file, "rb") as raw:

        def next_line(position: int) -> int:
            raw.seek(position - 1)
            raw.readline()
            return raw.tell()

        position = start and next_line(start)
        while position < end:
            after = next_line(min(position + CHUNK, end))
            raw.seek(position)
            yield raw.read(after - position)
            position = after

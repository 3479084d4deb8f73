"""Folders, files and their bytes: what the local disk and Spark both provide."""

import os
import re
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
import pyarrow as pa

from fpdist.engine.dataset import Dataset
from fpdist.engine.machine import usable_cores
from fpdist.engine.threads import ThreadDataset
from fpdist.engine.uris import is_remote
from fpdist.errors import DataError

T = TypeVar("T")
U = TypeVar("U")

CHUNK = 16 << 20
CODECS = {"gz": "gzip", "bz2": "bz2", "zst": "zstd", "zstd": "zstd"}
HADOOP_CODECS = ("deflate", "lz4", "snappy")
"""Those that only Spark can open, since Hadoop frames them in a way of its own."""
_LEAST_PART = 1 << 20


class Entry(NamedTuple):
    """A file or a folder. On the local disk its path is absolute, and elsewhere it is a URI."""

    path: str
    is_folder: bool
    size: int

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Piece(NamedTuple):
    """Consecutive lines of a file, decompressed, in chunks that may end anywhere."""

    file: str
    is_start: bool
    chunks: Iterable[bytes]


Read: TypeAlias = Callable[[Piece], Iterable[T]]


class Storage(ABC):
    zone: str | None = None
    """The time zone of the Spark session, if there is one."""

    @abstractmethod
    def resolve(self, path: str) -> str:
        """The path, or the glob, as an Entry would spell it."""

    @abstractmethod
    def entry(self, path: str) -> Entry | None: ...

    @abstractmethod
    def entries(self, folder: str) -> list[Entry]: ...

    @abstractmethod
    def open(self, file: str) -> pa.NativeFile:
        """For this process to read parts of a file."""

    @abstractmethod
    def scan(self, sizes: Mapping[str, int], read: Read[T], whole: bool) -> Dataset[T]:
        """Read these files: in pieces that start with a line, unless they must stay `whole`."""

    def start(self, file: str, size: int | None) -> bytes:
        """A file's first bytes, decompressed: fewer than `size` only if it ends. None reads all."""
        found = bytearray()
        with readable(file), self.open(file) as raw:
            for chunk in unpacked(file, raw, min(size or CHUNK, CHUNK)):
                found += chunk
                if size is not None and len(found) >= size:
                    break
        return bytes(found[:size])

    def uri(self, path: str) -> str:
        """What the engine calls a path."""
        return path


class Disk(Storage):
    def resolve(self, path: str) -> str:
        return os.path.abspath(local_path(path) or path)

    def entry(self, path: str) -> Entry | None:
        try:
            status = os.stat(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            raise DataError(
                f"{path} is not a file or folder. Save a pipe's output to a file first."
            )
        return Entry(path, stat.S_ISDIR(status.st_mode), status.st_size)

    def entries(self, folder: str) -> list[Entry]:
        with os.scandir(folder) as found:
            # A link to nowhere is listed, so that it is refused only if it is to be read.
            return [
                Entry(one.path, one.is_dir(), one.stat().st_size if one.is_file() else 1)
                for one in found
            ]

    def open(self, file: str) -> pa.NativeFile:
        self.entry(file)  # to open a pipe would wait for its writer
        return pa.OSFile(file)

    def scan(self, sizes: Mapping[str, int], read: Read[T], whole: bool) -> Dataset[T]:
        step = max(sum(sizes.values()) // (2 * usable_cores()) + 1, _LEAST_PART)
        ranges: dict[tuple[str, int, int], int] = {}
        for file, size in sizes.items():
            starts = [0] if whole or codec(file) else range(0, size, step)
            ranges |= {(file, start, end): end - start for start, end in pairwise([*starts, size])}
        return on_threads(partial(_read_range, read, whole), ranges, step)


def on_threads(read: Callable[[T], Iterable[U]], parts: Mapping[T, int], size: int) -> Dataset[U]:
    """Read parts of the given sizes, neighbours together in partitions of about that size."""
    groups: dict[int, list[T]] = {}
    for part, before in zip(parts, np.cumsum([0, *parts.values()]), strict=False):
        groups.setdefault(before // size, []).append(part)

    def partition(group: list[T]) -> Iterable[U]:
        return chain.from_iterable(map(read, group))

    return ThreadDataset([partial(partition, group) for group in list(groups.values()) or [[]]])


def local_path(path: str) -> str | None:
    """What Python calls the path, unless it is on another file system."""
    if path.startswith("file:"):
        return re.sub(r"^file:(//(localhost)?(?=/))?", "", path)
    return None if is_remote(path) else path


def child(folder: str, name: str) -> str:
    return f"{folder.rstrip('/')}/{name}"


def split_root(path: str) -> tuple[str, list[str]]:
    """The top of a path's file system, such as / or s3a://bucket/, and the names below it."""
    scheme_and_host = re.match(r"([^/]+:(//[^/]*)?)?", path)
    assert scheme_and_host is not None
    return scheme_and_host[0] + "/", list(filter(None, path[scheme_and_host.end() :].split("/")))


def codec(file: str) -> str | None:
    """The end of a compressed file's name."""
    suffix = file.rpartition(".")[2].lower()
    return suffix if suffix in CODECS or suffix in HADOOP_CODECS else None


def unpacked(file: str, raw: pa.NativeFile, chunk: int = CHUNK) -> Iterator[bytes]:
    with readable(file):
        stream = pa.input_stream(raw, CODECS.get(codec(file) or ""))
        yield from iter(partial(stream.read, chunk), b"")


@contextmanager
def readable(file: str, format: str = "") -> Iterator[None]:
    try:
        yield
    except (OSError, pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise DataError(f"{file} cannot be read{format and ' as '}{format}: {error}") from None


def _read_range(read: Read[T], whole: bool, part: tuple[str, int, int]) -> Iterator[T]:
    file, start, end = part
    if whole or codec(file):
        with readable(file), Disk().open(file) as raw:
            yield from read(Piece(file, True, unpacked(file, raw)))
    else:
        yield from read(Piece(file, start == 0, _lines_between(file, start, end)))


def _lines_between(file: str, start: int, end: int) -> Iterator[bytes]:
    """The lines that start in a range of bytes."""
    Disk().entry(file)
    with readable(file), open(file, "rb") as raw:

        def next_line(position: int) -> int:
            raw.seek(position - 1)
            raw.readline()
            return raw.tell()

        position = start and next_line(start)
        while position < end:
            after = max(next_line(min(position + CHUNK, end)), position + 1)
            raw.seek(position)
            yield raw.read(after - position)
            position = after

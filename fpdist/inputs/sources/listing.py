"""The one list of an input's files, and the columns that their folders give, for either engine."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar
from urllib.parse import unquote

import pyarrow as pa

from fpdist.engine.dataset import Dataset
from fpdist.engine.uris import is_remote
from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.recipe import Recipe
from fpdist.inputs.secrets import redact
from fpdist.inputs.sources import globs, lakehouse
from fpdist.inputs.sources.storage import HADOOP_CODECS, Disk, Entry, Read, Storage, codec

T = TypeVar("T")

OPTIONS = ("recursivefilelookup", "pathglobfilter", "basepath")
"""The options of Spark's readers that choose files. They are applied here instead."""
_PACKING = 6  # about how much smaller compression makes text
_NAMED = 5  # of the folders that are passed over
_REMOTE_READERS = 16


@dataclass(frozen=True)
class File:
    path: str
    size: int
    base: str
    """The folder below which folders such as day=1 give columns."""

    @property
    def partition(self) -> dict[str, str | None]:
        """Those columns, with this file's values."""
        folders = self.path[len(self.base) :].split("/")[:-1]
        pairs = (folder.split("=", 1) for folder in folders if "=" in folder)
        return {
            unquote(name): None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value)
            for name, value in pairs
        }


@dataclass(frozen=True)
class Partitions:
    """The columns that come from folders with names such as day=1."""

    values: Mapping[str, pa.Array]
    """With a value for each file."""
    places: Mapping[str, int]
    """Each file's place among those."""

    @classmethod
    def of(cls, files: Sequence[File]) -> "Partitions":
        partitions = [file.partition for file in files]
        names = dict.fromkeys(name for partition in partitions for name in partition)
        values = {name: _typed([each.get(name) for each in partitions]) for name in names}
        return cls(values, {file.path: n for n, file in enumerate(files)} if names else {})

    @property
    def schema(self) -> pa.Schema:
        return pa.schema((name, values.type) for name, values in self.values.items())

    def only(self, columns: Collection[str]) -> "Partitions":
        values = {name: each for name, each in self.values.items() if name in columns}
        return Partitions(values, self.places if values else {})

    def added_to(self, rows: pa.Table, file: str) -> pa.Table:
        """As in Spark, a folder's column takes the place of the file's own."""
        if not self.values:
            return rows
        added = [pa.repeat(each[self.places[file]], len(rows)) for each in self.values.values()]
        own = cells.select(rows, set(rows.column_names) - set(self.values))
        return cells.table_of([*own.columns, *added], [*own.column_names, *self.values])


@dataclass(frozen=True)
class Listing:
    storage: Storage
    files: Sequence[File]
    partitions: Partitions
    passed_over: Sequence[str]
    """The subfolders that are not read."""

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self.files]

    @property
    def details(self) -> dict[str, Any]:
        named = list(map(redact, self.passed_over[:_NAMED]))
        return {"passed_over": named, "passed_over_count": len(self.passed_over)}

    def size(self) -> int:
        """About how many bytes the files have, once decompressed."""
        return sum(file.size * (_PACKING if codec(file.path) else 1) for file in self.files)

    def only(self, files: Sequence[File]) -> "Listing":
        return replace(self, files=files)

    def scan(self, read: Read[T], whole: bool) -> Dataset[T]:
        """Read every file: in pieces that start with a line, unless it must stay `whole`."""
        return self.storage.scan({file.path: file.size for file in self.files}, read, whole)

    def survey(self, read: Read[T], whole: bool) -> list[T]:
        """Like `scan`, for a pass that finds something out. Local files need no job for that."""
        storage = self.storage if self._needs_spark else Disk()
        return storage.scan({file.path: file.size for file in self.files}, read, whole).collect()

    def each_file(self, look: Callable[[str], T]) -> Iterator[T]:
        """What a look at each file shows, such as its header."""
        if not self._needs_spark:
            yield from map(look, self.paths)
            return
        with ThreadPoolExecutor(_REMOTE_READERS) as pool:
            yield from pool.map(look, self.paths)

    @property
    def _needs_spark(self) -> bool:
        return any(is_remote(path) or codec(path) in HADOOP_CODECS for path in self.paths)


def list_files(storage: Storage, recipe: Recipe) -> Listing:
    """The files of a path, which is a file, a folder or a glob."""
    path = storage.resolve(recipe.path)
    roots = [entry] if (entry := storage.entry(path)) else globs.expand(storage, path)
    if not roots:
        raise DataError(f"The input {recipe.path} does not exist.")
    lakehouse.refuse_below_a_table(storage, recipe.path, [root.path for root in roots])

    files, passed_over = {}, []
    for root in roots:
        for found in _walk(storage, recipe, root):
            if found.is_folder:
                passed_over.append(found.path)
            elif globs.matches(found.name, recipe.option("pathGlobFilter") or "*"):
                files[found.path] = File(
                    found.path, found.size, _base(storage, recipe, root, found)
                )
    if not files:
        raise DataError(
            f"There is nothing to read in {recipe.path}. Names that start with _ or a dot do not "
            "count. For files in subfolders, give a glob."
        )
    in_order = [files[name] for name in sorted(files)]
    filled = [file for file in in_order if file.size] or in_order[:1]
    return Listing(storage, filled, Partitions.of(filled), sorted(passed_over))


def _walk(storage: Storage, recipe: Recipe, at: Entry) -> Iterator[Entry]:
    """The files at or below an entry, and the folders that are passed over."""
    if not at.is_folder:
        yield at
        return
    entries = storage.entries(at.path)
    kind = lakehouse.kind_of(storage, at.path, {entry.name for entry in entries})
    # Spark tells a sink's files by its log, if it is given the sink itself.
    if kind and not (kind == lakehouse.SINK and at.path == storage.resolve(recipe.path)):
        raise lakehouse.not_plain_files(recipe.path, at.path, kind)
    for entry in entries:
        if globs.is_hidden(entry.name):
            continue
        if entry.is_folder and not ("=" in entry.name or recipe.is_set("recursiveFileLookup")):
            yield entry
        else:
            yield from _walk(storage, recipe, entry)


def _base(storage: Storage, recipe: Recipe, root: Entry, file: Entry) -> str:
    if recipe.is_set("recursiveFileLookup"):
        return file.path
    if given := recipe.option("basePath"):
        base = storage.resolve(given)
        if not file.path.startswith(base.rstrip("/") + "/"):
            raise DataError(f"{file.path} is not below the `option` basePath, {given}.")
        return base
    return root.path


def _typed(texts: list[str | None]) -> pa.Array:
    """Numbers or dates if that changes no spelling, so that 007 and 7 stay apart."""
    values = pa.array(texts, pa.string())
    for kind in (pa.int32(), pa.int64(), pa.date32()):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            if values.cast(kind).cast(pa.string()).equals(values):
                return values.cast(kind)
    return values

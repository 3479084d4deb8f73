"""Parquet and ORC files. The footers of all of them give the columns and their types."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from fpdist.engine.dataset import Dataset
from fpdist.engine.machine import usable_cores
from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.sources.file_table import FileTable
from fpdist.inputs.sources.listing import File, Listing, Partitions
from fpdist.inputs.sources.merging import MergedColumns
from fpdist.inputs.sources.storage import on_threads, readable
from fpdist.inputs.sources.table import SAMPLE_ROWS, PerFile, rows_per_block

_SAMPLE_BUFFER = 1 << 20  # so that the first rows do not take a whole row group off the network

Part = tuple[str, int]
"""A file, and the number of one of its row groups or stripes."""


@dataclass(frozen=True)
class Form:
    """The files that have one schema."""

    schema: pa.Schema
    places: list[int | None]
    """Where they have each of the merged columns."""
    files: list[File]


@dataclass(frozen=True)
class BlockReader:
    """Reads some columns from the files of one form, in the table's names and types."""

    format: str
    fields: Sequence[pa.Field]
    stored: Sequence[pa.Field | None]
    """Each of those fields as the files have it, if they do."""
    coded: Collection[str]
    partitions: Partitions

    def blocks(
        self, raw: pa.NativeFile, file: str, parts: Iterable[int] | None, rows: int | None = None
    ) -> Iterator[pa.Table]:
        """Of some row groups or stripes, or of all. `rows` asks for small blocks."""
        has_lists = any(cells.is_list(field.type) for field in self.fields)
        size = rows or rows_per_block(len(self.fields), has_lists)
        pairs = [
            (f, own) for f, own in zip(self.fields, self.stored, strict=True) if own is not None
        ]
        coded = [own.name for field, own in pairs if field.name in self.coded]
        with readable(file, self.format):
            opened = _open(raw, self.format, coded, _SAMPLE_BUFFER if rows else 0)
            # To count the rows takes a column, even if none is wanted.
            names = [own.name for _, own in pairs] or _schema(opened).names[:1]
            for part in range(len(_heights(opened))) if parts is None else parts:
                if self.format == "orc":
                    batches = pa.table(opened.read_stripe(part, names)).to_batches(size)
                else:
                    batches = opened.iter_batches(size, [part], names, use_threads=False)
                for batch in filter(len, batches):
                    yield self.partitions.added_to(self.conformed(batch, file), file)

    def conformed(self, batch: pa.RecordBatch, file: str) -> pa.Table:
        """A batch, which has the columns that are stored, as rows of the table."""
        by_name = dict(zip(batch.schema.names, batch.columns, strict=True))
        columns = []
        for field, own in zip(self.fields, self.stored, strict=True):
            values = None if own is None else by_name.get(own.name)
            values = _as_type(pa.nulls(len(batch)) if values is None else values, field, file)
            columns.append(cells.encoded(values) if field.name in self.coded else values)
        if not columns:
            return pa.table({"": pa.nulls(len(batch))}).select([])
        return cells.table_of(columns, [field.name for field in self.fields])


class ColumnarTable(FileTable):
    def __init__(self, listing: Listing, format: str) -> None:
        self._format = format
        self._heights: dict[Part, int] = {}
        by_schema: dict[pa.Schema, list[File]] = defaultdict(list)
        footers = listing.each_file(partial(_footer, listing, format))
        for file, (schema, heights) in zip(listing.files, footers, strict=True):
            by_schema[schema].append(file)
            self._heights |= {(file.path, n): rows for n, rows in enumerate(heights)}

        merged = MergedColumns({files[0].path: own.names for own, files in by_schema.items()})
        self._own = merged.names
        self._forms = [
            Form(own, merged.places(own.names), files) for own, files in by_schema.items()
        ]
        self._form_of = {file.path: n for n, form in enumerate(self._forms) for file in form.files}
        self._types: dict[int, pa.DataType] = {}
        super().__init__(listing, format, merged.names, merged)
        self.arrays = [
            name
            for n, name in enumerate(self._own)
            if any(cells.is_list(field.type) for field, _ in self._stored(n))
        ]

    def schema(self, columns: Collection[str]) -> pa.Schema:
        fields = [self._field(n) for n in self._positions(columns)]
        return pa.schema([*fields, *self._partitions.only(columns).schema])

    def sample(self, columns: Collection[str]) -> pa.Table:
        readers = [self._reader(form, columns, ()) for form in self._forms]
        for file, part in self._heights:
            for block in self._read(readers, file, [part], SAMPLE_ROWS):
                return block
        return self.schema(columns).empty_table()

    def scan(
        self, columns: Collection[str], coded: Collection[str] = (), per_file: PerFile | None = None
    ) -> Dataset[pa.Table]:
        readers = [self._reader(form, columns, coded) for form in self._forms]
        if per_file is not None:
            sizes = {file.path: file.size for file in self._listing.files}
            share = sum(sizes.values()) // (2 * usable_cores()) + 1
            return on_threads(lambda file: per_file(self._read(readers, file, None)), sizes, share)
        share = int(self.height()) // (2 * usable_cores()) + 1
        return on_threads(lambda part: self._read(readers, part[0], part[1:]), self._heights, share)

    def height(self) -> float:
        return sum(self._heights.values())

    def _read(
        self,
        readers: Sequence[BlockReader],
        file: str,
        parts: Iterable[int] | None,
        rows: int | None = None,
    ) -> Iterator[pa.Table]:
        with readable(file, self._format), self._listing.storage.open(file) as raw:
            yield from readers[self._form_of[file]].blocks(raw, file, parts, rows)

    def _reader(self, form: Form, columns: Collection[str], coded: Collection[str]) -> BlockReader:
        positions = self._positions(columns)
        fields = list(map(self._field, positions))
        places = [form.places[n] for n in positions]
        stored = [None if place is None else form.schema.field(place) for place in places]
        texts = {field.name for field in fields if field.type == pa.string()} & set(coded)
        return BlockReader(self._format, fields, stored, texts, self._partitions.only(columns))

    def _positions(self, columns: Collection[str]) -> list[int]:
        wanted = set(columns) - set(self._partitions.values)
        return [n for n, name in enumerate(self._own) if name in wanted]

    def _stored(self, position: int) -> list[tuple[pa.Field, Form]]:
        """A column as each form has it, but for those that lack it."""
        places = ((form.places[position], form) for form in self._forms)
        return [(form.schema.field(place), form) for place, form in places if place is not None]

    def _field(self, position: int) -> pa.Field:
        """A column in a type that holds the values of all the files."""
        if position not in self._types:
            stored = self._stored(position)
            kind = _widest([field.type for field, _ in stored])
            if kind is None:  # pandas gives a column with no values a type at a guess
                filled = {
                    field.type: file
                    for field, form in stored
                    if (file := self._file_with_values(field, form))
                }
                kind = _widest(list(filled) or [stored[0][0].type])
                if kind is None:
                    types = (f"{cells.spelled(own)} in {file}" for own, file in filled.items())
                    raise DataError(
                        f"The column {self._own[position]!r} has the type {', but '.join(types)}. "
                        "Save it in one type, or choose the files with a glob."
                    )
            self._types[position] = kind
        return pa.field(self._own[position], self._types[position])

    def _file_with_values(self, field: pa.Field, form: Form) -> str | None:
        wanted = field.with_type(_as_read(field.type))
        readers = [BlockReader(self._format, [wanted], [field], (), Partitions({}, {}))]
        for file in form.files:
            blocks = self._read(readers * len(self._forms), file.path, None)
            if any(block[0].null_count < len(block) for block in blocks):
                return file.path
        return None


def _open(raw: pa.NativeFile, format: str, coded: Sequence[str] = (), buffer: int = 0) -> Any:
    if format == "orc":
        from pyarrow import orc

        return orc.ORCFile(raw)
    from pyarrow import parquet

    return parquet.ParquetFile(
        raw,
        read_dictionary=coded,
        buffer_size=buffer,
        pre_buffer=False,
        coerce_int96_timestamp_unit="us",
    )


def _footer(listing: Listing, format: str, file: str) -> tuple[pa.Schema, list[int]]:
    with readable(file, format), listing.storage.open(file) as raw:
        opened = _open(raw, format)
        return _schema(opened), _heights(opened)


def _heights(opened: Any) -> list[int]:
    """The rows of each row group or, roughly, of each stripe."""
    if hasattr(opened, "nstripes"):
        return [opened.nrows // opened.nstripes for _ in range(opened.nstripes)]
    return [opened.metadata.row_group(n).num_rows for n in range(opened.num_row_groups)]


def _schema(opened: Any) -> pa.Schema:
    if hasattr(opened, "nstripes"):
        return pa.schema((field.name, field.type) for field in opened.schema)
    # Spark's own timestamps are instants, though the file does not say so.
    zoned = {column.path for column in opened.schema if column.physical_type == "INT96"}
    return pa.schema(
        (field.name, pa.timestamp("us", "UTC") if field.name in zoned else field.type)
        for field in opened.schema_arrow
    )


def _as_read(kind: pa.DataType) -> pa.DataType:
    kind = cells.plain_type(kind)
    return pa.timestamp("us", kind.tz and "UTC") if pa.types.is_timestamp(kind) else kind


def _widest(kinds: Sequence[pa.DataType]) -> pa.DataType | None:
    """The type that holds the values of all these, if there is one."""
    no_values = (pa.null(), pa.list_(pa.null()))
    distinct = set(map(_as_read, [kind for kind in kinds if kind not in no_values] or kinds))
    if len(distinct) == 1:
        return distinct.pop()
    schemas = [pa.schema({"column": kind}) for kind in sorted(distinct, key=str)]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").field(0).type
    except pa.ArrowException:
        return None


def _as_type(values: pa.Array, field: pa.Field, file: str) -> pa.Array:
    if values.type == field.type:
        return values
    if values.null_count == len(values):
        return pa.nulls(len(values), field.type)
    if pa.types.is_dictionary(values.type) and cells.plain_type(values.type) == field.type:
        return values
    has_no_items = values.type == pa.list_(pa.null())
    try:
        is_cut = pa.types.is_timestamp(field.type)  # to the microsecond
        return (values if has_no_items else cells.plain(values)).cast(field.type, safe=not is_cut)
    except pa.ArrowException as error:
        raise DataError(
            f"The column {field.name!r} of {file} does not fit the type "
            f"{cells.spelled(field.type)}, which other files give it: {error}"
        ) from None

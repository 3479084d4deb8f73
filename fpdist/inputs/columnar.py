"""Parquet and ORC files, read in this process."""

from collections.abc import Collection, Iterator
from functools import cached_property, partial
from typing import Any

import pyarrow as pa

from fpdist.engine.dataset import Dataset
from fpdist.engine.threads import usable_cores
from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.files import Listing, chosen_folders, on_threads, readable, with_folders
from fpdist.inputs.table import BLOCK_CELLS, SAMPLE_ROWS, Table


class ColumnarTable(Table):
    """As in Spark, the first file gives the columns, and one that another file lacks is null."""

    def __init__(self, listing: Listing, format: str) -> None:
        self._listing, self._format = listing, format
        self.files, self.details = listing.paths, {"format": format}
        self._own = _schema(self._open(self.files[0]))
        self.names = list(dict.fromkeys([*self._own.names, *listing.folders]))
        self.arrays = [field.name for field in self._own if cells.is_list(field.type)]

    def schema(self, columns: Collection[str]) -> pa.Schema:
        folders = chosen_folders(self._listing, columns, self._own.names)
        return pa.schema([*(f for f in self._own if f.name in columns), *folders.items()])

    def sample(self, columns: Collection[str]) -> pa.Table:
        parts = (part for file in self.files for part in self._parts(file))
        blocks = (b for part in parts for b in self._read(columns, (), SAMPLE_ROWS, part))
        return next(blocks, self.schema(columns).empty_table())[:SAMPLE_ROWS]

    def scan(self, columns: Collection[str], coded: Collection[str] = ()) -> Dataset[pa.Table]:
        has_lists = any(name in columns for name in self.arrays)
        rows = BLOCK_CELLS // max(len(columns), 32 * has_lists, 2) + 1
        share = int(self.height()) // (2 * usable_cores()) + 1
        return on_threads(partial(self._read, columns, coded, rows), self._all_parts, share)

    def height(self) -> float:
        return sum(self._all_parts.values())

    @cached_property
    def _all_parts(self) -> dict[tuple[str, int], int]:
        return {part: rows for file in self.files for part, rows in self._parts(file).items()}

    def _parts(self, file: str) -> dict[tuple[str, int], int]:
        """The rows of each row group or stripe."""
        opened = self._open(file)
        if self._format == "orc":
            return {(file, n): opened.nrows // opened.nstripes for n in range(opened.nstripes)}
        groups = range(opened.num_row_groups)
        return {(file, n): opened.metadata.row_group(n).num_rows for n in groups}

    def _open(self, file: str, coded: Collection[str] = ()) -> Any:
        with readable(file, self._format):
            if self._format == "orc":
                from pyarrow import orc

                return orc.ORCFile(file)
            from pyarrow import parquet

            return parquet.ParquetFile(
                file, read_dictionary=list(coded), coerce_int96_timestamp_unit="us"
            )

    def _read(
        self, columns: Collection[str], coded: Collection[str], rows: int, part: tuple[str, int]
    ) -> Iterator[pa.Table]:
        file, number = part
        opened = self._open(file)
        has = _schema(opened).names
        fields = [field for field in self._own if field.name in columns]
        present = [field.name for field in fields if field.name in has] or has[:1]
        coded = [f.name for f in fields if f.name in coded and f.type == pa.string()]
        folders = chosen_folders(self._listing, columns, self._own.names)
        with readable(file, self._format):
            if self._format == "orc":
                batches = pa.table(opened.read_stripe(number, present)).to_batches(rows)
            else:
                opened = self._open(file, set(coded) & set(has))
                batches = opened.iter_batches(rows, [number], present, use_threads=False)
            for batch in filter(len, batches):
                own = [_column(batch, field, field.name in coded, file) for field in fields]
                table = cells.table_of(own, [field.name for field in fields])
                yield with_folders(table, batch.num_rows, file, folders)


def _schema(opened: Any) -> pa.Schema:
    """A file's columns, in the types that Spark gives them."""
    if not hasattr(opened, "schema_arrow"):
        return pa.schema([(field.name, _as_in_spark(field.type)) for field in opened.schema])
    zoned = {column.path for column in opened.schema if column.physical_type == "INT96"}
    return pa.schema(
        (field.name, pa.timestamp("us", "UTC") if field.name in zoned else _as_in_spark(field.type))
        for field in opened.schema_arrow
    )


def _as_in_spark(kind: pa.DataType) -> pa.DataType:
    kind = cells.plain_type(kind)
    return pa.timestamp("us", kind.tz and "UTC") if pa.types.is_timestamp(kind) else kind


def _column(batch: pa.RecordBatch, field: pa.Field, coded: bool, file: str) -> pa.Array:
    if field.name not in batch.schema.names:
        values = pa.nulls(batch.num_rows, field.type)
    elif (values := batch[field.name]).type == field.type or coded:
        pass
    elif pa.types.is_timestamp(values.type) and pa.types.is_timestamp(field.type):
        values = values.cast(field.type, safe=False)
    else:
        values = cells.plain(values)
    if cells.plain_type(values.type) != field.type:
        alike = all(cells.is_number(kind) for kind in (values.type, field.type))
        if not alike and values.null_count < len(values):
            raise DataError(
                f"The column {field.name!r} has the type {values.type} in {file}, but "
                f"{field.type} in the first file."
            )
        values = values.cast(field.type)
    return cells.encoded(values) if coded else values

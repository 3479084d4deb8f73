"""Parquet and ORC files on Spark. It is handed our list of files, and the types that they have."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import cast

import pyarrow as pa
from pyspark.sql import functions as F

from fpdist.engine.dataset import Dataset
from fpdist.engine.spark.compat import spark_schema
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.inputs import cells
from fpdist.inputs.column_names import backticked, fold
from fpdist.inputs.sources.columnar import BlockReader, ColumnarTable, Form
from fpdist.inputs.sources.listing import File, Listing
from fpdist.inputs.sources.spark.storage import SparkStorage
from fpdist.inputs.sources.table import PerFile

# Spark has no unsigned integers.
_SIGNED = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.decimal128(20, 0),
}
_PLAIN = (pa.bool_(), pa.float32(), pa.float64(), pa.string(), pa.binary(), pa.date32())


class SparkColumnarTable(ColumnarTable):
    def __init__(self, listing: Listing, format: str) -> None:
        super().__init__(listing, format)
        self._storage = cast(SparkStorage, listing.storage)
        self._comparisons: list[str] = []

    def skip_by(self, comparison: str) -> None:
        self._comparisons.append(comparison)

    def scan(
        self, columns: Collection[str], coded: Collection[str] = (), per_file: PerFile | None = None
    ) -> Dataset[pa.Table]:
        scans: list[Dataset[pa.Table]] = []
        for form in self._forms:
            reader = self._reader(form, columns, ())
            if per_file is None and self._spark_can_read(form, reader):
                scans += (self._by_spark(reader, files) for files in _by_folders(form, reader))
            else:
                read = partial(_by_arrow, reader, per_file or iter)
                scans.append(self._storage.whole_files([file.path for file in form.files], read))
        return reduce(lambda some, others: some.union(others), scans)

    def _field(self, position: int) -> pa.Field:
        field = super()._field(position)
        return field.with_type(_signed(field.type))

    def _spark_can_read(self, form: Form, reader: BlockReader) -> bool:
        """It cannot tell Milk from milk, and it lacks some types, such as pandas's timestamps."""
        names = form.schema.names
        stored = [self._as_stored(own) for own in reader.stored if own is not None]
        has_twins = len(set(map(fold, names))) < len(names)
        return not has_twins and all(_is_known(field.type) for field in stored)

    def _as_stored(self, field: pa.Field) -> pa.Field:
        """As Spark is asked to read it. To Spark, each timestamp of ORC is an instant."""
        if self._format == "orc" and pa.types.is_timestamp(field.type):
            return field.with_type(pa.timestamp("us", "UTC"))
        return field.with_type(_signed(field.type))

    def _by_spark(self, reader: BlockReader, files: Sequence[File]) -> Dataset[pa.Table]:
        """Files that have the same schema, and the same columns in their folders."""
        from_folders = reader.partitions.schema
        in_folders = [field for field in from_folders if field.name in files[0].partition]
        stored = {field.name: field for field in in_folders}
        for field, own in zip(reader.fields, reader.stored, strict=True):
            stored |= {} if own is None else {field.name: own}
        asked = pa.schema(map(self._as_stored, stored.values()))
        frame = self._storage.load(
            self._format,
            [file.path for file in files],
            spark_schema(pa.schema((f.name, cells.plain_type(f.type)) for f in asked)),
            files[0].base if in_folders else None,
        )
        wanted = pa.schema([*reader.fields, *from_folders])
        columns = []
        for field in spark_schema(wanted).fields:
            values = (
                F.col(backticked(stored[field.name].name)) if field.name in stored else F.lit(None)
            )
            is_cast = field.name not in stored or field.dataType.typeName() == "timestamp_ntz"
            columns.append((values.cast(field.dataType) if is_cast else values).alias(field.name))
        frame = frame.select(*columns)
        for comparison in self._comparisons:
            frame = frame.where(comparison)
        conforming = replace(reader, fields=list(wanted), stored=list(wanted))
        return SparkDataset.of(frame).map(partial(conforming.conformed, file=files[0].path))


def _by_folders(form: Form, reader: BlockReader) -> list[list[File]]:
    """Spark refuses to read files together whose folders give different columns."""
    if not reader.partitions.values:
        return [form.files]
    groups = defaultdict(list)
    for file in form.files:
        groups[(file.base, *file.partition)].append(file)
    return list(groups.values())


def _by_arrow(
    reader: BlockReader, per_file: PerFile, raw: pa.NativeFile, file: str
) -> Iterable[pa.Table]:
    return per_file(reader.blocks(raw, file, None))


def _signed(kind: pa.DataType) -> pa.DataType:
    return pa.list_(_signed(kind.value_type)) if cells.is_list(kind) else _SIGNED.get(kind, kind)


def _is_known(kind: pa.DataType) -> bool:
    """Whether Spark's readers take a column of this type."""
    if pa.types.is_dictionary(kind) or cells.is_list(kind):
        return _is_known(kind.value_type)
    if pa.types.is_struct(kind):
        return all(_is_known(field.type) for field in kind)
    if pa.types.is_map(kind):
        return _is_known(kind.key_type) and _is_known(kind.item_type)
    if pa.types.is_timestamp(kind):
        return kind.unit in ("ms", "us")
    is_number = pa.types.is_signed_integer(kind) or pa.types.is_decimal128(kind)
    return bool(is_number or (kind != pa.null() and cells.plain_type(kind) in _PLAIN))

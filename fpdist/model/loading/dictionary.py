"""The item dictionary of a saved model, from its tables of items and of segments."""

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import segments_of
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.values import NO_COLUMNS, as_indices, find_rows, number_rows
from fpdist.columns import FREQ, ITEM, segment_column
from fpdist.kernels.itemsets import Array
from fpdist.model.manifest import Manifest
from fpdist.store import kinds
from fpdist.store.manifest import damaged, reading, schema_from_text
from fpdist.store.read import ResultFiles


def read_dictionary(files: ResultFiles, manifest: Manifest) -> ItemDictionary:
    path, segment_cols = files.folder.path, manifest.settings.segment_cols
    inner = [segment_column(index) for index in range(len(segment_cols))]

    def read(name: str, rows: int | None, *columns: str) -> pa.Table:
        table = files.small(name)
        if table is None or table.num_rows != rows:
            raise damaged(path, f"{name} should have {rows or 0:,} rows")
        return table.select([*segment_cols, *columns]).rename_columns([*inner, *columns])

    with reading(path, kinds.FREQUENT_ITEMS):
        items = read(kinds.FREQUENT_ITEMS, manifest.frequent_items, ITEM, FREQ)
        types = with_sparks_timestamps(items.schema)
        if manifest.types:
            types = schema_from_text(manifest.types)
        supported = map(files.folder.supported, types.types)
        items = items.cast(pa.schema(zip(items.column_names, supported, strict=True)))
    with reading(path, kinds.SEGMENTS):
        segments = NO_COLUMNS
        baskets, min_count = np.array([manifest.baskets]), np.array([manifest.min_count or 1])
        if segment_cols:
            table = read(kinds.SEGMENTS, manifest.segments, "baskets", "min_count")
            segments = segments_of(table).cast(segments_of(items).schema)
            baskets = checked_counts(table["baskets"], 1, manifest.baskets)
            min_count = checked_counts(table["min_count"], 1, 2**62)
    with reading(path, kinds.FREQUENT_ITEMS):
        return checked_dictionary(segments, baskets, min_count, items)


def checked_dictionary(
    segments: pa.Table, baskets: Array, min_count: Array, items: pa.Table
) -> ItemDictionary:
    """`baskets` and `min_count` are by segment. `items` has segment columns, item and freq."""
    segment = find_rows(segments_of(items), segments)
    distinct = number_rows(items.drop_columns(FREQ))[1].num_rows == items.num_rows
    if not distinct or items[ITEM].null_count or segment.min(initial=0) < 0:
        raise ValueError("an item is empty, is there twice, or has no segment")
    freq = checked_counts(items[FREQ], 1, baskets[segment])
    items = items.set_column(items.num_columns - 1, FREQ, pa.array(freq))
    return ItemDictionary.of(segments, baskets, min_count, items)


def with_sparks_timestamps(schema: pa.Schema) -> pa.Schema:
    """Without stored types, nanoseconds can only be Spark's old form of its own timestamps."""
    old, new = pa.timestamp("ns"), pa.timestamp("us", "UTC")
    return pa.schema((field.name, new if field.type == old else field.type) for field in schema)


def checked_counts(
    column: pa.Array | pa.ChunkedArray, least: Array | int, most: Array | int
) -> Array:
    counts = as_indices(column.cast(pa.int64())).copy()
    if ((counts < least) | (counts > most)).any():
        raise ValueError("a count is out of range")
    return counts

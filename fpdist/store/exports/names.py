"""Items' names, for people to read beside ids such as SKU numbers."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.values import comparable, index_in, whole
from fpdist.store.spelling import as_text, each_distinct, is_list


def names_of(items: pa.Array, names: pa.Table | None) -> pa.Table | None:
    """The rows, of item and name, that name these items, with the item in their type."""
    if names is None:
        return None
    alike, exact = comparable(whole(names["item"]), items.type)
    table = pa.table({"item": alike, "name": names["name"]}).filter(pa.array(exact))
    table = table.filter(pc.is_in(table["item"], items))
    return table if table.num_rows else None


def named(items: pa.Array, names: pa.Table) -> pa.Array:
    """The name of each item, in lists like the items' if they are in lists.

    An item without a name is its own.
    """
    if is_list(items.type):
        offsets = pc.subtract(items.offsets, items.offsets[0]).cast(pa.int32())
        return pa.ListArray.from_arrays(offsets, named(items.flatten(), names))

    def look_up(distinct: pa.Array) -> pa.Array:
        alike, exact = comparable(distinct, names["item"].type)
        rows = index_in(alike, whole(names["item"]))
        found = whole(names["name"]).take(pa.array(rows, mask=(rows < 0) | ~exact))
        return pc.coalesce(found.cast(pa.string()), as_text(distinct))

    return each_distinct(look_up, items)


def names_column(column: str, kind: pa.DataType) -> str:
    """What the column of names is called that follows this column of items."""
    return f"{column}_names" if is_list(kind) else f"{column}_name"


def with_names(
    rows: pa.RecordBatch, item_cols: Sequence[str], names: pa.Table | None
) -> pa.RecordBatch:
    """Put a column of names after each of these columns of items."""
    if names is None:
        return rows
    columns = {}
    for column, values in zip(rows.schema.names, rows.columns, strict=True):
        columns[column] = values
        if column in item_cols:
            columns[names_column(column, values.type)] = named(values, names)
    return pa.record_batch(list(columns.values()), list(columns))

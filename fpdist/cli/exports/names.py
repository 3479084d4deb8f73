"""Items' names, for people to read beside ids such as SKU numbers."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.values import comparable, whole
from fpdist.cli.exports.text import as_text, is_list


def names_of(items: pa.Array, names: pa.Table | None) -> pa.Table | None:
    """The rows, of item and name, that name these items, with the item in their type."""
    if names is None:
        return None
    named, exact = comparable(whole(names["item"]), items.type)
    table = pa.table({"item": named, "name": names["name"]}).filter(pa.array(exact))
    table = table.filter(pc.is_in(table["item"], items))
    return table if table.num_rows else None


def with_names(
    rows: pa.RecordBatch, columns: Sequence[str], names: pa.Table | None
) -> pa.RecordBatch:
    """Put names after each of these columns of items or of lists. An unnamed item is its own."""
    if names is None:
        return rows

    def name(items: pa.Array) -> pa.Array:
        coded = items.dictionary_encode()
        places = pc.index_in(coded.dictionary, whole(names["item"]))
        found = whole(names["name"]).cast(pa.string()).take(places)
        return pc.coalesce(found, as_text(coded.dictionary)).take(coded.indices)

    named = {}
    for column, values in zip(rows.schema.names, rows.columns, strict=True):
        named[column] = values
        if column in columns and is_list(values.type):
            offsets = pc.subtract(values.offsets, values.offsets[0])
            named[f"{column}_names"] = pa.ListArray.from_arrays(offsets, name(values.flatten()))
        elif column in columns:
            named[f"{column}_name"] = name(values)
    return pa.record_batch(list(named.values()), list(named))

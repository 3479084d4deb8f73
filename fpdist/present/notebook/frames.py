"""Tables as pandas frames whose itemsets are tuples, which unlike arrays join and group."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.itemsets import offsets_of, rows_by
from fpdist.arrays.values import dictionary_encode, whole
from fpdist.columns import ITEMS
from fpdist.kernels.itemsets import Array
from fpdist.store.exports.names import named, names_column
from fpdist.store.kinds import KINDS
from fpdist.store.spelling import is_list

if TYPE_CHECKING:
    import pandas

ITEM_COLUMNS = {ITEMS, *(c for kind in KINDS for table in kind.tables for c in table.item_cols)}


def to_frame(table: pa.Table, names: pa.Table | None) -> "pandas.DataFrame":
    """Names follow each column of items, as in the command's exports."""
    import pandas

    columns = {}
    for name, values in zip(table.column_names, table.columns, strict=True):
        holds_items = name in ITEM_COLUMNS
        if holds_items and pa.types.is_nested(values.type):
            columns[name] = _as_objects(values, _objects)
        else:
            columns[name] = values.to_pandas()
        if holds_items and names is not None:
            spell = partial(_names, names)
            columns[names_column(name, values.type)] = _as_objects(values, spell)
    return pandas.DataFrame(columns)


def _as_objects(values: pa.ChunkedArray, spell: Callable[[pa.Array], Array]) -> Array:
    """Items as `spell` makes them, each distinct one only once, and lists as tuples of those."""
    if not is_list(values.type):
        numbers, distinct = dictionary_encode(values)
        return np.asarray(spell(distinct)[numbers])
    members = _as_objects(pc.list_flatten(values), spell)
    lengths = np.asarray(pc.list_value_length(values).fill_null(0))
    starts, tuples = offsets_of(lengths), np.full(len(values), None, object)
    for length, rows in rows_by(lengths):
        at_each_place = (members[starts[rows] + place] for place in range(length))
        made = zip(*at_each_place, strict=True) if length else [()] * len(rows)
        tuples[rows] = np.fromiter(made, object, len(rows))
    tuples[np.asarray(values.is_null())] = None
    return tuples


def _names(names: pa.Table, distinct: pa.Array) -> Array:
    return _objects(named(whole(distinct), names))


def _objects(distinct: pa.Array) -> Array:
    """With a None at the end, for the number -1."""
    values = [*map(_hashable, whole(distinct).to_pylist()), None]
    return np.fromiter(values, object, len(values))


def _hashable(item: Any) -> Any:
    return tuple(map(_hashable, item.values())) if isinstance(item, dict) else item

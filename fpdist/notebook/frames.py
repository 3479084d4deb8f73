"""Tables as pandas frames whose itemsets are tuples, which unlike arrays join and group."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import numbered_items
from fpdist.arrays.itemsets import ItemsetArray, rows_by
from fpdist.arrays.values import comparable, dictionary_encode, index_in, whole
from fpdist.columns import ANTECEDENT, CONSEQUENT, ITEM, ITEMS
from fpdist.kernels.itemsets import Array

if TYPE_CHECKING:
    import pandas

SET_COLUMNS = (ITEMS, ANTECEDENT, CONSEQUENT)
ITEM_COLUMNS = (ITEM, "related")


def to_frame(table: pa.Table, names: pa.Table | None) -> "pandas.DataFrame":
    """Names follow each column of items, as in the command's exports."""
    import pandas

    columns = {}
    for name, values in zip(table.column_names, table.columns, strict=True):
        if name in SET_COLUMNS:
            sets, distinct = numbered_items(values)
            nulls = np.asarray(values.is_null())
            columns[name] = _tuples(sets, _objects(distinct), nulls)
            if names is not None:
                columns[f"{name}_names"] = _tuples(sets, _names(distinct, names), nulls)
        elif name in ITEM_COLUMNS:
            numbers, distinct = dictionary_encode(values)
            is_struct = pa.types.is_struct(values.type)
            columns[name] = _objects(distinct)[numbers] if is_struct else values.to_pandas()
            if names is not None:
                columns[f"{name}_name"] = _names(distinct, names)[numbers]
        else:
            columns[name] = values.to_pandas()
    return pandas.DataFrame(columns)


def _tuples(sets: ItemsetArray, items: Array, nulls: Array) -> Array:
    tuples = np.full(len(sets), None, object)
    for length, rows in rows_by(sets.lengths):
        places = (items[sets.items[sets.offsets[rows] + at]] for at in range(length))
        made = zip(*places, strict=True) if length else [()] * len(rows)
        tuples[rows] = np.fromiter(made, object, len(rows))
    tuples[nulls] = None
    return tuples


def _names(distinct: pa.Array, names: pa.Table) -> Array:
    """An item without a name is its own."""
    items, exact = comparable(distinct, names[ITEM].type)
    rows = np.where(exact, index_in(items, whole(names[ITEM])), -1)
    found = _objects(names["name"].take(pa.array(rows, mask=rows < 0)))
    unnamed = np.flatnonzero(rows < 0)
    found[unnamed] = list(map(str, _objects(distinct)[unnamed]))
    return found


def _objects(distinct: pa.Array) -> Array:
    """With a None at the end, for the number -1."""
    values = [*map(_hashable, whole(distinct).to_pylist()), None]
    return np.fromiter(values, object, len(values))


def _hashable(item: Any) -> Any:
    return tuple(map(_hashable, item.values())) if isinstance(item, dict) else item

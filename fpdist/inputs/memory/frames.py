"""Lists, and the tables of Arrow, pandas, Polars, NumPy and SciPy, behind one face."""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import filterfalse
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.columns import ITEMS
from fpdist.engine.dataset import Dataset
from fpdist.engine.threads import usable_cores
from fpdist.errors import DataError
from fpdist.inputs import cells, one_hot
from fpdist.inputs.cells import Numbers, Values
from fpdist.inputs.files import on_threads
from fpdist.inputs.layout import (
    ATTRIBUTES,
    BASKETS,
    LONG,
    ONE_HOT,
    Layout,
    Parts,
    Roles,
    as_names,
    fold,
)
from fpdist.inputs.memory.lists import is_basket, is_missing, list_array, plain_array
from fpdist.inputs.table import BLOCK_CELLS, SAMPLE_ROWS, Table

ROWS_PER_THREAD = 1000


class MemoryTable(Table):
    """Converts a column only when it is asked for, since others may hold anything."""

    def __init__(
        self,
        labels: Sequence[Any],
        arrays: Sequence[str],
        height: int,
        read: Callable[[int], Values],
        roles: Roles | None = None,
    ) -> None:
        self._labels, self._height, self._read, self._roles = labels, height, cache(read), roles
        self.names, self.arrays = list(map(str, labels)), arrays

    def roles(self, parts: Parts) -> Roles:
        return self._roles or super().roles(parts)

    def labels(self, columns: Collection[str]) -> pa.Array:
        """In pandas and NumPy, these need not be text."""
        return plain_array([self._labels[n] for n in self._positions(columns)], "columns' names")

    def sample(self, columns: Collection[str]) -> pa.Table:
        return self._table(columns)[:SAMPLE_ROWS]

    def scan(self, columns: Collection[str], coded: Collection[str] = ()) -> Dataset[pa.Table]:
        table = self._table(columns)
        threads = int(np.clip(len(table) // ROWS_PER_THREAD, 1, usable_cores()))
        share = len(table) // threads + 1
        width = max(table.num_columns, 32 * any(name in columns for name in self.arrays), 2)
        rows = -(-share // (share * width // BLOCK_CELLS + 1))
        parts = dict.fromkeys(range(0, len(table), rows), rows)
        return on_threads(lambda start: [table.slice(start, rows)], parts, share)

    def height(self) -> float:
        return self._height

    def _table(self, columns: Collection[str]) -> pa.Table:
        positions = self._positions(columns)
        return cells.table_of(list(map(self._read, positions)), [self.names[n] for n in positions])

    def _positions(self, columns: Collection[str]) -> list[int]:
        wanted = set(columns)
        return [n for n, name in enumerate(self.names) if name in wanted]


def open_memory(data: Any, parts: Parts) -> Table:
    library, layout = type(data).__module__.partition(".")[0], parts.layout
    if library == "pyspark":
        raise DataError("For a Spark DataFrame, use fpdist.FPGrowth.")
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        return _of_pandas(data, parts)
    if pandas and isinstance(data, pandas.Series):
        data = _of_series(data)
    elif library == "polars":
        data = (data.collect() if hasattr(data, "collect") else data).to_arrow()
    elif library == "scipy" and hasattr(data, "tocsr"):
        return _of_scipy(data, parts)
    if isinstance(data, pa.Array | pa.ChunkedArray):
        return _of_arrow(pa.table({ITEMS: data}))
    if hasattr(data, "__arrow_c_stream__") or isinstance(data, pa.RecordBatch):
        return _of_arrow(pa.table(data))
    if isinstance(data, np.ndarray) and data.ndim == 2:
        data = np.asarray(data)
        if layout.kind != BASKETS or layout.index_col is not None or layout.ignore_cols:
            labels = list(range(data.shape[1]))
            return MemoryTable(labels, [], len(data), lambda n: plain_array(data[:, n]))
        _refuse_flags(data, layout)
    if isinstance(data, Mapping):
        raise DataError(
            "A dict could hold baskets or columns. Give its values(), or make a DataFrame of it."
        )
    if not is_basket(data):
        raise DataError(
            f"The baskets must be a list of lists, a table or a path, not {type(data).__name__}."
        )
    if layout.kind in (LONG, ATTRIBUTES):
        raise DataError(f"The {layout.kind} layout needs a pandas, Polars or Arrow table.")
    return _of_arrow(pa.table({ITEMS: list_array(data)}))


def _refuse_flags(data: Numbers, layout: Layout) -> None:
    is_numbers = data.dtype.kind in "biuf" and data.size and data.shape[1] > 1
    if layout.is_checked and is_numbers and np.isin(data[:SAMPLE_ROWS], (0, 1)).all():
        raise DataError(
            "The array holds only 0 and 1, or booleans, and not items. Set `layout` to one-hot."
        )


def _of_arrow(table: pa.Table) -> Table:
    arrays = [field.name for field in table.schema if cells.is_list(field.type)]
    return MemoryTable(table.column_names, arrays, len(table), table.column)


def _of_scipy(matrix: Any, parts: Parts) -> Table:
    """A sparse matrix can only be one-hot. An item is the number of a column."""
    if parts.layout.layout not in (None, ONE_HOT) or parts.layout.kind == LONG:
        raise DataError("A sparse matrix must have the one-hot `layout`.")
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    present = one_hot.as_amounts(plain_array(rows.data), rows.indices.__getitem__) > 0
    stored = cells.lists_of(np.diff(rows.indptr), pa.array(rows.indices.astype(np.int64)))
    lists = cells.only(stored, present)
    roles = replace(parts.layout, layout=BASKETS).roles([ITEMS], [ITEMS], parts.segment_cols)
    if parts.weight_col is not None:
        raise DataError("A sparse matrix has no column that `weight_col` could name.")
    return MemoryTable([ITEMS], [ITEMS], len(lists), lambda _: lists, roles)


def _of_pandas(data: Any, parts: Parts) -> Table:
    """The index counts as a column if it is named."""
    layout = parts.layout
    named = [*parts.segment_cols, *layout.basket_cols, *layout.basket_fields, *layout.columns]
    named += [*as_names(parts.weight_col), *as_names(layout.index_col), *as_names(layout.item_col)]
    missing = set(map(fold, named)) - {fold(str(label)) for label in data.columns}
    if levels := [name for name in data.index.names if name and fold(str(name)) in missing]:
        data = data.reset_index(levels)
    labels = [label[-1] if isinstance(label, tuple) else label for label in data.columns]
    series = [values for _, values in data.items()]
    arrays = [str(label) for label, s in zip(labels, series, strict=True) if _holds_lists(s)]
    table = MemoryTable(labels, arrays, len(data), lambda n: _of_series(series[n]))
    if layout.kind != ONE_HOT or not any(map(_is_sparse, series)):
        return table

    # Sparse columns are never made dense: their baskets take the place of the first of them.
    roles = table.roles(parts)
    items = set(roles.items)
    holders = [_holders(s, n) for s, n in zip(series, table.names, strict=True) if n in items]
    lists = one_hot.of_rows(holders, len(data), table.labels(items))
    first = table.names.index(roles.items[0])
    return MemoryTable(
        [f"{n}:" if name in items and n != first else name for n, name in enumerate(table.names)],
        [roles.items[0]],
        len(data),
        lambda n: lists if n == first else _of_series(series[n]),
        replace(roles, layout=BASKETS, items=roles.items[:1]),
    )


def _is_sparse(series: Any) -> bool:
    """Whether the cells that it does not store are 0 or empty."""
    stored = series.array
    return hasattr(stored, "sp_index") and not plain_array([stored.fill_value])[0].as_py()


def _holders(series: Any, name: str) -> Numbers:
    """The rows in which a one-hot column says present."""
    is_sparse = _is_sparse(series)
    values = plain_array(series.array.sp_values) if is_sparse else _of_series(series)
    one_hot.check_type(name, values.type)
    present = np.flatnonzero(one_hot.as_amounts(values, lambda _: name))
    return (
        np.asarray(series.array.sp_index.to_int_index().indices[present]) if is_sparse else present
    )


def _holds_lists(series: Any) -> bool:
    if kind := getattr(series.dtype, "pyarrow_dtype", None):
        return cells.is_list(kind)
    return series.dtype == object and is_basket(next(filterfalse(is_missing, series), None))


def _of_series(series: Any) -> Values:
    if series.dtype == object and _holds_lists(series):
        return list_array(series.tolist())
    if hasattr(series.array, "sp_index"):
        series = series.sparse.to_dense()
    return plain_array(series, f"values of {series.name!r}")

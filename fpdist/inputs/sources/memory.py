"""Lists, and the tables of Arrow, pandas, Polars, NumPy and SciPy, behind one face."""

import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import filterfalse
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.columns import ITEMS
from fpdist.engine.dataset import Dataset
from fpdist.engine.machine import usable_cores
from fpdist.engine.threads import ThreadDataset
from fpdist.errors import DataError
from fpdist.inputs import cells, flags
from fpdist.inputs.cells import Numbers, Values
from fpdist.inputs.column_names import fold
from fpdist.inputs.recipe import ATTRIBUTES, BASKETS, LONG, ONE_HOT, Recipe
from fpdist.inputs.sources.lists import is_basket, is_missing, list_array, plain_array
from fpdist.inputs.sources.storage import on_threads
from fpdist.inputs.sources.table import SAMPLE_ROWS, PerFile, Table, rows_per_block

ROWS_PER_THREAD = 1000
_GATHERED = "the present items"


class MemoryTable(Table):
    """Converts a column only when it is asked for, since others may hold anything."""

    def __init__(
        self,
        labels: Sequence[Any],
        arrays: Sequence[str],
        height: int,
        read: Callable[[int], Values],
        list_column: str | None = None,
    ) -> None:
        self._labels, self._height, self._read = labels, height, cache(read)
        self.names, self.arrays, self.list_column = list(map(str, labels)), arrays, list_column

    def labels(self, columns: Collection[str]) -> pa.Array:
        """In pandas and NumPy, these need not be text."""
        return plain_array([self._labels[n] for n in self._positions(columns)], "columns' names")

    def sample(self, columns: Collection[str]) -> pa.Table:
        return self._table(columns)[:SAMPLE_ROWS]

    def scan(
        self, columns: Collection[str], coded: Collection[str] = (), per_file: PerFile | None = None
    ) -> Dataset[pa.Table]:
        table = self._table(columns)
        threads = int(np.clip(len(table) // ROWS_PER_THREAD, 1, usable_cores()))
        share = len(table) // threads + 1
        most = rows_per_block(table.num_columns, not set(columns).isdisjoint(self.arrays))
        rows = -(-share // (share // most + 1))
        starts = range(0, len(table), rows)
        if per_file is not None:
            return ThreadDataset([lambda: per_file(table.slice(start, rows) for start in starts)])
        parts = dict.fromkeys(starts, rows)
        return on_threads(lambda start: [table.slice(start, rows)], parts, share)

    def height(self) -> float:
        return self._height

    def _table(self, columns: Collection[str]) -> pa.Table:
        positions = self._positions(columns)
        return cells.table_of(list(map(self._read, positions)), [self.names[n] for n in positions])

    def _positions(self, columns: Collection[str]) -> list[int]:
        wanted = set(columns)
        return [n for n, name in enumerate(self.names) if name in wanted]


class PandasTable(MemoryTable):
    def __init__(self, frame: Any) -> None:
        labels = [label[-1] if isinstance(label, tuple) else label for label in frame.columns]
        self._series = series = [values for _, values in frame.items()]
        arrays = [str(label) for label, s in zip(labels, series, strict=True) if _holds_lists(s)]
        super().__init__(labels, arrays, len(frame), lambda n: _of_series(series[n]))

    def as_one_hot(self, items: Sequence[str]) -> Table:
        """Sparse columns are never made dense: a column of their baskets is added."""
        if not any(map(_is_sparse, self._series)):
            return self
        holders = [_holders(self._series[n], self.names[n]) for n in self._positions(items)]
        rows = np.concatenate(holders)
        places = np.repeat(np.arange(len(holders)), list(map(len, holders)))
        by_basket = cells.encoded(self.labels(items)).take(places[np.argsort(rows, kind="stable")])
        lists = cells.lists_of(np.bincount(rows, minlength=self._height), by_basket)

        def read(position: int) -> Values:
            return self._read(position) if position < len(self.names) else lists

        return MemoryTable([*self.names, _GATHERED], [_GATHERED], self._height, read, _GATHERED)


def open_memory(data: Any, recipe: Recipe) -> Table:
    library = type(data).__module__.partition(".")[0]
    if library == "pyspark":
        raise DataError("For a Spark DataFrame, use fpdist.FPGrowth.")
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        return PandasTable(_with_named_index(data, recipe))
    if pandas and isinstance(data, pandas.Series):
        data = _of_series(data)
    elif library == "polars":
        data = (data.collect() if hasattr(data, "collect") else data).to_arrow()
    elif library == "scipy" and hasattr(data, "tocsr"):
        return _of_scipy(data, recipe)
    if isinstance(data, pa.Array | pa.ChunkedArray):
        return _of_arrow(pa.table({ITEMS: data}))
    if hasattr(data, "__arrow_c_stream__") or isinstance(data, pa.RecordBatch):
        return _of_arrow(pa.table(data))
    if isinstance(data, np.ndarray) and data.ndim == 2:
        data = np.asarray(data)
        if recipe.kind != BASKETS or recipe.index_col is not None or recipe.ignore_cols:
            labels = list(range(data.shape[1]))
            return MemoryTable(labels, [], len(data), lambda n: plain_array(data[:, n]))
        _refuse_flags(data, recipe)
    if isinstance(data, Mapping):
        raise DataError(
            "A dict could hold baskets or columns. Give its values(), or make a DataFrame of it."
        )
    if not is_basket(data):
        raise DataError(
            f"The baskets must be a list of lists, a table or a path, not {type(data).__name__}."
        )
    if recipe.kind in (LONG, ATTRIBUTES):
        raise DataError(f"The {recipe.kind} layout needs a pandas, Polars or Arrow table.")
    return _of_arrow(pa.table({ITEMS: list_array(data)}))


def _refuse_flags(data: Numbers, recipe: Recipe) -> None:
    is_numbers = data.dtype.kind in "biuf" and data.size and data.shape[1] > 1
    if recipe.is_checked and is_numbers and np.isin(data[:SAMPLE_ROWS], (0, 1)).all():
        raise DataError(
            "The array holds only 0 and 1, or booleans, and not items. Set `layout` to one-hot."
        )


def _of_arrow(table: pa.Table) -> Table:
    arrays = [field.name for field in table.schema if cells.is_list(field.type)]
    return MemoryTable(table.column_names, arrays, len(table), table.column)


def _of_scipy(matrix: Any, recipe: Recipe) -> Table:
    """A sparse matrix can only be one-hot. An item is the number of a column."""
    if recipe.layout not in (None, ONE_HOT) or recipe.kind == LONG:
        raise DataError("A sparse matrix must have the one-hot `layout`.")
    if recipe.weight_col is not None:
        raise DataError("A sparse matrix has no column that `weight_col` could name.")
    rows = matrix.tocsr()
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    present = flags.as_amounts(plain_array(rows.data), rows.indices.__getitem__) > 0
    stored = cells.lists_of(np.diff(rows.indptr), pa.array(rows.indices.astype(np.int64)))
    lists = cells.only(stored, present)
    return MemoryTable([ITEMS], [ITEMS], len(lists), lambda _: lists, ITEMS)


def _with_named_index(frame: Any, recipe: Recipe) -> Any:
    """The index of a pandas DataFrame counts as a column if an option names it."""
    missing = set(map(fold, recipe.named_columns)) - {fold(str(name)) for name in frame.columns}
    levels = [name for name in frame.index.names if name and fold(str(name)) in missing]
    return frame.reset_index(levels) if levels else frame


def _is_sparse(series: Any) -> bool:
    """Whether the cells that it does not store are 0 or empty."""
    stored = series.array
    return hasattr(stored, "sp_index") and not plain_array([stored.fill_value])[0].as_py()


def _holders(series: Any, name: str) -> Numbers:
    """The rows in which a one-hot column says present."""
    is_sparse = _is_sparse(series)
    values = plain_array(series.array.sp_values) if is_sparse else _of_series(series)
    flags.check_type(name, values.type)
    present = np.flatnonzero(flags.as_amounts(values, lambda _: name))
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

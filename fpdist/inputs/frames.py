"""Arrow, pandas, Polars and NumPy tables behind one face, converted a column at a time."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa

from fpdist.errors import DataError
from fpdist.inputs.layout import BASKETS, ITEMS, ONE_HOT, Layout, fold
from fpdist.inputs.lists import is_basket, is_missing, list_array, plain_array

Values: TypeAlias = pa.Array | pa.ChunkedArray
Rows = np.ndarray[Any, np.dtype[np.integer[Any]]]


@dataclass(frozen=True)
class Frame:
    labels: list[Any]
    """What the columns are called. In pandas and NumPy, these need not be text."""
    arrays: list[str]
    """The columns that hold lists."""
    height: int
    read: Callable[[int], Values]
    stored: Callable[[int], tuple[Rows, Values] | None] = lambda position: None
    """For a sparse column whose other cells are 0 or empty, its rows and their values."""

    @property
    def names(self) -> list[str]:
        return list(map(str, self.labels))

    def column(self, name: str) -> Values:
        return self.read(self.names.index(name))


def as_frame(data: Any, layout: Layout, named: list[str]) -> Frame:
    """Any data as a table. A pandas index counts as a column if it is among the `named`."""
    library = type(data).__module__.partition(".")[0]
    if library == "pyspark":
        raise DataError("For a Spark DataFrame, use fpdist.FPGrowth.")
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(data, pandas.DataFrame):
        return _of_pandas(data, named)
    if pandas and isinstance(data, pandas.Series):
        return _of_arrow(pa.table({ITEMS: _of_series(data)}))
    if library == "polars":
        data = (data.collect() if hasattr(data, "collect") else data).to_arrow()
    if isinstance(data, pa.Array | pa.ChunkedArray):
        return _of_arrow(pa.table({ITEMS: data}))
    if hasattr(data, "__arrow_c_stream__") or isinstance(data, pa.RecordBatch):
        return _of_arrow(pa.table(data))
    if isinstance(data, np.ndarray) and data.ndim == 2 and layout.kind == ONE_HOT:
        return Frame(list(range(data.shape[1])), [], len(data), lambda n: plain_array(data[:, n]))
    if isinstance(data, Mapping):
        raise DataError(
            "A dict could hold baskets or columns. Give its values(), or make a DataFrame of it."
        )
    if not is_basket(data):
        raise DataError(
            f"The baskets must be a list of lists or a table, not {type(data).__name__}. To mine "
            "a file, read it first, or use the command fpdist mine."
        )
    if layout.kind != BASKETS:
        raise DataError(f"The {layout.kind} layout needs a pandas, Polars or Arrow table.")
    return _of_arrow(pa.table({ITEMS: list_array(data)}))


def is_list(kind: pa.DataType) -> bool:
    return "list" in str(kind).partition("<")[0]  # any of Arrow's five kinds


def _of_arrow(table: pa.Table) -> Frame:
    arrays = [field.name for field in table.schema if is_list(field.type)]
    return Frame(table.column_names, arrays, table.num_rows, table.column)


def _of_pandas(data: Any, named: list[str]) -> Frame:
    missing = set(map(fold, named)) - {fold(str(label)) for label in data.columns}
    if levels := [name for name in data.index.names if name and fold(str(name)) in missing]:
        data = data.reset_index(levels)
    labels = [label[-1] if isinstance(label, tuple) else label for label in data.columns]
    series = [values for _, values in data.items()]
    arrays = [str(label) for label, s in zip(labels, series, strict=True) if _holds_lists(s)]

    def stored(position: int) -> tuple[Rows, Values] | None:
        cells = series[position].array
        if not hasattr(cells, "sp_index") or plain_array([cells.fill_value])[0].as_py():
            return None
        return cells.sp_index.to_int_index().indices, plain_array(cells.sp_values)

    return Frame(labels, arrays, len(data), lambda n: _of_series(series[n]), stored)


def _holds_lists(series: Any) -> bool:
    if kind := getattr(series.dtype, "pyarrow_dtype", None):
        return is_list(kind)
    return series.dtype == object and is_basket(next(filterfalse(is_missing, series), None))


def _of_series(series: Any) -> Values:
    if series.dtype == object and _holds_lists(series):
        return list_array(series.tolist())
    if hasattr(series.array, "sp_index"):
        series = series.sparse.to_dense()
    return plain_array(series, f"values of {series.name!r}")

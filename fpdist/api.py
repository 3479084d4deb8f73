"""`fpdist.mine` and `fpdist.load`."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.columns import ITEMS, WEIGHT, segment_column
from fpdist.engine.folder import Folder
from fpdist.engine.threads import ThreadDataset, usable_cores
from fpdist.errors import UsageError
from fpdist.inputs.arrow_layouts import to_table
from fpdist.inputs.layout import ROWS_WITHOUT_KEY, Layout, as_names
from fpdist.model.model import Model
from fpdist.model.reader import read_model
from fpdist.result import Result
from fpdist.settings import Settings

ROWS_PER_THREAD = 1000


def mine(
    baskets: Any,
    *,
    layout: str | None = None,
    items_col: str | None = None,
    basket_col: str | Sequence[str] | None = None,
    item_col: str | None = None,
    index_col: str | int | None = None,
    ignore_case: bool = False,
    **parameters: Any,
) -> Result:
    """Mine frequent itemsets in this process, on all its cores.

    `baskets` is an iterable of baskets, or an Arrow, pandas or Polars table in one of three
    layouts. `parameters` are those of the estimator in snake case, such as `min_support`,
    `min_confidence`, `target` and `top_k`: see `fpdist.settings.Settings`.
    """
    settings = Settings.of(parameters)
    how = Layout(layout, items_col, as_names(basket_col), item_col, index_col, ignore_case)
    table = to_table(
        baskets, how, segment_cols=settings.segment_cols, weight_col=settings.weight_col
    )
    table = _inner(table, settings)
    threads = int(np.clip(table.num_rows // ROWS_PER_THREAD, 1, usable_cores()))
    rows = max(-(-table.num_rows // threads), 1)
    parts = [table.slice(first, rows).to_batches() for first in range(0, table.num_rows, rows)]
    schema = table.schema.set(0, pa.field(ITEMS, pa.list_(_plain(table[ITEMS].type.value_type))))
    read = {"layout": how.kind, "ignore_case": ignore_case}
    return Result(
        Model.fit(ThreadDataset.of(parts), schema, settings.folded(ignore_case), input=read)
    )


def load(path: str | os.PathLike[str]) -> Result:
    """Open a local result folder: one written by the command, by `save`, or by MLlib."""
    return Result(read_model(Folder(os.fspath(path))))


def warm(settings: Settings, rules: bool = True) -> None:
    """Compile the kernels that these settings will use, or load them, by mining two baskets."""
    target = "frequent" if settings.keeps_subsets else "closed"
    wants_p = settings.max_p_value is not None or "p_value" in settings.measure_columns
    result = mine([["a", "b"], ["a"]], min_count=1, target=target, measures=["p_value"] * wants_p)
    _ = result.rules if rules else result.itemsets


def _inner(table: pa.Table, settings: Settings) -> pa.Table:
    """The columns under the names that the job uses."""
    columns = {ITEMS: table[ITEMS]}
    for index, name in enumerate(settings.segment_cols):
        columns[segment_column(index)] = table[name].cast(_plain(table[name].type))
    if settings.weight_col:
        weights = columns[WEIGHT] = table[settings.weight_col]
        kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_null
        if not any(is_kind(weights.type) for is_kind in kinds):
            raise UsageError(f"`weight_col` must hold numbers, but its type is {weights.type}.")
    if ROWS_WITHOUT_KEY in table.column_names:
        columns[ROWS_WITHOUT_KEY] = table[ROWS_WITHOUT_KEY]
    return pa.table(columns)


def _plain(kind: pa.DataType) -> pa.DataType:
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return pa.string() if pa.types.is_null(kind) else kind

"""`fpdist.mine` and `fpdist.load`."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import ITEMS, WEIGHT, segment_column
from fpdist.engine.threads import ThreadBlocks, usable_cores
from fpdist.errors import UsageError
from fpdist.inputs.arrow_layouts import to_table
from fpdist.inputs.layout import ROWS_WITHOUT_KEY, Layout, as_names
from fpdist.local.folder import LocalFolder
from fpdist.local.result import Result
from fpdist.model.manifest import NAMES
from fpdist.plan import job, stored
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
    findings = job.run(
        ThreadBlocks.of(parts), schema, settings.folded(ignore_case), job.Stopwatch()
    )
    findings.manifest.input.update(layout=how.kind, ignore_case=ignore_case)
    return Result(findings)


def load(path: str | os.PathLike[str]) -> Result:
    """Open a local result folder: one written by the command, by `save`, or by MLlib."""
    folder = LocalFolder(os.fspath(path))
    reopened = stored.reopen(folder)
    return Result(reopened.findings, stored.read_small_table(folder, NAMES))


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

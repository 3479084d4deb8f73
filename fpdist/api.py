"""`fpdist.mine` and `fpdist.load`."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fpdist.engine.folder import Folder
from fpdist.inputs.keywords import split_keywords
from fpdist.inputs.reader import from_memory, read_baskets
from fpdist.model.model import Model
from fpdist.model.reader import read_model
from fpdist.result import Result
from fpdist.settings import Settings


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

    `baskets` is an iterable of baskets; a table of Arrow, pandas, Polars, NumPy or SciPy; or the
    path of local files. `parameters` are those of the estimator in snake case, such as
    `min_support`, `target` and `top_k` (see `fpdist.settings.Settings`), and the command's other
    reading options, such as `where`, `item_sep`, `sheet` and `basket_field`.
    """
    is_path = isinstance(baskets, str | os.PathLike)
    parameters |= {"layout": layout, "items_col": items_col, "index_col": index_col}
    parameters |= {"basket_col": basket_col, "item_col": item_col, "ignore_case": ignore_case}
    source, how, parameters = split_keywords(os.fspath(baskets) if is_path else "", parameters)
    settings = Settings.of(parameters)
    parts: dict[str, Any] = {"segment_cols": settings.segment_cols}
    parts["weight_col"] = settings.weight_col
    if is_path:
        read = read_baskets(source, how, **parts)
    else:
        read = from_memory(baskets, how, source=source, **parts)
    settings = replace(settings, segment_cols=read.segment_cols, weight_col=read.weight_col)
    settings = settings.folded(ignore_case)
    return Result(
        Model.fit(read.batches, read.schema, settings, input=read.description, names=read.names)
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

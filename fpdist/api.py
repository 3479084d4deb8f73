"""`fpdist.mine` and `fpdist.load`."""

import os
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from fpdist.engine.folder import Folder
from fpdist.errors import UsageError
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.keywords import read_any, split_keywords
from fpdist.inputs.options import Source
from fpdist.inputs.reader import read_table
from fpdist.model import questions
from fpdist.model.fit import fit
from fpdist.model.reader import read_model
from fpdist.result import Comparison, Result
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
    item_info: Any = None,
    **parameters: Any,
) -> Result:
    """Mine frequent itemsets in this process, on all its cores.

    `baskets` is an iterable of baskets; a table of Arrow, pandas, Polars, NumPy or SciPy; or the
    path of local files. `parameters` are those of the estimator in snake case, such as
    `min_support`, `target` and `top_k` (see `fpdist.settings.Settings`), and the command's other
    reading options, such as `where`, `item_sep`, `sheet` and `basket_field`.
    """
    parameters |= {"layout": layout, "items_col": items_col, "index_col": index_col}
    parameters |= {"basket_col": basket_col, "item_col": item_col, "ignore_case": ignore_case}
    settings = Settings.of(split_keywords("", parameters)[2])
    read = _read(baskets, parameters, settings)
    return Result(fit(read, settings, item_info=_item_table(item_info)))


def compare(before: Any, after: Any, *, item_info: Any = None, **parameters: Any) -> Comparison:
    """The itemsets whose support differs, and the rules whose confidence does, beyond chance.

    It takes the data and the parameters of `mine`. `significance`, by default 0.05, is the chance
    of any row at all if nothing has changed.
    """
    settings = Settings.of(split_keywords("", parameters)[2])
    first, second = (_read(side, parameters, settings) for side in (before, after))
    return Comparison(questions.compare(first, second, settings, item_info=_item_table(item_info)))


def _read(data: Any, keywords: dict[str, Any], settings: Settings) -> Baskets:
    parts = {name: getattr(settings, name) for name in ("segment_cols", "weight_col", "value_col")}
    return read_any(data, keywords, **parts)[0]


def _item_table(item_info: Any) -> pa.Table | None:
    if isinstance(item_info, str | os.PathLike):
        return read_table(Source(os.fspath(item_info)))
    try:
        return None if item_info is None else pa.table(item_info)
    except (TypeError, ValueError, pa.ArrowException) as error:
        raise UsageError(f"`item_info` must be a path or a table: {error}") from None


def load(path: str | os.PathLike[str]) -> Result:
    """Open a local result folder: one written by the command, by `save`, or by MLlib."""
    return Result(read_model(Folder(os.fspath(path))))


def warm(settings: Settings, rules: bool = True) -> None:
    """Compile the kernels that these settings will use, or load them, by mining two baskets."""
    target = "frequent" if settings.keeps_subsets else "closed"
    wants_p = settings.max_p_value is not None or "p_value" in settings.measure_columns
    result = mine([["a", "b"], ["a"]], min_count=1, target=target, measures=["p_value"] * wants_p)
    _ = result.rules if rules else result.itemsets

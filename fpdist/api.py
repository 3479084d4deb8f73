"""`fpdist.mine`, `fpdist.compare` and `fpdist.load`."""

import inspect
import os
from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any

import pyarrow as pa

from fpdist.engine.folder import Folder
from fpdist.errors import UsageError
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.keywords import read_any, split_keywords
from fpdist.inputs.options import Source
from fpdist.inputs.reader import read_table
from fpdist.keywords import with_keywords
from fpdist.model.fit import fit
from fpdist.model.loading import read_model
from fpdist.model.options import basket_columns
from fpdist.model.questions.compare import compare as compare_baskets
from fpdist.present.notebook.progress import progress
from fpdist.present.pages import local
from fpdist.result import Comparison, Result
from fpdist.settings import Settings
from fpdist.store.kinds import MINING
from fpdist.store.manifest import kind_in
from fpdist.store.read import read_findings


@with_keywords
def mine(baskets: Any, *, item_info: Any = None, **parameters: Any) -> Result:
    """Mine frequent itemsets and their rules in this process, on all its cores.

    Args:
        baskets: An iterable of baskets; a table of Arrow, pandas, Polars, NumPy or SciPy; or the
            path of local files.
        item_info: The item table, or its path: a row per item, with its name and categories.
    """
    settings = _settings(parameters)
    with progress("reading") as on_stage:
        read = _read(baskets, parameters, settings)
        return Result(fit(read, settings, item_info=_item_table(item_info), on_stage=on_stage))


@with_keywords
def compare(
    before: Any,
    after: Any = None,
    *,
    where_before: str | None = None,
    where_after: str | None = None,
    item_info: Any = None,
    **parameters: Any,
) -> Comparison:
    """The itemsets whose support differs, and the rules whose confidence does, beyond chance.

    Here `significance`, by default 0.05, is the chance of any row at all if nothing has changed.

    Args:
        before: Baskets, in any form that `mine` takes.
        after: The baskets to compare them with. Leave it out to divide `before` by two conditions.
        where_before: A SQL condition for the rows of the first side.
        where_after: A SQL condition for the rows of the second side.
        item_info: The item table, or its path: a row per item, with its name and categories.
    """
    settings = _settings(parameters)
    if after is None:
        if not (where_before and where_after):
            raise UsageError("Give two sets of baskets, or `where_before` and `where_after`.")
        before = after = list(before) if isinstance(before, Iterator) else before

    def side(condition: str | None) -> dict[str, Any]:
        shared = parameters.get("where")
        both = f"({shared}) AND ({condition})" if shared and condition else shared or condition
        return parameters | {"where": both}

    with progress("reading") as on_stage:
        first = _read(before, side(where_before), settings)
        second = _read(after, side(where_after), settings, like=first.description)
        table = _item_table(item_info)
        changes = compare_baskets(first, second, settings, item_info=table, on_stage=on_stage)
    return Comparison(changes)


def _settings(parameters: dict[str, Any]) -> Settings:
    return Settings.of(split_keywords("", parameters)[2], inspect.signature(mine).parameters)


def _read(data: Any, keywords: dict[str, Any], settings: Settings, like: Any = None) -> Baskets:
    return read_any(data, keywords, like=like, **basket_columns(settings))[0]


def _item_table(item_info: Any) -> pa.Table | None:
    if isinstance(item_info, str | os.PathLike):
        return read_table(Source(os.fspath(item_info)))
    try:
        return None if item_info is None else pa.table(item_info)
    except (TypeError, ValueError, pa.ArrowException) as error:
        raise UsageError(f"`item_info` must be a path or a table: {error}") from None


def load(path: str | os.PathLike[str]) -> Any:
    """Open a local folder that a command, `save` or MLlib wrote.

    A mined model gives a `Result`, and a comparison a `Comparison`. The tables of any other kind
    of result are attributes of what it gives.
    """
    folder = Folder(local(path))
    with progress("reading"):
        kind = kind_in(folder)
        if kind and kind is not MINING:
            return resolve_name(kind.result)(read_findings(folder, kind))
        return Result(read_model(folder))


def warm(settings: Settings, rules: bool = True) -> None:
    """Compile the kernels that these settings will use, or load them, by mining two baskets."""
    target = "frequent" if settings.keeps_subsets else "closed"
    wants_p = settings.max_p_value is not None or "p_value" in settings.measure_columns
    tiny = Settings(min_count=1, target=target, measures=("p_value",) * wants_p)
    model = fit(_read([["a", "b"], ["a"]], {}, tiny), tiny)
    (model.rule_batches() if rules else model.itemset_batches()).collect()

"""`fpdist.mine`, `fpdist.compare` and `fpdist.load`."""

import inspect
import os
from collections.abc import Iterator
from pkgutil import resolve_name
from typing import Any

from fpdist.engine.folder import Folder
from fpdist.errors import UsageError
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.pipeline import read_any, read_item_table
from fpdist.inputs.recipe import Recipe, split_keywords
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
def mine(
    baskets: Any, *, item_info: Any = None, item_info_options: Any = None, **parameters: Any
) -> Result:
    """Mine frequent itemsets and their rules in this process, on all its cores.

    Args:
        baskets: An iterable of baskets; a table of Arrow, pandas, Polars, NumPy or SciPy; or the
            path of local files.
        item_info: The item table, or its path: a row per item, with its name and categories.
        item_info_options: A dict of reading options for the item table, such as its sheet.
    """
    settings = _settings(parameters)
    with progress("reading") as on_stage:
        read = _read(baskets, parameters, settings)
        table = read_item_table(item_info, item_info_options)
        return Result(fit(read, settings, item_info=table, on_stage=on_stage))


@with_keywords
def compare(
    before: Any,
    after: Any = None,
    *,
    where_before: str | None = None,
    where_after: str | None = None,
    item_info: Any = None,
    item_info_options: Any = None,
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
        item_info_options: A dict of reading options for the item table, such as its sheet.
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
        table = read_item_table(item_info, item_info_options)
        changes = compare_baskets(first, second, settings, item_info=table, on_stage=on_stage)
    return Comparison(changes)


def _settings(parameters: dict[str, Any]) -> Settings:
    return Settings.of(split_keywords(parameters)[1], inspect.signature(mine).parameters)


def _read(data: Any, keywords: dict[str, Any], settings: Settings, like: Any = None) -> Baskets:
    recipe = Recipe.of(**split_keywords(keywords)[0], **basket_columns(settings))
    return read_any(data, recipe, like)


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

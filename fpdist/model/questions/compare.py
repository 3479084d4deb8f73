"""What changed between two sets of baskets."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa

from fpdist.columns import ITEM
from fpdist.inputs.baskets import Baskets
from fpdist.model.fit import fit
from fpdist.model.model import Model
from fpdist.model.options import for_itemsets_alone
from fpdist.model.questions.new_baskets import check_types
from fpdist.model.schema import Schema
from fpdist.rules.compare import Side, compared
from fpdist.settings import Settings, Trait
from fpdist.store.findings import Findings, LargeTable
from fpdist.store.kinds import COMPARISON, ITEMSETS, RULES

DEFAULT_SIGNIFICANCE = 0.05


def compare(
    before: Baskets,
    after: Baskets,
    settings: Settings,
    *,
    item_info: pa.Table | None = None,
    min_baskets: int = 0,
    on_stage: Callable[[str], None] | None = None,
) -> Findings:
    """The itemsets whose support differs, and the rules whose confidence does."""
    mine = partial(
        fit,
        settings=for_itemsets_alone(settings),
        item_info=item_info,
        min_baskets=min_baskets,
        keep_baskets=True,
        on_stage=on_stage,
    )
    sides = {"before": mine(before)}
    check_types(sides["before"], after)
    sides["after"] = mine(after)
    if on_stage:
        on_stage("compare")

    # The options that mining went without apply to the changes instead.
    of_changes = {name: getattr(settings, name) for name in Settings.options(Trait.NEEDS_BASKETS)}
    of_changes["significance"] = settings.significance or DEFAULT_SIGNIFICANCE
    tables = _changes(*sides.values(), settings=replace(sides["before"].settings, **of_changes))
    record: dict[str, Any] = {
        "significance": of_changes["significance"],
        "segment_cols": sides["before"].settings.segment_cols,
        "parameters": sides["before"].parameters | of_changes,
    }
    for when, model in sides.items():
        record[f"baskets_{when}"] = model.manifest.baskets
        record[f"input_{when}"] = model.manifest.input
        record[f"left_out_{when}"] = model.manifest.left_out
        record[f"itemsets_{when}"] = model.manifest.itemsets
        model.unpersist()
    return Findings(COMPARISON, tables, record, _names(*sides.values()))


def _changes(*sides: Model, settings: Settings) -> dict[str, LargeTable]:
    before, after = map(_side, sides)
    changes = compared(before, after, settings)
    schema = Schema(changes.dictionary, settings.segment_cols, measures=())
    return {
        ITEMSETS: LargeTable.computed(
            changes.itemsets.blocks.map(lambda block: schema.with_itemsets(*block)),
            schema.with_itemsets(*changes.itemsets.empty).schema,
        ),
        RULES: LargeTable.computed(
            changes.rules.blocks.map(lambda block: schema.with_rules(*block)),
            schema.with_rules(*changes.rules.empty).schema,
        ),
    }


def _side(model: Model) -> Side:
    assert model.baskets is not None
    baskets, items = model.baskets.encoded, model.manifest.distinct_items
    return Side(model.dictionary, model.itemsets(), model.rules(), baskets, items)


def _names(*sides: Model) -> pa.Table | None:
    """Of the items of either side, once each."""
    named = [model.names for model in sides if model.names is not None]
    if not named:
        return None
    return pa.concat_tables(named).group_by([ITEM, "name"], use_threads=False).aggregate([])

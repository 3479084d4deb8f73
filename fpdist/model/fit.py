"""Mining a model from baskets."""

import time
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.arrays.dictionary import as_items
from fpdist.arrays.values import index_in
from fpdist.columns import ITEM, ITEMS
from fpdist.errors import UsageError, warn
from fpdist.fpgrowth.count import Counted
from fpdist.fpgrowth.pipeline import fp_growth
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.items import Cleaning
from fpdist.model.item_table import ITEM_TABLE_OPTIONS, ItemTable, no_match, resolved
from fpdist.model.manifest import Manifest
from fpdist.model.model import MinedBaskets, Model
from fpdist.rules.support import Supersets
from fpdist.settings import Settings


class Stopwatch:
    """The seconds of each stage of a run."""

    def __init__(self, on_stage: Callable[[str], None] | None = None) -> None:
        self._seconds: dict[str, float] = {}
        self._on_stage, self._stage, self._began = on_stage, "", 0.0

    def start(self, stage: str) -> None:
        self.stop()
        if self._on_stage:
            self._on_stage(stage)
        self._stage, self._began = stage, time.perf_counter()

    def stop(self) -> dict[str, float]:
        if self._stage:
            self._seconds[self._stage] = round(time.perf_counter() - self._began, 3)
        self._stage = ""
        return self._seconds


def fit(
    baskets: Baskets,
    settings: Settings,
    *,
    item_info: pa.Table | None = None,
    min_baskets: int = 0,
    keep_baskets: bool = False,
    on_stage: Callable[[str], None] | None = None,
) -> Model:
    given = replace(settings, segment_cols=baskets.segment_cols, weight_col=baskets.weight_col)
    cleaning, item_table = Cleaning.of(baskets.description), None
    if item_info is not None:
        kind, item_col = (
            baskets.schema.field(ITEMS).type.value_type,
            baskets.description.get("item_col"),
        )
        item_table = ItemTable.of(item_info, given, kind, cleaning, item_col)
        given = item_table.settings
    elif option := next((name for name in ITEM_TABLE_OPTIONS if getattr(given, name)), None):
        raise UsageError(f"`{option}` names a column of the item table. Give that in `item_info`.")
    settings, typed = resolved(given, cleaning, item_table)

    clock = Stopwatch(on_stage)
    counted, itemsets = fp_growth(
        baskets.batches,
        baskets.schema,
        settings,
        clock.start,
        min_baskets,
        item_table.taxonomy if item_table else None,
        one_size=baskets.description.get("layout") == "attributes",
    )
    totals, dictionary, segmented = counted.totals, counted.dictionary, bool(settings.segment_cols)
    if item_table and not _matches(item_table, counted):
        raise no_match(given.item_key)
    manifest = Manifest(
        baskets=totals.baskets,
        min_count=None if segmented else int(dictionary.min_count[0]),
        itemsets=itemsets.count,
        rules=None,
        parameters=asdict(given),
        frequent_items=len(dictionary),
        distinct_items=counted.distinct_items,
        items_differing_in_case=counted.items_differing_in_case,
        items_without_level=len(totals.without_level),
        unknown_items=_unknown_items(typed, counted),
        segments=len(dictionary.baskets) if segmented else None,
        groups=len(itemsets.reports),
        shuffled_items=sum(report.items for report in itemsets.reports),
        left_out={reason: int(count) for reason, count in totals.left_out.items() if count},
        input=baskets.description,
        seconds=clock.stop(),
    )
    mined = MinedBaskets(Supersets(counted.baskets, totals), counted.frequent_items)
    if settings.keeps_subsets and not (settings.basket_measures or keep_baskets):
        counted.baskets.unpersist()
    return Model(
        settings,
        dictionary,
        manifest,
        itemsets=partial(_same, itemsets),
        supersets=partial(_same, mined.blocks),
        baskets=mined,
        item_table=item_table,
        names=_names(baskets.names, item_table, dictionary.values),
        persisted=[itemsets.families, counted.baskets],
    )


def _same(value: Any) -> Any:
    return value


def _matches(item_table: ItemTable, counted: Counted) -> bool:
    """Whether the table has any item of the baskets, as far as the counts can tell."""
    values = counted.dictionary.values
    if counted.taxonomy and counted.taxonomy.levels:
        return counted.totals.with_row or not len(counted.totals.without_level)
    return not len(values) or bool((index_in(item_table.keys, values) >= 0).any())


def _unknown_items(typed: dict[str, list[Any]], counted: Counted) -> dict[str, list[Any]]:
    unknown = {}
    for option, listed in typed.items():
        items = as_items(listed, counted.listed_items.type, option)
        if missing := items.filter(index_in(items, counted.listed_items) < 0).to_pylist():
            warn(f"`{option}` lists items that are not in the data: {str(missing)[1:-1]}.")
            unknown[option] = missing
    return unknown


def _names(given: pa.Table | None, table: ItemTable | None, values: pa.Array) -> pa.Table | None:
    """Of the frequent items."""
    if table and table.settings.levels and table.settings.item_key not in table.settings.levels:
        return None
    if table and table.settings.name_cols:
        return pa.table({ITEM: values, "name": table.names(values)}).drop_null()
    if given is None:
        return None
    items = given[ITEM].combine_chunks()
    items = (table.as_mined(items) if table else items).cast(values.type)
    return given.set_column(0, ITEM, items).filter(np.asarray(index_in(items, values) >= 0))

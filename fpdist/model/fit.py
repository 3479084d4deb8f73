"""Mining a model from baskets."""

from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.arrays.dictionary import as_items
from fpdist.arrays.values import index_in
from fpdist.columns import ITEM, ITEMS
from fpdist.errors import UsageError, warn
from fpdist.fpgrowth.count import Counted
from fpdist.fpgrowth.merge import Itemsets
from fpdist.fpgrowth.pipeline import fp_growth
from fpdist.fpgrowth.totals import Totals
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.checks.tables import twins_error
from fpdist.inputs.cleaning import Cleaning
from fpdist.model.item_table import ItemTable, no_match, resolved
from fpdist.model.lazy import Lazy
from fpdist.model.manifest import Manifest
from fpdist.model.model import MinedBaskets, Model
from fpdist.model.stopwatch import Stopwatch
from fpdist.rules.support import Supersets
from fpdist.settings import Settings, Trait


def fit(
    baskets: Baskets,
    settings: Settings,
    *,
    item_info: pa.Table | None = None,
    min_baskets: int = 0,
    keep_baskets: bool = False,
    on_stage: Callable[[str], None] | None = None,
) -> Model:
    """Mine the itemsets. The baskets stay persisted if rules need them, or with `keep_baskets`."""
    given = replace(settings, segment_cols=baskets.segment_cols, weight_col=baskets.weight_col)
    item_table = item_table_of(item_info, baskets, given)
    given = item_table.settings if item_table else given
    settings, listed = resolved(given, Cleaning.of(baskets.description), item_table)

    clock = Stopwatch(on_stage)
    counted, itemsets = fp_growth(
        baskets.batches,
        baskets.schema,
        settings,
        clock.start,
        min_baskets,
        item_table.taxonomy if item_table else None,
        one_size=have_one_size(baskets),
    )
    if baskets.doubts_trailing_zeros and counted.two_spellings:
        raise twins_error(counted.two_spellings[1])
    if item_table and not table_matches(item_table, counted):
        raise no_match(given.item_key)
    manifest = replace(
        _manifest(counted, itemsets, given),
        unknown_items=unknown_items(listed, counted),
        input=baskets.description,
        seconds=clock.stop(),
    )
    if settings.keeps_subsets and not (settings.basket_measures or keep_baskets):
        counted.baskets.unpersist()
    return Model(
        settings,
        counted.dictionary,
        manifest,
        Lazy.of(itemsets),
        persisted=[itemsets.families, counted.baskets],
        baskets=MinedBaskets(Supersets(counted.baskets, counted.totals), counted.frequent_items),
        item_table=item_table,
        names=names_of_items(baskets.names, item_table, counted.dictionary.values),
    )


def left_out(totals: Totals) -> dict[str, int]:
    """How many rows or baskets were not counted, for each reason that there was."""
    return {reason: int(count) for reason, count in totals.left_out.items() if count}


def have_one_size(baskets: Baskets) -> bool:
    """A row of attributes has an item for each column, so its size says nothing."""
    return baskets.description.get("layout") == "attributes"


def item_table_of(rows: pa.Table | None, baskets: Baskets, settings: Settings) -> ItemTable | None:
    if rows is None:
        for option in settings.given(Trait.ITEM_TABLE_COLUMN):
            raise UsageError(
                f"`{option}` names a column of the item table. Give that in `item_info`."
            )
        return None
    kind, read = baskets.schema.field(ITEMS).type.value_type, baskets.description
    return ItemTable.of(rows, settings, kind, Cleaning.of(read), read.get("item_col"))


def _manifest(counted: Counted, itemsets: Itemsets, given: Settings) -> Manifest:
    totals, dictionary, segmented = counted.totals, counted.dictionary, bool(given.segment_cols)
    return Manifest(
        baskets=totals.baskets,
        min_count=None if segmented else int(dictionary.min_count[0]),
        itemsets=itemsets.count,
        rules=None,
        parameters=asdict(given),
        overview=asdict(counted.overview),
        frequent_items=len(dictionary),
        distinct_items=counted.distinct_items,
        items_differing_in_case=counted.items_differing_in_case,
        items_without_level=len(totals.without_level),
        segments=len(dictionary.baskets) if segmented else None,
        groups=len(itemsets.reports),
        shuffled_items=sum(report.items for report in itemsets.reports),
        left_out=left_out(totals),
        fingerprint=totals.fingerprint,
    )


def table_matches(item_table: ItemTable, counted: Counted) -> bool:
    """Whether the table has any item of the baskets, as far as the counts can tell."""
    values = counted.dictionary.values
    if counted.taxonomy and counted.taxonomy.levels:
        has_items = counted.distinct_items or len(counted.totals.without_level)
        return counted.totals.with_row or not has_items
    return not len(values) or bool((index_in(item_table.keys, values) >= 0).any())


def unknown_items(typed: dict[str, list[Any]], counted: Counted) -> dict[str, list[Any]]:
    """By option, the items that were listed and are in no basket. It warns of them."""
    unknown = {}
    for option, listed in typed.items():
        items = as_items(listed, counted.listed_items.type, option)
        if missing := items.filter(index_in(items, counted.listed_items) < 0).to_pylist():
            warn(f"`{option}` lists items that are not in the data: {str(missing)[1:-1]}.")
            unknown[option] = missing
    return unknown


def names_of_items(
    given: pa.Table | None, table: ItemTable | None, values: pa.Array
) -> pa.Table | None:
    """Of the frequent `values`: from the item table, or else as `given` with the baskets."""
    if table and table.settings.levels and table.settings.item_key not in table.settings.levels:
        return None  # only categories were mined
    if table and table.settings.name_cols:
        return pa.table({ITEM: values, "name": table.names(values)}).drop_null()
    if given is None:
        return None
    items = given[ITEM].combine_chunks()
    items = (table.as_mined(items) if table else items).cast(values.type)
    return given.set_column(0, ITEM, items).filter(np.asarray(index_in(items, values) >= 0))

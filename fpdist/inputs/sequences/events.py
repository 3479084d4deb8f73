"""A row per event: each customer's events are brought together, and put in order of time."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import segments_of
from fpdist.columns import CUSTOMER, ITEMS, ROWS_WITHOUT_ITEM, ROWS_WITHOUT_KEY, VALUE, key_column
from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.grouping import Exchange, has_key
from fpdist.inputs.rows import Needs, Rows
from fpdist.inputs.sequences.arranged import (
    Arranged,
    ItemCleaner,
    is_item,
    plain_column,
    segment_columns,
    segments_in,
)
from fpdist.inputs.sequences.recipe import SequenceRecipe
from fpdist.inputs.sequences.times import TimeReader


def arrange(rows: Rows, recipe: SequenceRecipe) -> Arranged:
    """Its sequences also have their CUSTOMER."""
    events = _Events(
        customer=plain_column(rows, str(recipe.customer_col), "customer_col"),
        times=TimeReader.of(rows, plain_column(rows, str(recipe.time_col), "time_col")),
        item=_item_column(rows, str(recipe.item_col)),
        basket=tuple(plain_column(rows, name, "basket_col") for name in recipe.basket_cols),
        segments=segment_columns(rows),
        clean=ItemCleaner.of(rows),
    )
    ids = [events.customer, *events.basket]
    columns = {*ids, events.times.column, events.item, *events.segments}
    if events.item in (*ids, events.times.column, *events.segments):
        raise UsageError(
            f"The column {events.item!r} holds the items, so it can play no other part."
        )
    rows.table.require(rows.sources_of(columns) | rows.compared)
    needs = Needs(items=[events.item], coded=[events.item], key=[events.customer], ids=ids)

    blocks = rows.scan(columns, needs).map(events)
    by_customer = Exchange.of(blocks, [CUSTOMER], rows.table.height())(blocks)
    schema = events.in_order(events(rows.schema(columns).empty_table())).schema
    found = {"times": events.times.kind, "customer_col": events.customer, "item_col": events.item}
    return Arranged(by_customer.map(events.in_order), schema, events.segments, found)


def _item_column(rows: Rows, given: str) -> str:
    name = rows.column(given, "item_col")
    kind = rows.type_of(name)
    if not is_item(kind.value_type if cells.is_list(kind) else kind):
        raise UsageError(
            f"`item_col` names {name!r}, of the type {cells.spelled(kind)}, but an item must be a "
            "plain value, such as text or a number. For whole sequences, give `sequence_col`."
        )
    return name


@dataclass(frozen=True)
class _Events:
    """The table's columns by their part."""

    customer: str
    times: TimeReader
    item: str
    basket: tuple[str, ...]
    segments: tuple[str, ...]
    clean: ItemCleaner

    def __call__(self, block: pa.Table) -> pa.Table:
        """A block of rows under the inner names, with one item in each."""
        columns = {
            CUSTOMER: cells.plain(block[self.customer]),
            VALUE: self.times(cells.whole(block[self.times.column])),
            **{key_column(n): cells.plain(block[name]) for n, name in enumerate(self.basket)},
            **segments_in(block, self.segments),
        }
        events, items = pa.table(columns), cells.whole(block[self.item])
        if cells.is_list(items.type):  # an empty list becomes a null item: its customer counts
            sizes = cells.lengths_of(items)
            row = np.repeat(np.arange(len(sizes)), sizes.clip(min=1))
            is_empty = sizes[row] == 0
            events, items = events.take(row), items.flatten()
            items = items.take(pa.array((~is_empty).cumsum() - 1, mask=is_empty))
        return events.append_column(ITEMS, self.clean(items))

    def in_order(self, events: pa.Table) -> pa.Table:
        """A row for each customer in each segment, and one more that counts what is left out."""
        is_whole = has_key(events, [CUSTOMER, VALUE])
        without_key = len(events) - is_whole.true_count
        events = events.filter(is_whole) if without_key else events

        keys = events.select([CUSTOMER, *segments_of(events).column_names])
        sequence, keys = cells.numbered(keys)
        times, items = np.asarray(cells.whole(events[VALUE])), cells.whole(events[ITEMS])
        if self.basket:
            baskets = events.select(list(map(key_column, range(len(self.basket)))))
            times = _earliest_of_basket(times, sequence, baskets)
        order, lengths = np.lexsort((times, sequence)), np.bincount(sequence, minlength=len(keys))
        sequences = {
            **{name: keys[name] for name in keys.column_names},
            ITEMS: cells.lists_of(lengths, items.take(order)),
            VALUE: cells.lists_of(lengths, pa.array(times[order])),
        }
        counts = pa.table({ROWS_WITHOUT_KEY: [without_key], ROWS_WITHOUT_ITEM: [items.null_count]})
        counts = counts if without_key or items.null_count else counts[:0]
        return pa.concat_tables([pa.table(sequences), counts], promote_options="default")


def _earliest_of_basket(
    times: cells.Numbers, sequence: cells.Numbers, baskets: pa.Table
) -> cells.Numbers:
    """An event with no basket keeps its own time."""
    basket, distinct = cells.numbered(baskets.append_column("sequence", pa.array(sequence)))
    earliest = np.full(len(distinct), np.inf)
    np.minimum.at(earliest, basket, times)
    return np.where(np.asarray(has_key(baskets, baskets.column_names)), earliest[basket], times)

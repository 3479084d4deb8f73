"""The one pass over the input: encode the baskets, keep them, and find the frequent items."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays import values as keys
from fpdist.arrays.baskets import ITEMS, BasketBlock, encode, in_blocks, segments_of
from fpdist.arrays.dictionary import ItemDictionary, as_items
from fpdist.batch import count
from fpdist.batch.count import FREQ, ITEM, Sums, Totals
from fpdist.engine.dataset import DRIVER, Blocks, Letter
from fpdist.errors import warn
from fpdist.settings import ITEM_OPTIONS, Settings

NO_COUNTS = np.zeros(0, np.int64)
SUMMING_OVERHEAD = 8  # summing item counts takes this many times their bytes


@dataclass(frozen=True)
class Survey:
    baskets: Blocks
    totals: Totals
    catalog: ItemDictionary
    distinct_items: int
    items_differing_in_case: int


class _Counted(NamedTuple):
    """What one counting task learned about its share of the items."""

    frequent: pa.Table
    distinct: int
    differing_in_case: int
    listed: pa.Array


def survey(batches: Blocks, schema: pa.Schema, settings: Settings) -> Survey:
    item_type = schema.field(ITEMS).type.value_type
    listed = {
        option: as_items(getattr(settings, option), item_type, option) for option in ITEM_OPTIONS
    }
    counters = 1 if batches.shares_memory else batches.cores
    fingerprinted = not batches.shares_memory  # in memory, the input cannot change

    def encoded(_: int, batches: Iterator[pa.RecordBatch]) -> Iterator[BasketBlock]:
        return (
            encode(table, settings.max_basket_size, fingerprinted) for table in in_blocks(batches)
        )

    baskets = batches.map(encoded).map(partial(_send_counts, counters)).keep()
    add_up = partial(_add_up, settings, listed, batches.room(settings))
    senders = baskets
    while None in (letters := senders.deliver(counters).map(add_up).collect()):
        counters *= 4
        senders = baskets.map(partial(_send_counts, counters))

    totals = next((letter for letter in letters if isinstance(letter, Totals)), Totals())
    shares = [letter for letter in letters if isinstance(letter, _Counted)]
    for option, items in listed.items():
        found = {item for share in shares for item in share.listed.to_pylist()}
        if missing := [item for item in items.to_pylist() if item not in found]:
            names = ", ".join(map(repr, missing))
            warn(f"`{option}` lists items that are not in the data: {names}.")

    no_segments = segments_of(schema.empty_table())
    no_items = no_segments.append_column(ITEM, pa.array([], item_type))
    frequent = [share.frequent for share in shares] or [count.with_freq(no_items, NO_COUNTS)]
    catalog = ItemDictionary.of(
        *_segments(totals, no_segments, settings), pa.concat_tables(frequent)
    )
    distinct = sum(share.distinct for share in shares)
    return Survey(baskets, totals, catalog, distinct, sum(s.differing_in_case for s in shares))


def _send_counts(counters: int, _: int, blocks: Iterator[BasketBlock]) -> Iterator[Any]:
    """Pass the blocks on, and send their items' counts to the tasks that add them up."""
    totals, counts = Totals(), Sums()

    def letters() -> Iterator[Letter]:
        return (Letter(to, some) for to, some in count.deal(counts.table(), counters))

    for block in blocks:
        yield block
        if counts.rows > count.LOOSE_ROWS:
            yield from letters()
            counts = Sums()
        totals.add(Totals.of(block))
        counts.add(count.item_counts(block))
    if totals.blocks:
        yield from letters()
        yield from (Letter(to, totals) for to in range(counters))


def _add_up(
    settings: Settings, listed: dict[str, pa.Array], room: float, index: int, letters: Iterator[Any]
) -> Iterator[Letter]:
    totals, sums = Totals(), Sums()
    for letter in letters:
        if isinstance(letter, Totals):
            totals.add(letter)
            continue
        sums.add(letter)
        if sums.nbytes * SUMMING_OVERHEAD > room:
            yield Letter(DRIVER, None)  # too many distinct items for so few tasks
            return
    if index == 0:
        yield Letter(DRIVER, totals)
    if not sums.rows:
        return
    counts = sums.table()
    segments, _, min_count = _segments(totals, segments_of(counts), settings)
    frequent = (
        keys.numbers(counts[FREQ]) >= min_count[keys.find_rows(segments_of(counts), segments)]
    )
    if len(listed["exclude_items"]):
        frequent &= ~np.asarray(pc.is_in(counts[ITEM], listed["exclude_items"]))
    values = keys.whole(counts[ITEM].unique() if segments.num_columns else counts[ITEM])
    seen = values.filter(pc.is_in(values, pa.concat_arrays(list(listed.values()))))
    yield Letter(
        DRIVER,
        _Counted(counts.filter(frequent), len(values), count.differing_in_case(values), seen),
    )


def _segments(totals: Totals, example: pa.Table, settings: Settings) -> tuple[pa.Table, Any, Any]:
    """The segments, with their baskets and minimum counts."""
    if example.num_columns:
        table = totals.segments.table() if totals.blocks else count.with_freq(example, NO_COUNTS)
        segments, baskets = segments_of(table), keys.numbers(table[FREQ])
    else:
        segments, baskets = keys.NO_COLUMNS, np.array([totals.baskets])
    return segments, baskets, count.min_counts(baskets, settings)

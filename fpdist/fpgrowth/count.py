"""Step 1, count: encode the baskets, persist them, and find the frequent items."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import BasketBlock, Encoding, encode, in_blocks, segments_of
from fpdist.arrays.dictionary import ItemDictionary, as_items
from fpdist.arrays.itemsets import rows_by
from fpdist.arrays.taxonomy import Taxonomy
from fpdist.arrays.values import (
    NO_COLUMNS,
    UNSUMMED_ROWS,
    Sums,
    as_indices,
    ascending,
    dictionary_encode,
    find_rows,
    hash_values,
    index_in,
    lower_case,
    whole,
    with_freq,
)
from fpdist.columns import FREQ, ITEM, ITEMS
from fpdist.engine.dataset import Dataset, Routed
from fpdist.errors import DataError
from fpdist.fpgrowth.totals import Totals
from fpdist.kernels.itemsets import Array
from fpdist.settings import ITEM_OPTIONS, Settings

NO_COUNTS = np.zeros(0, np.int64)
FIRST_TOP_K_ITEMS = 2000
SUMMING_OVERHEAD = 8  # summing item counts takes this many times their bytes
# The driver adds up the counts itself, which saves a shuffle, if they are this few and small.
DRIVER_TASKS, DRIVER_BYTES = 16, 1 << 22


@dataclass(frozen=True)
class Counted:
    baskets: Dataset[BasketBlock]
    totals: Totals
    dictionary: ItemDictionary
    frequent_items: Array
    """How many each segment has, or more, before `top_k` raises the threshold."""
    distinct_items: int
    items_differing_in_case: int
    listed_items: pa.Array
    """Those that an option lists and the baskets have."""
    taxonomy: Taxonomy | None
    commonest: Callable[[int], ItemDictionary]
    """The frequent items, with each segment's threshold raised until it has at most so many."""


@dataclass
class _PartialCounts:
    totals: Totals = field(default_factory=Totals)
    items: Sums = field(default_factory=Sums)

    def add_block(self, block: BasketBlock) -> None:
        self.totals.add(Totals.of(block))
        self.items.add(item_counts(block))


class _FrequentItems(NamedTuple):
    """What one reducer found among its share of the items."""

    totals: Totals
    table: pa.Table
    frequent: int
    distinct: int
    differing_in_case: int
    listed: pa.Array
    """Those that an option lists, frequent or not."""


def count(
    batches: Dataset[pa.RecordBatch],
    schema: pa.Schema,
    settings: Settings,
    taxonomy: Taxonomy | None = None,
    one_size: bool = False,
) -> Counted:
    item_type, levels = schema.field(ITEMS).type.value_type, taxonomy and taxonomy.levels
    if levels:
        item_type = levels.apply(pa.array([], item_type))[1].type
    _check_type("items", item_type)
    for kind in segments_of(schema.empty_table()).schema.types:
        _check_type("segments", kind)
    listed = {name: as_items(getattr(settings, name), item_type, name) for name in ITEM_OPTIONS}
    no_items = segments_of(schema.empty_table()).append_column(ITEM, pa.array([], item_type))
    reduce = partial(_reduce, settings, listed, with_freq(no_items, NO_COUNTS))

    # Only a cluster can lose a block, and read an input again that has changed since.
    encoding = Encoding(
        settings.max_basket_size,
        batches.broadcast(levels) if levels else None,
        one_size,
        with_checksum=True,
    )
    few = None if batches.shares_memory else DRIVER_TASKS
    baskets, counts = batches.persist_with_summaries(partial(_encode, encoding, few))

    def add_up(most: float) -> list[_FrequentItems]:
        found = reduce(most, np.inf, 0, filter(None, counts)) if all(counts) else [None]
        reducers, budget = 0, batches.memory_budget(settings)
        while not all(found):
            reducers = 4 * reducers or batches.cores
            shuffled = baskets.map_partitions(partial(_map, reducers)).shuffle(reducers)
            found = shuffled.map_partitions_with_index(partial(reduce, most, budget)).collect()
        return [share for share in found if share]

    def dictionary_of(shares: list[_FrequentItems], most: float) -> ItemDictionary:
        items = pa.concat_tables(share.table for share in shares)
        segments, baskets, min_count = _segments(totals, segments_of(no_items), settings)
        every = ItemDictionary.of(segments, baskets, min_count, items)
        if len(every) <= most:
            return every
        raised, beyond = every.min_count.copy(), _places_by_freq(every.segment, every.freq) == most
        raised[every.segment[beyond]] = every.freq[beyond] + 1
        return every.at_least(raised)

    # Without a threshold every item is frequent, so top-k starts with the commonest only.
    most = FIRST_TOP_K_ITEMS + settings.top_k if settings.top_k else np.inf
    shares = add_up(most)
    totals = max((share.totals for share in shares), key=lambda totals: totals.rows)
    dictionary, distinct = dictionary_of(shares, most), sum(share.distinct for share in shares)
    frequent = np.bincount(dictionary.segment, minlength=len(dictionary.baskets))
    if (in_all := sum(share.frequent for share in shares)) > len(dictionary):
        frequent[:] = min(in_all, distinct)
    return Counted(
        baskets,
        totals,
        dictionary,
        frequent,
        distinct,
        sum(share.differing_in_case for share in shares),
        pa.concat_arrays([share.listed for share in shares]),
        taxonomy,
        lambda most: dictionary_of(add_up(most), most),
    )


def item_counts(block: BasketBlock) -> pa.Table:
    """Segment columns, item and freq."""
    segments = block.segments
    columns = {name: segments[name].take(block.segment_of_item) for name in segments.column_names}
    table = pa.table({**columns, ITEM: block.values, FREQ: block.tid_lists.counts})
    return table.filter(block.tid_lists.counts > 0)


def min_counts(baskets: Array, settings: Settings) -> Array:
    """For each number of baskets, the least count whose share, as a double, is enough."""
    support, total = settings.support_floor, np.maximum(baskets, 1)
    least = np.ceil(support * total).astype(np.int64)
    least -= (least - 1) / total >= support
    least += least / total < support
    return np.maximum(least, settings.min_count or 1)


def _check_type(what: str, kind: pa.DataType) -> None:
    try:
        hash_values(ascending(dictionary_encode(pa.nulls(1, kind))[1]))
    except pa.ArrowException:
        raise DataError(
            f"The {what} have the type {kind}, which cannot be compared and sorted. Convert them "
            "to text or numbers."
        ) from None


def _encode(
    encoding: Encoding, few: int | None, task: int, batches: Iterator[pa.RecordBatch]
) -> Generator[BasketBlock, None, _PartialCounts | None]:
    """The one reading of the input. Returns the task's counts, if the driver can take them."""
    counts = _PartialCounts() if few is None or task < few else None
    for table in in_blocks(batches):
        block = encode(table, encoding)
        yield block
        if counts:
            counts.add_block(block)
            if few and counts.items.nbytes + counts.totals.segments.nbytes > DRIVER_BYTES:
                counts = None
    if counts:
        counts.items.compact()
    return counts


def _map(reducers: int, blocks: Iterator[BasketBlock]) -> Iterator[Routed[_PartialCounts]]:
    """Send each item's counts to one reducer, and the totals to all."""

    def routed(counts: _PartialCounts) -> Iterator[Routed[_PartialCounts]]:
        table = counts.items.table()
        # Spellings that differ only in case meet, so that their reducer can report them.
        rows = dict(rows_by(hash_values(lower_case(whole(table[ITEM]))) % np.uint64(reducers)))
        for reducer in range(reducers):
            share = Sums([table.take(rows.get(reducer, NO_COUNTS))])
            yield Routed(reducer, _PartialCounts(counts.totals, share))

    counts = None
    for block in blocks:
        counts = counts or _PartialCounts()
        counts.add_block(block)
        if counts.items.rows > UNSUMMED_ROWS:
            yield from routed(counts)
            counts = None
    if counts:
        yield from routed(counts)


def _reduce(
    settings: Settings,
    listed: dict[str, pa.Array],
    no_items: pa.Table,
    most: float,
    budget: float,
    reducer: int,
    parts: Iterable[_PartialCounts],
) -> list[_FrequentItems | None]:
    """Add up the counts. None means that there are too many distinct items for one task."""
    totals, sums = Totals(), Sums()
    for part in parts:
        totals.add(part.totals)
        sums.add_all(part.items)
        if sums.summed_bytes * SUMMING_OVERHEAD > budget:
            return [None]
    counts = sums.table() if sums.rows else no_items
    segments, _, min_count = _segments(totals, segments_of(counts), settings)
    freq, segment = as_indices(counts[FREQ]), find_rows(segments_of(counts), segments)
    frequent = freq >= min_count[segment]
    if len(listed["exclude_items"]):
        frequent &= index_in(counts[ITEM], listed["exclude_items"]) < 0
    values = dictionary_encode(counts[ITEM])[1] if segments.num_columns else whole(counts[ITEM])
    seen = values.filter(index_in(values, pa.concat_arrays(list(listed.values()))) >= 0)
    spellings = np.bincount(dictionary_encode(lower_case(values))[0])
    in_case = int(spellings[spellings > 1].sum())
    totals = Totals() if reducer else totals  # every reducer has them, and the driver needs one
    rows = np.flatnonzero(frequent)
    if len(rows) > most:  # and one more, whose count tells the driver where the cut is
        rows = rows[_places_by_freq(np.broadcast_to(segment, len(freq))[rows], freq[rows]) <= most]
    return [_FrequentItems(totals, counts.take(rows), frequent.sum(), len(values), in_case, seen)]


def _places_by_freq(segment: Array, freq: Array) -> Array:
    """Of each item within its segment, from 0 for the commonest."""
    order = np.lexsort((-freq, segment))
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - np.searchsorted(segment[order], segment[order])
    return places


def _segments(
    totals: Totals, example: pa.Table, settings: Settings
) -> tuple[pa.Table, Array, Array]:
    """The segments, with their numbers of baskets and their minimum counts."""
    if example.num_columns:
        table = totals.segments.table() if totals.rows else with_freq(example[:0], NO_COUNTS)
        segments, baskets = segments_of(table), as_indices(table[FREQ])
    else:
        segments, baskets = NO_COLUMNS, np.array([totals.baskets])
    return segments, baskets, min_counts(baskets, settings)

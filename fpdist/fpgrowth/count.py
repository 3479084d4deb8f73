"""Step 1, count: encode the baskets, persist them, and find the frequent items."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import BasketBlock, Encoding, encode, in_blocks, segments_of
from fpdist.arrays.dictionary import ItemDictionary, as_items
from fpdist.arrays.taxonomy import Taxonomy
from fpdist.arrays.values import ascending, dictionary_encode, hash_values, with_freq
from fpdist.columns import ITEM, ITEMS
from fpdist.engine.dataset import Dataset
from fpdist.errors import DataError
from fpdist.fpgrowth.item_counts import PartialCounts, Reducer, Share, add_up
from fpdist.fpgrowth.overview import Overview
from fpdist.fpgrowth.thresholds import min_counts, places_by_freq, segment_thresholds
from fpdist.fpgrowth.totals import Totals
from fpdist.kernels.itemsets import Array
from fpdist.settings import Settings, Trait

__all__ = ["FIRST_TOP_K_ITEMS", "Counted", "count", "min_counts"]

FIRST_TOP_K_ITEMS = 2000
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
    two_spellings: tuple[str, str] | None
    """One whole number that is two items, such as "12" and "12.0", if there is any."""
    listed_items: pa.Array
    """Those that an option lists and the baskets have."""
    overview: Overview
    taxonomy: Taxonomy | None
    commonest: Callable[[int], ItemDictionary]
    """The frequent items, with each segment's threshold raised until it has at most so many."""


def count(
    batches: Dataset[pa.RecordBatch],
    schema: pa.Schema,
    settings: Settings,
    taxonomy: Taxonomy | None = None,
    one_size: bool = False,
) -> Counted:
    """With `one_size`, all baskets are of one size class, as rows of attributes are."""
    no_items = _no_items(schema, taxonomy)
    listed = {
        option: as_items(getattr(settings, option), no_items[ITEM].type, option)
        for option in settings.options(Trait.ITEM_LIST)
    }
    levels = batches.broadcast(taxonomy.levels) if taxonomy and taxonomy.levels else None
    encoding = Encoding(settings.max_basket_size, levels, one_size, with_checksum=True)
    driver_tasks = None if batches.shares_memory else DRIVER_TASKS
    baskets, task_counts = batches.persist_with_summaries(partial(_encode, encoding, driver_tasks))

    def shares_of_commonest(most: float) -> list[Share]:
        return add_up(baskets, task_counts, Reducer(settings, listed, no_items, most))

    # Without a threshold every item is frequent, so top-k starts with the commonest only.
    most = FIRST_TOP_K_ITEMS + settings.top_k if settings.top_k else np.inf
    shares = shares_of_commonest(most)
    totals = _totals(shares)
    dictionary = _dictionary(shares, most, settings)
    distinct_items = sum(share.distinct_items for share in shares)
    frequent_items = np.bincount(dictionary.segment, minlength=len(dictionary.baskets))
    in_all_segments = sum(share.frequent_items for share in shares)
    if in_all_segments > len(dictionary):  # not all were fetched, so this is only a bound
        frequent_items[:] = min(in_all_segments, distinct_items)
    return Counted(
        baskets=baskets,
        totals=totals,
        dictionary=dictionary,
        frequent_items=frequent_items,
        distinct_items=distinct_items,
        items_differing_in_case=sum(share.differing_in_case for share in shares),
        two_spellings=min(filter(None, (share.two_spellings for share in shares)), default=None),
        listed_items=pa.concat_arrays([share.listed_items for share in shares]),
        overview=Overview.of(totals, [share.commonest for share in shares]),
        taxonomy=taxonomy,
        commonest=lambda most: _dictionary(shares_of_commonest(most), most, settings),
    )


def _no_items(schema: pa.Schema, taxonomy: Taxonomy | None) -> pa.Table:
    """An empty table of item counts: the segment columns, item and freq, in their mined types."""
    items = pa.array([], schema.field(ITEMS).type.value_type)
    if taxonomy and taxonomy.levels:
        _, items = taxonomy.levels.apply(items)
    segments = segments_of(schema.empty_table())
    _check_type("items", items.type)
    for kind in segments.schema.types:
        _check_type("segments", kind)
    return with_freq(segments.append_column(ITEM, items), np.zeros(0, np.int64))


def _check_type(what: str, kind: pa.DataType) -> None:
    """Try on the driver what the tasks will do with such values."""
    try:
        _, distinct = dictionary_encode(pa.nulls(1, kind))
        hash_values(ascending(distinct))
    except pa.ArrowException:
        raise DataError(
            f"The {what} have the type {kind}, which cannot be compared and sorted. Convert them "
            "to text or numbers."
        ) from None


def _encode(
    encoding: Encoding, driver_tasks: int | None, task: int, batches: Iterator[pa.RecordBatch]
) -> Generator[BasketBlock, None, PartialCounts | None]:
    """The one reading of the input. Returns the task's counts, if the driver can take them.

    It takes those of the first `driver_tasks` tasks while they are small. With None, it takes all.
    """
    is_limited = driver_tasks is not None
    counts = PartialCounts() if driver_tasks is None or task < driver_tasks else None
    for table in in_blocks(batches):
        block = encode(table, encoding)
        yield block
        if counts:
            counts.add_block(block)
            if is_limited and counts.nbytes > DRIVER_BYTES:
                counts = None
    if counts:
        counts.items.compact()
    return counts


def _totals(shares: list[Share]) -> Totals:
    """Only one share has them."""
    return max((share.totals for share in shares), key=lambda totals: totals.rows)


def _dictionary(shares: list[Share], most: float, settings: Settings) -> ItemDictionary:
    """Of the frequent items, with each segment's threshold raised until it has at most so many."""
    items = pa.concat_tables(share.table for share in shares)
    every = ItemDictionary.of(*segment_thresholds(_totals(shares), items, settings), items)
    if len(every) <= most:
        return every
    one_too_many = places_by_freq(every.segment, every.freq) == most
    raised = every.min_count.copy()
    raised[every.segment[one_too_many]] = every.freq[one_too_many] + 1
    return every.at_least(raised)

"""How well the rules predict the items of baskets: hide each item in turn, and recommend."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import Lines, counted_baskets, in_blocks, segments_of
from fpdist.arrays.itemsets import stretches
from fpdist.arrays.values import comparable, find_rows, index_in
from fpdist.engine.dataset import Broadcast, Dataset
from fpdist.kernels import hit_rate as kernels
from fpdist.kernels.itemsets import Array
from fpdist.rules.recommend import Scorer

SHARES = ("hit_rate", "best_sellers", "coverage")
LINES_AT_ONCE = 1 << 15  # a kernel cannot be interrupted, so each call is kept short


def hit_rate(
    batches: Dataset[pa.RecordBatch],
    scorer: Broadcast[Scorer],
    excluded: pa.Array,
    max_basket_size: int | None,
    k: int,
    fill: bool,
) -> dict[str, float | int | None]:
    """Hide each item of each basket of two or more, and see whether the rest recommends it."""

    def sums_of(table: pa.Table) -> Iterator[Array]:
        lines, rows, _ = counted_baskets(table, max_basket_size)
        baskets = _trials(scorer.value, excluded, lines, segments_of(rows))
        return _weighted_shares(scorer.value, baskets, k, fill)

    def total(parts: Iterable[Array]) -> Array:
        return sum(parts, np.zeros(len(SHARES) + 1))

    by_task = batches.map_partitions(in_blocks).flat_map(sums_of)
    *sums, baskets = total(by_task.map_partitions(lambda some: [total(some)]).collect()).tolist()
    shares = [some / baskets if baskets else None for some in sums]
    return {**dict(zip(SHARES, shares, strict=True)), "baskets": int(baskets)}


def _trials(scorer: Scorer, excluded: pa.Array, raw: Lines, segments: pa.Table) -> kernels.Baskets:
    dictionary, levels = scorer.dictionary, scorer.levels
    # For each raw item and level, a place in `values`, or -1.
    places, values, finest = np.arange(len(raw.items))[:, None], raw.items, 0
    if levels:
        places, values = levels.apply(raw.items)
        places, finest = np.where(levels.is_excluded(raw.items)[:, None], -1, places), levels.finest
    place_in_dictionary = np.append(dictionary.places_of(values), -1)
    alike, exact = comparable(values, excluded.type)
    is_never_hidden = np.append(exact & (index_in(alike, excluded) >= 0), True)

    # What is hidden is a value at the finest level, so the items with one value must be together.
    order = np.argsort(places[:, finest], kind="stable")
    lines = raw.baskets.relabelled(np.argsort(order))
    places = places[order][lines.items]
    segment = np.zeros(len(lines), np.int64) + find_rows(segments, dictionary.segments)
    segment_of_line = np.repeat(segment, lines.lengths)[:, None]
    numbers = dictionary.numbers_of(segment_of_line, place_in_dictionary[places])
    hidden = np.where(is_never_hidden[places[:, finest]], -1, places[:, finest])
    return kernels.Baskets(
        hidden=lines.with_items(hidden).packed,
        segments=segment,
        items=numbers.astype(np.int32).ravel(),
        levels=places.shape[1],
        finest=int(finest),
    )


def _weighted_shares(
    scorer: Scorer, baskets: kernels.Baskets, k: int, fill: bool
) -> Iterator[Array]:
    """For one run of baskets after another: the sums of their SHARES, and of their weights."""
    rules = kernels.Rules(scorer.trie, scorer.best_sellers, scorer.antecedents.packed, scorer.rule)
    work, places = scorer.workspace(), len(scorer.dictionary) + 1
    per_item = partial(np.zeros, places, np.int32)
    lists = kernels.Lists(
        latest=per_item(),
        earlier=np.empty_like(work.fired),
        outsiders=per_item(),
        sellers=per_item(),
        fillers=per_item(),
        freed=per_item(),
    )
    k = min(int(k), places)
    for run in stretches(baskets.hidden.offsets, LINES_AT_ONCE):
        shares = np.zeros((run.stop - run.start, len(SHARES) + 1))
        kernels.leave_one_out(rules, baskets, int(run.start), k, bool(fill), work, lists, shares)
        yield (baskets.hidden.counts[run, None] * shares).sum(axis=0)

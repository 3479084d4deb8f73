"""How rules do on baskets that they were not mined from: their counts, and the hit rate."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import counted_baskets, in_blocks, segments_of
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.arrays.values import comparable, find_rows, index_in
from fpdist.columns import CONSEQUENT_VALUE, VALUE
from fpdist.engine.dataset import Broadcast, Dataset
from fpdist.kernels.itemsets import Array
from fpdist.kernels.score import leave_one_out
from fpdist.rules import baskets
from fpdist.rules.baskets import BasketCounter, to_count
from fpdist.rules.findings import Columns, Findings
from fpdist.rules.recommend import Scorer
from fpdist.rules.support import Supersets
from fpdist.rules.trust import as_one_set
from fpdist.settings import Settings

RULE_ITEMS_AT_ONCE = 1 << 19


@dataclass(frozen=True)
class Recounted:
    """Rules, and for each set of baskets the same rules with their counts there."""

    rules: RuleArray
    counted: tuple[RuleArray, ...] = ()


def recount(
    blocks: Dataset[Recounted], counter: BasketCounter, dictionary: ItemDictionary, values: bool
) -> Dataset[Recounted]:
    def needs(block: Recounted) -> Iterator[ItemsetArray]:
        rules = block.rules
        yield from map(to_count, [rules.itemsets(len(dictionary)), *rules.sides])
        if values:
            yield as_one_set(rules, len(dictionary))

    def finish(block: Recounted, answers: Array) -> Recounted:
        both, a, c, *valued = np.split(answers, 3 + values)
        freq, *counts = (some[:, 0].astype(np.int64) for some in (both, a, c))
        columns = {VALUE: baskets.VALUE, CONSEQUENT_VALUE: baskets.OWN_VALUE}
        measured = {name: some[:, n].copy() for some in valued for name, n in columns.items()}
        left, right = map(ItemsetArray.with_counts, block.rules.sides, counts)
        return Recounted(block.rules, (*block.counted, RuleArray(left, right, freq, measured)))

    return counter.look_up(blocks, needs, finish)


def ratio(above: Array, below: Array) -> pa.Array:
    """Null where it has no value."""
    return pa.array(above / np.where(below == 0, 1, below), mask=below == 0)


def rule_columns(rules: RuleArray, baskets: Array) -> dict[str, pa.Array | Array]:
    """The counts and measures of rules that may never occur, among so many baskets each."""
    both, a, c = (n.astype(float) for n in (rules.freq, *(side.counts for side in rules.sides)))
    return {
        "freq": rules.freq,
        "antecedent_freq": rules.antecedents.counts,
        "support": ratio(both, baskets),
        "confidence": ratio(both, a),
        "lift": ratio(both * baskets, a * c),
    }


def hit_rate(
    batches: Dataset[pa.RecordBatch],
    scorer: Broadcast[Scorer],
    excluded: pa.Array,
    max_basket_size: int | None,
    k: int,
    fill: bool,
) -> dict[str, float | int | None]:
    """Hide each item of each basket of two or more, and see whether the rest recommends it."""
    trials = partial(_trials, scorer, excluded, max_basket_size, k, fill)
    parts = batches.map_partitions(lambda some: [sum(map(trials, in_blocks(some)), np.zeros(4))])
    *sums, total = sum(parts.collect(), np.zeros(4)).tolist()
    names = "hit_rate", "best_sellers", "coverage"
    shares = {name: some / total if total else None for name, some in zip(names, sums, strict=True)}
    return {**shares, "baskets": int(total)}


def _trials(
    shared: Broadcast[Scorer],
    excluded: pa.Array,
    max_basket_size: int | None,
    k: int,
    fill: bool,
    table: pa.Table,
) -> Array:
    """The weighted sums of the three shares, and of the baskets."""
    scorer = shared.value
    dictionary, levels = scorer.dictionary, scorer.levels
    raw, items, table, _ = counted_baskets(table, max_basket_size)
    places, values, finest = np.arange(len(items))[:, None], items, 0
    if levels:
        (places, values), finest = levels.apply(items), levels.finest
        places = np.where(levels.is_excluded(items)[:, None], -1, places)
    known = np.append(dictionary.places_of(values), -1)
    alike, exact = comparable(values, excluded.type)
    dropped = np.append(exact & (index_in(alike, excluded) >= 0), True)

    # What is hidden is a value at the finest level, so the items with one value must be together.
    order = np.argsort(places[:, finest], kind="stable")
    lines = raw.relabelled(np.argsort(order))
    places = places[order][lines.items]
    segment = find_rows(segments_of(table), dictionary.segments) + np.zeros(len(lines), np.int64)
    numbers = dictionary.numbers_of(np.repeat(segment, lines.lengths)[:, None], known[places])
    hidden = np.where(dropped[places[:, finest]], -1, places[:, finest])

    shares = np.zeros((len(lines), 4))
    leave_one_out(
        scorer.trie,
        scorer.best_sellers,
        scorer.antecedents.packed,
        scorer.rule,
        lines.with_items(hidden).with_counts(segment).packed,
        numbers.astype(np.int32).ravel(),
        (finest, int(k), int(fill)),
        scorer.workspace(),
        shares,
    )
    sums: Array = (raw.counts[:, None] * shares).sum(axis=0)
    return sums


def evaluated(
    rules: Dataset[RuleArray], new: Supersets, dictionary: ItemDictionary, settings: Settings
) -> Findings[RuleArray]:
    """The rules as they were mined, with their counts and measures in the new baskets."""
    counter = BasketCounter.of(new, dictionary, settings)
    sizes, valued = counter.sizes[:, 0], bool(settings.value_col)

    def with_columns(block: Recounted) -> tuple[RuleArray, Columns]:
        mined, (now,) = block.rules, block.counted
        columns = rule_columns(now, sizes[dictionary.segment_of(mined.consequents)])
        columns |= {f"mined_{n}": mined.measure(n, dictionary) for n in ("confidence", "lift")}
        columns |= {n: now.measure(n, dictionary) for n in (VALUE, CONSEQUENT_VALUE) if valued}
        return mined, columns

    blocks = rules.flat_map(lambda some: some.blocks(RULE_ITEMS_AT_ONCE)).map(Recounted)
    none = RuleArray.concat([])
    return Findings(
        recount(blocks, counter, dictionary, valued).map(with_columns),
        with_columns(Recounted(none, (none,))),
    )

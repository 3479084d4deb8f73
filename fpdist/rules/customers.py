"""Counting given rules customer by customer.

The baskets are shuffled by customer. Every partition is asked about every rule, and its answers
are sums over its own customers, so the partitions' answers add up. `kernels/customers.py` says
what the sums are.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from fpdist.arrays.basket_columns import NO_CUSTOMER
from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.flagged import FlaggedSets
from fpdist.arrays.itemsets import ItemsetArray, narrow, offsets_of, rows_by
from fpdist.arrays.rules import RuleArray
from fpdist.arrays.values import find_rows
from fpdist.engine.dataset import Dataset, Routed
from fpdist.fpgrowth.checksums import verified, with_checksums
from fpdist.fpgrowth.rank import Ranking
from fpdist.fpgrowth.shard import ranked
from fpdist.kernels import customers as kernels
from fpdist.kernels.itemsets import Array
from fpdist.rules.baskets import SizeClasses
from fpdist.rules.customer_partitions import CustomerPartitions
from fpdist.rules.lookup import ANSWERS_AT_ONCE, Query, Reply, Source, look_up
from fpdist.rules.support import Supersets
from fpdist.settings import ResourceSettings

BASKETS_SHARE = 0.5  # of a task's memory budget
BIT_WORDS = 1 << 22  # for the rows of bits, unless one rule needs more


class CustomerSums(NamedTuple):
    """For each rule, a row of the kernel's sums over each of its two lists of baskets."""

    trials: Array
    hits: Array


@dataclass(frozen=True)
class CustomerCounter:
    source: "_ByCustomer"
    shards: Dataset[Routed[Any]]

    @classmethod
    def for_shares(
        cls,
        baskets: Supersets,
        classes: SizeClasses,
        dictionary: ItemDictionary,
        settings: ResourceSettings,
    ) -> "CustomerCounter":
        source = _ByCustomer.of([baskets], kernels.SHARES, len(classes), dictionary, settings)
        return cls(source, baskets.blocks.map_partitions(partial(source.route, classes.columns_of)))

    @classmethod
    def for_products(
        cls, sides: Sequence[Supersets], dictionary: ItemDictionary, settings: ResourceSettings
    ) -> "CustomerCounter":
        source = _ByCustomer.of(sides, kernels.PRODUCTS, len(sides), dictionary, settings)
        shards = [
            side.blocks.map_partitions(partial(source.route, partial(_all_in_column, number)))
            for number, side in enumerate(sides)
        ]
        return cls(source, reduce(lambda left, right: left.union(right), shards))

    @property
    def partitions(self) -> int:
        return self.source.partitions

    def look_up(
        self,
        blocks: Dataset[RuleArray],
        needs: Callable[[RuleArray], FlaggedSets],
        finish: Callable[[RuleArray, CustomerSums], RuleArray],
    ) -> Dataset[RuleArray]:
        """Give `finish` each block with the trials and hits, by customer, of what it `needs`.

        Those are rules whose consequents are flagged. An empty antecedent stands for all the
        baskets of the segment, which are the baseline of chance.
        """
        query = Query[RuleArray, RuleArray](
            lambda rules: [needs(rules).codes],
            lambda rules, sums: finish(rules, CustomerSums(sums[:, 0], sums[:, 1])),
        )
        most_items = self.source.batch_size
        smaller_blocks = blocks.flat_map(lambda rules: rules.blocks(most_items))
        return look_up(smaller_blocks, query, self.source, self.shards)


def _all_in_column(column: int, block: BasketBlock) -> Array:
    return np.full(len(block.weights), column)


class _Shard(NamedTuple):
    baskets: ItemsetArray
    """As ranks, with their weights. Those with no frequent item count too."""
    segment: Array
    customer: Array
    column: Array


@dataclass(frozen=True)
class _ByCustomer(Source):
    dictionary: ItemDictionary
    ranking: Ranking
    plan: CustomerPartitions
    checksum: int
    way: int
    """SHARES or PRODUCTS."""
    columns: int
    """The size classes, or the sides."""

    @classmethod
    def of(
        cls,
        sides: Sequence[Supersets],
        way: int,
        columns: int,
        dictionary: ItemDictionary,
        settings: ResourceSettings,
    ) -> "_ByCustomer":
        plan = CustomerPartitions.of(sides, BASKETS_SHARE * sides[0].blocks.memory_budget(settings))
        checksum = sum(side.totals.checksum for side in sides)
        return cls(dictionary, Ranking.by_frequency(dictionary), plan, checksum, way, columns)

    @property
    def partitions(self) -> int:
        return len(self.plan)

    @property
    def batch_size(self) -> int:
        return ANSWERS_AT_ONCE // kernels.width(self.way, self.columns)

    def route(
        self, columns_of: Callable[[BasketBlock], Array], blocks: Iterator[BasketBlock]
    ) -> Iterator[Routed[Any]]:
        return with_checksums(partial(self._shards, columns_of), self.partitions, blocks)

    def _shards(
        self, columns_of: Callable[[BasketBlock], Array], block: BasketBlock
    ) -> Iterator[Routed[_Shard]]:
        assert block.customers is not None
        baskets, column = ranked(block, self.dictionary, self.ranking).baskets, columns_of(block)
        segment = find_rows(block.segments, self.dictionary.segments)[block.segment_of_basket]
        segment = np.broadcast_to(segment, len(baskets))
        for partition, rows in rows_by(self.plan.of_baskets(block)):
            rows = rows[segment[rows] >= 0]  # no rule is about a segment that was not mined
            facts = narrow(segment[rows]), block.customers[rows], narrow(column[rows])
            yield Routed(partition, _Shard(baskets.take(rows), *facts))

    def index(self, blocks: Iterator[Any]) -> "_CustomerIndex":
        return _CustomerIndex(self, _joined(list(verified(blocks, self.checksum))))

    def destinations(self, itemsets: ItemsetArray) -> Iterable[tuple[int, Array]]:
        every = np.arange(len(itemsets))
        return ((partition, every) for partition in range(self.partitions))

    def no_counts(self, itemsets: int) -> Array:
        return np.zeros((itemsets, 2, kernels.width(self.way, self.columns)))

    def combine(self, replies: Iterator[Reply], itemsets: int) -> Array:
        total = self.no_counts(itemsets)
        for owner, some in groupby(replies, lambda reply: self.plan.owner_of(reply.partition)):
            sums = self.no_counts(itemsets)
            for reply in some:
                sums[reply.places] += reply.counts
            total += sums if owner is None else self._as_one_customer(sums)
        return total

    def _as_one_customer(self, sums: Array) -> Array:
        """Each of a heavy customer's partitions saw only a part, so only the plain counts hold."""
        out = self.no_counts(len(sums))
        counts = sums[:, :, : self.columns].astype(np.int64, order="C")
        facts, listed = np.zeros(self.columns, kernels.BASKET), np.empty(self.columns, np.int32)
        kernels.sum_one_customer(counts, self.way, facts, listed, out)
        return out


def _joined(shards: list[_Shard]) -> _Shard:
    """In the order of segment and then customer. The list is emptied, to free its memory."""
    none = np.zeros(0, np.uint8)
    baskets, *facts = zip(_Shard(ItemsetArray.empty(), none, none, none), *shards, strict=True)
    shards.clear()
    every, (segment, customer, column) = ItemsetArray.concat(baskets), map(np.concatenate, facts)
    del baskets, facts
    order = np.argsort(customer)
    order = order[np.argsort(segment[order], kind="stable")]
    return _Shard(every.take(order), segment[order], customer[order], column[order])


class _CustomerIndex:
    """One partition's baskets, sorted by customer."""

    def __init__(self, source: _ByCustomer, shard: _Shard) -> None:
        self._source, self.batch_size = source, source.batch_size
        is_next_customer = shard.customer == NO_CUSTOMER
        is_next_customer[1:] |= shard.customer[1:] != shard.customer[:-1]
        facts = np.zeros(len(shard.baskets), kernels.BASKET)
        facts["customer"] = np.cumsum(is_next_customer)
        facts["column"], facts["weight"] = shard.column, shard.baskets.counts
        self._tid_lists = shard.baskets.transposed(len(source.ranking))
        self._baskets = kernels.Baskets(shard.baskets.packed, self._tid_lists.packed, facts)

        segments = len(source.dictionary.baskets)
        offsets = offsets_of(np.bincount(shard.segment, minlength=segments))
        self._segment_sums = np.zeros((segments, kernels.width(source.way, source.columns)))
        every = np.arange(len(facts), dtype=np.int32)
        kernels.sum_segments(facts, offsets, source.way, every, self._segment_sums)

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        """They are the codes of rules whose consequents are flagged."""
        source = self._source
        asked, place = FlaggedSets(itemsets).distinct()
        antecedents, consequents = asked.relabelled(source.ranking.rank).split()
        has_antecedent = antecedents.lengths > 0
        anchors = consequents.lasts  # the last item by rank is the rarest
        anchors[has_antecedent] = antecedents.where(has_antecedent).lasts
        antecedent_number = antecedents.distinct()[1]
        order = np.lexsort((antecedent_number, has_antecedent, anchors))
        rules = kernels.Rules(
            anchors=anchors[order],
            is_new=np.diff(antecedent_number[order], prepend=-1) != 0,
            antecedents=antecedents.take(order).packed,
            consequents=consequents.take(order).packed,
        )
        sums = source.no_counts(len(asked))
        work = self._workspace(anchors, int(asked.lengths.max()))
        kernels.sum_rules(self._baskets, rules, source.way, work, sums)

        row = np.argsort(order)
        segment = source.dictionary.segment[asked.firsts[~has_antecedent]]
        sums[row[~has_antecedent], 0] = self._segment_sums[segment]
        in_order: Array = sums[row[place]]
        return in_order

    def _workspace(self, anchors: Array, longest_rule: int) -> kernels.Workspace:
        most_baskets = int(self._tid_lists.lengths[anchors].max())
        one_rule = (kernels.FIRST_ITEM + longest_rule) * (most_baskets // 64 + 1)
        return kernels.Workspace(
            row_of=np.zeros(len(self._source.ranking), np.int32),
            bits=np.empty(max(BIT_WORDS, one_rule), np.int64),
            facts=np.empty(most_baskets, kernels.BASKET),
            listed=np.empty(most_baskets, np.int32),
        )

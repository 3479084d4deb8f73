"""What itemsets and rules are worth: the value of their own lines, in the baskets with them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.flagged import FlaggedSets
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.columns import CONSEQUENT_VALUE, VALUE
from fpdist.engine.dataset import Dataset, Routed, T, U
from fpdist.fpgrowth.checksums import verified, with_checksums
from fpdist.fpgrowth.shard import cut, ranked
from fpdist.kernels.itemsets import Array
from fpdist.kernels.supersets import sum_values
from fpdist.rules.baskets import BASKETS_SHARE
from fpdist.rules.lookup import Query, look_up
from fpdist.rules.support import ByLastItem, Supersets, batch_size_for, distinct_by_last, sharding
from fpdist.settings import ResourceSettings


class Values(NamedTuple):
    """For each set, over the baskets that hold all of it."""

    of_all: Array
    """The value of the lines with any of its items."""
    of_flagged: Array
    """The value of those with a flagged item, such as a rule's consequent."""


def valued_rules(
    rules: Dataset[RuleArray],
    baskets: Supersets,
    dictionary: ItemDictionary,
    settings: ResourceSettings,
    suffix: str = "",
) -> Dataset[RuleArray]:
    """With the measures `value` and `consequent_value`, under names that end in the `suffix`."""
    items = len(dictionary)

    def finish(block: RuleArray, values: Values) -> RuleArray:
        named = {VALUE + suffix: values.of_all, CONSEQUENT_VALUE + suffix: values.of_flagged}
        return block.with_measures(named)

    return _with_values(rules, lambda r: r.as_flagged(items), finish, baskets, dictionary, settings)


def valued_itemsets(
    itemsets: Dataset[ItemsetArray],
    mined: Supersets,
    dictionary: ItemDictionary,
    settings: ResourceSettings,
) -> Dataset[tuple[ItemsetArray, Array]]:
    """Each block with the value of each itemset's own lines, in the baskets that hold it."""
    return _with_values(
        itemsets,
        lambda sets: FlaggedSets.of(sets, False),
        lambda sets, values: (sets, values.of_all),
        mined,
        dictionary,
        settings,
    )


def _with_values(
    blocks: Dataset[T],
    sets_of: Callable[[T], FlaggedSets],
    finish: Callable[[T, Values], U],
    baskets: Supersets,
    dictionary: ItemDictionary,
    settings: ResourceSettings,
) -> Dataset[U]:
    """Finish each block with the values of its sets."""
    budget = BASKETS_SHARE * baskets.blocks.memory_budget(settings)
    source = _ValuedBaskets(sharding(baskets, dictionary, budget))
    query = Query[T, U](
        lambda block: [sets_of(block).codes],
        lambda block, sums: finish(block, Values(*sums.T.copy())),
    )
    return look_up(blocks, query, source, baskets.blocks.map_partitions(source.route))


class _Shard(NamedTuple):
    transactions: ItemsetArray
    values: Array
    """Beside each of their items."""


class _ValuedBaskets(ByLastItem):
    """It is asked about the codes of flagged sets."""

    def route(self, blocks: Iterator[BasketBlock]) -> Iterator[Routed[Any]]:
        return with_checksums(self._shards, self.partitions, blocks)

    def _shards(self, block: BasketBlock) -> Iterator[Routed[_Shard]]:
        in_rank_order = ranked(block, self.plan.dictionary, self.plan.ranking)
        values = block.values_by_rank(in_rank_order.rank)
        for group, transactions, rows in cut(block, in_rank_order, self.plan):
            places = in_rank_order.baskets.places_of(rows, transactions.lengths)
            yield Routed(group, _Shard(transactions, values[places]))

    def destinations(self, itemsets: ItemsetArray) -> Iterable[tuple[int, Array]]:
        return super().destinations(FlaggedSets(itemsets).plain)

    def index(self, blocks: Iterator[Any]) -> "_ValueIndex":
        shards: list[_Shard] = list(verified(blocks, self.plan.checksum))
        transactions = ItemsetArray.concat([shard.transactions for shard in shards])
        values = np.concatenate([np.zeros(0), *(shard.values for shard in shards)])
        del shards
        rank = self.plan.ranking.rank
        tid_lists = transactions.transposed(len(rank))
        return _ValueIndex(transactions, values, tid_lists, rank, batch_size_for(len(values)) // 2)

    def no_counts(self, itemsets: int) -> Array:
        return np.zeros((itemsets, len(Values._fields)))


@dataclass
class _ValueIndex:
    transactions: ItemsetArray
    values: Array
    tid_lists: ItemsetArray
    rank: Array
    batch_size: int

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        """A row of `Values` for each."""
        asked = FlaggedSets(itemsets).relabelled(self.rank)
        sought, place = distinct_by_last(asked.plain)
        each = self._value_of_each_item(sought)[sought.places_of(place)]
        starts = asked.codes.offsets[:-1]
        of_all, of_flagged = (np.add.reduceat(v, starts) for v in (each, each * asked.flags))
        return np.column_stack(Values(of_all, of_flagged))

    def _value_of_each_item(self, sought: ItemsetArray) -> Array:
        """For each place in its items: that item's value in the baskets with all of its set."""
        rows = 1 + min(len(self.rank), len(sought.items))
        sums = np.zeros(len(sought.items))
        sum_values(
            self.transactions.packed,
            self.values,
            self.tid_lists.packed,
            sought.packed,
            np.zeros(len(self.rank), np.int32),
            np.empty(rows, np.int64),
            np.empty((rows, 64)),
            sums,
        )
        return sums

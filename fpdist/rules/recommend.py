"""Scoring: which items the rules suggest for a basket, best first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray, offsets_of
from fpdist.arrays.rules import RuleArray
from fpdist.arrays.values import renumbered
from fpdist.columns import ITEMS
from fpdist.errors import UsageError
from fpdist.kernels.itemsets import Array
from fpdist.kernels.score import Trie, score
from fpdist.measures import MEASURES

FIELDS = ("item", "confidence", "lift", "antecedent")


def check_k(k: object) -> None:
    if not isinstance(k, int | np.integer) or k < 1:
        raise UsageError(f"The number of recommendations is {k!r}, but must be 1 or more.")


@dataclass(frozen=True)
class Scorer:
    """An offer is one item of one rule's consequent."""

    dictionary: ItemDictionary
    trie: Trie
    antecedents: ItemsetArray  # per rule
    confidence: Array  # per rule
    lift: Array  # per rule
    rule: Array  # per offer

    @classmethod
    def of(cls, blocks: Sequence[RuleArray], dictionary: ItemDictionary) -> "Scorer":
        rules = RuleArray.concat(blocks)
        counts = rules.counts(dictionary)
        confidence, lift = MEASURES["confidence"].of(counts), MEASURES["lift"].of(counts)
        node, parents, item = _trie_of(rules.antecedents, dictionary)

        rule = np.repeat(np.arange(len(rules)), rules.consequents.lengths)
        offered = rules.consequents.items
        # Nodes are numbered level by level, so of equally good rules a shortest one comes first.
        order = np.lexsort(
            (offered.astype(np.int64) << 32 | node[rule], -lift[rule], -confidence[rule])
        )
        rule, offered = rule[order], offered[order]
        columns = (
            len(dictionary) + offsets_of(np.bincount(parents, minlength=len(item))),
            item,
            offsets_of(np.bincount(node[rule], minlength=len(item))),
            np.argsort(node[rule]),
            offered,
        )
        trie = Trie(*(column.astype(np.int32) for column in columns))
        return cls(dictionary, trie, rules.antecedents, confidence, lift, rule.astype(np.int32))

    def offers(self, baskets: ItemsetArray, limit: int | None) -> Iterator[ItemsetArray]:
        """Each basket's best offers, for one run of baskets after another."""
        items = len(self.dictionary)
        limit = min(limit or items, items)
        work, stack = np.zeros((3, items), np.int32), np.empty(len(self.trie.item) + 1, np.int32)
        done = 0
        while done < len(baskets):
            out = ItemsetArray.allocate(
                len(baskets) - done, min(len(baskets) * limit, BLOCK_ITEMS + limit)
            )
            more = score(self.trie, baskets.packed, done, limit, work, stack, out.packed)
            done += more
            yield out[:more]

    def column(self, baskets: pa.Table, k: int | None) -> Iterator[pa.Array]:
        """For consecutive runs of baskets: their k recommendations, or all predicted items."""
        for offers in self.offers(self.dictionary.encode(baskets, ITEMS), k):
            for block in offers.blocks(self.dictionary.block_items):
                values = self.dictionary.decode(self.trie.offered[block.items])
                if k is not None:
                    rule = self.rule[block.items].astype(np.int64)
                    antecedents = self.dictionary.lists(self.antecedents.take(rule))
                    fields = [values, self.confidence[rule], self.lift[rule], antecedents]
                    values = pa.StructArray.from_arrays(fields, FIELDS)
                yield pa.ListArray.from_arrays(block.offsets.astype(np.int32), values)


def _trie_of(antecedents: ItemsetArray, dictionary: ItemDictionary) -> tuple[Array, Array, Array]:
    """Each antecedent's node, the parents of the nodes below the roots, and every node's item.

    Rare items come first, so that few baskets enter a branch.
    """
    items = len(dictionary)
    by_rarity = np.argsort(dictionary.freq, kind="stable")
    paths = antecedents.relabelled(np.argsort(by_rarity))
    steps, lengths = by_rarity[paths.items], paths.lengths
    node = steps[paths.offsets[:-1]]
    levels, nodes, rows = [np.zeros(0, np.int64)], items, np.arange(len(paths))
    for depth in range(1, lengths.max(initial=0)):
        rows = rows[lengths[rows] > depth]
        edges = node[rows] * items + steps[paths.offsets[rows] + depth]
        level, place = renumbered(edges)
        node[rows] = nodes + place
        nodes += len(level)
        levels.append(level)
    parents, item = np.divmod(np.concatenate(levels), max(items, 1))
    return node, parents, np.concatenate([np.arange(items), item])

"""Scoring: which items the rules suggest for a basket, best first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import segments_of
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray, offsets_of
from fpdist.arrays.rules import RuleArray
from fpdist.arrays.taxonomy import Levels
from fpdist.arrays.values import find_rows, renumbered
from fpdist.columns import ITEMS
from fpdist.errors import UsageError
from fpdist.fpgrowth.rank import sides
from fpdist.kernels.itemsets import Array
from fpdist.kernels.score import BestSellers, Trie, Workspace, score
from fpdist.measures import MEASURES
from fpdist.settings import Settings

FIELDS = ("item", "confidence", "lift", "antecedent")
BEST_SELLER = "best_seller"  # a fifth field, where best sellers fill up


def check_k(k: object) -> None:
    if not isinstance(k, int | np.integer) or k < 1:
        raise UsageError(f"The number of recommendations is {k!r}, but must be 1 or more.")


@dataclass(frozen=True)
class Scorer:
    """An offer is one item of one rule's consequent. Best sellers are offers of an empty rule."""

    dictionary: ItemDictionary
    levels: Levels | None
    trie: Trie
    best_sellers: BestSellers
    antecedents: ItemsetArray  # per rule
    confidence: Array  # per rule
    lift: Array  # per rule
    rule: Array  # per offer

    @classmethod
    def of(
        cls,
        blocks: Sequence[RuleArray],
        dictionary: ItemDictionary,
        settings: Settings,
        levels: Levels | None,
    ) -> "Scorer":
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
        by_sales = np.lexsort((-dictionary.freq, dictionary.segment))
        trie = Trie(
            children=len(dictionary) + offsets_of(np.bincount(parents, minlength=len(item))),
            item=item,
            offers_at=offsets_of(np.bincount(node[rule], minlength=len(item))),
            offers=np.argsort(node[rule]),
            offered=np.concatenate([offered, by_sales]),
        )
        per_segment = np.bincount(dictionary.segment, minlength=len(dictionary.baskets))
        best_sellers = BestSellers(
            starts=len(rule) + offsets_of(per_segment),
            may_fill=sides(dictionary, settings)[1],
            place=np.argsort(by_sales),
        )
        return cls(
            dictionary,
            levels,
            Trie(*(column.astype(np.int32) for column in trie)),
            best_sellers,
            ItemsetArray.concat([rules.antecedents, ItemsetArray.allocate(1, 0)]),
            np.append(confidence, np.nan),
            np.append(lift, np.nan),
            np.append(rule, np.full(len(dictionary), len(rules))).astype(np.int32),
        )

    def workspace(self) -> Workspace:
        held, best, seen = np.zeros((3, len(self.dictionary) + 1), np.int32)
        stack = np.empty(len(self.trie.item) + 1, np.int32)
        return Workspace(held, best, seen, stack, np.empty(len(self.trie.offers), np.int32))

    def offers(
        self, baskets: ItemsetArray, segments: Array, limit: int | None
    ) -> Iterator[ItemsetArray]:
        """Each basket's best offers, for one run of baskets after another.

        `segments` has, for each basket, the one whose best sellers top it up, or -1.
        """
        limit, work, done = min(limit or 2**31, len(self.dictionary)), self.workspace(), 0
        while done < len(baskets):
            size = min(len(baskets) * limit, BLOCK_ITEMS + limit)
            out = ItemsetArray.allocate(len(baskets) - done, size)
            more = score(
                self.trie,
                self.best_sellers,
                baskets.packed,
                segments,
                done,
                limit,
                work,
                out.packed,
            )
            done += more
            yield out[:more]

    def column(self, baskets: pa.Table, k: int | None, fill: bool = False) -> Iterator[pa.Array]:
        """For consecutive runs of baskets: their k recommendations, or all predicted items."""
        segment = find_rows(segments_of(baskets), self.dictionary.segments) if fill else -1
        sets = self.dictionary.encode(baskets, ITEMS, self.levels)
        for offers in self.offers(sets, segment + np.zeros(len(sets), np.int64), k):
            for block in offers.blocks(self.dictionary.block_items):
                values = self._values(block.items, k, fill)
                yield pa.ListArray.from_arrays(block.offsets.astype(np.int32), values)

    def column_type(self, k: int | None, fill: bool = False) -> pa.DataType:
        return pa.list_(self._values(np.zeros(0, np.int32), k, fill).type)

    def _values(self, offers: Array, k: int | None, fill: bool) -> pa.Array:
        items = self.dictionary.decode(self.trie.offered[offers])
        if k is None:
            return items
        rule = self.rule[offers]
        filled = offers >= len(self.trie.offers) if fill else None
        fields = [
            items,
            *(pa.array(measure[rule], mask=filled) for measure in (self.confidence, self.lift)),
            self.dictionary.lists(self.antecedents.take(rule)),
            *([pa.array(filled)] if fill else []),
        ]
        return pa.StructArray.from_arrays(fields, [*FIELDS, BEST_SELLER][: len(fields)])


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

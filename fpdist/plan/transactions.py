"""The shuffle of conditional transactions, sealed so that every group sees the counted baskets."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.batch.groups import Groups, footprint
from fpdist.batch.rank import Ranking
from fpdist.batch.shard import shard
from fpdist.engine.dataset import Letter
from fpdist.errors import DataError


@dataclass(frozen=True)
class Shuffle:
    catalog: ItemDictionary
    ranking: Ranking
    groups: Groups
    fingerprint: int
    """Of the baskets that were counted."""
    combine: np.ufunc = np.add

    def send(self, _: int, blocks: Iterator[BasketBlock]) -> Iterator[Letter]:
        seal = 0
        for block in blocks:
            seal += block.fingerprint
            for group, some in shard(block, self.catalog, self.ranking, self.groups, self.combine):
                yield Letter(group, some)
        yield from (Letter(group, seal) for group in range(len(self.groups)))

    def receive(self, group: int, letters: Iterator[Any], room: float) -> ItemsetArray | float:
        """A group's transactions or, if their tree would not fit, the bytes that it needs."""
        supports = self.catalog.freq[
            self.ranking.item[self.groups.ranks[self.groups.stretch(group)]]
        ]
        parts: list[ItemsetArray] = []
        seal = rows = items = 0
        fits = True

        def size() -> float:
            return footprint(rows, items, min(items, int(np.minimum(supports, rows).sum())))

        for letter in letters:
            if isinstance(letter, int):
                seal += letter
                continue
            rows, items = rows + len(letter), items + len(letter.items)
            if fits:
                parts.append(letter)
            if fits and footprint(rows, items, items) > room and size() > room:
                parts = [_drain(parts).merged(self.combine)]
                rows, items = len(parts[0]), len(parts[0].items)
                if not (fits := size() < 0.8 * room):
                    parts.clear()
        if (seal - self.fingerprint) % 2**64:
            raise DataError(
                "The input changed while it was being mined: a second reading gave other baskets. "
                "If it is a sample, a limit or a live table, save a snapshot and mine that."
            )
        if not fits:
            return size()
        merge = self.ranking.whole_baskets and len(parts) > 1  # else the tree does the merging
        return _drain(parts).merged(self.combine) if merge else _drain(parts)


def _drain(parts: list[ItemsetArray]) -> ItemsetArray:
    joined = ItemsetArray.concat(parts)
    parts.clear()
    return joined

"""Dividing the baskets by customer, so that no partition outgrows a worker.

Most customers share partitions, by their hashes, and each has all their baskets in one. A heavy
customer, such as the card that a cashier swipes for everyone, may have too many for that. Their
baskets are dealt out over partitions that hold no one else's.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fpdist.arrays.basket_columns import NO_CUSTOMER
from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.itemsets import offsets_of
from fpdist.kernels.itemsets import Array
from fpdist.rules.support import Supersets

ITEM_BYTES, BASKET_BYTES = 12, 144  # what a partition needs for each, at its peak
BYTES_PER_TASK = 1 << 22  # less is not worth a task of its own
MOST_THREADS = 8  # each answers for every rule, and threads hold all their answers at once
DRAWS_PER_BUDGET = 64
HEAVY_DRAWS = 16  # a customer who is drawn so often has about a quarter of the budget


@dataclass(frozen=True)
class CustomerPartitions:
    heavy: Array
    """The heavy customers, ascending."""
    starts: Array
    """Customer heavy[h] has the partitions starts[h]:starts[h + 1]. Those before are shared."""

    @classmethod
    def of(cls, sides: Sequence[Supersets], budget: float) -> "CustomerPartitions":
        """For the baskets of all the sides together, and a `budget` of bytes for each partition."""
        size = sum(ITEM_BYTES * s.totals.items + BASKET_BYTES * s.totals.rows for s in sides)
        engine = sides[0].blocks
        cores = min(engine.cores, MOST_THREADS) if engine.shares_memory else engine.cores
        to_use_the_cores = min(size // BYTES_PER_TASK, cores)
        shared = max(math.ceil(size / budget), to_use_the_cores, 1)

        drawn = [np.zeros(0, np.uint64)]
        if size > budget:
            draw = partial(_draw_customers, budget / DRAWS_PER_BUDGET)
            drawn += [some for side in sides for some in side.blocks.map_partitions(draw).collect()]
        customers, draws = np.unique(np.concatenate(drawn), return_counts=True)
        is_heavy = (draws >= HEAVY_DRAWS) & (customers != NO_CUSTOMER)
        pieces = np.ceil(draws[is_heavy] / DRAWS_PER_BUDGET).astype(np.int64)
        return cls(customers[is_heavy], shared + offsets_of(pieces))

    def __len__(self) -> int:
        return int(self.starts[-1])

    def of_baskets(self, block: BasketBlock) -> Array:
        """The partition of each."""
        customers, shared = _customers(block), int(self.starts[0])
        # Dealing starts at another place in each block, so that small blocks even out too.
        turn = np.arange(len(customers)) + block.checksum % 2**31
        by_hash = (customers >> np.uint64(32)).astype(np.int64)
        partitions: Array = np.where(customers == NO_CUSTOMER, turn, by_hash) % shared
        if len(self.heavy):
            rows = np.flatnonzero(np.isin(customers, self.heavy))
            place = np.searchsorted(self.heavy, customers[rows])
            partitions[rows] = self.starts[place] + turn[rows] % np.diff(self.starts)[place]
        return partitions

    def owner_of(self, partition: int) -> int | None:
        """Its customer's place in `heavy`, or None if it is shared."""
        place = int(np.searchsorted(self.starts, partition, "right")) - 1
        return None if place < 0 else place


def _customers(block: BasketBlock) -> Array:
    assert block.customers is not None
    return block.customers


def _draw_customers(bytes_per_draw: float, blocks: Iterator[BasketBlock]) -> list[Array]:
    """The customers of baskets that are drawn at random, each by the bytes that it needs."""
    drawn = [np.zeros(0, np.uint64)]
    for block in blocks:
        lengths = np.bincount(block.tid_lists.items, minlength=len(block.weights))
        chances = (ITEM_BYTES * lengths + BASKET_BYTES) / bytes_per_draw
        times = np.random.default_rng(block.checksum).poisson(chances)
        drawn.append(np.repeat(_customers(block), times))
    return [np.concatenate(drawn)]

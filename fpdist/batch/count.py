"""Step 1, count: the baskets of each segment, and the support of each item."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from fpdist.arrays import values as keys
from fpdist.arrays.baskets import BasketBlock, check_total
from fpdist.arrays.itemsets import rows_by
from fpdist.kernels.itemsets import Array
from fpdist.settings import Settings

ITEM, FREQ = "item", "freq"
LOOSE_ROWS = 1 << 19


class Sums:
    """A running sum of the column `freq`, by all the other columns."""

    def __init__(self) -> None:
        self._tables: list[pa.Table] = []
        self.rows = self._summed_rows = 0

    def add(self, table: pa.Table) -> None:
        self._tables.append(table)
        self.rows += table.num_rows
        if self.rows > 2 * self._summed_rows + LOOSE_ROWS:
            self.table()

    @property
    def nbytes(self) -> int:
        """Of what has been summed so far."""
        return int(self._tables[0].nbytes)

    def table(self) -> pa.Table:
        if len(self._tables) > 1:
            table = pa.concat_tables(self._tables)
            numbers, distinct = keys.number_rows(table.drop_columns(FREQ))
            sums = np.zeros(numbers.max(initial=-1) + 1, np.int64)
            np.add.at(sums, numbers, keys.numbers(table[FREQ]))
            self._tables = [with_freq(distinct, sums)]
        self.rows = self._summed_rows = self._tables[0].num_rows
        return self._tables[0]


@dataclass
class Totals:
    """What is known of some baskets as a whole."""

    segments: Sums = field(default_factory=Sums)
    left_out: Counter[str] = field(default_factory=Counter)
    baskets: int = 0
    rows: int = 0
    items: int = 0
    pairs: float = 0
    fingerprint: int = 0
    blocks: int = 0

    @classmethod
    def of(cls, block: BasketBlock) -> "Totals":
        segments = Sums()
        segments.add(with_freq(block.segments, block.segment_baskets))
        baskets, rows, items = block.segment_baskets.sum(), block.weights, block.holders.items
        return cls(
            segments,
            block.left_out,
            int(baskets),
            len(rows),
            len(items),
            block.pairs,
            block.fingerprint,
            1,
        )

    def add(self, other: "Totals") -> None:
        self.segments.add(other.segments.table())
        self.left_out.update(other.left_out)
        self.baskets += other.baskets
        self.rows += other.rows
        self.items += other.items
        self.pairs += other.pairs
        self.fingerprint += other.fingerprint
        self.blocks += other.blocks
        check_total(self.baskets)


def with_freq(table: pa.Table, freq: Array) -> pa.Table:
    return pa.table([*table.columns, freq], [*table.column_names, FREQ])


def item_counts(block: BasketBlock) -> pa.Table:
    """Segment columns, item and freq."""
    segments = block.segments
    columns = {name: segments[name].take(block.segment_of_item) for name in segments.column_names}
    table = pa.table({**columns, ITEM: block.values, FREQ: block.holders.counts})
    return table.filter(block.holders.counts > 0)


def deal(counts: pa.Table, hands: int) -> Iterator[tuple[int, pa.Table]]:
    """Divide item counts by item. Spellings that differ only in case stay together."""
    if hands == 1:
        yield 0, counts
        return
    hand = keys.hash_values(keys.lower_case(keys.whole(counts[ITEM]))) % np.uint64(hands)
    for index, rows in rows_by(hand):
        yield index, counts.take(rows)


def min_counts(baskets: Array, settings: Settings) -> Array:
    """For each number of baskets, the least count whose share, as a double, is enough."""
    support, total = settings.support_floor, np.maximum(baskets, 1)
    least = np.ceil(support * total).astype(np.int64)
    least -= (least - 1) / total >= support
    least += least / total < support
    return np.maximum(least, settings.min_count or 1)


def differing_in_case(values: pa.Array) -> int:
    """How many of these distinct items equal another but for letter case."""
    spellings = np.asarray(keys.lower_case(values).value_counts().field("counts"))
    return int(spellings[spellings > 1].sum())

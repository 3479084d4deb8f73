"""From the rows of stored tables to itemsets and rules in item numbers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import Encoding, encode, in_blocks
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import Families, as_families
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ, ITEMS, VALUE, WEIGHT
from fpdist.engine.dataset import Dataset, T
from fpdist.fpgrowth.merge import Itemsets, merge
from fpdist.fpgrowth.mine import Mined
from fpdist.fpgrowth.totals import Totals
from fpdist.kernels.itemsets import Array
from fpdist.measures import ALWAYS, STORED_COUNTS
from fpdist.model.loading.dictionary import checked_counts
from fpdist.rules.support import Supersets
from fpdist.settings import Settings
from fpdist.store import kinds
from fpdist.store.manifest import reading


@dataclass(frozen=True)
class Decoder:
    """Each method takes batches that start with the segment columns."""

    path: str
    dictionary: ItemDictionary

    def itemsets(self, batches: Dataset[pa.RecordBatch], settings: Settings) -> Itemsets:
        """From items and freq. Each becomes a family of its own, as if it had just been mined."""

        def as_mined(rows: pa.Table) -> Mined[Families]:
            return Mined(as_families(self._counted_itemsets(rows), optional=False))

        mined = self._blocks(batches, kinds.ITEMSETS, [ITEMS, FREQ], as_mined)
        return merge(mined, 1, self.dictionary, settings)

    def valued_itemsets(
        self, batches: Dataset[pa.RecordBatch]
    ) -> Dataset[tuple[ItemsetArray, Array]]:
        """From items, freq and value."""

        def decode(rows: pa.Table) -> tuple[ItemsetArray, Array]:
            return self._counted_itemsets(rows), np.asarray(rows[VALUE], np.float64)

        return self._blocks(batches, kinds.ITEMSETS, [ITEMS, FREQ, VALUE], decode)

    def supersets(
        self, batches: Dataset[pa.RecordBatch], itemsets: Itemsets, baskets: int
    ) -> Supersets:
        """Closed itemsets, from items and freq, as if each were a basket of that weight."""
        rows, items = itemsets.count, int(itemsets.items)
        totals = Totals(baskets=baskets, rows=rows, items=items, pairs=items**2 / max(2 * rows, 1))
        blocks = self._blocks(
            batches, kinds.ITEMSETS, [ITEMS, WEIGHT], lambda some: encode(some, Encoding())
        )
        return Supersets(blocks, totals, np.maximum)

    def rules(
        self, batches: Dataset[pa.RecordBatch], table: str, measures: Sequence[str]
    ) -> Dataset[RuleArray]:
        """From both sides and the `measures`.

        Those are the three counts, or else format 1's three ratios; and then any basket measures.
        """

        def decode(rows: pa.Table) -> RuleArray:
            antecedents, consequents = self._sets(rows, ANTECEDENT), self._sets(rows, CONSEQUENT)
            baskets = self.dictionary.baskets_of(consequents)
            both, a, c = _counts_of_rules(rows, baskets)
            freq = checked_counts(both, 1, baskets)
            return RuleArray(
                antecedents.with_counts(checked_counts(a, freq, baskets)),
                consequents.with_counts(checked_counts(c, freq, baskets)),
                freq,
                {name: rows[name].to_numpy() for name in measures[len(STORED_COUNTS) :]},
            )

        return self._blocks(batches, table, [ANTECEDENT, CONSEQUENT, *measures], decode)

    def _blocks(
        self,
        batches: Dataset[pa.RecordBatch],
        table: str,
        columns: Sequence[str],
        decode: Callable[[pa.Table], T],
    ) -> Dataset[T]:
        """`decode` gets blocks of rows: segment columns under their inner names, then `columns`."""
        inner = [*self.dictionary.segments.column_names, *columns]

        def task(some: Iterator[pa.RecordBatch]) -> Iterator[T]:
            with reading(self.path, table):
                for block in in_blocks(some, columns[0]):
                    yield decode(block.rename_columns(inner))

        return batches.map_partitions(task)

    def _counted_itemsets(self, rows: pa.Table) -> ItemsetArray:
        sets = self._sets(rows, ITEMS)
        return sets.with_counts(checked_counts(rows[FREQ], 1, self.dictionary.baskets_of(sets)))

    def _sets(self, rows: pa.Table, column: str) -> ItemsetArray:
        sets = self.dictionary.encode(rows, column)
        if sets.items.min(initial=0) < 0 or not sets.lengths.all():
            raise ValueError(f"a row's {column} is empty, or has an item that is not in items")
        # We store each set in ascending order. MLlib does not, so its sets are sorted here.
        rises = np.diff(sets.items) > 0
        rises[sets.offsets[1:-1] - 1] = True  # from one set to the next, they need not
        return sets if rises.all() else sets.relabelled(np.arange(len(self.dictionary)))


def _counts_of_rules(rules: pa.Table, baskets: Array) -> list[pa.Array]:
    """The baskets with both sides, with the antecedent, and with the consequent."""
    if FREQ in rules.column_names:
        return [rules[name] for name in STORED_COUNTS]
    # They are whole numbers, so the ratios give them back.
    confidence, lift, support = (np.asarray(rules[name]) for name in ALWAYS)
    with np.errstate(all="ignore"):
        shares = support, support / confidence, confidence / lift
        return [pa.array(np.rint(share * baskets)) for share in shares]

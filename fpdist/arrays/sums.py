"""A running sum of the column `freq`, by all the other columns."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from fpdist.arrays.values import as_indices, number_rows
from fpdist.columns import FREQ
from fpdist.kernels.itemsets import Array

UNSUMMED_ROWS = 1 << 19  # so many may wait, since summing seldom is cheaper


def with_freq(table: pa.Table, freq: Array) -> pa.Table:
    return pa.table([*table.columns, freq], [*table.column_names, FREQ])


class Sums:
    def __init__(self, tables: Iterable[pa.Table] = ()) -> None:
        self._tables: list[pa.Table] = []
        self.rows = self.nbytes = self._summed_rows = 0
        for table in tables:
            self.add(table)

    def add(self, table: pa.Table) -> None:
        """Add a table in which no key is repeated."""
        self._tables.append(table)
        self.rows += table.num_rows
        self.nbytes += table.nbytes
        if self.rows > 2 * self._summed_rows + UNSUMMED_ROWS:
            self.compact()

    def add_all(self, other: "Sums") -> None:
        for table in other._tables:
            self.add(table)

    @property
    def summed_bytes(self) -> int:
        return sum(table.nbytes for table in self._tables[:1])

    def compact(self) -> None:
        if len(self._tables) > 1:
            table = pa.concat_tables(self._tables)
            numbers, distinct = number_rows(table.drop_columns(FREQ))
            sums = np.zeros(numbers.max(initial=-1) + 1, np.int64)
            np.add.at(sums, numbers, as_indices(table[FREQ]))
            self._tables = [with_freq(distinct, sums)]
        self.rows = self._summed_rows = sum(table.num_rows for table in self._tables)
        self.nbytes = self.summed_bytes

    def table(self) -> pa.Table:
        self.compact()
        return self._tables[0]

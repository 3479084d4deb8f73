"""Findings: what a run found, as tables and figures. Any kind of result can be held so."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.engine.dataset import Dataset
from fpdist.store.kinds import Kind
from fpdist.store.order import best_first, first


@dataclass(frozen=True)
class LargeTable:
    """A table that stays on its engine."""

    batches: Dataset[pa.RecordBatch]
    """Persisted, or cheap to compute again. Items may be dictionary-encoded."""
    schema: pa.Schema
    """That of the batches, with plain types."""
    rows: int

    @classmethod
    def computed(cls, batches: Dataset[pa.RecordBatch], schema: pa.Schema) -> "LargeTable":
        """Compute the batches now, and keep them."""
        return cls.computed_with_sums(batches, schema, lambda _: [])[0]

    @classmethod
    def computed_with_sums(
        cls,
        batches: Dataset[pa.RecordBatch],
        schema: pa.Schema,
        figures: Callable[[pa.RecordBatch], list[int]],
    ) -> tuple["LargeTable", list[int]]:
        """The same, and in the same pass the sum of each of some `figures` over the batches."""
        zeros = np.zeros(1 + len(figures(no_rows(schema))), np.int64)

        def task(_: int, some: Iterator[pa.RecordBatch]) -> Generator[pa.RecordBatch, None, Any]:
            sums = zeros.copy()
            for batch in filter(len, some):
                sums += [len(batch), *figures(batch)]
                yield batch
            return sums

        persisted, of_each_task = batches.persist_with_summaries(task)
        rows, *sums = sum(of_each_task, zeros).tolist()
        return cls(persisted, schema, rows), sums

    def collect(self) -> pa.Table:
        return pa.Table.from_batches(self.plain_batches().collect(), self.schema)

    def plain_batches(self) -> Dataset[pa.RecordBatch]:
        """With exactly the schema's types."""
        return self.batches.flat_map(partial(_cast, self.schema))


@dataclass(frozen=True)
class Findings:
    kind: Kind
    tables: dict[str, LargeTable]
    """By the names that the kind declares."""
    record: dict[str, Any]
    """The figures and options that the manifest stores. With segments, it has `segment_cols`."""
    names: pa.Table | None = None
    """The columns item and name."""

    def segment_cols(self, table: str) -> list[str]:
        """The columns that lead a table."""
        return list(self.tables[table].schema.names[: len(self.record.get("segment_cols", ()))])

    def best(self, table: str, rows: int) -> pa.Table:
        """The first rows of a table by its declared order, whatever their segments."""
        large = self.tables[table]
        order = best_first(self.kind.table(table), large.schema, ties=self.segment_cols(table))
        return first(large.plain_batches(), large.schema, order, rows)


def no_rows(schema: pa.Schema) -> pa.RecordBatch:
    return pa.RecordBatch.from_pylist([], schema)


def _cast(schema: pa.Schema, batch: pa.RecordBatch) -> Any:
    return pa.Table.from_batches([batch]).cast(schema).to_batches()

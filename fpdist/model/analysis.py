"""Tables that answer a question about a model: evaluate, compare and related."""

import json
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.engine.dataset import Dataset
from fpdist.engine.folder import Folder
from fpdist.engine.parquet import Output
from fpdist.model.manifest import NAMES
from fpdist.model.reader import current
from fpdist.model.tables import Tables, reading
from fpdist.model.writer import write_tables
from fpdist.version import __version__

KINDS = ("evaluate", "compare", "related")


@dataclass(frozen=True)
class LargeTable:
    batches: Dataset[pa.RecordBatch]
    """Persisted."""
    schema: pa.Schema
    rows: int

    @classmethod
    def of(
        cls,
        batches: Dataset[pa.RecordBatch],
        schema: pa.Schema,
        figures: Callable[[pa.RecordBatch], list[int]] | None = None,
    ) -> tuple["LargeTable", list[int]]:
        """Compute the table now, and the sums of some `figures` over its batches."""

        def task(_: int, blocks: Iterator[pa.RecordBatch]) -> Generator[Any, None, Any]:
            sums = counted(pa.RecordBatch.from_pylist([], schema))
            for batch in filter(len, blocks):
                sums += counted(batch)
                yield batch
            return sums

        def counted(batch: pa.RecordBatch) -> Any:
            return np.array([len(batch), *(figures(batch) if figures else [])])

        persisted, tasks = batches.persist_with_summaries(task)
        rows, *sums = sum(tasks, counted(pa.RecordBatch.from_pylist([], schema))).tolist()
        return cls(persisted, schema, rows), sums

    def collect(self) -> pa.Table:
        return pa.concat_tables(
            [self.schema.empty_table(), *self.batches.map(self._plain).collect()]
        )

    def top(self, column: str, n: int) -> pa.Table:
        """The n rows with the largest absolute value in a column."""

        def best(tables: Iterator[pa.Table]) -> list[pa.Table]:
            kept = schema.empty_table()
            for table in tables:
                kept = pa.concat_tables([kept, table])
                kept = kept.take(pc.array_sort_indices(pc.abs(kept[column]), "descending")[:n])
            return [kept]

        schema = self.schema
        return best(iter(self.batches.map(self._plain).map_partitions(best).collect()))[0]

    @property
    def _plain(self) -> Callable[[pa.RecordBatch], pa.Table]:
        return partial(_as_table, self.schema)


def _as_table(schema: pa.Schema, batch: pa.RecordBatch) -> pa.Table:
    return pa.Table.from_batches([batch]).cast(schema)


@dataclass(frozen=True)
class Analysis:
    kind: str
    tables: dict[str, LargeTable]
    record: dict[str, Any]
    """Its figures, as they are stored in KIND.json."""
    names: pa.Table | None


def write_analysis(analysis: Analysis, folder: Folder) -> None:
    """Fill a folder that does not exist yet. KIND.json comes last, once the rows are read back."""
    large = [Output(name, table.schema, table.batches) for name, table in analysis.tables.items()]
    rows = {name: table.rows for name, table in analysis.tables.items()}
    record = analysis.record | {
        "tables": rows,
        "files": write_tables(folder, {NAMES: analysis.names}, large, expected=rows).checksums,
        "fpdist_version": __version__,
    }
    text = json.dumps(record, indent=2, ensure_ascii=False, default=str)
    folder.write_text(f"{analysis.kind}.json", text + "\n")


def read_analysis(folder: Folder) -> Analysis | None:
    for kind in KINDS:
        whole = current(folder, f"{kind}.json")
        if not (names := whole.list(f"{kind}.json")):
            continue
        with reading(folder.path, f"{kind}.json"):
            record = json.loads(b"".join(whole.read(name) or b"" for name in names))
            tables, large = Tables(whole, record["files"]), {}
            for name, rows in record["tables"].items():
                stored = tables.large(name, rows)
                schema = tables.schema(name)
                plain = stored.batches().flat_map(lambda b, s=schema: _as_table(s, b).to_batches())  # type: ignore[misc]
                large[name] = LargeTable(plain, schema, rows)
            return Analysis(kind, large, record, tables.small(NAMES))
    return None

"""A local result folder, read a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from fpdist.engine.folder import Folder
from fpdist.errors import UsageError
from fpdist.model.manifest import MANIFEST, Manifest, damaged, not_a_result

BATCH_ROWS = 65_536


class ResultFolder:
    def __init__(self, path: str) -> None:
        if "://" in path:
            raise UsageError(f"A report is made from a local folder. Copy {path} here first.")
        self.path = Path(path)
        if not (self.path / MANIFEST).is_file():
            raise not_a_result(path)
        self.manifest = Manifest.parse((self.path / MANIFEST).read_bytes(), path)
        self.segment_cols: list[str] = self.manifest.parameters.get("segment_cols", [])

    def has(self, table: str) -> bool:
        return (self.path / table).is_dir()

    def read(self, table: str) -> pa.Table:
        with self._reading(table):
            return pa.concat_tables(part.read() for part in self._parts(table))

    def batches(
        self, table: str, rows: int, columns: list[str] | None = None
    ) -> Iterator[pa.RecordBatch]:
        """All of a table that the manifest says has this many rows."""
        found = 0
        with self._reading(table):
            for part in self._parts(table):
                found += part.metadata.num_rows
                yield from part.iter_batches(BATCH_ROWS, columns=columns)
        if found != rows:
            raise damaged(str(self.path), f"{table} has {found:,} rows instead of {rows:,}")

    def take(self, table: str, rows: NDArray[np.int64]) -> pa.Table:
        """The rows at these ascending positions. Row groups with none of them are not read."""
        taken, start = [], 0

        def among_next(size: int) -> NDArray[np.int64]:
            return rows[np.searchsorted(rows, start) : np.searchsorted(rows, start + size)] - start

        with self._reading(table):
            for part in self._parts(table):
                for group in range(part.num_row_groups):
                    size = part.metadata.row_group(group).num_rows
                    if not len(among_next(size)):
                        start += size
                        continue
                    for batch in part.iter_batches(BATCH_ROWS, row_groups=[group]):
                        taken.append(batch.take(among_next(len(batch))))
                        start += len(batch)
            return pa.Table.from_batches(taken)

    def _parts(self, table: str) -> Iterator[pq.ParquetFile]:
        paths = [self.path / name for name in Folder(str(self.path)).list(table)]
        if not paths:
            raise damaged(str(self.path), f"{table} has no Parquet files")
        for path in paths:
            with pq.ParquetFile(path) as part:
                yield part

    @contextmanager
    def _reading(self, table: str) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError) as error:
            raise damaged(str(self.path), f"{table} cannot be read ({error})") from None

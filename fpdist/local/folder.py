"""A result folder on the local disk, through Arrow."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from fpdist.engine.files import LocalFiles
from fpdist.engine.threads import ThreadBlocks
from fpdist.store.parts import data_files


@dataclass(frozen=True)
class LocalFolder:
    path: str

    def contents(self, name: str) -> list[bytes]:
        return [Path(file).read_bytes() for file in self._files(name)]

    def rows(self, name: str) -> int | None:
        try:
            counts = [pq.read_metadata(file).num_rows for file in self._files(name)]
        except (pa.ArrowException, OSError):
            return None
        return sum(counts) if counts else None

    def batches(self, name: str, columns: dict[str, str]) -> ThreadBlocks:
        def read(file: pq.ParquetFile) -> list[pa.RecordBatch]:
            table = file.read(columns=list(columns)).select(list(columns))
            return list(table.rename_columns(list(columns.values())).to_batches())

        # Held in memory now, so that the result outlives a replacement of its folder.
        files = [pq.ParquetFile(pa.BufferReader(content)) for content in self.contents(name)]
        return ThreadBlocks([partial(read, file) for file in files])

    def _files(self, name: str) -> list[str]:
        return data_files(LocalFiles(), f"{self.path}/{name}")

"""A folder of tables, each a subfolder of Parquet files, as an engine reads and writes it."""

from collections.abc import Sequence
from copy import copy
from functools import partial, reduce

import pyarrow as pa

from fpdist.engine.dataset import Dataset
from fpdist.engine.files import Files, LocalFiles
from fpdist.engine.parquet import File, FileFacts, Output, Part, Receipt, inspect, parquet_files
from fpdist.engine.threads import ThreadDataset


class Folder:
    """On threads. `engine/spark/folder.py` has Spark's."""

    def __init__(self, path: str, files: Files | None = None) -> None:
        self.path, self.files = path, files or LocalFiles()

    def at(self, path: str) -> "Folder":
        """Another folder of the same engine."""
        other = copy(self)
        other.path = path
        return other

    def list(self, name: str) -> list[str]:
        """The file of that name, or those in that subfolder, without Hadoop's bookkeeping."""
        path = f"{self.path}/{name}"
        if not self.files.is_folder(self.path) or not self.files.exists(path):
            return []
        if not self.files.is_folder(path):
            return [name]
        return [f"{name}/{file}" for file in self.files.list(path) if file[0] not in "_."]

    def read(self, name: str) -> bytes | None:
        try:
            return self.files.read_bytes(f"{self.path}/{name}")
        except (FileNotFoundError, NotADirectoryError):
            return None

    def scan(self, names: Sequence[str]) -> Dataset[File]:
        """The files, read by the engine's tasks."""
        return ThreadDataset([partial(lambda n: [(n, self.read(n))], name) for name in names])

    def supported(self, kind: pa.DataType) -> pa.DataType:
        """The type in which this engine takes stored values of that one."""
        return kind

    def on_the_tasks_disk(self) -> "Folder | None":
        """This folder as the engine's tasks reach it, if they can write in it themselves."""
        return self

    def write_outputs(self, stem: str, outputs: Sequence[Output]) -> Sequence[Receipt]:
        """Compute and write large tables, in one job. Each task stores its own files."""

        def write(part: Part) -> Sequence[Receipt]:
            (name, content), receipt = part
            if content:
                self.files.write_bytes(f"{self.path}/{name}", content)
            return [receipt] if receipt else []

        # The union comes last: on Spark, whatever precedes it passes through the JVM.
        receipts = [output.parts(stem).flat_map(write) for output in outputs]
        return reduce(lambda some, more: some.union(more), receipts).collect()

    def read_back(self, names: Sequence[str]) -> Sequence[FileFacts]:
        """Of files that have just been written."""
        return self.scan(names).map(inspect).collect()

    def write_table(self, table: str, stem: str, rows: pa.Table) -> None:
        """An empty one gets a file too, for its columns."""
        empty = pa.RecordBatch.from_pylist([], rows.schema)
        for name, content in parquet_files(table, stem, rows.to_batches() or [empty]):
            self.files.write_bytes(f"{self.path}/{name}", content)

    def write_text(self, name: str, text: str, in_subfolder: bool = False) -> None:
        path = f"{self.path}/{name}"
        self.files.write_bytes(f"{path}/part-00000" if in_subfolder else path, text.encode())

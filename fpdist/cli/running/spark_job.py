"""The job on Spark, which adds Hadoop's file systems and the catalog."""

from functools import cached_property
from typing import cast

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from fpdist.cli.options.request import SPARK, Request
from fpdist.cli.running.job import Job
from fpdist.cli.running.session import Session
from fpdist.cli.terminal import Log
from fpdist.engine.dataset import Dataset
from fpdist.engine.folder import Folder
from fpdist.engine.spark import compat
from fpdist.engine.spark.dataset import SparkDataset
from fpdist.engine.spark.folder import spark_folder
from fpdist.engine.spark.hadoop import HadoopFiles
from fpdist.store.exports.catalog import CatalogTable
from fpdist.store.exports.table import Export
from fpdist.store.kinds import Table

_TEXT = pa.schema({"value": pa.string()})


class SparkJob(Job):
    engine = SPARK

    def __init__(self, request: Request, log: Log, session: Session) -> None:
        super().__init__(request, log)
        self._session = session

    @property
    def spark(self) -> SparkSession:
        """Waits until the JVM has started."""
        return self._session.spark

    @cached_property
    def files(self) -> HadoopFiles:
        return HadoopFiles(self.spark)

    @property
    def shares_kernels(self) -> bool:
        return compat.is_local(self.spark)

    def folder(self, path: str) -> Folder:
        return spark_folder(self.spark, path)

    def reaches(self, path: str) -> bool:
        return True

    def _check_catalog(self, table: Table) -> None:
        if self.request.export_table:
            columns = [*table.item_cols, *table.marker_cols]
            self._table(table).check(columns, self.request.overwrite)

    def export(self, staged: Folder, table: Export) -> None:
        super().export(staged, table)
        if self.request.export_table:
            target = self._table(table.declared)
            self.log.stage(f"export the table {target.name}")
            frame = _frame(table.in_any_order(), table.schema)
            self._after_the_swap.enter_context(target.staged(frame))
            self.written.append(f"the table {target.name}")

    def _table(self, table: Table) -> CatalogTable:
        assert self.request.kind is not None
        name = f"{self.request.export_table}_{self.request.kind.catalog_prefix}{table.name}"
        return CatalogTable(self.spark, name)

    def _write_file(
        self, folder: Folder, name: str, head: bytes, chunks: Dataset[pa.Array]
    ) -> None:
        if local := folder.on_the_tasks_disk():
            return super()._write_file(local, name, head, chunks)
        parts = f"{folder.path}/{name}-parts"
        frame = _frame(chunks.map(lambda chunk: pa.record_batch([chunk], schema=_TEXT)), _TEXT)
        frame.write.text(parts, compression="none")  # whatever the cluster's default is
        names = [part for part in self.files.list(parts) if part.startswith("part-")]
        names.sort(key=lambda part: int(part.split("-")[1]))
        self.files.concatenate(f"{folder.path}/{name}", head, (f"{parts}/{n}" for n in names))
        self.files.delete(parts)


def _frame(batches: Dataset[pa.RecordBatch], schema: pa.Schema) -> DataFrame:
    return cast(SparkDataset[pa.RecordBatch], batches).to_frame(compat.spark_schema(schema))

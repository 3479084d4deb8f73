"""What mining and recommending both do around their work: publish and export."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import chain

from pyspark.sql import DataFrame

from fpdist.cli import exports
from fpdist.cli.options import Request
from fpdist.cli.session import Session
from fpdist.cli.terminal import Log
from fpdist.engine.spark.folder import literal
from fpdist.engine.spark.hadoop import HadoopFiles
from fpdist.model.publish import publishing


class Job:
    def __init__(self, request: Request, session: Session, log: Log) -> None:
        self.request, self.log = request, log
        self.spark = session.spark
        self.files = HadoopFiles(self.spark)

    def publishing(
        self, read: Sequence[str], manifest: str, *also: str
    ) -> AbstractContextManager[str]:
        """Stage the output, which must hold neither what is `read` nor the paths in `also`."""
        request = self.request
        named = filter(None, [request.source.path, request.source.item_names, *also])
        return publishing(
            self.files,
            request.output,
            overwrite=request.overwrite,
            protect=chain(named, {file.rpartition("/")[0] for file in read}),
            manifest=manifest,
        )

    def read(self, folder: str) -> DataFrame:
        return self.spark.read.parquet(literal(folder))

    def export_files(self, frame: DataFrame, stem: str, rows: int) -> None:
        for kind in dict.fromkeys(self.request.export):
            name = f"{stem.rpartition('/')[2]}.{kind}"
            self.log.stage(f"export {name}")
            exports.export_file(frame, self.files, f"{stem}.{kind}")
            if kind == "csv" and rows > exports.SPREADSHEET_ROWS:
                self.log.warn(f"{name} has {rows:,} rows, more than a spreadsheet will show.")

    def check_table(self, table: str, columns: list[str]) -> None:
        if prefix := self.request.export_table:
            exports.check_table(self.spark, f"{prefix}_{table}", columns, self.request.overwrite)

    def export_table(self, frame: DataFrame, table: str) -> str:
        name = f"{self.request.export_table}_{table}"
        self.log.stage(f"export the table {name}")
        frame.write.saveAsTable(name, mode="overwrite" if self.request.overwrite else "error")
        return f"the table {name}"

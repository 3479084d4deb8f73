"""What every command does around its work: read, publish and export. This job runs in process."""

import json
import secrets
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from fpdist.cli.engine import is_uri
from fpdist.cli.exports.table import SPREADSHEET_ROWS, Export, chunks_of, write_local_file
from fpdist.cli.exports.text import FORMATS
from fpdist.cli.options import LOCAL, Request
from fpdist.cli.terminal import Log
from fpdist.engine.dataset import Dataset
from fpdist.engine.files import Files, LocalFiles
from fpdist.engine.folder import Folder
from fpdist.inputs import reader
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.secrets import redact
from fpdist.model.manifest import METADATA, not_a_result
from fpdist.model.model import Model
from fpdist.model.publish import Destination, published, publishing
from fpdist.model.reader import read_manifest, read_model
from fpdist.model.writer import checked_files
from fpdist.report.destination import check_destination
from fpdist.settings import Settings
from fpdist.version import __version__

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


class Job:
    engine = LOCAL

    def __init__(self, request: Request, log: Log) -> None:
        self.request, self.log = request, log
        self.written = [request.output] if request.output else []
        self._after_the_swap = ExitStack()

    @property
    def spark(self) -> "SparkSession | None":
        return None

    @property
    def files(self) -> Files:
        return LocalFiles()

    @property
    def shares_kernels(self) -> bool:
        """Whether the tasks run on this machine, and so can use the kernels compiled here."""
        return True

    def folder(self, path: str) -> Folder:
        return Folder(path)

    def open_result(self) -> Model:
        self.log.stage("open the result")
        return read_model(self.folder(published(self.files, self.request.result)))

    def reaches(self, path: str) -> bool:
        return not is_uri(path)

    def check_first_rows(self, settings: Settings | None) -> None:
        """Refuse what the start of local files shows. Without settings, the result's apply."""
        request, segment_cols = self.request, settings.segment_cols if settings else ()
        if request.result and self.reaches(request.result):
            folder = self.folder(published(self.files, request.result))
            if run := read_manifest(folder):
                segment_cols = run.settings.segment_cols
            elif not folder.list(METADATA):  # MLlib's model has no more than that
                raise not_a_result(request.result)
        weight_col = settings.weight_col if settings else None
        for source in request.sources:
            reader.check(source, request.layout, segment_cols=segment_cols, weight_col=weight_col)

    def check_destinations(self) -> None:
        """Refuse, before any work is done, a folder or a page that may not be replaced."""
        request = self.request
        if request.output and self.reaches(request.output):
            Destination(self.files, request.output, request.overwrite, request.record).check()
        if request.report and self.reaches(request.report):
            check_destination(self.files, request.report, request.input_paths)

    def check_table(self, table: str, columns: Iterable[str]) -> None:
        """Refuse a catalog table that may not be replaced."""

    def read(self, **options: Any) -> list[Baskets]:
        self.check_destinations()
        self.log.stage("open the input")
        sources, layout = self.request.sources, self.request.layout
        return [reader.read_baskets(each, layout, spark=self.spark, **options) for each in sources]

    @contextmanager
    def publishing(self, read: Sequence[Baskets] = ()) -> Iterator[Folder]:
        """The folder that becomes the output, if the body succeeds."""
        request = self.request
        # The folders tell where a glob or a table really is.
        folders = {file.rpartition("/")[0] for baskets in read for file in baskets.files}
        with (
            self._after_the_swap,
            publishing(
                self.files,
                request.output,
                overwrite=request.overwrite,
                protect=[*request.input_paths, *folders],
                manifest=request.record,
            ) as staged,
        ):
            yield self.folder(staged)

    def write_table(
        self,
        staged: Folder,
        table: str,
        batches: Dataset[pa.RecordBatch],
        empty: pa.RecordBatch,
        count: Callable[[pa.RecordBatch], Counter[str]],
    ) -> Counter[str]:
        """Write Parquet, check it, and give the sum of what `count` finds in the batches."""
        local, stem = staged.on_the_tasks_disk(), secrets.token_hex(8)

        def counted(
            _: int, some: Iterator[pa.RecordBatch]
        ) -> Generator[pa.RecordBatch, None, Counter[str]]:
            total = Counter[str]()
            for batch in filter(len, some):
                total.update(count(batch), rows=len(batch))
                yield batch
            return total

        def write(task: int, some: Iterator[pa.RecordBatch]) -> list[Counter[str]]:
            totals = []

            def passed_on() -> Iterator[pa.RecordBatch]:
                totals.append((yield from counted(task, some)))

            assert local is not None
            local.write_batches(table, f"{task:05}-{stem}", passed_on())
            return totals

        if local:
            total = sum(batches.map_partitions_with_index(write).collect(), Counter())
        else:
            kept, totals = batches.persist_with_summaries(counted)
            if total := sum(totals, Counter()):
                staged.write_dataset(table, kept, empty.schema)
        if not total:
            staged.write_table(table, stem, pa.table(empty))
        checked_files(local or staged, {table: total["rows"]})
        return total

    def write_record(self, staged: Folder, figures: dict[str, Any]) -> None:
        """The file that says what a folder made from a result is."""
        record = figures | {
            "result": redact(self.request.result),
            "engine": self.engine,
            "fpdist_version": __version__,
        }
        staged.write_text(
            self.request.record, json.dumps(record, indent=2, ensure_ascii=False) + "\n"
        )

    def export(self, staged: Folder, table: Export) -> None:
        for kind in dict.fromkeys(self.request.export):
            name = f"{table.name}.{kind}"
            self.log.stage(f"export {name}")
            scratch = f"{staged.path}/{name}-scratch"
            chunks = chunks_of(table.in_order(scratch), kind)
            self._write_file(staged, name, FORMATS[kind].head(table.schema.names), chunks)
            self.files.delete(scratch)
            if kind == "csv" and (rows := table.exported_rows) > SPREADSHEET_ROWS:
                self.log.warn(f"{name} has {rows:,} rows, more than a spreadsheet will show.")

    def _write_file(
        self, folder: Folder, name: str, head: bytes, chunks: Dataset[pa.Array]
    ) -> None:
        write_local_file(f"{folder.path}/{name}", head, chunks)

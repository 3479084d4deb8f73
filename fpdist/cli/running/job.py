"""What every command does around its work: read, publish and export. This job runs in process."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from fpdist.cli.options.request import LOCAL, Request
from fpdist.cli.terminal import Log
from fpdist.engine.dataset import Dataset
from fpdist.engine.files import Files, LocalFiles
from fpdist.engine.folder import Folder
from fpdist.engine.uris import scheme_of
from fpdist.inputs import pipeline
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.cleaning import Cleaning
from fpdist.inputs.engines import needs_spark
from fpdist.inputs.secrets import redact
from fpdist.model.item_table import ItemTable
from fpdist.model.loading import read_model
from fpdist.model.manifest import Manifest
from fpdist.model.model import Model
from fpdist.present.report.destination import check_destination
from fpdist.settings import Settings
from fpdist.store.exports.table import SPREADSHEET_ROWS, Export, chunks_of, write_local_file
from fpdist.store.exports.text import FORMATS
from fpdist.store.findings import Findings
from fpdist.store.kinds import METADATA, Table
from fpdist.store.manifest import current, not_a_result
from fpdist.store.publish import Destination, publishing
from fpdist.store.write import write_findings

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from fpdist.present.report.page import Page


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

    def compile_meanwhile(self, warm: Callable[[], object]) -> Callable[[str], None]:
        """Have `warm` load or compile the kernels. Returns what to call as each stage begins."""
        kernels = ThreadPoolExecutor(1).submit(warm)

        def on_stage(name: str) -> None:
            # Workers on this machine share the compiled kernels, and would each compile them again.
            if name != "count" and self.shares_kernels and wait([kernels], timeout=1).not_done:
                self.log.stage("compile the kernels, which later runs will reuse")
                kernels.result()
            self.log.stage(name)

        return on_stage

    def open_result(self) -> Model:
        self.log.stage("open the result")
        return read_model(self.folder(self.request.result))

    def reaches(self, path: str) -> bool:
        return not scheme_of(path)

    def check_first_rows(self, settings: Settings | None) -> None:
        """Refuse what the start of local files shows. Without settings, the result's apply."""
        request, like = self.request, None
        if request.kind and request.result and self.reaches(request.result):
            folder = current(self.folder(request.result))
            if run := Manifest.read(folder):
                settings, like = run.settings, run.input
            elif not folder.list(METADATA):  # MLlib's model has no more than that
                raise not_a_result(request.result)
        if not settings:
            return
        for recipe in request.recipes(settings):
            pipeline.check(recipe, like)
        if (table := request.item_table) and not needs_spark(table):
            item_col = request.source.item_col
            ItemTable.of(pipeline.read_table(table), settings, pa.string(), Cleaning(), item_col)

    def check_destinations(self, without: Collection[str] = ()) -> None:
        """Refuse, before any work is done, a folder, a table or a page that may not be replaced.

        The run will write each table of its kind, but for those that it goes `without`.
        """
        request = self.request
        for table in request.kind.tables if request.kind else ():
            if table.name not in without:
                self._check_catalog(table)
        if request.kind and request.output and self.reaches(request.output):
            destination = Destination(self.files, request.output, request.overwrite, request.kind)
            destination.undo_interrupted_swap()
            destination.check()
        if request.report and self.reaches(request.report):
            check_destination(self.files, request.report, request.input_paths)

    def read(
        self, settings: Settings, like: Mapping[str, Any] | None = None, keep_key: bool = False
    ) -> list[Baskets]:
        """Each input, read `like` a result's or else like the first."""
        request, read = self.request, []
        self.log.stage("open the input")
        for recipe in request.recipes(settings):
            baskets = pipeline.read_baskets(recipe, like, self.spark, keep_key)
            like = like or baskets.description
            read.append(replace(baskets, description=baskets.description | {"engine": self.engine}))
        return read

    def read_item_table(self) -> pa.Table | None:
        source = self.request.item_table
        return pipeline.read_table(source, self.spark) if source else None

    def deliver(self, findings: Findings, read: Sequence[Baskets] = ()) -> None:
        """Write all that was asked for: the folder, its exports and the report.

        `read` is the input, which the folder must not replace.
        """
        request = self.request
        origin = {"result": redact(request.result)} if request.result else {}
        findings = replace(findings, record=findings.record | origin | {"engine": self.engine})
        if request.output:
            with self.publishing(read) as staged:
                self.log.stage("write")
                write_findings(findings, staged)
                for name in findings.tables:
                    self.export(staged, Export.of(findings, name))
        if request.report:
            from fpdist.present.report.page import page_of_findings  # slow to import

            self.log.stage("write the report")
            self.write_report(page_of_findings(findings))
        self.log.done()

    def write_report(self, page: "Page") -> None:
        assert self.request.report is not None
        page.write(self.request.report, self.files)
        self.written.append(self.request.report)

    @contextmanager
    def publishing(self, read: Sequence[Baskets] = ()) -> Iterator[Folder]:
        """The folder that becomes the output, if the body succeeds."""
        request = self.request
        assert request.kind is not None
        # The folders tell where a glob or a table really is.
        folders = {file.rpartition("/")[0] for baskets in read for file in baskets.files}
        with (
            self._after_the_swap,
            publishing(
                self.files,
                request.output,
                overwrite=request.overwrite,
                protect=[*request.input_paths, *folders],
                kind=request.kind,
            ) as staged,
        ):
            yield self.folder(staged)

    def export(self, staged: Folder, table: Export) -> None:
        """Write the table in each format that was asked for."""
        for format in dict.fromkeys(self.request.export):
            name = f"{table.declared.name}.{format}"
            self.log.stage(f"export {name}")
            scratch = f"{staged.path}/{name}-scratch"
            chunks = chunks_of(table.in_order(scratch), format)
            self._write_file(staged, name, FORMATS[format].head(table.schema.names), chunks)
            self.files.delete(scratch)
            if format == "csv" and table.rows > SPREADSHEET_ROWS:
                self.log.warn(f"{name} has {table.rows:,} rows, more than a spreadsheet will show.")

    def _check_catalog(self, table: Table) -> None:
        """Only Spark has one."""

    def _write_file(
        self, folder: Folder, name: str, head: bytes, chunks: Dataset[pa.Array]
    ) -> None:
        write_local_file(f"{folder.path}/{name}", head, chunks)

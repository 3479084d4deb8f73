"""What every command does around its work: read, publish and export. This job runs in process."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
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
from fpdist.inputs.items import Cleaning
from fpdist.model.item_table import ItemTable
from fpdist.model.manifest import METADATA, not_a_result
from fpdist.model.model import Model
from fpdist.model.publish import Destination, published, publishing
from fpdist.model.reader import read_manifest, read_model
from fpdist.report.destination import check_destination
from fpdist.settings import Settings

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from fpdist.report.page import Page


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
        return read_model(self.folder(self.request.result))

    def reaches(self, path: str) -> bool:
        return not is_uri(path)

    def check_first_rows(self, settings: Settings | None) -> None:
        """Refuse what the start of local files shows. Without settings, the result's apply."""
        request, like = self.request, None
        if request.record and request.result and self.reaches(request.result):
            folder = self.folder(published(self.files, request.result))
            if run := read_manifest(folder):
                settings, like = run.settings, run.input
            elif not folder.list(METADATA):  # MLlib's model has no more than that
                raise not_a_result(request.result)
        if not settings:
            return
        for source in request.sources:
            reader.check(source, request.parts(settings), like)
        if (table := request.item_table) and not reader.needs_spark(table):
            item_col = request.layout.item_col
            ItemTable.of(reader.read_table(table), settings, pa.string(), Cleaning(), item_col)

    def check_destinations(self) -> None:
        """Refuse, before any work is done, a folder or a page that may not be replaced."""
        request = self.request
        if request.output and self.reaches(request.output):
            destination = Destination(self.files, request.output, request.overwrite, request.record)
            destination.undo_interrupted_swap()
            destination.check()
        if request.report and self.reaches(request.report):
            check_destination(self.files, request.report, request.input_paths)

    def check_table(self, table: str, columns: Iterable[str]) -> None:
        """Refuse a catalog table that may not be replaced."""

    def read(
        self, settings: Settings, like: Mapping[str, Any] | None = None, keep_key: bool = False
    ) -> list[Baskets]:
        """Each input, read `like` a result's or else like the first."""
        request, read = self.request, []
        self.log.stage("open the input")
        for source in request.sources:
            baskets = reader.read_baskets(
                source, request.parts(settings, keep_key), like, self.spark
            )
            like = like or baskets.description
            read.append(replace(baskets, description=baskets.description | {"engine": self.engine}))
        return read

    def read_item_table(self) -> pa.Table | None:
        source = self.request.item_table
        return reader.read_table(source, self.spark) if source else None

    def write_report(self, page: "Page") -> None:
        assert self.request.report is not None
        page.write(self.request.report, self.files)
        self.written.append(self.request.report)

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

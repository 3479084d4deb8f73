"""What the two kinds of delimited text have in common: columns, and a basket a line."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import pyarrow as pa

from fpdist.engine.dataset import Dataset
from fpdist.inputs.sources.file_table import FileTable
from fpdist.inputs.sources.listing import Partitions
from fpdist.inputs.sources.merging import MergedColumns
from fpdist.inputs.sources.storage import Piece
from fpdist.inputs.sources.table import PerFile
from fpdist.inputs.sources.text.delimited import Body, Delimited
from fpdist.inputs.sources.text.error_cells import refuse_error_cells

Parse: TypeAlias = Callable[[Body, Iterable[bytes], str], Iterator[pa.Table]]
"""From chunks of a file's body, and its name, to the cells that were asked for."""


def merged_headers(text: Delimited) -> MergedColumns:
    examples = {form: file for file, form in reversed(text.other_forms.items())}
    others = {file: form.names for form, file in reversed(examples.items())}
    return MergedColumns({text.head.file: text.form.names, **others})


class TextTable(FileTable):
    is_text = True

    def __init__(self, text: Delimited, own: Sequence[str], merged: MergedColumns) -> None:
        super().__init__(text.listing, text.format, own, merged)
        self.details = {**self.details, **text.details}
        self._text = text
        self._samples: dict[frozenset[str], pa.Table] = {}

    @abstractmethod
    def _parser(self, columns: Collection[str], coded: Collection[str]) -> Parse: ...

    def sample(self, columns: Collection[str]) -> pa.Table:
        text, key = self._text, frozenset(columns)
        if key not in self._samples:
            reader = self._reader(text.body_of_first_rows, key, (), None)
            self._samples[key] = pa.concat_tables(
                reader.blocks([text.first_chunk()], text.head.file)
            )
        return self._samples[key]

    def scan(
        self, columns: Collection[str], coded: Collection[str] = (), per_file: PerFile | None = None
    ) -> Dataset[pa.Table]:
        body = self._text.body
        reader = self._reader(body, columns, coded, per_file)
        return self._listing.scan(reader, body.is_whole or per_file is not None)

    def height(self) -> float:
        return self._text.height()

    def _reader(
        self, body: Body, columns: Collection[str], coded: Collection[str], per_file: PerFile | None
    ) -> "_Reader":
        return _Reader(body, self._parser(columns, coded), self._partitions.only(columns), per_file)


@dataclass(frozen=True)
class _Reader:
    body: Body
    parse: Parse
    partitions: Partitions
    per_file: PerFile | None

    def __call__(self, piece: Piece) -> Iterable[pa.Table]:
        blocks = self.blocks(self.body.chunks(piece), piece.file)
        return blocks if self.per_file is None else self.per_file(blocks)

    def blocks(self, chunks: Iterable[bytes], file: str) -> Iterator[pa.Table]:
        decoder = self.body.decoder
        for block in self.parse(self.body, chunks, file):
            if decoder.is_workbook:
                refuse_error_cells(block, file, decoder.recipe.missing)
            yield self.partitions.added_to(block, file)

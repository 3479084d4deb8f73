"""JSON: an object or a list of items on each line, or one list of those.

A first pass over all of it gives the fields and their types.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json

from fpdist.columns import ITEMS
from fpdist.engine.dataset import Dataset
from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.column_names import fold
from fpdist.inputs.formats import JSON
from fpdist.inputs.recipe import Recipe
from fpdist.inputs.sources.file_table import FileTable
from fpdist.inputs.sources.listing import Listing, Partitions
from fpdist.inputs.sources.storage import Piece
from fpdist.inputs.sources.table import SAMPLE_ROWS, PerFile
from fpdist.inputs.sources.text import json_types
from fpdist.inputs.sources.text.lines import Decoder, split_lines

Record = dict[str, Any]


class JsonTable(FileTable):
    is_text = True

    def __init__(self, listing: Listing, recipe: Recipe) -> None:
        self._decoder = decoder = Decoder.of(recipe, JSON)
        for self._file in listing.paths:
            head = decoder.head(listing.storage, self._file)
            if lines := list(filter(str.strip, head.lines[decoder.skip_rows :])):
                break
        starts_list = re.match(r"\s*\[\s*[\[{]", "".join(lines[:2]))
        self._is_document = recipe.is_set("multiLine") or bool(starts_list)
        self._is_whole = self._is_document or not decoder.is_splittable

        found = listing.survey(partial(_survey, decoder, self._is_document), self._is_whole)
        self._height = sum(rows for _, rows in found)
        self._spellings, self._types = _columns([fields for fields, _ in found])
        if not self._types:
            raise DataError(f"{recipe.path} is empty: it has no JSON object with a field.")
        super().__init__(listing, JSON, list(self._types))
        self.arrays = [name for name, kind in self._types.items() if cells.is_list(kind)]
        if self._is_document:
            whole = Piece(self._file, True, [listing.storage.start(self._file, None)])
            self._first = _document(decoder, whole)[:SAMPLE_ROWS]
        else:
            self._first = _records(lines[:SAMPLE_ROWS], self._file)

    def sample(self, columns: Collection[str]) -> pa.Table:
        reader = self._reader(columns, None)
        return reader.as_block(_table(self._first, reader.schema), self._file)

    def scan(
        self, columns: Collection[str], coded: Collection[str] = (), per_file: PerFile | None = None
    ) -> Dataset[pa.Table]:
        reader = self._reader(columns, per_file)
        return self._listing.scan(reader, self._is_whole or per_file is not None)

    def height(self) -> float:
        return self._height

    def _reader(self, columns: Collection[str], per_file: PerFile | None) -> "_Reader":
        names = [name for name in self._types if name in columns] or list(self._types)[:1]
        spellings = {name: self._spellings[name] for name in names}
        schema = pa.schema((one, self._types[name]) for name in names for one in spellings[name])
        partitions = self._partitions.only(columns)
        return _Reader(self._decoder, self._is_document, schema, spellings, partitions, per_file)


@dataclass(frozen=True)
class _Reader:
    decoder: Decoder
    is_document: bool
    schema: pa.Schema
    spellings: Mapping[str, Sequence[str]]
    """The fields of the schema that make each column."""
    partitions: Partitions
    per_file: PerFile | None

    def __call__(self, piece: Piece) -> Iterable[pa.Table]:
        fields: Iterable[pa.Table]
        if self.is_document:
            fields = [_table(_document(self.decoder, piece), self.schema)]
        else:
            fields = (self._of_lines(chunk, piece.file) for chunk in self.decoder.chunks(piece))
        blocks = (self.as_block(each, piece.file) for each in fields)
        return blocks if self.per_file is None else self.per_file(blocks)

    def as_block(self, fields: pa.Table, file: str) -> pa.Table:
        columns = {
            name: reduce(pc.coalesce, (fields[spelling] for spelling in spellings))
            for name, spellings in self.spellings.items()
        }
        return self.partitions.added_to(pa.table(columns), file)

    def _of_lines(self, chunk: bytes, file: str) -> pa.Table:
        """Python reads what Arrow does not, such as a number among texts, and explains errors."""
        with suppress(pa.ArrowInvalid):
            return _by_arrow(chunk, self.schema)
        return _table(_records_in(chunk, file), self.schema)


def _survey(decoder: Decoder, is_document: bool, piece: Piece) -> Iterator[tuple[pa.DataType, int]]:
    """For each part of a piece, its fields as a struct, and its number of rows."""
    if is_document:
        records = _document(decoder, piece)
        yield json_types.of_values(records), len(records)
        return
    for chunk in decoder.chunks(piece):
        try:
            table = _by_arrow(chunk, None)
            kinds = [json_types.of_array(cells.whole(column)) for column in table.columns]
            yield pa.struct(sorted(zip(table.column_names, kinds, strict=True))), len(table)
        except (pa.ArrowInvalid, json_types.Inexact):
            records = _records_in(chunk, piece.file)
            yield json_types.of_values(records), len(records)


def _columns(
    parts: Sequence[pa.DataType],
) -> tuple[dict[str, list[str]], dict[str, pa.DataType]]:
    """The spellings and the type of each column. As in other files, letter case is free."""
    fields = reduce(json_types.widest, parts, pa.null())
    alike = defaultdict(list)
    for field in [] if fields == pa.null() else fields:
        alike[fold(field.name)].append(field)
    spellings, types = {}, {}
    for same in alike.values():
        spellings[same[0].name] = [field.name for field in same]
        kind = reduce(json_types.widest, (field.type for field in same))
        types[same[0].name] = json_types.settled(kind)
    return spellings, types


def _by_arrow(chunk: bytes, schema: pa.Schema | None) -> pa.Table:
    return pyarrow.json.read_json(
        pa.BufferReader(chunk),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(chunk)),
        pyarrow.json.ParseOptions(schema, None, "infer" if schema is None else "ignore"),
    )


def _records_in(chunk: bytes, file: str) -> list[Record]:
    return _records(filter(str.strip, split_lines(chunk).to_pylist()), file)


def _records(lines: Iterable[str], file: str) -> list[Record]:
    records = []
    for line in lines:
        try:
            records.append(_record(json.loads(line)))
        except ValueError as error:
            if str(error).startswith("Extra data") and re.search(r"\}\s*\{", line):
                cause = f"has more than one JSON object: {line[:300]}"
            else:
                cause = (
                    f"is not a JSON object: {line[:300]}\nThere must be one on each line. For a "
                    "file that is one JSON document, set the `option` multiLine=true."
                )
            raise DataError(f"A line of {file} {cause}") from None
    return records


def _document(decoder: Decoder, piece: Piece) -> list[Record]:
    try:
        value = json.loads(b"".join(decoder.chunks(piece)).strip() or "[]")
        return list(map(_record, value if isinstance(value, list) else [value]))
    except DataError:
        raise
    except ValueError as error:
        raise DataError(f"{piece.file} is not one JSON list of objects: {error}") from None


def _record(value: Any) -> Record:
    if not isinstance(value, dict | list):
        raise ValueError(f"it holds {value!r:.100}")
    return value if isinstance(value, dict) else {ITEMS: value}


def _table(records: list[Record], schema: pa.Schema) -> pa.Table:
    columns = [[_typed(record.get(f.name), f.type) for record in records] for f in schema]
    return pa.table(columns, schema=schema)


def _typed(value: Any, kind: pa.DataType) -> Any:
    if value is None or isinstance(value, str):
        return value
    if kind == pa.string():
        return json.dumps(value, ensure_ascii=False)
    if pa.types.is_list(kind):
        return [_typed(each, kind.value_type) for each in value]
    if pa.types.is_struct(kind):
        return {field.name: _typed(value.get(field.name), field.type) for field in kind}
    return float(value) if kind == pa.float64() else value

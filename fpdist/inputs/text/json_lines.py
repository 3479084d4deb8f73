"""JSON: an object or a list of items on each line, or one list of those."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.json

from fpdist.columns import ITEMS
from fpdist.engine.dataset import Dataset
from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.files import Listing, Piece, chosen_folders, with_folders
from fpdist.inputs.formats import JSON
from fpdist.inputs.layout import Parts, Roles
from fpdist.inputs.table import SAMPLE_ROWS, Table
from fpdist.inputs.text.lines import Decoder, split_lines

Record = dict[str, Any]

_TYPED_BY = 1 << 20  # the first bytes, whose values give the fields their types
_SCALARS = {bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


class JsonTable(Table):
    is_text = True

    def __init__(self, listing: Listing) -> None:
        source = listing.source
        self._listing, self._decoder = listing, Decoder.of(source, JSON)
        self.files, self.details = listing.paths, {"format": JSON}
        for self._file in listing.paths:
            head = self._decoder.head(listing, self._file, _TYPED_BY)
            if lines := list(filter(str.strip, head.lines[source.skip_rows :])):
                break
        starts_list = re.match(r"\s*\[\s*[\[{]", "".join(lines[:2]))
        self._is_document = source.is_set("multiLine") or bool(starts_list)
        if self._is_document:
            whole = Piece(self._file, True, [listing.start(self._file, None)])
            self._first = _document(self._decoder, whole)
        else:
            self._first = _records(lines, self._file)
        if not any(self._first):
            raise DataError(f"{source.path} is empty: it has no JSON object with a field.")
        self._types = {field.name: field.type for field in _type_of(self._first)}
        self._row_bytes = sum(map(len, lines)) / len(self._first)
        self.names = list(dict.fromkeys([*self._types, *listing.folders]))
        self.arrays = [name for name, kind in self._types.items() if cells.is_list(kind)]

    def roles(self, parts: Parts) -> Roles:
        roles = super().roles(parts)
        keeps_type = {*roles.items, *roles.key, *roles.segments, roles.weight}
        for name, kind in self._types.items():  # a price may have no fraction in the first rows
            is_whole = kind == pa.int64() and name not in keeps_type
            if is_whole and all(abs(record.get(name) or 0) < 1 << 40 for record in self._first):
                self._types[name] = pa.float64()
        return roles

    def sample(self, columns: Collection[str]) -> pa.Table:
        table = _table(self._first[:SAMPLE_ROWS], self._schema(columns), self._file)
        return with_folders(table, len(table), self._file, self._folders(columns))

    def scan(self, columns: Collection[str], coded: Collection[str] = ()) -> Dataset[pa.Table]:
        schema, folders = self._schema(columns), self._folders(columns)
        read = partial(_read, self._decoder, self._is_document, schema, folders)
        return self._listing.scan(read, self._is_document or not self._decoder.is_splittable)

    def height(self) -> float:
        return self._listing.size() / self._row_bytes

    def _schema(self, columns: Collection[str]) -> pa.Schema:
        fields = list(self._types.items())
        return pa.schema([field for field in fields if field[0] in columns] or fields[:1])

    def _folders(self, columns: Collection[str]) -> dict[str, pa.DataType]:
        return chosen_folders(self._listing, columns, list(self._types))


def _read(
    decoder: Decoder,
    is_document: bool,
    schema: pa.Schema,
    folders: Mapping[str, pa.DataType],
    piece: Piece,
) -> Iterator[pa.Table]:
    tables: Iterable[pa.Table]
    if is_document:
        tables = [_table(_document(decoder, piece), schema, piece.file)]
    else:
        tables = (_lines(chunk, schema, piece.file) for chunk in decoder.chunks(piece))
    return (with_folders(table, len(table), piece.file, folders) for table in tables)


def _lines(chunk: bytes, schema: pa.Schema, file: str) -> pa.Table:
    """Python reads what Arrow does not, such as a number among texts, and explains errors."""
    with suppress(pa.ArrowInvalid):
        return pyarrow.json.read_json(
            pa.BufferReader(chunk),
            pyarrow.json.ReadOptions(use_threads=False, block_size=len(chunk)),
            pyarrow.json.ParseOptions(schema, unexpected_field_behavior="ignore"),
        )
    return _table(_records(filter(str.strip, split_lines(chunk).to_pylist()), file), schema, file)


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


def _type_of(values: Iterable[Any]) -> pa.DataType:
    """The type that holds all these values: text, if no other does."""
    values = [value for value in values if value is not None]
    kinds = set(map(type, values))
    if kinds == {dict}:
        names = sorted(set(chain.from_iterable(values)))
        return pa.struct([(name, _type_of(v.get(name) for v in values)) for name in names])
    if kinds == {list}:
        return pa.list_(_type_of(chain.from_iterable(values)))
    if kinds == {int, float}:
        return pa.float64()
    if len(kinds) != 1 or (kinds == {int} and max(map(abs, values)) >> 63):
        return pa.string()
    return _SCALARS.get(kinds.pop(), pa.string())


def _table(records: list[Record], schema: pa.Schema, file: str) -> pa.Table:
    def typed(value: Any, kind: pa.DataType, name: str) -> Any:
        if value is None or (kind == pa.string() and isinstance(value, str)):
            return value
        if kind == pa.string():
            return json.dumps(value, ensure_ascii=False)
        if pa.types.is_list(kind) and isinstance(value, list):
            return [typed(each, kind.value_type, name) for each in value]
        if pa.types.is_struct(kind) and isinstance(value, dict):
            return {field.name: typed(value.get(field.name), field.type, name) for field in kind}
        if kind == pa.float64() and type(value) is int:
            return float(value)
        if _type_of([value]) == kind:
            return value
        raise DataError(
            f"The field {name!r} holds {json.dumps(value)[:200]} in {file}, but its first values "
            f"have the type {kind}. Write them all in one way, such as in quotes."
        )

    columns = [[typed(record.get(f.name), f.type, f.name) for record in records] for f in schema]
    return pa.table(columns, schema=schema)

"""Numbering, hashing and summing by Arrow values of any type. A null is a value like any other."""

from collections.abc import Iterable
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.itemsets import ItemsetArray
from fpdist.columns import FREQ
from fpdist.errors import DataError
from fpdist.kernels.itemsets import Array

NO_COLUMNS = pa.table({})
UNSUMMED_ROWS = 1 << 19  # so many may wait in `Sums`, since summing seldom is cheaper


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_number(kind: pa.DataType) -> bool:
    return any(
        is_(kind) for is_ in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    )


def whole(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """As one array. Chunks are joined, but a single one is not copied."""
    if not isinstance(values, pa.ChunkedArray):
        return values
    if values.num_chunks > 1:
        return values.combine_chunks()
    return values.chunk(0) if values.num_chunks else pa.nulls(0, values.type)


def as_indices(values: pa.Array | pa.ChunkedArray) -> Array:
    """Arrow's indices as a NumPy array, with -1 for null."""
    values = whole(values)
    return np.asarray(values.fill_null(-1) if values.null_count else values)


def split_dictionary(values: pa.Array | pa.ChunkedArray) -> tuple[Array, pa.Array]:
    """Dictionary-encoded values as places, -1 for null, in one array that may have repeats."""
    chunks = values.chunks if isinstance(values, pa.ChunkedArray) else [values]
    places, parts, start = [np.zeros(0, np.int32)], [pa.array([], values.type.value_type)], 0
    for chunk in chunks:
        if not chunk.dictionary.equals(parts[-1]):
            start += len(parts[-1])
            parts.append(chunk.dictionary)
        own = as_indices(chunk.indices.cast(pa.int32()))
        places.append(np.where(own < 0, -1, own + start) if start else own)
    return np.concatenate(places), pa.concat_arrays(parts)


def check_comparable(what: str, given: pa.DataType, wanted: pa.DataType) -> None:
    """Refuse values that could never equal a model's. Numbers match numbers of any type."""
    families = (is_number, is_text, pa.types.is_timestamp, pa.types.is_duration, pa.types.is_struct)
    alike = any(family(given) and family(wanted) for family in families)
    if not (alike or given == wanted or pa.types.is_null(given)):
        raise DataError(
            f"{what} have the type {given}, which cannot match the model's {wanted}. Convert them "
            "to that type."
        )


def comparable(values: pa.Array, kind: pa.DataType) -> tuple[pa.Array, Array]:
    """Values in another type, and which of them it holds exactly."""
    if values.type == kind or pa.types.is_null(values.type):
        return values.cast(kind), np.ones(len(values), bool)
    converted = values.cast(kind, safe=False)
    if pa.types.is_struct(kind):
        fields = zip(_fields(values).columns, _fields(converted).schema.types, strict=True)
        return converted, np.all([comparable(whole(f), own)[1] for f, own in fields], axis=0)
    exact = pc.equal(converted.cast(values.type, safe=False), values).fill_null(True)
    return converted, np.asarray(exact)


def dictionary_encode(values: pa.Array | pa.ChunkedArray) -> tuple[Array, pa.Array]:
    """A number for each value, -1 for a null, and the distinct values by their number."""
    if not pa.types.is_struct(values.type):
        encoded = whole(values.dictionary_encode())
        return as_indices(encoded.indices), encoded.dictionary
    valid, present = np.asarray(values.is_valid()), whole(values.drop_null())
    numbers = np.full(len(values), -1)
    numbers[valid] = number_rows(_fields(present))[0]
    example = np.zeros(numbers.max(initial=-1) + 1, np.int64)
    example[numbers[valid]] = np.arange(len(present))
    return numbers, present.take(example)


def index_in(values: pa.Array | pa.ChunkedArray, among: pa.Array) -> Array:
    """The first place of each value among others of its type, or -1."""
    if not pa.types.is_struct(values.type):
        return as_indices(pc.index_in(values, among))
    return find_rows(_fields(whole(values)), _fields(among))


def ascending(values: pa.Array) -> pa.Array:
    fields = _fields(values) if pa.types.is_struct(values.type) else pa.table({"": values})
    order = [(str(index), "ascending") for index in range(fields.num_columns)]
    return values.take(pc.sort_indices(fields.rename_columns([n for n, _ in order]), order))


def _fields(structs: pa.Array) -> pa.Table:
    """Arrow cannot hash or sort structs, so they are taken as rows of their plain fields."""
    table = pa.table({"item": structs})
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def renumbered(codes: Array) -> tuple[Array, Array]:
    """The distinct codes, ascending, and the place of each code among them."""
    bits = len(codes).bit_length()
    if int(codes.max(initial=0)).bit_length() + bits > 62:
        return np.unique(codes, return_inverse=True)
    # Sorting numbers is several times faster than ordering them, so each carries its row along,
    # in its lowest bits.
    packed = np.sort(codes << bits | np.arange(len(codes)))
    ordered, places = packed >> bits, np.empty(len(codes), np.int64)
    first = np.ones(len(codes), bool)
    first[1:] = ordered[1:] != ordered[:-1]
    places[packed & ((1 << bits) - 1)] = np.cumsum(first) - 1
    return ordered[first], places


def number_rows(table: pa.Table) -> tuple[Array, pa.Table]:
    """A number for each row, the same for equal rows, and the distinct rows by their number."""
    codes = np.zeros(table.num_rows, np.int64)
    if not table.num_columns:
        return codes, NO_COLUMNS
    for index, column in enumerate(table.columns):
        numbers, distinct = dictionary_encode(column)
        width = len(distinct)
        if column.null_count:  # a null gets the number after the last
            numbers, width = np.where(numbers < 0, width, numbers), width + 1
        codes = codes * width + numbers
        if index:
            codes = renumbered(codes)[1]
    example = np.zeros(codes.max(initial=-1) + 1, np.int64)
    example[codes] = np.arange(len(codes))
    return codes, table.take(example)


def find_rows(rows: pa.Table, among: pa.Table) -> Array:
    """The place of each row among some distinct rows, or -1.

    Without columns, the answer is a single 0, which NumPy broadcasts to any number of rows.
    """
    if not among.num_columns:
        return np.zeros(1, np.int64)
    columns, exact = [], np.ones(rows.num_rows, bool)
    for column, kind in zip(rows.columns, among.schema.types, strict=True):
        converted, is_exact = comparable(whole(column), kind)
        columns.append(converted)
        exact &= is_exact
    both = pa.concat_tables([among, pa.table(columns, schema=among.schema)])
    codes = number_rows(both)[0]
    place = np.full(len(codes), -1)
    place[codes[: among.num_rows]] = np.arange(among.num_rows)
    return np.where(exact, place[codes[among.num_rows :]], -1)


def as_bytes(values: pa.Array) -> pa.Array:
    """Plain values as their text, in which the numbers 7 and 7.0 and the text "7" are alike."""
    if pa.types.is_timestamp(values.type) or pa.types.is_duration(values.type):
        values = values.cast(pa.int64())
    binary = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary)
    if not any(is_kind(values.type) for is_kind in binary):
        values = values.cast(pa.large_string())
    return values.cast(pa.large_binary())


def hash_values(values: pa.Array) -> Array:
    """A hash of each value that is the same in every process."""
    if pa.types.is_struct(values.type):
        fields = (hash_values(whole(column)) for column in _fields(values).columns)
        return reduce(lambda left, right: left * np.uint64(31) + right, fields)
    values = as_bytes(values).fill_null(b"")
    _, offsets, data = values.buffers()
    offsets = np.frombuffer(offsets, np.int64)[values.offset :][: len(values) + 1]
    letters = np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]
    return ItemsetArray.of(np.diff(offsets), letters).hashes()


def lower_case(values: pa.Array) -> pa.Array:
    return pc.utf8_lower(values) if is_text(values.type) else values


def with_freq(table: pa.Table, freq: Array) -> pa.Table:
    return pa.table([*table.columns, freq], [*table.column_names, FREQ])


class Sums:
    """A running sum of the column `freq`, by all the other columns."""

    def __init__(self, tables: Iterable[pa.Table] = ()) -> None:
        self._tables: list[pa.Table] = []
        self.rows = self.nbytes = self._summed_rows = 0
        for table in tables:
            self.add(table)

    def add(self, table: pa.Table) -> None:
        """Add a table in which no key is repeated."""
        self._tables.append(table)
        self.rows += table.num_rows
        self.nbytes += table.nbytes
        if self.rows > 2 * self._summed_rows + UNSUMMED_ROWS:
            self.compact()

    def add_all(self, other: "Sums") -> None:
        for table in other._tables:
            self.add(table)

    @property
    def summed_bytes(self) -> int:
        """Of what has been added up, without the tables that wait."""
        return int(self._tables[0].nbytes) if self._tables else 0

    def compact(self) -> None:
        if len(self._tables) > 1:
            table = pa.concat_tables(self._tables)
            numbers, distinct = number_rows(table.drop_columns(FREQ))
            sums = np.zeros(numbers.max(initial=-1) + 1, np.int64)
            np.add.at(sums, numbers, as_indices(table[FREQ]))
            self._tables = [with_freq(distinct, sums)]
        self.rows = self._summed_rows = sum(table.num_rows for table in self._tables)
        self.nbytes = self.summed_bytes

    def table(self) -> pa.Table:
        self.compact()
        return self._tables[0]

"""Small operations on columns of Arrow, which may be dictionary-encoded or hold lists."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.values import is_number as is_number
from fpdist.arrays.values import is_text, number_rows
from fpdist.arrays.values import whole as whole

Values: TypeAlias = pa.Array | pa.ChunkedArray
Numbers: TypeAlias = np.ndarray[Any, Any]

NO_TEXT = pa.nulls(1, pa.string())[0]
NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"


def is_list(kind: pa.DataType) -> bool:
    return "list" in str(kind).partition("<")[0]  # any of Arrow's five kinds


def plain_type(kind: pa.DataType) -> pa.DataType:
    """The type without the encodings that Arrow's functions do not all take."""
    if pa.types.is_dictionary(kind):
        return plain_type(kind.value_type)
    if is_list(kind):
        return pa.list_(plain_type(kind.value_type))
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(plain_type(field.type)) for field in kind])
    if is_text(kind) or str(kind) in ("string_view", "null"):
        return pa.string()
    return pa.binary() if str(kind) in ("binary_view", "large_binary") else kind


def is_texts(kind: pa.DataType) -> bool:
    return bool(plain_type(kind) == pa.string())


def spelled(kind: pa.DataType) -> str:
    """A type's name for a message."""
    kind = plain_type(kind)
    return f"array<{spelled(kind.value_type)}>" if is_list(kind) else str(kind)


def plain(values: Values) -> pa.Array:
    values, kind = whole(values), plain_type(values.type)
    if values.type == kind:
        return values
    if pa.types.is_dictionary(values.type):
        return plain(values.dictionary).take(values.indices)
    return with_items(values, plain(values.flatten())) if is_list(kind) else values.cast(kind)


def as_doubles(numbers: pa.Array) -> pa.Array:
    if not pa.types.is_decimal(numbers.type):
        return numbers.cast(pa.float64(), safe=False)
    # By way of text, since Arrow's cast from a decimal can be off in the last digit.
    return each_distinct(numbers, lambda some: some.cast(pa.string()).cast(pa.float64()))


def nan_as_null(values: pa.Array) -> pa.Array:
    """NaN is what pandas has for an empty cell."""
    return (
        pc.if_else(pc.is_nan(values), None, values) if pa.types.is_floating(values.type) else values
    )


def encoded(values: Values) -> pa.DictionaryArray:
    if not pa.types.is_dictionary(values.type):
        return plain(values).dictionary_encode()
    values = whole(values)
    indices = values.indices.cast(pa.int32())
    return pa.DictionaryArray.from_arrays(indices, plain(values.dictionary), safe=False)


def each_distinct(values: Values, function: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Apply a function to each value once. It sees no value that the rows do not hold."""
    coded = compacted(encoded(values))
    return function(coded.dictionary).take(coded.indices)


def recoded(values: Values, function: Callable[[pa.Array], pa.Array]) -> pa.DictionaryArray:
    """Apply a function to the dictionary, which stays free of nulls and repeats."""
    coded = encoded(values)
    changed = function(coded.dictionary)
    if changed.equals(coded.dictionary) and not changed.null_count:
        return coded
    merged = changed.dictionary_encode()
    indices = merged.indices.take(coded.indices)
    return pa.DictionaryArray.from_arrays(indices, merged.dictionary, safe=False)


def compacted(values: pa.DictionaryArray) -> pa.DictionaryArray:
    """The same values, with only those in the dictionary."""
    used = np.zeros(len(values.dictionary), bool)
    used[np.asarray(values.indices.drop_null())] = True
    if used.all():
        return values
    indices = pa.array(used.cumsum(dtype=np.int32) - 1).take(values.indices)
    return pa.DictionaryArray.from_arrays(indices, values.dictionary.filter(used), safe=False)


def lengths_of(lists: Values) -> Numbers:
    return np.asarray(pc.list_value_length(lists).fill_null(0))


def lists_of(lengths: Numbers, items: Values, nulls: Any = None) -> pa.ListArray:
    offsets = pa.array(np.append(0, lengths.cumsum(dtype=np.int64))).cast(pa.int32())
    return pa.ListArray.from_arrays(offsets, whole(items), mask=nulls)


def with_items(lists: pa.Array, items: Values) -> pa.ListArray:
    """Lists of the same lengths, and null where these are, filled with other items."""
    return lists_of(lengths_of(lists), items, lists.is_null() if lists.null_count else None)


def only(lists: pa.Array, kept: Any) -> pa.ListArray:
    """The lists with just those items for which `kept` is true."""
    before = np.append(0, np.asarray(kept).cumsum())
    lengths = np.diff(before[np.append(0, lengths_of(lists).cumsum())])
    nulls = lists.is_null() if lists.null_count else None
    return lists_of(lengths, lists.flatten().filter(kept), nulls)


def without_nulls(lists: pa.Array) -> pa.Array:
    items = lists.flatten()
    return only(lists, items.is_valid()) if items.null_count else lists


def replaced(values: pa.Array, chosen: Any, others: pa.Array) -> pa.Array:
    """The values, with the `others` in the chosen places. Unlike Arrow's own, it takes lists."""
    places = np.arange(len(values))
    places[np.asarray(chosen)] = len(values) + np.arange(len(others))
    return pa.concat_arrays([values, others]).take(places)


def first_where(values: Values, condition: Values) -> Any:
    """The first value that meets a condition, or None."""
    at = pc.index(condition, True).as_py()
    return values[at].as_py() if at >= 0 else None


def table_of(columns: Sequence[Values], names: Sequence[str]) -> pa.Table:
    """A table whose columns may share a name."""
    return pa.Table.from_arrays(list(columns), names=list(names))


def select(table: pa.Table, names: Iterable[str]) -> pa.Table:
    """All the columns that have one of the names, in the table's order."""
    wanted = set(names)
    return table.select([n for n, name in enumerate(table.column_names) if name in wanted])


def numbered(table: pa.Table) -> tuple[Numbers, pa.Table]:
    """A number for each row, the same for equal rows, and the distinct rows by their number."""
    rows = table_of(list(map(plain, table.columns)), table.column_names)
    return number_rows(rows) if len(rows) else (np.zeros(0, np.int64), rows)


def gathered(tables: Iterable[pa.Table], size: int) -> Iterator[pa.Table]:
    """Small tables joined until they have that many bytes."""
    waiting: list[pa.Table] = []
    total = 0
    for table in tables:
        waiting.append(table)
        total += table.get_total_buffer_size()
        if total >= size:
            yield pa.concat_tables(waiting)
            waiting, total = [], 0
    if waiting:
        yield pa.concat_tables(waiting)

"""Python's own baskets (lists, tuples, sets, generators, NumPy arrays) as an Arrow list array."""

import numbers
from collections.abc import Collection, Iterable, Mapping
from itertools import chain, filterfalse
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.kernels.text import NOT_TEXTS, read_lists

_CONVERSION_ERRORS = (pa.ArrowException, OverflowError, TypeError, ValueError)
# What Arrow reads as a list by itself.
_NATIVE = {list, tuple, set, type(None)}
_SAMPLE = 500
_PLAIN = {str: pa.string(), int: pa.int64()}


def list_array(baskets: Iterable[Any]) -> pa.Array | pa.ChunkedArray:
    """None is no basket. NaN, like None, is no item: pandas pads its rows with it."""
    if isinstance(baskets, np.ndarray) and baskets.ndim == 2:
        offsets = np.arange(len(baskets) + 1) * baskets.shape[1]
        return pa.LargeListArray.from_arrays(offsets, plain_array(baskets.ravel()))
    rows = baskets if isinstance(baskets, list) else listed(baskets)
    if (texts := _of_texts(rows)) is not None:
        return texts
    types = set(map(type, rows))
    if not types <= _NATIVE:
        as_list: Any = np.ndarray.tolist if types == {np.ndarray} else _as_list
        rows = list(map(as_list, rows))
    first = next(filterfalse(is_missing, _items(rows)), "")
    if isinstance(first, tuple):
        return _of_tuples(rows, first)
    try:
        # With a type, Arrow saves a pass. It then refuses a number among text, but would cut 2.5
        # among integers, so other items have their types checked.
        kind = _PLAIN[str] if isinstance(first, str) else _one_type(_items(rows))
        return pa.array(rows, kind and pa.list_(kind), from_pandas=True)
    except DataError:
        raise
    except _CONVERSION_ERRORS as error:
        _one_type(_items(rows))
        raise _unreadable(error) from None


def listed(baskets: Iterable[Any]) -> list[Any]:
    """A generator may reuse one list, or its baskets may last only until it gives the next."""
    return list(baskets if isinstance(baskets, Collection) else map(_as_list, baskets))


def _of_texts(rows: list[Any]) -> pa.Array | None:
    """The usual case, lists of nothing but text. None for all else, and for over 2 GiB."""
    if len(rows) <= _SAMPLE:  # not worth loading a kernel for
        return None
    step, spare = len(rows) // _SAMPLE, np.zeros(1, np.intp)

    def read(some: list[Any], texts: int, size: int) -> tuple[int, int, list[Any]]:
        lengths, offsets = np.empty(len(some), np.int64), np.zeros(texts + 1, np.int32)
        data = np.empty(size, np.uint8)
        return *read_lists(id(some), lengths, offsets, data, spare), [lengths, offsets, data]

    # Make room by a sample and, should that be too little, again by the whole.
    texts, size, _ = read(rows[::step], 0, 0)
    room = texts * step * 5 // 4, size * step * 5 // 4
    while texts != NOT_TEXTS and max(room) < 2**31:
        texts, size, (lengths, offsets, data) = read(rows, *room)
        if 0 <= texts <= room[0] and size <= room[1]:
            buffers = pa.py_buffer(offsets[: texts + 1]), pa.py_buffer(data[:size])
            return cells.lists_of(lengths, pa.StringArray.from_buffers(texts, *buffers))
        room = texts, size
    return None


def _of_tuples(rows: list[Any], first: tuple[Any, ...]) -> pa.Array:
    """Tuples are structs, with the names that Spark gives their fields."""
    items = [None if is_missing(item) else item for item in _items(rows)]
    for item in items:
        if item is not None and not (isinstance(item, tuple) and len(item) == len(first) > 0):
            raise DataError(
                f"The items are of mixed types, such as {first!r:.100} and {item!r:.100}."
            )
    names = getattr(first, "_fields", None) or [f"_{n + 1}" for n in range(len(first))]
    fields = [[item and item[n] for item in items] for n in range(len(first))]
    for field in fields:
        _one_type(field, "fields of the items")
    mask = pa.array([item is None for item in items])
    structs = pa.StructArray.from_arrays(list(map(plain_array, fields)), names, mask=mask)
    lengths = np.array([len(row or ()) for row in rows])
    return cells.lists_of(lengths, structs, pa.array([row is None for row in rows]))


def plain_array(values: Any, what: str = "items") -> pa.Array | pa.ChunkedArray:
    """A flat sequence of values that must have one type."""
    try:
        return pa.array(values, from_pandas=True)
    except _CONVERSION_ERRORS as error:
        _one_type(values, what)
        raise _unreadable(error) from None


def is_basket(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _as_list(basket: Any) -> Any:
    if isinstance(basket, np.ndarray) and basket.ndim:
        return basket.tolist()
    if is_basket(basket):
        return list(basket)
    if is_missing(basket):
        return None
    raise DataError(
        f"A basket must be a list of items, but one is the {type(basket).__name__} "
        f"{basket!r:.100}. Give a list of lists, such as [['milk', 'bread'], ['milk']]. Split a "
        "text such as 'milk,bread' first, and make a DataFrame of records."
    )


def _items(rows: list[Any]) -> Iterable[Any]:
    return chain.from_iterable(filter(None, rows))


def is_missing(value: Any) -> bool:
    is_nan = isinstance(value, float | np.floating) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def _one_type(values: Iterable[Any], what: str = "items") -> pa.DataType | None:
    """Refuse values of mixed types. Return their Arrow type, if it is a plain one."""
    values = list(values)
    types = set(map(type, values)) - {type(None)}
    if len(types) > 1:
        examples = {_family(type(v)): v for v in filterfalse(is_missing, values)}
        if len(examples) > 1:
            one, other, *_ = examples.values()
            raise DataError(
                f"The {what} are of mixed types, such as {one!r:.100} and {other!r:.100}. "
                "Convert them to one type, for example with str."
            )
    return _PLAIN.get(types.pop()) if len(types) == 1 else None


def _family(kind: type) -> type:
    """Python's and NumPy's versions of a type are one type."""
    families = (bool, str, numbers.Integral, numbers.Real)
    return next((family for family in families if issubclass(kind, family)), kind)


def _unreadable(error: Exception) -> DataError:
    return DataError(
        f"The items must be plain values, such as text or numbers of up to 64 bits: {error}"
    )

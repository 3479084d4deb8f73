"""Python's own sequences as an Arrow array."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.sources.lists import is_basket, is_missing, list_array, plain_array

_EXAMPLE = "Give a list of lists, such as [['tea', ['milk', 'jam']], ['tea', 'milk']]."


def is_table(data: Any) -> bool:
    """Of Arrow, pandas or Polars, and not just one column."""
    return hasattr(data, "read_all") or any(hasattr(type(data), n) for n in ("columns", "schema"))


def as_array(sequences: Any) -> pa.Array | pa.ChunkedArray:
    """None is no sequence, and an empty step. A step of several items is any collection."""
    if isinstance(sequences, pa.Array | pa.ChunkedArray):
        return sequences
    if not is_basket(sequences):
        raise DataError(f"The sequences cannot be a {type(sequences).__name__}. {_EXAMPLE}")
    rows, nulls = list(sequences), None
    if not set(map(type, rows)) <= {list, tuple}:
        nulls, rows = pa.array(list(map(is_missing, rows))), list(map(_steps_of, rows))
    steps = list(chain.from_iterable(rows))
    are_lists = [_is_collection(kind) for kind in set(map(type, steps)) - {type(None)}]
    if any(are_lists) and not all(are_lists):
        steps = [step if is_basket(step) else [step] for step in steps]
    values = list_array(steps) if any(are_lists) else plain_array(steps)
    return cells.lists_of(np.fromiter(map(len, rows), np.int64, len(rows)), values, nulls)


def _is_collection(kind: type) -> bool:
    return issubclass(kind, Iterable) and not issubclass(kind, str | bytes | Mapping)


def _steps_of(sequence: Any) -> list[Any]:
    if is_missing(sequence):
        return []
    if not is_basket(sequence) or isinstance(sequence, set | frozenset):
        raise DataError(
            "A sequence must be a list of steps in order, but one is the "
            f"{type(sequence).__name__} {sequence!r:.100}. {_EXAMPLE}"
        )
    return sequence.tolist() if isinstance(sequence, np.ndarray) else list(sequence)

"""Filling the empty cells of columns that an export gives on only one line of each basket."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.grouping import has_key, shared_value, spelled_key


def fill_down(blocks: Iterable[pa.Table], columns: Sequence[str]) -> Iterator[pa.Table]:
    """Give each empty cell of these columns the value above it. The blocks are of one file."""
    last: dict[str, pa.Array] = {}
    for block in filter(len, blocks):
        for name in columns:
            values = cells.plain(block[name])
            values = pa.concat_arrays([last.get(name, pa.nulls(1, values.type)), values])
            is_filled = ~np.asarray(values.is_null(nan_is_null=True))
            above = np.maximum.accumulate(np.where(is_filled, np.arange(len(values)), 0))
            filled = values.take(above[1:])
            last[name] = filled[-1:]
            block = block.set_column(block.column_names.index(name), name, filled)
        yield block


def fill_baskets(lines: pa.Table, key: Sequence[str], fields: Sequence[str]) -> pa.Table:
    """Give every line of a basket the value that any of its lines has in each of the fields."""
    keys = lines.select(key)
    basket, baskets = cells.numbered(keys)
    # A line without a key is a basket of its own.
    basket = np.where(has_key(keys, key), basket, len(baskets) + np.arange(len(lines)))
    for name in fields:
        values = cells.plain(lines[name])
        shared, odd = shared_value(values, basket, len(baskets) + len(lines))
        if odd is not None:
            raise DataError(
                f"The basket {spelled_key(keys, odd)} has two values in {name!r}, '{values[odd]}' "
                f"and '{shared[basket[odd]]}'. A `basket_field` must have one for the whole basket."
            )
        lines = lines.set_column(lines.column_names.index(name), name, shared.take(basket))
    return lines

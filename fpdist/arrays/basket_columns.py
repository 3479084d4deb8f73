"""The columns that a table of baskets may have beside its items, read and checked."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.values import as_indices, hash_values, whole
from fpdist.columns import CUSTOMER, ITEMS, ROWS_WITHOUT_ITEM, ROWS_WITHOUT_KEY, VALUE, WEIGHT
from fpdist.errors import DataError
from fpdist.kernels.itemsets import Array

MOST_BASKETS = 2**53  # doubles, in which thresholds are judged, count exactly up to here
NO_CUSTOMER = 0  # in place of a hash: the basket is a customer of its own
LOST_LINES = {ROWS_WITHOUT_KEY: "rows_without_key", ROWS_WITHOUT_ITEM: "rows_without_item"}


def left_out_as_null(table: pa.Table) -> Counter[str]:
    """What the rows with null items stand for: null baskets, or order lines that made no basket."""
    left_out = Counter[str]()
    counts_lines = np.zeros(table.num_rows, bool)
    for column, reason in LOST_LINES.items():
        if column in table.column_names:
            lines = as_indices(table[column]).clip(min=0)
            left_out[reason] = int(lines.sum())
            counts_lines |= lines > 0
    left_out["null_baskets"] = table[ITEMS].null_count - int(counts_lines.sum())
    return left_out


def weights(table: pa.Table) -> Array:
    """The times that each basket counts."""
    if WEIGHT not in table.column_names:
        return np.ones(table.num_rows, np.int64)
    column = table[WEIGHT]
    times = np.asarray(column.cast(pa.float64(), safe=False).fill_null(-1))
    wrong = ~((times >= 0) & (times == np.floor(times)) & np.isfinite(times))
    if wrong.any():
        value = column[int(wrong.argmax())].as_py()
        raise DataError(
            f"A basket has the weight {'null' if value is None else value}, but `weight_col` must "
            "hold whole numbers, 0 or more: the times that each basket counts."
        )
    check_total(times.sum())
    return times.astype(np.int64)


def check_total(baskets: float) -> None:
    if baskets >= MOST_BASKETS:
        raise DataError("The weights in `weight_col` add up to 2^53 or more. Scale them down.")


def line_values(table: pa.Table, baskets: ItemsetArray) -> Array | None:
    """Beside each item of the baskets, its value times its basket's weight."""
    if VALUE not in table.column_names:
        return None
    if (as_indices(pc.list_value_length(table[VALUE])).clip(min=0) != baskets.lengths).any():
        raise DataError("`value_col` must have a value beside each item, but a basket's differ.")
    column = whole(pc.list_flatten(table[VALUE])).cast(pa.float64(), safe=False)
    values = column.to_numpy(zero_copy_only=False)
    if (wrong := np.flatnonzero(~np.isfinite(values) & (baskets.items >= 0))).size:
        value = column[int(wrong[0])].as_py()
        raise DataError(
            f"An order line has {'no value' if value is None else f'the value {value}'}, but "
            "`value_col` must hold a number on each. Leave such lines out, or give them 0."
        )
    if WEIGHT in table.column_names:
        values = values * np.repeat(baskets.counts, baskets.lengths)
    return np.asarray(values)


def customers(table: pa.Table) -> Array | None:
    """A 64-bit hash of each basket's customer, or NO_CUSTOMER. The ids 7, 7.0 and "7" agree."""
    if CUSTOMER not in table.column_names:
        return None
    ids = table[CUSTOMER]
    if pa.types.is_dictionary(ids.type):
        ids = ids.cast(ids.type.value_type)
    if pa.types.is_floating(ids.type):
        ids = pc.if_else(pc.is_nan(ids), None, ids)
    try:
        hashes = hash_values(whole(ids))
    except pa.ArrowException:
        raise DataError(
            f"`customer_col` has the type {ids.type}, but must hold text or numbers."
        ) from None
    return np.where(np.asarray(ids.is_valid()), np.maximum(hashes, NO_CUSTOMER + 1), NO_CUSTOMER)

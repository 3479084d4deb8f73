"""The long layout: order lines are packed into lists within each block, then shuffled by key.

Lines need not be sorted. Where they are, a basket travels as one row.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.columns import CUSTOMER, ITEMS, ROWS_WITHOUT_ITEM, ROWS_WITHOUT_KEY, WEIGHT
from fpdist.errors import DataError
from fpdist.inputs import cells
from fpdist.inputs.cells import Numbers
from fpdist.inputs.grouping import by_number, has_key, shared_value, spelled_key


def pack(lines: pa.Table, key: Sequence[str], per_line: Sequence[str]) -> pa.Table:
    """A row for each run of lines that differ only in the `per_line` columns, which become lists.

    If some lines have no key, a last row counts them in ROWS_WITHOUT_KEY.
    """
    keyed = has_key(lines, key)
    without_key = len(lines) - keyed.true_count
    lines = (lines.filter(keyed) if without_key else lines).combine_chunks()
    shared = lines.drop_columns(list(per_line))
    is_start = np.arange(len(lines)) == 0
    for column in map(cells.whole, shared.columns):
        differs = pc.not_equal(column[1:], column[:-1])
        if column.null_count:
            differs = pc.coalesce(differs, pc.xor(column[1:].is_null(), column[:-1].is_null()))
        is_start[1:] |= np.asarray(differs)
    starts = np.flatnonzero(is_start)
    packed = shared if is_start.all() else shared.take(starts)
    lengths = np.diff(starts, append=len(lines))
    for name in per_line:
        packed = packed.append_column(name, cells.lists_of(lengths, lines[name]))
    if not without_key:
        return packed
    count = pa.table({ROWS_WITHOUT_KEY: [without_key]})
    return pa.concat_tables([packed, count], promote_options="default")


def merge(packs: pa.Table, key: Sequence[str]) -> pa.Table:
    """Join the packs that have the same key and segment into baskets.

    If some lines have no key or no item, a last row without items counts them.
    """
    without_key = 0
    if ROWS_WITHOUT_KEY in packs.column_names:
        without_key = pc.sum(packs[ROWS_WITHOUT_KEY]).as_py() or 0
        packs = packs.filter(packs[ROWS_WITHOUT_KEY].is_null()).drop_columns([ROWS_WITHOUT_KEY])
    per_line = [field.name for field in packs.schema if cells.is_list(field.type)]
    by = [name for name in packs.column_names if name not in (*per_line, WEIGHT, CUSTOMER)]
    basket, baskets = cells.numbered(packs.select(by))
    for name, of_baskets in ((WEIGHT, _one_weight), (CUSTOMER, _one_customer)):
        if name in packs.column_names:
            values = of_baskets(cells.whole(packs[name]), basket, baskets.select(key))
            baskets = baskets.append_column(name, values)

    lists = _joined(packs.select(per_line), basket)
    items = lists[ITEMS].flatten()
    for name, each in lists.items():
        each = cells.only(each, items.is_valid()) if items.null_count else each
        baskets = baskets.append_column(name, each)

    left_out = {ROWS_WITHOUT_KEY: without_key, ROWS_WITHOUT_ITEM: items.null_count}
    for name in left_out:
        baskets = baskets.append_column(name, pa.array(np.zeros(len(baskets), np.int64)))
    if not any(left_out.values()):
        return baskets
    return pa.concat_tables([baskets, pa.Table.from_pylist([left_out])], promote_options="default")


def _joined(packs: pa.Table, basket: Numbers) -> dict[str, pa.ListArray]:
    """For each column of lists, one list for each basket."""
    order, counts = by_number(basket)
    lists = {}
    for name in packs.column_names:
        runs = cells.lists_of(cells.lengths_of(packs[name]), pc.list_flatten(packs[name]))
        runs = runs.take(order)
        lengths = np.diff(np.asarray(runs.offsets)[np.append(0, counts.cumsum())])
        lists[name] = cells.lists_of(lengths, runs.flatten())
    return lists


def _one_customer(customers: pa.Array, basket: Numbers, keys: pa.Table) -> pa.Array:
    """A line with no customer has that of its basket."""
    shared, odd = shared_value(customers, basket, len(keys))
    if odd is not None:
        raise DataError(
            f"The basket {spelled_key(keys, basket[odd])} has two customers. If its key is used "
            "again by other customers, as a receipt's number is in another shop, add a column to "
            "`basket_col`, such as the one in `customer_col`."
        )
    return shared


def _one_weight(weights: pa.Array, basket: Numbers, keys: pa.Table) -> pa.Array:
    """Each basket's weight, or null if one of its lines has none."""
    strict = pc.ScalarAggregateOptions(skip_nulls=False)
    groups = pa.table({"basket": basket, "w": weights}).group_by("basket", use_threads=False)
    found = groups.aggregate([("w", "min", strict), ("w", "max", strict)]).sort_by("basket")
    least, most = cells.whole(found["w_min"]), cells.whole(found["w_max"])
    if (at := pc.index(pc.less(least, most), True).as_py()) >= 0:
        one, other = (each[at].cast(pa.string()) for each in (least, most))
        raise DataError(
            f"The basket {spelled_key(keys, at)} has two weights, {one} and {other}. "
            "`weight_col` is the number of times that a whole basket counts, so it must be the "
            "same on all of its rows."
        )
    return least

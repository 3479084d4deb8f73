"""Where each layout keeps its items: a function from the columns of items to a list for each row.

In the long layout it gives each row's one item, and `long` makes the lists.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError, UsageError
from fpdist.inputs import attributes, cells, joined, one_hot
from fpdist.inputs.cells import Values
from fpdist.inputs.layout import (
    ATTRIBUTES,
    BASKETS,
    LAYOUT_ADVICE,
    LONG,
    ONE_HOT,
    PADDED,
    Layout,
    Roles,
)
from fpdist.inputs.table import Table

ReadItems: TypeAlias = Callable[[pa.Table], Values]


def is_joined(table: Table, roles: Roles, item_sep: str | None) -> bool:
    """Whether each basket is one text."""
    name, *others = roles.items
    if roles.layout not in (BASKETS, PADDED) or others:
        return False
    if not cells.is_texts(table.schema([name]).field(name).type):
        return False
    return roles.layout == BASKETS or item_sep is not None or _are_lists(table, name)


def item_reader(table: Table, roles: Roles, layout: Layout, item_sep: str | None) -> ReadItems:
    wanted = set(roles.items)
    fields = [field for field in table.schema(wanted) if field.name in wanted]
    name, kind = fields[0].name, cells.plain_type(fields[0].type)
    if is_joined(table, roles, item_sep):
        return _joined_reader(table, name, item_sep)
    if item_sep is not None:
        raise UsageError("`item_sep` is for baskets that are texts, such as 'milk|bread'.")
    if roles.layout == ONE_HOT:
        if table.is_vectors(roles.items):
            return lambda columns: one_hot.of_vectors(cells.one_array(columns[0]))
        for field in fields:
            one_hot.check_type(field.name, field.type)
        return partial(_one_hot, table.labels(roles.items), layout.is_checked)
    if roles.layout == ATTRIBUTES:
        for field in fields:
            attributes.check_type(field.name, field.type)
        return attributes.Attributes({})  # until the cuts are known
    if roles.layout == PADDED:
        return partial(_padded, _common_type(fields, table.sample(roles.items)))
    if roles.layout == LONG and not _is_item(kind):
        raise UsageError(
            f"`item_col` {name!r} has the type {cells.spelled(kind)}, but an item must be a plain "
            "value, such as text or a number. For a column that holds whole baskets, give "
            "`items_col` instead."
        )
    if roles.layout == BASKETS and not (cells.is_list(kind) and _is_item(kind.value_type)):
        raise UsageError(
            f"The column {name!r} has the type {cells.spelled(kind)}, but a basket must be an "
            "array of plain values, such as text or numbers. Name such a column in `items_col`. "
            f"{LAYOUT_ADVICE}"
        )
    return lambda columns: columns[0]


def _is_item(kind: pa.DataType) -> bool:
    return pa.types.is_struct(kind) or not pa.types.is_nested(kind)


def _are_lists(table: Table, name: str) -> bool:
    return joined.are_lists(table.sample([name])[name].to_pylist())


def _joined_reader(table: Table, name: str, sep: str | None) -> ReadItems:
    if _are_lists(table, name):
        return lambda columns: joined.parse_lists(columns[0], sep or ",")
    if sep is None:
        raise UsageError(
            f"The column {name!r} has the type string, but a basket must be an array. If it lists "
            "a basket's items, give the character between them in `item_sep`. If it holds one "
            "item, give `basket_col` and `item_col`."
        )
    return lambda columns: joined.split(columns[0], sep)


def _one_hot(labels: pa.Array, is_checked: bool, columns: pa.Table) -> pa.Array:
    amounts = one_hot.amounts(columns)
    if is_checked:
        one_hot.refuse_totals(amounts, columns.column_names)
    return one_hot.baskets(amounts > 0, labels)


def _common_type(fields: list[pa.Field], sample: pa.Table) -> pa.DataType:
    """pandas gives a column with gaps floating-point numbers, even if the others hold ids."""
    filled = [cells.plain(column) for column in sample.columns if column.null_count < len(column)]
    kinds = {column.type for column in filled} or {cells.plain_type(fields[0].type)}
    if pa.string() in kinds:
        return pa.string()
    if len(kinds) > 1 and all(map(cells.is_number, kinds)):
        are_whole = all(not (np.asarray(c.drop_null()) % 1).any() for c in filled)
        return pa.int64() if are_whole else pa.float64()
    if len(kinds) > 1 or not _is_item(next(iter(kinds))):
        raise UsageError(
            f"The cells of a basket have the types {', '.join(sorted(map(cells.spelled, kinds)))}, "
            "but items must be plain values of one type. Name other columns in `ignore_col`."
        )
    return kinds.pop()


def _padded(kind: pa.DataType, columns: pa.Table) -> pa.Array:
    """A basket a row, with an item or a gap in each cell."""
    typed = []
    for column in map(cells.plain, columns.columns):
        column = pc.if_else(column.is_null(nan_is_null=True), None, column)
        try:
            typed.append(column.cast(kind))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise DataError(f"The items are of mixed types: {error}") from None
    height, width = columns.shape
    by_row = np.arange(height * width).reshape(width, height).T.ravel()
    lists = cells.lists_of(np.full(height, width), pa.concat_arrays(typed).take(by_row))
    lists = cells.without_nulls(lists)
    # As in a file, a blank row is no basket.
    lengths = cells.lengths_of(lists)
    return cells.lists_of(lengths, lists.flatten(), pa.array(lengths == 0))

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
from fpdist.inputs import cells, flags, printed_lists
from fpdist.inputs.cells import Values
from fpdist.inputs.layouts import attributes, one_hot
from fpdist.inputs.layouts.roles import PADDED, Roles
from fpdist.inputs.recipe import ATTRIBUTES, BASKETS, LAYOUT_ADVICE, LONG, ONE_HOT
from fpdist.inputs.rows import Rows

ReadItems: TypeAlias = Callable[[pa.Table], Values]


def is_joined(rows: Rows, roles: Roles) -> bool:
    """Whether each basket is one text."""
    name, *others = roles.items
    if roles.layout not in (BASKETS, PADDED) or others or not cells.is_texts(rows.type_of(name)):
        return False
    return roles.layout == BASKETS or rows.recipe.item_sep is not None or _are_lists(rows, name)


def item_reader(rows: Rows, roles: Roles) -> ReadItems:
    recipe, fields = rows.recipe, list(rows.schema(roles.items))
    name, kind = fields[0].name, cells.plain_type(fields[0].type)
    if is_joined(rows, roles):
        return _joined_reader(rows, name, recipe.item_sep)
    if recipe.item_sep is not None:
        raise UsageError("`item_sep` is for baskets that are texts, such as 'milk|bread'.")
    if roles.layout == ONE_HOT:
        if rows.table.is_vectors(roles.items):
            return lambda columns: one_hot.of_vectors(cells.whole(columns[0]))
        for field in fields:
            flags.check_type(field.name, field.type)
        return partial(one_hot.of_columns, rows.labels(roles.items), recipe.is_checked)
    if roles.layout == ATTRIBUTES:
        for field in fields:
            attributes.check_type(field.name, field.type)
        return attributes.Attributes({})  # until the cuts are known
    if roles.layout == PADDED:
        return partial(_padded, _common_type(rows, fields))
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


def _are_lists(rows: Rows, name: str) -> bool:
    return printed_lists.are_lists(rows.sample([name])[name].to_pylist())


def _joined_reader(rows: Rows, name: str, sep: str | None) -> ReadItems:
    if _are_lists(rows, name):
        return lambda columns: printed_lists.parse_lists(columns[0], sep or ",")
    if sep is None:
        raise UsageError(
            f"The column {name!r} has the type string, but a basket must be an array. If it lists "
            "a basket's items, give the character between them in `item_sep`. If it holds one "
            "item, give `basket_col` and `item_col`."
        )
    return lambda columns: printed_lists.split(columns[0], sep)


def _common_type(rows: Rows, fields: list[pa.Field]) -> pa.DataType:
    """pandas gives a column with gaps floating-point numbers, even if the others hold ids."""
    kinds = {cells.plain_type(field.type) for field in fields}
    if len(kinds) > 1:  # it takes all the rows to tell what such a column holds
        found = rows.scan([field.name for field in fields]).flat_map(_types_of_cells).collect()
        kinds = set(found) or {cells.plain_type(fields[0].type)}
    if pa.string() in kinds:
        return pa.string()
    if len(kinds) > 1 and all(map(cells.is_number, kinds)):
        return pa.int64() if all(map(pa.types.is_integer, kinds)) else pa.float64()
    if len(kinds) > 1 or not _is_item(next(iter(kinds))):
        raise UsageError(
            f"The cells of a basket have the types {', '.join(sorted(map(cells.spelled, kinds)))}, "
            "but items must be plain values of one type. Name other columns in `ignore_col`."
        )
    return kinds.pop()


def _types_of_cells(block: pa.Table) -> set[pa.DataType]:
    """Those of its columns that have values. Whole numbers count as integers."""
    kinds = set()
    for column in map(cells.plain, block.columns):
        values = column.filter(pc.invert(column.is_null(nan_is_null=True)))
        if len(values):
            is_whole = pa.types.is_floating(values.type) and not (np.asarray(values) % 1).any()
            kinds.add(pa.int64() if is_whole else values.type)
    return kinds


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

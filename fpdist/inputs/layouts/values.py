"""The amounts beside the items: a basket's weight, and the value of each of its lines."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import pyarrow as pa

from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.cells import Values
from fpdist.inputs.cleaning import trim
from fpdist.inputs.conversion import Converter
from fpdist.inputs.layouts.items import ReadItems
from fpdist.inputs.layouts.roles import Roles
from fpdist.inputs.recipe import BASKETS, LONG
from fpdist.inputs.rows import Rows

ReadAmounts: TypeAlias = Callable[[pa.Table], pa.Array]


def weight_reader(rows: Rows, name: str) -> ReadAmounts:
    kind = rows.type_of(name)
    if not (cells.is_number(kind) or cells.is_texts(kind)):
        raise UsageError(f"`weight_col` must hold numbers, but its type is {cells.spelled(kind)}.")
    advice = "`weight_col` must hold the whole number of times that a basket counts."
    return partial(_weights, name, rows.converter.for_column(name, advice))


def value_reader(rows: Rows, roles: Roles, name: str, split: ReadItems | None) -> ReadAmounts:
    """It gives numbers or, beside lists of items, lists. `split` makes lists of a joined text."""
    if roles.layout not in (LONG, BASKETS) or rows.table.list_column is not None:
        raise UsageError(
            "`value_col` needs order lines, with `basket_col` and `item_col`, or a table with an "
            "array of values beside its array of items."
        )
    kind = rows.type_of(name)
    is_lists = cells.is_list(kind) or (split is not None and cells.is_texts(kind))
    inner = kind.value_type if cells.is_list(kind) else kind
    is_numbers = cells.is_number(inner) or cells.is_texts(inner)
    if is_lists != (roles.layout == BASKETS) or not is_numbers:
        wanted = "be an array of numbers, one for each item"
        raise UsageError(
            f"`value_col` must {'hold numbers' if roles.layout == LONG else wanted}, but {name!r} "
            f"has the type {cells.spelled(kind)}."
        )
    converter = rows.converter.for_column(name, "`value_col` must hold numbers.")
    return partial(_values, name, converter, split)


def _weights(name: str, converter: Converter, block: pa.Table) -> pa.Array:
    values = cells.plain(block[name])
    return converter.doubles(values) if cells.is_texts(values.type) else values


def _values(name: str, converter: Converter, split: ReadItems | None, block: pa.Table) -> pa.Array:
    values = block[name]
    if split is not None and cells.is_texts(values.type):
        values = split(block.select([name]))
    return _doubles(converter, values)


def _doubles(converter: Converter, values: Values) -> pa.Array:
    values = cells.plain(values)
    if cells.is_list(values.type):
        return cells.with_items(values, _doubles(converter, values.flatten()))
    if cells.is_texts(values.type):
        return converter.doubles(trim(values))
    return cells.as_doubles(values)

"""The value of each order line: a column, an expression, or an array beside the items."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import pyarrow as pa

from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.cells import Values
from fpdist.inputs.convert import Converter
from fpdist.inputs.items import trim
from fpdist.inputs.layout import BASKETS, LONG, Roles, find_column, fold
from fpdist.inputs.layouts import ReadItems
from fpdist.inputs.options import Source
from fpdist.inputs.table import Table

_ADVICE = "`value_col` must hold numbers."


@dataclass(frozen=True)
class LineValues:
    name: str
    """The column as the table spells it, or the expression."""
    columns: Sequence[str]
    read: Callable[[pa.Table], pa.Array]
    """From rows to what stands beside their items: floating-point numbers, or lists of them."""


def line_values(
    given: str, table: Table, roles: Roles, source: Source, split: ReadItems | None
) -> LineValues:
    """`split` makes lists of a joined text, if the items are such."""
    if roles.layout not in (LONG, BASKETS) or len(table.names) == 1:
        raise UsageError(
            "`value_col` needs order lines, with `basket_col` and `item_col`, or a table with an "
            "array of values beside its array of items."
        )
    is_name = fold(given) in map(fold, table.names) or given.replace(" ", "_").isidentifier()
    if roles.layout == LONG and not is_name:
        from fpdist.inputs.condition.compiler import compile_number

        return LineValues(given, *compile_number(given, source, table))
    name = find_column(table.names, given, "value_col")
    if name in roles.items:
        raise UsageError(f"The column {name!r} holds the items, so it can play no other part.")
    kind = cells.plain_type(table.schema([name]).field(name).type)
    is_lists = cells.is_list(kind) or (split is not None and cells.is_texts(kind))
    inner = kind.value_type if cells.is_list(kind) else kind
    if is_lists != (roles.layout == BASKETS) or not (
        cells.is_number(inner) or cells.is_texts(inner)
    ):
        wanted = (
            "hold numbers" if roles.layout == LONG else "be an array of numbers, one for each item"
        )
        raise UsageError(
            f"`value_col` must {wanted}, but {name!r} has the type {cells.spelled(kind)}."
        )
    converter = Converter(f"The column {name!r}", source.decimal, None, _ADVICE)
    return LineValues(name, [name], partial(_read, name, converter, split))


def _read(name: str, converter: Converter, split: ReadItems | None, rows: pa.Table) -> pa.Array:
    values = rows[name]
    if split is not None and cells.is_texts(values.type):
        values = split(rows.select([name]))
    return _doubles(converter, values)


def _doubles(converter: Converter, values: Values) -> pa.Array:
    values = cells.plain(values)
    if cells.is_list(values.type):
        return cells.with_items(values, _doubles(converter, values.flatten()))
    return (
        converter.doubles(trim(values)) if cells.is_texts(values.type) else cells.as_doubles(values)
    )

"""Reading baskets as others were read: a model's, or the other side of a comparison."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pyarrow as pa

from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells
from fpdist.inputs.arrange import Tidy
from fpdist.inputs.attributes import Attributes
from fpdist.inputs.items import Cleaning
from fpdist.inputs.layout import ATTRIBUTES, BASKETS, LONG, Layout, Parts, fold, list_columns
from fpdist.inputs.options import Source
from fpdist.inputs.plan import Plan
from fpdist.inputs.table import Table


def plan_like(
    like: Mapping[str, Any] | None,
    open_table: Callable[[Parts], Table],
    source: Source,
    parts: Parts,
) -> Plan:
    """`like` is a description. Its layout holds too, if none is given and the table fits it."""
    if like is None:
        return Plan(open_table(parts), source, parts)
    given, table = parts.layout, None
    is_open = given.layout is None and given.kind == BASKETS and given.items_col is None
    theirs = _layout_of(like, given) if is_open and source.item_sep is None else None
    with suppress(UsageError, DataError):
        if theirs is not None:
            table, parts = _fitted(open_table, replace(parts, layout=theirs), like)
            source = replace(source, item_sep=like.get("item_sep"))
    if table is None:
        table, parts = _fitted(open_table, parts, like)
    return Plan(
        table, replace(source, missing=source.missing or like.get("missing", ())), parts, like
    )


def known_attributes(columns: Sequence[str], like: Mapping[str, Any]) -> tuple[str, ...]:
    """New rows may lack some attributes, such as the outcome that is to be predicted."""
    known = set(map(fold, like["attributes"]))
    if found := tuple(name for name in columns if fold(name) in known):
        return found
    mined = ", ".join(map(repr, like["attributes"]))
    raise UsageError(f"The input has none of the attributes {mined}. {list_columns(columns)}")


def attribute_baskets(like: Mapping[str, Any], rows: pa.StructArray) -> pa.Array:
    """The baskets of some rows of attributes, for scoring them where they are."""
    cleaning = Cleaning(Cleaning.of(like).steps)
    tidy = Tidy(cleaning.of_cells(), tuple(like.get("missing", ())))
    table = cells.table_of(rows.flatten(), [field.name for field in rows.type])
    return cleaning.baskets(Attributes(like["attributes"], like.get("decimal"))(tidy(table)))


def _layout_of(like: Mapping[str, Any], given: Layout) -> Layout | None:
    """Only one with named columns, since nothing else shows that a table has it."""
    if like.get("layout") == ATTRIBUTES:
        return replace(given, layout=ATTRIBUTES)
    if given.index_col is not None or given.ignore_cols:
        return None
    if like.get("layout") == LONG and "basket_cols" in like:
        return replace(given, basket_cols=like["basket_cols"], item_col=like["item_col"])
    return replace(given, items_col=like["items_col"]) if "items_col" in like else None


def _fitted(
    open_table: Callable[[Parts], Table], parts: Parts, like: Mapping[str, Any]
) -> tuple[Table, Parts]:
    table = open_table(parts)
    if parts.layout.kind == ATTRIBUTES and "attributes" in like:
        columns = known_attributes(table.names, like)
        parts = replace(parts, layout=replace(parts.layout, columns=columns, bins={}))
    table.roles(parts)
    return table, parts

"""What each layout of sequences makes of a table's rows, and what they share on the way."""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from fpdist.columns import segment_column
from fpdist.engine.dataset import Dataset
from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.cleaning import Cleaning, Tidy
from fpdist.inputs.rows import Rows


@dataclass(frozen=True)
class Arranged:
    sequences: Dataset[pa.Table]
    """A row for each: its ITEMS in order of time, their times as VALUE, and its segments."""
    schema: pa.Schema
    segment_cols: tuple[str, ...]
    found: dict[str, Any]
    """For the record: the kind of `times`, and columns as the table spells them."""


def plain_column(rows: Rows, given: str, option: str) -> str:
    """The column that an option gives, which must hold no lists."""
    name = rows.column(given, option)
    if pa.types.is_nested(kind := rows.type_of(name)):
        raise UsageError(
            f"`{option}` names {name!r}, of the type {cells.spelled(kind)}, but that must be a "
            "plain value, such as text, a number or a date."
        )
    return name


def segment_columns(rows: Rows) -> tuple[str, ...]:
    names = (plain_column(rows, name, "segment_cols") for name in rows.recipe.segment_cols)
    return tuple(dict.fromkeys(names))


def segments_in(block: pa.Table, names: tuple[str, ...]) -> dict[str, pa.Array]:
    return {segment_column(n): cells.plain(block[name]) for n, name in enumerate(names)}


def is_item(kind: pa.DataType) -> bool:
    return bool(pa.types.is_struct(kind) or not pa.types.is_nested(kind))


@dataclass(frozen=True)
class ItemCleaner:
    cleaning: Cleaning
    missing: tuple[str, ...]

    @classmethod
    def of(cls, rows: Rows) -> "ItemCleaner":
        return cls(Cleaning.for_input(rows.recipe, rows.table.is_text), rows.recipe.missing)

    def __call__(self, items: pa.Array) -> pa.Array:
        if not cells.is_texts(items.type):
            return cells.nan_as_null(cells.plain(items))
        if self.missing:
            trimmed = cells.recoded(items, self.cleaning.of_cells())
            items = Tidy(Cleaning(), self.missing).emptied(trimmed)
        return cells.recoded(items, self.cleaning)

"""What is done to one block of rows, whatever its layout, on its way to baskets."""

from dataclasses import dataclass

import pyarrow as pa

from fpdist.columns import (
    CUSTOMER,
    ITEMS,
    ROWS_WITHOUT_ITEM,
    ROWS_WITHOUT_KEY,
    VALUE,
    WEIGHT,
    key_column,
    segment_column,
)
from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.cells import Values
from fpdist.inputs.checks.tables import IdCheck
from fpdist.inputs.cleaning import Cleaning, Tidy
from fpdist.inputs.layouts import items, long, values
from fpdist.inputs.layouts.roles import PADDED, Roles
from fpdist.inputs.printed_lists import refuse_pieces_of_lists
from fpdist.inputs.recipe import BASKETS, LONG
from fpdist.inputs.rows import Rows


@dataclass(frozen=True)
class BasketMaker:
    """Turns rows into the columns that the miner reads."""

    roles: Roles
    read_items: items.ReadItems
    read_weights: values.ReadAmounts | None
    read_values: values.ReadAmounts | None
    cleaning: Cleaning
    missing: tuple[str, ...]
    is_split: bool
    """Whether the items were split from a line or a text, and so are as someone typed them."""
    keep_key: bool
    id_check: IdCheck | None = None

    @classmethod
    def of(cls, rows: Rows, roles: Roles, keep_key: bool) -> "BasketMaker":
        _refuse_nested(rows, roles.segments, "segment_cols")
        _refuse_nested(rows, roles.key if roles.layout == LONG else (), "basket_col")
        _refuse_nested(rows, (roles.customer,) if roles.customer else (), "customer_col")
        read_items, is_joined = items.item_reader(rows, roles), items.is_joined(rows, roles)
        split, is_text = read_items if is_joined else None, rows.table.is_text
        return cls(
            roles,
            read_items,
            values.weight_reader(rows, roles.weight) if roles.weight else None,
            values.value_reader(rows, roles, roles.value, split) if roles.value else None,
            Cleaning.for_input(rows.recipe, is_text or is_joined),
            rows.recipe.missing,
            is_joined or (is_text and rows.table.list_column is not None),
            keep_key,
        )

    @property
    def columns(self) -> set[str]:
        """Those that it reads."""
        roles = self.roles
        return {*roles.items, *roles.beside, *(roles.key if self.keep_key else ())}

    @property
    def key(self) -> list[str]:
        """The columns that the key has on the way, where it is needed."""
        is_needed = self.keep_key or self.roles.layout == LONG
        return list(map(key_column, range(len(self.roles.key)))) if is_needed else []

    def __call__(self, rows: pa.Table) -> pa.Table:
        """A row for each basket or, in the long layout, for each run of a basket's lines."""
        roles = self.roles
        id_check = None if roles.layout == LONG else self.id_check
        if id_check:
            id_check.refuse_totals(rows[id_check.name])
        columns = {ITEMS: self.items(rows)}
        if id_check:
            id_check.refuse_remarks(rows[id_check.name], columns[ITEMS])
        if self.read_values:
            columns[VALUE] = self.read_values(rows)
        per_line = list(columns)
        for index, name in enumerate(roles.segments):
            columns[segment_column(index)] = cells.plain(rows[name])
        if self.read_weights:
            columns[WEIGHT] = self.read_weights(rows)
        if roles.customer is not None:
            columns[CUSTOMER] = cells.nan_as_null(cells.plain(rows[roles.customer]))
        for inner, name in zip(self.key, roles.key, strict=False):
            columns[inner] = cells.plain(rows[rows.column_names.index(name)])
        table = pa.table(columns)
        return long.pack(table, self.key, per_line) if roles.layout == LONG else table

    def merge(self, packs: pa.Table) -> pa.Table:
        """The baskets of the long layout, from all the runs of their lines."""
        baskets = long.merge(packs, self.key)
        if self.id_check:
            self.id_check.refuse_totals(baskets[key_column(0)])
            self.id_check.refuse_remarks(baskets[key_column(0)], baskets[ITEMS])
        names = [
            ITEMS,
            VALUE,
            *map(segment_column, range(len(self.roles.segments))),
            WEIGHT,
            CUSTOMER,
        ]
        names = [name for name in names if name in baskets.column_names]
        if not self.keep_key:
            return baskets.select([*names, ROWS_WITHOUT_KEY, ROWS_WITHOUT_ITEM])
        return baskets.select(names + self.key).filter(baskets[ITEMS].is_valid())

    def items(self, rows: pa.Table) -> Values:
        found = self.read_items(cells.select(rows, self.roles.items))
        if self.roles.layout == LONG:
            return self._cleaned(cells.whole(found))
        if found.type == cells.plain_type(found.type) and not (self.cleaning or self.missing):
            return found
        lists = cells.whole(found)
        return cells.with_items(lists, self._cleaned(lists.flatten()))

    def _cleaned(self, items: pa.Array) -> pa.Array:
        if not cells.is_texts(items.type):
            items = cells.plain(items)
            return cells.nan_as_null(items) if self.roles.layout == LONG else items
        if self.missing and self.roles.layout in (LONG, BASKETS, PADDED):
            trimmed = cells.recoded(items, self.cleaning.of_cells())
            items = Tidy(Cleaning(), self.missing).emptied(trimmed)
        items = cells.recoded(items, self.cleaning)
        if self.is_split:
            refuse_pieces_of_lists(items.dictionary)
        return items


def _refuse_nested(rows: Rows, columns: tuple[str, ...], option: str) -> None:
    for name in columns:
        if pa.types.is_nested(kind := rows.type_of(name)):
            raise UsageError(
                f"`{option}` names {name!r}, of the type {cells.spelled(kind)}, but that must be a "
                "plain value, such as text, a number or a date."
            )

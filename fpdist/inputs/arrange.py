"""What is done to one block of rows, whatever its layout, on its way to baskets."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.columns import ITEMS, ROWS_WITHOUT_KEY, VALUE, WEIGHT, key_column, segment_column
from fpdist.errors import UsageError
from fpdist.inputs import cells, checks, long
from fpdist.inputs.cells import Values
from fpdist.inputs.convert import Converter
from fpdist.inputs.items import Cleaning
from fpdist.inputs.layout import LONG, Roles
from fpdist.inputs.layouts import ReadItems


@dataclass(frozen=True)
class Tidy:
    """Cleans the cells of a text file, and empties those that stand for nothing."""

    cleaning: Cleaning
    missing: tuple[str, ...]
    untouched: frozenset[str] = frozenset()
    """Columns whose cells are cleaned later, as items."""

    def __call__(self, rows: pa.Table) -> pa.Table:
        if not (self.cleaning or self.missing):
            return rows
        pairs = zip(rows.column_names, rows.columns, strict=True)
        columns = [v if name in self.untouched else self._clean(v) for name, v in pairs]
        return cells.table_of(list(map(self.emptied, columns)), rows.column_names)

    def emptied(self, values: Values) -> Values:
        if not self.missing:
            return values
        if cells.is_list(values.type):
            return cells.with_items(
                cells.one_array(values), self.emptied(cells.one_array(values).flatten())
            )
        if pa.types.is_dictionary(values.type):
            return cells.recoded(values, self.emptied)
        for text in self.missing if not pa.types.is_boolean(values.type) else ():
            with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):  # NA is no number
                marker = pa.array([text]).cast(values.type)
                values = pc.if_else(pc.is_in(values, marker), None, values)
        return values

    def _clean(self, values: Values) -> Values:
        return (self.cleaning.baskets if cells.is_list(values.type) else self.cleaning)(values)


@dataclass(frozen=True)
class Arranger:
    """Turns tidy rows into the columns that the miner reads."""

    roles: Roles
    read_items: ReadItems
    cleaning: Cleaning
    tidy: Tidy
    decimal: str | None
    keep_key: bool
    read_values: Callable[[pa.Table], pa.Array] | None = None
    strays: checks.Strays | None = None
    seen: pa.Array | None = None
    """The items of the first rows, if 12 beside 12.0 is to be refused."""

    @property
    def key(self) -> list[str]:
        """The columns that the key has on the way, where it is needed."""
        is_needed = self.keep_key or self.roles.layout == LONG
        return list(map(key_column, range(len(self.roles.key)))) if is_needed else []

    @property
    def _per_line(self) -> list[str]:
        return [ITEMS, VALUE] if self.read_values else [ITEMS]

    def __call__(self, rows: pa.Table) -> pa.Table:
        """A row for each basket or, in the long layout, for each run of a basket's lines."""
        roles = self.roles
        strays = None if roles.layout == LONG else self.strays
        if strays:
            strays.refuse_totals(rows[strays.name])
        columns = {ITEMS: self.items(rows)}
        if strays:
            strays.refuse_remarks(rows[strays.name], columns[ITEMS])
        if self.read_values:
            columns[VALUE] = self.read_values(rows)
        for index, name in enumerate(roles.segments):
            columns[segment_column(index)] = cells.plain(rows[name])
        if roles.weight is not None:
            columns[WEIGHT] = self.weights(rows)
        for inner, name in zip(self.key, roles.key, strict=False):
            columns[inner] = cells.plain(rows[rows.column_names.index(name)])
        table = pa.table(columns)
        return long.pack(table, self.key, self._per_line) if roles.layout == LONG else table

    def merge(self, packs: pa.Table) -> pa.Table:
        """The baskets of the long layout, from all the runs of their lines."""
        baskets = long.merge(packs, self.key)
        if self.strays:
            self.strays.refuse_totals(baskets[key_column(0)])
            self.strays.refuse_remarks(baskets[key_column(0)], baskets[ITEMS])
        names = [*self._per_line, *map(segment_column, range(len(self.roles.segments)))]
        names += [WEIGHT] if self.roles.weight is not None else []
        if not self.keep_key:
            return baskets.select([*names, ROWS_WITHOUT_KEY])
        return baskets.select(names + self.key).filter(baskets[ITEMS].is_valid())

    def items(self, rows: pa.Table) -> Values:
        found = self.read_items(cells.select(rows, self.roles.items))
        if self.roles.layout == LONG:
            return self._cleaned(cells.one_array(found))
        is_ready = found.type == cells.plain_type(found.type)
        if is_ready and not self.cleaning and self.seen is None:
            return found
        lists = cells.one_array(found)
        return cells.with_items(lists, self._cleaned(lists.flatten()))

    def _cleaned(self, items: pa.Array) -> pa.Array:
        if not cells.is_texts(items.type):
            return cells.plain(items)
        if self.tidy.missing:  # among the items of a joined text
            trimmed = cells.recoded(items, self.cleaning.of_cells())
            items = self.tidy.emptied(trimmed)
        items = cells.recoded(items, self.cleaning)
        if self.seen is not None:
            checks.refuse_twins(items, self.seen)
        return items

    def weights(self, rows: pa.Table) -> pa.Array:
        name, values = self.roles.weight, rows[self.roles.weight]
        if pa.types.is_null(values.type):
            return cells.one_array(values).cast(pa.int64())
        if cells.is_texts(values.type):
            advice = "`weight_col` must hold the whole number of times that a basket counts."
            return Converter(f"The column {name!r}", self.decimal, None, advice).doubles(values)
        if not cells.is_number(cells.plain_type(values.type)):
            kind = cells.spelled(values.type)
            raise UsageError(f"`weight_col` must hold numbers, but its type is {kind}.")
        return cells.plain(values)

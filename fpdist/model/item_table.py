"""The item table, `item_info`: its columns by their part, and what options mean in its terms."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.taxonomy import Levels, Taxonomy
from fpdist.arrays.values import comparable, dictionary_encode, index_in, is_number, is_text, whole
from fpdist.columns import ITEM
from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells
from fpdist.inputs.cells import NUMBER
from fpdist.inputs.cleaning import NORMALIZE, TRIM, Cleaning, without_trailing_zero
from fpdist.inputs.column_names import find_column, fold
from fpdist.settings import Settings, Trait

_as_typed_by_people = Cleaning(frozenset([NORMALIZE, TRIM]))


@dataclass(frozen=True)
class ItemTable:
    table: pa.Table
    """With the keys in the items' type, and a null for every empty cell."""
    settings: Settings
    """As they were given, but with the columns spelled as in the table."""
    cleaning: Cleaning

    @classmethod
    def of(
        cls,
        table: pa.Table,
        settings: Settings,
        kind: pa.DataType,
        cleaning: Cleaning,
        item_col: str | None,
    ) -> "ItemTable":
        names = table.column_names
        usual = [n for like in (item_col or ITEM, ITEM) for n in names if fold(n) == fold(like)]
        key = find_column(names, settings.item_key or [*usual, *names, ""][0], "item_key")
        levels = (find_column(names, name, "levels") for name in settings.levels)
        settings = replace(
            settings,
            item_key=key,
            name_cols=tuple(find_column(names, name, "name_cols") for name in settings.name_cols),
            levels=tuple(dict.fromkeys(levels)),
            across=settings.across and find_column(names, settings.across, "across"),
        )
        columns = {name: _without_blanks(whole(table[name])) for name in names}
        columns |= {
            name: cells.plain(_as_typed_by_people(columns[name])) for name in names if name != key
        }
        table = _also_without_zeros(pa.table(columns), key) if is_text(kind) else pa.table(columns)
        keys = cleaning(by_value(whole(table[key]), kind))
        table = table.set_column(table.column_names.index(key), key, keys).filter(keys.is_valid())
        if not table.num_rows:
            raise no_match(key)
        return cls(table, settings, cleaning)

    @property
    def keys(self) -> pa.Array:
        return whole(self.table[self.settings.item_key])

    @cached_property
    def taxonomy(self) -> Taxonomy:
        across = self.settings.across and whole(self.table[self.settings.across])
        return Taxonomy(self.keys, self._levels(), across)

    def names(self, values: pa.Array) -> pa.Array:
        """The name of each of these mined values, if it is an item with one."""
        rows = index_in(values, self.as_mined(self.keys))
        parts = [self.table[name].cast(pa.string()) for name in self.settings.name_cols]
        named = (whole(part.take(pa.array(rows, mask=rows < 0))).fill_null("") for part in parts)
        return _without_blanks(pc.utf8_trim(pc.binary_join_element_wise(*named, " "), " "))

    def resolved(self) -> tuple[Settings, dict[str, list[Any]]]:
        lists: dict[str, Any] = {}
        typed: dict[str, list[Any]] = {}
        for option in Settings.options(Trait.ITEM_LIST):
            given = getattr(self.settings, option)
            rows = [self._rows_named(item) for item in given]
            plain = [item for item, some in zip(given, rows, strict=True) if some is None]
            typed[option], named = self._spelled(plain), [r for r in rows if r is not None]
            if option == "exclude_items" and self.settings.levels:
                # Raw items are dropped before the levels apply, so they are not looked for after.
                raw = self._raw(plain)
                typed[option] = [i for i, r in zip(typed[option], raw, strict=True) if r is None]
                named = []
            lists[option] = list(typed[option])
            if named:
                numbers, values = self.taxonomy.values_of_rows()
                places = np.unique(numbers[np.any(named, axis=0)])
                lists[option] += values.take(places[places >= 0]).to_pylist()
            if named and not lists[option] and option != "exclude_items":
                # An empty list would allow every item.
                raise UsageError(
                    f"`{option}` allows nothing: the items of {str(list(given))[1:-1]} have no "
                    f"value of the level {' or '.join(map(repr, self.settings.levels))} in "
                    "`item_info`, so there can be no rules. Fill those cells, or mine another "
                    "level."
                )
        return replace(self.settings, **lists), typed

    def _levels(self) -> Levels | None:
        if not self.settings.levels:
            return None
        numbers, keys = dictionary_encode(self.keys)
        example = np.zeros(len(keys), np.int64)
        example[numbers] = np.arange(len(numbers))
        columns: dict[str, pa.Array | None] = {}
        for name in self.settings.levels:
            column = whole(self.table[name])
            codes = dictionary_encode(column)[0]
            if (differing := np.flatnonzero(codes != codes[example[numbers]])).size:
                row = differing[0]
                raise DataError(
                    f"In `item_info`, the item {self.keys[row].as_py()!r} has two values of the "
                    f"level {name!r}: {column[row].as_py()!r} and "
                    f"{column[example[numbers[row]]].as_py()!r}. Give each item one."
                )
            columns[name] = None if name == self.settings.item_key else column.take(example)
        listed = self.settings.exclude_items
        named = [rows for item in listed if (rows := self._rows_named(item)) is not None]
        raw = pa.array([item for item in self._raw(listed) if item is not None], keys.type)
        return Levels.of(keys, columns).without(
            pa.concat_arrays([raw, *(self.keys.filter(rows) for rows in named)])
        )

    def _rows_named(self, item: Any) -> Any:
        """The rows that `column=value` stands for, unless the results spell a value so."""
        name, equals, value = item.partition("=") if isinstance(item, str) else ("", "", "")
        columns = [column for column in self.table.column_names if fold(column) == fold(name)]
        levels = self.settings.levels
        if not (equals and columns) or (len(levels) > 1 and columns[0] in levels):
            return None
        column = whole(self.table[columns[0]])
        wanted = by_value(_as_typed_by_people(pa.array([value])), column.type)
        rows = index_in(column, wanted.drop_null()) >= 0
        return rows if rows.any() else None

    def _raw(self, listed: Any) -> list[Any]:
        """Each listed item as the raw item that it names, or None."""
        key, levels = self.settings.item_key, self.settings.levels
        texts = pa.array([str(item).removeprefix(f"{key}=") for item in listed], pa.string())
        items = self.cleaning(by_value(texts, self.keys.type))
        known = index_in(items, self.keys) >= 0
        if key in levels:  # an item without a row is still mined at its own level
            known |= np.array([self._level_named(item) in (None, key) for item in listed], bool)
        return [item if ok else None for item, ok in zip(items.to_pylist(), known, strict=True)]

    def _level_named(self, item: Any) -> str | None:
        name, equals, _ = str(item).partition("=")
        return next((n for n in self.settings.levels if equals and fold(n) == fold(name)), None)

    def _spelled(self, listed: list[Any]) -> list[Any]:
        """As the results spell them. With several levels, a bare item is one at the key's."""
        key, levels = self.settings.item_key, self.settings.levels
        if len(levels) < 2:
            return listed if levels and levels[0] != key else self.cleaning.listed(listed)
        mined = []
        for item in listed:
            level = self._level_named(item)
            value = str(item).partition("=")[2] if level else str(item)
            value = self.cleaning.listed([value])[0] if level in (None, key) else value
            mined.append(f"{level or key}={value}" if level or key in levels else str(item))
        return mined

    def as_mined(self, keys: pa.Array) -> pa.Array:
        if len(self.settings.levels) < 2:
            return keys
        return pc.binary_join_element_wise(f"{self.settings.item_key}=", keys.cast(pa.string()), "")


def resolved(
    given: Settings, cleaning: Cleaning, table: ItemTable | None
) -> tuple[Settings, dict[str, list[Any]]]:
    """The settings with each list of items as mined values, and those that were typed as such."""
    if table:
        return table.resolved()
    lists: dict[str, Any] = {
        name: cleaning.listed(getattr(given, name)) for name in Settings.options(Trait.ITEM_LIST)
    }
    return replace(given, **lists), lists


def no_match(key: str | None) -> DataError:
    return DataError(
        f"No item of the baskets is in the column {key!r} of `item_info`. Name its column of items "
        "in `item_key`."
    )


def by_value(values: pa.Array, kind: pa.DataType) -> pa.Array:
    """In another type, with a null for each that is not a value of it: the text 007 is 7."""
    try:
        if is_text(values.type) and is_number(kind):
            texts = pc.replace_substring_regex(pc.utf8_trim(values, " "), r"^\+|\.0*$", "")
            pattern = r"^-?[0-9]{1,38}$" if pa.types.is_integer(kind) else NUMBER
            values = pc.if_else(pc.match_substring_regex(texts, pattern), texts, None)
            values = values.cast(pa.decimal128(38) if pa.types.is_integer(kind) else kind)
        if is_text(kind) and pa.types.is_floating(values.type):
            # As a float, a barcode would be spelled 4.006381333931e+12.
            integers, is_whole = comparable(values, pa.int64())
            return pc.if_else(pa.array(is_whole), integers.cast(kind), values.cast(kind))
        if is_text(kind):
            return values.cast(kind)
        converted, exact = comparable(values, kind)
    except pa.ArrowException:
        return pa.nulls(len(values), kind)
    return pc.if_else(pa.array(exact), converted, None)


def _also_without_zeros(table: pa.Table, key: str) -> pa.Table:
    """If every key ends in .0, as pandas writes ids when one is blank, each also stands without."""
    keys = whole(table[key])
    if not is_text(keys.type):
        return table
    bare = without_trailing_zero(keys.cast(pa.string())).cast(keys.type)
    if not pc.all(pc.not_equal(bare, keys)).as_py():
        return table
    return pa.concat_tables([table.set_column(table.column_names.index(key), key, bare), table])


def _without_blanks(column: pa.Array) -> pa.Array:
    column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    if pa.types.is_floating(column.type):
        return pc.if_else(pc.is_nan(column), None, column)
    return pc.if_else(pc.equal(column, ""), None, column) if is_text(column.type) else column

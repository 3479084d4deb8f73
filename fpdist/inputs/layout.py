"""How a table holds baskets: which column plays which part, and what its values mean.

Spark and Arrow both follow these rules, so this module knows neither.
"""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from fpdist.errors import UsageError

BASKETS, LONG, ONE_HOT = LAYOUTS = ("baskets", "long", "one-hot")

ITEMS = "items"
ROWS_WITHOUT_KEY = "_rows_without_key"
"""The column that counts, on rows with null items, the rows left out for a null key."""

# A one-hot cell, trimmed and in lower case, is one of these words or a number of 0 or more.
PRESENT = ("1", "true", "yes")
ABSENT = ("0", "false", "no", "")
NUMBER = r"^[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?$"

# Messages whose %s an executor fills in.
NOT_ONE_HOT = (
    "The one-hot column '%s' holds '%s'. A cell must be true, yes or a number above 0 for present, "
    "or false, no, 0 or empty for absent. If the column is an id, name it in `index_col`. "
    "If a file has lines above its header, give `skip_rows`."
)
TWO_WEIGHTS = (
    "The basket %s has two weights, %s and %s. `weight_col` is the number of times that a whole "
    "basket counts, so it must be the same on all of its rows."
)

LAYOUT_ADVICE = (
    "For a row per item, give `basket_col` and `item_col`. "
    "For a column per item, set `layout` to one-hot."
)

# What spreadsheets, pandas and Spark call a column that has no name.
_UNNAMED = re.compile(r"\s*|Unnamed: 0|_c0")
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def _option(default: Any, help: str) -> Any:
    return field(default=default, metadata={"help": help})


@dataclass(frozen=True)
class Roles:
    """A layout applied to a table: the columns by their part, spelled as in the table."""

    layout: str
    items: tuple[str, ...]
    """The array column, the item column, or the one-hot columns."""
    key: tuple[str, ...] = ()
    segments: tuple[str, ...] = ()
    weight: str | None = None

    def carried(self, keep_key: bool) -> list[str]:
        """The columns that stand beside the items in the table of baskets."""
        names = [*(self.key if keep_key else ()), *self.segments]
        names += [] if self.weight is None else [self.weight]
        if any(name.lower() == ITEMS for name in names):
            raise UsageError(f"The name {ITEMS!r} is for the baskets' items. Rename that column.")
        return list(dict.fromkeys(names))


@dataclass(frozen=True)
class Layout:
    """Where the baskets are in the input."""

    layout: str | None = _option(
        None,
        "baskets (a row per basket), long (a row per item) or one-hot (a column per item). "
        "`basket_col` and `item_col` imply long.",
    )
    items_col: str | None = _option(
        None, "The column that holds a basket's items. By default 'items', or the only array."
    )
    basket_cols: tuple[str, ...] = _option(
        (), "In the long layout, the column that identifies a basket. Several make a compound key."
    )
    item_col: str | None = _option(None, "In the long layout, the column that holds the item.")
    index_col: str | int | None = _option(
        None, "An id column that holds no item: its name, or its position from 0."
    )
    ignore_case: bool = _option(False, "Merge items that differ only in letter case.")

    def __post_init__(self) -> None:
        object.__setattr__(self, "basket_cols", as_names(self.basket_cols))
        if self.layout is not None and self.layout not in LAYOUTS:
            raise UsageError(f"`layout` is {self.layout!r}, but must be baskets, long or one-hot.")
        given = {
            "basket_col": (self.basket_cols or None, [LONG]),
            "item_col": (self.item_col, [LONG]),
            "items_col": (self.items_col, [BASKETS]),
            "index_col": (self.index_col, [BASKETS, ONE_HOT]),
        }
        for name, (value, layouts) in given.items():
            if value is not None and self.kind not in layouts:
                raise UsageError(
                    f"`{name}` is for the {' or '.join(layouts)} layout, not for {self.kind}."
                )
        if self.kind == LONG and (not self.basket_cols or self.item_col is None):
            raise UsageError(
                "The long layout, with a row per item, needs both `basket_col` and `item_col`. "
                "For a column that holds whole baskets, give `items_col`."
            )

    @property
    def kind(self) -> str:
        """The layout that applies, whether given or implied."""
        return self.layout or (LONG if self.basket_cols or self.item_col is not None else BASKETS)

    def roles(
        self,
        columns: Sequence[str],
        arrays: Sequence[str] = (),
        segment_cols: Sequence[str] = (),
        weight_col: str | None = None,
    ) -> Roles:
        """Give each of a table's columns its part. `arrays` are those that hold lists."""
        segments = _find_all(columns, segment_cols, "segment_cols")
        weight = None if weight_col is None else find_column(columns, weight_col, "weight_col")
        key = self.index(columns)
        if self.kind == ONE_HOT:
            aside = {*key, *segments, weight}
            items = tuple(name for name in columns if name not in aside)
            if not items:
                raise UsageError(f"No column is left for the items. {list_columns(columns)}")
            return Roles(ONE_HOT, items, key, segments, weight)
        if self.kind == LONG:
            key = _find_all(columns, self.basket_cols, "basket_col")
            item = find_column(columns, str(self.item_col), "item_col")
        else:
            item = self._array_column(columns, arrays)
        if item in (*key, *segments, weight):
            raise UsageError(f"The column {item!r} holds the items, so it can play no other part.")
        if self.kind == BASKETS and self.index_col is None:
            key = tuple(name for name in columns if name != item)
        return Roles(self.kind, (item,), key, segments, weight)

    def index(self, columns: Sequence[str]) -> tuple[str, ...]:
        """The id columns: the one that was named, and those that have no name of their own."""
        found = [name for name in columns[:1] if _UNNAMED.fullmatch(name)]
        found += filter(_PANDAS_INDEX.fullmatch, columns)
        wanted = self.index_col
        if wanted is not None:
            by_position = str(wanted).isdecimal() and wanted not in columns
            if by_position and int(wanted) < len(columns):
                found.append(columns[int(wanted)])
            else:
                found.append(find_column(columns, str(wanted), "index_col"))
        return tuple(dict.fromkeys(found))

    def _array_column(self, columns: Sequence[str], arrays: Sequence[str]) -> str:
        if self.items_col is not None:
            return find_column(columns, self.items_col, "items_col")
        usual = [name for name in columns if fold(name) == ITEMS]
        for candidates in ([name for name in usual if name in arrays], arrays, usual):
            if len(candidates) == 1:
                return candidates[0]
        raise UsageError(
            f"It is not clear where the baskets are. {list_columns(columns)} "
            f"For a column that holds whole baskets, give `items_col`. {LAYOUT_ADVICE}"
        )


def as_names(names: Any) -> tuple[str, ...]:
    """One column name, several or None, as a tuple."""
    if names is None:
        return ()
    return (str(names),) if isinstance(names, str | int) else tuple(map(str, names))


def fold(name: str) -> str:
    """A column's name without what people vary freely: letter case and outer spaces."""
    return name.strip().casefold()


def find_column(columns: Sequence[str], name: str, option: str) -> str:
    """The table's own spelling of a column that `option` names."""
    found = [c for c in columns if c == name] or [c for c in columns if fold(c) == fold(name)]
    if len(found) == 1:
        return found[0]
    if found:
        raise UsageError(f"`{option}` is {name!r}, but {len(found)} columns have that name.")
    spellings = {fold(column): column for column in columns}
    near = difflib.get_close_matches(fold(name), spellings, n=1)
    hint = f" Did you mean {spellings[near[0]]!r}?" if near else ""
    raise UsageError(
        f"`{option}` is {name!r}, but there is no such column. {list_columns(columns)}{hint}"
    )


def _find_all(columns: Sequence[str], names: Sequence[str], option: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(find_column(columns, name, option) for name in as_names(names)))


def list_columns(columns: Sequence[str], most: int = 20) -> str:
    shown = ", ".join(repr(name[:80]) for name in columns[:most]) or "none"
    more = f" and {len(columns) - most:,} more" if len(columns) > most else ""
    return f"The columns are {shown}{more}."


def not_baskets(column: str, kind: object) -> UsageError:
    return UsageError(
        f"The column {column!r} has the type {kind}, but a basket must be an array of plain "
        f"values, such as text or numbers. Name such a column in `items_col`. {LAYOUT_ADVICE}"
    )


def not_items(column: str, kind: object) -> UsageError:
    return UsageError(
        f"`item_col` {column!r} has the type {kind}, but an item must be a plain value, such as "
        "text or a number. For a column that holds whole baskets, give `items_col` instead."
    )


def not_one_hot(column: str, kind: object) -> UsageError:
    return UsageError(
        f"The one-hot column {column!r} has the type {kind}, but must hold booleans, numbers or "
        "words. If it is an id, name it in `index_col`."
    )

"""How a table holds baskets: which column plays which part."""

import difflib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from fpdist.columns import ITEMS
from fpdist.errors import UsageError
from fpdist.inputs.bins import parse_bins

BASKETS, LONG, ONE_HOT, ATTRIBUTES = LAYOUTS = ("baskets", "long", "one-hot", "attributes")
PADDED = "padded"
"""The baskets layout, where a table has an item or a gap in each cell."""

LAYOUT_ADVICE = (
    "For a row per item, give `basket_col` and `item_col`. "
    "For a column per item, set `layout` to one-hot. "
    "To mine each cell as column=value, as in a survey or a log, set it to attributes."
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
    """The column of lists, the item column, or the columns that each hold or stand for one."""
    key: tuple[str, ...] = ()
    segments: tuple[str, ...] = ()
    weight: str | None = None
    basket_fields: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    """The part of the key that was named as a basket's id."""


@dataclass(frozen=True)
class Layout:
    """Where the baskets are in the input."""

    layout: str | None = _option(
        None,
        "baskets (a row per basket), long (a row per item), one-hot (a column per item) or "
        "attributes (each cell is an item, column=value). `basket_col` and `item_col` imply long.",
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
    basket_fields: tuple[str, ...] = _option(
        (), "In the long layout, a column that is filled on one row and holds for its whole basket."
    )
    ignore_cols: tuple[str, ...] = _option(
        (), "Where a row is a basket, a column that holds no item and plays no other part."
    )
    columns: tuple[str, ...] = _option(
        (), "In the attributes layout, a column to mine. By default, all that play no other part."
    )
    bins: dict[str, Any] = field(
        default_factory=dict,
        metadata={
            "help": "How to cut an attribute into ranges: age=4 for four of about equal count, "
            "age=18,65 at these cuts, or zip=0 not at all."
        },
    )
    trust_layout: bool = _option(
        False, "Read the input as told, even if its first rows look like something else."
    )

    def __post_init__(self) -> None:
        for name in ("basket_cols", "basket_fields", "ignore_cols", "columns"):
            object.__setattr__(self, name, as_names(getattr(self, name)))
        if not isinstance(self.bins, Mapping):
            raise UsageError("`bins` must be a dict, such as {'age': 4} or {'age': [18, 65]}.")
        object.__setattr__(self, "bins", {str(k): parse_bins(k, v) for k, v in self.bins.items()})
        if self.layout is not None and self.layout not in LAYOUTS:
            raise UsageError(
                f"`layout` is {self.layout!r}, but must be baskets, long, one-hot or attributes."
            )
        given = {
            "basket_col": (self.basket_cols or None, [LONG]),
            "item_col": (self.item_col, [LONG]),
            "items_col": (self.items_col, [BASKETS]),
            "index_col": (self.index_col, [BASKETS, ONE_HOT, ATTRIBUTES]),
            "column": (self.columns or None, [ATTRIBUTES]),
            "bins": (self.bins or None, [ATTRIBUTES]),
            "basket_field": (self.basket_fields or None, [LONG]),
            "ignore_col": (self.ignore_cols or None, [BASKETS, ONE_HOT, ATTRIBUTES]),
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
        if self.layout is None and (self.basket_cols or self.item_col is not None):
            return LONG
        return self.layout or (ATTRIBUTES if self.columns or self.bins else BASKETS)

    @property
    def is_checked(self) -> bool:
        """Whether to refuse an input that looks like another layout."""
        return not self.trust_layout and self.layout != BASKETS

    def roles(
        self,
        columns: Sequence[str],
        arrays: Sequence[str] = (),
        segment_cols: Sequence[str] = (),
        weight_col: str | None = None,
    ) -> Roles:
        """Give each of a table's columns its part. `arrays` are those that hold lists."""
        segments = find_columns(columns, segment_cols, "segment_cols")
        weight = None if weight_col is None else find_column(columns, weight_col, "weight_col")
        ids = key = self.index(columns)
        aside = {*key, *segments, weight, *find_columns(columns, self.ignore_cols, "ignore_col")}
        others = tuple(name for name in columns if name not in aside)
        if self.kind == ATTRIBUTES:
            items = find_columns(columns, self.columns or others, "column")
            if not items:
                raise UsageError(f"No column is left for the items. {list_columns(columns)}")
            if self.index_col is None:
                key = tuple(name for name in columns if name not in items)
            return Roles(ATTRIBUTES, items, key, segments, weight, ids=ids)
        if self.kind == ONE_HOT or (self.kind == BASKETS and self._is_padded(others, arrays)):
            if not others:
                raise UsageError(f"No column is left for the items. {list_columns(columns)}")
            return Roles(
                ONE_HOT if self.kind == ONE_HOT else PADDED, others, key, segments, weight, ids=ids
            )
        if self.kind == LONG:
            ids = key = find_columns(columns, self.basket_cols, "basket_col")
            item = find_column(columns, str(self.item_col), "item_col")
        else:
            item = self._array_column(columns, arrays)
        fields = find_columns(columns, self.basket_fields, "basket_field")
        if item in (*key, *segments, weight, *fields):
            raise UsageError(f"The column {item!r} holds the items, so it can play no other part.")
        if self.kind == BASKETS and self.index_col is None:
            key = tuple(name for name in columns if name != item)
        return Roles(self.kind, (item,), key, segments, weight, fields, ids)

    def _is_padded(self, columns: Sequence[str], arrays: Sequence[str]) -> bool:
        """Whether each cell is an item, as said or as names such as 0, 1 or Item1, Item2 show."""
        if arrays or self.items_col is not None or ITEMS in map(fold, columns):
            return False
        stems = {name.rstrip("0123456789") for name in columns}
        is_numbered = len(stems) == 1 and stems.isdisjoint(columns)
        return is_numbered or self.layout == BASKETS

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
            f"For a column that holds whole baskets, give `items_col`. {LAYOUT_ADVICE} "
            "If a row is a basket with an item in each cell, set `layout` to baskets."
        )


@dataclass(frozen=True)
class Parts:
    """The parts that the user has given to columns."""

    layout: Layout
    segment_cols: tuple[str, ...] = ()
    weight_col: str | None = None
    keep_key: bool = False
    """Whether the baskets also get the columns that identify them."""
    value_col: str | None = None


def as_names(names: Any) -> tuple[str, ...]:
    """One column name, several or None, as a tuple."""
    if names is None:
        return ()
    return (str(names),) if isinstance(names, str | int) else tuple(map(str, names))


def fold(name: str) -> str:
    """A column's name without what people vary freely: letter case, spaces and Unicode form."""
    return unicodedata.normalize("NFC", name).replace("\xa0", " ").strip().casefold()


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


def find_columns(columns: Sequence[str], names: Sequence[str], option: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(find_column(columns, name, option) for name in as_names(names)))


def list_columns(columns: Sequence[str], most: int = 20) -> str:
    shown = ", ".join(repr(name[:80]) for name in columns[:most]) or "none"
    more = f" and {len(columns) - most:,} more" if len(columns) > most else ""
    return f"The columns are {shown}{more}."

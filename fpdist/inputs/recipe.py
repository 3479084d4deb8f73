"""Every reading option, declared once. The command's options and Python's keywords follow."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from enum import Enum
from typing import Any

from fpdist.errors import UsageError
from fpdist.inputs import formats
from fpdist.inputs.bins import parse_bins
from fpdist.inputs.column_names import as_names

BASKETS, LONG, ONE_HOT, ATTRIBUTES = LAYOUTS = ("baskets", "long", "one-hot", "attributes")
LAYOUT_ADVICE = (
    "For a row per item, give `basket_col` and `item_col`. "
    "For a column per item, set `layout` to one-hot. "
    "To mine each cell as column=value, as in a survey or a log, set it to attributes."
)

_SEPARATOR_NAMES = {"\\t": "\t", "tab": "\t", "space": " ", "comma": ",", "semicolon": ";"}
# An option that can be repeated may be named in the singular.
_PLURAL = {
    name: f"{name}s" for name in ("basket_col", "basket_field", "ignore_col", "column", "option")
}


class Scope(Enum):
    """What an option is about. That decides which new baskets inherit it from mined ones."""

    SOURCE = "which rows to read: never inherited"
    FILE = "how a file was saved: inherited by a file of the same kind"
    CELLS = "what cells mean: always inherited"
    LAYOUT = "where the baskets are: inherited by a table that has those columns"


def _option(scope: Scope, default: Any, help: str, kind: type = str) -> Any:
    metadata = {"scope": scope, "help": help, "kind": kind}
    if kind is dict:
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Recipe:
    """What to read, and how. An option at its default counts as not given."""

    path: str = ""
    """A file, a folder, a glob or a catalog table. Empty for data in memory."""

    layout: str | None = _option(
        Scope.LAYOUT,
        None,
        "baskets (a row per basket), long (a row per item), one-hot (a column per item) or "
        "attributes (each cell is an item, column=value). `basket_col` and `item_col` imply long.",
    )
    items_col: str | None = _option(
        Scope.LAYOUT,
        None,
        "The column that holds a basket's items. By default 'items', or the only array.",
    )
    basket_cols: tuple[str, ...] = _option(
        Scope.LAYOUT,
        (),
        "In the long layout, the column that identifies a basket. Several make a compound key.",
    )
    item_col: str | None = _option(
        Scope.LAYOUT, None, "In the long layout, the column that holds the item."
    )
    index_col: str | int | None = _option(
        Scope.LAYOUT, None, "An id column that holds no item: its name, or its position from 0."
    )
    ignore_case: bool = _option(
        Scope.CELLS, False, "Merge items that differ only in letter case.", bool
    )
    basket_fields: tuple[str, ...] = _option(
        Scope.LAYOUT,
        (),
        "In the long layout, a column that is filled on one row and holds for its whole basket.",
    )
    fill_down: tuple[str, ...] = _option(
        Scope.LAYOUT,
        (),
        "A column whose empty cells take the value above them, such as a key that is only on an "
        "order's first line.",
    )
    ignore_cols: tuple[str, ...] = _option(
        Scope.LAYOUT,
        (),
        "Where a row is a basket, a column that holds no item and plays no other part.",
    )
    columns: tuple[str, ...] = _option(
        Scope.LAYOUT,
        (),
        "In the attributes or one-hot layout, a column to mine. By default, all that play no "
        "other part.",
    )
    bins: dict[str, Any] = _option(
        Scope.LAYOUT,
        None,
        "How to cut an attribute into ranges: age=4 for four of about equal count, age=18,65 at "
        "these cuts, or zip=0 not at all.",
        dict,
    )
    trust_layout: bool = _option(
        Scope.LAYOUT,
        False,
        "Read the input as told, even if its first rows look like something else.",
        bool,
    )

    format: str | None = _option(
        Scope.SOURCE,
        None,
        f"{formats.LISTED}, delta, table (in the catalog), or any other Spark source. By default "
        "it follows the file's name.",
    )
    options: dict[str, str] = _option(
        Scope.SOURCE, None, "An option of the Spark source, as key=value.", dict
    )
    where: str | None = _option(
        Scope.SOURCE, None, "A SQL condition. Only the rows that meet it are read."
    )
    sep: str | None = _option(
        Scope.FILE, None, "The character between the fields of a text file, or 'tab'."
    )
    item_sep: str | None = _option(
        Scope.LAYOUT,
        None,
        "The character between the items, if one field lists them, as in 'milk|bread'.",
    )
    encoding: str | None = _option(
        Scope.FILE,
        None,
        "The encoding of a text file, such as windows-1252 or utf-16. By default UTF-8.",
    )
    header: bool | None = _option(
        Scope.FILE,
        None,
        "Whether a text file's first row names its columns. Without a header they go by position, "
        "from 0. By default a table has one, and a file with a basket a line has none.",
        bool,
    )
    skip_rows: int | None = _option(
        Scope.FILE, None, "The number of lines to skip at the top of each text file.", int
    )
    item_names: str | None = _option(
        Scope.SOURCE,
        None,
        "A file with the columns item and name, to label the summary and the exports.",
    )
    sheet: str | None = _option(
        Scope.FILE, None, "The name of the sheet to read, if a workbook has several."
    )
    decimal: str | None = _option(
        Scope.CELLS,
        None,
        "The decimal mark of numbers in text: ',' for 1.234,5 or '.' for 1,234.5.",
    )
    date_format: str | None = _option(
        Scope.CELLS,
        None,
        "How dates in text are spelled, if not as 2026-03-15: such as '%d/%m/%Y %H:%M'.",
    )
    missing: tuple[str, ...] = _option(
        Scope.CELLS, (), "A text that stands for an empty cell and is no item, such as NA or -1."
    )
    trailing_zero: str | None = _option(
        Scope.CELLS, None, "drop reads the item 12.0 as 12, and keep lets them be two items."
    )

    # These are mining parameters too, and are declared as options in `fpdist.settings`.
    segment_cols: tuple[str, ...] = ()
    weight_col: str | None = None
    value_col: str | None = None
    customer_col: str | None = None

    # Mining settles these two, and new baskets must follow it to give the same items.
    cleaning: tuple[str, ...] | None = None
    """The steps by which items are cleaned: see `fpdist.inputs.cleaning`."""
    attributes: dict[str, Any] | None = None
    """In the attributes layout, the columns that are mined, each with its cuts or None."""

    @classmethod
    def of(cls, path: str = "", /, **keywords: Any) -> "Recipe":
        """From keywords that are named like the command's options. None is the default."""
        own, others = split_keywords(keywords, [each.name for each in fields(cls)[1:]])
        for name in others:
            raise UsageError(f"There is no reading option {name!r}.")
        return cls(path, **{name: value for name, value in own.items() if value is not None})

    def __post_init__(self) -> None:
        self._normalize()
        if self.layout is not None and self.layout not in LAYOUTS:
            raise UsageError(
                f"`layout` is {self.layout!r}, but must be baskets, long, one-hot or attributes."
            )
        if self.decimal not in (None, ",", "."):
            raise UsageError(f"`decimal` is {self.decimal!r}, but must be ',' or '.'.")
        if self.trailing_zero not in (None, "drop", "keep"):
            raise UsageError(
                f"`trailing_zero` is {self.trailing_zero!r}, but must be drop or keep."
            )
        if self.date_format is not None and "%" not in self.date_format:
            raise UsageError(
                f"`date_format` is {self.date_format!r}, but must be in the codes of strptime, "
                "such as '%d/%m/%Y %H:%M'."
            )
        if not isinstance(self.skip_rows or 0, int) or (self.skip_rows or 0) < 0:
            raise UsageError(f"`skip_rows` is {self.skip_rows!r}, but must be 0 or more.")
        if self.header not in (None, True, False):
            raise UsageError(f"`header` is {self.header!r}, but must be true or false.")

    def _normalize(self) -> None:
        """Give each value the one form that the reader expects."""
        if not isinstance(self.bins, Mapping):
            raise UsageError("`bins` must be a dict, such as {'age': 4} or {'age': [18, 65]}.")
        missing = self.missing if isinstance(self.missing, list | tuple | set) else [self.missing]
        values: dict[str, Any] = {
            "missing": tuple(str(text) for text in missing if text is not None),
            "bins": {str(name): parse_bins(name, bins) for name, bins in self.bins.items()},
        }
        for name in ("basket_cols", "basket_fields", "fill_down", "ignore_cols", "columns"):
            values[name] = as_names(getattr(self, name))
        values["segment_cols"] = as_names(self.segment_cols)
        for name in ("items_col", "item_col", "weight_col", "value_col", "customer_col"):
            if isinstance(position := getattr(self, name), int):
                values[name] = str(position)
        for name in ("sep", "item_sep"):
            if (separator := getattr(self, name)) is not None:
                values[name] = character(separator, name)
        if self.format:
            values["format"] = formats.named(self.format)
        if self.header is None and self.option("header") is not None:
            values["header"] = self.is_set("header")
        for name, value in values.items():
            object.__setattr__(self, name, value)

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

    @property
    def columns_by_option(self) -> dict[str, tuple[str, ...]]:
        """What the options give for columns: names, positions and expressions."""
        options = ["items_col", "item_col", "index_col", "weight_col", "value_col", "customer_col"]
        options += ["basket_col", "basket_field", "fill_down", "ignore_col", "column"]
        values = {
            name: getattr(self, _PLURAL.get(name, name)) for name in [*options, "segment_cols"]
        }
        return {name: tuple(filter(None, as_names(value))) for name, value in values.items()}

    @property
    def named_columns(self) -> list[str]:
        return [name for names in self.columns_by_option.values() for name in names]

    def option_that_names(self, column: str) -> str:
        """The first that gives this column, by itself or within a formula."""
        given = self.columns_by_option.items()
        return next(option for option, names in given if any(column in name for name in names))

    def refuse_file_options(self) -> None:
        """For data that is not read from a file."""
        for name in ("format", "options", "sep", "encoding", "skip_rows", "sheet"):
            if getattr(self, name):
                raise UsageError(f"`{name}` is for reading a file, but this is not a path.")
        if self.header is False:
            raise UsageError("`header` is for reading a file, but this is not a path.")

    def check_layout(self) -> None:
        """Refuse options that belong to different layouts, or only half of the long one."""
        rows_are_baskets = [BASKETS, ONE_HOT, ATTRIBUTES]
        given = {
            "basket_col": (self.basket_cols or None, [LONG]),
            "item_col": (self.item_col, [LONG]),
            "items_col": (self.items_col, [BASKETS]),
            "index_col": (None if self.index_col == "" else self.index_col, rows_are_baskets),
            "column": (self.columns or None, [ATTRIBUTES, ONE_HOT]),
            "bins": (self.bins or None, [ATTRIBUTES]),
            "basket_field": (self.basket_fields or None, [LONG]),
            "ignore_col": (self.ignore_cols or None, rows_are_baskets),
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

    def given(self, *scopes: Scope) -> dict[str, Any]:
        """The options of these scopes that are not at their defaults."""
        names = (each.name for each in OPTIONS if each.metadata["scope"] in scopes)
        values = {name: getattr(self, name) for name in names}
        return {name: value for name, value in values.items() if value != getattr(_NONE, name)}

    def option(self, *names: str) -> str | None:
        """The value of a Spark option under any of its names, whose letter case is free."""
        wanted = {name.lower() for name in names}
        return next((str(v) for key, v in self.options.items() if key.lower() in wanted), None)

    def is_set(self, name: str) -> bool:
        """Whether a Spark option is true."""
        return (self.option(name) or "").lower() == "true"


OPTIONS: list[Field[Any]] = [each for each in fields(Recipe) if each.metadata]
"""The fields that users give. Each has a `scope`, a `help` and a `kind` in its metadata."""


def split_keywords(
    keywords: Mapping[str, Any], names: list[str] | None = None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords that are reading options, under the names of their fields, and the others."""
    names = names or [each.name for each in OPTIONS]
    renamed = {_PLURAL.get(name, name): value for name, value in keywords.items()}
    reading = {name: value for name, value in renamed.items() if name in names}
    return reading, {name: value for name, value in renamed.items() if name not in names}


def character(value: str, option: str) -> str:
    """A separator, from the character itself or from its name."""
    found = _SEPARATOR_NAMES.get(value.lower(), value)
    if len(found) != 1 or found in '"\r\n':
        raise UsageError(f"`{option}` is {value!r}, but must be one character, 'tab' or 'space'.")
    return found


_NONE = Recipe()

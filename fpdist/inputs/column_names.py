"""Finding a column by the name that a user gave it, and telling what a name suggests."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from fpdist.errors import UsageError

_USUAL = re.compile(
    r"(basket|customer|invoice|item|member|order|product|receipt|session|transaction|user)s?"
    r"[ _]?(id|no|number|name|code|description)?|t?id|date|sku|quantity|qty"
)
_CUSTOMER = re.compile(
    r"(customer|client|cust|member|shopper|user|household|loyalty|loyalty[ _]?card|buyer|visitor)"
    r"[ _-]?(id|no|number|key|code|#)?"
)

# What spreadsheets, pandas and Spark call a column that has no name.
_UNNAMED = re.compile(r"\s*|Unnamed: 0|_c0")
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def as_names(names: Any) -> tuple[str, ...]:
    """One column name, several or None, as a tuple."""
    if names is None:
        return ()
    return (str(names),) if isinstance(names, str | int) else tuple(map(str, names))


def fold(name: str) -> str:
    """A column's name without what people vary freely: letter case, spaces and Unicode form."""
    return unicodedata.normalize("NFC", name).replace("\xa0", " ").strip().casefold()


def unnamed(position: int) -> str:
    """What Spark, and so we, call a column that has no name."""
    return f"_c{position}"


def position_in(name: str) -> int | None:
    """The position that a name such as 2 or _c2 stands for."""
    found = re.fullmatch(r"(?:_c)?([0-9]+)", name)
    return int(found[1]) if found else None


def index_columns(columns: Sequence[str]) -> list[str]:
    """Those that have no name of their own, and so hold an id, as pandas writes its index."""
    return [*filter(_UNNAMED.fullmatch, columns[:1]), *filter(_PANDAS_INDEX.fullmatch, columns)]


class ColumnIndex:
    """The columns of a table, of which there may be thousands, by the names that users give."""

    def __init__(self, columns: Sequence[str]) -> None:
        self.columns = columns
        self._by_folded_name: dict[str, list[str]] = defaultdict(list)
        for column in columns:
            self._by_folded_name[fold(column)].append(column)

    def matches(self, name: str) -> list[str]:
        """Those of exactly this name or, failing that, of this name in any letter case.

        A column without a name answers to its position in either spelling, as 2 or as _c2.
        """
        alike = self._by_folded_name.get(fold(name), [])
        if not alike and (position := position_in(name)) is not None:
            other = unnamed(position) if name.isdecimal() else str(position)
            alike = self._by_folded_name.get(other, [])
        return [column for column in alike if column == name] or alike

    def find(self, name: str, option: str) -> str:
        """The table's own spelling of a column that `option` names."""
        found = self.matches(name)
        if len(found) == 1:
            return found[0]
        if found:
            raise UsageError(f"`{option}` is {name!r}, but {len(found)} columns have that name.")
        message = f"`{option}` is {name!r}, but there is no such column. "
        message += list_columns(self.columns) + self.suggestion(name)
        if name.isdecimal():
            message += (
                " Columns go by position in a text file without a header: set `header` to false."
            )
        raise UsageError(message)

    def suggestion(self, name: str) -> str:
        near = difflib.get_close_matches(fold(name), self._by_folded_name, n=1)
        return f" Did you mean {self._by_folded_name[near[0]][0]!r}?" if near else ""


def find_column(columns: Sequence[str], name: str, option: str) -> str:
    return ColumnIndex(columns).find(name, option)


def list_columns(columns: Sequence[str], most: int = 20) -> str:
    shown = ", ".join(repr(name[:80]) for name in columns[:most]) or "none"
    more = f" and {len(columns) - most:,} more" if len(columns) > most else ""
    return f"The columns are {shown}{more}."


def in_sql(name: str) -> str:
    """A column's name as it is written in a condition."""
    return name if re.fullmatch(r"[A-Za-z]\w*", name) else backticked(name)


def backticked(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def is_usual_name(name: str) -> bool:
    """Whether it is what the columns of order lines are usually called."""
    return _USUAL.fullmatch(fold(name)) is not None


def is_id_name(name: str) -> bool:
    return is_usual_name(name) or bool(re.search(r"(?i:(^|[\W_])(id|key|no))$|[a-z]I[dD]$", name))


def named_like_a_customer(columns: Iterable[str]) -> str | None:
    return next((name for name in columns if _CUSTOMER.fullmatch(fold(name))), None)

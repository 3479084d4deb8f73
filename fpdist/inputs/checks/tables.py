"""Signs that reading a table as told would mine the wrong thing, whatever its source or engine."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells, flags
from fpdist.inputs.checks.basket_lines import ENOUGH, IF_BASKETS
from fpdist.inputs.cleaning import TRAILING_ZERO
from fpdist.inputs.column_names import in_sql, is_id_name
from fpdist.inputs.hints import mended_by

_MARKERS = ["-1", "-2", "0", "-", "?", "NA", "N/A", "#N/A", "<NA>", "\\N"]
_MARKERS += ["nan", "NaN", "None", "null", "NULL"]
_TOTALS = [
    spelling(word) + end
    for word in ("total", "totals", "grand total", "subtotal", "sum")
    for spelling in (str.lower, str.upper, str.title, str.capitalize)
    for end in ("", ":")
]
_ID = r"^\S*\d\S*$"
_IF_NOT = "If that is wrong, set `trust_layout`."


def refuse_markers(lists: pa.Array) -> None:
    """Refuse what pads baskets to one length, stands between their items or ends them all."""
    items = cells.plain(lists.flatten())
    if not (cells.is_texts(items.type) or cells.is_number(items.type) or items.type == pa.bool_()):
        return
    texts = items.cast(pa.string())
    values = set(texts.unique().to_pylist())
    is_flags = items.type == pa.bool_() or values - {None} == {"0", "1"}
    if not is_flags and values.isdisjoint(_MARKERS):
        return
    rows = list(filter(None, cells.with_items(lists, texts).to_pylist()))
    is_grid = len(rows) > 1 and len(set(map(len, rows))) == 1 and len(rows[0]) > 1
    if is_flags and is_grid and (items.type == pa.bool_() or len(rows[0]) > 2):
        raise UsageError(
            "The baskets hold only 0 and 1, or booleans, and not items. For a place for each "
            f"item, set `layout` to one-hot. {IF_BASKETS}"
        )
    for marker in filter(values.__contains__, _MARKERS):
        if len(values) > 2 and _is_marker(marker, rows, is_grid):
            error = UsageError(
                f"{marker!r} looks like a filler or separator, not an item. To leave it out, set "
                f"`missing` to {marker}. {IF_BASKETS}"
            )
            raise mended_by(error, missing=(marker,))


def _is_marker(marker: str, rows: list[list[Any]], is_grid: bool) -> bool:
    having = [row for row in rows if marker in row]
    repeats = sum(row.count(marker) > 1 for row in having)
    if len(having) < 2 or not (repeats > 1 or (len(rows) >= ENOUGH and marker != "0")):
        return False
    pads = is_grid and all(set(row[row.index(marker) :]) == {marker} for row in having)
    separates = all(set(row[1::2]) <= {marker} and marker not in row[::2] for row in rows)
    return pads or separates or all(row[-1] == marker for row in rows)


def refuse_other_columns(sample: pa.Table) -> None:
    """Refuse one-hot columns that are ids or measurements, which would be in every basket."""
    names = sample.column_names
    matrix = flags.amounts(sample)
    for n in np.flatnonzero(matrix.max(axis=1, initial=0) > 1).tolist():
        texts = cells.plain(sample.column(n)).drop_null().cast(pa.string()).to_pylist()
        is_id = len(set(texts)) == len(texts) > len(sample) - 2 and all(map(str.isdecimal, texts))
        is_named = is_id_name(names[n]) and len(sample) > 2
        if is_id and (len(sample) >= 2 * ENOUGH or is_named):
            error = UsageError(
                f"The column {names[n]!r} looks like an id. Name it in `index_col`. {_IF_NOT}"
            )
            raise mended_by(error, index_col=names[n])
        present = matrix[n][matrix[n] > 0]
        is_varied = len(np.unique(present)) >= min(max(0.6 * len(sample), 3), 12)
        if len(present) >= 0.9 * len(sample) and is_varied and np.median(present) >= 5:
            error = UsageError(
                f"The column {names[n]!r} looks like a measurement, with values such as "
                f"{present[0]:g} in most rows. Under one-hot it would be an item of all those "
                "baskets. To mine a table's values, use the attributes `layout`. To leave the "
                "column out, name it in `ignore_col`. If it holds quantities, set `trust_layout`."
            )
            raise mended_by(error, ignore_cols=(names[n],))


def refuse_sparse_fields(sample: pa.Table, key: Sequence[str], fields: Iterable[str]) -> None:
    """Refuse order lines whose key, or one of these fields, is on only one line of each basket."""
    keys = sample.select(key)
    keyed = np.all([~np.asarray(c.is_null(nan_is_null=True)) for c in keys.columns], axis=0)
    basket = cells.numbered(keys)[0][keyed]
    lines = np.bincount(basket)
    gaps = np.count_nonzero(keyed[:-1] & ~keyed[1:])
    if gaps >= 3 and lines.max() == 1 and 4 * gaps >= len(basket):
        error = DataError(
            f"The column {key[0]!r} is filled only on the first line of each basket, as by merged "
            f"cells, so the other lines would be left out. Name it in `fill_down`. {_IF_NOT}"
        )
        raise mended_by(error, fill_down=(key[0],))
    sparse = []
    for name in fields:
        filled = ~np.asarray(cells.plain(sample[name]).is_null(nan_is_null=True))[keyed]
        counts = Counter(np.bincount(basket[filled], minlength=len(lines))[lines > 1].tolist())
        if counts[1] >= 2 and set(counts) <= {0, 1}:
            sparse.append(name)
    if sparse:
        advice = UsageError(
            f"The column {sparse[0]!r} is filled on only one line of a basket. If it holds for "
            f"the whole basket, name it in `basket_field`"
            + "".join(f", and likewise {name!r}" for name in sparse[1:])
            + ". If it is about that line alone, set `trust_layout`."
        )
        raise mended_by(advice, basket_fields=tuple(sparse))


@dataclass(frozen=True)
class IdCheck:
    """Refuses totals and remarks, which their ids give away."""

    name: str
    has_codes: bool
    """Whether ids are such as 701 or #A1, with a digit and no space."""

    @classmethod
    def of(cls, name: str, sample: pa.Table, items: pa.Array) -> "IdCheck":
        filled = cells.lengths_of(items) > 0 if cells.is_list(items.type) else items.is_valid()
        ids = cells.plain(sample[name]).filter(filled).drop_null()
        return cls(name, len(ids) > 1 and pc.all(pc.match_substring_regex(ids, _ID)).as_py())

    def refuse_totals(self, ids: cells.Values) -> None:
        self._refuse(cells.first_where(ids, pc.is_in(ids, pa.array(_TOTALS))), "a row of totals")

    def refuse_remarks(self, ids: cells.Values, lists: cells.Values) -> None:
        """Refuse an empty basket whose id is unlike the others."""
        if self.has_codes:
            bare = cells.plain(ids.filter(pc.equal(pc.list_value_length(lists), 0)))
            is_odd = pc.invert(pc.match_substring_regex(bare, _ID))
            self._refuse(cells.first_where(bare, is_odd), "a remark or a unit")

    def _refuse(self, text: str | None, what: str) -> None:
        if text is None:
            return
        column = in_sql(self.name)
        literal = text.replace("\\", "\\\\").replace("'", "\\'")
        raise DataError(
            f"The row with {text[:200]!r} in {self.name!r} looks like {what}, which is no data. "
            f"Delete it, or start `where` with \"{column} IS DISTINCT FROM '{literal}'\". "
            f"{_IF_NOT}"
        )


def refuse_twins(items: pa.Array) -> None:
    """Refuse the text 12 beside 12.0. Mining looks for the same among all the items."""
    distinct = cells.compacted(cells.encoded(items)).dictionary
    zeros = distinct.filter(pc.match_substring_regex(distinct, TRAILING_ZERO))
    bare = pc.replace_substring_regex(zeros, TRAILING_ZERO, r"\1")
    if len(zeros) and (twin := cells.first_where(zeros, pc.is_in(bare, distinct))):
        raise twins_error(twin)


def twins_error(with_zero: str) -> UsageError:
    error = UsageError(
        f"There are the items {with_zero.partition('.')[0]!r} and {with_zero!r}. If they are one, "
        "as when pandas writes a column with gaps, set `trailing_zero` to drop. If they are two, "
        "set it to keep."
    )
    return mended_by(error, trailing_zero="drop")

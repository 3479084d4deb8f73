"""The one place where cells and items are cleaned: in mining, in scoring and in options."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.inputs import cells
from fpdist.inputs.bins import Cuts
from fpdist.inputs.cells import Values
from fpdist.inputs.ranges import in_ranges
from fpdist.inputs.recipe import ATTRIBUTES, Recipe

TRIM, NORMALIZE, DROP_ZERO, LOWER = "trim", "normalize", "drop trailing zero", "lower case"
# The two ways in which results of format 1 were put in lower case.
_JAVA_LOWER, _ARROW_LOWER = "Java's lower case", "Arrow's lower case"
_TEXT_FORMATS = ("csv", "tsv", "fimi", "spmf", "json")

SPACES = " \t\xa0"
TRAILING_ZERO = r"^(-?[0-9]+)\.0+$"
_NO_BREAK_SPACES = dict.fromkeys([0xA0, 0x2007, 0x202F], " ")


def normal_form(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_NO_BREAK_SPACES)


def beyond_ascii(function: Callable[[str], str], texts: pa.Array) -> pa.Array:
    """Apply Python's function to the texts that are not ASCII, where Arrow's are not reliable."""
    chosen = pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    if not chosen.true_count:
        return texts
    changed = cells.each_distinct(
        texts.filter(chosen), lambda some: pa.array(map(function, some.to_pylist()), some.type)
    )
    return pc.replace_with_mask(texts, chosen, changed)


def trim(texts: pa.Array) -> pa.Array:
    """The texts without their outer spaces, or null if that leaves nothing."""
    data = texts.buffers()[2]
    if data and np.frombuffer(data, np.int8).min() <= ord(" "):  # or not ASCII
        texts = pc.utf8_trim(texts, SPACES)
    if pc.min(pc.binary_length(texts)).as_py() != 0:
        return texts
    return pc.if_else(pc.equal(texts, ""), cells.NO_TEXT, texts)


def without_trailing_zero(values: pa.Array) -> pa.Array:
    """The text 12.0 as 12. Other texts, and other types, stay as they are."""
    data = values.buffers()[2] if pa.types.is_string(values.type) else None
    if not (data and (np.frombuffer(data, np.uint8) == ord(".")).any()):
        return values
    return pc.replace_substring_regex(values, TRAILING_ZERO, r"\1")


def _in_ranges(texts: pa.Array, column: str, cuts: Cuts, ignore_case: bool) -> pa.Array:
    """Items such as age=25 as the range that they fall in, age=[18,30)."""
    values = pc.utf8_slice_codeunits(texts, len(column) + 1, 1 << 30)
    chosen = pc.starts_with(texts, f"{column}=", ignore_case=ignore_case)
    chosen = pc.and_(chosen, pc.match_substring_regex(values, cells.NUMBER)).fill_null(False)
    ranges = cells.plain(in_ranges(values.filter(chosen).cast(pa.float64()), cuts))
    return pc.replace_with_mask(texts, chosen, pc.binary_join_element_wise(column, ranges, "="))


def _lower(text: str) -> str:
    return text.replace("İ", "i").lower()  # Python's own gives an i with a second dot


_STEPS: dict[str, Callable[[pa.Array], pa.Array]] = {
    NORMALIZE: partial(beyond_ascii, normal_form),
    TRIM: trim,
    DROP_ZERO: without_trailing_zero,
    LOWER: lambda texts: beyond_ascii(_lower, pc.ascii_lower(texts)),
    _JAVA_LOWER: lambda texts: beyond_ascii(str.lower, pc.ascii_lower(texts)),
    _ARROW_LOWER: lambda texts: pc.utf8_lower(texts),
}


@dataclass(frozen=True)
class Cleaning:
    """What is done to items that are text. A result records it, and scoring does the same."""

    steps: frozenset[str] = frozenset()
    cuts: tuple[tuple[str, Cuts], ...] = ()
    """Those of the attributes that have ranges, so that age=25 is age=[18,30)."""

    @classmethod
    def of(cls, description: Mapping[str, Any]) -> "Cleaning":
        """The cleaning that the description of an input records."""
        if "cleaning" in description:
            attributes = description.get("attributes", {}).items()
            cuts = tuple((name, tuple(cuts)) for name, cuts in attributes if cuts is not None)
            return cls(frozenset(description["cleaning"]), cuts)
        format = description.get("format")  # only the command, which ran on Spark, recorded one
        steps = {TRIM} if format in _TEXT_FORMATS or description.get("item_sep") else set()
        if description.get("ignore_case"):
            steps.add(_ARROW_LOWER if format is None else _JAVA_LOWER)
        return cls(frozenset(steps))

    @classmethod
    def for_input(cls, recipe: Recipe, is_text: bool) -> "Cleaning":
        """`is_text` says that people may have typed the items. A mined recipe's steps all hold."""
        steps = {TRIM} if is_text else set()
        steps |= {DROP_ZERO} if recipe.trailing_zero == "drop" else set()
        if recipe.cleaning is None:
            steps |= {NORMALIZE} if is_text else set()
            return cls(frozenset(steps | ({LOWER} if recipe.ignore_case else set())))
        # The attributes layout cuts its columns itself, before they are items.
        attributes = {} if recipe.kind == ATTRIBUTES else recipe.attributes or {}
        return cls.of({"cleaning": [*steps, *recipe.cleaning], "attributes": attributes})

    def __bool__(self) -> bool:
        return bool(self.steps or self.cuts)

    def __call__(self, values: Values) -> pa.Array:
        """The values, with a null where nothing is left. Other types than text stay as they are."""
        if not (self and cells.is_texts(values.type)):
            return cells.whole(values)
        if pa.types.is_dictionary(values.type):
            return cells.recoded(values, self)
        texts = cells.plain(values)
        for column, cuts in self.cuts:
            texts = _in_ranges(texts, column, cuts, ignore_case=LOWER in self.steps)
        for name in self.in_order:
            texts = _STEPS[name](texts)
        return texts

    def baskets(self, lists: Values) -> pa.Array:
        """Lists of items, cleaned on their dictionary."""
        lists = cells.whole(lists)
        items = lists.flatten()
        if not (self and cells.is_texts(items.type)):
            return lists
        return cells.with_items(lists, cells.plain(cells.recoded(items, self)))

    def listed(self, items: Sequence[Any]) -> list[Any]:
        """Items as Python has them, of any types."""
        texts = [item for item in items if isinstance(item, str)]
        if not (self and texts):
            return list(items)
        cleaned = iter(self(pa.array(texts, pa.string())).fill_null("").to_pylist())
        return [next(cleaned) if isinstance(item, str) else item for item in items]

    def of_cells(self) -> "Cleaning":
        """The part that holds for any cell of a text file, and not only for its items."""
        return Cleaning(self.steps & {TRIM, NORMALIZE})

    @property
    def in_order(self) -> tuple[str, ...]:
        return tuple(name for name in _STEPS if name in self.steps)


@dataclass(frozen=True)
class Tidy:
    """Cleans the cells of some rows, and empties those that stand for nothing."""

    cleaning: Cleaning
    missing: tuple[str, ...]
    untouched: frozenset[str] = frozenset()
    """Columns whose cells are cleaned later, as items."""

    def __call__(self, rows: pa.Table) -> pa.Table:
        if not (self.cleaning or self.missing):
            return rows
        names = rows.column_names
        return cells.table_of(list(map(self.column, names, rows.columns)), names)

    def column(self, name: str, values: Values) -> Values:
        if name not in self.untouched:
            is_list = cells.is_list(values.type)
            values = self.cleaning.baskets(values) if is_list else self.cleaning(values)
        return self.emptied(values)

    def emptied(self, values: Values) -> Values:
        """The values, with a null for each that is one of `missing`."""
        if not self.missing or pa.types.is_boolean(values.type):
            return values
        if cells.is_list(values.type):
            lists = cells.whole(values)
            return cells.with_items(lists, self.emptied(lists.flatten()))
        if pa.types.is_dictionary(values.type):
            return cells.recoded(values, self.emptied)
        for text in self.missing:
            with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):  # NA is no number
                marker = pa.array([text]).cast(values.type)
                values = pc.if_else(pc.is_in(values, marker), None, values)
        return values

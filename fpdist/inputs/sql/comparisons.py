"""Comparing terms, where text may stand for a number, a date or a time of day.

What a text is compared as follows from the expression and from that text alone, never from other
rows. So a row is kept or left out wherever it stands.
"""

import re
from collections.abc import Sequence
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells, conversion
from fpdist.inputs.conversion import Converter
from fpdist.inputs.sql.functions import INSTANT, NULL, NUMBER, TEXT, TIME
from fpdist.inputs.sql.parse import Node
from fpdist.inputs.sql.terms import Term, Terms

_MONTH = r"\d{4}-\d\d"


def compared(terms: Terms, node: Node, template: str, parts: Sequence[Term], ordered: bool) -> Term:
    """The first part beside the others. `ordered` is for <, > and BETWEEN."""
    if not all(part.kind in (TEXT, NULL) for part in parts):
        return terms.make(node, template, *terms.alike(parts))
    literals = [part.literal for part in parts if part.literal is not None]
    texts = [part for part in parts if part.kind == TEXT and part.literal is None]
    if not texts or any(text.is_fixed for text in texts):
        return terms.make(node, template, *parts)
    if not literals:
        return _of_columns(terms, node, template, parts, ordered)

    kind = _kind_of_literals(literals, ordered, terms.context.is_text)
    if kind is None or ordered:
        return terms.make(node, template, *(terms.as_kind(part, kind) for part in parts))
    # A word is simply unequal to a date, as it would be to any other text.
    converted = [terms.as_kind(part, kind, lenient=True) for part in parts]
    is_converted = terms.make(node, "{0} IS NOT NULL", converted[parts.index(texts[0])])
    ways = terms.make(node, template, *converted), terms.make(node, template, *parts)
    return terms.make(node, "CASE WHEN {0} THEN {1} ELSE {2} END", is_converted, *ways)


def is_plain_text(literal: str) -> bool:
    """Whether a text equals this one only if it is spelled the same."""
    return _kind_of_literals([literal], ordered=False, is_text=True) is None


def _kind_of_literals(literals: list[str], ordered: bool, is_text: bool) -> str | None:
    """What a column of text is compared as, when it meets these quoted texts."""

    def all_are(pattern: str) -> bool:
        return all(re.fullmatch(pattern, literal) for literal in literals)

    if all_are(conversion.ISO_DATE):
        return INSTANT
    if all_are(conversion.TIME):
        return TIME
    if ordered and (all_are(f"{_MONTH}|{conversion.ANY_DATE}")):
        return INSTANT
    # A source with types could have had numbers, so there text is in order as text, as in Spark.
    return NUMBER if ordered and is_text and all_are(cells.NUMBER) else None


def _of_columns(
    terms: Terms, node: Node, template: str, parts: Sequence[Term], ordered: bool
) -> Term:
    """Each other part becomes -1, 0 or 1 for being below, at or above the first, which is 0."""
    first, *others = parts
    if not terms.context.is_text or any(part.kind == NULL for part in parts):
        return terms.make(node, template, *parts)
    signs = [
        terms.staged(partial(_sign, terms.converter(other), ordered), other, first)
        for other in others
    ]
    if any(sign.sql is None for sign in signs):
        return terms.make(node, template, *parts)
    zero = terms.make(node, "CASE WHEN {0} IS NOT NULL THEN 0 END", first)
    # Beside a null, only whether the other is null too can matter.
    unless_null = "CASE WHEN {1} IS NOT NULL THEN coalesce({0}, 1) END"
    signs = [terms.make(node, unless_null, *pair) for pair in zip(signs, others, strict=True)]
    return terms.make(node, template, zero, *signs)


def _sign(converter: Converter, ordered: bool, left: cells.Values, right: cells.Values) -> pa.Array:
    """Two texts compare as numbers if both are, and likewise as dates or times. Else as text."""
    left, right = cells.plain(left), cells.plain(right)
    sign = _sign_of(left, right)
    differs = pc.not_equal(sign, 0).fill_null(False)
    left, right = left.filter(differs), right.filter(differs)
    found = sign.filter(differs)
    readers = {
        f"{cells.NUMBER}|{conversion.MARKED_NUMBER}": converter.numbers,
        conversion.TIME: converter.times,
        r"\d" if converter.date_format else conversion.ANY_DATE: converter.instants,
    }
    for pattern, read in readers.items():
        fit = [pc.match_substring_regex(side, pattern) for side in (left, right)]
        if ordered and read == converter.numbers and pc.xor(*fit).true_count:
            at = pc.index(pc.xor(*fit), True).as_py()
            raise DataError(
                f"{converter.name} holds {left[at].as_py()!r}, which is compared with "
                f"{right[at].as_py()!r}, but only one of them is a number. If the other stands for "
                f"an empty cell, give it in `missing`. {converter.advice}"
            )
        both = [pc.if_else(pc.and_(*fit), side, cells.NO_TEXT) for side in (left, right)]
        found = pc.coalesce(_sign_of(*(read(side, lenient=True) for side in both)), found)
    return pc.replace_with_mask(sign, differs, found)


def _sign_of(left: pa.Array, right: pa.Array) -> pa.Array:
    return pc.subtract(
        pc.greater(left, right).cast(pa.int8()), pc.less(left, right).cast(pa.int8())
    )


def refuse_misspelled_column(parts: Sequence[Term]) -> None:
    """Refuse "Evnt Type" <> 'Refund', which would hold for every row."""
    if all(part.literal is not None or part.node.is_number for part in parts):
        for part in parts:
            if part.node.meta.get("in_double_quotes"):
                raise UnknownColumn(str(part.literal))


def refuse_other_dates(converter: Converter, texts: cells.Values) -> pa.Array:
    """The texts as they are. They are matched with a pattern that starts with a year."""
    distinct = cells.compacted(cells.encoded(texts)).dictionary
    is_date, is_iso = (
        pc.match_substring_regex(distinct, pattern) for pattern in (conversion.ANY_DATE, r"^\d{4}")
    )
    if text := cells.first_where(distinct, pc.and_not(is_date, is_iso)):
        raise UsageError(
            f"{converter.name} holds {text!r}, which as text never starts with its year. Compare "
            "it with dates, as in >= '2026-03-01', or use year() and month()."
        )
    return cells.plain(texts)


class UnknownColumn(Exception):
    """The message is the name."""

"""Scoring one basket at a time, in microseconds: dictionaries stand in for Arrow's encoding."""

import math
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.arrays.itemsets import ItemsetArray
from fpdist.errors import DataError, UsageError
from fpdist.kernels.itemsets import Array
from fpdist.rules.recommend import BEST_SELLER, FIELDS, Scorer, check_k

NO_SEGMENT = -1


class Recommender:
    def __init__(
        self, scorer: Scorer, segment_cols: Sequence[str], clean: Callable[[list[Any]], list[Any]]
    ) -> None:
        """`clean` does to a basket's items what reading did to the mined ones."""
        self._scorer, self._segment_cols, self._clean = scorer, segment_cols, clean
        dictionary = scorer.dictionary
        self._values = dictionary.decode(dictionary.numbers).to_pylist()
        keys = [tuple(row.values()) for row in dictionary.segments.to_pylist()] or [()]
        self._segments = {key: number for number, key in enumerate(keys)}
        # Of the texts 007 and 7, the number 7 means the shorter, which comes last here.
        by_length = sorted(keys, key=lambda key: -len(str(key)))
        self._segments_by_value = {_by_value(key): self._segments[key] for key in by_length}
        # For each segment, the numbers of its items.
        self._numbers: dict[int, dict[Any, int]] = {n: {} for n in [NO_SEGMENT, *range(len(keys))]}
        for number, segment in enumerate(dictionary.segment.tolist()):
            self._numbers[segment][_hashable(self._values[number])] = number
        raw = (scorer.levels.keys if scorer.levels else dictionary.values)[:1].to_pylist()
        self._example = _hashable(raw[0]) if raw else object()
        is_number = isinstance(self._example, numbers.Number)
        self._kind = numbers.Number if is_number else type(self._example)

    def recommend(
        self, basket: Iterable[Any] | None, k: int, segment: Any, fill: bool = False
    ) -> list[dict[str, Any]]:
        check_k(k)
        scorer, segment = self._scorer, self._segment_number(segment)
        items = np.array(self._numbered(self._items(basket), self._numbers[segment]), np.int32)
        one = ItemsetArray(np.array([0, len(items)]), items, np.ones(1, np.int64))
        (offers,) = scorer.offers(one, np.array([segment if fill else NO_SEGMENT]), k)
        found = self._as_dicts(offers.items)
        for row in found if fill else ():
            row[BEST_SELLER] = not row["antecedent"]
            if row[BEST_SELLER]:
                row["confidence"] = row["lift"] = None
        return found

    def _as_dicts(self, offers: Array) -> list[dict[str, Any]]:
        """The `FIELDS` of each of the scorer's offers."""
        scorer, values = self._scorer, self._values
        rules, antecedents = scorer.rule[offers], scorer.antecedents
        spans = zip(antecedents.offsets[rules], antecedents.offsets[rules + 1], strict=True)
        columns = (
            [values[item] for item in scorer.trie.offered[offers].tolist()],
            scorer.confidence[rules].tolist(),
            scorer.lift[rules].tolist(),
            [[values[item] for item in antecedents.items[a:b].tolist()] for a, b in spans],
        )
        return [dict(zip(FIELDS, row, strict=True)) for row in zip(*columns, strict=True)]

    def _numbered(self, items: list[Any], known: dict[Any, int]) -> list[int]:
        """The item numbers of a basket, with -1 for each item that is not `known`."""
        if levels := self._scorer.levels:
            raw = pa.array(self._clean(items), None if items else levels.keys.type)
            sets, mined = levels.expand(
                ItemsetArray.of(np.array([len(raw)]), np.arange(len(raw))), raw
            )
            items = mined.take(sets.items[sets.items >= 0]).to_pylist()
        elif unknown := [item for item in items if item not in known]:  # a mined item is clean
            items = items + self._clean(unknown)
        return [known.get(item, -1) for item in items]

    def _items(self, basket: Iterable[Any] | None) -> list[Any]:
        if isinstance(basket, str | bytes) or not isinstance(basket, Iterable | None):
            raise UsageError(f"A basket is a list of items, such as [{basket!r}].")
        given = () if basket is None else basket
        items = [_hashable(item) for item in given if not _is_missing(item)]
        is_table = hasattr(basket, "columns")  # iterating over it gives its columns, not items
        for item in items:
            if is_table or isinstance(item, list | set | np.ndarray):
                raise UsageError("recommend takes one basket. For a table, use recommend_all.")
            if not isinstance(item, self._kind):
                raise DataError(
                    f"The item {item!r} cannot match the model's items, which are like "
                    f"{self._example!r}. Convert it to their type."
                )
        return items

    def _segment_number(self, segment: Any) -> int:
        key = self._key(segment)
        if key in self._segments:
            return self._segments[key]
        return self._segments_by_value.get(_by_value(key), NO_SEGMENT)

    def _key(self, segment: Any) -> tuple[Any, ...]:
        """A value for each segment column."""
        if isinstance(segment, Mapping):
            segment = [segment[name] for name in self._segment_cols if name in segment]
        if segment is ...:  # it was not given; None is a segment like any other
            segment = ()
        key = tuple(segment) if isinstance(segment, list | tuple) else (segment,)
        if len(key) != len(self._segment_cols):
            columns = ", ".join(self._segment_cols) or "none"
            raise UsageError(
                f"`segment` needs a value for each segment column. They are: {columns}."
            )
        return key


def _is_missing(value: Any) -> bool:
    """None, or what pandas puts in an empty cell. pandas itself is too slow to import for this."""
    if isinstance(value, float | np.floating):
        return math.isnan(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def _by_value(key: tuple[Any, ...]) -> tuple[Any, ...]:
    """The same for 7, 7.0 and "7", and for a date and its text: a CSV's segments are all text."""

    def plain(value: Any) -> Any:
        if _is_missing(value):
            return None
        with suppress(InvalidOperation):
            if (number := Decimal(str(value))).is_finite():
                return number
        return str(value)

    return tuple(map(plain, key))


def _hashable(item: Any) -> Any:
    """A struct is a dict or a tuple of its fields."""
    return tuple(map(_hashable, item.values())) if isinstance(item, dict) else item

"""Scoring one basket at a time, in microseconds: dictionaries stand in for Arrow's encoding."""

import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.arrays.itemsets import ItemsetArray
from fpdist.errors import DataError, UsageError
from fpdist.rules.recommend import BEST_SELLER, FIELDS, Scorer, check_k


class Recommender:
    def __init__(
        self, scorer: Scorer, segment_cols: Sequence[str], clean: Callable[[list[Any]], list[Any]]
    ) -> None:
        self._scorer, self._segment_cols, self._clean = scorer, segment_cols, clean
        dictionary = scorer.dictionary
        self._values = dictionary.decode(dictionary.numbers).to_pylist()
        segments = [tuple(row.values()) for row in dictionary.segments.to_pylist()] or [()]
        self._segments = {key: number for number, key in enumerate(segments)}
        self._numbers: list[dict[Any, int]] = [{} for _ in [*segments, "an unknown one"]]
        for number, segment in enumerate(dictionary.segment.tolist()):
            self._numbers[segment][_hashable(self._values[number])] = number
        raw = (scorer.levels.keys if scorer.levels else dictionary.values)[:1].to_pylist()
        self._example = _hashable(raw[0]) if raw else object()
        self._kind = (
            numbers.Number if isinstance(self._example, numbers.Number) else type(self._example)
        )

    def recommend(
        self, basket: Iterable[Any] | None, k: int, segment: Any, fill: bool = False
    ) -> list[dict[str, Any]]:
        check_k(k)
        scorer, values = self._scorer, self._values
        segment = self._segments.get(self._key(segment), -1)
        items = np.array(self._numbered(self._items(basket), self._numbers[segment]), np.int32)
        one = ItemsetArray(np.array([0, len(items)]), items, np.ones(1, np.int64))
        (offers,) = scorer.offers(one, np.array([segment if fill else -1]), k)
        rules, antecedents = scorer.rule[offers.items], scorer.antecedents
        columns = (
            [values[item] for item in scorer.trie.offered[offers.items].tolist()],
            scorer.confidence[rules].tolist(),
            scorer.lift[rules].tolist(),
            [
                [values[item] for item in antecedents.items[start:stop].tolist()]
                for start, stop in zip(
                    antecedents.offsets[rules], antecedents.offsets[rules + 1], strict=True
                )
            ],
        )
        found = [dict(zip(FIELDS, row, strict=True)) for row in zip(*columns, strict=True)]
        for row in found if fill else ():
            row[BEST_SELLER] = not row["antecedent"]
            if row[BEST_SELLER]:
                row["confidence"] = row["lift"] = None
        return found

    def _numbered(self, items: list[Any], known: dict[Any, int]) -> list[int]:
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
        items = [_hashable(item) for item in (() if basket is None else basket) if item is not None]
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

    def _key(self, segment: Any) -> tuple[Any, ...]:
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


def _hashable(item: Any) -> Any:
    """A struct is a dict or a tuple of its fields."""
    return tuple(map(_hashable, item.values())) if isinstance(item, dict) else item

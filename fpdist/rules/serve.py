"""Scoring one basket at a time, in microseconds: dictionaries stand in for Arrow's encoding."""

import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fpdist.arrays.itemsets import ItemsetArray
from fpdist.errors import DataError, UsageError
from fpdist.rules.recommend import FIELDS, Scorer, check_k


class Recommender:
    def __init__(self, scorer: Scorer, segment_cols: Sequence[str], ignore_case: bool) -> None:
        self._scorer, self._segment_cols, self._ignore_case = scorer, segment_cols, ignore_case
        dictionary = scorer.dictionary
        self._values = dictionary.decode(np.arange(len(dictionary))).to_pylist()
        segments = [tuple(row.values()) for row in dictionary.segments.to_pylist()] or [()]
        self._numbers: dict[tuple[Any, ...], dict[Any, int]] = {key: {} for key in segments}
        for number, segment in enumerate(dictionary.segment.tolist()):
            self._numbers[segments[segment]][_hashable(self._values[number])] = number
        example = _hashable(self._values[0]) if self._values else object()
        self._kind = numbers.Number if isinstance(example, numbers.Number) else type(example)

    def recommend(self, basket: Iterable[Any] | None, k: int, segment: Any) -> list[dict[str, Any]]:
        check_k(k)
        known = self._numbers.get(self._key(segment), {})
        items = np.array([known.get(item, -1) for item in self._items(basket)], np.int32)
        scorer, values = self._scorer, self._values
        (offers,) = scorer.offers(
            ItemsetArray(np.array([0, len(items)]), items, np.ones(1, np.int64)), k
        )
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
        return [dict(zip(FIELDS, row, strict=True)) for row in zip(*columns, strict=True)]

    def _items(self, basket: Iterable[Any] | None) -> list[Any]:
        if isinstance(basket, str | bytes) or not isinstance(basket, Iterable | None):
            raise UsageError(f"A basket is a list of items, such as [{basket!r}].")
        items = [_hashable(item) for item in (() if basket is None else basket) if item is not None]
        for item in items:
            if not isinstance(item, self._kind):
                raise DataError(
                    f"The item {item!r} cannot match the model's items, which are like "
                    f"{self._values[0]!r}. Convert it to their type."
                )
        return (
            [item.lower() for item in items] if self._ignore_case and self._kind is str else items
        )

    def _key(self, segment: Any) -> tuple[Any, ...]:
        if isinstance(segment, Mapping):
            segment = [segment[name] for name in self._segment_cols if name in segment]
        key = (
            ()
            if segment is ...
            else tuple(segment)
            if isinstance(segment, list | tuple)
            else (segment,)
        )
        if len(key) != len(self._segment_cols):
            columns = ", ".join(self._segment_cols) or "none"
            raise UsageError(
                f"`segment` needs a value for each segment column. They are: {columns}."
            )
        return key


def _hashable(item: Any) -> Any:
    """A struct is a dict or a tuple of its fields."""
    return tuple(map(_hashable, item.values())) if isinstance(item, dict) else item

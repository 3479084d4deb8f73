"""The frequent items and the segments: what turns item numbers into items, and back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays import texts
from fpdist.arrays.baskets import numbered_items, segments_of
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray
from fpdist.arrays.taxonomy import Levels
from fpdist.arrays.values import (
    Sums,
    as_indices,
    ascending,
    comparable,
    dictionary_encode,
    find_rows,
    index_in,
    is_text,
    with_freq,
)
from fpdist.columns import FREQ, ITEM
from fpdist.errors import UsageError
from fpdist.kernels.itemsets import Array

BLOCK_BYTES = 1 << 26


def as_items(listed: Sequence[Any], kind: pa.DataType, option: str) -> pa.Array:
    """The items that an option lists, in the data's type. A command line gives them as text."""
    try:
        if pa.types.is_struct(kind):  # JSON has made lists of a saved model's tuples
            return pa.array([tuple(i) if isinstance(i, list) else i for i in listed], kind)
        whole_numbers = kind == pa.uint64() and all(isinstance(item, int) for item in listed)
        return pa.array(listed, kind if whole_numbers else None).cast(kind)
    except (pa.ArrowException, OverflowError, TypeError):
        raise UsageError(
            f"`{option}` lists {list(listed)!r}, but the items in the data are of type {kind}."
        ) from None


def item_table(segments: pa.Table, segment: Array, items: pa.Array, freq: Array) -> pa.Table:
    """The segment columns, item and freq. `segment` has each item's row in `segments`."""
    columns = {name: segments[name].take(segment) for name in segments.column_names}
    return pa.table({**columns, ITEM: items, FREQ: freq})


@dataclass(frozen=True)
class ItemDictionary:
    """Items are numbered by segment, then by value, so ascending numbers are ascending items."""

    segments: pa.Table
    baskets: Array  # per segment
    min_count: Array  # per segment
    values: pa.Array  # distinct and ascending
    segment: Array  # per item
    value: Array  # per item: its place in `values`
    freq: Array  # per item

    @classmethod
    def of(
        cls, segments: pa.Table, baskets: Array, min_count: Array, items: pa.Table
    ) -> "ItemDictionary":
        """From the distinct segments, and a table of segment columns, item and freq."""
        if segments.num_columns:
            order = pc.sort_indices(segments, [(c, "ascending") for c in segments.column_names])
            segments, baskets, min_count = segments.take(order), baskets[order], min_count[order]
        values = ascending(dictionary_encode(items[ITEM])[1])
        segment = np.broadcast_to(find_rows(segments_of(items), segments), len(items))
        value = index_in(items[ITEM], values)
        order = np.argsort(segment * len(values) + value)
        freq = as_indices(items[FREQ])
        return cls(segments, baskets, min_count, values, segment[order], value[order], freq[order])

    @classmethod
    def union(cls, parts: Sequence["ItemDictionary"]) -> "ItemDictionary":
        """Of the items that any of them has, in a type that holds them all. Counts are added."""

        def summed(tables: list[pa.Table]) -> pa.Table:
            schemas = [table.schema for table in tables]
            common = pa.unify_schemas(schemas, promote_options="permissive")
            return Sums(table.cast(common) for table in tables).table()

        segments = summed([with_freq(part.segments, part.baskets) for part in parts])
        items = summed(
            [
                item_table(part.segments, part.segment, part.decode(part.numbers), part.freq)
                for part in parts
            ]
        )
        baskets = as_indices(segments[FREQ])
        return cls.of(segments.drop_columns(FREQ), baskets, np.ones_like(baskets), items)

    def numbers_in(self, other: "ItemDictionary") -> Array:
        """The number that each of these items has in another dictionary, or -1."""
        segment = find_rows(self.segments, other.segments)[self.segment]
        return other.numbers_of(segment, other.places_of(self.values)[self.value])

    def __len__(self) -> int:
        return len(self.freq)

    @property
    def numbers(self) -> Array:
        return np.arange(len(self))

    def at_least(self, min_count: Array) -> "ItemDictionary":
        """With each segment's threshold raised."""
        kept = self.freq >= min_count[self.segment]
        used, value = np.unique(self.value[kept], return_inverse=True)
        return replace(
            self,
            min_count=min_count,
            values=self.values.take(used),
            segment=self.segment[kept],
            value=value,
            freq=self.freq[kept],
        )

    def segment_of(self, sets: ItemsetArray) -> Array:
        if not self.segments.num_columns:
            return np.broadcast_to(np.int64(0), len(sets))
        segment: Array = self.segment[sets.firsts]
        return segment

    def baskets_of(self, sets: ItemsetArray) -> Array:
        """How many baskets each set's segment has."""
        if not self.segments.num_columns:
            return np.broadcast_to(self.baskets, len(sets))
        baskets: Array = self.baskets[self.segment_of(sets)]
        return baskets

    def is_listed(self, listed: Sequence[Any], option: str) -> Array:
        """For each item, whether it is among those that an option lists."""
        wanted: Array = index_in(self.values, as_items(listed, self.values.type, option)) >= 0
        return wanted[self.value]

    @cached_property
    def _keys(self) -> Array:
        keys: Array = self.segment * len(self.values) + self.value
        return keys

    def numbers_of(self, segment: Array | int, value: Array) -> Array:
        """The number of each (segment, place in `values`), or -1."""
        if not len(self):
            return np.full(value.shape, -1)
        if not self.segments.num_columns:
            return value
        sought = segment * len(self.values) + value
        place = np.searchsorted(self._keys, sought).clip(max=len(self) - 1)
        return np.where((self._keys[place] == sought) & (value >= 0), place, -1)

    def places_of(self, values: pa.Array) -> Array:
        """Of each among this dictionary's `values`, or -1."""
        values, exact = comparable(values, self.values.type)
        return np.where(exact, index_in(values, self.values), -1)

    def encode(self, table: pa.Table, column: str, levels: Levels | None = None) -> ItemsetArray:
        """A column of lists as item numbers, in their order, with -1 for what is not frequent."""
        sets, values = numbered_items(table[column])
        if levels:
            sets, values = levels.expand(sets, values)
        value = np.append(self.places_of(values), -1)[sets.items]
        if not self.segments.num_columns:
            return sets.with_items(value)
        segment = np.repeat(find_rows(segments_of(table), self.segments), sets.lengths)
        return sets.with_items(self.numbers_of(segment, value))

    def decode(self, numbers: Array, as_dictionary: bool = False) -> pa.Array:
        """The items with these numbers. Texts may be left `as_dictionary`, which copies none."""
        places = self.value[numbers] if self.segments.num_columns else numbers
        if as_dictionary and is_text(self.values.type):
            return pa.DictionaryArray.from_arrays(
                places.astype(np.int32, copy=False), self.values, safe=False
            )
        return texts.take(self.values, places)

    def lists(self, sets: ItemsetArray, as_dictionary: bool = False) -> pa.Array:
        return pa.ListArray.from_arrays(
            sets.offsets.astype(np.int32), self.decode(sets.items, as_dictionary)
        )

    @cached_property
    def block_items(self) -> int:
        """How many items can be decoded at once, however long they are."""
        if not (is_text(self.values.type) or pa.types.is_binary(self.values.type)):
            return BLOCK_ITEMS
        longest = pc.max(pc.binary_length(self.values)).as_py() or 1
        return int(np.clip(BLOCK_BYTES // longest, 1, BLOCK_ITEMS))

    def describe(self, segment: int) -> str:
        return ", ".join(repr(column[segment].as_py()) for column in self.segments.columns)

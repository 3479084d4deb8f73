"""Sequences and patterns as arrays of codes. `kernels/sequences/codes.py` says what a code is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from fpdist.arrays.baskets import BasketBlock
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.values import find_rows
from fpdist.kernels.itemsets import Array
from fpdist.kernels.sequences import codes

NO_TIMES = np.zeros(0)


def items_of(coded: Array) -> Array:
    items: Array = coded >> 1
    return items


def open_steps(coded: Array) -> Array:
    opens: Array = coded & 1 == codes.OPENS
    return opens


def opening(items: Array) -> Array:
    """The codes of these items as the first of a step."""
    coded: Array = 2 * items + codes.OPENS
    return coded


def item_numbers(block: BasketBlock, dictionary: ItemDictionary) -> Array:
    """The dictionary's number of each of the block's items, or -1."""
    segment = find_rows(block.segments, dictionary.segments)[block.segment_of_item]
    return dictionary.numbers_of(segment, dictionary.places_of(block.values)).astype(np.int64)


@dataclass(frozen=True)
class SequenceArray:
    codes: ItemsetArray
    times: Array
    """Beside each code, unless the search has no use for them."""

    @classmethod
    def of(cls, block: BasketBlock, numbers: Array, mirrored: bool = False) -> "SequenceArray":
        """A block's sequences, with the items that have `numbers`. Time may run backwards."""
        assert block.lines
        assert block.lines.money is not None
        lines, times = block.lines.baskets, block.lines.money
        if mirrored:  # which also turns the order of the sequences round
            lines, times = ItemsetArray.of(lines.lengths[::-1], lines.items[::-1]), -times[::-1]
        out, out_times = ItemsetArray.allocate(len(lines), len(times)), np.empty(len(times))
        times = np.require(times, np.float64, ["C", "W"])
        codes.encode(lines.packed, times, numbers, out.packed, out_times)
        return cls(out[:], out_times[: out.offsets[-1]])

    @classmethod
    def concat(cls, parts: Sequence["SequenceArray"]) -> "SequenceArray":
        times = np.concatenate([NO_TIMES, *(part.times for part in parts)])
        return cls(ItemsetArray.concat([part.codes for part in parts]), times)

    def __len__(self) -> int:
        return len(self.codes)


@dataclass(frozen=True)
class RuleColumns:
    """Beside each pattern. The other two mean nothing where `antecedent_freq` is 0."""

    antecedent_freq: Array
    """0 if the pattern has one step, or too little confidence to be a rule."""
    reverse_freq: Array
    median_gap: Array

    @classmethod
    def allocate(cls, rows: int) -> "RuleColumns":
        return cls(np.zeros(rows, np.int64), np.zeros(rows, np.int64), np.zeros(rows))

    def take(self, rows: Array) -> "RuleColumns":
        return RuleColumns(
            self.antecedent_freq[rows], self.reverse_freq[rows], self.median_gap[rows]
        )


@dataclass(frozen=True)
class PatternArray:
    codes: ItemsetArray
    """With each pattern's freq for its count."""
    rules: RuleColumns | None = None

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + (24 * len(self) if self.rules else 0)

    def segments(self, dictionary: ItemDictionary) -> Array:
        segments: Array = dictionary.segment[items_of(self.codes.firsts)]
        return segments

    def take(self, rows: Array) -> "PatternArray":
        return PatternArray(self.codes.take(rows), self.rules and self.rules.take(rows))


NO_PATTERNS = PatternArray(ItemsetArray.empty())


def as_lists(coded: ItemsetArray, dictionary: ItemDictionary) -> pa.Array:
    """Each as a list of steps, which are lists of items."""
    size = len(coded.items)
    first_steps, first_items = np.empty(len(coded) + 1, np.int32), np.empty(size + 1, np.int32)
    items = np.empty(size, np.int32)
    steps = codes.decode(coded.packed, first_steps, first_items, items)
    values = dictionary.decode(items)
    return pa.ListArray.from_arrays(
        first_steps, pa.ListArray.from_arrays(first_items[: steps + 1], values)
    )


def split_last_step(patterns: ItemsetArray) -> tuple[ItemsetArray, ItemsetArray]:
    """The codes of all the steps but the last, and the items of the last."""
    starts = patterns.offsets[1:] - 1
    while len(rows := np.flatnonzero(~open_steps(patterns.items[starts]))):
        starts[rows] -= 1
    sizes = patterns.offsets[1:] - starts
    places = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
    before = ItemsetArray.of(patterns.lengths - sizes, np.delete(patterns.items, places))
    return before, ItemsetArray.of(sizes, items_of(patterns.items[places]))

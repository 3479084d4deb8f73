"""Sets of item numbers: the form that baskets, itemsets and the sides of rules all take."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from fpdist.kernels import itemsets as kernels
from fpdist.kernels.itemsets import Array, Packed

BLOCK_ITEMS = 1 << 20  # about how many items a block holds, which bounds a step's memory


def offsets_of(lengths: Array) -> Array:
    """Where each of some runs starts, if they lie end to end; and then where the last ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def rows_by(labels: Array) -> Iterator[tuple[int, Array]]:
    """Each label that occurs, with the rows that have it."""
    order = np.argsort(narrow(labels), kind="stable")
    present, starts = np.unique(labels[order], return_index=True)
    return zip(present.tolist(), np.split(order, starts[1:]), strict=False)


def stretches(offsets: Array, items: int) -> Iterator[slice]:
    """Consecutive runs of the sets with these offsets, each with about that many items."""
    cuts = np.searchsorted(offsets[:-1], np.arange(0, offsets[-1], items))
    return (slice(*ends) for ends in pairwise(np.unique([0, *cuts, len(offsets) - 1])))


def places_in_runs(labels: Array) -> Array:
    """For ascending labels: the place of each among those equal to it, from 0."""
    places: Array = np.arange(len(labels)) - np.searchsorted(labels, labels)
    return places


def once_per_distinct(function: Callable[..., float], *columns: Array) -> Array:
    """A Python function of each row of some columns of small whole numbers, which repeat a lot."""
    shape = [int(column.max(initial=0)) + 1 for column in columns]
    codes = np.ravel_multi_index(columns, shape)
    distinct = np.unique(codes)
    rows = np.column_stack(np.unravel_index(distinct, shape)).tolist()
    results = np.array([function(*row) for row in rows], np.float64)
    return results[np.searchsorted(distinct, codes)]


def at(values: Array, places: Array) -> Array:
    """The values at distinct, ascending places, which are often all of them."""
    return values if len(places) == len(values) else values.take(places)


def narrow(values: Array) -> Array:
    """Non-negative numbers in the smallest type that holds them, for the wire."""
    return values.astype(np.min_scalar_type(values.max(initial=0)))


@dataclass(frozen=True)
class ItemsetArray:
    """Set i is items[offsets[i]:offsets[i + 1]], and has the count counts[i]."""

    offsets: Array
    items: Array
    counts: Array

    @classmethod
    def of(cls, lengths: Array, items: Array, counts: Array | None = None) -> "ItemsetArray":
        counts = np.ones(len(lengths), np.int64) if counts is None else counts
        return cls(
            offsets_of(lengths),
            np.require(items, np.int32, ["C", "W"]),
            np.require(counts, np.int64, ["C", "W"]),
        )

    @classmethod
    def singles(cls, items: Array, counts: Array | None = None) -> "ItemsetArray":
        """Each item as a set of its own."""
        return cls.of(np.ones(len(items), np.int64), items, counts)

    @classmethod
    def empty(cls) -> "ItemsetArray":
        return cls.allocate(0, 0)

    @classmethod
    def allocate(cls, sets: int, items: int) -> "ItemsetArray":
        """Space for a kernel to fill."""
        return cls(
            np.zeros(sets + 1, np.int64), np.empty(items, np.int32), np.empty(sets, np.int64)
        )

    @classmethod
    def concat(cls, parts: Sequence["ItemsetArray"]) -> "ItemsetArray":
        if len(parts) == 1:
            return parts[0]
        columns = [(part.lengths, part.items, part.counts) for part in [cls.empty(), *parts]]
        return cls.of(*map(np.concatenate, zip(*columns, strict=True)))

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled in the smallest types that hold it."""
        return ItemsetArray.of, tuple(map(narrow, (self.lengths, self.items, self.counts)))

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, rows: slice) -> "ItemsetArray":
        first, end, _ = rows.indices(len(self))
        offsets = self.offsets[first : end + 1]
        return ItemsetArray(
            offsets - offsets[0], self.items[offsets[0] : offsets[-1]], self.counts[rows]
        )

    @property
    def nbytes(self) -> int:
        return int(self.offsets.nbytes + self.items.nbytes + self.counts.nbytes)

    @property
    def packed(self) -> Packed:
        return Packed(self.offsets, self.items, self.counts)

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @property
    def firsts(self) -> Array:
        """The first item of each set. None may be empty."""
        return self.items.take(self.offsets[:-1])

    @property
    def lasts(self) -> Array:
        return self.items.take(self.offsets[1:] - 1)

    @property
    def row_of_place(self) -> Array:
        """For each place in `items`, the row of its set."""
        return np.repeat(np.arange(len(self)), self.lengths)

    def places_of(self, rows: Array, lengths: Array | None = None) -> Array:
        """The places in `items` of the sets at `rows`, or of the first `lengths` items of each."""
        lengths = self.lengths[rows] if lengths is None else lengths
        shift = np.repeat(self.offsets[rows] - offsets_of(lengths)[:-1], lengths)
        places: Array = shift + np.arange(len(shift))
        return places

    def with_items(self, items: Array) -> "ItemsetArray":
        return ItemsetArray(self.offsets, np.require(items, np.int32, ["C", "W"]), self.counts)

    def with_counts(self, counts: Array) -> "ItemsetArray":
        return ItemsetArray(self.offsets, self.items, counts)

    def sums(self, values: Array) -> Array:
        """Each set's sum of whole `values`, which has one per place in `items`."""
        running = np.zeros(len(values) + 1, np.int64)
        np.cumsum(values, out=running[1:])
        return np.diff(running[self.offsets])

    def only(self, wanted: Array) -> "ItemsetArray":
        """Without the items whose place in `wanted` is false."""
        return ItemsetArray.of(self.sums(wanted), self.items[wanted], self.counts)

    def take(self, rows: Array, without: "ItemsetArray | None" = None) -> "ItemsetArray":
        """The sets at `rows`, each less the matching subset in `without`."""
        without = ItemsetArray.allocate(len(rows), 0) if without is None else without
        size = self.lengths[rows].sum() - len(without.items)
        out = ItemsetArray.allocate(len(rows), size).with_counts(self.counts[rows])
        kernels.subtract(self.packed, rows.astype(np.int64, copy=False), without.packed, out.packed)
        return out

    def split_at(
        self, places: Array, items: int | None = None
    ) -> Iterator[tuple["ItemsetArray", "ItemsetArray", slice]]:
        """Split a set in two for each of `places`: its other items, and the one at that place.

        The pairs come in blocks of about so many `items`, each with its stretch of `places`.
        """
        rows = self.row_of_place[places]
        for stretch in stretches(offsets_of(self.lengths[rows]), items or BLOCK_ITEMS):
            alone = ItemsetArray.singles(self.items[places[stretch]])
            yield self.take(rows[stretch], without=alone), alone, stretch

    def where(self, wanted: Array) -> "ItemsetArray":
        return self if wanted.all() else self.take(np.flatnonzero(wanted))

    def blocks(self, items: int) -> Iterator["ItemsetArray"]:
        """Consecutive runs of sets, each with about that many items."""
        return (self[stretch] for stretch in stretches(self.offsets, items))

    def transposed(self, width: int, labels: Array | None = None) -> "ItemsetArray":
        """For each of `width` items, the sets that hold it, ascending, and their total count.

        A set appears under its label, by default its row. Those labelled below 0 are left out.
        """
        if labels is None:
            rows = labels = np.arange(len(self))
        else:
            rows = np.flatnonzero(labels >= 0)
            rows = rows[np.argsort(labels[rows])]
            labels = labels[rows].astype(np.int64)
        out = ItemsetArray.allocate(width, len(self.items))
        kernels.transpose(self.packed, rows, labels, out.packed)
        return out[:]

    def relabelled(self, labels: Array) -> "ItemsetArray":
        """With each item replaced by its label, ascending; those below 0 are dropped."""
        sets = self.with_counts(np.ones(len(self), np.int64))
        if len(labels) > 4 * len(self.items) and self.items.min(initial=0) >= 0:
            used, items = np.unique(self.items, return_inverse=True)  # spare the unused labels
            sets, labels = sets.with_items(items), labels[used]
        # Transposing twice sorts every set, in time that is linear in the items.
        tid_lists = sets.transposed(len(labels))
        return tid_lists.transposed(len(self), labels).with_counts(self.counts)

    def joined(self, other: "ItemsetArray", width: int) -> "ItemsetArray":
        """Each set together with the one in the same row of `other`. Items are below `width`."""
        in_turn = np.arange(2 * len(self)).reshape(2, -1).T.ravel()
        pairs = ItemsetArray.concat([self, other]).take(in_turn)
        together = ItemsetArray(pairs.offsets[::2].copy(), pairs.items, self.counts)
        return together.relabelled(np.arange(width))

    def hashes(self, less_each: bool = False) -> Array:
        """Of each set or, with `less_each`, of each set without each of its items in turn."""
        hashes = np.empty(len(self.items if less_each else self), np.uint64)
        kernels.hash_sets(self.packed, less_each, hashes)
        return hashes

    def distinct(self) -> tuple["ItemsetArray", Array]:
        """Each set once, and the row among those of each set."""
        first_equal = ItemsetIndex(self).first_equal
        is_first = first_equal == np.arange(len(self))
        return self.where(is_first), (np.cumsum(is_first) - 1)[first_equal]

    def merged(self, combine: np.ufunc = np.add) -> "ItemsetArray":
        """With equal sets made one, and their counts combined."""
        first_equal = ItemsetIndex(self).first_equal
        counts = np.zeros(len(self), np.int64)
        combine.at(counts, first_equal, self.counts)
        return self.with_counts(counts).where(counts > 0)


class ItemsetIndex:
    """A hash table of sets."""

    def __init__(self, sets: ItemsetArray) -> None:
        self.sets = sets
        self._slots = np.zeros(1 << (len(sets) * 3 // 2).bit_length(), np.int64)
        self.first_equal = self._locate(sets, kernels.INSERT)
        """For each set, the row of the first that equals it."""

    def rows_of(self, sought: ItemsetArray) -> Array:
        """The row of each sought set, or -1."""
        return self._locate(sought, kernels.WHOLE)

    def rows_less_each(self, sought: ItemsetArray, present: bool) -> Array:
        """For each place in `sought.items`, the row of its set without that item, or -1.

        It is quicker if they are all certain to be `present`, since it then trusts their hashes.
        """
        return self._locate(sought, kernels.LESS_EACH, present)

    def _locate(self, sought: ItemsetArray, task: int, present: bool = False) -> Array:
        found = sought.hashes(task == kernels.LESS_EACH).view(np.int64)
        kernels.locate(self.sets.packed, self._slots, sought.packed, task, present, found)
        return found

"""What a search for patterns looks for, and the memory in which it keeps its place."""

from typing import NamedTuple

import numpy as np

from fpdist.kernels.itemsets import Array, Packed

ITEM = np.dtype([("min_count", "i8"), ("segment", "i4"), ("included", "i4")])

# A node of the tree of a group's prefixes. Node 0 is the empty pattern, and a leaf is a prefix, of
# whose search the group takes `part` of the `parts`. The children ascend by code.
NODE = np.dtype([(name, "i8") for name in ("code", "freq", "first", "end", "part", "parts")])
BELOW_THE_PREFIX = -1

# A frequent way to grow a pattern by an item. In a sparse database its occurrences are listed
# already, from `first` to `end`. In a dense one `first` is its item's bit.
EXTENSION = np.dtype([(name, "i8") for name in ("code", "count", "first", "end")])

# By code: how many sequences have it, the last that did, and where its occurrences go.
TALLY = np.dtype([("count", "i4"), ("sequence", "i4"), ("size", "i4"), ("place", "i4")])

# One level of the search: a pattern and its projected database.
FRAME = np.dtype(
    [
        (name, "i8")
        for name in (
            *("freq", "antecedent_freq", "step_size", "included"),  # the pattern
            *("node", "part", "parts", "trail"),  # this group's share of the search below it
            *("ways", "next", "extensions_end"),  # how many extensions it has, and those to come
            *("first", "end", "occurrences_end"),  # its occurrences; after them, its extensions'
            *("steps_first", "steps_end", "cells_end"),  # its database
            *("dense", "after", "beside"),  # if dense: the bits that can open a step, or join one
        )
    ]
)
GROWING = ("extensions", "occurrences", "steps", "cells")
STATE = np.dtype(
    [
        (name, "i8")
        for name in (
            *("depth", "reported"),
            *("all_bits", "included_bits"),  # of the dense database
            *GROWING,  # the length that each of these arrays needs
        )
    ]
)


class Goal(NamedTuple):
    items: Array  # ITEM
    nodes: Array  # NODE
    quotas: Array  # int64 per segment: its search ends once it has reported so many patterns
    min_length: int
    max_length: int
    max_step_size: int
    closed: bool
    rules: bool
    min_confidence: float
    dense_items: int
    """A database with at most so many frequent items is searched by bitmaps."""
    has_min_gap: bool
    has_max_gap: bool
    earliest_only: bool
    """Whether a sequence's earliest occurrence has all the extensions that its others have."""


class Bitmaps(NamedTuple):
    """The index of the one dense database that is being searched."""

    items: Array  # int64 per bit
    holds: Array  # int64 per step: the bits of its items
    reaches: Array  # int64 per step: the bits of the steps that may come next
    columns: Array  # int64: for each bit in turn, the set of the steps that hold it


class Scratch(NamedTuple):
    tally: Array  # TALLY per code, zero between uses
    listed: Array  # int32 per code
    renumbered: Array  # uint32 per step
    counts: Array  # int64 per bit
    after: Array  # int64 per sequence
    beside: Array  # int64 per sequence
    supporters: Array  # int64 per sequence
    gaps: Array  # float64 per sequence
    bounds: Array  # int64, for closure.py


class Workspace(NamedTuple):
    """The arrays that grow are stacks, to which each frame adds. They begin with the group's."""

    state: Array  # STATE, one
    frames: Array  # FRAME
    pattern: Array  # int32 codes
    extensions: Array  # EXTENSION
    occurrences: Array  # OCCURRENCE
    masks: Array  # int64 per occurrence in a dense database: the bits that can follow it
    steps: Array  # STEP
    cells: Array  # uint32


class Found(NamedTuple):
    """Patterns with their freq and, if rules are asked for, three more columns."""

    patterns: Packed
    antecedent_freq: Array  # int64; 0 if the pattern is no rule
    reverse_freq: Array  # int64
    median_gap: Array  # float64

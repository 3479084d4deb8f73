"""What a search looks for, and the memory in which it keeps its place."""

from typing import NamedTuple

import numpy as np

from fpdist.kernels.itemsets import Array, Packed
from fpdist.kernels.masks import Masks
from fpdist.kernels.tree import Scratch, Tree

FREQUENT, CLOSED, MAXIMAL = range(3)

# What the search knows of an item. `lists` has a bit for each of the user's lists that names it.
# `cost` is how many of a consequent's places it takes. This group takes `part` of the `parts` of
# the search below the item.
ITEM = np.dtype([("min_count", "i8"), *((f, "i4") for f in ("lists", "cost", "part", "parts"))])

# One level of the search: an itemset and its conditional tree.
FRAME = np.dtype(
    [
        (name, "i8")
        for name in (
            *("first", "next", "end"),  # the header table, in `entries`, and the place in it
            *("count", "length", "required", "lists", "cost", "trail"),  # the itemset
            *("cells_end", "paths_end"),  # how much of the workspace's tree is in use
            "items",  # the numbers in its paths are below this
            *("masks_first", "masks_end"),  # its masks; none if it is a tree of paths
            *("own_bits", "open_bits", "later_bits"),  # of the itemset, candidates and later items
        )
    ]
)
GROWING = ("entries", "cells", "paths", "masks", "columns")
STATE = np.dtype(
    [
        (name, "i8")
        for name in (
            *("depth", "reported", "read"),  # `read` counts items, as a measure of work
            *("rows", "bitless"),  # of the base in `columns`: its rows, and items without a bit
            *GROWING,  # the length that each of these arrays needs
        )
    ]
)


class Goal(NamedTuple):
    items: Array  # ITEM
    target: int
    min_length: int
    max_length: int
    lists: int  # a reported itemset has an item of each of these lists
    budget: int  # and its items' costs add up to no more than this
    # Two ranks are never in one frequent itemset if a tag of one is banned by the other, which
    # must hold both ways. Each has an ascending set per rank or, if nothing is banned, no sets.
    tags: Packed
    banned_tags: Packed


class Workspace(NamedTuple):
    state: Array  # STATE, one
    frames: Array  # FRAME
    itemset: Array  # int32: twice the item, plus one if it is optional
    entries: Array  # ENTRY
    tree: Tree
    scratch: Scratch
    masks: Masks
    recent: Array  # uint32
    columns: Array  # int64

"""Persisting a result only if it is within its limit, and finding out quickly when it is not.

A task cannot see the others, so each gets a share of the limit, stops when that is used up, and
reports to the driver instead of failing, which Spark would retry.
"""

import math
from collections.abc import Callable, Generator, Iterator, Sized
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.engine.dataset import Dataset, T
from fpdist.errors import LimitError
from fpdist.kernels.itemsets import Array

Block = TypeVar("Block", bound=Sized)
Summary = TypeVar("Summary")
LEAST_SHARE = 1 << 20  # rows


@dataclass(frozen=True)
class Measured(Generic[Block, Summary]):
    block: Block
    found: Array
    """How many results it holds, by segment."""
    summary: Summary


@dataclass
class _Progress(Generic[Summary]):
    summary: Summary
    found: float = 0
    largest: tuple[float, int] = (0, 0)
    """The most results in one segment, and that segment."""
    finished: bool = True
    stored_all: bool = True


@dataclass(frozen=True)
class Limit:
    most: int
    what: str
    ways_out: str
    dictionary: ItemDictionary

    def persist(
        self,
        blocks: Dataset[T],
        partitions: int,
        measure: Callable[[T], Measured[Block, Summary]],
        total: Callable[[list[Summary]], Summary],
    ) -> tuple[Dataset[Block], int, Summary]:
        """The measured blocks, how many results they hold, and the total of their summaries."""
        share = max(1.25 * self.most / partitions, LEAST_SHARE)
        # An explosion should not fill the cache: past this many rows, first only count.
        storable = max(share / 8, LEAST_SHARE)
        meter = partial(_meter, self.most, len(self.dictionary.baskets), total)
        while True:
            persisted, tasks = blocks.map(measure).persist_with_summaries(
                partial(meter, share, storable)
            )
            found = sum(task.found for task in tasks)
            if found <= self.most and all(task.stored_all for task in tasks):
                return persisted, int(found), total([task.summary for task in tasks])
            persisted.unpersist()
            if found > self.most:
                raise self.refusal(max(task.largest for task in tasks)[1])
            if unfinished := sum(not task.finished for task in tasks):
                share = max(2 * share, 1.25 * self.most / unfinished)
            else:
                share = storable = math.inf

    def refusal(self, segment: int) -> LimitError:
        message, items = f"There are more than {self.most:,} {self.what}. ", self.dictionary
        message += self.ways_out
        if items.segments.num_columns:
            message += (
                f" The most are in the segment {items.describe(segment)}, which has "
                f"{items.baskets[segment]:,} basket(s) and a minimum count of "
                f"{items.min_count[segment]:,}; `min_count` sets a floor for small segments."
            )
        return LimitError(message)


def _meter(
    most: int,
    segments: int,
    total: Callable[[list[Summary]], Summary],
    share: float,
    storable: float,
    _: int,
    blocks: Iterator[Measured[Block, Summary]],
) -> Generator[Block, None, _Progress[Summary]]:
    progress, found, rows = _Progress(total([])), np.zeros(segments + 1), 0
    for measured in blocks:
        found[: len(measured.found)] += measured.found
        rows += len(measured.block)
        progress.found += measured.found.sum()
        progress.summary = total([progress.summary, measured.summary])
        progress.finished = rows <= share and progress.found <= most
        progress.stored_all = progress.finished and rows <= storable
        if not progress.finished:
            break
        if progress.stored_all and len(measured.block):
            yield measured.block
    progress.largest = found.max(), int(found.argmax())
    return progress

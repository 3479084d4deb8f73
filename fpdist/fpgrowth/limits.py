"""Persisting a result only if it is within its limit, and finding out quickly when it is not.

A task cannot see the others, so each gets a share of the limit, stops when that is used up, and
reports to the driver instead of failing, which Spark would retry.
"""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.engine.dataset import Dataset, T
from fpdist.errors import LimitError
from fpdist.kernels.itemsets import Array


class Rows(Protocol):
    def __len__(self) -> int: ...

    @property
    def nbytes(self) -> int: ...


Block = TypeVar("Block", bound=Rows)
Summary = TypeVar("Summary")
HEADROOM = 1.25  # the shares add up to more than the limit, so that an excess shows in one pass
LEAST_SHARE = 1 << 20  # rows
# An explosion should not fill the memory or the disks, so past this many bytes tasks only count.
STORED_BY_THREADS, STORED_BY_A_TASK = 3 << 29, 4 << 30


@dataclass(frozen=True)
class Measured(Generic[Block, Summary]):
    block: Block
    found: Array
    """How many results it holds, by segment."""
    summary: Summary
    """Whatever else the caller wants to know of the whole, such as the best rows."""


@dataclass
class _Progress(Generic[Summary]):
    """What one task reports."""

    summary: Summary
    found: float = 0
    largest: tuple[float, int] = (0, 0)
    """The most results in one segment, and that segment."""
    finished: bool = True
    """False if it stopped because its share was used up."""
    stored_all: bool = True


@dataclass(frozen=True)
class Limit:
    most: int
    message: str
    """Of the refusal, with places for `most` and for how many were `found`."""
    dictionary: ItemDictionary

    def persist(
        self,
        blocks: Dataset[T],
        partitions: int,
        measure: Callable[[T], Measured[Block, Summary]],
        total: Callable[[list[Summary]], Summary],
        keep: bool = True,
    ) -> tuple[Dataset[Block] | None, int, Summary]:
        """The measured blocks, how many results they hold, and the total of their summaries.

        Blocks that are within the limit, but too large to keep on a first pass, come as None.
        """
        share = max(HEADROOM * self.most / partitions, LEAST_SHARE)
        storable = STORED_BY_THREADS / partitions if blocks.shares_memory else STORED_BY_A_TASK
        segments = len(self.dictionary.baskets)
        while True:
            meter = _Meter(self.most, share, storable if keep else 0, segments, total)
            persisted, tasks = blocks.map(measure).persist_with_summaries(meter.run)
            found = sum(task.found for task in tasks)
            unfinished = sum(not task.finished for task in tasks)
            is_whole = found <= self.most and all(task.stored_all for task in tasks)
            if not is_whole:
                persisted.unpersist()
            if found > self.most:
                _, segment = max(task.largest for task in tasks)
                raise self.refusal(found, segment)
            if not unfinished:
                summary = total([task.summary for task in tasks])
                return (persisted if is_whole else None), int(found), summary
            del persisted  # or threads would hold it throughout the next attempt
            share = max(2 * share, HEADROOM * self.most / unfinished)

    def refusal(self, found: float, segment: int | None = None) -> LimitError:
        message, items = self.message.format(most=self.most, found=int(found)), self.dictionary
        if items.segments.num_columns and segment is not None:
            message += (
                f" The most are in the segment {items.describe(segment)}, which has "
                f"{items.baskets[segment]:,} basket(s) and a minimum count of "
                f"{items.min_count[segment]:,}; `min_count` sets a floor for small segments."
            )
        return LimitError(message)


@dataclass(frozen=True)
class _Meter(Generic[Summary]):
    """A task that passes blocks on to be persisted, and counts them."""

    most: int
    share: float
    """It stops after so many rows."""
    storable: float
    """After so many bytes it only counts."""
    segments: int
    total: Callable[[list[Summary]], Summary]

    def run(
        self, _: int, blocks: Iterator[Measured[Block, Summary]]
    ) -> Generator[Block, None, _Progress[Summary]]:
        progress, by_segment = _Progress(self.total([])), np.zeros(self.segments + 1)
        rows = size = 0
        for measured in blocks:
            by_segment[: len(measured.found)] += measured.found
            rows, size = rows + len(measured.block), size + measured.block.nbytes
            progress.found += measured.found.sum()
            progress.summary = self.total([progress.summary, measured.summary])
            progress.finished = rows <= self.share and progress.found <= self.most
            progress.stored_all = progress.finished and size <= self.storable
            if not progress.finished:
                break
            if progress.stored_all and len(measured.block):
                yield measured.block
        progress.largest = by_segment.max(), int(by_segment.argmax())
        return progress

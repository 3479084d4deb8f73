"""Persisting a result only if it is within its limit, and finding out quickly when it is not.

A task cannot see the others, so each gets a share of the limit, stops when that is used up, and
reports to the driver instead of failing, which Spark would retry.
"""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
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
LEAST_SHARE = 1 << 20  # rows
# An explosion should not fill the memory or the disks, so past this many bytes tasks only count.
STORED_BY_THREADS, STORED_BY_A_TASK = 3 << 29, 4 << 30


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
        share = max(1.25 * self.most / partitions, LEAST_SHARE)
        storable = STORED_BY_THREADS / partitions if blocks.shares_memory else STORED_BY_A_TASK
        meter = partial(_meter, self.most, len(self.dictionary.baskets), total, storable * keep)
        while True:
            persisted, tasks = blocks.map(measure).persist_with_summaries(partial(meter, share))
            found, unfinished = sum(t.found for t in tasks), sum(not t.finished for t in tasks)
            if not (stored := found <= self.most and all(task.stored_all for task in tasks)):
                persisted.unpersist()
            if found > self.most:
                raise self.refusal(found, max(task.largest for task in tasks)[1])
            if not unfinished:
                return persisted if stored else None, int(found), total([t.summary for t in tasks])
            del persisted
            share = max(2 * share, 1.25 * self.most / unfinished)

    def refusal(self, found: float, segment: int | None = None) -> LimitError:
        message, items = self.message.format(most=self.most, found=int(found)), self.dictionary
        if items.segments.num_columns and segment is not None:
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
    storable: float,
    share: float,
    _: int,
    blocks: Iterator[Measured[Block, Summary]],
) -> Generator[Block, None, _Progress[Summary]]:
    progress, found, rows, size = _Progress(total([])), np.zeros(segments + 1), 0, 0
    for measured in blocks:
        found[: len(measured.found)] += measured.found
        rows, size = rows + len(measured.block), size + measured.block.nbytes
        progress.found += measured.found.sum()
        progress.summary = total([progress.summary, measured.summary])
        progress.finished = rows <= share and progress.found <= most
        progress.stored_all = progress.finished and size <= storable
        if not progress.finished:
            break
        if progress.stored_all and len(measured.block):
            yield measured.block
    progress.largest = found.max(), int(found.argmax())
    return progress

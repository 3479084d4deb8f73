"""Keeping a result only if it is within its limit, and finding out quickly when it is not.

A task cannot see the others, so each gets a share of the limit, stops when that is used up, and
reports to the driver instead of failing, which Spark would retry.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.engine.dataset import DRIVER, Blocks, Letter, Step
from fpdist.errors import LimitError
from fpdist.kernels.itemsets import Array

LEAST_KEPT = 1 << 20


@dataclass
class Tally:
    found: Array  # per segment
    notes: list[Any]
    finished: bool = True
    kept_all: bool = True


@dataclass(frozen=True)
class Kept:
    blocks: Blocks
    found: int
    notes: list[Any]
    letters: list[Any]


@dataclass(frozen=True)
class Limit:
    most: int
    what: str
    ways_out: str
    segments: int
    meter: Callable[[Any], tuple[Array, Any]]
    """For a block: how many results it holds in each segment, and a small note for the driver."""
    condense: Callable[[list[Any]], Any]
    """Makes one note of several."""

    def keep(self, blocks: Blocks, step: Step, partitions: int, catalog: ItemDictionary) -> Kept:
        """Keep what the step makes of the blocks, or raise LimitError."""
        share = max(1.25 * self.most / partitions, LEAST_KEPT)
        # An explosion should not fill the cache: past this much, first only count.
        storable = max(share / 8, LEAST_KEPT)
        while True:
            kept = blocks.map(partial(self._metered, step, share, storable)).keep()
            letters = kept.collect()
            tallies = [letter for letter in letters if isinstance(letter, Tally)]
            found = sum((tally.found for tally in tallies), np.zeros(self.segments))
            if found.sum() <= self.most and all(tally.kept_all for tally in tallies):
                notes = [note for tally in tallies for note in tally.notes]
                others = [letter for letter in letters if not isinstance(letter, Tally)]
                return Kept(kept, int(found.sum()), notes, others)
            kept.release()
            if found.sum() > self.most:
                raise self._refusal(found, catalog)
            if unfinished := sum(not tally.finished for tally in tallies):
                share = max(2 * share, 1.25 * self.most / unfinished)
            else:
                share = storable = math.inf

    def _metered(
        self, step: Step, share: float, storable: float, index: int, blocks: Iterator[Any]
    ) -> Iterator[Any]:
        tally, rows = Tally(np.zeros(self.segments), []), 0
        for block in step(index, blocks):
            if isinstance(block, Letter) or not block:
                yield block or None
                continue
            found, note = self.meter(block)
            tally.found += found
            tally.notes = [self.condense([*tally.notes, note])]
            rows += len(block)
            tally.finished = rows <= share and tally.found.sum() <= self.most
            tally.kept_all = tally.finished and rows <= storable
            yield block if tally.kept_all else None
            if not tally.finished:
                break
        yield Letter(DRIVER, tally)

    def _refusal(self, found: Array, catalog: ItemDictionary) -> LimitError:
        message = f"There are more than {self.most:,} {self.what}. {self.ways_out}"
        if catalog.segments.num_columns:
            worst = int(found.argmax())
            message += (
                f" The most are in the segment {catalog.describe(worst)}, which has "
                f"{catalog.baskets[worst]:,} basket(s) and a minimum count of "
                f"{catalog.min_count[worst]:,}; `min_count` sets a floor for small segments."
            )
        return LimitError(message)

"""Choose the rules for a page from their numbers alone, in one pass and bounded memory.

No one measure finds the good rules: lift favours the rare, support the obvious. So four measures
take turns to name their next best rule in every segment, until the page is full. A segment that
runs out of rules leaves its turns to the others.
"""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from fpdist.report.segments import Segments

NUMBERS = ["support", "confidence", "lift"]
# Each measure, with the one that breaks its ties. Leverage is the page's "extra baskets".
RANKINGS = [
    ("leverage", "support"),
    ("lift", "support"),
    ("confidence", "support"),
    ("support", "confidence"),
]

Integers = NDArray[np.int64]


class Leaders:
    """The best rows offered so far, shared evenly among the segments. Earlier rows win ties."""

    def __init__(self, segments: int, limit: int) -> None:
        self.limit = limit
        self.rows = self.segments = self.ranks = np.empty(0, np.int64)
        self.scores = np.empty((2, 0))
        # The best score dropped in each segment: most rows fall to it without being sorted.
        self.bars = np.full((2, segments), -np.inf)

    def offer(self, start: int, segments: Integers, scores: NDArray[np.float64]) -> None:
        """Consider the rows from `start` on, each with a score and a tie-breaker."""
        bars = self.bars[:, segments]
        better = (scores[0] > bars[0]) | ((scores[0] == bars[0]) & (scores[1] > bars[1]))
        if not better.any():
            return
        rows = np.concatenate([self.rows, start + np.flatnonzero(better)])
        segments = np.concatenate([self.segments, segments[better]])
        scores = np.concatenate([self.scores, scores[:, better]], axis=1)

        order = np.lexsort((-scores[1], -scores[0], segments))
        rows, segments, scores = rows[order], segments[order], scores[:, order]
        ranks = np.arange(len(rows)) - np.searchsorted(segments, segments)
        kept, dropped = np.split(np.argsort(ranks, kind="stable"), [self.limit])

        barred, first = np.unique(segments[dropped], return_index=True)
        self.bars[:, barred] = scores[:, dropped[first]]
        self.rows, self.segments, self.ranks = rows[kept], segments[kept], ranks[kept]
        self.scores = scores[:, kept]


def best_rules(batches: Iterable[pa.RecordBatch], segments: Segments, limit: int) -> Integers:
    """The ascending positions of the best rules: all of them, if no more than `limit`."""
    boards = [Leaders(len(segments), limit) for _ in RANKINGS]
    start = 0
    for batch in batches:
        numbers = {name: batch[name].to_numpy() for name in NUMBERS}
        numbers["leverage"] = numbers["support"] * (1 - 1 / numbers["lift"])
        segment = segments.of(batch)
        for board, (score, tie_breaker) in zip(boards, RANKINGS, strict=True):
            board.offer(start, segment, np.stack([numbers[score], numbers[tie_breaker]]))
        start += len(batch)

    turns = np.concatenate([board.ranks * len(boards) + i for i, board in enumerate(boards)])
    named = np.concatenate([board.rows for board in boards])[np.argsort(turns, kind="stable")]
    _, first_named = np.unique(named, return_index=True)
    return np.sort(named[np.sort(first_named)[:limit]])

"""The best few rows of many blocks, in bounded memory.

What is best is the caller's to say, by a function `best` from a list of blocks to one block with
their best rows. It is also given its own results, and an empty list.
"""

from collections.abc import Callable, Iterable, Sized
from typing import TypeVar

from fpdist.engine.dataset import Dataset

Block = TypeVar("Block", bound=Sized)
WAITING_ROWS = 1 << 16  # so many may wait to be ranked, since ranking seldom is cheaper


def best_of(blocks: Iterable[Block], best: Callable[[list[Block]], Block]) -> Block:
    """Of the blocks that one task sees."""
    waiting: list[Block] = []
    rows = kept_rows = 0
    for block in blocks:
        waiting.append(block)
        rows += len(block)
        if rows > 2 * kept_rows + WAITING_ROWS:
            waiting = [best(waiting)]
            rows = kept_rows = len(waiting[0])
    return best(waiting)


def top(blocks: Dataset[Block], best: Callable[[list[Block]], Block]) -> Block:
    """Of a whole dataset. The driver gets only each task's best."""
    return best_of(blocks.map_partitions(lambda some: [best_of(some, best)]).collect(), best)

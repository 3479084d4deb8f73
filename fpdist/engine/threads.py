"""Blocks on threads. Kernels and Arrow release the GIL, so the threads run side by side."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import Any

from fpdist.engine.dataset import DRIVER, Blocks, Letter, Step

Partition = Callable[[], Iterable[Any]]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class ThreadBlocks(Blocks):
    shares_memory = True

    def __init__(self, partitions: Sequence[Partition]) -> None:
        self._partitions = partitions

    @classmethod
    def of(cls, partitions: Iterable[Sequence[Any]]) -> "ThreadBlocks":
        return cls([partial(iter, blocks) for blocks in partitions])

    @property
    def cores(self) -> int:
        return usable_cores()

    def map(self, step: Step) -> "ThreadBlocks":
        def run(index: int, partition: Partition) -> Iterable[Any]:
            return step(
                index, (x for x in partition() if x is not None and not isinstance(x, Letter))
            )

        return type(self)([partial(run, *numbered) for numbered in enumerate(self._partitions)])

    def deliver(self, partitions: int, *others: Blocks) -> "ThreadBlocks":
        inboxes: list[list[Any]] = [[] for _ in range(partitions)]
        letters = [x for x in self._all(*others) if isinstance(x, Letter) and x.to != DRIVER]
        for letter in sorted(letters, key=lambda letter: letter.order):
            inboxes[letter.to].append(letter.content)
        return self.of(inboxes)

    def share(
        self, partitions: int, build: Callable[[Iterator[Any]], Any], *others: Blocks
    ) -> "ThreadBlocks":
        built = build(x for x in self._all(*others) if not isinstance(x, Letter))
        return self.of([[built]] * partitions)

    def keep(self) -> "ThreadBlocks":
        return self.of(self._run())

    def collect(self, *others: Blocks) -> list[Any]:
        return [x.content for x in self._all(*others) if isinstance(x, Letter) and x.to == DRIVER]

    def _all(self, *others: Any) -> Iterator[Any]:
        return chain.from_iterable(part for blocks in (self, *others) for part in blocks._run())

    def _run(self) -> list[list[Any]]:
        stopped = threading.Event()

        def drain(partition: Partition) -> list[Any]:
            made = []
            for block in partition():
                if stopped.is_set():
                    raise CancelledError
                if block is not None:
                    made.append(block)
            return made

        if len(self._partitions) == 1:
            return [drain(self._partitions[0])]
        with ThreadPoolExecutor(self.cores) as pool:
            try:
                return list(pool.map(drain, self._partitions))
            finally:  # after an error or Ctrl-C, the other threads stop at their next block
                stopped.set()

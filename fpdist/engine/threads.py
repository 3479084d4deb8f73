"""Datasets on threads. Kernels and Arrow release the GIL, so the threads run side by side."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, ThreadPoolExecutor, wait
from contextvars import ContextVar
from functools import partial
from itertools import chain
from typing import Any

from fpdist.engine.dataset import Constant, Dataset, Routed, T, Task, U
from fpdist.engine.machine import usable_cores as usable_cores

_thread = threading.local()
on_tasks = ContextVar[Callable[[Sequence[Future[Any]]], None] | None]("on_tasks", default=None)
"""For a display of progress: it is given each step's tasks as they start, and none at its end."""


class ThreadDataset(Dataset[T]):
    shares_memory = True

    def __init__(self, partitions: Sequence[Callable[[], Iterable[T]]]) -> None:
        self._partitions = partitions

    @staticmethod
    def of(partitions: Iterable[Sequence[U]]) -> "ThreadDataset[U]":
        return ThreadDataset([partial(iter, blocks) for blocks in partitions])

    @property
    def cores(self) -> int:
        return usable_cores()

    def map_partitions_with_index(self, task: Task) -> Dataset[Any]:
        def run(index: int) -> Iterable[Any]:
            return task(index, _until_cancelled(self._partitions[index]()))

        return ThreadDataset([partial(run, index) for index in range(len(self._partitions))])

    def shuffle(self, partitions: int, ordered: bool = True) -> Dataset[Any]:
        return self.of(_route(self, partitions))

    def cogroup(self, other: Dataset[Any], partitions: int, task: Any) -> Dataset[Any]:
        left, right = _route(self, partitions), _route(other, partitions)

        def run(index: int) -> Any:
            return task(index, iter(left[index]), iter(right[index]))

        return ThreadDataset([partial(run, index) for index in range(partitions)])

    def replicate(self, other: Dataset[Any] | None, partitions: int, build: Any) -> Dataset[Any]:
        built = build(iter(self.collect()), iter(other.collect() if other else []))
        return self.of([[built]] * partitions)

    def broadcast(self, value: U) -> Constant[U]:
        return Constant(value)

    def union(self, other: Any) -> Dataset[T]:
        return ThreadDataset([*self._partitions, *other._partitions])

    def persist(self) -> Dataset[T]:
        return self.of(self._run())

    def persist_with_summaries(self, task: Any) -> tuple[Dataset[Any], list[Any]]:
        summaries = {}

        def run(index: int, blocks: Iterator[T]) -> Generator[Any, None, None]:
            summaries[index] = yield from task(index, blocks)

        persisted = self.map_partitions_with_index(run).persist()
        return persisted, [summaries[index] for index in sorted(summaries)]

    def collect(self) -> list[T]:
        return list(chain.from_iterable(self._run()))

    def _run(self) -> list[list[T]]:
        if len(self._partitions) == 1:
            return [list(self._partitions[0]())]
        cancelled = threading.Event()

        def drain(partition: Callable[[], Iterable[T]]) -> list[T]:
            _thread.cancelled = cancelled
            return list(_until_cancelled(partition()))

        with ThreadPoolExecutor(self.cores) as pool:
            tasks = [pool.submit(drain, partition) for partition in self._partitions]
            watch = on_tasks.get() or (lambda _: None)
            try:
                watch(tasks)
                done = wait(tasks, return_when=FIRST_EXCEPTION).done
                return [task.result() for task in tasks if task in done]
            finally:  # after an error or Ctrl-C, the other threads stop at their next block
                cancelled.set()
                watch(())
                pool.shutdown(cancel_futures=True)


def _until_cancelled(blocks: Iterable[T]) -> Iterator[T]:
    for block in blocks:
        if hasattr(_thread, "cancelled") and _thread.cancelled.is_set():
            raise CancelledError
        yield block


def _route(dataset: Dataset[Any], partitions: int) -> list[list[Any]]:
    arrived: list[list[Any]] = [[] for _ in range(partitions)]
    blocks: list[Routed[Any]] = dataset.collect()
    for routed in sorted(blocks, key=lambda routed: routed.order):
        arrived[routed.partition].append(routed.block)
    return arrived

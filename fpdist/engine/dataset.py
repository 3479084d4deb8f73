"""What the algorithm needs from an engine: a few of Spark's operations, on blocks of data."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Any, Generic, Protocol, TypeVar

from fpdist.settings import ResourceSettings

T = TypeVar("T")
U = TypeVar("U")
V = TypeVar("V")
T_co = TypeVar("T_co", covariant=True)
Task = Callable[[int, Iterator[Any]], Iterable[Any]]

WORKER_BASELINE_MB = 384  # Python, the libraries and the blocks in flight
LARGEST_BUDGET = 1 << 33  # an FP-tree numbers its cells in 32 bits


@dataclass(frozen=True)
class Routed(Generic[T]):
    """A block on its way to a partition, where blocks arrive by ascending `order`."""

    partition: int
    block: T
    order: int = 0


class Broadcast(Protocol[T_co]):
    @property
    def value(self) -> T_co: ...


@dataclass(frozen=True)
class Constant(Generic[T]):
    """A broadcast value that simply goes along with the task."""

    value: T


class Dataset(ABC, Generic[T]):
    """Partitions of blocks, like an RDD whose elements each hold many baskets or itemsets.

    The `map` operations are lazy, and run as one task per partition. A task may be run again, and
    must then yield the same blocks. Threads shuffle and persist at once; Spark, at first use.
    """

    shares_memory: bool

    @property
    @abstractmethod
    def cores(self) -> int: ...

    @abstractmethod
    def map_partitions_with_index(
        self, task: Callable[[int, Iterator[T]], Iterable[U]]
    ) -> "Dataset[U]":
        """After a shuffle, the index is the partition's number. Else it only tells tasks apart."""

    @abstractmethod
    def shuffle(self: "Dataset[Routed[U]]", partitions: int, ordered: bool = True) -> "Dataset[U]":
        """Move each block to its partition."""

    @abstractmethod
    def cogroup(
        self: "Dataset[Routed[U]]",
        other: "Dataset[Routed[V]]",
        partitions: int,
        task: Callable[[int, Iterator[U], Iterator[V]], Iterable[T_co]],
    ) -> "Dataset[T_co]":
        """Shuffle both to the same partitions. The task must finish with these before `other`."""

    @abstractmethod
    def replicate(
        self,
        other: "Dataset[U] | None",
        partitions: int,
        build: Callable[[Iterator[T], Iterator[U]], V],
    ) -> "Dataset[V]":
        """Give every partition one block, built of all of these and then all of `other`.

        This is a broadcast that does not pass through the driver.
        """

    @abstractmethod
    def broadcast(self, value: U) -> Broadcast[U]:
        """Send a value from the driver to each worker once, for tasks to read."""

    @abstractmethod
    def union(self, other: "Dataset[T]") -> "Dataset[T]": ...

    @abstractmethod
    def persist(self) -> "Dataset[T]":
        """The same, computed once, and held until unpersisted or no longer referenced."""

    @abstractmethod
    def persist_with_summaries(
        self, task: Callable[[int, Iterator[T]], Generator[U, None, V]]
    ) -> "tuple[Dataset[U], list[V]]":
        """Run a task now: persist what it yields, and collect what it returns."""

    def unpersist(self) -> None:
        """The blocks can still be read, by computing them again."""

    @contextmanager
    def unpersisted_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.unpersist()
            raise

    @abstractmethod
    def collect(self) -> list[T]: ...

    def map_partitions(self, task: Callable[[Iterator[T]], Iterable[U]]) -> "Dataset[U]":
        return self.map_partitions_with_index(lambda _, blocks: task(blocks))

    def map(self, function: Callable[[T], U]) -> "Dataset[U]":
        return self.map_partitions(lambda blocks: map(function, blocks))

    def flat_map(self, function: Callable[[T], Iterable[U]]) -> "Dataset[U]":
        return self.map_partitions(lambda blocks: chain.from_iterable(map(function, blocks)))

    def filter(self, wanted: Callable[[T], object]) -> "Dataset[T]":
        return self.map_partitions(lambda blocks: filter(wanted, blocks))

    def memory_budget(self, settings: ResourceSettings) -> float:
        """The bytes that one task may fill. Threads gain nothing by dividing their data further."""
        if self.shares_memory:
            return LARGEST_BUDGET
        return min((settings.worker_memory_mb - WORKER_BASELINE_MB) << 20, LARGEST_BUDGET)

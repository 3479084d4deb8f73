"""A partitioned lookup: the counts of given itemsets, where no one task holds them all.

The source of the counts is divided among partitions. Each itemset is shuffled to a partition that
can count it, and a second shuffle brings the counts back to the block that needed them.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Generic, NamedTuple, Protocol

import numpy as np

from fpdist.arrays.itemsets import ItemsetArray, narrow
from fpdist.engine.dataset import Dataset, Routed, T, U
from fpdist.kernels.itemsets import Array

NO_PLACES = np.zeros(0, np.int64)
BLOCKS_PER_TASK = 1 << 24  # at most, which keeps the blocks' ids apart
ANSWERS_AT_ONCE = 1 << 21  # about how many numbers should come back for one block


class Index(Protocol):
    batch_size: int
    """How many items, in all its itemsets, one call should ask about."""

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        """A number for each, or a row of them."""


@dataclass(frozen=True)
class Query(Generic[T, U]):
    needs: Callable[[T], Iterable[ItemsetArray]]
    """The itemsets whose counts a block needs."""
    finish: Callable[[T, Array], U]
    """Gets the block, and the counts of all that it needed, in order."""

    def run(self, block: T, index: Index) -> U:
        counts = [index.counts_of(itemsets) for itemsets in self.needs(block)]
        return self.finish(block, np.concatenate(counts) if counts else np.zeros(0, np.int64))


class Request(NamedTuple):
    block_id: int
    places: Array
    """Where these itemsets stand among all that are requested for the block."""
    itemsets: ItemsetArray


class Reply(NamedTuple):
    partition: int
    """The one that counted."""
    places: Array
    counts: Array


class _Waiting(NamedTuple):
    """A block that travels along with its requests, so that it is not computed twice."""

    block_id: int
    block: Any
    places: Array
    """Of each itemset that it needs, among those requested. Equal ones are requested once."""
    requested: int
    requests: int


class Source(ABC):
    """How the data that has the counts is divided and searched."""

    @property
    @abstractmethod
    def partitions(self) -> int: ...

    @abstractmethod
    def index(self, blocks: Iterator[Any]) -> Index:
        """Of the data that one partition gets."""

    @abstractmethod
    def destinations(self, itemsets: ItemsetArray) -> Iterable[tuple[int, Array]]:
        """The partitions to ask, each with the rows of the itemsets that it is asked about."""

    def no_counts(self, itemsets: int) -> Array:
        """Zeros, in the shape and type of the counts of so many itemsets."""
        return np.zeros(itemsets, np.int64)

    def combine(self, replies: Iterator[Reply], itemsets: int) -> Array:
        """The counts of so many itemsets, from replies in the order of their partitions."""
        counts = self.no_counts(itemsets)
        for reply in replies:
            counts[reply.places] = reply.counts
        return counts


def look_up(
    blocks: Dataset[T], query: Query[T, U], source: Source, data: Dataset[Routed[Any]]
) -> Dataset[U]:
    """Finish each block with its counts, from `data` that is routed to the source's partitions."""
    requests = blocks.map_partitions_with_index(partial(_request, query, source))
    replies = data.cogroup(requests, source.partitions, partial(_reply, source))
    return replies.shuffle(source.partitions).map_partitions(partial(_finish, query, source))


def _request(
    query: Query[T, Any], source: Source, task: int, blocks: Iterator[T]
) -> Iterator[Routed[Request | _Waiting]]:
    for number, block in enumerate(blocks):
        block_id = task * BLOCKS_PER_TASK + number
        requested, requests, places = 0, 0, [NO_PLACES]
        for needed in filter(None, query.needs(block)):
            itemsets, place = needed.distinct()  # many rules share a side
            for partition, rows in source.destinations(itemsets):
                some = itemsets if len(rows) == len(itemsets) else itemsets.take(rows)
                yield Routed(partition, Request(block_id, narrow(requested + rows), some))
                requests += 1
            places.append(requested + place)
            requested += len(itemsets)
        waiting = _Waiting(block_id, block, narrow(np.concatenate(places)), requested, requests)
        yield Routed(_home(block_id, source), waiting)


def _home(block_id: int, source: Source) -> int:
    """The partition in which a block meets its counts."""
    task, number = divmod(block_id, BLOCKS_PER_TASK)
    return (task + number) % source.partitions


def _reply(
    source: Source, partition: int, data: Iterator[Any], arrivals: Iterator[Request | _Waiting]
) -> Iterator[Routed[Reply | _Waiting]]:
    index = source.index(data)

    def homeward(block_id: int, message: Reply | _Waiting) -> Routed[Reply | _Waiting]:
        """A block arrives first, and then its replies by partition."""
        turn = 1 + partition if isinstance(message, Reply) else 0
        return Routed(_home(block_id, source), message, block_id * (1 + source.partitions) + turn)

    def replies(batch: list[Request]) -> Iterator[Routed[Reply | _Waiting]]:
        counts = index.counts_of(ItemsetArray.concat([request.itemsets for request in batch]))
        ends = np.cumsum([len(request.places) for request in batch])
        for request, own in zip(batch, np.split(counts, ends[:-1]), strict=True):
            yield homeward(request.block_id, Reply(partition, request.places, _narrowed(own)))

    batch: list[Request] = []
    items = 0
    for arrival in arrivals:
        if isinstance(arrival, _Waiting):
            yield homeward(arrival.block_id, arrival)
            continue
        batch.append(arrival)
        items += len(arrival.itemsets.items)
        if items >= index.batch_size:
            yield from replies(batch)
            batch, items = [], 0
    if batch:
        yield from replies(batch)


def _narrowed(counts: Array) -> Array:
    return narrow(counts) if counts.dtype.kind == "i" and counts.max(initial=0) < 2**32 else counts


def _finish(query: Query[Any, U], source: Source, arrivals: Iterator[Any]) -> Iterator[U]:
    for waiting in arrivals:
        counts = source.combine(islice(arrivals, waiting.requests), waiting.requested)
        yield query.finish(waiting.block, counts[waiting.places])

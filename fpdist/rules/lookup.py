"""A partitioned lookup: the support counts of given itemsets, where no one task holds them all.

The source of the counts is divided among partitions. Each itemset is shuffled to the partition
that can count it, and a second shuffle brings the counts back to the block that needed them.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any, Generic, NamedTuple, Protocol

import numpy as np

from fpdist.arrays.itemsets import ItemsetArray, narrow, rows_by
from fpdist.engine.dataset import Dataset, Routed, T, U
from fpdist.kernels.itemsets import Array

NO_PLACES = np.zeros(0, np.int64)


class Index(Protocol):
    batch_size: int
    """How many items, in all its itemsets, one call should ask about."""

    def counts_of(self, itemsets: ItemsetArray) -> Array:
        """A number for each, or a row of them."""


@dataclass(frozen=True)
class Query(Generic[T, U]):
    needs: Callable[[T], Iterator[ItemsetArray]]
    """The itemsets whose counts a block needs."""
    finish: Callable[[T, Array], U]
    """Gets the block, and the counts of all that it needed, in order."""

    def run(self, block: T, index: Index) -> U:
        counts = [index.counts_of(itemsets) for itemsets in self.needs(block)]
        return self.finish(block, np.concatenate(counts) if counts else np.zeros(0, np.int64))


class SupportSource(Protocol):
    """How a dataset that holds counts is divided and searched."""

    @property
    def partitions(self) -> int: ...

    def route(self, blocks: Iterator[Any]) -> Iterator[Routed[Any]]: ...

    def index(self, blocks: Iterator[Any]) -> Index:
        """Of what was routed to one partition."""

    def partition_of(self, itemsets: ItemsetArray) -> Array: ...


class _Lookup(NamedTuple):
    """Some of the itemsets that one block needs: first as a request, then with their counts."""

    block_id: int
    places: Array
    """Where they stand among all that were requested for the block."""
    itemsets: ItemsetArray | None
    counts: Array | None = None
    block: tuple[Any, Array] | None = None
    """The block itself, so that it is not computed twice; and the place of each of its needs."""


def look_up(
    blocks: Dataset[T], query: Query[T, U], source: SupportSource, data: Dataset[Any]
) -> Dataset[U]:
    requests = blocks.map_partitions_with_index(partial(_request, query, source))
    counted = data.map_partitions(source.route).cogroup(
        requests, source.partitions, partial(_count, source)
    )
    return counted.shuffle(source.partitions).map_partitions(partial(_finish, query))


def _request(
    query: Query[T, Any], source: SupportSource, task: int, blocks: Iterator[T]
) -> Iterator[Routed[_Lookup]]:
    for number, block in enumerate(blocks):
        block_id, requested, places = task << 32 | number, 0, [NO_PLACES]
        for needed in filter(None, query.needs(block)):
            itemsets, place = needed.distinct()  # many rules share a side
            for partition, rows in rows_by(source.partition_of(itemsets)):
                request = _Lookup(block_id, narrow(requested + rows), itemsets.take(rows))
                yield Routed(partition, request)
            places.append(requested + place)
            requested += len(itemsets)
        carried = block, narrow(np.concatenate(places))
        yield Routed(_home(block_id, source), _Lookup(block_id, NO_PLACES, None, block=carried))


def _home(block_id: int, source: SupportSource) -> int:
    """The partition in which a block meets its counts."""
    return sum(divmod(block_id, 1 << 32)) % source.partitions


def _count(
    source: SupportSource, _: int, data: Iterator[Any], requests: Iterator[_Lookup]
) -> Iterator[Routed[_Lookup]]:
    index = source.index(data)
    for batch in _batches(requests, index.batch_size):
        counts = index.counts_of(ItemsetArray.concat([r.itemsets for r in batch if r.itemsets]))
        for request in batch:
            own, counts = np.split(counts, [len(request.places)])
            reply = request._replace(itemsets=None, counts=_narrowed(own))
            yield Routed(_home(request.block_id, source), reply, order=request.block_id)


def _narrowed(counts: Array) -> Array:
    return narrow(counts) if counts.dtype.kind == "i" and counts.max(initial=0) < 2**32 else counts


def _batches(requests: Iterable[_Lookup], size: int) -> Iterator[list[_Lookup]]:
    batch, items = [], 0
    for request in requests:
        if not request.itemsets:  # it carries a block, which need not wait in memory
            yield [request]
            continue
        batch.append(request)
        if (items := items + len(request.itemsets.items)) >= size:
            yield batch
            batch, items = [], 0
    yield batch


def _finish(query: Query[Any, U], replies: Iterator[_Lookup]) -> Iterator[U]:
    for _, of_one_block in groupby(replies, lambda reply: reply.block_id):
        parts = list(of_one_block)
        ((block, places),) = (part.block for part in parts if part.block is not None)
        counts = np.concatenate([part.counts for part in parts if part.counts is not None])
        in_order = np.empty(counts.shape, np.float64 if counts.dtype.kind == "f" else np.int64)
        in_order[np.concatenate([part.places for part in parts]).astype(np.int64)] = counts
        yield query.finish(block, in_order[places])

"""Making sure that a shuffle of the baskets carries the very ones that were counted.

A cluster can lose a persisted block, and then reads the input again, which may have changed. So
each task tells every partition the checksum of all that it has read, and each partition adds
those up.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from fpdist.arrays.baskets import BasketBlock
from fpdist.engine.dataset import Routed, T
from fpdist.errors import DataError


@dataclass(frozen=True)
class Checksum:
    value: int


def with_checksums(
    route: Callable[[BasketBlock], Iterable[Routed[T]]],
    partitions: int,
    blocks: Iterator[BasketBlock],
) -> Iterator[Routed[T] | Routed[Checksum]]:
    """What `route` makes of each block, and then a checksum for every partition."""
    checksum = 0
    for block in blocks:
        checksum += block.checksum
        yield from route(block)
    for partition in range(partitions):
        yield Routed(partition, Checksum(checksum))


def verified(arrivals: Iterator[T | Checksum], expected: int) -> Iterator[T]:
    """What one partition gets, without the checksums. If those do not add up, it is an error."""
    checksum = 0
    for arrival in arrivals:
        if isinstance(arrival, Checksum):
            checksum += arrival.value
        else:
            yield arrival
    if (checksum - expected) % 2**64:
        raise DataError(
            "The input changed while it was being mined: a second reading gave other baskets. "
            "If it is a sample, a limit or a live table, save a snapshot and mine that."
        )

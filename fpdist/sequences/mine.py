"""Step 4, mine: gather a group's sequences, and run PrefixSpan below each of its prefixes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from fpdist.engine.dataset import Broadcast
from fpdist.fpgrowth.checksums import Checksum, verified
from fpdist.kernels.itemsets import Array
from fpdist.sequences.arrays import NO_PATTERNS, PatternArray, SequenceArray
from fpdist.sequences.partition import Partitioning
from fpdist.sequences.searcher import Searcher
from fpdist.sequences.shard import Shard

Search = Callable[[Searcher, Array], Iterable[PatternArray]]


@dataclass(frozen=True)
class Mined:
    """A block of what a group found or, first of all, the group's size."""

    found: PatternArray = NO_PATTERNS
    events: int = 0
    """If they are more than its capacity, the group was not mined."""


def all_patterns(searcher: Searcher, nodes: Array) -> Iterator[PatternArray]:
    return searcher.patterns(searcher.goal(nodes))


def mine(
    shared: Broadcast[Partitioning],
    search: Search,
    group: int,
    arrivals: Iterator[Shard | Checksum],
) -> Iterator[Mined]:
    plan = shared.value
    sequences, forward, events = _gather(verified(arrivals, plan.checksum), plan.capacity)
    yield Mined(plan.heavy if group == 0 else NO_PATTERNS, events)
    if forward:
        searcher, own = Searcher(plan.query, sequences, forward), plan.groups.stretch(group)
        del sequences  # the searcher has its own copy
        prefixes = plan.groups.ranks[own], plan.groups.part[own], plan.groups.parts[own]
        yield from map(Mined, search(searcher, plan.tree.for_search(*prefixes)))


def _gather(shards: Iterator[Shard], capacity: float) -> tuple[SequenceArray, int, int]:
    """The sequences if they fit, how many of them come before the mirrored ones, and the events."""
    forward: list[SequenceArray] = []
    mirrored: list[SequenceArray] = []
    events = 0
    for some in shards:
        events += len(some.sequences.codes.items)
        (mirrored if some.mirrored else forward).append(some.sequences)
        if events > capacity:
            forward, mirrored = [], []
    return SequenceArray.concat(forward + mirrored), sum(map(len, forward)), events

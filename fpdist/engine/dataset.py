"""What the job needs from an engine: partitions of blocks, and letters between them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from fpdist.settings import Settings

DRIVER = -1
WORKER_BASELINE_MB = 384  # Python, the libraries and the blocks in flight
MOST_ROOM = 1 << 33  # a tree numbers its cells in 32 bits

Step = Callable[[int, Iterator[Any]], Iterable[Any]]
"""Gets a partition's number and blocks, and yields blocks and letters.

It must yield the same again if it is run again. A None is dropped: it lets the engine stop it.
The number is the one that letters were sent to. Where there are none, it only tells tasks apart.
"""


class Letter(NamedTuple):
    """A block for another partition, or for the DRIVER."""

    to: int
    content: Any
    order: int = 0


class Blocks(ABC):
    """Partitions of blocks. Nothing runs until letters are collected or the blocks are read."""

    shares_memory: bool

    @property
    @abstractmethod
    def cores(self) -> int: ...

    @abstractmethod
    def map(self, step: Step) -> "Blocks":
        """Run a step on each partition's blocks."""

    @abstractmethod
    def deliver(self, partitions: int, *others: "Blocks") -> "Blocks":
        """The letters sent by these and the `others`, in their partitions and by their order."""

    def deliver_to_groups(self, groups: int) -> "Blocks":
        """The delivery that the miner runs on."""
        return self.deliver(groups)

    @abstractmethod
    def share(
        self, partitions: int, build: Callable[[Iterator[Any]], Any], *others: "Blocks"
    ) -> "Blocks":
        """Give every partition one block, built of all these and the `others`, in a fixed order."""

    @abstractmethod
    def keep(self) -> "Blocks":
        """The same, computed once, and held until released or no longer referenced."""

    def release(self) -> None:  # noqa: B027
        """Let go of what `keep` holds. The blocks can still be read."""

    @abstractmethod
    def collect(self, *others: "Blocks") -> list[Any]:
        """The letters to the driver, from these and the `others`."""

    def each(self, function: Callable[[Any], Iterable[Any]]) -> "Blocks":
        """Replace each block with those that the function makes of it."""
        return self.map(lambda _, blocks: (made for block in blocks for made in function(block)))

    def gather(self) -> list[Any]:
        """All the blocks, on the driver."""
        return self.each(lambda block: [Letter(DRIVER, block)]).collect()

    def room(self, settings: Settings) -> float:
        """The bytes that one task may fill. Threads gain nothing by dividing their data further."""
        if self.shares_memory:
            return MOST_ROOM
        return min((settings.worker_memory_mb - WORKER_BASELINE_MB) << 20, MOST_ROOM)

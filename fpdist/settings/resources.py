"""How much a run may make, and how its work is divided. None of these changes a result."""

from dataclasses import dataclass

from fpdist.settings.declare import Declared, Trait, count


@dataclass(frozen=True)
class ResourceSettings(Declared):
    max_itemsets: int = count(100_000_000, "Stop with an error past this many itemsets.")
    max_rules: int = count(
        100_000_000, "Stop with an error past this many rules.", traits=Trait.CHANGEABLE
    )
    num_partitions: int | None = count(
        None, "The number of item groups. By default it follows the data and the cluster."
    )
    worker_memory_mb: int = count(
        1024, "The memory, in MiB, that the work of one Python worker is sized to fit.", least=512
    )

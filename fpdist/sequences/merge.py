"""Step 5, merge: the groups' patterns together are the result.

A pattern is found only under its own prefix, so nothing has to be compared or dropped. The blocks
stay where they are, persisted, and only their sizes go to the driver.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fpdist.engine.dataset import Broadcast, Dataset
from fpdist.fpgrowth.limits import Limit, Measured
from fpdist.kernels.itemsets import Array
from fpdist.sequences.arrays import PatternArray, items_of, open_steps, split_last_step
from fpdist.sequences.mine import Mined
from fpdist.sequences.partition import Partitioning
from fpdist.sequences.searcher import Query

REFUSAL = (
    "There are more than {most:,} patterns. Raise `min_support`, set `max_length` or `max_gap`, "
    "set `target` to closed, ask for the `top_k`, or raise `max_patterns`."
)


@dataclass(frozen=True)
class Patterns:
    blocks: Dataset[PatternArray]
    count: int
    rules: int
    """How many of them are rules, if those were asked for."""
    ends_in_large_steps: bool
    """Whether any may end in a step of several items."""
    groups: int
    shuffled_events: int


@dataclass(frozen=True)
class _Sizes:
    rules: int
    large_steps: bool
    events: list[int]
    """Of each group."""

    @classmethod
    def total(cls, parts: list["_Sizes"]) -> "_Sizes":
        events = [size for part in parts for size in part.events]
        return cls(sum(p.rules for p in parts), any(p.large_steps for p in parts), events)


def merge(
    mined: Dataset[Mined], shared: Broadcast[Partitioning], plan: Partitioning
) -> tuple[Patterns, list[int]]:
    """With the events of each group. Raises LimitError, and early, past `max_patterns`."""
    limit = Limit(plan.query.settings.max_patterns, REFUSAL, plan.query.dictionary)
    measure, groups = partial(_measure, shared), len(plan.groups)
    persisted, count, sizes = limit.persist(mined, groups, measure, _Sizes.total)
    blocks = persisted or mined.map(lambda some: measure(some).block).filter(len).persist()
    found = Patterns(blocks, count, sizes.rules, sizes.large_steps, groups, sum(sizes.events))
    return found, sizes.events


def _measure(shared: Broadcast[Partitioning], mined: Mined) -> Measured[PatternArray, _Sizes]:
    query = shared.value.query
    block = _with_allowed_consequents(mined.found, query)
    segments = block.segments(query.dictionary)
    found = np.bincount(segments).astype(float)
    if len(block) and query.settings.keeps_subsequences:
        # One long pattern proves an explosion long before the search has listed it.
        row = int(block.codes.lengths.argmax())
        implied = _subsequences(items_of(block.codes[row : row + 1].items))
        if implied > query.settings.max_patterns:
            found[segments[row]] = implied
    rules = int(np.count_nonzero(block.rules.antecedent_freq)) if block.rules else 0
    large_steps = not open_steps(block.codes.lasts).all()
    return Measured(
        block, found, _Sizes(rules, large_steps, [mined.events] if mined.events else [])
    )


def _with_allowed_consequents(block: PatternArray, query: Query) -> PatternArray:
    """A pattern that ends in an item outside `consequent_items` stays, but is no rule."""
    if not (block.rules and query.settings.consequent_items):
        return block
    allowed = query.dictionary.is_listed(query.settings.consequent_items, "consequent_items")
    _, last = split_last_step(block.codes)
    antecedent_freq = np.where(last.sums(~allowed[last.items]), 0, block.rules.antecedent_freq)
    return replace(block, rules=replace(block.rules, antecedent_freq=antecedent_freq))


def _subsequences(items: Array) -> int:
    """How many distinct ones a list of items has, or at least 2^62."""
    total, ending_in = 0, dict[int, int]()
    for item in items.tolist():
        total, ending_in[item] = 2 * total + 1 - ending_in.get(item, 0), total + 1
        if total >> 62:
            break
    return total

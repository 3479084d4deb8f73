"""One group's sequences, and the memory in which `kernels/sequences/search.py` searches them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray
from fpdist.errors import LimitError
from fpdist.kernels.itemsets import Array
from fpdist.kernels.sequences import closure, search, workspace
from fpdist.kernels.sequences.database import OCCURRENCE, STEP, Database, lay_out
from fpdist.kernels.sequences.dense import BITS
from fpdist.sequences.arrays import (
    NO_PATTERNS,
    PatternArray,
    RuleColumns,
    SequenceArray,
    open_steps,
)
from fpdist.settings.durations import length_of
from fpdist.settings.sequences import SequenceSettings

PATTERNS_AT_ONCE = 1 << 17
DENSE_ITEMS = BITS
LONGEST_PATTERN = 4096  # items
UNLIMITED = 1 << 62
BYTES_PER_EVENT = 110  # of a group's database and its usual search
# Very long patterns stack many projected databases. They may take so much, or twice the usual.
LEAST_STACK_BYTES = 1 << 28


@dataclass(frozen=True)
class Query:
    """What every search of a run looks for."""

    settings: SequenceSettings
    dictionary: ItemDictionary
    rules: bool

    @property
    def needs_times(self) -> bool:
        return self.rules or bool(self.settings.spans)


class Searcher:
    def __init__(self, query: Query, sequences: SequenceArray, forward: int) -> None:
        """The sequences from `forward` on are mirrored."""
        self.query, items = query, len(query.dictionary)
        self._database = database = _database(sequences, forward, query.settings)
        steps, cells = len(database.steps), len(database.cells)
        by_step = ItemsetArray.of(np.diff(database.steps["cell"]), database.cells.view(np.int32))
        self._step_lists = by_step.transposed(items).packed
        self._has_large_steps = cells >= steps
        self._stack_bytes = max(2 * BYTES_PER_EVENT * cells, LEAST_STACK_BYTES)

        longest = min(int(sequences.codes.lengths.max(initial=0)), LONGEST_PATTERN)
        self._work = workspace.Workspace(
            state=np.zeros(1, workspace.STATE),
            frames=np.zeros(longest + 2, workspace.FRAME),
            pattern=np.zeros(max(longest, 1), np.int32),
            extensions=np.empty(items, workspace.EXTENSION),
            occurrences=np.empty(0, OCCURRENCE),
            masks=np.empty(0, np.int64),
            steps=database.steps,
            cells=database.cells,
        )
        # Memory that is never written to costs nothing, so these are as large as they could need.
        self._bitmaps = workspace.Bitmaps(
            *(np.empty(size, np.int64) for size in (BITS, steps, steps, steps + 2 * BITS))
        )
        after, beside, supporters = np.empty((3, len(sequences) + 1), np.int64)
        self._scratch = workspace.Scratch(
            tally=np.zeros(2 * items, workspace.TALLY),
            listed=np.empty(items + 1, np.int32),
            renumbered=np.empty(steps, np.uint32),
            counts=np.zeros(BITS, np.int64),
            after=after,
            beside=beside,
            supporters=supporters,
            gaps=np.empty(len(sequences)),
            bounds=np.empty(closure.BOUNDS_PER_STEP * (longest + 2), np.int64),
        )

    def goal(self, nodes: Array, min_count: Array | None = None) -> workspace.Goal:
        """The query's, below these prefixes, and perhaps at other thresholds for the segments."""
        settings, dictionary = self.query.settings, self.query.dictionary
        items = np.zeros(len(dictionary), workspace.ITEM)
        min_count = dictionary.min_count if min_count is None else min_count
        items["min_count"], items["segment"] = min_count[dictionary.segment], dictionary.segment
        items["included"] = included(dictionary, settings)
        max_step_size = (settings.max_step_size or UNLIMITED) if self._has_large_steps else 1
        has_max_gap = settings.max_gap is not None
        return workspace.Goal(
            items=items,
            nodes=nodes,
            quotas=np.full(len(min_count), UNLIMITED),
            min_length=settings.min_length,
            max_length=settings.max_length or UNLIMITED,
            max_step_size=max_step_size,
            closed=settings.target == "closed",
            rules=self.query.rules,
            min_confidence=settings.min_confidence,
            dense_items=DENSE_ITEMS,
            has_min_gap=settings.min_gap is not None,
            has_max_gap=has_max_gap,
            earliest_only=max_step_size == 1 and not has_max_gap and settings.window is None,
        )

    def patterns(self, goal: workspace.Goal) -> Iterator[PatternArray]:
        """Blocks of patterns. An empty one now and then lets the caller stop a long search."""
        self._restart(goal.nodes)
        state = self._work.state
        codes = ItemsetArray.allocate(PATTERNS_AT_ONCE, BLOCK_ITEMS + len(self._work.pattern))
        rules = RuleColumns.allocate(PATTERNS_AT_ONCE if goal.rules else 0)
        out = workspace.Found(codes.packed, *vars(rules).values())
        while True:
            status = search.search(
                self._database,
                self._step_lists,
                goal,
                self._work,
                self._bitmaps,
                self._scratch,
                out,
            )
            if status == search.NEEDS_MEMORY:
                self._grow_workspace()
            elif status == search.TOO_LONG:
                raise LimitError(
                    f"A frequent pattern has more than {LONGEST_PATTERN:,} items. Set "
                    "`max_length`, or raise `min_support`."
                )
            elif rows := int(state["reported"][0]):
                found, state["reported"] = codes[:rows], 0
                found = ItemsetArray(found.offsets, found.items.copy(), found.counts.copy())
                yield PatternArray(found, rules.take(np.arange(rows)) if goal.rules else None)
            else:
                yield NO_PATTERNS
            if status == search.DONE:
                return

    def last_gaps(self, freq: int) -> Array:
        """In each sequence, of the one rule that the last search found."""
        return self._scratch.gaps[:freq].copy()

    def items_that_fit(self, pattern: Array) -> list[Array]:
        """For each slot of the one pattern that the last search for rules found: see `closure`."""
        parent, frame = self._work.frames[len(pattern) - 1 : len(pattern) + 1]
        occurrences = self._work.occurrences[frame["first"] : frame["end"]]
        steps = self._work.steps[parent["steps_first"] :]
        supporters = np.unique(steps["sequence"][occurrences["step"]]).astype(np.int64)
        fitting = []
        for slot in range(2 * open_steps(pattern).sum() + 1):
            size = closure.items_that_fit(self._database, pattern, supporters, slot, self._scratch)
            fitting.append(self._scratch.listed[:size].copy())
        return fitting

    def _restart(self, nodes: Array) -> None:
        work, roots = self._work, nodes[nodes["first"][0] : nodes["end"][0]]
        work.state[:], work.frames[:1] = 0, 0
        work.extensions["code"][: len(roots)] = roots["code"]
        root = work.frames[0]
        root["extensions_end"], root["parts"] = len(roots), 1
        root["steps_end"], root["cells_end"] = len(self._database.steps), len(self._database.cells)

    def _grow_workspace(self) -> None:
        work = self._work
        needs, frame = work.state[0], work.frames[work.state["depth"][0]]
        used = {name: int(frame[f"{name}_end"]) for name in workspace.GROWING}
        if sum(used[name] * getattr(work, name).itemsize for name in used) > self._stack_bytes:
            raise LimitError(
                "Some frequent patterns are so long that their search does not fit the memory. Set "
                "`max_length`, or raise `min_support`."
            )
        grown = {name: _grown(getattr(work, name), used[name], needs[name]) for name in used}
        in_use = used["occurrences"] if frame["dense"] else 0
        self._work = work._replace(masks=_grown(work.masks, in_use, needs["occurrences"]), **grown)
        steps, cells = len(self._database.steps), len(self._database.cells)
        self._database = self._database._replace(
            steps=self._work.steps[:steps], cells=self._work.cells[:cells]
        )


def included(dictionary: ItemDictionary, settings: SequenceSettings) -> Array:
    """For each item, whether a pattern that holds it may be reported."""
    if not settings.include_items:
        return np.ones(len(dictionary), bool)
    return dictionary.is_listed(settings.include_items, "include_items")


def _database(sequences: SequenceArray, forward: int, settings: SequenceSettings) -> Database:
    coded, times = sequences.codes, np.require(sequences.times, np.float64, ["C", "W"])
    steps = int(open_steps(coded.items).sum())
    database = Database(
        steps=np.empty(steps + 1, STEP),
        cells=np.empty(len(coded.items), np.uint32),
        times=np.empty(steps if len(times) else 0),
        limits=np.empty(steps, np.uint32),
        first_steps=np.empty(len(coded) + 1, np.int64),
        forward=forward,
    )
    spans = {name: length_of(span) for name, span in settings.spans.items()}
    bounds = (
        spans.get("min_gap", 0.0),
        spans.get("max_gap", math.inf),
        spans.get("window", math.inf),
    )
    lay_out(coded.packed, times, *bounds, database)
    return database


def _grown(array: Array, used: int, length: int) -> Array:
    if length <= len(array):
        return array
    larger = np.empty(2 * length, array.dtype)
    larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)  # records copy slowly
    return larger

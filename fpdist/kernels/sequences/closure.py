"""Whether a pattern is closed, by the test of BIDE (Wang and Han, 2004), for steps of any size.

A pattern is not closed if one item fits into the same slot of it in all its sequences. Slot 2i is
a new step before step i, and slot 2i + 1 is step i itself. In a sequence, the item must lie after
the earliest match of the steps before the slot, and before the latest match of those after it.

If it also fits without moving the pattern's earliest end, it fits into everything that grows from
the pattern, and that whole branch of the search is useless.
"""

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import as_int, kernel, subroutine
from fpdist.kernels.sequences.codes import item_of, opens_step
from fpdist.kernels.sequences.database import Database, has_item
from fpdist.kernels.sequences.workspace import Scratch

CLOSED, NOT_CLOSED, DEAD_END = range(3)
REMEMBERED = 16  # the matches of so many sequences serve all slots; few slots get further
EARLIEST, LATEST, LATEST_TO_EARLIEST_END = range(3)
BOUNDS_PER_STEP = 3 * (REMEMBERED + 1) + 1


@subroutine
def judge(database: Database, pattern: Array, supporters: Array, scratch: Scratch) -> int:
    steps = _prepare(database, pattern, supporters, scratch.bounds)
    verdict = CLOSED
    for slot in range(2 * steps + 1):
        if _fitting(database, pattern, supporters, steps, slot, False, scratch):
            verdict = NOT_CLOSED
            if slot < 2 * steps and _fitting(
                database, pattern, supporters, steps, slot, True, scratch
            ):
                return DEAD_END
    return verdict


@kernel
def items_that_fit(
    database: Database, pattern: Array, supporters: Array, slot: int, scratch: Scratch
) -> int:
    """List in `scratch` the items that fit a slot in all these sequences. Returns how many."""
    steps = _prepare(database, pattern, supporters, scratch.bounds)
    return _fitting(database, pattern, supporters, steps, slot, False, scratch)


@subroutine
def _prepare(database: Database, pattern: Array, supporters: Array, bounds: Array) -> int:
    """Begin `bounds` with where each step begins in the pattern. Returns the number of steps."""
    steps = 0
    for place in range(len(pattern)):
        bounds[steps] = place
        steps += opens_step(pattern[place])
    bounds[steps] = len(pattern)
    for row in range(min(len(supporters), REMEMBERED)):
        _match(database, pattern, supporters[row], steps, row, bounds)
    return steps


@subroutine
def _matches(steps: int, row: int, kind: int) -> int:
    """Where `bounds` lists the match of each of the pattern's steps, between the two edges."""
    return (1 + 3 * row + kind) * (steps + 2)


@subroutine
def _match(
    database: Database, pattern: Array, sequence: int, steps: int, row: int, bounds: Array
) -> None:
    earliest = bounds[_matches(steps, row, as_int(EARLIEST)) :]
    at = earliest[0] = database.first_steps[sequence] - 1
    for step in range(steps):
        at += 1
        while not _holds(database, at, pattern[bounds[step] : bounds[step + 1]]):
            at += 1
        earliest[step + 1] = at
    for kind in range(LATEST, LATEST_TO_EARLIEST_END + 1):
        latest = bounds[_matches(steps, row, kind) :]
        latest[steps + 1] = database.first_steps[sequence + 1]
        at = latest[steps + 1] if kind == LATEST else earliest[steps] + 1
        for step in range(steps - 1, -1, -1):
            at -= 1
            while not _holds(database, at, pattern[bounds[step] : bounds[step + 1]]):
                at -= 1
            latest[step + 1] = at


@subroutine
def _holds(database: Database, step: int, codes: Array) -> bool:
    place = 0
    while place < len(codes) and has_item(database, step, item_of(codes[place])):
        place += 1
    return place == len(codes)


@subroutine
def _fitting(
    database: Database,
    pattern: Array,
    supporters: Array,
    steps: int,
    slot: int,
    for_good: bool,
    scratch: Scratch,
) -> int:
    """List the items that fit a slot; `for_good`, also however the pattern grows."""
    tally, listed, bounds = scratch.tally, scratch.listed, scratch.bounds
    step, joins = slot >> 1, slot & 1
    own = pattern[bounds[step] : bounds[step + joins]]
    # The last step may yet move to any later match, so the item must be in every one of them.
    in_every_match = for_good and slot == 2 * steps - 1
    size = rounds = 0
    for index in range(len(supporters)):
        row = min(index, REMEMBERED)
        if row == REMEMBERED:
            _match(database, pattern, supporters[index], steps, row, bounds)
        kind = LATEST_TO_EARLIEST_END if for_good else LATEST
        first = bounds[_matches(steps, row, as_int(EARLIEST)) + step] + 1
        for at in range(first, bounds[_matches(steps, row, kind) + step + joins + 1]):
            if joins and not _holds(database, at, own):
                continue
            for item in database.cells[database.steps[at].cell : database.steps[at + 1].cell]:
                if tally[item].count == rounds:
                    tally[item].count += 1
                    listed[size] = item
                    size += rounds == 0
            rounds += in_every_match
        rounds += not in_every_match
        size = _survivors(listed[:size], rounds, own, in_every_match, tally)
        if not size:
            break
    for item in listed[:size]:
        tally[item].count = 0
    return size


@subroutine
def _survivors(listed: Array, rounds: int, own: Array, below_own: bool, tally: Array) -> int:
    """Keep the items that were met in every round, and are not the step's own.

    One above the step's own could still join it in this very branch, so it may not end the branch.
    """
    size = 0
    for item in listed:
        survives = tally[item].count == rounds
        for code in own:
            survives &= item != item_of(code)
        if survives and not (below_own and item > item_of(own[len(own) - 1])):
            listed[size] = item
            size += 1
        else:
            tally[item].count = 0
    return size

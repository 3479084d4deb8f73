"""The best entries of many groups, found in one pass and bounded memory."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SAMPLE_STRIDE = 8
KEYS = 3  # a score and two tie-breakers


class Ranked(NamedTuple):
    """Every group's first entry, then every group's second, and so on; each round best first."""

    rows: Array
    groups: Array
    ranks: Array


class Leaders:
    """Keeps up to `depth` entries of a group, and `total` in all, in the order of `Ranked`.

    An entry is a row in a group. It is judged by its row's keys: a score, then tie-breakers.
    More entries can only push one back, so what is dropped among some is dropped among all.
    """

    def __init__(self, groups: int, depth: int, total: int) -> None:
        self._depth, self._total = depth, min(total, groups * depth)
        # A group's bar is the keys of the best entry that it has dropped. Most later entries fall
        # below it, and so need no sorting.
        self._bars = np.full((KEYS, groups), -np.inf)

    @property
    def least_scores(self) -> Array:
        """For each group, the score below which no entry is kept."""
        return np.asarray(self._bars[0])

    def passing(self, rows: Array, groups: Array, keys: list[Array]) -> tuple[Array, Array]:
        """The entries that may still be kept, as far as these keys tell."""
        passes, tied = np.ones(len(rows), bool), np.arange(len(rows))
        for key, bar in zip(keys, self._bars, strict=False):
            ours, theirs = key[rows[tied]], bar[groups[tied]]
            passes[tied[ours < theirs]] = False
            tied = tied[ours == theirs]
        return rows[passes], groups[passes]

    def rank(self, rows: Array, groups: Array, keys: list[Array]) -> Ranked:
        """The entries to keep, of these. It takes all three keys."""
        if self._bars.shape[1] == 1 and len(rows) > self._total:  # one group's bar needs no sort
            least = np.partition(keys[0][rows], -self._total - 1)[-self._total - 1]
            if least > self._bars[0, 0]:
                self._bars[:, 0] = least, -np.inf, -np.inf
        rows, groups = self.passing(rows, groups, keys)
        if len(rows) > SAMPLE_STRIDE * max(self._total, 1):
            self.rank(rows[::SAMPLE_STRIDE], groups[::SAMPLE_STRIDE], keys)  # to raise the bars
            rows, groups = self.passing(rows, groups, keys)

        best_first = np.lexsort([-key[rows] for key in reversed(keys)])
        rows, groups = rows[best_first], groups[best_first]
        by_group = np.argsort(groups, kind="stable")
        ranks = np.empty(len(rows), np.int64)  # each entry's place within its group
        ranks[by_group] = np.arange(len(rows)) - np.searchsorted(groups[by_group], groups[by_group])
        in_rounds = np.argsort(ranks, kind="stable")
        room = min(self._total, int(np.sum(ranks < self._depth)))
        kept, dropped = in_rounds[:room], in_rounds[room:]

        barred, first = np.unique(groups[dropped], return_index=True)
        self._bars[:, barred] = [key[rows[dropped[first]]] for key in keys]
        return Ranked(rows[kept], groups[kept], ranks[kept])

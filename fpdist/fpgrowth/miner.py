"""One group's FP-tree, and the memory in which `kernels/growth.py` searches it."""

from collections.abc import Iterator

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import Families
from fpdist.arrays.itemsets import BLOCK_ITEMS, ItemsetArray
from fpdist.errors import LimitError
from fpdist.fpgrowth.partition import Groups
from fpdist.fpgrowth.rank import Ranking
from fpdist.kernels import growth, masks, workspace
from fpdist.kernels.itemsets import Array
from fpdist.kernels.tree import ENTRY, LINK, PATH, Scratch, Tree, build_tree, form_of_nodes

FAMILIES_AT_ONCE = 1 << 16
MOST_CELLS = (1 << 31) * 2 // 3  # paths point at cells in 32 bits, and arrays grow by half


def scratch_for(items: int, transactions: int) -> Scratch:
    entry_of, chain_of, listed = np.zeros((3, items + 1), np.int32)
    links = np.empty(transactions, LINK)
    return Scratch(np.zeros(items, np.int64), entry_of, chain_of, listed, links)


def fp_tree(transactions: ItemsetArray, header: Array, nodes: int, scratch: Scratch) -> Tree:
    """Build the tree, and link the entries of `header` (items and counts) to their nodes.

    `nodes` is the form that they take: see `kernels/tree.py`.
    """
    rows = len(transactions)
    most_nodes = min(len(transactions.items), int(np.minimum(header["count"], rows).sum()))
    tree = Tree(transactions.items, np.empty(rows + most_nodes, PATH))
    paths = tree.paths[:rows]
    paths["start"], paths["stop"] = transactions.offsets[:-1], transactions.offsets[1:]
    paths["count"] = transactions.counts
    build_tree(tree, 0, rows, header, nodes, scratch)
    return tree


class Miner:
    """The search of one group. Raising `min_count` between blocks narrows what is left of it."""

    def __init__(
        self,
        transactions: ItemsetArray,
        dictionary: ItemDictionary,
        ranking: Ranking,
        groups: Groups,
        group: int,
    ) -> None:
        stretch = groups.stretch(group)
        ranks = groups.ranks[stretch]
        items = ranking.goal.items.copy()
        items["part"][ranks], items["parts"][ranks] = groups.part[stretch], groups.parts[stretch]
        self._goal = ranking.goal._replace(items=items)
        self.min_count: Array = items["min_count"]  # per rank
        self._item_of_rank = ranking.item

        header = np.zeros(len(ranks), ENTRY)
        header["item"] = header["rank"] = ranks
        header["count"] = dictionary.freq[ranking.item[ranks]]
        scratch = scratch_for(len(ranking), len(transactions))
        nodes = form_of_nodes(ranking.whole_baskets, len(transactions.items), len(transactions))
        self._root = fp_tree(transactions, header, nodes, scratch)

        longest = int(transactions.lengths.max(initial=0)) + 1
        frames = np.zeros(longest + 1, workspace.FRAME)
        # The first frame stands for the empty itemset, whose tree is the root.
        frames["end"][0], frames["items"][0] = len(header), len(ranking)
        self._work = workspace.Workspace(
            state=np.zeros(1, workspace.STATE),
            frames=frames,
            itemset=np.empty(longest, np.int32),
            entries=header,
            tree=Tree(np.empty(0, np.int32), np.empty(0, PATH)),
            scratch=scratch,
            masks=masks.Masks(np.empty(0, np.int64), np.empty(0, np.int64)),
            recent=np.zeros(1 << masks.RECENT_BITS, np.uint32),
            columns=np.empty(0, np.int64),
        )

    def families(self, at_once: int | None = None) -> Iterator[Families]:
        """Blocks of families. An empty one now and then lets the caller stop a long search."""
        state = self._work.state
        out = ItemsetArray.allocate(
            at_once or FAMILIES_AT_ONCE, BLOCK_ITEMS + len(self._work.itemset)
        )
        while True:
            status = growth.search(self._root, self._goal, self._work, out.packed)
            if status == growth.NEEDS_MEMORY:
                self._grow_workspace()
            elif status == growth.PAUSED:
                yield Families.empty()
            else:
                found = out[: state["reported"][0]]
                found = found.with_counts(found.counts.copy())  # `out` is used again
                yield Families(found).relabelled(self._item_of_rank)
                state["reported"] = 0
                if status == growth.DONE:
                    return

    def restart(self, min_count: Array) -> None:
        """Search the same tree again, at other thresholds."""
        self.min_count[:] = min_count
        self._work.state["depth"] = self._work.state["reported"] = 0
        self._work.frames["next"][0] = 0

    def _grow_workspace(self) -> None:
        work = self._work
        needs = work.state[0]
        if needs["cells"] > MOST_CELLS:
            raise LimitError(
                "The conditional trees of one item are too large. Raise `min_support`, or "
                "leave out the largest baskets with `max_basket_size`."
            )
        cells, paths = work.tree
        self._work = work._replace(
            entries=_grown(work.entries, needs["entries"]),
            tree=Tree(_grown(cells, needs["cells"]), _grown(paths, needs["paths"])),
            masks=masks.Masks(*(_grown(array, needs["masks"]) for array in work.masks)),
            columns=_grown(work.columns, needs["columns"]),
        )


def _grown(array: Array, length: int) -> Array:
    if length <= len(array):
        return array
    larger = np.empty(length * 3 // 2, array.dtype)
    larger.view(np.uint8)[: array.nbytes] = array.view(np.uint8)  # records copy slowly
    return larger

"""`fpdist.tree`: the steps of FP-growth on a few baskets."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.api import mine
from fpdist.arrays.dictionary import as_items
from fpdist.columns import ITEMS
from fpdist.errors import LimitError, UsageError
from fpdist.explain import draw
from fpdist.explain.steps import FPTree, Path, Ranked, paths_of
from fpdist.inputs.cells import plain
from fpdist.inputs.pipeline import from_memory
from fpdist.inputs.recipe import Recipe
from fpdist.inputs.sources.lists import is_basket
from fpdist.settings import PARAMETERS

MOST_BASKETS = 100
MOST_ITEMS = 2000  # in all the baskets together
MOST_NODES = 200
MOST_ITEMSETS = 200
MOST_GROUPS = 100


class Explanation(str):
    """Text that a prompt or a notebook shows as it would be printed."""

    def __repr__(self) -> str:
        return str(self)


def too_large(size: str, way_out: str = "Give it the first few baskets") -> LimitError:
    return LimitError(
        f"This is too large to read as a tree: {size}. {way_out}, or mine it instead."
    )


def tree(baskets: Any, min_count: int, items: Any = (), groups: int | None = None) -> Explanation:
    """Show the item ranks, the reordered baskets, the FP-tree and its header table.

    Each of `items` adds its conditional pattern base and conditional tree, within the tree of the
    item before it. `groups` adds the conditional transactions that so many groups would get.
    """
    if (min_count := PARAMETERS["min_count"].clean(min_count)) is None:
        raise UsageError("Give `min_count`, the least number of baskets that must hold an itemset.")
    if groups is not None and groups not in range(1, MOST_GROUPS + 1):
        raise UsageError(f"`groups` is {groups!r}, but must be from 1 to {MOST_GROUPS}.")
    read = from_memory(baskets, Recipe())
    lists = [plain(batch[ITEMS]) for batch in read.batches.collect()]
    table = pa.table({ITEMS: pa.chunked_array(lists, read.schema.field(ITEMS).type)}).drop_null()
    if table.num_rows > MOST_BASKETS:
        raise too_large(f"{table.num_rows:,} baskets, where {MOST_BASKETS} are the most")
    if (size := len(pc.list_flatten(table[ITEMS]))) > MOST_ITEMS:
        raise too_large(f"baskets with {size:,} items in all, where {MOST_ITEMS:,} are the most")

    walk = _Walk(table, min_count)
    sections = [*walk.to_tree(), *walk.into(list(items) if is_basket(items) else [items])]
    if groups and walk.names:
        sections += walk.shards(int(groups))
    return Explanation("\n\n".join(sections))


class _Walk:
    """Each method yields sections of the text."""

    def __init__(self, baskets: pa.Table, min_count: int) -> None:
        self._baskets, self._min_count = baskets, min_count
        self._ranked = Ranked(baskets, min_count)
        self._root = FPTree(self._ranked.transactions, self._ranked.counts)
        self.names = [draw.shown(item) for item in self._ranked.items.to_pylist()]

    def to_tree(self) -> Iterator[str]:
        if (nodes := len(self._root.nodes())) > MOST_NODES:
            size = f"{nodes:,} nodes, where {MOST_NODES} are the most"
            raise too_large(size, "Raise `min_count`, give it fewer baskets")
        rows = [(rank + 1, self.names[rank], count) for rank, count in self._root.header.items()]
        lines = draw.table(["rank", "item", "count"], rows) if rows else []
        if rare := ", ".join(f"{draw.shown(item)}:{n}" for item, n in self._ranked.rare.items()):
            lines += textwrap.wrap(f"dropped: {rare}", 90, subsequent_indent=" " * 9)
        if not rows:
            lines.append("Nothing is frequent, so there is no tree. Try a lower minimum count.")
        yield draw.section(f"Items by rank, at a minimum count of {self._min_count}", lines)
        if not rows:
            return

        given = self._baskets[ITEMS].to_pylist()
        pairs = [
            (draw.braced(draw.shown(i) for i in basket if i is not None), self._set(path.ranks))
            for basket, path in zip(given, paths_of(self._ranked.transactions), strict=True)
        ]
        yield draw.section(
            "Reordered baskets", draw.table(["as given", "frequent, by rank"], pairs)
        )
        yield from self._drawn(self._root, "FP-tree", "Header table")

    def into(self, items: list[Any]) -> Iterator[str]:
        within, suffix, place = self._root, list[int](), "FP-tree"
        for item in items:
            wanted = as_items([item], self._ranked.items.type, "item")
            rank = pc.index_in(wanted, self._ranked.items)[0].as_py()
            if rank not in within.header:
                choice = ", ".join(self.names[other] for other in within.header)
                raise UsageError(
                    f"`item` {draw.shown(item)} is not in the {place}, which "
                    + (f"has only {choice}." if choice else "is empty.")
                )
            suffix.insert(0, rank)
            name = self._set(suffix)
            lines = [self._counted(path) for path in within.pattern_base(rank) if path.ranks]
            counts = enumerate(within.base_counts(rank, 1).tolist())
            if tally := ", ".join(f"{self.names[other]}:{n}" for other, n in counts if n):
                lines.append(f"counts: {tally}")
            yield draw.section(f"Conditional pattern base of {name}", lines or ["(empty)"])

            found = Path(tuple(suffix), within.header[rank])
            within, place = within.conditional(rank, self._min_count), f"conditional tree of {name}"
            yield from self._drawn(within, f"Conditional tree of {name}", f"Header table of {name}")
            yield draw.section(f"Itemsets that end in {name}", self._itemsets(found, within))

    def shards(self, groups: int) -> Iterator[str]:
        for number, (ranks, transactions) in enumerate(self._ranked.shards(groups), 1):
            title = f"Conditional transactions of group {number}, which mines {self._set(ranks)}"
            yield draw.section(title, list(map(self._counted, sorted(transactions))) or ["(none)"])

    def _drawn(self, drawn: FPTree, title: str, header_title: str) -> Iterator[str]:
        nodes = drawn.nodes()
        yield draw.section(title, draw.branches(nodes, self.names) if nodes else ["(empty)"])
        if nodes:
            yield draw.section(header_title, draw.header_table(drawn.header, nodes, self.names))

    def _itemsets(self, suffix: Path, conditional: FPTree) -> list[str]:
        """The suffix, alone and after each itemset that the miner finds in its conditional tree."""
        found = [suffix]
        if paths := paths_of(conditional.transactions):
            table = pa.Table.from_pylist([path._asdict() for path in paths])
            least, most = self._min_count, MOST_ITEMSETS - 1
            try:
                mined = mine(table, weight_col="baskets", min_count=least, max_itemsets=most)
            except LimitError:
                return [f"More than {MOST_ITEMSETS}, too many to list. Add an item to go deeper."]
            rows = mined.itemsets.to_pylist()
            found += [Path((*row[ITEMS], *suffix.ranks), row["freq"]) for row in rows]
        found.sort(key=lambda path: (len(path.ranks), path))
        return list(map(self._counted, found))

    def _set(self, ranks: Iterable[int]) -> str:
        return draw.braced(self.names[rank] for rank in ranks)

    def _counted(self, path: Path) -> str:
        return f"{self._set(path.ranks)}:{path.baskets}"

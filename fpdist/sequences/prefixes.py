"""The prefixes among which the search is divided: single items, or longer where those are heavy."""

from dataclasses import dataclass

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.kernels.itemsets import Array
from fpdist.kernels.sequences.workspace import NODE
from fpdist.sequences.arrays import opening

EMPTY_PATTERN = -1


@dataclass(frozen=True)
class PrefixTree:
    """Each node is its parent's pattern with one more code. It begins with a node for each item."""

    parent: Array
    code: Array
    freq: Array

    @classmethod
    def of_items(cls, dictionary: ItemDictionary) -> "PrefixTree":
        parent = np.full(len(dictionary), EMPTY_PATTERN)
        return cls(parent, opening(dictionary.numbers), dictionary.freq)

    def __len__(self) -> int:
        return len(self.code)

    def with_children(self, parent: int, codes: Array, freq: Array) -> "PrefixTree":
        return PrefixTree(
            np.append(self.parent, np.full(len(codes), parent)),
            np.append(self.code, codes),
            np.append(self.freq, freq),
        )

    def paths(self, nodes: Array) -> Array:
        """A row for each node, which ends with it and has its ancestors before, or padding."""
        columns, parents = [nodes], np.append(self.parent, EMPTY_PATTERN)
        while (parents[columns[-1]] != EMPTY_PATTERN).any():
            columns.append(parents[columns[-1]])
        return np.column_stack(columns[::-1])

    def patterns(self, nodes: Array) -> ItemsetArray:
        paths = self.paths(nodes)
        is_node = paths != EMPTY_PATTERN
        return ItemsetArray.of(is_node.sum(axis=1), self.code[paths[is_node]], self.freq[nodes])

    def for_search(self, leaves: Array, part: Array | int = 0, parts: Array | int = 1) -> Array:
        """These nodes and their ancestors, as the search reads them."""
        kept = np.setdiff1d(self.paths(leaves), [EMPTY_PATTERN])
        kept = kept[np.lexsort((self.code[kept], self.parent[kept]))]
        nodes = np.zeros(len(kept) + 1, NODE)
        nodes["code"][1:], nodes["freq"][1:], nodes["parts"] = self.code[kept], self.freq[kept], 1
        numbers = np.append(EMPTY_PATTERN, kept)
        nodes["first"] = 1 + np.searchsorted(self.parent[kept], numbers)
        nodes["end"] = 1 + np.searchsorted(self.parent[kept], numbers, side="right")
        order = np.argsort(numbers)
        places = order[np.searchsorted(numbers[order], leaves)]
        nodes["part"][places], nodes["parts"][places] = part, parts
        return nodes

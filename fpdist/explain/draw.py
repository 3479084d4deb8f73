"""Items, tables and trees as plain text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from rich.cells import cell_len, set_cell_size

from fpdist.explain.steps import Path


def shown(item: Any) -> str:
    """An item, in quotes if it could be misread in a list or could steer a terminal."""
    text = str(item)
    plain = text and text.isprintable() and text == text.strip() and not set(text) & set(",{}")
    return text if plain else repr(text)


def braced(names: Iterable[str]) -> str:
    return "{" + ", ".join(names) + "}"


def section(title: str, lines: Iterable[str]) -> str:
    return "\n".join([title, *(f"  {line}" for line in lines)])


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    cells = [[str(cell) for cell in row] for row in [headings, *rows]]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(set_cell_size, row, widths)).rstrip() for row in cells]


def branches(nodes: list[Path], names: Sequence[str]) -> list[str]:
    """A tree whose nodes, given depth first, are numbered in that order."""
    last_child = {node.ranks[:-1]: node.ranks for node in nodes}
    indents: dict[tuple[int, ...], str] = {(): ""}
    lines = ["root"]
    for number, (ranks, count) in enumerate(nodes, 1):
        parent = ranks[:-1]
        fork, stem = ("└─ ", "   ") if last_child[parent] == ranks else ("├─ ", "│  ")
        indents[ranks] = indents[parent] + stem
        lines.append(f"{indents[parent]}{fork}{names[ranks[-1]]}:{count} #{number}")
    return lines


def header_table(header: dict[int, int], nodes: list[Path], names: Sequence[str]) -> list[str]:
    """The miner keeps an item's nodes side by side. The paper links them, and so does this."""
    links = defaultdict(list)
    for number, node in enumerate(nodes, 1):
        links[node.ranks[-1]].append(f"#{number}")
    rows = [(names[rank], count, " → ".join(links[rank])) for rank, count in header.items()]
    return table(["item", "count", "node links"], rows)

"""A small table within a summary."""

from collections.abc import Sequence
from typing import NamedTuple


class Grid(NamedTuple):
    text_headings: Sequence[str]
    """Of the first columns, whose cells may wrap."""
    figure_headings: Sequence[str]
    """Of the others, whose cells are aligned to the right."""
    rows: Sequence[Sequence[str]]

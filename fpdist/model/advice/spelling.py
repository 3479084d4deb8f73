"""Listed items that no basket has, and what may have been meant."""

import difflib
from typing import Any

from fpdist.model.model import Model

MOST_SPELLINGS = 50_000


def mistyped(model: Model) -> str | None:
    sentences = []
    for option, items in model.manifest.unknown_items.items():
        if option != "exclude_items":
            sentences.append(f"`{option}` lists {str(items)[1:-1]}, which no basket has.")
            if near := _nearest(str(items[0]), model):
                sentences.append(f"Did you mean {near!r}?")
    return " ".join(sentences) or None


def _nearest(typed: str, model: Model) -> Any:
    """The frequent item that is spelled, or named, most like this."""
    spellings = {}
    if model.names is not None:
        items, names = model.names[:MOST_SPELLINGS].to_pydict().values()
        spellings = {str(name).casefold(): item for item, name in zip(items, names, strict=True)}
    values = model.dictionary.values[:MOST_SPELLINGS].to_pylist()
    spellings |= {value.casefold(): value for value in values if isinstance(value, str)}
    near = difflib.get_close_matches(typed.casefold(), spellings, n=1, cutoff=0.75)
    return spellings[near[0]] if near else None

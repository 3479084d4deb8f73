"""Items and segments as a summary shows them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from fpdist.cli.terminal import printable
from fpdist.columns import ANTECEDENT, CONSEQUENT

Row = dict[str, Any]


class Labels:
    def __init__(self, names: pa.Table | None) -> None:
        rows = names.to_pylist() if names else []
        self._names = {str(row["item"]): row["name"] for row in rows}
        self._namesakes = Counter(self._names.values())

    def __call__(self, items: Iterable[Any]) -> str:
        return ", ".join(map(self._label, map(str, items)))

    def _label(self, item: str) -> str:
        name = self._names.get(item, item)
        text = printable(f"{name} ({item})" if self._namesakes[name] > 1 else name)
        return f'"{text}"' if "," in text else text


def with_mirrors(rules: Iterable[Row], segment_cols: Sequence[str]) -> list[tuple[Row, Row | None]]:
    """Of A -> C and C -> A only the first, with the other beside it."""

    def key(rule: Mapping[str, Any], *sides: str) -> str:
        return repr([rule[name] for name in (*segment_cols, *sides)])

    pairs: dict[str, tuple[Row, Row | None]] = {}
    for rule in rules:
        if (mirror := key(rule, CONSEQUENT, ANTECEDENT)) in pairs:
            pairs[mirror] = pairs[mirror][0], rule
        else:
            pairs[key(rule, ANTECEDENT, CONSEQUENT)] = rule, None
    return list(pairs.values())

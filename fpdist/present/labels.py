"""Items as people read them, wherever they are shown."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import pyarrow as pa

from fpdist.columns import ITEM


class Labels:
    """An item's label is its name, if it has one, with its code if another item has that name.

    An item mined at one of several `levels` reads level=value. The label of each of the given
    `items` leaves the level out, unless that alone tells it from another.
    """

    def __init__(
        self, names: pa.Table | None, items: Iterable[Any] = (), levels: Sequence[str] = ()
    ) -> None:
        self._texts = {code: _without_level(code, levels) for code in map(str, items)}
        if names:
            pairs = zip(names[ITEM].to_pylist(), names["name"].to_pylist(), strict=True)
            self._texts |= {str(item): str(name) for item, name in pairs if name}
        self._uses = Counter(self._texts.values())

    def of(self, item: Any) -> str:
        text = self._texts.get(str(item), str(item))
        return f"{text} ({item})" if self._uses[text] > 1 else text

    def joined(self, items: Iterable[Any]) -> str:
        """An itemset: milk, "tonic, dry". A list of itemsets: tea, milk > jam."""
        items = list(items)
        if items and isinstance(items[0], list):
            return " > ".join(map(self.joined, items))
        labels = map(self.of, items)
        return ", ".join(f'"{label}"' if "," in label else label for label in labels)


def _without_level(code: str, levels: Sequence[str]) -> str:
    starts = (f"{level}=" for level in levels if code.startswith(f"{level}="))
    return code.removeprefix(next(starts, ""))

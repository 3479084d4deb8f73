"""What a page holds of a result, as plain values for its template and its script."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.columns import CONSEQUENT, ITEMS
from fpdist.present import wording
from fpdist.present.labels import Labels
from fpdist.present.report.choose import RULES_PER_SIDE, SIDES
from fpdist.present.report.leaders import Array
from fpdist.present.report.outline import Outline
from fpdist.present.report.tables import PageTable

ITEMS_IN_CHART = 12
# Beyond those of the page's own rules:
MOST_ITEMS, MOST_SEGMENT_ITEMS, MOST_SEGMENTS = 30_000, 50_000, 2_000


class Content:
    """The script knows items and segments by their places in `items` and `segments`.

    The page also lists items and segments that it holds no rule of, with how many they have in
    the result, so that it can tell "left off" from "has none".
    """

    def __init__(self, outline: Outline) -> None:
        self._settings, self._mined = outline.settings, outline.kind == "mined"
        self._dictionary = dictionary = outline.dictionary
        tables, itemsets = outline.tables, outline.itemsets
        on_page = _on_page(outline)
        has_rules = np.zeros(len(dictionary), bool)
        for table in tables:
            has_rules |= table.choice.per_item.any(axis=0)

        self._list_items(on_page, has_rules)
        self._name_items(outline.names, outline.settings.levels)
        self._list_segments(on_page, tables)
        self._list_segment_items(on_page, has_rules)
        self.tables = [self._describe(table) for table in tables if table.held]
        self.itemsets = [self._itemset(**row) for row in itemsets.to_pylist()] if itemsets else []

    def for_script(self) -> dict[str, Any]:
        return {
            "tables": self.tables,
            "items": self.items,
            "labels": self.labels,
            "named": self.named,
            "levels": self.levels,
            "itemLevels": self.item_levels,
            "itemCounts": self.item_counts,
            "itemTotals": self.item_totals,
            "unlistedItems": self.unlisted_items,
            "listsEverySegmentItem": self.lists_every_segment_item,
            "segments": self.segments,
            "segmentCols": self._settings.segment_cols,
            "listsAllItems": self._mined,
            "minConfidence": self._settings.min_confidence,
            "itemsInChart": ITEMS_IN_CHART,
            "rulesPerSide": RULES_PER_SIDE,
        }

    def _per_value(self, per_item: Array) -> Array:
        """Summed over the segments."""
        dictionary = self._dictionary
        return np.bincount(dictionary.value, per_item, len(dictionary.values)).astype(np.int64)

    def _list_items(self, on_page: Array, has_rules: Array) -> None:
        """From the commonest. Both arguments have a flag for each item number."""
        totals = self._per_value(self._dictionary.freq)
        needed, wanted = self._per_value(on_page), self._per_value(has_rules)
        self._values = _listed(needed, wanted, totals, MOST_ITEMS)
        self._place = _places(self._values, len(totals))
        self.item_totals = totals[self._values].tolist()
        self.unlisted_items = len(totals) - len(self._values)

    def _name_items(self, names: pa.Table | None, levels: Sequence[str]) -> None:
        self.items = list(map(str, self._dictionary.values.take(self._values).to_pylist()))
        self.named = bool(names)
        self.levels = list(levels) if len(levels) > 1 else []
        self.labels = list(map(Labels(names, self.items, self.levels).of, self.items))
        self.item_levels: list[int] = []
        if self.levels:  # an item then reads level=value
            starts = [f"{level}=" for level in levels]
            self.item_levels = [[*map(item.startswith, starts)].index(True) for item in self.items]

    def _list_segments(self, on_page: Array, tables: Sequence[PageTable]) -> None:
        """From the largest."""
        dictionary, size = self._dictionary, len(self._dictionary.baskets)
        items = np.bincount(dictionary.segment, minlength=size)
        rules = sum((table.choice.per_segment for table in tables), np.zeros(size, np.int64))
        in_use = np.bincount(dictionary.segment, on_page, size)
        self._segments = _listed(in_use, np.zeros(size), dictionary.baskets, MOST_SEGMENTS)
        self._segment_place = _places(self._segments, size)
        self.segments_without_rules = int(np.sum(rules == 0))

        columns = [each.take(self._segments).to_pylist() for each in dictionary.segments.columns]
        self.segments: list[dict[str, Any]] = []
        for place, segment in enumerate(self._segments):
            values = [None if each[place] is None else str(each[place]) for each in columns]
            label = " · ".join("(none)" if v is None else v or "(empty)" for v in values)
            baskets = int(dictionary.baskets[segment])
            described = {"values": values, "label": label, "baskets": baskets}
            if self._mined and not rules[segment]:
                needed, frequent = int(dictionary.min_count[segment]), int(items[segment])
                described["reason"] = wording.why_no_rules(baskets, needed, frequent)
            self.segments.append(described)

    def _list_segment_items(self, on_page: Array, has_rules: Array) -> None:
        """The items within segments. Without segments, the totals say it all."""
        dictionary = self._dictionary
        known = self._place[dictionary.value] >= 0
        known &= self._segment_place[dictionary.segment] >= 0
        numbers = np.flatnonzero(known & bool(dictionary.segments.num_columns))
        freq = dictionary.freq[numbers]
        listed = _listed(on_page[numbers], has_rules[numbers], freq, MOST_SEGMENT_ITEMS)
        self._numbers = numbers[listed]
        self.lists_every_segment_item = not has_rules[np.delete(numbers, listed)].any()
        self.item_counts = self._rows(self._numbers, freq[listed])

    def _rows(self, numbers: Array, *columns: Array) -> list[list[int]]:
        """For each item number: its segment, its item, and the columns."""
        segment = self._segment_place[self._dictionary.segment[numbers]]
        item = self._place[self._dictionary.value[numbers]]
        rows: list[list[int]] = np.column_stack([segment, item, *columns]).tolist()
        return rows

    def _describe(self, table: PageTable) -> dict[str, Any]:
        """A table as `openTable` in assets/rules.js takes it."""
        rules, per_item, per_segment = table.choice
        assert rules is not None
        place = self._place[self._dictionary.value]
        segment = self._dictionary.segment[pc.list_element(rules[CONSEQUENT], 0)]
        totals = np.array([self._per_value(side)[self._values] for side in per_item])
        numbers = self._numbers[per_item[:, self._numbers].any(axis=0)]
        # Each row is a segment (None for all), an item, and how many rules have it on each side.
        overall = [[None, item, *n] for item, n in enumerate(totals.T.tolist()) if any(n)]
        by_segment = self._rows(numbers, *per_item[:, numbers])
        return {
            "kind": table.kind,
            "found": table.found,
            "segment": self._segment_place[segment].tolist(),
            **{side: _relabelled(rules[side], place).to_pylist() for side in SIDES},
            "columns": list(rules.drop_columns(SIDES).to_pydict().items()),
            "shown": table.shown,
            "itemRules": [*overall, *by_segment],
            "segmentRules": per_segment[self._segments].tolist(),
        }

    def _itemset(self, items: list[int], freq: int) -> dict[str, Any]:
        places = self._rows(np.array(items))
        segment = self.segments[places[0][0]]
        labels = [self.labels[item] for _, item in places]
        return {"segment": segment, "labels": labels, "freq": freq}


def _on_page(outline: Outline) -> Array:
    """For each item number, whether a rule or an itemset that the page holds has it."""
    held = [table.choice.rules for table in outline.tables if table.choice.rules]
    columns = [rules[side] for rules in held for side in SIDES]
    if outline.itemsets:
        columns.append(outline.itemsets[ITEMS])
    on_page = np.zeros(len(outline.dictionary), bool)
    for lists in columns:
        on_page[pc.list_flatten(lists)] = True
    return on_page


def _listed(needed: Array, wanted: Array, size: Array, more: int) -> Array:
    """The numbers to list, by falling `size`: all the `needed`, and `more` others.

    Those others are first the `wanted` and the few that the chart shows, and then the largest.
    """
    wanted = wanted > 0
    wanted[np.argsort(-size, kind="stable")[:ITEMS_IN_CHART]] = True
    order = np.lexsort((-size, ~wanted, needed == 0))
    listed = np.sort(order[: np.count_nonzero(needed) + more])
    return listed[np.argsort(-size[listed], kind="stable")]


def _places(listed: Array, size: int) -> Array:
    """The place of each number in `listed`, or -1."""
    places = np.full(size, -1)
    places[listed] = np.arange(len(listed))
    return places


def _relabelled(column: pa.ChunkedArray, labels: Array) -> pa.Array:
    """Lists of numbers, with labels[n] in place of each n."""
    lists = column.combine_chunks()
    return type(lists).from_arrays(lists.offsets, labels[lists.values])

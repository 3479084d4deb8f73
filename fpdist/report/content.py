"""What a page holds of a result, as plain values for its template and its script."""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.model.manifest import ITEMS, ITEMSETS, NAMES, RULES
from fpdist.report.choose import NUMBERS, Leaders, best_rules
from fpdist.report.folder import ResultFolder
from fpdist.report.segments import Segments

SIDES = ["antecedent", "consequent"]
ITEMS_IN_CHART = 12
MOST_ITEM_COUNTS = 20_000  # beyond those of the rules' own items
MOST_ITEMSETS = 25


class Content:
    """The script knows items and segments by number: `items` and `segments` say which is which."""

    def __init__(self, folder: ResultFolder, limit: int) -> None:
        self._folder = folder
        self._segments = Segments(folder)
        self._item_numbers: dict[str, int] = {}
        self.rules, self.measures = self._best_rules(limit) if folder.manifest.rules else ({}, {})
        self.itemsets = [] if self.rules else self._commonest_itemsets()
        self.item_counts, self.item_totals = self._count_items()
        self.items = list(self._item_numbers)
        self.labels = self._label_items()
        self.segments = self._segments_in_use()

    def _number(self, items: list[Any]) -> list[int]:
        return [self._item_numbers.setdefault(str(i), len(self._item_numbers)) for i in items]

    def _best_rules(self, limit: int) -> tuple[dict[str, list[Any]], dict[str, list[Any]]]:
        """Columns of the chosen rules: those that every result has, and the measures asked for."""
        folder, segments = self._folder, self._segments
        numbers = folder.batches(RULES, folder.manifest.rules or 0, segments.columns + NUMBERS)
        table = folder.take(RULES, best_rules(numbers, segments, limit))

        # Counts are shorter than ratios, and the ratios follow from them.
        segment = segments.of(table)
        support, confidence, lift = (table[name].to_numpy() for name in NUMBERS)
        both = np.rint(support * segments.baskets[segment])
        columns = {
            "segment": segment,
            "both": both,
            "withAntecedent": np.rint(both / confidence),
            "withConsequent": np.rint(confidence / lift * segments.baskets[segment]),
        }
        rules = {name: column.astype(np.int64).tolist() for name, column in columns.items()}
        rules |= {side: list(map(self._number, table[side].to_pylist())) for side in SIDES}
        return rules, table.drop_columns(segments.columns + SIDES + NUMBERS).to_pydict()

    def _commonest_itemsets(self) -> list[dict[str, Any]]:
        """The most frequent itemsets of two items or more, for a page without rules."""
        if not self._folder.manifest.itemsets:
            return []
        best: list[pa.RecordBatch] = []
        for batch in self._folder.batches(ITEMSETS, self._folder.manifest.itemsets):
            longer = batch.filter(pc.greater(pc.list_value_length(batch["items"]), 1))
            pool = pa.Table.from_batches([*best, longer])
            order = pc.sort_indices(pool, [("freq", "descending")])
            best = pool.take(order[:MOST_ITEMSETS]).to_batches()
        table = pa.Table.from_batches(best, pool.schema)
        return [
            {**row, "items": self._number(row["items"]), "segment": int(segment)}
            for row, segment in zip(table.to_pylist(), self._segments.of(table), strict=True)
        ]

    def _count_items(self) -> tuple[list[list[int]], list[list[int]]]:
        """[segment, item, baskets], and [item, baskets] over all segments, for the item chart.

        They cover the most frequent items, and those of the rules on the page.
        """
        table = self._folder.read(ITEMS)
        if not len(table):
            return [], []
        segment, freq = self._segments.of(table), table["freq"].to_numpy()
        encoded = table["item"].combine_chunks().dictionary_encode()
        code, distinct = encoded.indices.to_numpy(), encoded.dictionary.to_pylist()
        totals = np.bincount(code, freq).astype(np.int64)

        leaders = Leaders(len(self._segments), MOST_ITEM_COUNTS)
        leaders.offer(0, segment, np.stack([freq, totals[code]]).astype(float))
        leading = leaders.rows[leaders.ranks < ITEMS_IN_CHART]
        commonest = np.argsort(-totals, kind="stable")[:ITEMS_IN_CHART]
        self._number([distinct[i] for i in (*commonest, *code[leading])])

        number = np.array([self._item_numbers.get(str(item), -1) for item in distinct])
        size = len(self._item_numbers)
        in_rules = [
            rule_segment * size + item
            for side in SIDES
            if self.rules
            for rule_segment, items in zip(self.rules["segment"], self.rules[side], strict=True)
            for item in items
        ]
        wanted = (number[code] >= 0) & np.isin(segment * size + number[code], in_rules)
        wanted[leading] = True
        return (
            np.column_stack([segment, number[code], freq])[wanted].tolist(),
            np.column_stack([number, totals])[number >= 0].tolist(),
        )

    def _label_items(self) -> list[str]:
        """Each item's name, with its code if another item has the same name."""
        if not self._folder.has(NAMES):
            return self.items
        table = self._folder.read(NAMES).to_pydict()
        names = dict(zip(map(str, table["item"]), table["name"], strict=True))
        labels = [names.get(item) or item for item in self.items]
        uses = Counter(labels)
        return [
            label if uses[label] == 1 else f"{label} ({item})"
            for label, item in zip(labels, self.items, strict=True)
        ]

    def _segments_in_use(self) -> dict[int, dict[str, Any]]:
        used = {*self.rules.get("segment", [])}
        used |= {segment for segment, _, _ in self.item_counts}
        used |= {itemset["segment"] for itemset in self.itemsets}
        rows = self._segments.table.take(pa.array(sorted(used), pa.int64())).to_pylist()
        described = {}
        for number, row in zip(sorted(used), rows, strict=True):
            values = [None if row[c] is None else str(row[c]) for c in self._segments.columns]
            label = " · ".join("(none)" if v is None else v or "(empty)" for v in values)
            described[number] = {"values": values, "label": label, "baskets": row["baskets"]}
        return described

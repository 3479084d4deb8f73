"""Patterns and rules as Arrow tables of the items themselves."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.itemsets import ItemsetArray, ItemsetIndex
from fpdist.arrays.values import whole
from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ, SUPPORT
from fpdist.fpgrowth.count import Counted
from fpdist.kernels.itemsets import Array
from fpdist.sequences.arrays import (
    NO_PATTERNS,
    PatternArray,
    RuleColumns,
    as_lists,
    items_of,
    split_last_step,
)
from fpdist.sequences.pipeline import prefix_span
from fpdist.settings.sequences import (
    CONFIDENCE,
    LIFT,
    MEDIAN_GAP,
    REVERSE_FREQ,
    SEQUENCE,
    SequenceSettings,
)


@dataclass(frozen=True)
class Decoder:
    """Every task that lists patterns or rules gets one."""

    dictionary: ItemDictionary
    settings: SequenceSettings
    real_times: bool
    large_steps: ItemsetArray = field(default_factory=ItemsetArray.empty)
    """For the rules' lift: the frequent steps of several items, with their counts."""

    @property
    def pattern_schema(self) -> pa.Schema:
        return self._patterns(NO_PATTERNS).schema

    @property
    def rule_schema(self) -> pa.Schema:
        return self._rules(replace(NO_PATTERNS, rules=RuleColumns.allocate(0))).schema

    def patterns(self, block: PatternArray) -> Iterator[pa.RecordBatch]:
        return (self._patterns(some) for some in self._pieces(block))

    def rules(self, block: PatternArray) -> Iterator[pa.RecordBatch]:
        assert block.rules
        rules = block.take(np.flatnonzero(block.rules.antecedent_freq))
        return (self._rules(some) for some in self._pieces(rules))

    def _pieces(self, block: PatternArray) -> Iterator[PatternArray]:
        """Small enough to decode, however long the items' texts are."""
        pieces = len(block.codes.items) // (2 * self.dictionary.block_items) + 1
        if pieces > 1:
            yield from filter(len, map(block.take, np.array_split(np.arange(len(block)), pieces)))
        elif len(block):
            yield block

    def _patterns(self, block: PatternArray) -> pa.RecordBatch:
        segment, freq = block.segments(self.dictionary), block.codes.counts
        columns = {
            SEQUENCE: as_lists(block.codes, self.dictionary),
            FREQ: freq,
            SUPPORT: freq / self.dictionary.baskets[segment],
        }
        return self._batch(segment, columns)

    def _rules(self, block: PatternArray) -> pa.RecordBatch:
        assert block.rules
        segment, freq = block.segments(self.dictionary), block.codes.counts
        before, last = split_last_step(block.codes)
        sequences, confidence = self.dictionary.baskets[segment], freq / block.rules.antecedent_freq
        gap = block.rules.median_gap
        columns = {
            ANTECEDENT: as_lists(before, self.dictionary),
            CONSEQUENT: self.dictionary.lists(last),
            FREQ: freq,
            SUPPORT: freq / sequences,
            CONFIDENCE: confidence,
            LIFT: confidence / (self._freq_of(last) / sequences),
            MEDIAN_GAP: np.rint(gap).astype("timedelta64[us]") if self.real_times else gap,
            REVERSE_FREQ: block.rules.reverse_freq,
        }
        return self._batch(segment, columns)

    def _batch(self, segment: Array, columns: dict[str, object]) -> pa.RecordBatch:
        keys = zip(self.settings.segment_cols, self.dictionary.segments.columns, strict=True)
        return pa.record_batch({name: whole(key).take(segment) for name, key in keys} | columns)

    def _freq_of(self, steps: ItemsetArray) -> Array:
        freq: Array = self.dictionary.freq[steps.firsts]
        if (is_large := steps.lengths > 1).any():
            freq[is_large] = self.large_steps.counts[self._index.rows_of(steps.where(is_large))]
        return freq

    @cached_property
    def _index(self) -> ItemsetIndex:
        return ItemsetIndex(self.large_steps)


def large_steps(counted: Counted, settings: SequenceSettings) -> ItemsetArray:
    """The frequent steps of several items that could end a rule. A window of 0 finds just those."""
    most = min(settings.max_step_size or np.inf, (settings.max_length or np.inf) - 1)
    if most < 2:
        return NO_PATTERNS.codes
    of_steps = SequenceSettings(
        window=0,
        min_length=2,
        max_length=None if most == np.inf else int(most),
        max_patterns=max(settings.max_patterns, SequenceSettings.max_patterns),
        worker_memory_mb=settings.worker_memory_mb,
    )
    blocks = prefix_span(counted, of_steps).blocks
    steps = ItemsetArray.concat([block.codes for block in blocks.collect()])
    blocks.unpersist()
    return steps.with_items(items_of(steps.items))

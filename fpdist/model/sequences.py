"""Mining sequences: from what the reader gives to the findings that are stored and shown."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import pyarrow as pa

from fpdist.engine.dataset import Broadcast
from fpdist.errors import DataError
from fpdist.fpgrowth.count import Counted, count
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.cleaning import Cleaning
from fpdist.model.fit import item_table_of, names_of_items, table_matches, unknown_items
from fpdist.model.item_table import no_match, resolved
from fpdist.sequences.arrays import PatternArray
from fpdist.sequences.pipeline import at_top_k, prefix_span
from fpdist.sequences.tables import Decoder, large_steps
from fpdist.settings.sequences import REAL_TIMES, SequenceSettings
from fpdist.store.findings import Findings, LargeTable
from fpdist.store.kinds import PATTERNS, RULES, SEQUENCES

OnStage = Callable[[str], None]
# A sequence is counted as a basket is, which gives its own names to what it leaves out.
_LEFT_OUT = {"rows_without_key": "rows_without_customer_or_time", "null_baskets": "null_sequences"}


def _quiet(stage: str) -> None:
    pass


@dataclass(frozen=True)
class CountedSequences:
    """Sequences that are read and persisted, with their frequent items, ready to be searched."""

    counted: Counted
    settings: SequenceSettings
    """With each listed item as it is mined."""
    record: dict[str, Any]
    names: pa.Table | None

    @classmethod
    def of(
        cls,
        sequences: Baskets,
        settings: SequenceSettings,
        *,
        item_info: pa.Table | None = None,
        min_sequences: int = 0,
        on_stage: OnStage = _quiet,
    ) -> "CountedSequences":
        read = sequences.description
        settings.check_spans(read["times"] == REAL_TIMES)
        given = replace(settings, segment_cols=sequences.segment_cols)
        table = item_table_of(item_info, sequences, given.of_items)
        given = given.with_items_of(table.settings) if table else given
        of_items, listed = resolved(given.of_items, Cleaning.of(read), table)
        settings = given.with_items_of(of_items)

        on_stage("count")
        taxonomy = table.taxonomy if table else None
        counted = count(sequences.batches, sequences.schema, of_items, taxonomy)
        with counted.baskets.unpersisted_on_error():
            _require(counted.totals.baskets, min_sequences)
            if table and not table_matches(table, counted):
                raise no_match(given.item_key)
            if settings.top_k:
                on_stage("top_k")
                counted = at_top_k(counted, settings)
        record = _record(counted, given) | {"unknown_items": unknown_items(listed, counted)}
        names = names_of_items(sequences.names, table, counted.dictionary.values)
        return cls(counted, settings, record | {"input": read}, names)

    def mine(self, rules: bool, on_stage: OnStage = _quiet) -> Findings:
        """The patterns and, with `rules`, those too. One search finds both."""
        on_stage("mine")
        found = prefix_span(self.counted, self.settings, rules)
        real_times = self.record["input"]["times"] == REAL_TIMES
        decoder = Decoder(self.counted.dictionary, self.settings, real_times)
        if found.rules and found.ends_in_large_steps:
            decoder = replace(decoder, large_steps=large_steps(self.counted, self.settings))

        shared = found.blocks.broadcast(decoder)
        patterns = found.blocks.flat_map(partial(_patterns, shared))
        tables = {PATTERNS: LargeTable(patterns, decoder.pattern_schema, found.count)}
        if rules:
            batches = found.blocks.flat_map(partial(_rules, shared))
            tables[RULES] = LargeTable(batches, decoder.rule_schema, found.rules)
        figures = {
            PATTERNS: found.count,
            RULES: found.rules if rules else None,
            "groups": found.groups,
            "shuffled_events": found.shuffled_events,
        }
        return Findings(SEQUENCES, tables, self.record | figures, self.names)

    def mine_once(self, rules: bool, on_stage: OnStage = _quiet) -> Findings:
        """The same, after which the sequences are no longer held."""
        try:
            return self.mine(rules, on_stage)
        finally:
            self.counted.baskets.unpersist()


def _patterns(decoder: Broadcast[Decoder], block: PatternArray) -> Any:
    return decoder.value.patterns(block)


def _rules(decoder: Broadcast[Decoder], block: PatternArray) -> Any:
    return decoder.value.rules(block)


def _require(sequences: int, least: int) -> None:
    if sequences < least:
        raise DataError(
            f"The input has {sequences:,} sequences, fewer than `min_sequences` ({least:,}). "
            "Check that it is whole, and what `where` leaves of it."
        )


def _record(counted: Counted, given: SequenceSettings) -> dict[str, Any]:
    totals, dictionary, segmented = counted.totals, counted.dictionary, bool(given.segment_cols)
    left_out = {_LEFT_OUT.get(reason, reason): int(n) for reason, n in totals.left_out.items() if n}
    return {
        "sequences": totals.baskets,
        "min_count": None if segmented else int(dictionary.min_count[0]),
        "segments": len(dictionary.baskets) if segmented else None,
        "segment_cols": list(given.segment_cols),
        "distinct_items": counted.distinct_items,
        "frequent_items": len(dictionary),
        "commonest_items": [[str(item), freq] for item, freq in counted.overview.commonest],
        "left_out": left_out,
        "parameters": asdict(given),
    }

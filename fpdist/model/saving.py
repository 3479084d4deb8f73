"""Saving a model as a result folder."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from fpdist.arrays.rules import RuleArray
from fpdist.engine.folder import Folder
from fpdist.engine.parquet import Output
from fpdist.measures import STORED_COUNTS
from fpdist.model.fit import Stopwatch
from fpdist.model.manifest import Manifest
from fpdist.model.model import Model, top_rules
from fpdist.model.schema import Schema
from fpdist.store import kinds
from fpdist.store.manifest import schema_as_text, write_manifest
from fpdist.store.write import write_tables


class Written(NamedTuple):
    manifest: Manifest
    top_rules: pa.Table


def write_model(
    model: Model,
    folder: Folder,
    *,
    rules: bool = True,
    metadata: str | None = None,
    on_stage: Callable[[str], None] | None = None,
) -> Written:
    """Fill a folder that does not exist yet. `metadata` is Spark ML's.

    run.json comes last, and only if the files that are there hold all the rows.
    """
    clock, rules = Stopwatch(on_stage), rules and model.has_rules
    clock.start("write")
    settings = model.settings
    measures = tuple(
        dict.fromkeys([*settings.measure_columns, *STORED_COUNTS, *settings.basket_measures])
    )
    schema = replace(model.schema(), measures=measures)
    items = schema.items()
    small = {kinds.FREQUENT_ITEMS: items, kinds.NAMES: model.names}
    if model.item_table:
        small[kinds.ITEM_INFO] = model.item_table.table
    if settings.segment_cols:
        small[kinds.SEGMENTS] = schema.segments()

    coded = replace(schema, as_dictionary=True)
    large = [Output(kinds.ITEMSETS, schema.no_itemsets().schema, model.itemset_batches(coded))]
    if rules:  # first, since these tasks are the longer
        task = partial(_rule_batches, coded)
        large.insert(0, Output(kinds.RULES, schema.no_rules().schema, model.rules(), task))
    texts = {kinds.METADATA: metadata} if metadata else {}
    written = write_tables(folder, small, large, texts, {kinds.ITEMSETS: model.manifest.itemsets})

    manifest = replace(
        model.manifest,
        rules=written.rows[kinds.RULES] if rules else None,
        parameters=model.parameters,
        run_id=written.run_id,
        files=written.checksums,
        types=schema_as_text(items.schema),
        seconds=model.manifest.seconds | clock.stop(),
    )
    write_manifest(folder, kinds.MINING, asdict(manifest))
    top = top_rules(model.dictionary, written.summaries)
    return Written(manifest, pa.table(schema.rule_batch(top)))


def _rule_batches(
    schema: Schema, blocks: Iterator[RuleArray]
) -> Generator[pa.RecordBatch, None, RuleArray]:
    """Rules are written as they are made. Returns the top few."""
    tops = []
    for rules in blocks:
        tops.append(top_rules(schema.dictionary, [rules]))
        yield from schema.rule_batches(rules)
    return top_rules(schema.dictionary, tops)

"""Saving a model as a result folder."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from fpdist.arrays.rules import RuleArray
from fpdist.engine.dataset import Dataset
from fpdist.engine.folder import Folder
from fpdist.engine.parquet import Output
from fpdist.measures import STORED_COUNTS
from fpdist.model.best import best_rules
from fpdist.model.manifest import Manifest
from fpdist.model.model import Model
from fpdist.model.options import for_pairs
from fpdist.model.pairs import checked_pairs
from fpdist.model.schema import Schema
from fpdist.model.stopwatch import Stopwatch
from fpdist.settings import Settings
from fpdist.store import kinds
from fpdist.store.manifest import schema_as_text, write_manifest
from fpdist.store.write import write_tables


class Written(NamedTuple):
    manifest: Manifest
    best_rules: pa.Table
    """For a summary, which so needs no pass of its own."""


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
    clock, with_rules = Stopwatch(on_stage), rules and model.has_rules
    clock.start("write")
    schema = model.schema(_stored_measures(model.settings))
    small = _small_tables(model, schema)
    # Rules come first, since their tasks are the longer.
    large = [_rules(model, schema)] if with_rules else []
    if pairs := checked_pairs(model):
        large.append(_pairs(model, pairs))
    large.append(_itemsets(model, schema))
    texts = {kinds.METADATA: metadata} if metadata else {}
    written = write_tables(folder, small, large, texts, {kinds.ITEMSETS: model.manifest.itemsets})

    manifest = replace(
        model.manifest,
        rules=written.rows[kinds.RULES] if with_rules else None,
        pairs=written.rows[kinds.PAIRS] if pairs else None,
        parameters=model.parameters,
        run_id=written.run_id,
        files=written.checksums,
        types=schema_as_text(small[kinds.FREQUENT_ITEMS].schema),
        seconds=model.manifest.seconds | clock.stop(),
    )
    write_manifest(folder, kinds.MINING, asdict(manifest))
    best = best_rules(model.dictionary, written.summaries)
    return Written(manifest, pa.table(schema.rule_batch(best)))


def _stored_measures(settings: Settings) -> tuple[str, ...]:
    """Those asked for, and all that a loaded model needs to compute any other."""
    measures = *settings.measure_columns, *STORED_COUNTS, *settings.basket_measures
    return tuple(dict.fromkeys(measures))


def _small_tables(model: Model, schema: Schema) -> dict[str, pa.Table]:
    tables = {kinds.FREQUENT_ITEMS: schema.items()}
    if model.names is not None:
        tables[kinds.NAMES] = model.names
    if model.item_table:
        tables[kinds.ITEM_INFO] = model.item_table.table
    if model.settings.segment_cols:
        tables[kinds.SEGMENTS] = schema.segments()
    return tables


def _itemsets(model: Model, schema: Schema) -> Output:
    batches = model.itemset_batches(replace(schema, as_dictionary=True))
    is_held = not (schema.valued and model.baskets)  # values are counted in the baskets
    return Output(kinds.ITEMSETS, schema.no_itemsets().schema, batches, is_held=is_held)


def _rules(model: Model, schema: Schema) -> Output:
    task = partial(_rule_batches, replace(schema, as_dictionary=True))
    rules = model.rules()
    is_held = bool(model.kept_rules or model.rules_are_stored)
    return Output(kinds.RULES, schema.no_rules().schema, rules, task, is_held)


def _pairs(model: Model, pairs: Dataset[RuleArray]) -> Output:
    schema = model.schema((*STORED_COUNTS, *for_pairs(model.settings).basket_measures))
    batches = pairs.flat_map(replace(schema, as_dictionary=True).rule_batches)
    return Output(kinds.PAIRS, schema.no_rules().schema, batches)


def _rule_batches(
    schema: Schema, blocks: Iterator[RuleArray]
) -> Generator[pa.RecordBatch, None, RuleArray]:
    """Rules are written as they are made. Returns the best few."""
    best = []
    for rules in blocks:
        best.append(best_rules(schema.dictionary, [rules]))
        yield from schema.rule_batches(rules)
    return best_rules(schema.dictionary, best)

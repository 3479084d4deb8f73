"""Writing a model as a result folder."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from fpdist.arrays.rules import RuleArray
from fpdist.engine.dataset import Dataset
from fpdist.engine.folder import Folder
from fpdist.model import manifest as stored
from fpdist.model.manifest import Manifest
from fpdist.model.model import Model, Stopwatch, top_rules
from fpdist.model.schema import Schema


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
    """Fill a folder that does not exist yet, run.json last. `metadata` is Spark ML's."""
    clock, schema, rules = Stopwatch(on_stage), model.schema(), rules and model.has_rules
    clock.start("write")
    if local := folder.on_the_tasks_disk():
        found, top = _write_in_tasks(model, local, rules)
    else:
        found, top = _write_with_engine(model, folder, rules)

    small = {stored.ITEMS: schema.items(), stored.NAMES: model.names}
    if model.settings.segment_cols:
        small[stored.SEGMENTS] = schema.segments()
    if not model.manifest.itemsets:
        small[stored.ITEMSETS] = pa.table(schema.no_itemsets())
    if rules and not found:
        small[stored.RULES] = pa.table(schema.no_rules())
    for name, table in small.items():
        if table is not None:
            folder.write_table(name, "00000", table)
    if metadata:
        folder.write_text(stored.METADATA, metadata, in_subfolder=True)
    manifest = replace(
        model.manifest,
        rules=found if rules else None,
        parameters=asdict(model.settings),
        seconds=model.manifest.seconds | clock.stop(),
    )
    folder.write_text(stored.MANIFEST, manifest.to_json())
    return Written(manifest, pa.table(schema.rule_batch(top)))


def _write_in_tasks(model: Model, folder: Folder, rules: bool) -> tuple[int, RuleArray]:
    """Each task encodes its own files from item numbers, and writes rules as it makes them."""
    itemsets = model.itemset_batches(for_files=True)
    tasks: Dataset[tuple[int, RuleArray]] = itemsets.map_partitions_with_index(
        partial(_write_itemsets, folder)
    )
    if rules:  # first, since these tasks are the longer
        write = partial(_write_rules, folder, model.schema(for_files=True))
        tasks = model.rules().map_partitions_with_index(write).union(tasks)
    done = tasks.collect()
    return sum(found for found, _ in done), top_rules(model.dictionary, [top for _, top in done])


def _write_with_engine(model: Model, folder: Folder, rules: bool) -> tuple[int, RuleArray]:
    schema = model.schema()
    found, top = model.persisted_rules[1:] if rules else (0, RuleArray.concat([]))
    if model.manifest.itemsets:
        folder.write_dataset(stored.ITEMSETS, model.itemset_batches(), schema.no_itemsets().schema)
    if found:
        folder.write_dataset(stored.RULES, model.rule_batches(), schema.no_rules().schema)
    return found, top


def _write_itemsets(
    folder: Folder, task: int, batches: Iterator[pa.RecordBatch]
) -> list[tuple[int, RuleArray]]:
    """A task that is run again writes over its own files."""
    folder.write_batches(stored.ITEMSETS, f"{task:05}", batches)
    return []


def _write_rules(
    folder: Folder, schema: Schema, task: int, blocks: Iterator[RuleArray]
) -> list[tuple[int, RuleArray]]:
    found, top = 0, RuleArray.concat([])

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal found, top
        for rules in blocks:
            found, top = found + len(rules), top_rules(schema.dictionary, [top, rules])
            yield from schema.rule_batches(rules)

    folder.write_batches(stored.RULES, f"{task:05}", batches())
    return [(found, top)]

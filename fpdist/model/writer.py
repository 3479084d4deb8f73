"""Writing a model as a result folder."""

import base64
import secrets
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from fpdist.arrays.rules import RuleArray
from fpdist.engine.folder import Folder
from fpdist.errors import DataError, FpdistError
from fpdist.measures import STORED_COUNTS
from fpdist.model import manifest as stored
from fpdist.model.fit import Stopwatch
from fpdist.model.manifest import Manifest
from fpdist.model.model import Model, top_rules
from fpdist.model.schema import Schema
from fpdist.model.tables import inspect
from fpdist.version import __version__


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
    clock, rules, run_id = Stopwatch(on_stage), rules and model.has_rules, secrets.token_hex(8)
    clock.start("write")
    settings = model.settings
    measures = tuple(
        dict.fromkeys([*settings.measure_columns, *STORED_COUNTS, *settings.basket_measures])
    )
    schema = replace(model.schema(), measures=measures)
    items = schema.items()
    small = {stored.ITEMS: items, stored.NAMES: model.names}
    if model.item_table:
        small[stored.ITEM_INFO] = model.item_table.table
    if settings.segment_cols:
        small[stored.SEGMENTS] = schema.segments()
    rows = write_small_tables(folder, run_id, small)

    if local := folder.on_the_tasks_disk():
        found, top = _write_in_tasks(model, schema, local, run_id, rules)
    else:
        found, top = _write_with_engine(model, schema, folder, rules)
    large = {stored.ITEMSETS: (model.manifest.itemsets, schema.no_itemsets())}
    if rules:
        large[stored.RULES] = found, schema.no_rules()
    for name, (count, empty) in large.items():
        rows[name] = count
        if not count:
            folder.write_table(name, run_id, pa.table(empty))
    if metadata:
        folder.write_text(stored.METADATA, metadata, in_subfolder=True)
        rows[stored.METADATA] = 0

    manifest = replace(
        model.manifest,
        rules=found if rules else None,
        parameters=model.parameters,
        run_id=run_id,
        files=checked_files(local or folder, rows),
        types=base64.b64encode(items.schema.serialize()).decode(),
        seconds=model.manifest.seconds | clock.stop(),
        format_version=stored.FORMAT_VERSION,
        fpdist_version=__version__,
    )
    folder.write_text(stored.MANIFEST, manifest.to_json())
    return Written(manifest, pa.table(schema.rule_batch(top)))


def write_small_tables(
    folder: Folder, run_id: str, tables: dict[str, pa.Table | None]
) -> dict[str, int]:
    """Returns the rows of each."""
    given = {name: table for name, table in tables.items() if table is not None}
    for name, table in given.items():
        try:
            folder.write_table(name, run_id, table)
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise DataError(
                f"The result's {name} cannot be stored as Parquet: {error}. Convert the items and "
                "segments to text or, if they are times, round them to microseconds."
            ) from None
    return {name: table.num_rows for name, table in given.items()}


def checked_files(folder: Folder, rows: dict[str, int]) -> dict[str, int]:
    """Read the tables back, and give each file's checksum if they have these numbers of rows."""
    names = [name for table in rows for name in folder.list(table)]
    seen, found = sorted(folder.scan(names).map(inspect).collect()), Counter[str]()
    for facts in seen:
        found[facts.name.partition("/")[0]] += facts.rows or 0
    for table, expected in rows.items():
        if found[table] != expected:
            raise FpdistError(
                f"{expected:,} rows of {table} were written, but {found[table]:,} can be read "
                "back, so the result was not published. The output must be on a file system that "
                "the driver and all the workers share, such as HDFS or S3."
            )
    return {facts.name: facts.checksum for facts in seen}


def _write_in_tasks(
    model: Model, schema: Schema, folder: Folder, run_id: str, rules: bool
) -> tuple[int, RuleArray]:
    """Each task encodes its own files from item numbers, and writes rules as it makes them."""
    schema = replace(schema, as_dictionary=True)
    tasks = model.itemset_batches(schema).map_partitions_with_index(
        partial(_write_itemsets, folder, run_id)
    )
    if rules:  # first, since these tasks are the longer
        write = partial(_write_rules, folder, run_id, schema)
        tasks = model.rules().map_partitions_with_index(write).union(tasks)
    done = tasks.collect()
    return sum(found for found, _ in done), top_rules(model.dictionary, [top for _, top in done])


def _write_with_engine(
    model: Model, schema: Schema, folder: Folder, rules: bool
) -> tuple[int, RuleArray]:
    found, top = model.persisted_rules[1:] if rules else (0, RuleArray.concat([]))
    if model.manifest.itemsets:
        folder.write_dataset(stored.ITEMSETS, model.itemset_batches(), schema.no_itemsets().schema)
    if found:
        folder.write_dataset(stored.RULES, model.rule_batches(schema), schema.no_rules().schema)
    return found, top


def _write_itemsets(
    folder: Folder, run_id: str, task: int, batches: Iterator[pa.RecordBatch]
) -> list[tuple[int, RuleArray]]:
    """A task that is run again writes over its own files."""
    folder.write_batches(stored.ITEMSETS, f"{task:05}-{run_id}", batches)
    return []


def _write_rules(
    folder: Folder, run_id: str, schema: Schema, task: int, blocks: Iterator[RuleArray]
) -> list[tuple[int, RuleArray]]:
    found, tops = 0, []

    def batches() -> Iterator[pa.RecordBatch]:
        nonlocal found
        for rules in blocks:
            found += len(rules)
            tops.append(top_rules(schema.dictionary, [rules]))
            yield from schema.rule_batches(rules)

    folder.write_batches(stored.RULES, f"{task:05}-{run_id}", batches())
    return [(found, top_rules(schema.dictionary, tops))]

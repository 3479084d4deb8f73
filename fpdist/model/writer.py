"""Writing a model as a result folder, and the tables of any other folder."""

import base64
import secrets
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from fpdist.arrays.rules import RuleArray
from fpdist.engine.folder import Folder
from fpdist.engine.parquet import Output
from fpdist.errors import DataError, FpdistError
from fpdist.measures import STORED_COUNTS
from fpdist.model import manifest as stored
from fpdist.model.fit import Stopwatch
from fpdist.model.manifest import Manifest
from fpdist.model.model import Model, top_rules
from fpdist.model.schema import Schema
from fpdist.version import __version__


class Written(NamedTuple):
    manifest: Manifest
    top_rules: pa.Table


class WrittenTables(NamedTuple):
    run_id: str
    rows: Counter[str]
    checksums: dict[str, int]
    """By file."""
    summaries: list[Any]
    """Those that the outputs' tasks returned."""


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
    small = {stored.ITEMS: items, stored.NAMES: model.names}
    if model.item_table:
        small[stored.ITEM_INFO] = model.item_table.table
    if settings.segment_cols:
        small[stored.SEGMENTS] = schema.segments()

    coded = replace(schema, as_dictionary=True)
    large = [Output(stored.ITEMSETS, schema.no_itemsets().schema, model.itemset_batches(coded))]
    if rules:  # first, since these tasks are the longer
        task = partial(_rule_batches, coded)
        large.insert(0, Output(stored.RULES, schema.no_rules().schema, model.rules(), task))
    texts = {stored.METADATA: metadata} if metadata else {}
    written = write_tables(folder, small, large, texts, {stored.ITEMSETS: model.manifest.itemsets})

    manifest = replace(
        model.manifest,
        rules=written.rows[stored.RULES] if rules else None,
        parameters=model.parameters,
        run_id=written.run_id,
        files=written.checksums,
        types=base64.b64encode(items.schema.serialize()).decode(),
        seconds=model.manifest.seconds | clock.stop(),
        format_version=stored.FORMAT_VERSION,
        fpdist_version=__version__,
    )
    folder.write_text(stored.MANIFEST, manifest.to_json())
    top = top_rules(model.dictionary, written.summaries)
    return Written(manifest, pa.table(schema.rule_batch(top)))


def write_tables(
    folder: Folder,
    small: Mapping[str, pa.Table | None],
    large: Sequence[Output],
    texts: Mapping[str, str] | None = None,
    expected: Mapping[str, int] | None = None,
) -> WrittenTables:
    """It is an error unless all the rows can be read back, and as many as are `expected`."""
    run_id, rows = secrets.token_hex(8), Counter[str]()
    for name, table in small.items():
        if table is not None:
            _write_small(folder, name, run_id, table)
            rows[name] = table.num_rows
    receipts = folder.write_outputs(run_id, large)
    for output in large:
        made = sum(receipt.rows for receipt in receipts if receipt.table == output.name)
        rows[output.name] = (expected or {}).get(output.name, made)
        if not made:
            folder.write_table(output.name, run_id, output.schema.empty_table())
    for name, text in (texts or {}).items():
        folder.write_text(name, text, in_subfolder=True)
        rows[name] = 0
    summaries = [receipt.summary for receipt in receipts if receipt.summary is not None]
    return WrittenTables(run_id, rows, _checked_files(folder, rows), summaries)


def _write_small(folder: Folder, name: str, run_id: str, table: pa.Table) -> None:
    try:
        folder.write_table(name, run_id, table)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise DataError(
            f"The result's {name} cannot be stored as Parquet: {error}. Convert the items and "
            "segments to text or, if they are times, round them to microseconds."
        ) from None


def _checked_files(folder: Folder, rows: Mapping[str, int]) -> dict[str, int]:
    names = [name for table in rows for name in folder.list(table)]
    seen, found = sorted(folder.read_back(names)), Counter[str]()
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


def _rule_batches(
    schema: Schema, blocks: Iterator[RuleArray]
) -> Generator[pa.RecordBatch, None, RuleArray]:
    """Rules are written as they are made. Returns the top few."""
    tops = []
    for rules in blocks:
        tops.append(top_rules(schema.dictionary, [rules]))
        yield from schema.rule_batches(rules)
    return top_rules(schema.dictionary, tops)

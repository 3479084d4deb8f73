"""Findings from a result folder. Engines read only the two large tables."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from fpdist.arrays import values as keys
from fpdist.arrays.baskets import (
    ITEMS,
    WEIGHT,
    BasketBlock,
    encode,
    in_blocks,
    segment_column,
    segments_of,
)
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import as_families
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.batch import tables
from fpdist.batch.count import FREQ, ITEM, Totals, min_counts
from fpdist.engine.dataset import Blocks
from fpdist.errors import UsageError
from fpdist.measures import ALWAYS
from fpdist.model import manifest as stored
from fpdist.model.manifest import Manifest, damaged, not_a_result
from fpdist.plan.counts import SupersetBlocks
from fpdist.plan.findings import Findings, StoredRules
from fpdist.plan.itemsets import Itemsets
from fpdist.settings import Settings

METADATA = "metadata"  # Spark ML's own file, which a saved Pipeline looks for
MLLIB_MODEL, MLLIB_ITEMSETS = "org.apache.spark.ml.fpm.FPGrowthModel", "data"


class Folder(Protocol):
    """A result folder, as an engine reads it."""

    @property
    def path(self) -> str: ...

    def contents(self, name: str) -> list[bytes]:
        """Of a file, or of each data file in a subfolder. Nothing if there is neither."""

    def rows(self, name: str) -> int | None:
        """How many a table has, or None if it cannot be read."""

    def batches(self, name: str, columns: dict[str, str]) -> Blocks:
        """The named columns of a table, under their new names."""


class Reopened(NamedTuple):
    findings: Findings
    itemsets_table: str
    metadata: dict[str, Any] | None


def reopen(folder: Folder) -> Reopened:
    metadata = _metadata(folder)
    if text := b"".join(folder.contents(stored.MANIFEST)):
        manifest, table = Manifest.parse(text, folder.path), stored.ITEMSETS
        try:
            settings = Settings.of(manifest.parameters)
        except UsageError as error:
            raise damaged(folder.path, f"its parameters are wrong ({error})") from None
        for name, rows in [(table, manifest.itemsets), (stored.RULES, manifest.rules)]:
            if rows is not None and folder.rows(name) != rows:
                raise damaged(folder.path, f"{name} should be readable and have {rows:,} rows")
        catalog = _read_catalog(folder, manifest, settings)
    elif metadata and metadata.get("class") == MLLIB_MODEL:
        manifest, catalog = _read_mllib(folder, metadata)
        settings, table = Settings.of(manifest.parameters), MLLIB_ITEMSETS
    else:
        raise not_a_result(folder.path)
    return Reopened(_findings(folder, table, manifest, catalog, settings), table, metadata)


def _findings(
    folder: Folder, table: str, manifest: Manifest, catalog: ItemDictionary, settings: Settings
) -> Findings:
    segments = {name: segment_column(index) for index, name in enumerate(settings.segment_cols)}
    held: list[Blocks] = []

    def read(name: str, columns: Sequence[str]) -> Blocks:
        return folder.batches(name, segments | {column: column for column in columns})

    # Opened now, so that a folder that is gone later is never taken for an empty one.
    stored_itemsets = read(table, [ITEMS, FREQ]).map(lambda _, batches: in_blocks(batches))

    def as_families_of_one(_: int, blocks: Iterator[pa.Table]) -> Iterator[ItemsetArray]:
        return (as_families(tables.read_itemsets(block, catalog), False) for block in blocks)

    @cache
    def itemsets() -> Itemsets:
        kept = Itemsets.kept(stored_itemsets, as_families_of_one, 1, catalog, settings)
        held.append(kept.families)
        return kept

    def as_baskets(itemsets: pa.Table) -> list[BasketBlock]:
        return [encode(itemsets.rename_columns([*itemsets.column_names[:-1], WEIGHT]), None, False)]

    def closed_itemsets() -> SupersetBlocks:
        rows, items = itemsets().count, int(itemsets().size.items)
        totals = Totals(
            baskets=manifest.baskets, rows=rows, items=items, pairs=items**2 / max(2 * rows, 1)
        )
        return SupersetBlocks(stored_itemsets.each(as_baskets), totals, np.maximum)

    rules = None
    if manifest.rules is not None:
        batches = read(stored.RULES, [tables.ANTECEDENT, tables.CONSEQUENT, *ALWAYS])
        blocks = batches.map(lambda _, batches: in_blocks(batches, tables.ANTECEDENT))
        rules = StoredRules(blocks.each(lambda t: [tables.read_rules(t, catalog)]), settings)
    # The count of an itemset is that of its closure, if no option has hidden the closure.
    closures = settings.target == "closed" and not (settings.is_constrained or settings.max_length)
    return Findings(
        settings, catalog, manifest, itemsets, closed_itemsets if closures else None, rules, held
    )


def _metadata(folder: Folder) -> dict[str, Any] | None:
    try:
        content = json.loads(b"".join(folder.contents(METADATA)) or "null")
    except ValueError:
        raise damaged(folder.path, f"{METADATA} cannot be read") from None
    return content if isinstance(content, dict) else None


def read_small_table(folder: Folder, name: str) -> pa.Table | None:
    try:
        parts = [pq.ParquetFile(pa.BufferReader(part)).read() for part in folder.contents(name)]
    except (pa.ArrowException, OSError):
        raise damaged(folder.path, f"{name} cannot be read") from None
    return pa.concat_tables(parts) if parts else None


def _read_catalog(folder: Folder, manifest: Manifest, settings: Settings) -> ItemDictionary:
    def read(name: str, rows: int | None) -> pa.Table:
        table = read_small_table(folder, name)
        if table is None or table.num_rows != rows:
            raise damaged(folder.path, f"{name} should have {rows:,} rows")
        inner = [segment_column(index) for index in range(len(settings.segment_cols))]
        return table.rename_columns([*inner, *table.column_names[len(inner) :]])

    items = read(stored.ITEMS, manifest.frequent_items)
    if not settings.segment_cols:
        return _unsegmented(manifest.baskets, manifest.min_count or 1, items)
    segments = read(stored.SEGMENTS, manifest.segments)
    baskets, min_count = (keys.numbers(segments[name]) for name in ("baskets", "min_count"))
    return ItemDictionary.of(segments_of(segments), baskets, min_count, items)


def _unsegmented(baskets: int, min_count: int, items: pa.Table) -> ItemDictionary:
    return ItemDictionary.of(keys.NO_COLUMNS, np.array([baskets]), np.array([min_count]), items)


def _read_mllib(folder: Folder, metadata: dict[str, Any]) -> tuple[Manifest, ItemDictionary]:
    """MLlib keeps all the frequent itemsets, the number of baskets, and its parameters."""
    given = metadata.get("defaultParamMap", {}) | metadata["paramMap"]
    baskets, itemsets = metadata.get("numTrainingRecords"), folder.rows(MLLIB_ITEMSETS)
    if baskets is None or itemsets is None:
        raise damaged(folder.path, "MLlib's itemsets, or its number of baskets, are missing")
    support = given["minSupport"] or None  # MLlib allows 0
    settings = Settings(
        min_support=support, min_count=None if support else 1, min_confidence=given["minConfidence"]
    )

    def singles(batch: pa.RecordBatch) -> list[pa.Table]:
        batch = batch.filter(pc.equal(pc.list_value_length(batch[ITEMS]), 1))
        return [pa.table({ITEM: batch[ITEMS].flatten(), FREQ: batch[FREQ]})]

    parts = folder.batches(MLLIB_ITEMSETS, {ITEMS: ITEMS, FREQ: FREQ}).each(singles).gather()
    if not parts:
        empty = read_small_table(folder, MLLIB_ITEMSETS)
        assert empty is not None
        parts = singles(pa.RecordBatch.from_pylist([], empty.schema))
    min_count = int(min_counts(np.array([baskets]), settings)[0])
    catalog = _unsegmented(baskets, min_count, pa.concat_tables(parts))
    return Manifest(baskets, min_count, itemsets, None, asdict(settings), len(catalog)), catalog

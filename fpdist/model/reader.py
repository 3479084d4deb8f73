"""Reading a model from a result folder, or from one that MLlib saved."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.baskets import BasketBlock, encode, in_blocks, segments_of
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import as_families
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.arrays.values import NO_COLUMNS, as_indices
from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ, ITEM, ITEMS, WEIGHT, segment_column
from fpdist.engine.dataset import Dataset
from fpdist.engine.folder import Folder
from fpdist.errors import UsageError
from fpdist.fpgrowth.count import Totals, min_counts
from fpdist.fpgrowth.merge import Itemsets, merge
from fpdist.fpgrowth.mine import Mined
from fpdist.measures import ALWAYS
from fpdist.model import manifest as stored
from fpdist.model.manifest import Manifest, damaged, not_a_result
from fpdist.model.model import Model, StoredRules
from fpdist.model.tables import StoredTable, read_small_table
from fpdist.rules.support import Supersets
from fpdist.settings import Settings

MLLIB_MODEL, MLLIB_ITEMSETS = "org.apache.spark.ml.fpm.FPGrowthModel", "data"


def read_manifest(folder: Folder) -> Manifest | None:
    text = b"".join(folder.read(name) or b"" for name in folder.list(stored.MANIFEST))
    return Manifest.parse(text, folder.path) if text else None


def read_metadata(folder: Folder) -> dict[str, Any]:
    """What Spark ML saved with a model."""
    try:
        texts = (folder.read(name) or b"" for name in folder.list(stored.METADATA))
        return dict(json.loads(b"".join(texts) or "{}"))
    except (ValueError, TypeError):
        raise damaged(folder.path, f"{stored.METADATA} cannot be read") from None


def read_model(folder: Folder) -> Model:
    if not (manifest := read_manifest(folder)):
        return _read_mllib(folder)
    try:
        settings = Settings.of(manifest.parameters)
    except UsageError as error:
        raise damaged(folder.path, f"its parameters are wrong ({error})") from None
    itemsets = StoredTable.open(folder, stored.ITEMSETS, manifest.itemsets)
    rules = None
    if manifest.rules is not None:
        rules = StoredTable.open(folder, stored.RULES, manifest.rules)
    dictionary = _read_dictionary(folder, manifest, settings)
    names = read_small_table(folder, stored.NAMES)
    return _model(manifest, settings, dictionary, itemsets, rules, names)


def _model(
    manifest: Manifest,
    settings: Settings,
    dictionary: ItemDictionary,
    stored_itemsets: StoredTable,
    stored_rules: StoredTable | None = None,
    names: pa.Table | None = None,
) -> Model:
    persisted: list[Dataset[Any]] = [t.files for t in (stored_itemsets, stored_rules) if t]
    blocks = _blocks(stored_itemsets, settings, [ITEMS, FREQ])

    @cache
    def itemsets() -> Itemsets:
        families = blocks.map(lambda t: Mined(as_families(_itemsets(dictionary, t), False)))
        merged = merge(families, 1, dictionary, settings)
        persisted.append(merged.families)
        return merged

    def closed_itemsets() -> Supersets:
        rows, items = itemsets().count, int(itemsets().items)
        totals = Totals(
            baskets=manifest.baskets, rows=rows, items=items, pairs=items**2 / max(2 * rows, 1)
        )
        return Supersets(blocks.map(_as_baskets), totals, np.maximum)

    rules = None
    if stored_rules:
        tables = _blocks(stored_rules, settings, [ANTECEDENT, CONSEQUENT, *ALWAYS])
        rules = StoredRules(tables.map(partial(_rules, dictionary)), settings)
    # The count of an itemset is that of its closure, if no option has hidden the closure.
    closures = settings.target == "closed" and not (settings.is_constrained or settings.max_length)
    supersets = closed_itemsets if closures else None
    return Model(settings, dictionary, manifest, itemsets, supersets, rules, names, persisted)


def _blocks(table: StoredTable, settings: Settings, columns: Sequence[str]) -> Dataset[pa.Table]:
    """The segment columns under their inner names, and the `columns`: first, a list of items."""
    inner = [*map(segment_column, range(len(settings.segment_cols))), *columns]

    def regrouped(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
        return (block.rename_columns(inner) for block in in_blocks(batches, columns[0]))

    return table.batches([*settings.segment_cols, *columns]).map_partitions(regrouped)


def _itemsets(dictionary: ItemDictionary, table: pa.Table) -> ItemsetArray:
    itemsets = dictionary.encode(table, ITEMS).relabelled(np.arange(len(dictionary)))
    return itemsets.with_counts(as_indices(table[FREQ]).copy())


def _as_baskets(itemsets: pa.Table) -> BasketBlock:
    return encode(itemsets.rename_columns([*itemsets.column_names[:-1], WEIGHT]), None, False)


def _rules(dictionary: ItemDictionary, table: pa.Table) -> RuleArray:
    """The counts are whole numbers, so the stored ratios give them back exactly."""
    antecedents, consequents = (dictionary.encode(table, c) for c in (ANTECEDENT, CONSEQUENT))
    baskets = dictionary.baskets_of(consequents)
    confidence, lift, support = (np.asarray(table[name]) for name in ALWAYS)
    freq = np.rint(support * baskets)
    return RuleArray(
        antecedents.with_counts(np.rint(freq / confidence).astype(np.int64)),
        consequents.with_counts(np.rint(confidence / lift * baskets).astype(np.int64)),
        freq.astype(np.int64),
    )


def _read_dictionary(folder: Folder, manifest: Manifest, settings: Settings) -> ItemDictionary:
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
    baskets, min_count = (as_indices(segments[name]) for name in ("baskets", "min_count"))
    return ItemDictionary.of(segments_of(segments), baskets, min_count, items)


def _unsegmented(baskets: int, min_count: int, items: pa.Table) -> ItemDictionary:
    return ItemDictionary.of(NO_COLUMNS, np.array([baskets]), np.array([min_count]), items)


def _read_mllib(folder: Folder) -> Model:
    """MLlib keeps all the frequent itemsets, the number of baskets, and its parameters."""
    metadata = read_metadata(folder)
    if metadata.get("class") != MLLIB_MODEL:
        raise not_a_result(folder.path)
    if (baskets := metadata.get("numTrainingRecords")) is None:
        raise damaged(folder.path, "MLlib's number of baskets is missing")
    given = metadata.get("defaultParamMap", {}) | metadata["paramMap"]
    support = given["minSupport"] or None  # MLlib allows 0
    settings = Settings(
        min_support=support, min_count=None if support else 1, min_confidence=given["minConfidence"]
    )

    def singles(batch: pa.RecordBatch) -> pa.Table:
        batch = batch.filter(pc.equal(pc.list_value_length(batch[ITEMS]), 1))
        items = batch[ITEMS].flatten()
        plain = items.dictionary_decode() if pa.types.is_dictionary(items.type) else items
        return pa.table({ITEM: plain, FREQ: batch[FREQ]})

    itemsets = StoredTable.open(folder, MLLIB_ITEMSETS, None)
    parts = itemsets.batches([ITEMS, FREQ]).map(singles).collect()
    if not parts:
        empty = read_small_table(folder, MLLIB_ITEMSETS)
        assert empty is not None
        parts = [singles(pa.RecordBatch.from_pylist([], empty.schema))]
    min_count = int(min_counts(np.array([baskets]), settings)[0])
    dictionary = _unsegmented(baskets, min_count, pa.concat_tables(parts))
    manifest = Manifest(baskets, min_count, itemsets.rows, None, asdict(settings), len(dictionary))
    return _model(manifest, settings, dictionary, itemsets)

"""Reading a model from a result folder, or from one that MLlib saved.

Kernels trust their item numbers and counts, so every stored value is checked on its way in.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.baskets import BasketBlock, Encoding, encode, in_blocks, segments_of
from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import as_families
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.arrays.rules import RuleArray
from fpdist.arrays.values import NO_COLUMNS, as_indices, find_rows, number_rows
from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ, ITEM, ITEMS, VALUE, WEIGHT, segment_column
from fpdist.engine.dataset import Dataset, T
from fpdist.engine.folder import Folder
from fpdist.fpgrowth.count import min_counts
from fpdist.fpgrowth.merge import Itemsets, merge
from fpdist.fpgrowth.mine import Mined
from fpdist.fpgrowth.totals import Totals
from fpdist.inputs.items import Cleaning
from fpdist.kernels.itemsets import Array
from fpdist.measures import ALWAYS, STORED_COUNTS
from fpdist.model.item_table import ItemTable, resolved
from fpdist.model.manifest import Manifest
from fpdist.model.model import Model, StoredRules, ValuedItemsets
from fpdist.rules.support import Supersets
from fpdist.settings import Settings
from fpdist.store import kinds
from fpdist.store.manifest import current, damaged, not_a_result, reading, schema_from_text
from fpdist.store.read import ResultFiles, StoredTable

MLLIB_MODEL, MLLIB_ITEMSETS = "org.apache.spark.ml.fpm.FPGrowthModel", "data"


def read_metadata(tables: ResultFiles) -> dict[str, Any]:
    """What Spark ML saved with a model."""
    with reading(tables.folder.path, kinds.METADATA):
        metadata = dict(json.loads(b"".join(tables.contents(kinds.METADATA)) or "{}"))
        if metadata and not (isinstance(metadata["uid"], str) and "paramMap" in metadata):
            raise ValueError("it is not Spark ML's")
    return metadata


def read_model(folder: Folder) -> Model:
    if not (manifest := Manifest.read(folder := current(folder))):
        return _read_mllib(folder)
    tables, path, settings = ResultFiles(folder, manifest.files), folder.path, manifest.settings
    dictionary, cleaning = _read_dictionary(tables, manifest), Cleaning.of(manifest.input)
    with reading(path, kinds.ITEM_INFO):
        rows = tables.small(kinds.ITEM_INFO)
        item_table = None if rows is None else ItemTable(rows, settings, cleaning)
    settings, _ = resolved(settings, cleaning, item_table)
    with reading(path, kinds.NAMES):
        names = tables.small(kinds.NAMES)
        names = names and names.select([ITEM, "name"])
    itemsets = tables.large(kinds.ITEMSETS, manifest.itemsets)
    persisted, rules = [itemsets.files], None
    if manifest.rules is not None:
        table = tables.large(kinds.RULES, manifest.rules)
        persisted.append(table.files)
        rules = StoredRules(_read_rules(table, manifest, dictionary), settings, table)
    batches = itemsets.batches([*settings.segment_cols, ITEMS, FREQ])
    model = _model(path, manifest, dictionary, batches, persisted)
    values = _read_values(itemsets, settings, dictionary) if settings.value_col else None
    return replace(
        model,
        settings=settings,
        stored_rules=rules,
        names=names,
        item_table=item_table,
        stored_values=values,
    )


def _model(
    path: str,
    manifest: Manifest,
    dictionary: ItemDictionary,
    batches: Dataset[pa.RecordBatch],
    persisted: list[Dataset[Any]],
) -> Model:
    settings = manifest.settings
    decoded = partial(_decoded, batches, path, kinds.ITEMSETS, dictionary, [ITEMS, FREQ])

    def as_families_of_one(table: pa.Table) -> Mined[ItemsetArray]:
        return Mined(as_families(_itemsets(dictionary, table), optional=False))

    @cache
    def itemsets() -> Itemsets:
        merged = merge(decoded(as_families_of_one), 1, dictionary, settings)
        persisted.append(merged.families)
        return merged

    def closed_itemsets() -> Supersets:
        rows, items = itemsets().count, int(itemsets().items)
        totals = Totals(
            baskets=manifest.baskets, rows=rows, items=items, pairs=items**2 / max(2 * rows, 1)
        )
        return Supersets(decoded(_as_baskets), totals, np.maximum)

    # The count of an itemset is that of its closure, if no option has hidden the closure.
    closures = settings.target == "closed" and not (settings.is_constrained or settings.max_length)
    supersets = closed_itemsets if closures else None
    return Model(settings, dictionary, manifest, itemsets, supersets, persisted=persisted)


def _itemsets(dictionary: ItemDictionary, table: pa.Table) -> ItemsetArray:
    sets = _sets(dictionary, table, ITEMS)
    return sets.with_counts(_counts(table[FREQ], 1, dictionary.baskets_of(sets)))


def _read_values(
    table: StoredTable, settings: Settings, dictionary: ItemDictionary
) -> Dataset[ValuedItemsets]:
    def decode(rows: pa.Table) -> ValuedItemsets:
        return _itemsets(dictionary, rows), np.asarray(rows[VALUE], np.float64)

    batches = table.batches([*settings.segment_cols, ITEMS, FREQ, VALUE])
    return _decoded(batches, table.path, kinds.ITEMSETS, dictionary, [ITEMS, FREQ, VALUE], decode)


def _read_rules(
    table: StoredTable, manifest: Manifest, dictionary: ItemDictionary
) -> Dataset[RuleArray]:
    settings = manifest.settings
    exact = manifest.format_version > 1 or set(STORED_COUNTS) <= set(settings.measure_columns)
    columns = [ANTECEDENT, CONSEQUENT, *(STORED_COUNTS if exact else ALWAYS)]
    columns += settings.basket_measures

    def as_rules(rows: pa.Table) -> RuleArray:
        antecedents, consequents = (_sets(dictionary, rows, side) for side in columns[:2])
        baskets = dictionary.baskets_of(consequents)
        both, a, c = (rows[name] for name in columns[2:5])
        if not exact:  # the counts are whole numbers, so format 1's ratios give them back
            confidence, lift, support = map(np.asarray, (both, a, c))
            with np.errstate(all="ignore"):
                ratios = support, support / confidence, confidence / lift
                both, a, c = (pa.array(np.rint(ratio * baskets)) for ratio in ratios)
        freq = _counts(both, 1, baskets)
        return RuleArray(
            antecedents.with_counts(_counts(a, freq, baskets)),
            consequents.with_counts(_counts(c, freq, baskets)),
            freq,
            {name: np.asarray(rows[name], np.float64) for name in columns[5:]},
        )

    batches = table.batches([*settings.segment_cols, *columns])
    return _decoded(batches, table.path, kinds.RULES, dictionary, columns, as_rules)


def _decoded(
    batches: Dataset[pa.RecordBatch],
    path: str,
    table: str,
    dictionary: ItemDictionary,
    columns: Sequence[str],
    decode: Callable[[pa.Table], T],
) -> Dataset[T]:
    """Decode blocks of the segment columns and the `columns`, of which the first holds items."""
    inner = [*dictionary.segments.column_names, *columns]

    def task(batches: Iterator[pa.RecordBatch]) -> Iterator[T]:
        with reading(path, table):
            for block in in_blocks(batches, columns[0]):
                yield decode(block.rename_columns(inner))

    return batches.map_partitions(task)


def _sets(dictionary: ItemDictionary, table: pa.Table, column: str) -> ItemsetArray:
    sets = dictionary.encode(table, column)
    if sets.items.min(initial=0) < 0 or not sets.lengths.all():
        raise ValueError(f"a row's {column} is empty, or has an item that is not in items")
    rises = np.diff(sets.items) > 0
    rises[sets.offsets[1:-1] - 1] = True
    return sets if rises.all() else sets.relabelled(np.arange(len(dictionary)))  # as MLlib's


def _counts(column: pa.Array | pa.ChunkedArray, least: Array | int, most: Array | int) -> Array:
    counts = as_indices(column.cast(pa.int64())).copy()
    if ((counts < least) | (counts > most)).any():
        raise ValueError("a count is out of range")
    return counts


def _as_baskets(itemsets: pa.Table) -> BasketBlock:
    return encode(itemsets.rename_columns([*itemsets.column_names[:-1], WEIGHT]), Encoding())


def _read_dictionary(tables: ResultFiles, manifest: Manifest) -> ItemDictionary:
    path, segment_cols = tables.folder.path, manifest.settings.segment_cols
    inner = [segment_column(index) for index in range(len(segment_cols))]

    def read(name: str, rows: int | None, *columns: str) -> pa.Table:
        table = tables.small(name)
        if table is None or table.num_rows != rows:
            raise damaged(path, f"{name} should have {rows or 0:,} rows")
        return table.select([*segment_cols, *columns]).rename_columns([*inner, *columns])

    with reading(path, kinds.FREQUENT_ITEMS):
        items = read(kinds.FREQUENT_ITEMS, manifest.frequent_items, ITEM, FREQ)
        types = _microseconds(items.schema)
        if manifest.types:
            types = schema_from_text(manifest.types)
        supported = map(tables.folder.supported, types.types)
        items = items.cast(pa.schema(zip(items.column_names, supported, strict=True)))
    with reading(path, kinds.SEGMENTS):
        segments = NO_COLUMNS
        baskets, min_count = np.array([manifest.baskets]), np.array([manifest.min_count or 1])
        if segment_cols:
            table = read(kinds.SEGMENTS, manifest.segments, "baskets", "min_count")
            segments = segments_of(table).cast(segments_of(items).schema)
            baskets = _counts(table["baskets"], 1, manifest.baskets)
            min_count = _counts(table["min_count"], 1, 2**62)
    with reading(path, kinds.FREQUENT_ITEMS):
        return _checked_dictionary(segments, baskets, min_count, items)


def _checked_dictionary(
    segments: pa.Table, baskets: Array, min_count: Array, items: pa.Table
) -> ItemDictionary:
    segment = find_rows(segments_of(items), segments)
    distinct = number_rows(items.drop_columns(FREQ))[1].num_rows == items.num_rows
    if not distinct or items[ITEM].null_count or segment.min(initial=0) < 0:
        raise ValueError("an item is empty, is there twice, or has no segment")
    freq = _counts(items[FREQ], 1, baskets[segment])
    items = items.set_column(items.num_columns - 1, FREQ, pa.array(freq))
    return ItemDictionary.of(segments, baskets, min_count, items)


def _microseconds(schema: pa.Schema) -> pa.Schema:
    """Without stored types, nanoseconds can only be Spark's old form of its own timestamps."""
    old, new = pa.timestamp("ns"), pa.timestamp("us", "UTC")
    return pa.schema((field.name, new if field.type == old else field.type) for field in schema)


def _read_mllib(folder: Folder) -> Model:
    """MLlib keeps all the frequent itemsets, the number of baskets, and its parameters."""
    tables = ResultFiles(folder, {})
    if (metadata := read_metadata(tables)).get("class") != MLLIB_MODEL:
        raise not_a_result(folder.path)
    with reading(folder.path, kinds.METADATA):
        given = metadata.get("defaultParamMap", {}) | metadata["paramMap"]
        baskets, confidence = int(metadata["numTrainingRecords"]), given["minConfidence"]
        support = given["minSupport"] or None  # MLlib allows 0
    settings = Settings(support, None if support else 1, min_confidence=confidence)
    min_count = min_counts(np.array([baskets]), settings)

    def without_nulls(batch: pa.RecordBatch) -> pa.RecordBatch:
        """MLlib mines a null as an item. Each itemset with it is there without it too."""
        wanted = np.ones(batch.num_rows, bool)
        is_null = np.asarray(pc.list_flatten(batch[ITEMS]).is_null())
        wanted[np.repeat(np.arange(batch.num_rows), batch[ITEMS].value_lengths())[is_null]] = False
        return batch.filter(wanted)

    def singles(batch: pa.RecordBatch) -> tuple[int, pa.Table]:
        single = batch.filter(pc.equal(pc.list_value_length(batch[ITEMS]), 1))
        items = single[ITEMS].flatten()
        plain = items.dictionary_decode() if pa.types.is_dictionary(items.type) else items
        return batch.num_rows, pa.table({ITEM: plain, FREQ: single[FREQ]})

    table = tables.large(MLLIB_ITEMSETS, None)
    batches = table.batches([ITEMS, FREQ]).map(without_nulls)
    with reading(folder.path, MLLIB_ITEMSETS):
        empty: Any = None if table.rows else tables.small(MLLIB_ITEMSETS)
        parts = batches.map(singles).collect() or [
            singles(pa.RecordBatch.from_pylist([], empty.schema))
        ]
        items = pa.concat_tables(some for _, some in parts)
        items = items.cast(_microseconds(items.schema))
        dictionary = _checked_dictionary(NO_COLUMNS, np.array([baskets]), min_count, items)
    found = sum(rows for rows, _ in parts)
    manifest = Manifest(baskets, int(min_count[0]), found, None, asdict(settings), len(dictionary))
    return _model(folder.path, manifest, dictionary, batches, [table.files])

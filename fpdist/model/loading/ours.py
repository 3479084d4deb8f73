"""A model from a folder that fpdist wrote."""

from dataclasses import replace
from typing import Any

import pyarrow as pa

from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ, ITEM, ITEMS, VALUE
from fpdist.engine.dataset import Dataset
from fpdist.engine.folder import Folder
from fpdist.fpgrowth.merge import Itemsets
from fpdist.inputs.cleaning import Cleaning
from fpdist.measures import ALWAYS, STORED_COUNTS
from fpdist.model.item_table import ItemTable, resolved
from fpdist.model.lazy import Lazy
from fpdist.model.loading.decoder import Decoder
from fpdist.model.loading.dictionary import read_dictionary
from fpdist.model.manifest import Manifest
from fpdist.model.model import Model
from fpdist.model.options import for_pairs
from fpdist.model.stored import Stored, StoredRules
from fpdist.settings import Settings
from fpdist.store import kinds
from fpdist.store.manifest import reading
from fpdist.store.read import ResultFiles


def read_our_model(folder: Folder, manifest: Manifest) -> Model:
    """All files are checked now. The large tables are decoded when they are needed."""
    files, cleaning = ResultFiles(folder, manifest.files), Cleaning.of(manifest.input)
    decoder = Decoder(folder.path, read_dictionary(files, manifest))
    with reading(folder.path, kinds.ITEM_INFO):
        rows = files.small(kinds.ITEM_INFO)
        item_table = None if rows is None else ItemTable(rows, manifest.settings, cleaning)
    settings, _ = resolved(manifest.settings, cleaning, item_table)
    with reading(folder.path, kinds.NAMES):
        rows = files.small(kinds.NAMES)
        names = None if rows is None else rows.select([ITEM, "name"])

    table = files.large(kinds.ITEMSETS, manifest.itemsets)
    persisted: list[Dataset[Any]] = [table.files]
    columns = [*settings.segment_cols, ITEMS, FREQ]
    itemsets = lazy_itemsets(decoder, table.batches(columns), settings, persisted)

    def stored_rules(name: str, number: int | None, made_with: Settings) -> StoredRules | None:
        if number is None:
            return None
        rules = files.large(name, number)
        persisted.append(rules.files)
        measures = _stored_measures(manifest.format_version, made_with)
        batches = rules.batches([*settings.segment_cols, ANTECEDENT, CONSEQUENT, *measures])
        return StoredRules(decoder.rules(batches, name, measures), made_with)

    stored = Stored(
        rules=stored_rules(kinds.RULES, manifest.rules, settings),
        pairs=stored_rules(kinds.PAIRS, manifest.pairs, for_pairs(settings)),
    )
    if settings.value_col:
        stored = replace(stored, values=decoder.valued_itemsets(table.batches([*columns, VALUE])))
    if settings.target == "closed" and not (settings.is_constrained or settings.max_length):
        closed = Lazy(
            lambda: decoder.supersets(table.batches(columns), itemsets(), manifest.baskets)
        )
        stored = replace(stored, closed_itemsets=closed)
    return Model(
        settings,
        decoder.dictionary,
        manifest,
        itemsets,
        persisted,
        stored=stored,
        item_table=item_table,
        names=names,
    )


def lazy_itemsets(
    decoder: Decoder,
    batches: Dataset[pa.RecordBatch],
    settings: Settings,
    persisted: list[Dataset[Any]],
) -> Lazy[Itemsets]:
    """Scoring by stored rules never decodes them. Once decoded, they are added to `persisted`."""

    def decode() -> Itemsets:
        itemsets = decoder.itemsets(batches, settings)
        persisted.append(itemsets.families)
        return itemsets

    return Lazy(decode)


def _stored_measures(format_version: int, settings: Settings) -> list[str]:
    """Format 1 has a rule's counts only if they were asked for."""
    has_counts = format_version > 1 or set(STORED_COUNTS) <= set(settings.measure_columns)
    return [*(STORED_COUNTS if has_counts else ALWAYS), *settings.basket_measures]

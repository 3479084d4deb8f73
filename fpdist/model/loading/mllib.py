"""A model that MLlib saved: all the frequent itemsets, the number of baskets, and the Params."""

import json
from dataclasses import asdict
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.values import NO_COLUMNS
from fpdist.columns import FREQ, ITEM, ITEMS
from fpdist.engine.dataset import Dataset
from fpdist.engine.folder import Folder
from fpdist.fpgrowth.count import min_counts
from fpdist.model.loading.decoder import Decoder
from fpdist.model.loading.dictionary import checked_dictionary, with_sparks_timestamps
from fpdist.model.loading.ours import lazy_itemsets
from fpdist.model.manifest import Manifest
from fpdist.model.model import Model
from fpdist.settings import Settings
from fpdist.store import kinds
from fpdist.store.findings import no_rows
from fpdist.store.manifest import not_a_result, reading
from fpdist.store.read import ResultFiles

MLLIB_MODEL, MLLIB_ITEMSETS = "org.apache.spark.ml.fpm.FPGrowthModel", "data"


def read_mllib_model(folder: Folder) -> Model:
    files = ResultFiles(folder, {})
    metadata = read_metadata(files)
    if metadata.get("class") != MLLIB_MODEL:
        raise not_a_result(folder.path)
    with reading(folder.path, kinds.METADATA):
        given = metadata.get("defaultParamMap", {}) | metadata["paramMap"]
        baskets, confidence = int(metadata["numTrainingRecords"]), given["minConfidence"]
        # MLlib allows a support of 0.
        least = {"min_support": given["minSupport"]} if given["minSupport"] else {"min_count": 1}
    settings = Settings(min_confidence=confidence, **least)
    min_count = min_counts(np.array([baskets]), settings)

    table = files.large(MLLIB_ITEMSETS, None)
    batches = table.batches([ITEMS, FREQ]).map(_without_null_items)
    with reading(folder.path, MLLIB_ITEMSETS):
        parts = batches.map(lambda batch: (len(batch), _single_items(batch))).collect()
        singles = [some for _, some in parts]
        items = pa.concat_tables(singles or [_single_items(no_rows(files.schema(MLLIB_ITEMSETS)))])
        items = items.cast(with_sparks_timestamps(items.schema))
        dictionary = checked_dictionary(NO_COLUMNS, np.array([baskets]), min_count, items)
    manifest = Manifest(
        baskets=baskets,
        min_count=int(min_count[0]),
        itemsets=sum(rows for rows, _ in parts),
        rules=None,
        parameters=asdict(settings),
        frequent_items=len(dictionary),
    )
    persisted: list[Dataset[Any]] = [table.files]
    itemsets = lazy_itemsets(Decoder(folder.path, dictionary), batches, settings, persisted)
    return Model(settings, dictionary, manifest, itemsets, persisted)


def read_metadata(files: ResultFiles) -> dict[str, Any]:
    """What Spark ML saved with a model."""
    with reading(files.folder.path, kinds.METADATA):
        metadata = dict(json.loads(b"".join(files.contents(kinds.METADATA)) or "{}"))
        if metadata and not (isinstance(metadata["uid"], str) and "paramMap" in metadata):
            raise ValueError("it is not Spark ML's")
    return metadata


def _without_null_items(batch: pa.RecordBatch) -> pa.RecordBatch:
    """MLlib mines a null as an item. Each itemset with it is there without it too."""
    is_null = np.asarray(pc.list_flatten(batch[ITEMS]).is_null())
    row_of_item = np.repeat(np.arange(batch.num_rows), batch[ITEMS].value_lengths())
    wanted = np.ones(batch.num_rows, bool)
    wanted[row_of_item[is_null]] = False
    return batch.filter(wanted)


def _single_items(batch: pa.RecordBatch) -> pa.Table:
    """The itemsets of one item, as the columns item and freq."""
    single = batch.filter(pc.equal(pc.list_value_length(batch[ITEMS]), 1))
    items = single[ITEMS].flatten()
    plain = items.dictionary_decode() if pa.types.is_dictionary(items.type) else items
    return pa.table({ITEM: plain, FREQ: single[FREQ]})

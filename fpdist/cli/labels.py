"""Items' names, for people to read beside ids such as SKU numbers."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType, StructField, StructType

from fpdist.inputs.spark.columns import column

Names = Mapping[Any, str]


def collect_names(names: DataFrame | None, items: DataFrame) -> Names:
    """The names of a result's frequent items only, so that the driver can hold them."""
    if names is None:
        return {}
    return {row["item"]: row["name"] for row in names.join(items, "item", "left_semi").collect()}


def with_names(frame: DataFrame, lists: Iterable[str], names: Names) -> DataFrame:
    """Put a column of names after each of these lists of items. An unnamed item is its own."""
    if not names:
        return frame
    added = {name: f"{name}_names" for name in lists}
    known, labels = list(names), list(names.values())

    def label(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        texts = pa.array(labels, pa.string())
        keys = None
        for batch in batches:
            columns = batch.columns
            for name in added:
                items = batch[name]
                if keys is None:
                    keys = pa.array(known, items.type.value_type)
                found = texts.take(pc.index_in(items.values, keys))
                columns.append(pa.ListArray.from_arrays(items.offsets, found))
            yield pa.record_batch(columns, [*batch.schema.names, *added.values()])

    fields = [StructField(name, ArrayType(StringType())) for name in added.values()]
    labelled = frame.mapInArrow(label, StructType([*frame.schema, *fields]))
    columns = []
    for name in frame.columns:
        columns.append(column(name))
        if name in added:
            either = F.zip_with(added[name], name, lambda a, b: F.coalesce(a, b.cast("string")))
            columns.append(either.alias(added[name]))
    return labelled.select(*columns)

"""The ways in for sequences: a path, or data in memory. Each ends as `Baskets`."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from fpdist.columns import ITEMS
from fpdist.errors import DataError, UsageError
from fpdist.inputs import cells, formats, item_names
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.cleaning import Cleaning
from fpdist.inputs.inheritance import as_record
from fpdist.inputs.pipeline import named_items
from fpdist.inputs.pruning import pruned
from fpdist.inputs.recipe import BASKETS
from fpdist.inputs.rows import Rows
from fpdist.inputs.sequences import events, lists, nested
from fpdist.inputs.sequences.arranged import Arranged
from fpdist.inputs.sequences.recipe import SequenceRecipe
from fpdist.inputs.sources.opening import explained, locate, open_table
from fpdist.inputs.sources.table import Table
from fpdist.settings.sequences import SEQUENCE

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

_MAY_BE_SPMF = ("spmf", "fimi", formats.TEXT)


def read_sequences(recipe: SequenceRecipe, spark: "SparkSession | None" = None) -> Baskets:
    """The sequences at a path, read on Spark or, without a session, in this process."""
    with explained(recipe):
        source = pruned(locate(recipe, spark), recipe)
        if recipe.has_events or source.format not in formats.DELIMITED:
            return from_table(open_table(source, recipe, as_table=True), recipe, spark)
        if source.format not in _MAY_BE_SPMF or recipe.time_col or recipe.sequence_col:
            raise UsageError(
                "For a table with a row per event, give `customer_col`, `time_col` and `item_col`. "
                "For one of SPMF's files, with -1 after each step, set `format` to spmf."
            )
        as_lines = replace(recipe, layout=BASKETS, sep=" ")
        table = open_table(replace(source, format="spmf"), as_lines)
        return _baskets(nested.of_spmf(Rows(table, recipe)), table, recipe, spark)


def read_any(data: Any, recipe: SequenceRecipe) -> Baskets:
    """The sequences at a local path, or in memory."""
    from fpdist.inputs.sources.memory import open_memory

    if isinstance(data, str | os.PathLike):
        return read_sequences(replace(recipe, path=os.fspath(data)))
    recipe.refuse_file_options()
    if type(data).__module__.startswith("pyspark."):
        raise DataError("For a Spark DataFrame, use fpdist.PrefixSpan.")
    if not lists.is_table(data):
        if recipe.has_events:
            raise DataError("A row per event needs a pandas, Polars or Arrow table, or a path.")
        data = pa.table({SEQUENCE: lists.as_array(data)})
    with explained(recipe):
        return from_table(open_memory(data, recipe), recipe)


def from_table(
    table: Table, recipe: SequenceRecipe, spark: "SparkSession | None" = None
) -> Baskets:
    rows = Rows(table, recipe)
    arranged = (events.arrange if recipe.has_events else nested.arrange)(rows, recipe)
    return _baskets(arranged, table, recipe, spark)


def _baskets(
    arranged: Arranged, table: Table, recipe: SequenceRecipe, spark: "SparkSession | None"
) -> Baskets:
    cleaning = Cleaning.for_input(recipe, table.is_text)
    schema = pa.schema((field.name, cells.plain_type(field.type)) for field in arranged.schema)
    names = table.item_names() if recipe.item_names is None else named_items(recipe, spark)
    if names is not None:
        names = item_names.for_items(names, schema.field(ITEMS).type.value_type, cleaning)
    found = {**table.details, **arranged.found, "layout": None}
    return Baskets(
        arranged.sequences.flat_map(pa.Table.to_batches),
        schema,
        segment_cols=arranged.segment_cols,
        weight_col=None,
        key_cols=(),
        names=names,
        description=as_record(replace(recipe, cleaning=cleaning.in_order), found),
        files=tuple(table.files),
    )

"""From a source and a layout to a table of baskets."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType

from fpdist.errors import DataError, UsageError
from fpdist.inputs import names, text
from fpdist.inputs.layout import BASKETS, ITEMS, Layout, as_names
from fpdist.inputs.listing import Listing
from fpdist.inputs.options import Source
from fpdist.inputs.secrets import redact, redact_options
from fpdist.inputs.spark_cells import column, trimmed_items
from fpdist.inputs.spark_layouts import arrange, roles_in
from fpdist.inputs.table import Request, Table
from fpdist.inputs.text_table import read_text
from fpdist.inputs.typed import read_typed
from fpdist.inputs.where import filter_rows


@dataclass(frozen=True)
class Baskets:
    frame: DataFrame
    """A row per basket, not read yet: `items`, the segment columns and the weight column."""
    segment_cols: tuple[str, ...]
    weight_col: str | None
    names: DataFrame | None
    """The columns item and name, with a row per item."""
    description: dict[str, Any]
    """What is read and how, for run.json. It holds no secrets."""


def read_baskets(
    spark: SparkSession,
    source: Source,
    layout: Layout,
    *,
    segment_cols: Sequence[str] = (),
    weight_col: str | None = None,
    keep_key: bool = False,
) -> Baskets:
    """Plan the reading of a source. Its rows are checked by the job that scans the frame.

    With `keep_key` the frame also has the columns that identify a basket.
    """
    try:
        table = _read(spark, source, Request(layout, as_names(segment_cols), weight_col))
        pairs = table.names
        if source.item_names is not None:
            pairs = names.read_names(spark, source.item_names, source.encoding)
    except OSError as error:
        raise DataError(redact(f"The input cannot be read: {error}", source.options)) from None
    roles = table.roles
    frame = _split_items(table, source.item_sep)
    frame = arrange(frame, roles, ignore_case=layout.ignore_case, keep_key=keep_key)
    if pairs is not None:
        kind = frame.schema[ITEMS].dataType
        assert isinstance(kind, ArrayType)
        pairs = names.for_items(pairs, kind.elementType, layout.ignore_case)
    return Baskets(frame, roles.segments, roles.weight, pairs, _describe(source, layout, table))


def _read(spark: SparkSession, source: Source, request: Request) -> Table:
    format = source.format or ("jdbc" if source.path.startswith("jdbc:") else None)
    if format is None or format in text.FORMATS:
        listing = Listing(spark, source)
        format = format or listing.format()
        if format in text.FORMATS:
            return read_text(listing, format, request)
    if source.sep or (source.skip_rows and format != "json"):
        raise UsageError(f"`sep` and `skip_rows` are for delimited text, not for {format}.")
    frame = read_typed(spark, source, format)
    roles = roles_in(frame, request.layout, request.segment_cols, request.weight_col)
    if source.where:
        frame = filter_rows(frame, source.where, frame.columns)
    return Table(frame, roles, {"format": format})


def _split_items(table: Table, sep: str | None) -> DataFrame:
    """Turn a column of texts such as 'milk|bread' into arrays."""
    frame, name = table.frame, table.roles.items[0]
    joined = table.roles.layout == BASKETS and isinstance(frame.schema[name].dataType, StringType)
    if not joined:
        if sep is not None:
            raise UsageError("`item_sep` is for baskets that are texts, such as 'milk|bread'.")
        return frame
    if sep is None:
        raise UsageError(
            f"The column {name!r} has the type string, not array. If it lists a basket's items, "
            "give the character between them in `item_sep`. If it holds one item, give "
            "`basket_col` and `item_col`."
        )
    return frame.withColumn(name, trimmed_items(F.split(column(name), re.escape(sep))))


def _describe(source: Source, layout: Layout, table: Table) -> dict[str, Any]:
    roles = table.roles
    found = {**asdict(source), **asdict(layout), **table.details, "layout": layout.kind}
    found["options"] = redact_options(source.options)
    if layout.basket_cols:
        found |= {"basket_cols": list(roles.key), "item_col": roles.items[0]}
    elif layout.items_col is not None:
        found["items_col"] = roles.items[0]
    found["skip_rows"] = source.skip_rows or None
    return {
        name: redact(value, source.options) if name in ("path", "where", "item_names") else value
        for name, value in found.items()
        if value not in (None, (), {})
    }

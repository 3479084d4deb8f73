"""The names that label items in the summary and the exports."""

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DataType, StringType

from fpdist.errors import UsageError
from fpdist.inputs import text
from fpdist.inputs.layout import fold, list_columns
from fpdist.inputs.listing import TEXT, Listing
from fpdist.inputs.options import Source
from fpdist.inputs.spark_cells import column
from fpdist.inputs.typed import read_typed

ITEM, NAME = "item", "name"


def read_names(spark: SparkSession, path: str, encoding: str | None) -> DataFrame:
    """The columns item and name of a file or, if it has only two columns, those."""
    source = Source(path, encoding=encoding)
    listing = Listing(spark, source)
    format = listing.format()
    if format not in text.FORMATS:
        frame = read_typed(spark, source, format)
        return frame.select(*(column(frame.columns[n]) for n in _positions(frame.columns, path)))
    file = text.Text(listing, "csv" if format == TEXT else format, has_header=True)
    first = file.header.names
    positions = _positions(first, path)
    frame = file.cells(ragged=False).select(*map(text.cell, positions))
    if {ITEM, NAME} <= set(map(fold, first)):
        return frame
    # The first line may be a header or a pair. As a pair, a header only names an unknown item.
    return frame.union(spark.range(1).select(*(F.lit(first[n]) for n in positions)))


def for_items(pairs: DataFrame, kind: DataType, ignore_case: bool) -> DataFrame:
    """Pairs of item and name, with the item in the baskets' type and one name for each."""
    pairs = pairs.toDF(ITEM, NAME)
    item = F.expr(f"try_cast({ITEM} AS {kind.simpleString()})")
    if ignore_case and isinstance(kind, StringType):
        item = F.lower(item)
    typed = pairs.select(item.alias(ITEM), F.col(NAME).cast(StringType()))
    known = typed.where(F.col(ITEM).isNotNull() & (F.col(NAME) != ""))
    return known.groupBy(ITEM).agg(F.min(NAME).alias(NAME))


def _positions(columns: list[str], path: str) -> list[int]:
    folded = list(map(fold, columns))
    if ITEM in folded and NAME in folded:
        return [folded.index(ITEM), folded.index(NAME)]
    if len(columns) == 2:
        return [0, 1]
    raise UsageError(
        f"`item_names` {path} must have two columns, or the columns item and name. "
        f"{list_columns(columns)}"
    )

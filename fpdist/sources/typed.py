"""Sources whose columns have types: Parquet, ORC, JSON, catalog tables and all the others."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DecimalType, LongType

from fpdist.errors import DataError, UsageError
from fpdist.layouts import ITEMS
from fpdist.sources.lines import LINE, Lines
from fpdist.sources.listing import Listing
from fpdist.sources.options import Source
from fpdist.sources.secrets import redact
from fpdist.spark.cells import column

_CORRUPT = "_corrupt_record"
_NANOSECONDS = re.compile(r"^  \w+ int64 (.+) \(TIMESTAMP\(NANOS,(true|false)\)\)", re.MULTILINE)


def read_typed(spark: SparkSession, source: Source, format: str) -> DataFrame:
    reader = spark.read.options(**source.options)
    with _explained(source, format):
        if format == "table":
            return reader.table(source.path)
        if format == "jdbc":
            option = "url" if source.path.startswith("jdbc:") else "dbtable"
            given = source.option(option) or (option == "dbtable" and source.option("query"))
            return reader.format(format).options(**({} if given else {option: source.path})).load()
        if format in _FILE_READERS:
            return _FILE_READERS[format](Listing(spark, source))
        return reader.format(format).load(source.path)


def _parquet(listing: Listing) -> DataFrame:
    # Spark cannot open the nanosecond timestamps of pandas, except as numbers.
    listing.spark.conf.set("spark.sql.legacy.parquet.nanosAsLong", "true")
    frame = listing.load("parquet")
    longs = {field.name for field in frame.schema.fields if isinstance(field.dataType, LongType)}
    for name, in_utc in _NANOSECONDS.findall(listing.parquet_schema()) if longs else []:
        if name in longs:
            epoch = F.expr(f"TIMESTAMP{'' if in_utc == 'true' else '_NTZ'} '1970-01-01'")
            epoch = F.timestamp_seconds(F.lit(0)) if in_utc == "true" else epoch
            seconds = column(name).cast(DecimalType(19, 0)) / 10**9
            frame = frame.withColumn(name, epoch + F.make_dt_interval(secs=seconds))
    return frame


def _json(listing: Listing) -> DataFrame:
    lines = Lines(listing)
    head = "".join(lines.head(listing.files[0], filled=1)[lines.skip :])
    if listing.source.is_set("multiLine") or lines.partition_cols:
        frame = listing.load("json")
    else:
        line = F.col(LINE)
        if re.match(r"\s*\[\s*[^\s{]", head):  # each line is a bare list of items
            line = F.when(F.trim(line) != "", F.concat(F.lit(f'{{"{ITEMS}":'), line, F.lit("}")))
        texts = lines.frame(lines.skip).select(line.alias(LINE)).dropna()
        jvm: Any = listing.spark._jvm
        strings = getattr(texts._jdf, "as")(jvm.org.apache.spark.sql.Encoders.STRING())
        reader: Any = listing.spark.read.options(**listing.source.options)
        frame = DataFrame(reader._jreader.json(strings), listing.spark)
    if _CORRUPT in frame.columns:
        # Spark refuses a query for only that column, unless the rows are kept first.
        kept = (
            frame.where(F.col(_CORRUPT).isNotNull()).limit(1).cache()
            if frame.columns[1:]
            else frame.cache()
        )
        row = kept.first()
        kept.unpersist()
        raise DataError(
            f"A line of {listing.source.path} is not a JSON object: "
            f"{row[_CORRUPT][:300] if row else ''}\nThere must be one on each line. For a file that "
            "is one JSON document, set the `option` multiLine=true."
        )
    if not frame.columns:
        raise DataError(f"{listing.source.path} is empty: it has no JSON object with a field.")
    return frame


_FILE_READERS = {"parquet": _parquet, "json": _json, "orc": lambda listing: listing.load("orc")}


@contextmanager
def _explained(source: Source, format: str) -> Iterator[None]:
    """Shorten Spark's errors on opening a source to their cause."""
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        if DataError.tags()[0] in str(error):
            raise
        java = getattr(error, "java_exception", None)
        while java is not None and java.getCause() is not None:
            java = java.getCause()
        text = str(error if java is None else java.getMessage()).strip()
        cause = re.split(r" SQLSTATE|\n", text)[0].replace("`", "")
        if re.search("DATA_SOURCE_NOT_FOUND|Failed to find (the )?data source", str(error)):
            raise UsageError(
                f"Spark has no source for the `format` {format!r}. Built in are parquet, orc, json, "
                "csv, tsv, fimi, spmf, jdbc and table. For another, give spark-submit its package."
            ) from None
        message = f"{source.path} cannot be read as {format}: {cause}"
        raise DataError(redact(message, source.options)) from None

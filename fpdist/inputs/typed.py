"""Sources whose columns have types: Parquet, ORC, JSON, catalog tables and all the others."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DecimalType, LongType

from fpdist.errors import DataError, UsageError
from fpdist.inputs.json_lines import read_json
from fpdist.inputs.listing import Listing
from fpdist.inputs.options import Source
from fpdist.inputs.secrets import redact
from fpdist.inputs.spark_cells import column

_NANOSECONDS = re.compile(r"^  \w+ int64 (.+) \(TIMESTAMP\(NANOS,(true|false)\)\)", re.MULTILINE)
_EPOCHS = {"true": "TIMESTAMP '1970-01-01 00:00:00Z'", "false": "TIMESTAMP_NTZ '1970-01-01'"}


def read_typed(spark: SparkSession, source: Source, format: str) -> DataFrame:
    reader = spark.read.options(**source.options)
    with _explained(source, format):
        if format == "table":
            return reader.table(source.path)
        if format == "jdbc":
            option = "url" if source.path.startswith("jdbc:") else "dbtable"
            given = source.option(option) or (option == "dbtable" and source.option("query"))
            return reader.format(format).options(**({} if given else {option: source.path})).load()
        if format == "parquet":
            return _parquet(Listing(spark, source))
        if format == "json":
            return read_json(Listing(spark, source))
        if format in ("orc", "avro"):
            return Listing(spark, source).load(format)
        return reader.format(format).load(source.path)


def _parquet(listing: Listing) -> DataFrame:
    # Spark cannot open the nanosecond timestamps of pandas, except as numbers.
    listing.spark.conf.set("spark.sql.legacy.parquet.nanosAsLong", "true")
    frame = listing.load("parquet")
    longs = {field.name for field in frame.schema.fields if isinstance(field.dataType, LongType)}
    for name, in_utc in _NANOSECONDS.findall(listing.parquet_schema()) if longs else []:
        if name in longs:
            epoch = F.expr(_EPOCHS[in_utc])
            seconds = column(name).cast(DecimalType(19, 0)) / 10**9
            frame = frame.withColumn(name, epoch + F.make_dt_interval(secs=seconds))
    return frame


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
                f"Spark has no source for the `format` {format!r}. Built in are parquet, orc, "
                "json, csv, tsv, fimi, spmf, jdbc and table. For another, give spark-submit its "
                "package."
            ) from None
        message = f"{source.path} cannot be read as {format}: {cause}"
        raise DataError(redact(message, source.options)) from None

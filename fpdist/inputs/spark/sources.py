"""Sources that Spark reads with its own readers: Parquet, ORC, tables and all the others."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import unquote

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql.types import DecimalType, LongType, StructField, StructType

from fpdist.engine.spark.compat import spark_schema
from fpdist.errors import DataError, FpdistError, UsageError
from fpdist.inputs.columnar import ColumnarTable
from fpdist.inputs.files import Listing, LocalListing
from fpdist.inputs.formats import COLUMNAR
from fpdist.inputs.options import Source
from fpdist.inputs.secrets import redact
from fpdist.inputs.spark.columns import column
from fpdist.inputs.spark.files import SparkListing
from fpdist.inputs.spark.table import FrameTable
from fpdist.inputs.table import Table

_EPOCHS = {True: "TIMESTAMP '1970-01-01 00:00:00Z'", False: "TIMESTAMP_NTZ '1970-01-01'"}
_NANOS_AS_LONG = "spark.sql.legacy.parquet.nanosAsLong"
_FOOTER = 1 << 24


def open_typed(spark: SparkSession, source: Source, format: str, listing: Listing | None) -> Table:
    details = {"format": format}
    with _explained(source, format):
        if not (isinstance(listing, SparkListing) and format in (*COLUMNAR, "avro")):
            frame = _load(spark, source, format)
            return FrameTable(frame, details, list(map(unquote, frame.inputFiles())))
        frame = _parquet(listing) if format == "parquet" else _load_files(listing, format)
    twin = _local_twin(listing, format, frame) if format in COLUMNAR else None
    height = twin.height if twin else frame.count if format in COLUMNAR else None
    return FrameTable(frame, details, listing.paths, twin, height)


def _load(spark: SparkSession, source: Source, format: str) -> DataFrame:
    reader = spark.read.options(**source.options)
    if format == "table":
        return reader.table(source.path)
    if format == "jdbc":
        option = "url" if source.path.startswith("jdbc:") else "dbtable"
        given = source.option(option) or (option == "dbtable" and source.option("query"))
        return reader.format(format).options(**({} if given else {option: source.path})).load()
    return reader.format(format).load(source.path)


def _load_files(listing: SparkListing, format: str) -> DataFrame:
    """With our types for the folders' columns, since Spark's own would turn 007 into 7."""
    frame = listing.load(format)
    ours = {f.name: f.dataType for f in spark_schema(pa.schema(listing.folders.items()))}
    if all(field.dataType == ours.get(field.name, field.dataType) for field in frame.schema):
        return frame
    fields = [StructField(f.name, ours.get(f.name, f.dataType)) for f in frame.schema]
    return listing.load(format, schema=StructType(fields))


def _parquet(listing: SparkListing) -> DataFrame:
    """Spark cannot open the nanosecond timestamps of pandas, except as numbers."""
    from pyarrow import parquet

    try:
        if listing.spark.conf.get(_NANOS_AS_LONG, "false") != "true":
            return _load_files(listing, "parquet")
    except (PySparkException, Py4JJavaError) as error:
        if "NANOS" not in str(error):
            raise
        listing.spark.conf.set(_NANOS_AS_LONG, "true")
    frame = _load_files(listing, "parquet")
    longs = {field.name for field in frame.schema if isinstance(field.dataType, LongType)}
    footer = pa.BufferReader(listing.end(listing.paths[0], _FOOTER) if longs else b"")
    for field in parquet.read_schema(footer) if longs else ():
        if field.name in longs and pa.types.is_timestamp(field.type):
            epoch = F.expr(_EPOCHS[field.type.tz is not None])
            seconds = F.floor(column(field.name).cast(DecimalType(19, 0)) / 1000) / 10**6
            frame = frame.withColumn(field.name, epoch + F.make_dt_interval(secs=seconds))
    return frame


def _local_twin(listing: SparkListing, format: str, frame: DataFrame) -> Table | None:
    """The same files as this process reads them, if it can."""
    with suppress(FpdistError, OSError):
        local = LocalListing(listing.source)
        if [re.sub("^file:/+", "/", file) for file in listing.paths] == local.paths:
            twin = ColumnarTable(local, format)
            return twin if twin.names == frame.columns else None
    return None


@contextmanager
def _explained(source: Source, format: str) -> Iterator[None]:
    """Shorten Spark's errors on opening a source to their cause."""
    try:
        yield
    except (PySparkException, Py4JJavaError) as error:
        java = getattr(error, "java_exception", None)
        while java is not None and java.getCause() is not None:
            java = java.getCause()
        text = str(error if java is None else java.getMessage()).strip()
        cause = re.split(r" SQLSTATE|\n", text)[0].replace("`", "")
        if re.search("DATA_SOURCE_NOT_FOUND|Failed to find (the )?data source", str(error)):
            raise UsageError(
                f"Spark has no source for the `format` {format!r}. Built in are parquet, orc, "
                "json, csv, tsv, excel, fimi, spmf, jdbc and table. For another, give "
                "spark-submit its package."
            ) from None
        message = f"{source.path} cannot be read as {format}: {cause}"
        raise DataError(redact(message, source.options)) from None

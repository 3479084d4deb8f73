"""Sources that Spark opens with its own readers: tables, databases and all other formats."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast
from urllib.parse import unquote

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession

from fpdist.errors import DataError, UsageError
from fpdist.inputs.formats import COLUMNAR, LISTED
from fpdist.inputs.recipe import Recipe
from fpdist.inputs.secrets import redact
from fpdist.inputs.sources import globs, lakehouse
from fpdist.inputs.sources.listing import Listing
from fpdist.inputs.sources.spark.columnar import SparkColumnarTable
from fpdist.inputs.sources.spark.frame import FrameTable
from fpdist.inputs.sources.spark.storage import SparkStorage, place_of
from fpdist.inputs.sources.table import Table


def open_on_spark(
    spark: SparkSession, recipe: Recipe, format: str, listing: Listing | None
) -> Table:
    if listing and format in COLUMNAR:
        return SparkColumnarTable(listing, format)
    with _explained(recipe, format):
        frame = _load_files(listing, format) if listing else _load(spark, recipe, format)
        details = {"format": format, **(listing.details if listing else {})}
        return FrameTable(frame, details, list(map(unquote, frame.inputFiles())))


def committed(listing: Listing, recipe: Recipe) -> Listing:
    """The files of a streaming sink that its log names."""
    storage = cast(SparkStorage, listing.storage)
    root = globs.escaped(storage.uri(storage.resolve(recipe.path)))
    with _explained(recipe, lakehouse.SINK):
        logged = storage.spark.read.text(root).inputFiles()
    places = {place_of(unquote(file)) for file in logged}
    files = [file for file in listing.files if place_of(file.path) in places]
    if not files:
        raise DataError(f"The streaming sink {recipe.path} has not committed any rows yet.")
    return listing.only(files)


def _load(spark: SparkSession, recipe: Recipe, format: str) -> DataFrame:
    reader = spark.read.options(**recipe.options)
    if format == "table":
        return reader.table(recipe.path)
    if format == "jdbc":
        option = "url" if recipe.path.startswith("jdbc:") else "dbtable"
        given = recipe.option(option) or (option == "dbtable" and recipe.option("query"))
        return reader.format(format).options(**({} if given else {option: recipe.path})).load()
    return reader.format(format).load(recipe.path)


def _load_files(listing: Listing, format: str) -> DataFrame:
    base = listing.files[0].base if listing.partitions.values else None
    return cast(SparkStorage, listing.storage).load(format, listing.paths, base=base)


@contextmanager
def _explained(recipe: Recipe, format: str) -> Iterator[None]:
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
            raise _no_source(format) from None
        message = f"{recipe.path} cannot be read as {format}: {cause}"
        if format == lakehouse.ICEBERG:
            message += " Give the table's name in the catalog, and set `format` to table."
        raise DataError(redact(message, recipe.options)) from None


def _no_source(format: str) -> UsageError:
    message = (
        f"Spark has no source for the `format` {format!r}. Built in are {LISTED}, jdbc and "
        "table. For another, give spark-submit its package."
    )
    if format == lakehouse.DELTA:
        message += " Or read a local table without Spark: pip install 'fpdist[delta]'."
    return UsageError(message)

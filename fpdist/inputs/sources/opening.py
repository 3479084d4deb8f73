"""From a recipe's path to a table. A new format is added here and in `inputs.formats`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

from fpdist.errors import DataError, UsageError
from fpdist.inputs import formats
from fpdist.inputs.recipe import Recipe
from fpdist.inputs.secrets import redact
from fpdist.inputs.sources import lakehouse, listing
from fpdist.inputs.sources.listing import Listing, list_files
from fpdist.inputs.sources.storage import HADOOP_CODECS, Disk, Storage, codec, local_path
from fpdist.inputs.sources.table import Table
from fpdist.inputs.sources.text.opening import open_text

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# Options of Spark's readers that are honoured, or change nothing, in process.
_OUR_OPTIONS = {"sep", "delimiter", "quote", "escape", "multiline", "header", "inferschema"}
_OUR_OPTIONS |= {"encoding", "charset", *listing.OPTIONS}
_FILE_FORMATS = (*formats.OURS, "avro")


class NeedsSpark(UsageError):
    """Something that this process cannot read or compute alone."""

    def __init__(self, what: str, other_way: str = "") -> None:
        super().__init__(
            f"Spark is needed for {what}. Run the command fpdist on Spark, or give fpdist.FPGrowth "
            f"a DataFrame. {other_way}".strip()
        )
        self.what = what


@dataclass(frozen=True)
class Source:
    """What a path stands for."""

    format: str
    listing: Listing | None
    """The files, unless the format has a reader that chooses them itself."""
    spark: "SparkSession | None"


def locate(recipe: Recipe, spark: "SparkSession | None") -> Source:
    """Without a session, it raises NeedsSpark for what this process cannot read."""
    format = recipe.format or ("jdbc" if recipe.path.startswith("jdbc:") else None)
    if spark is None:
        _refuse_remote(recipe, format)
    if format is not None and format not in _FILE_FORMATS:
        return _readable(Source(format, None, spark))

    storage = _storage(recipe, spark)
    root = storage.resolve(recipe.path)
    kind = lakehouse.kind_of(storage, root)
    if kind not in (None, lakehouse.SINK) and format is None:
        return _readable(Source(str(kind), None, spark))
    files = list_files(storage, recipe)
    format = format or _format_of(files, recipe.path)
    if kind == lakehouse.SINK:
        if spark is None:
            raise NeedsSpark("the log of a streaming sink")
        from fpdist.inputs.sources.spark.readers import committed

        files = committed(files, recipe)
    return _readable(Source(format, files, spark))


def open_table(source: Source, recipe: Recipe, as_table: bool = False) -> Table:
    """With `as_table`, text has columns whatever the layout."""
    format, files = source.format, source.listing
    if recipe.sheet is not None and format != formats.EXCEL:
        raise UsageError("`sheet` is for a workbook, such as an .xlsx file.")
    if files and format in formats.DELIMITED:
        return open_text(files, recipe, format, as_table)
    if recipe.sep or (recipe.skip_rows and format != formats.JSON):
        raise UsageError(f"`sep` and `skip_rows` are for delimited text, not for {format}.")
    if recipe.header is False:
        raise UsageError(f"`header` is for delimited text. In {format}, columns have names.")
    if files and format == formats.JSON:
        from fpdist.inputs.sources.text.json_table import JsonTable

        return JsonTable(files, recipe)
    if source.spark is not None:
        from fpdist.inputs.sources.spark.readers import open_on_spark

        return open_on_spark(source.spark, recipe, format, files)
    if files:
        from fpdist.inputs.sources.columnar import ColumnarTable

        return ColumnarTable(files, format)
    from fpdist.inputs.sources.delta import LocalDeltaTable

    return LocalDeltaTable(Disk().resolve(recipe.path))


@contextmanager
def explained(recipe: Recipe) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(redact(f"The input cannot be read: {error}", recipe.options)) from None


def _format_of(files: Listing, given: str) -> str:
    """By their names, or else by the first bytes of one. `given` is the path that was listed."""
    unpacked = {file: file.rpartition(".")[0] if codec(file) else file for file in files.paths}
    examples = {formats.by_name(name): file for file, name in unpacked.items()}
    if len(examples) > 1:
        one, other, *_ = examples.values()
        raise UsageError(
            f"{given} holds files of several kinds, such as {one} and {other}. "
            "Choose among them with a glob, such as '*.csv', or give `format`."
        )
    ((format, file),) = examples.items()
    return (
        formats.by_start(files.storage.start(file, 1 << 10)) if format == formats.TEXT else format
    )


def _storage(recipe: Recipe, spark: "SparkSession | None") -> Storage:
    if spark is None:
        return Disk()
    from fpdist.inputs.sources.spark.storage import SparkStorage

    return SparkStorage(spark, recipe.options)


def _refuse_remote(recipe: Recipe, format: str | None) -> None:
    if format in ("table", "jdbc"):
        raise NeedsSpark("a catalog table" if format == "table" else "a database")
    if not all(map(local_path, filter(None, [recipe.path, recipe.item_names]))):
        raise NeedsSpark("a path on another file system")
    for name in sorted(recipe.options):
        if name.lower() not in _OUR_OPTIONS:
            raise NeedsSpark(f"the option {name} of a Spark source")


def _readable(source: Source) -> Source:
    """The source, if its engine can read it."""
    if source.spark is not None:
        return source
    if source.format == lakehouse.DELTA:
        if find_spec("deltalake") is None:
            raise NeedsSpark("a Delta table", "Or read it here: pip install 'fpdist[delta]'.")
    elif source.format not in formats.OURS:
        raise NeedsSpark(f"the format {source.format}")
    if source.listing and any(codec(file) in HADOOP_CODECS for file in source.listing.paths):
        raise NeedsSpark("a file in one of Hadoop's own compressions")
    return source

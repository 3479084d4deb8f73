"""The ways in: files and other sources, data in memory, and a Spark DataFrame."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from fpdist.columns import ITEMS
from fpdist.errors import DataError, FpdistError, UsageError
from fpdist.inputs import formats, names
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.columnar import ColumnarTable
from fpdist.inputs.condition import runs_on_arrow
from fpdist.inputs.files import HADOOP_CODECS, Listing, LocalListing, codec, local_path
from fpdist.inputs.layout import Parts
from fpdist.inputs.like import plan_like
from fpdist.inputs.options import Source
from fpdist.inputs.plan import Plan
from fpdist.inputs.secrets import redact, redact_options
from fpdist.inputs.table import Table
from fpdist.inputs.text.tables import open_text

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

Like = Mapping[str, Any] | None
"""The description of other baskets, to read these in the same way, as a model needs."""
NO_PATH = Source("")
# Options of Spark's readers that are honoured, or change nothing, in process.
_OUR_OPTIONS = {"sep", "delimiter", "quote", "escape", "multiline", "header", "inferschema"}
_OUR_OPTIONS |= {"encoding", "charset", "recursivefilelookup"}


def read_baskets(
    source: Source, parts: Parts, like: Like = None, spark: "SparkSession | None" = None
) -> Baskets:
    """Read a source on Spark or, without a session, in this process."""
    with _explained(source):
        return _baskets(partial(_open, source, spark=spark), source, parts, like, spark)


def from_memory(data: Any, parts: Parts, like: Like = None, source: Source = NO_PATH) -> Baskets:
    """Lists, arrays or a table of Arrow, pandas or Polars. A `source` adds options, not a path."""
    from fpdist.inputs.memory.frames import open_memory

    source.refuse_file_options()
    if like is not None and isinstance(data, Iterator) and not hasattr(data, "schema"):
        data = list(data)  # it may be opened in two layouts
    with _explained(source):
        return _baskets(partial(open_memory, data), source, parts, like, None)


def from_frame(
    frame: "DataFrame", parts: Parts, like: Like = None, source: Source = NO_PATH
) -> Baskets:
    """A Spark DataFrame. Under the layout baskets, if it is named, this runs no job."""
    from fpdist.inputs.spark.table import FrameTable

    source.refuse_file_options()
    return _baskets(lambda _: FrameTable(frame), source, parts, like, frame.sparkSession)


def read_table(source: Source, spark: "SparkSession | None" = None) -> pa.Table:
    """A small table under a header, whole. The cells of a text file are trimmed text."""
    source = replace(source, options={**source.options, "header": "true"})
    with _explained(source):
        return _open(source, None, spark).whole()


def needs_spark(source: Source) -> str | None:
    """What in the source only Spark can read, if anything. What is wrong is left for the reader."""
    if (reason := _not_local(source)) or not source.where:
        return reason
    with suppress(FpdistError, OSError):
        format = source.format or formats.format_of(LocalListing(source))
        typed = None if format in formats.DELIMITED else _open(source, None, None)
        if not runs_on_arrow(source, typed):
            return "a condition that only Spark can evaluate"
    return None


def check(source: Source, parts: Parts, like: Like = None) -> None:
    """Raise what the first rows of local files show to be wrong, without starting Spark."""
    if _not_local(source) is None:
        with _explained(source):
            plan_like(like, partial(_open, source, spark=None), source, parts).try_first_rows()
            _item_names(source, None)


def _not_local(source: Source) -> str | None:
    if source.format == "table":
        return "a catalog table"
    if source.format == "jdbc" or source.path.startswith("jdbc:"):
        return "a database"
    if not all(map(local_path, filter(None, [source.path, source.item_names]))):
        return "a path on another file system"
    if unknown := sorted(name for name in source.options if name.lower() not in _OUR_OPTIONS):
        return f"the option {unknown[0]} of a Spark source"
    format = source.format
    try:
        listing = LocalListing(source)
        if any(codec(file) in HADOOP_CODECS for file in listing.paths):
            return "a file in one of Hadoop's own compressions"
        format = format or formats.format_of(listing)
    except (FpdistError, OSError):
        if "{" in source.path:
            return "a glob with braces"
    return None if format is None or format in formats.OURS else f"the format {format}"


def _open(source: Source, parts: Parts | None, spark: "SparkSession | None") -> Table:
    """Without `parts`, text is a table under a header."""
    format = source.format or ("jdbc" if source.path.startswith("jdbc:") else None)
    listing: Listing | None = None
    if spark is None:
        if reason := _not_local(source):
            raise UsageError(
                f"Only Spark can read {reason}. Run the command fpdist mine on Spark, or give "
                "fpdist.FPGrowth a DataFrame."
            )
        listing = LocalListing(source)
    elif format is None or format in (*formats.OURS, "avro"):
        from fpdist.inputs.spark.files import SparkListing

        listing = SparkListing(spark, source)
    format = format or formats.format_of(listing) if listing else format
    assert format is not None
    if source.sheet is not None and format != formats.EXCEL:
        raise UsageError("`sheet` is for a workbook, such as an .xlsx file.")
    if listing and format in formats.DELIMITED:
        return open_text(listing, format, parts)
    if source.sep or (source.skip_rows and format != formats.JSON):
        raise UsageError(f"`sep` and `skip_rows` are for delimited text, not for {format}.")
    if listing and format == formats.JSON:
        from fpdist.inputs.text.json_lines import JsonTable

        return JsonTable(listing)
    if spark is None:
        assert listing is not None
        return ColumnarTable(listing, format)
    from fpdist.inputs.spark.sources import open_typed

    return open_typed(spark, source, format, listing)


def _baskets(
    open_table: Callable[[Parts], Table],
    source: Source,
    parts: Parts,
    like: Like,
    spark: "SparkSession | None",
) -> Baskets:
    plan = plan_like(like, open_table, source, parts)
    table, roles, schema = plan.table, plan.roles, plan.schema()
    pairs = table.item_names() if source.item_names is None else _item_names(source, spark)
    if pairs is not None:
        pairs = names.for_items(pairs, schema.field(ITEMS).type.value_type, plan.cleaning)
    return Baskets(
        plan.batches(),
        schema,
        roles.segments,
        roles.weight,
        roles.key if parts.keep_key else (),
        pairs,
        _describe(plan),
        tuple(table.files),
        plan.values.name if plan.values else None,
    )


def _item_names(source: Source, spark: "SparkSession | None") -> pa.Table | None:
    if source.item_names is None:
        return None
    table = _open(Source(source.item_names, encoding=source.encoding), None, spark)
    return names.pairs_in(table.whole(), source.item_names, may_lack_header=table.is_text)


def _describe(plan: Plan) -> dict[str, Any]:
    source, layout = plan.source, plan.layout
    found = {**asdict(source), **asdict(layout), **plan.details, "layout": layout.kind}
    found |= {"options": redact_options(source.options), "cleaning": plan.cleaning.record()}
    if layout.basket_cols:
        found |= {"basket_cols": plan.roles.key, "item_col": plan.roles.items[0]}
    elif layout.items_col is not None:
        found["items_col"] = plan.roles.items[0]
    found["bins"] = {n: list(b) if isinstance(b, tuple) else b for n, b in layout.bins.items()}
    for name in ("path", "where", "item_names"):
        found[name] = found[name] and redact(found[name], source.options)
    is_kept = ("cleaning", "ignore_case", "index_col").__contains__
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in found.items()
        if value or (is_kept(name) and value is not None)
    }


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(redact(f"The input cannot be read: {error}", source.options)) from None

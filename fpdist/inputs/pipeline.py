"""The ways in: a path, data in memory, and a Spark DataFrame. Each ends as `Baskets`."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from fpdist.columns import ITEMS
from fpdist.errors import FpdistError, UsageError
from fpdist.inputs import cells, inheritance, item_names
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.hints import with_every_hint
from fpdist.inputs.inheritance import Record
from fpdist.inputs.item_info_options import for_item_table
from fpdist.inputs.plan import Plan
from fpdist.inputs.pruning import pruned
from fpdist.inputs.recipe import Recipe, Scope
from fpdist.inputs.rows import Rows
from fpdist.inputs.sources.opening import NeedsSpark, Source, explained, locate, open_table
from fpdist.inputs.sources.table import Table

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession


def read_baskets(
    recipe: Recipe,
    like: Record | None = None,
    spark: "SparkSession | None" = None,
    keep_key: bool = False,
) -> Baskets:
    """The baskets at a path, read on Spark or, without a session, in this process.

    New baskets are read `like` the mined ones. With `keep_key`, they keep what identifies them.
    """
    with explained(recipe):
        recipe, source = _located(recipe, like, spark)
        plan = _plan(lambda way: open_table(source, way), recipe, like, source.format, keep_key)
        return _baskets(plan, spark)


def from_memory(
    data: Any, recipe: Recipe, like: Record | None = None, keep_key: bool = False
) -> Baskets:
    """Lists, arrays, or a table of Arrow, pandas or Polars."""
    from fpdist.inputs.sources.lists import listed
    from fpdist.inputs.sources.memory import open_memory

    recipe.refuse_file_options()
    if hasattr(data, "read_all"):  # like a generator, a stream could be opened only once
        data = data.read_all()
    data = listed(data) if isinstance(data, Iterator) else data
    with explained(recipe):
        return _baskets(
            _plan(lambda way: open_memory(data, way), recipe, like, None, keep_key), None
        )


def from_frame(
    frame: "DataFrame", recipe: Recipe, like: Record | None = None, keep_key: bool = False
) -> Baskets:
    """A Spark DataFrame. Under the layout baskets, if it is named, this runs no job."""
    from fpdist.inputs.sources.spark.frame import FrameTable

    recipe.refuse_file_options()
    plan = _plan(lambda _: FrameTable(frame), recipe, like, None, keep_key)
    return _baskets(plan, frame.sparkSession)


def read_any(
    data: Any, recipe: Recipe, like: Record | None = None, keep_key: bool = False
) -> Baskets:
    """The baskets at a local path, or in memory."""
    if isinstance(data, str | os.PathLike):
        return read_baskets(replace(recipe, path=os.fspath(data)), like, None, keep_key)
    return from_memory(data, recipe, like, keep_key)


def open_rows(recipe: Recipe, spark: "SparkSession | None" = None) -> Rows:
    """The rows at a path, whatever they hold. Text is a table, by default under a header."""
    with explained(recipe):
        return Rows(
            open_table(pruned(locate(recipe, spark), recipe), recipe, as_table=True), recipe
        )


def read_table(recipe: Recipe, spark: "SparkSession | None" = None) -> pa.Table:
    """All of the item table. The cells of a text file are clean text."""
    try:
        return _all_of(open_rows(recipe, spark))
    except FpdistError as error:
        if re.search(r"`\w+`", error.message):
            # Without backticks, each interface leaves the keys as they have to be typed.
            plain = re.sub(r"`([a-z_]+)`", r"\1", error.message)
            error.message = f"In `item_info`: {plain} Its options go in `item_info_options`."
        raise


def read_item_table(
    item_info: Any, options: Mapping[str, Any] | None = None, spark: "SparkSession | None" = None
) -> pa.Table | None:
    """From a path or a table in memory, with reading options of its own."""
    if isinstance(item_info, str | os.PathLike):
        return read_table(for_item_table(os.fspath(item_info), options), spark)
    if item_info is None and options:
        raise UsageError("`item_info_options` are for the item table. Give that in `item_info`.")
    try:
        table = None if item_info is None else pa.table(item_info)
    except (TypeError, ValueError, pa.ArrowException) as error:
        raise UsageError(f"`item_info` must be a path or a table: {error}") from None
    if not options:
        return table
    from fpdist.inputs.sources.memory import open_memory

    recipe = for_item_table("", options)
    recipe.refuse_file_options()
    return _all_of(Rows(open_memory(table, recipe), recipe))


def check(recipe: Recipe, like: Record | None = None) -> None:
    """Raise what the first rows of local files show to be wrong, without starting Spark."""
    with suppress(NeedsSpark), explained(recipe):
        recipe, source = _located(recipe, like, None)
        _plan(lambda way: open_table(source, way), recipe, like, source.format, keep_key=False)
        named_items(recipe, None)


def _located(
    recipe: Recipe, like: Record | None, spark: "SparkSession | None"
) -> tuple[Recipe, Source]:
    """List the files that may have rows to keep, and tell their format."""
    if like is None:
        recipe.check_layout()
    recipe = inheritance.with_same_source(recipe, like)
    return recipe, pruned(locate(recipe, spark), recipe)


def _plan(
    open_as: Callable[[Recipe], Table],
    recipe: Recipe,
    like: Record | None,
    format: str | None,
    keep_key: bool,
) -> Plan:
    """Open the table, give its columns their parts, and check its first rows.

    Without `like`, the recipe is the one way to read it. With it, the first way that fits is taken.
    """

    def attempt(own: Recipe) -> Plan:
        errors = []
        for way in inheritance.inherited(own, like, format):
            try:
                table = open_as(way)
                plan = Plan(table, inheritance.fitted(way, own, like, table), keep_key)
                if like is not None:
                    plan.check_flags()
            except NeedsSpark:
                raise
            except FpdistError as error:
                errors.append(error)
            else:
                plan.check_first_rows()
                return plan
        # With no layout of the caller's, the input was most likely meant to be like the mined one.
        raise errors[-1 if own.given(Scope.LAYOUT) else 0]

    return with_every_hint(attempt, recipe)


def _baskets(plan: Plan, spark: "SparkSession | None") -> Baskets:
    roles, schema, batches = plan.roles, plan.schema(), plan.batches()
    has_own = plan.recipe.item_names is not None
    names = named_items(plan.recipe, spark) if has_own else plan.table.item_names()
    if names is not None:
        kind = schema.field(ITEMS).type.value_type
        names = item_names.for_items(names, kind, plan.maker.cleaning)
    return Baskets(
        batches,
        schema,
        segment_cols=roles.segments,
        weight_col=roles.weight,
        key_cols=roles.key if plan.maker.keep_key else (),
        names=names,
        description=plan.record(),
        files=tuple(plan.table.files),
        value_col=roles.value,
        customer_col=roles.customer,
        doubts_trailing_zeros=plan.doubts_trailing_zeros,
    )


def named_items(recipe: Recipe, spark: "SparkSession | None") -> pa.Table | None:
    """The columns item and name of the file in `item_names`, if there is one."""
    if recipe.item_names is None:
        return None
    rows = open_rows(Recipe(recipe.item_names, encoding=recipe.encoding), spark)
    return item_names.pairs_in(_all_of(rows), recipe.item_names, may_lack_header=rows.table.is_text)


def _all_of(rows: Rows) -> pa.Table:
    names = rows.table.names
    with explained(rows.recipe):
        blocks = rows.scan(names).collect()
    plain = [cells.table_of(list(map(cells.plain, b.columns)), b.column_names) for b in blocks]
    return pa.concat_tables(plain) if plain else rows.schema(names).empty_table()

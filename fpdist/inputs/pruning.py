"""Leaving out, before any is opened, the files whose folders fail the condition."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from fpdist.errors import FpdistError
from fpdist.inputs import formats
from fpdist.inputs.column_names import ColumnIndex
from fpdist.inputs.conversion import Converter
from fpdist.inputs.recipe import Recipe
from fpdist.inputs.sources.opening import Source


def pruned(source: Source, recipe: Recipe) -> Source:
    """The condition is still evaluated on the rows of the files that are left."""
    listing = source.listing
    # A line in another folder could give a basket its field, and `missing` can empty a folder's.
    is_as_stored = not (recipe.basket_fields or recipe.missing)
    if not (listing and listing.partitions.values and recipe.where and is_as_stored):
        return source
    from fpdist.inputs.sql.compiler import Compiler
    from fpdist.inputs.sql.terms import Context

    folders = pa.table(dict(listing.partitions.values))
    is_text = source.format in (*formats.DELIMITED, formats.JSON)
    context = Context(Converter.of(recipe, None), is_text, listing.storage.zone)
    compiler = Compiler(ColumnIndex(folders.column_names), lambda _: folders.schema, context)
    is_kept = np.ones(len(folders), bool)
    with suppress(FpdistError):  # the rows will show it, unless another part leaves them out
        for part in compiler.parts_about_its_columns(recipe.where):
            is_kept &= np.asarray(part(folders).fill_null(False))
    files = [file for file in listing.files if is_kept[listing.partitions.places[file.path]]]
    return replace(source, listing=listing.only(files or listing.files[:1]))

"""What an input says about the engine to read it on."""

from contextlib import suppress

from fpdist.errors import FpdistError
from fpdist.inputs import formats
from fpdist.inputs.plan import Plan
from fpdist.inputs.pruning import pruned
from fpdist.inputs.recipe import LONG, Recipe
from fpdist.inputs.sources.opening import NeedsSpark, locate, open_table

# The memory that a run in process takes, with room to spare: for each byte of its files,
_GROWTH_OF_LINES, _GROWTH_OF_BASKETS, _GROWTH_OF_COLUMNS = 3, 10, 30
# and at least for each row, however well the rows are compressed.
_BYTES_PER_ROW = 32


def needs_spark(recipe: Recipe) -> str | None:
    """What only Spark can read or compute, if anything. What is wrong is left for the reader."""
    try:
        source = locate(recipe, None)
        if recipe.where or not all(name.isidentifier() for name in recipe.named_columns):
            table = open_table(pruned(source, recipe), recipe)
            Plan(table, recipe, keep_key=False).rows.refuse_what_needs_spark()
    except NeedsSpark as error:
        return error.what
    except (FpdistError, OSError):
        pass
    return None


def memory_for(recipe: Recipe) -> float:
    """About how many bytes it takes to mine a local input in this process."""
    with suppress(FpdistError, OSError):  # the reader says what is wrong
        source = pruned(locate(recipe, None), recipe)
        size = source.listing.size() if source.listing else 0
        if source.format == formats.EXCEL:
            return size * _GROWTH_OF_COLUMNS
        if source.format in (*formats.DELIMITED, formats.JSON):
            return size * (_GROWTH_OF_LINES if recipe.kind == LONG else _GROWTH_OF_BASKETS)
        return max(size * _GROWTH_OF_COLUMNS, open_table(source, recipe).height() * _BYTES_PER_ROW)
    return 0

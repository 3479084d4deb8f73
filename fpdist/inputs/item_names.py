"""The names that label items in the summary and the exports."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from fpdist.columns import ITEM
from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.cells import NUMBER
from fpdist.inputs.cleaning import Cleaning
from fpdist.inputs.column_names import fold, list_columns

NAME = "name"


def pairs_in(table: pa.Table, path: str, may_lack_header: bool) -> pa.Table:
    """The columns item and name of a table or, if it has only two columns, those."""
    folded = list(map(fold, table.column_names))
    if ITEM in folded and NAME in folded:
        return table.select([folded.index(ITEM), folded.index(NAME)])
    if len(folded) != 2:
        raise UsageError(
            f"`item_names` {path} must have two columns, or the columns item and name. "
            f"{list_columns(table.column_names)}"
        )
    if not (may_lack_header and all(map(cells.is_texts, table.schema.types))):
        return table
    # The first line may be a header or a pair. As a pair, a header only names an unknown item.
    first = pa.table([[name] for name in table.column_names], schema=table.schema)
    return pa.concat_tables([first, table])


def for_items(pairs: pa.Table, kind: pa.DataType, cleaning: Cleaning) -> pa.Table:
    """Pairs of item and name, with the item as the baskets have it, and one name for each."""
    items = cleaning(_as_type(cells.plain(pairs[0]), kind))
    typed = pa.table({ITEM: items, NAME: cells.plain(pairs[1]).cast(pa.string())}).drop_null()
    known = typed.filter(pc.not_equal(typed[NAME], ""))
    least = known.group_by(ITEM, use_threads=False).aggregate([(NAME, "min")])
    return pa.table({ITEM: least[ITEM], NAME: least[f"{NAME}_min"]})


def _as_type(items: pa.Array, kind: pa.DataType) -> pa.Array:
    """Null for a value that the type cannot hold."""
    if cells.is_texts(items.type) and cells.is_number(kind):
        items = pc.if_else(pc.match_substring_regex(items, NUMBER), items, cells.NO_TEXT)
    with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return items.cast(kind)
    if len(items) < 2:
        return pa.nulls(len(items), kind)
    half = len(items) // 2
    return pa.concat_arrays([_as_type(items[:half], kind), _as_type(items[half:], kind)])

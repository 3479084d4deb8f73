"""Data in memory, in any layout, as an Arrow table with a row per basket."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.values import is_text, lower_case, whole
from fpdist.errors import DataError
from fpdist.inputs import layout as layouts
from fpdist.inputs.frames import Frame, Rows, Values, as_frame, is_list
from fpdist.inputs.layout import ITEMS, ROWS_WITHOUT_KEY, Layout, Roles
from fpdist.inputs.lists import plain_array


def to_table(
    data: Any, layout: Layout, *, segment_cols: Sequence[str] = (), weight_col: str | None = None
) -> pa.Table:
    """The column `items`, then the segment and weight columns under the names given here.

    If a long table has rows with a null key, a last row counts them in ROWS_WITHOUT_KEY.
    """
    asked = [*layouts.as_names(segment_cols), *layouts.as_names(weight_col)]
    named = [*asked, *layout.basket_cols, *layouts.as_names(layout.index_col)]
    frame = as_frame(data, layout, named)
    roles = layout.roles(frame.names, frame.arrays, segment_cols, weight_col)
    beside = {name: _plain(frame.column(name)) for name in roles.carried(keep_key=False)}
    counted = {}
    if roles.layout == layouts.LONG:
        items, beside, without_key = _from_long(frame, roles, beside)
        if without_key:
            counted[ROWS_WITHOUT_KEY] = np.append(np.zeros(len(items), np.int64), without_key)
            items, beside = _and_null(items), {n: _and_null(v) for n, v in beside.items()}
    elif roles.layout == layouts.ONE_HOT:
        items = _from_one_hot(frame, roles)
    else:
        items = _from_lists(frame.column(roles.items[0]), roles.items[0])
    if layout.ignore_case:
        items = _with_items(items, lower_case(pc.list_flatten(items)))
    beside = {name: beside[layouts.find_column(frame.names, name, "")] for name in asked}
    return pa.table({ITEMS: items, **beside, **counted})


def _from_lists(lists: Values, name: str) -> Values:
    kind = lists.type
    if not is_list(kind) or pa.types.is_nested(kind.value_type):
        raise layouts.not_baskets(name, kind)
    wanted = _plain_type(kind.value_type)
    if (pa.types.is_list(kind) or pa.types.is_large_list(kind)) and wanted == kind.value_type:
        return lists
    return _with_items(lists, _plain(pc.list_flatten(lists)))


def _from_long(
    frame: Frame, roles: Roles, beside: dict[str, Values]
) -> tuple[Values, dict[str, Values], int]:
    """The baskets, their segments and weights, and the number of rows without a key."""
    item = _plain(frame.column(roles.items[0]))
    if pa.types.is_nested(item.type):
        raise layouts.not_items(roles.items[0], item.type)
    columns = {name: _plain(frame.column(name)) for name in roles.key} | beside
    # Columns go by number here, so that no name of the user's can clash with an aggregate's.
    alias = {name: str(number) for number, name in enumerate(columns)}
    rows = pa.table({**{alias[n]: v for n, v in columns.items()}, "row": np.arange(frame.height)})
    for name in roles.key:
        no_key = pc.is_null(rows[alias[name]], nan_is_null=True)
        rows = rows.filter(pc.invert(no_key)) if pc.any(no_key).as_py() else rows
    grouping = [alias[name] for name in dict.fromkeys(roles.key + roles.segments)]
    weight = alias.get(roles.weight) if roles.weight is not None else None
    aggregates: list[Any] = [("row", "list")]
    if weight is not None:
        strict = pc.ScalarAggregateOptions(skip_nulls=False)
        aggregates += [(weight, "min", strict), (weight, "max", strict)]
    groups = rows.group_by(grouping, use_threads=False).aggregate(aggregates)

    found = {name: groups[alias[name]] for name in roles.segments}
    if roles.weight is not None:
        least, most = groups[f"{weight}_min"], groups[f"{weight}_max"]
        if (at := pc.index(pc.less(least, most), True).as_py()) >= 0:
            basket = ", ".join(str(groups[alias[name]][at]) for name in roles.key)
            raise DataError(layouts.TWO_WEIGHTS % (basket, least[at], most[at]))
        found[roles.weight] = least
    members = groups["row_list"]
    items = _with_items(members, item.take(pc.list_flatten(members)))
    return items, found, frame.height - rows.num_rows


def _from_one_hot(frame: Frame, roles: Roles) -> Values:
    wanted = set(roles.items)
    positions = [position for position, name in enumerate(frame.names) if name in wanted]
    holders = [_present_rows(frame, position) for position in positions]
    rows = np.concatenate(holders)
    items = np.repeat(np.arange(len(holders)), list(map(len, holders)))
    offsets = np.append(0, np.bincount(rows, minlength=frame.height).cumsum())
    names = plain_array([frame.labels[position] for position in positions], "columns' names")
    by_basket = names.take(items[np.argsort(rows, kind="stable")])
    return pa.LargeListArray.from_arrays(offsets, by_basket)


def _present_rows(frame: Frame, position: int) -> Rows:
    name = frame.labels[position]
    rows, cells = frame.stored(position) or (None, frame.read(position))
    cells = numbers = _plain(cells)
    if is_text(cells.type) or pa.types.is_null(cells.type):
        numbers = _words_as_numbers(cells.cast(pa.large_string()))
    elif not (pa.types.is_boolean(cells.type) or _is_number(cells.type)):
        raise layouts.not_one_hot(name, cells.type)
    if not pa.types.is_boolean(cells.type):
        numbers = numbers.cast(pa.float64(), safe=False)
        if (at := pc.index(pc.less(numbers, 0), True).as_py()) >= 0:
            raise DataError(layouts.NOT_ONE_HOT % (name, cells[at]))
        numbers = pc.greater(numbers, 0)  # not NaN, which is pandas's empty cell
    present = np.asarray(pc.indices_nonzero(numbers)).astype(np.int64)
    return present if rows is None else rows[present]


def _words_as_numbers(cells: Values) -> Values:
    """Text for 1 if a word means present, 0 if absent, and -1 if it means nothing."""
    words = pc.utf8_lower(pc.utf8_trim(cells, " "))
    is_number = pc.match_substring_regex(words, layouts.NUMBER)
    numbers = pc.if_else(is_number, words, "-1")
    for meaning, number in ((layouts.PRESENT, "1"), (layouts.ABSENT, "0")):
        numbers = pc.if_else(pc.is_in(words, pa.array(meaning, words.type)), number, numbers)
    return numbers


def _is_number(kind: pa.DataType) -> bool:
    return any(
        is_(kind) for is_ in (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    )


def _plain_type(kind: pa.DataType) -> pa.DataType:
    """The type without the encodings that Arrow's functions do not all take."""
    if pa.types.is_dictionary(kind):
        return _plain_type(kind.value_type)
    return {"string_view": pa.large_string(), "binary_view": pa.large_binary()}.get(str(kind), kind)


def _plain(values: Values) -> Values:
    kind = _plain_type(values.type)
    if pa.types.is_dictionary(values.type):
        values = values.cast(pa.dictionary(values.type.index_type, kind))
    return values.cast(kind)


def _with_items(lists: Values, items: Values) -> pa.Array:
    """Lists of the same lengths, and null where these are, filled with other items."""
    lengths = np.asarray(pc.list_value_length(lists).fill_null(0))
    offsets = pa.array(np.append(0, lengths.cumsum(dtype=np.int64)))
    mask = whole(pc.is_null(lists)) if lists.null_count else None
    return pa.LargeListArray.from_arrays(offsets, whole(items), mask=mask)


def _and_null(values: Values) -> pa.ChunkedArray:
    return pa.chunked_array([whole(values), pa.nulls(1, values.type)])

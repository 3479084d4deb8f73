"""How a table holds baskets: which column plays which part."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from fpdist.columns import ITEMS
from fpdist.errors import UsageError
from fpdist.inputs.column_names import as_names, fold, index_columns, list_columns
from fpdist.inputs.recipe import ATTRIBUTES, BASKETS, LAYOUT_ADVICE, LONG, ONE_HOT
from fpdist.inputs.rows import Rows

PADDED = "padded"
"""The baskets layout, where a table has an item or a gap in each cell."""


@dataclass(frozen=True)
class Roles:
    """The columns by their part: spelled as in the table, or the text of a formula."""

    layout: str
    items: tuple[str, ...]
    """The column of lists, the item column, or the columns that each hold or stand for one."""
    key: tuple[str, ...]
    """What tells one basket from another in an output."""
    ids: tuple[str, ...]
    """The part of the key that was named as a basket's id."""
    segments: tuple[str, ...]
    weight: str | None
    value: str | None
    customer: str | None

    @property
    def beside(self) -> list[str]:
        """The columns that say something about a basket, other than its items."""
        single = filter(None, [self.weight, self.value, self.customer])
        return [*self.ids, *self.segments, *single]


def assign_roles(rows: Rows) -> Roles:
    recipe, table = rows.recipe, rows.table

    def several(names: Sequence[str] | str | None, option: str) -> tuple[str, ...]:
        is_amount = option in ("weight_col", "value_col")
        return tuple(
            dict.fromkeys(rows.column(name, option, is_amount) for name in as_names(names))
        )

    def one(name: str | None, option: str) -> str | None:
        return next(iter(several(name, option)), None)

    ids = several(recipe.basket_cols, "basket_col") if recipe.kind == LONG else _index(rows)
    roles = Roles(
        recipe.kind,
        items=(),
        key=ids,
        ids=ids,
        segments=several(recipe.segment_cols, "segment_cols"),
        weight=one(recipe.weight_col, "weight_col"),
        value=one(recipe.value_col, "value_col"),
        customer=one(recipe.customer_col, "customer_col"),
    )
    aside = rows.sources_of([*roles.beside, *several(recipe.ignore_cols, "ignore_col")])
    others = tuple(name for name in table.names if name not in aside)
    has_index = recipe.index_col not in (None, "")

    if table.list_column is not None:
        return replace(roles, layout=BASKETS, items=(table.list_column,))
    if recipe.kind in (ONE_HOT, ATTRIBUTES) or _is_padded(rows, others):
        items = _known_attributes(rows) or several(recipe.columns, "column") or others
        if not items:
            raise UsageError(f"No column is left for the items. {list_columns(table.names)}")
        roles = replace(
            roles, layout=PADDED if recipe.kind == BASKETS else recipe.kind, items=items
        )
        return (
            _keyed_by_the_rest(roles, rows)
            if recipe.kind == ATTRIBUTES and not has_index
            else roles
        )

    if recipe.kind == LONG:
        item = rows.column(str(recipe.item_col), "item_col")
    else:
        item = one(recipe.items_col, "items_col") or _column_of_lists(rows)
    if item in (*roles.beside, *rows.basket_fields):
        raise UsageError(f"The column {item!r} holds the items, so it can play no other part.")
    roles = replace(roles, items=(item,))
    return _keyed_by_the_rest(roles, rows) if recipe.kind == BASKETS and not has_index else roles


def _keyed_by_the_rest(roles: Roles, rows: Rows) -> Roles:
    """Where no id was named, an output keeps all the columns that hold no items."""
    items = rows.sources_of(roles.items)
    return replace(roles, key=tuple(name for name in rows.table.names if name not in items))


def _index(rows: Rows) -> tuple[str, ...]:
    """The id columns: the one that was named, and those that have no name of their own."""
    table, wanted = rows.table, str(rows.recipe.index_col)
    found = index_columns(table.names)
    if rows.recipe.index_col not in (None, ""):
        is_named = wanted in table.aliases or (
            isinstance(rows.recipe.index_col, str) and wanted in table.names
        )
        if wanted.isdecimal() and not is_named and int(wanted) < len(table.names):
            found.append(table.names[int(wanted)])
        else:
            found.append(rows.column(wanted, "index_col"))
    return tuple(dict.fromkeys(found))


def _is_padded(rows: Rows, columns: Sequence[str]) -> bool:
    """Whether each cell is an item, as said or as names such as 0, 1 or Item1, Item2 show."""
    recipe = rows.recipe
    if recipe.kind != BASKETS or recipe.items_col is not None:
        return False
    if rows.table.arrays or ITEMS in map(fold, columns):
        return False
    stems = {name.rstrip("0123456789") for name in columns}
    is_numbered = len(stems) == 1 and stems.isdisjoint(columns)
    return is_numbered or recipe.layout == BASKETS


def _column_of_lists(rows: Rows) -> str:
    names, arrays = rows.table.names, rows.table.arrays
    usual = [name for name in names if fold(name) == ITEMS]
    for candidates in ([name for name in usual if name in arrays], arrays, usual):
        if len(candidates) == 1:
            return candidates[0]
    raise UsageError(
        f"It is not clear where the baskets are. {list_columns(names)} "
        f"For a column that holds whole baskets, give `items_col`. {LAYOUT_ADVICE} "
        "If a row is a basket with an item in each cell, set `layout` to baskets."
    )


def _known_attributes(rows: Rows) -> tuple[str, ...]:
    """New rows may lack some of the mined attributes, such as the outcome to be predicted."""
    mined = rows.recipe.attributes
    if mined is None or rows.recipe.kind != ATTRIBUTES:
        return ()
    found = []
    for name in mined:
        with suppress(UsageError):
            found.append(rows.column(name, "column"))
    if not found:
        raise no_attributes(mined, rows.table.names)
    return tuple(found)


def no_attributes(mined: Iterable[str], columns: Sequence[str]) -> UsageError:
    names = ", ".join(map(repr, mined))
    return UsageError(f"The input has none of the attributes {names}. {list_columns(columns)}")

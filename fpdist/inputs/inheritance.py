"""The stored recipe, and how new baskets are read as the mined ones were."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, fields, replace
from pathlib import PurePath
from typing import Any

from fpdist.columns import VALUE
from fpdist.errors import UsageError
from fpdist.inputs import formats
from fpdist.inputs.cleaning import Cleaning
from fpdist.inputs.column_names import ColumnIndex
from fpdist.inputs.recipe import ATTRIBUTES, BASKETS, ONE_HOT, Recipe, Scope
from fpdist.inputs.secrets import HIDDEN, redact, redact_options
from fpdist.inputs.sources.table import Table

Record = Mapping[str, Any]
"""A recipe as run.json has it, under `input`, beside what was found out in reading."""

DETECTED = "detected"
"""The key that lists the options which the record shows, but which nobody gave."""
_DETECTABLE = ("layout", "format", "sep", "encoding")
_DIALECT_OPTIONS = ("sep", "delimiter", "quote", "escape", "multiline", "encoding", "charset")


def as_record(recipe: Recipe, found: Mapping[str, Any]) -> dict[str, Any]:
    """The recipe with what was `found` in reading, such as the separator. It holds no secrets."""
    given = asdict(recipe)
    found = {"layout": recipe.kind, **found}
    record: dict[str, Any] = (
        given
        | found
        | {DETECTED: [name for name in found if name in _DETECTABLE and not given[name]]}
    )
    record["options"] = redact_options(recipe.options)
    record["bins"] = {name: _as_json(bins) for name, bins in recipe.bins.items()}
    for name in ("path", "where", "item_names"):
        record[name] = record[name] and redact(record[name], recipe.options)
    even_if_empty = ("cleaning", "ignore_case", "index_col", "header")
    return {
        name: _as_json(value)
        for name, value in record.items()
        if value or (name in even_if_empty and value is not None)
    }


def with_same_source(recipe: Recipe, like: Record | None) -> Recipe:
    """Add the format that had to be named in mining, if this path is as hard to tell."""
    if like is None or not recipe.path:
        return recipe
    mined = _as_given(like)
    if recipe.path == mined.path:
        options = {key: value for key, value in mined.options.items() if HIDDEN not in value}
        return replace(
            recipe, format=recipe.format or mined.format, options=options | recipe.options
        )
    ending = PurePath(recipe.path).suffix
    if ending and ending == PurePath(mined.path).suffix and mined.format in formats.OURS:
        return replace(recipe, format=recipe.format or mined.format)
    return recipe


def inherited(recipe: Recipe, like: Record | None, format: str | None) -> Iterator[Recipe]:
    """The ways to read new baskets in this format, from the nearest to the mined recipe on.

    The reader takes the first whose columns the input has. The caller's own options always hold.
    """
    if like is None:
        yield recipe
        return
    mined, own = _as_given(like), recipe.given(*Scope)
    is_same_kind = formats.family(format) == formats.family(like.get("format"))
    saved = mined.given(Scope.FILE) if is_same_kind else {}
    if is_same_kind:
        dialect = {k: v for k, v in mined.options.items() if k.lower() in _DIALECT_OPTIONS}
        own["options"] = dialect | recipe.options
    always = mined.given(Scope.CELLS)
    always |= {"cleaning": mined.cleaning, "attributes": mined.attributes}
    if "encoding" in saved:  # whatever the layout
        always["encoding"] = saved["encoding"]

    layout = mined.given(Scope.LAYOUT)
    if mined.kind == ATTRIBUTES:  # their cuts are settled, and new rows may lack some
        layout = {"layout": ATTRIBUTES, **layout, "columns": (), "bins": {}}
    # A position means nothing in an input of another kind, whose columns may stand elsewhere.
    has_positions = any(name.isdecimal() for name in mined.named_columns)
    if recipe.layout in (None, mined.kind) and (is_same_kind or not has_positions):
        ways = [saved | layout, layout] if saved and layout else [saved | layout]
        for options in ways:
            with suppress(UsageError):  # the caller's options belong to another layout
                candidate = replace(recipe, **(always | options | own))
                candidate.check_layout()
                yield candidate
    if recipe.given(Scope.LAYOUT) and saved:
        yield replace(recipe, **(always | saved | own))
    yield replace(recipe, **(always | own))


def fitted(way: Recipe, own: Recipe, like: Record | None, table: Table) -> Recipe:
    """An inherited way to read this table, without what it has no use for. `own` was given."""
    if like is None:
        return way
    is_vectors = table.is_vectors(table.names)
    if way.kind == ONE_HOT and own.layout is None and is_vectors and not like.get("vectors"):
        raise UsageError("These are lists of items, and not one-hot.")
    index = ColumnIndex([*table.names, *table.aliases])

    def is_there(name: str | int) -> bool:
        return bool(index.matches(str(name))) or not str(name).replace(" ", "_").isidentifier()

    changes: dict[str, Any] = {"columns": (), "bins": {}} if way.attributes else {}
    if not own.ignore_cols:
        changes["ignore_cols"] = tuple(filter(is_there, way.ignore_cols))
    if own.index_col is None and way.index_col is not None and not is_there(way.index_col):
        changes["index_col"] = None
    if not own.basket_fields:
        changes["basket_fields"] = tuple(filter(is_there, way.basket_fields))
    if not own.fill_down:
        changes["fill_down"] = tuple(filter(is_there, way.fill_down)) if table.has_order else ()
    if way.value_col == VALUE and not is_there(VALUE):  # baskets_from_long computed that column
        changes["value_col"] = like.get("value_col", VALUE)
    if way.kind == ATTRIBUTES:  # `columns` or `bins` may have implied it
        changes["layout"] = ATTRIBUTES
    return replace(way, **changes)


def _as_given(record: Record) -> Recipe:
    """The recipe of a record, without what was only detected. That is detected anew."""
    detected = record.get(DETECTED)
    if detected is None:  # the record is of a release that did not tell
        detected = ["format", "sep", *(["layout"] if record.get("layout") == BASKETS else [])]
    names = [each.name for each in fields(Recipe) if each.name not in detected]
    values = {name: record[name] for name in names if record.get(name) is not None}
    values["cleaning"] = Cleaning.of(record).in_order
    return Recipe(**values)


def _as_json(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value

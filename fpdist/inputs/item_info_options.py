"""The recipe by which the item table is read."""

from collections.abc import Mapping
from typing import Any

from fpdist.errors import UsageError
from fpdist.inputs.recipe import OPTIONS, Recipe, Scope


def for_item_table(path: str, options: Mapping[str, Any] | None) -> Recipe:
    """From `item_info_options`, whose values may be text, as on a command line.

    A key that is no reading option of ours is an option of the Spark source.
    """
    if not isinstance(options, Mapping | None):
        raise UsageError("`item_info_options` must be a dict, such as {'sheet': 'Products'}.")
    declared = {each.name: each.metadata for each in OPTIONS}
    own: dict[str, Any] = {"options": {}}
    for key, value in (options or {}).items():
        name = key.replace("-", "_")
        if name not in declared:
            own["options"][key] = value
        elif declared[name]["scope"] is Scope.LAYOUT and name != "fill_down":
            raise UsageError(f"`item_info_options` has {key}, which is only for baskets.")
        else:
            own[name] = _typed(value, declared[name]["kind"])
    return Recipe.of(path, **own)


def _typed(value: Any, kind: type) -> Any:
    if kind is int and str(value).isdecimal():
        return int(value)
    return {"true": True, "false": False}.get(str(value).lower(), value) if kind is bool else value

"""A refusal that names all the options that an input needs, and not the first alone."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from fpdist.errors import FpdistError
from fpdist.inputs.recipe import Recipe

T = TypeVar("T")
E = TypeVar("E", bound=FpdistError)

_MOST_HINTS = 8


def mended_by(error: E, **options: Any) -> E:
    """Note on an error the reading options with which the input would get past it."""
    vars(error)["mended_by"] = options
    return error


def with_every_hint(attempt: Callable[[Recipe], T], recipe: Recipe) -> T:
    """The attempt's outcome. If it is refused, the error also tells what would be refused next."""
    try:
        return attempt(recipe)
    except FpdistError as error:
        refusals = [error]
    while len(refusals) < _MOST_HINTS and (options := vars(refusals[-1]).get("mended_by")):
        recipe = _with(recipe, options)
        try:
            attempt(recipe)
            break
        except FpdistError as error:
            if error.message == refusals[-1].message:
                break
            refusals.append(error)
    first = refusals[0]
    first.message = "\nAlso: ".join(error.message for error in refusals)
    raise first


def _with(recipe: Recipe, options: dict[str, Any]) -> Recipe:
    """An option that can be repeated keeps the values that it had."""
    added = {
        name: getattr(recipe, name) + value if isinstance(value, tuple) else value
        for name, value in options.items()
    }
    return replace(recipe, **added)

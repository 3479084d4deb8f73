"""The keywords of the mining functions, gathered from their declarations for `help` to show."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import MISSING, Field, fields
from typing import Any, TypeVar

from fpdist.errors import spell
from fpdist.inputs.recipe import OPTIONS
from fpdist.settings import Settings

F = TypeVar("F", bound=Callable[..., Any])
_USUAL_NAMES = {"basket_cols": "basket_col"}


def with_keywords(function: F, declared: Iterable[Field[Any]] = ()) -> F:
    """Show each declared parameter in place of a function's **parameters. By default, `mine`'s."""
    signature = inspect.signature(function)
    keywords = list(_keywords(declared or (*fields(Settings), *OPTIONS)))
    own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    function.__signature__ = signature.replace(parameters=own + [p for p, _ in keywords])  # type: ignore[attr-defined]
    lines = (
        textwrap.fill(f"    {p.name}: {spell(help, str)}", 92, subsequent_indent=" " * 8)
        for p, help in keywords
    )
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", *lines])
    return function


def _keywords(declared: Iterable[Field[Any]]) -> Iterator[tuple[inspect.Parameter, str]]:
    for field in declared:
        name = _USUAL_NAMES.get(field.name, field.name)
        default = None if field.default is MISSING else field.default
        # A list may be any iterable or one value, which the field's own type does not say.
        kind = Any if isinstance(default, tuple) or field.default is MISSING else field.type
        keyword = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        yield keyword.replace(annotation=kind), field.metadata["help"]

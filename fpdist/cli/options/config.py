"""--config: a TOML file that gives the defaults of a command's options."""

import difflib
import sys
from typing import Any

import click

from fpdist.errors import UsageError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def _load(context: click.Context, _: click.Parameter, path: str | None) -> None:
    if path is None:
        return
    try:
        with open(path, encoding="utf-8-sig") as file:
            content = tomllib.loads(file.read())
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {path} as TOML: {error}.") from None

    parameters = {
        spelling.lstrip("-").replace("_", "-"): parameter
        for parameter in context.command.params
        for spelling in (*parameter.opts, *parameter.secondary_opts)
        if parameter.expose_value and len(spelling) > 2
    }
    context.default_map = {}
    for key, value in content.items():
        spelling = key.replace("_", "-")
        if spelling not in parameters:
            near = difflib.get_close_matches(spelling, parameters, n=1)
            hint = f"Did you mean {near[0]}?" if near else "The keys are the options' names."
            raise UsageError(f"{path} has the unknown key {key!r}. {hint}")
        parameter = parameters[spelling]
        if isinstance(parameter, click.Option) and parameter.is_flag:
            if not isinstance(value, bool):
                raise UsageError(f"In {path}, {key} must be true or false.")
            default = value != (f"--{spelling}" in parameter.secondary_opts)
        elif parameter.multiple:
            default = _as_typed(value)
        elif isinstance(value, list | dict):
            raise UsageError(f"In {path}, {key} must be a single value.")
        else:
            (default,) = _as_typed(value)
        context.default_map[str(parameter.name)] = default


def _as_typed(value: Any) -> Any:
    """The words of a command line, so that both are checked alike: 2.5 is not cut to 2."""
    if isinstance(value, dict):
        return [f"{key}{word}" for key, inner in value.items() for word in _assigned(inner)]
    values = value if isinstance(value, list) else [value]
    return [str(each).lower() if isinstance(each, bool) else str(each) for each in values]


def _assigned(value: Any) -> list[str]:
    # TOML reads a bare spark.driver.memory as nested tables.
    return [("." if isinstance(value, dict) else "=") + word for word in _as_typed(value)]


CONFIG = click.Option(
    ["--config"],
    metavar="FILE",
    is_eager=True,
    expose_value=False,
    callback=_load,
    help="A TOML file of options. Those on the command line override it.",
)

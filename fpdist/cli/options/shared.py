"""The options that the commands share, derived from the dataclasses that declare them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import Field
from typing import Any

import click

from fpdist.cli.options.config import CONFIG
from fpdist.cli.options.request import AUTO, CATALOG, ENGINES
from fpdist.errors import UsageError, spell
from fpdist.inputs.recipe import OPTIONS
from fpdist.settings import Parameter, Settings
from fpdist.settings.declare import Declared
from fpdist.store.ownership import EXPORT_FORMATS

# A repeatable option takes one value each time.
_PLURAL = re.compile(r"(.*_col|.*_field|.*option|level|column)s")


def flag(name: str) -> str:
    return "--" + (name[:-1] if _PLURAL.fullmatch(name) else name).replace("_", "-")


class Sectioned(click.Command):
    """A command whose help lists its options under headings.

    Those named in `usual` are taken out of their sections, and come first.
    """

    def __init__(
        self, *, sections: Mapping[str, list[click.Option]], usual: Sequence[str] = (), **rest: Any
    ) -> None:
        super().__init__(**rest)
        by_name = {option.name: option for options in sections.values() for option in options}
        self.params += by_name.values()
        self.sections = {"Most runs need only these": [by_name[name] for name in usual]}
        self.sections |= {heading: without(some, *usual) for heading, some in sections.items()}

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, options in self.sections.items():
            if records := list(filter(None, (each.get_help_record(context) for each in options))):
                with formatter.section(heading):
                    formatter.write_dl(records)


def option(name: str, help: str, kind: Any = str, **traits: Any) -> click.Option:
    spelling, help = flag(name), spell(help, flag)
    if kind is bool:  # the negative form overrides a --config file
        return click.Option([f"{spelling}/--no-{spelling[2:]}", name], help=help, **traits)
    if traits.get("multiple"):
        help += " Repeatable."
    return click.Option([spelling, name], type=kind, help=help, **traits)


def _pairs(name: str, help: str) -> click.Option:
    def parse(context: click.Context, _: click.Parameter, words: Iterable[str]) -> dict[str, str]:
        if not all("=" in word for word in words):  # not shown, since it may be a password
            raise UsageError(f"`{name}` must have the form key=value.")
        pairs = dict(word.split("=", 1) for word in words)
        context.meta.setdefault("secrets", {}).update(pairs)
        return pairs

    return option(name, help, multiple=True, metavar="KEY=VALUE", callback=parse)


def _of_parameter(parameter: Parameter) -> click.Option:
    kind = str if parameter.kind is object else parameter.kind
    if parameter.name == "measures":
        return option("measures", f"{parameter.help} Commas separate them.", multiple=True)
    return option(
        parameter.name,
        parameter.help.partition(" In Python ")[0],
        kind,
        default=parameter.default,
        show_default=bool(parameter.default),
        multiple=parameter.many,
    )


def _of_field(field: Field[Any]) -> click.Option:
    help, kind = field.metadata["help"], field.metadata["kind"]
    if kind is dict:
        return _pairs(field.name, help)
    return option(field.name, help, kind, default=field.default, multiple=field.default == ())


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
    context.meta[str(parameter.name)] = value
    return value


def without(options: Iterable[click.Option], *names: str) -> list[click.Option]:
    return [each for each in options if each.name not in names]


def output(required: bool = True) -> list[click.Option]:
    return [
        click.Option(
            ["--output", "-o"], required=required, metavar="DIR", help="The folder to write."
        ),
        option("overwrite", "Replace an earlier result, once the new one is whole.", bool),
        option(
            "export",
            "Also put files of this kind in DIR.",
            click.Choice(EXPORT_FORMATS),
            multiple=True,
        ),
        option(
            "export_table",
            "Also write catalog tables whose names start with this, such as shop.basket.",
            metavar="PREFIX",
        ),
    ]


def top(help: str) -> click.Option:
    return option("top", help, click.IntRange(min=1), default=5, show_default=True, metavar="K")


def of_parameters(group: type[Declared]) -> list[click.Option]:
    """An option for each parameter that the class declares."""
    return [_of_parameter(parameter) for parameter in group.parameters().values()]


MINING = of_parameters(Settings)
_READING = list(map(_of_field, OPTIONS))
_MIN_BASKETS = option(
    "min_baskets",
    "With fewer baskets than this, fail and leave the earlier result.",
    click.IntRange(min=0),
    default=1,
    show_default=True,
    metavar="INTEGER",
)
INPUT = [
    *_READING,
    option(
        "item_info",
        f"The item table, with a row per item: a file, or {CATALOG}NAME in the catalog.",
        metavar="FILE",
    ),
    _pairs("item_info_options", "A reading option for the item table, such as sheet=Products."),
    _MIN_BASKETS,
]
# A result's letter case, attributes and item table apply to new baskets too.
NEW_INPUT = without(INPUT, "ignore_case", "columns", "bins", "item_info", "item_info_options")
FILL = option("fill", "Top up the recommendations with best sellers.", bool)
REPORT = option("report", "Also write an HTML page about the result.", metavar="FILE")
RUN = [
    CONFIG,
    option(
        "engine",
        "local runs in this process, with no Java. auto does so for local files that fit in "
        "memory, unless something needs Spark.",
        click.Choice(ENGINES),
        default=AUTO,
        show_default=True,
    ),
    _pairs("spark_conf", "A setting of the Spark session, such as spark.driver.memory=8g."),
    option("verbose", "Show Spark's log and stack traces.", bool, callback=_remember),
]

"""The options that the commands share, derived from the dataclasses that declare them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, Field, dataclass, fields
from typing import Any, TypeVar

import click

from fpdist.cli.config import CONFIG
from fpdist.errors import UsageError, spell
from fpdist.inputs.layout import Layout
from fpdist.inputs.options import Source
from fpdist.settings import PARAMETERS, Parameter, Settings

T = TypeVar("T", bound="Layout | Source | Request")

EXPORTS = ("csv", "jsonl")
AUTO, LOCAL, SPARK = ENGINES = ("auto", "local", "spark")
# A repeatable option takes one value each time.
_PLURAL = re.compile(r"(.*_col|.*_field|option|level|column)s")
_PATHS = ("path", "item_names", "item_info")
_TABLE_NAME = re.compile(r"((\w+|`[^`]+`)\.)*\w+")


def flag(name: str) -> str:
    return "--" + (name[:-1] if _PLURAL.fullmatch(name) else name).replace("_", "-")


class Sectioned(click.Command):
    """A command whose help lists its options under headings."""

    def __init__(self, *, sections: Mapping[str, list[click.Option]], **rest: Any) -> None:
        super().__init__(**rest)
        self.sections = sections
        self.params += [option for options in sections.values() for option in options]

    def format_options(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, options in self.sections.items():
            records = [option.get_help_record(context) for option in options]
            with formatter.section(heading):
                formatter.write_dl(list(filter(None, records)))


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
    help = field.metadata["help"]
    if field.default is MISSING:
        return _pairs(field.name, help)
    kind = type(field.default) if isinstance(field.default, int) else str
    return option(field.name, help, kind, default=field.default, multiple=field.default == ())


def _remember(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
    context.meta[str(parameter.name)] = value
    return value


MINING = [_of_parameter(parameter) for parameter in PARAMETERS.values()]
INPUT = [_of_field(field) for field in (*fields(Layout), *fields(Source)) if field.name != "path"]
OUTPUT = [
    click.Option(["--output", "-o"], required=True, metavar="DIR", help="The folder to write."),
    option("overwrite", "Replace an earlier result, once the new one is whole.", bool),
    option("export", "Also put files of this kind in DIR.", click.Choice(EXPORTS), multiple=True),
    option(
        "export_table",
        "Also write catalog tables whose names start with this, such as shop.basket.",
        metavar="PREFIX",
    ),
    option(
        "min_baskets",
        "With fewer baskets than this, fail and leave the earlier result.",
        click.IntRange(min=0),
        default=1,
        show_default=True,
        metavar="INTEGER",
    ),
]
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


@dataclass(frozen=True)
class Request:
    """The values of the options INPUT, OUTPUT and RUN, as far as a command has them."""

    record: str
    """The file that makes the output a folder of this command. No other kind is replaced."""
    sources: tuple[Source, ...]
    layout: Layout
    engine: str
    spark_conf: dict[str, str]
    verbose: bool
    result: str = ""
    """The saved result that the command reads."""
    output: str = ""
    overwrite: bool = False
    export: tuple[str, ...] = ()
    export_table: str | None = None
    report: str | None = None
    min_baskets: int = 1

    @classmethod
    def of(cls, record: str, values: Mapping[str, Any], *inputs: Mapping[str, Any]) -> "Request":
        """Each of `inputs` has the values that are its own: at least a path."""
        paths = [("input", own["path"]) for own in inputs]
        for name, path in [*paths, *((name, values.get(name)) for name in ("result", "output"))]:
            if path is not None and not path.strip():  # as from a shell variable that is not set
                raise UsageError(f"The {name} is an empty name.")
        given = {name: value for name, value in values.items() if value is not None}
        sources = tuple(_build(Source, {**given, **own}) for own in inputs)
        parts = {"record": record, "sources": sources, "layout": _build(Layout, given)}
        return _build(cls, given | parts)

    def __post_init__(self) -> None:
        if self.report is not None and not self.report.lower().endswith((".html", ".htm")):
            raise UsageError(
                f"`report` is {self.report}, but must be a file whose name ends in .html."
            )
        if self.export_table is not None and not _TABLE_NAME.fullmatch(self.export_table):
            raise UsageError(
                f"`export_table` gives {self.export_table}, which is not a table's name."
            )
        if self.has_exports and not self.output:
            raise UsageError("The exports come on top of a folder. Give `output` too.")

    @property
    def source(self) -> Source:
        return self.sources[0] if self.sources else Source(self.result)

    @property
    def input_paths(self) -> list[str]:
        named = (getattr(source, name, None) for source in self.sources for name in _PATHS)
        return list(filter(None, [self.result, *named]))

    @property
    def has_exports(self) -> bool:
        return bool(self.export or self.export_table)


def _build(kind: type[T], values: Mapping[str, Any]) -> T:
    return kind(**{f.name: values[f.name] for f in fields(kind) if f.name in values})


def build_settings(values: Mapping[str, Any]) -> Settings:
    given = {name: values[name] for name in PARAMETERS}
    given["measures"] = [name.strip() for word in values["measures"] for name in word.split(",")]
    return Settings(**given)

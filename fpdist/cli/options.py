"""The options that the commands share, derived from the dataclasses that declare them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, Field, dataclass, fields
from typing import Any, TypeVar

import click

from fpdist.cli.config import CONFIG
from fpdist.errors import UsageError, spell
from fpdist.inputs.layout import Layout, Parts
from fpdist.inputs.options import Source
from fpdist.settings import PARAMETERS, Parameter, Settings

T = TypeVar("T", bound="Layout | Source | Request")

EXPORTS = ("csv", "jsonl")
AUTO, LOCAL, SPARK = ENGINES = ("auto", "local", "spark")
# A repeatable option takes one value each time.
_PLURAL = re.compile(r"(.*_col|.*_field|option|level|column)s")
_TABLE = "table:"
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


def without(options: Iterable[click.Option], *names: str) -> list[click.Option]:
    return [each for each in options if each.name not in names]


def output(required: bool = True) -> list[click.Option]:
    return [
        click.Option(
            ["--output", "-o"], required=required, metavar="DIR", help="The folder to write."
        ),
        option("overwrite", "Replace an earlier result, once the new one is whole.", bool),
        option(
            "export", "Also put files of this kind in DIR.", click.Choice(EXPORTS), multiple=True
        ),
        option(
            "export_table",
            "Also write catalog tables whose names start with this, such as shop.basket.",
            metavar="PREFIX",
        ),
    ]


def top(help: str) -> click.Option:
    return option("top", help, click.IntRange(min=1), default=5, show_default=True, metavar="K")


MINING = [_of_parameter(parameter) for parameter in PARAMETERS.values()]
_READING = [_of_field(f) for f in (*fields(Layout), *fields(Source)) if f.name != "path"]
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
        f"The item table, with a row per item: a file, or {_TABLE}NAME for one in the catalog.",
        metavar="FILE",
    ),
    _MIN_BASKETS,
]
# A result's letter case, attributes and item table apply to new baskets too.
NEW_INPUT = without(INPUT, "ignore_case", "columns", "bins", "item_info")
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


@dataclass(frozen=True)
class Request:
    """The options that say what to read and write, and where to run."""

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
    item_info: str | None = None
    weight_col: str | None = None
    value_col: str | None = None
    """Like `weight_col`, it replaces the result's. An empty one means none."""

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

    def parts(self, settings: Settings, keep_key: bool = False) -> Parts:
        """The layout, with the columns that these settings need."""
        own = {"weight_col": self.weight_col, "value_col": self.value_col}
        chosen = {n: getattr(settings, n) if own[n] is None else own[n] or None for n in own}
        return Parts(self.layout, settings.segment_cols, keep_key=keep_key, **chosen)

    @property
    def source(self) -> Source:
        return self.sources[0] if self.sources else Source(self.result)

    @property
    def input_paths(self) -> list[str]:
        sources = self.all_sources
        files = (s.path for s in sources if s.format != "table" and not s.path.startswith("jdbc:"))
        return list(filter(None, [self.result, *files, *(s.item_names for s in sources)]))

    @property
    def item_table(self) -> Source | None:
        if self.item_info and self.item_info.startswith(_TABLE):
            return Source(self.item_info.removeprefix(_TABLE), format="table")
        return Source(self.item_info, encoding=self.source.encoding) if self.item_info else None

    @property
    def all_sources(self) -> list[Source]:
        return list(filter(None, [*self.sources, self.item_table]))

    @property
    def uses_catalog(self) -> bool:
        return bool(self.export_table) or any(s.format == "table" for s in self.all_sources)

    @property
    def has_exports(self) -> bool:
        return bool(self.export or self.export_table)


def _build(kind: type[T], values: Mapping[str, Any]) -> T:
    return kind(**{f.name: values[f.name] for f in fields(kind) if f.name in values})


def build_settings(values: Mapping[str, Any]) -> Settings:
    given: dict[str, Any] = {name: values.get(name) for name in PARAMETERS}
    given["measures"] = [
        name.strip() for word in given["measures"] or () for name in word.split(",")
    ]
    settings = Settings(**given)
    if not (settings.min_support or settings.min_count or settings.top_k):
        raise UsageError(
            "Say how frequent an itemset must be: give `min_support` (a share of the baskets, such "
            "as 0.01), `min_count` (a number of baskets) or `top_k` (a number of itemsets)."
        )
    return settings

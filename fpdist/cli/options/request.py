"""A command's options as checked values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar

from fpdist.errors import UsageError
from fpdist.inputs.layout import Layout, Parts
from fpdist.inputs.options import Source
from fpdist.settings import PARAMETERS, Settings
from fpdist.store.kinds import Kind

T = TypeVar("T", bound="Layout | Source | Request")

AUTO, LOCAL, SPARK = ENGINES = ("auto", "local", "spark")
CATALOG = "table:"  # before the name of an item table in the catalog
_TABLE_NAME = re.compile(r"((\w+|`[^`]+`)\.)*\w+")


@dataclass(frozen=True)
class Request:
    """The options that say what to read and write, and where to run."""

    kind: Kind | None
    """Of the folder that the command writes, if it writes one. No other kind is replaced."""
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
    def of(
        cls, kind: Kind | None, values: Mapping[str, Any], *inputs: Mapping[str, Any]
    ) -> "Request":
        """Each of `inputs` has the values that are its own: at least a path."""
        paths = [("input", own["path"]) for own in inputs]
        for name, path in [*paths, *((name, values.get(name)) for name in ("result", "output"))]:
            if path is not None and not path.strip():  # as from a shell variable that is not set
                raise UsageError(f"The {name} is an empty name.")
        given = {name: value for name, value in values.items() if value is not None}
        sources = tuple(_build(Source, {**given, **own}) for own in inputs)
        parts = {"kind": kind, "sources": sources, "layout": _build(Layout, given)}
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
        if self.item_info and self.item_info.startswith(CATALOG):
            return Source(self.item_info.removeprefix(CATALOG), format="table")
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

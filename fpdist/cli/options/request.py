"""A command's options as checked values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from fpdist.errors import UsageError
from fpdist.inputs.item_info_options import for_item_table
from fpdist.inputs.recipe import Recipe, split_keywords
from fpdist.settings import PARAMETERS, Settings
from fpdist.store.kinds import Kind

AUTO, LOCAL, SPARK = ENGINES = ("auto", "local", "spark")
CATALOG = "table:"  # before the name of an item table in the catalog
_TABLE_NAME = re.compile(r"((\w+|`[^`]+`)\.)*\w+")


@dataclass(frozen=True)
class Request:
    """The options that say what to read and write, and where to run."""

    kind: Kind | None
    """Of the folder that the command writes, if it writes one. No other kind is replaced."""
    sources: tuple[Recipe, ...]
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
    item_info_options: dict[str, str] = field(default_factory=dict)
    weight_col: str | None = None
    value_col: str | None = None
    customer_col: str | None = None
    """Each of these three replaces the result's. An empty one means none."""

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
        sources = (Recipe.of(own["path"], **split_keywords({**given, **own})[0]) for own in inputs)
        given |= {"kind": kind, "sources": tuple(sources)}
        return cls(**{each.name: given[each.name] for each in fields(cls) if each.name in given})

    def __post_init__(self) -> None:
        if self.report is not None and not self.report.lower().endswith((".html", ".htm")):
            raise UsageError(
                f"`report` is {self.report}, but must be a file whose name ends in .html."
            )
        if self.export_table is not None and not _TABLE_NAME.fullmatch(self.export_table):
            raise UsageError(
                f"`export_table` gives {self.export_table}, which is not a table's name."
            )
        if self.item_info_options and not self.item_info:
            raise UsageError("`item_info_options` are for the item table. Give `item_info` too.")
        if self.has_exports and not self.output:
            raise UsageError("The exports come on top of a folder. Give `output` too.")

    def recipes(self, settings: Settings) -> list[Recipe]:
        """That of each input, with the columns that these settings need."""
        columns: dict[str, Any] = {"segment_cols": settings.segment_cols}
        for name in ("weight_col", "value_col", "customer_col"):
            own = getattr(self, name)
            columns[name] = getattr(settings, name) if own is None else own or None
        return [replace(source, **columns) for source in self.sources]

    @property
    def source(self) -> Recipe:
        return self.sources[0] if self.sources else Recipe(self.result)

    @property
    def input_paths(self) -> list[str]:
        sources = self.all_sources
        files = (s.path for s in sources if s.format != "table" and not s.path.startswith("jdbc:"))
        return list(filter(None, [self.result, *files, *(s.item_names for s in sources)]))

    @property
    def item_table(self) -> Recipe | None:
        """By default it has the encoding of the baskets."""
        if not self.item_info:
            return None
        if self.item_info.startswith(CATALOG):
            options = {"format": "table", **self.item_info_options}
            return for_item_table(self.item_info.removeprefix(CATALOG), options)
        return for_item_table(
            self.item_info, {"encoding": self.source.encoding, **self.item_info_options}
        )

    @property
    def all_sources(self) -> list[Recipe]:
        return list(filter(None, [*self.sources, self.item_table]))

    @property
    def uses_catalog(self) -> bool:
        return bool(self.export_table) or any(s.format == "table" for s in self.all_sources)

    @property
    def has_exports(self) -> bool:
        return bool(self.export or self.export_table)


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

"""What `fpdist.mine`, `fpdist.load` and `fpdist.compare` return."""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from fpdist.answers import Answers
from fpdist.columns import ANTECEDENT, CONSEQUENT
from fpdist.engine.files import LocalFiles
from fpdist.engine.folder import Folder
from fpdist.errors import UsageError, warn
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.cleaning import Cleaning
from fpdist.inputs.pipeline import read_any
from fpdist.inputs.recipe import Recipe, split_keywords
from fpdist.model.memory import itemsets_table, rules_table
from fpdist.model.model import Model
from fpdist.model.options import RULE_OPTIONS, evidence_columns
from fpdist.model.questions.recommend import Scoring
from fpdist.model.saving import write_model
from fpdist.present.notebook import display
from fpdist.present.notebook.frames import to_frame
from fpdist.present.notebook.progress import progress
from fpdist.present.pages import Path, local, report_on
from fpdist.present.report import DEFAULT_RULES
from fpdist.rules.serve import Recommender
from fpdist.store.findings import Findings, LargeTable, no_rows
from fpdist.store.publish import publishing
from fpdist.store.write import write_findings

if TYPE_CHECKING:
    import pandas

    from fpdist.present.report.page import Page


class Result(Answers[pa.Table]):
    """Itemsets and rules as Arrow tables, each built when it is first asked for."""

    def __init__(self, model: Model) -> None:
        self._mined = model

    @property
    def min_count(self) -> int | None:
        """The count that an itemset had to reach. For a segmented result, see `segments`."""
        return self.manifest.min_count

    @cached_property
    def itemsets(self) -> pa.Table:
        """Segment columns, items, freq and support."""
        with progress("listing itemsets"):
            return itemsets_table(self._model)

    @cached_property
    def rules(self) -> pa.Table:
        """Segment columns, antecedent, consequent, confidence, lift, support and the measures."""
        settings = self._model.settings
        columns = [*settings.segment_cols, ANTECEDENT, CONSEQUENT, *settings.measure_columns]
        return self._rules_with_evidence.select(columns)

    @cached_property
    def advice(self) -> str | None:
        """If there are no rules or very few: why, and thresholds that give more."""
        return self._advice()

    def to_pandas(self, table: str | pa.Table = "rules") -> "pandas.DataFrame":
        """The "rules", the "itemsets", or a table from `evaluate`, `related` or `recommend_all`.

        Itemsets are tuples in ascending order. If items have names, columns of those follow.
        Rules also have freq, and adjusted_lift and customers where those were computed.
        """
        if not isinstance(table, pa.Table):
            _check_table(table, ["rules", "itemsets"])
            table = self._rules_with_evidence if table == "rules" else self.itemsets
            if not table.num_rows and self.advice:
                warn(self.advice)
        return to_frame(table, self.names)

    def with_rules(self, **options: Any) -> "Result":
        """The same itemsets under other rule options, such as `min_confidence`."""
        for name in options.keys() - RULE_OPTIONS:
            allowed = ", ".join(RULE_OPTIONS)
            raise UsageError(f"{name!r} cannot change without mining again. These can: {allowed}.")
        values = asdict(self._model.settings) | options
        return Result(self._model.with_rule_options(values))

    def recommend(
        self, basket: Iterable[Any] | None, k: int = 10, *, segment: Any = ..., fill: bool = False
    ) -> list[dict[str, Any]]:
        """At most k items for a basket, best first: item, confidence, lift and antecedent.

        A segmented result needs the `segment`: a value, or one for each segment column. With
        `fill`, best sellers top them up, and the key best_seller marks those.
        """
        return self._recommender.recommend(basket, k, segment, fill)

    def recommend_all(
        self, baskets: Any, k: int = 10, *, fill: bool = False, flat: bool = False, **reading: Any
    ) -> pa.Table:
        """A row for each basket: its key, its items, and its recommendations as in `recommend`.

        With `flat`, a row for each recommendation, with its rank.
        """
        with progress("recommending"):
            read = self._new_baskets(baskets, reading | {"keep_key": True})
            scoring = Scoring.of(self._model, read, k, fill, flat)
            rows = scoring.flat if flat else scoring.nested
            batches = read.batches.flat_map(rows).collect()
            return pa.Table.from_batches([*rows(no_rows(read.schema)), *batches])

    def evaluate(self, baskets: Any, **reading: Any) -> pa.Table:
        """A row for each rule, with its counts and measures on other baskets."""
        return self._evaluate(baskets, reading)

    def hit_rate(
        self, baskets: Any, k: int = 5, *, fill: bool = False, **reading: Any
    ) -> dict[str, Any]:
        """How often a hidden item is among the k recommendations for the rest of its basket."""
        return self._hit_rate(baskets, k, fill, reading)

    def report(
        self,
        path: Path | None = None,
        *,
        rules: int = DEFAULT_RULES,
        evaluate_on: Any = None,
        **reading: Any,
    ) -> "Page":
        """The report, which shows itself in a notebook. With a path, it is written there too.

        It holds at most this many `rules`. With other baskets to `evaluate_on`, it has their
        figures beside the mined ones.
        """
        return self._report(path, rules, evaluate_on, reading)

    def save(self, path: Path, *, overwrite: bool = False, rules: bool = True) -> None:
        """Write a result folder, which `fpdist.load`, Spark and the command open."""
        with (
            progress("write"),
            publishing(LocalFiles(), local(path), overwrite=overwrite) as staged,
        ):
            write_model(self._model, Folder(staged), rules=rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self._model.picklable(),)

    def __repr__(self) -> str:
        return self._display.text()

    def _repr_html_(self) -> str:
        return self._display.html()

    @cached_property
    def _display(self) -> display.Display:
        return self._shown()

    @cached_property
    def _rules_with_evidence(self) -> pa.Table:
        with progress("making rules"):
            schema = self._model.schema(evidence_columns(self._model.settings))
            return rules_table(self._model, schema)

    @cached_property
    def _recommender(self) -> Recommender:
        model = self._model
        clean = Cleaning.of(model.manifest.input).listed
        with progress("indexing rules"):
            return Recommender(model.scorer, model.settings.segment_cols, clean)

    # What `Answers` leaves to an interface

    @property
    def _model(self) -> Model:
        return self._mined

    @staticmethod
    def _spelling(option: str) -> str:
        return option

    def _working(self, doing: str) -> AbstractContextManager[Any]:
        return progress(doing)

    def _read(self, data: Any, reading: Mapping[str, Any], columns: Mapping[str, Any]) -> Baskets:
        options, others = split_keywords(reading)
        keep_key = others.pop("keep_key", False)
        for name in others:
            raise UsageError(f"There is no reading option {name!r}.")
        return read_any(data, Recipe.of(**options, **columns), self.manifest.input, keep_key)

    def _large(self, table: LargeTable) -> pa.Table:
        return table.collect()

    def _small(self, table: pa.Table) -> pa.Table:
        return table


class Tables:
    """A result of any other kind. Each of its tables is an attribute, as an Arrow table."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings
        self._collected: dict[str, pa.Table] = {}

    @property
    def names(self) -> pa.Table | None:
        """The items' names, if they have any."""
        return self._findings.names

    @property
    def manifest(self) -> dict[str, Any]:
        """The figures and options that are saved with the tables."""
        return self._findings.record

    def to_pandas(self, table: str | pa.Table | None = None) -> "pandas.DataFrame":
        """A table, by default the last, with tuples of items, and their names."""
        if not isinstance(table, pa.Table):
            table = self._table([*self._findings.tables][-1] if table is None else table)
        return to_frame(table, self.names)

    def report(self, path: Path | None = None, *, rules: int = DEFAULT_RULES) -> "Page":
        """The report, which shows itself in a notebook. With a path, it is written there too."""
        with progress("making the report"):
            return report_on(lambda: self._findings, path, rules)

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        """Write the folder that the command writes, for `fpdist.load` and `fpdist report`."""
        kind = self._findings.kind
        with publishing(LocalFiles(), local(path), overwrite=overwrite, kind=kind) as staged:
            write_findings(self._findings, Folder(staged))

    def __getattr__(self, name: str) -> pa.Table:
        if name.startswith("_") or name not in self._findings.tables:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return self._table(name)

    def __reduce__(self) -> tuple[Any, ...]:
        tables = self._findings.tables.items()
        computed = {name: replace(t, batches=t.batches.persist()) for name, t in tables}
        return type(self), (replace(self._findings, tables=computed),)

    def __repr__(self) -> str:
        return self._display().text()

    def _repr_html_(self) -> str:
        return self._display().html()

    def _display(self) -> display.Display:
        return display.of_tables(self._findings)

    def _table(self, name: str) -> pa.Table:
        _check_table(name, list(self._findings.tables))
        if name not in self._collected:
            self._collected[name] = self._findings.tables[name].collect()
        return self._collected[name]


class Comparison(Tables):
    """What differs between two sets of baskets, as Arrow tables."""

    @property
    def itemsets(self) -> pa.Table:
        """Those whose support differs: counts on each side, extra_baskets and p_value."""
        return self._table("itemsets")

    @property
    def rules(self) -> pa.Table:
        """Those whose confidence differs: measures on each side, extra_baskets and p_value."""
        return self._table("rules")

    def _display(self) -> display.Display:
        return display.of_comparison(self._findings)


def _check_table(table: object, names: list[str]) -> None:
    if not isinstance(table, str) or table not in names:
        raise UsageError(f"`table` must be {', '.join(map(repr, names))} or an Arrow table.")

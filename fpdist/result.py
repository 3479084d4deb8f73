"""What `fpdist.mine`, `fpdist.load` and `fpdist.compare` return."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from fpdist.engine.files import LocalFiles
from fpdist.engine.folder import Folder
from fpdist.errors import UsageError, spell, warn
from fpdist.fpgrowth.partition import GroupReport
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.items import Cleaning
from fpdist.inputs.keywords import read_any
from fpdist.model import questions
from fpdist.model.advice import why_few_rules
from fpdist.model.memory import itemsets_table, rules_table
from fpdist.model.model import RULE_OPTIONS, Model
from fpdist.model.pickling import picklable
from fpdist.model.saving import write_model
from fpdist.model.scoring import Scoring, key_of
from fpdist.present.notebook import display
from fpdist.present.notebook.frames import to_frame
from fpdist.present.notebook.progress import progress
from fpdist.present.pages import Path, local, report_on
from fpdist.present.report import DEFAULT_RULES
from fpdist.rules.recommend import check_k
from fpdist.rules.serve import Recommender
from fpdist.store.findings import Findings
from fpdist.store.publish import publishing
from fpdist.store.write import write_findings

if TYPE_CHECKING:
    import pandas

    from fpdist.present.report.page import Page


class Result:
    """Itemsets and rules as Arrow tables, each built when it is first asked for."""

    def __init__(self, model: Model) -> None:
        self._model = model

    @property
    def names(self) -> pa.Table | None:
        """The items' names, if the result has any."""
        return self._model.names

    @property
    def baskets(self) -> int:
        return self._model.manifest.baskets

    @property
    def min_count(self) -> int | None:
        """The count that an itemset had to reach. For a segmented result, see `segments`."""
        return self._model.manifest.min_count

    @property
    def groups(self) -> list[GroupReport]:
        """The size of each item group, and the time that it took."""
        return self._model.itemsets().reports

    @cached_property
    def segments(self) -> pa.Table | None:
        """Segment columns, baskets and min_count."""
        return self._model.schema().segments() if self._model.settings.segment_cols else None

    @cached_property
    def itemsets(self) -> pa.Table:
        """Segment columns, items, freq and support."""
        with progress("listing itemsets"):
            return itemsets_table(self._model)

    @cached_property
    def rules(self) -> pa.Table:
        """Segment columns, antecedent, consequent, confidence, lift, support and the measures."""
        with progress("making rules"):
            return rules_table(self._model)

    @cached_property
    def advice(self) -> str | None:
        """If there are no rules or very few: why, and thresholds that give more."""
        with progress("trying other thresholds"):
            advice = why_few_rules(self._model, display.count_rules(self._model)[0])
        return advice and spell(advice, str)

    def to_pandas(self, table: str | pa.Table = "rules") -> "pandas.DataFrame":
        """The "rules", the "itemsets", or a table from `evaluate`, `related` or `recommend_all`.

        Itemsets are tuples in ascending order. If items have names, columns of those follow.
        """
        chosen = table if isinstance(table, pa.Table) else self._named(table)
        if isinstance(table, str) and not chosen.num_rows and self.advice:
            warn(self.advice)
        return to_frame(chosen, self.names)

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
        check_k(k)
        with progress("recommending"):
            read = self._read(baskets, reading, keep_key=True)
            questions.check_types(self._model, read)
            scoring = Scoring(self._model.shared_scorer, k, fill, read.schema, key_of(read, flat))
            rows = scoring.flat if flat else scoring.nested
            no_rows = rows(pa.RecordBatch.from_pylist([], read.schema))
            return pa.Table.from_batches([*no_rows, *read.batches.flat_map(rows).collect()])

    def evaluate(self, baskets: Any, **reading: Any) -> pa.Table:
        """A row for each rule, with its counts and measures on other baskets."""
        return self._evaluation(baskets, reading, k=None).tables["rules"].collect()

    def hit_rate(
        self, baskets: Any, k: int = 5, *, fill: bool = False, **reading: Any
    ) -> dict[str, Any]:
        """How often a hidden item is among the k recommendations for the rest of its basket."""
        with progress("recommending"):
            read = self._read(baskets, reading, weight_col=self._model.settings.weight_col)
            return questions.hit_rate(self._model, read, k, fill)

    def related(self, k: int = 5, by: str = "cosine") -> pa.Table:
        """Each item's k best partners by a measure, whatever the confidence."""
        with progress("ranking pairs"):
            return questions.related(self._model, k, by).tables["related"].collect()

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
        if evaluate_on is None and reading:
            raise UsageError(f"{min(reading)!r} needs the baskets to read, in `evaluate_on`.")
        with progress("making the report"):
            if evaluate_on is None:
                return report_on(lambda: self._model, path, rules)
            return report_on(lambda: self._evaluation(evaluate_on, reading, k=5), path, rules)

    def save(self, path: Path, *, overwrite: bool = False, rules: bool = True) -> None:
        """Write a result folder, which `fpdist.load`, Spark and the command open."""
        with (
            progress("write"),
            publishing(LocalFiles(), local(path), overwrite=overwrite) as staged,
        ):
            write_model(self._model, Folder(staged), rules=rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (picklable(self._model),)

    def __repr__(self) -> str:
        return self._display.text()

    def _repr_html_(self) -> str:
        return self._display.html()

    @cached_property
    def _display(self) -> display.Display:
        with progress("making rules"):
            return display.of_model(self._model)

    @cached_property
    def _recommender(self) -> Recommender:
        model = self._model
        clean = Cleaning.of(model.manifest.input).listed
        with progress("indexing rules"):
            return Recommender(model.scorer, model.settings.segment_cols, clean)

    def _named(self, table: str) -> pa.Table:
        _check_table(table, ["rules", "itemsets"])
        return getattr(self, table)

    def _evaluation(self, baskets: Any, reading: dict[str, Any], k: int | None) -> Findings:
        parts = {name: getattr(self._model.settings, name) for name in ("weight_col", "value_col")}
        with progress("evaluating"):
            return questions.evaluate(self._model, self._read(baskets, reading, **parts), k)

    def _read(self, baskets: Any, options: dict[str, Any], **parts: Any) -> Baskets:
        """As the mined baskets were read, except where the options say otherwise."""
        options, model = dict(options), self._model
        parts |= {n: options.pop(n) for n in ("weight_col", "value_col") if n in options}
        parts |= {"segment_cols": model.settings.segment_cols, "like": model.manifest.input}
        try:
            read, rest = read_any(baskets, options, **parts)
        except UsageError as error:
            for name in ("weight_col", "value_col"):
                if f"`{name}`" in error.message and parts.get(name):
                    error.message += f" To do without it here, give {name}=None."
            raise
        for name in rest:
            raise UsageError(f"There is no reading option {name!r}.")
        return read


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

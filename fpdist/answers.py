"""What `Result` and `FPGrowthModel` have in common: they answer each question through this code.

They differ in the tables that they take and give, in how they spell options, and in the names
that MLlib has fixed.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pyarrow as pa

from fpdist.engine.files import Files
from fpdist.errors import UsageError, spell, warn
from fpdist.fpgrowth.partition import GroupReport
from fpdist.inputs.baskets import Baskets
from fpdist.model.advice.causes import why_few_rules
from fpdist.model.best import count_rules
from fpdist.model.manifest import Manifest
from fpdist.model.model import Model
from fpdist.model.options import basket_columns
from fpdist.model.questions.evaluate import evaluate, hit_rate
from fpdist.model.questions.related import related
from fpdist.present.notebook import display
from fpdist.present.pages import Path, report_on
from fpdist.present.trust import SAME_BASKETS
from fpdist.store.findings import Findings, LargeTable
from fpdist.store.kinds import RELATED, RULES

if TYPE_CHECKING:
    from fpdist.present.report.page import Page

Table = TypeVar("Table")
OWN_COLUMNS = ("weight_col", "value_col", "customer_col")
"""New baskets may have these under other names than the mined ones had."""


class Answers(ABC, Generic[Table]):
    @property
    @abstractmethod
    def _model(self) -> Model: ...

    @staticmethod
    @abstractmethod
    def _spelling(option: str) -> str: ...

    @abstractmethod
    def _working(self, doing: str) -> AbstractContextManager[Any]:
        """Around all work: for its progress, and for errors in this interface's words."""

    @abstractmethod
    def _read(self, data: Any, reading: Mapping[str, Any], columns: Mapping[str, Any]) -> Baskets:
        """As the mined baskets were read, except where the `reading` options say otherwise.

        `columns` has the options that name the columns to read beside the items.
        """

    @abstractmethod
    def _large(self, table: LargeTable) -> Table: ...

    @abstractmethod
    def _small(self, table: pa.Table) -> Table: ...

    def _files_for(self, path: Path | None) -> Files | None:
        """Where a report's path is. None stands for this machine's disk."""
        return None

    @property
    def manifest(self) -> Manifest:
        """What was read, left out and found: baskets, min_count, itemsets and more."""
        return self._model.manifest

    @property
    def baskets(self) -> int:
        """How many were mined, with their weights."""
        return self.manifest.baskets

    @property
    def groups(self) -> list[GroupReport]:
        """The size of each item group, and the time that it took."""
        return self._model.itemsets().reports

    @property
    def names(self) -> Table | None:
        """The columns item and name, if the items have names."""
        return None if self._model.names is None else self._small(self._model.names)

    @property
    def segments(self) -> Table | None:
        """The segment columns, baskets and min_count; None without segments."""
        model = self._model
        return self._small(model.schema().segments()) if model.settings.segment_cols else None

    def related(self, k: int = 5, by: str = "cosine") -> Table:
        """Each item's k best partners by a measure, whatever the confidence.

        Only pairs that pass any `significance` and `min_customers` are listed.
        """
        with self._working("ranking pairs"):
            return self._large(related(self._model, k, by).tables[RELATED])

    def _evaluate(self, data: Any, reading: Mapping[str, Any]) -> Table:
        with self._working("evaluating"):
            return self._large(self._evaluation(data, reading, k=None).tables[RULES])

    def _hit_rate(
        self, data: Any, k: int, fill: bool, reading: Mapping[str, Any]
    ) -> dict[str, Any]:
        with self._working("recommending"):
            baskets = self._new_baskets(data, reading, needs=["weight_col"])
            return hit_rate(self._model, baskets, k, fill)

    def _advice(self) -> str | None:
        with self._working("trying other thresholds"):
            advice = why_few_rules(self._model, count_rules(self._model)[0])
        return advice and spell(advice, self._spelling)

    def _report(
        self, path: Path | None, rules: int, evaluate_on: Any, reading: Mapping[str, Any]
    ) -> "Page":
        def subject() -> Model | Findings:
            return self._model if evaluate_on is None else self._evaluation(evaluate_on, reading, 5)

        with self._working("making the report"):
            if evaluate_on is None and reading:
                raise UsageError(f"`{min(reading)}` needs the baskets to read, in `evaluate_on`.")
            return report_on(subject, path, rules, self._files_for(path))

    def _shown(self) -> display.Display:
        with self._working("making rules"):
            return display.of_model(self._model, self._spelling)

    def _evaluation(self, data: Any, reading: Mapping[str, Any], k: int | None) -> Findings:
        """Values are only shown beside the counts, so baskets that lack them are still judged."""
        try:
            baskets = self._new_baskets(data, reading, needs=OWN_COLUMNS)
        except UsageError as error:
            if "`value_col`" not in error.message or "value_col" in reading:
                raise
            baskets = self._new_baskets(data, {**reading, "value_col": None}, needs=OWN_COLUMNS)
            warn(f"The rules are evaluated without values. {error.message}")
        findings = evaluate(self._model, baskets, k)
        if findings.record["same_baskets"]:
            warn(SAME_BASKETS)
        return findings

    def _new_baskets(
        self, data: Any, reading: Mapping[str, Any], needs: Sequence[str] = ()
    ) -> Baskets:
        """With their segments, and those of the `OWN_COLUMNS` that the question `needs`."""
        mined = basket_columns(self._model.settings)
        columns = {name: mined[name] for name in ("segment_cols", *needs) if name in mined}
        columns |= {name: reading[name] for name in OWN_COLUMNS if name in reading}
        others = {name: value for name, value in reading.items() if name not in OWN_COLUMNS}
        try:
            return self._read(data, others, {n: value for n, value in columns.items() if value})
        except UsageError as error:
            if "`weight_col`" in error.message and columns.get("weight_col"):
                error.message += " To do without it here, give `weight_col`=None."
            raise

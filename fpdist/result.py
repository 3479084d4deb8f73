"""What `fpdist.mine` and `fpdist.load` return."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.engine.files import LocalFiles
from fpdist.engine.folder import Folder
from fpdist.errors import UsageError
from fpdist.fpgrowth.partition import GroupReport
from fpdist.inputs.baskets import Baskets
from fpdist.inputs.items import Cleaning
from fpdist.inputs.keywords import read_any
from fpdist.model import questions
from fpdist.model.analysis import Analysis
from fpdist.model.memory import itemsets_table, rules_table
from fpdist.model.model import RULE_OPTIONS, Model
from fpdist.model.publish import publishing
from fpdist.model.writer import write_model
from fpdist.rules.serve import Recommender

SHOWN_RULES = 10
MOST_TO_DISPLAY = 2_000_000  # itemsets: no more are built only to show the first few


class Comparison:
    """What differs between two sets of baskets, as Arrow tables."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self.itemsets = analysis.tables["itemsets"].collect()
        self.rules = analysis.tables["rules"].collect()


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
        return itemsets_table(self._model)

    @cached_property
    def rules(self) -> pa.Table:
        """Segment columns, antecedent, consequent, confidence, lift, support and the measures."""
        return rules_table(self._model)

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

        A segmented result needs the `segment`: a value, or one for each segment column.
        """
        return self._recommender.recommend(basket, k, segment, fill)

    def evaluate(self, baskets: Any, **reading: Any) -> pa.Table:
        """A row for each rule, with its counts and measures on other baskets."""
        read = self._new_baskets(baskets, reading, valued=True)
        return questions.evaluate(self._model, read, k=None).tables["rules"].collect()

    def hit_rate(
        self, baskets: Any, k: int = 5, *, fill: bool = False, **reading: Any
    ) -> dict[str, Any]:
        """How often a hidden item is among the k recommendations for the rest of its basket."""
        return questions.hit_rate(self._model, self._new_baskets(baskets, reading), k, fill)

    def related(self, k: int = 5, by: str = "cosine") -> pa.Table:
        """Each item's k best partners by a measure, whatever the confidence."""
        return questions.related(self._model, k, by).tables["related"].collect()

    def save(
        self, path: str | os.PathLike[str], *, overwrite: bool = False, rules: bool = True
    ) -> None:
        """Write a result folder, which `fpdist.load`, Spark and the command open."""
        with publishing(LocalFiles(), os.fspath(path), overwrite=overwrite) as staged:
            write_model(self._model, Folder(staged), rules=rules)

    def __repr__(self) -> str:
        run, target = self._model.manifest, self._model.settings.target
        found = f"{run.itemsets:,} {target} itemsets of {run.baskets:,} baskets"
        where = f"at count {run.min_count:,}" if run.min_count else f"in {run.segments:,} segments"
        hint = "" if run.itemsets else "; try a lower min_support or min_count"
        return f"<{found} {where}{hint}>"

    def _repr_html_(self) -> str:
        """The counts, and the best rules if they have been asked for, else the top itemsets."""
        if "rules" not in vars(self) and self._model.manifest.itemsets > MOST_TO_DISPLAY:
            return f"<p>{repr(self)[1:-1]}.</p>"
        name, by = ("rules", "lift") if "rules" in vars(self) else ("itemsets", "freq")
        table = getattr(self, name)
        top = table.take(np.argsort(-np.asarray(table[by]), kind="stable")[:SHOWN_RULES])
        shown = top.to_pandas().to_html(index=False, float_format="{:.4g}".format)
        return f"<p>{repr(self)[1:-1]}. The first of {len(table):,} {name} by {by}:</p>{shown}"

    @cached_property
    def _recommender(self) -> Recommender:
        model = self._model
        clean = Cleaning.of(model.manifest.input).listed
        return Recommender(model.scorer, model.settings.segment_cols, clean)

    def _new_baskets(self, baskets: Any, options: dict[str, Any], valued: bool = False) -> Baskets:
        settings = self._model.settings
        parts = {"segment_cols": settings.segment_cols, "weight_col": settings.weight_col}
        parts["value_col"] = settings.value_col if valued else None
        parts |= {
            name: options.pop(name) for name in ("weight_col", "value_col") if name in options
        }
        read, rest = read_any(baskets, options, like=self._model.manifest.input, **parts)
        for name in rest:
            raise UsageError(f"There is no reading option {name!r}.")
        return read

"""What `fpdist.mine` and `fpdist.load` return."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from fpdist.engine.files import LocalFiles
from fpdist.errors import UsageError
from fpdist.local.recommend import Recommender
from fpdist.model import manifest
from fpdist.model.publish import publishing
from fpdist.plan import saving
from fpdist.plan.findings import RULE_OPTIONS, Findings
from fpdist.plan.itemsets import GroupReport
from fpdist.store.parts import write_table

SHOWN_RULES = 10
MOST_TO_DISPLAY = 2_000_000  # itemsets: no more are built only to show the first few


class Result:
    """Itemsets and rules as Arrow tables, each built when it is first asked for."""

    def __init__(self, findings: Findings, names: pa.Table | None = None) -> None:
        self._findings = findings
        self.names = names
        """The items' names, if the result was saved with them."""

    @property
    def baskets(self) -> int:
        return self._findings.manifest.baskets

    @property
    def min_count(self) -> int | None:
        """The count that an itemset had to reach. For a segmented result, see `segments`."""
        return self._findings.manifest.min_count

    @property
    def groups(self) -> list[GroupReport]:
        """The size of each item group, and the time that it took."""
        return self._findings.itemsets().reports

    @cached_property
    def segments(self) -> pa.Table | None:
        """Segment columns, baskets and min_count."""
        return self._findings.form().segments() if self._findings.settings.segment_cols else None

    @cached_property
    def itemsets(self) -> pa.Table:
        """Segment columns, items, freq and support."""
        batches = self._findings.itemset_batches().gather()
        return pa.Table.from_batches(batches or [self._findings.form().no_itemsets()])

    @cached_property
    def rules(self) -> pa.Table:
        """Segment columns, antecedent, consequent, confidence, lift, support and the measures."""
        batches = self._findings.rule_batches().gather()
        return pa.Table.from_batches(batches or [self._findings.form().no_rules()])

    def with_rules(self, **options: Any) -> "Result":
        """The same itemsets under other rule options, such as `min_confidence`."""
        for name in options.keys() - RULE_OPTIONS:
            allowed = ", ".join(RULE_OPTIONS)
            raise UsageError(f"{name!r} cannot change without mining again. These can: {allowed}.")
        values = asdict(self._findings.settings) | options
        return Result(self._findings.with_rule_options(values), self.names)

    def recommend(
        self, basket: Iterable[Any] | None, k: int = 10, *, segment: Any = ...
    ) -> list[dict[str, Any]]:
        """At most k items for a basket, best first: item, confidence, lift and antecedent.

        A segmented result needs the `segment`: a value, or one for each segment column.
        """
        return self._recommender.recommend(basket, k, segment)

    def save(
        self, path: str | os.PathLike[str], *, overwrite: bool = False, rules: bool = True
    ) -> None:
        """Write a result folder, which `fpdist.load`, Spark and the command open."""
        files, findings = LocalFiles(), self._findings
        rules = rules and findings.has_rules
        with publishing(files, os.fspath(path), overwrite=overwrite) as staged:
            digest = saving.write_on_this_machine(findings, rules, staged)
            names = {} if self.names is None else {manifest.NAMES: self.names}
            for name, table in (saving.small_tables(findings, digest) | names).items():
                write_table(files, f"{staged}/{name}", table)
            run = saving.manifest_of(findings, digest)
            files.write_bytes(f"{staged}/{manifest.MANIFEST}", run.to_json().encode())

    def __repr__(self) -> str:
        run, target = self._findings.manifest, self._findings.settings.target
        found = f"{run.itemsets:,} {target} itemsets of {run.baskets:,} baskets"
        where = f"at count {run.min_count:,}" if run.min_count else f"in {run.segments:,} segments"
        hint = "" if run.itemsets else "; try a lower min_support or min_count"
        return f"<{found} {where}{hint}>"

    def _repr_html_(self) -> str:
        """The counts, and the best rules if they have been asked for, else the top itemsets."""
        if "rules" not in vars(self) and self._findings.manifest.itemsets > MOST_TO_DISPLAY:
            return f"<p>{repr(self)[1:-1]}.</p>"
        name, by = ("rules", "lift") if "rules" in vars(self) else ("itemsets", "freq")
        table = getattr(self, name)
        top = table.take(np.argsort(-np.asarray(table[by]), kind="stable")[:SHOWN_RULES])
        shown = top.to_pandas().to_html(index=False, float_format="{:.4g}".format)
        return f"<p>{repr(self)[1:-1]}. The first of {len(table):,} {name} by {by}:</p>{shown}"

    @cached_property
    def _recommender(self) -> Recommender:
        ignore_case = bool(self._findings.manifest.input.get("ignore_case"))
        return Recommender(self._findings.scorer, self._findings.settings.segment_cols, ignore_case)

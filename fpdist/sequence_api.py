"""`fpdist.mine_sequences`, and what it returns."""

import inspect
from dataclasses import fields, replace
from functools import partial
from typing import Any

import pyarrow as pa

from fpdist.errors import UsageError
from fpdist.inputs.pipeline import read_item_table
from fpdist.inputs.recipe import split_keywords
from fpdist.inputs.sequences.pipeline import read_any
from fpdist.inputs.sequences.recipe import READING_OPTIONS, SequenceRecipe
from fpdist.keywords import with_keywords
from fpdist.model.sequences import CountedSequences
from fpdist.present.notebook.display import Display
from fpdist.present.notebook.progress import progress
from fpdist.present.pages import Path
from fpdist.present.sequences import summary
from fpdist.result import Tables
from fpdist.settings.sequences import SequenceSettings
from fpdist.store.findings import Findings
from fpdist.store.kinds import PATTERNS, RULES

MOST_TO_DISPLAY = 100_000  # patterns: the rules of more are not made only to show a few


class SequenceResult(Tables):
    """Sequential patterns and rules, as Arrow tables."""

    def __init__(self, findings: Findings, sequences: CountedSequences | None = None) -> None:
        """The `sequences` are for a second search, if the findings still lack their rules."""
        self._so_far, self._sequences = findings, sequences
        self._collected = {}

    @property
    def patterns(self) -> pa.Table:
        """Segment columns, sequence, freq and support."""
        return self._table(PATTERNS)

    @property
    def rules(self) -> pa.Table:
        """Segment columns, antecedent, consequent, the measures, median_gap and reverse_freq."""
        return self._table(RULES)

    @property
    def names(self) -> pa.Table | None:
        """The items' names, if they have any."""
        return self._so_far.names

    @property
    def min_count(self) -> int | None:
        """The count that a pattern had to reach, unless there are segments."""
        count: int | None = self._so_far.record["min_count"]
        return count

    def summary(self) -> str:
        """The leading rules in sentences, as the command prints them."""
        return "\n".join(summary.summary(self._findings, str))

    def save(self, path: Path, *, overwrite: bool = False, rules: bool = True) -> None:
        """Write the folder that the command writes, for `fpdist.load` and `fpdist report`."""
        findings = self._findings if rules else self._so_far
        if not rules:
            tables = {PATTERNS: findings.tables[PATTERNS]}
            findings = replace(findings, tables=tables, record=findings.record | {RULES: None})
        Tables(findings).save(path, overwrite=overwrite)

    def __repr__(self) -> str:
        return summary.headline(self._so_far).text()

    @property
    def _findings(self) -> Findings:  # type: ignore[override]
        if self._sequences:
            with progress("finding rules"):
                self._so_far, self._sequences = self._sequences.mine(rules=True), None
        return self._so_far

    def _display(self) -> Display:
        is_small = self._so_far.tables[PATTERNS].rows <= MOST_TO_DISPLAY
        return summary.display(self._findings if is_small else self._so_far)

    def _table(self, name: str) -> pa.Table:
        if name == PATTERNS and name not in self._collected:
            self._collected[name] = self._so_far.tables[name].collect()
        if name == RULES and RULES not in self._findings.tables:
            raise UsageError("This result was saved without rules. Mine again to get them.")
        return self._collected[name] if name == PATTERNS else super()._table(name)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"'SequenceResult' object has no attribute {name!r}")


@partial(with_keywords, declared=[*READING_OPTIONS, *fields(SequenceSettings)])
def mine_sequences(
    data: Any,
    *,
    item_info: Any = None,
    item_info_options: Any = None,
    rules: bool = False,
    **parameters: Any,
) -> SequenceResult:
    """Mine sequential patterns and their rules in this process, on all its cores.

    Args:
        data: A list of sequences, whose steps are items or lists of items; a table of Arrow,
            pandas or Polars; or the path of local files.
        item_info: The item table, or its path: a row per item, with its name and categories.
        item_info_options: A dict of reading options for the item table, such as its sheet.
        rules: Find the rules at once. Otherwise a second search does, when they are first needed.
    """
    reading, mining = split_keywords(parameters, [each.name for each in READING_OPTIONS])
    settings = SequenceSettings.of(mining, inspect.signature(mine_sequences).parameters)
    recipe = SequenceRecipe.of(**reading, segment_cols=settings.segment_cols)
    with progress("reading") as on_stage:
        read, table = read_any(data, recipe), read_item_table(item_info, item_info_options)
        sequences = CountedSequences.of(read, settings, item_info=table, on_stage=on_stage)
        return SequenceResult(sequences.mine(rules, on_stage), None if rules else sequences)


def warm() -> None:
    """Compile the kernels, or load them, by mining one sequence."""
    read = read_any([["a", "b"]], SequenceRecipe())
    CountedSequences.of(read, SequenceSettings()).mine(rules=True).tables[RULES].collect()

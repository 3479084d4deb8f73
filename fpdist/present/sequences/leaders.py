"""The few rows of a result that are shown."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import eq
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ
from fpdist.settings.sequences import SEQUENCE
from fpdist.store.findings import Findings
from fpdist.store.kinds import PATTERNS, RULES, numbers, one_way_lead

Score = Callable[[pa.RecordBatch], Any]
"""For each row, its first key in the table's order: a whole number, below 1 if it is not wanted."""


def one_way_rules(findings: Findings, rows: int) -> pa.Table:
    """Those with more sequences in their order than in the other, by that lead."""
    return _best(findings, RULES, rows, one_way_lead)


def any_rules(findings: Findings, rows: int) -> pa.Table:
    """Half by their lead, and the rest by freq, so that repeats are among them."""
    if findings.tables[RULES].rows <= rows:
        return findings.best(RULES, rows)
    leading = one_way_rules(findings, rows // 2 or 1)
    if len(leading) == rows:
        return leading
    seen = {_steps_of(rule) for rule in leading.to_pylist()}
    common = _best(_by_freq(findings), RULES, rows, partial(numbers, column=FREQ))
    is_new = pa.array([_steps_of(rule) not in seen for rule in common.to_pylist()], pa.bool_())
    return pa.concat_tables([leading, common.filter(is_new)])[:rows]


def repeats(findings: Findings, rows: int) -> pa.Table:
    """The commonest rules from one item to itself."""
    return _best(findings, RULES, rows, _freq_of_repeats)


def commonest_paths(findings: Findings, rows: int, most_steps: int) -> pa.Table:
    """Patterns of two steps or more, or of any length if there are no such."""
    paths = _best(findings, PATTERNS, rows, partial(_freq_of_paths, most_steps))
    return paths if len(paths) else _best(findings, PATTERNS, rows, partial(numbers, column=FREQ))


def commonest_patterns(findings: Findings, rows: int, most_steps: int) -> pa.Table:
    return _best(findings, PATTERNS, rows, partial(_freq_of_paths, most_steps, least_steps=1))


def _best(findings: Findings, name: str, rows: int, score: Score) -> pa.Table:
    """Sorting lists is slow, so each batch first drops the rows that cannot be among the best."""

    def contenders(batch: pa.RecordBatch) -> pa.RecordBatch:
        scores = score(batch)
        least = np.partition(scores, -rows)[-rows] if len(scores) > rows else 0
        return batch.filter(scores >= max(least, 1))

    table = findings.tables[name]
    fewer = replace(table, batches=table.batches.map(contenders))
    return replace(findings, tables={name: fewer}).best(name, rows)


def _by_freq(findings: Findings) -> Findings:
    rules = replace(findings.kind.table(RULES), best_by=(FREQ,))
    return replace(findings, kind=replace(findings.kind, tables=(rules,)))


def _steps_of(rule: dict[str, Any]) -> str:
    """With its segment, which leads the row."""
    return repr(list(rule.values())[: list(rule).index(CONSEQUENT) + 1])


def _freq_of_paths(most_steps: int, patterns: pa.RecordBatch, least_steps: int = 2) -> Any:
    steps = np.asarray(pc.list_value_length(patterns[SEQUENCE]))
    return numbers(patterns, FREQ) * ((steps >= least_steps) & (steps <= most_steps))


def _freq_of_repeats(rules: pa.RecordBatch) -> Any:
    def is_single(lists: pa.Array) -> Any:
        return np.asarray(pc.list_value_length(lists)) == 1

    rows = np.flatnonzero(is_single(rules[ANTECEDENT]) & is_single(rules[CONSEQUENT]))
    rows = rows[is_single(rules[ANTECEDENT].take(rows).flatten())]
    before = rules[ANTECEDENT].take(rows).flatten().flatten().to_pylist()
    after = rules[CONSEQUENT].take(rows).flatten().to_pylist()  # Arrow cannot compare structs
    is_repeat = np.zeros(len(rules), bool)
    is_repeat[rows] = np.fromiter(map(eq, before, after), bool, len(rows))
    return numbers(rules, FREQ) * is_repeat

"""The report on sequences: the rules as a table to filter, and the commonest paths as a flow."""

from datetime import timedelta
from typing import Any

from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ
from fpdist.errors import spell
from fpdist.present.labels import Labels
from fpdist.present.report.page import Page, filled
from fpdist.present.sequences import leaders, wording
from fpdist.present.wording import subject
from fpdist.settings.sequences import CONFIDENCE, LIFT, MEDIAN_GAP, REVERSE_FREQ, SEQUENCE
from fpdist.store.findings import Findings

FLOW_STEPS = 4
SCRIPTS = ("text", "sequence_rules", "sequence_flow", "sequence_main")


def page_of_sequences(findings: Findings, rows: int) -> Page:
    """It holds at most so many rules, and as many patterns for the flow."""
    record = findings.record
    rules = leaders.any_rules(findings, rows).to_pylist() if record["rules"] else []
    paths = leaders.commonest_patterns(findings, rows, FLOW_STEPS).to_pylist()
    items, segments = _Numbering(), _Numbering()

    def common(row: dict[str, Any], steps: list[list[Any]]) -> dict[str, Any]:
        segment = " · ".join(str(row[name]) for name in record["segment_cols"])
        numbered = [[items.of(item) for item in step] for step in steps]
        return {"segment": segments.of(segment), "steps": numbered, "freq": row[FREQ]}

    def of_rule(rule: dict[str, Any]) -> dict[str, Any]:
        gap = rule[MEDIAN_GAP]
        return common(rule, [*rule[ANTECEDENT], rule[CONSEQUENT]]) | {
            "confidence": round(rule[CONFIDENCE], 6),
            "lift": round(rule[LIFT], 4),
            "gap": gap.total_seconds() if isinstance(gap, timedelta) else gap,
            "gapText": wording.gap_text(gap, record["input"]["times"]),
            "reverse": rule[REVERSE_FREQ],
        }

    data: dict[str, Any] = {
        "paths": [common(path, path[SEQUENCE]) for path in paths],
        "rules": list(map(of_rule, rules)),
    }
    labels, advice = Labels(findings.names), wording.advice(record)
    data |= {"labels": list(map(labels.of, items.numbers)), "holder": wording.holder(record)}
    figures = {name: record[name] for name in ("sequences", "patterns", "rules")}
    return filled(
        "sequences.html",
        SCRIPTS,
        title=f"What comes next in {subject(record['input'], 'the sequences')}",
        sentences=[
            *wording.what_was_read(record, str),
            f"Found {wording.what_was_found(record)}.",
            *wording.constraints(record),
        ],
        figures={name: number for name, number in figures.items() if number is not None},
        advice=advice and spell(advice, lambda name: f"--{name.replace('_', '-')}"),
        rules_found=record["rules"] or 0,
        has_all_paths=len(paths) < rows,
        segment_cols=record["segment_cols"],
        segments=list(segments.numbers),
        data=data,
    )


class _Numbering:
    """Numbers values by their text, in the order in which they are met."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def of(self, value: Any) -> int:
        return self.numbers.setdefault(str(value), len(self.numbers))

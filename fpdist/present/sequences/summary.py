"""What `fpdist sequences` prints when it is done, and how a result shows itself in a notebook."""

from collections.abc import Iterator

import pyarrow as pa

from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ, SUPPORT
from fpdist.errors import Spelling, spell
from fpdist.present.labels import Labels
from fpdist.present.notebook.display import Display
from fpdist.present.sequences import leaders, wording
from fpdist.present.wording import counted
from fpdist.settings.sequences import CONFIDENCE, MEDIAN_GAP, REVERSE_FREQ, SEQUENCE
from fpdist.store.findings import Findings

SHOWN_RULES, SHOWN_REPEATS, SHOWN_STEPS = 10, 3, 6


def summary(findings: Findings, spelling: Spelling) -> Iterator[str]:
    record, labels = findings.record, Labels(findings.names)
    yield from wording.what_was_read(record, spelling)
    if commonest := record["commonest_items"]:
        shares = (f"{labels.of(item)} ({n / record['sequences']:.0%})" for item, n in commonest)
        yield f"The commonest items are {', '.join(shares)}."
    yield f"Found {wording.what_was_found(record)}."
    yield from wording.constraints(record)
    for heading, rules in _rules(findings):
        yield from ("", f"{heading}:")
        yield from (f"  {wording.sentence(rule, record, labels)}" for rule in rules.to_pylist())
    if record["patterns"] and not record["rules"]:
        yield from ("", "The commonest patterns:")
        for row in leaders.commonest_paths(findings, SHOWN_RULES, SHOWN_STEPS).to_pylist():
            segment = "".join(f"{row[name]}: " for name in record["segment_cols"])
            holders = counted(row[FREQ], wording.holder(record))
            yield f"  {segment}{wording.path_text(row[SEQUENCE], labels)} ({holders})"
    if advice := wording.advice(record):
        yield spell(advice, spelling)


def headline(findings: Findings) -> Display:
    """A display without tables, which takes no work."""
    record, advice = findings.record, wording.advice(findings.record)
    text = f"{counted(record['sequences'], 'sequence')}: {wording.what_was_found(record)}"
    return Display(text, advice and spell(advice, str))


def display(findings: Findings) -> Display:
    segments, times = findings.record["segment_cols"], findings.record["input"]["times"]
    tables = []
    for heading, rules in _rules(findings):
        gaps = [wording.gap_text(gap, times) for gap in rules[MEDIAN_GAP].to_pylist()]
        shown = {
            **{name: rules[name] for name in segments},
            "after": _texts(rules[ANTECEDENT].to_pylist(), findings),
            "comes": _texts([[step] for step in rules[CONSEQUENT].to_pylist()], findings),
            CONFIDENCE: rules[CONFIDENCE],
            "typically after": gaps,
            "sequences": [f"{freq:,}" for freq in rules[FREQ].to_pylist()],
            "the other way round": [f"{freq:,}" for freq in rules[REVERSE_FREQ].to_pylist()],
        }
        tables.append((heading, pa.table(shown)))
    if not tables:
        paths = leaders.commonest_paths(findings, SHOWN_RULES, SHOWN_STEPS)
        tables.append(("The commonest patterns", paths.select([*segments, SEQUENCE, SUPPORT])))
    head = headline(findings)
    return Display(head.headline, head.advice, tables, findings.names)


def _texts(paths: list[list[list[object]]], findings: Findings) -> list[str]:
    labels = Labels(findings.names)
    return [wording.path_text(steps, labels) for steps in paths]


def _rules(findings: Findings) -> Iterator[tuple[str, pa.Table]]:
    if findings.record["rules"]:
        if len(rules := leaders.one_way_rules(findings, SHOWN_RULES)):
            yield "What most often comes in one order and not in the other", rules
        if len(rules := leaders.repeats(findings, SHOWN_REPEATS)):
            yield "What most often comes again", rules

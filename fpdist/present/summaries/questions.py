"""What `fpdist evaluate`, `compare` and `related` found, in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fpdist.columns import ANTECEDENT, CONSEQUENT, ITEMS
from fpdist.errors import Spelling
from fpdist.present.labels import Labels
from fpdist.present.mirrors import Row, with_mirrors
from fpdist.present.summaries.reading import what_was_left_out
from fpdist.present.trust import trust_in_evaluation, what_the_comparison_assumed
from fpdist.present.wording import counted, how_many_hold
from fpdist.store.findings import Findings
from fpdist.store.kinds import ITEMSETS, RELATED, RULES

SHOWN_CHANGES = 5  # of each table


def of_evaluation(record: Mapping[str, Any], spelling: Spelling) -> Iterator[str]:
    rules, confident, silent = record["rules"], record["still_confident"], record["never_fired"]
    yield f"Checked {counted(rules, 'rule')} on {counted(record['baskets'], 'basket')}."
    if rules:
        yield how_many_hold(record)
        least = f"{record['min_confidence']:g}"
        yield f"Still at confidence {least} or more: {confident:,} ({confident / rules:.1%})."
        yield f"Never fired, since no basket has the antecedent: {silent:,} ({silent / rules:.1%})."
        yield from trust_in_evaluation(record, spelling)
    yield from what_was_left_out(record["left_out"], record["input"], spelling)
    if record["hit_rate"] is not None:
        yield from _hit_rate(record)


def _hit_rate(record: Mapping[str, Any]) -> Iterator[str]:
    hits = record["hit_rate"]
    if not hits["baskets"]:
        yield "There is no hit rate, since no basket has two items."
        return
    topped_up = ", topped up with best sellers" if record["fill"] else ""
    yield (
        f"Hit rate of the top {record['k']}{topped_up}: {hits['hit_rate']:.1%}, against "
        f"{hits['best_sellers']:.1%} for best sellers alone."
    )
    yield (
        f"Each item was hidden in turn, in {counted(hits['baskets'], 'basket')} of two or more. "
        f"A rule fired {hits['coverage']:.1%} of the time."
    )


def of_comparison(findings: Findings, spelling: Spelling) -> Iterator[str]:
    record, labels = findings.record, Labels(findings.names)
    before, after = counted(record["baskets_before"], "basket"), record["baskets_after"]
    yield f"Compared {before} before with {after:,} after."
    for when in ("before", "after"):
        for line in what_was_left_out(
            record[f"left_out_{when}"], record[f"input_{when}"], spelling
        ):
            yield f"{when.title()}: {line}"
    beyond = f"by more than chance explains (significance {record['significance']:g})"
    itemsets, rules = (findings.tables[name].rows for name in (ITEMSETS, RULES))
    if not (record["itemsets_before"] or record["itemsets_after"]):
        yield "No itemset passed the thresholds on either side. Lower --min-support or --min-count."
    elif not (itemsets or rules):
        yield f"Nothing changed {beyond}."
    else:
        yield f"{counted(itemsets, 'itemset')} and {counted(rules, 'rule')} changed {beyond}."
        yield what_the_comparison_assumed(record, spelling)

    if itemsets:
        yield from ("", "The changes of support that move most baskets:")
    segments = findings.segment_cols(ITEMSETS)
    for row in findings.best(ITEMSETS, SHOWN_CHANGES).to_pylist():
        what = f"baskets with {labels.joined(row[ITEMS])}"
        yield _change(row, segments, f"{what} went {_shift(row, 'support')} of all")
    if rules:
        yield from ("", "The changes of confidence that move most baskets:")
    segments, largest = findings.segment_cols(RULES), findings.best(RULES, 2 * SHOWN_CHANGES)
    for row, _ in with_mirrors(largest.to_pylist(), segments)[:SHOWN_CHANGES]:
        given, then = labels.joined(row[ANTECEDENT]), labels.joined(row[CONSEQUENT])
        what = f"of baskets with {given}, those with {then}"
        yield _change(row, segments, f"{what} went {_shift(row, 'confidence')}")
    if itemsets or rules:
        yield ""


def of_related(findings: Findings, items: int, spelling: Spelling) -> Iterator[str]:
    record, rows = findings.record, findings.tables[RELATED].rows
    yield (
        f"Found {counted(rows, 'partner')} for {counted(items, 'frequent item')}: up to "
        f"{record['k']} each, by {record['by']}."
    )
    filters = " and ".join(f"{spelling(name)} {value}" for name, value in record["filters"].items())
    if record["checked"]:
        yield f"Only the pairs that pass {filters} are listed."
    elif filters:
        yield f"This result was saved without its pairs' verdicts. Mine again to apply {filters}."
    if not (rows or record["checked"]):
        yield "No pair of items is frequent. Mine again with a lower --min-support or --min-count."


def _change(row: Row, segments: Sequence[str], words: str) -> str:
    sentence = "".join(f"in {name} {row[name]}, " for name in segments) + words
    extra = round(row["extra_baskets"])
    moved = f"{counted(abs(extra), 'basket')} {'more' if extra > 0 else 'fewer'}"
    return f"  {sentence[0].upper()}{sentence[1:]}: about {moved}."


def _shift(row: Row, measure: str) -> str:
    before, after = (f"{row[f'{measure}_{side}'] * 100:.3g}%" for side in ("before", "after"))
    return f"from {before} to {after}"

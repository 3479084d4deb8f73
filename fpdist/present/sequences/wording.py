"""What was mined, and each rule, in words."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ
from fpdist.errors import Spelling
from fpdist.present.labels import Labels
from fpdist.present.summaries.reading import what_was_left_out
from fpdist.present.wording import counted
from fpdist.settings.sequences import (
    CONFIDENCE,
    MEDIAN_GAP,
    POSITIONS,
    REVERSE_FREQ,
    SequenceSettings,
)

Record = Mapping[str, Any]
"""That of the findings."""

LEFT_OUT = {
    "rows_without_customer_or_time": ("row", "without a customer or a time"),
    "null_sequences": ("sequence", "whose list of steps was missing"),
}
UNITS = {"day": 86_400, "hour": 3600, "minute": 60}


def settings_of(record: Record) -> SequenceSettings:
    known = SequenceSettings.parameters()
    return SequenceSettings(**{k: v for k, v in record["parameters"].items() if k in known})


def holder(record: Record) -> str:
    """What to call one sequence."""
    return "customer" if record["input"].get("customer_col") else "sequence"


def gap_text(gap: timedelta | float, times: str) -> str:
    """Such as 27 days, 3 steps or 2.5. A duration takes the largest unit of which it has two."""
    if not isinstance(gap, timedelta):
        number = f"{gap:,.6f}".rstrip("0").rstrip(".")
        return f"{number} step{'' if gap == 1 else 's'}" if times == POSITIONS else number
    seconds = gap.total_seconds()
    for unit, size in UNITS.items():
        if seconds >= 2 * size or seconds == size:
            return counted(round(seconds / size), unit)
    return counted(round(seconds), "second") if seconds >= 1 else f"{seconds:g} seconds"


def path_text(steps: list[list[Any]], labels: Labels) -> str:
    return " then ".join(" + ".join(map(labels.of, step)) for step in steps)


def sentence(rule: Mapping[str, Any], record: Record, labels: Labels) -> str:
    steps = [*rule[ANTECEDENT], rule[CONSEQUENT]]
    segment = ", ".join(str(rule[name]) for name in record["segment_cols"])
    opening = f"In {segment}, after" if segment else "After"
    outcome = path_text([rule[CONSEQUENT]], labels)
    outcome = "have it again" if rule[ANTECEDENT] == [rule[CONSEQUENT]] else f"go on to {outcome}"
    # Only what always follows reads as 100%.
    share = min(rule[CONFIDENCE], 0.99) if rule[CONFIDENCE] < 1 else 1
    reverse = "" if steps == steps[::-1] else f"; {rule[REVERSE_FREQ]:,} the other way round"
    return (
        f"{opening} {path_text(rule[ANTECEDENT], labels)}, {share:.0%} {outcome}, typically "
        f"{gap_text(rule[MEDIAN_GAP], record['input']['times'])} later "
        f"({counted(rule[FREQ], holder(record))}{reverse})."
    )


def what_was_read(record: Record, spelling: Spelling) -> Iterator[str]:
    read = counted(record["sequences"], "sequence")
    if record["segments"] is not None:
        read += f" in {counted(record['segments'], 'segment')}"
    yield f"Read {read}, with {counted(record['distinct_items'], 'distinct item')}."
    if where := record["input"].get("where"):
        yield f"Only rows where {where} were read."
    for reason, (noun, why) in LEFT_OUT.items():
        if number := record["left_out"].get(reason):
            yield f"Left out {counted(number, noun)} {why}."
    yield from what_was_left_out(record["left_out"], record["input"], spelling)


def what_was_found(record: Record) -> str:
    settings = settings_of(record)
    found = counted(record["patterns"], f"{settings.target} pattern")
    if record["min_count"]:
        found += f" at count {record['min_count']:,}"
    if record["rules"] is not None:
        found += f", and {counted(record['rules'], 'rule')}"
        found += f" at confidence {settings.min_confidence:g}"
    return found


def constraints(record: Record) -> Iterator[str]:
    settings, times = settings_of(record), record["input"]["times"]
    spans = {
        name: span if isinstance(span, str) else gap_text(span, times)
        for name, span in settings.spans.items()
    }
    bounds = {"min_gap": "at least", "max_gap": "at most"}
    if gaps := [f"{bound} {spans[name]}" for name, bound in bounds.items() if name in spans]:
        yield f"Each step had to come {' and '.join(gaps)} after the one before."
    if "window" in spans:
        yield f"The last step had to come at most {spans['window']} after the first."
    if settings.max_length:
        yield f"A pattern could have at most {counted(settings.max_length, 'item')}."


def advice(record: Record) -> str | None:
    """Why there are no rules, with options in backticks."""
    settings = settings_of(record)
    lower = "Lower `min_support` or `min_count`, or ask for the `top_k` with `min_length` 2"
    if (
        not record["sequences"]
        or record["rules"]
        or (record["rules"] is None and record["patterns"])
    ):
        return None
    if not record["frequent_items"]:
        return f"No item is in enough sequences. {lower}."
    wider = "".join(f", or loosen `{name}`" for name in list(settings.spans)[-1:])
    if not record["patterns"]:
        return f"No pattern meets the options. {lower}{wider}."
    return f"No step follows another often enough. {lower}, or lower `min_confidence`{wider}."

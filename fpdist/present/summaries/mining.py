"""What `fpdist mine` prints when it is done: the counts, the best rules, and what to try next."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ
from fpdist.model.manifest import Manifest
from fpdist.present.labels import Labels
from fpdist.present.mirrors import Mirrored, Row, with_mirrors
from fpdist.present.summaries.grid import Grid
from fpdist.present.wording import LEFT_OUT, counted, trust_in_rules
from fpdist.settings import Settings

SHOWN_RULES = 10


def of_mining(run: Manifest, best_rules: pa.Table, labels: Labels) -> Iterator[str | Grid]:
    settings = run.settings
    yield from _counts(run, settings)
    if rules := with_mirrors(best_rules.to_pylist(), settings.segment_cols)[:SHOWN_RULES]:
        yield _grid(rules, settings, labels)
        yield from _legend(rules, settings)
    yield from _hints(run, settings)


def left_out_columns(description: dict[str, Any]) -> Iterator[str]:
    if columns := description.get("unique_columns"):
        yield (
            f"Left out, since nearly every value is different: {', '.join(columns)}. To mine "
            "them, name the columns with --column."
        )


def _counts(run: Manifest, settings: Settings) -> Iterator[str]:
    read = counted(run.baskets, "basket")
    if run.segments is not None:
        read += f" in {counted(run.segments, 'segment')}"
    yield f"Read {read}, with {counted(run.distinct_items, 'distinct item')}."
    for reason, (noun, why) in LEFT_OUT.items():
        if number := run.left_out.get(reason):
            yield f"Left out {counted(number, noun)} {why}."
    yield from left_out_columns(run.input)
    if number := run.items_without_level:
        items = ("at least " if number >= 1 << 16 else "") + counted(number, "item")
        yield f"The item table gives no value at some level for {items}. Their baskets still count."
    found = counted(run.itemsets, f"{settings.target} itemset")
    if run.min_count and run.baskets:
        found += f" at support {run.min_count / run.baskets:.4g} (count {run.min_count:,})"
    if run.rules is not None:
        found += f", and {counted(run.rules, 'rule')} at confidence {settings.min_confidence:g}"
        found += f" and significance {settings.significance:g}" if settings.significance else ""
    yield f"Found {found}."


def _grid(rules: list[Mirrored], settings: Settings, labels: Labels) -> Grid:
    figures = [_figures(rule, mirror) for rule, mirror in rules]
    rows = [
        [
            *(str(rule[name]) for name in settings.segment_cols),
            labels.joined(rule[ANTECEDENT]),
            labels.joined(rule[CONSEQUENT]),
            *its_figures.values(),
        ]
        for (rule, _), its_figures in zip(rules, figures, strict=True)
    ]
    return Grid([*settings.segment_cols, "Baskets with", "also have"], list(figures[0]), rows)


def _figures(rule: Row, mirror: Row | None) -> dict[str, str]:
    reverse = f" ({mirror['confidence']:.0%})" if mirror else ""
    figures = {
        "baskets": f"{rule[FREQ]:,}",
        "confidence": f"{rule['confidence']:.0%}{reverse}",
        "lift": f"{rule['lift']:,.2f}",
    }
    if "adjusted_lift" in rule:
        figures["adjusted\nlift"] = f"{rule['adjusted_lift']:,.2f}"
    if "extra_value" in rule:
        return figures | {"extra\nvalue": f"{rule['extra_value']:,.2f}"}
    return figures | {"extra\nbaskets": f"{round(rule[FREQ] * (1 - 1 / rule['lift'])):,}"}


def _legend(rules: list[Mirrored], settings: Settings) -> Iterator[str]:
    if any(mirror for _, mirror in rules):
        yield "In brackets is the confidence of the same rule the other way round."
    if not settings.significance:
        yield trust_in_rules(settings)


def _hints(run: Manifest, settings: Settings) -> Iterator[str]:
    if run.items_differing_in_case:
        yield (
            f"Kept apart {counted(run.items_differing_in_case, 'item')} that only letter case "
            "tells from another. --ignore-case merges them."
        )
    if settings.top_k and settings.segment_cols:
        yield "The table segments has the count that --top-k came to in each segment."

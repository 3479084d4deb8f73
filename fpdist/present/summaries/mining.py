"""What `fpdist mine` prints when it is done: the counts, the best rules, and what to try next."""

from collections.abc import Iterator

import pyarrow as pa

from fpdist.columns import ANTECEDENT, CONSEQUENT, CUSTOMERS, FREQ
from fpdist.errors import Spelling
from fpdist.model.manifest import Manifest
from fpdist.present.labels import Labels
from fpdist.present.mirrors import Mirrored, Row, with_mirrors
from fpdist.present.summaries.grid import Grid
from fpdist.present.summaries.reading import what_was_read
from fpdist.present.trust import trust_in_rules, what_the_test_assumed
from fpdist.present.wording import counted, thresholds
from fpdist.settings import Settings

SHOWN_RULES = 10


def of_mining(
    run: Manifest, best_rules: pa.Table, labels: Labels, spelling: Spelling
) -> Iterator[str | Grid]:
    settings = run.settings
    yield _read(run)
    yield from what_was_read(run, labels, spelling)
    yield _found(run, settings)
    if rules := with_mirrors(best_rules.to_pylist(), settings.segment_cols)[:SHOWN_RULES]:
        yield _grid(rules, settings, labels)
        if any(mirror for _, mirror in rules):
            yield "In brackets is the confidence of the same rule the other way round."
        if settings.significance:
            yield what_the_test_assumed(settings, run.input, spelling)
        else:
            yield trust_in_rules(settings, run.input, spelling)
    if settings.top_k and settings.segment_cols:
        yield f"The table segments has the count that {spelling('top_k')} came to in each segment."


def _read(run: Manifest) -> str:
    baskets = counted(run.baskets, "basket")
    if run.segments is not None:
        baskets += f" in {counted(run.segments, 'segment')}"
    return f"Read {baskets}, with {counted(run.distinct_items, 'distinct item')}."


def _found(run: Manifest, settings: Settings) -> str:
    found = counted(run.itemsets, f"{settings.target} itemset")
    if run.min_count and run.baskets:
        found += f" at support {run.min_count / run.baskets:.4g} (count {run.min_count:,})"
    if run.rules is not None:
        found += f", and {counted(run.rules, 'rule')} at {thresholds(settings)}"
    return f"Found {found}."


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
    figures = {"baskets": f"{rule[FREQ]:,}"}
    if CUSTOMERS in rule:
        figures["customers"] = f"{rule[CUSTOMERS]:,}"
    figures["confidence"] = f"{rule['confidence']:.0%}{reverse}"
    figures["lift"] = f"{rule['lift']:,.2f}"
    if "adjusted_lift" in rule:
        figures["adjusted\nlift"] = f"{rule['adjusted_lift']:,.2f}"
    if "extra_value" in rule:
        return figures | {"extra\nvalue": f"{rule['extra_value']:,.2f}"}
    return figures | {"extra\nbaskets": f"{round(rule[FREQ] * (1 - 1 / rule['lift'])):,}"}

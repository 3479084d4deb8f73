"""How a result and a comparison show themselves: a few sentences, and their leading rows."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from fpdist.columns import (
    ADJUSTED_LIFT,
    ANTECEDENT,
    CONSEQUENT,
    CUSTOMERS,
    EXTRA_VALUE,
    FREQ,
    ITEMS,
)
from fpdist.errors import LimitError, Spelling, spell
from fpdist.measures import MEASURES
from fpdist.model.advice.causes import why_few_rules
from fpdist.model.best import count_rules
from fpdist.model.model import Model
from fpdist.present.labels import Labels
from fpdist.present.mirrors import with_mirrors
from fpdist.present.notebook.frames import ITEM_COLUMNS
from fpdist.present.summaries.reading import what_was_read
from fpdist.present.trust import what_the_comparison_assumed, what_the_test_assumed
from fpdist.present.wording import counted, thresholds
from fpdist.store.findings import Findings
from fpdist.store.spelling import is_list

SHOWN_ROWS = 10
MOST_TO_DISPLAY = 2_000_000  # itemsets: the rules of more are not made only to show a few
_SHOWN_MEASURES = (FREQ, CUSTOMERS, "confidence", "lift", ADJUSTED_LIFT, EXTRA_VALUE)
_HEADINGS = {ITEMS: "baskets with", ANTECEDENT: "baskets with", CONSEQUENT: "also have"}
_HEADINGS |= {FREQ: "baskets"}


@dataclass(frozen=True)
class Display:
    headline: str
    advice: str | None = None
    tables: Sequence[tuple[str, pa.Table]] = ()
    """Each under its caption."""
    names: pa.Table | None = None
    notes: Sequence[str] = ()
    """Sentences on what was read, and on what a test assumed."""

    def text(self) -> str:
        return "\n".join(filter(None, [f"<{self.headline}>", *self.notes, self.advice]))

    def html(self) -> str:
        labels = Labels(self.names)
        paragraphs = f"{self.headline}.", " ".join(self.notes), self.advice
        parts = [_tag("p", text) for text in paragraphs if text]
        for caption, table in self.tables:
            if table.num_rows:
                parts += [_tag("p", f"{caption}:"), _html_table(table, labels)]
        # The classes keep Jupyter from reading two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def of_model(model: Model, spelling: Spelling) -> Display:
    """It never mines again, and makes no rules if that might take long."""
    run, settings = model.manifest, model.settings
    where = f"at count {run.min_count:,}" if run.min_count else f"in {run.segments:,} segments"
    found = counted(run.itemsets, f"{settings.target} itemset")
    found += f" of {counted(run.baskets, 'basket')} {where}"
    notes = list(what_was_read(run, Labels(model.names), spelling))
    if run.itemsets > MOST_TO_DISPLAY or not model.has_rules:
        return Display(found, notes=notes)
    try:
        number, top = count_rules(model)
    except LimitError as error:
        return Display(found, spell(error.message, spelling), notes=notes)
    found += f", and {counted(number, 'rule')} at {thresholds(settings)}"
    if settings.significance and number:
        notes.append(what_the_test_assumed(settings, run.input, spelling))
    known = (*MEASURES, *settings.basket_measures)
    schema = model.schema(tuple(name for name in _SHOWN_MEASURES if name in known))
    best = _without_mirrors(pa.table(schema.rule_batch(top)), settings.segment_cols)
    by = "extra value" if settings.value_col else "baskets beyond chance"
    tables = [(f"The first by {by}, without their mirror images", best)]
    advice = why_few_rules(model, number, may_mine=False)
    return Display(found, advice and spell(advice, spelling), tables, model.names, notes)


def of_comparison(findings: Findings, spelling: Spelling = str) -> Display:
    record, (itemsets, rules) = findings.record, (findings.tables[n] for n in ("itemsets", "rules"))
    before, after = counted(record["baskets_before"], "basket"), record["baskets_after"]
    headline = (
        f"{counted(itemsets.rows, 'itemset')} and {counted(rules.rows, 'rule')} changed beyond "
        f"chance (significance {record['significance']:g}), between {before} before and "
        f"{after:,} after"
    )
    advice, tables = None, []
    if not (record["itemsets_before"] or record["itemsets_after"]):
        advice = spell(
            "No itemset passed the thresholds on either side. Lower `min_support` or `min_count`.",
            spelling,
        )
    for table, measure, sides in (
        ("itemsets", "support", [ITEMS]),
        ("rules", "confidence", [ANTECEDENT, CONSEQUENT]),
    ):
        columns = [*sides, f"{measure}_before", f"{measure}_after", "extra_baskets"]
        top = findings.best(table, SHOWN_ROWS).select([*findings.segment_cols(table), *columns])
        tables.append((f"The changes of {measure} that move most baskets", top))
    notes = [what_the_comparison_assumed(record, spelling)] if itemsets.rows or rules.rows else []
    return Display(headline, advice, tables, findings.names, notes)


def of_tables(findings: Findings, rows: int = SHOWN_ROWS) -> Display:
    """For a kind that has no display of its own: the first rows of each table."""
    sizes = [f"{counted(table.rows, 'row')} of {name}" for name, table in findings.tables.items()]
    headline = f"What fpdist {findings.kind.command} found: {' and '.join(sizes)}"
    tables = [
        (f"The first {min(rows, table.rows):,} of {size}", findings.best(name, rows))
        for (name, table), size in zip(findings.tables.items(), sizes, strict=True)
    ]
    return Display(headline, None, tables, findings.names)


def _without_mirrors(rules: pa.Table, segment_cols: Sequence[str]) -> pa.Table:
    rows = [rule for rule, _ in with_mirrors(rules.to_pylist(), segment_cols)]
    return pa.Table.from_pylist(rows[:SHOWN_ROWS], rules.schema)


def _html_table(table: pa.Table, labels: Labels) -> str:
    columns = []
    for name, values in zip(table.column_names, table.columns, strict=True):
        spell, side = _format(name), "right"
        if name in ITEM_COLUMNS:
            spell, side = labels.joined if is_list(values.type) else labels.of, "left"
        cells = ["" if value is None else spell(value) for value in values.to_pylist()]
        style = f' style="text-align: {side}"'
        heading = _tag("th", _HEADINGS.get(name, name.replace("_", " ")), style)
        columns.append([heading, *(_tag("td", cell, style) for cell in cells)])
    head, *body = (f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    return f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def _format(column: str) -> Callable[[Any], str]:
    measure = column.removesuffix("_before").removesuffix("_after")
    formats = {
        FREQ: ",",
        CUSTOMERS: ",",
        "confidence": ".1%",
        "support": ".2%",
        "extra_baskets": "+,.0f",
    }
    formats |= dict.fromkeys(("lift", "adjusted_lift", "extra_value"), ",.2f")
    return lambda value: format(value, formats.get(measure, ""))


def _tag(name: str, text: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>{html.escape(text)}</{name}>"

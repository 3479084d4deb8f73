"""How a result and a comparison show themselves: a few sentences, and their leading rows."""

import html
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import pyarrow as pa

from fpdist.arrays.rules import RuleArray
from fpdist.columns import ANTECEDENT, CONSEQUENT, FREQ, ITEMS
from fpdist.errors import LimitError, spell
from fpdist.model.advice import why_few_rules
from fpdist.model.analysis import Analysis
from fpdist.model.model import Model, top_rules
from fpdist.notebook.frames import SET_COLUMNS, to_frame
from fpdist.report.wording import counted

SHOWN_ROWS = 10
MOST_TO_DISPLAY = 2_000_000  # itemsets: the rules of more are not made only to show a few
_HEADINGS = {ITEMS: "baskets with", ANTECEDENT: "baskets with", CONSEQUENT: "also have"}
_HEADINGS |= {FREQ: "baskets"}


@dataclass(frozen=True)
class Display:
    headline: str
    advice: str | None = None
    tables: Sequence[tuple[str, pa.Table]] = ()
    """Each under its caption."""
    names: pa.Table | None = None

    def text(self) -> str:
        return "\n".join(filter(None, [f"<{self.headline}>", self.advice]))

    def html(self) -> str:
        parts = [_tag("p", text) for text in (f"{self.headline}.", self.advice) if text]
        for caption, table in self.tables:
            if table.num_rows:
                parts += [_tag("p", f"{caption}:"), _html_table(table, self.names)]
        # The classes keep Jupyter from reading two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def of_model(model: Model) -> Display:
    run, settings = model.manifest, model.settings
    where = f"at count {run.min_count:,}" if run.min_count else f"in {run.segments:,} segments"
    found = counted(run.itemsets, f"{settings.target} itemset")
    found += f" of {counted(run.baskets, 'basket')} {where}"
    if run.itemsets > MOST_TO_DISPLAY or not model.has_rules:
        return Display(found)
    try:
        number, top = count_rules(model)
    except LimitError as error:
        return Display(found, str(error))
    found += f", and {counted(number, 'rule')} at confidence {settings.min_confidence:g}"
    found += f" and significance {settings.significance:g}" if settings.significance else ""
    extra = [name for name in ("adjusted_lift", "extra_value") if name in settings.basket_measures]
    schema = replace(model.schema(), measures=(FREQ, "confidence", "lift", *extra))
    best = _without_mirrors(pa.table(schema.rule_batch(top)), settings.segment_cols)
    by = "extra value" if settings.value_col else "baskets beyond chance"
    tables = [(f"The first by {by}, without their mirror images", best)]
    advice = why_few_rules(model, number)
    return Display(found, advice and spell(advice, str), tables, model.names)


def of_comparison(analysis: Analysis) -> Display:
    record, (itemsets, rules) = analysis.record, (analysis.tables[n] for n in ("itemsets", "rules"))
    before, after = counted(record["baskets_before"], "basket"), record["baskets_after"]
    headline = (
        f"{counted(itemsets.rows, 'itemset')} and {counted(rules.rows, 'rule')} changed beyond "
        f"chance (significance {record['significance']:g}), between {before} before and "
        f"{after:,} after"
    )
    advice, tables = None, []
    if not (record["itemsets_before"] or record["itemsets_after"]):
        advice = "No itemset passed the thresholds on either side. Lower min_support or min_count."
    for table, measure, sides in (
        (itemsets, "support", [ITEMS]),
        (rules, "confidence", [ANTECEDENT, CONSEQUENT]),
    ):
        columns = [*sides, f"{measure}_before", f"{measure}_after", "extra_baskets"]
        top = table.top("extra_baskets", SHOWN_ROWS).select([*record["segment_cols"], *columns])
        tables.append((f"The changes of {measure} that move most baskets", top))
    return Display(headline, advice, tables, analysis.names)


def count_rules(model: Model) -> tuple[int, RuleArray]:
    """How many rules there are, and the best, without keeping the others."""
    dictionary = model.dictionary

    def add(one: tuple[int, RuleArray], other: tuple[int, RuleArray]) -> tuple[int, RuleArray]:
        return one[0] + other[0], top_rules(dictionary, [one[1], other[1]])

    def task(blocks: Iterator[RuleArray]) -> list[tuple[int, RuleArray]]:
        return [reduce(add, ((len(rules), rules) for rules in blocks), nothing)]

    nothing = 0, RuleArray.concat([])
    return reduce(add, model.rules().map_partitions(task).collect(), nothing)


def _without_mirrors(rules: pa.Table, segment_cols: Sequence[str]) -> pa.Table:
    first: dict[Any, int] = {}
    for row, rule in enumerate(rules.to_pylist()):
        sides = frozenset(repr(rule[side]) for side in (ANTECEDENT, CONSEQUENT))
        first.setdefault((sides, repr([rule[name] for name in segment_cols])), row)
    return rules.take(pa.array(first.values(), pa.int64()))[:SHOWN_ROWS]


def _html_table(table: pa.Table, names: pa.Table | None) -> str:
    frame = to_frame(table, names)
    namesakes = Counter(names["name"].to_pylist() if names else ())

    def label(item: Any, name: Any) -> str:
        text = f"{name} ({item})" if namesakes[name] > 1 else str(name)
        return f'"{text}"' if "," in text else text

    columns = []
    for name in table.column_names:
        if name in SET_COLUMNS:
            pairs = zip(frame[name], frame.get(f"{name}_names", frame[name]), strict=True)
            cells, side = [", ".join(map(label, *pair)) for pair in pairs], "left"
        else:
            cells, side = list(map(_format(name), table[name].to_pylist())), "right"
        style = f' style="text-align: {side}"'
        heading = _tag("th", _HEADINGS.get(name, name.replace("_", " ")), style)
        columns.append([heading, *(_tag("td", cell, style) for cell in cells)])
    head, *body = (f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    return f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"


def _format(column: str) -> Callable[[Any], str]:
    measure = column.removesuffix("_before").removesuffix("_after")
    formats = {FREQ: ",", "confidence": ".1%", "support": ".2%", "extra_baskets": "+,.0f"}
    formats |= dict.fromkeys(("lift", "adjusted_lift", "extra_value"), ",.2f")
    return lambda value: "" if value is None else format(value, formats.get(measure, ""))


def _tag(name: str, text: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>{html.escape(text)}</{name}>"

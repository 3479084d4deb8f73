"""What `fpdist mine` prints when it is done: the counts, the best rules, and what to try next."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import click
import pyarrow as pa
from rich import box
from rich.table import Table

from fpdist.cli.options import flag
from fpdist.cli.terminal import plain_console, printable
from fpdist.inputs.secrets import redact
from fpdist.model.manifest import Manifest
from fpdist.report.wording import LEFT_OUT, counted
from fpdist.settings import PARAMETERS, Settings


def show(
    run: Manifest,
    settings: Settings,
    best: list[dict[str, Any]],
    names: pa.Table | None,
    written: list[str],
) -> None:
    console = plain_console()
    for line in _counts(run, settings):
        console.print(line, soft_wrap=True)
    if best:
        console.print(
            _table(
                best, settings, dict(zip(*names.to_pydict().values(), strict=True)) if names else {}
            )
        )
    say(_hints(run, settings), written)


def say(lines: Iterable[str], written: list[str]) -> None:
    for line in (*lines, *([f"Wrote {', '.join(written)}"] if written else [])):
        click.echo(printable(redact(line)))


def _counts(run: Manifest, settings: Settings) -> Iterator[str]:
    read = counted(run.baskets, "basket")
    if run.segments is not None:
        read += f" in {counted(run.segments, 'segment')}"
    yield f"Read {read}, with {counted(run.distinct_items, 'distinct item')}."
    for reason, (noun, why) in LEFT_OUT.items():
        if number := run.left_out.get(reason):
            yield f"Left out {counted(number, noun)} {why}."
    found = counted(run.itemsets, f"{settings.target} itemset")
    if run.min_count and run.baskets:
        found += f" at support {run.min_count / run.baskets:.4g} (count {run.min_count:,})"
    if run.rules is not None:
        found += f", and {counted(run.rules, 'rule')} at confidence {settings.min_confidence:g}"
    yield f"Found {found}."


def _table(rules: list[dict[str, Any]], settings: Settings, names: Mapping[Any, str]) -> Table:
    namesakes = Counter(names.values())

    def label(item: Any) -> str:
        name = names.get(item, item)
        text = printable(f"{name} ({item})" if namesakes[name] > 1 else name)
        return f'"{text}"' if "," in text else text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in (*settings.segment_cols, "Baskets with", "also have"):
        table.add_column(printable(heading), overflow="fold")
    for heading in ("confidence", "lift", "support"):
        table.add_column(heading, justify="right", no_wrap=True)
    for rule in rules:
        table.add_row(
            *(printable(rule[name]) for name in settings.segment_cols),
            *(", ".join(map(label, rule[side])) for side in ("antecedent", "consequent")),
            f"{rule['confidence']:.1%}",
            f"{rule['lift']:,.2f}",
            f"{rule['support'] * 100:.3g}%",
        )
    return table


def _hints(run: Manifest, settings: Settings) -> Iterator[str]:
    if run.items_differing_in_case:
        yield (
            f"Kept apart {counted(run.items_differing_in_case, 'item')} that only letter case "
            "tells from another. --ignore-case merges them."
        )
    if settings.top_k and settings.segment_cols:
        yield "The table segments has the count that --top-k came to in each segment."
    floors = _given(settings, "min_support", "min_count")
    more = f"lower {' and '.join(floors)}" if floors else "raise --top-k"
    filters = _given(
        settings,
        *("min_length", "max_length", "include_items", "antecedent_items", "consequent_items"),
    )
    if not run.baskets:
        yield "There was no basket to mine."
    elif not run.itemsets:
        loosen = f", or loosen {' or '.join(filters)}" if filters and run.frequent_items else ""
        yield f"No itemset passed: {more}{loosen}."
    elif run.rules == 0 and run.itemsets == run.frequent_items and settings.keeps_subsets:
        length = "raise --max-length" if settings.max_length == 1 else more
        yield f"No rule passed, since no two items are in an itemset together: {length}."
    elif run.rules == 0:
        filters += _given(settings, "min_lift", "max_p_value")
        loosen = f", or loosen {' or '.join(filters)}" if filters else ""
        yield f"No rule passed: lower --min-confidence, or {more}{loosen}."


def _given(settings: Settings, *names: str) -> list[str]:
    return [flag(name) for name in names if getattr(settings, name) != PARAMETERS[name].default]

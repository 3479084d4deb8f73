"""What a page says and holds, for each kind of result."""

from dataclasses import dataclass

import pyarrow as pa

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.engine.dataset import Dataset
from fpdist.model.model import Model
from fpdist.present import wording
from fpdist.present.report.numbering import blocks_of, dictionary_of, numbered
from fpdist.present.report.tables import (
    PageTable,
    changes,
    commonest_itemsets,
    evaluated_rules,
    mined_rules,
)
from fpdist.present.trust import trust_in_changes, trust_in_evaluation, trust_in_rules
from fpdist.settings import Settings
from fpdist.store.findings import Findings
from fpdist.store.kinds import ITEMSETS, RULES


@dataclass(frozen=True)
class Outline:
    kind: str
    title: str
    sentences: list[str]
    trust: str
    """How far the rules can be believed."""
    figures: dict[str, int]
    settings: Settings
    dictionary: ItemDictionary
    names: pa.Table | None
    tables: list[PageTable]
    itemsets: pa.Table | None = None


def outline_of_model(model: Model, limit: int, name: str | None, with_rules: bool) -> Outline:
    run, settings, dictionary = model.manifest, model.settings, model.dictionary
    tables = [mined_rules(model, limit)] if with_rules and model.has_rules else []
    figures = {"baskets": run.baskets}
    if settings.segment_cols:
        figures["segments"] = len(dictionary.baskets)
    else:
        figures["frequent items"] = len(dictionary)
    figures["combinations"] = run.itemsets
    if tables:
        figures["rules"] = tables[0].found
    return Outline(
        "mined",
        f"What goes together in {wording.subject(run.input, name)}",
        wording.describe(run, settings, bool(tables)),
        trust_in_rules(settings, run.input),
        figures,
        settings,
        dictionary,
        model.names,
        tables,
        commonest_itemsets(model) if run.itemsets and not figures.get("rules") else None,
    )


def outline_of_evaluation(findings: Findings, limit: int) -> Outline:
    record, settings = findings.record, Settings.of(findings.record["parameters"])
    dictionary, rows = _in_item_numbers(findings)
    return Outline(
        "evaluated",
        f"How the rules hold in {wording.subject(record['input'], 'new baskets')}",
        wording.describe_evaluation(record, settings),
        " ".join(trust_in_evaluation(record)),
        {
            "new baskets": record["baskets"],
            "rules": record["rules"],
            "hold": record.get(
                "holding", record["still_confident"]
            ),  # earlier releases had no test
            "never fired": record["never_fired"],
        },
        settings,
        dictionary,
        findings.names,
        [evaluated_rules(some, dictionary, limit) for some in rows.values()],
    )


def outline_of_comparison(findings: Findings, limit: int) -> Outline:
    record, settings = findings.record, Settings.of(findings.record["parameters"])
    dictionary, rows = _in_item_numbers(findings)
    stored = findings.tables
    # Half of the page is each table's, and so is whatever the other cannot fill.
    of_rules = min(stored[RULES].rows, max(limit - limit // 2, limit - stored[ITEMSETS].rows))
    limits = {RULES: of_rules, ITEMSETS: limit - of_rules}
    subjects = dict.fromkeys(wording.subject(record[f"input_{s}"]) for s in ("before", "after"))
    return Outline(
        "changed",
        f"What changed {'in' if len(subjects) == 1 else 'from'} {' to '.join(subjects)}",
        wording.describe_comparison(record, settings),
        trust_in_changes(record),
        {
            "baskets before": record["baskets_before"],
            "baskets after": record["baskets_after"],
            "changed combinations": stored[ITEMSETS].rows,
            "changed rules": stored[RULES].rows,
        },
        settings,
        dictionary,
        findings.names,
        [changes(name, some, dictionary, max(limits[name], 1)) for name, some in rows.items()],
    )


def _in_item_numbers(findings: Findings) -> tuple[ItemDictionary, dict[str, Dataset[pa.Table]]]:
    """A dictionary of the items that the tables mention, and those with rows, the rules first."""
    names = [n for n in (RULES, ITEMSETS) if n in findings.tables and findings.tables[n].rows]
    blocks = {n: blocks_of(findings.tables[n], len(findings.segment_cols(n))) for n in names}
    dictionary = dictionary_of(list(blocks.values()))
    return dictionary, {name: numbered(some, dictionary) for name, some in blocks.items()}

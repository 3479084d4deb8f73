"""What a page says and holds, for each kind of result."""

from dataclasses import dataclass

import pyarrow as pa

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.model.model import Model
from fpdist.report import wording
from fpdist.report.tables import PageTable, commonest_itemsets, mined_rules
from fpdist.settings import Settings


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
        f"What goes together in {wording.subject(run, name)}",
        wording.describe(run, settings, bool(tables)),
        wording.trust(settings),
        figures,
        settings,
        dictionary,
        model.names,
        tables,
        commonest_itemsets(model) if run.itemsets and not figures.get("rules") else None,
    )

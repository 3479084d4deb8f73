"""Each item's best partners."""

from functools import partial

import pyarrow as pa

from fpdist.arrays.rules import RuleArray
from fpdist.columns import FREQ, ITEM
from fpdist.model.model import Model
from fpdist.model.options import basket_filters, for_pairs
from fpdist.model.pairs import checked_pairs, frequent_pairs
from fpdist.model.schema import Schema
from fpdist.rules.partners import best_partners, check_related, ranks
from fpdist.rules.recommend import check_k
from fpdist.store.findings import Findings, LargeTable
from fpdist.store.kinds import PARTNERS, RELATED


def related(model: Model, k: int = 5, by: str = "cosine") -> Findings:
    """Each item's k best partners by a measure, among the frequent pairs that pass the filters."""
    check_k(k)
    check_related(model.settings, by)
    checked = checked_pairs(model)
    pairs = checked or frequent_pairs(model)
    evidence = for_pairs(model.settings).basket_measures if checked else ()
    as_batch = partial(_as_batch, model.schema((by, *evidence)))
    table = LargeTable.computed(
        best_partners(pairs, model.dictionary, k, by).map(as_batch),
        as_batch(RuleArray.concat([])).schema,
    )
    record = {
        "k": k,
        "by": by,
        "filters": basket_filters(model.settings),
        "checked": checked is not None,
        "run_id": model.manifest.run_id,
        "segment_cols": model.settings.segment_cols,
    }
    return Findings(PARTNERS, {RELATED: table}, record, model.names)


def _as_batch(schema: Schema, pairs: RuleArray) -> pa.RecordBatch:
    """A pair is the rule from an item to its partner."""
    dictionary, item, partner = schema.dictionary, pairs.antecedents, pairs.consequents
    columns = {
        ITEM: dictionary.decode(item.items),
        "rank": ranks(pairs) + 1,
        RELATED: dictionary.decode(partner.items),
        FREQ: pairs.freq,
        "item_freq": item.counts,
        "related_freq": partner.counts,
    }
    columns |= {name: pairs.measure(name, dictionary) for name in schema.measures}
    return schema.batch(dictionary.segment[item.items], columns)

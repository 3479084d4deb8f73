"""How rules do on baskets that they were not mined from: their counts, and whether they hold."""

from dataclasses import replace
from functools import partial
from math import log

import numpy as np
import pyarrow as pa

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.rules import RuleArray
from fpdist.columns import ADJUSTED_LIFT, CONSEQUENT_VALUE, CUSTOMERS, HOLDS, VALUE
from fpdist.engine.dataset import Dataset
from fpdist.kernels.itemsets import Array
from fpdist.measures import Counts
from fpdist.rules.baskets import BasketCounter
from fpdist.rules.findings import Columns, Findings, rule_columns
from fpdist.rules.support import Supersets
from fpdist.rules.trust import LOG_P_VALUE, measured_by_customer, measured_by_size
from fpdist.rules.values import valued_rules
from fpdist.settings import Settings

HOLDS_AT = 0.05  # the level of each rule's own test, with no correction for their number
AS_MINED = {"mined_confidence": "confidence", "mined_lift": "lift"}


def evaluated(
    rules: Dataset[RuleArray], new: Supersets, dictionary: ItemDictionary, settings: Settings
) -> Findings[RuleArray]:
    """The rules with their counts and measures in the new baskets, and a few as they were mined."""
    counter = BasketCounter.of(new, dictionary, settings, by_size=True)
    rules = rules.map(partial(_as_mined, dictionary))
    rules = measured_by_size(rules, counter, dictionary, tested=True, recounted=True)
    further: list[str] = []
    if settings.customer_col:
        rules = measured_by_customer(rules, new, dictionary, settings, tested=True).blocks
        further.append(CUSTOMERS)
    if settings.value_col:
        rules = valued_rules(rules, new, dictionary, settings)
        further += [VALUE, CONSEQUENT_VALUE]
    with_columns = partial(_with_columns, dictionary, counter.totals.sum(axis=1), further)
    return Findings(rules.map(with_columns), with_columns(RuleArray.concat([])))


def _as_mined(dictionary: ItemDictionary, rules: RuleArray) -> RuleArray:
    measured = {column: rules.measure(name, dictionary) for column, name in AS_MINED.items()}
    return replace(rules, measured=measured)


def _with_columns(
    dictionary: ItemDictionary, segment_baskets: Array, further: list[str], rules: RuleArray
) -> tuple[RuleArray, Columns]:
    measure = partial(rules.measure, dictionary=dictionary)
    baskets = segment_baskets[dictionary.segment_of(rules.consequents)]
    counts = Counts(rules.freq, rules.antecedents.counts, rules.consequents.counts, baskets)
    return rules, {
        **rule_columns(counts),
        ADJUSTED_LIFT: pa.array(measure(ADJUSTED_LIFT), mask=np.isnan(measure(ADJUSTED_LIFT))),
        HOLDS: measure(LOG_P_VALUE) <= log(HOLDS_AT),
        **{name: measure(name) for name in (*AS_MINED, *further)},
    }

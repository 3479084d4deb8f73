"""The pairs of items from which `related` chooses. A pair is a rule from an item to its partner.

`significance` and `min_customers` apply to pairs as to any rule. Both need the baskets, so the
pairs that pass are saved with the model.
"""

from fpdist.arrays.rules import RuleArray
from fpdist.engine.dataset import Dataset
from fpdist.errors import UsageError
from fpdist.model.model import NEEDS_THE_BASKETS, Model
from fpdist.model.options import basket_filters, for_pairs
from fpdist.rules.partners import options_that_hide_pairs, pair_rules
from fpdist.rules.trust import checked_in_baskets


def frequent_pairs(model: Model) -> Dataset[RuleArray]:
    return pair_rules(model.itemsets().families, model.dictionary)


def checked_pairs(model: Model) -> Dataset[RuleArray] | None:
    """Those that pass the model's basket filters, with their measures from the baskets.

    None if it has no such filter, lacks some pairs, or was saved without the verdicts.
    """
    settings = for_pairs(model.settings)
    if not basket_filters(settings) or options_that_hide_pairs(settings):
        return None
    if baskets := model.baskets:
        pairs, _ = checked_in_baskets(
            frequent_pairs(model),
            baskets.encoded,
            model.dictionary,
            settings,
            baskets.frequent_items,
        )
        return pairs
    if model.stored.pairs and model.stored.pairs.include(settings):
        return model.stored.pairs.passing(settings)
    if basket_filters(settings) == basket_filters(model.manifest.settings):
        return None
    raise UsageError(NEEDS_THE_BASKETS)

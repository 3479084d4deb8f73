"""Finding the cause of few rules: an item's spelling, the confidence, a filter or the support."""

from fpdist.fpgrowth.rank import lengths
from fpdist.model.advice.offers import (
    LEAST_COUNT,
    WANTED_ITEMSETS,
    Offer,
    looser_filters,
    lower_confidence,
    lower_support,
)
from fpdist.model.advice.spelling import mistyped
from fpdist.model.advice.trials import rules_of, sampled
from fpdist.model.model import Model
from fpdist.model.options import basket_filters
from fpdist.settings import Settings, Trait

FEW_RULES = 5
NOT_TRIED = "Ask for its advice to have lower supports tried."


def why_few_rules(model: Model, found: int, may_mine: bool = True) -> str | None:
    """A few sentences on a model that has `found` rules, with options in backticks.

    None if there is nothing to say. Trying a lower support takes mining again, which can be slow,
    so it is done only if the caller `may_mine`.
    """
    if found >= FEW_RULES or not model.has_rules:
        return None
    if not model.manifest.baskets:
        return "There was no basket to mine."
    if cause := mistyped(model):
        return cause
    if not model.has_rule_counts or (basket_filters(model.settings) and not model.baskets):
        return None if found else "This saved result has no rule. Mine again to see why."
    if model.itemsets().longest < 2:
        return _support_too_high(model, may_mine)

    with sampled(model) as sample:
        offer = lower_confidence(rules_of(sample), model.settings)
        if not offer.rules and not found:
            return _filters_too_strict(sample) or _support_too_high(model, may_mine)
    causes, advice = [], None
    if offer.changes and offer.rules > found:
        causes = [_few_reach_the_confidence(model.settings, found)]
        advice, found = f"{causes[0]} {offer}", offer.rules
    tries_lower = found < FEW_RULES and may_mine and _could_go_lower(model)
    if tries_lower and (deeper := lower_support(model, to_beat=found)):
        return " ".join([*causes, "Few combinations of items are frequent.", str(deeper)])
    return advice


def _few_reach_the_confidence(settings: Settings, found: int) -> str:
    few = {0: "No rule reaches", 1: "Only 1 rule reaches"}.get(found, f"Only {found} rules reach")
    return f"{few} a confidence of {settings.min_confidence:g}."


def _filters_too_strict(sample: Model) -> str | None:
    if (offer := looser_filters(sample)) is None:
        return None
    option = next(name for name in reversed(offer.changes) if name != "min_confidence")
    cause = f"No rule passes `{option}` {getattr(sample.settings, option):g}."
    return f"{cause} {offer}{_caution(offer, option)}"


def _caution(offer: Offer, option: str) -> str:
    """For rules that are had only by giving up a filter altogether."""
    if offer.changes[option] is not None:
        return ""
    if option == "min_customers":
        return " Each could be the habit of a few customers."
    return " Chance alone could explain them. Rarer items may have real rules."


def _support_too_high(model: Model, may_mine: bool) -> str:
    """For a model that has no rules at any confidence."""
    cause = _why_no_combinations(model)
    if not model.baskets:
        return f"{cause} Mine again with a lower `min_support`."
    totals = model.baskets.encoded.totals
    if 2 * totals.pairs <= totals.items:  # `pairs` sums half of each basket's size squared
        return "No basket has two items. If a row is one item, give `basket_col` and `item_col`."
    if not may_mine:
        return f"{cause} {NOT_TRIED}"
    if offer := lower_support(model, to_beat=0):
        return f"{cause} {offer}"
    limits = _constraints(model.settings)
    if model.settings.min_length > 2:
        limits.append("`min_length`")
    loosen = f", so loosen {' or '.join(limits)}" if limits else ""
    return f"{cause} A far lower support gives no rule either{loosen}."


def _why_no_combinations(model: Model) -> str:
    settings, run = model.settings, model.manifest
    if settings.max_length == 1:
        return "A rule needs two items, and `max_length` is 1."
    if settings.top_k and run.itemsets:
        return f"The {settings.top_k:,} most frequent itemsets make no rule."
    items = f"{settings.min_length} items" if settings.min_length > 2 else "two items"
    if limits := _constraints(settings):
        items += f" that {' and '.join(limits)} {'allows' if len(limits) == 1 else 'allow'}"
    if run.min_count:
        return f"No {items} are together in {run.min_count:,} of the {run.baskets:,} baskets."
    return f"No {items} are together often enough in any segment."


def _constraints(settings: Settings) -> list[str]:
    return [f"`{name}`" for name in settings.given(Trait.CONSTRAINT)]


def _could_go_lower(model: Model) -> bool:
    """Whether it has few combinations of items, at a count that leaves room below it."""
    shortest, _ = lengths(model.settings)
    single_items = len(model.dictionary) if shortest == 1 else 0
    has_few = model.manifest.itemsets - single_items < WANTED_ITEMSETS
    return bool(model.baskets and has_few and model.dictionary.min_count.max() > LEAST_COUNT)

"""What a model's questions need to know of its settings, from the parameters' declared traits."""

from dataclasses import replace
from typing import Any

from fpdist.columns import FREQ
from fpdist.settings import Settings, Trait

RULE_OPTIONS = Settings.options(Trait.CHANGEABLE)
"""What can change without mining again."""


def basket_columns(settings: Settings) -> dict[str, Any]:
    """The options that name columns of the baskets, such as `weight_col`, where they are given."""
    return {name: getattr(settings, name) for name in settings.given(Trait.BASKET_COLUMN)}


def basket_filters(settings: Settings) -> dict[str, Any]:
    """The filters in use that count a rule in the baskets again, with their values."""
    names = settings.given(Trait.RULE_FILTER | Trait.NEEDS_BASKETS)
    return {name: getattr(settings, name) for name in names}


def without_basket_measures(settings: Settings) -> Settings:
    """Settings that give the same rules, with only those measures that their filters need."""
    customer_col = settings.customer_col if basket_filters(settings) else None
    return replace(settings, measures=(), value_col=None, customer_col=customer_col)


def for_itemsets_alone(settings: Settings) -> Settings:
    """Settings that give the same itemsets, and rules for which no basket is counted again."""
    unset: dict[str, Any] = dict.fromkeys(Settings.options(Trait.NEEDS_BASKETS))
    return replace(settings, measures=(), **unset)


def for_pairs(settings: Settings) -> Settings:
    """Settings under which only the basket filters drop a rule, whatever its confidence."""
    filters: dict[str, Any] = dict.fromkeys(settings.further_filters) | basket_filters(settings)
    return replace(without_basket_measures(settings), min_confidence=0, **filters)


def evidence_columns(settings: Settings) -> tuple[str, ...]:
    """The measures for people to read: those asked for, and then what each rule rests on."""
    return tuple(dict.fromkeys([*settings.measure_columns, FREQ, *settings.basket_measures]))

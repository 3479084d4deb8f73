"""What a model's questions need to know of its settings, from the parameters' declared traits."""

from dataclasses import replace
from typing import Any

from fpdist.columns import FREQ
from fpdist.settings import Settings, Trait

RULE_OPTIONS = Settings.options(Trait.CHANGEABLE)
"""What can change without mining again."""
BASKET_FILTERS = Settings.options(Trait.RULE_FILTER | Trait.NEEDS_BASKETS)
"""The filters that count a rule in the baskets again."""


def basket_columns(settings: Settings) -> dict[str, Any]:
    """The options that name columns of the baskets, such as `weight_col`, where they are given."""
    return {name: getattr(settings, name) for name in settings.given(Trait.BASKET_COLUMN)}


def filters_in_baskets(settings: Settings) -> bool:
    return any(getattr(settings, name) is not None for name in BASKET_FILTERS)


def without_basket_measures(settings: Settings) -> Settings:
    """Settings that give the same rules, with only those measures that their filters need."""
    customer_col = settings.customer_col if filters_in_baskets(settings) else None
    return replace(settings, measures=(), value_col=None, customer_col=customer_col)


def for_itemsets_alone(settings: Settings) -> Settings:
    """Settings that give the same itemsets, and rules for which no basket is counted again."""
    unset: dict[str, Any] = dict.fromkeys(Settings.options(Trait.NEEDS_BASKETS))
    return replace(settings, measures=(), **unset)


def evidence_columns(settings: Settings) -> tuple[str, ...]:
    """The measures for people to read: those asked for, and then what each rule rests on."""
    return tuple(dict.fromkeys([*settings.measure_columns, FREQ, *settings.basket_measures]))

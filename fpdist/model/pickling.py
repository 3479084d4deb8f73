"""A model in process as plain data."""

from dataclasses import replace
from functools import partial
from typing import TypeVar

from fpdist.model.model import Model

T = TypeVar("T")


def picklable(model: Model) -> Model:
    """With all that it would read or compute on demand at hand, and without what it has cached."""
    itemsets, rules, values = model.itemsets(), model.stored_rules, model.stored_values
    supersets = model.supersets and model.supersets()
    if supersets and not model.baskets:  # a fitted model's are its baskets, which are at hand
        supersets = replace(supersets, blocks=supersets.blocks.persist())
    return replace(
        model,
        itemsets=partial(_same, itemsets),
        supersets=partial(_same, supersets) if supersets else None,
        stored_rules=rules and replace(rules, blocks=rules.blocks.persist()),
        stored_values=values and values.persist(),
        persisted=[itemsets.families],
    )


def _same(value: T) -> T:
    return value

"""Which rules are kept, and what is said of them. A mined model can change all of these.

A new filter is declared here with the traits of FILTER, and applied in `rules/filter.py` or, if it
needs the baskets, in `rules/trust.py`.
"""

from dataclasses import dataclass

from fpdist.measures import FROM_BASKETS, MEASURES, SHORTHANDS
from fpdist.settings.declare import Declared, Trait, count, declare, share

FILTER = Trait.RULE_FILTER | Trait.CHANGEABLE
MEASURE_NAMES = (*MEASURES, *FROM_BASKETS, *SHORTHANDS)


@dataclass(frozen=True)
class RuleSettings(Declared):
    min_confidence: float = share(0.8, "The least confidence of a rule.", FILTER)
    min_lift: float | None = declare(
        None,
        float,
        "The least lift of a rule.",
        allowed="0 or more",
        check=lambda lift: lift >= 0,
        traits=FILTER,
    )
    max_p_value: float | None = share(
        None, "The largest p-value of a rule (one-sided Fisher).", FILTER
    )
    significance: float | None = declare(
        None,
        float,
        "Keep only rules that beat chance: without any association, the chance of any rule at all "
        "is at most this, such as 0.05.",
        allowed="above 0 and at most 1",
        check=lambda alpha: 0 < alpha <= 1,
        traits=FILTER | Trait.NEEDS_BASKETS,
    )
    min_customers: int | None = count(
        None,
        "The least number of distinct customers who have both sides of a rule in a basket.",
        traits=FILTER | Trait.NEEDS_BASKETS,
    )
    prune_redundant: bool = declare(
        False,
        bool,
        "Drop a rule if part of its antecedent predicts the consequent at least as well.",
        allowed="true or false",
        traits=FILTER,
    )
    measures: tuple[str, ...] = declare(
        (),
        str,
        "More columns for the rules, such as adjusted_lift, leverage, counts or all.",
        many=True,
        allowed="one of " + ", ".join(MEASURE_NAMES),
        check=MEASURE_NAMES.__contains__,
        traits=Trait.CHANGEABLE,
    )

    @property
    def further_filters(self) -> tuple[str, ...]:
        """The names of the filters that are in use, besides `min_confidence`, which always is."""
        return tuple(name for name in self.given(Trait.RULE_FILTER) if name != "min_confidence")

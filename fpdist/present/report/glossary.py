"""What the page's columns mean, and what they do not allow for."""

from collections.abc import Collection

from fpdist.measures import ALWAYS

# By the column that calls for it: a term, and its meaning.
_OF_RULES = {
    "support": (
        "Count and support",
        "How many baskets have every item of the rule, and their share of all baskets (of its "
        "segment, if it has one). A rule that rests on a few baskets may be chance.",
    ),
    "customers": (
        "Customers",
        "How many different customers those baskets came from. A basket with no customer counts "
        "as one. A rule of many baskets and few customers is somebody's habit.",
    ),
    "confidence": (
        "Confidence",
        "Of the baskets with the “if” items, the share that also have the “then” items. It is "
        "high for anything popular, so check the lift.",
    ),
    "lift": (
        "Lift",
        "The confidence divided by the usual rate of the “then” items. It does not allow for the "
        "size of baskets: large ones hold everything, so unrelated items often have a lift well "
        "above 1. And a link is not a cause.",
    ),
    "adjusted_lift": (
        "Adjusted lift",
        "The lift among baskets of like size. At 1 there is no link; below 1 the items keep apart.",
    ),
    "extra_baskets": (
        "Extra baskets",
        "How many more baskets have both sides than the usual rate would give. It is large only "
        "when a rule is both common and strong. Like lift, it does not allow for basket size.",
    ),
    "value": (
        "Value and “Then” value",
        "What the row's own items came to, in the baskets that have them all; and the part of "
        "that from a rule's “then” items. Rows share baskets, so their values do not add up.",
    ),
    "extra_value": (
        "Extra value",
        "The part of the “then” value beyond what chance would bring anyway, by the smaller of "
        "lift and adjusted lift. It is no forecast of what a promotion would bring.",
    ),
    "p_value": (
        "p-value",
        "How often chance alone would give figures so far apart, for this one row. It allows "
        "neither for basket size nor for the number of rules tried: of a million, some always "
        "look convincing.",
    ),
    "antecedent_freq": ("“If” count", "How many baskets have the “if” items."),
    "consequent_freq": ("“Then” count", "How many baskets have the “then” items."),
    "baskets": ("All baskets", "How many there are in all, or in the rule's segment."),
    "leverage": ("Leverage", "The extra baskets as a share of all baskets. At 0 there is no link."),
    "conviction": (
        "Conviction",
        "How many times as often the rule would fail if its sides were not linked. At 1 there is "
        "no link; it is infinite for a rule that never fails.",
    ),
    "zhang": ("Zhang", "From -1, where the sides keep apart, through 0 for no link, to 1."),
    "jaccard": ("Jaccard", "Of the baskets with either side, the share that have both."),
    "certainty": (
        "Certainty",
        "How much of the way from the usual rate to 100% the confidence goes. At 0 there is no "
        "link.",
    ),
    "kulczynski": ("Kulczynski", "The average of the rule's confidence in its two directions."),
    "cosine": ("Cosine", "The geometric mean of the rule's confidence in its two directions."),
    "imbalance": ("Imbalance", "From 0, where both sides are equally common, to 1."),
    "chi_squared": (
        "Chi squared",
        "How far the counts are from those of unlinked sides. It grows with the number of baskets.",
    ),
    "odds_ratio": (
        "Odds ratio",
        "The odds of the “then” items with the “if” items, divided by their odds without them. At "
        "1 there is no link.",
    ),
}
_OF_EVALUATIONS = {
    "mined_lift": (
        "Mined confidence and mined lift",
        "The rule's figures on the baskets that it was mined from. All the others are of the new "
        "baskets. Rules picked for their high figures tend to fall back.",
    ),
    "change": ("Change", "The new confidence less the mined one, in percentage points."),
    "holds": (
        "Outcome",
        "A rule holds if it beats chance on the new baskets too, by a test at 5% that allows for "
        "basket size. So about one in twenty would hold by luck. It never fired if none of them "
        "had its “if” items.",
    ),
}
_OUTCOME_BY_CONFIDENCE = (  # for an evaluation that an earlier release saved
    "A rule holds if its confidence on the new baskets still meets the model's threshold. It "
    "never fired if none of them had its “if” items."
)
_OF_COMPARISONS = {
    "confidence": (
        "Confidence",
        "Of the baskets with the “if” items, the share that also have the “then” items.",
    ),
    "support": (
        "Support",
        "The share of all baskets (of its segment, if it has one) with a combination.",
    ),
    "change": ("Change", "After less before, in percentage points."),
    "extra_baskets": (
        "Extra baskets",
        "How many more baskets had all the items after than the rate before would give. It is "
        "negative for a fall.",
    ),
    "p_value": (
        "p-value",
        "How often chance alone would part the two sides so far, for this one row. The bar that "
        "rows had to pass allows for the number tried.",
    ),
    **{column: _OF_RULES[column] for column in ("lift", "customers", "value")},
}
_COUNTS = {"antecedent_freq", "consequent_freq", "baskets"}


def glossary(kind: str, columns: Collection[str], asked_for: Collection[str]) -> dict[str, str]:
    """The terms for a page whose tables have these `columns`.

    A page always has a rule's counts, but shows them only if they were `asked_for`.
    """
    stems = {column.removesuffix("_before").removesuffix("_after") for column in columns}
    shown = {*(stems - _COUNTS), *(stems & set(asked_for)), *ALWAYS, "extra_baskets", "change"}
    entries = {"changed": _OF_COMPARISONS, "evaluated": _OF_EVALUATIONS | _OF_RULES}
    terms = dict(term for column, term in entries.get(kind, _OF_RULES).items() if column in shown)
    if kind == "evaluated":
        terms.setdefault("Outcome", _OUTCOME_BY_CONFIDENCE)
    return terms

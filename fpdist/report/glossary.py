"""What the page's columns mean, and what they do not allow for."""

from collections.abc import Collection

# Each term, with the column that calls for it.
TERMS = {
    "Count and support": (
        "freq",
        "How many baskets have every item of the rule, and their share of all baskets (of its "
        "segment, if it has one). A rule that rests on a few baskets may be chance.",
    ),
    "Confidence": (
        "antecedent_freq",
        "Of the baskets with the “if” items, the share that also have the “then” items. It is "
        "high for anything popular, so check the lift.",
    ),
    "Lift": (
        "freq",
        "The confidence divided by the usual rate of the “then” items. It does not allow for the "
        "size of baskets: large ones hold everything, so unrelated items often have a lift well "
        "above 1. And a link is not a cause.",
    ),
    "Adjusted lift": (
        "adjusted_lift",
        "The lift among baskets of like size. At 1 there is no link; below 1 the items keep apart.",
    ),
    "Extra baskets": (
        "freq",
        "How many more baskets have both sides than the usual rate would give. It is large only "
        "when a rule is both common and strong. Like lift, it does not allow for basket size.",
    ),
    "Value": (
        "value",
        "What the rule's own items came to, in the baskets that have them all. “Then” value is the "
        "part of it from the “then” items.",
    ),
    "Extra value": (
        "extra_value",
        "The part of the “then” value beyond what baskets of like size would bring anyway.",
    ),
    "p-value": (
        "p_value",
        "How often chance alone would give figures so far apart, for this one row. It allows "
        "neither for basket size nor for the number of rules tried: of a million, some always "
        "look convincing.",
    ),
}


def glossary(columns: Collection[str]) -> dict[str, str]:
    return {term: meaning for term, (column, meaning) in TERMS.items() if column in columns}

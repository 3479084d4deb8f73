"""What the page's columns mean, and what they do not allow for."""

from collections.abc import Collection

from fpdist.measures import ALWAYS

# Each term, with the column that calls for it.
TERMS = {
    "Count and support": (
        "support",
        "How many baskets have every item of the rule, and their share of all baskets (of its "
        "segment, if it has one). A rule that rests on a few baskets may be chance.",
    ),
    "Confidence": (
        "confidence",
        "Of the baskets with the “if” items, the share that also have the “then” items. It is "
        "high for anything popular, so check the lift.",
    ),
    "Lift": (
        "lift",
        "The confidence divided by the usual rate of the “then” items. It does not allow for the "
        "size of baskets: large ones hold everything, so unrelated items often have a lift well "
        "above 1. And a link is not a cause.",
    ),
    "Adjusted lift": (
        "adjusted_lift",
        "The lift among baskets of like size. At 1 there is no link; below 1 the items keep apart.",
    ),
    "Extra baskets": (
        "lift",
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
EVALUATED = {
    "Mined confidence and lift": "The rule's figures on the baskets that it was mined from. All "
    "the others are of the new baskets. Rules picked for their high figures tend to fall back.",
    "Outcome": "A rule holds if its confidence on the new baskets still meets the model's "
    "threshold. It never fired if none of them had its “if” items.",
}
CHANGED = {
    "Confidence": "Of the baskets with the “if” items, the share that also have the “then” items.",
    "Support": "The share of all baskets (of its segment, if it has one) with a combination.",
    "Change": "After less before, in percentage points.",
    "Extra baskets": "How many more baskets had all the items after than the rate before would "
    "give. It is negative for a fall.",
    "p-value": "How often chance alone would part the two sides so far, for this one row. The bar "
    "that rows had to pass allows for the number tried.",
}


def glossary(kind: str, columns: Collection[str]) -> dict[str, str]:
    if kind == "changed":
        return CHANGED
    present = {*columns, *ALWAYS}
    terms = {term: meaning for term, (column, meaning) in TERMS.items() if column in present}
    return EVALUATED | terms if kind == "evaluated" else terms

"""How far a result can be believed: what its test allowed for, and what it assumed."""

from collections.abc import Mapping
from typing import Any

from fpdist.errors import Spelling
from fpdist.present.wording import percent
from fpdist.settings import Settings

SAME_BASKETS = (
    "These are the very baskets that were mined, so they are no check of the rules. Evaluate on "
    "others, such as those of later weeks."
)
BY_CUSTOMER = "The test took each customer, not each basket, for one trial."


def as_flag(option: str) -> str:
    """A report is made by any interface, and names options as the command does."""
    return "--" + option.replace("_", "-")


def trust_in_rules(
    settings: Settings, source: Mapping[str, Any], spelling: Spelling = as_flag
) -> str:
    """`source` is the reader's record of the input."""
    if not settings.significance:
        return (
            "These rules were not tested against chance. Lift and p-values allow neither for "
            "large baskets, which hold everything, nor for the number of rules tried. Mining with "
            f"{spelling('significance')} 0.05 keeps only the rules that stand up to both."
        )
    return (
        "Each rule passed a test that allows for basket size and for the number of rules tried. "
        "If no items were linked, the chance of any rule at all would be at most "
        f"{percent(settings.significance)}{' in each segment' if settings.segment_cols else ''}. "
        + what_the_test_assumed(settings, source, spelling)
    )


def trust_in_changes(record: Mapping[str, Any]) -> str:
    return (
        "Only changes beyond chance are listed. If nothing had changed, the chance of any row at "
        f"all would be at most {percent(record['significance'])}. "
        + what_the_comparison_assumed(record)
    )


def trust_in_evaluation(record: Mapping[str, Any], spelling: Spelling = as_flag) -> list[str]:
    sentences = [SAME_BASKETS] if record.get("same_baskets") else []
    if record.get("by_customer"):
        sentences.append(BY_CUSTOMER)
    elif "holding" in record:  # earlier releases had no test
        is_weighted = bool(record["input"].get("weight_col"))
        sentences.append(_by_basket(is_weighted, record["input"], spelling))
    return sentences


def what_the_comparison_assumed(record: Mapping[str, Any], spelling: Spelling = as_flag) -> str:
    settings = Settings.of(record["parameters"])
    return what_the_test_assumed(settings, record["input_before"], spelling)


def what_the_test_assumed(settings: Settings, source: Mapping[str, Any], spelling: Spelling) -> str:
    if settings.customer_col:
        return BY_CUSTOMER
    return _by_basket(bool(settings.weight_col), source, spelling)


def _by_basket(is_weighted: bool, source: Mapping[str, Any], spelling: Spelling) -> str:
    trials = "every basket, and every unit of weight," if is_weighted else "every basket"
    assumed = f"The test took {trials} for a different customer, so one shopper's habit can pass."
    option = spelling("customer_col")
    if column := source.get("customer_like_col"):
        return f"{assumed} If the column {column!r} tells the customers, give it as {option}."
    return f"{assumed} If a column tells the customers, give it as {option}."

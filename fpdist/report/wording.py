"""What was mined, with which thresholds, in words for a reader who has never run fpdist."""

from pathlib import PurePosixPath
from typing import Any

from fpdist.model.manifest import Manifest
from fpdist.settings import Settings

LEFT_OUT = {
    "rows_without_key": ("row", "without a basket"),
    "null_baskets": ("basket", "whose list of items was missing"),
    "large_baskets": ("basket", "over the size limit"),
}
TARGETS = {
    "closed": "Combinations found only within one and the same larger one are left out (closed).",
    "maximal": "Combinations that are part of a larger common one are left out (maximal).",
}
ITEM_LISTS = {
    "exclude_items": "Items ignored",
    "include_items": "Each combination has one of",
    "antecedent_items": "Rules start only from",
    "consequent_items": "Rules lead only to",
}
ITEMS_LISTED = 10


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float) -> str:
    return f"{share * 100:.4g}%"


def subject(run: Manifest, name: str | None) -> str:
    """What to call the data. Only the last part of a path: the page may be mailed."""
    return PurePosixPath(str(run.input.get("path") or name or "the baskets")).name


def why_no_rules(baskets: int, min_count: int, frequent_items: int) -> str:
    """Of one segment."""
    if baskets < min_count:
        return f"It has {counted(baskets, 'basket')}, and a combination needs {min_count:,}."
    enough = f"in at least {min_count:,} of its {counted(baskets, 'basket')}"
    if frequent_items < 2:
        return f"{'Only one' if frequent_items else 'No'} item is {enough}."
    return f"{frequent_items:,} items are {enough}, but no rule among them met the thresholds."


def describe(run: Manifest, settings: Settings, with_rules: bool) -> list[str]:
    sentences = _baskets(run, settings) + _combinations(run, settings)
    if with_rules:
        sentences += _rules(settings)
    for name, opening in ITEM_LISTS.items():
        if items := getattr(settings, name):
            sentences.append(f"{opening}: {_listed(items)}.")
    return sentences


def _baskets(run: Manifest, settings: Settings) -> list[str]:
    baskets = counted(run.baskets, "basket")
    if settings.segment_cols:
        baskets += f", each {' and '.join(settings.segment_cols)} on its own"
    sentences = [f"We looked for items that appear together in {baskets}."]
    if settings.weight_col:
        sentences.append(f"Each basket counts as many times as its {settings.weight_col}.")
    if where := run.input.get("where"):
        sentences.append(f"Only rows where {where} were read.")
    for reason, (noun, why) in LEFT_OUT.items():
        if number := run.left_out.get(reason):
            sentences.append(f"Left out: {counted(number, noun)} {why}.")
    return sentences


def _combinations(run: Manifest, settings: Settings) -> list[str]:
    where = " in each segment" if settings.segment_cols else ""
    floors = []
    if settings.support_floor:
        owner = "its segment's" if settings.segment_cols else "the"
        floors.append(f"{percent(settings.support_floor)} of {owner} baskets")
    if count := run.min_count or settings.min_count:
        floors.append(counted(count, "basket"))
    if len(floors) == 2 and not (settings.min_count or settings.top_k):
        floors = ["{} ({})".format(*floors)]  # the count only restates the share

    needs = [f"be in at least {floor}" for floor in floors]
    if settings.top_k:
        needs.append(f"be among the {settings.top_k:,} most frequent{where}")
    if settings.min_length > 1:
        needs.append(f"have at least {settings.min_length} items")
    if settings.max_length:
        needs.append(f"have at most {counted(settings.max_length, 'item')}")
    sentences = [f"A combination had to {_joined(needs)}."]
    return sentences + ([TARGETS[settings.target]] if settings.target in TARGETS else [])


def _rules(settings: Settings) -> list[str]:
    needs = [f"hold at least {percent(settings.min_confidence)} of the time"]
    if settings.min_lift:
        needs.append(f"have a lift of at least {settings.min_lift:g}")
    if settings.max_p_value is not None:
        needs.append(f"have a p-value of at most {settings.max_p_value:g}")
    if settings.prune_redundant:
        needs.append("do better than every shorter form of itself")
    return [f"A rule had to {_joined(needs)}."]


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _listed(items: tuple[Any, ...]) -> str:
    more = [f"{len(items) - ITEMS_LISTED:,} more"] if len(items) > ITEMS_LISTED else []
    return _joined([f"“{item}”" for item in items[:ITEMS_LISTED]] + more)


def trust(settings: Settings) -> str:
    return (
        "These rules were not tested against chance. Lift and p-values allow neither for large "
        "baskets, which hold everything, nor for the number of rules tried. Mining with "
        "--significance 0.05 keeps only the rules that stand up to both."
    )

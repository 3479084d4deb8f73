"""What was mined, with which thresholds, in words for a reader who has never run fpdist."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from fpdist.model.manifest import Manifest
from fpdist.settings import Settings

LEFT_OUT = {
    "rows_without_key": ("row", "without a basket"),
    "rows_without_item": ("row", "without an item"),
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
RULE_FILTERS = {
    "min_lift": "have a lift of at least {:g}",
    "max_p_value": "have a p-value of at most {:g}",
    "min_customers": "come from {:,} or more customers",
    "prune_redundant": "do better than every shorter form of itself",
}
"""What a rule had to do. A filter that is not here is named with its value."""
ITEMS_LISTED = 10


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def singular(title: str) -> str:
    """Of a figure's title, such as "changed rules" or "baskets before"."""
    return re.sub(r"\b(basket|segment|item|combination|rule)s\b", r"\1", title)


def thresholds(settings: Settings) -> str:
    """Those of the rules, as a summary's first lines name them."""
    parts = [f"confidence {settings.min_confidence:g}"]
    if settings.significance:
        parts.append(f"significance {settings.significance:g}")
    if settings.min_customers:
        parts.append(f"{settings.min_customers:,} or more customers")
    return _joined(parts)


def percent(share: float) -> str:
    return f"{share * 100:.4g}%"


def subject(source: Mapping[str, Any], name: str | None = None) -> str:
    """What to call the data. Only the last part of a path: the page may be mailed."""
    return PurePosixPath(str(source.get("path") or name or "the baskets")).name


def why_no_rules(baskets: int, min_count: int, frequent_items: int) -> str:
    """Of one segment."""
    if baskets < min_count:
        return f"It has {counted(baskets, 'basket')}, and a combination needs {min_count:,}."
    enough = f"in at least {min_count:,} of its {counted(baskets, 'basket')}"
    if frequent_items < 2:
        return f"{'Only one' if frequent_items else 'No'} item is {enough}."
    return f"{frequent_items:,} items are {enough}, but no rule among them met the thresholds."


def describe(run: Manifest, settings: Settings, with_rules: bool) -> list[str]:
    sentences = _baskets(run, settings) + _items(settings)
    if run.items_without_level:
        sentences.append(f"{counted(run.items_without_level, 'item')} had no value at some level.")
    sentences += _combinations(settings, run.min_count)
    sentences += (_rules(settings) if with_rules else []) + _item_lists(settings)
    if unknown := [item for items in run.unknown_items.values() for item in items]:
        sentences.append(f"No basket has {_listed(tuple(unknown))}.")
    return sentences


def how_many_hold(record: Mapping[str, Any]) -> str:
    """Of an evaluation that has rules."""
    holding, rules = record["holding"], record["rules"]
    return (
        f"{holding / rules:.1%} of the rules hold: {holding:,} of {rules:,} beat chance on these "
        "baskets too."
    )


def describe_evaluation(record: Mapping[str, Any], settings: Settings) -> list[str]:
    sentences = [
        f"We counted {counted(record['rules'], 'mined rule')} again in "
        f"{counted(record['baskets'], 'new basket')}.",
        *_condition(record["input"]),
        *_items(settings),
    ]
    if record["rules"] and "holding" in record:  # earlier releases had no test
        sentences.append(how_many_hold(record))
    sentences.append(
        f"{record['still_confident']:,} still reach a confidence of "
        f"{percent(settings.min_confidence)}, and {record['never_fired']:,} never fired."
    )
    if (hits := record["hit_rate"]) and hits["baskets"]:
        sentences.append(
            f"With one item of a basket hidden, the top {record['k']} recommendations had it "
            f"{hits['hit_rate']:.1%} of the time, and the best sellers {hits['best_sellers']:.1%}."
        )
    return sentences


def describe_comparison(record: Mapping[str, Any], settings: Settings) -> list[str]:
    def side(when: str) -> str:
        source, baskets = record[f"input_{when}"], counted(record[f"baskets_{when}"], "basket")
        of = f" of {subject(source)}" if source.get("path") else ""
        where = f" where {source['where']}" if source.get("where") else ""
        return f"{when.title()}: {baskets}{of}{where}."

    plain = replace(settings, significance=None)
    return [
        *map(side, ["before", "after"]),
        *_items(settings),
        "We compared what met these thresholds on either side.",
        *_combinations(plain, None),
        *_rules(plain),
        *_item_lists(settings),
    ]


def _items(settings: Settings) -> list[str]:
    sentences = []
    if len(settings.levels) == 1:
        sentences.append(f"Each item stands for its {settings.levels[0]}.")
    elif settings.levels:
        sentences.append(f"Items count at the levels {_joined(list(settings.levels))}.")
    if settings.across:
        sentences.append(f"Items of the same {settings.across} are never combined.")
    if settings.value_col:
        sentences.append(f"A line's value is its {settings.value_col}.")
    return sentences


def _item_lists(settings: Settings) -> list[str]:
    lists = {opening: getattr(settings, name) for name, opening in ITEM_LISTS.items()}
    return [f"{opening}: {_listed(items)}." for opening, items in lists.items() if items]


def _condition(source: Mapping[str, Any]) -> list[str]:
    return [f"Only rows where {source['where']} were read."] if source.get("where") else []


def _baskets(run: Manifest, settings: Settings) -> list[str]:
    baskets = counted(run.baskets, "basket")
    if settings.segment_cols:
        baskets += f", each {' and '.join(settings.segment_cols)} on its own"
    sentences = [f"We looked for items that appear together in {baskets}."]
    if settings.weight_col:
        sentences.append(f"Each basket counts as many times as its {settings.weight_col}.")
    sentences += _condition(run.input)
    for reason, (noun, why) in LEFT_OUT.items():
        if number := run.left_out.get(reason):
            sentences.append(f"Left out: {counted(number, noun)} {why}.")
    return sentences


def _combinations(settings: Settings, min_count: int | None) -> list[str]:
    where = " in each segment" if settings.segment_cols else ""
    floors = []
    if settings.support_floor:
        owner = "its segment's" if settings.segment_cols else "the"
        floors.append(f"{percent(settings.support_floor)} of {owner} baskets")
    if count := min_count or settings.min_count:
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
    for name in settings.further_filters:
        if name != "significance":  # it has a paragraph of its own
            words = RULE_FILTERS.get(name, f"pass {name} {{}}")
            needs.append(words.format(getattr(settings, name)))
    return [f"A rule had to {_joined(needs)}."]


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _listed(items: tuple[Any, ...]) -> str:
    more = [f"{len(items) - ITEMS_LISTED:,} more"] if len(items) > ITEMS_LISTED else []
    return _joined([f"“{item}”" for item in items[:ITEMS_LISTED]] + more)

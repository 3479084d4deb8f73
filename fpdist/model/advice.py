"""Why a model has no rules, or very few, and which thresholds give some.

Every threshold that is offered has been tried.
"""

import difflib
from contextlib import ExitStack, suppress
from dataclasses import replace
from decimal import ROUND_DOWN, Context
from typing import Any

import numpy as np

from fpdist.arrays.rules import RuleArray
from fpdist.errors import LimitError
from fpdist.fpgrowth.rank import lengths
from fpdist.model.model import Model
from fpdist.model.trial import mined_again, rules_of, sampled
from fpdist.settings import Settings

FEW_RULES = 5
WANTED_RULES, WANTED_ITEMSETS = 20, 200
DEEPEST = 1000  # how many times lower than the given support a trial may go
LEAST_COUNT = 2
MOST_SPELLINGS = 50_000
FILTERS = ("min_lift", "max_p_value", "significance")
CONSTRAINTS = ("include_items", "antecedent_items", "consequent_items", "across")
Changes = dict[str, float | None]


def why_few_rules(model: Model, found: int) -> str | None:
    """A few sentences, with options in backticks. None if there is nothing to say."""
    if found >= FEW_RULES or not model.has_rules:
        return None
    if not model.manifest.baskets:
        return "There was no basket to mine."
    if mistyped := _mistyped(model):
        return mistyped
    settings = model.settings
    has_counts = settings.keeps_subsets or model.supersets
    if not has_counts or (settings.significance and not model.baskets):
        return None if found else "This saved result has no rule. Mine again to see why."
    with ExitStack() as held:
        advice, promised = None, found
        if model.itemsets().longest > 1:
            held.callback((sample := sampled(model)).unpersist)
            advice, promised = _confidence_too_high(sample, found)
            if promised >= FEW_RULES or (not promised and (advice := _filters_too_strict(sample))):
                return advice
        if not promised:
            return _support_too_high(model, held)
        if _could_go_lower(model) and (offer := _try_lower_support(model, held, promised)):
            causes = [_few_reach(settings, found)] if advice else []
            return " ".join([*causes, "Few combinations of items are frequent.", offer])
        return advice


def _mistyped(model: Model) -> str | None:
    sentences = []
    for option, items in model.manifest.unknown_items.items():
        if option != "exclude_items":
            sentences.append(f"`{option}` lists {str(items)[1:-1]}, which no basket has.")
            if near := _nearest(str(items[0]), model):
                sentences.append(f"Did you mean {near!r}?")
    return " ".join(sentences) or None


def _nearest(typed: str, model: Model) -> Any:
    """The frequent item that is spelled, or named, most like this."""
    spellings = {}
    if model.names is not None:
        items, names = model.names[:MOST_SPELLINGS].to_pydict().values()
        spellings = {str(name).casefold(): item for item, name in zip(items, names, strict=True)}
    values = model.dictionary.values[:MOST_SPELLINGS].to_pylist()
    spellings |= {value.casefold(): value for value in values if isinstance(value, str)}
    near = difflib.get_close_matches(typed.casefold(), spellings, n=1, cutoff=0.75)
    return spellings[near[0]] if near else None


def _confidence_too_high(sample: Model, found: int) -> tuple[str | None, int]:
    """The advice, and how many rules it promises."""
    changes, rules = _confidence(rules_of(sample), sample.settings)
    if rules <= found or not changes:
        return None, found
    return f"{_few_reach(sample.settings, found)} {_offer(changes, rules)}", rules


def _few_reach(settings: Settings, found: int) -> str:
    few = {0: "No rule reaches", 1: "Only 1 rule reaches"}.get(found, f"Only {found} rules reach")
    return f"{few} a confidence of {settings.min_confidence:g}."


def _filters_too_strict(sample: Model) -> str | None:
    """Loosen one filter after another, until some rules pass."""
    settings, changes = sample.settings, Changes()
    for option in (name for name in FILTERS if getattr(settings, name) is not None):
        changes[option] = None
        if not len(rules := rules_of(sample, **changes)):
            continue
        cause, caution = f"No rule passes `{option}` {getattr(settings, option):g}.", ""
        if option == "min_lift":
            lift = rules.measure("lift", sample.dictionary)
            changes[option] = least = _threshold(lift, digits=2)
            rules = rules.where(lift >= least)
        else:
            caution = " Chance alone could explain them. Rarer items may have real rules."
        confidence, number = _confidence(rules, settings)
        return f"{cause} {_offer(changes | confidence, number)}{caution}"
    return None


def _support_too_high(model: Model, held: ExitStack) -> str:
    settings, run = model.settings, model.manifest
    length = max(settings.min_length, 2)
    limits = [f"`{name}`" for name in CONSTRAINTS if getattr(settings, name)]
    items = f"{'two' if length == 2 else length} items"
    items += f" that {' and '.join(limits)} allow{'s' * (len(limits) == 1)}" if limits else ""
    if settings.max_length == 1:
        cause = "A rule needs two items, and `max_length` is 1."
    elif settings.top_k and run.itemsets:
        cause = f"The {settings.top_k:,} most frequent itemsets make no rule."
    elif run.min_count:
        cause = f"No {items} are together in {run.min_count:,} of the {run.baskets:,} baskets."
    else:
        cause = f"No {items} are together often enough in any segment."
    if not model.baskets:
        return f"{cause} Mine again with a lower `min_support`."
    if 2 * (totals := model.baskets.blocks.totals).pairs <= totals.items:  # the sizes, squared
        return "No basket has two items. If a row is one item, give `basket_col` and `item_col`."
    if offer := _try_lower_support(model, held, 0):
        return f"{cause} {offer}"
    given = [*limits, *(["`min_length`"] if length > 2 else [])]
    loosen = f", so loosen {' or '.join(given)}" if given else ""
    return f"{cause} A far lower support gives no rule either{loosen}."


def _could_go_lower(model: Model) -> bool:
    singles = len(model.dictionary) if lengths(model.settings)[0] == 1 else 0
    few = model.manifest.itemsets - singles < WANTED_ITEMSETS
    return bool(model.baskets and few and model.dictionary.min_count.max() > LEAST_COUNT)


def _try_lower_support(model: Model, held: ExitStack, promised: int) -> str | None:
    """An offer of more rules than those. Only to get any at all does it drop the filters."""
    settings = model.settings
    unfiltered: Changes = {name: None for name in FILTERS if getattr(settings, name) is not None}
    with suppress(LimitError):
        changes, trial = _lower_support(model, held)
        held.callback((sample := sampled(trial)).unpersist)
        for loosened in [{}, unfiltered] if unfiltered and not promised else [{}]:
            rules = _frequent(rules_of(sample, **loosened), trial, replace(settings, **changes))
            confidence, number = _confidence(rules, settings)
            if number > promised and changes:
                return _offer(changes | confidence | loosened, number)
    return None


def _lower_support(model: Model, held: ExitStack) -> tuple[dict[str, Any], Model]:
    """The thresholds that leave a few hundred combinations, and a model with those."""
    settings, baskets = model.settings, model.manifest.baskets
    changes: dict[str, Any] = {"max_length": 2} if settings.max_length == 1 else {}
    top = {"top_k": max(WANTED_ITEMSETS, settings.top_k or 0)}
    top["min_length"] = max(settings.min_length, 2)
    trial = mined_again(
        model,
        **changes | top,
        min_support=_rounded_down(settings.support_floor / DEEPEST) or None,
        min_count=max(min(settings.min_count or 0, baskets) // DEEPEST, LEAST_COUNT),
        target="frequent" if settings.target == "maximal" else settings.target,
    )
    held.callback(trial.unpersist)
    segment = trial.dictionary.min_count.argmax()
    count = int(trial.dictionary.min_count[segment])
    support = _rounded_down(count / trial.dictionary.baskets[segment], digits=2)
    if settings.support_floor > support:
        changes["min_support"] = support
    # In a small segment, a low support alone would make everything frequent.
    if (settings.min_count or 0) > count or (settings.segment_cols and not settings.min_count):
        changes["min_count"] = count
    if settings.top_k:
        changes |= {name: n for name, n in top.items() if n != getattr(settings, name)}
    if settings.target == "maximal":  # what is maximal depends on the threshold
        held.callback((trial := mined_again(model, **changes)).unpersist)
    return changes, trial


def _frequent(rules: RuleArray, trial: Model, settings: Settings) -> RuleArray:
    support = rules.measure("support", trial.dictionary)
    enough = rules.freq >= (settings.min_count or 1)
    return rules.where(enough & (support >= settings.support_floor))


def _confidence(rules: RuleArray, settings: Settings) -> tuple[Changes, int]:
    """A lower `min_confidence`, if it takes that to keep enough of the rules; how many it keeps."""
    if not len(rules):
        return {}, 0
    confidence = rules.freq / rules.antecedents.counts
    least = min(_threshold(confidence), settings.min_confidence)
    changes: Changes = {"min_confidence": least} if least < settings.min_confidence else {}
    return changes, int((confidence >= least).sum())


def _threshold(values: Any, digits: int = 1) -> float:
    """A round number that the best of the values reach."""
    return _rounded_down(np.sort(values)[-WANTED_RULES:][0], digits)


def _rounded_down(value: float, digits: int = 1) -> float:
    return float(Context(digits, ROUND_DOWN).create_decimal(repr(float(value))))


def _offer(changes: Changes, rules: int) -> str:
    given = [
        f"`{name}` {np.format_float_positional(value, trim='-')}"
        for name, value in changes.items()
        if value is not None
    ]
    given += [f"no `{name}`" for name, value in changes.items() if value is None]
    number = "is at least 1 rule" if rules == 1 else f"are at least {rules:,} rules"
    return f"With {' and '.join(given)}, there {number}."

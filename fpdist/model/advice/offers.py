"""Other thresholds that give more rules, each found by a trial."""

from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from decimal import ROUND_DOWN, Context
from typing import Any

import numpy as np

from fpdist.arrays.rules import RuleArray
from fpdist.errors import LimitError
from fpdist.kernels.itemsets import Array
from fpdist.model.advice.trials import mined_again, rules_of, sampled
from fpdist.model.model import Model
from fpdist.settings import PARAMETERS, Settings

WANTED_RULES, WANTED_ITEMSETS = 20, 200
DEEPEST = 1000  # how many times lower than the given support a trial may go
LEAST_COUNT = 2
Changes = dict[str, Any]
"""New values of options. None leaves an option out."""


@dataclass(frozen=True)
class Offer:
    changes: Changes
    rules: int
    """With the changes, there are at least so many."""

    def __str__(self) -> str:
        given = [
            f"`{name}` {np.format_float_positional(value, trim='-')}"
            for name, value in self.changes.items()
            if value is not None
        ]
        given += [f"no `{name}`" for name, value in self.changes.items() if value is None]
        number = "is at least 1 rule" if self.rules == 1 else f"are at least {self.rules:,} rules"
        return f"With {' and '.join(given)}, there {number}."


def lower_confidence(rules: RuleArray, settings: Settings) -> Offer:
    """The `min_confidence` that keeps enough of these rules. It changes only if it has to."""
    if not len(rules):
        return Offer({}, 0)
    confidence = rules.freq / rules.antecedents.counts
    least = min(_reached_by_the_best(confidence), settings.min_confidence)
    changes = {"min_confidence": least} if least < settings.min_confidence else {}
    return Offer(changes, int((confidence >= least).sum()))


def looser_filters(sample: Model) -> Offer | None:
    """Leave out one filter after another until some rules pass. `min_lift` is lowered instead."""
    changes: Changes = {}
    for option in _thresholds_in_use(sample.settings):
        changes[option] = None
        if not len(rules := rules_of(sample, **changes)):
            continue
        if option == "min_lift":
            lift = rules.measure("lift", sample.dictionary)
            changes[option] = _reached_by_the_best(lift, digits=2)
            rules = rules.where(lift >= changes[option])
        offer = lower_confidence(rules, sample.settings)
        return Offer(changes | offer.changes, offer.rules)
    return None


def lower_support(model: Model, to_beat: int) -> Offer | None:
    """An offer of more rules than `to_beat`. Only to get any at all does it leave filters out."""
    settings = model.settings
    attempts: list[Changes] = [{}]
    if not to_beat and (filters := _thresholds_in_use(settings)):
        attempts.append(dict.fromkeys(filters))
    with suppress(LimitError), ExitStack() as held:
        trial = held.enter_context(mined_again(model, **_down_to_the_top(model)))
        if not (changes := _thresholds_reached(trial, settings)):
            return None
        if settings.target == "maximal":  # what is maximal depends on the threshold
            trial = held.enter_context(mined_again(model, **changes))
        sample = held.enter_context(sampled(trial))
        for left_out in attempts:
            rules = _frequent(rules_of(sample, **left_out), trial, replace(settings, **changes))
            offer = lower_confidence(rules, settings)
            if offer.rules > to_beat:
                return Offer(changes | offer.changes | left_out, offer.rules)
    return None


def _thresholds_in_use(settings: Settings) -> list[str]:
    """The filters that a rule can fall short of, besides `min_confidence`."""
    return [name for name in settings.further_filters if PARAMETERS[name].kind is not bool]


def _down_to_the_top(model: Model) -> Changes:
    """For a trial that finds the few hundred most frequent combinations, however rare."""
    settings = model.settings
    min_count = min(settings.min_count or 0, model.manifest.baskets)
    return {
        "top_k": max(WANTED_ITEMSETS, settings.top_k or 0),
        "min_length": max(settings.min_length, 2),
        "max_length": 2 if settings.max_length == 1 else settings.max_length,
        "min_support": _rounded_down(settings.support_floor / DEEPEST) or None,
        "min_count": max(min_count // DEEPEST, LEAST_COUNT),
        "target": "frequent" if settings.target == "maximal" else settings.target,
    }


def _thresholds_reached(trial: Model, given: Settings) -> Changes:
    """What to change in the given settings, for them to find all that such a trial found."""
    segment = trial.dictionary.min_count.argmax()
    count = int(trial.dictionary.min_count[segment])
    support = _rounded_down(count / trial.dictionary.baskets[segment], digits=2)
    changes: Changes = {"max_length": 2} if given.max_length == 1 else {}
    if given.support_floor > support:
        changes["min_support"] = support
    # In a small segment, a low support alone would make everything frequent.
    if (given.min_count or 0) > count or (given.segment_cols and not given.min_count):
        changes["min_count"] = count
    for name in ("top_k", "min_length") if given.top_k else ():
        if getattr(trial.settings, name) != getattr(given, name):
            changes[name] = getattr(trial.settings, name)
    return changes


def _frequent(rules: RuleArray, trial: Model, settings: Settings) -> RuleArray:
    support = rules.measure("support", trial.dictionary)
    enough = rules.freq >= (settings.min_count or 1)
    return rules.where(enough & (support >= settings.support_floor))


def _reached_by_the_best(values: Array, digits: int = 1) -> float:
    """A round number that the WANTED_RULES highest values reach."""
    return _rounded_down(np.sort(values)[-WANTED_RULES:][0], digits)


def _rounded_down(value: float, digits: int = 1) -> float:
    """To so many significant digits."""
    return float(Context(digits, ROUND_DOWN).create_decimal(repr(float(value))))

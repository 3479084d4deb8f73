"""The few best rules of a model, which summaries and displays lead with."""

from collections.abc import Iterator
from functools import partial

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.rules import RuleArray
from fpdist.engine.top import best_of
from fpdist.model.model import Model

BEST_RULES = 40


def best_rules(dictionary: ItemDictionary, blocks: list[RuleArray]) -> RuleArray:
    return RuleArray.concat(blocks).best(BEST_RULES, dictionary)


def count_rules(model: Model) -> tuple[int, RuleArray]:
    """How many rules there are, and the best, in one pass that keeps no others."""
    best = partial(best_rules, model.dictionary)

    def in_task(blocks: Iterator[RuleArray]) -> list[tuple[int, RuleArray]]:
        tops = [(len(rules), best([rules])) for rules in blocks]
        return [(sum(number for number, _ in tops), best_of((top for _, top in tops), best))]

    tasks = model.rules().map_partitions(in_task).collect()
    return sum(number for number, _ in tasks), best([top for _, top in tasks])

"""The rule stage: bring itemsets and counts together, for the one rule builder.

If the counts fit in a task, every task gets them all and looks them up itself. If not, they are
divided among owners, and each round of the builder is a shuffle of questions and one of answers.
"""

import itertools
import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fpdist.arrays.dictionary import ItemDictionary
from fpdist.arrays.families import members
from fpdist.arrays.itemsets import ItemsetArray, narrow, rows_by
from fpdist.batch.groups import Workload
from fpdist.batch.lookup import Lookup
from fpdist.batch.rank import Ranking, lengths
from fpdist.batch.rules import Round, RuleBuilder, Rules
from fpdist.engine.dataset import Blocks, Letter
from fpdist.kernels.itemsets import Array
from fpdist.plan.counts import FromItemsets, FromSupersets, Source, SupersetBlocks
from fpdist.plan.itemsets import Itemsets
from fpdist.settings import Settings

ITEMS_PER_TASK = 100_000  # fewer are not worth a task of their own
SHARED_PART = 0.5  # of a task's room, for counts that every task gets


def build_rules(
    itemsets: Itemsets,
    supersets: SupersetBlocks | None,
    catalog: ItemDictionary,
    settings: Settings,
) -> tuple[Blocks, int]:
    """Blocks of rules, and in how many partitions. Without `supersets`, the itemsets suffice."""
    families, builder = itemsets.families, RuleBuilder(catalog, settings)
    shortest, longest = lengths(settings)
    room = families.room(settings) / 2
    itemset_bytes = 8 * itemsets.size.items + 64 * itemsets.count
    basket_bytes = 16 * supersets.totals.items + 64 * supersets.totals.rows if supersets else 0

    def spelled_out(block: ItemsetArray) -> Iterator[ItemsetArray]:
        return (some for some, _ in members(block, max(shortest, 2), longest))

    if itemset_bytes + basket_bytes < SHARED_PART * families.room(settings):
        tasks = int(np.clip(itemsets.size.items // ITEMS_PER_TASK, 1, families.cores))
        counts, sources = None, []
        if supersets:
            counts = FromSupersets.of(catalog, supersets, owners=1)
            sources = [supersets.blocks.map(partial(_parts, counts))]

        def gather(blocks: Iterator[Any]) -> tuple[ItemsetArray, Lookup]:
            own: list[ItemsetArray] = []
            parts = []
            for block in blocks:
                if isinstance(block, _Part):
                    parts.append(block.content)
                else:
                    own += spelled_out(block)
            if counts:
                return ItemsetArray.concat(own), counts.lookup(0, iter(parts))
            table = FromItemsets(catalog, longest).lookup(0, iter(own))
            return table.itemsets[: sum(map(len, own))], table

        return families.share(tasks, gather, *sources).map(partial(_locally, builder, tasks)), tasks

    source: Source
    if supersets:
        workload = Workload.of(catalog, Ranking.of(catalog, Settings()), supersets.totals)
        owners = max(families.cores, workload.groups_needed(families.cores, room))
        source, holder = FromSupersets.of(catalog, supersets, owners), supersets.blocks
    else:
        owners = max(families.cores, math.ceil(itemset_bytes / room))
        source, holder = FromItemsets(catalog, longest, owners), families
    rules = families.each(spelled_out).each(builder.drafts)
    for one_round in builder.rounds():
        questions = rules.map(partial(_ask, one_round, source, owners))
        answers = questions.deliver(owners, holder.map(source.send)).map(partial(_answer, source))
        rules = answers.deliver(owners).map(partial(_judge, one_round))
    return rules, owners


class _Part(NamedTuple):
    content: Any


def _parts(source: Source, index: int, blocks: Iterator[Any]) -> Iterator[_Part]:
    return (_Part(letter.content) for letter in source.send(index, blocks))


def _locally(
    builder: RuleBuilder, tasks: int, task: int, shared: Iterator[tuple[ItemsetArray, Lookup]]
) -> Iterator[Rules | None]:
    itemsets, lookup = next(shared)
    laps = len(itemsets.items) // (tasks * lookup.appetite) + 1
    stripe = len(itemsets.items) // (tasks * laps) + 1
    rounds = builder.rounds()
    for some in itertools.islice(itemsets.blocks(stripe), task, None, tasks):
        for rules in builder.drafts(some, lookup):
            for ask, judge in rounds:
                counts = [lookup.counts_of(asked) for asked in ask(rules)]
                rules = judge(rules, np.concatenate([np.zeros(0, np.int64), *counts]))
            yield rules or None


class _Question(NamedTuple):
    """Its answer goes to `home`, just ahead of the rules that asked."""

    home: int
    order: int
    places: Array
    itemsets: ItemsetArray


class _Forward(NamedTuple):
    letter: Letter


def _ask(
    one_round: Round, source: Source, owners: int, index: int, drafts: Iterator[Rules]
) -> Iterator[Letter]:
    for number, rules in enumerate(drafts):
        home, order, asked = (index + number) % owners, (index << 32 | number) * 2, 0
        yield Letter(home, _Forward(Letter(home, rules, order + 1)), order=1)
        for itemsets in filter(None, one_round.ask(rules)):
            for owner, rows in rows_by(source.owners_of(itemsets)):
                question = _Question(home, order, narrow(asked + rows), itemsets.take(rows))
                yield Letter(owner, question, order=1)
            asked += len(itemsets)


def _answer(source: Source, owner: int, letters: Iterator[Any]) -> Iterator[Letter]:
    lookup = None
    for is_request, run in itertools.groupby(
        letters, lambda x: isinstance(x, _Question | _Forward)
    ):
        if not is_request:  # the owner's part of the source comes first
            lookup = source.lookup(owner, run)
            continue
        lookup = lookup or source.lookup(owner, iter([]))
        waiting: list[_Question] = []
        items = 0
        for request in run:
            if isinstance(request, _Forward):
                yield request.letter
                continue
            waiting.append(request)
            if (items := items + len(request.itemsets.items)) >= lookup.appetite:
                yield from _answers(lookup, waiting)
                waiting, items = [], 0
        yield from _answers(lookup, waiting)


def _answers(lookup: Lookup, questions: list[_Question]) -> Iterator[Letter]:
    counts = lookup.counts_of(ItemsetArray.concat([question.itemsets for question in questions]))
    for question in questions:
        own, counts = np.split(counts, [len(question.itemsets)])
        yield Letter(question.home, (question.places, narrow(own)), question.order)


def _judge(one_round: Round, _: int, letters: Iterator[Any]) -> Iterator[Rules | None]:
    answers = []
    for letter in letters:
        if not isinstance(letter, Rules):
            answers.append(letter)
            continue
        counts = np.empty(sum(len(places) for places, _ in answers), np.int64)
        for places, some in answers:
            counts[places] = some
        answers.clear()
        yield one_round.judge(letter, counts) or None

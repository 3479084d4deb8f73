"""Pairs of items that the search must keep apart."""

import random
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import fpdist
from fpdist.arrays.itemsets import ItemsetArray
from fpdist.fpgrowth.rank import Ranking
from tests import oracle


def packed(sets):
    items = np.array([item for some in sets for item in some], np.int32)
    return ItemsetArray.of(np.array([len(some) for some in sets]), items).packed


@pytest.mark.parametrize("max_length", [None, 2, 3])
@pytest.mark.parametrize(("items", "baskets", "length"), [(10, 5, 8), (130, 400, 7)])
def test_no_itemset_holds_a_banned_pair(items, baskets, length, max_length, monkeypatch):
    rng = random.Random(items)
    # Every basket has the last two items, so they are perfect extensions. One of them has bans.
    rows = [{*rng.sample(range(items), length), items, items + 1} for _ in range(baskets)]
    rows = [row | {1} if rng.random() < 0.3 else row for row in rows]
    pairs = {pair for pair in combinations(range(items + 1), 2) if rng.random() < 0.2}
    partners = [
        [other for other in range(items + 2) if (min(item, other), max(item, other)) in pairs]
        for item in range(items + 2)
    ]
    unbanned = Ranking.of

    def with_bans(dictionary, settings, _=None):
        ranking = unbanned(dictionary, settings)
        ranked = dictionary.decode(ranking.item).to_pylist()
        tags, banned = packed([[i] for i in ranked]), packed([partners[i] for i in ranked])
        return replace(ranking, goal=ranking.goal._replace(tags=tags, banned_tags=banned))

    monkeypatch.setattr(Ranking, "of", with_bans)
    options = {"min_count": 2, "max_length": max_length, "include_items": [1, 2]}
    found = fpdist.mine(rows, **options).itemsets.to_pylist()
    assert sorted((tuple(row["items"]), row["freq"]) for row in found) == sorted(
        (itemset, count)
        for itemset, count in oracle.frequent([(row, 1) for row in rows], 2).items()
        if pairs.isdisjoint(combinations(itemset, 2))
        and len(itemset) <= (max_length or items)
        and {1, 2} & set(itemset)
    )

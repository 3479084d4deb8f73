import random
from math import sqrt

import pytest

import fpdist
from fpdist import UsageError
from tests import oracle
from tests.rules import brute_force as brute


@pytest.mark.usefixtures("tiny_blocks")
def test_each_items_best_partners(engine):
    rng = random.Random(2)
    rows = [(rng.sample(range(12), rng.randint(1, 5)), rng.choice("ab"), 1) for _ in range(90)]
    freq, _ = oracle.expected(rows, min_count=3, max_length=2)
    wanted = []
    for store, (item,) in (key for key in freq if len(key[1]) == 1):
        partners = [
            (-both / sqrt(freq[store, (item,)] * freq[store, (other,)]), -both, other)
            for other in range(12)
            if (both := freq.get((store, tuple(sorted((item, other))))))
        ]
        wanted += [
            (store, item, n, p[2], -p[1], -p[0]) for n, p in enumerate(sorted(partners)[:3], 1)
        ]
    found = engine.fit(brute.table(rows), **brute.roles(rows), min_count=3).related(3)
    columns = ("store", "item", "rank", "related", "freq", "cosine")
    assert sorted(tuple(row[name] for name in columns) for row in found) == sorted(wanted)
    assert len(wanted) > 50


@pytest.mark.parametrize(
    "option",
    [{"target": "closed"}, {"min_length": 3}, {"max_length": 1}, {"consequent_items": ["a"]}],
)
def test_a_result_that_lacks_pairs_is_refused(option):
    with pytest.raises(UsageError, match=f"{next(iter(option))} left some out"):
        fpdist.mine(oracle.baskets_of("abc*2"), **option).related()

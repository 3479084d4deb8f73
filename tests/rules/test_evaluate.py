import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fpdist
from fpdist import DataError
from fpdist.kernels import hit_rate
from tests import oracle
from tests.rules import brute_force as brute

pytestmark = pytest.mark.filterwarnings("ignore:.*not in the data")
COLUMNS = [
    "freq",
    "antecedent_freq",
    "support",
    "confidence",
    "lift",
    "mined_confidence",
    "mined_lift",
]


def ratio(above, below):
    return above / below if below else None


def split(rows):
    """Rows to mine, and rows to evaluate on: the latter have segments only if the former do."""
    old, new = rows[: len(rows) * 2 // 3], rows[len(rows) // 2 :]
    return old, new if any(row[1] for row in old) else [(i, None, w) for i, _, w in new]


@pytest.mark.usefixtures("tiny_blocks")
@settings(max_examples=40)
@given(oracle.cases())
def test_counts_on_new_baskets(case):
    (old, new), options = split(case[0]), case[1]
    result = fpdist.mine(brute.table(old), **brute.roles(old), **options)
    found = {
        brute.key(row): [row[name] for name in COLUMNS]
        for row in result.evaluate(brute.table(new)).to_pylist()
    }
    rules = oracle.expected(old, **options)[1]
    assert found.keys() == rules.keys()
    for (segment, left, right), mined in rules.items():
        baskets = brute.counted(new, options, segment)
        both, a, c, n = (brute.count(baskets, items) for items in (left + right, left, right, ()))
        wanted = [both, a, ratio(both, n), ratio(both, a), ratio(both * n, a * c)]
        wanted += [mined[0] / mined[1], mined[0] * mined[3] / (mined[1] * mined[2])]
        assert found[segment, left, right] == pytest.approx(wanted)


@settings(max_examples=100)
@given(oracle.cases(), st.integers(1, 3), st.booleans())
def test_the_hit_rate_and_filling_up(case, k, fill):
    (old, new), options = split(case[0]), case[1]
    result = fpdist.mine(brute.table(old), **brute.roles(old), **options)
    rules, excluded = oracle.expected(old, **options)[1], set(options.get("exclude_items", ()))
    floors = {None: result.min_count}
    if result.segments is not None:
        floors = {row["store"]: row["min_count"] for row in result.segments.to_pylist()}
    sellers = {
        segment: brute.best_sellers(brute.counted(old, options, segment), floor, excluded)
        for segment, floor in floors.items()
    }
    allowed = options.get("consequent_items", range(9))
    fillers = {s: [i for i in items if fill and i in allowed] for s, items in sellers.items()}
    trials = [
        (segment, weight, [(item, basket - {item}) for item in basket - excluded])
        for basket, segment, weight in brute.counted(new, options)
    ]
    found = result.hit_rate(brute.table(new), k, fill=fill)
    assert found == pytest.approx(brute.hit_rate(rules, sellers, trials, k, fillers))

    for basket, segment, _ in brute.counted(new, {})[:3]:
        where = {} if result.segments is None else {"segment": segment}
        best = [(row[0], False) for row in oracle.recommendations(rules, basket, segment)]
        best += [(i, True) for i in fillers.get(segment, []) if i not in basket | dict(best).keys()]
        found = result.recommend(basket, k, fill=fill, **where)
        assert [(row["item"], row.get("best_seller", False)) for row in found] == best[:k]


def test_groceries(engine, groceries):
    engine.fit(groceries[:8000], min_count=20, min_confidence=0.1)
    rows = engine.evaluate(groceries[8000:])
    freq = [row["freq"] for row in rows]
    assert (len(rows), sum(freq), freq.count(0)) == (5742, 52786, 15)
    assert sum(row["antecedent_freq"] for row in rows) == 259128
    wanted = {"hit_rate": 0.266058, "best_sellers": 0.255952, "coverage": 0.989562, "baskets": 1437}
    assert engine.hit_rate(groceries[8000:], k=5) == pytest.approx(wanted, abs=1e-6)


def test_baskets_that_cannot_match_are_an_error():
    result = fpdist.mine([[1, 2]])
    for ask in (result.evaluate, result.hit_rate):
        with pytest.raises(DataError, match="cannot match the model's int64"):
            ask([["1", "2"]])


def test_long_baskets_are_taken_in_short_calls(monkeypatch):
    pairs = [[item, item + 1] for item in range(0, 4000, 2)]
    result, calls = fpdist.mine(pairs, min_count=1), []
    kernel = hit_rate.leave_one_out
    monkeypatch.setattr(
        hit_rate, "leave_one_out", lambda *a: calls.append(len(a[-1])) or kernel(*a)
    )
    found = result.hit_rate([range(5000)] * 30, k=1)
    assert (found["hit_rate"], found["baskets"]) == (pytest.approx(4000 / 5000), 30)
    assert max(calls) < 10 < sum(calls)  # Ctrl-C is heard between calls


def test_few_rules_hold_on_shuffled_baskets(groceries):
    result = fpdist.mine(groceries, min_count=20, min_confidence=0.1)
    baskets = groceries["items"].combine_chunks()
    order = np.random.default_rng(0).permutation(len(baskets.flatten()))
    rows = result.evaluate(pa.ListArray.from_arrays(baskets.offsets, baskets.flatten().take(order)))
    assert np.mean(rows["holds"].to_numpy()) <= 0.05
    assert np.mean(rows["confidence"].fill_null(0).to_numpy() >= 0.1) > 0.5

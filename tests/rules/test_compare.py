import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact

import fpdist
from fpdist.kernels.tails import two_sided
from fpdist.rules.changes import CriticalValues
from tests import oracle
from tests.rules import brute_force as brute

pytestmark = pytest.mark.filterwarnings("ignore:.*not in the data")


def fisher(hits, trials):
    return fisher_exact([[h, t - h] for h, t in zip(hits, trials, strict=True)]).pvalue


@settings(max_examples=200)
@given(st.lists(st.integers(0, 12) | st.integers(0, 3000), min_size=4, max_size=4))
def test_the_two_sided_test_is_scipys(cells):
    a, b, c, d = cells
    out = np.empty(1)
    two_sided(*(np.array([n]) for n in (a, a + b, a + c, sum(cells))), out)
    assert out[0] == pytest.approx(fisher([a, c], [a + b, c + d]), rel=1e-6, abs=1e-300)


@pytest.mark.usefixtures("tiny_blocks")
@settings(max_examples=20)
@given(oracle.cases())
def test_the_candidates_of_either_side_are_counted_on_both(case):
    rows, options = case
    sides = rows[::2], rows[1::2]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CriticalValues, "_log_value", lambda *_: np.log(0.77))
        found = fpdist.compare(*map(brute.table, sides), **brute.roles(rows), **options)

    def changes(candidates):
        for segment, known, rest in candidates:
            baskets = [brute.counted(side, options, segment) for side in sides]
            hits, trials = ([brute.count(b, i) for b in baskets] for i in (known + rest, known))
            if (p_value := fisher(hits, trials)) <= 0.77:
                yield (segment, known, rest), pytest.approx([*hits, p_value])

    mined = [oracle.expected(side, **options) for side in sides]
    itemsets = {(segment, (), items) for side, _ in mined for segment, items in side}
    figures = ("freq_before", "freq_after", "p_value")
    rows = found.itemsets.to_pylist()
    assert {(r.get("store"), (), tuple(r["items"])): [r[n] for n in figures] for r in rows} == dict(
        changes(itemsets)
    )
    assert len({(r.get("store"), tuple(r["items"])) for r in rows}) == len(rows)
    rules = dict(changes({rule for _, side in mined for rule in side}))
    assert {brute.key(r): [r[n] for n in figures] for r in found.rules.to_pylist()} == rules
    assert len(found.rules) == len(rules)


@pytest.fixture(scope="module")
def retail(datasets):
    lines = (datasets / "retail.dat").read_text().splitlines()
    return pa.table({"items": [list(map(int, line.split())) for line in lines]})


def halves(table, seed):
    order = np.random.default_rng(seed).permutation(len(table))
    return table.take(order[::2]), table.take(order[1::2])


def test_a_pair_that_is_parted_is_found(engine, retail):
    pair = fpdist.mine(retail, min_count=1001, min_length=2, max_length=2).itemsets
    pair = pair.sort_by("freq")["items"][0].as_py()  # the rarest of more than 1,000
    before, after = halves(retail, 0)
    baskets = after["items"].to_pylist()
    for basket in [basket for basket in baskets if set(pair) <= set(basket)][::2]:
        basket.remove(pair[0])
        next(other for other in baskets if not set(pair) & set(other)).append(pair[0])
    itemsets, rules = engine.compare(
        before, pa.table({"items": baskets}), min_count=20, min_confidence=0.1
    )
    (row,) = (row for row in itemsets if row["items"] == pair)
    assert row["extra_baskets"] == pytest.approx(row["freq_after"] - row["freq_before"])
    assert row["extra_baskets"] < -200
    assert any(sorted(row["antecedent"] + row["consequent"]) == pair for row in rules)
    assert all(set(pair) & set(row["items"]) for row in itemsets)


@pytest.mark.slow
def test_random_halves_show_no_change(retail):
    runs = 0
    for seed in range(100):
        found = fpdist.compare(*halves(retail, seed), min_count=20, min_confidence=0.1)
        runs += bool(found.itemsets or found.rules)
    print(f"{runs} of 100 halvings showed a change")
    assert runs <= 10

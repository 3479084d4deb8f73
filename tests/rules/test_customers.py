"""Counting and testing by customer, against brute force."""

import tempfile
from contextlib import contextmanager
from math import comb

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact

import fpdist
from fpdist import UsageError
from fpdist.rules.changes import CriticalValues
from fpdist.rules.customer_partitions import BASKET_BYTES, ITEM_BYTES, CustomerPartitions
from tests import oracle
from tests.rules import brute_force as brute
from tests.rules import by_customer, habits

pytestmark = pytest.mark.filterwarnings("ignore:.*not in the data")
budgets = st.sampled_from([None, 600, 2000])


@st.composite
def cases(draw):
    rows, options = draw(oracle.cases())
    rng = draw(st.randoms(use_true_random=True))
    return [(*row, rng.choice([None, "ann", "ann", "bo", "cy", "di"])) for row in rows], options


def table(rows):
    shoppers = pa.array([row[3] for row in rows], pa.string())
    return brute.table([row[:3] for row in rows], shopper=shoppers)


def roles(rows):
    return brute.roles(rows) | {"customer_col": "shopper"}


@contextmanager
def partitions_of(budget):
    """With a budget of a few baskets, most customers are heavy and have several partitions."""
    plan = CustomerPartitions.of
    with pytest.MonkeyPatch.context() as patch:
        if budget:
            patch.setattr(CustomerPartitions, "of", lambda sides, _: plan(sides, budget))
            patch.setattr("fpdist.rules.customers.BIT_WORDS", 1)
        yield


def linked_rows():
    """Seven items, with links that all share, and one that is the habit of two customers."""
    rng = np.random.default_rng(3)
    cells = rng.random((900, 7)) < rng.choice([0.15, 0.4], (900, 1))
    cells[:, 1] |= cells[:, 0] & (rng.random(900) < 0.7)
    cells[:, 4] |= cells[:, 2] & cells[:, 3]
    shoppers = rng.choice(
        [None, "ann", "bo", *map(str, range(300))], 900, p=[0.2, 0.1, 0.1, *[0.002] * 300]
    )
    cells[:, 5:] = rng.random((900, 2)) < 0.05
    cells[np.isin(shoppers, ["ann", "bo"]), 5:] = True
    baskets = (np.flatnonzero(row).tolist() for row in cells)
    return [(items, "ab"[n % 2], 1 + n % 3, shoppers[n]) for n, items in enumerate(baskets)]


@settings(max_examples=20)
@given(cases(), st.sampled_from([None, 2, 4]), budgets)
def test_customers_under_any_options_with_save_and_load(case, least, budget):
    rows, options = case
    with partitions_of(budget), tempfile.TemporaryDirectory() as folder:
        result = fpdist.mine(table(rows), **roles(rows), min_customers=least, **options)
        result.save(f"{folder}/result")
        loaded = fpdist.load(f"{folder}/result")
    wanted = {
        (s, a, c): len(by_customer.per_customer(by_customer.counted(rows, options, s), a + c))
        for s, a, c in oracle.expected([row[:3] for row in rows], **options)[1]
    }
    wanted = {rule: customers for rule, customers in wanted.items() if customers >= (least or 1)}
    for rules in (result.rules, loaded.rules):
        assert {brute.key(row): row["customers"] for row in rules.to_pylist()} == wanted


@pytest.mark.parametrize("budget", [None, 9000])
def test_significance_by_customer_is_the_documented_test(engine, budget):
    rows, options = linked_rows(), {"min_count": 10, "min_confidence": 0.3, "max_length": 3}
    every = oracle.expected([row[:3] for row in rows], **options)[1]
    baskets = {segment: by_customer.counted(rows, {}, segment) for segment in "ab"}

    def is_significant(segment, a, c, **how):
        possible = 2 * comb(7, len(a)) * (7 - len(a))
        return by_customer.p_value(baskets[segment], a, c, **how) <= 0.05 / possible

    by_basket = {rule for rule in every if is_significant(*rule, by_customer=False)}
    wanted = {rule for rule in by_basket if is_significant(*rule)}
    with partitions_of(budget):
        found = engine.fit(table(rows), **roles(rows), significance=0.05, **options).rules()
    assert set(map(brute.key, found)) == wanted
    assert ("a", (0,), (1,)) in wanted
    assert ("a", (5,), (6,)) in by_basket - wanted


@pytest.mark.usefixtures("tiny_blocks")
@pytest.mark.parametrize("with_customers", [False, True])
@pytest.mark.parametrize("options", [{"max_length": 3}, {"max_consequent_length": 2, "top_k": 30}])
def test_evaluate_says_which_rules_hold(options, with_customers):
    rows = linked_rows()
    old, new = rows[:400], rows[400:]
    columns = roles(rows) if with_customers else brute.roles(rows)
    result = fpdist.mine(table(old), **columns, min_count=10, min_confidence=0.3, **options)
    with partitions_of(2000):
        found = result.evaluate(table(new)).to_pylist()
    baskets = {segment: by_customer.counted(new, {}, segment) for segment in "ab"}
    classes = {s: brute.by_size([(b, s, w) for b, w, _ in baskets[s]]) for s in "ab"}
    for row in found:
        segment, a, c = brute.key(row)
        assert row["holds"] == (by_customer.p_value(baskets[segment], a, c, with_customers) <= 0.05)
        expected = brute.expected_count(classes[segment], a, c)
        assert row["adjusted_lift"] == (pytest.approx(row["freq"] / expected) if expected else None)
        if with_customers:
            assert row["customers"] == len(by_customer.per_customer(baskets[segment], a + c))
    assert {row["holds"] for row in found} == {False, True}


def test_a_rule_that_never_fires_does_not_hold():
    result = fpdist.mine(pa.table({"items": [[1, 2]], "shopper": [7]}), customer_col="shopper")
    rows = result.evaluate(pa.table({"items": [[3]], "shopper": [7]})).to_pylist()
    assert [(r["holds"], r["adjusted_lift"], r["customers"]) for r in rows] == [
        (False, None, 0)
    ] * 2


@settings(max_examples=8)
@given(cases(), budgets)
def test_a_change_by_customer_is_the_documented_test(case, budget):
    rows, options = case
    sides = rows[::2], rows[1::2]
    with partitions_of(budget), pytest.MonkeyPatch.context() as patch:
        patch.setattr(CriticalValues, "_log_value", lambda *_: np.log(0.77))
        found = fpdist.compare(*map(table, sides), **roles(rows), **options)
    mined = [oracle.expected([row[:3] for row in side], **options) for side in sides]
    candidates = {(segment, (), items) for itemsets, _ in mined for segment, items in itemsets}
    wanted = {}
    for segment, a, c in candidates | {rule for _, rules in mined for rule in rules}:
        baskets = [by_customer.counted(side, options, segment) for side in sides]
        hits, trials = ([by_customer.per_customer(b, i) for b in baskets] for i in (a + c, a))
        cells = [[x.total(), n.total() - x.total()] for x, n in zip(hits, trials, strict=True)]
        if (fisher := fisher_exact(cells).pvalue) <= 0.77:
            p_value = max(fisher, by_customer.p_value_of_change(baskets, a, c))
            if p_value <= 0.77:
                wanted[segment, a, c] = pytest.approx([p_value, *map(len, hits)])
    itemsets = [
        r | {"antecedent": (), "consequent": r["items"]} for r in found.itemsets.to_pylist()
    ]
    assert {
        brute.key(row): [row["p_value"], row["customers_before"], row["customers_after"]]
        for row in itemsets + found.rules.to_pylist()
    } == wanted


@pytest.mark.parametrize("ids", ["distinct", "null"])
def test_baskets_that_are_their_own_customers_keep_the_same_rules(groceries, ids):
    shoppers = pa.array(range(len(groceries)), mask=np.full(len(groceries), ids == "null"))
    options = {"min_count": 10, "min_confidence": 0.1, "max_length": 3, "significance": 0.05}
    plain = fpdist.mine(groceries, **options).rules.to_pylist()
    baskets = groceries.append_column("shopper", shoppers)
    found = fpdist.mine(baskets, customer_col="shopper", **options).rules.to_pylist()
    assert set(map(brute.key, found)) == set(map(brute.key, plain)) != set()
    assert all(row["customers"] == round(row["support"] * len(groceries)) for row in found)


def test_no_partition_is_far_over_its_budget():
    baskets = habits.shoppers(0, customers=3000)
    anonymous = np.arange(len(baskets)) % 3 == 0
    shoppers = pa.array(baskets["shopper"].to_numpy(), mask=anonymous)
    result = fpdist.mine(baskets.set_column(1, "shopper", shoppers), customer_col="shopper")
    encoded, budget = result._model.baskets.encoded, 100_000
    plan = CustomerPartitions.of([encoded], budget)
    sizes = np.zeros(len(plan))
    for block in encoded.blocks.collect():
        needed = ITEM_BYTES * block.sizes.astype(int) + BASKET_BYTES
        np.add.at(sizes, plan.of_baskets(block), needed)
    assert np.diff(plan.starts).max() > 2  # one customer alone is more than twice the budget
    assert sizes.max() < 1.7 * budget


@pytest.mark.parametrize("option", [{"min_customers": 2}, {"measures": "customers"}])
def test_customers_need_their_column(option):
    with pytest.raises(UsageError, match="needs customer_col"):
        fpdist.mine([[1, 2]], **option)

"""On shoppers with habits: no rule and no change from habit alone, and real ones are found."""

import pyarrow.parquet as pq
import pytest

import fpdist
from tests.rules import habits

OPTIONS = {"customer_col": "shopper", "min_count": 10, "min_confidence": 0.1, "max_length": 3}
OF_THE_FILE = {
    **{"basket_col": "basket", "item_col": "item", "customer_col": "customer"},
    **{"min_count": 20, "min_confidence": 0.2, "max_length": 3},
}


def has_rows(changes):
    return bool(len(changes.itemsets) + len(changes.rules))


def test_only_the_three_planted_links_are_significant(datasets):
    rules = fpdist.mine(datasets / "habits.parquet", significance=0.05, **OF_THE_FILE).rules
    found = {
        (*row["antecedent"], *row["consequent"]): row["customers"] for row in rules.to_pylist()
    }
    planted = {(3000, 3001): 490, (3002, 3003): 149, (3004, 3005): 55}
    assert planted.items() <= found.items()
    assert {tuple(sorted(items)): n for items, n in found.items()} == planted


def test_a_basket_with_no_id_is_a_customer_of_its_own(datasets):
    lines = {"basket_col": "InvoiceNo", "item_col": "StockCode", "where": "Quantity > 0"}
    options = {"customer_col": "CustomerID", "min_count": 700, "min_confidence": 0.5}
    result = fpdist.mine(datasets / "online_retail.csv.gz", **lines, **options, measures="freq")
    (rule,) = (row for row in result.rules.to_pylist() if row["antecedent"] == ["22697"])
    assert (rule["consequent"], rule["freq"], rule["customers"]) == (["22699"], 768, 538)


@pytest.mark.parametrize("share", [0.5, 0.1])
@pytest.mark.parametrize("splits", [1, pytest.param(20, marks=pytest.mark.slow)])
def test_the_files_customers_show_no_change(datasets, share, splits):
    lines = pq.read_table(datasets / "habits.parquet")
    sides = (habits.split(lines, share, seed, "customer") for seed in range(splits))
    assert sum(has_rows(fpdist.compare(*two, **OF_THE_FILE)) for two in sides) <= splits / 20


@pytest.mark.parametrize("runs", [3, pytest.param(100, marks=pytest.mark.slow)])
def test_habits_alone_give_no_rules(runs):
    by_basket = OPTIONS | {"customer_col": None}
    assert len(fpdist.mine(habits.shoppers(0), significance=0.05, **by_basket).rules) > 100
    results = (fpdist.mine(habits.shoppers(n), significance=0.05, **OPTIONS) for n in range(runs))
    with_rules = sum(len(result.rules) > 0 for result in results)
    print(f"{with_rules} of {runs} data sets gave a rule")
    assert with_rules <= runs / 10


@pytest.mark.parametrize("share", [0.5, 0.1])
@pytest.mark.parametrize("runs", [2, pytest.param(100, marks=pytest.mark.slow)])
def test_random_customers_show_no_change(runs, share):
    sides = (habits.split(habits.shoppers(seed), share, seed) for seed in range(runs))
    with_rows = sum(has_rows(fpdist.compare(*two, **OPTIONS)) for two in sides)
    print(f"{with_rows} of {runs} splits showed a change")
    assert with_rows <= runs / 10


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_link_is_found(seed):
    rules = fpdist.mine(habits.shoppers(seed, planted=0.4), significance=0.05, **OPTIONS).rules
    found = {(*row["antecedent"], *row["consequent"]) for row in rules.to_pylist()}
    assert found == {habits.PLANTED, habits.PLANTED[::-1]}


@pytest.mark.parametrize("share", [None, 0.5, 0.1], ids=["two periods", "halves", "a tenth"])
def test_a_planted_change_is_found(share):
    before, after = (habits.shoppers(1, 1500, planted) for planted in (0.2, 0.6))
    if share:
        before, after = habits.split(before, share, 0)[0], habits.split(after, share, 0)[1]
    else:  # the same customers on both sides
        before, after = before[::2], after[1::2]
    rules = fpdist.compare(before, after, **OPTIONS).rules.to_pylist()
    found = {(*row["antecedent"], *row["consequent"]) for row in rules}
    assert habits.PLANTED in found
    assert all(habits.PLANTED[1] in items for items in found)

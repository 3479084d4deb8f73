"""Customers through every interface. One shopper's habit must not pass for a rule."""

import json

import pyarrow.csv
import pyarrow.parquet as pq
import pytest

import fpdist as api
from tests.running import BIN, ROOT, rows, run

LONG = "--basket-col=order", "--item-col=item"
MINING = "--min-count=5", "--min-confidence=0.5"
BY_CUSTOMER = "--customer-col=customer"


def write(path, regulars_visits=40):
    """Thirty customers buy tea with milk, ten of them twice. One buys oysters with jam, often."""
    baskets = [(f"card-{n % 30}", ["tea", "milk"]) for n in range(40)]
    baskets += [("card-regular", ["oysters", "jam"])] * regulars_visits
    baskets += [("", [f"left{n % 20}", f"right{n // 20}"]) for n in range(400)]
    lines = [f"{n},{who},{item}" for n, (who, items) in enumerate(baskets) for item in items]
    path.write_text("\n".join(["order,customer,item", *lines]))
    return path


@pytest.fixture
def orders(tmp_path):
    return write(tmp_path / "orders.csv")


@pytest.fixture
def mine(fpdist, orders, tmp_path):
    command = "mine", orders, *LONG, *MINING, "-o", tmp_path / "out", "--overwrite"
    return lambda *options, **code: fpdist(*command, *options, **code)


def customers(rules):
    return {rule["antecedent"][0]: rule["customers"] for rule in rules}


def test_a_rule_has_its_customers_wherever_it_is_read(on_either, orders, tmp_path):
    out, page = tmp_path / "out", tmp_path / "page.html"
    options = BY_CUSTOMER, "-o", out, "--export=jsonl", "--report", page
    said = on_either("mine", orders, *LONG, *MINING, *options)
    assert "baskets customers confidence" in " ".join(said.split())
    assert " 40 30 100% (100%)" in " ".join(said.split())
    expected = {"tea": 30, "milk": 30, "oysters": 1, "jam": 1}
    assert customers(rows(out / "rules")) == expected
    assert customers(map(json.loads, (out / "rules.jsonl").read_text().splitlines())) == expected
    assert customers(api.load(out).to_pandas().to_dict("records")) == expected
    assert ">customers</th>" in api.load(out)._repr_html_()


@pytest.mark.parametrize("option", ["--significance=0.05", "--min-customers=2"])
def test_one_shoppers_habit_is_no_rule_and_no_partner(fpdist, mine, tmp_path, option):
    mine(BY_CUSTOMER, option)
    assert customers(rows(tmp_path / "out/rules")) == {"tea": 30, "milk": 30}
    fpdist("related", tmp_path / "out", "-o", tmp_path / "related")
    partners = rows(tmp_path / "related/related")
    assert {row["item"]: row["customers"] for row in partners} == {"tea": 30, "milk": 30}


def test_without_the_column_the_summary_names_it(mine, tmp_path):
    said = mine("--significance=0.05")
    assert len(rows(tmp_path / "out/rules")) == 4
    assert "If the column 'customer' tells the customers, give it as --customer-col." in said
    assert "took each customer, not each basket" in mine("--significance=0.05", BY_CUSTOMER)


def test_too_few_customers_are_named_as_the_cause(mine):
    assert "No rule passes --min-customers 31." in mine(BY_CUSTOMER, "--min-customers=31")


def test_a_loaded_result_can_ask_for_more_customers(mine, tmp_path):
    mine(BY_CUSTOMER)
    stricter = api.load(tmp_path / "out").with_rules(min_customers=30)
    assert customers(stricter.rules.to_pylist()) == {"tea": 30, "milk": 30}
    assert stricter.recommend(["jam"]) == []


def test_evaluating_needs_the_customers_and_recommending_does_not(fpdist, mine, tmp_path):
    mine(BY_CUSTOMER)
    later = write(tmp_path / "later.csv", regulars_visits=41)
    said = fpdist("evaluate", tmp_path / "out", later)
    assert "50.0% of the rules hold: 2 of 4" in said
    assert "took each customer" in said

    later.write_text(later.read_text().replace("customer", "card", 1))
    assert "--customer-col" in fpdist("evaluate", tmp_path / "out", later, code=2)
    assert "2 of 4" in fpdist("evaluate", tmp_path / "out", later, "--customer-col=card")
    assert "4 of 4" in fpdist("evaluate", tmp_path / "out", later, "--customer-col=")
    fpdist("recommend", tmp_path / "out", later, "-o", tmp_path / "offers")

    loaded = api.load(tmp_path / "out")
    with pytest.raises(api.UsageError, match="customer_col"):
        loaded.evaluate(later)
    assert loaded.evaluate(later, customer_col="card")["holds"].to_pylist().count(True) == 2
    assert loaded.hit_rate(later)["baskets"] == loaded.recommend_all(later).num_rows == 481


def test_one_shopper_who_stays_away_is_no_change(fpdist, orders, tmp_path):
    compare = "compare", orders, write(tmp_path / "later.csv", regulars_visits=0), *LONG, *MINING
    assert "Baskets with jam, oysters went" in fpdist(*compare)
    assert "Nothing changed" in fpdist(*compare, BY_CUSTOMER)


def test_bad_input(mine, orders):
    assert "--min-customers needs --customer-col" in mine("--min-customers=2", code=2)
    orders.write_text(orders.read_text() + "\n17,card-other,scone")
    said = mine(BY_CUSTOMER, code=3).partition("Error: ")[2]
    assert "customer" in said
    assert "17" in said


def test_no_id_is_stored_or_shown(fpdist, mine, orders, tmp_path):
    written = tmp_path / "written"

    def to(name):
        return "-o", written / name, "--export=csv", "--report", written / f"{name}.html"

    later = write(tmp_path / "later.csv", regulars_visits=0)
    options = *LONG, *MINING, BY_CUSTOMER, "--significance=0.05"
    said = fpdist("mine", orders, *options, *to("mined"))
    said += fpdist("evaluate", written / "mined", later, *to("evaluated"))
    said += fpdist("compare", orders, later, *options, *to("compared"))
    files = [file for file in written.rglob("*") if file.is_file()]
    texts = [
        str(pq.read_table(file).to_pylist())
        if file.suffix == ".parquet"
        else file.read_text("utf-8")
        for file in files
    ]
    assert sum("milk" in text for text in texts) > 6
    assert not any("card-" in text for text in [said, *texts])


def test_in_memory(orders):
    result = api.mine(
        pyarrow.csv.read_csv(orders),
        basket_col="order",
        item_col="item",
        customer_col="customer",
        min_count=5,
        min_customers=2,
    )
    assert customers(result.rules.to_pylist()) == {"tea": 30, "milk": 30}


@pytest.mark.slow
def test_the_estimator(spark, orders, tmp_path):
    lines = spark.read.csv(str(orders), header=True)
    baskets = api.baskets_from_long(lines, "order", "item", customer_col="customer")
    model = api.FPGrowth(minCount=5, customerCol="customer").fit(baskets)
    assert customers(model.associationRules.collect())["jam"] == 1
    model.setMinCustomers(2).save(str(tmp_path / "model"))
    loaded = api.FPGrowthModel.load(str(tmp_path / "model"))
    assert (loaded.getCustomerCol(), loaded.getMinCustomers()) == ("customer", 2)
    assert customers(loaded.associationRules.collect()) == {"tea": 30, "milk": 30}
    assert sorted(row.item for row in loaded.related().collect()) == ["milk", "tea"]
    with pytest.warns(UserWarning, match="very baskets"):
        assert [row.holds for row in loaded.evaluate(baskets).collect()] == [True, True]
    assert loaded.transform(baskets.select("items")).count() == 480


@pytest.mark.slow
def test_spark_submit_and_the_catalog(orders, tmp_path):
    options = *LONG, *MINING, BY_CUSTOMER, "--significance=0.05", "--export-table=basket"
    run(BIN / "spark-submit", ROOT / "jobs/mine.py", orders, *options, "-o", "out", cwd=tmp_path)
    table = rows(tmp_path / "spark-warehouse/basket_rules")
    assert customers(table) == {"tea": 30, "milk": 30}
    assert {"freq", "adjusted_lift"} <= table[0].keys()

"""What the mining command prints, with figures worked out by hand."""

import re

import pytest

from fpdist import load
from tests.running import manifest

# Tea and milk are in many baskets together. Gin and tonic have the higher lift, in few.
BASKETS = [["tea", "milk"]] * 30 + [["tea"]] * 10 + [["milk"]] * 20 + [["gin", "tonic"]] * 3
BASKETS += [["bread"]] * 37
PRICES = {"gin": 900, "tonic": 100}


@pytest.fixture
def mine(fpdist, tmp_path):
    lines = [f"{n},{i},{PRICES.get(i, 1)},2" for n, items in enumerate(BASKETS) for i in items]
    (tmp_path / "in.csv").write_text("\n".join(["order,item,price,units", *lines]))
    (tmp_path / "items.csv").write_text(
        "item,brand,size,aisle\ntea,Assam,100 g,hot\nmilk,Dale,1 l,cold\ngin,Dry,1 l,bar\n"
        "tonic,Fizz,1 l,cold\n"
    )
    source = "mine", tmp_path / "in.csv", "--basket-col=order", "--item-col=item", "--overwrite"
    rest = "-o", tmp_path / "out", "--min-count=2", "--min-confidence=0.5"
    return lambda *options, **code: fpdist(*source, *rest, *options, **code)


def table(said):
    lines = said.partition("──\n")[2] or said.partition("── \n")[2]
    return [" ".join(line.split()) for line in re.split(r"\n *\n", lines)[0].splitlines()]


def test_extra_baskets_lead_and_a_mirrored_pair_has_one_line(mine):
    said = mine()
    assert table(said) == ["tea milk 30 75% (60%) 1.50 10", "gin tonic 3 100% (100%) 33.33 3"]
    assert "the other way round" in said
    assert "large baskets" in said
    assert "--significance" in said

    said = mine("--min-confidence=0.7", "--exclude-items=gin")
    assert table(said) == ["tea milk 30 75% 1.50 10"]
    assert "the other way round" not in said


def test_extra_value_leads_where_there_are_values(mine):
    # Among the 33 baskets of two items, chance would put gin and tonic together in 9/33.
    first, _ = table(mine("--value-col", "price * units"))
    assert first == f"tonic gin 3 100% (100%) 33.33 11.00 {5400 * 10 / 11:,.2f}"


def test_significance_ends_the_warning(mine):
    said = mine("--significance=0.05")
    assert "and significance 0.05." in said
    assert "not tested against chance" not in said


def test_the_summary_shows_what_was_read(mine, tmp_path):
    said = mine()
    assert re.search(r"One basket, as it was read: (milk, tea|gin, tonic)\.", said)
    assert "The median basket has 1 item, and the largest has 2." in said
    assert "of the baskets: milk (50%), tea (40%), bread (37%), gin (3%), tonic (3%)." in said
    overview = manifest(tmp_path / "out")["overview"]
    assert (overview["largest_size"], overview["commonest"][0]) == (2, ["milk", 50])


def test_a_long_basket_is_cut_short_and_a_filler_stands_out(fpdist, tmp_path):
    (tmp_path / "in.csv").write_text(",".join(["none", *"abcdefghijklm"]) + "\nnone" * 9999)
    said = fpdist("mine", tmp_path / "in.csv", "--min-count=2", "-o", tmp_path / "out")
    assert "as it was read: a, b, c, d, e, f, g, h, i, j, k, l and 2 more." in said
    assert "of the baskets: none (100%), a (0.01%), " in said


def test_what_is_not_read_is_counted_by_each_command(fpdist, tmp_path):
    orders, out = tmp_path / "orders", tmp_path / "out"
    (orders / "old").mkdir(parents=True)
    for file in (orders / "march.csv", orders / "old" / "february.csv"):
        file.write_text("order,item\n1,tea\n1,milk\n1,\n2,tea\n2,\n2,milk\n,jam\n")
    reading = "--basket-col=order", "--item-col=item", "--min-count=2"
    for said in (
        fpdist("mine", orders, *reading, "-o", out),
        repr(load(out)),
        fpdist("evaluate", out, orders),
        fpdist("compare", orders, orders, *reading),
    ):
        assert re.search(r"Passed over 1 file or subfolder: \S*old", said)
        assert "Left out 1 row without a basket." in said
        assert "Left out 2 rows without an item." in said
    assert "Passed over 1" in fpdist("recommend", out, orders, "-o", tmp_path / "offers")


def test_the_test_says_what_it_assumed(mine):
    said = mine("--significance=0.05")
    assert "The test took every basket for a different customer" in said
    assert "If a column tells the customers, give it as --customer-col." in said
    assert "and every unit of weight," in mine("--significance=0.05", "--weight-col=units")


def test_few_rules_come_with_the_cause(mine):
    assert "Only 2 rules reach a confidence of 0.8. With --min-conf" in mine("--min-confidence=0.8")
    assert "Did you mean 'milk'?" in mine("--consequent-items=Milk")


def test_the_item_table_gives_names_and_levels(mine, tmp_path):
    info = "--item-info", tmp_path / "items.csv"
    named = table(mine(*info, "--name-col=brand", "--name-col=size"))
    assert named[0].startswith("Assam 100 g Dale 1 l 30")
    said = mine(*info, "--level=aisle")
    assert table(said)[0] == "hot cold 30 75% (57%) 1.42 9"
    assert "no value at some level for 1 item." in said
    assert "--item-info" in mine("--level=aisle", code=2)


def test_a_wrong_level_starts_no_jvm(mine, tmp_path, monkeypatch):
    monkeypatch.setattr("fpdist.cli.running.session.Session", None)
    said = mine("--item-info", tmp_path / "items.csv", "--level=isle", "--engine=spark", code=2)
    assert "--level" in said
    assert "aisle" in said


@pytest.mark.slow
def test_the_item_table_may_be_in_the_catalog(mine, on_spark, spark, tmp_path):
    spark.read.csv(str(tmp_path / "items.csv"), header=True).write.saveAsTable("products")
    mine()
    said = mine("--item-info=table:products", "--level=aisle")
    assert "engine: spark, for a catalog table" in said
    assert table(said)[0] == "hot cold 30 75% (57%) 1.42 9"


def test_columns_of_ids_are_named(fpdist, tmp_path):
    rows = [f"r{n},{'ab'[n % 2]},{n % 50},{n % 2}" for n in range(2000)]
    (tmp_path / "log.csv").write_text("\n".join(["request,os,age,failed", *rows]))
    command = "mine", tmp_path / "log.csv", "--layout=attributes", "--min-count=9", "--overwrite"
    said = fpdist(*command, "-o", tmp_path / "out", "--bins", "age=18,30")
    assert "nearly every value is different: request." in said
    assert "with 7 distinct items" in said
    assert "with 2 distinct items" in fpdist(*command, "-o", tmp_path / "out", "--column=os")

"""Levels and value, an evaluation and a comparison. The figures are worked out from the baskets."""

import re

import pyarrow as pa
import pytest
from click.testing import CliRunner

import fpdist
from fpdist.cli import main
from fpdist.engine.folder import Folder
from fpdist.engine.spark.folder import spark_folder
from fpdist.inputs.pipeline import read_any
from fpdist.inputs.recipe import Recipe
from fpdist.model.questions.compare import compare
from fpdist.model.questions.evaluate import evaluate
from fpdist.model.questions.related import related
from fpdist.present.report.folders import page_of_folder
from fpdist.present.report.page import page_of, page_of_findings
from fpdist.settings import Settings
from fpdist.store.write import write_findings
from tests.report.browsing import chart, column, dots, download, fits_the_window, rules, unexplained

PRODUCTS = {
    "item": [1, 2, 3, 4],
    "name": ["Dry gin", "Tonic water", "Rye bread", "Butter"],
    "category": ["spirits", "mixers", "bakery", "dairy"],
}
PRICES = {1: 20.0, 2: 2.0, 3: 3.0, 4: 1.0}


def read(data, **columns):
    return read_any(data, Recipe(**columns))


def sentences(page):
    return page.locator("#rules .sentence").all_text_contents()


def figures(page):
    names, numbers = (page.locator(f"#found {tag}").all_text_contents() for tag in ("dt", "dd"))
    return dict(zip(names, numbers, strict=True))


def shop(**parameters):
    """80 baskets of two items, and 20 of one."""
    baskets = [[1, 2]] * 20 + [[3, 4]] * 60 + [[3]] * 20
    table = pa.table({"items": baskets, "paid": [[PRICES[i] for i in b] for b in baskets]})
    options = {"item_info": PRODUCTS, "name_cols": "name", "min_confidence": 0.5, **parameters}
    return fpdist.mine(table, min_count=5, **options)._model


@pytest.mark.slow
def test_value_leads_and_lift_is_adjusted(open_html):
    model = shop(value_col="paid", significance=0.05)
    page = open_html(page_of(model).html)
    assert page.text_content("th[aria-sort]") == "Extra value"
    assert rules(page)[:2] == [("Tonic water", "Dry gin"), ("Butter", "Rye bread")]
    assert sentences(page)[0] == (
        "Of the 20 baskets with Tonic water, 20 (100%) also had Dry gin, 5 times the usual rate "
        "and 4 times that of baskets of like size. In those 20, Dry gin came to 400.00."
    )
    titles = ["Lift", "Adjusted lift", "Value", "“Then” value", "Extra value"]
    first = [column(page, title)[0] for title in titles]
    assert first == ["5.00", "4.00", "440.00", "400.00", "300.00"]
    assert float(download(page)[0]["extra_value"]) == pytest.approx(300)
    assert "allows for basket size" in page.text_content("#trust")
    assert "at most 5%" in page.text_content("#trust")
    assert unexplained(page) == []
    assert "values do not add up" in page.text_content("#glossary")
    for width in [1400, 1160, 740]:
        page.set_viewport_size({"width": width, "height": 800})
        fits_the_window(page)
        assert page.locator("#rules td").first.bounding_box()["width"] > 250

    page = open_html(page_of(model, 1).html)
    assert rules(page) == [("Tonic water", "Dry gin")]


@pytest.mark.slow
def test_levels_are_shown_and_can_be_chosen(open_html):
    page = open_html(page_of(shop(levels=["item", "category"])).html)
    assert "Items count at the levels item and category." in page.text_content("#summary")
    assert "not tested against chance" in page.text_content("#trust")
    assert "--significance" in page.text_content("#trust")
    assert ("Dry gin", "mixers") in rules(page)
    page.select_option("[name=level]", "category")
    page.fill("[name=antecedent]", "Spirits")
    assert rules(page) == [("spirits", "mixers")]
    assert page.locator("#rules .item").first.get_attribute("data-level") == "category"
    assert download(page)[0]["antecedent"] == "{category=spirits}"


@pytest.mark.slow
def test_an_evaluation_stands_beside_the_mined_figures(open_html):
    mined = [["a", "b"]] * 4 + [["c", "d"]] * 3 + [["e", "f"]] * 2 + [["b"], ["d"], ["f"]] * 3
    model = fpdist.mine(mined, min_count=2)._model
    later = [["a", "b"]] * 9 + [["a"]] + [["c"]] * 3 + [["c", "d"]] + [["f"]] * 6
    later += [["x", "y"]] * 20
    page = open_html(page_of_findings(evaluate(model, read(later))).html)
    assert figures(page) == {"new baskets": "40", "rules": "3", "hold": "1", "never fired": "1"}
    assert "the top 5 recommendations had it 16.7% of the time" in page.text_content("#summary")
    assert "33.3% of the rules hold: 1 of 3" in page.text_content("#summary")
    assert "every basket for a different customer" in page.text_content("#trust")
    assert rules(page) == [("a", "b"), ("c", "d"), ("e", "f")]
    assert page.locator(".outcome").all_text_contents() == ["holds", "fell short", "never fired"]
    assert column(page, "Mined confidence") == ["100%"] * 3
    assert column(page, "Confidence") == ["90.0%", "25.0%", "n/a"]
    assert column(page, "Mined lift") == ["2.57", "3.00", "3.60"]
    assert column(page, "Lift") == ["4.00", "10.00", "n/a"]
    assert sentences(page)[2] == "No new basket had e. When mined, the rule held 100% of the time."
    assert sorted(dots(page)) == [[100, 25], [100, 90]]

    page.select_option("[name=outcome]", "never fired")
    [row] = download(page)
    assert (row["freq"], row["confidence"], row["mined_confidence"]) == ("0", "", "1")
    assert row["outcome"] == "never fired"
    assert unexplained(page) == []


@pytest.fixture(scope="module")
def comparison():
    """In the north, tea has parted from milk. The south is as it was."""

    def side(together):
        north = [["tea", "milk"]] * together + [["tea"], ["milk"]] * (100 - together)
        north += [["jam"]] * (100 + together)
        south = [["tea", "milk"]] * 50
        table = pa.table({"items": north + south, "shop": ["north"] * 300 + ["south"] * 50})
        return read(table, segment_cols=("shop",))

    settings = Settings(min_count=10, min_confidence=0.5, segment_cols=("shop",))
    return compare(side(90), side(20), settings)


@pytest.mark.slow
def test_a_comparison_shows_what_changed(comparison, open_html):
    page = open_html(page_of_findings(comparison).html)
    assert figures(page)["changed rules"] == "2"
    page.fill("[name=antecedent]", "TEA")
    assert sentences(page) == [
        "Of the baskets in north with tea, those that also had milk were 90% before (90 of 100) "
        "and 20% after (20 of 100)."
    ]
    assert (column(page, "Change"), column(page, "Extra baskets")) == (["-70 pts"], ["-70"])
    assert page.text_content(".outcome") == "fell"
    assert dots(page) == [[90, 20]]

    page.select_option("[name=table]", label="Changed combinations")
    page.fill("[name=search]", "milk")
    page.reload()
    assert page.text_content("#count") == "1 of 2 changed combinations"
    assert sentences(page) == [
        "Of all baskets in north, those with milk and tea were 30% before (90 baskets) and 6.7% "
        "after (20 baskets)."
    ]
    [row] = download(page)
    assert (row["shop"], row["items"], row["freq_after"]) == ("north", "{milk, tea}", "20")
    assert chart(page, "#network").is_hidden()


@pytest.mark.slow
def test_an_item_that_changed_by_itself_shows_its_change(comparison, open_html):
    page = open_html(page_of_findings(comparison).html)
    page.fill("[name=picked]", "jam")
    assert page.text_content("#own-changes") == (
        "Of all baskets in north, those with jam were 63.3% before (190 baskets) and 40% after "
        "(120 baskets)."
    )
    assert "The result has none" not in page.inner_text("main")
    assert "There are changed combinations with it" in page.text_content("#why")


@pytest.mark.slow
def test_a_bound_and_an_outcome_keep_their_meaning_in_the_other_table(comparison, open_html):
    def show(table):
        page.select_option("[name=table]", label=table)
        assert unexplained(page) == []
        return page.text_content("#filters-in-words").partition(" · ")[2], page.inner_text("#count")

    page = open_html(page_of_findings(comparison).html)
    page.select_option("[name=outcome]", "fell")
    page.select_option("[name=measure]", "change")
    page.fill("[name=most]", "-50")
    filters = "Outcome: fell · Change ≤ -50 pts"
    assert show("Changed combinations") == (filters, "0 of 2 changed combinations")
    assert show("Changed rules") == (filters, "2 changed rules")

    page.select_option("[name=measure]", "confidence_after")
    page.fill("[name=most]", "5")
    assert show("Changed combinations") == ("Outcome: fell", "2 changed combinations")
    assert "not in this table" in page.inner_text("[name=measure] option:checked")
    page.reload()
    assert show("Changed rules")[0] == "Outcome: fell · Confidence after ≤ 5.0%"


def test_one_of_a_thing_is_in_the_singular():
    html = page_of(fpdist.mine([["a"]])._model).html
    assert re.findall("<dt>([^<]*)</dt><dd>1</dd>", html) == [
        "basket",
        "frequent item",
        "combination",
    ]


def test_the_command_opens_a_comparison(comparison, tmp_path):
    write_findings(comparison, Folder(str(tmp_path / "changes")))
    arguments = ["report", str(tmp_path / "changes"), "-o", str(tmp_path / "page.html")]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert (tmp_path / "page.html").read_text("utf-8") == page_of_findings(comparison).html


@pytest.mark.filterwarnings("ignore")
def test_an_analysis_without_rows_says_so():
    same = read([["a", "b"]] * 5 + [["a"], ["b"]] * 5)
    nothing = compare(same, same, Settings(min_count=2))
    assert "Nothing changed by more than chance explains" in page_of_findings(nothing).html
    model = fpdist.mine([["a"], ["b"]], min_count=1)._model
    assert "no rules to check" in page_of_findings(evaluate(model, same)).html
    assert "0 rows of related" in page_of_findings(related(model)).html


@pytest.mark.slow
def test_spark_gives_the_same_page_of_a_comparison(comparison, spark, tmp_path):
    write_findings(comparison, Folder(str(tmp_path / "changes")))
    on_spark = page_of_folder(spark_folder(spark, str(tmp_path / "changes")))
    assert on_spark == page_of_findings(comparison)


@pytest.mark.slow
def test_customers_are_shown_and_filter_the_rules(open_html):
    baskets = [["tea", "milk"]] * 3 + [["jam", "oysters"]] * 4
    table = pa.table({"items": baskets, "card": [1, 2, 3, 4, 4, 4, 4]})
    page = open_html(fpdist.mine(table, customer_col="card", min_count=2).report().html)
    assert sorted(column(page, "Customers")) == ["1", "1", "3", "3"]
    assert unexplained(page) == []
    page.fill("[name=customers]", "2")
    assert sorted(rules(page)) == [("milk", "tea"), ("tea", "milk")]
    assert sentences(page)[0].endswith("Those were the baskets of 3 customers.")
    assert [row["customers"] for row in download(page)] == ["3", "3"]
    assert open_html(fpdist.mine(baskets, min_count=2).report().html).is_hidden("[name=customers]")

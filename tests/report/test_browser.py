from dataclasses import replace

import pyarrow as pa
import pytest

import fpdist
from fpdist.present.report.page import Page, page_of
from tests.report.browsing import chart, column, dots, download, point_at, rules, tooltip

TAG, QUOTES, FORMULA, TEA = "</script><b>x</b>", "7\" tin, 'big'", "=1+1", "緑茶 чай"
ENTITY = "R&amp;D %{x}"
# 20 baskets: TAG is in 10, QUOTES 8, FORMULA 6, TEA 4 and ENTITY 3.
BASKETS = (
    [[TAG, QUOTES]] * 8 + [[TAG, FORMULA]] * 2 + [[FORMULA, TEA]] * 4 + [[ENTITY]] * 3 + [[]] * 3
)


@pytest.fixture(scope="module")
def report(written):
    return written(BASKETS, min_count=2, min_confidence=0.3, measures=["conviction"])


def test_rules_read_as_sentences_and_sort(page):
    assert rules(page) == [
        (QUOTES, TAG),
        (TAG, QUOTES),
        (TEA, FORMULA),
        (FORMULA, TEA),
        (FORMULA, TAG),
    ]
    assert page.locator("#rules .sentence").nth(3).text_content() == (
        f"Of the 6 baskets with {FORMULA}, 4 (66.7%) also had {TEA}, 3.3 times the usual rate."
    )
    assert column(page, "Extra baskets") == ["4", "4", "3", "3", "-1"]
    assert page.locator("b").count() == 0

    page.click("th >> text=Lift")
    assert column(page, "Lift") == ["3.33", "3.33", "2.00", "2.00", "0.67"]
    page.click("th >> text=Lift")
    assert column(page, "Lift") == ["0.67", "2.00", "2.00", "3.33", "3.33"]
    page.click("th >> text=Conviction")
    assert column(page, "Conviction") == ["∞", "∞", "3", "2.4", "0.75"]


def test_filters_narrow_the_table_and_the_charts(page):
    assert len(dots(page)) == 5
    for field, text, expected in [
        ("search", "ЧАЙ 1+", {(TEA, FORMULA), (FORMULA, TEA)}),
        ("picked", "TIN", {(QUOTES, TAG), (TAG, QUOTES)}),
        ("antecedent", FORMULA, {(FORMULA, TEA), (FORMULA, TAG)}),
        ("consequent", "script", {(QUOTES, TAG), (FORMULA, TAG)}),
        ("confidence", "80", {(QUOTES, TAG), (TAG, QUOTES), (TEA, FORMULA)}),
        ("freq", "5", {(QUOTES, TAG), (TAG, QUOTES)}),
        ("most", "10", {(FORMULA, TAG)}),
        ("lift", "3", {(TEA, FORMULA), (FORMULA, TEA)}),
    ]:
        page.fill(f"[name={field}]", text)
        assert set(rules(page)) == expected, field
        page.fill(f"[name={field}]", "")

    page.fill("[name=antecedent]", TEA)
    assert page.text_content("#count") == "1 of 5 rules"
    assert dots(page) == [[20, 100]]
    assert page.locator("#scatter .ytick").all_text_contents() == ["100%"]
    assert chart(page, "#items .ytick").all_text_contents() == [FORMULA, TEA]

    page.fill("[name=search]", "no such thing")
    assert page.text_content("#page") == "No rule passes these filters."
    assert chart(page, ".point").count() == 0
    page.click("text=Clear")
    page.wait_for_selector("#count:text-is('5 rules')")
    assert len(dots(page)) == 5


def test_picking_an_item_shows_what_leads_to_it_and_follows(page):
    page.locator("#rules .item", has_text=FORMULA).first.click()
    assert page.text_content("#picked h2") == FORMULA
    assert rules(page, "#leads li") == [(TEA, FORMULA)]
    assert rules(page, "#follows li") == [(FORMULA, TEA), (FORMULA, TAG)]
    assert len(rules(page)) == 3
    assert chart(page, "#network-title").text_content() == f"Around {FORMULA}"

    page.mouse.click(*point_at(page, page.locator("#network .point").nth(2)))
    assert page.text_content("#picked h2") == TAG
    page.click("#unpick")
    assert page.is_hidden("#picked")
    assert len(rules(page)) == 5


def test_names_stay_text_in_charts(page):
    labels = chart(page, "#items .ytick").all_text_contents()
    assert labels == [TAG, QUOTES, FORMULA, TEA, ENTITY]
    place = point_at(page, page.locator("#scatter .point").first)
    assert tooltip(page) == (
        f"Of the 6 baskets with {FORMULA}, 2 (33.3%) also had {TAG}, 0.67 times the usual rate."
    )
    page.mouse.click(*place)
    assert rules(page, ".found") == [(FORMULA, TAG)]


def test_download_holds_the_filtered_rules(page):
    page.fill("[name=confidence]", "100")
    first, second = download(page)
    assert first["antecedent"] == """{"7"" tin, 'big'"}"""
    assert first["consequent"] == "{" + TAG + "}"
    assert second == {
        "antecedent": "{" + TEA + "}",
        "consequent": "{=1+1}",
        "freq": "4",
        "antecedent_freq": "4",
        "consequent_freq": "6",
        "baskets": "20",
        "support": "0.2",
        "confidence": "1",
        "lift": str(10 / 3),
        "extra_baskets": "2.8",
        "conviction": "Infinity",
    }


def test_segments_and_names(open_html):
    table = pa.table(
        {
            "items": [[1, 2]] * 3 + [[3]] + [[1, 3], [1, 3], [2]],
            "<i>shop": [FORMULA] * 4 + [None] * 3,
        }
    )
    model = fpdist.mine(table, min_count=2, segment_cols=["<i>shop"])._model
    names = pa.table({"item": [1, 2, 3], "name": [TAG, "jam", "jam"]})
    page = open_html(page_of(replace(model, names=names)).html)
    assert page.locator("i, b").count() == 0
    assert page.text_content("#count") == "4 rules"
    assert {row["<i>shop"] for row in download(page)} == {"'=1+1", ""}

    page.select_option("[name=segment]", label="(none) (3 baskets)")
    assert set(rules(page)) == {(TAG, "jam (3)"), ("jam (3)", TAG)}
    assert column(page, "Support") == ["66.7%"] * 2
    assert chart(page, "#items").evaluate("chart => chart.data[0].x") == [2, 2]
    page.fill("[name=antecedent]", "3")
    assert rules(page) == [("jam (3)", TAG)]
    page.fill("[name=antecedent]", "jam")
    [row] = download(page)
    assert (row["antecedent"], row["antecedent_names"]) == ("{3}", "{jam (3)}")


def test_many_rules_on_a_phone(saved, open_report):
    basket = ["W" * 70, *"abcde"]
    page = open_report(saved([basket, basket, []], min_count=2), rules=36)
    page.set_viewport_size({"width": 360, "height": 700})
    assert "holds 36 of the 186 rules" in page.text_content("#notice")
    page.click("#next")
    page.click("#next")
    assert (page.text_content("#page"), len(rules(page))) == ("Page 3 of 3", 6)
    page.fill("[name=picked]", basket[0])
    chart(page, "#items")
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def test_a_result_without_rules_shows_its_itemsets(saved, open_report):
    page = open_report(saved([[TAG, TEA], [TAG], [TEA], [TEA]], min_count=1))
    assert "lower --min-confidence" in page.inner_text("#notice")
    assert page.locator("#itemsets .item").all_text_contents() == [TAG, TEA]
    assert page.locator("#itemsets td + td").all_text_contents() == ["1", "25%"]
    page.wait_for_selector("#items .ytick")
    assert page.locator("#items .ytick").all_text_contents() == [TEA, TAG]


@pytest.mark.slow
def test_rules_left_off_are_told_from_none(saved, open_report):
    pairs = [[f"a{n}", f"b{n}"] for n in range(4) for _ in range(9 - n)]
    page = open_report(saved([*pairs, *[["b0"]] * 9, [], []], min_count=2), rules=2)
    assert "holds 2 of the 7 rules" in page.text_content("#notice")
    page.fill("[name=picked]", "a3")
    assert page.text_content("#page") == "The rules were left off this page."
    assert page.text_content("#why").startswith("The result has 2 rules with a3.")
    assert page.locator("#picked li").all_text_contents() == ["1 left off this page"] * 2
    page.fill("[name=picked]", "b0")
    assert page.text_content("#leads") == "1 left off this page"
    assert page.text_content("#follows") == "The result has none."
    page.fill("[name=picked]", "")
    page.fill("[name=antecedent]", "b0")
    assert page.text_content("#page") == "There is no rule with b0 on the “if” side."


@pytest.mark.slow
def test_segments_without_rules_are_listed_with_the_reason(saved, open_report):
    shops = {
        "busy": [["a", "b"]] * 7,
        "apart": [["a"], ["b"]] * 3,
        "single": [["a"]] * 5,
        "varied": [["a"], ["b"], ["c"], ["d"]],
        "tiny": [["a", "b"]] * 2,
    }
    rows = [{"shop": shop, "items": items} for shop in shops for items in shops[shop]]
    page = open_report(saved(pa.Table.from_pylist(rows), min_count=3, segment_cols="shop"))
    reasons = page.locator("#empty-segments td").all_inner_texts()
    assert dict(zip(reasons[::2], reasons[1::2], strict=True)) == {
        "apart": "2 items are in at least 3 of its 6 baskets, but no rule among them met the "
        "thresholds.",
        "single": "Only one item is in at least 3 of its 5 baskets.",
        "varied": "No item is in at least 3 of its 4 baskets.",
        "tiny": "It has 2 baskets, and a combination needs 3.",
    }
    page.select_option("[name=segment]", label="tiny (2 baskets, no rules)")
    page.reload()
    assert page.url.endswith("#segment=tiny")
    assert page.text_content("#page") == "There is no rule in tiny."
    assert page.text_content("#why") == reasons[-1]


@pytest.mark.slow
def test_a_notebook_shows_the_page_in_a_frame(report, open_html):
    shown = Page(report.read_text(encoding="utf-8"))._repr_html_()
    page = open_html(f"<meta charset=utf-8><h1>Notebook</h1>{shown}")
    frame = page.frames[1]
    frame.locator("#rules .item", has_text=FORMULA).first.click()
    assert frame.text_content("#picked h2") == FORMULA
    assert chart(frame, "#scatter .point").count() == 3
    assert page.locator("h1").all_text_contents() == ["Notebook"]

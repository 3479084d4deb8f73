"""The report on sequences, in a browser."""

import pyarrow as pa
import pytest

import fpdist

ODD = "</script><img src=x onerror=alert(1)>"
VISITS = [["home", "cart", "pay"]] * 6 + [["home", "help"]] * 3 + [["help", ODD, "home"]] * 2


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_the_table_filters_and_the_flow_runs_both_ways(open_html):
    page = open_html(fpdist.mine_sequences(VISITS, min_count=2).report().html)
    assert page.text_content("#count") == "9 rules"
    page.fill("[name=after]", "HOME, cart")
    assert texts(page, "#rules tbody td") == [
        *("home→cart→pay", "+6", "6", "0", "100%", "1 step", "1.83")
    ]
    page.fill("[name=after]", "")
    page.fill("[name=comes]", "img")
    assert texts(page, "#rules .consequent") == [ODD]
    page.fill("[name=confidence]", "40,5")
    assert page.text_content("#count") == "No rule fits the filters"

    assert texts(page, "#flow .name") == ["home", "cart", "pay", "pay", "help"]
    assert texts(page, "#flow .count")[:2] == ["11 sequences", "6 sequences · 54.5%"]
    page.locator("#flow g[tabindex]").nth(1).click()
    page.select_option("[name=way]", "to")
    assert texts(page, "#flow .name")[0] == "pay"
    assert sorted(texts(page, "#flow .name")[1:]) == ["cart", "home", "home"]


@pytest.mark.slow
def test_segments_a_full_page_and_an_empty_one(open_html):
    table = pa.table({"shop": [*"x" * 9, *"yy"], "sequence": VISITS})
    result = fpdist.mine_sequences(table, segment_cols="shop", min_count=2)
    page = open_html(result.report().html)
    page.select_option("#rule-form [name=segment]", label="y")
    page.select_option("#flow-form [name=segment]", label="y")
    assert page.text_content("#count") == "4 rules"
    assert "cart" not in texts(page, "#flow .name")

    page = open_html(result.report(rules=3).html)
    assert "holds 3 of the 9 rules" in page.text_content("#notice")
    page = open_html(fpdist.mine_sequences(VISITS, min_count=99).report().html)
    assert "No item is in enough sequences" in page.text_content("#notice")

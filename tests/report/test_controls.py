"""Typing, paging, touch, the address and paper, on one shop's report with every measure."""

import pytest

import fpdist
from tests.report.browsing import (
    chart,
    column,
    download,
    fits_the_window,
    items_shown,
    rules,
    unexplained,
)

CHIPS = "TORTILLA/NACHO CHIPS"
BASKETS = (
    [["yogurt", "whole milk"]] * 9
    + [["ham", "rolls"]] * 8
    + [["hamburger meat", "onions"]] * 7
    + [[CHIPS, "salsa"]] * 6
    + [["whole grain bread", "butter milk"]] * 5
    + [["vanilla ice cream", "Crème fraîche"]] * 4
    + [["salt, coarse", "pepper"]] * 3
    + [["smoked ham", "onions", "salsa", "rolls", "eggs"]] * 2
    + [["yogurt"]] * 11
    + [["lonely"]] * 2
)
PHONE = {"width": 390, "height": 700}


@pytest.fixture(scope="module")
def report(written):
    return written(BASKETS, min_count=2, min_confidence=0.2, measures=["all"])


@pytest.mark.parametrize(
    ("typed", "item"),
    [
        ("Yogurt", "yogurt"),
        (" WHOLE   milk ", "whole milk"),
        ("milk whole", "whole milk"),
        ("Ham", "ham"),
        ("hamb", "hamburger meat"),
        ("tortilla chips", CHIPS),
        ("icecream", "vanilla ice cream"),
        ("creme fraiche", "Crème fraîche"),
    ],
)
def test_an_item_box_takes_a_name_as_people_type_it(page, typed, item):
    page.fill("[name=picked]", typed)
    assert page.inner_text("#picked h2") == item
    assert page.locator("#leads .item, #follows .item").count() > 0
    page.fill("[name=picked]", "")
    page.fill("[name=antecedent]", typed)
    assert items_shown(page, ".antecedent") == {item}


def test_several_matches_are_a_choice(page):
    page.fill("[name=picked]", "milk")
    assert page.is_hidden("#picked")
    assert "“milk” fits 2 items" in page.inner_text("#choices")
    assert items_shown(page) == {"whole milk", "yogurt", "butter milk", "whole grain bread"}
    page.click("#choices >> text=butter milk")
    assert page.inner_text("#picked h2") == "butter milk"

    page.click("#clear")
    page.fill("[name=consequent]", "Ham")
    assert page.locator("#choices .item").all_text_contents() == ["smoked ham", "hamburger meat"]
    page.click("#choices >> text=hamburger meat")
    assert rules(page) == [("onions", "hamburger meat")]


@pytest.mark.parametrize(
    ("typed", "items"),
    [
        ("whole milk", {"whole milk", "yogurt"}),
        ("whole milk yog", {"whole milk", "yogurt"}),
        ("whole, milk, bread", {"whole grain bread", "butter milk"}),
        ("salt, coarse", {"salt, coarse", "pepper"}),
        ("chips tortilla salsa", {CHIPS, "salsa"}),
    ],
)
def test_search_keeps_a_phrase_within_one_item(page, typed, items):
    page.fill("[name=search]", typed)
    assert items_shown(page) == items


def test_a_search_for_several_items_says_how_it_was_read(page):
    page.fill("[name=search]", "whole milk yog")
    assert page.text_content("#choices") == "Searching for “whole milk” and “yog”."


def test_an_item_without_rules_is_told_from_an_unknown_one(page):
    page.fill("[name=picked]", "lonely")
    assert page.text_content("#page") == "There is no rule with lonely."
    assert page.locator("#picked li").all_text_contents() == ["The result has none."] * 2
    page.fill("[name=picked]", "caviar")
    assert page.text_content("#why").startswith("No item fits “caviar”.")


def test_a_confidence_is_a_share_or_a_percentage(page):
    page.fill("[name=search]", "yogurt")  # its rules hold 45% and 100% of the time
    for typed, read, passing in [
        ("0.5", "50%", 1),
        ("0,5", "50%", 1),
        ("50", "50%", 1),
        ("45 %", "45%", 2),
        ("0.45", "45%", 2),
        ("0.5%", "0.50%", 2),
        ("1", "100%", 1),
        ("half", "?", 2),
    ]:
        page.fill("[name=confidence]", typed)
        assert (page.text_content("#confidence-read"), len(rules(page))) == (read, passing), typed


def test_one_name_has_one_meaning(page, report):
    headings = page.locator("#rules th button").all_text_contents()
    options = page.locator("[name=measure] option").all_text_contents()
    assert len(set(headings)) == len(headings)
    assert len(set(options)) == len(options)
    page.fill("[name=antecedent]", "yogurt")
    titles = ["Count", "“If” count", "“Then” count", "All baskets"]
    assert [column(page, title) for title in titles] == [["9"], ["20"], ["9"], ["57"]]

    [row] = download(page)
    stored = fpdist.load(report.parent / "result").rules.to_pylist()
    [rule] = [rule for rule in stored if rule.pop("antecedent") == ["yogurt"]]
    del rule["consequent"]
    assert {name: float(row[name]) for name in rule} == pytest.approx(rule)
    assert row["baskets"] == "57"


@pytest.mark.parametrize("width", [1400, 1160, 740, 390])
def test_extra_measures_hide_neither_the_rule_nor_its_sentence(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.click("th >> text=Odds ratio")
    fits_the_window(page)
    outside = """parts => {
        const card = document.querySelector("#table").getBoundingClientRect();
        const boxes = parts.map((part) => part.getBoundingClientRect());
        return boxes.filter((box) => !box.width || box.left < card.left || box.right > card.right);
    }"""
    parts = page.locator("#rules :is(.item, .sentence, [data-label], th button)")
    assert parts.count() > 15 * 20
    assert parts.evaluate_all(outside) == []


@pytest.mark.parametrize("size", [{"width": 1400, "height": 700}, PHONE])
def test_paging_keeps_its_buttons_in_view(page, size):
    page.set_viewport_size(size)
    page.locator("#rules tbody").last.scroll_into_view_if_needed()
    for number in [2, 3, 4]:
        box = page.locator("#next").bounding_box()
        page.mouse.click(box["x"] + 10, box["y"] + 10)  # unlike page.click, it does not scroll
        assert page.text_content("#page").startswith(f"Page {number} of")
        assert 0 <= page.locator("#count").bounding_box()["y"] < size["height"] / 2


@pytest.mark.slow
def test_the_address_keeps_the_view(page):
    def view():
        fields = [page.input_value(f"[name={name}]") for name in ("search", "picked", "measure")]
        return fields, page.text_content("#page"), rules(page), column(page, "Lift")

    opening = view()
    page.locator("[name=search]").press_sequentially("onions")
    searched = view()
    page.select_option("[name=measure]", "jaccard")
    page.click("th >> text=Lift")
    page.click("th >> text=Lift")
    page.click("#next")
    paged = view()
    page.locator("#rules .item", has_text="eggs").first.click()
    picked = view()
    assert len({repr(each) for each in (opening, searched, paged, picked)}) == 4

    page.go_back()
    assert view() == paged
    page.reload()
    assert view() == paged
    page.go_forward()
    assert view() == picked
    for _ in range(5):
        page.go_back()
    assert view() == searched
    page.go_back()  # all six keys were one step
    assert view() == opening

    page.goto(f"{page.url.partition('#')[0]}#sort=nothing&page=99&measure=x&table=y")
    assert page.text_content("#page") == "Page 6 of 6"


def test_a_tap_on_a_chart_presses_nothing_else(page):
    page.set_viewport_size(PHONE)
    page.evaluate("""() => {
        window.pressed = [];
        onclick = (event) => event.isTrusted && pressed.push(event.target.tagName);
    }""")
    for name, number, item in [("#items", 1, "rolls"), ("#network", 1, "ham")]:
        mark = chart(page, f"{name} .point").nth(number)
        mark.scroll_into_view_if_needed()
        box = mark.bounding_box()
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_selector(f"#picked h2:text-is('{item}')")
    chart(page, "#items")
    assert page.evaluate("pressed") == []
    assert page.input_value("[name=picked]") == "ham"


def test_it_prints_the_filtered_rules_and_no_controls(page):
    page.fill("[name=search]", "onions")
    page.fill("[name=confidence]", "0.5")
    passing = int(page.text_content("#count").split()[0])
    assert passing > len(rules(page))
    page.set_viewport_size({"width": 688, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    try:
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert len(rules(page)) == passing
        assert page.inner_text("#filters-in-words") == "Search: onions · Confidence ≥ 50.0%"
        assert page.locator(":is(input, select, .bar button):visible").count() == 0
        fits_the_window(page)
        left, right = (page.locator(name).bounding_box() for name in ("#scatter", "#network"))
        assert left["x"] + left["width"] <= right["x"]
    finally:
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        page.emulate_media(media="screen")
    assert len(rules(page)) == 15


def test_a_comma_in_a_number_is_read_as_people_mean_it(page):
    def read_as(name, typed):
        page.click("#clear")
        page.locator(f"[name={name}]").press_sequentially(typed)
        return page.text_content("#filters-in-words")

    assert read_as("lift", "2,5") == read_as("lift", "2.5") == "Lift ≥ 2.50"
    assert read_as("freq", "1,000") == "Count ≥ 1,000"
    assert read_as("least", "2,5") == "Support ≥ 2.5%"
    assert read_as("lift", "lots") == ""
    assert page.get_attribute("[name=lift]", "aria-invalid") == "true"


def test_the_focus_is_never_under_the_pager(page):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.evaluate("scrollTo(0, 0)")
    page.focus("#download")
    is_on_top = """() => {
        const box = document.activeElement.getBoundingClientRect();
        const there = document.elementFromPoint(box.left + box.width / 2, box.bottom - 2);
        return there === document.activeElement;
    }"""
    for _ in range(page.locator("#rules button").count()):
        page.keyboard.press("Tab")
        assert page.evaluate(is_on_top)
    assert page.evaluate("scrollY") > 800


def test_the_glossary_has_every_measure_shown(page):
    assert unexplained(page) == []

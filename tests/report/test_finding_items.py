"""The page never denies rules that it holds, nor shows one product for another."""

import pytest

from tests.report.browsing import items_shown, rules

NAMES = {
    "11": "SOUR CREAMS",
    "12": "SOUR CREAM DIP",
    "13": "EGGS",
    "14": "EGG NOG",
    "15": "YOGURT",
    "16": "MILK",
    "17": "CANDY",
    "18": "SALT AND PEPPER",
    "19": "CHIPS",
    "6552318": "BACON",
    "85123A": "LANTERN 500ml",
}
BASKETS = [["11", "19"], ["13", "6552318"], ["14", "17"], ["15", "16", "18"], ["12"]] * 3
BASKETS += [["85123A", "7700123"]] * 2 + [["15", "17"]] * 2


@pytest.fixture(scope="module")
def report(written):
    item_info = {"item": list(NAMES), "name": list(NAMES.values())}
    return written(BASKETS, min_count=2, min_confidence=0.3, item_info=item_info, name_cols="name")


@pytest.mark.parametrize(
    ("typed", "items"),
    [
        ("sour cream", {"SOUR CREAMS", "CHIPS"}),
        ("egg", {"EGGS", "BACON", "EGG NOG", "CANDY"}),
        ("yogurt and milk", {"YOGURT", "MILK", "SALT AND PEPPER"}),
        ("salt and pepper, milk", {"YOGURT", "MILK", "SALT AND PEPPER"}),
        ("lantern 500", {"LANTERN 500ml", "7700123"}),
        ("bacon 6552318", {"EGGS", "BACON"}),
    ],
)
def test_a_search_shows_the_rules_of_all_that_fit(page, typed, items):
    page.fill("[name=search]", typed)
    assert items_shown(page) == items


def test_and_is_read_as_a_comma(page):
    page.fill("[name=search]", "yogurt, milk")
    with_a_comma = rules(page)
    page.fill("[name=search]", "yogurt and milk")
    assert rules(page) == with_a_comma
    assert page.text_content("#choices") == "Searching for “yogurt” and “milk”."


@pytest.mark.parametrize("code", ["52318", "655", "85123", "7700"])
def test_part_of_a_code_is_no_product(page, code):
    page.fill("[name=picked]", code)
    assert rules(page) == []
    assert page.is_hidden("#picked")
    assert page.text_content("#why").startswith(f"No item has this code: “{code}”.")


def test_a_whole_code_is_its_product(page):
    for code, label in [("6552318", "BACON"), ("85123a", "LANTERN 500ml"), ("7700123", "7700123")]:
        page.fill("[name=picked]", code)
        assert page.text_content("#picked h2") == label


@pytest.mark.parametrize("typed", ["yogurt, milk", "milk and yogurt", "yogurt milk"])
def test_two_items_in_a_box_mean_rules_with_both(page, typed):
    page.fill("[name=antecedent]", typed)
    assert items_shown(page, ".antecedent") == {"YOGURT", "MILK"}
    assert items_shown(page, ".consequent") == {"SALT AND PEPPER"}


def test_a_choice_replaces_only_its_own_phrase(page):
    page.fill("[name=antecedent]", "milk, egg")
    page.click("#choices >> text=EGGS")
    assert page.input_value("[name=antecedent]") == "milk, EGGS"

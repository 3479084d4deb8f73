"""What shops' systems export. Each file holds the same eight baskets."""

import pytest

import fpdist
from fpdist.errors import DataError, FpdistError, UsageError
from tests.inputs.hinting import follow

SQUARE = {"basket_col": "Transaction ID", "item_col": "Item", "where": "\"Event Type\" <> 'Refund'"}
ODOO = {"basket_col": "Order Reference", "item_col": "Order Lines/Product"}
ONE_HOT = {"layout": "one-hot"}
WITHOUT_QUANTITY = r"regexp_replace(`Product(s)`, '\d+\u00d7 ', '')"


@pytest.fixture
def files(datasets):
    return datasets.parent / "files"


def frequencies(baskets):
    result = fpdist.mine(baskets, min_count=2)
    return result.baskets, sorted(result.itemsets["freq"].to_pylist())


RIGHT = 8, [2, 3, 5, 5, 6]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("long_no_header.csv", {"header": False, "basket_col": 0, "item_col": 2}),
        ("pipe_no_header.csv", {"header": False, "items_col": 3, "item_sep": " "}),
        ("one_hot_no_header.csv", {"header": False, **ONE_HOT, "index_col": 0}),
        ("woo_quantities.csv", {"items_col": WITHOUT_QUANTITY, "item_sep": ","}),
        ("ga4_events.json", {"items_col": "items.item_name", "where": "event_name = 'purchase'"}),
        ("odoo_key_once.csv", {**ODOO, "fill_down": "Order Reference"}),
        ("square_items.csv", SQUARE),
        ("one_hot_with_fields.csv", {**ONE_HOT, "column": ["Rice", "Beans", "Oil", "Salt"]}),
        ("none_item.csv", {"basket_col": "Transaction", "item_col": "Item", "missing": "NONE"}),
        ("gbk_lines.csv", {"basket_col": "id", "item_col": "Goods", "encoding": "gbk"}),
        ("quantity_pivot.csv", {**ONE_HOT, "index_col": "Customer"}),
    ],
)
def test_the_right_baskets(read, files, name, options):
    assert frequencies(read(files / name, **options)) == RIGHT


@pytest.mark.parametrize(
    ("name", "options"),
    [("r_item_list.csv", {}), ("count_first.csv", {}), ("odoo_key_once.csv", ODOO)],
)
def test_one_refusal_names_all_that_is_needed(read, files, name, options):
    with pytest.raises(FpdistError) as refusal:
        read(files / name, **options)
    assert frequencies(read(files / name, **options, **follow(str(refusal.value)))) == RIGHT


def test_a_refusal_goes_on_to_what_would_be_refused_next(plan, save):
    lines = "".join(f"{n};tea;{n},5;{13 + n}/03/2026\n" for n in range(9))
    path = save("Sales\n\nno;item;price;day\n" + lines)
    where = "price > 0 AND day > '2026-03-01'"
    with pytest.raises(UsageError) as refusal:
        plan(path, basket_col="no", item_col="item", where=where)
    expected = {"skip_rows": 2, "decimal": ",", "date_format": "%d/%m/%Y"}
    assert follow(str(refusal.value)) == expected


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("long_no_header.csv", {"basket_col": "1", "item_col": "7"}),
        ("pipe_no_header.csv", {"items_col": "20 3", "item_sep": " "}),
        ("one_hot_no_header.csv", {**ONE_HOT, "index_col": 0}),
    ],
)
def test_a_first_row_of_data_is_not_taken_for_a_header(plan, files, name, options):
    with pytest.raises(UsageError, match="set header to false"):
        plan(files / name, **options)


def test_prices_with_a_currency_take_one_more_try(plan, files):
    with pytest.raises(
        DataError, match=r"replace\(`Net Sales`, '\$', ''\), and set decimal to '\.'"
    ):
        plan(files / "square_items.csv", **SQUARE, value_col="Net Sales")
    formula = "replace(`Net Sales`, '$', '')"
    batches = plan(files / "square_items.csv", **SQUARE, value_col=formula, decimal=".").batches
    assert sum(sum(b["value"].flatten().to_pylist()) for b in batches.collect()) == 4862


def test_the_hint_about_encodings_has_chinese_ones(plan, files):
    with pytest.raises(DataError, match="gbk"):
        plan(files / "gbk_lines.csv", basket_col="id", item_col="Goods")


@pytest.mark.parametrize(
    ("name", "options", "no_item"),
    [
        ("one_hot_with_fields.csv", {**ONE_HOT, "ignore_col": ["order_id", "hour"]}, "pay_method"),
        ("none_item.csv", {"basket_col": "Transaction", "item_col": "Item"}, "NONE"),
    ],
)
def test_what_is_no_item_shows_among_the_commonest(files, name, options, no_item):
    result = fpdist.mine(files / name, **options, min_count=2, min_confidence=1, min_lift=9)
    assert no_item in repr(result)

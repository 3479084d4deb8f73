"""Levels, across, names and values."""

import tempfile
from itertools import combinations

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fpdist
from fpdist import DataError, UsageError
from tests import oracle
from tests.rules import brute_force as brute

pytestmark = pytest.mark.filterwarnings("ignore:.*not in the data")

SHOP = pa.table(
    {
        "sku": ["1001", "1002", "1003", "1004"],
        "brand": ["Juniper", "Fizz", "Pop", None],
        "product": ["gin", "tonic", "tonic", "lime"],
        "aisle": ["drinks", "drinks", "drinks", "fruit"],
    }
)
SALES = [[1001, 1002], [1001, 1003], [1001, 1002, 1004], [1004, 9999]]


def mined_values(info, levels, item):
    """An item's values, level by level."""
    row = next((row for row in info if row["item"] == item), {"item": item})
    values = [row.get(level) for level in levels or ["item"]]
    if len(values) > 1:
        return [v if v is None else f"{n}={v}" for n, v in zip(levels, values, strict=True)]
    return values


@st.composite
def taxonomies(draw):
    """Item tables that are no trees, and have gaps."""
    rng = draw(st.randoms(use_true_random=True))
    info = [
        {"item": item, "kind": rng.choice([*"abcd", None]), "maker": rng.choice([*"xyz", None])}
        for item in rng.sample(range(9), rng.randint(7, 9))
    ]
    info[0] |= {"kind": "a", "maker": "x"}
    levels = rng.sample(["item", "kind", "maker"], rng.randint(0, 3))
    return info, levels, rng.choice([None, "kind", "maker"])


@settings(max_examples=120)
@given(oracle.cases(), taxonomies(), st.randoms(use_true_random=True))
def test_any_item_table_under_any_options(case, taxonomy, rng):
    (rows, options), (info, levels, across) = case, taxonomy
    known = next(row["item"] for row in info if row["item"] not in options.get("exclude_items", ()))
    rows = [([known], None, 2), *rows[:14]] * 2
    names = ("min_count", "min_confidence", "max_length", "min_length", "num_partitions")
    more = ("exclude_items", "max_basket_size", "prune_redundant", "max_consequent_length")
    options = {"min_count": 4, "max_length": 4} | {
        n: options[n] for n in names + more if n in options
    }
    options["min_length"] = min(options.get("min_length", 1), options["max_length"])
    prices = [basket and [rng.randint(-2, 9) / 4 for _ in basket] for basket, _, _ in rows]
    data = brute.table(rows, price=pa.array(prices, pa.list_(pa.float64())))
    terms = {"item_info": pa.Table.from_pylist(info), "levels": levels, "across": across}
    result = fpdist.mine(
        data, **brute.roles(rows), **terms, value_col="price", measures="counts", **options
    )

    def values(items, keep_excluded=False):
        kept = set(items) - set(() if keep_excluded else options.get("exclude_items", ()))
        return {v for item in kept for v in mined_values(info, levels, item)} - {None}

    def tags(value):
        own = [row for row in info if value in mined_values(info, levels, row["item"])]
        shared = {row[across] for row in own if across} - {None}
        return shared | {row["item"] for row in own if len(levels) > 1}

    def allowed(items):
        return not any(tags(a) & tags(b) for a, b in combinations(items, 2))

    def worth(segment, items, own):
        return sum(
            weight * price
            for row, some in zip(rows, prices, strict=True)
            for basket, _, weight in brute.counted([row], options, segment)
            if values(basket) >= set(items)
            for item, price in zip(row[0], some, strict=True)
            if item is not None and values([item]) & set(own)
        )

    counted = brute.counted(rows, options)
    plain = {n: v for n, v in options.items() if n not in ("exclude_items", "max_basket_size")}
    itemsets, rules = oracle.expected([(values(b), s, w) for b, s, w in counted], **plain)
    itemsets = {key: freq for key, freq in itemsets.items() if allowed(key[1])}
    rules = {key: counts for key, counts in rules.items() if allowed(key[1] + key[2])}
    with tempfile.TemporaryDirectory() as folder:
        result.save(f"{folder}/result")
        loaded = fpdist.load(f"{folder}/result")
    found = loaded.itemsets.to_pylist(), loaded.rules.to_pylist()
    assert oracle.as_found(*found) == (itemsets, rules)

    for row in found[0][:10]:
        assert row["value"] == pytest.approx(worth(row.get("store"), row["items"], row["items"]))
    for row in found[1][:10]:
        segment, a, c = brute.key(row)
        classes = brute.by_size(brute.counted(rows, options, segment))
        classes = [[(values(raw), None, w) for raw, _, w in some] for some in classes]
        own, chance = worth(segment, a + c, c), brute.expected_count(classes, a, c) / row["freq"]
        assert [row["value"], row["consequent_value"], row["extra_value"]] == pytest.approx(
            [worth(segment, a + c, a + c), own, own * (1 - max(chance, 1 / row["lift"]))], abs=1e-9
        )
    again = {brute.key(row): row["value"] for row in loaded.evaluate(data).to_pylist()}
    assert again == pytest.approx({brute.key(row): row["value"] for row in found[1]})

    sizes = [len(info) if n == "item" else len({row[n] for row in info} - {None}) for n in levels]
    finest = sizes.index(max(sizes)) if levels else 0

    def at_finest(items):
        return {mined_values(info, levels, item)[finest] for item in items} - {None}

    kept = [(b - set(options.get("exclude_items", ())), s, w) for b, s, w in counted]
    trials = [
        (s, w, [(v, values(i for i in b if at_finest([i]) != {v})) for v in at_finest(b)])
        for b, s, w in kept
    ]
    wanted = brute.hit_rate(rules, {}, trials, k=2) | {"best_sellers": None}
    assert loaded.hit_rate(data, 2) | {"best_sellers": None} == pytest.approx(wanted)


def itemsets(**options):
    found = fpdist.mine(SALES, item_info=SHOP, min_count=1, **options).itemsets
    return sorted(map(tuple, found["items"].to_pylist()))


def test_constraints_can_name_a_column_that_is_not_mined():
    assert itemsets(include_items="product=tonic", max_length=1) == [(1002,), (1003,)]
    assert itemsets(exclude_items="aisle=drinks", max_length=1) == [(1004,), (9999,)]
    assert itemsets(levels="product", exclude_items=[1001, "brand=Pop", "lime"]) == [("tonic",)]
    assert itemsets(
        levels=["brand", "product"],
        antecedent_items="brand=Juniper",
        consequent_items="aisle=fruit",
    ) == [("brand=Juniper", "product=lime")]


def test_a_saved_model_scores_raw_baskets_and_has_names(tmp_path):
    options = {"levels": ["sku", "product"], "name_cols": ["brand", "product"], "min_confidence": 1}
    fpdist.mine(SALES, item_info=SHOP, min_count=2, **options).save(tmp_path / "result")
    loaded = fpdist.load(tmp_path / "result")
    assert [row["item"] for row in loaded.recommend([1001])] == ["product=tonic"]
    assert loaded.recommend([1001, 1003]) == []
    assert dict(zip(*loaded.names.to_pydict().values(), strict=True)) == {
        "sku=1001": "Juniper gin",
        "sku=1002": "Fizz tonic",
        "sku=1004": "lime",
    }
    assert loaded._model.manifest.items_without_level == 1


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"levels": "family"}, UsageError, "'family', but there is no such column"),
        ({"item_key": "code"}, UsageError, "item_key is 'code'"),
        ({"item_key": "brand"}, DataError, "No item of the baskets is in the column 'brand'"),
        (
            {"item_info": SHOP.set_column(0, "sku", [list("1234")]), "levels": "aisle"},
            DataError,
            "No item",
        ),
        (
            {"item_info": SHOP.set_column(0, "sku", [["1001"] * 4]), "levels": "aisle"},
            DataError,
            "1001 has two values",
        ),
        ({"item_info": None, "across": "aisle"}, UsageError, "Give that in item_info"),
        ({"across": "aisle", "target": "closed"}, UsageError, "cannot be closed"),
        ({"measures": "extra_value"}, UsageError, "needs value_col"),
    ],
)
def test_what_is_wrong_is_named(options, error, message):
    with pytest.raises(error, match=message):
        fpdist.mine(SALES, **{"item_info": SHOP} | options)


@pytest.mark.parametrize("prices", [[1.0, None], [1.0, float("inf")], [1.0]])
def test_every_line_needs_a_value(prices):
    with pytest.raises(DataError, match="value_col"):
        fpdist.mine(pa.table({"items": [["a", "b"]], "price": [prices]}), value_col="price")


@pytest.fixture(scope="module")
def fruithut(datasets):
    lines = (datasets / "fruithut.txt").read_text().splitlines()
    return pa.table({"items": [list(map(int, n.split())) for n in lines if n and n[0] != "@"]})


@pytest.mark.parametrize(
    ("options", "figures"),
    [
        ({"levels": ["category"]}, (13706, 6838510, 16312)),
        ({"across": "category", "min_count": 50}, (16096, 2642884, 3218)),
        ({"levels": ["item", "category"]}, (57770, 22430748, 58831)),
        ({"levels": ["item", "category", "department"]}, (80031, 32279689, 87964)),
        ({"levels": ["category"], "across": "department"}, (1120, 1477907, 29)),
    ],
)
def test_fruithut(engine, datasets, fruithut, options, figures):
    given = {"item_info": str(datasets / "fruithut_items.csv"), "min_count": 182} | options
    freq = [row["freq"] for row in engine.fit(fruithut, min_confidence=0.5, **given).itemsets()]
    assert (len(freq), sum(freq), len(engine.rules())) == figures


def test_the_value_of_a_pair_of_teacups(engine, datasets):
    import pandas

    lines = pandas.read_csv(
        datasets / "online_retail.csv.gz", dtype={"InvoiceNo": str, "StockCode": str}
    )
    lines = lines[lines.Quantity > 0].assign(paid=lines.Quantity * lines.UnitPrice)
    baskets = pa.table(
        lines.groupby("InvoiceNo").agg(items=("StockCode", list), paid=("paid", list))
    )
    engine.fit(baskets, value_col="paid", min_count=700, min_confidence=0.5, measures=["freq"])
    (rule,) = (row for row in engine.rules() if brute.key(row)[1:] == (("22697",), ("22699",)))
    found = rule["freq"], rule["value"], rule["consequent_value"]
    assert found == pytest.approx((768, 38860.25, 20353.95))

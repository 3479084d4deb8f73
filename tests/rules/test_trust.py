import csv
import gzip
from math import comb

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from scipy.stats import binom

import fpdist
from fpdist import UsageError
from tests import oracle
from tests.rules import brute_force as brute

pytestmark = pytest.mark.filterwarnings("ignore:.*not in the data")

PLANTED = [
    ["browser=safari", "country=NA", "version=4.10"],
    ["endpoint=/e3", "os=mac"],
    ["cached=yes", "endpoint=/e7", "os=ios"],
]


@pytest.mark.usefixtures("tiny_blocks")
@settings(max_examples=40)
@given(oracle.cases())
def test_adjusted_lift_under_any_options(case):
    rows, options = case
    result = fpdist.mine(
        brute.table(rows), **brute.roles(rows), measures="adjusted_lift", **options
    )
    found = {brute.key(row): row["adjusted_lift"] for row in result.rules.to_pylist()}
    assert found == pytest.approx(
        {
            (segment, a, c): both
            / brute.expected_count(brute.by_size(brute.counted(rows, options, segment)), a, c)
            for (segment, a, c), (both, *_) in oracle.expected(rows, **options)[1].items()
        }
    )


@pytest.mark.parametrize("options", [{"max_length": 3}, {"max_consequent_length": 2}])
def test_significance_is_the_documented_test(engine, options):
    rng = np.random.default_rng(3)
    cells = rng.random((500, 7)) < rng.choice([0.15, 0.5], (500, 1))
    cells[:, 1] |= cells[:, 0] & (rng.random(500) < 0.6)
    cells[:, 4] |= cells[:, 2] & cells[:, 3]
    rows = [(np.flatnonzero(row).tolist(), "ab"[n % 2], 1 + n % 3) for n, row in enumerate(cells)]
    options = options | {"min_count": 10, "min_confidence": 0.2}

    def is_significant(segment, a, c, both, trials):
        classes = brute.by_size(brute.counted(rows, {}, segment))
        share = 1 / 2 if "max_length" in options else 2.0 ** -len(a)
        consequents = range(1, options.get("max_consequent_length", 1) + 1)
        possible = comb(7, len(a)) * sum(comb(7 - len(a), size) for size in consequents)
        rates = (brute.expected_count(classes, a, c, set(a) - {x}) / trials for x in a)
        baskets = brute.counted(rows, {}, segment)
        plain = brute.count(baskets, c) / brute.count(baskets, ())
        return binom.sf(both - 1, trials, max(plain, *rates)) <= 0.05 * share / possible

    every = oracle.expected(rows, **options)[1]
    wanted = {rule for rule, counts in every.items() if is_significant(*rule, *counts[:2])}
    found = engine.fit(brute.table(rows), **brute.roles(rows), significance=0.05, **options).rules()
    assert set(map(brute.key, found)) == wanted
    assert ("a", (2, 3), (4,)) in wanted
    assert len(wanted) < len(every) / 10


def test_a_baskets_size_is_that_of_its_items_and_not_of_their_levels(engine):
    baskets = pa.table({"items": [["gin", "tonic"]] * 200 + [["x", "y"]] * 800})
    kinds = {"item": ["gin", "tonic", "x", "y"], "category": ["alcohol", "mixer", "food", "food"]}
    options = {"levels": ["category"], "measures": ["adjusted_lift"], "min_support": 0.1}
    rules = engine.fit(baskets, item_info=pa.table(kinds), significance=0.05, **options).rules()
    assert [row["adjusted_lift"] for row in rules] == pytest.approx([5, 5])


def test_unlinked_items_give_no_rules_where_few_have_a_level():
    rng = np.random.default_rng(0)
    cells = rng.random((20_000, 400)) < rng.lognormal(-4, 0.8, (20_000, 1))
    offsets = np.append(0, np.cumsum(cells.sum(axis=1))).astype(np.int32)
    baskets = pa.ListArray.from_arrays(offsets, np.nonzero(cells)[1])
    info = {
        "item": range(400),
        "category": [f"c{item % 20}" for item in range(400)],
        "brand": [f"b{item}" if item < 40 else None for item in range(400)],
    }
    options = {"levels": ["category", "brand"], "min_count": 20, "max_length": 2}
    result = fpdist.mine(baskets, item_info=pa.table(info), min_confidence=0.05, **options)
    assert len(result.rules) > 1000
    assert len(result.with_rules(min_confidence=0.05, significance=0.05).rules) == 0


def test_a_rule_must_beat_plain_chance_too():
    """Milk is nearly always bought alone, so it is rare among baskets of two."""
    baskets = oracle.baskets_of("m*5000 am*52 ab*48 cd*4900")
    prices = pa.table({"items": baskets, "price": [[1.0] * len(basket) for basket in baskets]})
    options = {"min_count": 10, "min_confidence": 0.5, "consequent_items": ["m"]}
    (rule,) = fpdist.mine(
        prices, value_col="price", measures="adjusted_lift", **options
    ).rules.to_pylist()
    assert (rule["lift"], rule["adjusted_lift"]) == pytest.approx((0.52 / 0.5052, 50))
    assert rule["extra_value"] == pytest.approx(52 - 50.52)
    assert len(fpdist.mine(baskets, significance=0.05, **options).rules) == 0


def test_groceries(engine, groceries):
    options = {"min_count": 10, "min_confidence": 0.1, "max_length": 3}
    rules = engine.fit(groceries, measures=["adjusted_lift"], **options).rules()
    lifts = {brute.key(row)[1:]: (row["lift"], row["adjusted_lift"]) for row in rules}
    for (a, c), wanted in {
        ("yogurt", "whole milk"): (1.57174, 0.99967),
        ("sugar", "flour"): (8.46311, 3.31498),
        ("liquor", "red/blush wine"): (10.02548, 9.19561),
    }.items():
        assert lifts[(a,), (c,)] == pytest.approx(wanted, abs=1e-5)

    kept = {
        brute.key(row)[1:] for row in engine.fit(groceries, significance=0.05, **options).rules()
    }
    assert len(kept) >= 20
    assert (("sugar",), ("flour",)) in kept
    assert (("yogurt",), ("whole milk",)) not in kept


def test_the_planted_causes_of_failure(engine, datasets):
    with gzip.open(datasets / "requests.csv.gz", "rt") as file:
        rows = [[f"{k}={v}" for k, v in row.items() if v] for row in csv.DictReader(file)]
    options = {"min_count": 20, "min_confidence": 0.05, "significance": 0.05}
    engine.fit(pa.table({"items": rows}), consequent_items=["failed=yes"], **options)
    rules = sorted(engine.rules(), key=lambda row: -row["lift"])
    assert len(rules) <= 20
    first = {tuple(r["antecedent"]): round(r["support"] * len(rows)) for r in rules[:5]}
    assert [first.get(tuple(cause)) for cause in PLANTED] == [636, 1193, 215]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [("groceries", {"min_count": 10}), ("online_retail", {"min_count": 100, "max_length": 3})],
)
def test_shuffled_items_give_no_rules(datasets, groceries, name, options, record_property):
    baskets = groceries["items"].combine_chunks()
    if name == "online_retail":
        import pandas

        lines = pandas.read_csv(
            datasets / "online_retail.csv.gz", usecols=["InvoiceNo", "StockCode"], dtype=str
        )
        baskets = pa.array(lines.groupby("InvoiceNo")["StockCode"].unique().map(list).tolist())
    items, runs = baskets.flatten().dictionary_encode().indices.to_numpy(), 0
    for seed in range(100):
        shuffled = pa.ListArray.from_arrays(
            baskets.offsets, np.random.default_rng(seed).permutation(items)
        )
        runs += bool(fpdist.mine(shuffled, significance=0.05, min_confidence=0.1, **options).rules)
    print(f"{name}: {runs} of 100 runs gave a rule")
    assert runs <= 10


def test_a_saved_model_keeps_what_was_computed(tmp_path):
    baskets = oracle.baskets_of("ab*60 a*20 cd*60 c*5 bd*3")
    fitted = fpdist.mine(baskets, min_count=2, min_confidence=0)
    result = fitted.with_rules(significance=0.05)
    assert 0 < len(result.rules) < len(fitted.rules)
    result.save(tmp_path / "tested")
    fitted.save(tmp_path / "plain")

    options = {"min_confidence": 0.9, "measures": "adjusted_lift"}
    loaded = fpdist.load(tmp_path / "tested")
    assert loaded.with_rules(**options).rules == result.with_rules(**options).rules
    assert "adjusted_lift" not in loaded.with_rules(measures="all").rules.column_names
    plain = fpdist.load(tmp_path / "plain")
    for asked in (loaded.with_rules(significance=0.5), plain.with_rules(measures="adjusted_lift")):
        with pytest.raises(UsageError, match="fit again"):
            _ = asked.rules

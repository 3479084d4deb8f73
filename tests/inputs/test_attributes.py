import os
from collections import Counter
from functools import reduce
from operator import add

import numpy as np
import pandas as pd
import pytest

import fpdist
from fpdist.errors import DataError, UsageError
from fpdist.inputs.cleaning import Cleaning
from fpdist.inputs.layouts.cuts import Histogram
from fpdist.inputs.pipeline import from_memory
from fpdist.inputs.recipe import Recipe

RNG = np.random.default_rng(4)
ROWS = 6000
LOG = pd.DataFrame(
    {
        "id": np.arange(ROWS),
        "trace": [f"t{n:x}" for n in range(ROWS)],
        "os": RNG.choice(["ios", "mac", None], ROWS),
        "age": np.arange(ROWS) % 100,
        "wait": RNG.lognormal(0, 3, ROWS),
        "zip": [f"{n % 50 * 7:03}" for n in range(ROWS)],
        "stars": RNG.integers(1, 6, ROWS),
    }
)
ATTRIBUTES = {"layout": "attributes"}


def test_each_cell_is_an_item_as_typed(read, save):
    path = save("os, version,country\nios,4.10,NA\n, 4.1 ,\n,,\n")
    assert read(path, **ATTRIBUTES) == [["country=NA", "os=ios", "version=4.10"], ["version=4.1"]]
    assert read(path, column="OS") == [[], ["os=ios"]]


@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_cuts_and_ids_are_the_same_from_any_source(plan, tmp_path, format):
    for part in range(3):
        getattr(LOG[part::3], f"to_{format}")(tmp_path / f"{part}.{format}", index=False)
    baskets = plan(tmp_path, **ATTRIBUTES)
    assert baskets.description["unique_columns"] == ["id", "trace"]
    cuts = baskets.description["attributes"]
    assert cuts == from_memory(LOG, Recipe(layout="attributes")).description["attributes"]
    assert {**cuts, "wait": 0} == {
        "os": None,
        "age": [20, 40, 60, 80],
        "wait": 0,
        "zip": None,
        "stars": None,
    }
    batches = baskets.batches.collect()
    counts = Counter(item for batch in batches for item in batch["items"].flatten().to_pylist())
    assert counts["age=(-inf,20)"] == counts["age=[20,40)"] == counts["age=[80,inf)"] == ROWS / 5
    waits = [count for item, count in counts.items() if item.startswith("wait=")]
    assert waits == pytest.approx([ROWS / 5] * 5, rel=0.01)
    assert counts["zip=007"] == ROWS / 50


def test_a_histogram_does_not_depend_on_the_blocks():
    def of(numbers):
        return Histogram.of(numbers, numbers, np.ones(len(numbers)))

    numbers = np.concatenate([RNG.normal(40.7, 0.01, 30_000), RNG.normal(0, 1e9, 500)])
    blocks = reduce(add, map(of, np.array_split(np.sort(numbers), 17)))
    assert blocks.cuts(7) == of(numbers).cuts(7)
    assert len(blocks.counts) <= 4096
    shares = np.bincount(np.searchsorted(blocks.cuts(7), numbers, "right")) / len(numbers)
    assert shares == pytest.approx([1 / 7] * 7, abs=0.005)


def cuts_of(values, **options):
    frame = pd.DataFrame({"x": values, "n": [9] * 10 + [1] * (len(values) - 10)})
    weight = options.pop("weight_col", None)
    return from_memory(frame, Recipe(columns="x", **options, weight_col=weight)).description[
        "attributes"
    ]["x"]


@pytest.mark.parametrize(
    ("values", "options", "cuts"),
    [
        (range(20), {}, None),
        (range(100), {"bins": {"X": 4}}, [25, 50, 75]),
        (range(100), {"bins": {"x": "18,65"}}, [18, 65]),
        (range(100), {"bins": {"x": "18,"}}, [18]),
        (range(100), {"bins": {"x": 0}}, None),
        (range(100), {"bins": {"x": 2}, "weight_col": "n"}, [10]),
        ([0] * 900 + [*range(1, 101)], {}, [1, 26, 51, 76]),
        ([*map(str, range(100)), "unknown"], {}, [20, 40, 60, 80]),
        ([*map(str, range(100)), "85123A"], {}, None),
    ],
)
def test_cuts(values, options, cuts):
    assert cuts_of(values, **options) == cuts


@pytest.mark.parametrize(
    ("values", "bins", "error", "cause"),
    [
        (range(30), {"x": "65,18"}, UsageError, "bins for 'x' is '65,18'.*rising order"),
        (range(30), {"x": "many"}, UsageError, "bins for 'x' is 'many'"),
        (range(30), {"x": 1}, UsageError, "from 2 to"),
        (range(30), {"y": 2}, UsageError, "bins is 'y', but there is no such column"),
        (["a"] * 30, {"x": 2}, UsageError, "holds no numbers"),
        ([f"{n},5" for n in range(30)], {}, DataError, "'x' holds '0,5'.*decimal to ','"),
        ([[1]] * 30, {}, UsageError, "array<int64>.*ignore_col"),
    ],
)
def test_a_bad_cut_is_named(values, bins, error, cause):
    with pytest.raises(error, match=cause):
        cuts_of(values, bins=bins)


def test_an_id_with_a_common_value_is_mined():
    frame = LOG[["trace", "os"]].assign(trace=LOG["trace"].where(LOG["id"] % 50 > 0, "bot"))
    result = fpdist.mine(frame, layout="attributes", min_count=100, max_length=1)
    assert {"items": ["trace=bot"], "freq": 120, "support": 0.02} in result.itemsets.to_pylist()


def test_new_rows_get_the_same_cuts(plan, save):
    mined = from_memory(LOG, Recipe(layout="attributes", ignore_case=True)).description
    baskets = plan(save("Age,OS,who\n20,IOS,ann\n"), like=mined, keep_key=True)
    assert baskets.batches.collect()[0].to_pylist() == [
        {"items": ["os=ios", "age=[20,40)"], "key_0": "ann"}
    ]
    assert Cleaning.of(mined).listed(["Age=19.5", "age=[20,40)"]) == [
        "age=(-inf,20)",
        "age=[20,40)",
    ]


@pytest.mark.portable
@pytest.mark.slow
def test_a_saved_model_scores_raw_rows_through_the_estimator(spark, tmp_path):
    frame = spark.range(1000).selectExpr("id", "id % 100 AS age", "id % 100 >= 80 AS old")
    baskets = fpdist.baskets_from_attributes(frame)
    assert baskets.dtypes == [("items", "array<string>")]
    model = fpdist.FPGrowth(minSupport=0.1, minConfidence=1.0).fit(baskets)
    if "SPARK_REMOTE" not in os.environ:
        model.save(str(tmp_path / "model"))
        model = fpdist.FPGrowthModel.load(str(tmp_path / "model"))
        assert fpdist.load(tmp_path / "model").recommend(["age=99"])[0]["item"] == "old=true"
    new = spark.createDataFrame(
        [("ann", 79.5), ("bo", 300.0), ("cy", None)], "who string, Age double"
    )
    assert [tuple(row) for row in model.transform(new).orderBy("who").collect()] == [
        ("ann", 79.5, ["old=false"]),
        ("bo", 300.0, ["old=true"]),
        ("cy", None, []),
    ]
    older = frame.where("age >= 50")
    freq = {
        (*row["antecedent"], *row["consequent"]): row["freq"]
        for row in model.evaluate(older).collect()
    }
    assert (freq["age=[40,60)", "old=false"], freq["age=[20,40)", "old=false"]) == (100, 0)
    with pytest.raises(UsageError, match="other ranges of 'age'"):
        model.transform(fpdist.baskets_from_attributes(older, ["age"]))


def test_the_planted_causes_of_failure(datasets):
    options = {"consequent_items": ["failed=yes"], "significance": 0.05, "min_confidence": 0.05}
    result = fpdist.mine(datasets / "requests.csv.gz", **ATTRIBUTES, min_count=100, **options)
    best = result.rules.sort_by([("lift", "descending")])[:5].to_pylist()
    assert {
        ("browser=safari country=NA version=4.10", 636),
        ("endpoint=/e3 os=mac", 1193),
        ("cached=yes endpoint=/e7 os=ios", 215),
    } <= {(" ".join(sorted(rule["antecedent"])), round(rule["support"] * 200_000)) for rule in best}

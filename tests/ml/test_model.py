import pytest
from pyspark.ml import Pipeline, PipelineModel
from pyspark.ml.linalg import Vectors
from pyspark.sql import functions as F

import fpdist
from fpdist import DataError, FPGrowth, FPGrowthModel, UsageError
from fpdist.engine.spark import compat
from tests.ml.baskets import frame, predicted
from tests.running import FORMAT_1


@pytest.fixture(scope="module")
def model(spark):
    return FPGrowth(minCount=2, minConfidence=0.6).fit(frame(spark, "ac*3 bc*2 abd*2 a"))


@pytest.mark.portable
def test_recommendations_are_ordered_and_name_their_rule(spark, model):
    (row,) = model.recommend(frame(spark, "d"), k=5).collect()
    assert [tuple(found) for found in row.recommendations] == [
        ("b", 1, 2, ["d"]),
        ("a", 1, 8 / 6, ["d"]),
    ]


@pytest.mark.portable
@pytest.mark.parametrize("as_before_4_1", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_every_input_column_is_untouched(spark, model, monkeypatch, as_before_4_1):
    if as_before_4_1:
        monkeypatch.setattr(compat, "arrow_udf", lambda: None)
    rows = [(["d", None, "?"], Vectors.dense([1.0]), {"k": 1}), (None, Vectors.dense([2.0]), None)]
    baskets = spark.createDataFrame(rows, ["items", "a.vector", "a map"])
    scored = model.transform(baskets)
    assert scored.schema.fields[:-1] == baskets.schema.fields
    assert [tuple(row) for row in scored.collect()] == [(*rows[0], ["b", "a"]), (*rows[1], [])]


def test_both_interfaces_answer_by_the_same_code():
    for member in ("manifest", "baskets", "groups", "names", "segments", "related"):
        assert getattr(FPGrowthModel, member) is getattr(fpdist.Result, member)


@pytest.mark.slow
def test_baskets_without_values_can_be_evaluated(spark):
    lines = spark.createDataFrame(
        [(["a", "b"], [2.0, 1.0])] * 2, "items array<string>, paid array<double>"
    )
    model = FPGrowth(valueCol="paid").fit(lines)
    with pytest.warns(UserWarning, match="evaluated without values. valueCol"):
        evaluated = model.evaluate(frame(spark, "ab a"))
    assert sorted(row.confidence for row in evaluated.collect()) == [0.5, 1]
    assert "value" not in evaluated.columns


def test_rules_follow_a_new_confidence(spark, model):
    baskets = frame(spark, "a")
    looser = model.copy({model.minConfidence: 0.5})
    assert (predicted(model, baskets), predicted(looser, baskets)) == ([[]], [["c"]])
    assert looser.setMinConfidence(1.0).associationRules.count() == 5
    assert model.transform(baskets, {model.predictionCol: "next"}).columns == ["items", "next"]


def test_item_types_that_cannot_match_are_an_error(spark, model):
    with pytest.raises(DataError, match="type bigint, which cannot match the model's string"):
        model.transform(spark.createDataFrame([([1],)], "items array<long>"))


def test_numbers_of_another_type_match_by_value(spark):
    model = FPGrowth().fit(spark.createDataFrame([([1, 2],)], "items array<int>"))
    baskets = spark.createDataFrame([([1.0],), ([1.5],), ([2.0**32 + 1],)], "items array<double>")
    assert predicted(model, baskets) == [[2], [], []]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"minSupport": 5}, r"minSupport is 5.0, but must be above 0 and at most 1.*minCount"),
        ({"itemsCol": "basket"}, "itemsCol is 'basket', but there is no such column"),
        ({"itemsCol": "id"}, "'id' has the type bigint"),
        ({"weightCol": "items"}, "'items' holds the items"),
        ({"weightCol": "copy"}, "weightCol must hold numbers"),
    ],
)
def test_wrong_params_are_named_as_the_estimator_spells_them(shop, params, message):
    with pytest.raises(UsageError, match=message):
        FPGrowth(**params).fit(shop.withColumn("copy", shop["items"]))


@pytest.mark.portable
def test_save_and_load(spark, model, tmp_path):
    path = str(tmp_path / "model [1]")
    model.copy().setPredictionCol("next").save(path)
    with pytest.raises(UsageError, match="already exists"):
        model.save(path)
    loaded = FPGrowthModel.load(path)
    assert (loaded.uid, loaded.getPredictionCol(), loaded.getMinCount()) == (model.uid, "next", 2)
    assert sorted(loaded.freqItemsets.collect()) == sorted(model.freqItemsets.collect())
    assert sorted(loaded.associationRules.collect()) == sorted(model.associationRules.collect())
    assert predicted(loaded.setMinConfidence(0.5), frame(spark, "a")) == [["c"]]
    assert len(fpdist.load(path).rules) == model.associationRules.count()
    if compat.is_classic(spark):
        loaded.write().overwrite().save(path)
        assert FPGrowthModel.load(path).getMinConfidence() == 0.5


def test_in_a_saved_pipeline(spark, tmp_path):
    Pipeline(stages=[FPGrowth(minCount=2, includeItems=["a"])]).save(str(tmp_path / "unfitted"))
    Pipeline.load(str(tmp_path / "unfitted")).fit(frame(spark, "ab*2 cd*2")).save(
        str(tmp_path / "fitted")
    )
    pipeline = PipelineModel.load(str(tmp_path / "fitted"))
    assert predicted(pipeline, frame(spark, "a c")) == [["b"], []]
    with pytest.raises(UsageError, match="Fit again with the minConfidence"):
        pipeline.stages[0].setMinConfidence(0.1).transform(frame(spark, "a"))


@pytest.mark.portable
def test_format_1_opens_and_scores_by_segment(spark):
    model = FPGrowthModel.load(str(FORMAT_1))
    assert (model.freqItemsets.count(), model.associationRules.count(), model.segments.count()) == (
        6,
        3,
        2,
    )
    rows = [("north", ["tea"]), (None, ["tea"]), ("elsewhere", ["tea"])]
    baskets = spark.createDataFrame(rows, "store string, items array<string>")
    assert predicted(model, baskets) == [["milk"], ["lemon"], []]


@pytest.mark.portable
def test_nothing_frequent_and_no_baskets(shop):
    for baskets in (shop, shop.where(F.lit(False))):
        model = FPGrowth(minSupport=0.99).fit(baskets)
        assert model.freqItemsets.dtypes == [("items", "array<string>"), ("freq", "bigint")]
        assert (model.freqItemsets.count(), model.associationRules.count()) == (0, 0)
    assert predicted(model, shop.limit(1)) == [[]]

import pytest
from chispa import assert_approx_df_equality, assert_df_equality
from pyspark.ml import fpm
from pyspark.sql import functions as F

import fpdist
from fpdist import FPGrowth, FPGrowthModel
from fpdist.engine.spark import compat

THRESHOLDS = {"minSupport": 0.05, "minConfidence": 0.5}


def ordered(frame, *arrays):
    """chispa does not sort inside arrays."""
    return frame.withColumns({name: F.array_sort(name) for name in arrays}).orderBy(*arrays)


@pytest.fixture(scope="module")
def ours(shop):
    return FPGrowth(**THRESHOLDS).fit(shop)


@pytest.fixture(scope="module")
def theirs(spark, shop):
    if not compat.is_classic(spark):
        pytest.skip("not every Spark Connect server has MLlib")
    return fpm.FPGrowth(**THRESHOLDS).fit(shop)


@pytest.mark.portable
def test_itemsets_and_rules(ours, theirs):
    assert ours.freqItemsets.schema == theirs.freqItemsets.schema
    assert ours.associationRules.schema == theirs.associationRules.schema
    assert_df_equality(ours.freqItemsets.orderBy("items"), ordered(theirs.freqItemsets, "items"))
    rules = (
        ordered(model.associationRules, "antecedent", "consequent") for model in (ours, theirs)
    )
    assert_approx_df_equality(*rules, 1e-12)
    assert ours.associationRules.count() > 50


@pytest.mark.portable
def test_predictions(ours, theirs, shop):
    predictions = (
        ordered(model.transform(shop), "prediction").orderBy("id") for model in (ours, theirs)
    )
    assert_df_equality(*predictions, ignore_nullable=True)


@pytest.mark.parametrize(
    ("our_class", "their_class"), [(FPGrowth, fpm.FPGrowth), (FPGrowthModel, fpm.FPGrowthModel)]
)
def test_public_members(our_class, their_class):
    assert {name for name in dir(their_class) if not name.startswith("_")} <= set(dir(our_class))


def test_defaults(theirs):
    defaults = {param.name: value for param, value in fpm.FPGrowth().extractParamMap().items()}
    assert defaults == {name: FPGrowth().getOrDefault(name) for name in defaults}


def test_a_model_saved_by_mllib_loads(ours, theirs, tmp_path):
    theirs.copy().setPredictionCol("next").save(str(tmp_path / "model"))
    loaded = FPGrowthModel.load(str(tmp_path / "model"))
    assert (loaded.getPredictionCol(), loaded.getMinConfidence()) == ("next", 0.5)
    assert_df_equality(loaded.freqItemsets, ours.freqItemsets, ignore_row_order=True)
    assert_df_equality(loaded.associationRules, ours.associationRules, ignore_row_order=True)
    assert len(fpdist.load(tmp_path / "model").rules) == ours.associationRules.count()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "separator", "support"),
    [("groceries.csv", " *, *", 0.002), ("retail.dat", " ", 0.003)],
)
def test_predictions_on_public_data(spark, datasets, file, separator, support):
    baskets = spark.read.text(str(datasets / file)).select(
        F.split(F.trim("value"), separator).alias("items")
    )
    both = baskets
    for name, estimator in [("ours", FPGrowth), ("theirs", fpm.FPGrowth)]:
        both = (
            estimator(minSupport=support, minConfidence=0.5, predictionCol=name)
            .fit(baskets)
            .transform(both)
        )
    same = F.array_sort("ours") == F.array_sort("theirs")
    agree, suggest = both.agg(F.min(same), F.count_if(F.size("ours") > 0)).first()
    assert agree
    assert suggest > 1000

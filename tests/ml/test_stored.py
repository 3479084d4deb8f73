"""A saved model on Spark, whatever then happens to its folder."""

import datetime
from pathlib import Path

import pyarrow.parquet as pq
import pyspark.ml.fpm
import pytest

import fpdist
from fpdist import FPGrowth, FPGrowthModel
from fpdist.engine.spark import compat
from fpdist.engine.spark.folder import ConnectFolder, SparkFolder, spark_folder
from fpdist.errors import FpdistError, explained
from fpdist.model.saving import write_model
from fpdist.store.read import StoredTable
from tests.ml.baskets import frame, predicted
from tests.oracle import baskets_of


def save(path, text):
    fpdist.mine(baskets_of(text)).save(path, overwrite=True)


@pytest.mark.portable
def test_a_loaded_model_keeps_its_answers_or_says_to_load_again(spark, tmp_path):
    path = tmp_path / "model"
    save(path, "ab*2")
    old = FPGrowthModel.load(str(path))
    assert old.freqItemsets.cache().count() == 3
    save(path, "axy*2")
    assert predicted(old, frame(spark, "a")) == [["b"]]
    assert FPGrowthModel.load(str(path)).freqItemsets.count() == 7

    # If Spark loses what it has read, it reads the same names again.
    names = [name for name in old.manifest.files if name.startswith("rules/")]
    files = spark_folder(spark, str(path)).scan(names)
    again = StoredTable(files, old.manifest.files, old.manifest.rules, str(path))
    with pytest.raises(fpdist.DataError, match="load it again"), explained(str):
        again.batches().collect()


def test_mllibs_null_item_is_left_out(spark, tmp_path):
    baskets = spark.createDataFrame([(["a", None, "b"],), (["a"],)], "items array<string>")
    pyspark.ml.fpm.FPGrowth(minSupport=0.1).fit(baskets).save(str(tmp_path / "model"))
    model = FPGrowthModel.load(str(tmp_path / "model"))
    assert sorted(model.freqItemsets.collect()) == [(["a"], 2), (["a", "b"], 1), (["b"], 1)]
    assert model.associationRules.collect() == [(["b"], ["a"], 1, 1, 0.5)]
    assert len(fpdist.load(tmp_path / "model").itemsets) == model.manifest.itemsets == 3


@pytest.mark.portable
def test_structs_and_durations_as_saved_on_a_cluster(spark, tmp_path, monkeypatch):
    monkeypatch.setattr(compat, "is_local", lambda _: False)
    day, pair = datetime.timedelta(days=1), [(1, "x"), (1, "y")]
    kinds = "items array<struct<a: int, b: string>>, wait interval day to second"
    baskets = spark.createDataFrame([(pair[::-1], day), (pair[:1], day)], kinds)
    FPGrowth(segmentCols=["wait"]).fit(baskets).save(str(tmp_path / "model"))
    model = FPGrowthModel.load(str(tmp_path / "model"))
    assert model.associationRules.collect() == [(day, pair[1:], pair[:1], 1, 1, 0.5)]
    assert predicted(model, spark.createDataFrame([(pair[1:], day)], kinds)) == [pair[:1]]


@pytest.fixture
def cluster_writer(spark, monkeypatch):
    if not compat.is_classic(spark):
        pytest.skip("Spark Connect uses Spark's own Parquet writer")
    monkeypatch.setattr(compat, "is_local", lambda _: False)


@pytest.mark.portable
def test_a_clusters_files_are_plain_parquet(spark, tmp_path, cluster_writer):
    path = tmp_path / "100% of a [model]"
    model = FPGrowth(minCount=1, minConfidence=0, numPartitions=3).fit(frame(spark, "abc*2 bd"))
    spark.conf.set("mapreduce.output.fileoutputformat.compress", "true")
    try:
        model.save(str(path))
    finally:
        spark.conf.unset("mapreduce.output.fileoutputformat.compress")
    assert {f.name for f in path.iterdir()} == {
        "items",
        "itemsets",
        "metadata",
        "rules",
        "run.json",
    }
    files = [file for file in (path / "itemsets").iterdir() if file.suffix == ".parquet"]
    assert sum(pq.read_metadata(file).num_rows for file in files) == 9
    assert len(fpdist.load(path).rules) == model.associationRules.count() == 11


@pytest.mark.parametrize(
    ("damage", "message"),
    [(Path.unlink, "can be read back"), (lambda file: file.write_text("?"), "not as it was")],
    ids=["lost", "changed"],
)
def test_a_clusters_damaged_file_is_never_published(
    spark, tmp_path, monkeypatch, cluster_writer, damage, message
):
    name = SparkFolder._name

    def after_damage(folder, made):
        for checksums in tmp_path.rglob("unnamed/.*.crc"):
            checksums.unlink()
        damage(max(tmp_path.rglob("unnamed/part-*"), key=lambda file: file.stat().st_size))
        name(folder, made)

    monkeypatch.setattr(SparkFolder, "_name", after_damage)
    with pytest.raises(FpdistError, match=message):
        FPGrowth().fit(frame(spark, "ab*2")).save(str(tmp_path / "model"))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_an_estimator_is_saved_with_its_item_table(spark, tmp_path):
    products = spark.createDataFrame([("a", "tea"), ("b", "jam")], "item string, kind string")
    estimator, path = FPGrowth(itemInfo=products, levels="kind"), str(tmp_path / "estimator")
    estimator.save(path)
    assert estimator.getItemInfo() is products
    FPGrowth.load(path).write().overwrite().save(path)
    rules = FPGrowth.load(path).fit(frame(spark, "ab*2")).associationRules
    assert sorted(rule.antecedent for rule in rules.collect()) == [["jam"], ["tea"]]


@pytest.mark.slow
def test_connects_writer_persists_no_table_again(spark, tmp_path, monkeypatch):
    mined = FPGrowth(minCount=2, measures="adjusted_lift").fit(frame(spark, "ab*3 c"))._model
    mined.rules()
    persisted, calls = compat.persisted, []
    monkeypatch.setattr(compat, "persisted", lambda rows: calls.append(rows) or persisted(rows))
    written = write_model(mined, ConnectFolder(spark, str(tmp_path / "model")))
    assert calls == []
    assert len(written.best_rules) == len(fpdist.load(tmp_path / "model").rules) == 2


@pytest.mark.portable
def test_rules_too_large_for_a_connect_message(spark, monkeypatch):
    model = FPGrowth().fit(frame(spark, "ab*2"))
    monkeypatch.setattr(compat, "CONNECT_INLINE_BYTES", 0)
    assert predicted(model, frame(spark, "a b")) == [["b"], ["a"]]


@pytest.mark.slow
def test_predictions_far_larger_than_their_baskets(spark):
    partners = [f"{number:036}" for number in range(6500)]
    pairs = spark.createDataFrame([(["a", item],) for item in partners], "items array<string>")
    model = FPGrowth(minCount=1, minConfidence=0).fit(pairs)
    scored = model.transform(spark.range(0, 10_000, 1, 1).selectExpr("array('a') AS items"))
    assert scored.selectExpr("sum(size(prediction))").first()[0] == 65_000_000

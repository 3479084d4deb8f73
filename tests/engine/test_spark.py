"""What only Spark can get wrong: partitions, caches, and reading the input twice."""

import datetime
import decimal
import gc
import pickle
import random
import time
from types import SimpleNamespace

import pyarrow as pa
import pytest
from hypothesis import Phase, given, settings
from pyspark.sql import functions as F

import fpdist
from fpdist import DataError, FPGrowth, LimitError
from fpdist.engine.spark import compat, worker
from fpdist.errors import camel_case
from tests import oracle
from tests.mining import mine

pytestmark = pytest.mark.filterwarnings("ignore:.*not in the data")


def check(spark, rows, **options):
    baskets = spark.createDataFrame(rows, "items array<long>, store string, times long")
    params = {camel_case(name): value for name, value in options.items()}
    segments = ["store"] if any(row[1] for row in rows) else []
    model = FPGrowth(segmentCols=segments, weightCol="times", measures=["counts"], **params).fit(
        baskets
    )
    found = oracle.as_found(
        *([r.asDict() for r in f.collect()] for f in (model.freqItemsets, model.associationRules))
    )
    local = mine(rows, **options)
    assert found == oracle.as_found(local.itemsets.to_pylist(), local.rules.to_pylist())
    assert found == oracle.expected(rows, **options)
    return found


def seeded_rows(count=60):
    rng = random.Random(5)
    return [
        (rng.sample(range(8), rng.randint(2, 6)), rng.choice(["a", None]), rng.randint(1, 3))
        for _ in range(count)
    ]


@settings(max_examples=15, phases=[Phase.generate])
@given(oracle.cases())
def test_spark_threads_and_brute_force_agree(spark, case):
    check(spark, case[0], **case[1])


@pytest.mark.portable
@pytest.mark.parametrize(
    "options",
    [{"top_k": 40, "min_length": 2}, {"target": "closed", "min_count": 6, "num_partitions": 5}],
)
def test_segments_and_weights(spark, options, monkeypatch):
    monkeypatch.setattr("fpdist.fpgrowth.count.DRIVER_TASKS", 0)  # as on a large cluster
    assert all(check(spark, seeded_rows(), min_confidence=0.5, **options))


@pytest.mark.parametrize(
    "target", ["frequent", pytest.param("maximal", marks=pytest.mark.portable)]
)
def test_counts_that_are_partitioned(spark, monkeypatch, target):
    monkeypatch.setattr("fpdist.rules.pipeline.REPLICATED_SHARE", 0)
    options = {"min_count": 8, "min_confidence": 0.4, "max_consequent_length": 2, "target": target}
    assert all(check(spark, seeded_rows(), **options))


@pytest.mark.portable
@pytest.mark.parametrize(("cached", "replicated_share"), [(True, 0.5), (False, 0.5), (False, 0)])
def test_results_stay_right_when_a_query_renumbers_their_tasks(
    spark, monkeypatch, cached, replicated_share
):
    monkeypatch.setattr("fpdist.rules.pipeline.ITEMS_PER_TASK", 1)
    monkeypatch.setattr("fpdist.rules.pipeline.REPLICATED_SHARE", replicated_share)
    if not cached:
        monkeypatch.setattr(compat, "persisted", lambda frame: (frame, compat.Cache(list)))
    rows = [(items, None, 1) for items, _, _ in seeded_rows()]
    baskets = spark.createDataFrame([row[:1] for row in rows], "items array<long>")
    model = FPGrowth(minCount=5, minConfidence=0.5, numPartitions=3, measures=["counts"])
    model = model.fit(baskets)
    never = F.spark_partition_id() < 0
    for query in [lambda f: f.coalesce(1), lambda f: f.where(never).union(f)]:
        tables = (query(frame).collect() for frame in (model.freqItemsets, model.associationRules))
        found = oracle.as_found(*([row.asDict() for row in table] for table in tables))
        assert found == oracle.expected(rows, min_count=5, min_confidence=0.5)


def test_a_task_that_gets_two_groups_fails_loudly():
    rows = [(group, 0, pickle.dumps("block")) for group in (3, 3, 4)]
    index, blocks = worker.read_rows(0, iter(rows))
    assert index == 3
    with pytest.raises(RuntimeError, match="partitions 3 and 4"):
        list(blocks)


@pytest.mark.parametrize(
    ("settings", "cores"),
    [
        ({}, 2),
        ({"executor.instances": "10", "executor.cores": "4"}, 40),
        ({"dynamicAllocation.enabled": "true", "dynamicAllocation.maxExecutors": "30"}, 30),
        ({"dynamicAllocation.enabled": "true"}, 200),
    ],
)
def test_groups_follow_the_cores_that_may_come(monkeypatch, settings, cores):
    conf = {f"spark.{key}": value for key, value in settings.items()}
    context = SimpleNamespace(defaultParallelism=2, master="yarn")
    monkeypatch.setattr(compat, "is_classic", lambda _: True)
    assert compat.cores(SimpleNamespace(sparkContext=context, conf=conf)) == cores


@pytest.mark.portable
def test_the_session_and_the_workers_are_left_as_they_were(spark):
    def state(batches):
        import gc

        gc.collect()
        for _ in batches:
            yield pa.record_batch(
                [[gc.get_freeze_count() // 1000], [len(gc.callbacks)]], ["a", "b"]
            )

    def observed():
        workers = spark.range(0, 8, 1, 8).mapInArrow(state, "a long, b long").collect()
        return set(workers), sorted(spark.sql("SET").collect())

    before = observed()
    baskets = spark.createDataFrame([row[:1] for row in seeded_rows()], "items array<long>")
    assert FPGrowth(minCount=5, minConfidence=0.5).fit(baskets).transform(baskets).collect()
    assert observed() == before


def test_work_is_divided_further_until_it_fits(spark, monkeypatch):
    monkeypatch.setattr("fpdist.fpgrowth.count.DRIVER_TASKS", 0)
    monkeypatch.setattr("fpdist.engine.dataset.Dataset.memory_budget", lambda *_: 12_000)
    rng = random.Random(1)
    baskets = [rng.sample(range(300), 3) for _ in range(400)]
    frame = spark.createDataFrame([(basket,) for basket in baskets], "items array<long>")
    model = FPGrowth(minCount=2, numPartitions=1).fit(frame)
    assert model.manifest.groups > 1
    counts = oracle.frequent([(set(basket), 1) for basket in baskets], 2)
    assert {tuple(items): freq for items, freq in model.freqItemsets.collect()} == counts


@pytest.mark.portable
@pytest.mark.parametrize("partitions", [1, 7, 300])
def test_each_key_has_its_own_partition(spark, partitions):
    keys = spark.range(1).select(F.explode(compat.partition_keys(partitions)).alias("key"))
    places = keys.select(F.pmod(F.hash("key"), F.lit(partitions))).collect()
    assert [place for (place,) in places] == list(range(partitions))


@pytest.mark.parametrize(
    ("kind", "pair"),
    [
        ("tinyint", [-3, 2]),
        ("binary", [b"\x00\xff", b"\x01"]),
        ("decimal(5,2)", [decimal.Decimal("1.10"), decimal.Decimal("2.25")]),
        ("timestamp", [datetime.datetime(2020, 1, 1, 5), datetime.datetime(2021, 1, 1)]),
    ],
)
def test_items_keep_their_type(spark, kind, pair):
    baskets = spark.createDataFrame([(pair[::-1],)], f"items array<{kind}>")
    model = FPGrowth(minLength=2).fit(baskets)
    assert model.freqItemsets.schema["items"].dataType == baskets.schema["items"].dataType
    assert model.freqItemsets.first()["items"] == pair


@pytest.mark.portable
def test_an_explosion_is_refused(spark):
    basket = spark.createDataFrame([(list(range(200)),)], "items array<int>")
    with pytest.raises(LimitError, match=r"minSupport.*maxLength.*closed.*topK"):
        FPGrowth(minCount=1).fit(basket)


@pytest.fixture
def changing(spark):
    """Other baskets at every reading, though each item's count stays the same."""
    toss = F.udf(lambda: random.SystemRandom().randrange(2), "int").asNondeterministic()
    tosses = spark.range(0, 2000, 1, 2).select(toss().alias("toss"))
    pairs = F.array(F.array(F.lit(5), "toss"), F.array(F.lit(6), 1 - F.col("toss")))
    third = F.array(F.array(F.lit(7), F.col("toss") + 2), F.array(F.lit(8), 3 - F.col("toss")))
    return tosses.select(F.explode(F.concat(pairs, third)).alias("items"))


def test_changing_input_is_read_once(changing):
    model = FPGrowth(minCount=1).fit(changing)
    for _ in range(2):
        freq = {tuple(items): freq for items, freq in model.freqItemsets.collect()}
        assert freq[0, 5] == freq[1, 6] == freq[2, 7] == 2000 - freq[1, 5]


def test_changing_input_is_an_error_where_nothing_can_be_cached(changing, monkeypatch):
    monkeypatch.setattr(compat, "persisted", lambda frame: (frame, compat.Cache(list)))
    with pytest.raises(DataError, match="input changed"):
        FPGrowth(minCount=1).fit(changing.withColumn("items", F.concat("items", F.array(F.lit(9)))))


def test_a_second_fit_sees_a_rewritten_input(spark, tmp_path):
    models = []
    for item in "ab":
        (tmp_path / "baskets.json").write_text(f'{{"items": ["{item}"]}}')
        models.append(FPGrowth(target="closed").fit(spark.read.json(str(tmp_path))))
    assert [model.freqItemsets.first()["items"] for model in models] == [["a"], ["b"]]


def test_mined_once_and_nothing_leaks(spark):
    def cached():
        # Not getPersistentRDDs, whose answer would itself keep the RDDs alive.
        return {rdd.id() for rdd in spark.sparkContext._jsc.sc().getRDDStorageInfo()}

    def collect_garbage(until):
        for _ in range(100):
            gc.collect()
            spark._jvm.System.gc()
            if until():
                return True
            time.sleep(0.1)
        return False

    before = cached()
    read = spark.sparkContext.accumulator(0)
    rows = spark.sparkContext.parallelize(seeded_rows(), 2).map(lambda row: read.add(1) or row[:1])
    baskets = spark.createDataFrame(rows, "items array<long>")

    model = FPGrowth(minCount=5, target="closed").fit(baskets)
    itemsets, found = model.freqItemsets.orderBy("freq"), model.manifest.itemsets
    assert model.associationRules.count() == len(
        fpdist.mine([r[0] for r in seeded_rows()], min_count=5, target="closed").rules
    )
    held = cached() - before
    del model
    assert collect_garbage(until=lambda: cached() - before == held != set())
    assert len(itemsets.collect()) == found
    assert (cached() - before, read.value) == (held, 60)
    del itemsets
    spark.range(5).repartition(2).orderBy("id").collect()  # Spark may hold on to its latest query
    assert collect_garbage(until=lambda: cached() <= before)

    model = FPGrowth(minCount=5).fit(baskets)
    assert cached() - before
    model.unpersist()
    assert cached() <= before
    assert model.freqItemsets.count() == model.manifest.itemsets

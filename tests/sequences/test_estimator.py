"""PrefixSpan, on classic Spark or over Connect."""

import os
from datetime import datetime, timedelta

import pytest

from fpdist import DataError, LimitError, PrefixSpan, UsageError, sequences_from_long
from tests.sequences.cases import as_rows, check, random_case, spmf_lists

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:.*not in the data")]
NESTED = "sequence array<array<int>>"
beside_mllib = pytest.mark.skipif("SPARK_REMOTE" in os.environ, reason="MLlib's may need a JVM")


def found(patterns):
    rows = patterns.collect()
    return sorted(([sorted(step) for step in row.sequence], row.freq) for row in rows)


@beside_mllib
def test_it_has_the_params_and_defaults_of_mllib(spark):
    from pyspark.ml import fpm

    ours, theirs = PrefixSpan(), fpm.PrefixSpan()
    for param in theirs.params:
        name = param.name[0].upper() + param.name[1:]
        assert getattr(ours, f"get{name}")() == theirs.getOrDefault(param)
        assert getattr(ours, f"set{name}")(theirs.getOrDefault(param)) is ours
    assert PrefixSpan(maxGap="7d").copy({}).getMaxGap() == "7d"


@beside_mllib
def test_mllib_gives_the_same_patterns_and_types_on_a_real_file(spark, datasets):
    from pyspark.ml import fpm

    sequences = spmf_lists(datasets / "sequences" / "online_retail_by_day.spmf.gz")
    frame = spark.createDataFrame([(steps,) for steps in sequences], NESTED)
    ours, theirs = (
        miner(minSupport=0.035).findFrequentSequentialPatterns(frame)
        for miner in (PrefixSpan, fpm.PrefixSpan)
    )
    assert ours.schema == theirs.schema
    patterns = found(ours)
    assert len(patterns) > 500
    assert patterns == found(theirs)


@pytest.mark.portable
def test_the_faults_of_mllib_are_not_copied(spark):
    odd = [[[1, 1], None, [], [None, 2]]] * 7
    frame = spark.createDataFrame([(steps,) for steps in [*odd, *[[]] * 18, None]], NESTED)
    patterns = PrefixSpan(minSupport=0.28).findFrequentSequentialPatterns(frame)
    assert found(patterns) == [([[1]], 7), ([[1], [2]], 7), ([[2]], 7)]


def test_patterns_have_at_most_ten_items_by_default(spark):
    frame = spark.createDataFrame([([[1]] * 12,)], NESTED)
    assert PrefixSpan(minSupport=0).findFrequentSequentialPatterns(frame).count() == 10


@pytest.mark.parametrize("seed", [3, 8, pytest.param(21, marks=pytest.mark.portable)])
def test_random_cases_equal_the_brute_force(spark, seed):
    from fpdist.errors import camel_case

    segments, options = random_case(seed)
    schema = "shop string, sequence array<array<string>>, times array<int>"
    frame = spark.createDataFrame(as_rows(segments), schema)
    params = {camel_case(name): value for name, value in options.items()}
    params["maxPatternLength"] = params.pop("maxLength", 99)
    miner = PrefixSpan(**params, segmentCols="shop", numPartitions=3)
    tables = miner.findFrequentSequentialPatterns(frame), miner.findSequentialRules(frame)
    check(segments, options, *([row.asDict() for row in table.collect()] for table in tables))


@pytest.mark.portable
def test_real_times_give_durations(spark):
    days = [datetime(2026, 1, day) for day in (1, 4, 30)]
    frame = spark.createDataFrame([([[1], [2], [3]], days)], f"{NESTED}, at array<timestamp>")
    (rule,) = PrefixSpan(timeCol="at", maxGap=timedelta(7)).findSequentialRules(frame).collect()
    assert (rule.antecedent, rule.consequent, rule.median_gap) == ([[1]], [2], timedelta(3))
    with pytest.raises(UsageError, match="maxGap is the bare number 7"):
        PrefixSpan(timeCol="at", maxGap=7).findSequentialRules(frame)


@pytest.mark.portable
def test_bad_input_is_refused_in_the_estimators_words(spark):
    frame = spark.createDataFrame([([[1], [2]], [5, 4], 0)], f"{NESTED}, times array<int>, n int")
    with pytest.raises(DataError, match="must rise, but 4 follows 5"):
        PrefixSpan(maxGap=1).findFrequentSequentialPatterns(frame)
    with pytest.raises(UsageError, match="must be an array of steps"):
        PrefixSpan(sequenceCol="n").findFrequentSequentialPatterns(frame)
    with pytest.raises(UsageError, match="maxPatternLength is 0"):
        PrefixSpan(maxPatternLength=0).findFrequentSequentialPatterns(frame)
    with pytest.raises(LimitError, match=r"more than 2 patterns.*maxPatterns"):
        PrefixSpan(maxPatterns=2).findFrequentSequentialPatterns(frame)
    assert PrefixSpan().findFrequentSequentialPatterns(frame.limit(0)).count() == 0


@pytest.mark.portable
def test_events_become_sequences_with_their_times(spark):
    rows = [(1, 8, "c"), (1, 1, "b"), (1, 1, "a"), (1, 1, "a"), (None, 1, "a"), (2, 3, None)]
    rows = [(who, datetime(2026, 1, day), item) for who, day, item in rows]
    events = spark.createDataFrame(rows, "who int, at timestamp, item string")
    frame = sequences_from_long(events, "who", "at", "item")
    one, two = sorted(frame.collect())
    assert (list(map(sorted, one.sequence)), two.sequence) == ([["a", "b"], ["c"]], [[]])
    assert one.times == [datetime(2026, 1, 1), datetime(2026, 1, 8)]
    rules = PrefixSpan(maxGap="7d").findSequentialRules(frame).collect()
    assert [(rule.support, rule.median_gap) for rule in rules] == [(0.5, timedelta(7))] * 3
    assert PrefixSpan(maxGap="6d").findSequentialRules(frame).count() == 0

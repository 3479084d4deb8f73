"""Seeded random cases under all the options together."""

import os
import random

import pyarrow as pa
import pytest

import fpdist
from fpdist.engine.dataset import Dataset
from fpdist.sequences import partition, searcher
from tests.sequences.cases import as_rows, check, patterns_of, random_case

pytestmark = pytest.mark.filterwarnings("ignore:.*not in the data")
SCHEMA = pa.schema(
    {"shop": pa.string(), "sequence": pa.list_(pa.list_(pa.string())), "times": pa.list_(pa.int8())}
)
MANY = int(os.environ.get("FPDIST_RANDOM_CASES", "150"))


def seeds(quick):
    slow = pytest.param(range(quick, MANY), marks=pytest.mark.slow, id="many")
    return pytest.mark.parametrize("some", [pytest.param(range(quick), id="few"), slow])


def mined(segments, **options):
    table = pa.Table.from_pylist(as_rows(segments), SCHEMA)
    return fpdist.mine_sequences(table, time_col="times", segment_cols="shop", **options)


def check_result(segments, options, result):
    check(segments, options, result.patterns.to_pylist(), result.rules.to_pylist())


@seeds(40)
def test_any_options(some, monkeypatch):
    for seed in some:
        segments, options = random_case(seed)
        # With few bits, the same cases also run through the search for many items.
        monkeypatch.setattr(searcher, "DENSE_ITEMS", [64, 0, 2][seed % 3])
        check_result(segments, options, mined(segments, **options))


@seeds(10)
def test_tiny_blocks_several_groups_and_a_saved_result(some, tiny_search, tmp_path):
    for seed in some[: len(some) // 3 + 7]:
        segments, options = random_case(10_000 + seed)
        result = mined(segments, **options, num_partitions=random.Random(seed).choice([2, 3, 7]))
        result.save(tmp_path / "result", overwrite=True)
        check_result(segments, options, fpdist.load(tmp_path / "result"))


@seeds(6)
def test_prefixes_too_heavy_for_a_worker_are_replaced_by_longer_ones(some, monkeypatch):
    surveys, survey = [], partition.survey
    monkeypatch.setattr(partition, "survey", lambda *a: surveys.append(a) or survey(*a))
    monkeypatch.setattr(Dataset, "memory_budget", lambda *_: 120 * searcher.BYTES_PER_EVENT)
    for seed in some[: len(some) // 4 + 5]:
        segments, options = random_case(20_000 + seed)
        check_result(segments, options, mined(segments, **options))
    assert surveys


def test_a_sequence_of_a_million_events_counts_once():
    draw = random.Random(1)
    usual = [draw.choices(range(80), k=8) for _ in range(300)]
    everything = list(range(80)) * 12_500
    without, found = (
        patterns_of(fpdist.mine_sequences(sequences, min_count=count).patterns.to_pylist())
        for sequences, count in [(usual, 4), ([*usual, everything], 5)]
    )
    assert len(without) > 200
    assert found == {pattern: freq + 1 for pattern, freq in without.items()}

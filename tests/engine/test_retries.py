import json
import random
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import fpdist
from tests import oracle
from tests.running import counts, run


@pytest.mark.slow
def test_tasks_that_fail_once_change_nothing(tmp_path):
    rng = random.Random(2)
    baskets = [rng.sample(range(8), rng.randint(2, 6)) for _ in range(60)]
    pq.write_table(pa.table({"items": baskets}), tmp_path / "baskets.parquet")
    options = json.dumps({"minCount": 5, "minConfidence": 0.5, "measures": ["counts"]})
    job = Path(__file__).with_name("retried_job.py")
    run(sys.executable, job, tmp_path / "baskets.parquet", tmp_path, options)

    for stage in ("mining", "writing by the tasks", "writing by Spark"):
        assert (tmp_path / stage).exists(), f"no task failed while {stage}"
    wanted = oracle.expected([(b, None, 1) for b in baskets], min_count=5, min_confidence=0.5)
    for folder in (tmp_path / "by-tasks", tmp_path / "by-spark"):
        assert counts(folder) == (60, len(wanted[0]), sum(wanted[0].values()), len(wanted[1]))
        result = fpdist.load(folder)
        assert oracle.as_found(result.itemsets.to_pylist(), result.rules.to_pylist()) == wanted

import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """One real session for all tests: local, or Spark Connect if SPARK_REMOTE names a server."""
    from pyspark.sql import SparkSession

    os.environ["PYSPARK_PYTHON"] = sys.executable
    builder = SparkSession.builder.config("spark.sql.shuffle.partitions", "2")
    if "SPARK_REMOTE" not in os.environ:
        builder = (
            builder.master("local[2]")
            .config("spark.driver.memory", "3g")
            .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1")
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            .config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("warehouse")))
        )
    session = builder.getOrCreate()
    yield session
    session.stop()


@pytest.fixture
def tiny_blocks(monkeypatch):
    """Shrink every block, buffer and file, so that a few baskets fill many of each."""
    import fpdist.api  # noqa: F401

    sizes = {
        **{"BLOCK_ITEMS": 24, "BLOCK_SETS": 5, "FAMILIES_AT_ONCE": 3, "UNSUMMED_ROWS": 4},
        **{"ROW_GROUP_BYTES": 600, "FILE_BYTES": 1, "BATCH_ROWS": 7, "ITEMS_PER_TASK": 10},
        **{"FIRST_TOP_K_ITEMS": 1, "LONG_RULE": 2},
    }
    for name, size in sizes.items():
        homes = [m for n, m in sys.modules.items() if n.startswith("fpdist.") and name in vars(m)]
        assert homes, name
        for module in homes:
            monkeypatch.setattr(module, name, size)


@pytest.fixture(scope="session")
def datasets():
    """The folder of public data sets with known answers."""
    folder = os.environ.get("FPDIST_DATASETS")
    if not folder or not Path(folder).is_dir():
        give_up = pytest.fail if os.environ.get("FPDIST_STRICT") else pytest.skip
        give_up("FPDIST_DATASETS does not name the folder of public data sets")
    return Path(folder).resolve()

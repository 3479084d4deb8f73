import pytest

from fpdist.engine.threads import ThreadDataset

ENGINES = ["threads", pytest.param("spark", marks=[pytest.mark.slow, pytest.mark.portable])]


@pytest.fixture(params=ENGINES)
def session(request):
    """Spark's, or None for threads."""
    return request.getfixturevalue("spark") if request.param == "spark" else None


@pytest.fixture
def dataset_of(session):
    """Makes a dataset on either engine, from a list of blocks for each partition."""

    def on_spark(partitions):
        from fpdist.engine.spark.dataset import SparkDataset

        numbers = SparkDataset.of(session.range(0, len(partitions), 1, len(partitions)))
        return numbers.flat_map(lambda ids: [b for n in ids[0].to_pylist() for b in partitions[n]])

    return on_spark if session else ThreadDataset.of

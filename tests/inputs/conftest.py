import gzip

import pytest

from fpdist.errors import explained
from fpdist.inputs.pipeline import read_baskets
from fpdist.inputs.recipe import Recipe
from fpdist.model.fit import fit
from fpdist.settings import Settings


@pytest.fixture
def save(tmp_path):
    def save(content, name="input.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return path

    return save


@pytest.fixture(params=["local", pytest.param("spark", marks=pytest.mark.slow)])
def session(request):
    """What `read_baskets` takes for each engine."""
    return request.getfixturevalue("spark") if request.param == "spark" else None


@pytest.fixture
def plan(session):
    """`read_baskets`, with the recipe as keywords."""

    def plan(path, like=None, keep_key=False, **options):
        with explained(str):
            return read_baskets(Recipe.of(str(path), **options), like, session, keep_key)

    return plan


@pytest.fixture
def rows(plan):
    """The rows that are baskets, sorted: each its key, segments, weight and sorted items."""

    def rows(path, **options):
        baskets = plan(path, **options)
        with explained(str):
            batches = baskets.batches.collect()
        assert all(batch.schema.names == baskets.schema.names for batch in batches)
        kinds = ("key", "segment", "weight")
        beside = [name for kind in kinds for name in baskets.schema.names if name.startswith(kind)]
        found = [row for batch in batches for row in batch.to_pylist() if row["items"] is not None]
        return sorted(
            ((*map(row.get, beside), sorted(set(row["items"]) - {None})) for row in found), key=str
        )

    return rows


@pytest.fixture
def mine(plan):
    """The model of what is read, with every itemset."""

    def mine(path, **options):
        with explained(str):
            return fit(plan(path, **options), Settings(min_count=1))

    return mine


@pytest.fixture
def read(rows):
    return lambda path, **options: sorted(row[-1] for row in rows(path, **options))

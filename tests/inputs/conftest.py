import gzip
from dataclasses import fields

import pytest

from fpdist.errors import explained
from fpdist.inputs.layout import Layout
from fpdist.inputs.options import Source
from fpdist.inputs.reader import read_baskets


@pytest.fixture
def save(tmp_path):
    def save(content, name="input.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        content = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return path

    return save


@pytest.fixture
def plan(spark):
    """`read_baskets`, with the fields of a source and a layout as keywords."""

    def plan(path, **options):
        source, layout = (
            {f.name: options.pop(f.name) for f in fields(kind) if f.name in options}
            for kind in (Source, Layout)
        )
        with explained(str):
            return read_baskets(spark, Source(str(path), **source), Layout(**layout), **options)

    return plan


@pytest.fixture
def rows(plan):
    """The rows that are baskets, sorted, each as a tuple that ends in its sorted items."""

    def rows(path, **options):
        with explained(str):
            frame = plan(path, **options).frame
            found = frame.where("items IS NOT NULL").collect()
        beside = [name for name in frame.columns if name not in ("items", "_rows_without_key")]
        return sorted(
            (
                (*(row[name] for name in beside), sorted(set(row["items"]) - {None}))
                for row in found
            ),
            key=str,
        )

    return rows


@pytest.fixture
def read(rows):
    return lambda path, **options: sorted(row[-1] for row in rows(path, **options))

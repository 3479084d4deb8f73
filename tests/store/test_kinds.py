"""A kind of result gets all of the store from its declaration."""

import json
import pickle
from datetime import timedelta
from pkgutil import resolve_name

import pyarrow as pa
import pytest

import fpdist
from fpdist import DataError, UsageError
from fpdist.cli.options.request import Request
from fpdist.cli.running.start import started
from fpdist.engine.threads import ThreadDataset
from fpdist.report.page import render
from fpdist.store import kinds
from fpdist.store.findings import Findings, LargeTable

TRIPS = kinds.Kind(
    "travel", "travel.json", (kinds.Table("trips", ("items",), ("gap",), best_by=("freq",)),)
)
ROWS = pa.record_batch(
    {"items": [[[1], [3]], [[1, 2], [3]]], "freq": [2, 7], "gap": [timedelta(1), timedelta(2)]}
)


@pytest.fixture
def deliver(monkeypatch, tmp_path):
    monkeypatch.setattr("fpdist.store.manifest.KINDS", (*kinds.KINDS, TRIPS))

    def deliver(**options):
        table = LargeTable.computed(ThreadDataset.of([[ROWS[:1]], [ROWS[1:]]]), ROWS.schema)
        names = pa.table({"item": [1, 2], "name": ["<tea>", "milk, hot"]})
        run = {"engine": "local", "spark_conf": {}, "verbose": False}
        request = Request.of(TRIPS, {**run, "output": str(tmp_path / "out"), **options})
        with started(request) as job:
            job.check_destinations()
            job.deliver(Findings(TRIPS, {"trips": table}, {"travellers": 9}, names))
        return tmp_path / "out"

    return deliver


def test_a_new_kind_is_written_exported_and_loaded(deliver):
    out = deliver(export=("csv", "jsonl"))
    assert (out / "trips.csv").read_text("utf-8-sig").splitlines()[:2] == [
        "items,items_names,freq,gap",
        '"{1, 2} > {3}","{<tea>, ""milk, hot""} > {3}",7,"2 days, 0:00:00"',
    ]
    first = json.loads((out / "trips.jsonl").read_text().splitlines()[0])
    assert first["items_names"] == [["<tea>", "milk, hot"], ["3"]]

    loaded = pickle.loads(pickle.dumps(fpdist.load(out)))
    assert loaded.trips == pa.table(ROWS)
    assert loaded.manifest["travellers"] == 9
    assert loaded.to_pandas()["items_names"][0] == (("<tea>",), ("3",))
    assert repr(loaded) == "<What fpdist travel found: 2 rows of trips>"
    assert "&lt;tea&gt;, &quot;milk, hot&quot; &gt; 3" in render(str(out))


def test_it_replaces_only_its_own_kind(deliver, tmp_path):
    out = deliver(export=("csv",), report=str(tmp_path / "page.html"))
    with pytest.raises(UsageError, match="already exists"):
        deliver()
    deliver(overwrite=True, report=str(tmp_path / "page.html"))
    with pytest.raises(UsageError, match="not a result of this kind"):
        fpdist.mine([["a"]]).save(out, overwrite=True)


@pytest.mark.parametrize("pattern", ["travel.json", "trips/*"])
def test_its_damage_is_found(deliver, pattern):
    file = next((out := deliver()).glob(pattern))
    file.write_bytes(file.read_bytes().replace(b": 9", b": 8").replace(b"freq", b"qerf"))
    with pytest.raises(DataError, match="is damaged"):
        fpdist.load(out)


@pytest.mark.parametrize("kind", kinds.KINDS, ids=lambda kind: kind.command)
def test_what_a_declaration_names_exists(kind):
    assert isinstance(resolve_name(kind.result), type)
    assert callable(resolve_name(kind.page))

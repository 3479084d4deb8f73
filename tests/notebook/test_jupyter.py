"""An analyst's notebook, under a real kernel."""

import sys

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient

from tests.running import ROOT, environment, run

CELLS = {
    "first try": """
import pickle, time
import pandas
import fpdist

orders = pandas.read_csv("orders.csv")
orders["revenue"] = orders["quantity"] * orders["price"]
products = pandas.read_csv("products.csv")
products["label"] = products["item"].str.title()
early, late = (rows for _, rows in orders.groupby(orders["date"] >= "2025-03-29"))
lines = dict(basket_col="order", item_col="item", item_info=products, name_cols="label")
fpdist.mine(early, **lines)
""",
    "help": "import pydoc\npydoc.render_doc(fpdist.mine)",
    "result": """
options = dict(lines, min_count=30, min_confidence=0.3, max_length=3)
bundles = fpdist.mine(early, **options, significance=0.05, value_col="revenue")
bundles
""",
    "frame": 'bundles.to_pandas(bundles.evaluate(late)).nlargest(3, "value")',
    "again": "pickle.loads(pickle.dumps(bundles))",
    "related": "bundles.to_pandas(bundles.related(1)).query('item == \"gin\"')",
    "offers": "bundles.to_pandas(bundles.recommend_all(late, 2, fill=True, flat=True)).head(4)",
    "hit rate": "bundles.hit_rate(late, fill=True)",
    "report": "bundles.report(evaluate_on=late)",
    "changes": "changes = fpdist.compare(early, late, **options)\nchanges",
    "their report": "changes.report()",
    "long work": """
def slowly():
    time.sleep(3)
    yield ["gin", "tonic"]

slow = fpdist.mine(slowly())
""",
}


class Client(NotebookClient):
    def process_message(self, msg, cell, cell_index):
        if "data" in msg["content"] and msg["msg_type"].endswith("display_data"):
            cell.metadata.setdefault("shown", []).append(msg["content"]["data"]["text/plain"])
        return super().process_message(msg, cell, cell_index)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="the kernel listens on Unix sockets")
def test_a_notebook_runs(tmp_path, monkeypatch):
    run("python", ROOT / "scripts" / "sample.py", tmp_path / "orders.csv")
    monkeypatch.chdir(tmp_path)
    notebook = nbformat.v4.new_notebook()
    notebook.cells = [nbformat.v4.new_code_cell(code.strip()) for code in CELLS.values()]
    kernel = AsyncKernelManager(transport="ipc", ip="kernel")
    Client(notebook, km=kernel, timeout=600).execute(
        cleanup_kc=True, env=environment(IPYTHONDIR=str(tmp_path))
    )
    nbformat.write(notebook, tmp_path / "notebook.ipynb")
    cells = dict(zip(CELLS, notebook.cells, strict=True))

    def shown(name, kind="text/html"):
        return cells[name].outputs[-1]["data"][kind]

    assert [out for cell in notebook.cells for out in cell.outputs if "data" not in out] == []
    assert "No two items are together in 3,000 of the 10,000 baskets" in shown("first try")
    assert "min_support: The least share" in shown("help", "text/plain")
    assert ">Tonic Water</td>" in shown("result")
    assert shown("again") == shown("result")
    assert "(Tonic Water,)" in shown("frame")
    assert "<td>Tonic Water</td>" in shown("related")
    assert "best_seller" in shown("offers")
    assert "best_sellers" in shown("hit rate", "text/plain")
    assert "10,000 new baskets" in shown("report")
    assert ">Croissant</td>" in shown("changes")
    assert "What changed" in shown("their report")
    first, *_, last = cells["long work"].metadata["shown"]
    assert first.startswith("fpdist: reading (")
    assert last == shown("long work", "text/plain") == ""

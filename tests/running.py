"""For tests that start processes, and read what they wrote."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq

ROOT = Path(__file__).parent.parent
FORMAT_1 = ROOT / "tests" / "fixtures" / "format-1"
BIN = Path(sys.executable).parent
RETAIL = (88162, 7589, 1859296, 5731)  # the `counts` of retail.dat at support 0.001, confidence 0.5


def environment(**extra):
    """That of a user's shell with this virtual environment active."""
    ours = ("PYSPARK_", "SPARK_", "PYTHONPATH")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    return {**kept, "PATH": path, "SPARK_LOCAL_IP": "127.0.0.1", **extra}


def start(*command, cwd=ROOT, **variables):
    return subprocess.Popen(
        list(map(str, command)),
        cwd=cwd,
        env=environment(**{name: str(value) for name, value in variables.items()}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # As a terminal's foreground job, even if the tests themselves run in the background.
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def finish(process, code=0):
    try:
        output = process.communicate(timeout=900)[0]
    finally:
        process.kill()
    assert process.returncode == code, output
    return output


def run(*command, code=0, **options):
    return finish(start(*command, **options), code)


def manifest(folder):
    return json.loads((folder / "run.json").read_text())


def rows(folder):
    return pq.read_table(folder).to_pylist()


def counts(folder):
    """The baskets, itemsets, sum of freq and rules of a result, which must be whole."""
    run, freq = manifest(folder), pq.read_table(folder / "itemsets", columns=["freq"])["freq"]
    assert len(freq) == run["itemsets"]
    if run["rules"] is not None:
        assert pq.read_table(folder / "rules", columns=["lift"]).num_rows == run["rules"]
    return run["baskets"], run["itemsets"], int(freq.to_numpy().sum()), run["rules"]

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from fpdist.inputs.sql import duck


@pytest.mark.skipif(sys.platform == "win32", reason="it cannot fork")
def test_another_thread_can_fork_after_an_expression_as_pyspark_does_to_start_java():
    assert duck.evaluate("x + 1", pa.table({"x": [1]})).to_pylist() == [2]
    with ThreadPoolExecutor(1) as pool:
        child = pool.submit(subprocess.run, ["true"], preexec_fn=lambda: None).result()
    assert child.returncode == 0

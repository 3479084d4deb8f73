"""Spark's Python daemon, with the libraries loaded once before it forks and not by each worker.

Spark runs it as `python -m`, when spark.python.daemon.module names it.
"""

import gc
import sys
from importlib import import_module

PRELOADED = ("pyspark.worker", "pandas", "fpdist.model.model", "fpdist.engine.spark.worker")


def main() -> None:
    # Spark puts its archives first, and Python compiles what it takes from them at every start.
    sys.path.sort(key=lambda entry: entry.endswith((".zip", ".jar")))
    gc.disable()
    for module in PRELOADED:
        import_module(module)
    gc.freeze()  # Spark collects garbage after each task
    gc.enable()
    import_module("pyspark.daemon").manager()


if __name__ == "__main__":
    main()

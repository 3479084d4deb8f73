"""The fpdist command. Spark, Numba and Arrow are imported only once a command runs."""

from fpdist.cli.program import main

__all__ = ["main"]

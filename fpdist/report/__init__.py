"""One self-contained HTML page about a saved result. It needs neither Spark nor Numba."""

DEFAULT_RULES = 10_000
"""The most rules on a page, unless the caller says otherwise."""

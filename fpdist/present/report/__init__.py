"""One self-contained HTML page about a result. It needs no Spark."""

DEFAULT_RULES = 10_000
"""The most rules on a page, unless the caller says otherwise."""

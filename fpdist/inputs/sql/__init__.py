"""Conditions and formulas in Spark SQL, which DuckDB evaluates on both engines."""

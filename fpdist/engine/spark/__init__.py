"""How blocks move through Spark: stages, shuffles, caches and files."""

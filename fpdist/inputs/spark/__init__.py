"""What only Spark can do: reach any file system or catalog, and evaluate any condition."""

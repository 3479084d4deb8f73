"""What only Spark can reach: any file system, a catalog, a database, a DataFrame."""

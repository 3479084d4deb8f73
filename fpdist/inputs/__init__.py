"""From files and tables to baskets. Only `options` and `secrets` work without Spark."""

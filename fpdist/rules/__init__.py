"""Association rules from the mined itemsets, and what to do with them. Start at `pipeline`."""

"""Sequential patterns by parallel PrefixSpan, a file for each step. Start at `pipeline`."""

"""The loops of PrefixSpan. Start at `search`."""

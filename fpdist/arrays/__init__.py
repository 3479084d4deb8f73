"""Itemsets, rules and baskets as arrays of item numbers, and the items behind the numbers."""

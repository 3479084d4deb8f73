"""The names of the columns in tables of baskets, and in results."""

ITEMS, ITEM, FREQ, SUPPORT, WEIGHT = "items", "item", "freq", "support", "weight"
ANTECEDENT, CONSEQUENT = "antecedent", "consequent"
VALUE, CONSEQUENT_VALUE = "value", "consequent_value"
ADJUSTED_LIFT, EXTRA_VALUE = "adjusted_lift", "extra_value"
CUSTOMER = "customer"
"""Of baskets: the customer's id in its own type, or null. No result holds it."""
CUSTOMERS = "customers"
"""Of rules: how many distinct customers have both sides in a basket."""
HOLDS = "holds"
ROWS_WITHOUT_KEY, ROWS_WITHOUT_ITEM = "_rows_without_key", "_rows_without_item"
"""On a row with null items, they count the order lines left out for a null key or item."""


def segment_column(index: int) -> str:
    """Inside, segment and key columns go by position, so that no name of the user's can clash."""
    return f"segment_{index}"


def key_column(index: int) -> str:
    return f"key_{index}"

"""From rows to baskets: one module for each way in which a table can hold them."""

"""What is known of the items and of the baskets: the columns of the item table, and their own."""

from dataclasses import dataclass

from fpdist.settings.declare import Declared, Trait, column, columns, count


@dataclass(frozen=True)
class ItemSettings(Declared):
    item_key: str | None = column(
        "The column of `item_info` that holds the items. By default the one named like "
        "`item_col`, else item, else the first.",
        Trait.ITEM_TABLE_COLUMN,
    )
    name_cols: tuple[str, ...] = columns(
        "Columns of `item_info` that make an item's name.", Trait.ITEM_TABLE_COLUMN
    )
    levels: tuple[str, ...] = columns(
        "Columns of `item_info` to mine in place of the items. Its key stands for the items.",
        Trait.ITEM_TABLE_COLUMN,
    )
    across: str | None = column(
        "A column of `item_info`. Items that share a value of it are never in one itemset.",
        Trait.ITEM_TABLE_COLUMN | Trait.CONSTRAINT,
    )

    value_col: str | None = column(
        "The column with each order line's value, such as its revenue.",
        Trait.BASKET_COLUMN | Trait.NEEDS_BASKETS,
    )
    segment_cols: tuple[str, ...] = columns(
        "Mine each value of these columns apart.", Trait.BASKET_COLUMN
    )
    weight_col: str | None = column(
        "The column with the times that a basket counts.", Trait.BASKET_COLUMN
    )
    customer_col: str | None = column(
        "The column with each basket's customer. A rule then has its number of customers, and "
        "tests take each customer, not each basket, for one trial.",
        Trait.BASKET_COLUMN | Trait.NEEDS_BASKETS,
    )
    max_basket_size: int | None = count(None, "Leave out baskets with more distinct items.")

# For editors, which cannot see keywords that are gathered at run time.
# scripts/signatures.py writes this file.

from typing import Any

from fpdist.result import Comparison, Result

def mine(
    baskets: Any,
    *,
    item_info: Any = None,
    item_info_options: Any = None,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    target: str = "frequent",
    min_length: int = 1,
    max_length: int | None = None,
    exclude_items: Any = (),
    include_items: Any = (),
    antecedent_items: Any = (),
    consequent_items: Any = (),
    max_consequent_length: int = 1,
    min_confidence: float = 0.8,
    min_lift: float | None = None,
    max_p_value: float | None = None,
    significance: float | None = None,
    min_customers: int | None = None,
    prune_redundant: bool = False,
    measures: Any = (),
    item_key: str | None = None,
    name_cols: Any = (),
    levels: Any = (),
    across: str | None = None,
    value_col: str | None = None,
    segment_cols: Any = (),
    weight_col: str | None = None,
    customer_col: str | None = None,
    max_basket_size: int | None = None,
    max_itemsets: int = 100000000,
    max_rules: int = 100000000,
    num_partitions: int | None = None,
    worker_memory_mb: int = 1024,
    layout: str | None = None,
    items_col: str | None = None,
    basket_col: Any = (),
    item_col: str | None = None,
    index_col: str | int | None = None,
    ignore_case: bool = False,
    basket_fields: Any = (),
    fill_down: Any = (),
    ignore_cols: Any = (),
    columns: Any = (),
    bins: Any = None,
    trust_layout: bool = False,
    format: str | None = None,
    options: Any = None,
    where: str | None = None,
    sep: str | None = None,
    item_sep: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    item_names: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    missing: Any = (),
    trailing_zero: str | None = None,
) -> Result:
    """Mine frequent itemsets and their rules in this process, on all its cores.

    Args:
        baskets: An iterable of baskets; a table of Arrow, pandas, Polars, NumPy or SciPy; or the
            path of local files.
        item_info: The item table, or its path: a row per item, with its name and categories.
        item_info_options: A dict of reading options for the item table, such as its sheet.
        min_support: The least share of baskets that must hold an itemset. In Python it is 0.3
            unless min_count or top_k is given.
        min_count: The least number of baskets that must hold an itemset.
        top_k: Keep the K most frequent itemsets, and ties with the K-th.
        target: Which itemsets to report: frequent, closed or maximal.
        min_length: The fewest items in an itemset.
        max_length: The most items in an itemset.
        exclude_items: Items to drop from every basket.
        include_items: Report only itemsets with one of these items.
        antecedent_items: The only items that an antecedent may hold.
        consequent_items: The only items that a consequent may hold.
        max_consequent_length: The most items in a rule's consequent.
        min_confidence: The least confidence of a rule.
        min_lift: The least lift of a rule.
        max_p_value: The largest p-value of a rule (one-sided Fisher).
        significance: Keep only rules that beat chance: without any association, the chance of
            any rule at all is at most this, such as 0.05.
        min_customers: The least number of distinct customers who have both sides of a rule in a
            basket.
        prune_redundant: Drop a rule if part of its antecedent predicts the consequent at least
            as well.
        measures: More columns for the rules, such as adjusted_lift, leverage, counts or all.
        item_key: The column of item_info that holds the items. By default the one named like
            item_col, else item, else the first.
        name_cols: Columns of item_info that make an item's name.
        levels: Columns of item_info to mine in place of the items. Its key stands for the
            items.
        across: A column of item_info. Items that share a value of it are never in one itemset.
        value_col: The column with each order line's value, such as its revenue.
        segment_cols: Mine each value of these columns apart.
        weight_col: The column with the times that a basket counts.
        customer_col: The column with each basket's customer. A rule then has its number of
            customers, and tests take each customer, not each basket, for one trial.
        max_basket_size: Leave out baskets with more distinct items.
        max_itemsets: Stop with an error past this many itemsets.
        max_rules: Stop with an error past this many rules.
        num_partitions: The number of item groups. By default it follows the data and the
            cluster.
        worker_memory_mb: The memory, in MiB, that the work of one Python worker is sized to
            fit.
        layout: baskets (a row per basket), long (a row per item), one-hot (a column per item)
            or attributes (each cell is an item, column=value). basket_col and item_col imply
            long.
        items_col: The column that holds a basket's items. By default 'items', or the only
            array.
        basket_col: In the long layout, the column that identifies a basket. Several make a
            compound key.
        item_col: In the long layout, the column that holds the item.
        index_col: An id column that holds no item: its name, or its position from 0.
        ignore_case: Merge items that differ only in letter case.
        basket_fields: In the long layout, a column that is filled on one row and holds for its
            whole basket.
        fill_down: A column whose empty cells take the value above them, such as a key that is
            only on an order's first line.
        ignore_cols: Where a row is a basket, a column that holds no item and plays no other
            part.
        columns: In the attributes or one-hot layout, a column to mine. By default, all that
            play no other part.
        bins: How to cut an attribute into ranges: age=4 for four of about equal count,
            age=18,65 at these cuts, or zip=0 not at all.
        trust_layout: Read the input as told, even if its first rows look like something else.
        format: csv, tsv, fimi, spmf, excel, json, parquet, orc, delta, table (in the catalog),
            or any other Spark source. By default it follows the file's name.
        options: An option of the Spark source, as key=value.
        where: A SQL condition. Only the rows that meet it are read.
        sep: The character between the fields of a text file, or 'tab'.
        item_sep: The character between the items, if one field lists them, as in 'milk|bread'.
        encoding: The encoding of a text file, such as windows-1252 or utf-16. By default UTF-8.
        header: Whether a text file's first row names its columns. Without a header they go by
            position, from 0. By default a table has one, and a file with a basket a line has
            none.
        skip_rows: The number of lines to skip at the top of each text file.
        item_names: A file with the columns item and name, to label the summary and the exports.
        sheet: The name of the sheet to read, if a workbook has several.
        decimal: The decimal mark of numbers in text: ',' for 1.234,5 or '.' for 1,234.5.
        date_format: How dates in text are spelled, if not as 2026-03-15: such as '%d/%m/%Y
            %H:%M'.
        missing: A text that stands for an empty cell and is no item, such as NA or -1.
        trailing_zero: drop reads the item 12.0 as 12, and keep lets them be two items.
    """

def compare(
    before: Any,
    after: Any = None,
    *,
    where_before: str | None = None,
    where_after: str | None = None,
    item_info: Any = None,
    item_info_options: Any = None,
    min_support: float | None = None,
    min_count: int | None = None,
    top_k: int | None = None,
    target: str = "frequent",
    min_length: int = 1,
    max_length: int | None = None,
    exclude_items: Any = (),
    include_items: Any = (),
    antecedent_items: Any = (),
    consequent_items: Any = (),
    max_consequent_length: int = 1,
    min_confidence: float = 0.8,
    min_lift: float | None = None,
    max_p_value: float | None = None,
    significance: float | None = None,
    min_customers: int | None = None,
    prune_redundant: bool = False,
    measures: Any = (),
    item_key: str | None = None,
    name_cols: Any = (),
    levels: Any = (),
    across: str | None = None,
    value_col: str | None = None,
    segment_cols: Any = (),
    weight_col: str | None = None,
    customer_col: str | None = None,
    max_basket_size: int | None = None,
    max_itemsets: int = 100000000,
    max_rules: int = 100000000,
    num_partitions: int | None = None,
    worker_memory_mb: int = 1024,
    layout: str | None = None,
    items_col: str | None = None,
    basket_col: Any = (),
    item_col: str | None = None,
    index_col: str | int | None = None,
    ignore_case: bool = False,
    basket_fields: Any = (),
    fill_down: Any = (),
    ignore_cols: Any = (),
    columns: Any = (),
    bins: Any = None,
    trust_layout: bool = False,
    format: str | None = None,
    options: Any = None,
    where: str | None = None,
    sep: str | None = None,
    item_sep: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    item_names: str | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
    missing: Any = (),
    trailing_zero: str | None = None,
) -> Comparison:
    """The itemsets whose support differs, and the rules whose confidence does, beyond chance.

    Here `significance`, by default 0.05, is the chance of any row at all if nothing has changed.

    Args:
        before: Baskets, in any form that `mine` takes.
        after: The baskets to compare them with. Leave it out to divide `before` by two conditions.
        where_before: A SQL condition for the rows of the first side.
        where_after: A SQL condition for the rows of the second side.
        item_info: The item table, or its path: a row per item, with its name and categories.
        item_info_options: A dict of reading options for the item table, such as its sheet.
        min_support: The least share of baskets that must hold an itemset. In Python it is 0.3
            unless min_count or top_k is given.
        min_count: The least number of baskets that must hold an itemset.
        top_k: Keep the K most frequent itemsets, and ties with the K-th.
        target: Which itemsets to report: frequent, closed or maximal.
        min_length: The fewest items in an itemset.
        max_length: The most items in an itemset.
        exclude_items: Items to drop from every basket.
        include_items: Report only itemsets with one of these items.
        antecedent_items: The only items that an antecedent may hold.
        consequent_items: The only items that a consequent may hold.
        max_consequent_length: The most items in a rule's consequent.
        min_confidence: The least confidence of a rule.
        min_lift: The least lift of a rule.
        max_p_value: The largest p-value of a rule (one-sided Fisher).
        significance: Keep only rules that beat chance: without any association, the chance of
            any rule at all is at most this, such as 0.05.
        min_customers: The least number of distinct customers who have both sides of a rule in a
            basket.
        prune_redundant: Drop a rule if part of its antecedent predicts the consequent at least
            as well.
        measures: More columns for the rules, such as adjusted_lift, leverage, counts or all.
        item_key: The column of item_info that holds the items. By default the one named like
            item_col, else item, else the first.
        name_cols: Columns of item_info that make an item's name.
        levels: Columns of item_info to mine in place of the items. Its key stands for the
            items.
        across: A column of item_info. Items that share a value of it are never in one itemset.
        value_col: The column with each order line's value, such as its revenue.
        segment_cols: Mine each value of these columns apart.
        weight_col: The column with the times that a basket counts.
        customer_col: The column with each basket's customer. A rule then has its number of
            customers, and tests take each customer, not each basket, for one trial.
        max_basket_size: Leave out baskets with more distinct items.
        max_itemsets: Stop with an error past this many itemsets.
        max_rules: Stop with an error past this many rules.
        num_partitions: The number of item groups. By default it follows the data and the
            cluster.
        worker_memory_mb: The memory, in MiB, that the work of one Python worker is sized to
            fit.
        layout: baskets (a row per basket), long (a row per item), one-hot (a column per item)
            or attributes (each cell is an item, column=value). basket_col and item_col imply
            long.
        items_col: The column that holds a basket's items. By default 'items', or the only
            array.
        basket_col: In the long layout, the column that identifies a basket. Several make a
            compound key.
        item_col: In the long layout, the column that holds the item.
        index_col: An id column that holds no item: its name, or its position from 0.
        ignore_case: Merge items that differ only in letter case.
        basket_fields: In the long layout, a column that is filled on one row and holds for its
            whole basket.
        fill_down: A column whose empty cells take the value above them, such as a key that is
            only on an order's first line.
        ignore_cols: Where a row is a basket, a column that holds no item and plays no other
            part.
        columns: In the attributes or one-hot layout, a column to mine. By default, all that
            play no other part.
        bins: How to cut an attribute into ranges: age=4 for four of about equal count,
            age=18,65 at these cuts, or zip=0 not at all.
        trust_layout: Read the input as told, even if its first rows look like something else.
        format: csv, tsv, fimi, spmf, excel, json, parquet, orc, delta, table (in the catalog),
            or any other Spark source. By default it follows the file's name.
        options: An option of the Spark source, as key=value.
        where: A SQL condition. Only the rows that meet it are read.
        sep: The character between the fields of a text file, or 'tab'.
        item_sep: The character between the items, if one field lists them, as in 'milk|bread'.
        encoding: The encoding of a text file, such as windows-1252 or utf-16. By default UTF-8.
        header: Whether a text file's first row names its columns. Without a header they go by
            position, from 0. By default a table has one, and a file with a basket a line has
            none.
        skip_rows: The number of lines to skip at the top of each text file.
        item_names: A file with the columns item and name, to label the summary and the exports.
        sheet: The name of the sheet to read, if a workbook has several.
        decimal: The decimal mark of numbers in text: ',' for 1.234,5 or '.' for 1,234.5.
        date_format: How dates in text are spelled, if not as 2026-03-15: such as '%d/%m/%Y
            %H:%M'.
        missing: A text that stands for an empty cell and is no item, such as NA or -1.
        trailing_zero: drop reads the item 12.0 as 12, and keep lets them be two items.
    """

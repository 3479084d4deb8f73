"""From order lines to rules with Polars and pyfim. As a script: INPUT OUTPUT COUNT CONFIDENCE."""

import csv
import sys

import fim  # type: ignore[import-not-found, unused-ignore]
import polars as pl

if __name__ == "__main__":
    source, output, count, confidence = sys.argv[1:]
    baskets = pl.scan_csv(source).group_by("order_id").agg("product").collect()["product"].to_list()
    # The mode o counts the baskets with both sides of a rule, as everyone else does.
    rules = fim.arules(
        baskets, supp=-int(count), conf=100 * float(confidence), zmin=2, report="acl", mode="o"
    )
    with open(output, "w", newline="") as file:
        csv.writer(file).writerows(rules)

"""The hit rates of docs/benchmark.md: python -m scripts.benchmark.hit_rates FOLDER."""

import sys
from pathlib import Path
from typing import Any

import fpdist

PAIRS = {"max_length": 2, "min_confidence": 0.01}
RECIPES: dict[str, dict[str, Any]] = {
    "confidence 0.5, up to 3 items": {"max_length": 3, "min_confidence": 0.5},
    "`significance` 0.05, pairs": PAIRS | {"significance": 0.05},
    "confidence 0.01, pairs": PAIRS,
    "confidence 0.01, up to 3 items": PAIRS | {"max_length": 3},
}


def main(folder: Path) -> None:
    lines = (folder / "groceries.csv").read_text("utf-8").splitlines()
    baskets = [[item.strip() for item in line.split(",")] for line in lines]
    retail = folder / "online_retail.csv.gz"
    cases: dict[str, tuple[Any, Any, dict[str, Any], dict[str, Any]]] = {
        "groceries": (baskets[:8000], baskets[8000:], {"min_count": 20}, {}),
        "online retail": (
            retail,
            retail,
            {"basket_col": "InvoiceNo", "item_col": "StockCode", "min_count": 50}
            | {"where": "Quantity > 0 AND InvoiceDate < '2011-10-01'"},
            {"where": "Quantity > 0 AND InvoiceDate >= '2011-10-01'"},
        ),
    }
    for name, (early, late, mining, reading) in cases.items():
        for recipe, options in RECIPES.items():
            result = fpdist.mine(early, **mining, **options)
            plain, filled = (result.hit_rate(late, fill=on, **reading) for on in (False, True))
            print(
                f"{name}, {recipe}: {len(result.rules):,} rules of {result.baskets:,} baskets, "
                f"hit rate {plain['hit_rate']:.1%}, filled {filled['hit_rate']:.1%}, "
                f"best sellers {plain['best_sellers']:.1%}, on {plain['baskets']:,} baskets",
                flush=True,
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

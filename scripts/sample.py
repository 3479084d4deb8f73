"""Write a made-up till export of a small grocer, a row per item: python sample.py FILE."""

import csv
import random
import sys
from collections.abc import Iterator
from datetime import date, timedelta

ORDERS = 5000
STORES = ("Harbour Road", "Market Square", "Station")

# What people come in for: the share of orders, and the chance of each item on such a trip.
ERRANDS = [
    (0.16, {"coffee": 0.9, "croissant": 0.6, "orange juice": 0.25, "newspaper": 0.2}),
    (0.12, {"cereal": 0.8, "milk": 0.9, "bananas": 0.4, "yogurt": 0.3}),
    (0.11, {"bread": 0.9, "butter": 0.55, "cheddar": 0.45, "ham": 0.45, "mustard": 0.15}),
    (0.09, {"spaghetti": 0.9, "tomato sauce": 0.8, "parmesan": 0.5, "red wine": 0.3}),
    (0.07, {"beer": 0.85, "crisps": 0.7, "peanuts": 0.35, "frozen pizza": 0.35}),
    (0.06, {"flour": 0.85, "sugar": 0.7, "eggs": 0.8, "butter": 0.6, "dark chocolate": 0.3}),
    (0.05, {"tortillas": 0.9, "avocados": 0.6, "salsa": 0.7, "limes": 0.4, "beer": 0.25}),
    (0.05, {"lettuce": 0.8, "tomatoes": 0.8, "cucumber": 0.6, "feta": 0.4, "olives": 0.3}),
    (0.04, {"nappies": 0.9, "baby wipes": 0.7, "milk": 0.4}),
    (0.03, {"gin": 0.8, "tonic water": 0.9, "limes": 0.6}),
]
# What they pick up on the way, most popular first.
STAPLES = (
    *("milk", "bread", "bananas", "eggs", "apples", "water", "coffee", "tomatoes", "yogurt"),
    *("potatoes", "onions", "dark chocolate", "chicken", "tea", "crisps", "toilet paper", "rice"),
    *("cheddar", "carrots", "red wine", "beer", "soap", "sugar", "limes", "ice cream", "batteries"),
)


def rows(chance: random.Random) -> Iterator[tuple[int, date, str, str]]:
    popularity = [1 / (place + 3) for place in range(len(STAPLES))]
    for order in range(ORDERS):
        items = chance.choices(STAPLES, popularity, k=chance.randint(1, 4))
        for share, errand in ERRANDS:
            if chance.random() < share:
                items += [item for item, odds in errand.items() if chance.random() < odds]
        day = date(2025, 3, 1) + timedelta(days=order * 28 // ORDERS)
        store = chance.choice(STORES)
        yield from ((10_001 + order, day, store, item) for item in dict.fromkeys(items))


if __name__ == "__main__":
    with open(sys.argv[1], "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("order", "date", "store", "item"), *rows(random.Random(1))])

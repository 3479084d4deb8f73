"""Write a made-up grocer's till export, a row per item: python sample.py FILE.

Its product table goes beside it, as products.csv. Some items really go together, large baskets
hold a bit of everything, and two habits change halfway through the eight weeks. Most orders have a
loyalty card, and one regular's odd taste looks like a rule. Those who buy a coffee machine often
come back for pods.
"""

import csv
import random
import sys
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path

ORDERS, DAYS = 20_000, 56
FIRST_DAY, CHANGE = date(2025, 3, 1), date(2025, 3, 29)
STORES = ("Harbour Road", "Market Square", "Station")

# By department and category: each item's price.
PRODUCTS = {
    "fresh": {
        "dairy": {"milk": 1.2, "yogurt": 1.6, "butter": 2.4, "cream": 1.5, "eggs": 2.6},
        "cheese": {"cheddar": 3.4, "parmesan": 4.2, "feta": 2.3},
        "bakery": {"bread": 1.5, "croissant": 1.1, "tortillas": 1.7},
        "fruit": {"bananas": 1.1, "apples": 2.0, "limes": 0.9, "strawberries": 3.0},
        "salad": {"lettuce": 0.9, "tomatoes": 1.6, "cucumber": 0.8, "avocados": 2.2},
        "vegetables": {"potatoes": 1.5, "onions": 0.9, "carrots": 0.7},
        "meat": {"ham": 2.8, "chicken": 5.5},
        "fish": {"oysters": 14.0},
    },
    "pantry": {
        "pasta and rice": {"spaghetti": 1.1, "rice": 1.8},
        "jars": {"tomato sauce": 1.9, "salsa": 2.0, "mustard": 1.3, "olives": 2.2},
        "preserves": {"marmalade": 2.5},
        "baking": {"flour": 1.2, "sugar": 1.1},
        "breakfast": {"cereal": 3.1},
        "snacks": {"crisps": 1.8, "peanuts": 1.5, "dark chocolate": 2.1},
        "frozen": {"frozen pizza": 3.5, "ice cream": 3.9},
    },
    "drinks": {
        "hot drinks": {"coffee": 2.9, "tea": 2.4, "coffee pods": 4.8},
        "soft drinks": {"water": 0.8, "orange juice": 2.2, "tonic water": 1.4},
        "alcohol": {"beer": 5.0, "red wine": 8.5, "gin": 18.0},
    },
    "household": {
        "baby": {"nappies": 7.5, "baby wipes": 1.9},
        "home": {"toilet paper": 4.0, "soap": 1.4, "batteries": 4.5, "newspaper": 2.0},
        "appliances": {"coffee machine": 49.0},
    },
}
TABLE = [
    (item, category, department)
    for department, categories in PRODUCTS.items()
    for category, prices in categories.items()
    for item in prices
]
PRICES = {item: PRODUCTS[department][category][item] for item, category, department in TABLE}

# What people come in for: the share of orders, and the chance of each item on such a trip.
ALWAYS = [
    (0.10, {"cereal": 0.8, "milk": 0.9, "bananas": 0.4, "yogurt": 0.3}),
    (0.09, {"bread": 0.9, "butter": 0.55, "cheddar": 0.45, "ham": 0.45, "mustard": 0.15}),
    (0.08, {"spaghetti": 0.9, "tomato sauce": 0.8, "parmesan": 0.5, "red wine": 0.3}),
    (0.06, {"beer": 0.85, "crisps": 0.7, "peanuts": 0.35, "frozen pizza": 0.35}),
    (0.05, {"flour": 0.85, "sugar": 0.7, "eggs": 0.8, "butter": 0.6, "dark chocolate": 0.3}),
    (0.04, {"tortillas": 0.9, "avocados": 0.6, "salsa": 0.7, "limes": 0.4, "beer": 0.25}),
    (0.04, {"lettuce": 0.8, "tomatoes": 0.8, "cucumber": 0.6, "feta": 0.4, "olives": 0.3}),
    (0.03, {"nappies": 0.9, "baby wipes": 0.7, "milk": 0.4}),
    (0.03, {"gin": 0.8, "tonic water": 0.9, "limes": 0.6}),
]
BEFORE = [(0.14, {"coffee": 0.9, "croissant": 0.7, "orange juice": 0.25, "newspaper": 0.2})]
AFTER = [  # the croissants move away from the coffee, and strawberries come into season
    (0.14, {"coffee": 0.9, "croissant": 0.25, "orange juice": 0.25, "newspaper": 0.2}),
    (0.05, {"strawberries": 0.9, "cream": 0.7}),
]
# What they pick up on the way, whatever else they buy. These come first, and then all the rest.
POPULAR = ("milk", "bread", "bananas", "potatoes", "apples", "eggs", "water", "onions", "chicken")
WEEKLY_SHOPS = 0.15

CARDS, WITH_A_CARD = 3_000, 0.7
# One customer comes twice a day for the same two things. Others buy each now and then.
REGULAR, HABIT, VISITS, NOW_AND_THEN = "C0001", ("oysters", "marmalade"), 2 * DAYS, 0.002
# A machine comes with pods for a week. After that, its owner may buy more on each visit.
MACHINE, PODS, PODS_LAST = "coffee machine", "coffee pods", timedelta(days=7)
BUYS_A_MACHINE, OWNER_BUYS_PODS, OTHER_BUYS_PODS = 0.03, 0.5, 0.005

OTHERS = [item for item in PRICES if item not in (*POPULAR, *HABIT, MACHINE, PODS)]
WEIGHTS = [4 / (place + 3) for place in range(len(POPULAR))] + [0.06] * len(OTHERS)


def rows(chance: random.Random) -> Iterator[tuple[object, ...]]:
    visits = {visit * ORDERS // VISITS for visit in range(VISITS)}
    machine_bought: dict[str, date] = {}
    for order in range(ORDERS):
        day = FIRST_DAY + timedelta(days=order * DAYS // ORDERS)
        if order in visits:
            customer, store, items = REGULAR, STORES[0], [*HABIT]
        else:
            customer, store, items = card(chance), chance.choice(STORES), basket(chance, day)
            items += machine_or_pods(chance, customer, day, machine_bought)
        for item in dict.fromkeys(items):
            quantity = chance.choices((1, 2, 3), (8, 3, 1))[0]
            yield 10_001 + order, day, store, customer, item, quantity, f"{PRICES[item]:.2f}"


def card(chance: random.Random) -> str:
    """Some customers come far more often than others."""
    if chance.random() >= WITH_A_CARD:
        return ""
    return f"C{round(chance.triangular(2, CARDS, 2)):04}"


def basket(chance: random.Random, day: date) -> list[str]:
    size = chance.randint(10, 30) if chance.random() < WEEKLY_SHOPS else chance.randint(1, 3)
    items = chance.choices([*POPULAR, *OTHERS], WEIGHTS, k=size)
    for share, errand in ALWAYS + (BEFORE if day < CHANGE else AFTER):
        if chance.random() < share:
            items += [item for item, odds in errand.items() if chance.random() < odds]
    return items + [item for item in HABIT if chance.random() < NOW_AND_THEN]


def machine_or_pods(
    chance: random.Random, customer: str, day: date, machine_bought: dict[str, date]
) -> list[str]:
    """A new machine's day is noted in `machine_bought`, under its customer's card."""
    if customer in machine_bought:
        has_run_out = day >= machine_bought[customer] + PODS_LAST
        return [PODS] if has_run_out and chance.random() < OWNER_BUYS_PODS else []
    if customer and chance.random() < BUYS_A_MACHINE:
        machine_bought[customer] = day
        return [MACHINE]
    return [PODS] if chance.random() < OTHER_BUYS_PODS else []


def write(path: Path, header: str, lines: Iterable[tuple[object, ...]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(), *lines])


if __name__ == "__main__":
    orders = Path(sys.argv[1])
    write(orders.with_name("products.csv"), "item category department", TABLE)
    write(orders, "order date store customer item quantity price", rows(random.Random(1)))

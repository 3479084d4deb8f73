"""Brute force, straight from the definitions, and the random cases to compare it on."""

from collections import defaultdict
from fractions import Fraction
from itertools import combinations
from math import comb

from hypothesis import strategies as st


def baskets_of(text):
    """'ab*4 c' is four baskets of a and b, and one of c."""
    parts = [word.partition("*") for word in text.split()]
    return [list(items) for items, _, times in parts for _ in range(int(times or 1))]


def subsets(items, shortest=1, longest=None):
    longest = len(items) if longest is None else min(longest, len(items))
    return (s for size in range(shortest, longest + 1) for s in combinations(items, size))


def frequent(baskets, min_count):
    """Level by level, counting every candidate in the (basket, weight) pairs."""
    found, level = {}, {(): baskets}
    items = sorted({item for basket, _ in baskets for item in basket})
    while level:
        longer = {}
        for prefix, holders in level.items():
            for item in items:
                if not prefix or item > prefix[-1]:
                    some = [pair for pair in holders if item in pair[0]]
                    if (count := sum(weight for _, weight in some)) >= min_count:
                        found[(*prefix, item)], longer[(*prefix, item)] = count, some
        level = longer
    return found


def expected(rows, **options):
    """For (items, segment, weight) rows: {(segment, items): freq} and {(segment, A, C): counts}."""
    segments = defaultdict(list)
    for items, segment, weight in rows:
        if items is not None and weight:
            basket = set(items) - {None}
            if len(basket) <= (options.get("max_basket_size") or len(basket)):
                segments[segment].append((basket - set(options.get("exclude_items", ())), weight))
    itemsets, rules = {}, {}
    for segment, baskets in segments.items():
        some_itemsets, some_rules = _one_segment(baskets, **options)
        itemsets |= {(segment, items): freq for items, freq in some_itemsets.items()}
        rules |= {(segment, *sides): counts for sides, counts in some_rules.items()}
    return itemsets, rules


def _one_segment(baskets, **options):
    get = options.get
    n = sum(weight for _, weight in baskets)
    support = get("min_support") or (0 if get("min_count") or get("top_k") else 0.3)
    counts = {s: c for s, c in frequent(baskets, get("min_count") or 1).items() if c / n >= support}

    extensions = defaultdict(list)
    for items, count in counts.items():
        for smaller in combinations(items, len(items) - 1):
            extensions[smaller].append(count)
    is_target = {
        "frequent": lambda items: True,
        "closed": lambda items: counts[items] not in extensions[items],
        "maximal": lambda items: not extensions[items],
    }[get("target", "frequent")]

    left, right = set(get("antecedent_items", ())), set(get("consequent_items", ()))

    def splits(items):
        for consequent in subsets(items, 1, min(get("max_consequent_length", 1), len(items) - 1)):
            antecedent = tuple(item for item in items if item not in consequent)
            if (not left or left >= set(antecedent)) and (not right or right >= set(consequent)):
                yield antecedent, consequent

    reported = {
        items: count
        for items, count in counts.items()
        if is_target(items)
        and get("min_length", 1) <= len(items) <= (get("max_length") or len(items))
        and (not get("include_items") or set(items) & set(get("include_items")))
        and (not (left or right) or any(splits(items)))
    }
    if (k := get("top_k")) and len(reported) > k:
        kth = sorted(reported.values(), reverse=True)[k - 1]
        reported = {items: count for items, count in reported.items() if count >= kth}

    def confidence(antecedent, consequent):
        return Fraction(counts[tuple(sorted(antecedent + consequent))], counts[antecedent])

    rules = {}
    for items, both in reported.items():
        for antecedent, consequent in splits(items):
            a, c = counts[antecedent], counts[consequent]
            if both / a < get("min_confidence", 0.8) or both * n / (a * c) < get("min_lift", 0):
                continue
            if "max_p_value" in options and p_value(both, a, c, n) > get("max_p_value"):
                continue
            simpler = subsets(antecedent, 1, len(antecedent) - 1)
            if get("prune_redundant") and any(
                confidence(s, consequent) >= Fraction(both, a) for s in simpler
            ):
                continue
            rules[antecedent, consequent] = (both, a, c, n)
    return reported, rules


def p_value(both, a, c, n):
    return sum(comb(c, k) * comb(n - c, a - k) for k in range(both, min(a, c) + 1)) / comb(n, a)


def recommendations(rules, basket, segment=None):
    """(item, confidence, lift) for every item that a rule suggests, best first."""
    best = {}
    for (where, antecedent, consequent), (both, a, c, n) in rules.items():
        if where == segment and set(antecedent) <= set(basket):
            for item in set(consequent) - set(basket):
                best[item] = max(best.get(item, (0, 0)), (both / a, both * n / (a * c)))
    return sorted(
        ((item, *scores) for item, scores in best.items()), key=lambda r: (-r[1], -r[2], r[0])
    )


def as_found(itemsets, rules):
    """Rows of the two tables, as dicts, in the form of `expected`. Rules need their counts."""
    found = {(row.get("store"), tuple(row["items"])): row["freq"] for row in itemsets}
    counts = ("freq", "antecedent_freq", "consequent_freq", "baskets")
    made = {
        (row.get("store"), tuple(row["antecedent"]), tuple(row["consequent"])): tuple(
            map(row.get, counts)
        )
        for row in rules
    }
    assert (len(found), len(made)) == (len(itemsets), len(rules)), "something was reported twice"
    return found, made


ITEMS = st.integers(0, 8)


@st.composite
def cases(draw):
    """Rows of (items, segment, weight), and options for them."""
    segment = st.sampled_from([None, "north", "south"]) if draw(st.booleans()) else st.none()
    weight = st.integers(0, 5) if draw(st.booleans()) else st.just(1)
    rng = draw(st.randoms(use_true_random=True))
    shares = [rng.choice([0.2, 0.5, 0.8, 1]) for _ in range(9)]
    baskets = [
        [i for i, share in enumerate(shares) if rng.random() < share]
        for _ in range(rng.randint(0, 24))
    ]
    baskets += draw(st.lists(st.none() | st.lists(ITEMS | st.none(), max_size=6), max_size=4))
    rows = [(basket, draw(segment), draw(weight)) for basket in baskets]

    def some(most):
        return rng.sample(range(9), rng.randint(1, most))

    choices = {
        "min_support": rng.choice([0.05, 0.2, 0.28, 0.5]),
        "top_k": rng.randint(1, 40),
        "target": rng.choice(["closed", "maximal"]),
        "min_length": rng.randint(2, 4),
        "max_length": rng.randint(1, 5),
        "exclude_items": some(2),
        "include_items": some(3),
        "antecedent_items": some(8),
        "consequent_items": some(5),
        "max_consequent_length": rng.randint(2, 4),
        "min_lift": rng.choice([1.0, 1.1]),
        "max_p_value": rng.choice([0.2137, 0.6173]),
        "prune_redundant": True,
        "max_basket_size": rng.randint(4, 7),
    }
    options = {name: value for name, value in choices.items() if rng.random() < 0.25}
    if options.get("target") == "maximal":
        options.pop("top_k", None)
    if options.get("max_length", 9) < options.get("min_length", 1):
        del options["max_length"]
    if rng.random() < 0.8:
        options["min_count"] = rng.randint(1, 4)
    options |= {
        "min_confidence": rng.choice([0, 0.5, 0.8]),
        "num_partitions": rng.choice([None, 1, 3, 7]),
    }
    return rows, options

"""Random cases under all the options together, and results in the brute force's form."""

import csv
import gzip
import random
from itertools import chain

import pytest

from tests.sequences import brute_force


def random_case(seed):
    """{segment: sequences}, and the options."""
    draw = random.Random(seed)
    items, widest = "abcdef"[: draw.randint(2, 6)], draw.choice([1, 1, 2, 3])

    def sequence():
        times = sorted(draw.sample(range(12), draw.randint(0, {1: 8, 2: 5, 3: 4}[widest])))
        return [(time, set(draw.choices(items, k=draw.randint(1, widest)))) for time in times]

    def some_sequences():
        sequences = [sequence() for _ in range(draw.choice([1, 3, 6, 12, 24]))]
        return sequences + draw.choices(sequences, k=draw.randint(0, 3))

    choices = {
        "top_k": [1, 3, 10, 40],
        "min_length": [2, 3],
        "max_length": [3, 4, 5],
        "exclude_items": [["a"]],
        "include_items": [["b"], ["a", "c"]],
        "consequent_items": [["a", "b"]],
        "min_confidence": [0, 0.5],
    }
    options = {"min_count": draw.randint(1, 4)}
    if draw.random() < 0.25:
        options["target"] = "closed"
    else:
        choices |= {"min_gap": [0, 2], "max_gap": [2, 3, 5], "window": [4, 7]}
        choices |= {"max_step_size": [1, 2]}
    options |= {name: draw.choice(some) for name, some in choices.items() if draw.random() < 0.3}
    return {name: some_sequences() for name in "xyz"[: draw.choice([1, 1, 3])]}, options


def as_tuples(steps):
    return tuple(map(tuple, steps))


def patterns_of(rows):
    found = {as_tuples(row["sequence"]): row["freq"] for row in rows}
    assert len(found) == len(rows)
    return found


def rules_of(rows):
    columns = ("freq", "confidence", "lift", "median_gap", "reverse_freq")
    found = {
        as_tuples([*row["antecedent"], row["consequent"]]): tuple(row[name] for name in columns)
        for row in rows
    }
    assert len(found) == len(rows)
    return found


def as_rows(segments):
    """A row for each sequence, with its times beside it."""
    return [
        {"shop": name, "sequence": [sorted(s) for _, s in steps], "times": [t for t, _ in steps]}
        for name, sequences in segments.items()
        for steps in sequences
    ]


def check(segments, options, patterns, rules):
    """That these rows of a result, whose segment is the shop, are the brute force's."""
    for name, sequences in segments.items():
        right_patterns, right_rules = brute_force.mine(sequences, **options)
        assert patterns_of([row for row in patterns if row["shop"] == name]) == right_patterns
        found = rules_of([row for row in rules if row["shop"] == name])
        assert found.keys() == right_rules.keys()
        assert [*chain(*map(found.get, right_rules))] == pytest.approx(
            [*chain(*right_rules.values())]
        )


def known_answers(datasets):
    """Each file of expected.csv and its count, with the patterns, their sum and the longest."""
    with (datasets / "sequences" / "expected.csv").open() as lines:
        rows = list(csv.reader(lines))[1:]
    return [
        (datasets / "sequences" / file, int(n), tuple(map(int, rest))) for file, n, *rest in rows
    ]


def spmf_lists(file):
    with gzip.open(file, "rt") as lines:
        steps = (line.split("-1")[:-1] for line in lines)
        return [[list(map(int, step.split())) for step in some] for some in steps]

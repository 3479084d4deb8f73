"""Sequential patterns and rules straight from their definitions, by listing every occurrence.

A sequence here is a list of (time, set of items), and a pattern a tuple of sorted tuples.
"""

from collections import defaultdict
from itertools import combinations
from math import inf
from statistics import median


def subsets(step):
    return [c for size in range(1, len(step) + 1) for c in combinations(sorted(step), size)]


def occurrences(sequence, min_gap=0, max_gap=inf, window=inf):
    """Each pattern of one sequence, with the times of all its occurrences."""
    found = defaultdict(list)

    def grow(pattern, times):
        for time, step in sequence:
            gap = time - times[-1] if times else None
            if not times or (gap > 0 and min_gap <= gap <= max_gap and time - times[0] <= window):
                for subset in subsets(step):
                    found[(*pattern, subset)].append((*times, time))
                    grow((*pattern, subset), (*times, time))

    grow((), ())
    return found


def length(pattern):
    return sum(map(len, pattern))


def contains(larger, pattern):
    steps = iter(larger)
    return all(any(set(step) <= set(other) for other in steps) for step in pattern)


def mine(
    sequences,
    min_count=1,
    top_k=None,
    target="frequent",
    min_length=1,
    max_length=inf,
    max_step_size=inf,
    exclude_items=(),
    include_items=(),
    min_confidence=0.1,
    consequent_items=(),
    **spans,
):
    """{pattern: freq}, and {pattern: (freq, confidence, lift, median gap, reverse freq)}."""
    holders = defaultdict(list)
    for sequence in sequences:
        kept = [(time, set(step) - set(exclude_items)) for time, step in sequence]
        for pattern, times in occurrences(kept, **spans).items():
            holders[pattern].append(times)
    freq = {pattern: len(found) for pattern, found in holders.items() if len(found) >= min_count}

    def is_closed(pattern):
        larger = (p for p in freq if length(p) > length(pattern) and freq[p] == freq[pattern])
        return not any(contains(other, pattern) for other in larger)

    patterns = {
        pattern: count
        for pattern, count in freq.items()
        if min_length <= length(pattern) <= max_length
        and max(map(len, pattern)) <= max_step_size
        and (not include_items or any(set(step) & set(include_items) for step in pattern))
        and (target == "frequent" or is_closed(pattern))
    }
    if top_k and len(patterns) > top_k:
        least = sorted(patterns.values())[-top_k]
        patterns = {pattern: count for pattern, count in patterns.items() if count >= least}

    rules = {}
    for pattern, count in patterns.items():
        if len(pattern) < 2 or (confidence := count / freq[pattern[:-1]]) < min_confidence:
            continue
        if consequent_items and not set(pattern[-1]) <= set(consequent_items):
            continue
        chosen = (min(found, key=lambda t: (t[-1], -t[-2])) for found in holders[pattern])
        gap = median(times[-1] - times[-2] for times in chosen)
        lift = confidence / (freq[pattern[-1:]] / len(sequences))
        rules[pattern] = (count, confidence, lift, gap, len(holders.get(pattern[::-1], [])))
    return patterns, rules

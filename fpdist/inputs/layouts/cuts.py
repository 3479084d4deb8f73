"""One pass over a table of attributes, to choose cuts and to find columns such as ids.

The summaries are small, and add up to the same whatever the blocks, so both engines agree.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context, Decimal
from functools import partial, reduce
from operator import add

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fpdist.arrays.values import hash_values
from fpdist.engine.dataset import Dataset
from fpdist.errors import UsageError
from fpdist.inputs import cells
from fpdist.inputs.bins import Cuts
from fpdist.inputs.cells import Numbers, Values
from fpdist.inputs.column_names import is_id_name
from fpdist.inputs.conversion import MARKED_NUMBER, Converter
from fpdist.inputs.layouts.attributes import as_texts

Weigh = Callable[[pa.Table], pa.Array]

RANGES = 5
MOST_UNCUT = 20
"""A column of numbers with more distinct values is cut into RANGES."""
_BARS = 4096
_DRAWN = 1024
_LEAST_ROWS = 1000  # in fewer, even ids cost nothing
_COMMON = 0.001
_SIGN = np.uint64(1 << 63)


@dataclass(frozen=True)
class Histogram:
    """A bar for each number or, if they are too many, for those that differ only in `bits`."""

    least: Numbers
    most: Numbers
    counts: Numbers
    bits: int = 0

    @classmethod
    def of(cls, least: Numbers, most: Numbers, counts: Numbers, bits: int = 0) -> "Histogram":
        order = np.argsort(least)
        least, most, counts = least[order] + 0.0, most[order] + 0.0, counts[order]  # no -0.0
        if not len(order):
            return cls(least, most, counts, bits)
        patterns = least.view(np.uint64)
        rising = np.where(patterns & _SIGN, ~patterns, patterns | _SIGN)
        # Neighbours part at the highest bit in which they differ.
        differences = rising[1:] ^ rising[:-1]
        if len(differences) >= _BARS:
            bits = max(bits, int(np.partition(differences, -_BARS)[-_BARS]).bit_length())
        starts = np.append(0, np.flatnonzero(differences >> np.uint64(bits)) + 1)
        sums = np.add.reduceat(counts, starts)
        return cls(least[starts], np.maximum.reduceat(most, starts), sums, bits)

    def __add__(self, other: "Histogram") -> "Histogram":
        pairs = (self.least, other.least), (self.most, other.most), (self.counts, other.counts)
        least, most, counts = map(np.concatenate, pairs)
        return self.of(least, most, counts, max(self.bits, other.bits))

    def cuts(self, ranges: int) -> Cuts:
        """Each cut divides what is left equally, so that a very common value spoils no others."""
        before, cuts, first = np.append(0, self.counts.cumsum()), [], 0
        for left in range(ranges, 1, -1):
            if first + 1 >= len(self.counts):
                break
            wanted = before[first] + (before[-1] - before[first]) / left
            first += 1 + int(np.abs(before[first + 1 : -1] - wanted).argmin())
            cuts.append(_shortest(self.most[first - 1], self.least[first]))
        return tuple(cuts)


@dataclass(frozen=True)
class Profile:
    """What is known of one column."""

    numbers: Histogram
    cells: Counter[str]
    """How many are filled, numbers, fractions, codes such as 007 or A1, or marked as in 1,5."""
    example: str | None
    """A marked one."""
    drawn: dict[int, int]
    """How often the values with the least hashes occur: a fair sample of the distinct ones."""
    common: Counter[int]
    """The same for the values that are common in some block."""

    def __add__(self, other: "Profile") -> "Profile":
        drawn = sorted((Counter(self.drawn) + Counter(other.drawn)).items())[:_DRAWN]
        return Profile(
            self.numbers + other.numbers,
            self.cells + other.cells,
            min(filter(None, [self.example, other.example]), default=None),
            dict(drawn),
            Counter(dict((self.common + other.common).most_common(_DRAWN))),
        )

    @property
    def is_numbers(self) -> bool:
        count = self.cells
        return not count["codes"] and 2 * (count["numbers"] + count["marked"]) > count["filled"]

    def is_unique(self, name: str) -> bool:
        """Whether nearly every value is different, and not because it is a measurement."""
        filled = self.cells["filled"]
        if filled < _LEAST_ROWS or len(self.drawn) < 0.9 * sum(self.drawn.values()):
            return False
        if max(self.common.values(), default=0) >= max(_COMMON * filled, 5):
            return False
        if not self.is_numbers or self.cells["fractions"] or self.cells["marked"]:
            return not self.is_numbers
        is_dense = self.numbers.most[-1] - self.numbers.least[0] < 2 * filled
        return bool(is_dense) or is_id_name(name)


def choose_cuts(
    rows: Dataset[pa.Table],
    columns: Sequence[str],
    bins: Mapping[str, int | Cuts],
    *,
    weight: Weigh | None,
    decimal: str | None,
    keeps_all: bool,
) -> dict[str, Cuts | None]:
    """The columns to mine, each with its cuts. Without `keeps_all`, those like ids are left out."""
    unknown = [name for name in columns if name not in bins or isinstance(bins[name], int)]
    unknown = [name for name in unknown if bins.get(name) != 0]
    task = partial(_profiles, unknown, weight, decimal)
    parts = rows.map_partitions(task).collect() if unknown else []
    profiles = {name: reduce(add, (part[name] for part in parts)) for name in unknown if parts}

    chosen: dict[str, Cuts | None] = {}
    for name in columns:
        wanted, profile = bins.get(name), profiles.get(name)
        if isinstance(wanted, tuple) or profile is None:
            chosen[name] = wanted if isinstance(wanted, tuple) else None
        elif wanted or keeps_all or not profile.is_unique(name):
            chosen[name] = _cuts(name, profile, wanted, decimal)
    return chosen


def _cuts(name: str, profile: Profile, ranges: int | None, decimal: str | None) -> Cuts | None:
    if ranges and not profile.cells["numbers"] + profile.cells["marked"]:
        raise UsageError(f"`bins` names {name!r}, but that column holds no numbers.")
    if not (ranges or (profile.is_numbers and len(profile.drawn) > MOST_UNCUT)):
        return None
    if profile.example is not None:
        advice = f"To keep its values as they are, give {name}=0 in `bins`."
        Converter(f"The column {name!r}", decimal, None, advice).doubles(
            pa.array([profile.example])
        )
    is_cut = ranges or len(profile.numbers.counts) > MOST_UNCUT or profile.numbers.bits
    return profile.numbers.cuts(ranges or RANGES) if is_cut else None


def _profiles(
    columns: Sequence[str], weigh: Weigh | None, decimal: str | None, blocks: Iterable[pa.Table]
) -> Iterator[dict[str, Profile]]:
    found: dict[str, Profile] = {}
    for block in blocks:
        weights = weigh and np.asarray(cells.as_doubles(weigh(block)).fill_null(0)).clip(min=0)
        for name in columns:
            profile = _profile(block[name], weights, decimal)
            found[name] = found[name] + profile if name in found else profile
    return iter([found] if found else [])


def _profile(values: Values, weights: Numbers | None, decimal: str | None) -> Profile:
    coded = cells.encoded(values)
    places, size = np.asarray(coded.indices.fill_null(-1)) + 1, len(coded.dictionary) + 1
    counts, sums = (np.bincount(places, each, size)[1:] for each in (None, weights))
    used = (sums > 0) & ~np.asarray(coded.dictionary.is_null(nan_is_null=True))
    distinct, counts, sums = coded.dictionary.filter(used), counts[used], sums[used]

    count, example = Counter(filled=int(counts.sum())), None
    if cells.is_number(distinct.type):
        numbers = np.asarray(cells.as_doubles(distinct))
        hashes = (numbers + 0.0).view(np.uint64)
    else:
        texts = as_texts(distinct).fill_null("")
        read = Converter("", decimal).doubles(texts, lenient=True, refuses_marks=False)
        numbers, hashes = np.asarray(read.fill_null(np.nan)), hash_values(texts)
        others = texts.filter(np.isnan(numbers))
        marked = np.asarray(pc.match_substring_regex(others, MARKED_NUMBER))
        has_digit = np.asarray(pc.match_substring_regex(others, r"\d"))
        padded = pc.match_substring_regex(texts.filter(~np.isnan(numbers)), r"^0\d")
        count["marked"] = int(counts[np.isnan(numbers)][marked].sum())
        count["codes"] = int((has_digit & ~marked).sum()) + padded.true_count
        example = pc.min(others.filter(marked)).as_py()
    finite = np.isfinite(numbers)
    count["numbers"] = int(counts[finite].sum())
    count["fractions"] = int(np.count_nonzero(numbers[finite] % 1))
    histogram = Histogram.of(numbers[finite], numbers[finite], sums[finite].astype(np.float64))

    hashes = (hashes ^ hashes >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    hashes = (hashes ^ hashes >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9)
    least = np.argpartition(hashes, _DRAWN)[:_DRAWN] if len(hashes) > _DRAWN else slice(None)
    drawn, common = (
        dict(zip(hashes[chosen].tolist(), counts[chosen].tolist(), strict=True))
        for chosen in (least, counts >= max(_COMMON / 2 * len(places), 2))
    )
    return Profile(histogram, count, example, drawn, Counter(common))


def _shortest(above: float, most: float) -> float:
    """The number with the fewest digits that is above one number and at most another."""
    if above < 0 <= most:
        return 0.0
    exact = Decimal(repr(float(most)))
    rounded = (float(Context(digits, ROUND_FLOOR).plus(exact)) for digits in range(1, 18))
    return next(cut for cut in rounded if cut > above)

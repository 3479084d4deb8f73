"""Exact tail probabilities: Fisher's test, and the binomial."""

from math import exp, lgamma, log, log1p

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import kernel, subroutine


@subroutine
def _log_choose(n: float, k: float) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


@subroutine
def _log_chance(k: float, a: float, c: float, n: float) -> float:
    """That `a` and `c` of `n` baskets, at random, share exactly `k`."""
    return _log_choose(c, k) + _log_choose(n - c, a - k) - _log_choose(n, a)


@subroutine
def _falling_tail(k: float, a: float, c: float, n: float) -> float:
    """That they share `k` or more, where `k` is above the mean, so that the terms fall."""
    tail = 0.0
    if k <= min(a, c):
        term = exp(_log_chance(k, a, c, n))
        while term > tail * 1e-17:
            tail += term
            term *= (a - k) * (c - k) / ((k + 1) * (n - a - c + k + 1))
            k += 1
    return tail


@kernel
def upper_tail(both: Array, left: Array, right: Array, total: Array, out: Array) -> None:
    """The chance that `left` and `right` of `total` baskets, at random, share `both` or more."""
    for index in range(len(out)):
        k, a, c, n = both[index], left[index], right[index], total[index]
        if k * n > a * c:
            out[index] = min(1.0, _falling_tail(k, a, c, n))
        else:  # the other tail of not-right
            out[index] = min(1.0, 1 - _falling_tail(a - k + 1, a, n - c, n))


@kernel
def two_sided(both: Array, left: Array, right: Array, total: Array, out: Array) -> None:
    """The chance that they share a number that is no more likely than `both`."""
    for index in range(len(out)):
        k, a = float(both[index]), float(left[index])
        c, n = float(right[index]), float(total[index])
        if k * n == a * c:
            out[index] = 1.0
            continue
        if k * n < a * c:  # look at not-right, so that k is in the upper tail
            k, c = a - k, n - c
        # Bisect for the largest number below the mean that is as unlikely.
        bar = _log_chance(k, a, c, n) + 1e-7
        low, high = max(0.0, a + c - n) - 1, min(a * c // n, k - 1) + 1
        while high - low > 1:
            middle = (low + high) // 2
            if _log_chance(middle, a, c, n) <= bar:
                low = middle
            else:
                high = middle
        out[index] = min(1.0, _falling_tail(k, a, c, n) + _falling_tail(a - low, a, n - c, n))


@kernel
def log_binomial_tail(hits: Array, trials: Array, rates: Array, out: Array) -> None:
    """The logarithm of the chance of so many hits or more. Near the mean it gives 0, a bound."""
    for index in range(len(out)):
        k, n, p = float(hits[index]), float(trials[index]), rates[index]
        out[index] = 0.0
        if k >= n * p + 1:
            first = _log_choose(n, k) + k * log(p) + (n - k) * log1p(-p)
            tail, term = 0.0, 1.0
            while term > tail * 1e-17:
                tail += term
                term *= (n - k) / (k + 1) * p / (1 - p)
                k += 1
            out[index] = first + log(tail)

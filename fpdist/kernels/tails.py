"""Exact tail probabilities: Fisher's test, the binomial and the normal."""

from math import erfc, exp, lgamma, log, log1p, sqrt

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
    """The logarithm of the chance of so many hits or more. Up to the mean it gives 0, a bound.

    That chance is an incomplete beta function, which also takes hits that are not whole.
    """
    for index in range(len(out)):
        k, n, p = hits[index], trials[index], rates[index]
        out[index] = 0.0
        if k > n * p * (1 + 1e-9):  # by more than rounding
            first_term = _log_choose(n, k) + k * log(p) + (n - k + 1) * log1p(-p)
            out[index] = min(0.0, first_term - log(_beta_fraction(k, n - k + 1, p)))


@subroutine
def _beta_fraction(a: float, b: float, x: float) -> float:
    """The continued fraction 1 + d1 / (1 + d2 / ...) of I_x(a, b), by Lentz's method."""
    fraction, above, below, step, change = 1.0, 1.0, 0.0, 0, 0.0
    while abs(change - 1) > 1e-14:
        step += 1
        m = step // 2
        d = m * (b - m) if step % 2 == 0 else -(a + m) * (a + b + m)
        d *= x / ((a + step - 1) * (a + step))
        above, below = 1 + d / above, 1 / (1 + d * below)
        change = above * below
        fraction *= change
    return fraction


@kernel
def normal_tails(z: Array, out: Array) -> None:
    """The chance that a standard normal variable is at least as far from 0."""
    for index in range(len(out)):
        out[index] = erfc(abs(z[index]) / sqrt(2.0))

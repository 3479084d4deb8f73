"""Fisher's exact test."""

from math import exp, lgamma

from fpdist.kernels.itemsets import Array
from fpdist.kernels.jit import kernel, subroutine


@subroutine
def _log_choose(n: float, k: float) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


@kernel
def upper_tail(both: Array, left: Array, right: Array, total: Array, out: Array) -> None:
    """The chance that `left` and `right` of `total` baskets, at random, share `both` or more."""
    for index in range(len(out)):
        k, a, c, n = both[index], left[index], right[index], total[index]
        # Sum away from the mode, where the terms fall: below it, as the other tail of not-right.
        below_mode = k * n <= a * c
        if below_mode:
            k, c = a - k + 1, n - c
        tail = 0.0
        if k <= min(a, c):
            term = exp(_log_choose(c, k) + _log_choose(n - c, a - k) - _log_choose(n, a))
            while term > tail * 1e-17:
                tail += term
                term *= (a - k) * (c - k) / ((k + 1) * (n - a - c + k + 1))
                k += 1
        out[index] = min(1.0, 1 - tail if below_mode else tail)

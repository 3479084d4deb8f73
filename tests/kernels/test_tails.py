import numpy as np
import pytest
from scipy.special import betainc

from fpdist.kernels.tails import log_binomial_tail


def test_the_binomial_tail_takes_hits_that_are_not_whole():
    rng = np.random.default_rng(0)
    trials, rates = np.ceil(10 ** rng.uniform(0, 6, 2000)), 10 ** rng.uniform(-6, 0, 2000)
    mean = trials * rates
    hits = np.minimum(mean + rng.uniform(0.01, 9, 2000) * np.sqrt(mean + 0.01), trials)
    tails = np.empty(len(hits))
    log_binomial_tail(hits, trials, rates, tails)
    wanted = betainc(hits, trials - hits + 1, rates)
    assert np.exp(tails) == pytest.approx(wanted, rel=1e-6, abs=1e-300)


def test_a_rate_that_rounding_has_put_below_1_is_not_beaten():
    tails = np.empty(1)
    log_binomial_tail(np.array([1e6]), np.array([1e6]), np.array([1 - 1e-15]), tails)
    assert tails[0] == 0

"""How often tables of pure noise get rules."""

import numpy as np
from scipy.stats import binom


def assert_keeps_the_level(learn, make, n_tables, level=0.05):
    """`make` takes a generator. A learner at exactly that level passes 19 times in 20, or more."""
    tables = (make(np.random.default_rng(seed)) for seed in range(n_tables))
    assert sum(bool(learn(data).rules) for data in tables) <= binom.ppf(0.95, n_tables, level)

"""Hand-made and random models for the tests of the nomogram and of its mathematics."""

import itertools

import numpy as np
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.rules.model import (
    FirstMatch,
    Interval,
    LogLinear,
    Missing,
    NaiveBayes,
    Rule,
    RuleModel,
    ValueSet,
    Vote,
)

AGE, DOSE = ContinuousVariable("age"), ContinuousVariable("dose")
SMOKER = DiscreteVariable("smoker", ("never", "once", "daily"))
RESOLUTIONS = ("log-linear", "naive-bayes", "vote", "first-match")
#: Every value that the random rules, with cuts at 1, 2 and 3, can tell apart.
GRID = np.array(
    list(itertools.product(*[[*np.arange(0.5, 4, 0.5), np.nan]] * 2, [0, 1, 2, np.nan]))
)


def model_of(rules, resolution="log-linear", classes=("no", "yes"), features=(AGE, DOSE, SMOKER)):
    """Each rule is its conditions, its class and its weight."""
    domain, k = Domain(features, DiscreteVariable("ill", classes)), len(classes)
    rules = [Rule(tuple(c), target, domain, weight, np.ones(k)) for c, target, weight in rules]
    intercepts, counts = -0.5 * np.arange(k), np.arange((len(rules) + 1) * k) % 7
    resolutions = {
        "log-linear": LogLinear(intercepts),
        "naive-bayes": NaiveBayes(intercepts),
        "vote": Vote(np.zeros(k), np.full(k, 1 / k), 0),
        "first-match": FirstMatch(np.zeros(k), counts.reshape(-1, k), 0),
    }
    return RuleModel(domain, rules, resolutions[resolution], np.ones(k))


def clinic(resolution="log-linear", classes=("no", "yes")):
    return model_of(
        [
            ([Interval(AGE, low=50, share=0.4)], 1, 2.0),
            ([Interval(AGE, high=30, share=0.2)], 0, 1.5),
            ([ValueSet(SMOKER, frozenset({2}), share=0.3)], 1, 1.0),
            ([Interval(AGE, low=60, share=0.1), Interval(DOSE, high=5, share=0.6)], 1, 0.5),
        ],
        resolution,
        classes,
    )


def patients(model):
    X = [[55, 9, 2], [25, 9, 0], [np.nan, 9, 0], [40, 1, 1]]
    return Table.from_list(model.domain, [[*row, y] for row, y in zip(X, [1, 1, 0, 0])])


def table_of(model, X):
    return Table.from_numpy(model.domain, np.array(X, dtype=float), np.full(len(X), np.nan))


def random_condition(rng):
    kind, column = rng.random(), (AGE, DOSE)[rng.integers(2)]
    if kind < 0.06:
        return Missing((AGE, SMOKER)[rng.integers(2)])
    if kind < 0.35:
        return ValueSet(SMOKER, frozenset(rng.integers(3, size=2).tolist()), share=rng.random())
    low, high = sorted(rng.integers(1, 4, size=2).astype(float))
    ends = [(low, None), (None, high), (low, high)][rng.choice(3, p=[0.4, 0.4, 0.2])]
    return Interval(column, *ends, *(rng.random(2) < 0.5).tolist(), share=rng.random())


def random_model(seed):
    rng = np.random.default_rng(seed)
    resolution, k = RESOLUTIONS[seed % 4], rng.integers(2, 4)
    weights = [0.0, 0.5, 1.0, 2.5] + [-1.0] * (resolution == "naive-bayes")
    lengths = rng.choice(4, size=rng.integers(2, 8), p=[0.02, 0.38, 0.45, 0.15])
    rules = [
        ([random_condition(rng) for _ in range(n)], int(rng.integers(k)), rng.choice(weights))
        for n in lengths
    ]
    return model_of(rules, resolution, tuple("abc"[:k]))


def random_models():
    # From seeds: hypothesis's own lists are mostly too small for rules to interact.
    return st.integers(0, 10**6).map(random_model)

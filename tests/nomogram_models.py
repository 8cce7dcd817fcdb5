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


_ENDS = st.sampled_from([None, 1.0, 2.0, 3.0])
_NUMERIC = st.sampled_from([AGE, DOSE])
_INTERVALS = st.builds(Interval, _NUMERIC, _ENDS, _ENDS, st.booleans(), st.booleans())
_SETS = st.builds(ValueSet, st.just(SMOKER), st.frozensets(st.integers(0, 2), min_size=1))
_MISSING = st.builds(Missing, st.sampled_from([AGE, SMOKER]))
_CONDITIONS = st.one_of(_INTERVALS, _SETS, _INTERVALS.filter(lambda c: not c.high), _MISSING)


@st.composite
def random_models(draw):
    resolution, k = draw(st.sampled_from(RESOLUTIONS)), draw(st.integers(2, 3))
    weights = st.sampled_from([0.0, 0.5, 1.0, 2.5] + [-1.0] * (resolution == "naive-bayes"))
    rule = st.tuples(st.lists(_CONDITIONS, max_size=3), st.integers(0, k - 1), weights)
    return model_of(draw(st.lists(rule, min_size=1, max_size=7)), resolution, tuple("abc"[:k]))

"""A made-up trial with censored follow-up, in which every patient has a time of their own."""

from functools import cache

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.rules import GivenRulesLearner
from orangecontrib.rules.model.endpoints import with_event

TEXT = """\
IF age rises from 40 to 80 THEN risk is higher
IF risk = high THEN higher
IF arm = drug AND age < 70 THEN RISK IS LOWER"""


@cache
def trial(numeric_event=False):
    """The event comes first among the targets, and its value is the first too."""
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(30, 90, 400), *rng.integers(0, 2, (2, 400))]).astype(float)
    until = rng.exponential(900 * np.exp(-(X - [60, 0, 0]) @ [0.03, 0.8, -0.7]))
    lost = rng.uniform(0, 1500, 400)
    X[rng.random(X.shape) < 0.05] = np.nan
    features = [
        ContinuousVariable("age"),
        DiscreteVariable("risk", ("low", "high")),
        DiscreteVariable("arm", ("placebo", "drug")),
    ]
    status = DiscreteVariable("status", ("dead", "alive"))
    targets = [
        ContinuousVariable("status") if numeric_event else status,
        ContinuousVariable("days"),
    ]
    Y = np.column_stack([until > lost, np.minimum(until, lost)])
    data = Table.from_numpy(Domain(features, targets), X, Y)
    return with_event(data, "0" if numeric_event else "dead")


@cache
def timed_model(numeric_event=False):
    return GivenRulesLearner(TEXT)(trial(numeric_event))


def risk_by(data, time):
    """Kaplan–Meier's, patient by patient."""
    survival, (is_alive, days) = 1.0, data.Y.T
    for day in days[(is_alive == 0) & (days <= time)]:
        survival *= 1 - 1 / np.sum(days >= day)
    return 1 - survival

"""Censored follow-up with two planted rules, and Kaplan–Meier's risk by brute force."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table


def followed(n_rows, seed=0, effect=1.4, longest=400):
    rng = np.random.default_rng(seed)
    X = rng.random((n_rows, 3)).round(2)
    times = rng.exponential(250 / np.exp(effect * (X[:, 0] > 0.5) - 1.0 * (X[:, 1] > 0.7)))
    lost = rng.uniform(0, longest, n_rows)
    targets = [ContinuousVariable("days"), DiscreteVariable("died", ("no", "yes"))]
    Y = np.column_stack([np.minimum(times, lost).round(), times <= lost])
    return Table.from_numpy(Domain([*map(ContinuousVariable, "abc")], targets), X, Y)


def risk_by(data, time):
    times, events = data.Y[~np.isnan(data.Y).any(axis=1)].T
    steps = [events[times == t].sum() / np.sum(times >= t) for t in set(times) if t <= time]
    return 1 - np.prod(1 - np.array(steps))

"""Tables with a time and an event."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

DAYS, DIED = ContinuousVariable("days"), DiscreteVariable("died", ("no", "yes"))
FEATURES = [
    ContinuousVariable("age"),
    ContinuousVariable("dose"),
    DiscreteVariable("stage", ("I", "II", "III")),
]


def patients(n=400, seed=0, effect=1.0, event=DIED):
    """Age and stage III raise the risk, and the dose only shortens the follow-up.

    Times are whole, so many are tied, and some are 0.
    """
    rng = np.random.default_rng(seed)
    age, dose = rng.uniform(30, 80, n).round(1), rng.uniform(0, 10, n).round(2)
    stage = rng.integers(3, size=n)
    due = rng.exponential(100 / np.exp(effect * ((age - 55) / 20 + (stage == 2))))
    lost = rng.exponential(400 / (1 + dose))
    Y = np.column_stack([np.minimum(due, lost).round(), due <= lost])
    return Table.from_numpy(Domain(FEATURES, [DAYS, event]), np.column_stack([age, dose, stage]), Y)


def changed(data, X=None, Y=None, W=None):
    X, Y = data.X if X is None else X, data.Y if Y is None else Y
    return Table.from_numpy(data.domain, X, Y, W=W)


def structured(y):
    """As scikit-survival takes it."""
    return np.rec.fromarrays([y[:, 1] == 1, y[:, 0]], names="event,time")

"""Small tables for the tests of sequential covering and of extracted rules."""

import numpy as np
from hypothesis import strategies as st
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table


def table(y, weights=None, n_classes=None, **columns):
    """Columns of integers are categorical."""
    y = np.asarray(y, dtype=int)
    variables = [
        DiscreteVariable(name, [f"v{code}" for code in range(values.max() + 1)])
        if values.dtype.kind == "i"
        else ContinuousVariable(name)
        for name, values in columns.items()
    ]
    classes = [f"c{code}" for code in range(n_classes or max(y.max() + 1, 2))]
    X = np.column_stack(list(columns.values())).astype(float)
    return Table.from_numpy(Domain(variables, DiscreteVariable("y", classes)), X, y, W=weights)


def blanked(data, share=0.15):
    X = np.where(np.random.default_rng(0).random(data.X.shape) < share, np.nan, data.X)
    return Table.from_numpy(data.domain, X, data.Y)


def mixed(seed, n_rows, n_classes=3):
    """Two numeric columns with ties and two categorical ones, and a noisy class."""
    rng = np.random.default_rng(seed)
    a, b = rng.integers(0, 40, n_rows) / 10, rng.normal(size=n_rows).round(2)
    c, d = rng.integers(0, 5, n_rows), rng.integers(0, 3, n_rows)
    c[0], d[0] = 4, 2
    y = (a > 2) + (c % 2) * (b > 0) + (d == 1) + (rng.random(n_rows) < 0.15)
    return table(y % n_classes, n_classes=n_classes, a=a, b=b, c=c, d=d)


mixed_tables = st.builds(mixed, st.integers(0, 10**6), st.integers(4, 120), st.integers(2, 3))

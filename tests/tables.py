"""Small tables for the tests of the main learner."""

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    Domain,
    StringVariable,
    Table,
    Variable,
)

from orangecontrib.rules.model import Interval


def table(columns, y, weights=None, n_classes=None):
    """`columns` maps names, or variables, to values. A plain name is a numeric column."""
    y = np.asarray(y, dtype=float)
    classes = [f"c{k}" for k in range(n_classes or max(int(np.nanmax(y)) + 1, 2))]
    variables = [key if isinstance(key, Variable) else ContinuousVariable(key) for key in columns]
    X = np.column_stack(list(columns.values())).astype(float)
    return Table.from_numpy(Domain(variables, DiscreteVariable("y", classes)), X, y, W=weights)


def category(name, n_values):
    return DiscreteVariable(name, [f"v{code}" for code in range(n_values)])


def noise(rng, n_rows, n_columns):
    return {f"noise{j}": rng.random(n_rows) for j in range(n_columns)}


def with_meta(data, name, values):
    text = np.array([f"{name} {value}" for value in values], dtype=object)
    return data.add_column(StringVariable(name), text, to_metas=True)


def visits(rng, effect=0.0, n_patients=100):
    """Four similar visits of each patient, who has one class. The patient is a meta."""
    patients = np.repeat(np.arange(n_patients), 4)
    X = rng.normal(size=(6, n_patients))
    y = rng.logistic(size=n_patients) < effect * X[0]
    X = X[:, patients] + 0.1 * rng.normal(size=(6, len(patients)))
    data = table({f"x{j}": x for j, x in enumerate(X)}, y[patients])
    return with_meta(data, "patient", patients)


def used(model):
    return {variable.name for variable in model.used_variables}


def cuts(model, name):
    """The distinct cuts that the model's rules make in a numeric column."""
    conditions = [c for rule in model.rules for c in rule.conditions if c.variable.name == name]
    conditions = [c for c in conditions if isinstance(c, Interval)]
    return sorted({end for c in conditions for end in (c.low, c.high) if end is not None})


def probabilities(model, data):
    return model(data, model.Probs)


def counted_titanic():
    """Titanic as its 24 distinct rows, each with its count for a weight."""
    titanic = Table("titanic")
    rows, counts = np.unique(np.c_[titanic.X, titanic.Y], axis=0, return_counts=True)
    return Table.from_numpy(titanic.domain, rows[:, :-1], rows[:, -1], W=counts.astype(float))

"""Small tables for the tests of the main learner."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable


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


def used(model):
    return {variable.name for variable in model.used_variables}


def cuts(model, name):
    """The distinct cuts that the model's rules make in a numeric column."""
    conditions = [c for rule in model.rules for c in rule.conditions if c.variable.name == name]
    return sorted({end for c in conditions for end in (c.low, c.high) if end is not None})


def probabilities(model, data):
    return model(data, model.Probs)

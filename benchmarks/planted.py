"""Data made by known rules, so that the true probabilities are known.

Each maker of classes returns a table and, for each row, the true probability of its last class.
"""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from scipy.special import expit, softmax

Planted = tuple[Table, np.ndarray]


def planted(n_rows: int, seed: int = 0, n_columns: int = 20) -> Planted:
    """Uniform columns, and four rules on the first eight."""
    rng = np.random.default_rng(seed)
    X = rng.random((n_rows, n_columns))
    x = X.T
    truth = expit(
        -1
        + 2.0 * ((x[0] > 0.6) & (x[1] > 0.4))
        + 1.5 * (x[2] <= 0.25)
        - 2.0 * ((x[3] > 0.5) & (x[4] <= 0.5))
        + 2.5 * ((x[5] > 0.5) & (x[6] > 0.5) & (x[7] > 0.5))
    )
    return _table(X, rng.random(n_rows) < truth), truth


def censored(n_rows: int, seed: int = 0) -> Table:
    """`planted`'s log odds as log hazards. About half of the rows are censored."""
    data, truth = planted(n_rows, seed)
    rng = np.random.default_rng([seed, 1])
    times, lost = rng.exponential(1 / truth - 1), rng.uniform(0, 4, n_rows)
    return followed_until(lost, data, times, np.ones(n_rows))


def followed_until(lost: np.ndarray, data: Table, times: np.ndarray, events: np.ndarray) -> Table:
    """The table's features, with these times and events as far as each row's time in `lost`."""
    targets = [ContinuousVariable("time"), DiscreteVariable("event", ("no", "yes"))]
    Y = np.column_stack([np.minimum(times, lost), events * (times <= lost)])
    return Table.from_numpy(Domain(data.domain.attributes, targets), data.X, Y)


def categorical(n_rows: int, seed: int = 0) -> Planted:
    """Twelve columns of six values, and three rules on the first five."""
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 6, (n_rows, 12))
    x = X.T
    truth = expit(
        -0.5
        + 2.0 * (np.isin(x[0], [1, 4]) & (x[1] != 2))
        + 1.5 * (x[2] == 3)
        - 2.0 * (np.isin(x[3], [0, 2, 5]) & np.isin(x[4], [1, 2, 3]))
    )
    return _table(X, rng.random(n_rows) < truth, n_values=6), truth


def three_classes(n_rows: int, seed: int = 0) -> Planted:
    """Twelve uniform columns, and four rules on the first six, two of which share a column."""
    rng = np.random.default_rng(seed)
    X = rng.random((n_rows, 12))
    x = X.T
    scores = [
        2.0 * ((x[0] > 0.5) & (x[1] <= 0.6)),
        1.5 * (x[2] > 0.7) + 2.0 * ((x[0] <= 0.3) & (x[3] > 0.4)),
        2.5 * ((x[4] > 0.4) & (x[5] > 0.5)),
    ]
    truth = softmax(scores, axis=0)
    y = (rng.random(n_rows) > truth.cumsum(axis=0)[:-1]).sum(axis=0)
    return _table(X, y, classes=("a", "b", "c")), truth[-1]


def rare_class(n_rows: int, seed: int = 0) -> Planted:
    """Twelve uniform columns. A corner of 2% is the class, and 1% of all labels are flipped."""
    rng = np.random.default_rng(seed)
    X = rng.random((n_rows, 12))
    truth = np.where((X[:, 0] > 0.8) & (X[:, 1] <= 0.1), 0.99, 0.01)
    return _table(X, rng.random(n_rows) < truth), truth


def exclusive_or(n_rows: int, seed: int = 0) -> Planted:
    """Twelve columns of two values. The class is the exactly balanced XOR of the first two."""
    X = np.random.default_rng(seed).integers(0, 2, (n_rows, 12))
    X[:, 0], X[:, 1] = np.arange(n_rows) % 2, np.arange(n_rows) // 2 % 2
    y = X[:, 0] != X[:, 1]
    return _table(X, y, n_values=2), y.astype(float)


def noise(n_rows: int, seed: int = 0, n_columns: int = 100) -> Planted:
    """Normal columns, and a class that is the toss of a coin."""
    rng = np.random.default_rng(seed)
    X, truth = rng.normal(size=(n_rows, n_columns)), np.full(n_rows, 0.5)
    return _table(X, rng.random(n_rows) < truth), truth


def staircase(n_rows: int, seed: int = 0, n_classes: int = 30) -> Planted:
    """One uniform column, cut into equal parts, each of which is a class."""
    X = np.random.default_rng(seed).random((n_rows, 1))
    y, classes = np.floor(n_classes * X[:, 0]), tuple(f"c{k}" for k in range(n_classes))
    return _table(X, y, classes=classes), (y == n_classes - 1).astype(float)


#: Each maker's number of rules, and of leading columns that they use.
TRUTHS = {
    planted: (4, 8),
    categorical: (3, 5),
    three_classes: (4, 6),
    rare_class: (1, 2),
    exclusive_or: (2, 2),
}


def _table(
    X: np.ndarray, y: np.ndarray, n_values: int = 0, classes: tuple[str, ...] = ("no", "yes")
) -> Table:
    names, values = [f"x{j}" for j in range(X.shape[1])], "abcdef"[:n_values]
    columns = [DiscreteVariable(n, [*values]) if values else ContinuousVariable(n) for n in names]
    domain = Domain(columns, DiscreteVariable("y", classes))
    return Table.from_numpy(domain, np.asarray(X, dtype=float), y.astype(float))

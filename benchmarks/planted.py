"""Data made by known rules, so that the true probabilities are known."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from scipy.special import expit


def planted(n_rows: int, seed: int = 0, n_columns: int = 20) -> tuple[Table, np.ndarray]:
    """Uniform columns, four rules on the first eight, and each row's true probability of yes."""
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
    domain = Domain(
        [ContinuousVariable(f"x{j}") for j in range(n_columns)],
        DiscreteVariable("y", ("no", "yes")),
    )
    return Table.from_numpy(domain, X, (rng.random(n_rows) < truth).astype(float)), truth

"""What it costs to match a table's columns to a model's, as a share of the time to predict."""

from collections.abc import Callable
from functools import partial
from time import process_time
from timeit import repeat

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.rules import GivenRulesLearner

N_ROWS, N_COLUMNS = 100_000, 20
JOBS = ("clerk", "cook", "nurse", "pilot")


def table(X: np.ndarray, spelled: Callable = str, jobs: tuple[str, ...] = JOBS) -> Table:
    """Numeric columns and then two categorical ones, with variables of its own as a file has."""
    numeric = [ContinuousVariable(spelled(f"x{j}")) for j in range(N_COLUMNS - 2)]
    categorical = [DiscreteVariable(spelled(name), jobs) for name in ("job", "former job")]
    target = DiscreteVariable("y", ("no", "yes"))
    return Table.from_numpy(Domain(numeric + categorical, target), X, X[:, 0] > X[:, 1])


def measure() -> dict[str, float]:
    """The time to predict each form of the same rows, over the time for a bare array."""
    rng = np.random.default_rng(0)
    X = np.hstack([rng.random((N_ROWS, N_COLUMNS - 2)), rng.integers(4, size=(N_ROWS, 2))])
    data = table(X)
    lines = [f"IF x{j % 8} > 0.{j % 9} AND x{(j + 1) % 8} < 0.7 THEN yes" for j in range(10)]
    lines += ["IF job = cook THEN no", "IF former job = pilot THEN yes"]
    model = GivenRulesLearner("\n".join(lines), "naive-bayes")(data)
    recoded = np.hstack([X[:, :-2], 3 - X[:, -2:]])
    frame = pd.DataFrame(X, columns=[variable.name for variable in data.domain.attributes])
    frame = frame.assign(**{c: np.array(JOBS)[frame[c].astype(int)] for c in frame.columns[-2:]})
    forms = {
        "an array": X,
        "the training table": data,
        "a file with the same columns": table(X),
        "a file in capitals, with its categories in another order": table(
            recoded, str.upper, JOBS[::-1]
        ),
        "a DataFrame with text": frame,
    }
    seconds = {
        name: min(repeat(partial(model, rows, model.Probs), timer=process_time, number=3))
        for name, rows in forms.items()
    }
    return {name: time / seconds["an array"] for name, time in seconds.items()}


if __name__ == "__main__":
    for name, ratio in measure().items():
        print(f"{ratio:5.2f}  {name}")

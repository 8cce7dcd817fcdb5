"""How many times as fast as the booster a model predicts 100,000 rows, in each of their forms.

Both have one thread. The booster gets its fastest input, a bare array.
"""

from collections.abc import Callable
from functools import partial
from time import process_time
from timeit import repeat

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from benchmarks.planted import planted
from orangecontrib.rules import CN2EVCUnorderedLearner

N_ROWS = 100_000
JOBS = ("clerk", "cook", "nurse", "pilot")


def table(X: np.ndarray, y: np.ndarray, spelled: Callable = str, jobs: tuple = JOBS) -> Table:
    """Numeric columns and then a categorical one, with variables of its own as a file has."""
    numeric = [ContinuousVariable(spelled(f"x{j}")) for j in range(X.shape[1] - 1)]
    target = DiscreteVariable("y", ("no", "yes"))
    return Table.from_numpy(
        Domain([*numeric, DiscreteVariable(spelled("job"), jobs)], target), X, y
    )


def measure() -> dict[str, float]:
    """The planted rules of `speed`, and one more on a column of text."""
    rng, (numbers, truth) = np.random.default_rng(1), planted(N_ROWS, n_columns=19)
    job = rng.integers(4, size=N_ROWS)
    X, y = np.c_[numbers.X.round(4), job], rng.random(N_ROWS) < expit(logit(truth) + (job == 1))
    data = table(X, y)
    model = CN2EVCUnorderedLearner(n_jobs=1)(data)
    booster = HistGradientBoostingClassifier(random_state=0, categorical_features=[19]).fit(X, y)
    frame = pd.DataFrame(X, columns=[variable.name for variable in data.domain.attributes])
    texts = np.array(JOBS)[job]
    forms = {
        "an array": X,
        "a Table": table(X, y),
        "a Table in capitals, with its categories in another order": table(
            np.c_[X[:, :-1], 3 - job], y, str.upper, JOBS[::-1]
        ),
        "a DataFrame with text": frame.assign(job=texts),
        "a DataFrame of float32 with text": frame.astype(np.float32).assign(job=texts),
    }

    def seconds(task: Callable) -> float:
        return min(repeat(task, timer=process_time, number=1, repeat=9))

    theirs = seconds(partial(booster.predict_proba, X))
    print(f"{len(model.rules)} rules on {len(model.used_variables)} columns")
    return {name: theirs / seconds(partial(model, x, model.Probs)) for name, x in forms.items()}


if __name__ == "__main__":
    with threadpool_limits(1):
        for name, ratio in measure().items():
            print(f"{ratio:5.1f}×  {name}")
    print("The goal is 10× from a Table and from a DataFrame.")

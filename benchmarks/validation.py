"""How often the intervals of `validate` hold the truth, and how long it takes.

    python -m benchmarks.validation coverage [--samples N]
    python -m benchmarks.validation cross-validation [--samples N]
    python -m benchmarks.validation speed [FOLDER…]

The truth is a model's figure on 400,000 new rows. Times are ratios to one fit of scikit-learn's
booster on the same rows, both on one thread.
"""

import argparse
import warnings
from collections import defaultdict
from pathlib import Path
from time import process_time
from timeit import repeat
from typing import NamedTuple

import numpy as np
from Orange.classification import LogisticRegressionLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from benchmarks.planted import censored, planted
from benchmarks.protocol import tables
from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner, validate

N_TRUE, N_TIMED = 400_000, 100_000
PREMISES = "x0 > 0.5", "x0 > -0.5", "x1 <= 0", "x0 > 1.2", "x0 > 0", "x0 > -1.2"


class Setting(NamedTuple):
    """Four normal columns, two of which move a score. Half of each is shared within a group."""

    kind: str
    n_rows: int
    #: The mean size of a group. Sizes run from 1 to twice that.
    group: int = 1
    shift: float = -0.7
    has_weights: bool = False

    @property
    def time(self) -> float | None:
        return 1 if self.kind == "time" else None

    def drawn(self, seed: int, n_rows: int | None = None) -> Table:
        rng, n = np.random.default_rng(seed), n_rows or self.n_rows
        groups = np.repeat(np.arange(n), rng.integers(1, 2 * self.group, n))[:n]
        X = (rng.normal(size=(n, 4)) + rng.normal(size=(n, 4))[groups]) / np.sqrt(2)
        score = self.shift + X[:, 0] - 0.7 * (X[:, 1] > 0) + rng.normal(size=n)[groups]
        targets, Y = self._outcome(score, rng)
        metas = [ContinuousVariable("patient")] * (self.group > 1)
        domain = Domain([ContinuousVariable(f"x{j}") for j in range(4)], targets, metas)
        weights = rng.lognormal(0, 0.5, n) if self.has_weights else None
        return Table.from_numpy(domain, X, Y, groups[:, None][:, : len(metas)], weights)

    def rules(self, count: int) -> str:
        classes = {"two classes": "y = b", "three classes": "y = c"}
        return "\n".join(
            f"IF {p} THEN {classes.get(self.kind, 'higher')}" for p in PREMISES[:count]
        )

    def _outcome(self, score: np.ndarray, rng: np.random.Generator) -> tuple[list, np.ndarray]:
        n = len(score)
        if self.kind == "time":
            times, lost = rng.exponential(np.exp(-score)), rng.uniform(0, 3, n)
            targets = [ContinuousVariable("time"), DiscreteVariable("event", ("no", "yes"))]
            return targets, np.column_stack([np.minimum(times, lost), times <= lost])
        noisy = score + rng.logistic(size=n)
        if self.kind in ("number", "skewed number"):
            skewed = rng.lognormal(0.3 * score, 0.5)
            return [ContinuousVariable("y")], noisy if self.kind == "number" else skewed
        cuts = [0] if self.kind == "two classes" else [-2, 0]
        return [DiscreteVariable("y", tuple("abc"[: len(cuts) + 1]))], np.digitize(noisy, cuts)


SETTINGS = {
    "200 rows": Setting("two classes", 200),
    "2,000 rows": Setting("two classes", 2000),
    "600 rows, 5% events": Setting("two classes", 600, shift=-3.5),
    "500 weighted rows": Setting("two classes", 500, has_weights=True),
    "100 groups of 5": Setting("two classes", 500, group=5),
    "40 groups of 15": Setting("two classes", 600, group=15),
    "three classes, 300 rows": Setting("three classes", 300),
    "a number, 200 rows": Setting("number", 200),
    "a skewed number, 500 rows": Setting("skewed number", 500),
    "a number, 100 groups of 5": Setting("number", 500, group=5),
    "a time, 300 rows": Setting("time", 300),
    "a time, 100 groups of 5": Setting("time", 500, group=5),
}
CROSS_VALIDATED = (
    "200 rows",
    "2,000 rows",
    "100 groups of 5",
    "a number, 200 rows",
    "a time, 300 rows",
)


def coverage(setting: Setting, n_samples: int, n_true: int = N_TRUE) -> dict[str, float]:
    """For each measure of one model, and for each difference from a smaller one."""
    training = setting._replace(group=1).drawn(0, 3000)
    first, second = (GivenRulesLearner(setting.rules(n))(training) for n in (len(PREMISES), 3))

    def figures(data: Table) -> dict:
        found = validate(first, data, time=setting.time, second=second)
        return found.measures | {f"Δ {key}": value for key, value in found.differences.items()}

    truth, hits = figures(setting.drawn(1, n_true)), defaultdict(list)
    for seed in range(n_samples):
        for key, (_, low, high) in figures(setting.drawn(2 + seed)).items():
            hits[key].append(low <= truth[key].estimate <= high)
    return {key: float(np.mean(held)) for key, held in hits.items()}


def cross_validated_coverage(setting: Setting, n_samples: int) -> dict[str, float]:
    """The truth is then the figure of the model that all the rows of the sample give."""
    learner, new, hits = (
        CN2EVCUnorderedLearner(n_jobs=1),
        setting.drawn(1, 30_000),
        defaultdict(list),
    )
    for seed in range(n_samples):
        data = setting.drawn(2 + seed)
        truth = validate(learner(data), new, time=setting.time, groups=None).measures
        for key, (_, low, high) in validate(learner, data, time=setting.time).measures.items():
            if not np.isnan(truth[key].estimate + low):  # the slope of a model without rules
                hits[key].append(low <= truth[key].estimate <= high)
    return {key: float(np.mean(held)) for key, held in hits.items()}


def time_ratios(data: Table) -> dict[str, float]:
    """Of a rule model alone; and with subgroups, a second model, the curve and the text."""
    rng = np.random.default_rng(0)
    order = rng.permutation(len(data))
    training, data = data[order[N_TIMED:]], data[order[:N_TIMED]]
    model = CN2EVCUnorderedLearner(n_jobs=1)(training)
    has_classes = data.domain.has_discrete_class
    other = LogisticRegressionLearner() if has_classes else CN2EVCUnorderedLearner(max_rules=3)
    second = other(training)
    booster = HistGradientBoostingClassifier if has_classes else HistGradientBoostingRegressor
    y = data.Y if data.Y.ndim == 1 else data.Y[:, 0]

    def everything() -> None:
        found = validate(model, data, by=data.domain[0], second=second)
        _ = str(found), found.has_risks and found.decision_table()

    works = (
        lambda: booster(random_state=0).fit(data.X, y),
        lambda: validate(model, data),
        everything,
    )
    fit, alone, whole = (min(repeat(w, timer=process_time, repeat=3, number=1)) for w in works)
    return {"seconds": alone, "alone": alone / fit, "with everything": whole / fit}


def _print(name: str, figures: dict[str, float]) -> None:
    print(
        f"{name}: " + ", ".join(f"{key} {value:.3f}" for key, value in figures.items()), flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("coverage", "cross-validation", "speed"))
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--samples", type=int, default=1000)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.what == "coverage":
        for name, setting in SETTINGS.items():
            _print(name, coverage(setting, arguments.samples))
    elif arguments.what == "cross-validation":
        for name in CROSS_VALIDATED:
            _print(name, cross_validated_coverage(SETTINGS[name], arguments.samples))
    else:
        n_rows = N_TIMED + 10_000
        timed = {"planted": planted(n_rows)[0], "planted times": censored(n_rows)}
        timed["a number"] = Setting("number", n_rows, group=5).drawn(0)
        for folder in arguments.folders:
            timed |= {name: data for name, data in tables(folder).items() if len(data) >= n_rows}
        with threadpool_limits(1):
            for name, data in timed.items():
                _print(name, time_ratios(data))


if __name__ == "__main__":
    main()

"""Whether true rules recur, how often the band holds the truth, what the refits cost, and how often
a rule is marked as moved when nothing has changed.

python -m benchmarks.stability [recurrence] [band] [speed] [alarms] [--seeds K] [--refits B]
"""

import argparse
from collections.abc import Callable
from statistics import median
from time import perf_counter

import numpy as np
from Orange.data import Table
from scipy.special import expit

from benchmarks.planted import Planted, planted
from benchmarks.protocol import means, print_header, print_row
from orangecontrib.rules import CN2EVCUnorderedLearner, GivenRulesLearner, rule_stability
from orangecontrib.rules.analysis.drift import rule_drift
from orangecontrib.rules.analysis.likeness import alike

TRUE_RULES = """
x0 > 0.6 and x1 > 0.4 -> y = yes
x2 <= 0.25 -> y = yes
x3 > 0.5 and x4 <= 0.5 -> y = no
x5 > 0.5 and x6 > 0.5 and x7 > 0.5 -> y = yes
"""


def smooth(n_rows: int, seed: int) -> Planted:
    """Eight uniform columns: two slopes, a bowl and an interaction, which no few rules can give."""
    data, _ = planted(n_rows, seed, n_columns=8)
    x = data.X.T - 0.5
    truth = expit(-1 + 3 * x[0] - 2 * x[1] + 6 * x[2] ** 2 + 6 * x[3] * x[4])
    y = np.random.default_rng([seed, 1]).random(n_rows) < truth
    return Table.from_numpy(data.domain, data.X, y), truth


def recurrence(n_seeds: int, refits: int) -> None:
    """A true rule that the model lacks counts as 0."""
    columns = ["true: mean", "true: least", "others"]
    print_header(columns)
    for n_rows in 2000, 10_000:
        true, others = [], []
        for seed in range(n_seeds):
            data, _ = planted(n_rows, seed)
            found = rule_stability(CN2EVCUnorderedLearner(), data, refits)
            truth = GivenRulesLearner(TRUE_RULES)(data).coverage(data)
            pairs = alike(truth, found.model.coverage(data))
            true += list((pairs * found.recurrence).max(axis=1, initial=0))
            others += list(found.recurrence[~pairs.any(axis=0)])
        figures = [np.mean(true), min(true), *([np.mean(others)] if others else [])]
        print_row(f"planted, {n_rows:,} rows", dict(zip(columns, figures)), columns)


def band(n_seeds: int, refits: int) -> None:
    """The share of new rows whose band holds the true probability, or the model's own."""
    columns = ["holds truth", "holds model", "width"]
    unseen, truth = smooth(2000, n_seeds)
    print_header(columns)
    for n_rows in 500, 2000:
        results = []
        for seed in range(n_seeds):
            found = rule_stability(CN2EVCUnorderedLearner(), smooth(n_rows, seed)[0], refits)
            low, high = (end[:, 1] for end in found.spread(unseen))
            own = found.model(unseen, found.model.Probs)[:, 1]
            held = (np.mean((low <= p) & (p <= high)) for p in (truth, own))
            results.append(dict(zip(columns, (*held, np.mean(high - low)))))
        print_row(f"smooth, {n_rows:,} rows", means(results), columns)


def speed(n_seeds: int, refits: int) -> None:
    """The whole of `rule_stability`, in fits of the whole table on one thread."""
    data, columns = Table("saheart"), ["seconds", "fits"]
    one_fit = _seconds(lambda: CN2EVCUnorderedLearner(n_jobs=1)(data), 9)
    print_header(columns)
    print_row("SAheart, one fit", {"seconds": one_fit, "fits": 1}, columns)
    for n_jobs in 1, 2:
        learner = CN2EVCUnorderedLearner(n_jobs=n_jobs)
        seconds = _seconds(lambda learner=learner: rule_stability(learner, data, refits), 3)
        figures = {"seconds": seconds, "fits": seconds / one_fit}
        print_row(f"{refits} refits, n_jobs={n_jobs}", figures, columns)


def alarms(n_seeds: int, refits: int) -> None:
    """Learned rules on new rows of the same source: the share of tables with any rule marked."""
    columns = ["any marked", "rules"]
    print_header(columns)
    for n_training, n_new in (500, 200), (500, 20_000):
        results = []
        for seed in range(20 * n_seeds):
            model = CN2EVCUnorderedLearner()(smooth(n_training, 2 * seed)[0])
            drift = rule_drift(model, smooth(n_new, 2 * seed + 1)[0])
            marked = drift.accuracy_moved.any() or drift.coverage_moved.any()
            results.append(dict(zip(columns, (marked, len(model.rules)))))
        print_row(f"{n_training} rows, then {n_new:,} new", means(results), columns)


def _seconds(run: Callable[[], object], times: int) -> float:
    """The median, so that a first run which compiles does not count."""
    seconds = []
    for _ in range(times):
        start = perf_counter()
        run()
        seconds.append(perf_counter() - start)
    return median(seconds)


def main() -> None:
    parts = {part.__name__: part for part in (recurrence, band, speed, alarms)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--refits", type=int, default=50)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"No part {', '.join(unknown)}. There are: {', '.join(parts)}.")
    for name in arguments.parts:
        parts[name](arguments.seeds, arguments.refits)


if __name__ == "__main__":
    main()

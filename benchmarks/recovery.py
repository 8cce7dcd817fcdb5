"""Whether the default learner finds planted rules, and nothing else.

python -m benchmarks.recovery [--rows N] [--seeds K]
"""

import argparse
from collections.abc import Callable

import numpy as np

from benchmarks.planted import TRUTHS, Planted, planted
from benchmarks.protocol import means, print_header, print_row
from orangecontrib.rules import CN2EVCUnorderedLearner, RuleModel
from orangecontrib.rules.model import Interval

COLUMNS = ["true rules", "rules", "most rules", "with noise", "RMSE", "worst RMSE", "worst cut"]
PLANTED_CUTS = {f"x{j}": cut for j, cut in enumerate([0.6, 0.4, 0.25, 0.5, 0.5, 0.5, 0.5, 0.5])}


def measure(make: Callable[[int, int], Planted], n_rows: int, n_seeds: int) -> dict[str, float]:
    """Means and worst cases over tables. "With noise" is the share that uses a noise column."""
    n_rules, n_columns = TRUTHS[make]
    unseen, truth = make(20_000, n_seeds)
    models = [CN2EVCUnorderedLearner()(make(n_rows, seed)[0]) for seed in range(n_seeds)]
    results = [
        {
            "rules": len(model.rules),
            "with noise": any(model.domain.index(v) >= n_columns for v in model.used_variables),
            "RMSE": np.sqrt(np.mean((model(unseen, model.Probs)[:, -1] - truth) ** 2)),
        }
        for model in models
    ]
    worst = {
        "most rules": max(result["rules"] for result in results),
        "worst RMSE": max(result["RMSE"] for result in results),
    }
    if make is planted:
        worst["worst cut"] = max(map(_cut_error, models))
    return {"true rules": n_rules, **means(results), **worst}


def _cut_error(model: RuleModel) -> float:
    """The furthest that a true cut lies from the model's nearest in that column."""
    errors = dict.fromkeys(PLANTED_CUTS, 1.0)
    for condition in (c for rule in model.rules for c in rule.conditions):
        name = condition.variable.name
        if name in errors and isinstance(condition, Interval):
            ends = {condition.low, condition.high} - {None}
            errors[name] = min(errors[name], *(abs(end - PLANTED_CUTS[name]) for end in ends))
    return max(errors.values())


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--seeds", type=int, default=20)
    arguments = parser.parse_args()
    print_header(COLUMNS)
    for make in TRUTHS:
        print_row(make.__name__, measure(make, arguments.rows, arguments.seeds), COLUMNS)


if __name__ == "__main__":
    main()

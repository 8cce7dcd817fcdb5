"""The main learner on the time to an event, over a folder of data files.

python -m benchmarks.survival FOLDER                      each file, with default settings
python -m benchmarks.survival FOLDER --set max_rules=30   with other settings
python -m benchmarks.survival FOLDER --shuffled           how often noise gives rules

Five folds, stratified by the event, on one thread. The concordance is the mean of the folds'.
"risk gap" is the mean predicted risk of the test rows, less Kaplan–Meier's of the whole table, at
the median time of its events. The folder's figures are means, but the median of the seconds.
"""

import argparse
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from Orange.data import Domain, Table
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import Learn, settings_of, shuffled
from benchmarks.planted import followed_until
from benchmarks.protocol import as_numbers, folds, means, overall, print_header, print_row, tables
from orangecontrib.rules import CN2EVCUnorderedLearner
from orangecontrib.rules.model.endpoints import endpoints
from orangecontrib.rules.model.follow_up import concordance, kaplan_meier

COLUMNS = ["concordance", "rules", "conditions", "risk gap", "fit seconds"]


def evaluate(learn: Learn, data: Table) -> dict[str, float]:
    ends: Any = endpoints(data.domain)
    y = ends.encode(*map(data.get_column, ends))
    median, risks, by_fold = np.median(y[y[:, 1] == 1, 0]), np.empty(len(data)), []
    for train, test in folds(data):
        start = time.process_time()
        model = learn(data[train])
        by_fold.append(
            {
                "fit seconds": time.process_time() - start,
                "concordance": concordance(y[test], model(data[test])),
                "rules": len(model.rules),
                "conditions": sum(len(rule.conditions) for rule in model.rules),
            }
        )
        risks[test] = model.risk(data[test], median)
    [observed] = kaplan_meier(y, np.ones(len(y)), np.array([median])).risk
    return {**means(by_fold), "risk gap": float(risks.mean() - observed)}


def censored_by_a_column(data_sets: Iterable[Table]) -> Iterator[Table]:
    """Each table with further censoring, which comes sooner the higher a random column is."""
    rng = np.random.default_rng(0)
    for data in data_sets:
        ends: Any = endpoints(data.domain)
        times, events = ends.encode(*map(data.get_column, ends)).T
        X = as_numbers(data.transform(Domain(data.domain.attributes))).X
        ranks = rankdata(rng.choice(X.T)) / len(X)
        lost = rng.exponential(times.mean() * np.exp(2 - 3 * ranks))
        yield followed_until(lost, data, times, events)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_argument("--shuffled", action="store_true")
    arguments = parser.parse_args()
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder.")
    data_sets = tables(arguments.folder, "survival")
    learn = CN2EVCUnorderedLearner(**{"n_jobs": 1} | settings_of(arguments.set))
    with threadpool_limits(1):
        if arguments.shuffled:
            for which, censor in ("", iter), (", censored by a column,", censored_by_a_column):
                found = [bool(learn(data).rules) for data in censor(shuffled(data_sets.values()))]
                print(f"{sum(found)} of {len(found)} shuffled tables{which} got rules.")
            return
        learn(next(iter(data_sets.values())))  # compiles, or loads, the kernels
        print_header(COLUMNS)
        results = []
        for name, data in data_sets.items():
            results.append(evaluate(learn, data))
            print_row(name, results[-1], COLUMNS)
        print_row(f"all {len(results)}", overall(results), COLUMNS)


if __name__ == "__main__":
    main()

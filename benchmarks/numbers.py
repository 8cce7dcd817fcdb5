"""The main learner on numeric targets, over a folder of data files.

python -m benchmarks.numbers FOLDER                      each file, with default settings
python -m benchmarks.numbers FOLDER --set max_rules=30   with other settings
python -m benchmarks.numbers FOLDER --shuffled           how often noise gives rules
python -m benchmarks.numbers FOLDER --peers RESULTS      others instead; needs the `benchmark` extra

Five folds, with their predictions pooled, on one thread. The folder's figures are means over its
tables, but the median of the seconds. "stated error" is the error that the models expect on new
rows, over the cross-validated one. The peers' figures are kept in the folder RESULTS, and only
those that it lacks are measured.
"""

import argparse
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from Orange.data import Table
from sklearn.metrics import r2_score
from threadpoolctl import threadpool_limits

from benchmarks.accuracy import Learn, settings_of, shuffled
from benchmarks.protocol import (
    Fit,
    Fitted,
    folds,
    means,
    measure_and_keep,
    overall,
    print_header,
    print_row,
    tables,
)
from orangecontrib.rules import CN2EVCUnorderedLearner

COLUMNS = ["R²", "rules", "conditions", "stated error", "fit seconds"]


def fit_of(learn: Learn) -> Fit:
    def fit(train: Table, test: Table) -> Fitted:
        start = time.process_time()
        model = learn(train)
        figures = {
            "fit seconds": time.process_time() - start,
            "rules": len(model.rules),
            "conditions": sum(len(rule.conditions) for rule in model.rules),
            "stated error": model.resolution.error,
        }
        return model(test), figures

    return fit


def evaluate(fit: Fit, data: Table) -> dict[str, float]:
    predictions, by_fold = np.empty(len(data)), []
    for train, test in folds(data):
        predictions[test], figures, *_ = fit(data[train], data[test])
        by_fold.append(figures)
    result = {"R²": float(r2_score(data.Y, predictions)), **means(by_fold)}
    if "stated error" in result:
        result["stated error"] /= float(np.sqrt(np.mean((data.Y - predictions) ** 2)))
    return result


def print_ours(learn: Learn, data_sets: dict[str, Table]) -> None:
    learn(next(iter(data_sets.values())))  # compiles, or loads, the kernels
    print_header(COLUMNS)
    results = []
    for name, data in data_sets.items():
        results.append(evaluate(fit_of(learn), data))
        print_row(name, results[-1], COLUMNS)
    print_row(f"all {len(results)}", overall(results), COLUMNS)


def print_peers(data_sets: dict[str, Table], folder: Path) -> None:
    from benchmarks.peer_learners import NUMBERS  # only this part needs the extra

    warnings.simplefilter("ignore")  # the peers' own
    print_header(COLUMNS)
    for name, peer in NUMBERS.items():
        results = measure_and_keep(folder, name, partial(evaluate, peer), data_sets)
        print_row(name, overall([results[table] for table in data_sets]), COLUMNS)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--shuffled", action="store_true")
    instead.add_argument("--peers", type=Path, metavar="RESULTS")
    arguments = parser.parse_args()
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder.")
    data_sets = tables(arguments.folder, "numeric")
    learn = CN2EVCUnorderedLearner(**{"n_jobs": 1} | settings_of(arguments.set))
    with threadpool_limits(1):
        if arguments.peers:
            print_peers(data_sets, arguments.peers)
        elif arguments.shuffled:
            found = [bool(learn(data).rules) for data in shuffled(data_sets.values())]
            print(f"{sum(found)} of {len(found)} shuffled tables got rules.")
        else:
            print_ours(learn, data_sets)


if __name__ == "__main__":
    main()

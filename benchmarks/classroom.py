"""The textbook learners against Orange's own CN2.

python -m benchmarks.classroom                 sequential covering's speed
python -m benchmarks.classroom --data FOLDER   the stock rules under two resolutions
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
from Orange.classification import CN2Learner, CN2UnorderedLearner, Model
from Orange.data import Table

from benchmarks.planted import planted
from benchmarks.protocol import folds
from orangecontrib.rules import ExtractedRulesLearner, SequentialCoveringLearner
from orangecontrib.rules.learners.sequential.learner import DIRECTIONS
from orangecontrib.rules.model.outcomes import Classes

LEAST_SPEEDUP = 50


def measure(n_rows: int = 1000) -> dict[str, float]:
    """Processor seconds on one thread, speed-ups over the stock CN2, rules and unseen accuracy."""
    data, unseen = planted(n_rows)[0], planted(10_000, seed=1)[0]
    learners = {"stock": CN2Learner()}
    learners |= {way: SequentialCoveringLearner(way, n_jobs=1) for way in DIRECTIONS}
    for way in DIRECTIONS:
        learners[way](planted(200)[0])  # compiles, or loads, the kernels
    figures = {}
    for name, learner in learners.items():
        start = time.process_time()
        model = learner(data)
        figures[f"{name}_seconds"] = seconds = time.process_time() - start
        figures[f"{name}_speedup"] = figures["stock_seconds"] / seconds
        figures[f"{name}_rules"] = len(model.rule_list[:-1] if name == "stock" else model.rules)
        figures[f"{name}_accuracy"] = float(np.mean(model(unseen) == unseen.Y))
    return figures


def speed(n_rows: int) -> bool:
    """Whether the default learner is fast enough."""
    figures = measure(n_rows)
    columns = {"seconds": 3, "speedup": 0, "rules": 0, "accuracy": 3}
    print(f"{n_rows:,} planted rows".ljust(22), *(f"{column:>9}" for column in columns))
    for name in "stock", *DIRECTIONS:
        cells = (f"{figures[f'{name}_{of}']:9.{decimals}f}" for of, decimals in columns.items())
        print(name.ljust(22), *cells)
    return figures[f"{DIRECTIONS[0]}_speedup"] >= LEAST_SPEEDUP


class KeptCN2(CN2UnorderedLearner):
    """Keeps its models, so that one slow fit serves both resolutions."""

    def __init__(self) -> None:
        super().__init__()
        self.models: list[Model] = []

    def __call__(self, data: Table) -> Model:
        self.models.append(super().__call__(data))
        return self.models[-1]


def losses(data: Table) -> np.ndarray:
    """Cross-validated log loss of the unordered CN2, and of its rules in the log-linear sum."""
    data = data[~np.isnan(data.Y)]
    y = data.Y.astype(np.intp)
    by_row = np.empty((2, len(y)))
    for train, test in folds(data):
        stock = KeptCN2()
        summed = ExtractedRulesLearner(stock)(data[train])
        for index, model in enumerate([*stock.models, summed]):
            by_row[index, test] = Classes.losses(y[test], model(data[test], Model.Probs))
    return by_row.mean(axis=1)


def resolutions(folder: Path, most_cells: int) -> bool:
    """Whether the log-linear sum has the lower mean log loss."""
    print(f"{'log loss':22}{'own vote':>10}{'log-linear':>12}")
    results = []
    for path in sorted(folder.glob("*.tab")):
        data = Table(str(path))
        if data.X.size <= most_cells:
            results.append(losses(data))
            print(f"{path.stem:22}{results[-1][0]:10.3f}{results[-1][1]:12.3f}", flush=True)
    if not results:
        raise SystemExit(f"{folder} has no .tab file of at most {most_cells:,} cells.")
    vote, summed = np.transpose(results)
    print(f"{'mean':22}{vote.mean():10.3f}{summed.mean():12.3f}")
    print(f"The sum is lower on {np.sum(summed < vote)} of {len(results)} data sets.")
    return summed.mean() < vote.mean()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--rows", type=int, default=1000, help="planted rows for the speed")
    parser.add_argument("--data", type=Path, help="a folder of .tab files")
    parser.add_argument("--most-cells", type=int, default=7000, help="skip larger files")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # about rare classes, and from the stock CN2
    if arguments.data is None:
        if not speed(arguments.rows):
            raise SystemExit(f"Sequential covering is not {LEAST_SPEEDUP} times as fast.")
    elif not resolutions(arguments.data, arguments.most_cells):
        raise SystemExit("The log-linear sum does not have the lower mean log loss.")


if __name__ == "__main__":
    main()

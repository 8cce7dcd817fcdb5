"""The textbook learners against Orange's own CN2.

python -m benchmarks.classroom                 sequential covering's speed
python -m benchmarks.classroom --data FOLDER   the stock rules under two resolutions
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
from Orange.classification import CN2Learner, CN2UnorderedLearner, Learner, Model
from Orange.data import Table
from sklearn.model_selection import StratifiedKFold

from benchmarks.planted import planted
from orangecontrib.rules import ExtractedRulesLearner, SequentialCoveringLearner
from orangecontrib.rules.learners.sequential import DIRECTIONS
from orangecontrib.rules.learners.size_curve import row_losses

LEAST_SPEEDUP = 50


def speed(n_rows: int) -> bool:
    """Whether the default learner is fast enough. Times are processor seconds, on one thread."""
    data, unseen = planted(n_rows)[0], planted(10_000, seed=1)[0]

    def timed(name: str, learner: Learner, stock: float | None = None) -> float:
        start = time.process_time()
        model = learner(data)
        seconds = time.process_time() - start
        n_rules = len(model.rule_list) - 1 if stock is None else len(model.rules)
        accuracy = np.mean(model(unseen) == unseen.Y)
        ratio = 1 if stock is None else stock / seconds
        print(f"{name:22}{seconds:9.3f}{ratio:9.0f}{n_rules:7}{accuracy:10.3f}", flush=True)
        return seconds

    SequentialCoveringLearner()(planted(200)[0])  # compiles, or loads, the kernels
    print(
        f"{f'{n_rows:,} planted rows':22}{'seconds':>9}{'speed-up':>9}{'rules':>7}{'accuracy':>10}"
    )
    stock = timed("stock CN2Learner", CN2Learner())
    ours = [timed(way, SequentialCoveringLearner(way, n_jobs=1), stock) for way in DIRECTIONS]
    return stock / ours[0] >= LEAST_SPEEDUP


def losses(data: Table) -> np.ndarray:
    """Cross-validated log loss of the unordered CN2, and of its rules in the log-linear sum."""
    data = data[~np.isnan(data.Y)]
    y = data.Y.astype(np.intp)
    learners = CN2UnorderedLearner(), ExtractedRulesLearner(CN2UnorderedLearner())
    by_row = np.empty((len(learners), len(y)))
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(y, y):
        for index, learner in enumerate(learners):
            probabilities = learner(data[train])(data[test], Model.Probs)
            by_row[index, test] = row_losses(y[test], probabilities)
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
    parser.add_argument("--most-cells", type=int, default=4000, help="skip larger files")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # about rare classes, and from the stock CN2
    if arguments.data is None:
        if not speed(arguments.rows):
            raise SystemExit(f"Sequential covering is not {LEAST_SPEEDUP} times as fast.")
    elif not resolutions(arguments.data, arguments.most_cells):
        raise SystemExit("The log-linear sum does not have the lower mean log loss.")


if __name__ == "__main__":
    main()

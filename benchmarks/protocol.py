"""Five folds on each table, stratified by its class or event, with their predictions pooled."""

import json
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from Orange.data import Table
from Orange.data.io import FileFormat
from Orange.preprocess import Continuize, Impute, PreprocessorList, RemoveNaNColumns
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.model_selection import KFold, StratifiedKFold

from orangecontrib.rules.analysis.likeness import alike
from orangecontrib.rules.model.endpoints import endpoints, with_event
from orangecontrib.rules.model.outcomes import Classes

#: By name, a number, or one for each rule.
Figures = Mapping[str, float | Sequence[float]]
#: Of any table, rows × rules: whether a model's rule covers the row.
Coverage = Callable[[Table], np.ndarray]
#: The test rows' probabilities, figures about the model and, for its stability, its coverage.
Fitted = tuple[np.ndarray, Figures] | tuple[np.ndarray, Figures, Coverage]
#: From a training and a test table.
Fit = Callable[[Table, Table], Fitted]
#: Figures by table, or by learner.
Results = dict[str, dict[str, float]]

MEDIANS = ("slope", "fit seconds")
#: Above so many rows, one fold tells enough.
LARGE = 10_000
#: Where the probabilities part the classes, a steeper slope is always better.
STEEPEST = 100


def tables(folder: Path, kind: str = "categorical") -> dict[str, Table]:
    """Each file that Orange reads with a target of that kind, less the rows that lack it."""
    found = {}
    for path in sorted(folder.iterdir()):
        if (
            "".join(path.suffixes[-2:]).lower().endswith(tuple(FileFormat.readers))
            and path.name != "peers.csv"
        ):
            data = Table(str(path))
            if _kind(data) == kind:
                known = ~np.isnan(data.Y).reshape(len(data), -1).any(axis=1)
                found[path.stem.removesuffix(".tab")] = with_event(data[known])
            else:
                print(f"Skipped {path.name}: it has no {kind} target.")
    if not found:
        raise SystemExit(f"{folder} has no data file with a {kind} target.")
    return found


def _kind(data: Table) -> str | None:
    if data.domain.class_var:
        return "categorical" if data.domain.has_discrete_class else "numeric"
    return "survival" if endpoints(data.domain) else None


def panels(folders: Sequence[Path]) -> dict[str, dict[str, Table]]:
    """Each folder's tables, under the folder's own name."""
    names = [folder.absolute().name for folder in folders]
    for folder, name in zip(folders, names):
        if not folder.is_dir():
            raise SystemExit(f"{folder} is not a folder.")
        if names.count(name) > 1:
            raise SystemExit(f"Two of the folders are named {name}.")
    return dict(zip(names, map(tables, folders)))


def folds(data: Table) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    ends = endpoints(data.domain)
    splitter = StratifiedKFold if ends or data.domain.has_discrete_class else KFold
    y = data.get_column(ends.event) if ends else data.Y
    with warnings.catch_warnings(action="ignore"):  # about rare classes
        return iter(list(splitter(5, shuffle=True, random_state=0).split(y, y)))


def as_numbers(data: Table) -> Table:
    """Imputed and one-hot, for learners from outside Orange."""
    return PreprocessorList([RemoveNaNColumns(), Impute(), Continuize()])(data)


def evaluate(fit: Fit, data: Table) -> dict[str, float]:
    """The pooled probabilities' figures, and the means over the folds of the fit's own.

    "base rates" is the log loss of the training rows' shares of the classes.
    """
    y, n_classes = data.Y.astype(np.intp), len(data.domain.class_var.values)
    probabilities, base_rates = np.empty((2, len(y), n_classes))
    by_fold, coverages = [], []
    splits = list(folds(data))[: 1 if len(data) > LARGE else None]
    for train, test in splits:
        start = time.perf_counter()
        probabilities[test], figures, *coverage = fit(data[train], data[test])
        by_fold.append({**figures, "seconds": time.perf_counter() - start})
        coverages += [covered(data) for covered in coverage]
        base_rates[test] = np.bincount(y[train], minlength=n_classes) / len(train)
    tested = np.sort(np.concatenate([test for _, test in splits]))
    y, probabilities, base_rates = y[tested], probabilities[tested], base_rates[tested]
    return {
        "log loss": float(Classes.losses(y, probabilities).mean()),
        "base rates": float(Classes.losses(y, base_rates).mean()),
        "AUC": Classes.discrimination(y, probabilities),
        "accuracy": float(np.mean(probabilities.argmax(axis=1) == y)),
        "slope": slope(y, probabilities),
        **means([*by_fold, {"stability": shares_alike(coverages)}]),
    }


def slope(y: np.ndarray, probabilities: np.ndarray) -> float:
    """The factor on the log probabilities that, with free intercepts, gives the lowest log loss.

    1 is calibrated, and less is overconfident. `y` is a class index per row, and `probabilities`
    is rows × classes.
    """
    present = np.unique(y)
    logs, is_true = np.log(probabilities[:, present].clip(1e-6)), y[:, None] == present

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = log_softmax(point[0] * logs + point[1:], axis=1)
        errors = (np.exp(fitted) - is_true) / len(y)
        return -fitted[is_true].mean(), np.append(np.sum(errors * logs), errors.sum(axis=0))

    start = np.append(1.0, np.zeros(len(present)))
    bounds = [(-STEEPEST, STEEPEST)] + [(None, None)] * len(present)
    return float(minimize(loss, start, jac=True, bounds=bounds, tol=1e-12).x[0])


def shares_alike(coverages: Sequence[np.ndarray]) -> list[float]:
    """For each two models, unless both are empty, the share of rules with a like one in the other.

    Each coverage is rows × rules, of one table. The shares' mean is the stability.
    """
    pairs = (alike(first, second) for first, second in combinations(coverages, 2))
    found = (np.append(pair.any(axis=0), pair.any(axis=1)) for pair in pairs)
    return [float(has_like.mean()) for has_like in found if len(has_like)]


def means(results: Sequence[Figures]) -> dict[str, float]:
    """Lists are pooled. A figure that a result lacks, such as an empty model's gap, is left out."""
    names = dict.fromkeys(name for result in results for name in result)
    pooled = {name: np.hstack([r[name] for r in results if name in r]) for name in names}
    return {name: float(values.mean()) for name, values in pooled.items() if len(values)}


def overall(results: Sequence[dict[str, float]]) -> dict[str, float]:
    """The means over the tables, but for the `MEDIANS`.

    "top gap" is the highest table's, and "worse" counts the tables that lose to their base rates.
    """
    figures = means(results)
    for name in figures.keys() & MEDIANS:
        figures[name] = float(np.median([r[name] for r in results if name in r]))
    if "gap" in figures:
        figures["top gap"] = max(r["gap"] for r in results if "gap" in r)
    # A model without rules gives the base rates, as far as its solver goes.
    if "log loss" in figures:
        figures["worse"] = sum(r["log loss"] > r["base rates"] + 1e-6 for r in results)
    return figures


def kept(folder: Path, learner: str) -> Results:
    path = folder / f"{learner}.json"
    return json.loads(path.read_text()) if path.exists() else {}


def measure_and_keep(
    folder: Path,
    learner: str,
    figures_of: Callable[[Table], dict[str, float]],
    data_sets: dict[str, Table],
    again: bool = False,
) -> Results:
    """Keeps the figures after each table, so that a run that was stopped can go on."""
    results = {} if again else kept(folder, learner)
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in data_sets.items():
        if name not in results:
            print(f"{learner} on {name}", file=sys.stderr)
            results[name] = figures_of(data)
            (folder / f"{learner}.json").write_text(json.dumps(results, indent=1))
    return results


def print_row(name: str, figures: dict[str, float], columns: list[str]) -> None:
    def cell(column: str) -> str:
        figure = figures.get(column, "")
        return f"{figure:z.3f}" if isinstance(figure, float) else str(figure)

    cells = (cell(column).rjust(max(len(column), 7) + 2) for column in columns)
    print(f"{name:36}", *cells, sep="", flush=True)


def print_header(columns: list[str], title: str = "") -> None:
    print_row(title, dict(zip(columns, columns)), columns)

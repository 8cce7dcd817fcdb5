"""Five stratified folds on each table, with their probabilities pooled."""

import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from Orange.data import Table
from Orange.data.io import FileFormat
from sklearn.model_selection import StratifiedKFold

from orangecontrib.rules.analysis.measures import mean_auc, row_losses

#: From a training and a test table: the test rows' probabilities, and figures about the model.
Fit = Callable[[Table, Table], tuple[np.ndarray, dict[str, float]]]


def tables(folder: Path) -> dict[str, Table]:
    """Each file that Orange reads with a categorical target, less its rows of unknown class."""
    found = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in FileFormat.readers:
            data = Table(str(path))
            if data.domain.has_discrete_class:
                found[path.stem] = data[~np.isnan(data.Y)]
            else:
                print(f"Skipped {path.name}: it has no categorical target.")
    if not found:
        raise SystemExit(f"{folder} has no data file with a categorical target.")
    return found


def folds(data: Table) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    with warnings.catch_warnings(action="ignore"):  # about rare classes
        return iter(list(StratifiedKFold(5, shuffle=True, random_state=0).split(data.Y, data.Y)))


def evaluate(fit: Fit, data: Table) -> dict[str, float]:
    """Log loss, AUC and accuracy, and the means over the folds of the fit's own figures."""
    y = data.Y.astype(np.intp)
    probabilities, by_fold = np.empty((len(y), len(data.domain.class_var.values))), []
    for train, test in folds(data):
        start = time.perf_counter()
        probabilities[test], figures = fit(data[train], data[test])
        by_fold.append(figures | {"seconds": time.perf_counter() - start})
    return {
        "log loss": float(row_losses(y, probabilities).mean()),
        "AUC": mean_auc(y, probabilities),
        "accuracy": float(np.mean(probabilities.argmax(axis=1) == y)),
        **means(by_fold),
    }


def means(results: list[dict[str, float]]) -> dict[str, float]:
    """A figure that a result lacks, such as an empty model's rule length, is left out."""
    names = dict.fromkeys(name for result in results for name in result)
    return {name: float(np.mean([r[name] for r in results if name in r])) for name in names}


def overall(results: list[dict[str, float]]) -> dict[str, float]:
    """The means over the tables, but the median of their numbers of rules."""
    figures = means(results)
    if "rules" in figures:
        figures["rules"] = float(np.median([result["rules"] for result in results]))
    return figures


def print_row(name: str, figures: dict[str, float], columns: list[str]) -> None:
    cells = (f"{figures[c]:z12.3f}" if c in figures else " " * 12 for c in columns)
    print(f"{name:36}", *cells, sep="", flush=True)


def print_header(columns: list[str]) -> None:
    print(" " * 36, *(f"{column:>12}" for column in columns), sep="")

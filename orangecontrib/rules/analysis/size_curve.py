"""Cross-validated log loss and AUC against the number of rules, from one fit per fold."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table
from sklearn.model_selection import StratifiedKFold

from ..learners import checks
from ..learners.base import with_message
from ..learners.evc import CN2EVCUnorderedLearner
from ..model.rule_model import row_weights
from .measures import mean_auc, row_losses


@dataclass(frozen=True)
class SizeCurve:
    """Entry i describes the models of at most `sizes[i]` rules. Sizes run from 0 up."""

    sizes: np.ndarray
    log_loss: np.ndarray
    #: The standard error of each log loss, as a mean over the rows.
    log_loss_error: np.ndarray
    auc: np.ndarray

    @property
    def best_size(self) -> int:
        """The size with the lowest log loss."""
        return int(self.sizes[self.log_loss.argmin()])

    @property
    def tolerated_loss(self) -> float:
        """The lowest log loss plus its standard error."""
        best = self.log_loss.argmin()
        return float(self.log_loss[best] + self.log_loss_error[best])

    @property
    def suggested_size(self) -> int:
        """The smallest size within `tolerated_loss`: the one-standard-error rule of pruning.

        The error of the paired difference would not do: it vanishes near the best size.
        """
        return int(self.sizes[(self.log_loss <= self.tolerated_loss).argmax()])

    def to_table(self) -> Table:
        columns = {
            "rules": self.sizes,
            "log loss": self.log_loss,
            "standard error": self.log_loss_error,
            "AUC": self.auc,
        }
        domain = Domain([ContinuousVariable(name) for name in columns])
        table = Table.from_numpy(domain, np.column_stack(list(columns.values())))
        table.name = "size curve"
        return table


def size_curve(
    learner: CN2EVCUnorderedLearner,
    data: Table,
    folds: int = 5,
    random_state: int = 0,
    progress_callback: Callable | None = None,
) -> SizeCurve:
    """How well the learner does with each number of rules, up to its own `max_rules`."""
    if not isinstance(learner, CN2EVCUnorderedLearner):
        raise TypeError(
            "Only a CN2EVCUnorderedLearner adds its rules one at a time, "
            f"so a {type(learner).__name__} has no size curve."
        )
    checks.check_table(data)
    checks.check_number("folds", folds, 2, whole=True)
    usable = ~np.isnan(data.Y) & (row_weights(data) != 0)
    data = data if usable.all() else data[usable]
    y, weights = data.Y.astype(np.intp), row_weights(data)
    if np.count_nonzero(np.bincount(y)) < 2 or np.bincount(y).max() < folds:
        raise ValueError(
            f"{folds} folds need two classes, one of them with {folds} rows or more. "
            "Use more data or fewer folds."
        )
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # about rare classes
        splits = list(StratifiedKFold(folds, shuffle=True, random_state=random_state).split(y, y))

    report = with_message(progress_callback) or (lambda *_: None)
    by_fold = []
    for done, (train, _) in enumerate(splits):

        def progress(fraction: float, message: str, done: int = done) -> None:
            report(0.9 * (done + fraction) / folds, message)

        by_fold.append(learner.models_by_size(data[train], progress))

    tests = [data[test] for _, test in splits]
    sizes = np.arange(max(map(len, by_fold)))

    def pooled(size: int) -> np.ndarray:
        probabilities = np.empty((len(y), len(data.domain.class_var.values)))
        for models, (_, rows), test in zip(by_fold, splits, tests):
            model = models[min(size, len(models) - 1)]
            probabilities[rows] = model(test, model.Probs)
        return probabilities

    means, errors, aucs = np.empty((3, len(sizes)))
    for size in sizes:
        report(0.9 + 0.1 * size / len(sizes), "Scoring each size…")
        probabilities = pooled(size)
        losses = row_losses(y, probabilities)
        means[size] = np.average(losses, weights=weights)
        errors[size] = np.sqrt(np.sum(weights * (losses - means[size]) ** 2)) / weights.sum()
        aucs[size] = mean_auc(y, probabilities, weights)
    report(1.0, "")
    return SizeCurve(sizes, means, errors, aucs)

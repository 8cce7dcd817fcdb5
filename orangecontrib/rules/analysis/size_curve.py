"""Cross-validated scores against the number of rules, from one fit per fold."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table
from Orange.util import wrap_callback

from ..learners import checks
from ..learners.base import with_message
from ..learners.evc import CN2EVCUnorderedLearner
from ..learners.parameters import Number, check
from ..model import RuleModel
from ..model.follow_up import partial_losses
from ..model.matching import in_memory
from ..model.outcomes import Amounts, Classes, Survival, outcome_of
from .observations import Observations


@dataclass(frozen=True)
class SizeCurve:
    """Entry i describes the models of at most `sizes[i]` rules. Sizes run from 0 up."""

    sizes: np.ndarray
    #: The log loss. For a number, the root mean squared error, in the target's unit. For a time
    #: to an event, Cox's partial log loss within each fold, less that of no rules.
    loss: np.ndarray
    #: The standard error of each loss, as a mean over independent observations.
    loss_error: np.ndarray
    #: The AUC. For a number, R². For a time to an event, the concordance.
    discrimination: np.ndarray
    #: The names of the loss and the discrimination.
    measures: tuple[str, str] = Classes.measures

    @property
    def log_loss(self) -> np.ndarray:
        return self._of_classes("loss")

    @property
    def log_loss_error(self) -> np.ndarray:
        return self._of_classes("loss_error")

    @property
    def auc(self) -> np.ndarray:
        return self._of_classes("discrimination")

    def _of_classes(self, name: str) -> np.ndarray:
        if self.measures != Classes.measures:
            raise AttributeError(f"This curve has {' and '.join(self.measures)}. Read its {name}.")
        return getattr(self, name)

    @property
    def best_size(self) -> int:
        """The size with the lowest loss."""
        return int(self.sizes[self.loss.argmin()])

    @property
    def tolerated_loss(self) -> float:
        """The lowest loss plus its standard error."""
        best = self.loss.argmin()
        return float(self.loss[best] + self.loss_error[best])

    @property
    def suggested_size(self) -> int:
        """The smallest size within `tolerated_loss`: the one-standard-error rule of pruning.

        The error of the paired difference would not do: it vanishes near the best size.
        """
        return int(self.sizes[(self.loss <= self.tolerated_loss).argmax()])

    def to_table(self) -> Table:
        columns = {
            "rules": self.sizes,
            self.measures[0]: self.loss,
            "standard error": self.loss_error,
            self.measures[1]: self.discrimination,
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
    if not isinstance(data, Table):
        raise TypeError(f"A size curve needs an Orange Table, not {type(data).__name__}.")
    checks.check_table(data)
    check("folds", folds, Number(2, whole=True))
    data = in_memory(data)
    rows = Observations.learnable(data, learner.sampling(data), learner.named_event)
    learner = learner.with_parameters(**rows.parameters)
    _check_rows(rows, folds)
    report = with_message(progress_callback)
    held_out = [held for held in rows.folds(folds, random_state) if held.any()]
    by_fold = []
    for done, held in enumerate(held_out):
        progress = wrap_callback(report, 0.9 * done / folds, 0.9 * (done + 1) / folds)
        by_fold.append(learner.models_by_size(rows.part(rows.weights - held), progress))

    # A row whose weight is a count may be held out in several folds.
    tests = [rows.part(held) for held in held_out]
    tested = np.concatenate([np.flatnonzero(held) for held in held_out])
    weights = np.concatenate([held[held > 0] for held in held_out])
    y, variances = rows.y[tested], weights * rows.sizes[tested]
    sizes = np.arange(max(map(len, by_fold)))
    means, errors, discrimination = np.empty((3, len(sizes)))
    for size in sizes:
        report(0.9 + 0.1 * size / len(sizes), "Scoring each size…")
        models = (models[min(size, len(models) - 1)] for models in by_fold)
        by_test = list(map(_predictions, models, tests))
        predictions = np.vstack(by_test)
        losses = np.concatenate(list(map(partial(_losses, rows), held_out, by_test)))
        means[size] = np.average(losses, weights=weights)
        errors[size] = np.sqrt(variances @ (losses - means[size]) ** 2) / weights.sum()
        discrimination[size] = rows.outcome.discrimination(y, predictions, weights)
    report(1.0, "")
    measures = rows.outcome.measures
    if isinstance(rows.outcome, Amounts):  # a root has the target's unit
        means, measures = np.sqrt(means), ("RMSE", measures[1])
        errors = np.divide(errors, 2 * means, out=np.zeros_like(errors), where=means > 0)
    return SizeCurve(sizes, means, errors, discrimination, measures)


def _check_rows(rows: Observations, folds: int) -> None:
    counts, needed = rows.stratum_sizes, f"{folds} rows or more"
    if isinstance(rows.outcome, Classes):
        needed = f"two classes, one of them with {needed}"
        counts = counts * (np.count_nonzero(counts) > 1)
    elif isinstance(rows.outcome, Survival):
        counts, needed = counts[1:], f"{folds} events or more"
    if counts.max(initial=0) < folds:
        raise ValueError(f"{folds} folds need {needed}. Use more data or fewer folds.")
    if why := outcome_of(rows.data.domain, rows.outcome.tally(rows.y, rows.weights)).why_constant():
        raise ValueError(f"There is nothing to learn: {why}")


def _losses(rows: Observations, held: np.ndarray, predictions: np.ndarray) -> np.ndarray:
    """Of the rows that one fold holds out."""
    if isinstance(rows.outcome, Survival):  # a row's loss depends on the weights of the others
        return partial_losses(rows.y[held > 0], predictions[:, 0], held[held > 0])
    return rows.outcome.losses(rows.y[held > 0], predictions)


def _predictions(model: RuleModel, data: Table) -> np.ndarray:
    """Rows × outputs."""
    return model(data, model.Probs) if model.domain.has_discrete_class else model(data)[:, None]

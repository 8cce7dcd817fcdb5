"""The reference itself: its members, mixed by how well they do out of fold."""

import numpy as np
from scipy.optimize import minimize

from ...fit.numbers import NumberProblem
from ...fit.problem import Problem, Reference
from ...fit.samples import AnyProblem, sampled
from ...fit.times import TimeProblem
from .additive import additive_fit, joint_chance
from .boosting import boosted_fit
from .design import Design
from .folds import FOLDS, Folds

#: How firmly the members' weights are held to equal ones. Small tables need that.
_EVENNESS = 10.0
#: Beyond so many rows × columns × outputs, a reference would take gigabytes.
_MOST_CELLS = 100_000_000
#: Beyond so many classes it takes many seconds, since each has a model of its own.
_MOST_OUTPUTS = 100
#: So many rows are enough to measure the noise, or the baseline hazard.
_QUICK_ROWS = 4000
_BASELINE_PASSES = 2


def adjusted(problem: NumberProblem) -> NumberProblem:
    """With the noise as the labels' unit."""
    sample = _quick_sample(problem)
    if (reference := fit_reference(sample, tested=False)) is None:
        return problem
    return problem.adjusted(sample, reference)


def with_baseline(problem: TimeProblem) -> TimeProblem:
    """With the baseline hazard of an additive model. The two are fitted in turn."""
    if problem.total < FOLDS:
        return problem
    sample = fitted = _quick_sample(problem).exposed(1.0)
    design = Design(sample.binned)
    for _ in range(_BASELINE_PASSES):
        folds = Folds(fitted.loss, fitted.y, fitted.binned)
        fitted = fitted.exposed(
            folds.means(additive_fit(design, folds, problem.passes)[0].scores.mean(axis=0))[0]
        )
    return problem.rescaled(sample, fitted)


def _quick_sample(problem: AnyProblem) -> AnyProblem:
    return sampled(problem, _QUICK_ROWS) if len(problem.y) > 2 * _QUICK_ROWS else problem


def fit_reference(problem: Problem, tested: bool) -> Reference | None:
    """If `tested`, there is none unless the columns together are significant."""
    binned, workers, loss = problem.binned, problem.workers, problem.loss
    cells = binned.n_rows * (binned.n_columns + 10) * max(loss.n_outputs - 1, 1)
    if problem.total < FOLDS or cells > _MOST_CELLS or loss.n_outputs > _MOST_OUTPUTS:
        return None
    if problem.reference and not tested:
        return problem.reference
    workers.report(0.55, "Taking the noise out of the target…")
    folds = Folds(loss, problem.y, binned)
    design = Design(binned, [binned.firing(rule.terms) for rule in problem.kept])
    # EVC's test, which came first, uses up about the other half of the level.
    if tested and joint_chance(design, folds.loss, binned) > problem.settings.rule_sig / 2:
        return None
    return problem.reference or _fitted(problem, design, folds)


def _fitted(problem: Problem, design: Design, folds: Folds) -> Reference:
    binned, workers, loss = problem.binned, problem.workers, problem.loss
    additive, relevance = additive_fit(design, folds, problem.passes)
    members = additive, boosted_fit(binned, folds, relevance, workers)
    held = np.array([folds.held_out(member.scores) for member in members])
    even = np.full(len(members), 1 / len(members))

    def objective(mixing: np.ndarray) -> tuple[float, np.ndarray]:
        value, slopes = folds.loss_of(np.einsum("m,mck->ck", mixing, held))
        pull = _EVENNESS * (mixing - even)
        return value + pull @ (mixing - even) / 2, np.einsum("ck,mck->m", slopes, held) + pull

    found = minimize(objective, even, jac=True, bounds=[(0, None)] * len(members), tol=1e-5)
    mixed = sum(weight * member.scores.mean(axis=0) for weight, member in zip(found.x, members))
    means = folds.loss.expanded(folds.means(np.asarray(mixed, dtype=float)))
    out_of_fold = folds.by_row(np.einsum("m,mc->c", found.x, held[:, :, 0]))
    return Reference(loss.with_labels(means), float(found.fun), out_of_fold)

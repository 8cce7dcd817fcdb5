"""From a source's model to a card, on one page.

The card is fitted to the source's probabilities, not to the classes. The source has taken the
luck out of those, so the card's search cannot put it back in.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from Orange.data import Domain
from scipy.special import chdtrc, softmax

from ...model import Condition, LogLinear, Rule, RuleModel
from ...model.matching.columns import Columns
from ...model.text import spell_name
from ..training import Training
from ..weighing import weigh
from .candidates import as_one_line, candidates
from .points import Fit, Rows, best_of
from .risks import count_totals
from .search import CardSearch
from .unknowns import is_about_knowing, with_whole_unknowns
from .wishes import Wishes

#: What a rule, and each of its conditions, must take off the negative log likelihood.
_PRICE = 0.25
_SOURCE_RULES = 100
_SEARCHED_ROWS = 20_000
_SIGNIFICANCE = 0.05


def make_card(
    training: Training,
    source: RuleModel,
    target: int,
    wishes: Wishes,
    max_rules: int,
    max_points: int,
) -> RuleModel:
    """The card for the class `target`. `training` is in the source's domain."""
    name = spell_name(training.domain.class_var.values[target])
    if not training.class_counts[target] or len(training.present) < 2:
        which = "every" if training.class_counts[target] else "no"
        return _empty(training, target, f"No rules: {which} row is in the class {name}.")
    if not source.rules:
        return _empty(training, target, *source.notes or ["No rules: the source found none."])
    if not isinstance(source.resolution, LogLinear):  # the others' probabilities are rough
        source = weigh(training, source.rules, LogLinear.name, keep_unweighted=True)

    kept, notes = _kept(training, target, wishes, max_rules)
    found = candidates(_with_shares(training, wishes, source.rules[:_SOURCE_RULES]), target, wishes)
    if wishes.min_coverage > 1:
        found = [rule for rule in found if training.counted(rule).coverage >= wishes.min_coverage]
    pool = _with_shares(training, wishes, list(dict.fromkeys(kept + found)))

    risks = _risks(training, source, target)
    columns, rows = _searched(training, pool, risks)
    prices = _PRICE * np.array([1 + len(rule.conditions) for rule in pool])
    search = CardSearch(rows, prices, max_points, range(len(kept)), training.workers.check)
    chosen, fit, _ = search.best(max_rules)
    rules = [pool[index] for index in chosen]
    if not rules or not (kept or _tells_apart(training, target, rules, fit, len(pool))):
        why = f"No rules: those of the source tell too little about the class {name}."
        return _empty(training, target, why, *notes, *source.notes)

    rules, points = with_whole_unknowns(rules, fit, columns, rows, max_points)
    notes += [
        f"Kept, though it earns no points beside the others: {rule.premise}."
        for rule, earned in zip(rules, points)
        if not earned
    ]
    return _model(training, target, rules, points, risks, notes)


def _kept(
    training: Training, target: int, wishes: Wishes, max_rules: int
) -> tuple[list[Rule], list[str]]:
    """The kept rules as lines of the card, and notes on those that do not fit."""
    lines: list[Rule] = []
    notes = []
    for rule in _with_shares(training, wishes, wishes.kept):
        line = as_one_line(rule, target, wishes)
        if line is None:
            notes.append(f"Not kept, as no one line for the card's class says the same: {rule}.")
        elif line not in lines and len(lines) == max_rules:
            notes.append(f"Not kept, as the card is full (max_rules): {rule}.")
        elif line not in lines:
            lines.append(line)
    return lines, notes


def _with_shares(training: Training, wishes: Wishes, rules: list[Rule]) -> list[Rule]:
    @cache
    def fitted(condition: Condition) -> Condition:
        training.workers.check()
        condition = wishes.fitted(condition, training)
        return replace(condition, share=0.0) if is_about_knowing(condition) else condition

    return [replace(rule, conditions=tuple(map(fitted, rule.conditions))) for rule in rules]


def _risks(training: Training, source: RuleModel, target: int) -> np.ndarray:
    """The source's probability of the class for each training row."""
    scores = np.tile(source.intercepts[:, None], len(training.y))
    for rule in source.rules:
        training.workers.check()
        scores[rule.target] += rule.weight * rule.firing(training.columns)
    # Never quite certain, so that both classes keep some weight.
    return softmax(scores, axis=0)[target].clip(1e-9, 1 - 1e-9)


def _searched(training: Training, pool: list[Rule], risks: np.ndarray) -> tuple[Columns, Rows]:
    """The rows that the search sees, with their evidence for weights, and the pool's firing.

    A large table gives an even sample in order of risk, half of it for each side of the class.
    """
    weights, picked = _evidence(training), np.arange(len(risks))
    if len(risks) > _SEARCHED_ROWS:
        order = np.argsort(risks, kind="stable")
        base = np.average(risks, weights=weights)
        boost = risks / base + (1 - risks) / (1 - base)
        ends = np.cumsum((weights * boost)[order])
        step = ends[-1] / _SEARCHED_ROWS
        picked = order[np.searchsorted(ends, step * (np.arange(_SEARCHED_ROWS) + 0.5))]
        weights = step / boost
    used = list(dict.fromkeys(c.variable for rule in pool for c in rule.conditions))
    X = np.array([training.columns[variable][picked] for variable in used])
    columns = Columns(Domain(used), X.reshape(-1, len(picked)).T)
    return columns, Rows(_firing(pool, columns), weights[picked], (weights * risks)[picked])


def _evidence(training: Training) -> np.ndarray:
    """The rows' weights, scaled to add up to the evidence that they are."""
    return training.weights * (training.evidence.weights.sum() / training.weights.sum())


def _firing(rules: list[Rule], columns: Columns) -> np.ndarray:
    return np.array([rule.firing(columns) for rule in rules]).reshape(-1, columns.n_rows).T


def _tells_apart(
    training: Training, target: int, rules: list[Rule], fit: Fit, n_candidates: int
) -> bool:
    """Of more than two classes, the source's rules may be about the others alone."""
    if len(training.present) == 2:
        return True
    totals, weights = _firing(rules, training.columns) @ fit.points, _evidence(training)
    rows = Rows(totals[:, None], weights, weights * (training.y == target)).grouped()
    without, using = (best_of(rows, np.array([[points]])) for points in (0, 1))
    chance = chdtrc(len(rules), max(2 * (without.loss - using.loss), 0))
    return using.unit > 0 and chance * n_candidates < _SIGNIFICANCE


def _model(
    training: Training,
    target: int,
    rules: list[Rule],
    points: np.ndarray,
    risks: np.ndarray,
    notes: list[str],
) -> RuleModel:
    """The model, with its unit and intercept fitted to all rows and their whole totals."""
    order = np.argsort(-points, kind="stable")
    rules, points = [rules[index] for index in order], points[order]
    firing, weights = _firing(rules, training.columns), _evidence(training)
    fit = best_of(Rows(firing, weights, weights * risks).grouped(), points[None])

    def finished(rule: Rule, earned: int) -> Rule:
        covered = training.weights * rule.meets(training.columns)
        counts = training.outcome.tally(training.y, covered)
        quality = float(covered @ risks / covered.sum()) if covered.any() else float("nan")
        return replace(rule, weight=earned * fit.unit, distribution=counts, quality=quality)

    # The other classes share what is left, as they share the training rows.
    others = np.where(training.present == target, 0, training.class_counts[training.present])
    odds = np.where(others, others / others.sum(), np.exp(fit.intercept))
    rules = list(map(finished, rules, points.tolist()))
    return _card(training, target, rules, points, np.log(odds), notes)


def _empty(training: Training, target: int, *notes: str) -> RuleModel:
    prior = np.log(training.class_counts[training.present])
    return _card(training, target, [], np.zeros(0, dtype=int), prior, list(notes))


def _card(
    training: Training,
    target: int,
    rules: list[Rule],
    points: np.ndarray,
    intercepts: np.ndarray,
    notes: list[str],
) -> RuleModel:
    resolution = LogLinear(training.intercepts(intercepts))
    model = RuleModel(training.domain, rules, resolution, training.class_counts, notes)
    model.points, model.points_class = points.tolist(), target
    firing = model.firing_on(training.columns)
    model.total_counts = count_totals(model, firing, training.y == target, training.weights)
    return model

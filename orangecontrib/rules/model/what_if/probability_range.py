"""How far a case's probabilities or number could move, were its unknown values known."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..rule_model import RuleModel
from .trial_values import conditions_by_column, trial_values

MAX_PATTERNS = 3000


@dataclass(frozen=True, eq=False)
class ProbabilityRange:
    """Each output's lowest and highest probability, or number. The present one is always within."""

    low: np.ndarray
    high: np.ndarray
    #: The columns whose unknown values leave rules undecided.
    unknown: list[str]
    #: False if there were too many combinations to try, so that the true range may be narrower.
    exact: bool


def probability_range(
    model: RuleModel, values: Mapping[str, float], firing: np.ndarray, undecided: np.ndarray
) -> ProbabilityRange:
    """Tries each way in which the rules can fire together, once the unknown values are filled in.

    So `age ≤ 30` and `age > 50` never both count, as they would in a plain sum of the extremes.
    Scores are linear between a column's cuts, so their extremes lie at the cuts. With three classes
    or more, a probability can peak a little higher between the ends of a graded condition.
    """
    unknown = {
        condition.variable.name
        for index in np.flatnonzero(undecided)
        for condition in model.rules[index].conditions
        if condition.undecided(np.array([values[condition.variable.name]]))[0]
    }
    names = [variable.name for variable in model.used_variables if variable.name in unknown]
    settled = np.ones(len(model.rules))
    for index, rule in enumerate(model.rules):
        for condition in (c for c in rule.conditions if c.variable.name not in unknown):
            settled[index] *= condition.degree(np.array([values[condition.variable.name]]))[0]
    allowed = _allowed_by_value(model, names)
    patterns = _patterns(settled, allowed)
    exact = patterns is not None
    if patterns is None:
        patterns = _extremes(model, settled, allowed)
    _, probabilities = model.decide(np.vstack([firing, patterns]))
    return ProbabilityRange(probabilities.min(axis=0), probabilities.max(axis=0), names, exact)


def _allowed_by_value(model: RuleModel, names: list[str]) -> list[np.ndarray]:
    """For each column, its known values × rules: how far the value lets the rule fire."""
    by_column, tables = conditions_by_column(model.rules), []
    for name in names:
        column = trial_values(by_column[name], np.nan, to_limits=True)
        table = np.ones((len(column.values), len(model.rules)))
        for index, degrees in column.degrees.items():
            table[:, index] = degrees
        known = column.known
        tables.append(table[known].round(12) if known.any() else table)
    return tables


def _patterns(settled: np.ndarray, allowed: list[np.ndarray]) -> np.ndarray | None:
    """Patterns × rules: every way in which the rules can fire; None if there are too many."""
    patterns = settled[None]
    for table in allowed:
        narrowed: dict[bytes, np.ndarray] = {}
        for row in np.unique(table * (settled > 0), axis=0):
            narrowed.update((pattern.tobytes(), pattern.copy()) for pattern in patterns * row)
            if len(narrowed) > MAX_PATTERNS:
                return None
        patterns = np.array(list(narrowed.values()))
    return patterns


def _extremes(model: RuleModel, settled: np.ndarray, allowed: list[np.ndarray]) -> np.ndarray:
    """Firings that bound all others, as if the rules were independent."""
    if model.resolution.is_sum:
        outputs = np.array([rule.output for rule in model.rules])
        raises = np.array([rule.weight > 0 for rule in model.rules])
        helps = (outputs == np.arange(len(model.intercepts))[:, None]) == raises
        chosen = np.vstack([helps, ~helps])
    else:
        chosen = np.eye(len(settled) + 1, len(settled), dtype=bool)
    least = np.prod([table.min(axis=0) for table in allowed], axis=0)
    most = np.prod([table.max(axis=0) for table in allowed], axis=0)
    return settled * np.where(chosen, most, least)

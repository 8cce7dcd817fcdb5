"""How far a case's probabilities could move, were its unknown values known."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..rule_model import RuleModel
from .trial_values import bit_set, conditions_by_column, trial_values

MAX_PATTERNS = 3000


@dataclass(frozen=True, eq=False)
class ProbabilityRange:
    """Each class's lowest and highest probability. The present one is always within."""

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
    """
    unknown = {
        condition.variable.name
        for index in np.flatnonzero(undecided)
        for condition in model.rules[index].conditions
        if condition.undecided(np.array([values[condition.variable.name]]))[0]
    }
    names = [variable.name for variable in model.used_variables if variable.name in unknown]
    alive = undecided | (firing > 0)
    allowed = _allowed_by_value(model, names)
    patterns = _patterns(alive, allowed)
    exact = patterns is not None
    if patterns is None:
        patterns = _extremes(model, alive, np.all(np.vstack(allowed), axis=0))
    _, probabilities = model.decide(np.vstack([firing, patterns]))
    return ProbabilityRange(probabilities.min(axis=0), probabilities.max(axis=0), names, exact)


def _allowed_by_value(model: RuleModel, names: list[str]) -> list[np.ndarray]:
    """For each column, its known values × rules: whether the value lets the rule fire."""
    by_column, tables = conditions_by_column(model.rules), []
    for name in names:
        column = trial_values(by_column[name], np.nan)
        table = np.ones((len(column.values), len(model.rules)), dtype=bool)
        for index, met in column.met.items():
            table[:, index] = met
        known = column.known
        tables.append(table[known] if known.any() else table)
    return tables


def _patterns(alive: np.ndarray, allowed: list[np.ndarray]) -> np.ndarray | None:
    """Patterns × rules: every set of rules that can fire together; None if there are too many."""
    patterns = {bit_set(alive)}
    for table in allowed:
        narrowed: set[int] = set()
        for bits in {bit_set(row & alive) for row in table}:
            narrowed.update([pattern & bits for pattern in patterns])
            if len(narrowed) > MAX_PATTERNS:
                return None
        patterns = narrowed
    size = len(alive) // 8 + 1
    packed = np.frombuffer(b"".join(p.to_bytes(size, "little") for p in patterns), dtype=np.uint8)
    return np.unpackbits(packed.reshape(-1, size), axis=1, count=len(alive), bitorder="little")


def _extremes(model: RuleModel, alive: np.ndarray, unaffected: np.ndarray) -> np.ndarray:
    """Firings that bound all others, as if the rules were independent."""
    if model.resolution.is_sum:
        targets = np.array([rule.target for rule in model.rules])
        raises = np.array([rule.weight > 0 for rule in model.rules])
        helps = (targets == np.arange(len(model.class_counts))[:, None]) == raises
        chosen = np.vstack([helps, ~helps])
    else:
        chosen = np.eye(len(alive) + 1, len(alive), dtype=bool)
    return alive & (unaffected | chosen)

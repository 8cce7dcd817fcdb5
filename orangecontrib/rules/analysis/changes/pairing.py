"""Pairing the rules of two models by the rows that they cover."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...model import Rule, RuleModel
from ...model.matching import Data
from ...model.matching.cells import category_codes
from ...model.outcomes import Classes
from ...model.print_names import label_of
from ...model.rule_model import row_weights
from ..likeness import ALIKE, correlations
from .decisions import Decisions

KINDS = "came", "went", "moved", "stayed"
OF_WEIGHT = STRONGER, WEAKER, REVERSED = "stronger", "weaker", "reversed"
#: Rules on the same columns are one rule with other cuts, if their rows correlate so much.
_ALIKE_ON_SAME_COLUMNS = 0.5
#: A weight has moved if it differs by more than this share of the larger one.
_WEIGHT_TOLERANCE = 0.2


class Change(NamedTuple):
    """What became of one rule."""

    #: One of `KINDS`.
    kind: str
    #: None for a rule that came, and for one that went.
    old: Rule | None
    new: Rule | None
    #: For a rule that moved, in what.
    how: tuple[str, ...]
    #: How many rows of the data the old and the new rule cover; NaN for one that is None.
    rows: tuple[float, ...]
    #: The old and the new model's mean prediction for the rows of the new rule, or else the old.
    predicted: tuple[float, ...]

    def __str__(self) -> str:
        rules = " → ".join(dict.fromkeys(str(rule) for rule in (self.old, self.new) if rule))
        return f"{self.kind}: {rules}" + (f" ({', '.join(self.how)})" if self.how else "")


def changes_of(old: RuleModel, new: RuleModel, data: Data, decisions: Decisions) -> list[Change]:
    """Each rule is in one. They are sorted by kind, and then as in the models."""
    weights, degrees = row_weights(data), (old.degrees(data), new.degrees(data))
    undecided = old.undecided(data), new.undecided(data)
    likeness, ways = correlations(*degrees, weights), _ways(old, new)
    closeness = np.zeros_like(likeness)
    for i, j in product(*map(range, likeness.shape)):
        if _columns(old.rules[i]) == _columns(new.rules[j]):  # even if no row here meets them
            likeness[i, j] = 1
        closeness[i, j] = _closeness(old.rules[i], new.rules[j], likeness[i, j], ways[i, j])
    partners = {j: i for i, j in zip(*linear_sum_assignment(closeness, True)) if closeness[i, j]}

    def moves(i: int, j: int) -> tuple[str, ...]:
        before, after, how = old.rules[i], new.rules[j], []
        covered = degrees[1][:, j] if likeness[i, j] > 0 else 1 - degrees[1][:, j]
        is_known = ~(undecided[0][:, i] | undecided[1][:, j])
        if not np.allclose(degrees[0][is_known, i], covered[is_known]):
            how += _moved_cuts(before, after)
        if likeness[i, j] * ways[i, j] < 0:
            how.append(REVERSED)
        elif (old.resolution.link is None) == (new.resolution.link is None):
            how += _moved_weight(abs(before.weight), abs(after.weight))
        return tuple(how)

    def change(kind: str, i: int | None, j: int | None, how: tuple[str, ...] = ()) -> Change:
        rules = [None if k is None else model.rules[k] for model, k in ((old, i), (new, j))]
        covered = [weights * (np.nan if k is None else d[:, k]) for d, k in zip(degrees, (i, j))]
        rule, rows = (old.rules[i or 0], covered[0]) if j is None else (new.rules[j], covered[1])
        means = decisions.about(rule) @ rows / (rows.sum() or np.nan)
        counts = tuple(float(part.sum()) for part in covered)
        return Change(kind, rules[0], rules[1], how, counts, tuple(means.tolist()))

    changes = [change("went", i, None) for i in range(len(old.rules)) if i not in partners.values()]
    for j in range(len(new.rules)):
        how = moves(partners[j], j) if j in partners else ()
        kind = "moved" if how else "stayed" if j in partners else "came"
        changes.append(change(kind, partners.get(j), j, how))
    return sorted(changes, key=lambda change: KINDS.index(change.kind))


def _ways(old: RuleModel, new: RuleModel) -> np.ndarray:
    """Old rules × new: 1 if they say the same of their rows, -1 if the opposite, and else 0."""
    before, after = (np.array([rule.target for rule in m.rules], dtype=int) for m in (old, new))
    if isinstance(old.outcome, Classes) and not old.ends:
        after = category_codes(new.outcome.outputs, old.outcome.outputs)[after]
    has_two = len(old.outcome.targets) == len(new.outcome.targets) == 2
    return np.where(before[:, None] == after, 1, -int(has_two))


def _closeness(old: Rule, new: Rule, likeness: float, way: int) -> float:
    """0 if they cannot be a pair. One equal pair counts for more than two that are only alike."""
    if likeness * way > 0:
        has_same_columns = _columns(old).keys() == _columns(new).keys()
        least = _ALIKE_ON_SAME_COLUMNS if has_same_columns else ALIKE
        return max(abs(likeness) - least, 0) + 2 * (abs(likeness) > 1 - 1e-9)
    return 0.01 * (way != 0 and abs(likeness) > ALIKE)


def _columns(rule: Rule) -> dict[str, set[str]]:
    """For each column's name, the rule's tests of it."""
    return {v.name: {str(c) for c in rule.conditions if c.variable == v} for v in rule.variables}


def _moved_cuts(old: Rule, new: Rule) -> list[str]:
    before, after = _columns(old), _columns(new)
    if before.keys() != after.keys():
        return ["other conditions"]
    return [
        f"{'values of' if v.is_discrete else 'cut on'} {label_of(v)}"
        for v in new.variables
        if before[v.name] != after[v.name]
    ]


def _moved_weight(old: float, new: float) -> list[str]:
    if abs(new - old) <= _WEIGHT_TOLERANCE * max(old, new):
        return []
    return [STRONGER if new > old else WEAKER]

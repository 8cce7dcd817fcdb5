"""A few values of each column that stand for all its values, as far as the rules can tell."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from Orange.data import Variable

from ..conditions import Condition, Interval
from ..rule import Rule
from ..text import is_dated

_DAY, _MINUTE = 86400.0, 60.0


@dataclass(frozen=True, eq=False)
class TrialValues:
    """How the rules that test one column take each of its trial values."""

    #: The present value first, then the others by their distance from it; NaN among them.
    values: np.ndarray
    #: By rule index: which values meet all the rule's conditions on this column.
    met: dict[int, np.ndarray]
    #: By rule index: which values fail one of them for certain.
    failed: dict[int, np.ndarray]

    @property
    def known(self) -> np.ndarray:
        """Which values are known, and of a category that training saw."""
        decided = [self.met[index] | self.failed[index] for index in self.met]
        return np.all(decided, axis=0) & ~np.isnan(self.values)


def conditions_by_column(rules: Sequence[Rule]) -> dict[str, list[tuple[int, Condition]]]:
    """Each tested column's conditions, with the indices of their rules."""
    columns: dict[str, list[tuple[int, Condition]]] = {}
    for index, rule in enumerate(rules):
        for condition in rule.conditions:
            columns.setdefault(condition.variable.name, []).append((index, condition))
    return columns


def trial_values(conditions: Sequence[tuple[int, Condition]], present: float) -> TrialValues:
    variable = conditions[0][1].variable
    if variable.is_discrete:
        values = np.arange(len(variable.values), dtype=float)
    else:
        values = _around(variable, cuts(condition for _, condition in conditions))
        values = values[np.argsort(np.abs(values - present), kind="stable")]
    values = np.concatenate([[present], values, [np.nan]])
    met: dict[int, np.ndarray] = {}
    failed: dict[int, np.ndarray] = {}
    for index, condition in conditions:
        meets = condition.meets(values)
        met[index] = met.get(index, True) & meets
        failed[index] = failed.get(index, False) | ~(meets | condition.undecided(values))
    return TrialValues(values, met, failed)


def cuts(conditions: Iterable[Condition]) -> list[float]:
    """The finite ends of the intervals among the conditions, in order."""
    ends = {cut for c in conditions if isinstance(c, Interval) for cut, _ in c.ends}
    return sorted(filter(math.isfinite, ends))


def bit_set(flags: np.ndarray) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def _around(variable: Variable, ends: list[float]) -> np.ndarray:
    """Each cut, and a round value just to either side of it."""
    values = []
    for below, cut, above in zip([-math.inf, *ends], ends, [*ends[1:], math.inf]):
        if is_dated(variable):
            step = _DAY if variable.have_date else _MINUTE
        else:
            step = 10.0 ** (math.floor(math.log10(abs(cut))) - 1) if cut else 1.0
            step = max(step, 1.0) if cut == round(cut) else step
        values += [cut, _towards(cut, below, -step), _towards(cut, above, step)]
    return np.array(values or [0.0])


def _towards(cut: float, limit: float, step: float) -> float:
    while cut + step != cut:
        value = float(f"{cut + step:.15g}")
        if min(cut, limit) < value < max(cut, limit):
            return value
        step /= 10
    return math.nextafter(cut, limit)

"""What a model carries of its refits: how often each rule came back, and their predictions."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from Orange.data import Domain, Instance, Table
from Orange.data.table import DomainTransformationError

from .columns import Columns
from .rule_model import RuleModel

#: A spread leaves out the lowest and the highest twentieth of the refits.
SPREAD = (0.05, 0.95)
_CELLS_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """Made by `rule_stability`. It holds none of the training rows."""

    #: For each of the model's rules, the share of the refits that have a like rule.
    recurrence: np.ndarray
    #: The refits, with no more than they need to predict.
    refits: tuple[RuleModel, ...]
    #: The columns that the model's own rules test.
    needed: Domain
    #: The further columns that refits read.
    optional: Domain
    #: Draws × those: evenly spaced quantiles of each training column, shuffled one by one.
    stand_ins: np.ndarray

    def spread(self, data: Table | Instance) -> tuple[np.ndarray, np.ndarray]:
        """The refits' low and high probabilities, each rows × class values.

        It takes any table that the model takes. Where a column that only refits use is absent or
        unknown, each refit's probability is its mean over that column's training distribution.
        """
        n_rows = 1 if isinstance(data, Instance) else len(data)
        X = np.full((n_rows, len(self.needed) + len(self.optional)), np.nan)
        for index, variable in enumerate(self.needed):
            X[:, index] = Columns.of(data, Domain([variable]))[variable]
        for index, variable in enumerate(self.optional, len(self.needed)):
            with suppress(DomainTransformationError):
                X[:, index] = Columns.of(data, Domain([variable]))[variable]

        n_classes = len(self.refits[0].class_counts)
        ends = np.empty((len(SPREAD), len(X), n_classes))
        step = max(_CELLS_AT_ONCE // (len(self.stand_ins) * (X.shape[1] + n_classes)), 1)
        for start in range(0, len(X), step):
            rows = slice(start, start + step)
            ends[:, rows] = np.quantile(self._probabilities(X[rows]), SPREAD, axis=0)
        return ends[0], ends[1]

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        """From rows × (needed, then optional columns): refits × rows × class values."""
        n_draws, n_optional = self.stand_ins.shape
        optional = slice(X.shape[1] - n_optional, None)
        draws = np.where(np.isnan(X[:, optional]).any(axis=1), n_draws, 1)
        starts = np.cumsum(draws) - draws
        X = np.repeat(X, draws, axis=0)
        stand_ins = self.stand_ins[np.arange(len(X)) - np.repeat(starts, draws)]
        X[:, optional] = np.where(np.isnan(X[:, optional]), stand_ins, X[:, optional])

        domain = Domain([*self.needed, *self.optional])
        shared, sums = Columns(domain, X), []
        for refit in self.refits:
            columns = shared
            if any(variable not in domain for variable in refit.domain.attributes):
                columns = Columns(
                    refit.domain, Table.from_numpy(domain, X).transform(refit.domain).X
                )
            sums.append(np.add.reduceat(refit.decide(refit.firing_on(columns))[1], starts))
        return np.array(sums) / draws[:, None]

    def __repr__(self) -> str:
        return f"<Stability: {len(self.recurrence)} rules over {len(self.refits)} refits>"

"""What a model carries of its refits: how often each rule came back, and their predictions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from Orange.data import Domain, Table

from .matching import Data, Matcher
from .matching.answers import in_coding_of
from .matching.columns import Columns
from .rule import tested_for_missing
from .rule_model import RuleModel

#: A spread leaves out the lowest and the highest twentieth of the refits.
SPREAD = (0.05, 0.95)
_CELLS_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """Made by `rule_stability`. It holds none of the training rows."""

    #: For each of the model's rules, the fraction of the refits that have a similar rule.
    recurrence: np.ndarray
    #: The refits, with no more than they need to predict.
    refits: tuple[RuleModel, ...]
    #: The model's own columns and rules, which say what a table must have.
    model: RuleModel
    #: The further columns that refits read.
    optional: Domain
    #: Draws × those: evenly spaced quantiles of each training column, shuffled one by one.
    stand_ins: np.ndarray

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        for refit in self.refits:
            if not refit.domain.class_vars:  # as 0.2.0 saved them
                refit.domain = Domain(refit.domain.attributes, self.model.domain.class_vars)

    def spread(self, data: Data) -> tuple[np.ndarray, np.ndarray]:
        """The refits' low and high predictions, each rows × outputs, as probabilities are.

        It takes any table that the model takes. Where a column that only refits use is absent or
        unknown, each refit's prediction is its mean over that column's training distribution.
        """
        model, needed = self.model, self.model.used_variables
        rules = [rule for fitted in (model, *self.refits) for rule in fitted.rules]
        matcher = Matcher(data, model.domain, model.original_domain, tested_for_missing(rules))
        matcher.check(needed)
        domain = Domain([*needed, *self.optional])
        X = np.empty((len(matcher.data), len(domain)))
        for index, variable in enumerate(domain):
            X[:, index] = matcher.column_or_unknown(variable)

        width = len(self.stand_ins) * len(domain) + len(self.refits) * len(model.outcome.outputs)
        ends, has_classes = [], model.domain.has_discrete_class and not model.event_by
        for part in np.array_split(X, len(X) * width // _CELLS_AT_ONCE + 1):
            predictions = self._predictions(domain, part)
            if isinstance(matcher.data, Table) and has_classes:
                coding, classes = matcher.data.domain, np.zeros(len(part))
                predictions = [in_coding_of(coding, model, classes, p)[1] for p in predictions]
            ends.append(np.quantile(predictions, SPREAD, axis=0))
        low, high = np.concatenate(ends, axis=1)
        return low, high

    def _predictions(self, domain: Domain, X: np.ndarray) -> list[np.ndarray]:
        """From rows × `domain`, whose last columns are `optional`: each refit's rows × outputs."""
        n_draws, n_optional = self.stand_ins.shape
        optional = slice(X.shape[1] - n_optional, None)
        draws = np.where(np.isnan(X[:, optional]).any(axis=1), n_draws, 1)
        starts = np.cumsum(draws) - draws
        X = np.repeat(X, draws, axis=0)
        stand_ins = self.stand_ins[np.arange(len(X)) - np.repeat(starts, draws)]
        X[:, optional] = np.where(np.isnan(X[:, optional]), stand_ins, X[:, optional])

        shared, sums = Columns(domain, X), []
        for refit in self.refits:
            columns = shared
            if any(variable not in domain for variable in refit.domain.attributes):
                columns = Columns(
                    refit.domain, Table.from_numpy(domain, X).transform(refit.domain).X
                )
            sums.append(np.add.reduceat(refit.decide(refit.firing_on(columns))[1], starts))
        return [total / draws[:, None] for total in sums]

    def __repr__(self) -> str:
        return f"<Stability: {len(self.recurrence)} rules over {len(self.refits)} refits>"

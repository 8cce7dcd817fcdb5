"""A table's independent observations, and fair ways to split them.

A row is not always one observation: a count stands for several, and copies for one. The rows of a
group are several, but must stay together.
"""

import warnings
from typing import Any

import numpy as np
from Orange.data import Table
from sklearn.model_selection import StratifiedKFold

from ..induction.fit.times import FollowUp
from ..learners.sampling import Sampling, TableEvidence
from ..model.endpoints import with_event
from ..model.outcomes import Outcome, outcome_of
from ..model.rule_model import row_weights
from ..model.wild_values import wild_rows


class Observations:
    """`data` has a row or more, all of weight above 0, and `y` is their encoded target.

    A split is given as a weight per row: how much of the row is in that part.
    """

    def __init__(self, data: Table, y: np.ndarray, sampling: Sampling) -> None:
        self.data, self.y, self.weights = data, y, row_weights(data)
        evidence = TableEvidence(data, outcome_labels(y, self.weights), self.weights, sampling)
        self._to_learn_from = sampling.set_aside(data)
        found = evidence.found
        places, observations = found.places, found.units.observations
        #: Whether a weight counts separate observations, which may go separate ways.
        self._splits_rows = found.are_counts and found.units.groups is None
        self._counts = np.ceil(found.counts).astype(np.int64)
        meaning = "counts" if found.are_counts and not found.has_copies else sampling.weights
        #: What the whole table showed, as a learner's parameters. A part might not show it.
        self.parameters = {"weights": meaning, "groups": evidence.groups}

        # The table's rows of one distinct row are dealt to its observations in turn.
        order, repeats = np.lexsort((self.weights, places)), np.bincount(places)
        turns = order.argsort() - (repeats.cumsum() - repeats)[places]
        units = (observations.cumsum() - observations)[places] + turns % observations[places]
        units = np.unique(units, return_inverse=True)[1]
        #: Per row, what one independent observation weighs there.
        self.sizes = np.bincount(units, self.weights)[units] / self._counts * found.inflation
        #: Per row, a number from 0 up that only its copies or its group share.
        self.units = units if found.units.groups is None else found.units.groups[places]

    @classmethod
    def learnable(cls, data: Table, sampling: Sampling, event: Any = None) -> "Observations":
        """Of the rows that have a known target and a weight, less those with a wild number.

        With a time and an event as the targets, `event` is the value that means the event.
        """
        data = with_event(data, event)
        usable = np.isfinite(data.Y).reshape(len(data), -1).all(axis=1) & (row_weights(data) > 0)
        if not usable.any():
            raise ValueError("No row has both a known target and a weight above 0.")
        if data.domain.has_continuous_class:
            weights = row_weights(data)[usable]
            sizes = np.where((weights % 1 == 0) & (sampling.weights != "importance"), weights, 1)
            usable[usable] = ~wild_rows(data.Y[usable], sizes)
        data = data if usable.all() else data[usable]
        outcome, targets = outcome_of(data.domain), data.Y
        if len(outcome.columns_read) > 1:
            targets = np.column_stack([data.get_column(v) for v in outcome.columns_read])
        return cls(data, outcome.encode(targets), sampling)

    @property
    def outcome(self) -> Outcome:
        """Only for a table with a target, which new rows may lack."""
        return outcome_of(self.data.domain)

    @property
    def stratum_sizes(self) -> np.ndarray:
        """How many observations each stratum has. For classes, a stratum is a class."""
        return np.bincount(self.outcome.strata(self.y), self.weights / self.sizes).round()

    @property
    def repeats(self) -> np.ndarray:
        """Per row, how many observations that may go separate ways it stands for."""
        return self._counts if self._splits_rows else np.ones_like(self._counts)

    def half(self, seed: list[int]) -> np.ndarray:
        """A random half, drawn without replacement. `weights` less this is the other half."""
        rng = np.random.default_rng(seed)
        if self._splits_rows:
            drawn = rng.binomial(self._counts[self.units.argsort()], 0.5)
            return self.weights / self._counts * drawn[self.units.argsort().argsort()]
        return self.weights * (rng.permutation(self.units.max() + 1) % 2)[self.units]

    def folds(self, n_folds: int, seed: int) -> np.ndarray:
        """Folds × rows: what each fold holds out."""
        if self._splits_rows:
            chances = np.full(n_folds, 1 / n_folds)
            dealt = np.random.default_rng(seed).multinomial(self._counts, chances)
            return self.weights / self._counts * dealt.T
        firsts = np.sort(np.unique(self.units, return_index=True)[1])
        splitter = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
        fold_of = np.empty(len(firsts), dtype=int)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about rare classes
            for fold, (_, held) in enumerate(
                splitter.split(firsts, self.outcome.strata(self.y)[firsts])
            ):
                fold_of[self.units[firsts[held]]] = fold
        return self.weights * (fold_of[self.units] == np.arange(n_folds)[:, None])

    def part(self, weights: np.ndarray) -> Table:
        """The table of one part of a split."""
        rows = np.flatnonzero(weights)
        part = self._to_learn_from[rows]
        if self._splits_rows:
            part = Table.from_numpy(part.domain, part.X, part.Y, part.metas, weights[rows])
        return part


def outcome_labels(y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's outcome as one number, as the learner has it when it weighs the evidence."""
    if y.ndim == 1:
        return y
    labels, known = np.full(len(y), np.nan), ~np.isnan(y[:, 0])
    if known.any():
        labels[known] = FollowUp.of(*y[known].T).residuals(weights[known]) + 1e-9 * y[known, 1]
    return labels

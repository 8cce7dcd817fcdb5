"""A table's independent observations, and fair ways to split them.

A row is not always one observation: a count stands for several, and copies for one.
"""

import warnings

import numpy as np
from Orange.data import Table
from sklearn.model_selection import StratifiedKFold

from ..induction.table.evidence import are_counts, weigh_evidence
from ..model.matching.columns import Columns
from ..model.rule_model import row_weights


class Observations:
    """`data` has a row or more, all of weight above 0, and `y` is a class index per row.

    A split is given as a weight per row: how much of the row is in that part.
    """

    def __init__(self, data: Table, y: np.ndarray) -> None:
        self.data, self.y, self.weights = data, y, row_weights(data)
        features = sorted(data.domain.attributes, key=lambda variable: variable.name)
        columns = Columns(data.domain, data.X)
        found = weigh_evidence(lambda j: columns.read(features[j]), len(features), y, self.weights)
        #: Whether a weight counts separate observations, which may go separate ways.
        self.are_counts = not found.has_copies and are_counts(y, self.weights)
        #: Per row, a number from 0 up that only its copies share. The rows' order plays no part.
        self.units = found.group
        if not found.has_copies:
            self.units = np.lexsort((self.weights, found.group)).argsort()

    @classmethod
    def learnable(cls, data: Table) -> "Observations":
        """Of the rows that have a known class and a weight."""
        usable = ~np.isnan(data.Y) & (row_weights(data) > 0)
        if not usable.any():
            raise ValueError("No row has both a known class and a weight above 0.")
        data = data if usable.all() else data[usable]
        return cls(data, data.Y.astype(np.intp))

    @property
    def sizes(self) -> np.ndarray:
        """Per row, what one of its observations weighs."""
        if self.are_counts:
            return np.ones(len(self.y))
        return np.bincount(self.units, self.weights)[self.units]

    @property
    def class_counts(self) -> np.ndarray:
        """How many observations each class has."""
        return np.bincount(self.y, self.weights / self.sizes).round()

    def half(self, seed: list[int]) -> np.ndarray:
        """A random half, drawn without replacement. `weights` less this is the other half."""
        rng = np.random.default_rng(seed)
        if self.are_counts:
            counts = self.weights[self.units.argsort()].astype(np.int64)
            return rng.binomial(counts, 0.5)[self.units].astype(float)
        return self.weights * (rng.permutation(self.units.max() + 1) % 2)[self.units]

    def folds(self, n_folds: int, seed: int) -> np.ndarray:
        """Folds × rows: what each fold holds out."""
        if self.are_counts:
            shares = np.full(n_folds, 1 / n_folds)
            dealt = np.random.default_rng(seed).multinomial(self.weights.astype(np.int64), shares)
            return dealt.T.astype(float)
        firsts = np.sort(np.unique(self.units, return_index=True)[1])
        splitter = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
        fold_of = np.empty(len(firsts), dtype=int)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about rare classes
            for fold, (_, held) in enumerate(splitter.split(firsts, self.y[firsts])):
                fold_of[self.units[firsts[held]]] = fold
        return self.weights * (fold_of[self.units] == np.arange(n_folds)[:, None])

    def part(self, weights: np.ndarray) -> Table:
        """The table of one part of a split."""
        rows = np.flatnonzero(weights)
        part = self.data[rows]
        if self.are_counts:
            part = Table.from_numpy(part.domain, part.X, part.Y, part.metas, weights[rows])
        return part

"""The loss that rules are fitted by. The search and the solver know labels only through it."""

from functools import cached_property

import numpy as np

#: The classes' hits are kept if they have no more cells than this.
_KEPT_CELLS = 1_000_000


class CrossEntropy:
    """−Σ weight · label · log p, over the rows and the classes.

    `labels` is a class index per row, or classes × rows of probabilities to stand in for those.
    Every class must have some weight.
    """

    def __init__(self, labels: np.ndarray, weights: np.ndarray) -> None:
        self.weights, self._labels = weights, labels
        self._hits: dict[int, np.ndarray] = {}
        self.n_classes = len(labels) if labels.ndim == 2 else int(labels.max()) + 1

    def hits(self, target: int) -> np.ndarray:
        """Per row, the weight that it gives the class."""
        labels = self._labels
        if (hits := self._hits.get(target)) is None:
            hits = self.weights * (labels[target] if labels.ndim == 2 else labels == target)
            if self.n_classes * len(hits) <= _KEPT_CELLS:
                self._hits[target] = hits
        return hits

    def totals(self, group: np.ndarray, n_groups: int) -> np.ndarray:
        """Groups × classes: the hits of the rows in each `group`."""
        if self._labels.ndim == 2:
            columns = [np.bincount(group, self.hits(k), n_groups) for k in range(self.n_classes)]
            return np.column_stack(columns)
        cells = group * self.n_classes + self._labels
        return np.bincount(cells, self.weights, n_groups * self.n_classes).reshape(n_groups, -1)

    @cached_property
    def class_totals(self) -> np.ndarray:
        return self.totals(np.zeros(len(self.weights), dtype=np.intp), 1)[0]

    @cached_property
    def of_prior(self) -> float:
        """The loss of a model without rules."""
        return -float(self.class_totals @ np.log(self.class_totals / self.class_totals.sum()))

    def derivatives(self, target: int, p: np.ndarray) -> np.ndarray:
        """Rows × (curvature, descent, skew, weight), by the class's score, at its probabilities p.

        Descent is minus the gradient, and skew is the third derivative.
        """
        result = np.empty((len(p), 4))
        curvature, descent, skew, weights = result.T  # filled in place, since rows can be millions
        weights[:], descent[:] = self.weights, self.hits(target)
        np.multiply(weights, p, out=curvature)
        descent -= curvature
        curvature *= 1 - p
        np.multiply(curvature, 1 - 2 * p, out=skew)
        return result

"""The log-linear sum: minimise the negative log-likelihood + Σ γw over weights w ≥ 0.

Refinement adds a prior, λ(√(1 + w²) − 1) for each weight. That holds small weights back as a
ridge would, but never pulls by more than λ rows, so a rule that is plainly strong stays so.

Rows on which every rule fires alike are one group, so a solve costs groups, not rows.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dposv

from ..runtime.jit import kernel

#: Keeps a pure rule's weight finite.
RIDGE = 0.001
_SLIGHT_SHRINKAGE = 0.05
_LONGEST_STEP = 4.0
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class LogLinearFit:
    """Rules' weights on one table. Every class must have rows. Methods return new fits."""

    y: np.ndarray
    row_weights: np.ndarray
    group: np.ndarray  # of each row
    counts: np.ndarray  # groups × classes
    firing: np.ndarray  # groups × rules
    targets: np.ndarray
    optimism: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray
    #: These three are as of the last `solved`.
    probabilities: np.ndarray  # groups × classes
    objective: float
    hessian: np.ndarray
    shrinkage: float  # λ
    #: Called between passes over the groups, so that it may cancel by raising.
    check: Callable[[], object]

    @classmethod
    def empty(
        cls,
        y: np.ndarray,
        row_weights: np.ndarray,
        shrinkage: float = 0.0,
        check: Callable[[], object] = lambda: None,
    ) -> "LogLinearFit":
        counts = np.bincount(y, row_weights)
        check()
        prior = counts / counts.sum()
        return cls(
            y=np.array(y, dtype=np.int32),
            row_weights=np.array(row_weights, dtype=float),
            group=np.zeros(len(y), dtype=np.int64),
            counts=counts[None],
            firing=np.zeros((1, 0), dtype=np.float32),
            targets=np.zeros(0, dtype=np.int64),
            optimism=np.zeros(0),
            weights=np.zeros(0),
            intercepts=np.log(prior),
            probabilities=prior[None],
            objective=-float(counts @ np.log(prior)),
            hessian=np.eye(len(counts)),
            shrinkage=shrinkage,
            check=check,
        )

    def adding(
        self, firing: np.ndarray, target: int, optimism: float, weight: float = 0.0
    ) -> "LogLinearFit":
        """With one more rule, which fires so far on each row. Not solved yet."""
        self.check()
        group = np.empty(len(self.y), dtype=np.int64)
        source, link = np.empty((2, len(self.y)), dtype=np.int32)
        value = np.empty(len(self.y), dtype=np.float32)
        heads = np.full(2 * len(self.counts), -1, dtype=np.int32)
        firing = np.ascontiguousarray(firing, dtype=np.float32)
        n_groups = _split_groups(self.group, firing, heads, link, source, value, group)
        counts = np.zeros((n_groups, len(self.intercepts)))
        _count_groups(group, self.y, self.row_weights, counts)
        columns = np.empty((n_groups, len(self.weights) + 1), dtype=np.float32)
        columns[:, :-1], columns[:, -1] = self.firing[source[:n_groups]], value[:n_groups]
        return replace(
            self,
            group=group,
            counts=counts,
            firing=columns,
            targets=np.append(self.targets, target),
            optimism=np.append(self.optimism, optimism),
            weights=np.append(self.weights, weight),
        )

    def keeping(self, rules: Sequence[int] | np.ndarray) -> "LogLinearFit":
        """With only the rules at these indices. Not solved again."""
        rules, n_classes = np.asarray(rules, dtype=np.intp), len(self.intercepts)
        kept = np.concatenate([np.arange(n_classes), n_classes + rules])
        return replace(
            self,
            firing=self.firing.take(rules, axis=1),
            targets=self.targets[rules],
            optimism=self.optimism[rules],
            weights=self.weights[rules],
            hessian=self.hessian[kept][:, kept],
        )

    def regrouped(self) -> "LogLinearFit":
        """With the groups joined that only rules which have left told apart."""
        mixers = np.random.default_rng(0).random(len(self.weights))
        keys = np.einsum("gr,r->g", self.firing, mixers)
        _, first, joined = np.unique(keys, return_index=True, return_inverse=True)
        return replace(
            self,
            group=joined.take(self.group),
            counts=np.column_stack([np.bincount(joined, counts) for counts in self.counts.T]),
            firing=self.firing[first],
            probabilities=self.probabilities[first],
        )

    def solved(self, bar: float = math.inf) -> "LogLinearFit":
        """Newton's method under the bounds, from the present weights.

        It gives up, with an objective above `bar`, once it is plain that it will not get below.
        """
        n_classes = len(self.intercepts)
        point = np.concatenate([self.intercepts, self.weights])
        probabilities = np.empty(self.counts.shape)
        objective, gradient, hessian = self.derivatives(point, probabilities)
        for _ in range(200):
            step = _bounded_step(point, gradient, hessian, n_classes)
            slope = float(gradient @ step)
            # The slope is twice what Newton's step expects to gain.
            if slope > -_TOLERANCE - 1e-13 * objective or objective + slope > bar:
                break
            scale = min(1.0, _LONGEST_STEP / np.abs(step).max())
            while True:
                moved = point + scale * step
                moved[n_classes:].clip(min=0, out=moved[n_classes:])
                reached, gradient, hessian = self.derivatives(moved, probabilities)
                if reached <= objective + 1e-4 * scale * slope or scale < 1e-6:
                    break
                scale /= 2
            point, objective = moved, reached
        weights = point[n_classes:]
        return replace(
            self,
            intercepts=point[:n_classes],
            weights=np.where(weights > 1e-9, weights, 0.0),
            probabilities=probabilities,
            objective=objective,
            hessian=hessian,
        )

    def unshrunk(self) -> "LogLinearFit":
        """Solved again with no optimism, and next to no prior."""
        return replace(self, optimism=0 * self.optimism, shrinkage=_SLIGHT_SHRINKAGE).solved()

    @property
    def shortfalls(self) -> np.ndarray:
        """By how many rows the model expects fewer of each rule's class than the rule covers."""
        return self.optimism + self.shrinkage * self.weights / np.hypot(1, self.weights)

    @cached_property
    def losses(self) -> np.ndarray:
        """What leaving out each rule would add to the objective, to second order."""
        variances = np.linalg.inv(self.hessian[1:, 1:]).diagonal()[len(self.intercepts) - 1 :]
        return self.weights**2 / variances / 2

    def row_gains(self, rule: int) -> np.ndarray:
        """What each row's log-likelihood gains if the rule covers it, at the present weights."""
        self.check()
        weight, target = self.weights[rule], self.targets[rule]
        own = self.probabilities[:, target]
        others = np.delete(self.probabilities, target, axis=1).sum(axis=1)  # 1 − own can round to 0
        without = np.log((own + 1e-300) / (others + 1e-300)) - weight * self.firing[:, rule]
        gains = (np.logaddexp(0, without) - np.logaddexp(0, without + weight)).take(self.group)
        gains += weight * (self.y == target)
        gains *= self.row_weights
        return gains

    def likeness(self, rule: int) -> np.ndarray:
        """The correlation of each other rule's evidence for this rule's class with its own.

        That is 0 for a rule of another class, unless there are only two.
        """
        means, squares, products = sums = np.zeros((3, len(self.weights)))
        _moments(self.firing, self.counts, rule, sums)
        sums /= self.counts.sum()
        variances = squares - means**2
        signs = np.where(self.targets == self.targets[rule], 1, -(len(self.intercepts) == 2))
        signs[rule] = 0
        spreads = np.sqrt(np.maximum(variances * variances[rule], 1e-300))
        return signs * (products - means * means[rule]) / spreads

    def derivatives(
        self, point: np.ndarray, probabilities: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """The objective, gradient and Hessian at `point`, the intercepts and then the weights."""
        self.check()
        size = len(point)
        gradient, hessian = np.zeros(size), np.zeros((size, size))
        objective = _derivatives(
            self.firing,
            self.counts,
            np.concatenate([np.arange(len(self.intercepts)), self.targets]),
            self.optimism,
            self.shrinkage,
            point,
            np.empty(size, dtype=np.uint64),
            np.empty(size),
            probabilities,
            gradient,
            hessian,
        )
        return objective, gradient, hessian


def _bounded_step(
    point: np.ndarray, gradient: np.ndarray, hessian: np.ndarray, n_classes: int
) -> np.ndarray:
    """Newton's step, bent along each bound that it meets."""
    free = (point > 0) | (gradient < 0)
    free[:n_classes] = True
    step = np.zeros(len(point))
    while True:
        at = free.nonzero()[0]
        rows = hessian[at]
        direction = dposv(rows[:, at], -gradient[at] - rows @ step)[1]
        reached = point[at] + step[at]
        blocked = (reached + direction)[n_classes:] < 0
        if not blocked.any():
            step[at] += direction
            return step
        blockers = n_classes + blocked.nonzero()[0]
        shares = reached[blockers] / -direction[blockers]
        first = at[blockers[shares.argmin()]]
        step[at] += shares.min() * direction
        step[first], free[first] = -point[first], False


@kernel
def _derivatives(
    firing: np.ndarray,
    counts: np.ndarray,
    classes: np.ndarray,
    optimism: np.ndarray,
    shrinkage: float,
    point: np.ndarray,
    active: np.ndarray,
    amounts: np.ndarray,
    probabilities: np.ndarray,
    gradient: np.ndarray,
    hessian: np.ndarray,
) -> float:
    n_classes = counts.shape[1]
    objective = 0.0
    for group in range(len(counts)):
        # An intercept is a rule that always fires.
        n_active = n_classes
        for k in range(n_classes):
            active[k], amounts[k], probabilities[group, k] = k, 1.0, point[k]
        for rule in range(firing.shape[1]):
            active[n_active], amounts[n_active] = n_classes + rule, firing[group, rule]
            n_active += firing[group, rule] > 0
        for a in range(n_classes, n_active):
            probabilities[group, classes[active[a]]] += amounts[a] * point[active[a]]

        top, rows, total = -math.inf, 0.0, 0.0
        for k in range(n_classes):
            top = max(top, probabilities[group, k])
        for k in range(n_classes):
            rows += counts[group, k]
            objective -= counts[group, k] * (probabilities[group, k] - top)
            probabilities[group, k] = math.exp(probabilities[group, k] - top)
            total += probabilities[group, k]
        objective += rows * math.log(total)
        for k in range(n_classes):
            probabilities[group, k] /= total

        for a in range(n_active):
            i = active[a]
            own = np.uint64(classes[i])
            expected = rows * amounts[a] * probabilities[group, own]
            gradient[i] += expected - amounts[a] * counts[group, own]
            for b in range(a + 1):
                other = np.uint64(classes[active[b]])
                slope = (other == own) - probabilities[group, other]
                hessian[i, active[b]] += expected * amounts[b] * slope

    for i in range(len(point)):
        for j in range(i):
            hessian[j, i] = hessian[i, j]
        # Adding the same to all intercepts changes nothing; a nudge keeps the Hessian definite.
        hessian[i, i] += 1e-10 * hessian[i, i] + 1e-10
        if i >= n_classes:
            w, root = point[i], math.sqrt(1 + point[i] * point[i])
            objective += w * (optimism[i - n_classes] + RIDGE * w / 2) + shrinkage * (root - 1)
            gradient[i] += optimism[i - n_classes] + RIDGE * w + shrinkage * w / root
            hessian[i, i] += RIDGE + shrinkage / (root * root * root)
    return objective


@kernel
def _split_groups(
    old: np.ndarray,
    firing: np.ndarray,
    heads: np.ndarray,
    link: np.ndarray,
    source: np.ndarray,
    value: np.ndarray,
    new: np.ndarray,
) -> int:
    """A new group for each old one and value of `firing`.

    Each old group lists its new ones, those that fire apart, so most lists hold only one.
    """
    n_groups = 0
    for row in range(len(old)):
        head = np.uint64(2 * old[row] + (firing[row] > 0))
        group = heads[head]
        while group >= 0 and value[group] != firing[row]:
            group = link[group]
        if group < 0:
            group = n_groups
            n_groups += 1
            source[group], value[group], link[group] = old[row], firing[row], heads[head]
            heads[head] = group
        new[row] = group
    return n_groups


@kernel
def _count_groups(
    group: np.ndarray, y: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> None:
    for row in range(len(group)):
        counts[group[row], y[row]] += weights[row]


@kernel
def _moments(firing: np.ndarray, counts: np.ndarray, rule: int, sums: np.ndarray) -> None:
    """Over the rows: the sums of each rule's firing, its square, and its product with `rule`'s."""
    for group in range(len(counts)):
        rows, own = 0.0, firing[group, rule]
        for k in range(counts.shape[1]):
            rows += counts[group, k]
        for other in range(firing.shape[1]):
            part = rows * firing[group, other]
            sums[0, other] += part
            sums[1, other] += part * firing[group, other]
            sums[2, other] += part * own

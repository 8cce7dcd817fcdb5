"""The log-linear sum: minimise the negative log-likelihood + Σ γw over weights w ≥ 0.

Rows on which every rule fires alike are one group, so a solve costs groups, not rows.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.special import softmax

from ..runtime.jit import kernel
from .loss import CrossEntropy

#: Keeps a pure rule's weight finite.
RIDGE = 0.001
_LONGEST_STEP = 4.0
_TOLERANCE = 1e-7


@dataclass(frozen=True)
class LogLinearFit:
    """Rules' weights on one table. Every class must have rows. Methods return new fits."""

    loss: CrossEntropy
    ridge: float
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
    #: Called between passes over the groups, so that it may cancel by raising.
    check: Callable[[], object]

    @classmethod
    def empty(
        cls, loss: CrossEntropy, check: Callable[[], object] = lambda: None, ridge: float = RIDGE
    ) -> Self:
        counts = loss.class_totals
        check()
        prior = counts / counts.sum()
        return cls(
            loss=loss,
            ridge=ridge,
            group=np.zeros(len(loss.weights), dtype=np.int64),
            counts=counts[None],
            firing=np.zeros((1, 0), dtype=np.float32),
            targets=np.zeros(0, dtype=np.int64),
            optimism=np.zeros(0),
            weights=np.zeros(0),
            intercepts=np.log(prior),
            probabilities=prior[None],
            objective=loss.of_prior,
            hessian=np.diag(counts) - np.outer(counts, prior),
            check=check,
        )

    @property
    def classes(self) -> np.ndarray:
        """The class of each intercept, and then of each weight."""
        return np.concatenate([np.arange(len(self.intercepts)), self.targets])

    @property
    def is_flawless(self) -> bool:
        """Whether the likeliest class is wrong a hundredth as often as the commonest, or less."""
        counts, totals = self.counts, self.loss.class_totals
        right = counts[np.arange(len(counts)), self.probabilities.argmax(axis=1)].sum()
        return bool(totals.sum() - right <= 0.01 * (totals.sum() - totals.max()))

    @cached_property
    def covariance(self) -> np.ndarray:
        """The inverse Hessian. The first intercept and weights at 0 stand still, and have zeros."""
        free = np.flatnonzero(np.append(np.arange(len(self.intercepts)), self.weights))
        inverse = np.zeros_like(self.hessian)
        inverse[np.ix_(free, free)] = np.linalg.inv(self.hessian[np.ix_(free, free)])
        return inverse

    @property
    def variances(self) -> np.ndarray:
        """Of each weight; 1 for one at 0."""
        return np.where(self.weights > 0, self.covariance.diagonal()[len(self.intercepts) :], 1.0)

    @property
    def losses(self) -> np.ndarray:
        """What leaving out each rule would add to the objective, to second order."""
        return self.weights**2 / self.variances / 2

    def row_probabilities(self, target: int) -> np.ndarray:
        return self.probabilities[:, target].take(self.group)

    def adding(
        self,
        firings: Iterable[np.ndarray],
        targets: Sequence[int] | np.ndarray,
        optimism: Sequence[float] | np.ndarray,
        weights: Sequence[float] | np.ndarray | None = None,
    ) -> Self:
        """With more rules, each of which fires so far on each row. Not solved yet."""
        group, origin = self.group, np.arange(len(self.counts))
        source, link = np.empty((2, len(group)), dtype=np.int32)
        value = np.empty(len(group), dtype=np.float32)
        splits = []
        for firing in firings:
            self.check()
            old, group = group, np.empty_like(group)
            heads = np.full(2 * len(origin), -1, dtype=np.int32)
            firing = np.ascontiguousarray(firing, dtype=np.float32)
            n_groups = _split_groups(old, firing, heads, link, source, value, group)
            origin = source[:n_groups].copy()
            splits.append((origin, value[:n_groups].copy()))
        columns = np.empty((len(origin), len(self.weights) + len(splits)), dtype=np.float32)
        ancestors = np.arange(len(origin))
        for back, (origin, fires) in enumerate(reversed(splits), start=1):
            columns[:, -back], ancestors = fires[ancestors], origin[ancestors]
        columns[:, : len(self.weights)] = self.firing[ancestors]
        return replace(
            self,
            group=group,
            counts=self.loss.totals(group, len(columns)),
            firing=columns,
            targets=np.append(self.targets, targets).astype(np.int64),
            optimism=np.append(self.optimism, optimism),
            weights=np.append(self.weights, np.zeros(len(splits)) if weights is None else weights),
        )

    def keeping(self, rules: Sequence[int] | np.ndarray) -> Self:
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

    def regrouped(self) -> Self:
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

    def solved(self, bar: float = math.inf) -> Self:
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

    def rebased(self, loss: CrossEntropy) -> Self:
        """With the intercepts, and probabilities, that suit another loss on the same rows."""
        counts = loss.totals(self.group, len(self.counts))
        sizes, wanted = counts.sum(axis=1), counts.sum(axis=0)
        scores = np.log(self.probabilities + 1e-300)
        shift = np.log(wanted / self.counts.sum(axis=0))
        for _ in range(50):
            p = softmax(scores + shift, axis=1)
            expected = sizes @ p
            hessian = np.diag(expected + 1e-9 * wanted) - (p.T * sizes) @ p
            step = np.linalg.solve(hessian, wanted - expected)
            shift += step / max(np.abs(step).max(), 1.0)
            if np.abs(wanted / expected - 1).max() < 1e-8:
                break
        probabilities = softmax(scores + shift, axis=1)
        return replace(self, intercepts=self.intercepts + shift, probabilities=probabilities)

    def carried(self, loss: CrossEntropy, firings: Iterable[np.ndarray]) -> Self:
        """The same weights on other rows, with the optimism that holds them there."""
        none = np.zeros(len(self.weights))
        fit = self.empty(loss, self.check).adding(firings, self.targets, none, self.weights)
        probabilities = np.empty(fit.counts.shape)
        fit.derivatives(np.append(fit.intercepts, fit.weights), probabilities)
        fit = replace(fit, probabilities=probabilities).rebased(loss)
        gradient = fit.derivatives(np.append(fit.intercepts, fit.weights), probabilities)[1]
        return replace(fit, optimism=-gradient[len(fit.intercepts) :]).solved()

    def row_gains(self, rule: int) -> np.ndarray:
        """What each row's log-likelihood gains if the rule covers it, at the present weights."""
        self.check()
        weight, target = self.weights[rule], self.targets[rule]
        own = self.probabilities[:, target]
        is_other = 1.0 * (np.arange(len(self.intercepts)) != target)
        others = np.einsum("gk,k->g", self.probabilities, is_other)  # 1 − own can round to 0
        without = own * np.exp(-weight * self.firing[:, rule].astype(float)) + 1e-300
        gains = np.log((others + without) / (others + without * math.exp(weight))).take(self.group)
        return gains * self.loss.weights + weight * self.loss.hits(target)

    def likeness(self, fires: np.ndarray, target: int) -> np.ndarray:
        """The correlation of each rule's evidence for a class with another's firing on each row.

        That is 0 for a rule of another class, unless there are only two.
        """
        shares, means, variances = self._moments
        weighted = self.loss.weights * fires / self.counts.sum()
        covered = np.bincount(self.group, weighted, len(shares)).astype(np.float32)
        mean = weighted.sum()
        covariances = np.einsum("g,gr->r", covered, self.firing) - mean * means
        variance = np.sum(weighted * fires) - mean**2
        signs = np.where(self.targets == target, 1, -(len(self.intercepts) == 2))
        return signs * covariances / np.sqrt((variances * variance).clip(min=1e-300))

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each group's share of the rows, and the mean and variance of each rule's firing."""
        shares = self.counts.sum(axis=1) / self.counts.sum()
        means = np.einsum("g,gr->r", shares, self.firing)
        return shares, means, np.einsum("g,gr,gr->r", shares, self.firing, self.firing) - means**2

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
            self.classes,
            self.optimism,
            self.ridge,
            point,
            np.empty(size, dtype=np.uint64),
            np.empty(size),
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
    ridge: float,
    point: np.ndarray,
    active: np.ndarray,
    amounts: np.ndarray,
    masses: np.ndarray,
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
            own = np.uint64(classes[active[a]])
            masses[a] = amounts[a] * probabilities[group, own]
            gradient[active[a]] += rows * masses[a] - amounts[a] * counts[group, own]
        p = probabilities[group]
        for a in range(n_active):
            line, own, expected = hessian[active[a]], classes[active[a]], rows * masses[a]
            # The intercepts stand side by side, which makes a quick loop among many classes.
            for k in range(min(a + 1, n_classes)):
                line[k] -= expected * p[k]
            line[own] += expected
            for b in range(n_classes, a + 1):
                j = active[b]
                line[j] += expected * (amounts[b] * (classes[j] == own) - masses[b])

    for i in range(len(point)):
        for j in range(i):
            hessian[j, i] = hessian[i, j]
        # Adding the same to all intercepts changes nothing; a nudge keeps the Hessian definite.
        hessian[i, i] += 1e-10 * hessian[i, i] + 1e-10
        if i >= n_classes:
            objective += point[i] * (optimism[i - n_classes] + ridge * point[i] / 2)
            gradient[i] += optimism[i - n_classes] + ridge * point[i]
            hessian[i, i] += ridge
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

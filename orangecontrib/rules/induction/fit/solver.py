"""The rules' weights: minimise a loss + Σ γw + ridge · Σ w²/2 over weights w ≥ 0.

Rows on which every rule fires alike are one group, so a solve costs groups, not rows.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.linalg.lapack import dposv

from ..losses.loss import Loss
from ..runtime.jit import kernel

#: Keeps a pure rule's weight finite.
RIDGE = 0.001
_LONGEST_STEP = 4.0
_TOLERANCE = 1e-7
_MOST_TRIES = 16


@dataclass(frozen=True)
class LinearFit:
    """Rules' weights on one table. Methods return new fits."""

    loss: Loss
    ridge: float
    group: np.ndarray  # of each row
    hits: np.ndarray  # groups × outputs
    sizes: np.ndarray  # each group's weight
    firing: np.ndarray  # groups × rules
    targets: np.ndarray  # of each rule; see `Loss.aim`
    optimism: np.ndarray
    weights: np.ndarray
    intercepts: np.ndarray
    #: Called between passes over the groups, so that it may cancel by raising.
    check: Callable[[], object]
    #: These are as of the last `at` or `solved`.
    means: np.ndarray  # groups × outputs
    objective: float
    gradient: np.ndarray
    hessian: np.ndarray

    @classmethod
    def empty(
        cls, loss: Loss, check: Callable[[], object] = lambda: None, ridge: float = RIDGE
    ) -> Self:
        hits, sizes = loss.as_one_group
        none = np.zeros(0)
        return cls(
            loss=loss,
            ridge=ridge,
            group=np.zeros(len(loss.weights), dtype=np.int64),
            hits=hits,
            sizes=sizes,
            firing=np.zeros((1, 0), dtype=np.float32),
            targets=np.zeros(0, dtype=np.int64),
            optimism=none,
            weights=none,
            intercepts=loss.prior,
            check=check,
            means=none,
            objective=math.nan,
            gradient=none,
            hessian=none,
        ).at(loss.prior)

    @property
    def point(self) -> np.ndarray:
        """The intercepts, and then the weights."""
        return np.concatenate([self.intercepts, self.weights])

    @cached_property
    def outputs(self) -> np.ndarray:
        """The output of each entry of `point`."""
        return np.concatenate([np.arange(len(self.intercepts)), self.loss.aim(self.targets)[0]])

    @cached_property
    def signs(self) -> np.ndarray:
        """For each entry of `point`, 1 if it raises its output and −1 if it lowers it."""
        return np.concatenate([np.ones(len(self.intercepts)), self.loss.aim(self.targets)[1]])

    @property
    def unpenalised(self) -> float:
        """The loss alone."""
        return self.objective - float(
            self.weights @ (self.optimism + self.ridge * self.weights / 2)
        )

    @property
    def is_flawless(self) -> bool:
        return self.loss.is_flawless(self.means, self.hits)

    @cached_property
    def covariance(self) -> np.ndarray:
        """The inverse Hessian. Weights at 0 are held fixed, and have zeros."""
        free = np.flatnonzero(np.append(np.ones(len(self.intercepts)), self.weights))
        free = free[self.loss.redundant :]
        inverse = np.zeros_like(self.hessian)
        inverse[np.ix_(free, free)] = np.linalg.inv(self.hessian[np.ix_(free, free)])
        return inverse

    @property
    def variances(self) -> np.ndarray:
        """Of each weight; 1 for one at 0."""
        return np.where(self.weights > 0, self.covariance.diagonal()[len(self.intercepts) :], 1.0)

    @property
    def worths(self) -> np.ndarray:
        """What leaving out each rule would add to the objective, to second order."""
        return self.weights**2 / self.variances / 2

    def row_means(self, target: int) -> np.ndarray:
        return self.means[:, self.loss.aim(target)[0]].take(self.group)

    def adding(
        self,
        firings: Iterable[np.ndarray],
        targets: Sequence[int] | np.ndarray,
        optimism: Sequence[float] | np.ndarray,
        weights: Sequence[float] | np.ndarray | None = None,
    ) -> Self:
        """With more rules, each of which fires so far on each row. Not solved yet."""
        group, origin = self.group, np.arange(len(self.sizes))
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
        hits, sizes = self.loss.grouped(group, len(columns))
        return replace(
            self,
            group=group,
            hits=hits,
            sizes=sizes,
            firing=columns,
            targets=np.append(self.targets, targets).astype(np.int64),
            optimism=np.append(self.optimism, optimism),
            weights=np.append(self.weights, np.zeros(len(splits)) if weights is None else weights),
        )

    def keeping(self, rules: Sequence[int] | np.ndarray) -> Self:
        """With only the rules at these indices. Not solved again."""
        rules, n_outputs = np.asarray(rules, dtype=np.intp), len(self.intercepts)
        kept = np.concatenate([np.arange(n_outputs), n_outputs + rules])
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
            hits=np.column_stack([np.bincount(joined, hits) for hits in self.hits.T]),
            sizes=np.bincount(joined, self.sizes),
            firing=self.firing[first],
            means=self.means[first],
        )

    def solved(self, bar: float = math.inf) -> Self:
        """Newton's method under the bounds, from the present weights.

        It gives up, with an objective above `bar`, once it is plain that it will not get below.
        """
        point, n_outputs = self.point, len(self.intercepts)
        objective, gradient, hessian, means = self._derivatives(point)
        for _ in range(200):
            step = _bounded_step(point, gradient, hessian, n_outputs)
            slope = float(gradient @ step)
            # The slope is twice what Newton's step expects to gain.
            if slope > -_TOLERANCE - 1e-13 * objective or objective + slope > bar:
                break
            scale = min(1.0, _LONGEST_STEP / np.abs(step).max())
            while True:
                moved = point + scale * step
                moved[n_outputs:].clip(min=0, out=moved[n_outputs:])
                reached, gradient, hessian, means = self._derivatives(moved)
                if reached <= objective + 1e-4 * scale * slope or scale < 1e-6:
                    break
                scale /= 2
            point, objective = moved, reached
        return self._with(point, objective, gradient, hessian, means)

    def at(self, point: np.ndarray) -> Self:
        """With these intercepts and weights."""
        return self._with(point, *self._derivatives(point))

    def rebased(self, loss: Loss) -> Self:
        """The same weights under another loss on the same rows, with new intercepts."""
        hits, sizes = loss.grouped(self.group, len(self.sizes))
        fit, point = replace(self, loss=loss, hits=hits, sizes=sizes), self.point
        free = slice(len(self.intercepts))
        point[free] += loss.prior - self.loss.prior
        for _ in range(50):
            fit = fit.at(point.copy())
            step = np.linalg.solve(fit.hessian[free, free], -fit.gradient[free])
            if -fit.gradient[free] @ step < 1e-18 * sizes.sum():
                break
            point[free] += step / max(np.abs(step).max(), 1.0)
        return fit

    def carried(self, loss: Loss, firings: Iterable[np.ndarray]) -> Self:
        """The same weights on other rows, with the optimism that holds them there."""
        none = np.zeros(len(self.weights))
        fit = self.empty(loss, self.check).adding(firings, self.targets, none, self.weights)
        fit = fit.rebased(loss)
        return replace(fit, optimism=-fit.gradient[len(fit.intercepts) :]).solved()

    def row_gains(self, rule: int) -> np.ndarray:
        """By how much each row's loss falls if the rule covers it, at the present weights."""
        self.check()
        loss, (output, sign) = self.loss, self.loss.aim(self.targets[rule])
        weight = sign * self.weights[rule]
        without = -weight * self.firing[:, rule].astype(float)
        rise = loss.rise(self.means, output, without, weight).take(self.group)
        return weight * loss.hits(output) - rise * loss.weights

    def likeness(self, fires: np.ndarray, target: int) -> np.ndarray:
        """The correlation of each rule's firing, for a target, with another's firing on each row.

        That is 0 for a rule of another target, unless there are only two.
        """
        means, variances = self._moments
        weighted = self.loss.weights * fires / self.sizes.sum()
        covered = np.bincount(self.group, weighted, len(self.sizes)).astype(np.float32)
        mean = weighted.sum()
        covariances = np.einsum("g,gr->r", covered, self.firing) - mean * means
        variance = np.sum(weighted * fires) - mean**2
        signs = np.where(self.targets == target, 1, -(len(self.intercepts) <= 2))
        return signs * covariances / np.sqrt((variances * variance).clip(min=1e-300))

    @cached_property
    def _moments(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and variance of each rule's firing."""
        sizes = self.sizes / self.sizes.sum()
        means = np.einsum("g,gr->r", sizes, self.firing)
        return means, np.einsum("g,gr,gr->r", sizes, self.firing, self.firing) - means**2

    def _derivatives(self, point: np.ndarray) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        """The objective, its gradient and Hessian, and the means."""
        self.check()
        size, means = len(point), np.empty(self.hits.shape)
        _fill_scores(self.firing, self.outputs, self.signs * point, means)
        loss = self.loss.value(means, self.hits, self.sizes) + self.loss.offset
        gradient, hessian = np.zeros(size), np.zeros((size, size))
        groups = self.firing, self.hits, self.sizes, means
        scratch = np.empty(size, dtype=np.uint64), np.empty(size), np.empty(size)
        _add_derivatives(*groups, self.outputs, *self.loss.variance, *scratch, gradient, hessian)
        penalty = _add_penalty(self.optimism, self.ridge, self.signs, point, gradient, hessian)
        return loss + penalty, gradient, hessian, means

    def _with(self, point: np.ndarray, *derivatives: Any) -> Self:
        intercepts, weights = point[: len(self.intercepts)], point[len(self.intercepts) :]
        found = dict(zip(("objective", "gradient", "hessian", "means"), derivatives))
        weights = np.where(weights > 1e-9, weights, 0.0)
        return replace(self, intercepts=intercepts, weights=weights, **found)


def _bounded_step(
    point: np.ndarray, gradient: np.ndarray, hessian: np.ndarray, n_outputs: int
) -> np.ndarray:
    """Newton's step, bent along each bound that it meets."""
    free = (point > 0) | (gradient < 0)
    free[:n_outputs] = True
    step = np.zeros(len(point))
    while True:
        at = free.nonzero()[0]
        rows = hessian[at]
        direction = dposv(rows[:, at], -gradient[at] - rows @ step)[1]
        reached = point[at] + step[at]
        blocked = (reached + direction)[n_outputs:] < 0
        if not blocked.any():
            step[at] += direction
            return step
        blockers = n_outputs + blocked.nonzero()[0]
        lengths = reached[blockers] / -direction[blockers]
        first = at[blockers[lengths.argmin()]]
        step[at] += lengths.min() * direction
        step[first], free[first] = -point[first], False


@kernel
def _fill_scores(
    firing: np.ndarray, outputs: np.ndarray, point: np.ndarray, scores: np.ndarray
) -> None:
    n_groups, n_outputs = scores.shape
    for group in range(n_groups):
        for k in range(n_outputs):
            scores[group, k] = point[k]
    # Within a few groups that the cache holds, no addition has to wait for the one before it.
    for start in range(0, n_groups, 64):
        for rule in range(firing.shape[1]):
            output, weight = np.uint64(outputs[n_outputs + rule]), point[n_outputs + rule]
            for group in range(np.uint64(start), np.uint64(min(start + 64, n_groups))):
                scores[group, output] += firing[group, rule] * weight


@kernel
def _add_derivatives(
    firing: np.ndarray,
    hits: np.ndarray,
    sizes: np.ndarray,
    means: np.ndarray,
    outputs: np.ndarray,
    constant: float,
    linear: float,
    square: float,
    active: np.ndarray,
    amounts: np.ndarray,
    masses: np.ndarray,
    gradient: np.ndarray,
    hessian: np.ndarray,
) -> None:
    """The loss's gradient, and the lower half of its Hessian. The floats are its `Variance`."""
    n_groups, n_outputs = hits.shape
    # An intercept is a rule that always fires.
    for k in range(n_outputs):
        active[k], amounts[k] = k, 1.0
    for group in range(n_groups):
        n_active, size, mean = n_outputs, sizes[group], means[group]
        for rule in range(firing.shape[1]):
            active[n_active], amounts[n_active] = n_outputs + rule, firing[group, rule]
            n_active += firing[group, rule] > 0
        for a in range(n_active):
            own = np.uint64(outputs[active[a]])
            masses[a] = amounts[a] * mean[own]
            gradient[active[a]] += size * masses[a] - amounts[a] * hits[group, own]
            alone = size * (constant * amounts[a] + linear * masses[a])
            line, coupled = hessian[active[a]], size * square * masses[a]
            # The intercepts stand side by side, which makes a quick loop among many outputs.
            for k in range(min(a + 1, n_outputs)):
                line[k] += coupled * mean[k]
            line[own] += alone
            for b in range(n_outputs, a + 1):
                j = active[b]
                line[j] += alone * amounts[b] * (np.uint64(outputs[j]) == own) + coupled * masses[b]


@kernel
def _add_penalty(
    optimism: np.ndarray,
    ridge: float,
    signs: np.ndarray,
    point: np.ndarray,
    gradient: np.ndarray,
    hessian: np.ndarray,
) -> float:
    """Returns the penalty, and completes the gradient and the Hessian with it and the signs."""
    penalty, n_outputs = 0.0, len(point) - len(optimism)
    for i in range(len(point)):
        gradient[i] *= signs[i]
        for j in range(i):
            hessian[j, i] = hessian[i, j] = hessian[i, j] * signs[i] * signs[j]
        # Adding the same to all intercepts may change nothing; a nudge keeps the Hessian definite.
        hessian[i, i] += 1e-10 * hessian[i, i] + 1e-10
        if i >= n_outputs:
            penalty += point[i] * (optimism[i - n_outputs] + ridge * point[i] / 2)
            gradient[i] += optimism[i - n_outputs] + ridge * point[i]
            hessian[i, i] += ridge
    return penalty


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
    Graded conditions make long lists, of which only the newest entries are tried.
    """
    n_groups = 0
    for row in range(len(old)):
        head = np.uint64(2 * old[row] + (firing[row] > 0))
        group, tries = heads[head], _MOST_TRIES
        while group >= 0 and value[group] != firing[row]:
            group, tries = link[group] if tries else -1, tries - 1
        if group < 0:
            group = n_groups
            n_groups += 1
            source[group], value[group], link[group] = old[row], firing[row], heads[head]
            heads[head] = group
        new[row] = group
    return n_groups

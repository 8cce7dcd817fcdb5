"""What a search looks for. One beam search serves every kind of score.

A histogram holds four sums per bin, and their meaning goes with the kind:

    kind        size             hits       extra                       rows
    CHI         n                s
    MEASURE     n                s
    COVERING    n                s          largest 1 − held quality
    RESIDUAL    the loss's curvature, descent and skew; see `Loss`          n
"""

import math
from typing import NamedTuple

import numpy as np

from ..chance import evc
from ..runtime.jit import kernel_part
from .measures import measure

CHI, MEASURE, COVERING, RESIDUAL = range(4)
SIZE, HITS, EXTRA, ROWS = range(4)
#: How much a rule must raise a row's held quality.
LEAST_RAISE = 0.001
#: Keeps a gain finite where the model is all but certain.
LEAST_CURVATURE = 0.001


class Formula(NamedTuple):
    """The numbers that a kernel needs to score a refinement."""

    kind: int
    size: float  # of the whole table
    hits: float
    measure: int = 0
    m: float = 0.0
    mu: float = 0.0  # for the length being searched
    beta: float = 0.0
    condition_chi: float = 0.0
    min_coverage: float = 0.0


class Score(NamedTuple):
    formula: Formula
    in_class: np.ndarray
    weights: np.ndarray
    #: Rows × 1 in covering: 1 − held quality. Rows × 4 for residuals: what a row adds to its bin.
    state: np.ndarray = np.zeros((0, 0))
    #: Lengths × (μ, β).
    law: np.ndarray | None = None


def chi_score(in_class: np.ndarray, weights: np.ndarray) -> Score:
    """EVC's statistic, before its correction."""
    formula = Formula(CHI, float(weights.sum()), float((weights * in_class).sum()))
    return Score(formula, in_class, weights)


def measure_score(
    which: int, in_class: np.ndarray, weights: np.ndarray, size: float, hits: float, m: float
) -> Score:
    """A textbook measure, where `size` and `hits` count the rows that are left.

    Only a condition that raises its parent's accuracy is scored. Ties go to the wider rule,
    by adding less than 1e-9.
    """
    formula = Formula(MEASURE, float(size), float(hits), measure=which, m=float(m))
    return Score(formula, in_class, weights)


def covering_score(
    base: Score, room: np.ndarray, law: np.ndarray, m: float, condition_chi: float
) -> Score:
    """1 + q for a rule that raises some row's held quality; else minus how far it falls short."""
    formula = base.formula._replace(kind=COVERING, m=float(m), condition_chi=float(condition_chi))
    return base._replace(formula=formula, state=room[:, None], law=law)


def residual_score(derivatives: np.ndarray, curvature: float) -> Score:
    """Twice what a rule would take off a model's loss; see `residual_chi`.

    `derivatives` is rows × 4, from the loss, and `curvature` is that of all the rows searched.
    """
    no_labels = np.zeros(0, dtype=bool), np.zeros(0)
    return Score(Formula(RESIDUAL, float(curvature), 0.0), *no_labels, derivatives)


@kernel_part
def residual_chi(curvature: float, descent: float, skew: float, total_curvature: float) -> float:
    """descent²/curvature, with an intercept free to move too. It is on the scale of χ.

    That overstates a few surprising rows of an unlikely class, so the skew tempers it, as in
    Bennett's bound.
    """
    if descent <= 0 or curvature <= 0:
        return 0.0
    part = curvature / total_curvature
    spread = curvature * max(1 - part, 0.0) + LEAST_CURVATURE
    z2 = descent * descent / spread
    u = skew / curvature * (1 - 2 * part) * descent / spread
    return z2 if u < 1e-4 else z2 * 2 * ((1 + u) * math.log1p(u) - u) / (u * u)


@kernel_part
def sieve(
    f: Formula, parent_size: float, parent_hits: float, need: float
) -> tuple[float, float, float]:
    """(rate, total, factor) of a test with no logarithms that all scores above `need` pass:

    hits − rate·size > 0, and its square ≥ factor · size · (total − size).
    It rests on G being at most twice Pearson's statistic.
    """
    if f.kind == RESIDUAL:
        return 0.0, f.size, max(need, 0.0) / f.size
    if f.kind == CHI:
        rate = f.hits / f.size
        return rate, f.size, max(need, 0.0) * rate * (1 - rate) / (2 * f.size)
    rate = parent_hits / parent_size
    return rate, parent_size, max(f.condition_chi, 0.0) * rate * (1 - rate) / (2 * parent_size)


@kernel_part
def _g_bound(n: float, s: float, N: float, S: float) -> float:
    """Just above G, and several times as fast, by log u ≤ (u − 1)(u + 5)/(4u + 2)."""
    prior = S / N
    a, b, c, d = n * prior, n * (1 - prior), (N - n) * prior, (N - n) * (1 - prior)
    e = s - a
    if e <= 0:
        return 0.0
    return 1e-9 + e * (
        (a + e) * (6 * a + e) / (a * (3 * a + 2 * e))
        - (b - e) * (6 * b - e) / (b * (3 * b - 2 * e))
        - (c - e) * (6 * c - e) / (c * (3 * c - 2 * e))
        + (d + e) * (6 * d + e) / (d * (3 * d + 2 * e))
    )


@kernel_part
def rate_refinement(
    f: Formula,
    size: float,
    hits: float,
    extra: float,
    parent_size: float,
    parent_hits: float,
    parent_charge: float,
    own_charge: float,
    floor: float,
) -> float:
    """The score of a refinement. One that cannot reach `floor` may get −inf."""
    charge = parent_charge + own_charge
    if f.kind == MEASURE:
        if hits * parent_size <= parent_hits * size * (1 + 1e-12):
            return -math.inf
        return measure(f.measure, size, hits, f.size, f.hits, f.m) + 1e-9 * size / f.size
    if f.kind != COVERING:
        if f.kind == CHI:
            if _g_bound(size, hits - 0.5, f.size, f.hits) - charge < floor:
                return -math.inf
            statistic = evc.chi(size, hits, f.size, f.hits)
        else:
            statistic = residual_chi(size, hits, extra, f.size)
        return statistic - charge if statistic > charge else -math.inf

    N, S, mu = f.size, f.hits, f.mu + charge
    needed = 1 - extra + LEAST_RAISE
    least = max(floor - 1, needed) if floor > 0 else needed + floor
    least_hits = least * (size + f.m) - f.m * S / N
    if least > S / N and hits - 0.5 < least_hits:
        return -math.inf
    if _g_bound(size, hits - 0.5, parent_size, parent_hits) - own_charge < f.condition_chi:
        return -math.inf
    chi = evc.chi(size, hits, N, S)
    if least > S / N:
        # G is convex in s and χ̃ ≤ χ − μ, so its tangent bounds s̃ without solving for it.
        if chi <= max(mu, 0.0):
            return -math.inf
        if hits - 0.5 - max(mu, 0.0) / evc.g_slope(size, hits - 0.5, N, S) < least_hits:
            return -math.inf
    if evc.chi(size, hits, parent_size, parent_hits) - own_charge < f.condition_chi:
        return -math.inf
    q = evc.quality(size, hits, N, S, mu, f.beta, f.m)
    if q >= needed:
        return 1 + q
    if q - needed < floor or evc.quality(hits, hits, N, S, mu, f.beta, f.m) < needed:
        return -math.inf
    return q - needed - 1e-6 / (1 + chi)  # χ orders the rules that all have the prior's quality

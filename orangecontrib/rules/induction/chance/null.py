"""How good the best rule looks on shuffled labels: a Gumbel law per rule length."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from ..runtime.workers import Workers
from ..search.beam import Limits, search
from ..search.scores import Score, chi_score, residual_score
from ..table.binning import Binned
from . import evc

SHUFFLES = 20
#: The maxima all but stop growing once the sample has so many rows, and so many of the class.
SAMPLE_ROWS = 30_000
SAMPLE_ROWS_OF_CLASS = 1_000
#: This share of those rows is enough where little hangs on the exact law.
_QUICK = 0.1
#: Classes whose log odds round to the same multiple of this share their shuffles.
_LOG_ODDS_STEP = 0.5

#: Draws the labels in a random order, and gives the score to search them by.
Shuffle = Callable[[np.random.Generator], Score]


def null_laws(
    binned: Binned,
    priors: Mapping[int, float],
    limits: Limits,
    n_shuffles: int,
    seed: int,
    workers: Workers,
    quickly: bool = False,
) -> dict[int, np.ndarray]:
    """For each class in `priors`, lengths × (μ, β), from length 1 to `limits.max_length`."""
    alike: dict[int, list[int]] = defaultdict(list)
    shares = {}
    for target, prior in priors.items():
        # A single condition for a class is its negation for all the others.
        shares[target] = share = min(prior, 1 - prior) if limits.max_length == 1 else prior
        alike[round(math.log(share / (1 - share)) / _LOG_ODDS_STEP)].append(target)
    laws = {}
    for targets in alike.values():
        prior = float(np.mean([shares[target] for target in targets]))
        maxima = shuffled_maxima(binned, prior, limits, n_shuffles, seed, workers, quickly)
        laws.update(dict.fromkeys(targets, evc.gumbel_law(maxima)))
    return laws


def shuffled_maxima(
    binned: Binned,
    prior: float,
    limits: Limits,
    n_shuffles: int,
    seed: int,
    workers: Workers,
    quickly: bool = False,
) -> np.ndarray:
    """Shuffles × lengths: the highest χ of a rule of at most that length."""

    def shuffler(rows: np.ndarray, weights: np.ndarray) -> Shuffle:
        labels = np.arange(len(rows)) < min(max(round(prior * len(rows)), 1), len(rows) - 1)
        return lambda rng: chi_score(binned.units.shuffled(labels, rows, rng), weights)

    enough = max(SAMPLE_ROWS, SAMPLE_ROWS_OF_CLASS / min(prior, 1 - prior))
    return _maxima(
        binned, shuffler, enough * (_QUICK if quickly else 1), limits, n_shuffles, seed, workers
    )


def residual_law(
    binned: Binned,
    derivatives: np.ndarray,
    limits: Limits,
    n_shuffles: int,
    seed: int,
    workers: Workers,
    quickly: bool = False,
    in_place: bool = False,
) -> np.ndarray:
    """Lengths × (μ, β) of the best score statistic, when the rows' `derivatives` are shuffled.

    If `in_place`, they get random signs instead, so that rows with more noise stay together.
    """
    per_weight = derivatives / binned.weights[:, None]

    def shuffler(rows: np.ndarray, weights: np.ndarray) -> Shuffle:
        def shuffle(rng: np.random.Generator) -> Score:
            sources = rows if in_place else binned.units.shuffled(rows, rows, rng)
            drawn = per_weight.take(sources, axis=0) * weights[:, None]
            if in_place:
                drawn[:, 1] *= binned.units.shuffled(np.arange(len(rows)) % 2 * 2 - 1, rows, rng)
            curvature, descent = drawn[:, 0].sum() + 1e-300, drawn[:, 1].sum()
            drawn[:, 1] -= drawn[:, 0] * (descent / curvature)
            return residual_score(drawn, curvature)

        return shuffle

    enough = SAMPLE_ROWS * (_QUICK if quickly else 1)
    return evc.gumbel_law(_maxima(binned, shuffler, enough, limits, n_shuffles, seed, workers))


def _maxima(
    binned: Binned,
    shuffler: Callable[[np.ndarray, np.ndarray], Shuffle],
    enough: float,
    limits: Limits,
    n_shuffles: int,
    seed: int,
    workers: Workers,
) -> np.ndarray:
    """On a sample with `enough` evidence. `shuffler` gets the sample's rows and weights."""
    units, total = binned.units, binned.weights.sum()
    n_observations = int(units.observations.sum())
    enough *= n_observations / total
    size = max(2, round(min(n_observations, enough, max(binned.n_rows, 10 * SAMPLE_ROWS))))
    rows, grid = units.sample(size, seed), binned.grid
    if not size == n_observations == binned.n_rows:
        grid = grid._replace(codes=binned.codes.take(rows, axis=1))
    weights = (binned.weights / units.observations)[rows]
    limits = limits._replace(min_coverage=limits.min_coverage * weights.sum() / total)
    shuffled = shuffler(rows, weights)

    def maxima(shuffle: int) -> np.ndarray:
        beam = search(grid, shuffled(np.random.default_rng([seed, shuffle])), limits, workers)
        highest = np.zeros(limits.max_length)
        highest[: len(beam.levels)] = beam.scores[beam.best]
        return np.maximum.accumulate(highest)

    return np.array(workers.map(maxima, range(n_shuffles), grid.codes.size * n_shuffles))

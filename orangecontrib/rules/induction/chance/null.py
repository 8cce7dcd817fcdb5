"""How good the best rule looks on shuffled labels: a Gumbel law per rule length."""

import math
from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ..runtime.workers import Workers
from ..search.beam import Limits, search
from ..search.scores import chi_score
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
    units, total = binned.units, binned.weights.sum()
    n_observations = int(units.observations.sum())
    enough = max(SAMPLE_ROWS, SAMPLE_ROWS_OF_CLASS / min(prior, 1 - prior)) * n_observations / total
    enough *= _QUICK if quickly else 1
    size = max(2, round(min(n_observations, enough, max(binned.n_rows, 10 * SAMPLE_ROWS))))
    rows, grid = units.sample(size, seed), binned.grid
    if not size == n_observations == binned.n_rows:
        grid = grid._replace(codes=binned.codes.take(rows, axis=1))
    weights = (binned.weights / units.observations)[rows]
    limits = limits._replace(min_coverage=limits.min_coverage * weights.sum() / total)
    labels = np.arange(size) < min(max(round(prior * size), 1), size - 1)

    def maxima(shuffle: int) -> np.ndarray:
        in_class = units.shuffled(labels, rows, np.random.default_rng([seed, shuffle]))
        beam = search(grid, chi_score(in_class, weights), limits, workers)
        highest = np.zeros(limits.max_length)
        highest[: len(beam.levels)] = beam.scores[beam.best]
        return np.maximum.accumulate(highest)

    return np.array(workers.map(maxima, range(n_shuffles), grid.codes.size * n_shuffles))

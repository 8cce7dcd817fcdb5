"""How much log-likelihood a rule must earn to stay in a refined model.

Real tables hold many weak effects, so a rule need not be significant given the others. But
where the evidence says that only noise is left, it must earn what chance's best rule would.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..chance import evc
from ..fit.problem import Candidate, Problem
from ..fit.selection import Stage
from ..search.beam import column_scores
from ..search.scores import chi_score

#: A rule, and each of its steps, must take this much off the mean log loss…
PER_ROW = 0.00005
#: …and earn this share of what the weakest rule earns. Real effects tail off gradually, so
#: what lies below a cliff in the gains is noise.
CLIFF = 0.04
#: The false discovery rate among the columns that count as related to the class.
DISCOVERY = 0.2


class Prices(NamedTuple):
    rule: float
    #: Of a step, by its column.
    steps: list[float]
    #: What chance's best condition earns.
    chance: float

    def of(self, rules: Sequence[Candidate]) -> np.ndarray:
        price = self.steps.__getitem__
        return np.array([self.rule + sum(map(price, rule.columns)) for rule in rules])


def prices(problem: Problem, stage: Stage, related: np.ndarray) -> Prices:
    """The prices for the next change of a model. `related` is from `related_columns`."""
    mu_1 = max(float(mu[0]) for mu in problem.mu.values())
    chance = max(mu_1 / 2, 0.0)
    price = PER_ROW * problem.total
    if stage.rules:
        price = max(price, CLIFF * float(stage.fit.losses.min()))
    price = min(price, chance)
    # A column that tells nothing alone must prove itself once. The first rule has passed the
    # test of the whole model.
    steps = np.where(related | (not stage.rules), price, chance)
    steps[[column for rule in stage.rules for column in rule.columns]] = price
    if problem.settings.att_sig is not None:
        steps = steps.clip(min=evc.critical_chi(problem.settings.att_sig, mu_1) / 2)
    return Prices(price, steps.tolist(), chance)


def related_columns(problem: Problem) -> np.ndarray:
    """Which columns tell something of the class alone, by Benjamini and Hochberg's rule."""
    binned, n_columns = problem.binned, problem.binned.n_columns

    def chances_for(target: int) -> list[float]:
        score = chi_score(problem.in_class(target), binned.weights)
        mu = problem.mu[target][0] - evc.GUMBEL_SCALE * math.log(n_columns)  # of one column
        chis = column_scores(binned.grid, score, problem.workers)
        return [math.exp(evc.log_chance(chi, mu)) for chi in chis]

    by_class = problem.workers.map(chances_for, list(problem.mu), binned.codes.size)
    # With two classes, both test the same cuts.
    chances = np.minimum(np.min(by_class, axis=0) * (len(by_class) if len(by_class) > 2 else 1), 1)
    rate = max(DISCOVERY, problem.settings.rule_sig)
    ordered = np.sort(chances)
    passing = ordered[ordered <= rate * np.arange(1, n_columns + 1) / n_columns]
    return chances <= passing.max(initial=-1)

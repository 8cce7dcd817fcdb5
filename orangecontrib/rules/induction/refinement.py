"""Refinement: forward selection that also searches the residuals, and tidies its rules."""

import math
from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np

from . import evc
from .pool import Pool
from .problem import Candidate, Problem
from .residuals import residual_rules
from .selection import Stage
from .tidying import TIE, Tidier

#: A step of a rule must take at least this much off the mean log loss…
PRICE_PER_ROW = 0.0001
#: …and earn this share of what the weakest rule earns. Real weak effects tail off gradually,
#: so that what lies below a cliff in the gains is noise.
CLIFF = 0.05
#: Selection ends when so many candidates in a row did not keep their promise.
_TRIALS = 3


def refine(problem: Problem, seeds: list[Candidate]) -> Iterator[Stage]:
    """The model after each step, from covering's rules on. The last one is final."""
    stage = Stage.empty(problem)
    yield stage
    waiting = deque(problem.mu)  # the classes, the one searched longest ago first
    found = seeds + _search(problem, stage, waiting)
    if not problem.has_signal(found):
        found = _search(problem, stage, waiting, pairs=True)
        if not problem.has_signal(found):
            return
    selection = _Selection(problem, found)

    last_resorts = 0
    while True:
        tidier = Tidier(problem, step_price(problem, stage))
        grown = selection.grown(stage, tidier)
        if grown is not None:
            stage, last_resorts = grown, 0
            yield stage
            # Searching every class at every step would take classes² searches.
            targets = [stage.rules[-1].target] if stage.rules else []
            targets += [target for target in waiting if target not in targets][:1]
            for target in targets:
                waiting.remove(target)
                waiting.append(target)
            selection.pool.extend(_search(problem, stage, targets))
        elif last_resorts == 0:
            last_resorts, swept = 1, tidier.swept(stage)
            if swept is not stage or len(waiting) > 2:
                stage = swept
                selection.pool.extend(_search(problem, stage, waiting))
            selection.pool.extend(_search(problem, stage, waiting, pairs=True))
        else:
            break
    stage = tidier.rounded(stage)
    yield stage._replace(at_limit=selection.held_back and selection.is_full(stage))


def step_price(problem: Problem, stage: Stage) -> float:
    """The log-likelihood that each step of a rule must earn; at most what chance's best does."""
    mu_1 = max(float(mu[0]) for mu in problem.mu.values())
    price = PRICE_PER_ROW * problem.total
    if stage.rules:
        price = max(price, CLIFF * float(stage.fit.losses().min()))
    price = max(min(price, mu_1 / 2), 0.0)
    att_sig = problem.settings.att_sig
    return price if att_sig is None else max(price, evc.critical_chi(att_sig, mu_1) / 2)


class _Selection:
    def __init__(self, problem: Problem, candidates: list[Candidate]) -> None:
        self.pool = Pool(problem)
        self.pool.extend(candidates)
        #: Whether `max_rules` ever kept out a rule that would have gained.
        self.held_back = False
        self._limit = problem.settings.max_rules or math.inf
        self._tried: set[Candidate] = set()

    def is_full(self, stage: Stage) -> bool:
        return len(stage.rules) >= self._limit

    def grown(self, stage: Stage, tidier: Tidier) -> Stage | None:
        """A better model with one more rule, or at the limit with one swapped; None if none."""
        candidates = self.pool.candidates
        promises = self.pool.gains(stage.fit) / 2 - tidier.price * np.array(self.pool.steps)
        trials = 0
        for index in np.argsort(-promises, kind="stable"):
            if promises[index] < TIE or trials == _TRIALS:
                break
            if candidates[index] in self._tried:
                continue
            self._tried.add(candidates[index])
            trials += 1
            grown = tidier.adding(stage, candidates[index])
            if len(grown.rules) > self._limit:
                self.held_back |= tidier.improves(grown, stage)
                grown = tidier.without_weakest(grown)
            if tidier.improves(grown, stage):
                return grown
        return None


def _search(
    problem: Problem, stage: Stage, targets: Iterable[int], pairs: bool = False
) -> list[Candidate]:
    found = problem.workers.map(
        lambda target: residual_rules(problem, stage.fit, target, pairs),
        sorted(targets),
        4 * problem.binned.codes.size,
    )
    return [candidate for of_class in found for candidate in of_class]

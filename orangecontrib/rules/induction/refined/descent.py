"""Lowering an objective by moves: add a rule, drop one, edit one, or merge two.

Each move is forecast to second order, and made only if solving again bears that out.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

import numpy as np

from ..fit.pool import Candidate
from ..fit.selection import Stage
from ..table.terms import merge, split
from .objective import Objective
from .shortlist import Move, Shortlist

#: The residuals are searched again once the best move has fallen to this share of the first.
_STALE = 0.5
#: A search is spent if it gains less than a condition's price, or this share of the gains so far.
_SPENT = 0.01
#: So many forecasts in a row may fail.
_TRIALS = 6
#: Among many classes, rules hardly touch, and (classes / this)² more moves are made at a time.
_FEW_CLASSES = 12


class Descent:
    """Local search on one objective. `seeds` are the first candidates."""

    def __init__(self, objective: Objective, seeds: Iterable[Candidate] = ()) -> None:
        self._objective, self._problem = objective, objective.problem
        self._shortlist = Shortlist(objective)
        self._shortlist.propose(seed[:2] for seed in seeds if not seed.is_kept)
        self._failed: set[tuple] = set()
        self._limit = self._problem.settings.max_rules or math.inf
        self._at_once = 1 + self._problem.n_targets**2 // _FEW_CLASSES**2

    def stages(self, stage: Stage) -> Iterator[Stage]:
        """The model after each move from a stage on.

        Plain searches go on until one is spent. It ends when a thorough search is spent too.
        """
        objective, shortlist = self._objective, self._shortlist
        yield (stage := self.pruned(stage._replace(at_limit=False)))
        self._edit(stage, stage.rules)
        thorough, first_loss = False, objective.first_stage().fit.objective
        while True:
            self._search(stage, thorough)
            start, least_merit = stage, 0.0
            while made := self._make(
                stage, shortlist.moves(stage, self._room(stage) > 0, least_merit)
            ):
                moved, merit = made
                least_merit = least_merit or _STALE * merit * (not thorough)
                self._edit(moved, set(moved.rules) - set(stage.rules))
                yield (stage := moved)
            cost = objective.cost(stage)
            least = max(objective.price, _SPENT * min(first_loss - cost, stage.fit.objective))
            is_spent = objective.cost(start) - cost <= least
            if is_spent and thorough:
                yield stage._replace(at_limit=shortlist.held_back and self._room(stage) <= 0)
                return
            thorough = is_spent

    def last(self, stage: Stage) -> Stage:
        return deque(self.stages(stage), maxlen=1)[0]

    def pruned(self, stage: Stage) -> Stage:
        """Without the rules that no longer earn their price."""
        objective = self._objective
        objective.update(stage)
        while stage.rules:
            prices = objective.price * objective.lengths(stage.rules)
            worth = np.where(prices > 0, stage.fit.worths / prices.clip(min=1e-9), np.inf)
            weakest = int(worth.argmin())
            if worth[weakest] >= 1:
                break
            bar = stage.fit.objective + prices[weakest]
            smaller = stage.changed(self._problem.binned, removed=[weakest], bar=bar)
            if objective.cost(smaller) >= objective.cost(stage):
                break
            stage = smaller
        return stage

    def shortened(self, stage: Stage) -> Stage:
        """Also without the steps that do not earn their price even if all weights stand."""
        stage = self.pruned(stage)
        while made := self._make(stage, self._shortenings(stage)):
            stage, _ = made
        return stage

    def _room(self, stage: Stage) -> float:
        return self._limit - len(stage.rules)

    def _search(self, stage: Stage, thorough: bool) -> None:
        problem, search = self._problem, partial(self._objective.searched, stage, thorough=thorough)
        found = problem.workers.map(search, problem.targets, 4 * problem.binned.codes.size)
        self._shortlist.propose(chain.from_iterable(found))
        if thorough:
            self._edit(stage, stage.rules)

    def _edit(self, stage: Stage, rules: Iterable[Candidate]) -> None:
        indices = [i for i, rule in enumerate(stage.rules) if rule in rules and not rule.is_kept]
        found = self._problem.workers.map(
            lambda index: list(self._objective.edited(stage, index)),
            indices,
            len(indices) * len(self._problem.y),
        )
        self._shortlist.propose(chain.from_iterable(found))

    def _shortenings(self, stage: Stage) -> Iterator[Move]:
        objective, summed = self._objective, self._problem.summed
        for index, rule in enumerate(stage.rules):
            if rule.is_kept or len(path := split(rule.terms)) < 2:
                continue
            gains = stage.fit.row_gains(index)
            for at in range(len(path)):
                terms = merge(path[:at] + path[at + 1 :])
                lost = summed(rule.terms, gains) - summed(terms, gains)
                if lost < objective.price and objective.allows(terms, rule.target):
                    yield Move(objective.price - lost, rule._replace(terms=terms), (index,))

    def _make(self, stage: Stage, moves: Iterator[Move]) -> tuple[Stage, float] | None:
        """The stage after the first moves that keep their promise, and the merit of the best."""
        objective = self._objective
        goal = objective.cost(stage) - objective.least_gain / 2
        moves = (move for move in moves if _key(stage, move) not in self._failed)
        best = list(islice(moves, 4 * (self._at_once - 1)))
        batch, singles = self._batch(stage, best), islice(chain(best, moves), _TRIALS)
        for tried in chain([batch] * (len(batch) > 1), ([move] for move in singles)):
            added = [move.added for move in tried]
            removed = {index for move in tried for index in move.removed}
            staying = [rule for index, rule in enumerate(stage.rules) if index not in removed]
            prices = objective.price * objective.lengths(staying + added).sum()
            bar = goal - prices if len(tried) == 1 else math.inf
            weights = [_first_weight(stage, move) for move in tried]
            moved = stage.changed(self._problem.binned, added, removed, weights, bar)
            if objective.cost(moved) < goal:
                moved = moved._replace(fit=moved.fit.regrouped()) if removed else moved
                return self.pruned(moved), tried[0].merit
            self._failed.update(_key(stage, move) for move in tried if len(tried) == 1)
        return None

    def _batch(self, stage: Stage, moves: list[Move]) -> list[Move]:
        """The best moves that touch different classes and rows."""
        batch: list[Move] = []
        classes: set[int] = set()
        taken, room = np.zeros_like(self._problem.binned.everything), self._room(stage)
        for move in moves:
            own = {move.added.target, *(stage.rules[index].target for index in move.removed)}
            rows, growth = self._problem.binned.rows(move.added.terms), 1 - len(move.removed)
            is_apart = not (own & classes or (rows & taken).any())
            if len(batch) < self._at_once and growth <= room and is_apart:
                batch.append(move)
                classes, taken, room = classes | own, taken | rows, room - growth
        return batch


def _first_weight(stage: Stage, move: Move) -> float:
    replaced = (i for i in move.removed if stage.rules[i].target == move.added.target)
    return min((stage.fit.weights[index] for index in replaced), default=0.0)


def _key(stage: Stage, move: Move) -> tuple:
    return move.added, *(stage.rules[index] for index in move.removed)

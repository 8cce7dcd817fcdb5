"""Lowering the objective by moves: add a rule, drop one, edit one, or merge two.

Each move is forecast to second order, and made only if solving again bears that out.
"""

import math
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ..fit.pool import Candidate, Pool
from ..fit.selection import Stage
from .candidates import Proposal, edited, facing_the_rare_class, searched
from .forecast import forecast
from .objective import Objective

#: Each by whether the objective is crisp, where few candidates are ever near their price. The
#: residuals are searched again once the best move has fallen to this share of the first.
_STALE = {False: 0.8, True: 0.5}
#: So many candidates stay in the running from one move to the next, and two more for each class.
_RUNNING = {False: 100, True: 30}
_ROWS_TO_SHARE = 50_000
#: So many forecasts in a row may fail.
_TRIALS = 6
#: Rules whose firing correlates more than this are near twins.
_TWINS = 0.9
#: Among many classes, rules hardly touch, and (classes / this)² more moves are made at a time.
_FEW_CLASSES = 12


class Move(NamedTuple):
    #: The gain, for what it adds to the model's length.
    merit: float
    added: Candidate
    removed: tuple[int, ...]
    weight: float


class Descent:
    """Local search on one objective. `seeds` are the first candidates."""

    def __init__(self, objective: Objective, seeds: Iterable[Candidate]) -> None:
        self._objective, self._problem = objective, objective.problem
        self._pool = Pool(self._problem.binned, self._problem.workers)
        self._places: dict[Proposal, int | None] = {}
        self._running: set[int] = set()
        self._edits: dict[Candidate, list[Proposal]] = {}
        self._failed: set[tuple] = set()
        self._limit = self._problem.settings.max_rules or math.inf
        self._held_back = False
        self._at_once = 1 + len(self._problem.class_counts) ** 2 // _FEW_CLASSES**2
        self._propose((seed.terms, seed.target) for seed in seeds if not seed.is_kept)

    def stages(self, stage: Stage, thoroughly: bool = True) -> Iterator[Stage]:
        """The model after each move from a stage on, until none gains."""
        stage = self.pruned(stage)
        self._edit(stage, stage.rules)
        while True:
            yield stage
            for thorough in (False, True)[: 1 + thoroughly]:
                self._search(stage, thorough)
                start, floor = stage, None
                while moves := self._moves(stage):
                    floor = floor or _STALE[self._objective.is_crisp] * moves[0].merit
                    if moves[0].merit < floor or (moved := self._moved(stage, moves)) is None:
                        break
                    self._edit(moved, set(moved.rules) - set(stage.rules))
                    stage = moved
                    yield stage
                if stage is start and thorough:
                    stage = self._moved(stage, self._sure_moves(stage)) or stage
                if stage is not start:
                    break
            else:
                yield stage._replace(at_limit=self._held_back and len(stage.rules) >= self._limit)
                return

    def _search(self, stage: Stage, thorough: bool) -> None:
        problem, of_class = (
            self._problem,
            partial(searched, self._objective, stage, thorough=thorough),
        )
        found = problem.workers.map(of_class, list(problem.laws), 4 * problem.binned.codes.size)
        self._propose(chain.from_iterable(found))
        if thorough:
            self._edit(stage, stage.rules)

    def _edit(self, stage: Stage, rules: Iterable[Candidate]) -> None:
        indices = [i for i, rule in enumerate(stage.rules) if rule in rules and not rule.is_kept]
        found = self._problem.workers.map(
            lambda index: list(edited(self._objective, stage, index)),
            indices,
            len(indices) * len(self._problem.y),
        )
        self._edits.update(zip((stage.rules[index] for index in indices), found))
        self._propose(chain.from_iterable(found))

    def _propose(self, proposals: Iterable[Proposal]) -> None:
        objective, workers, proposals = self._objective, self._problem.workers, list(proposals)
        new = [proposal for proposal in dict.fromkeys(proposals) if proposal not in self._places]

        def judged(proposal: Proposal) -> Candidate | None:
            turned = objective.candidate(*facing_the_rare_class(objective, *proposal))
            candidate = turned or objective.candidate(*proposal)
            objective.prices([candidate] if candidate else [])  # counts rows too, and is kept
            return candidate

        # Most of this holds the GIL, unless the rows are many.
        cells = len(new) * len(self._problem.y) * (len(self._problem.y) > _ROWS_TO_SHARE)
        parts = workers.map(
            lambda part: [*map(judged, new[part])], workers.shares(len(new), cells), cells
        )
        for proposal, candidate in zip(new, chain.from_iterable(parts)):
            self._places[proposal] = self._pool.add(candidate) if candidate else None
        self._running.update(p for p in map(self._places.get, proposals) if p is not None)

    def _moves(self, stage: Stage) -> list[Move]:
        """Each candidate's best move, if that promises a gain; the best first."""
        if not self._running:
            return []
        objective, fit, places = self._objective, stage.fit, np.array(sorted(self._running))
        candidates = [self._pool.candidates[place] for place in places.tolist()]
        gains = forecast(fit, self._pool.slopes(fit, places))
        prices = objective.prices(candidates)[:, None]
        refunds = np.where(
            [rule.is_kept for rule in stage.rules], -np.inf, objective.prices(stage.rules)
        )
        paired = refunds[gains.pairs].sum(axis=1) if len(refunds) > 1 else np.zeros(len(places))
        # A column for adding, one for merging, and one for taking each rule's place.
        costs = prices - np.column_stack([0 * prices, paired, np.tile(refunds, (len(places), 1))])
        net = np.column_stack([gains.adding, gains.merging, gains.swapping]) - costs
        least = objective.tolerance
        if len(stage.rules) >= self._limit:
            self._held_back, net[:, 0] = bool(net[:, 0].max() > least), -np.inf
        # A long rule that gains most tends to be two short ones in one.
        merits = net / (1 + costs.clip(0, 1e300) / objective.price)
        kinds = net.argmax(axis=1)
        best = merits[np.arange(len(places)), kinds]
        order = np.argsort(-best, kind="stable")
        self._running = set(
            places[order[: _RUNNING[objective.is_crisp] + 2 * len(fit.intercepts)]].tolist()
        )

        def promising(index: int) -> Iterator[Move]:
            rule, pair = candidates[index], tuple(gains.pairs[index].tolist())
            twins = self._twins(stage, rule)
            # A parabola understates what a heavy rule is worth, so adding stays a second choice.
            for kind in dict.fromkeys([int(kinds[index]), *(2 + i for i in twins), 0]):
                removed = (kind - 2,) if kind > 1 else pair[: 2 * kind]
                replaced = (fit.weights[i] for i in removed if stage.rules[i].target == rule.target)
                move = Move(float(merits[index, kind]), rule, removed, min(replaced, default=0.0))
                is_new = twins <= set(removed) and _key(stage, move) not in self._failed
                if is_new and net[index, kind] > least:
                    yield move

        gaining = order[net.max(axis=1)[order] > least].tolist()
        moves = chain.from_iterable(map(promising, gaining))
        return list(islice(moves, _TRIALS + 4 * (self._at_once - 1)))

    def _sure_moves(self, stage: Stage) -> list[Move]:
        """Edits that gain even if all weights stand. Forecasts miss those of nearly pure rules."""
        objective, moves = self._objective, []
        for index, rule in enumerate(stage.rules if objective.is_crisp else ()):
            if rule.is_kept:
                continue
            gains = stage.fit.row_gains(index)

            def worth(rule: Candidate, gains: np.ndarray = gains) -> float:
                return self._problem.count(*rule[:2], gains)[0] - objective.prices([rule])[0]

            places = (self._places.get(proposal) for proposal in self._edits.get(rule, ()))
            edits = [self._pool.candidates[place] for place in places if place is not None]
            best = max((e for e in edits if e.target == rule.target), key=worth, default=rule)
            move = Move(worth(best) - worth(rule), best, (index,), stage.fit.weights[index])
            if move.merit > objective.tolerance and _key(stage, move) not in self._failed:
                moves.append(move)
        return sorted(moves, key=lambda move: -move.merit)

    def _twins(self, stage: Stage, rule: Candidate) -> set[int]:
        """The model's rules that would read as this one said again. A move must replace them."""
        if self._objective.is_crisp:  # each rule there is significant given the others
            return {index for index, other in enumerate(stage.rules) if other == rule}
        likeness = stage.fit.likeness(self._pool.table.firing(rule.terms), rule.target)
        return set(np.flatnonzero(likeness > _TWINS).tolist())

    def _moved(self, stage: Stage, moves: list[Move]) -> Stage | None:
        """The stage after the first moves that keep their promise."""
        objective, batch = self._objective, self._batch(stage, moves)
        for tried in [batch] * (len(batch) > 1) + [[move] for move in moves[:_TRIALS]]:
            added = [move.added for move in tried]
            removed = {index for move in tried for index in move.removed}
            staying = [rule for index, rule in enumerate(stage.rules) if index not in removed]
            goal = objective.cost(stage) - objective.tolerance / 2
            bar = goal - objective.prices(staying + added).sum() if len(tried) == 1 else math.inf
            weights = [move.weight for move in tried]
            moved = stage.changed(self._pool.table, added, removed, weights, bar)
            if objective.cost(moved) < goal:
                return self.pruned(moved._replace(fit=moved.fit.regrouped()) if removed else moved)
            self._failed.update(_key(stage, move) for move in tried if len(tried) == 1)
        return None

    def _batch(self, stage: Stage, moves: list[Move]) -> list[Move]:
        """The best moves that touch different classes and rows."""
        size = self._at_once
        batch: list[Move] = []
        classes: set[int] = set()
        taken, room = np.zeros_like(self._pool.table.everything), self._limit - len(stage.rules)
        for move in moves if size > 1 else ():
            own = {move.added.target, *(stage.rules[index].target for index in move.removed)}
            rows, growth = self._pool.table.rows(move.added.terms), 1 - len(move.removed)
            if len(batch) < size and growth <= room and not (own & classes or (rows & taken).any()):
                batch.append(move)
                classes, taken, room = classes | own, taken | rows, room - growth
        return batch

    def pruned(self, stage: Stage) -> Stage:
        """Without the rules that no longer earn their price."""
        objective = self._objective
        while stage.rules:
            prices = objective.prices(stage.rules)
            worth = np.where(prices > 0, stage.fit.losses / prices.clip(min=1e-9), np.inf)
            weakest = int(worth.argmin())
            if worth[weakest] >= 1:
                break
            bar = stage.fit.objective + prices[weakest]
            smaller = stage.changed(self._pool.table, removed=[weakest], bar=bar)
            if objective.cost(smaller) >= objective.cost(stage):
                break
            stage = smaller
        return stage


def _key(stage: Stage, move: Move) -> tuple:
    return move.added, *(stage.rules[index] for index in move.removed)

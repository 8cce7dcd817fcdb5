"""The candidates in the running, and the moves that each promises."""

import heapq
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..fit.pool import Candidate, Pool
from ..fit.selection import Stage
from .candidates import Proposal, best_wording, wordings
from .forecast import forecast
from .objective import Objective
from .truth import narrowed

#: So many candidates stay in the running from one move to the next, and two more for each class.
_RUNNING = 30


class Move(NamedTuple):
    #: The gain, for what it adds to the model's length.
    merit: float
    added: Candidate
    #: The indices of the rules that leave.
    removed: tuple[int, ...]


class Shortlist:
    """Most proposals never promise a gain, so each is judged only once it does.

    Attributes
    ----------
    held_back
        Whether the last forecast without room for a further rule found that one would gain.
    """

    def __init__(self, objective: Objective) -> None:
        self._objective, self._problem = objective, objective.problem
        self._pool = Pool(self._problem.binned, self._problem.workers)
        #: Each proposal's place in the pool; and by place, its length and the rule as judged.
        self._places: dict[Proposal, int] = {}
        self._lengths: list[float] = []
        self._judged: dict[int, Candidate | None] = {}
        self._running: set[int] = set()
        self.held_back = False

    def propose(self, proposals: Iterable[Proposal]) -> None:
        for proposal in proposals:
            if proposal not in self._places:
                terms, target = facing = best_wording(self._problem, *proposal)
                if facing not in self._places:
                    self._places[facing] = len(self._lengths)
                    self._pool.append(Candidate(terms, target, self._objective.optimism))
                    self._lengths.append(self._objective.least_length(terms))
                self._places[proposal] = self._places[facing]
            if self._judged.get(place := self._places[proposal], True):
                self._running.add(place)

    def moves(self, stage: Stage, has_room: bool, least_merit: float) -> Iterator[Move]:
        """The moves that promise a gain, the best first."""
        if not self._running:
            return
        objective, places, n_places = self._objective, sorted(self._running), len(self._lengths)
        gains, freed, pairs = self._ways(stage, places)
        lengths = np.array([self._lengths[place] for place in places])
        if not has_room:
            nets = gains[:, -1] - objective.price * lengths
            self.held_back, gains[:, -1] = bool(nets.max() > objective.least_gain), -np.inf

        def worth(index: int | slice) -> tuple[np.ndarray, np.ndarray]:
            growth = lengths[index, None] - freed[index]
            net = gains[index] - objective.price * growth
            # A long rule that gains most tends to be two short ones in one.
            return net, net / (1 + growth.clip(min=0))

        nets, merits = worth(slice(None))
        best = merits[np.arange(len(places)), nets.argmax(axis=1)]
        order = np.argsort(-best, kind="stable")
        self._running = {places[i] for i in order[: _RUNNING + 2 * self._problem.n_targets]}
        queue = [(-best[i], i) for i in order[nets.max(axis=1)[order] > objective.least_gain]]
        while queue and -queue[0][0] >= least_merit:
            _, index = heapq.heappop(queue)
            if not (rule := self._judge(places[index])):
                continue
            assumed, lengths[index] = lengths[index], self._lengths[places[index]]
            net, merit = worth(index)
            if lengths[index] > assumed:
                heapq.heappush(queue, (-merit[net.argmax()], index))
                continue
            removals = [*((i,) for i in range(len(stage.rules))), tuple(pairs[index].tolist()), ()]
            twins = objective.twins(stage, rule)
            # A parabola understates what a heavy rule is worth, so adding stays a second choice.
            for way in dict.fromkeys([int(net.argmax()), *twins, len(net) - 1]):
                if twins <= set(removals[way]) and net[way] > objective.least_gain:
                    yield Move(float(merit[way]), rule, removals[way])
        if len(self._lengths) > n_places and not least_merit:  # judging has proposed others
            yield from self.moves(stage, has_room, least_merit)

    def _ways(self, stage: Stage, places: list[int]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Candidates × ways in: the gain, and the length that leaves. And each candidate's pair.

        The ways are in the place of each rule, then in the place of a pair, then as one more.
        """
        ahead = forecast(stage.fit, self._pool.slopes(stage.fit, np.array(places)))
        gains = np.column_stack([ahead.swapping, ahead.merging, ahead.adding])
        freed, is_kept = np.zeros_like(gains), [rule.is_kept for rule in stage.rules]
        freed[:, :-2] = np.where(is_kept, -1e100, self._objective.lengths(stage.rules))
        freed[:, -2] = freed[0, ahead.pairs].sum(axis=1)
        return gains, freed, ahead.pairs

    def _judge(self, place: int) -> Candidate | None:
        if place not in self._judged:
            proposal = self._pool.candidates[place][:2]
            self._judged[place] = rule = self._objective.candidate(*proposal)
            if rule:
                self._lengths[place] = self._objective.length(*rule[:2])
            else:
                self._running.discard(place)
                for terms, target in wordings(self._problem, *proposal):
                    self.propose((t, target) for t in narrowed(self._problem.whole, terms, target))
        return self._judged[place]

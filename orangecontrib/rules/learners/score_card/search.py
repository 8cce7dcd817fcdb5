"""Choosing a card's rules. Every set of rules is judged with its best whole points."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ...model.links import LOG_ODDS
from .points import RIDGE, Fit, Rows, whole_points

WIDTH = 4
#: How many of the most promising rules are tried on each card.
TRIES = 4


class Card(NamedTuple):
    """`chosen` are candidates' indices, and `cost` is the loss with their prices."""

    chosen: tuple[int, ...]
    fit: Fit
    cost: float


class CardSearch:
    """A beam adds rules one at a time; then rules are swapped or dropped while that gains.

    Parameters
    ----------
    rows
        How far each candidate fires on each row.
    prices
        What each candidate must take off the loss to earn its line.
    kept
        The candidates that are on every card, even with no points.
    check
        Called often; it cancels by raising.
    """

    def __init__(
        self,
        rows: Rows,
        prices: np.ndarray,
        max_points: int,
        kept: Iterable[int] = (),
        check: Callable[[], object] = lambda: None,
    ) -> None:
        self._rows, self._prices, self._max_points = rows.grouped(), prices, max_points
        self._kept, self._check = frozenset(kept), check
        self._cards: dict[frozenset[int], Card] = {}

    def best(self, max_rules: int) -> Card:
        beam = [self._card(self._kept)]
        for _ in range(max_rules - len(self._kept)):
            beam = _cheapest(beam + [card for parent in beam for card in self._grown(parent)])
        while True:
            smaller = [
                self._card(set(card.chosen) - {index})
                for card in beam
                for index in card.chosen
                if index not in self._kept
            ]
            parents = smaller + [card for card in beam if len(card.chosen) < max_rules]
            swapped = [card for parent in parents for card in self._grown(parent)]
            before, beam = beam[0], _cheapest(beam + smaller + swapped)
            if beam[0].chosen == before.chosen:
                return before

    def _card(self, rules: Iterable[int]) -> Card:
        rules = frozenset(rules)
        if rules not in self._cards:
            self._check()
            chosen = sorted(rules)
            fit = whole_points(self._rows.grouped(chosen), self._max_points)
            idle = {index for index, points in zip(chosen, fit.points) if not points} - self._kept
            card = Card(tuple(chosen), fit, fit.loss + self._prices[chosen].sum())
            self._cards[rules] = self._card(rules - idle) if idle else card
        return self._cards[rules]

    def _grown(self, card: Card) -> list[Card]:
        """The card with each of the rules that promise most, given that its own may adapt."""
        firing, weights, hits = self._rows
        own = np.column_stack([firing[:, list(card.chosen)], np.ones(len(firing))])
        p = LOG_ODDS.value(card.fit.intercept + card.fit.unit * (own[:, :-1] @ card.fit.points))
        spread, residuals = weights * p * (1 - p), hits - weights * p
        shared = (own.T * spread) @ firing
        explained = np.linalg.solve((own.T * spread) @ own + RIDGE * np.eye(len(shared)), shared)
        slopes = residuals @ firing - residuals @ own @ explained
        variances = spread @ firing**2 - (shared * explained).sum(axis=0) + RIDGE
        gains = slopes**2 / variances / 2 - self._prices
        gains[slopes <= 0] = gains[list(card.chosen)] = -np.inf
        tried = np.argsort(-gains.round(6), kind="stable")[:TRIES]
        return [self._card({*card.chosen, int(i)}) for i in tried if gains[i] > -np.inf]


def _cheapest(cards: list[Card]) -> list[Card]:
    distinct = {card.chosen: card for card in cards}
    return sorted(distinct.values(), key=lambda card: (round(card.cost, 6), card.chosen))[:WIDTH]

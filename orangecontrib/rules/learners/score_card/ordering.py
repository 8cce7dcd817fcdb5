"""Other points for a card on which a higher total has a lower risk, beyond chance."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...model import Rule
from ...model.matching.columns import Columns
from .calibration import Totals

Points = tuple[int, ...]
#: After judging so many cards, the search takes the best that holds. The empty one always does.
_PATIENCE = 600
_COARSE = 5


def in_order(
    rules: list[Rule],
    points: np.ndarray,
    max_points: int,
    columns: Columns,
    tally: Callable[[np.ndarray], Totals],
) -> tuple[list[Rule], np.ndarray]:
    """The rules and points nearby with the least log loss, of those whose risks can hold.

    `tally` takes the total of each row in `columns`. Points that can hold stay as they are.
    """

    def given(index: int, earned: int) -> Rule:
        """With whole points for unknown values."""
        rule = rules[index]
        if earned in (0, points[index]):
            return rule
        shared = (replace(c, share=round(c.share * earned) / earned) for c in rule.conditions)
        return replace(rule, conditions=tuple(shared))

    @lru_cache(4 * len(rules))
    def added(index: int, earned: int) -> np.ndarray:
        return np.rint(earned * given(index, earned).firing(columns)).astype(np.int16)

    def seen(card: Points) -> Totals:
        return tally(sum(map(added, range(len(card)), card), np.zeros(columns.n_rows, np.int16)))

    best: Points = tuple(points.tolist())
    judged, waiting = {best}, dict[Points, float]()
    simpler = _simpler(best)
    while any(best) and not seen(best).can_hold():
        if len(judged) < _PATIENCE:
            near = {*simpler, *_neighbours(best, max_points)} - judged
            judged |= near
            waiting |= {card: round(seen(card).least_loss(), 9) for card in sorted(near)}
        del waiting[best := min(waiting, key=waiting.__getitem__)]
    return [given(index, earned) for index, earned in enumerate(best)], np.array(best)


def _simpler(card: Points) -> set[Points]:
    """Its strongest rules, down to none, in coarser points. Fewer totals are sooner in order."""
    most = max(*card, 1)
    order = np.argsort(np.argsort(np.negative(card), kind="stable")).tolist()
    return {
        tuple(rounded(top * earned / most) * (place < count) for earned, place in zip(card, order))
        for count in range(len(card) + 1)
        for top in range(1, min(most, _COARSE) + 1)
        for rounded in (round, math.ceil)
    }


def _neighbours(card: Points, max_points: int) -> Iterator[Points]:
    step = max(max(card) // 10, 1)
    for index, earned in enumerate(card):
        for other in 0, max(earned - step, 0), min(earned + step, max_points):
            yield (*card[:index], other, *card[index + 1 :])

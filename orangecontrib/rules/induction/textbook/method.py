"""Sequential covering: learn a rule, remove the rows that it covers, and repeat."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ..chance import evc
from ..chance.null import SHUFFLES, null_laws
from ..runtime.workers import Workers
from .goal import Goal, Labelled, Settings, Trail
from .grow import grow
from .shrink import shrink

#: Why a class got no further rule.
ENOUGH, ALONE, NO_RULE, AT_LIMIT = "enough", "alone", "no rule", "at limit"

#: How often a search is repeated with the exact cuts that the last one called for.
_RECUTS = 3


class Found(NamedTuple):
    """One step's rule. Counts are of the rows that were left before it."""

    target: int
    trail: Trail
    #: Moves × classes, and the measure of each move.
    distributions: np.ndarray
    measures: np.ndarray


def cover_in_turn(
    table: Labelled, order: Sequence[int], settings: Settings, workers: Workers
) -> tuple[list[Found], dict[int, str]]:
    """The rules in the order found, and why each class's turn ended."""
    binned, y, weights = table
    priors = np.bincount(y, binned.weights) / binned.weights.sum()
    laws = {}
    if settings.rule_sig < 1 and len(priors) > 1:
        workers.report(0.05, "Measuring what chance can do…")
        shares = dict(enumerate(priors))
        laws = null_laws(binned, shares, settings.limits, SHUFFLES, settings.seed, workers)
    least_chance = math.inf
    left = np.ones(len(y), dtype=bool)
    found: list[Found] = []
    endings = {}
    for turn, target in enumerate(order):
        first, at_start = len(found), weights[left & (y == target)].sum()
        while target not in endings:
            goal = Goal(table, target, left, laws.get(target), settings, workers)
            share = 1 - goal.S / at_start if at_start else 1.0
            workers.report(0.3 + 0.45 * (turn + share) / len(order), "Covering the classes…")
            if share >= settings.class_share - 1e-12:
                endings[target] = ENOUGH
            elif np.array_equal(goal.in_class, left):
                endings[target] = ALONE
            elif len(found) - first == settings.max_class_rules:
                endings[target] = AT_LIMIT
            elif (trail := learn_one_rule(goal)) is None:
                endings[target] = NO_RULE
            else:
                counts = np.array([goal.distribution(terms) for terms in trail])
                values = goal.measure(counts.sum(axis=1), counts[:, target])
                found.append(Found(target, trail, counts, values))
                least_chance = min(least_chance, goal.log_chance(trail[-1]))
                left = left & ~binned.mask(trail[-1])
    level = evc.model_level(settings.rule_sig, len(priors) * settings.limits.max_length)
    if found and least_chance > math.log(level):
        return [], dict.fromkeys(order, NO_RULE)
    return found, endings


def learn_one_rule(goal: Goal) -> Trail | None:
    """The best rule that the goal admits, with cuts as exact as the rows allow."""
    propose = grow if goal.settings.general_first else shrink
    admitted = []
    for _ in range(_RECUTS + 1):
        trails = propose(goal)
        leader = next(trails, None)
        if leader is None:
            break
        best = next((t for t in chain([leader], trails) if goal.admits(t[-1])), None)
        if best is not None:
            admitted.append(best)
        if not goal.add_exact_cuts((best or leader)[-1]):
            break
    return max(admitted, key=lambda t: goal.wider_first(*goal.count(t[-1])), default=None)

"""How much each column moves a class's log odds away from those of an average row.

In the average row each condition holds as far as it did in training, which is its `frequency`. The
effects are the columns' Shapley values, so they add up to the difference between the two rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
from Orange.data import Variable
from scipy.special import exprel, log_softmax

from ..conditions import Condition
from ..matching.columns import Columns
from ..resolutions import Vote
from ..rule_model import RuleModel
from ..units import source

_TINY = 1e-300


@dataclass(frozen=True)
class Term:
    """A rule's conditions on one raw column. One-hot columns can make that several."""

    rule: int
    column: str
    conditions: tuple[Condition, ...]


def origin(variable: Variable) -> Variable:
    """The column from which preprocessors made this one, as far back as that is one column."""
    earlier = source(variable)
    return variable if earlier is None else origin(earlier)


def terms_of(model: RuleModel) -> list[Term]:
    """In the order of the rules."""
    terms = []
    for index, rule in enumerate(model.rules):
        by_column: dict[str, list[Condition]] = {}
        for condition in rule.conditions:
            by_column.setdefault(origin(condition.variable).name, []).append(condition)
        terms += [Term(index, name, tuple(conditions)) for name, conditions in by_column.items()]
    return terms


def term_effects(
    model: RuleModel, terms: Sequence[Term], columns: Columns, targets: np.ndarray
) -> np.ndarray:
    """Terms × rows: what each term adds to the log odds of the row's class in `targets`."""
    held, shares = np.ones((len(terms), columns.n_rows)), np.ones((len(terms), 1))
    for index, term in enumerate(terms):
        shares[index] = prod(condition.frequency for condition in term.conditions)
        for condition in term.conditions:
            test = condition.firing if model.resolution.is_log_odds else condition.meets
            held[index] *= test(columns[condition.variable])

    rule_of = np.array([term.rule for term in terms], dtype=np.intp)
    lengths = np.bincount(rule_of, minlength=len(model.rules))
    firing, average = np.ones((len(lengths), columns.n_rows)), np.ones((len(lengths), 1))
    effects = np.empty_like(held)
    for length in np.unique(lengths[lengths > 0]):
        alike = lengths == length
        own = np.flatnonzero(alike[rule_of]).reshape(-1, length)
        firing[alike], average[alike] = held[own].prod(axis=1), shares[own].prod(axis=1)
        effects[own] = _shapley_of_product(held[own], shares[own])

    scores, usual = (model.resolution.scores(model.rules, f.T) for f in (firing, average))
    slopes = _slopes(model, scores, usual, targets)
    rules = [model.rules[index] for index in rule_of]
    effects *= np.array([rule.weight for rule in rules])[:, None]
    return effects * slopes.T[[rule.target for rule in rules]]


def _shapley_of_product(held: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Rules × factors × rows: each factor's part in how far its rule fires beyond the average.

    That is its own change times the mean of the other factors' product, along the straight line
    from `shares` to `held`. The product is a polynomial, so Gauss's rule gives the mean exactly.
    """
    change, mean = held - shares, np.zeros_like(held)
    for node, weight in zip(*np.polynomial.legendre.leggauss((held.shape[1] + 1) // 2)):
        factors = np.maximum(shares + (node + 1) / 2 * change, _TINY)
        mean += weight / 2 * factors.prod(axis=1, keepdims=True) / factors
    return change * mean


def _slopes(
    model: RuleModel, scores: np.ndarray, usual: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """Rows × classes: factors that turn the changes of the scores into that of the log odds.

    The log odds are not linear in the scores; logarithmic means make the sum exact all the same.
    """
    own = targets[:, None] == np.arange(scores.shape[1])
    if isinstance(model.resolution, Vote):
        votes = [np.maximum(s + model.resolution.prior, _TINY) for s in (scores, usual)]
        of_target, of_others = (
            _logarithmic_mean(*(np.log((v * side).sum(axis=1, keepdims=True)) for v in votes))
            for side in (own, ~own)
        )
        return np.where(own, 1 / of_target, -1 / of_others)
    among_others = (log_softmax(np.where(own, -1e9, s), axis=1) for s in (scores, usual))
    rivals = _logarithmic_mean(*among_others)
    return np.where(own, 1, -rivals / rivals.sum(axis=1, keepdims=True))


def _logarithmic_mean(log_a: np.ndarray, log_b: np.ndarray) -> np.ndarray:
    """(a − b) / (log a − log b)."""
    return np.exp(np.maximum(log_a, log_b)) * exprel(-np.abs(log_a - log_b))

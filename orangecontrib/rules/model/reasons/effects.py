"""How much each column moves an output's total, such as log odds, from that of an average row.

In the average row each condition holds as far as it did in training, which is its `frequency`. The
effects are the columns' Shapley values, so they add up to the difference between the two rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from ..conditions import Condition
from ..lineage import origin
from ..matching.columns import Columns
from ..rule_model import RuleModel

_TINY = 1e-300


@dataclass(frozen=True)
class Term:
    """A rule's conditions on one raw column. One-hot columns can make that several."""

    rule: int
    column: str
    conditions: tuple[Condition, ...]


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
    """Terms × rows: what each term adds to the total of the row's output in `targets`."""
    held, base = np.ones((len(terms), columns.n_rows)), np.ones((len(terms), 1))
    for index, term in enumerate(terms):
        base[index] = prod(condition.frequency for condition in term.conditions)
        for condition in term.conditions:
            held[index] *= model.resolution.firing(condition, columns[condition.variable])

    rule_of = np.array([term.rule for term in terms], dtype=np.intp)
    lengths = np.bincount(rule_of, minlength=len(model.rules))
    firing, average = np.ones((len(lengths), columns.n_rows)), np.ones((len(lengths), 1))
    effects = np.empty_like(held)
    for length in np.unique(lengths[lengths > 0]):
        alike = lengths == length
        own = np.flatnonzero(alike[rule_of]).reshape(-1, length)
        firing[alike], average[alike] = held[own].prod(axis=1), base[own].prod(axis=1)
        effects[own] = _shapley_of_product(held[own], base[own])

    scores, usual = (model.resolution.scores(model.rules, f.T) for f in (firing, average))
    slopes = model.resolution.slopes(scores, usual, targets[:, None] == np.arange(scores.shape[1]))
    rules = [model.rules[index] for index in rule_of]
    effects *= np.array([rule.weight for rule in rules])[:, None]
    return effects * slopes.T[[rule.output for rule in rules]]


def _shapley_of_product(held: np.ndarray, base: np.ndarray) -> np.ndarray:
    """Rules × factors × rows: each factor's part in how far its rule fires beyond the average.

    That is its own change times the mean of the other factors' product, along the straight line
    from `base` to `held`. The product is a polynomial, so Gauss's rule gives the mean exactly.
    """
    change, mean = held - base, np.zeros_like(held)
    for node, weight in zip(*np.polynomial.legendre.leggauss((held.shape[1] + 1) // 2)):
        factors = np.maximum(base + (node + 1) / 2 * change, _TINY)
        mean += weight / 2 * factors.prod(axis=1, keepdims=True) / factors
    return change * mean

"""Sharp rules, which are chosen on the labels, and whether they are the answer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..fit.pool import Candidate
from ..fit.problem import Problem, Reference
from ..fit.samples import sample_sizes, sampled
from ..fit.selection import Stage
from ..table.terms import Terms
from .descent import Descent
from .objective import Objective
from .on_labels import OnLabels
from .price import chance_price, reading_price, significance_price

#: The labels are too noisy if chance's best condition earns the price more often than this.
_NOISY = 0.025
#: But not if the model has this share of its most rules, and luck is under this share of G.
_NEARLY_FULL, _LITTLE_LUCK = 0.75, 0.15
#: Rules that leave so many times the noise's variance are judged against their own error.
_MISFIT = 3.0


def sharp_rules(problem: Problem, seeds: Sequence[Candidate]) -> tuple[OnLabels, Stage]:
    """The rules, with the objective of the rows that chose them. Without seeds there are none.

    A large table takes ever larger samples, until more rows could show nothing worth reading.
    """
    if not seeds:
        return OnLabels(problem), problem.first_stage()
    stage = problem.first_stage()
    for size in *sample_sizes(problem), None:
        objective = OnLabels(sampled(problem, size) if size else problem)
        stage = Descent(objective, seeds).last(objective.carried_over(stage))
        if not is_too_noisy(objective, stage):
            break
    return objective, _or_pure_rules(objective, stage)


def is_too_noisy(objective: OnLabels, stage: Stage) -> bool:
    """Whether a rule could be worth reading without being significant."""
    problem, explained = objective.problem, objective.explained(stage)
    if stage.fit.is_flawless:
        return False
    is_full = len(stage.rules) >= _NEARLY_FULL * (problem.settings.max_rules or np.inf)
    if is_full and objective.luck(stage) < _LITTLE_LUCK * explained:
        return False
    return reading_price(problem, explained) < chance_price(problem, _NOISY)


def loss_to_beat(objective: OnLabels, stage: Stage, reference: Reference) -> float:
    """The loss on new rows below which a smooth model wins. These rules must win clearly."""
    has_rules = len(stage.rules) > len(objective.problem.kept)
    problem = objective.problem
    clearly = max(significance_price(problem), 2 * problem.doubt(stage.fit, reference))
    return _luckless_loss(objective, stage) + clearly * has_rules


def significant_part(objective: OnLabels, stage: Stage, seeds: Sequence[Candidate]) -> Stage:
    """The rules at the price of significance, unless the weaker ones are significant together."""
    strict = OnLabels(objective.problem, strict=True)
    if not seeds or strict.price <= objective.price:
        return stage
    descent, bar = Descent(strict, seeds), _luckless_loss(objective, stage) + strict.price
    fewer = descent.shortened(stage._replace(at_limit=False))
    if fewer.rules == stage.rules:
        return stage
    if _luckless_loss(objective, fewer) < bar + strict.price:  # near enough for moves to tell
        fewer = descent.last(fewer)
    return fewer if _luckless_loss(objective, fewer) < bar else stage


def beyond_the_misfit(objective: Objective, stage: Stage) -> tuple[Objective, Stage]:
    """What the rules may not say, as under a wrong `monotone`, is noise that other rules could fit.

    Where it is most of their error, only the rules that are significant against it stay.
    """
    if (dispersion := objective.problem.dispersion(stage.fit)) < _MISFIT:
        return objective, stage
    strict = OnLabels(objective.problem, True, dispersion)
    return strict, Descent(strict).last(strict.carried_over(stage))


def on_all_rows(objective: OnLabels, stage: Stage) -> tuple[OnLabels, Stage]:
    """Rules that a sample chose, as far as they earn their price on the whole table."""
    if objective.problem.source is None:
        return objective, stage
    objective = OnLabels(objective.problem.whole)
    carried = Descent(objective).pruned(objective.carried_over(stage))
    is_full = stage.at_limit and len(carried.rules) == len(stage.rules)
    return objective, carried._replace(at_limit=is_full)


def _luckless_loss(objective: OnLabels, stage: Stage) -> float:
    return stage.fit.objective + objective.luck(stage) + len(objective.problem.kept)


def _or_pure_rules(objective: OnLabels, stage: Stage) -> Stage:
    """In a table without noise, the pure rules of one class if they are shorter.

    Moves can end at rules that are right only by outweighing each other, or that describe the
    harder of two classes.
    """
    problem, stages = objective.problem, [stage]
    n_pure = sum(problem.is_pure(*rule[:2]) for rule in stage.rules)
    is_near = n_pure < len(stage.rules) if stage.fit.is_flawless else 2 * n_pure > len(stage.rules)
    for target in problem.targets if is_near and problem.n_targets == 2 else ():
        pure = _Pure(replace(problem, targets=(target,)))
        found = Descent(pure).last(pure.carried_over(stage))
        stages += [found] * found.fit.is_flawless
    return min(stages, key=lambda s: (not s.fit.is_flawless, objective.lengths(s.rules).sum()))


class _Pure(OnLabels):
    def allows(self, terms: Terms, target: int) -> bool:
        return self.problem.is_pure(terms, target) and super().allows(terms, target)

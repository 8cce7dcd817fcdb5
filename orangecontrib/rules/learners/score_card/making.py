"""From a source's model to a card, on one page.

The card is fitted to the source's probabilities, not to the classes. Those are already
corrected for chance, so the card's search cannot overfit the classes. The classes then check
the result, and change it only where they refute it.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain, compress
from typing import Any

import numpy as np
from Orange.data import Domain
from scipy.special import chdtrc

from ...model import Condition, LogLinear, Rule, RuleModel
from ...model.links import LOG_ODDS
from ...model.matching.columns import Columns
from ...model.text import spell_name
from ..evc.knowledge import Knowledge
from ..evc.parameters import Parameters
from ..given import GivenRulesLearner
from ..training import Training
from ..weighing import weigh
from .calibration import Totals, calibrate
from .candidates import as_one_line, candidates, in_steps
from .ordering import in_order
from .points import Fit, Rows, best_of
from .risks import count_totals, totals_of
from .search import CardSearch
from .unknowns import is_about_knowing, with_whole_unknowns

#: What a rule, and each of its conditions, must take off the negative log likelihood.
_PRICE = 0.25
_SOURCE_RULES = 100
_SEARCHED_ROWS = 20_000
_SIGNIFICANCE = 0.05


class CardMaker:
    """Makes the card for the class `target`. `training` is in the domain of the source's model.

    `finder` is the learner that found the source's rules, in data with the domain `given`.
    The card respects what that learner was told.
    """

    def __init__(self, training: Training, target: int, finder: Any, given: Domain) -> None:
        self._training, self._target, self._finder = training, target, finder
        told = finder if isinstance(finder, Parameters) else Parameters()
        self._knowledge = Knowledge(told, training.domain, given)

    def card(self, source: RuleModel, max_rules: int, max_points: int) -> RuleModel:
        training, target = self._training, self._target
        name = spell_name(training.domain.class_var.values[target])
        if not training.class_counts[target] or len(training.present) < 2:
            which = "every" if training.class_counts[target] else "no"
            return self._empty(f"No rules: {which} row is in the class {name}.")
        if source.rules and not isinstance(source.resolution, LogLinear):  # the others are rough
            source = weigh(training, source.rules, LogLinear.name, keep_unweighted=True)
        return self._card(source, max_rules, max_points, f"the class {name}")

    def _card(self, source: RuleModel, max_rules: int, max_points: int, subject: str) -> RuleModel:
        if not source.rules:
            return self._empty(*source.notes or ["No rules: the source found none."])
        training, (kept, notes) = self._training, self._kept(max_rules)
        pool = self._with_shares(list(dict.fromkeys(kept + self._candidates(source))))
        risks = self._risks(source)
        columns, rows = self._searched(pool, risks)
        prices = _PRICE * np.array([1 + len(rule.conditions) for rule in pool])
        search = CardSearch(rows, prices, max_points, range(len(kept)), training.workers.check)
        chosen, fit, _ = search.best(max_rules)
        rules = [pool[index] for index in chosen]
        if not rules or not (kept or self._tells_apart(rules, fit, len(pool))):
            why = f"No rules: those of the source tell too little about {subject}."
            return self._empty(why, *notes, *source.notes)

        rules, points = with_whole_unknowns(rules, fit, columns, rows, max_points)
        rules, points = in_order(rules, points, max_points, training.columns, self._seen)
        stays = (points > 0) | (np.array(chosen) < len(kept))
        rules, points = list(compress(rules, stays)), points[stays]
        if not rules:
            why = f"No rules: more points would not mean more of {subject}."
            return self._empty(why, *notes)
        notes += [
            f"Kept, though it earns no points beside the others: {rule.premise}."
            for rule, earned in zip(rules, points)
            if not earned
        ]
        order = np.argsort(-points, kind="stable")
        return self._weighed([rules[index] for index in order], points[order], risks, notes)

    def calibrated(self, card: RuleModel) -> RuleModel:
        """The same card, which has classes, with risks that hold on the training rows."""
        calibrate(card, self._seen(totals_of(card, card.firing_on(self._training.columns))))
        return card

    def _seen(self, totals: np.ndarray) -> Totals:
        """From the total of each training row."""
        self._training.workers.check()
        rows, (evidence, risks) = (
            np.bincount(totals, self._training.as_rows),
            self._observed(totals),
        )
        seen = np.flatnonzero((evidence > 0) & ~np.isnan(risks))
        return Totals(seen, rows[seen], evidence[seen], risks[seen].clip(0, 1))

    def _observed(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each total from 0 up, its evidence and its risk."""
        evidence = np.bincount(totals, self._evidence)
        hits = np.bincount(totals, self._evidence * (self._training.y == self._target))
        return evidence, hits / np.where(evidence > 0, evidence, 1)

    def _kept(self, max_rules: int) -> tuple[list[Rule], list[str]]:
        """The kept rules as lines of the card, and notes on those that do not fit."""
        lines: list[Rule] = []
        notes = []
        for rule in self._knowledge.kept:
            [step] = self._with_shares(in_steps(rule, self._knowledge)[:1])
            line = as_one_line(step, self._target, self._knowledge)
            if line is None:
                why = "no one line for the card's class says the same"
                notes.append(f"Not kept, as {why}: {rule}.")
            elif line not in lines and len(lines) == max_rules:
                notes.append(f"Not kept, as the card is full (max_rules): {rule}.")
            elif line not in lines:
                lines.append(line)
                if step != rule:
                    notes.append(f"Kept as one step, as a card has no graded lines: {rule}.")
        return lines, notes

    def _candidates(self, source: RuleModel) -> list[Rule]:
        steps = (in_steps(rule, self._knowledge) for rule in source.rules[:_SOURCE_RULES])
        rules = self._with_shares(list(chain.from_iterable(steps)))
        are_typed = isinstance(self._finder, GivenRulesLearner)  # a typed rule is meant as a whole
        found = candidates(rules, self._target, self._knowledge, whole=are_typed)
        if (least := getattr(self._finder, "min_coverage", 0)) > 1:
            return [rule for rule in found if self._training.counted(rule).coverage >= least]
        return found

    def _with_shares(self, rules: list[Rule]) -> list[Rule]:
        """A run of ordered values also holds those that no training row had."""
        training, ordered = self._training, self._knowledge.ordered

        @cache
        def fitted(condition: Condition) -> Condition:
            training.workers.check()
            column, literal = (
                training.columns[condition.variable],
                condition.variable.name in ordered,
            )
            condition = condition.fitted(column, training.weights, literal)
            return replace(condition, share=0.0) if is_about_knowing(condition) else condition

        return [replace(rule, conditions=tuple(map(fitted, rule.conditions))) for rule in rules]

    def _risks(self, source: RuleModel) -> np.ndarray:
        """The source's probability of the class for each training row."""
        scores = np.tile(source.intercepts[:, None], len(self._training.y))
        for rule in source.rules:
            self._training.workers.check()
            scores[rule.target] += rule.weight * rule.firing(self._training.columns)
        # Never quite certain, so that both classes keep some weight.
        return LOG_ODDS.inverse(scores.T)[:, self._target].clip(1e-9, 1 - 1e-9)

    @cached_property
    def _evidence(self) -> np.ndarray:
        """The rows' weights, scaled to add up to the evidence that they are."""
        weights = self._training.weights
        return weights * (self._training.evidence.weights.sum() / weights.sum())

    def _searched(self, pool: list[Rule], risks: np.ndarray) -> tuple[Columns, Rows]:
        """The rows that the search sees, with their evidence for weights, and the pool's firing.

        A large table gives an even sample in order of risk, half of it for each side of the class.
        """
        weights, picked = self._evidence, np.arange(len(risks))
        if len(risks) > _SEARCHED_ROWS:
            order = np.argsort(risks, kind="stable")
            base = np.average(risks, weights=weights)
            boost = risks / base + (1 - risks) / (1 - base)
            ends = np.cumsum((weights * boost)[order])
            step = ends[-1] / _SEARCHED_ROWS
            picked = order[np.searchsorted(ends, step * (np.arange(_SEARCHED_ROWS) + 0.5))]
            weights = step / boost
        used = list(dict.fromkeys(c.variable for rule in pool for c in rule.conditions))
        X = np.array([self._training.columns[variable][picked] for variable in used])
        columns = Columns(Domain(used), X.reshape(-1, len(picked)).T)
        return columns, Rows(_firing(pool, columns), weights[picked], (weights * risks)[picked])

    def _tells_apart(self, rules: list[Rule], fit: Fit, n_candidates: int) -> bool:
        """Of more than two classes, the source's rules may be about the others alone."""
        training, weights = self._training, self._evidence
        if len(training.present) == 2:
            return True
        totals = _firing(rules, training.columns) @ fit.points
        rows = Rows(totals[:, None], weights, weights * (training.y == self._target)).grouped()
        without, using = (best_of(rows, np.array([[points]])) for points in (0, 1))
        chance = chdtrc(len(rules), max(2 * (without.loss - using.loss), 0))
        return using.unit > 0 and chance * n_candidates < _SIGNIFICANCE

    def _weighed(
        self, rules: list[Rule], points: np.ndarray, risks: np.ndarray, notes: list[str]
    ) -> RuleModel:
        """The card, with the weight of a point fitted to all rows."""
        training, weights = self._training, self._evidence
        firing = _firing(rules, training.columns)
        fit = best_of(Rows(firing, weights, weights * risks).grouped(), points[None])

        def finished(rule: Rule, earned: int) -> Rule:
            covered = training.weights * rule.meets(training.columns)
            counts = training.outcome.tally(training.y, covered)
            quality = float(covered @ risks / covered.sum()) if covered.any() else float("nan")
            return replace(rule, weight=earned * fit.unit, distribution=counts, quality=quality)

        # The other classes divide what is left, as they divide the training rows.
        present = training.present
        others = np.where(present == self._target, 0, training.class_counts[present])
        odds = np.where(others, others / others.sum(), np.exp(fit.intercept))
        rules = list(map(finished, rules, points.tolist()))
        return self._model(rules, points.tolist(), np.log(odds), notes)

    def _empty(self, *notes: str) -> RuleModel:
        prior = np.log(self._training.class_counts[self._training.present])
        return self._model([], [], prior, notes)

    def _model(
        self, rules: list[Rule], points: list[int], intercepts: np.ndarray, notes: Iterable[str]
    ) -> RuleModel:
        training, target = self._training, self._target
        resolution = LogLinear(training.intercepts(intercepts))
        model = RuleModel(training.domain, rules, resolution, training.class_counts, notes)
        model.points, model.points_class = points, target
        firing = model.firing_on(training.columns)
        model.total_counts = count_totals(model, firing, training.y == target, training.weights)
        return model


def _firing(rules: list[Rule], columns: Columns) -> np.ndarray:
    return np.array([rule.firing(columns) for rule in rules]).reshape(-1, columns.n_rows).T

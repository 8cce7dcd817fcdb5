"""One fit of the main learner: from its parameters to induction's problem, and back."""

import secrets
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...induction.fit.pool import Candidate
from ...induction.fit.problem import Settings
from ...induction.fit.selection import Stage
from ...induction.fit.solver import LinearFit
from ...induction.published.method import published_stages
from ...induction.refined.method import refined_stages
from ...induction.runtime.warm_up import warm_up
from ...induction.search.beam import Limits
from ...induction.table.terms import merge
from ...model import Rule, RuleModel
from ..search_table import SearchTable
from ..training import Training
from ..weighing import fitted_model, rated, typed_candidate
from .knowledge import Knowledge
from .parameters import Parameters


class Run:
    def __init__(self, learner: Parameters, training: Training) -> None:
        self._learner, self._training = learner, training
        self._knowledge = knowledge = Knowledge(learner, training.domain, training.given_domain)
        warm_up()
        self.table = table = SearchTable(training, knowledge.cuts, knowledge.ordered)
        self._kept: dict[Candidate, Rule] = {}
        self._idle = []  # kept for a class that has no rows
        for rule in map(self._counted, knowledge.kept):
            if rule.target in training.present:
                candidate = typed_candidate(training, rule, merge(table.path(rule)))
                self._kept[candidate._replace(is_kept=True)] = rule
            else:
                self._idle.append(rule)
        limit: Any = learner.max_rules
        if limit == "auto":
            limit = max(30, 3 * len(training.present), 2 * len(knowledge.kept))
        seed = secrets.randbits(32) if learner.random_state is None else int(learner.random_state)
        settings = Settings(
            Limits(
                int(learner.width), int(learner.max_rule_complexity), float(learner.min_coverage)
            ),
            limit and limit - len(self._idle),
            float(learner.rule_sig),
            learner.att_sig,
            float(learner.m),
            float(learner.min_improved),
            bool(learner.add_sub_rules),
            learner.max_rules == "auto",
            int(learner.nsampling),
            0 if learner.refine else seed,
        )
        indexed, kept = knowledge.indexed(table), tuple(self._kept)
        targets = tuple(
            index
            for index, value in enumerate(training.present)
            if not knowledge.is_one_sided or value == knowledge.watched
        )
        is_graded = training.kind.is_graded if learner.graded == "auto" else learner.graded
        ramps = table.ramps() if is_graded else None
        self.problem, self._scale = training.kind.problem(
            table.binned, table.y, settings, training.workers, targets, indexed, kept, ramps
        )

    def stages(self) -> Iterator[Stage]:
        """The model after each step. The last one is final."""
        problem, workers = self.problem, self._training.workers
        if self._training.outcome.why_constant() or not problem.targets:
            yield problem.first_stage()
            return
        workers.report(0.05, "Measuring what chance can do…")
        method: Any = refined_stages if self._learner.refine else published_stages
        for stage in method(problem):
            size = len(stage.rules)
            workers.report(0.7 + 0.29 * size / (problem.settings.max_rules or size + 30))
            yield stage

    def smaller(self, stage: Stage) -> list[Stage]:
        """At index k, the stage cut to its k strongest rules, for the sizes below its own."""
        stages = [stage]
        for size in reversed(range(len(stage.rules))):
            stage = stages[0]
            if len(stage.rules) > max(size, len(self._kept)):
                worths = stage.fit.worths
                worths[[rule.is_kept for rule in stage.rules]] = np.inf
                stage = stage.changed(self.table.binned, removed=[int(worths.argmin())])
            stages.insert(0, stage)
        return stages[:-1]

    def model(self, stage: Stage) -> RuleModel:
        training, unit = self._training, self._scale.unit
        fit, qualities = self._by_weight(stage)
        kept = {candidate[:2]: rule for candidate, rule in self._kept.items()}

        def rule_at(index: int) -> Rule:
            found = stage.rules[index]
            rule = kept[found[:2]] if found.is_kept else self._counted(self.table.rule(*found[:2]))
            quality = qualities[index] if rule.coverage else rule.quality
            weight = unit * float(fit.weights[index])
            return replace(
                rule, weight=training.outcome.sign(rule.target) * weight + 0.0, quality=quality
            )

        order = np.argsort(-fit.weights, kind="stable").tolist()
        rules = training.workers.map(rule_at, order, len(order) * len(training.y)) + self._idle
        return fitted_model(training, rules, fit, self._scale, stage.luck / self.problem.total)

    def _by_weight(self, stage: Stage) -> tuple[LinearFit, list[float]]:
        """The fit, for its intercepts, and the qualities. These go by the true labels and weights.

        The rules were fitted with the effective weights, and perhaps to a reference.
        """
        binned, weights = self.table.binned, self.table.weights
        if not self._learner.refine and np.allclose(weights, binned.weights):
            return stage.fit, stage.qualities(binned)
        training, (origin, unit, _) = self._training, self._scale
        fit = stage.fit.rebased(training.kind.loss(training.evidence.rows, weights, self._scale))
        if all(rule.is_kept for rule in stage.rules):
            fit = training.kind.converged(fit, training.evidence.rows)
        covered = [weights * binned.degrees(rule.terms) for rule in stage.rules]
        return fit, [
            origin + unit * float(np.sum(rows * fit.row_means(rule.target)) / (rows.sum() or 1))
            for rule, rows in zip(stage.rules, covered)
        ]

    def _counted(self, rule: Rule) -> Rule:
        """A run of ordered values also holds those that no training row had."""
        training, ordered = self._training, self._knowledge.ordered
        rule = training.counted(rule)
        conditions = (
            replace(c, unseen=frozenset()) if c.variable.name in ordered else c
            for c in rule.conditions
        )
        return rated(training, replace(rule, conditions=tuple(conditions)))

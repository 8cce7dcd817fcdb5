"""Rules by covering or against a reference, corrected by EVC and added up as log odds."""

import secrets
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from Orange.classification import Learner
from Orange.data import Table

from ...induction.chance.null import SHUFFLES, null_laws
from ...induction.fit.loss import CrossEntropy
from ...induction.fit.pool import Candidate
from ...induction.fit.problem import Problem, Settings
from ...induction.fit.selection import Stage
from ...induction.published.method import published_stages
from ...induction.refined.method import refined_stages
from ...induction.runtime.warm_up import warm_up
from ...induction.search.beam import Limits
from ...induction.table.terms import merge
from ...model import LogLinear, Rule, RuleModel
from ...model.reading.lines import check_text
from ..base import RuleLearner
from ..constraints import PROBABILITY, SEARCH, Number
from ..search_table import SearchTable
from ..training import Training
from ..unknowns import with_fitted_shares
from ..weighing import rated, typed_candidate
from .expertise import Expertise
from .notes import notes_on


class CN2EVCUnorderedLearner(RuleLearner):
    """Learns a short set of rules, corrects their optimism and adds them up as log odds.

    Parameters
    ----------
    max_rules
        The most rules in the model. "auto" is 30, or three per class if that is more.
        None is no limit.
    rule_sig
        How often noise may give a model any rules. Without `refine`, also the highest chance
        probability of each rule. 1 lets in whatever beats the median of chance.
    refine
        Choose the rules against a cross-validated reference, in which less noise is left.
        False is the published method.
    target_class
        The only class that gets rules, by its name or index. None is all classes.
    width
        How many rules of each length the beam search keeps.
    nsampling
        How many shuffles of the class measure the optimism.
    att_sig
        The highest chance probability of a condition within its parent rule, in covering.
        None asks for half of chance's median χ, and 1 is no test. With `refine`, a number
        also asks that much of each condition given the whole model.
    min_coverage
        The fewest rows that a rule may cover.
    max_rule_complexity
        The most search steps in a rule. An interval with two ends takes two.
    m
        Pulls each rule's corrected accuracy towards the prior, as if by so many rows.
    min_improved
        For how many rows of its class a rule must be the best so far, in covering. With
        `refine`, every rule must cover so many.
    add_sub_rules
        Whether parts of covering's rules are candidates too.
    random_state
        The seed of the published method's shuffles. None draws a new one for each fit.
        With `refine`, the model depends on the rows alone.
    n_jobs
        The number of threads. None is one per core, up to 8, and -1 is all cores.
        It never changes the model.
    preprocessors
        Applied to the data before learning. None are needed.
    monotone
        By column name, 1 if the probability of `target_class`, or else of the last class,
        never falls as the column rises; -1 if it never rises.
    cuts
        By column name, the only cuts allowed.
    ordered
        Categorical columns whose values are in order, so that a set is a run of neighbours.
    keep
        Typed rules that are in the model whatever else is learned.
    negations
        False allows no ≠ and no `not in`.
    """

    constraints = {
        "max_rules": (Number(1, whole=True), "auto", None),
        "rule_sig": (PROBABILITY,),
        "att_sig": (PROBABILITY, None),
        "nsampling": (Number(1, 100_000, whole=True),),
        "min_improved": (Number(0),),
        **dict.fromkeys(("refine", "add_sub_rules", "negations"), (bool,)),
        **dict.fromkeys(("monotone", "cuts"), (Mapping, None)),
        "ordered": (list, tuple, set, None),
        "keep": (str, None),
        **SEARCH,
    }

    def __init__(
        self,
        max_rules: int | str | None = "auto",
        rule_sig: float = 0.05,
        refine: bool = True,
        target_class: str | int | None = None,
        width: int = 5,
        nsampling: int = SHUFFLES,
        att_sig: float | None = None,
        min_coverage: float = 1,
        max_rule_complexity: int = 5,
        m: float = 0,
        min_improved: float = 1,
        add_sub_rules: bool = True,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        preprocessors: Any = None,
        monotone: Mapping[str, int] | None = None,
        cuts: Mapping[str, Sequence[float | str]] | None = None,
        ordered: Sequence[str] | None = None,
        keep: str | None = None,
        negations: bool = True,
    ) -> None:
        super().__init__(preprocessors)
        self.name = "CN2 EVC rules"
        self.max_rules = max_rules
        self.rule_sig = rule_sig
        self.refine = refine
        self.target_class = target_class
        self.width = width
        self.nsampling = nsampling
        self.att_sig = att_sig
        self.min_coverage = min_coverage
        self.max_rule_complexity = max_rule_complexity
        self.m = m
        self.min_improved = min_improved
        self.add_sub_rules = add_sub_rules
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.monotone = monotone
        self.cuts = cuts
        self.ordered = ordered
        self.keep = keep
        self.negations = negations
        self.check_parameters()

    def check_parameters(self) -> None:
        super().check_parameters()
        check_text(self.keep or "")

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        return [
            self.FittedParameter("max_rules", "Most rules", int, 1, None),
            self.FittedParameter("max_rule_complexity", "Longest rule", int, 1, 100),
            self.FittedParameter("min_coverage", "Fewest rows per rule", int, 1, None),
            self.FittedParameter("width", "Beam width", int, 1, 1000),
        ]

    def learn(self, training: Training) -> RuleModel:
        run = _Run(self, training)
        [stage] = deque(run.stages(), maxlen=1)
        model = run.model(stage)
        model.notes = notes_on(model, run.table, run.problem, stage, self.refine)
        return model

    def models_by_size(
        self, data: Table, progress_callback: Callable | None = None
    ) -> list[RuleModel]:
        """From one fit: at index k, its last model of at most k rules, or of the kept ones."""
        with self.training(data, progress_callback) as training:
            run = _Run(self, training)
            stages: list[Stage] = []
            for stage in run.stages():
                size = len(stage.rules)
                stages += stages[-1:] * (size - len(stages)) or run.smaller(stage)[len(stages) :]
                stages[size:] = [stage]
            distinct = {id(stage): stage for stage in stages}
            models = {
                key: self.finished(run.model(s), training, data) for key, s in distinct.items()
            }
            return [models[id(stage)] for stage in stages]


class _Run:
    """One fit: from the learner's parameters to induction's problem, and from its stages back."""

    def __init__(self, learner: CN2EVCUnorderedLearner, training: Training) -> None:
        self._learner, self._training = learner, training
        self._expertise = expertise = Expertise(learner, training.domain, training.given_domain)
        warm_up()
        self.table = table = SearchTable(training, expertise.cuts, expertise.ordered)
        self._kept: dict[Candidate, Rule] = {}
        self._idle = []  # kept for a class that has no rows
        for rule in map(self._counted, expertise.kept):
            if training.class_counts[rule.target]:
                candidate = typed_candidate(training, rule, merge(table.path(rule)))
                self._kept[candidate._replace(is_kept=True)] = rule
            else:
                self._idle.append(rule)
        limit: Any = learner.max_rules
        if limit == "auto":
            limit = max(30, 3 * len(training.present), 2 * len(expertise.kept))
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
        )
        knowledge, kept = expertise.knowledge(table), tuple(self._kept)
        self.problem = Problem(
            table.binned, table.y, settings, training.workers, {}, knowledge, kept
        )

    def stages(self) -> Iterator[Stage]:
        """The model after each step. The last one is final."""
        learner, problem, workers = self._learner, self.problem, self._training.workers
        priors = {
            index: problem.class_counts[index] / problem.total
            for index, value in enumerate(self._training.present)
            if learner.target_class is None or value == self._expertise.watched
        }
        if len(problem.class_counts) < 2 or not priors:
            yield problem.first_stage()
            return
        seed = secrets.randbits(32) if learner.random_state is None else int(learner.random_state)
        workers.report(0.05, "Measuring what chance can do…")
        problem.laws = null_laws(
            problem.binned,
            priors,
            problem.settings.limits,
            int(learner.nsampling),
            0 if learner.refine else seed,
            workers,
            progress=(0.05, 0.35),
        )
        workers.report(0.35, "Searching for rules…")
        evidence = self._training.evidence
        stages = refined_stages(problem, evidence) if learner.refine else published_stages(problem)
        for stage in stages:
            size = len(stage.rules)
            workers.report(0.7 + 0.29 * size / (problem.settings.max_rules or size + 30))
            yield stage

    def smaller(self, stage: Stage) -> list[Stage]:
        """At index k, the stage cut to its k strongest rules, for the sizes below its own."""
        stages = [stage]
        for size in reversed(range(len(stage.rules))):
            stage = stages[0]
            if len(stage.rules) > max(size, len(self._kept)):
                losses = stage.fit.losses
                losses[[rule.is_kept for rule in stage.rules]] = np.inf
                stage = stage.changed(self.table.binned, removed=[int(losses.argmin())])
            stages.insert(0, stage)
        return stages[:-1]

    def model(self, stage: Stage) -> RuleModel:
        training, fit = self._training, stage.fit
        intercepts, qualities = self._by_weight(stage)

        kept = {candidate[:2]: rule for candidate, rule in self._kept.items()}

        def rule_at(index: int) -> Rule:
            found = stage.rules[index]
            rule = kept[found[:2]] if found.is_kept else self._counted(self.table.rule(*found[:2]))
            quality = qualities[index] if rule.coverage else rule.quality
            return replace(rule, weight=float(fit.weights[index]), quality=quality)

        order = np.argsort(-fit.weights, kind="stable").tolist()
        rules = training.workers.map(rule_at, order, len(order) * len(training.y)) + self._idle
        intercepts = training.intercepts(intercepts)
        rules = with_fitted_shares(training, rules, intercepts)
        return RuleModel(training.domain, rules, LogLinear(intercepts), training.class_counts)

    def _by_weight(self, stage: Stage) -> tuple[np.ndarray, list[float]]:
        """The intercepts and qualities. These go by the true labels and weights.

        The rules were fitted by evidence, and perhaps to a reference.
        """
        binned, weights = self.table.binned, self.table.weights
        if not self._learner.refine and np.allclose(weights, binned.weights):
            return stage.fit.intercepts, stage.qualities(binned)
        fit = stage.fit.rebased(CrossEntropy(self.table.y, weights))
        covered = [weights * binned.mask(rule.terms) for rule in stage.rules]
        return fit.intercepts, [
            float(np.sum(rows * fit.row_probabilities(rule.target)) / (rows.sum() or 1))
            for rule, rows in zip(stage.rules, covered)
        ]

    def _counted(self, rule: Rule) -> Rule:
        """A run of ordered values also holds those that no training row had."""
        training, ordered = self._training, self._expertise.ordered
        rule = training.counted(rule)
        conditions = (
            replace(c, unseen=frozenset()) if c.variable.name in ordered else c
            for c in rule.conditions
        )
        return rated(training, replace(rule, conditions=tuple(conditions)))

"""The add-on's main learner."""

import math
import secrets
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from Orange.classification import Learner
from Orange.data import Table

from ..induction.fit.problem import Problem, Settings
from ..induction.fit.selection import Stage
from ..induction.published.method import induce, strongest_candidate, strongest_rule
from ..induction.runtime.warm_up import warm_up
from ..induction.search.beam import Limits
from ..model import LogLinear, Rule, RuleModel
from ..model.text import spell_name
from . import checks
from .base import RuleLearner
from .training import Training


class CN2EVCUnorderedLearner(RuleLearner):
    """Learns a short set of rules, corrects their optimism and adds them up as log odds.

    Parameters
    ----------
    max_rules
        The most rules in the model. "auto" is 30, or three per class if that is more.
        None is no limit.
    rule_sig
        The highest chance probability that a rule may have. 1 lets in every rule that beats
        the median of chance.
    refine
        Also search for rules that are good given the others, and tidy the rules.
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
        For how many rows of its class a rule must be the best so far, in covering. A rule
        found by refinement must cover so many.
    add_sub_rules
        Whether parts of covering's rules are candidates too.
    random_state
        The seed of the shuffles. None draws a new one for each fit.
    n_jobs
        The number of threads. None is one per core, up to 8, and -1 is all cores.
        It never changes the model.
    preprocessors
        Applied to the data before learning. None are needed.
    """

    def __init__(
        self,
        max_rules: int | str | None = "auto",
        rule_sig: float = 0.05,
        refine: bool = True,
        target_class: str | int | None = None,
        width: int = 5,
        nsampling: int = 20,
        att_sig: float | None = None,
        min_coverage: float = 1,
        max_rule_complexity: int = 5,
        m: float = 0,
        min_improved: float = 1,
        add_sub_rules: bool = True,
        random_state: int | None = 0,
        n_jobs: int | None = None,
        preprocessors: Any = None,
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
        self.check_parameters()

    def check_parameters(self) -> None:
        if self.max_rules not in ("auto", None):
            checks.check_number('max_rules, unless "auto" or None,', self.max_rules, 1, whole=True)
        checks.check_probability("rule_sig", self.rule_sig)
        if self.att_sig is not None:
            checks.check_probability("att_sig", self.att_sig)
        checks.check_number("nsampling", self.nsampling, 1, 100_000, whole=True)
        checks.check_number("min_improved", self.min_improved, 0)
        for name in ("refine", "add_sub_rules"):
            checks.check_flag(name, getattr(self, name))
        checks.check_search(self)

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        return [
            self.FittedParameter("max_rules", "Most rules", int, 1, None),
            self.FittedParameter("max_rule_complexity", "Longest rule", int, 1, 100),
            self.FittedParameter("min_coverage", "Fewest rows per rule", int, 1, None),
            self.FittedParameter("width", "Beam width", int, 1, 1000),
        ]

    def learn(self, training: Training) -> RuleModel:
        problem, targets = self.problem(training)
        [stage] = deque(self.stages(problem, targets), maxlen=1)
        model = self.model(training, stage)
        model.notes = _notes(training, problem, targets, stage)
        return model

    def models_by_size(
        self, data: Table, progress_callback: Callable | None = None
    ) -> list[RuleModel]:
        """From one fit: at index k, its last model of at most k rules."""
        with self.training(data, progress_callback) as training:
            models: list[RuleModel] = []
            for stage in self.stages(*self.problem(training)):
                model = self.finished(self.model(training, stage), training, data)
                size = len(model.rules)
                models += models[-1:] * (size - len(models))
                models[size:] = [model]
            return models

    def problem(self, training: Training) -> tuple[Problem, list[int]]:
        """The problem for induction, and the classes that are to get rules, as it numbers them."""
        present = training.present.tolist()
        wanted = present
        if self.target_class is not None:
            class_var = training.domain.class_var
            wanted = [checks.class_index("target_class", self.target_class, class_var)]
        max_rules: Any = max(30, 3 * len(present)) if self.max_rules == "auto" else self.max_rules
        settings = Settings(
            Limits(int(self.width), int(self.max_rule_complexity), float(self.min_coverage)),
            max_rules,
            float(self.rule_sig),
            self.att_sig,
            int(self.nsampling),
            float(self.m),
            float(self.min_improved),
            bool(self.add_sub_rules),
            bool(self.refine),
            secrets.randbits(32) if self.random_state is None else int(self.random_state),
        )
        warm_up()
        problem = Problem(training.binned, training.present_y, settings, training.workers)
        return problem, [index for index, value in enumerate(present) if value in wanted]

    @staticmethod
    def stages(problem: Problem, targets: list[int]) -> Iterator[Stage]:
        """The model after each step of selection."""
        if len(problem.class_counts) < 2 or not targets:
            return iter([Stage.empty(problem)])
        return induce(problem, targets)

    @staticmethod
    def model(training: Training, stage: Stage) -> RuleModel:
        weights, qualities = stage.fit.weights, stage.qualities

        def rule_at(index: int) -> Rule:
            found = stage.rules[index]
            rule = training.counted(training.rule(found.terms, training.present[found.target]))
            return replace(rule, weight=float(weights[index]), quality=qualities[index])

        order = np.argsort(-weights, kind="stable").tolist()
        rules = training.workers.map(rule_at, order, len(order) * len(training.y))
        resolution = LogLinear(training.intercepts(stage.fit.intercepts))
        return RuleModel(training.domain, rules, resolution, training.class_counts)


def _notes(training: Training, problem: Problem, targets: list[int], stage: Stage) -> list[str]:
    if not stage.rules:
        return [f"No rules: {_why_empty(training, problem, targets)}"]
    notes = []
    names = training.domain.class_var.values
    with_rules = {rule.target for rule in stage.rules}
    bare = [
        spell_name(names[training.present[target]])
        for target in targets
        if target not in with_rules
    ]
    if bare:
        notes.append(
            f"No rule for {checks.name_list(bare)}: the intercepts and the rules of the other "
            f"classes give {'its' if len(bare) == 1 else 'their'} probability."
        )
    if stage.at_limit:
        notes.append(
            f"Stopped at the limit of {problem.settings.max_rules} (max_rules), "
            "though more rules would still gain."
        )
    return notes


def _why_empty(training: Training, problem: Problem, targets: list[int]) -> str:
    names = training.domain.class_var.values
    if len(training.present) < 2:
        only = spell_name(names[training.present[0]])
        return f"every row is in the class {only}. Add rows of another."
    if not targets:
        return "no row is in the target class (target_class). Choose another."
    candidate = strongest_candidate(problem)
    best = candidate or strongest_rule(problem)
    if best is None:
        reason = (
            "no condition picks out rows that differ from the rest, so a higher significance "
            "level (rule_sig) would let none in."
        )
        if problem.settings.limits.min_coverage > 1:
            reason += " Try fewer rows per rule (min_coverage)."
    else:
        p = math.exp(best.log_chance)
        rule = training.rule(best.terms, training.present[best.target])
        reason = f"none is significant. The best is {rule}, with a chance probability of {p:.2g}. "
        needed = min(math.ceil(100 * p * problem.chances) / 100, 1)
        if p >= 0.5:
            reason += "Shuffled classes do as well, so no significance level (rule_sig) lets it in."
        elif candidate and needed > problem.settings.rule_sig:
            reason += (
                f"As chance has {problem.chances} tries, one for each class and rule length, "
                f"it takes a significance level of {needed:g} (rule_sig={needed:g}) to let it in."
            )
        else:
            reason += "No level lets it in alone: try rule_sig=1 with att_sig=1 and min_improved=1."
    if training.weights.mean() < 0.5:
        reason += f" Weights count as rows, and these add up to only {problem.total:.3g}."
    return reason

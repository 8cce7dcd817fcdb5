"""The textbook's learner: one rule at a time, on the rows that no earlier rule covers."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from Orange.classification import Learner

from ...induction.fit.problem import Settings as Correction
from ...induction.search.beam import Limits
from ...induction.search.measures import MEASURES
from ...induction.textbook.goal import Labelled, Settings
from ...induction.textbook.method import ALONE, AT_LIMIT, ENOUGH, NO_RULE, Found, cover_in_turn
from ...model import Rule, RuleModel
from ...model.matching.names import class_index, name_list
from ..base import RuleLearner, learner_class
from ..parameters import PROBABILITY, RULE_LENGTH, SEEDS, THREADS, WIDTH, Number, parameter
from ..sampling import GROUPS, WEIGHTS
from ..search_table import SearchTable
from ..training import Training
from ..weighing import RESOLUTIONS, ClassWeights, check_class_weights, corrected, weigh
from .steps import Move, Step, change

DIRECTIONS = ("general-to-specific", "specific-to-general")
CLASS_ORDERS = ("rarest-first", "commonest-first", "as-listed")
#: The "auto" significance level, and the fewest rows on which it is applied.
RULE_SIG, TESTED_ROWS = 0.01, 30

_ENDINGS = {
    ENOUGH: "that is enough",
    ALONE: "no other class has rows left",
    NO_RULE: "no further rule is good enough",
    AT_LIMIT: "it has reached the limit on rules",
}
_NO_DEFAULT = "A sum of log odds needs no default rule: its intercepts decide these rows."
_ALL_REMOVED = "the rules of other classes removed all the rows"
_NONE_SIGNIFICANT = (
    "none was found that is mostly right and significant. A higher significance level "
    "(rule_sig) lets weaker ones in"
)
_NONE_RIGHT = "none was found that is mostly right and covers enough rows (min_coverage)"


@learner_class
class SequentialCoveringLearner(RuleLearner):
    """Takes the classes in turn: learns a rule, removes the rows it covers, and repeats.

    `model.steps` records how each rule was found.

    Parameters
    ----------
    direction
        "general-to-specific" adds conditions to the empty rule while the measure improves.
        "specific-to-general" describes one row, then drops and widens conditions while the
        measure does not fall.
    measure
        "accuracy", "laplace", "m-estimate", "information-gain" or "likelihood-ratio".
    class_order
        "rarest-first", "commonest-first", "as-listed", or a list of classes by name or index.
        Those that a list leaves out follow it, rarest first.
    resolution, class_weights
        How the rules settle their conflicts: "first-match", "vote", "naive-bayes" or
        "log-linear". The class weights are for the vote.
    class_share
        A class's turn ends once its rules cover this fraction of the rows that it had left.
    default_class
        The default rule's class, by name or index. None is the commonest of the rows left.
        Only first match and vote have a default rule.
    m
        The m of the m-estimate.
    width
        How many rules of each length the search keeps, or how many rows it starts from.
    min_coverage
        The fewest of the rows left that a rule may cover.
    max_rule_complexity
        The most conditions that general to specific adds.
    max_class_rules
        The most rules for one class.
    rule_sig
        The maximum p-value of a rule. At 1 neither rules nor conditions are tested.
        "auto" is 0.01, or 1 for fewer than 30 rows, such as a textbook's example.
    random_state
        The seed of the shuffles and the starting rows. None draws a new one for each fit.
    n_jobs
        The number of threads. It never changes the model.
    preprocessors
        Applied to the data before learning. None are needed.
    weights, groups
        What the row weights are, and the column whose rows belong together; as in
        `CN2EVCUnorderedLearner`.
    """

    direction: str = parameter("general-to-specific", *DIRECTIONS)
    measure: str = parameter("likelihood-ratio", *MEASURES)
    class_order: str | Sequence[str | int] = parameter("rarest-first", *CLASS_ORDERS, list, tuple)
    resolution: str = parameter("first-match", *RESOLUTIONS)
    class_weights: ClassWeights = parameter(None, then=check_class_weights)
    class_share: float = parameter(0.95, PROBABILITY)
    default_class: str | int | None = None
    m: float = parameter(20, Number(0))
    width: int = parameter(5, WIDTH)
    min_coverage: float = parameter(2, Number(0))
    max_rule_complexity: int = parameter(5, RULE_LENGTH)
    max_class_rules: int = parameter(20, Number(1, 1000, whole=True))
    rule_sig: float | str = parameter("auto", PROBABILITY, "auto")
    random_state: int | None = parameter(0, *SEEDS)
    n_jobs: int | None = parameter(None, *THREADS)
    preprocessors: Any = None
    weights: str = parameter("auto", *WEIGHTS)
    groups: str | None = parameter("auto", *GROUPS)

    default_name = "sequential covering"
    searches = True

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        return [
            self.FittedParameter("max_class_rules", "Most rules per class", int, 1, 1000),
            self.FittedParameter("max_rule_complexity", "Longest rule", int, 1, 100),
            self.FittedParameter("min_coverage", "Fewest rows per rule", int, 1, None),
            self.FittedParameter("m", "m of the m-estimate", int, 0, None),
        ]

    def learn(self, training: Training) -> RuleModel:
        default = self.default_class
        if default is not None:
            default = class_index("default_class", default, training.domain.class_var)
        untested = (
            self.rule_sig == "auto" and training.evidence.units.observations.sum() < TESTED_ROWS
        )
        settings = Settings(
            self.direction == DIRECTIONS[0],
            MEASURES.index(self.measure),
            float(self.m),
            Limits(int(self.width), int(self.max_rule_complexity), float(self.min_coverage)),
            float(self.class_share),
            int(self.max_class_rules),
            1.0 if untested else RULE_SIG if self.rule_sig == "auto" else float(self.rule_sig),
            secrets.randbits(32) if self.random_state is None else int(self.random_state),
        )
        order = np.searchsorted(training.present, self._order(training)).tolist()
        table = SearchTable(training)
        labelled = Labelled(table.binned, table.y, table.weights)
        found, endings = cover_in_turn(labelled, order, settings, training.workers)
        training.workers.report(0.75, "Weighing the rules…")
        steps = _steps(table, found, endings, settings.general_first, default)
        search = Correction(settings.limits, rule_sig=1.0)  # they have passed their test
        rules = corrected(training, [step.rule for step in steps[:-1]], search, settings.seed)
        model = weigh(training, rules, self.resolution, self.class_weights, steps[-1].rule.target)
        if model.default_rule is None:
            steps[-1] = replace(steps[-1], outcome=_NO_DEFAULT)
        model.steps = steps
        model.notes += _notes(training, found, endings, model, settings.rule_sig < 1)
        if untested and found:
            model.notes.append(f"With under {TESTED_ROWS} rows, no rule was tested against chance.")
        return model

    def _order(self, training: Training) -> list[int]:
        """The class values that have rows, in the order of their turns."""
        present, counts = training.present.tolist(), training.class_counts
        if self.class_order == "as-listed":
            return present
        if self.class_order == "commonest-first":
            return sorted(present, key=lambda value: -counts[value])
        given = [] if isinstance(self.class_order, str) else self.class_order
        class_var = training.domain.class_var
        first = [class_index("An item of class_order", value, class_var) for value in given]
        order = dict.fromkeys(first + sorted(present, key=lambda value: counts[value]))
        return [value for value in order if counts[value]]


def _steps(
    table: SearchTable,
    found: list[Found],
    endings: dict[int, str],
    growing: bool,
    default: int | None,
) -> list[Step]:
    training, totals = table.training, table.training.class_counts
    steps: list[Step] = []
    searched = totals
    at_turn: dict[int, float] = {}

    def add(moves: list[Move], outcome: str) -> None:
        earlier = tuple(step.rule for step in steps)
        steps.append(Step(tuple(moves), earlier, totals - searched, searched, outcome))

    for index, one in enumerate(found):
        target = training.present[one.target]
        moves: list[Move] = []
        for terms, of_present, measure in zip(one.trail, one.distributions, one.measures):
            training.workers.check()
            distribution = np.zeros(len(totals))
            distribution[training.present] = of_present / training.rows_per_weight
            rule = replace(table.rule(terms, one.target), distribution=distribution)
            before = moves[-1].rule if moves else None
            moves.append(Move(*change(before, rule, growing), rule, float(measure)))
        remaining = np.where(
            np.isclose(searched, distribution, 1e-12, 0), 0, searched - distribution
        )
        covered = 1 - remaining[target] / at_turn.setdefault(target, searched[target])
        goes_on = index + 1 < len(found) and found[index + 1].target == one.target
        verdict = "it needs another rule" if goes_on else _ENDINGS[endings[one.target]]
        percent = math.floor(100 * covered + 1e-9)
        add(moves, f"The class is now {percent}% covered: {verdict}.")
        searched = remaining

    if default is not None:
        outcome = "The default class is the one that you chose."
    elif searched.any():
        outcome = "The default class is the commonest of the rows that no rule covers."
    else:
        outcome = "Every row is covered, so the default class is the commonest of all."
    target = np.lexsort((-totals, -searched))[0] if default is None else default
    rule = Rule((), int(target), training.domain, distribution=searched)
    add([Move("default", "", rule, math.nan)], outcome)
    return steps


def _notes(
    training: Training, found: list[Found], endings: dict[int, str], model: RuleModel, tested: bool
) -> list[str]:
    if constant := model.outcome.why_constant():
        return [f"No rules: {constant}"]
    names = [training.domain.class_var.values[value] for value in training.present]
    notes = []
    with_rules = {one.target for one in found}
    if found and model.default_rule is not None and model.default_rule.class_name in names:
        with_rules.add(names.index(model.default_rule.class_name))
    reasons = {ENOUGH: _ALL_REMOVED, NO_RULE: _NONE_SIGNIFICANT if tested else _NONE_RIGHT}
    for ending, reason in reasons.items():
        bare = [names[k] for k in endings if endings[k] == ending and k not in with_rules]
        if bare:
            notes.append(f"No rule for {name_list(bare)}: {reason}.")
    limited = [names[target] for target in endings if endings[target] == AT_LIMIT]
    if limited:
        notes.append(f"Stopped at the limit (max_class_rules) for {name_list(limited)}.")
    if unweighted := len(found) - len(model.rules):
        notes.append(f"{unweighted} of the {len(found)} rules found earned no weight.")
    return notes

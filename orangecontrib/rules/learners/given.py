"""The learner for rules that a person typed."""

from collections import defaultdict, deque
from typing import Any

from Orange.data import Domain

from ..model import FirstMatch, LogLinear, Rule, RuleModel, Vote
from ..model.matching.names import name_list
from ..model.reading.lines import Line, RuleReader, check_text, checked
from ..model.reading.parser import SKIPPED_ELSE, SKIPPED_FIGURES
from ..model.resolutions import Hazards, Linear
from .base import RuleLearner, learner_class
from .parameters import parameter
from .training import Training
from .weighing import FITTED, RESOLUTIONS, ClassWeights, check_class_weights, needs_classes, weigh


@learner_class
class GivenRulesLearner(RuleLearner):
    """Reads typed rules, then counts and weighs them on the data.

    Parameters
    ----------
    text
        The rules, one to a line and in order of priority, such as
        `IF sex = female AND age = adult THEN survived = yes`.
    resolution
        "first-match", "vote", "naive-bayes" or "log-linear". A numeric target takes only the last,
        which is then also called "linear". So does a time to an event, where it is also called
        "proportional hazards". Graded conditions take the last two.
    class_weights
        For the vote: a dict by class name or index, or a number per class.
    preprocessors
        Applied to the data before counting. Cuts stay in the units of the data as given.
    typed_for
        The domain whose units the cuts are in, for when the data will be preprocessed before
        the learner gets it. None is the data's own.
    target_class
        With a time and an event as the targets, the value that means the event. Otherwise unused.

    The model's `typed_lines` holds the line of text that each of its `rules` was read from.
    """

    text: str = parameter("", then=check_text)
    resolution: str = parameter("log-linear", *RESOLUTIONS, *FITTED[1:])
    class_weights: ClassWeights = parameter(None, then=check_class_weights)
    preprocessors: Any = None
    typed_for: Domain | None = parameter(None, Domain, None)
    target_class: str | int | None = None

    default_name = "given rules"

    @property
    def needs_classes(self) -> str | None:
        return needs_classes(self.resolution)

    def learn(self, training: Training) -> RuleModel:
        typed_for = training.given_domain if self.typed_for is None else self.typed_for
        reader = RuleReader(training.domain, typed_for)
        lines = checked(reader.lines(self.text), training.workers.check)
        rules = [line.rule for line in lines if line.rule]
        default = None
        if self.resolution in (FirstMatch.name, Vote.name):
            default = next((rule.target for rule in rules if not rule.conditions), None)
            rules = [rule for rule in rules if rule.conditions]
        training.workers.report(0.1, "Weighing the rules…")
        model = weigh(
            training, rules, self.resolution, self.class_weights, default, keep_unweighted=True
        )
        model.notes = _notes(model, lines)
        model.typed_lines = _typed_lines(model, lines)
        return model


def _typed_lines(model: RuleModel, lines: list[Line]) -> list[str]:
    copies: dict[Rule | None, deque[str]] = defaultdict(deque)
    for line in lines:
        copies[line.rule].append(line.text)
    return [copies[rule].popleft() for rule in model.rules]


def _notes(model: RuleModel, lines: list[Line]) -> list[str]:
    if not any(line.rule for line in lines):
        return ["No rules: the text has none. Write one to a line, as IF … THEN …."]
    empty = {rule for rule in model.rules if not rule.coverage}
    tests = [line for line in lines if line.rule and line.rule.conditions]
    remarks = {
        "Skipped as a title": [line for line in lines if line.is_title],
        "Covers no row": [line for line in tests if line.rule in empty],
    }
    remarks["Figures skipped, as the data sets the weights"] = [
        line for line in lines if SKIPPED_FIGURES in line.skipped
    ]
    if model.resolution.name != FirstMatch.name:
        remarks["ELSE skipped, as it needs first match"] = [
            line for line in lines if SKIPPED_ELSE in line.skipped
        ]
    if isinstance(model.resolution, LogLinear | Linear | Hazards):
        unused = set(model.rules) - empty - {rule for rule in model.rules if rule.weight}
        remark = "Nothing to add to the prior and the other rules, so weight 0"
        if isinstance(model.resolution, Linear | Hazards):
            remark = "No effect in that direction, given the other rules"
        remarks[remark] = [line for line in tests if line.rule in unused]
    if model.resolution.link is not None:
        remarks["The intercepts take the place of a default rule"] = [
            line for line in lines if line.rule and not line.rule.conditions
        ]
    return [
        f"{remark}: line{'s' * (len(found) > 1)} {name_list([str(line.number) for line in found])}."
        for remark, found in remarks.items()
        if found
    ]

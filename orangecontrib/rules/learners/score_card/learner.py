"""The learner of score cards."""

from collections.abc import Callable
from copy import copy
from typing import Any

from Orange.classification import Learner
from Orange.data import Domain, Table
from Orange.util import wrap_callback

from ...model import RuleModel
from ...model.endpoints import endpoints
from ...model.matching import in_memory
from ...model.matching.names import class_index, name_list
from ...model.outcomes import Survival
from ..base import RuleLearner, learner_class
from ..evc import CN2EVCUnorderedLearner
from ..parameters import Number, parameter
from ..training import Training
from .making import CardMaker
from .times import TimeCardMaker, card_at_time

MAX_RULES, MAX_POINTS = 30, 100


@learner_class
class ScoreCardLearner(RuleLearner):
    """Chooses a few rules and small whole points for them, none negative.

    Parameters
    ----------
    learner
        The source of the candidate rules: any learner of this add-on. None is
        `CN2EVCUnorderedLearner()`. Its graded conditions become steps.
    max_rules
        The most rules on the card.
    max_points
        The most points for one rule.
    target_class
        The class that the points are for, by its name or index. None is the source's
        `target_class`; else the second of two classes, unless only the first has rules.
        With a time and an event as the targets, it is the value that means the event.
    preprocessors
        Applied to the data before the source's own.
    horizon
        With a time and an event as the targets, the card gives the risk by this time, as a model
        from `at_time` does. None is a round time near the median follow-up. Otherwise unused.

    The model's `points` holds an integer for each of its `rules`.
    """

    learner: RuleLearner | None = None
    max_rules: int = parameter(5, Number(1, MAX_RULES, whole=True))
    max_points: int = parameter(5, Number(1, MAX_POINTS, whole=True))
    target_class: str | int | None = None
    preprocessors: Any = None
    horizon: float | None = parameter(None, Number(0), None)

    default_name = "score card"
    searches = True

    def check_parameters(self) -> None:
        super().check_parameters()
        if isinstance(self.learner, type):
            name = self.learner.__name__
            raise ValueError(f"learner is the class {name}. Call it first, as in {name}().")
        if not isinstance(self.learner, RuleLearner | None):
            raise ValueError(
                "A score card takes its rules from a learner of this add-on, not from "
                f"{type(self.learner).__name__}. Pass a tree or Orange's CN2 through Extract Rules."
            )

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        return [
            self.FittedParameter("max_rules", "Most rules", int, 1, MAX_RULES),
            self.FittedParameter("max_points", "Most points per rule", int, 1, MAX_POINTS),
        ]

    @property
    def needs_classes(self) -> str:
        return "a score card"

    def incompatibility_reason(self, domain: Domain) -> str | None:
        if endpoints(domain):
            return self._source().incompatibility_reason(domain)
        return super().incompatibility_reason(domain)

    @property
    def named_event(self) -> Any:
        return super().named_event if self.target_class is None else self.target_class

    def __call__(self, data: Table, progress_callback: Callable | None = None) -> RuleModel:
        with self.training(data, progress_callback) as given:
            data = in_memory(data)
            if isinstance(given.outcome, Survival):
                return self._for_time(given, given.outcome, data)
            workers, target, learner = given.workers, self._target(given), self._source()
            source = learner(data, wrap_callback(workers.report, 0, 0.8))
            if target is None:
                with_rules = {rule.target for rule in source.rules}
                target = with_rules.pop() if len(with_rules) == 1 else int(given.present[-1])

            workers.report(0.8, "Choosing the points…")
            maker = CardMaker(
                given.transformed(source.domain), target, _finder(learner), data.domain
            )
            card = maker.card(source, int(self.max_rules), int(self.max_points))
            return self.finished(maker.calibrated(card), given, data)

    def _for_time(self, given: Training, outcome: Survival, data: Table) -> RuleModel:
        learner = self._source().with_parameters(target_class=outcome.event_value)
        source = learner(data, wrap_callback(given.workers.report, 0, 0.8))
        time = outcome.horizon if self.horizon is None else self.horizon
        given.workers.report(0.8, "Choosing the points…")
        maker = TimeCardMaker(given.transformed(source.domain), time, _finder(learner), data.domain)
        card = maker.card(source, int(self.max_rules), int(self.max_points))
        return maker.calibrated(card_at_time(self.finished(card, given, data), time))

    def fit_storage(self, data: Table) -> RuleModel:
        return self(data)

    @property
    def active_preprocessors(self) -> tuple:
        """None: the source applies them, so that its typed cuts keep the data's units."""
        return ()

    def _source(self) -> RuleLearner:
        learner = CN2EVCUnorderedLearner() if self.learner is None else copy(self.learner)
        learner.preprocessors = (*self.preprocessors, *learner.preprocessors)
        return learner

    def _target(self, training: Training) -> int | None:
        """None leaves the choice between two classes to the source's rules."""
        class_var = training.domain.class_var
        for wanted in self.target_class, getattr(_finder(self.learner), "target_class", None):
            if wanted is not None:
                return class_index("target_class", wanted, class_var)
        if len(training.present) > 2:
            names = name_list([class_var.values[index] for index in training.present])
            raise ValueError(
                f"A score card is for one class against the rest, and '{class_var.name}' has "
                f"{len(training.present)}. Choose a target class (target_class): {names}."
            )
        return None


def _finder(learner: Any) -> Any:
    """The learner that finds the rules, inside those that only take another's."""
    while getattr(learner, "learner", None) is not None:
        learner = learner.learner
    return learner

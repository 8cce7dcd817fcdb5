"""Rules by covering or against a reference, corrected by EVC and added up."""

import inspect
from collections import deque
from collections.abc import Callable, Collection, Iterator
from functools import partial

from Orange.classification import Learner
from Orange.data import Domain, Table

from ...induction.fit.selection import Stage
from ...model import RuleModel
from ...model.reading.lines import RuleReader
from ...model.reading.names import Names
from ..base import RuleLearner, learner_class
from ..training import Training
from .notes import notes_on
from .parameters import Parameters
from .run import Run
from .typed_columns import without_codes


@learner_class
class CN2EVCUnorderedLearner(RuleLearner, Parameters):
    __doc__ = (
        "Learns a short set of rules, corrects their optimism and adds them up: as log odds "
        "for classes, in the target's unit for a number, and as log hazard ratios for a time to "
        "an event.\n\n"
        f"{inspect.getdoc(Parameters)}"
    )

    default_name = "CN2 EVC rules"
    searches = True
    skips_lone_classes = True

    @property
    def needs_classes(self) -> str | None:
        return None if self.refine else "the published method (refine=False)"

    def check_parameters(self) -> None:
        super().check_parameters()
        if self.graded not in ("auto", False) and not self.refine:
            raise ValueError(
                "The published method (refine=False) has only yes-or-no conditions. "
                "Choose the refined method, or turn off graded conditions (graded=False)."
            )

    @property
    def active_preprocessors(self) -> Iterator[Callable[[Table], Table]]:
        """The codes come first, so that no other step takes them for values."""
        if self.unknown:
            yield partial(without_codes, self.unknown)
        yield from super().active_preprocessors

    def wanted_columns(self, domain: Domain) -> Collection[str]:
        """Those of which the user has said something."""
        names = Names([variable.name for variable in domain.attributes])
        told = self.monotone, self.cuts, self.unknown
        typed = [str(getattr(name, "name", name)) for said in told for name in said or ()]
        lines = RuleReader(domain, domain).lines(self.keep) if self.keep else []
        kept = [line.rule for line in lines]
        return {names.names[index] for name in typed for index in names.find(name)} | {
            condition.variable.name for rule in filter(None, kept) for condition in rule.conditions
        }

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        # Without a limit, Parameter Fitter ends its range at the present value, a whole number.
        most = 30 if self.max_rules in ("auto", None) else None
        return [
            self.FittedParameter("max_rules", "Most rules", int, 1, most),
            self.FittedParameter("max_rule_complexity", "Longest rule", int, 1, 100),
            self.FittedParameter("min_coverage", "Fewest rows per rule", int, 1, None),
            self.FittedParameter("width", "Beam width", int, 1, 1000),
        ]

    def learn(self, training: Training) -> RuleModel:
        run = Run(self, training)
        [stage] = deque(run.stages(), maxlen=1)
        model = run.model(stage)
        model.notes = notes_on(model, run.table, run.problem, stage, self.refine)
        return model

    def models_by_size(
        self, data: Table, progress_callback: Callable | None = None
    ) -> list[RuleModel]:
        """From one fit: at index k, its last model of at most k rules, or of the kept ones."""
        with self.training(data, progress_callback) as training:
            run = Run(self, training)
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

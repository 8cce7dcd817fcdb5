"""What the add-on's learners share: Orange's protocol, progress and the checks of a table."""

import inspect
import logging
import os
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn, Self, TypeVar, dataclass_transform

import numpy as np
from Orange.classification import Learner
from Orange.data import Domain, Instance, Table
from Orange.preprocess.score import LearnerScorer
from Orange.preprocess.transformation import Normalizer
from Orange.util import dummy_callback

from ..induction.runtime.jit import on_compilation
from ..induction.runtime.workers import Workers
from ..model import RuleModel
from ..model.date_spans import date_spans
from ..model.endpoints import with_event
from ..model.matching import Matcher, in_memory
from ..model.matching.columns import typical_value
from ..model.matching.names import name_list
from ..model.rule_model import row_weights
from ..rounding import as_decimals
from . import checks
from .column_notes import column_notes
from .parameters import check_all
from .sampling import Sampling
from .training import Training

COMPILING = "Compiling the rule search; this takes some seconds, on the first run only…"

log = logging.getLogger("orangecontrib.rules")


class RuleLearner(Learner, LearnerScorer):
    """A subclass is a `learner_class` with a `default_name`, and implements `learn`."""

    __returns__ = RuleModel
    supports_weights = True
    #: Orange's word for several targets: here, a time and an event.
    supports_multiclass = True
    supports_sparse_data = True
    preprocessors: Any = ()
    n_jobs: int | None = None
    weights: str = "auto"
    groups: str | None = "auto"
    default_name: ClassVar[str]
    #: Whether it searches for rules, and so must keep off columns that only number the rows.
    searches: ClassVar[bool] = False
    #: Whether it leaves out a class of one row, such as a last row of totals.
    skips_lone_classes: ClassVar[bool] = False

    def __post_init__(self) -> None:
        given, self.preprocessors = self.preprocessors, ()
        Learner.__init__(self, given)
        self.name = self.default_name
        self.check_parameters()

    def learn(self, training: Training) -> RuleModel:
        raise NotImplementedError

    def check_parameters(self) -> None:
        """Raise for a bad parameter. Runs at each fit too, since attributes can be set."""
        check_all(self)

    @property
    def needs_classes(self) -> str | None:
        """What keeps the learner from taking a number or a time, in words; None if nothing does."""
        return f"'{self.default_name}'"

    @property
    def inner(self) -> "RuleLearner | None":
        """The learner of this add-on from which this one takes its rules, if there is one."""
        learner = getattr(self, "learner", None)
        return learner if isinstance(learner, RuleLearner) else None

    @property
    def named_event(self) -> Any:
        """With a time and an event as targets, the value that means the event, if it was named."""
        return self.inner.named_event if self.inner else getattr(self, "target_class", None)

    def with_parameters(self, **parameters: Any) -> Self:
        """A copy that has these, as do the learners inside it."""
        changed = copy(self)
        changed.__dict__.update(parameters)
        if self.inner:
            changed.learner = self.inner.with_parameters(**parameters)
        return changed

    def sampling(self, data: Table) -> Sampling:
        """How the learner reads a table's rows. One that wraps another goes by that one."""
        if self.inner:
            return self.inner.sampling(data)
        return Sampling.of(data, self.weights, self.groups, self.wanted_columns(data.domain))

    def wanted_columns(self, domain: Domain) -> Collection[str]:
        """The features that stay even if they look like row numbers."""
        return () if self.searches else [variable.name for variable in domain.attributes]

    @property
    def params(self) -> dict[str, Any]:
        """The constructor's arguments, from which Parameter Fitter makes its learners."""
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def incompatibility_reason(self, domain: Domain) -> str | None:
        # Impute asks about a target alone, before it gives the features.
        problem = checks.domain_problem if domain.attributes else checks.target_problem
        return problem(domain) or checks.classes_problem(domain, self.needs_classes)

    def _check_table(self, data: Table) -> None:
        checks.check_table(data)
        if reason := self.incompatibility_reason(data.domain):
            raise ValueError(reason)

    def __call__(self, data: Table, progress_callback: Callable | None = None) -> RuleModel:
        """Fit a model. The callback takes a fraction and maybe a message; it cancels by raising."""
        with self.training(data, progress_callback) as training:
            return self.finished(self.learn(training), training, data)

    def fit_storage(self, data: Table) -> RuleModel:
        self._check_table(data)
        data = with_event(data, self.named_event)
        with Workers(self.n_threads()) as workers:
            return self.learn(
                Training(data, workers, None, self.sampling(data), self.skips_lone_classes)
            )

    def fit(self, X: Any = None, y: Any = None, sample_weight: Any = None) -> NoReturn:
        raise ValueError(
            f"'{self.name}' learns from Orange tables, so it cannot be a part of AdaBoost or of "
            "another scikit-learn model. In a script, use RuleClassifier or RuleRegressor."
        )

    # scikit-learn looks for these, and would otherwise refuse in words of its own.
    predict = __sklearn_clone__ = fit

    @contextmanager
    def training(self, data: Table, progress_callback: Callable | None) -> Iterator[Training]:
        """The checked and preprocessed rows, with the threads of one fit."""
        if not isinstance(data, Table | Instance):
            raise TypeError(
                f"The learner needs an Orange Table, not {type(data).__name__}. "
                "Make one with Table.from_numpy, or use RuleClassifier or RuleRegressor, which "
                "take DataFrames."
            )
        data = in_memory(data)
        self.check_parameters()
        checks.check_table(data)
        callback = with_message(progress_callback)

        def announce() -> None:
            if progress_callback is None:
                log.warning(COMPILING)
            workers.announce(COMPILING)

        with Workers(self.n_threads(), callback) as workers, on_compilation(announce):
            workers.report(0, "Preparing the data…")
            given, sampling = data.domain, self.sampling(data)
            # A learner inside this one decides for itself.
            if self.searches and not self.inner:
                checks.check_categories(sampling.features(given))
            if steps := list(self.active_preprocessors):
                data = _in_decimals(data)
            for step in steps:
                data = _preprocessed(sampling.set_aside(data), step)
                workers.check()
            self._check_table(data)
            data = with_event(data, self.named_event)
            yield Training(data, workers, given, sampling, self.skips_lone_classes)
        callback(1.0, "")

    def finished(self, model: RuleModel, training: Training, data: Table) -> RuleModel:
        """The model with what Orange expects on it, and notes on its columns."""
        model.name, model.used_vals = self.name, [training.present]
        model.original_domain, model.original_data = data.domain, data
        model.weights, model.groups, _ = training.sampling
        model.typical = _typical(model, training, data)
        used, matcher = model.used_variables, Matcher(data, model.domain, data.domain)
        model.date_spans = date_spans(matcher, used)
        rescaled = [v.name for v in used if isinstance(v.compute_value, Normalizer)]
        if rescaled:
            model.notes.append(
                f"These columns were rescaled, and their cuts are in the new units: "
                f"{name_list(rescaled)}."
            )
        if self.searches:
            model.notes += [n for n in training.weighed.notes() if n not in model.notes]
        named = self.wanted_columns(data.domain) if self.searches else ()
        model.notes += column_notes(model, training, matcher, named)
        return model

    def score(self, data: Table) -> tuple[np.ndarray, tuple]:
        """For Rank: each rule's weight × the spread of its firing, split among its columns."""
        model = self(data)
        scores = np.zeros(len(model.domain.attributes))
        for rule in model.rules:
            covered = rule.coverage / model.outcome.size(model.class_counts)
            spread = np.sqrt(max(covered * (1 - covered), 0))
            if rule.is_graded:
                firing = rule.firing(model.columns(data))
                spread = np.sqrt(np.cov(firing, aweights=row_weights(data), ddof=0))
            for condition in rule.conditions:
                effect = abs(rule.weight) * spread
                scores[model.domain.index(condition.variable)] += effect / len(rule.conditions)
        return scores, model.domain.attributes

    def n_threads(self) -> int:
        cores = getattr(os, "process_cpu_count", os.cpu_count)() or 1
        if self.n_jobs is None:
            return min(cores, 8)
        return cores if self.n_jobs == -1 else int(self.n_jobs)


_Learner = TypeVar("_Learner", bound=RuleLearner)


@dataclass_transform(eq_default=False)
def learner_class(cls: type[_Learner]) -> type[_Learner]:
    """A dataclass whose fields are the learner's parameters. It prints and compares as Orange's."""
    cls = dataclass(repr=False, eq=False)(cls)
    cls.preprocessors = ()  # Orange reads the default preprocessors here, and cannot take None
    return cls


def _in_decimals(data: Table) -> Table:
    """Preprocessors must get the numbers that they will get from new data."""
    if data.is_sparse() or (X := as_decimals(data.X)) is data.X:
        return data
    return Table.from_numpy(data.domain, X, data.Y, data.metas, data.W, ids=data.ids)


def _preprocessed(data: Table, step: Callable[[Table], Table]) -> Table:
    try:
        return step(data)
    except RuntimeError as error:  # how numerical routines give up, as CUR's does on NaN
        hint = " The data has unknown values: put Impute before it." if data.has_missing() else ""
        raise ValueError(f"The preprocessor {step!r} failed.{hint} It said: {error}") from error


def _typical(model: RuleModel, training: Training, data: Table) -> dict[str, float]:
    columns, weights = training.columns, training.weights
    if model.domain is not training.domain:
        columns = model.columns(data)
        weights = row_weights(data) * ~np.isnan(model.classes_of(data)).reshape(len(data), -1).any(
            1
        )
    found = training.typical
    for variable in model.used_variables:
        if variable not in found:
            training.workers.check()
            found[variable] = typical_value(variable, columns[variable], weights)
    return {variable.name: found[variable] for variable in model.used_variables}


def with_message(callback: Callable | None) -> Callable[[float, str], object]:
    """None, or a callback of a fraction and maybe a message, as one that takes both."""
    if callback is None:
        return dummy_callback
    try:
        inspect.signature(callback).bind(0.0, "")
    except (TypeError, ValueError):  # the latter from a built-in that has no signature
        return lambda fraction, *_: callback(fraction)
    return callback

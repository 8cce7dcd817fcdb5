"""The model that every learner of the add-on returns."""

import warnings
from collections.abc import Callable, Iterable
from copy import copy, deepcopy
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.classification import Model
from Orange.data import Domain, Instance, Table, Variable

from . import display
from .at_time import at_time, class_counts
from .credit_scale import CreditScale
from .date_spans import Spans, date_doubts
from .endpoints import Endpoints, EventBy, endpoints
from .follow_up import uncensored
from .matching import Data, Matcher, MatchWarning
from .matching.answers import in_coding_of
from .matching.columns import Columns, MatchedColumns
from .matching.frames import as_pandas
from .matching.names import class_index
from .matching.other_units import thousands_as_decimals
from .outcomes import Outcome, Signed, outcome_of
from .privacy import may_be_names, unquoted, without_names
from .resolutions import Hazards, Resolution
from .rule import Rule, tested_for_missing

FORMAT_VERSION = 4
_CELLS_AT_ONCE = 2**20
_NOT_PICKLED = ("original_data", "instances", "steps")


class Threshold(NamedTuple):
    """The class with index `target` is predicted from this probability up."""

    probability: float
    target: int

    def classes(self, probabilities: np.ndarray) -> np.ndarray:
        """From rows × class values, a class index per row: below the threshold, the next best."""
        others = probabilities.copy()
        others[:, self.target] = -1
        reached = probabilities[:, self.target] >= self.probability
        return np.where(reached, self.target, others.argmax(axis=1))


class RuleModel(Model):
    """Rules, and a resolution that settles their conflicts.

    Attributes
    ----------
    rules
        The rules, without the default rule; heaviest first in a log-linear model.
    resolution
        Turns the rules that fire into a class and probabilities.
    class_counts
        The class counts of the training rows; for a number, their weight, mean and deviation;
        for a time to an event, their tally (see `outcomes.Survival`).
    notes
        Sentences on what the user should know, such as why there are no rules.
    default_rule
        Under first match and vote, the rule for the rows that no other covers.
    threshold
        None, or the `Threshold` that `with_threshold` set.
    credit_scale
        None, or the `CreditScale` that `with_credit_score` set.
    typical
        For the name of each used column, its training median, or the code of its mode.
        Empty in models saved by 0.1.0.
    date_spans
        For the name of each used column of dates, the span of its training rows.
        Empty in models saved before 0.3.0.
    points
        A score card's points; None for other learners.
    stability
        What `rule_stability` found; else None.
    steps
        How sequential covering went; None for other learners and after pickling.
    groups, weights
        The learner's parameters of these names, for analyses of new rows.
    """

    name = "rules"
    steps: Any = None
    groups: str | None = "auto"
    weights: str = "auto"

    def __init__(
        self,
        domain: Domain,
        rules: Iterable[Rule],
        resolution: Resolution,
        class_counts: np.ndarray,
        notes: Iterable[str] = (),
        default_rule: Rule | None = None,
    ) -> None:
        super().__init__(domain)
        self.rules = list(rules)
        self.resolution = resolution
        self.class_counts = class_counts
        self.notes = list(notes)
        self.default_rule = default_rule
        self.threshold: Threshold | None = None
        self.credit_scale: CreditScale | None = None
        self.typical: dict[str, float] = {}
        self.date_spans: Spans = {}
        self.points: Any = None
        self.stability: Any = None

    def with_threshold(self, probability: float, target: str | int) -> Self:
        """The same model, predicting `target`, a class's name or index, from this probability up.

        Below it, the prediction is the likeliest other class. No probability changes.
        """
        if isinstance(self.resolution, Hazards):
            raise ValueError("A threshold needs a time. Set it on model.at_time(time).")
        if not self.domain.has_discrete_class:
            raise ValueError("A threshold needs classes, and this model predicts a number.")
        number = isinstance(probability, Real) and not isinstance(probability, bool)
        if not (number and 0 <= probability <= 1):
            raise ValueError(f"probability must be a number from 0 to 1, not {probability!r}.")
        model = copy(self)
        index = class_index("target", target, self.domain.class_var)
        model.threshold = Threshold(float(probability), index)
        return model

    def with_credit_score(
        self, *, good: str | int, base: float = 600, odds: float = 50, doubling: float = 20
    ) -> Self:
        """The same model with a lender's score, in which higher is safer. No probability changes.

        The score is `base` at `odds` to 1 for the class `good`, a name or an index, against all
        the others. Every `doubling` points more double those odds.
        """
        model = copy(self)
        model.credit_scale = CreditScale.of(self, good, base, odds, doubling)
        return model

    def credit_score(self, data: Data) -> np.ndarray:
        """Each row's score on the scale that `with_credit_score` set. It is not rounded."""
        if self.credit_scale is None:
            raise ValueError("This model has no credit score. Use with_credit_score(good=…) first.")
        # Not by calling the model, which lists the classes in the order of the table's target.
        return self.credit_scale.score(self.decide(self.firing(data))[1])

    @property
    def hazards(self) -> Hazards:
        """The resolution of a model of the time to an event. Raises a ValueError for another."""
        if not isinstance(self.resolution, Hazards):
            raise ValueError("This needs a model that was learned from a time and an event.")
        return self.resolution

    def risk(self, data: Data, time: float) -> np.ndarray:
        """Each row's probability of the event by that time."""
        return self.hazards.link_at(time).value(self(data))

    def at_time(self, time: float) -> "RuleModel":
        """The same rules as a model of two classes: no event by that time, and the event."""
        time, data = self.hazards.baseline.checked(time), getattr(self, "original_data", None)
        return at_time(self, time, None if data is None else row_weights(data))

    @property
    def event_by(self) -> EventBy | None:
        """For a model that `at_time` made, its `time`, and its time and event as `inputs`."""
        recipe = getattr(self.domain.class_var, "compute_value", None)
        return recipe if isinstance(recipe, EventBy) else None

    @property
    def ends(self) -> Endpoints | None:
        """The time and the event, also for a model that `at_time` made; else None."""
        return self.event_by.inputs if self.event_by else endpoints(self.domain)

    def follow_up(self, data: Data) -> np.ndarray:
        """Rows × (time, 1.0 for the event); NaN where either is unknown or absent."""
        if (ends := self.ends) is None:
            raise ValueError("This needs a model that was learned from a time and an event.")
        return ends.encode(*map(self._matcher(data).column_or_unknown, ends))

    def outcome_weights(self, data: Data) -> np.ndarray:
        """Row weights for counting `classes_of`. Rows censored too early pass theirs on."""
        if self.event_by is None:
            return row_weights(data)
        return uncensored(self.follow_up(data), row_weights(data), self.event_by.time)

    def base_rate(self, rule: Rule) -> float:
        """The fraction of all training rows that are in the rule's class; NaN if there are none."""
        return self.outcome.summary(rule).base

    @property
    def outcome(self) -> Outcome:
        return outcome_of(self.domain, self.class_counts)

    @property
    def error(self) -> float | None:
        """For a number, the root mean squared error to expect on new rows; else None."""
        return getattr(self.resolution, "error", None)

    @property
    def rules_with_default(self) -> list[Rule]:
        """The rules, and then the default rule if there is one."""
        return [*self.rules, *filter(None, [self.default_rule])]

    @property
    def intercepts(self) -> np.ndarray:
        """Each class value's score when no rule fires."""
        return self.resolution.intercepts

    @property
    def used_variables(self) -> list[Variable]:
        """The columns that the rules test, in the domain's order."""
        used = {c.variable.name for rule in self.rules for c in rule.conditions}
        return [variable for variable in self.domain.attributes if variable.name in used]

    def check_data(self, data: Data) -> list[str]:
        """Raise a MatchError if the rules cannot be evaluated on it. Returns what is doubtful."""
        matcher = self._matcher(data)
        return matcher.check(self.used_variables) + self._unlike_training(matcher)

    def _unlike_training(self, matcher: Matcher) -> list[str]:
        used = self.used_variables
        doubts = date_doubts(matcher, used, self.date_spans)
        for v in used:
            if v.is_continuous and abs(typical := self.typical.get(v.name, 0)) >= 1000:
                doubts += thousands_as_decimals(v.name, matcher.column(v), typical)
        return doubts

    def data_to_model_domain(self, data: Data, progress_callback: Callable | None = None) -> Table:
        """The rows in the model's columns. Those that no rule uses are unknown if need be."""
        return self._matcher(data).table(self.used_variables)

    def as_table(self, data: Data) -> Table:
        """A checked table as it is, and a DataFrame in the columns that the learner was given."""
        matcher = self._matcher(data)
        matcher.check(self.used_variables)
        if isinstance(matcher.data, Table):
            return matcher.data
        marked = tested_for_missing(self.rules)
        return Matcher(data, self.original_domain, marked=marked).table([])

    def columns(self, data: Data) -> Columns:
        return MatchedColumns(self._matcher(data), self.used_variables)

    def _matcher(self, data: Data) -> Matcher:
        return Matcher(data, self.domain, self.original_domain, tested_for_missing(self.rules))

    def coverage(self, data: Data) -> np.ndarray:
        """Rows × rules: whether the row meets all the rule's conditions."""
        return self._per_rule(Rule.meets, self.columns(data), bool)

    def degrees(self, data: Data) -> np.ndarray:
        """Rows × rules: how far the row's known values meet the rule. Counts go by this."""
        return self._per_rule(Rule.degree, self.columns(data), float)

    def undecided(self, data: Data) -> np.ndarray:
        """Rows × rules: whether only unknown values keep the row from meeting them."""
        return self._per_rule(Rule.undecided, self.columns(data), bool)

    def firing(self, data: Data) -> np.ndarray:
        """Rows × rules: how far the rule fires, from 0 to 1."""
        return self.firing_on(self.columns(data))

    def contributions(self, data: Data) -> np.ndarray:
        """Rows × rules: what each rule adds to its class's score."""
        return self.resolution.contributions(self.rules, self.firing(data))

    def decide(self, firing: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The class indices and probabilities for any firing of the rules, real or what-if."""
        classes, probabilities = self.resolution.decide(self.rules, firing)
        if self.threshold is not None:
            classes = self.threshold.classes(probabilities)
        return classes, probabilities

    def classes_of(self, data: Data) -> np.ndarray:
        """Each row's class as the model codes it; NaN where it is unknown or absent.

        For a time to an event, it is rows × (time, the event's column).
        """
        columns = [*map(self._matcher(data).column_or_unknown, self.outcome.columns_read)]
        return columns[0] if len(columns) == 1 else np.column_stack(columns)

    def distributions(self, data: Data) -> np.ndarray:
        """Rules × class values: the class counts of the rows of `data` that each rule covers."""
        outcome, weights, degrees = self.outcome, row_weights(data), self.degrees(data).T
        if self.event_by:
            y, time = self.follow_up(data), self.event_by.time
            tallies = [class_counts(y, weights * rows, time) for rows in degrees]
        else:
            y = outcome.encode(self.classes_of(data))
            tallies = [outcome.covered(y, weights, rows) for rows in degrees]
        return np.reshape(tallies, (len(self.rules), len(outcome.counts)))

    def to_table(self, data: Data | None = None) -> Table:
        """A row per rule; with `data`, its coverage and accuracy there too."""
        if data is None:
            return display.as_table(self)
        weights = row_weights(data)
        covered = weights @ self.degrees(data)
        return display.as_table(self, (covered, self.distributions(data)))

    def __call__(self, data: Any, ret: int = Model.Value) -> Any:
        """Each row's class index, its probabilities or both, as `ret` says; or its number."""
        if ret != self.Value and self.domain.has_continuous_class:
            raise ValueError("This model predicts a number, and so has no probabilities.")
        is_timed = isinstance(self.resolution, Hazards)
        if ret != self.Value and is_timed:
            raise ValueError("A probability needs a time. Use model.risk(data, time).")
        if not isinstance(data := as_pandas(data), Data):
            if is_timed:  # Orange expects a column for each of the two targets
                rows = data if sp.issparse(data) else np.atleast_2d(np.asarray(data, dtype=float))
                return self.predict(rows)[0 if np.ndim(data) == 1 else slice(None)]
            return super().__call__(data, ret)
        if ret not in (self.Value, self.Probs, self.ValueProbs):
            raise ValueError("ret must be model.Value, model.Probs or model.ValueProbs.")
        matcher = self._matcher(data)
        answers = self._decide_on(*matcher.matrix(self.used_variables))
        for doubt in self._unlike_training(matcher):
            warnings.warn(doubt, MatchWarning, stacklevel=2)
        if isinstance(matcher.data, Table) and not (
            is_timed or (self.event_by and endpoints(matcher.data.domain))
        ):
            answers = in_coding_of(matcher.data.domain, self, *answers)
        if isinstance(data, Instance | pd.Series):
            answers = answers[0][0], answers[1][0]
        return answers if ret == self.ValueProbs else answers[ret == self.Probs]

    def predict(self, X: np.ndarray | sp.spmatrix) -> Any:
        width = len(self.domain.attributes)
        if X.ndim != 2 or X.shape[1] != width:
            raise ValueError(
                f"The model needs rows of {width} columns, but the array's shape is {X.shape}. "
                "Pass a Table or a DataFrame to have the columns matched by name."
            )
        answers = self._decide_on(self.domain, X)
        return answers[0] if isinstance(self.outcome, Signed) else answers

    def _decide_on(
        self, domain: Domain, X: np.ndarray | sp.spmatrix
    ) -> tuple[np.ndarray, np.ndarray]:
        if sp.issparse(X):
            X = sp.csr_matrix(X)
        values = np.empty(X.shape[0])
        probabilities = np.empty((X.shape[0], len(self.intercepts)))
        step = max(_CELLS_AT_ONCE // (len(self.rules) + len(self.intercepts) + 30), 1024)
        for start in range(0, X.shape[0], step):
            rows = slice(start, start + step)
            firing = self.firing_on(Columns(domain, X[rows]))
            values[rows], probabilities[rows] = self.decide(firing)
        return values, probabilities

    def firing_on(self, columns: Columns) -> np.ndarray:
        return self._per_rule(self.resolution.firing, columns, float)

    def _per_rule(
        self, evaluate: Callable[[Rule, Columns], np.ndarray], columns: Columns, dtype: type
    ) -> np.ndarray:
        result: np.ndarray = np.empty((len(self.rules), columns.n_rows), dtype=dtype)
        for index, rule in enumerate(self.rules):
            result[index] = evaluate(rule, columns)
        return result.T

    def __copy__(self) -> Self:
        # Left to itself, copy() goes through the pickled state, which leaves things out.
        model = object.__new__(type(self))
        for key, value in vars(self).items():
            setattr(model, key, copy(value) if type(value) in (list, dict) else value)
        return model

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        model = memo[id(self)] = copy(self)
        for key in vars(self).keys() - _NOT_PICKLED:
            setattr(model, key, deepcopy(getattr(self, key), memo))
        return model

    def __getstate__(self) -> dict[str, Any]:
        state = {key: value for key, value in vars(self).items() if key not in _NOT_PICKLED}
        used, n_rows = self.used_variables, self.outcome.size(self.class_counts)
        domains = self.domain, self.original_domain, *(r.domain for r in self.rules_with_default)
        distinct = {id(domain): domain for domain in domains}
        saved = {key: without_names(domain, used, n_rows) for key, domain in distinct.items()}
        rules = [replace(rule, domain=saved[id(rule.domain)]) for rule in self.rules_with_default]
        state["default_rule"] = self.default_rule and rules.pop()
        state.update(rules=rules, **{k: saved[id(state[k])] for k in ("domain", "original_domain")})
        return {**state, "original_data": None, "format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.pop("format_version")
        if version > FORMAT_VERSION:
            raise ValueError("This model was saved by a newer Orange3-Rules. Update the add-on.")
        if version < 2:
            state.update(threshold=None, typical={}, points=None, stability=None)
        if version < 3:
            has_names = may_be_names(state["domain"].attributes, state["class_counts"].sum())
            state.update(date_spans={}, notes=unquoted(state["notes"], not has_names))
        if version < 4:
            state.update(credit_scale=None)
        self.__dict__.update(state)

    def __str__(self) -> str:
        return display.as_text(self)

    def __repr__(self) -> str:
        return f"<RuleModel: {display.summary(self)}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return display.as_html(self)


def row_weights(data: Data) -> np.ndarray:
    """A float per row; 1 in a table without weights. Raises a ValueError for a bad one."""
    if isinstance(data, Instance | pd.Series):
        return np.ones(1)
    if not isinstance(data, Table) or not data.has_weights():
        return np.ones(len(data))
    weights = np.asarray(data.W, dtype=float).ravel()
    if not np.all(np.isfinite(weights) & (weights >= 0)):
        raise ValueError(
            "Some row weights are negative, infinite or unknown. "
            "Mend those weights or remove their rows."
        )
    return weights

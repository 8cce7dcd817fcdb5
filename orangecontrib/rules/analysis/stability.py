"""How far a model's rules and predictions move when it is learned again from other rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, Variable
from Orange.util import wrap_callback

from ..learners.base import RuleLearner, with_message
from ..learners.parameters import Number, check
from ..model import Rule, RuleModel
from ..model.display import fixed
from ..model.matching import Data, in_memory
from ..model.matching.columns import Columns
from ..model.outcomes import Survival
from ..model.stability import SPREAD, Stability
from ..model.text import spell_column, spell_cut
from ..model.unknown_codes import codes_of
from .likeness import ALIKE, Like, correlations, cuts_of
from .observations import Observations
from .refitting import on_halves

MAX_REFITS = 1000
_N_STAND_INS = 32
_LEAST_FOR_RANGE = 3


class Spread(NamedTuple):
    """A figure of one of the model's rules, beside the similar rules of the refits."""

    value: float
    #: One for each refit that has the figure.
    refitted: np.ndarray

    @classmethod
    def of(cls, value: float, refitted: Iterable[float]) -> "Spread":
        return cls(value, np.array([figure for figure in refitted if not np.isnan(figure)]))

    @property
    def ends(self) -> tuple[float, float]:
        """The range of the middle 90% of `refitted`, from one of them to another; NaN for a few."""
        if len(self.refitted) < _LEAST_FOR_RANGE:
            return np.nan, np.nan
        low, high = np.quantile(self.refitted, SPREAD, method="nearest")
        return float(low), float(high)

    def text(self, spell: Callable[[float], str] = fixed) -> str:
        low, high = self.ends
        if np.isnan(low):
            return spell(self.value)
        if low == high == self.value:
            return f"{spell(self.value)} (steady)"
        return f"{spell(self.value)} ({spell(low)} to {spell(high)})"


class Cut(NamedTuple):
    variable: Variable
    #: Which end of the condition: "low" or "high", or a ramp's "start" or "end".
    end: str
    spread: Spread
    #: The range of the middle 90% of the column's values, to judge the spread by.
    bulk: tuple[float, float]

    @property
    def label(self) -> str:
        return spell_column(self.variable) + {"start": ", from", "end": ", to"}.get(self.end, "")

    def __str__(self) -> str:
        return f"{self.label}: {self.spread.text(partial(spell_cut, self.variable))}"


@dataclass(frozen=True, eq=False, repr=False)
class RuleStability:
    """Lists have an entry for each of `model.rules`."""

    #: Learned from all the rows. Its `stability` holds the recurrence and the spread.
    model: RuleModel
    refits: list[RuleModel]
    #: A rule's weight; under first match and vote, its accuracy. A hazard ratio is its logarithm.
    effects: list[Spread]
    cuts: list[list[Cut]]
    notes: list[str]

    @property
    def recurrence(self) -> np.ndarray:
        """For each rule, the fraction of the refits that have a similar rule."""
        return self.model.stability.recurrence

    def spread(self, data: Data) -> tuple[np.ndarray, np.ndarray]:
        """The refits' low and high probabilities, each rows × class values.

        For a number they are its predictions, in one column; for a time, log hazard ratios.
        """
        return self.model.stability.spread(data)

    @property
    def effect_name(self) -> str:
        outcome = self.model.outcome
        return outcome.weight_title if self.model.resolution.link else outcome.titles[0]

    def spell_effect(self, effect: float) -> str:
        return self.model.outcome.spell_weight(effect)

    def to_table(self) -> Table:
        """The model's table of rules, with their recurrence and their spreads."""
        table = self.model.to_table()
        low, high = np.reshape([effect.ends for effect in self.effects], (-1, 2)).T
        if isinstance(self.model.outcome, Survival):
            low, high = np.exp([low, high])
        columns = {
            ContinuousVariable("recurrence"): self.recurrence,
            ContinuousVariable(f"low {self.effect_name}"): low,
            ContinuousVariable(f"high {self.effect_name}"): high,
            StringVariable("cuts"): ["; ".join(map(str, cuts)) for cuts in self.cuts],
        }
        for variable, values in columns.items():
            table = table.add_column(variable, values)
        table.name = "rule stability"
        return table

    def __str__(self) -> str:
        lines = [f"recurrence  {self.effect_name} (spread over {len(self.refits)} refits)"]
        for rule, recurrence, effect, cuts in zip(
            self.model.rules, self.recurrence, self.effects, self.cuts
        ):
            lines.append(f"{recurrence:10.0%}  {effect.text(self.spell_effect)}  {rule}")
            lines += [f"{'':12}cut on {cut}" for cut in cuts]
        return "\n".join(lines + self.notes)

    def __repr__(self) -> str:
        return f"<RuleStability: {len(self.model.rules)} rules over {len(self.refits)} refits>"


def rule_stability(
    learner: RuleLearner,
    data: Table,
    refits: int = 50,
    random_state: int = 0,
    progress_callback: Callable | None = None,
) -> RuleStability:
    """Learn a model from all the rows, and again from so many random halves of them.

    Halves vary around the whole about as much as new samples would, and as a bootstrap's do. But
    they repeat no row, which a learner would take for evidence or for a copy.

    The callback is a learner's: it takes a fraction and maybe a message, and cancels by raising.
    """
    if not isinstance(learner, RuleLearner):
        raise TypeError(
            f"Stability needs a learner of this add-on, not {type(learner).__name__}. "
            "Pass it through ExtractedRulesLearner."
        )
    check("refits", refits, Number(2, MAX_REFITS, whole=True))
    check("random_state", random_state, Number(0, whole=True))
    report = with_message(progress_callback)
    data, first_part = in_memory(data), 1 / (refits + 1)
    model = learner(data, wrap_callback(report, 0, first_part))

    rows, notes = Observations.learnable(data, learner.sampling(data), learner.named_event), []
    learner = learner.with_parameters(**rows.parameters)
    if model.event_by:  # or each half would choose a horizon of its own
        learner = learner.with_parameters(horizon=model.event_by.time)
    columns = Domain(data.domain.attributes, rows.data.domain.class_vars)
    if any(variable not in columns for variable in model.domain.attributes):
        # Rules on columns that were made anew could not be held against the model's own.
        columns = Domain(model.domain.attributes, columns.class_vars)
        learner = learner.with_parameters(preprocessors=())
        learner.preprocessors = (partial(_in_columns, columns),)
        if not all(codes_of(v) or v in data.domain for v in columns.attributes):
            notes.append(
                "The refits keep the columns that preprocessing made from all the rows, "
                "so the spread leaves out how those would vary."
            )
    models = on_halves(
        learner, rows, refits, random_state, columns, wrap_callback(report, first_part, 0.98)
    )
    covered, found = model.degrees(rows.data), []
    for refit in models:
        report(0.98, "Comparing the rules…")
        found.append((refit, correlations(covered, refit.degrees(rows.data), rows.weights)))
    likes = [_likes(rule, index, found) for index, rule in enumerate(model.rules)]
    values = Columns.of(rows.data, columns)
    recurrence = np.array([len(like) / refits for like in likes])
    model.stability = _carried(model, recurrence, models, columns, values, rows.weights)
    if n_empty := sum(not fitted.rules for fitted in models):
        notes.append(f"{n_empty} of {refits} refits found no rule in their half of the rows.")
    if getattr(learner, "keep", None):
        notes.append(
            "A kept rule is in every refit, so its recurrence only tells how often it had a weight."
        )
    effects = [_effect(model, rule, like) for rule, like in zip(model.rules, likes)]
    trained = model.columns(rows.data)
    cuts = [_cuts(rule, like, trained, rows.weights) for rule, like in zip(model.rules, likes)]
    report(1.0, "")
    return RuleStability(model, models, effects, cuts, notes)


def _in_columns(columns: Domain, data: Table) -> Table:
    """The metas stay, since one of them may hold the groups."""
    return data.transform(Domain(columns.attributes, columns.class_vars, data.domain.metas))


def _likes(rule: Rule, index: int, found: list[tuple[RuleModel, np.ndarray]]) -> list[Like]:
    """From each refit that has any, the closest similar rule. One without a weight says nothing."""
    likes = []
    for refit, correlation in found:
        close = [
            (other.target == rule.target and r > 0, abs(r), Like(other, r < 0, refit))
            for other, r in zip(refit.rules, correlation[index])
            if abs(r) > ALIKE and other.weight
        ]
        if close:
            likes.append(max(close, key=lambda entry: entry[:2])[2])
    return likes


def _effect(model: RuleModel, rule: Rule, likes: list[Like]) -> Spread:
    own = Like(rule, False, model).effect_for(rule)
    return Spread.of(own, (like.effect_for(rule) for like in likes))


def _cuts(rule: Rule, likes: list[Like], columns: Columns, weights: np.ndarray) -> list[Cut]:
    cuts = []
    for (name, end), cut in cuts_of(rule).items():
        variable = rule.domain[name]
        known = ~np.isnan(columns[variable])
        low, high = _quantiles(columns[variable][known], weights[known], np.array(SPREAD))
        spread = Spread.of(cut, (like.cut(name, end) for like in likes))
        cuts.append(Cut(variable, end, spread, (float(low), float(high))))
    return cuts


def _carried(
    model: RuleModel,
    recurrence: np.ndarray,
    refits: list[RuleModel],
    domain: Domain,
    columns: Columns,
    weights: np.ndarray,
) -> Stability:
    """`domain` and `columns` are those that the refits learned from."""
    no_counts = np.zeros(0)

    def slim(fitted: RuleModel, columns: Domain) -> RuleModel:
        rules = [
            replace(rule, domain=model.domain, distribution=no_counts) for rule in fitted.rules
        ]
        return RuleModel(columns, rules, fitted.resolution, fitted.class_counts)

    refits = [
        slim(refit, Domain(refit.used_variables, model.domain.class_vars)) for refit in refits
    ]
    read: set[Variable] = set()
    for tested in (refit.domain.attributes for refit in refits):
        read.update(tested if all(v in domain for v in tested) else domain.attributes)
    optional = sorted(read - set(model.used_variables), key=lambda variable: variable.name)
    rng, levels = np.random.default_rng(0), (np.arange(_N_STAND_INS) + 0.5) / _N_STAND_INS
    stand_ins = np.empty((_N_STAND_INS, len(optional)))
    for index, variable in enumerate(optional):
        stand_ins[:, index] = rng.permutation(_quantiles(columns.read(variable), weights, levels))
    own = slim(model, model.domain)
    own.original_domain = model.original_domain
    return Stability(recurrence, tuple(refits), own, Domain(optional), stand_ins)


def _quantiles(column: np.ndarray, weights: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Unknown values count as the highest. With no rows, the result is unknown."""
    if not len(column):
        return np.full(len(levels), np.nan)
    order = np.argsort(column)
    return column[order[np.searchsorted(weights[order].cumsum(), levels * weights.sum())]]

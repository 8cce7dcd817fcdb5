"""From a list of rules to a model: their counts, qualities and weights under each resolution."""

import math
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from Orange.data import Table, Variable

from ..induction.fit.classes import ClassProblem
from ..induction.fit.pool import Candidate, Pool
from ..induction.fit.problem import Settings
from ..induction.fit.selection import Stage, select
from ..induction.fit.solver import LinearFit
from ..induction.runtime.workers import Workers
from ..induction.table.row_sets import RowSets
from ..induction.table.terms import Term
from ..model import Condition, FirstMatch, LogLinear, NaiveBayes, Rule, RuleModel, Vote
from ..model.links import LOG_ODDS
from ..model.matching.names import class_index, name_list
from ..model.outcomes import Outcome, Survival
from ..model.resolutions import Hazards, Linear
from . import checks
from .base import with_message
from .kinds import Scale
from .parameters import Number, check
from .search_table import SearchTable
from .training import Training
from .unknowns import with_fitted_shares

RESOLUTIONS = (FirstMatch.name, Vote.name, NaiveBayes.name, LogLinear.name)

#: Each name gives the sum with fitted weights, in the form that suits the target.
FITTED = LogLinear.name, Linear.name, Hazards.name

#: By class name or index, with 1 for the classes left out; or one number per class value.
ClassWeights = Mapping[Any, float] | Sequence[float] | np.ndarray | None

#: A rule that would lower the objective by less than this gets weight 0.
_LEAST_GAIN = 1e-7
#: Most rules of a long list get weight 0, so they enter the fit so many at a time.
_AT_ONCE = 32
_MOST_ROUNDS = 10


def check_class_weights(class_weights: Any) -> None:
    if class_weights is None:
        return
    if not isinstance(class_weights, Mapping | list | tuple | np.ndarray):
        raise ValueError(
            "class_weights must be a dict such as {'yes': 2}, or a list with a number per class, "
            f"not {class_weights!r}."
        )
    for weight in class_weights.values() if isinstance(class_weights, Mapping) else class_weights:
        check("Each of class_weights", weight, Number(0))


def needs_classes(resolution: str) -> str | None:
    """The resolution in words, if it takes no numeric target."""
    return None if resolution in FITTED else f"the resolution '{resolution}'"


def weigh(
    training: Training,
    rules: Sequence[Rule],
    resolution: str,
    class_weights: ClassWeights = None,
    default_class: int | None = None,
    keep_unweighted: bool = False,
) -> RuleModel:
    """The model of these rules, given in order of priority, counted on the training rows.

    A rule without a quality gets its m-estimate. `default_class` is for first match and vote;
    None is the commonest class of the rows that no rule covers. A log-linear model lists its
    rules heaviest first, and leaves out those of weight 0 unless `keep_unweighted`.
    """
    check("resolution", resolution, *RESOLUTIONS, *FITTED[1:])
    check_class_weights(class_weights)
    if reason := checks.classes_problem(training.domain, needs_classes(resolution)):
        raise ValueError(reason)
    literal = resolution in (FirstMatch.name, Vote.name)
    if literal and (graded := next((rule for rule in rules if rule.is_graded), None)):
        raise ValueError(
            f"The rule {graded} has a graded condition, and the resolution '{resolution}' needs "
            "yes-or-no ones. Choose 'log-linear', or write a cut in its place."
        )
    table = _RuleRows(training, literal)
    rules = [rated(training, table.counted(rule)) for rule in rules]
    if resolution in FITTED:
        return _log_linear(table, rules, keep_unweighted)
    if resolution == NaiveBayes.name:
        return _naive_bayes(training, rules)

    counts = training.class_counts
    decided = _decided(table, rules)
    if default_class is None:
        default_class = np.lexsort((-counts, -decided[-1]))[0]
    default = rated(training, Rule((), int(default_class), training.domain, 0.0, decided[-1]))
    zeros = np.zeros(len(counts))
    settled: FirstMatch | Vote
    if resolution == Vote.name:
        votes = _votes(class_weights, training.domain.class_var)
        settled = Vote(zeros, training.priors, default.target)
    else:
        votes = np.ones(len(counts))
        settled = FirstMatch(zeros, decided * training.rows_per_weight, default.target)
    rules = [replace(rule, weight=float(votes[rule.target])) for rule in rules]
    return RuleModel(training.domain, rules, settled, counts, default_rule=default)


def corrected(
    training: Training, rules: Sequence[Rule], settings: Settings | None = None, seed: int = 0
) -> list[Rule]:
    """Rules that a search found on the training rows, each with its EVC quality.

    `settings` describe that search. Unless some rule passes their test of the whole model, every
    rule has only the prior's quality.
    """
    priors, settings = training.priors, settings or Settings()
    contested = [
        r for r in rules if r.conditions and priors[r.target] and len(training.present) > 1
    ]
    qualities: dict[Rule, float] = {}
    if contested:
        table, workers = SearchTable(training), training.workers
        paths = [table.path(rule) for rule in contested]
        targets = np.searchsorted(training.present, [rule.target for rule in contested]).tolist()
        limits = settings.limits._replace(max_length=max(map(len, paths)))
        settings = settings._replace(limits=limits, seed=seed)
        problem = ClassProblem(table.binned, table.y, settings, workers, tuple(sorted({*targets})))
        problem, rates = problem.measured(), problem.class_counts / problem.total
        judged = workers.map(lambda pair: problem.corrected(*pair), [*zip(paths, targets)], 0)
        for rule, found in zip(contested, judged if problem.has_signal(judged) else ()):
            n, s = problem.count(found.terms, found.target)
            if n and found.log_chance < math.log(0.5):
                # The log odds ratio is on the effective weights; apply it to the real prior.
                odds = LOG_ODDS.total((s - found.optimism) / n) - LOG_ODDS.total(
                    rates[found.target]
                )
                qualities[rule] = float(LOG_ODDS.value(odds + LOG_ODDS.total(priors[rule.target])))
    return [
        replace(rule, quality=qualities.get(rule, float(priors[rule.target]))) for rule in rules
    ]


def reweigh(
    model: RuleModel,
    data: Table,
    resolution: str,
    class_weights: ClassWeights = None,
    progress_callback: Callable | None = None,
) -> RuleModel:
    """All the model's rules, counted and weighed anew on any data that converts to its domain.

    On its training rows a rule keeps its quality. On other rows a typed rule gets its m-estimate.
    A searched rule also keeps the optimism that it had, in rows, since nothing tells whether these
    rows include those it was found on: on fresh rows that errs on the side of caution.

    The callback is a learner's. It is called often, and cancels by raising.
    """
    if model.event_by:
        raise ValueError(
            "This model is for one time, and counting its classes would drop the censored rows. "
            "Reweigh the model of the time to the event, and then choose the time."
        )
    converted = model.data_to_model_domain(data)
    checks.check_table(converted)
    with Workers(callback=with_message(progress_callback)) as workers:
        training = Training(converted, workers)
        rules = [replace(r, quality=_quality_on(training, r, model)) for r in model.rules]
        default = None if model.default_rule is None else model.default_rule.target
        result = weigh(training, rules, resolution, class_weights, default, keep_unweighted=True)
    if isinstance(fitted := result.resolution, Linear) and np.allclose(
        result.class_counts, model.class_counts, atol=1e-8 * training.kind.scale.unit
    ):
        # These are the training rows, and the fit does not know that a search chose the rules.
        result.resolution = replace(fitted, error=float(np.fmax(fitted.error, model.error or 0)))
    result.name, result.original_domain = model.name, model.original_domain
    result.used_vals, result.typical = [training.present], model.typical
    result.date_spans, result.weights, result.groups = model.date_spans, model.weights, model.groups
    return result


def fitted_model(
    training: Training, rules: list[Rule], fit: LinearFit, scale: Scale, luck: float = 0.0
) -> RuleModel:
    """Of counted rules that have the weights of `fit`. See `Kind.resolution`."""
    resolution = training.kind.resolution(rules, fit, scale, luck)
    rules = with_fitted_shares(training, rules, resolution)
    rules, resolution = training.kind.settled(rules, resolution)
    return RuleModel(training.domain, rules, resolution, training.class_counts)


def rated(training: Training, rule: Rule) -> Rule:
    """A counted rule with a quality. If it has none yet, that is its m-estimate."""
    if math.isnan(rule.quality):
        return replace(rule, quality=_m_estimate(training, rule))
    return rule


def typed_candidate(training: Training, rule: Rule, terms: tuple[Term, ...]) -> Candidate:
    """A counted and rated rule, whose conditions are these terms, as induction takes it."""
    target = int(np.searchsorted(training.present, rule.target))
    optimism = training.kind.optimism(rule) * training.rows_per_weight / training.kind.scale.unit
    return Candidate(terms, target, optimism)


def _m_estimate(training: Training, rule: Rule, outcome: Outcome | None = None) -> float:
    """A counted rule's mean outcome, pulled towards that of the rows that `outcome` tallies."""
    outcome, m = outcome or training.outcome, training.kind.prior_rows / training.rows_per_weight
    base = outcome.summary(rule).base
    if not rule.coverage + m:
        return base
    return (outcome.total(rule.distribution, rule.target) + m * base) / (rule.coverage + m)


class _RuleRows(RowSets):
    """The training rows of rules' conditions. A long list shares most, and each is read once."""

    def __init__(self, training: Training, literal: bool) -> None:
        super().__init__(training.as_rows)
        self.training = training

        @cache
        def known(condition: Condition) -> tuple[Condition, Term]:
            training.workers.check()
            column = training.columns[condition.variable]
            fitted = condition.fitted(column, training.weights, literal)
            return fitted, self.define(fitted.degree(column), fitted.undecided(column))

        self._known = known

    def terms(self, rule: Rule) -> tuple[Term, ...]:
        return tuple(self._known(condition)[1] for condition in rule.conditions)

    def counted(self, rule: Rule) -> Rule:
        training, degrees = self.training, self.degrees(self.terms(rule))
        training.workers.check()
        # A rule's curve is drawn against that of the rows that it leaves.
        rows = slice(None) if isinstance(training.outcome, Survival) else np.flatnonzero(degrees)
        counts = training.outcome.covered(training.y[rows], training.weights[rows], degrees[rows])
        conditions = tuple(self._known(condition)[0] for condition in rule.conditions)
        return replace(rule, conditions=conditions, distribution=counts)


def _quality_on(training: Training, rule: Rule, model: RuleModel) -> float:
    if isinstance(training.outcome, Survival):  # there a rule keeps its `optimism`
        return math.nan
    counts, fresh = training.class_counts, training.counted(rule)
    estimate = _m_estimate(training, fresh)
    if not (rule.coverage and fresh.coverage) or math.isnan(rule.quality):
        return estimate
    tallies = (counts, model.class_counts), (fresh.distribution, rule.distribution)
    if all(np.allclose(*pair, atol=1e-8 * training.kind.scale.unit) for pair in tallies):
        return rule.quality
    if math.isclose(rule.quality, _m_estimate(training, rule, model.outcome)):
        return estimate
    sign, (observed, _, base) = training.outcome.sign(rule.target), training.outcome.summary(fresh)
    cautious = sign * observed - training.kind.optimism(rule) / max(rule.coverage, fresh.coverage)
    return sign * min(sign * estimate, max(cautious, sign * base))


def _votes(class_weights: ClassWeights, class_var: Variable) -> np.ndarray:
    votes = np.ones(len(class_var.values))
    if isinstance(class_weights, Mapping):
        for key, weight in class_weights.items():
            votes[class_index("A key of class_weights", key, class_var)] = weight
    elif class_weights is not None:
        if len(class_weights) != len(votes):
            raise ValueError(
                f"class_weights needs a number for each of the {len(votes)} classes "
                f"({name_list(class_var.values)}), but has {len(class_weights)}."
            )
        votes[:] = class_weights
    return votes


def _decided(table: _RuleRows, rules: Sequence[Rule]) -> np.ndarray:
    """Class counts of the rows that each rule is the first to cover, then of those left."""
    training = table.training
    deciders = np.full(len(training.y), len(rules))
    for index in reversed(range(len(rules))):
        training.workers.check()
        deciders[table.mask(table.terms(rules[index]))] = index
    decided = np.zeros((len(rules) + 1, len(training.class_counts)))
    np.add.at(decided, (deciders, training.y), training.weights)
    return decided


def _naive_bayes(training: Training, rules: Sequence[Rule]) -> RuleModel:
    counts = training.class_counts
    rare = 0.01 / training.as_rows.sum()

    def weight(rule: Rule) -> float:
        rates = np.clip([rule.quality, training.priors[rule.target]], rare, 1 - rare)
        return float(LOG_ODDS.total(rates[0]) - LOG_ODDS.total(rates[1]))

    resolution = NaiveBayes(training.intercepts(np.log(counts[training.present])))
    weighted = [replace(rule, weight=weight(rule)) for rule in rules]
    return RuleModel(training.domain, weighted, resolution, counts)


def _log_linear(table: _RuleRows, rules: Sequence[Rule], keep_unweighted: bool) -> RuleModel:
    training, workers = table.training, table.training.workers
    # The pool takes a repeated rule once, so that its first copy has all the weight.
    pool = Pool(table, workers)
    places: dict[Candidate, int] = {}
    for index, rule in enumerate(rules):
        if rule.conditions and rule.target in training.present:
            candidate = typed_candidate(training, rule, table.terms(rule))
            places.setdefault(candidate, index)
            pool.add(candidate)
    kind, scale = training.kind, training.kind.scale
    empty = LinearFit.empty(kind.loss(slice(None), table.weights, scale), workers.check, kind.ridge)
    stage = Stage((), empty)
    # With a new baseline hazard, other rules may gain.
    for _ in range(_MOST_ROUNDS):
        [grown] = deque(select(stage, pool, None, _LEAST_GAIN, _AT_ONCE), maxlen=1)
        if grown is stage:
            break
        stage = grown._replace(fit=kind.converged(grown.fit, slice(None)))
        if stage.fit is grown.fit:
            break
    weights = np.zeros(len(rules))
    weights[[places[candidate] for candidate in stage.rules]] = (
        stage.fit.weights * stage.fit.signs[len(empty.intercepts) :] * scale.unit
    )
    weighted = [
        replace(rules[index], weight=float(weights[index]))
        for index in np.argsort(-np.abs(weights), kind="stable")
        if keep_unweighted or weights[index]
    ]
    return fitted_model(training, weighted, stage.fit, scale)

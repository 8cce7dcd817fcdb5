"""From a list of rules to a model: their counts, qualities and weights under each resolution."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable
from scipy.special import logit

from ..induction.chance import evc
from ..induction.chance.null import null_locations
from ..induction.fit.solver import LogLinearFit
from ..induction.runtime.workers import Workers
from ..induction.search.beam import Limits
from ..induction.table.binning import set_charge
from ..model import FirstMatch, Interval, LogLinear, NaiveBayes, Rule, RuleModel, ValueSet, Vote
from . import checks
from .base import with_message
from .training import Training

RESOLUTIONS = (FirstMatch.name, Vote.name, NaiveBayes.name, LogLinear.name)

#: By class name or index, with 1 for the classes left out; or one number per class value.
ClassWeights = Mapping[Any, float] | Sequence[float] | np.ndarray | None

_M = 2
_SHUFFLES = 20
#: A rule that would take less than this off the objective has no weight to earn.
_LEAST_GAIN = 1e-7


def check_resolution(resolution: Any, class_weights: Any = None) -> None:
    """Raise for a bad resolution or bad class weights. Only the vote uses those."""
    checks.check_choice("resolution", resolution, RESOLUTIONS)
    if class_weights is None:
        return
    if not isinstance(class_weights, Mapping | list | tuple | np.ndarray):
        raise ValueError(
            "class_weights must be a dict such as {'yes': 2}, or a list with a number per class, "
            f"not {class_weights!r}."
        )
    for weight in class_weights.values() if isinstance(class_weights, Mapping) else class_weights:
        checks.check_number("Each of class_weights", weight, 0)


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
    check_resolution(resolution, class_weights)
    literal = resolution in (FirstMatch.name, Vote.name)
    rules = [_rated(training.counted(rule, literal), training.class_counts) for rule in rules]
    if resolution == LogLinear.name:
        return _log_linear(training, rules, keep_unweighted)
    if resolution == NaiveBayes.name:
        return _naive_bayes(training, rules)

    counts = training.class_counts
    decided = _decided(training, rules)
    if default_class is None:
        default_class = np.lexsort((-counts, -decided[-1]))[0]
    default = _rated(Rule((), int(default_class), training.domain, 0.0, decided[-1]), counts)
    zeros = np.zeros(len(counts))
    settled: FirstMatch | Vote
    if resolution == Vote.name:
        votes = _votes(class_weights, training.domain.class_var)
        settled = Vote(zeros, counts / counts.sum(), default.target)
    else:
        votes = np.ones(len(counts))
        settled = FirstMatch(zeros, decided, default.target)
    rules = [replace(rule, weight=float(votes[rule.target])) for rule in rules]
    return RuleModel(training.domain, rules, settled, counts, default_rule=default)


def corrected(training: Training, rules: Sequence[Rule], seed: int = 0) -> list[Rule]:
    """Rules that a search found on the training rows, each with its EVC quality."""
    counts, total = training.class_counts, float(training.class_counts.sum())
    contested = [rule for rule in rules if rule.conditions and 0 < counts[rule.target] < total]
    mu = {}
    if contested:
        priors = {rule.target: counts[rule.target] / total for rule in contested}
        limits = Limits(max_length=max(map(_steps, contested)))
        mu = null_locations(training.binned, priors, limits, _SHUFFLES, seed, training.workers)

    def quality(rule: Rule) -> float:
        rule, in_class = training.counted(rule), float(counts[rule.target])
        if rule.target not in mu or not rule.conditions or not rule.coverage:
            return in_class / total
        location = float(mu[rule.target][_steps(rule) - 1]) + _set_charges(rule)
        hits = float(rule.distribution[rule.target])
        return evc.quality(rule.coverage, hits, total, in_class, location, 0.0)

    return [replace(rule, quality=quality(rule)) for rule in rules]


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
    converted = model.data_to_model_domain(data)
    checks.check_table(converted)
    with Workers(callback=with_message(progress_callback)) as workers:
        training = Training(converted, workers)
        rules = [replace(r, quality=_quality_on(training, r, model)) for r in model.rules]
        default = None if model.default_rule is None else model.default_rule.target
        result = weigh(training, rules, resolution, class_weights, default, keep_unweighted=True)
    result.name, result.original_domain = model.name, model.original_domain
    result.used_vals = [training.present]
    return result


def m_estimate(rule: Rule, class_counts: np.ndarray) -> float:
    """A counted rule's accuracy, pulled towards the prior as if by two rows."""
    prior = class_counts[rule.target] / class_counts.sum()
    return float((rule.distribution[rule.target] + _M * prior) / (rule.coverage + _M))


def _rated(rule: Rule, class_counts: np.ndarray) -> Rule:
    if math.isnan(rule.quality):
        return replace(rule, quality=m_estimate(rule, class_counts))
    return rule


def _optimism(rule: Rule) -> float:
    """γ: by how many rows the rule looks better than its quality."""
    return max(float(rule.distribution[rule.target]) - rule.coverage * rule.quality, 0.0)


def _steps(rule: Rule) -> int:
    """The search steps that the rule takes: two for an interval with both ends."""
    return sum(
        2 if isinstance(c, Interval) and c.low is not None and c.high is not None else 1
        for c in rule.conditions
    )


def _set_charges(rule: Rule) -> float:
    """What the search charges, in χ, for choosing a counted rule's sets of categories."""
    return sum(
        set_charge(len(c.variable.values) - len(c.unseen), len(c.values - c.unseen))
        for c in rule.conditions
        if isinstance(c, ValueSet)
    )


def _quality_on(training: Training, rule: Rule, model: RuleModel) -> float:
    counts, fresh = training.class_counts, training.counted(rule)
    estimate = m_estimate(fresh, counts)
    if not (rule.coverage and fresh.coverage) or math.isnan(rule.quality):
        return estimate
    if np.allclose(counts, model.class_counts) and np.allclose(
        fresh.distribution, rule.distribution
    ):
        return rule.quality
    if math.isclose(rule.quality, m_estimate(rule, model.class_counts)):
        return estimate
    cautious = fresh.accuracy - _optimism(rule) / max(rule.coverage, fresh.coverage)
    return min(estimate, max(cautious, float(counts[rule.target] / counts.sum())))


def _votes(class_weights: ClassWeights, class_var: Variable) -> np.ndarray:
    votes = np.ones(len(class_var.values))
    if isinstance(class_weights, Mapping):
        for key, weight in class_weights.items():
            votes[checks.class_index("A key of class_weights", key, class_var)] = weight
    elif class_weights is not None:
        if len(class_weights) != len(votes):
            raise ValueError(
                f"class_weights needs a number for each of the {len(votes)} classes "
                f"({checks.name_list(class_var.values)}), but has {len(class_weights)}."
            )
        votes[:] = class_weights
    return votes


def _decided(training: Training, rules: Sequence[Rule]) -> np.ndarray:
    """Class counts of the rows that each rule is the first to cover, then of those left."""
    deciders = np.full(len(training.y), len(rules))
    for index in reversed(range(len(rules))):
        training.workers.check()
        deciders[rules[index].meets(training.columns)] = index
    decided = np.zeros((len(rules) + 1, len(training.class_counts)))
    np.add.at(decided, (deciders, training.y), training.weights)
    return decided


def _naive_bayes(training: Training, rules: Sequence[Rule]) -> RuleModel:
    counts = training.class_counts
    rare = 0.01 / max(counts.sum(), 1.0)

    def weight(rule: Rule) -> float:
        shares = np.clip([rule.quality, counts[rule.target] / counts.sum()], rare, 1 - rare)
        return float(logit(shares[0]) - logit(shares[1]))

    resolution = NaiveBayes(training.intercepts(np.log(counts[training.present])))
    weighted = [replace(rule, weight=weight(rule)) for rule in rules]
    return RuleModel(training.domain, weighted, resolution, counts)


def _log_linear(training: Training, rules: Sequence[Rule], keep_unweighted: bool) -> RuleModel:
    # A repeated rule stays out of the fit, so that its first copy has all the weight.
    firsts = sorted({rule: index for index, rule in reversed(list(enumerate(rules)))}.values())
    usable = np.array(
        [i for i in firsts if rules[i].conditions and training.class_counts[rules[i].target]], int
    )
    fit, entered = _solve(training, [rules[index] for index in usable])
    weights = np.zeros(len(rules))
    weights[usable[entered]] = fit.weights
    weighted = [
        replace(rules[index], weight=float(weights[index]))
        for index in np.argsort(-weights, kind="stable")
        if keep_unweighted or weights[index]
    ]
    resolution = LogLinear(training.intercepts(fit.intercepts))
    return RuleModel(training.domain, weighted, resolution, training.class_counts)


def _solve(training: Training, rules: Sequence[Rule]) -> tuple[LogLinearFit, np.ndarray]:
    """The best fit over all the rules, and the indices of those in it.

    Rules enter in batches, and only if they would gain, since most of a long list earn nothing.
    """
    fit = LogLinearFit.empty(training.present_y, training.weights, check=training.workers.check)
    entered = np.zeros(0, dtype=int)
    if not rules:
        return fit, entered
    rows = []
    for rule in rules:
        training.workers.check()
        rows.append(sp.csr_matrix(rule.firing(training.columns)[None], dtype=np.float32))
    firing = sp.vstack(rows, format="csr")
    targets = np.searchsorted(training.present, [rule.target for rule in rules])
    optimism = np.array([_optimism(rule) for rule in rules])
    sizes = firing @ training.weights
    while True:
        residuals = -fit.probabilities[fit.group]
        residuals[np.arange(len(fit.y)), fit.y] += 1
        excess = (firing @ (residuals * training.weights[:, None]))[np.arange(len(rules)), targets]
        gains = np.maximum(excess - optimism, 0) ** 2 / (sizes + 1)
        gains[entered] = 0
        batch = np.argsort(-gains, kind="stable")[: max(32, len(entered) // 2)]
        batch = batch[gains[batch] > _LEAST_GAIN]
        grown = fit
        for index in batch:
            training.workers.check()
            grown = grown.adding(firing[index].toarray()[0], targets[index], optimism[index])
        grown = grown.solved()
        if not len(batch) or grown.objective >= fit.objective:
            return fit, entered
        kept = grown.weights.nonzero()[0]
        fit, entered = grown.keeping(kept), np.append(entered, batch)[kept]

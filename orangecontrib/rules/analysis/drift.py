"""How a model's rules hold up on new data, and which of them have moved by more than chance."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Table

from ..learners.parameters import check
from ..learners.sampling import GROUPS, WEIGHTS, Sampling
from ..model import Rule, RuleModel
from ..model.display import fixed
from ..model.follow_up import uncensored
from ..model.matching import Data
from ..model.outcomes import Amounts, Classes, Survival
from ..model.rule_model import row_weights
from .inputs import check_model, training_rows
from .observations import Observations
from .samples import Means, Shares, beyond_chance

#: What a move of -1, 0 and 1 is called, and its sign.
MOVES = {-1: "lower", 0: "no", 1: "higher"}
MARKS = {-1: "▼", 0: "", 1: "▲"}


@dataclass(frozen=True, eq=False, repr=False)
class RuleDrift:
    """Arrays have an entry for each of `rules`. A figure that no row measures is NaN.

    A row counts as far as it meets a graded rule. For a number, `accuracy` is the mean target of
    the covered rows, and `base_rate` that of all rows. For a time to an event, they are
    Kaplan–Meier's risks by the model's horizon.
    """

    model: RuleModel
    #: The model's rules, and then its default rule if it has one.
    rules: list[Rule]
    #: Rules × rows. The default rule covers the rows that no other does.
    covered: np.ndarray
    #: The weight of the rows covered, and its share of all.
    coverage: np.ndarray
    share: np.ndarray
    #: Over the covered rows with a known class, and its 95% interval.
    accuracy: np.ndarray
    low: np.ndarray
    high: np.ndarray
    #: The share of the rule's class among all the rows with a known class.
    base_rate: np.ndarray
    #: 1 or -1 where the figure is higher or lower than in training by more than chance; else 0.
    coverage_moved: np.ndarray
    accuracy_moved: np.ndarray

    def to_table(self) -> Table:
        """The model's table of rules, with these figures."""
        table, moves = self.model.to_table(), list(MOVES.values())
        observed, _, base = self.model.outcome.titles
        features = {"coverage on data": self.coverage, f"{observed} on data": self.accuracy}
        metas = {
            ContinuousVariable(f"low {observed} on data"): self.low,
            ContinuousVariable(f"high {observed} on data"): self.high,
            ContinuousVariable(f"{base} on data"): self.base_rate,
            DiscreteVariable("coverage moved", moves): self.coverage_moved + 1,
            DiscreteVariable(f"{observed} moved", moves): self.accuracy_moved + 1,
        }
        for name, values in features.items():
            table = table.add_column(ContinuousVariable(name), values[: len(table)])
        for variable, values in metas.items():
            table = table.add_column(variable, values[: len(table)], to_metas=True)
        return table

    def __str__(self) -> str:
        spell, (observed, _, base) = self.model.outcome.spell, self.model.outcome.headings
        figures = np.array([self.accuracy, self.low, self.high, self.base_rate]).T
        cells = [
            (spell(a), f"{spell(low)} to {spell(high)}", spell(b)) for a, low, high, b in figures
        ]
        a, b, c = (
            max(map(len, texts)) for texts in zip((observed, "  95% interval", base), *cells)
        )
        lines = [f"coverage   {observed:>{a}}  {'95% interval':>{b}}  {base:>{c}}  rule"]
        for i, (rule, (value, interval, overall)) in enumerate(zip(self.rules, cells)):
            lines.append(
                f"{fixed(100 * self.share[i], 1):>7}%{MARKS[self.coverage_moved[i]]:1}  "
                f"{value:>{a}}{MARKS[self.accuracy_moved[i]]:1} "
                f"{interval:>{b}}  {overall:>{c}}  {rule}"
            )
        if isinstance(outcome := self.model.outcome, Survival):
            lines.append(f"The risks are Kaplan–Meier's, {outcome.by_horizon}.")
        return "\n".join([*lines, "▲ and ▼ mark what has moved by more than chance."])

    def __repr__(self) -> str:
        return f"<RuleDrift: {len(self.rules)} rules on {self.covered.shape[1]} rows>"


def rule_drift(
    model: RuleModel, data: Data, weights: str = "auto", groups: str | None = "auto"
) -> RuleDrift:
    """Test each rule on new rows, whose targets may be unknown.

    A change is marked if a two-sample test finds it significant, after Holm's correction. A rule's
    true accuracy or mean may lie between its corrected and its raw one, so it must leave that
    range. `weights` and `groups` are the learner's, and hold for both samples. Where they are
    "auto", those that the learner was given count, if they fit the table.
    """
    check_model(model)
    check("weights", weights, *WEIGHTS)
    check("groups", groups, *GROUPS)
    rules = model.rules_with_default
    new = _Tally(model, rules, data, weights, groups)
    coverage, accuracy = new.coverage, new.accuracy

    trained_share, trained = _as_stored(model, rules)
    # A saved model has only its counts, which then stand for so many rows.
    if (training := training_rows(model)) is not None:
        event = model.ends and model.ends.value
        rows = Observations.learnable(
            training, sampling_of(model, training, weights, groups), event
        )
        if model.ends or np.any(rows.sizes != 1):
            old = _Tally(model, rules, rows.data, weights, groups)
            trained_share, trained = old.coverage, old.accuracy
    elif model.event_by:  # its counts do not tell how many rows were censored, so go by the new
        with np.errstate(divide="ignore", invalid="ignore"):
            trained = trained._replace(size=trained.size * np.fmin(accuracy.size / new.counts, 1))
    estimates = np.reshape([model.outcome.summary(rule)[:2] for rule in rules], (-1, 2)).T
    nearest = accuracy.value.clip(np.fmin(*estimates), np.fmax(*estimates))

    pairs = (coverage, trained_share), (accuracy, trained._replace(value=nearest))
    moved = beyond_chance(np.array([now.chance_of_gap(then) for now, then in pairs]))
    moves = np.where(moved, [np.sign(now.value - then.value) for now, then in pairs], 0).astype(int)
    figures = new.counts, coverage.value, accuracy.value, *accuracy.interval, new.base_rate
    return RuleDrift(model, rules, new.covered, *figures, *moves)


def sampling_of(
    model: RuleModel, data: Table, weights: str = "auto", groups: str | None = "auto"
) -> Sampling:
    """How to read a table's rows: as asked, or else as the model's learner was told to."""
    if weights == "auto" and not (model.weights == "counts" and np.any(row_weights(data) % 1)):
        weights = model.weights
    others = {variable.name for variable in (*data.domain.attributes, *data.domain.metas)}
    if groups == "auto" and model.groups in (None, *others):
        groups = model.groups
    return Sampling.of(data, weights, groups)


def coverage_with_default(model: RuleModel, data: Data) -> np.ndarray:
    """Rules × rows, and a last line for the default rule if there is one."""
    covered = model.coverage(data).T
    return np.vstack([covered, ~covered.any(axis=0)]) if model.default_rule else covered


def _as_stored(model: RuleModel, rules: list[Rule]) -> tuple[Shares, Any]:
    """The training coverage, and the accuracy or mean, if every counted row was one observation."""
    counts, means = np.reshape([(rule.coverage, rule.accuracy) for rule in rules], (-1, 2)).T
    total = np.full(len(rules), model.outcome.size(model.class_counts))
    coverage = Shares(counts / total, total)
    if isinstance(model.outcome, Classes):
        return coverage, Shares(means, counts)
    if isinstance(model.outcome, Survival):
        return coverage, Shares(means, np.array([_followed(model.outcome, r) for r in rules]))
    deviations = np.array([rule.distribution[2] for rule in rules])
    return coverage, Means.of(means, counts, deviations**2, model.class_counts[2] ** 2)


def _followed(outcome: Survival, rule: Rule) -> float:
    """Peto's effective sample size of the rule's risk: those still at risk, over the survival."""
    curve, _ = outcome.curves(rule.distribution)
    at = min(int(np.searchsorted(curve.times, outcome.horizon)), len(curve.times) - 1)
    if curve.risk[at] == 1:
        return outcome.events(rule.distribution)
    return min(curve.at_risk[at] / (1 - curve.risk[at]), rule.coverage) or np.nan


class _Tally:
    """The rules' coverage, and accuracy or mean, on a table, each with the evidence behind it.

    A sum here is a pair: Σ weight, and Σ weight × the size of the row's observation, which is the
    variance that the rows give to a share.
    """

    def __init__(
        self, model: RuleModel, rules: list[Rule], data: Data, meaning: str, groups: str | None
    ) -> None:
        self.covered = coverage_with_default(model, data)
        self._outcome, self._targets = model.outcome, [rule.target for rule in rules]
        self._horizon = model.event_by.time if model.event_by else None
        if isinstance(model.outcome, Survival):
            self._horizon, self._targets = model.outcome.horizon, [1] * len(rules)
        y = model.follow_up(data) if model.ends else model.outcome.encode(model.classes_of(data))
        self._y = y
        table = model.as_table(data)
        weights, sizes = row_weights(table), np.ones(len(y))
        if (heavy := weights > 0).any():
            table = table if heavy.all() else table[heavy]
            sizes[heavy] = Observations(
                table, y[heavy], sampling_of(model, table, meaning, groups)
            ).sizes
        self._terms = terms = np.array([weights, weights * sizes])
        columns, pairs = model.columns(data), zip(rules, self.covered)
        self._degrees = [rule.degree(columns) if rule.is_graded else rows for rule, rows in pairs]

        # A degree varies less than a yes or no does, so the test of its mean errs on the safe side.
        covered = np.reshape([terms @ degree for degree in self._degrees], (-1, 2)).T
        everything = np.broadcast_to(terms.sum(axis=1, keepdims=True), covered.shape)
        self.counts = covered[0]
        self.coverage = _shares(covered, (everything - covered).clip(0), everything, everything)
        measure = self._means if isinstance(model.outcome, Amounts) else self._accuracies
        self.accuracy: Any
        self.accuracy, self.base_rate = measure(everything)

    def _inside(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each rule, its rows' targets and terms. A degree scales a weight and a size alike."""
        for degree in self._degrees:
            rows = np.flatnonzero(degree)
            part = degree[rows].astype(float)
            yield self._y[rows], self._terms[:, rows] * [part, part**2]

    def _accuracies(self, everything: np.ndarray) -> tuple[Shares, np.ndarray]:
        def sums(y: np.ndarray, terms: np.ndarray, target: int) -> list[tuple[float, float]]:
            """The sums of the rows in the class, and of those in another."""
            if self._horizon is None:
                tallies = [self._outcome.tally(y, term) for term in terms]
            else:
                tallies = _by_then(y, terms, self._horizon)
            return [(tally[target], tally.sum() - tally[target]) for tally in tallies]

        of_all = {target: sums(self._y, self._terms, target) for target in set(self._targets)}
        inside = [sums(*rows, target) for rows, target in zip(self._inside(), self._targets)]
        hits, misses = np.reshape(inside, (-1, 2, 2)).T
        of_class, of_others = np.reshape([of_all[t] for t in self._targets], (-1, 2, 2)).T
        base_rate = _shares(of_class, of_others, everything, everything).value
        return _shares(hits, misses, of_class, of_others), base_rate

    def _means(self, everything: np.ndarray) -> tuple[Means, np.ndarray]:
        def moments(y: np.ndarray, terms: np.ndarray) -> tuple[float, float, float]:
            """The mean, the effective sample size, and the variance of one observation."""
            (weight, mean, _), (square, centre, deviation) = (
                self._outcome.tally(y, term) for term in terms
            )
            if not square:
                return np.nan, np.nan, np.nan
            return mean, weight**2 / square, deviation**2 + (centre - mean) ** 2

        overall, _, usual = moments(self._y, self._terms)
        means, sizes, variances = np.reshape([moments(*r) for r in self._inside()], (-1, 3)).T
        return Means.of(means, sizes, variances, usual), np.full(everything.shape[1], overall)


def _by_then(y: np.ndarray, terms: np.ndarray, time: float) -> list[np.ndarray]:
    """Each term's sums over the rows without and with the event by then, as Kaplan–Meier has it.

    Censored rows pass their weight on, which makes the others count as larger observations.
    """
    known = ~np.isnan(y[:, 0]) & (terms[0] > 0)
    y, (weights, variances) = y[known], terms[:, known]
    passed = uncensored(y, weights, time)
    if not passed.sum() > (1 - 1e-9) * weights.sum():  # nobody was followed so long
        return [np.zeros(2)] * 2
    has_come = (y[:, 1] == 1) & (y[:, 0] <= time)
    return [np.bincount(has_come, t, 2) for t in (passed, variances * (passed / weights) ** 2)]


def _shares(
    hits: np.ndarray, misses: np.ndarray, like_hits: np.ndarray, like_misses: np.ndarray
) -> Shares:
    """From sums, each pair × rules. The last two are the hits and misses of the whole table."""

    def mean_size(part: np.ndarray, like: np.ndarray) -> np.ndarray:
        # With one more observation of the usual size, since the part may have none.
        like = np.where(like[0] > 0, like, like_hits + like_misses)
        usual = like[1] / like[0]
        return (part[1] + usual**2) / (part[0] + usual)

    with np.errstate(divide="ignore", invalid="ignore"):
        total = hits[0] + misses[0]
        share = hits[0] / total
        size = (1 - share) * mean_size(hits, like_hits) + share * mean_size(misses, like_misses)
        return Shares(share, total / size)

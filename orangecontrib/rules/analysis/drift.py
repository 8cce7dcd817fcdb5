"""How a model's rules hold up on new data, and which of them have moved by more than chance."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Table
from scipy.special import ndtr, ndtri, xlogy

from ..learners.parameters import check
from ..learners.sampling import GROUPS, WEIGHTS, Sampling
from ..model import Rule, RuleModel
from ..model.display import fixed
from ..model.matching import Data
from ..model.rule_model import row_weights
from .inputs import check_model, training_rows
from .observations import Observations

#: What a move of -1, 0 and 1 is called, and its sign.
MOVES = {-1: "lower", 0: "no", 1: "higher"}
MARKS = {-1: "▼", 0: "", 1: "▲"}
#: Intervals hold the truth in 95% of samples, and 5% of samples raise any false alarm.
LEVEL = 0.05


class Shares(NamedTuple):
    """Measured on a sample: two arrays of one shape. A share of no observations is NaN."""

    value: np.ndarray
    #: How many independent observations of equal weight would measure it as well.
    size: np.ndarray

    @property
    def interval(self) -> tuple[np.ndarray, np.ndarray]:
        """Wilson's, which stays wide for a few rows that all agree."""
        z, p, n = ndtri(1 - LEVEL / 2), self.value, self.size
        centre, reach = n * p + z**2 / 2, z * np.sqrt(n * p * (1 - p) + z**2 / 4)
        return ((centre - reach) / (n + z**2)).clip(0), ((centre + reach) / (n + z**2)).clip(max=1)


@dataclass(frozen=True, eq=False, repr=False)
class RuleDrift:
    """Arrays have an entry for each of `rules`. A figure that no row measures is NaN."""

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
        observed, _, base = self.model.outcome.headings
        lines = [f"coverage   {observed:>8}    95% interval  {base:>5}  rule"]
        for i, rule in enumerate(self.rules):
            interval = f"{fixed(self.low[i], 3)} to {fixed(self.high[i], 3)}"
            lines.append(
                f"{fixed(100 * self.share[i], 1):>7}%{MARKS[self.coverage_moved[i]]:1}  "
                f"{fixed(self.accuracy[i], 3):>8}{MARKS[self.accuracy_moved[i]]:1} "
                f"{interval:>14}  {fixed(self.base_rate[i], 3):>5}  {rule}"
            )
        return "\n".join([*lines, "▲ and ▼ mark what has moved by more than chance."])

    def __repr__(self) -> str:
        return f"<RuleDrift: {len(self.rules)} rules on {self.covered.shape[1]} rows>"


def rule_drift(
    model: RuleModel, data: Data, weights: str = "auto", groups: str | None = "auto"
) -> RuleDrift:
    """Test each rule on new rows, whose classes may be unknown.

    A change is marked if a two-sample test finds it significant, after Holm's correction. A rule's
    true accuracy may lie between its corrected and its raw one, so it must leave that range.
    `weights` and `groups` are the learner's, and hold for both samples.
    """
    check_model(model)
    check("weights", weights, *WEIGHTS)
    check("groups", groups, *GROUPS)
    rules = model.rules_with_default
    new = _Tally(model, rules, data, weights, groups)
    coverage, accuracy = new.coverage, new.accuracy

    counts = np.array([rule.coverage for rule in rules])
    total = np.full(len(rules), model.outcome.size(model.class_counts))
    trained_share, trained_size = Shares(counts / total, total), counts
    # A saved model has only its counts, which then stand for so many rows.
    if (training := training_rows(model)) is not None:
        rows = Observations.learnable(training, Sampling.of(training, weights, groups))
        if np.any(rows.sizes != 1):
            old = _Tally(model, rules, rows.data, weights, groups)
            trained_share, trained_size = old.coverage, old.accuracy.size
    estimates = np.reshape([model.outcome.summary(rule)[:2] for rule in rules], (-1, 2)).T
    nearest = accuracy.value.clip(np.fmin(*estimates), np.fmax(*estimates))

    pairs = (coverage, trained_share), (accuracy, Shares(nearest, trained_size))
    moved = beyond_chance(np.array([chance_of_gap(*pair) for pair in pairs]))
    moves = np.where(moved, [np.sign(now.value - then.value) for now, then in pairs], 0).astype(int)
    figures = new.counts, coverage.value, accuracy.value, *accuracy.interval, new.base_rate
    return RuleDrift(model, rules, new.covered, *figures, *moves)


def coverage_with_default(model: RuleModel, data: Data) -> np.ndarray:
    """Rules × rows, and a last line for the default rule if there is one."""
    covered = model.coverage(data).T
    return np.vstack([covered, ~covered.any(axis=0)]) if model.default_rule else covered


class _Tally:
    """The rules' shares on a table, each with the evidence behind it.

    A sum here is a pair: Σ weight, and Σ weight × the size of the row's observation, which is the
    variance that the rows give to a share.
    """

    def __init__(
        self, model: RuleModel, rules: list[Rule], data: Data, meaning: str, groups: str | None
    ) -> None:
        self.covered = coverage_with_default(model, data)
        outcome = model.outcome
        y = outcome.encode(model.classes_of(data))
        table = model.as_table(data)
        weights, sizes = row_weights(table), np.ones(len(y))
        if (heavy := weights > 0).any():
            table = table if heavy.all() else table[heavy]
            sizes[heavy] = Observations(table, y[heavy], Sampling.of(table, meaning, groups)).sizes
        terms = np.array([weights, weights * sizes])

        def sums(rows: np.ndarray | slice, target: int) -> np.ndarray:
            """The sums of all these rows, of those in the class, and of those in another."""
            pairs = []
            for term in terms[:, rows]:
                tally = outcome.tally(y[rows], term)
                hits = outcome.total(tally, target)
                pairs.append((term.sum(), hits, outcome.size(tally) - hits))
            return np.array(pairs)

        targets = [rule.target for rule in rules]
        of_all = {target: sums(slice(None), target) for target in set(targets)}
        inside = list(map(sums, map(np.flatnonzero, self.covered), targets))
        covered, hits, misses = np.reshape(inside, (-1, 2, 3)).T
        everything, of_class, of_others = np.reshape([of_all[t] for t in targets], (-1, 2, 3)).T
        self.counts = covered[0]
        self.coverage = _shares(covered, (everything - covered).clip(0), everything, everything)
        self.accuracy = _shares(hits, misses, of_class, of_others)
        self.base_rate = _shares(of_class, of_others, everything, everything).value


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


def chance_of_gap(first: Shares, second: Shares) -> np.ndarray:
    """The probability of so wide a gap, either way, between two samples of one population.

    This is the G test of their 2 × 2 table, with half a row's correction for continuity.
    """
    sizes = np.array([first.size, second.size])
    hits = sizes * [first.value, second.value]
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = hits.sum(axis=0) / sizes.sum(axis=0)
        expected = np.array([sizes * pooled, sizes * (1 - pooled)])
        gaps = np.array([hits, sizes - hits]) - expected
        seen = (expected + gaps - gaps.clip(-0.5, 0.5)).clip(0)
        G = 2 * (xlogy(seen, seen) - xlogy(seen, expected)).sum(axis=(0, 1))
    return 2 * ndtr(-np.sqrt(G.clip(0)))


def beyond_chance(probabilities: np.ndarray) -> np.ndarray:
    """Which tests pass by Holm's method, which allows for how many there are. NaN is no test."""
    ordered = np.sort(probabilities[~np.isnan(probabilities)])
    failed = ordered[ordered * np.arange(len(ordered), 0, -1) > LEVEL]
    return probabilities < failed.min(initial=1)

"""Rules gathered into segments, each with its figures and what they show."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...model import Rule, RuleModel
from ...model.outcomes import Signed
from .clauses import END, START, Categories, Clause, Numbers, united
from .measures import Figures, Measure

HIGHER, LOWER = "higher", "lower"
UNCLEAR, REVERSED, TOO_FEW = "no clear difference", "the other way", "too few rows"
VERDICTS = HIGHER, LOWER, REVERSED, UNCLEAR, TOO_FEW

#: Standard errors. A rule names its direction, so this is a one-sided test at 5%.
_CLEAR = 1.645
_MOST_BANDS = 5


class Claim(NamedTuple):
    """A rule says that the figure for `target` is higher (`sign` is 1) or lower (-1) there."""

    rule: Rule
    clauses: tuple[Clause, ...]
    target: int
    sign: int


@dataclass(frozen=True, eq=False)
class Segment:
    """The rows that meet all the clauses."""

    clauses: tuple[Clause, ...]
    target: int
    #: What its rules say, and what the rows show.
    sign: int
    verdict: str
    figures: Figures
    #: NaN with too few rows.
    excess: float
    rules: list[Rule]
    #: Ranges or groups of one column's values, among the rows that meet the other clauses.
    bands: list[tuple[Clause, Figures]] = field(default_factory=list)

    @property
    def holds(self) -> bool:
        return self.verdict in (HIGHER, LOWER)


def find_segments(
    model: RuleModel, premises: Sequence[tuple[Clause, ...]], measure: Measure, target: int | None
) -> list[Segment]:
    """In the order of `VERDICTS`, and within each the largest excess or shortfall first."""
    claims = [_claim(model, *pair, target) for pair in zip(model.rules, premises) if pair[1]]
    segments = [_Group(measure, *group).segment() for group in _grouped(claims)]
    if target is not None and len(model.outcome.outputs) > 2:
        # A rule for another of many classes makes no claim about this one, so it cannot fail.
        segments = [s for s in segments if s.holds or any(r.target == target for r in s.rules)]
    return sorted(
        segments,
        key=lambda s: (VERDICTS.index(s.verdict), -np.nan_to_num(abs(s.excess)), -s.figures.rows),
    )


def _claim(model: RuleModel, rule: Rule, clauses: tuple[Clause, ...], target: int | None) -> Claim:
    if target is None:
        return Claim(rule, clauses, rule.target, 1)
    if isinstance(model.outcome, Signed):
        return Claim(rule, clauses, target, model.outcome.sign(rule.target))
    return Claim(rule, clauses, target, 1 if rule.target == target else -1)


def _grouped(claims: Sequence[Claim]) -> Iterable[tuple[list[Claim], list[Clause]]]:
    """Claims that are steps on one column and otherwise alike, with each one's clause on it."""

    def key(claim: Claim, clause: Clause) -> tuple:
        return claim.target, frozenset(claim.clauses) - {clause}, clause.column, type(clause)

    counts = Counter(key(claim, clause) for claim in claims for clause in claim.clauses)
    groups: dict[tuple, list[list[tuple[Claim, Clause]]]] = defaultdict(list)
    for claim in claims:
        clause = max(
            claim.clauses,
            key=lambda c: (isinstance(c, Numbers), counts[key(claim, c)], getattr(c, "bends", ())),
        )
        alike, joined = groups[key(claim, clause)], [(claim, clause)]
        for group in [g for g in alike if any(_are_steps(*pair, claim, clause) for pair in g)]:
            alike.remove(group)
            joined = group + joined
        alike.append(joined)
    for group in (group for alike in groups.values() for group in alike):
        yield [claim for claim, _ in group], [clause for _, clause in group]


def _are_steps(claim: Claim, clause: Clause, other_claim: Claim, other: Clause) -> bool:
    """Categories have no order, so only a set within another that points the same way is one."""
    if isinstance(clause, Categories) and isinstance(other, Categories):
        is_nested = clause.codes <= other.codes or clause.codes >= other.codes
        return is_nested and claim.sign == other_claim.sign
    return True


class _Group:
    """Claims that differ only in their `steps`, which are on one column."""

    def __init__(self, measure: Measure, claims: list[Claim], steps: list[Clause]) -> None:
        self._measure, self._claims, self._steps = measure, claims, steps
        self._target, self._column = claims[0].target, steps[0].column
        # With steps both ways, the segment is the high side, and its bands show the low one.
        self._sign = max(claim.sign for claim in claims)
        self._context = np.ones(len(measure.rows), dtype=bool)
        for clause in set(claims[0].clauses) - {steps[0]}:
            self._context &= clause.meets()
        self._counted: dict[Clause, Figures] = {}

    def segment(self) -> Segment:
        def merit(step: Clause) -> tuple[bool, bool, float]:
            found = self._segment(step)
            size = found.figures.rows if found.verdict == TOO_FEW else self._sign * found.excess
            return found.holds, found.verdict != TOO_FEW, size

        best = max(self._candidates(), key=merit)
        segment = self._segment(best)
        if not (segment.holds and isinstance(best, Numbers | Categories)):
            return segment
        bands = self._ranges(best) if isinstance(best, Numbers) else self._sets()
        return replace(segment, bands=[(band, self._figures(band)) for band in bands])

    def _candidates(self) -> list[Clause]:
        """Each step. Of numbers, also all together, and what an opposite step leaves."""
        own = [step for step, claim in zip(self._steps, self._claims) if claim.sign == self._sign]
        if isinstance(own[0], Numbers):
            spans = [span for step in own if isinstance(step, Numbers) for span in step.spans]
            others = [s.opposite() for s in self._steps if isinstance(s, Numbers) and s not in own]
            return [*own, Numbers(self._column, united(spans)), *others]
        return own

    def _segment(self, step: Clause) -> Segment:
        measure, target, figures = self._measure, self._target, self._figures(step)
        clauses = tuple(step if c == self._steps[0] else c for c in self._claims[0].clauses)
        rules = [claim.rule for claim in self._claims]
        if not self._is_enough(step):
            return Segment(clauses, target, self._sign, TOO_FEW, figures, math.nan, rules)
        overall = measure.overall(target)
        # The segment is a part of all rows, so the larger it is, the less the two can differ.
        spread = math.sqrt(max(1 - figures.rows / overall.rows, 0) / figures.size)
        gap = self._sign * (figures.value - overall.value)
        looks_alike = measure.spell(figures.value) == measure.spell(overall.value)
        if looks_alike or abs(gap) <= _CLEAR * measure.deviation(target) * spread:
            verdict = UNCLEAR
        else:
            verdict = REVERSED if gap < 0 else HIGHER if self._sign > 0 else LOWER
        excess = measure.excess(figures, target)
        return Segment(clauses, target, self._sign, verdict, figures, excess, rules)

    def _ranges(self, best: Numbers) -> Sequence[Clause]:
        """The whole column, cut where the rules are, as far as each band has enough rows."""

        def bands(cuts: Iterable) -> list[Numbers]:
            return [Numbers(self._column, (s,)) for s in pairwise([START, *sorted(cuts), END])]

        steps = [step for step in self._steps if isinstance(step, Numbers)]
        cuts = set(best.cuts)
        for cut in [c for s in steps for c in s.cuts] + [c for s in steps for c in s.bends]:
            new = set(bands({*cuts, cut})).difference(bands(cuts))
            if len(cuts) + 1 < _MOST_BANDS and all(map(self._is_enough, new)):
                cuts.add(cut)
        if len(cuts) == len(best.cuts) and len(steps) == len(best.spans) == 1:
            return []
        return [band for band in bands(cuts) if self._is_enough(band)]

    def _sets(self) -> Sequence[Clause]:
        """The groups of categories that the rules tell apart."""
        sets = [step.codes for step in self._steps if isinstance(step, Categories)]
        cells = defaultdict(set)
        for code in sorted(frozenset().union(*sets) - {len(self._column.variable.values)}):
            cells[tuple(code in codes for codes in sets)].add(code)
        bands = [Categories(self._column, frozenset(codes)) for codes in cells.values()]
        bands = [*filter(self._is_enough, bands)][:_MOST_BANDS]
        return bands if len(bands) > 1 else []

    def _is_enough(self, step: Clause) -> bool:
        return self._measure.is_enough(self._figures(step), self._target)

    def _figures(self, step: Clause) -> Figures:
        if step not in self._counted:
            self._counted[step] = self._measure.figures(self._context & step.meets(), self._target)
        return self._counted[step]

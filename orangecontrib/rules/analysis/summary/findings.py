"""What a model's rules show on a table, in figures and in sentences."""

import math

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table

from ...model import RuleModel
from ...model.contributions import in_words
from ...model.matching import Data
from ...model.print_names import heading_of, labelled
from ...model.resolutions import FirstMatch
from ..inputs import check_model, seen_rows, training_rows
from ..words import count, counted, shortened
from .clauses import Categories, Numbers, premise
from .measures import Risks, measure_of
from .reading import read_premises
from .segments import HIGHER, LOWER, REVERSED, TOO_FEW, UNCLEAR, VERDICTS, Segment, find_segments


class Findings:
    """Raises a ValueError that names the cause if there is nothing to count or compare.

    Attributes
    ----------
    target
        The index of the class that all segments speak of; None if each speaks of its own.
    segments
        Those that are higher than overall, then the lower ones, and then those that do not hold.
    """

    def __init__(
        self,
        model: RuleModel,
        data: Data,
        target: str | int | None = None,
        time: float | None = None,
    ) -> None:
        if isinstance(data, RuleModel):
            raise TypeError("Give the model first, and then the data.")
        check_model(model)
        self.model = model = labelled(model, data)
        self._table = table = model.as_table(data)
        if not len(table):
            raise ValueError("The data has no rows.")
        self.measure, self.target = measure_of(model, table, target, time)
        # A frame's table has lost the categories that the model does not know.
        given = table if isinstance(data, Table) else data
        premises = read_premises(model, given, self.measure.rows)
        self.segments = find_segments(model, premises, self.measure, self.target)
        self.source = self._source()

    @property
    def title(self) -> str:
        return f"Segments that stand out: {self.measure.name}"

    def headline(self) -> str:
        measure, best = self.measure, next((s for s in self.segments if s.holds), None)
        overall = measure.overall(self.target or 0)
        rows = counted(overall.rows, "row")
        if self.target is None:
            if best is None:
                return f"In these {rows}, no segment stands out."
            where = f"Among {rows}, the largest excess is where {premise(best.clauses)}"
            claim = measure.claim(best.target, best.figures.value)
            return f"{where}: {claim} those rows, against {self._overall(best)} overall."
        if best is None and not measure.is_enough(overall, self.target):
            return f"There is too little to go by: {measure.spell_counts(overall)}."
        start = f"Overall, {measure.claim(self.target, overall.value)} {rows}"
        if best is None:
            return f"{start}, and no segment stands out."
        return (
            f"{start}; the largest {'excess' if best.sign > 0 else 'shortfall'} is where "
            f"{premise(best.clauses)}: {measure.spell(best.figures.value)}, or "
            f"{measure.spell_excess(best.excess)} than at the overall {measure.noun}."
        )

    def statement(self, segment: Segment, in_full: bool = False) -> str:
        """What follows "Where …,". Unless `in_full`, it leans on the headline."""
        measure, rows, value = self.measure, segment.figures.rows, segment.figures.value
        if segment.verdict == TOO_FEW:
            if not rows:
                return "there are no rows."
            of = f" for {self.class_name(segment)}" if self.target is None else ""
            return f"there is too little to go by{of}: {measure.spell_counts(segment.figures)}."
        said, seen = (HIGHER, LOWER)[:: segment.sign]
        end = {UNCLEAR: UNCLEAR, REVERSED: f"{seen}, though the model's rule says {said}"}
        claim = measure.claim if in_full else measure.short_claim
        return (
            f"{claim(segment.target, value)} {counted(rows, 'row')}, against "
            f"{self._overall(segment)} overall: "
            f"{end.get(segment.verdict) or measure.spell_excess(segment.excess)}."
        )

    def class_name(self, segment: Segment) -> str:
        return shortened(self.model.outcome.outputs[segment.target])

    def detail(self, segment: Segment) -> str:
        """Its bands, if it has any."""
        if not segment.bands:
            return ""
        column = segment.bands[0][0].column
        others = [clause for clause in segment.clauses if clause.column is not column]
        where = f", where {premise(others)}" if others else ""
        spell = self.measure.spell
        bands = [f"{spell(found.value)} ({band.bare_words()})" for band, found in segment.bands]
        return f"By {shortened(heading_of(column.variable))}{where}: {', '.join(bands)}."

    def notes(self, shown: list[Segment]) -> list[str]:
        """For a page with these segments."""
        measure, rules, notes = self.measure, self.model.rules, []
        if not rules:
            notes.append("The model has no rules, so it names no segments.")
        if left := len(self.segments) - len(shown):
            notes.append(
                f"The page shows {len(shown)} of {len(self.segments):,} segments, and leaves out "
                f"{left:,} that {'is' if left == 1 else 'are'} smaller or not confirmed."
            )
        told = {id(rule) for segment in self.segments for rule in segment.rules}
        if others := sum(bool(rule.conditions) and id(rule) not in told for rule in rules):
            verb = "is" if others == 1 else "are"
            notes.append(f"{counted(others, 'rule')} about other classes {verb} left out.")
        if any(segment.holds for segment in shown):
            notes.append(
                f"An excess is the segment's rows × (its {measure.noun} − the overall "
                f"{measure.noun}). Segments overlap, so their excesses do not add up."
            )
        if shown and isinstance(self.model.resolution, FirstMatch):
            notes.append(
                "A segment has every row that fits its words, also those that the model decides "
                "by an earlier rule."
            )
        if isinstance(measure, Risks):
            notes.append(
                "The figures are Kaplan–Meier estimates, which allow for rows whose follow-up "
                "ended early."
            )
        if measure.is_weighted:
            notes.append("Each row counts by its weight.")
        if unknown := measure.n_unknown:
            notes.append(f"Not counted: {counted(unknown, 'row')} with an unknown outcome.")
        return notes + self._unknown_values(shown)

    def to_table(self) -> Table:
        """A row for each segment, also for those that the page has no room for."""
        segments, noun, cases = self.segments, self.measure.noun, self.measure.counts
        verdicts = [VERDICTS.index(segment.verdict) for segment in segments]
        features = {DiscreteVariable("finding", VERDICTS): verdicts}
        if self.target is None:
            classes = DiscreteVariable("class", self.model.outcome.outputs)
            features[classes] = [segment.target for segment in segments]
        numbers = {
            "rows": [s.figures.rows for s in segments],
            **({cases: [s.figures.cases for s in segments]} if cases else {}),
            noun: [math.nan if s.verdict == TOO_FEW else s.figures.value for s in segments],
            f"overall {noun}": [self.measure.overall(s.target).value for s in segments],
            "excess": [s.excess for s in segments],
        }
        premises = [premise(segment.clauses, in_full=True) for segment in segments]
        texts = {
            "segment": premises,
            "sentence": [
                f"Where {where}, {self.statement(s, in_full=True)} {self.detail(s)}".strip()
                for where, s in zip(premises, segments)
            ],
            "rules": ["; ".join(map(str, segment.rules)) for segment in segments],
        }
        table = Table.from_numpy(
            Domain(
                [*features, *map(ContinuousVariable, numbers)], metas=[*map(StringVariable, texts)]
            ),
            np.array([*features.values(), *numbers.values()], dtype=float).T.copy(),
            metas=np.array([*texts.values()], dtype=object).T.copy(),
        )
        table.name = "segments"
        return table

    def _overall(self, segment: Segment) -> str:
        return self.measure.spell(self.measure.overall(segment.target).value)

    def _source(self) -> str:
        training, n_rows = training_rows(self.model), len(self._table)
        optimistic = "the figures are optimistic: expect smaller differences in new rows."
        if training is None:
            return (
                "This model does not record which rows it was learned from. "
                f"If it was these, {optimistic}"
            )
        seen = n_rows if self._table is training else seen_rows(self._table, training)
        if not seen:
            return "These rows appear to be new to the model, so the figures are a fair test of it."
        part = "these same" if seen == n_rows else f"{seen:,} of these {n_rows:,}"
        return f"The model was learned from {part} rows, so {optimistic}"

    def _unknown_values(self, shown: list[Segment]) -> list[str]:
        clauses = [c for s in shown for c in s.clauses if isinstance(c, Categories | Numbers)]
        columns = [c for c in dict.fromkeys(clause.column for clause in clauses) if c.unknown.any()]
        if not columns:
            return []
        rows = self.measure.weights[np.any([column.unknown for column in columns], axis=0)].sum()
        names = [column.label for column in columns]
        if len(names) > 4:
            names[3:] = [f"{len(names) - 3} other columns"]
        return [
            f"{counted(rows, 'row')} {'has' if count(rows) == '1' else 'have'} no value for "
            f"{in_words(names, 'or')}. Such a row counts overall, but not in a segment that needs "
            "the value."
        ]

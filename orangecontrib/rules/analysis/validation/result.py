"""What a validation found."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from Orange.data import Table, Variable

from ...model.print_names import heading_of, label_of, time_text
from . import tables, wording
from .calibration import Calibration
from .cohort import Cohort
from .intervals import Estimate
from .kinds import Predicted, Risks

CUT_OFFS = np.arange(1, 100) / 100


class Study(NamedTuple):
    """What was tested on which rows. Two models share it."""

    cohort: Cohort
    n_folds: int
    #: The index of the class that counts as the event, or the time by which the event counts.
    target: int | None
    time: float | None
    by: Variable | None
    #: How many rows have an unknown value in a column that is read, and how many in each.
    n_incomplete: float
    unknown: dict[str, float]

    @property
    def subject(self) -> str:
        """What is predicted, such as "chd = 1"."""
        variable, ends = self.cohort.target
        if ends:
            by = time_text(ends.time, f"{self.time:,.12g}")
            return f"{label_of(variable)} = {ends.value} by {by}"
        if self.target is None:
            return heading_of(variable)
        return f"{label_of(variable)} = {variable.values[self.target]}"


class DecisionCurve(NamedTuple):
    """At each cut-off: the net benefit of treating the rows from that risk up, and all rows."""

    cut_offs: np.ndarray
    net_benefit: np.ndarray
    treat_all: np.ndarray
    #: As shares of all rows.
    hits: np.ndarray
    false_alarms: np.ndarray


@dataclass(frozen=True, eq=False)
class Subgroup:
    rows: float
    #: NaN for a number, and for many classes of which none is the target.
    events: float
    #: Each measure's (estimate, low, high). Empty for a subgroup with too few events.
    measures: dict[str, Estimate]


@dataclass(frozen=True, eq=False, repr=False)
class Validation(Subgroup):
    """The figures of one model or learner. Print it to read them as a paper's results."""

    name: str
    is_cross_validated: bool
    study: Study
    #: For each row of the data, the risk or the number; for many classes, their probabilities.
    predictions: np.ndarray
    calibration: Calibration
    subgroups: dict[str, Subgroup]
    notes: list[str]
    _tested: Predicted
    #: The second model's figures, and each of its measures less this one's.
    second: "Validation | None" = None
    differences: dict[str, Estimate] = field(default_factory=dict)

    @property
    def both(self) -> list["Validation"]:
        """This one, and the second if there is one."""
        return [self, *filter(None, [self.second])]

    @property
    def has_risks(self) -> bool:
        """Whether there is an event, and so a decision curve."""
        return isinstance(self._tested, Risks)

    @property
    def observed(self) -> float:
        """The rate of the event, or the mean of a number."""
        return self._tested.to_calibrate().observed().value

    def net_benefit(self, cut_off: Any) -> Any:
        """Of treating the rows from this risk up, in hits per row. Takes several cut-offs too."""
        cut_offs, places = np.unique(cut_off, return_inverse=True)
        benefits = self.decision_curve(cut_offs).net_benefit[places.ravel()]
        return benefits if np.ndim(cut_off) else float(benefits[0])

    def decision_curve(self, cut_offs: Any = None) -> DecisionCurve:
        """By default from 1% to 99%, or in finer steps for a rare event."""
        if not isinstance(tested := self._tested, Risks):
            advice = "Choose a target class." if self.study.cohort.target.has_classes else ""
            raise ValueError(f"A net benefit needs the risk of one event. {advice}".strip())
        rate = self.observed
        if cut_offs is None:
            zeros = int(-np.log10(max(rate, 1e-6)))
            cut_offs = np.outer(0.1 ** np.arange(zeros + 1), CUT_OFFS).round(12)
        cut_offs = np.unique(cut_offs)
        if cut_offs.dtype.kind not in "fi" or not np.all((cut_offs >= 0) & (cut_offs < 1)):
            raise ValueError("A cut-off must be a probability from 0 to under 1, such as 0.2.")
        (hits, alarms), odds = tested.flagged(cut_offs), cut_offs / (1 - cut_offs)
        return DecisionCurve(cut_offs, hits - alarms * odds, rate - (1 - rate) * odds, hits, alarms)

    def to_table(self) -> Table:
        """A row for each model, subgroup and measure, and for each difference."""
        return tables.measures(self)

    def calibration_table(self) -> Table:
        return tables.calibration(self)

    def decision_table(self) -> Table:
        return tables.decisions(self)

    def __str__(self) -> str:
        return wording.as_text(self)

    def _repr_html_(self) -> str:
        return wording.as_html(self)

    def __repr__(self) -> str:
        return f"<Validation: {self.name} on {self.rows:,.0f} rows>"

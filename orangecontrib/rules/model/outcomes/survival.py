"""The outcome that is the time to an event, which may be censored."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from Orange.data import ContinuousVariable, Variable

from ...rounding import roundest
from ..endpoints import Endpoints
from ..follow_up import Curve, concordance, kaplan_meier, partial_losses
from ..hazards import round_grid, round_times
from .outcome import Signed, fixed

if TYPE_CHECKING:
    pass


@dataclass(frozen=True, eq=False)
class Survival(Signed):
    """`y` is rows × (time, 1.0 for the event), and the predictions are log hazard ratios.

    A tally is the rows' weight, their events, the horizon and the grid's step. Then come their
    Kaplan–Meier risks and their numbers at risk, and the same two for the rows that a rule leaves.
    Each of those four is at the horizon, and then at each time of the grid.
    """

    #: The event's column.
    variable: Variable
    counts: np.ndarray
    time: ContinuousVariable

    weight_title = "hazard ratio"
    headings = "risk", "predicted", "overall"
    titles = "risk", "predicted risk", "overall risk"
    measures = "partial log loss", "concordance"
    no_effect = "its rows' risk does not lie on that side of the overall risk"
    _GRID_STEPS = 40

    @property
    def columns(self) -> tuple[tuple[str, str], ...]:  # type: ignore[override]
        by = self.by_horizon if len(self.counts) else "by a round time"
        return (
            ("Risk", f"The Kaplan–Meier risk of the covered training rows {by}."),
            ("Predicted risk", f"The mean risk {by} that the model gives the covered rows."),
            ("Overall risk", f"The Kaplan–Meier risk of all training rows {by}."),
        )

    @property
    def name(self) -> str:
        return "risk"

    @property
    def ends(self) -> Endpoints:
        return Endpoints(self.time, self.variable)

    @property
    def columns_read(self) -> tuple[Variable, ...]:
        return self.ends

    @property
    def event_value(self) -> str | None:
        return self.ends.value

    @property
    def horizon(self) -> float:
        """A round time near the median follow-up, by which the rules' risks are given."""
        return float(self.counts[2])

    @property
    def by_horizon(self) -> str:
        return f"by {self.time.name} = {self.horizon:,.12g}"

    def spell(self, value: float) -> str:
        return "–" if np.isnan(value) else f"{value:z.1%}"

    def spell_weight(self, weight: float) -> str:
        """As a hazard ratio."""
        ratio = math.exp(min(weight, 700))
        return "<0.01" if ratio < 0.01 else ">100" if ratio > 100 else fixed(ratio)

    @property
    def tally_titles(self) -> list[str]:
        """Of its first numbers. See `curves` for the others."""
        return ["coverage", "events"]

    def event(self, output: int) -> str:
        return f"{self.variable.name} = {self.event_value}"

    def encode(self, targets: np.ndarray) -> np.ndarray:
        """From rows × (time, the event's column). An unknown in one makes both NaN."""
        return self.ends.encode(*targets.T)

    def strata(self, y: np.ndarray) -> np.ndarray:
        return (y[:, 1] == 1).astype(np.intp)

    def tally(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.covered(y, weights, np.ones(len(y)))

    def covered(self, y: np.ndarray, weights: np.ndarray, degrees: np.ndarray) -> np.ndarray:
        """At the times of `counts`. Without those, at times that suit these rows."""
        known = ~np.isnan(y[:, 0]) & (weights > 0)
        y, weights, inside = y[known], weights[known], (weights * degrees)[known]
        times = self._times(self.counts) if len(self.counts) else self._suited(y, weights)
        curves = [kaplan_meier(y, rows, times)[1:] for rows in (inside, weights - inside)]
        step = times[2] if len(times) > 2 else 1.0
        return np.append([inside.sum(), np.sum(inside * y[:, 1]), times[0], step], curves)

    def _suited(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """A horizon that is not before the first event, and then the grid."""
        times = y[:, 0]
        if not (later := np.flatnonzero(times)).size:
            return np.zeros(2)
        later = later[np.argsort(times[later])]
        sums, last = weights[later].cumsum(), float(times[later[-1]])
        median = float(times[later[np.searchsorted(sums, sums[-1] * (0.5 - 1e-9))]])
        first = float(times[y[:, 1] == 1].min()) if y[:, 1].any() else 0.0
        low, high = max(0.8 * median, first), min(1.25 * max(median, first), last)
        horizon = roundest(low, high) if low < high else last
        return np.append(horizon, round_grid(last, self._GRID_STEPS))

    @staticmethod
    def _times(tally: np.ndarray) -> np.ndarray:
        return np.append(tally[2], round_times(tally[3], len(tally) // 4 - 2))

    def events(self, tally: np.ndarray) -> float:
        return float(tally[1])

    def curves(self, tally: np.ndarray) -> tuple[Curve, Curve]:
        """On the grid: that of a rule's rows, and that of the rest."""
        times, parts = self._times(tally)[1:], tally[4:].reshape(4, -1)[:, 1:]
        return Curve(times, *parts[:2]), Curve(times, *parts[2:])

    def risk_at(self, tally: np.ndarray, time: float) -> float:
        """Kaplan–Meier's at the tally's own times, and on a straight line between them."""
        times, first = np.unique(self._times(tally), return_index=True)
        return float(np.interp(time, times, tally[4:][first]))

    def total(self, tally: np.ndarray, output: int) -> float:
        return float(tally[0] * tally[4])

    def mean(self, tally: np.ndarray, output: int) -> float:
        """The risk by the horizon; NaN if the rows were not followed until then."""
        return float(Curve(tally[2], *tally[4:].reshape(4, -1)[:2, 0]).known_risk)

    def why_constant(self) -> str | None:
        return None

    @staticmethod
    def losses(y: np.ndarray, predictions: np.ndarray) -> np.ndarray:
        """They compare the rows with each other, so give all of one model's test rows at once."""
        return partial_losses(y, predictions[:, 0])

    @staticmethod
    def discrimination(
        y: np.ndarray, predictions: np.ndarray, weights: np.ndarray | None = None
    ) -> float:
        return concordance(y, predictions[:, 0], weights)

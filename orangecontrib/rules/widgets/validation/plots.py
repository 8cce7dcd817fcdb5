"""What the calibration plot and the decision curve show."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...analysis.validation import Validation
from ...model.links import round_step


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    is_percent: bool = False

    def ticks(self, most: int) -> list[tuple[float, str]]:
        step, factor = round_step(self.high - self.low, most), 100 if self.is_percent else 1
        decimals = max(-int(np.floor(np.log10(step * factor) + 1e-9)), 0)
        counts = range(int(np.ceil(self.low / step - 1e-9)), int(self.high / step + 1e-9) + 1)
        texts = (f"{n * step * factor:z,.{decimals}f}{'%' * self.is_percent}" for n in counts)
        return [(n * step, text.replace("-", "−")) for n, text in zip(counts, texts)]


class Series(NamedTuple):
    name: str
    x: Sequence[float] | np.ndarray
    y: Sequence[float] | np.ndarray
    #: "first" and "second" for the models, or "dashed" and "dotted" for what they are held against.
    look: str
    #: With these, it is drawn as points with intervals.
    ends: tuple[np.ndarray, np.ndarray] | None = None


class Plot(NamedTuple):
    title: str
    x: Axis
    y: Axis
    series: list[Series]


def calibration_plot(validation: Validation) -> Plot:
    """Both axes have one range, so that perfect calibration is the diagonal."""
    study = validation.study
    series = [
        Series(one.name, bins.predicted, bins.observed, look, (bins.low, bins.high))
        for one, look in zip(validation.both, ("first", "second"))
        for bins in [one.calibration]
    ]
    values = np.concatenate([np.ravel(one.calibration[:4]) for one in validation.both])
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    is_number = not (study.cohort.target.has_classes or validation.has_risks)
    if is_number:
        margin = 0.04 * (high - low) or 1
        low, high, titles = low - margin, high + margin, ("Predicted mean", "Observed mean")
    else:
        low, high, titles = 0, _round_up(high), ("Predicted risk", "Observed risk")
        if not validation.has_risks:
            titles = "Probability of the predicted class", "Share that is right"
    ideal = Series("perfect", [low, high], [low, high], "dashed")
    x, y = (Axis(title, low, high, not is_number) for title in titles)
    return Plot(f"Calibration: {study.subject}", x, y, [*series, ideal])


def decision_plot(validation: Validation) -> Plot:
    """It ends where the models flag next to none of the events."""
    curves, rate = [one.decision_curve() for one in validation.both], validation.observed
    series = [
        Series(one.name, curve.cut_offs, curve.net_benefit, look)
        for one, curve, look in zip(validation.both, curves, ("first", "second"))
    ]
    last = max(curve.cut_offs[curve.hits > 0.02 * rate].max(initial=0) for curve in curves)
    series += [
        Series("treat all", curves[0].cut_offs, curves[0].treat_all, "dashed"),
        Series("treat none", [0, 1], [0, 0], "dotted"),
    ]
    x = Axis("Cut-off on the predicted risk", 0, _round_up(max(last, 2 * rate)), is_percent=True)
    y = Axis("Net benefit", -0.15 * rate, 1.08 * rate)
    return Plot(f"Decision curve: {validation.study.subject}", x, y, series)


def _round_up(probability: float) -> float:
    step = round_step(probability or 1, 6)
    return min(step * (np.floor(probability / step) + 1), 1.0)

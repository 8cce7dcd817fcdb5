"""The Kaplan–Meier curves of the selected rules' rows and of the rest."""

from collections.abc import Sequence

import numpy as np
from AnyQt.QtGui import QColor
from Orange.data import Table

from ...model.follow_up import Curve, kaplan_meier
from ...model.hazards import round_grid
from ...model.outcomes import Survival
from ...model.rule_model import row_weights
from ..kit.colors import ALERT_COLOR, class_colors
from .curve_plot import Chart, Trace
from .sheet import RuleSheet

_MOST_STEPS = 1000
#: The plot ends where this share of the rows is left, since the last few make a curve leap.
_TAIL = 0.02
_HINT = "Select a rule to compare its rows with the rest."


def risk_chart(
    sheet: RuleSheet, lines: Sequence[int], mode: str, data: Table | None, source: str
) -> Chart | None:
    """From `data`, which `source` names, if it has follow-up; else from the model's tallies."""
    model, outcome = sheet.model, sheet.model.outcome
    if not isinstance(outcome, Survival):
        return None
    y = np.zeros((0, 2)) if data is None else model.follow_up(data)
    known = ~np.isnan(y[:, 0])
    has_rows = bool(known.any())
    rule = sheet.rules[lines[0]] if len(lines) == 1 else None
    looks: list[tuple[str, QColor | None]] = [("All rows", None)]
    title, notes = "All rows", [_HINT] if model.rules else []
    if rule is not None:
        looks = [(f"Rule {lines[0] + 1}", class_colors(None)[rule.target]), ("The rest", None)]
        title = f"Rule {lines[0] + 1}: {rule.premise}"
        notes = ["A row counts for the rule by its degree."] if rule.is_graded else []
    elif lines and has_rows:
        looks = [("Selected rows", ALERT_COLOR), ("The rest", None)]
        title, notes = "The rows that are output", []
    elif lines:
        notes = ["Select one rule, or connect Data with the time and the event."]

    if data is not None and has_rows:
        weights, inside = row_weights(data)[known], np.ones(len(y))
        if rule is not None:
            inside = rule.degree(model.columns(data))
        elif lines:
            inside = np.isin(np.arange(len(y)), sheet.rows(lines, mode)).astype(float)
        if n_unknown := np.count_nonzero(~known):
            notes.append(f"Rows left out, as the time or the event is unknown: {n_unknown}.")
        y, inside = y[known], weights * inside[known]
        end = max(np.quantile(y[:, 0], 1 - _TAIL), min(outcome.horizon, y[:, 0].max()))
        ticks = _ticks(round_grid(end, 40))
        parts = zip(looks, (inside, weights - inside))
        traces = [_steps(*look, y, part, ticks, end) for look, part in parts]
    else:
        whole = outcome.curves(outcome.counts if rule is None else rule.distribution)
        grid, _, left = outcome.curves(outcome.counts)[0]
        n_times = np.count_nonzero((left >= _TAIL * left[0]) | (grid <= outcome.horizon))
        curves = [Curve(*(part[:n_times] for part in curve)) for curve in whole]
        end, ticks = grid[n_times - 1], _ticks(grid[:n_times])
        traces = [_on_grid(*look, curve) for look, curve in zip(looks, curves)]
        source = "the training rows, at round times"
    if outcome.horizon <= end:
        notes.insert(0, "The table's risks are at the dotted line.")
    note = " ".join([f"Kaplan–Meier risk of {outcome.event(0)}, on {source}.", *notes])
    return Chart(title, note, outcome.time.name, ticks, end, outcome.horizon, traces)


def _ticks(grid: np.ndarray) -> np.ndarray:
    return grid[:: 1 if len(grid) <= 11 else 2 if len(grid) <= 21 else 5]


def _steps(
    name: str,
    color: QColor | None,
    y: np.ndarray,
    weights: np.ndarray,
    ticks: np.ndarray,
    end: float,
) -> Trace:
    """It ends before `end` if the follow-up of its own rows does."""
    times = np.unique(y[weights > 0, 0].clip(max=end))
    if len(times) > _MOST_STEPS:
        times = np.linspace(0, times[-1], _MOST_STEPS)
    risks = kaplan_meier(y, weights, times).risk
    xs, ys = np.append(0, times.repeat(2)), np.append([0, 0], risks.repeat(2))[:-1]
    return Trace(name, color, xs, ys, kaplan_meier(y, weights, ticks).at_risk)


def _on_grid(name: str, color: QColor | None, curve: Curve) -> Trace:
    known = ~np.isnan(curve.known_risk)
    return Trace(name, color, curve.times[known], curve.risk[known], _ticks(curve.at_risk))

"""Rule Stability's sheet: each rule with its recurrence, and strips for its cuts and its effect."""

from functools import partial

import numpy as np
from AnyQt.QtGui import QColor

from ...analysis.stability import Cut, RuleStability
from ...model.outcomes import Survival
from ...model.text import spell_cut
from ..kit.colors import class_colors
from ..kit.sheet import Cell, Column
from ..rule_table.columns import recurrence_column, rule_columns
from ..rule_table.sheet import RuleSheet
from .strips import Strip, StripsColumn


def stability_sheet(stability: RuleStability) -> RuleSheet:
    model = stability.model
    of_class = class_colors(model.domain.class_var)
    colors = [of_class[rule.target] for rule in model.rules]
    columns = [*rule_columns(model), recurrence_column(model)]
    if any(stability.cuts):
        tooltip = (
            "Each cut, and where the similar rules put it. The axis spans the middle 90% of the "
            "column's values, or more. Sorts by the widest spread."
        )
        cells = [*map(_cuts, stability.cuts, colors)]
        columns.append(StripsColumn("cuts", "Cuts, and their spread over refits", tooltip, cells))
    return RuleSheet(model, [*columns, _effect_column(stability, colors)])


def _cuts(cuts: list[Cut], color: QColor) -> Cell:
    strips, widths = [], []
    for cut in cuts:
        low, high = axis = _axis(*cut.bulk, cut.spread.value, *cut.spread.ends)
        text = cut.spread.text(partial(spell_cut, cut.variable))
        strips.append(Strip(cut.spread, text, axis, cut.label))
        widths.append(np.ptp(cut.spread.ends) / (high - low))
    widest = float(np.fmax.reduce([np.nan, *widths]))
    text = "; ".join(map(str, cuts))
    return Cell(text, widest, tooltip="\n".join(map(str, cuts)), color=color, parts=strips)


def _effect_column(stability: RuleStability, colors: list[QColor]) -> Column:
    model, effects, cells = stability.model, stability.effects, list[Cell]()
    is_weight = model.resolution.link is not None
    reach = [figure for effect in effects for figure in (effect.value, *effect.ends)]
    axis = _axis(0, *reach) if is_weight else (0.0, 1.0)
    for rule, effect, color in zip(model.rules, effects, colors):
        base, text = model.outcome.summary(rule).base, effect.text(stability.spell_effect)
        if not is_weight:
            text += f", base {base:.2f}"
        strip = Strip(effect, text, axis, neutral=0 if is_weight else base)
        cells.append(Cell(text, effect.value, color=color, parts=[strip]))
    neutral = "1" if isinstance(model.outcome, Survival) else "0"
    tooltip = (
        f"The rule's {stability.effect_name}, and those of the similar rules. "
        f"The dotted line is at {neutral if is_weight else 'the base rate'}."
    )
    title = f"{stability.effect_name.capitalize()}, and its spread over refits"
    return StripsColumn("effect", title, tooltip, cells)


def _axis(*figures: float) -> tuple[float, float]:
    low, high = float(np.nanmin(figures)), float(np.nanmax(figures))
    return (low, high) if low < high else (low - 1, high + 1)

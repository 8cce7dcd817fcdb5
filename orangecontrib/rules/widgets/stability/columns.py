"""Rule Stability's sheet: each rule with its recurrence, and strips for its cuts and its effect."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...analysis.stability import Cut, RuleStability, Spread
from ...model.text import spell_column, spell_cut
from ..rule_table.cells import Cell, Column, Look
from ..rule_table.columns import recurrence_column, rule_columns
from ..rule_table.sheet import RuleSheet


@dataclass(frozen=True)
class Strip:
    """A spread on an axis."""

    spread: Spread
    text: str
    axis: tuple[float, float]
    #: What is measured, where that differs from line to line.
    name: str = ""
    #: Where a rule would say nothing.
    neutral: float | None = None


@dataclass(frozen=True)
class StripsCell(Cell):
    strips: tuple[Strip, ...] = ()


def stability_sheet(stability: RuleStability) -> RuleSheet:
    model = stability.model
    columns = [*rule_columns(model), recurrence_column(model)]
    if any(stability.cuts):
        tooltip = (
            "Each cut, and where the like rules put it. The axis spans the middle 90% of the "
            "column's values, or more. Sorts by the widest spread."
        )
        cells: list[Cell] = [*map(_cuts, stability.cuts)]
        columns.append(
            Column("cuts", "Cuts, and their spread over refits", tooltip, cells, Look.STRIPS)
        )
    return RuleSheet(model, [*columns, _effect_column(stability)])


def _cuts(cuts: list[Cut]) -> StripsCell:
    strips, widths = [], []
    for cut in cuts:
        low, high = axis = _axis(*cut.bulk, cut.spread.value, *cut.spread.ends)
        text = cut.spread.text(partial(spell_cut, cut.variable))
        strips.append(Strip(cut.spread, text, axis, spell_column(cut.variable)))
        widths.append(np.ptp(cut.spread.ends) / (high - low))
    widest = float(np.fmax.reduce([np.nan, *widths]))
    text = "; ".join(map(str, cuts))
    return StripsCell(text, widest, tooltip="\n".join(map(str, cuts)), strips=tuple(strips))


def _effect_column(stability: RuleStability) -> Column:
    model, effects, cells = stability.model, stability.effects, list[Cell]()
    is_weight = model.resolution.is_log_odds
    reach = [figure for effect in effects for figure in (effect.value, *effect.ends)]
    axis = _axis(0, *reach) if is_weight else (0.0, 1.0)
    for rule, effect in zip(model.rules, effects):
        base, text = model.base_rate(rule), effect.text()
        if not is_weight:
            text += f", base {base:.2f}"
        strip = Strip(effect, text, axis, neutral=0 if is_weight else base)
        cells.append(StripsCell(text, effect.value, strips=(strip,)))
    tooltip = (
        f"The rule's {stability.effect_name}, and those of the like rules. "
        f"The dotted line is at {'0' if is_weight else 'the base rate'}."
    )
    title = f"{stability.effect_name.capitalize()}, and its spread over refits"
    return Column("effect", title, tooltip, cells, Look.STRIPS)


def _axis(*figures: float) -> tuple[float, float]:
    low, high = float(np.nanmin(figures)), float(np.nanmax(figures))
    return (low, high) if low < high else (low - 1, high + 1)

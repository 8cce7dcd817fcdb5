"""A score card's model as a page: its rules and points, and beside them each total's risk."""

import math
from functools import partial

import numpy as np

from ...learners.score_card.risks import card_class, risk_table
from ...model import RuleModel
from ...model.contributions import percent
from ...model.display import row_count
from ..common.rule_order import card_order
from .markup import BLANK, condition_lines, paragraph, side_by_side, table
from .unknowns import HEADING, Unknowns

_TOTALS_IN_A_TABLE = 30


def card_html(model: RuleModel) -> str:
    class_var = model.domain.class_var
    title = f"Risk that {class_var.name} = {class_var.values[card_class(model)]}"
    left = _rules(model) if model.rules else "".join(map(paragraph, model.notes))
    heading = paragraph(title, "font-size:x-large;font-weight:bold")
    return heading + side_by_side(left + _small(_about_risks(model)), *_risks(model))


def _rules(model: RuleModel) -> str:
    unknowns = Unknowns(model)
    rows = []
    for index in card_order(model.rules):
        rule, points = model.rules[index], model.points[index]
        lines = condition_lines(rule)
        unknown = unknowns.cell(rule, lines, partial(_part, points))
        rows.append(["\n".join(lines), str(points), unknown, BLANK])
    how = (
        "Add the points of each rule whose conditions all hold. If none of them fails but a value "
        f"is unknown, add the number on its line under “{HEADING}”"
    )
    several = any(len(rule.conditions) > 1 for rule in model.rules)
    how += "; of several unknown values, only the lowest." if several else "."
    return (
        table(["Rule", "Points", HEADING, "Yours"], [*rows, ["Total", "", "", BLANK]], bold=1)
        + _small(how)
        + _small(unknowns.notes(model.rules))
    )


def _risks(model: RuleModel) -> list[str]:
    """One table, or several where one would be too long for a page."""
    risks = risk_table(model).X
    rows = [
        [f"{total:.0f}", percent(risk), "–" if np.isnan(seen) else f"{seen:.0%}", row_count(count)]
        for total, risk, seen, count in risks
    ]
    shown = 4 if risks[:, 3].any() else 2
    headings = ["Total", "Predicted", "Observed", "Rows"]
    height = math.ceil(len(rows) / math.ceil(math.sqrt(len(rows) / _TOTALS_IN_A_TABLE)))
    return [
        table(headings[:shown], [row[:shown] for row in rows[start : start + height]], bold=1)
        for start in range(0, len(rows), height)
    ]


def _about_risks(model: RuleModel) -> str:
    counts, class_var = model.class_counts, model.domain.class_var
    text = (
        f"Learned from {row_count(counts.sum())} rows, of which "
        f"{counts[card_class(model)] / counts.sum():.0%} are in this class. The observed risks are "
        "from those same rows, and so can flatter the card."
    )
    if model.threshold is not None:
        probability, target = model.threshold
        text += f" It predicts {class_var.values[target]} from {percent(probability)} up."
    return text


def _part(points: int, share: float) -> str:
    return str(round(points * share))


def _small(text: str) -> str:
    return paragraph(text, "font-size:small")

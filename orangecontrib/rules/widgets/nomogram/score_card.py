"""A card that a person can print and add up by hand."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.special import expit, logit

from ...model import RuleModel, Vote
from ...model.contributions import fixed_target, percent
from ..common.rule_order import card_order
from ..score_card.card import card_html
from ..score_card.markup import BLANK, condition_lines, paragraph, table
from ..score_card.unknowns import HEADING, Unknowns
from .scale import Scale

_PERCENTS = (1, 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 98, 99)
_SHARES = (100, 90, 80, 70, 60, 50, 40, 30, 20, 15, 10, 5, 2, 1)
_SHARE_DECIMALS = 3


def score_card(model: RuleModel, target_class: str | int | None = None) -> str:
    """HTML with every rule in whole points, or in votes, and the way to a probability.

    A model of `ScoreCardLearner` gives its own card, for the class that it was learned for.
    """
    return card_beside(model, fixed_target(model, target_class) or 0, by_column=False)


def card_beside(model: RuleModel, target: int, by_column: bool) -> str:
    """The card whose totals are those of this view of the nomogram."""
    if model.points is not None:
        return card_html(model)
    scale = Scale(model, target, True, by_column)
    if isinstance(model.resolution, Vote):
        return _votes(scale, model.resolution)
    unknowns = Unknowns(model)
    return (_one_total if scale.has_probability_scale else _class_totals)(scale, unknowns)


def _one_total(scale: Scale, unknowns: Unknowns) -> str:
    start = scale.totals(scale.model.intercepts)[scale.target]
    rows = [["Start with", scale.number(start, sign=True), "", scale.number(start, sign=True)]]
    for index in card_order(scale.model.rules):
        reach = scale.reaches[index]
        unknown = _if_unknown(scale, unknowns, index, reach)
        rows.append([_tick_box(scale, index), scale.number(reach, sign=True), unknown, BLANK])
    rows.append(["Total", "", "", BLANK])
    even = -scale.zero * scale.factor
    totals = sorted({round(even + logit(value / 100) * scale.factor) for value in _PERCENTS})
    lookup = [
        [scale.number(t / scale.factor), percent(expit((t - even) / scale.factor))] for t in totals
    ]
    return (
        paragraph("Tick each rule whose conditions all hold, copy its points, and add them up.")
        + table(["Rule", "Points", HEADING, "Yours"], rows)
        + _about_unknowns(scale, unknowns)
        + paragraph(
            f"Then find the total here, to read the probability that {scale.event}. "
            f"It is 1 / (1 + exp(({even:.5g} − total) / {scale.factor:.5g}))."
        )
        + table(["Total", "Probability"], lookup)
        + _rounding_note(scale, unknowns, scale.reaches, [start])
    )


def _votes(scale: Scale, vote: Vote) -> str:
    priors = [[name, f"{p:.3f}"] for name, p in zip(scale.classes, vote.prior)]
    return (
        _by_class(scale)
        + paragraph(
            "A condition on an unknown value does not hold. "
            "A tie goes to the class with the larger prior, and with no votes the class is "
            f"{scale.classes[vote.default_class]}. For a class's probability, add "
            "its prior to its total, and divide by the sum of all totals plus 1."
        )
        + table(["Class", "Prior"], priors)
    )


def _class_totals(scale: Scale, unknowns: Unknowns) -> str:
    gaps = sorted({round(math.log(100 / share) * scale.factor) for share in _SHARES})
    lookup = [[str(gap), f"{100 * math.exp(-gap / scale.factor):.0f}"] for gap in gaps]
    return (
        _by_class(scale, unknowns)
        + _about_unknowns(scale, unknowns)
        + paragraph(
            "For the probabilities, see how far each class is behind the highest total and look "
            f"up its share, which is 100 × exp(−points behind / {scale.factor:.5g}). "
            "Divide each share by the sum of all shares."
        )
        + table(["Points behind", "Share"], lookup)
        + _rounding_note(scale, unknowns, scale.weights, scale.totals(scale.model.intercepts))
    )


def _by_class(scale: Scale, unknowns: Unknowns | None = None) -> str:
    rows = [["Start with", *map(scale.number, scale.totals(scale.model.intercepts)), ""]]
    for index in card_order(scale.model.rules):
        weight, cells = scale.weights[index], [""] * len(scale.classes)
        cells[scale.targets[index]] = scale.number(weight, sign=True)
        unknown = _if_unknown(scale, unknowns, index, weight) if unknowns else ""
        rows.append([_tick_box(scale, index), *cells, unknown])
    rows.append(["Total", *[BLANK] * len(scale.classes), ""])
    headings = ["Rule", *scale.classes, *[HEADING] * bool(unknowns)]
    return paragraph(
        f"Tick each rule whose conditions all hold, and add up its {scale.unit} in its class's "
        "column. The class with the highest total wins."
    ) + table(headings, [row[: len(headings)] for row in rows])


def _if_unknown(scale: Scale, unknowns: Unknowns, index: int, amount: float) -> str:
    rule = scale.model.rules[index]

    def spelled(share: float) -> str:
        factor = f" (× {share:.{_SHARE_DECIMALS}f})" if len(rule.conditions) > 1 else ""
        return scale.number(amount * share, sign=True) + factor

    return unknowns.cell(rule, _lines(scale, index), spelled)


def _about_unknowns(scale: Scale, unknowns: Unknowns) -> str:
    return paragraph(
        "If none of a rule's conditions fails but a value is unknown, take the points on its "
        f"line under “{HEADING}”. With several unknown, multiply the rule's points by each one's "
        f"factor. {unknowns.notes(scale.model.rules)}"
    )


def _rounding_note(
    scale: Scale, unknowns: Unknowns, amounts: np.ndarray, starts: Iterable[float]
) -> str:
    def errors(exact: np.ndarray) -> np.ndarray:
        return np.round(exact * scale.factor) / scale.factor - exact

    spans = [errors(np.array([start, 0])) for start in starts]
    for rule, amount in zip(scale.model.rules, amounts):
        shares = unknowns.shares(rule)
        span = errors(amount * np.array([1, 0, *shares]))
        if len(shares) > 1:
            slack = (abs(amount) + abs(span[0])) * len(shares) * 0.5 * 10.0**-_SHARE_DECIMALS
            span = np.array([min(span) - slack, max(span) + slack])
        spans.append(span)
    up, down = sum(map(max, spans)), -sum(map(min, spans))
    # No probability moves by more than a quarter of the change in the log odds.
    worst = max(up, down) if scale.has_probability_scale else up + down
    return paragraph(
        f"Rounding to whole points moves a probability by at most {math.ceil(250 * worst) / 10:g} "
        "percentage points."
    )


def _lines(scale: Scale, index: int) -> list[str]:
    return condition_lines(scale.model.rules[index], f"Rule {index + 1}: ")


def _tick_box(scale: Scale, index: int) -> str:
    return "\n".join(_lines(scale, index))

"""A card that a person can print and add up by hand."""

import math
from collections.abc import Iterable, Sequence
from html import escape

import numpy as np
from scipy.special import expit, logit

from ...model import RuleModel, Vote
from ...model.contributions import percent
from .layout import Scale, fixed_target

_PERCENTS = (1, 2, 5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 98, 99)
_SHARES = (100, 90, 80, 70, 60, 50, 40, 30, 20, 15, 10, 5, 2, 1)
_BLANK = "______"
_CELL = "padding:3px 8px;border-bottom:1px solid #ccc"


def score_card(model: RuleModel, target_class: str | int | None = None) -> str:
    """HTML with every rule in whole points, or in votes, and the way to a probability."""
    scale = Scale(model, fixed_target(model, target_class) or 0, points=True)
    if scale.has_probability_scale:
        return _one_total(scale)
    return _class_totals(scale)


def _one_total(scale: Scale) -> str:
    start = scale.lead(scale.model.intercepts)
    rows = [["Start with", scale.number(start, sign=True), scale.number(start, sign=True)]]
    rows += [
        [_tick_box(scale, index), scale.number(scale.reaches[index], sign=True), _BLANK]
        for index in scale.by_strength
    ]
    rows.append(["Total", "", _BLANK])
    totals = sorted({round(logit(value / 100) * scale.factor) for value in _PERCENTS})
    lookup = [[scale.number(t / scale.factor), percent(expit(t / scale.factor))] for t in totals]
    return (
        _paragraph("Tick each rule whose conditions all hold, copy its points, and add them up.")
        + _table(["Rule", "Points", "Yours"], rows)
        + _paragraph(f"Then find the total here, to read the probability that {scale.event}.")
        + _table(["Total", "Probability"], lookup)
        + _rounding_note(scale, np.append(scale.reaches, start))
    )


def _class_totals(scale: Scale) -> str:
    model = scale.model
    rows = [["Start with", *(scale.number(value) for value in model.intercepts)]]
    for index in scale.by_strength:
        cells = [""] * len(scale.classes)
        cells[scale.targets[index]] = scale.number(scale.weights[index], sign=True)
        rows.append([_tick_box(scale, index), *cells])
    rows.append(["Total", *[_BLANK] * len(scale.classes)])
    card = _paragraph(
        f"Tick each rule whose conditions all hold, and add up its {scale.unit} in its class's "
        "column. The class with the highest total wins."
    ) + _table(["Rule", *scale.classes], rows)
    if isinstance(model.resolution, Vote):
        priors = [[name, f"{p:.3f}"] for name, p in zip(scale.classes, model.resolution.prior)]
        return (
            card
            + _paragraph(
                "A tie goes to the class with the larger prior, and with no votes the class is "
                f"{scale.classes[model.resolution.default_class]}. For a class's probability, add "
                "its prior to its total, and divide by the sum of all totals plus 1."
            )
            + _table(["Class", "Prior"], priors)
        )
    gaps = sorted({round(math.log(100 / share) * scale.factor) for share in _SHARES})
    lookup = [[str(gap), f"{100 * math.exp(-gap / scale.factor):.0f}"] for gap in gaps]
    return (
        card
        + _paragraph(
            "For the probabilities, see how far each class is behind the highest total and look "
            "up its share. Divide each share by the sum of all shares."
        )
        + _table(["Points behind", "Share"], lookup)
        + _rounding_note(scale, np.append(scale.weights, model.intercepts))
    )


def _rounding_note(scale: Scale, amounts: np.ndarray) -> str:
    # No probability moves by more than a quarter of the change in the log odds.
    errors = np.round(amounts * scale.factor) / scale.factor - amounts
    if scale.has_probability_scale:
        worst = max(errors[errors > 0].sum(), -errors[errors < 0].sum())
    else:
        worst = np.abs(errors).sum()
    return _paragraph(
        f"Rounding to whole points moves a probability by at most {math.ceil(250 * worst) / 10:g} "
        "percentage points. The card is for cases whose values are all known."
    )


def _tick_box(scale: Scale, index: int) -> str:
    return f"☐ Rule {index + 1}: {scale.model.rules[index].premise}"


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        looks = ["text-align:left;white-space:normal"] + ["text-align:right"] * (len(cells) - 1)
        row = "".join(
            f'<{tag} style="{look};{_CELL}">{escape(cell)}</{tag}>'
            for look, cell in zip(looks, cells)
        )
        return f"<tr>{row}</tr>"

    body = line("th", headings) + "".join(line("td", row) for row in rows)
    return f'<table style="border-collapse:collapse;margin:0 10px">{body}</table>'

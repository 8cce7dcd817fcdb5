"""A card as HTML: the rules with their points, and a table from the total to what it means."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from textwrap import TextWrapper

import numpy as np

from ....learners.score_card.risks import card_class
from ....model import Condition, Rule, RuleModel, Vote, markup
from ....model.contributions import fixed_target
from ....model.display import fixed
from ....model.links import LOG_ODDS, round_step
from ....model.markup import joined, paragraphs, tag
from ....model.matching import Data
from ....model.print_names import condition_text, labelled, with_unit
from ....model.text import spell_cut
from ...common.rule_order import card_order
from .. import readout
from ..scale import Scale, has_classes, ramp_of
from ..slopes import ramp_marks, round_values
from ..times import Times, event_of, times_for
from .risks import Risks
from .unknowns import Unknowns

_BLANK, _IF_UNKNOWN = "______", "If unknown"
_HEADINGS, _TOTAL = ["Rule", "Points", _IF_UNKNOWN, "Yours"], ["Total", "", "", _BLANK]
_CELL = "white-space:pre;padding:2px 8px;border-bottom:1px solid #bbb;vertical-align:top"
_SIDE = "vertical-align:top;text-align:left;white-space:normal;border:none;padding-right:20px"
_SMALL = "font-size:small"
_LINE_LENGTH, _TOTALS_IN_A_TABLE, _SHARE_DECIMALS = 48, 30, 3


def score_card(
    model: RuleModel,
    target_class: str | int | None = None,
    times: float | Iterable[float] | None = None,
    data: Data | None = None,
) -> str:
    """HTML with every rule in whole points, or in votes, and the way to a probability.

    For a number, the rules' effects add up to the prediction itself.
    A model of `ScoreCardLearner` gives its own card, for the class that it was learned for.
    With test `data`, that card also lists the risks that are observed there.
    For the time to an event, the table has the risk by each of up to three `times`.
    """
    target = fixed_target(model, target_class) or 0
    if data is not None and model.points is None:
        raise ValueError("Only a card of ScoreCardLearner has totals to test. Leave data out.")
    if (chosen := times_for(model, times)) is not None:
        model, target = chosen.drawn, 1
    if data is not None:
        return _learned_card(labelled(model, data), Risks(model, data))
    return card_beside(model, target, False, chosen)


def card_beside(model: RuleModel, target: int, by_column: bool, times: Times | None = None) -> str:
    """The card whose totals are those of this view of the nomogram."""
    if model.points is not None:
        return _learned_card(model, Risks(model))
    scale = Scale(model, target, has_classes(model), by_column, times)
    if scale.in_own_unit:
        return _number(scale, Unknowns(model))
    if isinstance(model.resolution, Vote):
        return _votes(scale, model.resolution)
    return (_one_total if scale.has_one_total else _class_totals)(scale, Unknowns(model))


def _learned_card(model: RuleModel, risks: Risks) -> str:
    """Its rules and their own points, and beside them each total's risk."""
    title = f"Risk that {event_of(model, card_class(model))}"
    rules = _learned_rules(model) if model.rules else paragraphs(*model.notes)
    use = f"{_about_cut_off(model)} {readout.credit_terms(model)}".strip()
    sides = joined(rules, paragraphs(*risks.about(), use, style=_SMALL)), *_risk_tables(risks)
    return joined(
        paragraphs(title, style=f"font-size:x-large;{markup.BOLD}"),
        tag("table", tag("tr", *(tag("td", side, style=_SIDE) for side in sides))),
    )


def _learned_rules(model: RuleModel) -> str:
    def amount(index: int, _: Condition, share: float) -> str:
        return str(round(model.points[index] * share))

    unknowns = Unknowns(model)
    rows = [
        [text, str(round(model.points[index])), if_unknown, _BLANK]
        for index, text, if_unknown in _rule_lines(model, unknowns, amount)
    ]
    how = (
        "Add the points of each rule whose conditions all hold. If none of them fails but a value "
        f"is unknown, add the number on its line under “{_IF_UNKNOWN}”"
    )
    several = any(len(rule.conditions) > 1 for rule in model.rules)
    how += "; of several unknown values, only the lowest." if several else "."
    notes = paragraphs(how, unknowns.notes(model.rules), style=_SMALL)
    return joined(_table(_HEADINGS, [*rows, _TOTAL], bold=1), notes)


def _risk_tables(risks: Risks) -> list[str]:
    """One table, or several where one would be too long for a page."""
    columns = risks.columns()
    rows = list(zip(*columns.values()))
    height = math.ceil(len(rows) / math.ceil(math.sqrt(len(rows) / _TOTALS_IN_A_TABLE)))
    bold = list(columns).index("Predicted")
    return [_table(list(columns), rows[i : i + height], bold) for i in range(0, len(rows), height)]


def _about_cut_off(model: RuleModel) -> str:
    if model.threshold is None:
        return ""
    probability, target = model.threshold
    return f"It predicts {model.outcome.outputs[target]} from {LOG_ODDS.text(probability)} up."


def _sum_table(scale: Scale, unknowns: Unknowns) -> str:
    start = scale.number(scale.totals(scale.model.intercepts)[scale.target], not scale.in_own_unit)
    rows = [["Start with", start, "", start]]
    for index, text, if_unknown in _scaled_lines(scale, unknowns, scale.reaches):
        rows.append([text, _amounts(scale, index, scale.reaches[index]), if_unknown, _BLANK])
    headings = [_HEADINGS[0], _noun(scale).capitalize(), *_HEADINGS[2:]]
    how = f"Tick each rule whose conditions all hold, copy its {_noun(scale)}, and add them up."
    return joined(paragraphs(how + _about_ramps(scale)), _table(headings, [*rows, _TOTAL]))


def _noun(scale: Scale) -> str:
    return scale.unit or "effect"


def _amounts(scale: Scale, index: int, amount: float) -> str:
    """What the rule adds; if it is graded, for each of a few values."""
    if (ramp := ramp_of(scale.model.rules[index])) is None:
        return scale.number(amount, sign=True)
    first, last = ramp_marks(ramp, 1)
    between = [(spell_cut(ramp.variable, value), part) for value, part in round_values(ramp, 6)]
    listed = [(first.text, 0), *between, (last.text, 1)][:: 1 if ramp.end > ramp.start else -1]
    return "\n".join(
        f"at {with_unit(ramp.variable, text)}: {scale.number(amount * part, sign=True)}"
        for text, part in listed
    )


def _about_ramps(scale: Scale) -> str:
    return any(map(ramp_of, scale.model.rules)) * (
        f" Where a column rises or falls, that condition always counts: take the {_noun(scale)} "
        "listed at its value, or in proportion between the two nearest."
    )


def _number(scale: Scale, unknowns: Unknowns) -> str:
    total = f"The total is the predicted {scale.heading}. {readout.error(scale)}".rstrip()
    return joined(_sum_table(scale, unknowns), paragraphs(total, _about_unknowns(scale, unknowns)))


def _one_total(scale: Scale, unknowns: Unknowns) -> str:
    link, start = scale.link, scale.totals(scale.model.intercepts)[scale.target]
    even = -scale.zero * scale.factor
    links, subject = {link.reading.capitalize(): link}, scale.event
    formulas = f"It is {link.in_points(even, scale.factor)}."
    totals = sorted({round(even + total * scale.factor) for total in link.landmarks()})
    if (times := scale.times) is not None:
        links, subject = {f"Risk {times.by(t)}": times.link(t) for t in times.times}, times.event
        formulas = " ".join(
            f"{name} is {own.in_points(even, scale.factor)}." for name, own in links.items()
        )
        low, high = (even + end * scale.factor for end in scale.total_span())
        step = round(round_step(high - low, _TOTALS_IN_A_TABLE, whole=True))
        totals = list(range(max(math.floor(low / step), 0) * step, math.ceil(high) + step, step))
    lookup = [
        [
            scale.number(total / scale.factor),
            *(own.text(own.value((total - even) / scale.factor)) for own in links.values()),
        ]
        for total in totals
    ]
    headings = ["Credit score" if scale.credit else "Total", *links]
    if scale.needs_credit_ruler:
        headings.append("Credit score")
        for row, total in zip(lookup, totals):
            row.append(fixed(scale.credit_at((total - even) / scale.factor), 0))
    return joined(
        _sum_table(scale, unknowns),
        paragraphs(
            _about_unknowns(scale, unknowns),
            readout.credit_terms(scale.model),
            f"Then find the total here, to read the {link.reading} that {subject}. {formulas}",
        ),
        _table(headings, lookup),
        paragraphs(_about_rounding(scale, unknowns, scale.reaches, [start])),
    )


def _votes(scale: Scale, vote: Vote) -> str:
    how = (
        "A condition on an unknown value does not hold. "
        "A tie goes to the class with the larger prior, and with no votes the class is "
        f"{scale.classes[vote.default_class]}. For a class's probability, add "
        "its prior to its total, and divide by the sum of all totals plus 1."
    )
    priors = [[name, f"{p:.3f}"] for name, p in zip(scale.classes, vote.prior)]
    return joined(_by_class(scale, None), paragraphs(how), _table(["Class", "Prior"], priors))


def _class_totals(scale: Scale, unknowns: Unknowns) -> str:
    relative, starts = scale.link.relative, scale.totals(scale.model.intercepts)
    gaps = sorted({round(-total * scale.factor) for total in relative.landmarks()})
    lookup = [[str(gap), f"{100 * relative.value(-gap / scale.factor):.0f}"] for gap in gaps]
    return joined(
        _by_class(scale, unknowns),
        paragraphs(
            _about_unknowns(scale, unknowns),
            "For the probabilities, see how far each class is behind the highest total and look "
            f"up its share, which is 100 × exp(−points behind / {scale.factor:.5g}). "
            "Divide each share by the sum of all shares.",
            readout.credit_formula(scale.model),
        ),
        _table(["Points behind", "Share"], lookup),
        paragraphs(_about_rounding(scale, unknowns, scale.weights, starts)),
    )


def _by_class(scale: Scale, unknowns: Unknowns | None) -> str:
    rows = [["Start with", *map(scale.number, scale.totals(scale.model.intercepts)), ""]]
    for index, text, if_unknown in _scaled_lines(scale, unknowns, scale.weights):
        cells = [""] * len(scale.classes)
        cells[scale.targets[index]] = _amounts(scale, index, scale.weights[index])
        rows.append([text, *cells, if_unknown])
    rows.append(["Total", *[_BLANK] * len(scale.classes), ""])
    how = (
        f"Tick each rule whose conditions all hold, and add up its {scale.unit} in its class's "
        "column. The class with the highest total wins."
    )
    headings = ["Rule", *scale.classes, *[_IF_UNKNOWN] * bool(unknowns)]
    return joined(paragraphs(how + _about_ramps(scale)), _table(headings, rows))


def _scaled_lines(
    scale: Scale, unknowns: Unknowns | None, amounts: np.ndarray
) -> Iterable[tuple[int, str, str]]:
    def amount(index: int, condition: Condition, share: float) -> str:
        rule, times = scale.model.rules[index], f"× {share:.{_SHARE_DECIMALS}f}"
        if ramp_of(rule) not in (None, condition):
            return times
        factor = f" ({times})" if len(rule.conditions) > 1 else ""
        return scale.number(amounts[index] * share, sign=True) + factor

    return _rule_lines(scale.model, unknowns, amount)


def _rule_lines(
    model: RuleModel, unknowns: Unknowns | None, amount: Callable[[int, Condition, float], str]
) -> Iterable[tuple[int, str, str]]:
    """Each rule's index, its conditions, and what `amount` gives for each if it is open."""
    for index in card_order(model.rules):
        rule = model.rules[index]
        lines = _conditions(rule, f"Rule {index + 1}: " if model.points is None else "")
        if_unknown = unknowns.cell(rule, lines, partial(amount, index)) if unknowns else ""
        yield index, "\n".join(lines), if_unknown


def _conditions(rule: Rule, label: str) -> list[str]:
    """A tick box, and each condition on a line of its own, or on more if it is long."""
    starts = [f"☐ {label}", *["    AND "] * len(rule.conditions)]
    wrapper = TextWrapper(
        _LINE_LENGTH, subsequent_indent=" " * 8, break_long_words=False, break_on_hyphens=False
    )
    texts = [*map(condition_text, rule.conditions)] or [rule.premise]
    return [wrapper.fill(start + text) for start, text in zip(starts, texts)]


def _about_unknowns(scale: Scale, unknowns: Unknowns) -> str:
    noun, rules = _noun(scale), scale.model.rules
    alone = any(ramp_of(rule) and len(rule.conditions) > 1 for rule in rules) * (
        f"A factor that stands alone multiplies the {noun} listed at the known value. "
    )
    return (
        f"If none of a rule's conditions fails but a value is unknown, take the {noun} on its "
        f"line under “{_IF_UNKNOWN}”. With several unknown, multiply the rule's {noun} by each "
        f"one's factor. {alone}{unknowns.notes(rules)}"
    )


def _about_rounding(
    scale: Scale, unknowns: Unknowns, amounts: np.ndarray, starts: Iterable[float]
) -> str:
    def errors(exact: np.ndarray) -> np.ndarray:
        return np.round(exact * scale.factor) / scale.factor - exact

    spans = [errors(np.array([start, 0])) for start in starts]
    for rule, amount in zip(scale.model.rules, amounts):
        shares = unknowns.shares(rule)
        span = errors(amount * np.array([1, 0, *shares]))
        if ramp_of(rule):  # the listed points are rounded, and so are those between them
            span = np.array([1, -1]) / scale.factor
        if len(shares) > 1:
            slack = (abs(amount) + abs(span[0])) * len(shares) * 0.5 * 10.0**-_SHARE_DECIMALS
            span = np.array([min(span) - slack, max(span) + slack])
        spans.append(span)
    up, down = sum(map(max, spans)), -sum(map(min, spans))
    worst = scale.link.steepest * (max(up, down) if scale.has_one_total else up + down)
    return (
        f"Rounding to whole points moves a probability by at most {math.ceil(1000 * worst) / 10:g} "
        "percentage points."
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], bold: int | None = None) -> str:
    """Cells with no heading are left out. `bold` is the index of a column."""
    styles = [f"{_CELL};{markup.RIGHT if i else markup.LEFT}" for i in range(len(headings))]
    if bold is not None:
        styles[bold] += f";{markup.BOLD}"
    shown = (row[: len(headings)] for row in rows)
    return markup.table(headings, shown, styles, style="border-collapse:collapse")

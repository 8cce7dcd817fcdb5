"""The nomogram's words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from Orange.data import Variable

from ...model import Rule, RuleModel
from ...model.contributions import in_words
from ...model.display import fixed, row_count
from ...model.markup import paragraphs
from ...model.print_names import is_marked, label_of, outcome_text, time_text, with_unit
from ...model.reasons.wording import value_text
from .layout import Chart, CutOff
from .scale import Scale
from .times import Times

_MOST_LISTED = 8


def title(model: RuleModel, row_number: int = 0, n_rows: int = 0, changed: bool = False) -> str:
    if changed:
        return f"What if: row {row_number:,}, changed" if n_rows else "What if"
    if n_rows:
        return f"Row {row_number:,} of {n_rows:,}"
    return "Typical case: medians and modes" if model.typical else "A made-up case"


def verdict(chart: Chart) -> str:
    case, scale = chart.case, chart.scale
    total, undecided = len(case.firing), int(case.undecided.sum())
    fired = int((~case.undecided & (case.firing > 0)).sum())
    count = (
        f"{fired} of {total} rules fire{'s' if fired == 1 else ''}" if fired else "No rule fires"
    )
    if total == 1 and fired:
        count = "The rule fires"
    if undecided:
        count += f", and {undecided} {'is' if undecided == 1 else 'are'} undecided"
    if scale.times is not None:
        return f"{count}. {_about_hazard(chart, scale.times)}"
    if not scale.has_classes:
        text = f"{count}. The model predicts {scale.worded(case.probabilities[0])}"
        if chart.truth is not None:
            text += f", and the row's {scale.event} is {scale.worded(chart.truth)}"
        return f"{text}."
    text = f"{count}. The model predicts {outcome_text(scale.model, chart.predicted)}"
    if chart.truth is None:
        return f"{text}."
    if chart.truth == chart.predicted:
        return f"{text}, which is right."
    return f"{text}, but the row's class is {scale.classes[int(chart.truth)]}."


def _about_hazard(chart: Chart, times: Times) -> str:
    case = chart.case
    ratio = times.outcome.spell_weight(replace(case, model=times.model).scores[0])
    text = f"The hazard is {ratio} times that of an average row."
    if chart.cut_off is not None:
        text += f" The model predicts {outcome_text(case.model, chart.predicted)}."
    if case.data is not None and not case.changed:
        time, happened = times.model.follow_up(case.data)[0]
        if not np.isnan(time):
            what = "had the event" if happened else "was censored"
            text += f" The row {what} at {time_text(times.outcome.time, f'{time:.6g}')}."
    return text


def error(scale: Scale) -> str:
    if scale.error is None:
        return ""
    return f"On new rows, expect an error of about ± {scale.worded(scale.error)} (RMSE)."


def credit_terms(model: RuleModel) -> str:
    if (credit := model.credit_scale) is None:
        return ""
    return (
        f"A score of {credit.base:.12g} means odds of {credit.odds:.12g} to 1 that "
        f"{outcome_text(model, credit.good)}; {credit.doubling:.12g} more double them."
    )


def credit_score(chart: Chart) -> str:
    """The case's score, as the exports give it, and what its scale is."""
    model = chart.scale.model
    if model.credit_scale is None:
        return ""
    score = fixed(float(model.credit_scale.score(chart.case.probabilities)), 0).replace("-", "−")
    return f"The credit score is {score}. {credit_terms(model)}"


def credit_formula(model: RuleModel) -> str:
    """For paper, where there is no one total to put a ruler under."""
    if (credit := model.credit_scale) is None:
        return ""
    return (
        f"The credit score is {credit.offset:.1f} + {credit.factor:.4g} × ln(p / (1 − p)), where p "
        f"is the probability that {outcome_text(model, credit.good)}."
    )


def reasons(chart: Chart) -> str:
    if not (chart.case.possible and chart.scale.model.rules):
        return ""
    return chart.case.explanation(chart.scale.target).sentences()[0]


def spread(chart: Chart) -> str:
    if chart.spread is None:
        return ""
    low, high = (chart.scale.worded(end[chart.scale.target]) for end in chart.spread)
    return f"The band is the spread over refits: {low} to {high}."


def cut_off(model: RuleModel, chosen: CutOff | None) -> str:
    """The cut-off, and what it does on the data."""
    if chosen is None:
        return ""
    probability, target = chosen.threshold
    text = f"Cut-off: {outcome_text(model, target)} from {round(100 * probability, 2):g}% up."
    if (counts := chosen.counts) is None:
        return text

    def out_of(part: float, whole: float, noun: str) -> str:
        if model.event_by is not None:
            part, whole = round(part), round(whole)
        counted = f"{row_count(part)} {noun}{'' if part == 1 else 's'}"
        return f"{counted} ({part / whole:.0%} of {row_count(whole)})" if whole else counted

    cases, others = counts.hits + counts.misses, counts.false_alarms + counts.correct_rejections
    if cases or others:
        text += (
            f" On the data: {out_of(counts.hits, cases, 'hit')} and "
            f"{out_of(counts.false_alarms, others, 'false alarm')}"
        )
        text += f"; the errors cost {counts.cost(*chosen.costs):.10g}." if chosen.costs else "."
        if model.event_by is not None:
            text += " The counts are estimates that allow for censoring."
    if counts.unknown:
        text += (
            f" It flags {out_of(counts.unknown_flagged, counts.unknown, 'row')} of unknown class."
        )
    return text


def uncertainty(chart: Chart) -> str:
    """The range under undecided rules, if there are any."""
    spread, target = chart.case.probability_range, chart.scale.target
    if spread is None:
        return ""
    one = len(spread.unknown) == 1
    columns = [chart.case.model.domain[name] for name in spread.unknown]
    unknown = [label_of(column) if is_marked(column) else column.name for column in columns]
    low, high = (chart.scale.worded(end[target]) for end in (spread.low, spread.high))
    outcome = f"{'could be from' if spread.exact else 'would stay within'} {low} to {high}"
    subject = f"{chart.scale.link.reading} of" if chart.scale.has_classes else "predicted"
    text = (
        f"{_listed(unknown)} {'is' if one else 'are'} unknown. "
        f"With {'it' if one else 'them'} known, the {subject} {chart.scale.event} "
        f"{'would stay ' + low if low == high else outcome}."
    )
    if chart.scale.counts_votes:
        text += " An undecided rule casts no vote."
    return text


def impossibility(chart: Chart) -> str:
    """Why the markers describe no case, if they do not."""
    case = chart.case
    if case.possible:
        return ""
    if case.possible is None:
        return "This case may not exist: the markers allow too many combinations to check."
    firing = [str(index + 1) for index in case.conflict if case.firing[index]]
    failing = [str(index + 1) for index in case.conflict if not case.firing[index]]
    if not failing:
        reason = f"{_rules(firing)} cannot fire{' together' if len(firing) > 1 else ''}"
    else:
        must = f"{'one of ' if len(failing) > 1 else ''}{_rules(failing)}"
        fire = "fires" if len(firing) == 1 else "fire"
        reason = f"when {_rules(firing)} {fire}, so must {must}" if firing else f"{must} must fire"
    return f"This case cannot exist: {reason}."


def total_sum(chart: Chart) -> str:
    scale = chart.scale
    start = scale.number(scale.starts[scale.target])
    return "the lines' sum" if scale.points and start == "0" else f"start {start} + rules"


def class_tag(scale: Scale, rule: Rule) -> str:
    """With one total, a rule's side and colour tell its class, unless its weight hides it."""
    is_plain = scale.has_one_total and (rule.weight > 0 or not scale.has_classes)
    return "" if is_plain else f"→ {rule.class_name}"


def column_tag(scale: Scale, line: int) -> str:
    return "" if scale.has_one_total else f"→ {scale.model.rules[line].class_name}"


def rule_numbers(indices: Sequence[int]) -> str:
    return _rules([str(index + 1) for index in indices])


def hidden_label(chart: Chart) -> str:
    count, scale = len(chart.hidden), chart.scale
    label = f"{count} {'other ' if chart.lines else ''}rule{'s' if count > 1 else ''}"
    if scale.has_one_total:
        return label
    pairs = zip(scale.classes, chart.hidden_sums())
    sums = [f"{name} {scale.number(amount, sign=True)}" for name, amount in pairs if amount]
    return f"{label}: {', '.join(sums)}" if sums else label


def values_caption(chart: Chart) -> str:
    case = chart.case
    if not case.possible:
        return ""

    def spelled(variable: Variable) -> str:
        text = value_text(variable, case.values[variable.name])
        return f"{label_of(variable)} = {with_unit(variable, text) if text else '?'}"

    return ", ".join(map(spelled, case.model.used_variables))


def rule_tooltip(chart: Chart, index: int) -> str:
    rule, scale = chart.case.model.rules[index], chart.scale
    spell = fixed if scale.has_classes else scale.worded
    observed, expected, base = map(spell, scale.model.outcome.summary(rule))
    own, overall = ("accuracy", "a base rate") if scale.has_classes else ("mean", "an overall mean")
    owner = rule.class_name if scale.has_classes else scale.event
    in_full = " in full" * rule.is_graded
    lines = [
        f"Rule {index + 1}: {rule}",
        f"Adds {scale.amount(rule.weight)} to {owner} when it fires{in_full}.",
        f"Covers {row_count(rule.coverage)} training rows, with {own} "
        f"{observed} ({expected} corrected), against {overall} of {base}.",
    ]
    if scale.times is not None:
        lines = _about_timed_rule(scale.times, index)
    if (stability := scale.source.stability) is not None:
        lines.append(
            f"A similar rule came back in {stability.recurrence[index]:.0%} of the refits."
        )
    if chart.case.undecided[index]:
        lines.append(f"Undecided by an unknown value: counts {chart.case.firing[index]:.0%}.")
    elif 0 < chart.case.firing[index] < 1:
        lines.append(f"Fires in part: counts {chart.case.firing[index]:.0%}.")
    return paragraphs(*lines)


def _about_timed_rule(times: Times, index: int) -> list[str]:
    rule, outcome = times.model.rules[index], times.outcome
    in_full = " in full" * rule.is_graded
    own, overall = (
        outcome.spell(outcome.risk_at(tally, times.horizon))
        for tally in (rule.distribution, outcome.counts)
    )
    return [
        f"Rule {index + 1}: {rule}",
        f"Hazard ratio {outcome.spell_weight(rule.weight)} when it fires{in_full}.",
        f"Covers {row_count(rule.coverage)} training rows, with "
        f"{outcome.events(rule.distribution):,.0f} events. Their Kaplan–Meier risk "
        f"{times.by(times.horizon)} is {own}, against everyone's {overall}.",
    ]


def column_tooltip(chart: Chart, line: int) -> str:
    scale, rules = chart.scale, chart.scale.source.rules
    lines = [
        f"Rule {index + 1}: {rules[index]} adds {scale.amount(rules[index].weight)}."
        for index in scale.members(line)
    ]
    return paragraphs(*lines)


def _rules(numbers: Sequence[str]) -> str:
    return f"rule{'s' if len(numbers) > 1 else ''} {_listed(numbers)}"


def _listed(items: Sequence[str]) -> str:
    if len(items) > _MOST_LISTED + 1:
        items = [*items[:_MOST_LISTED], f"{len(items) - _MOST_LISTED} more"]
    return in_words(items)

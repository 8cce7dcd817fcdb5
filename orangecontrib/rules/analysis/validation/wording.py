"""A validation as a paper's methods and results, with its tables."""

from typing import TYPE_CHECKING

import numpy as np

from ...model import markup
from ...model.contributions import in_words
from ...model.matching.names import quoted
from ...model.outcomes import fixed
from ...model.print_names import heading_of, label_of
from ..grids import Grid
from ..words import counted, percent, shortened, wrapped
from .intervals import Estimate
from .kinds import MEASURES
from .subgroups import FEWEST

if TYPE_CHECKING:
    from .result import Subgroup, Validation

_MOST_LISTED = 6


def as_text(validation: "Validation") -> str:
    tables = [grid.as_text() for grid in _grids(validation)]
    return "\n\n".join([*tables, *map(wrapped, texts(validation))])


def as_html(validation: "Validation") -> str:
    tables = [grid.as_html() for grid in _grids(validation)]
    return markup.joined(*tables, markup.paragraphs(*texts(validation)))


def texts(validation: "Validation") -> list[str]:
    return [*methods(validation), *results(validation), *validation.notes]


def _grids(validation: "Validation") -> list[Grid]:
    return [measure_grid(validation), *filter(None, [subgroup_grid(validation)])]


def headline(validation: "Validation") -> str:
    ways = dict.fromkeys(
        "cross-validated" if one.is_cross_validated else "tested" for one in validation.both
    )
    events = "" if np.isnan(validation.events) else f", {counted(validation.events, 'event')}"
    return f"{' and '.join(ways).capitalize()} on {counted(validation.rows, 'row')}{events}"


def details(validation: "Validation") -> list[str]:
    """What must be read beside the figures."""
    cohort, lines = validation.study.cohort, []
    if validation.has_risks:
        lines.append(f"The event is {validation.study.subject}.")
    if cohort.groups is not None:
        lines.append(f"Rows with the same {cohort.groups} form a group.")
    if cohort.n_unknown:
        lines.append(f"Left out, as the outcome is unknown: {counted(cohort.n_unknown, 'row')}.")
    return [*lines, *validation.notes]


def measure_grid(validation: "Validation") -> Grid:
    headings = ["Measure (95% interval)", *(shortened(one.name, 30) for one in validation.both)]
    lines = []
    for key in validation.measures:
        line = [_capital(MEASURES[key].title)]
        line += [_with_interval(validation, key, one.measures[key]) for one in validation.both]
        if validation.second:
            line.append(_with_interval(validation, key, validation.differences[key], "+"))
        lines.append([*line, MEASURES[key].ideal])
    return Grid([*headings, *["Second − first"] * bool(validation.second), "Ideal"], lines)


def subgroup_grid(validation: "Validation") -> Grid | None:
    if validation.study.by is None:
        return None
    keys, has_events = list(validation.measures), validation.has_risks

    def line(name: str, one: "Validation", part: "Subgroup") -> list[str]:
        is_first = one is validation
        counts = [f"{count:,.0f}" * is_first for count in (part.rows, part.events)]
        figures = [
            _with_interval(validation, key, part.measures[key]) if key in part.measures else "–"
            for key in keys
        ]
        names = [name * is_first, *[shortened(one.name, 30)] * bool(validation.second)]
        return [*names, *counts[: 1 + has_events], *figures]

    names = [heading_of(validation.study.by), *["Model"] * bool(validation.second)]
    headings = [*names, "Rows", *["Events"] * has_events]
    lines = [
        line(name, one, one.subgroups[name])
        for name in validation.subgroups
        for one in validation.both
    ]
    footnote = ""
    if not all(part.measures for part in validation.subgroups.values()):
        units = "rows" if validation.study.cohort.groups is None else "groups"
        if has_events:
            units += f" with the event, and {FEWEST} without it"
        elif validation.study.cohort.target.has_classes:
            units += f" in its commonest class, and {FEWEST} in the others"
        footnote = f"A subgroup gets figures only if it has {FEWEST} {units}."
    titles = [_capital(MEASURES[key].title) for key in keys]
    return Grid([*headings, *titles], lines, len(names), footnote, is_wide=True)


def methods(validation: "Validation") -> list[str]:
    study, cohort, sentences = validation.study, validation.study.cohort, []
    has_ranks = "auc" in validation.measures
    for is_learner in dict.fromkeys(one.is_cross_validated for one in validation.both):
        names = [
            quoted(one.name) for one in validation.both if one.is_cross_validated == is_learner
        ]
        who = f"{in_words(names)} {'were' if len(names) > 1 else 'was'}"
        if is_learner:
            sentences.append(
                f"{who} validated by {study.n_folds}-fold cross-validation. The whole fit was "
                "repeated in each fold, and the held-out predictions were pooled"
                f"{', but ranked only within a fold' * has_ranks}."
            )
        else:
            sentences.append(f"{who} tested without refitting.")
    unit = "rows"
    if cohort.groups is not None:
        unit, column = "groups", label_of(cohort.table.domain[cohort.groups])
        sentences.append(f"Rows with the same {column} were kept together as a group.")
    if np.ptp(cohort.weights):
        sentences.append(
            f"Row weights were used as {'counts' if cohort.are_counts else 'importance'}."
        )
    if cohort.target.ends:
        sentences.append(
            "The concordance is Harrell's, over all follow-up. The other measures are for "
            f"{study.subject}: observed risks are Kaplan–Meier's, the slope is Cox's, and the AUC "
            "and the Brier score use inverse probability of censoring weights."
        )
    elif cohort.target.has_classes and study.target is None:
        sentences.append("The AUC is the mean over the classes, each against the rest.")
    if study.n_folds > 1:
        unit += f", widened by {study.n_folds}/{study.n_folds - 1} since the fits vary"
    paired = ", and differences are paired" * bool(validation.second)
    sentences.append(f"The 95% intervals are from the infinitesimal jackknife over {unit}{paired}.")
    return [" ".join(sentences)]


def results(validation: "Validation") -> list[str]:
    texts = [_sample(validation)]
    for one in validation.both:
        texts.append(f"For {quoted(one.name)}, {_listed(one, one.measures)}.")
    if second := validation.second:
        texts.append(
            f"For {quoted(second.name)} less {quoted(validation.name)}, the differences were "
            f"{_differences(validation)}."
        )
    return texts


def _sample(validation: "Validation") -> str:
    study, cohort = validation.study, validation.study.cohort
    rows = counted(validation.rows, "row")
    if cohort.groups is not None:
        rows += f" in {counted(cohort.observations.units.max() + 1, 'group')}"
    counts = cohort.counts
    if cohort.target.ends:
        times, events = cohort.y.T
        lost = counts @ ((events == 0) & (times < study.time))
        text = (
            f"There were {rows}, with {counted(counts @ events, 'event')} in all. Of them, "
            f"{validation.events:,.0f} had {study.subject}, and {lost:,.0f} were censored before "
            f"then. The Kaplan–Meier risk was {percent(validation.observed)}."
        )
    elif study.target is not None:
        share = validation.events / validation.rows
        text = f"Of {rows}, {validation.events:,.0f} ({percent(share)}) had {study.subject}."
    elif cohort.target.has_classes:
        sizes = zip(cohort.outcome.outputs, np.bincount(cohort.y, counts))
        text = f"There were {rows}, with these classes of {study.subject}: {_few(dict(sizes))}."
    else:
        mean, deviation = map(cohort.outcome.spell, cohort.outcome.counts[1:])
        text = f"In {rows}, {study.subject} had a mean of {mean} (SD {deviation})."
    if cohort.n_unknown:
        text += f" An unknown outcome excluded {counted(cohort.n_unknown, 'more row')}."
    if not study.unknown:
        return f"{text} No value of a predictor was unknown."
    return (
        f"{text} A predictor was unknown in {counted(study.n_incomplete, 'row')}, and these were "
        f"kept. The unknown values were in {_few(study.unknown)}."
    )


def _few(counts: dict[str, float]) -> str:
    items = [f"{name} ({count:,.0f})" for name, count in counts.items()]
    rest = len(items) - _MOST_LISTED
    return in_words([*items[:_MOST_LISTED], f"{rest:,} more"] if rest > 1 else items)


def _listed(validation: "Validation", measures: dict[str, Estimate]) -> str:
    items: list[str] = []
    for key, estimate in measures.items():
        figure = _with_interval(validation, key, estimate, lead="" if items else "95% CI ")
        verb = "" if items else " was"
        items.append(f"the {_in_prose(key)}{verb} {'undefined' if figure == '–' else figure}")
    return in_words(items)


def _differences(validation: "Validation") -> str:
    return in_words(
        [
            f"{_with_interval(validation, key, estimate, '+')} in the {_in_prose(key)}"
            for key, estimate in validation.differences.items()
            if not np.isnan(estimate.estimate)
        ]
    )


def _in_prose(key: str) -> str:
    long = {"observed_expected": "ratio of observed to expected", "mean_error": "mean residual"}
    return long.get(key, MEASURES[key].title)


def _with_interval(
    validation: "Validation", key: str, estimate: Estimate, sign: str = "", lead: str = ""
) -> str:
    def spell(value: float) -> str:
        if MEASURES[key].has_unit:
            text = validation.study.cohort.outcome.spell(value)
        else:
            text = fixed(value, _decimals(key, validation.measures[key].estimate))
        return text.replace("-", "−") if value < 0 else sign * bool(text.strip("0.")) + text

    value, low, high = estimate
    if np.isnan(value):
        return "–"
    return spell(value) + ("" if np.isnan(low) else f" ({lead}{spell(low)} to {spell(high)})")


def _decimals(key: str, usual: float) -> int:
    """A rare event's Brier score needs more than three."""
    if key in ("brier", "log_loss"):
        return int(np.clip(1 - np.floor(np.log10(max(usual, 1e-9))), 3, 6))
    return 2 if key in ("slope", "observed_expected") else 3


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]

"""The list of rules, and the four resolutions on each group of rows and on each row."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...analysis.conflicts import GROUPS, RuleConflicts
from ...learners.weighing import RESOLUTIONS
from ...model import FirstMatch, LogLinear, NaiveBayes
from ...model.contributions import in_words
from ...model.display import fixed, row_count
from ...model.matching.names import name_list
from ..common.resolution_box import RESOLUTION_TEXTS
from ..kit.colors import class_colors
from ..kit.sheet import Cell, Column, Sheet
from ..rule_table.columns import rule_columns
from ..rule_table.sheet import RuleSheet
from .looks import OneLineColumn, RowsColumn

#: The lines of the summary that can be selected by name. The rules' own line follows them.
LINES = {**GROUPS, "all": "All rows"}
_WEIGHTS = {NaiveBayes.name: "Naive Bayes\nweight", LogLinear.name: "Log-linear\nweight"}
#: Each resolution's name, its title in a narrow column, and its explanation.
_RESOLUTIONS = [
    (name, RESOLUTION_TEXTS[name][0].removesuffix(" sum"), RESOLUTION_TEXTS[name][1])
    for name in RESOLUTIONS
]
_RULES_IN_TOOLTIP = 12


def percent(fraction: float) -> str:
    """Only certainty reads as 0% or 100%."""
    if 0 < fraction < 0.01 or 0.99 < fraction < 1:
        return "<1%" if fraction < 0.5 else ">99%"
    return "–" if np.isnan(fraction) else f"{fraction:.0%}"


def rules_title(rules: Sequence[int]) -> str:
    return f"Rule{'s' * (len(rules) > 1)} {in_words([str(index + 1) for index in rules])}"


def rule_list(conflicts: RuleConflicts) -> RuleSheet:
    """The Rule Table's first columns, and two weights."""
    model = conflicts.models[FirstMatch.name]
    weights = [
        Column(
            name,
            title,
            f"What the rule adds to its class's log odds. {RESOLUTION_TEXTS[name][1]}",
            [Cell(fixed(weight), weight) for weight in conflicts.weights(name)],
        )
        for name, title in _WEIGHTS.items()
    ]
    return RuleSheet(model, rule_columns(model) + weights)


class Summary(Sheet):
    """A line per group of rows, and a last one for the rows that the selected rules share."""

    def __init__(self, conflicts: RuleConflicts | None) -> None:
        self._conflicts = conflicts
        self._cells: list[list[Cell]] = [[] for _ in range(3 + len(RESOLUTIONS))]
        titles, counts, bases, *scores = self._cells
        agree = "Rules agree when they name the same class."
        base = (
            "With no rules: every row gets the classes' shares in training, "
            "and the commonest class."
        )
        columns = [
            OneLineColumn("group", "Covered by", agree, titles, is_number=False),
            OneLineColumn("count", "Rows", "How many rows, and their share of all.", counts),
            OneLineColumn("base", "Base rates", base, bases),
            *(OneLineColumn(*texts, own, stretch=1) for texts, own in zip(_RESOLUTIONS, scores)),
        ]
        super().__init__(columns)
        if conflicts is not None:
            for name, title in LINES.items():
                self._add_line(conflicts, title, conflicts.groups.get(name))

    def set_rules(self, rules: Sequence[int]) -> None:
        for cells in self._cells:
            del cells[len(LINES) :]
        self.n_selectable = len(LINES) + bool(rules)
        if self._conflicts and rules:
            self._add_line(self._conflicts, rules_title(rules), self._conflicts.shared(rules))

    def _add_line(self, conflicts: RuleConflicts, title: str, rows: np.ndarray | None) -> None:
        count, total = conflicts.count(rows), conflicts.count()
        fraction = percent(count / total if total else np.nan)
        line = [Cell(title, tooltip=title), Cell(row_count(count), detail=fraction)]
        scores = [conflicts.base_score(rows), *(conflicts.score(r, rows) for r in RESOLUTIONS)]
        least = fixed(min(score.log_loss for score in scores))
        for accuracy, loss in scores:
            tooltip = f"Accuracy {fixed(accuracy, 3)}, log loss {fixed(loss, 3)}"
            is_best = fixed(loss) == least
            cell = Cell(percent(accuracy), detail=fixed(loss), tooltip=tooltip, is_best=is_best)
            line.append(Cell(detail="–") if np.isnan(accuracy) else cell)
        for cells, cell in zip(self._cells, line):
            cells.append(cell)


def rows_sheet(conflicts: RuleConflicts | None) -> Sheet:
    """A line for each row of the data."""
    number = RowsColumn(
        "row",
        "Row",
        "The row's number in the data.",
        cell_of=lambda _, row: Cell(str(row + 1)),
        keys_of=lambda conflicts: np.arange(len(conflicts.data)),
        highest_first=False,
        is_number=True,
    )
    truth = RowsColumn(
        "class",
        "Class",
        "The row's true class.",
        cell_of=_truth,
        keys_of=lambda conflicts: conflicts.classes,
        highest_first=False,
    )
    rules = RowsColumn(
        "rules",
        "Rules",
        "The rules that cover the row. Sorts by how many they are.",
        cell_of=_covering,
        keys_of=lambda conflicts: conflicts.covered.sum(axis=0),
    )
    verdicts = (
        RowsColumn(
            name,
            title,
            f"{explanation} Sorts by the row's log loss, worst first.",
            cell_of=partial(_verdict, name),
            keys_of=partial(lambda name, conflicts: conflicts.losses[name], name),
            stretch=1,
        )
        for name, title, explanation in _RESOLUTIONS
    )
    return Sheet([replace(c, conflicts=conflicts) for c in (number, truth, rules, *verdicts)])


def _truth(conflicts: RuleConflicts, row: int) -> Cell:
    if np.isnan(truth := conflicts.classes[row]):
        return Cell("?")
    name = conflicts.class_var.values[int(truth)]
    return Cell(name, tooltip=name, color=class_colors(conflicts.class_var)[int(truth)])


def _verdict(resolution: str, conflicts: RuleConflicts, row: int) -> Cell:
    truth, names = conflicts.classes[row], conflicts.class_var.values
    predicted = conflicts.predictions[resolution][row]
    probabilities = conflicts.probabilities[resolution][row]
    is_wrong = bool(not np.isnan(truth) and predicted != truth)
    listed = name_list([f"{name} {fixed(p, 3)}" for name, p in zip(names, probabilities)])
    return Cell(
        names[predicted],
        detail=percent(probabilities[predicted]),
        tooltip=f"Predicts {names[predicted]}{', wrongly' * is_wrong}.\n{listed}",
        color=class_colors(conflicts.class_var)[predicted],
        is_wrong=is_wrong,
    )


def _covering(conflicts: RuleConflicts, row: int) -> Cell:
    indices, colors = np.flatnonzero(conflicts.covered[:, row]), class_colors(conflicts.class_var)
    rules = {str(index + 1): conflicts.rules[index] for index in indices}
    texts = [f"{number}: {rules[number]}" for number in list(rules)[:_RULES_IN_TOOLTIP]]
    if len(rules) > len(texts):
        texts.append(f"and {len(rules) - len(texts)} more")
    chips = [(number, colors[rule.target]) for number, rule in rules.items()]
    return Cell(", ".join(rules) or "none", tooltip="\n".join(texts), parts=chips)

"""The four resolutions side by side: on each group of rows, and on each selected row."""

from collections.abc import Sequence

import numpy as np
from AnyQt.QtCore import QModelIndex, Qt

from ...analysis.conflicts import GROUPS, RuleConflicts
from ...learners.weighing import RESOLUTIONS
from ...model.contributions import in_words
from ...model.display import fixed, row_count
from ...model.matching.names import name_list
from ..common.resolution_box import RESOLUTION_TEXTS
from ..rule_table.delegate import class_color
from .grid import Entry, GridModel

#: The lines of the summary that can be selected by name. The rules' own line follows them.
LINES = {**GROUPS, "all": "All rows"}
#: The columns of the rows, by the names that workflows save.
ROW_COLUMNS = ("row", "class", "rules", *RESOLUTIONS)
_TITLES, _EXPLANATIONS = zip(*(RESOLUTION_TEXTS[name] for name in RESOLUTIONS))
_TITLES = tuple(title.removesuffix(" sum") for title in _TITLES)  # the columns are narrow
_RULES_IN_TOOLTIP = 12


def percent(share: float) -> str:
    """Only certainty reads as 0% or 100%."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return "<1%" if share < 0.5 else ">99%"
    return "–" if np.isnan(share) else f"{share:.0%}"


def rules_title(rules: Sequence[int]) -> str:
    return f"Rule{'s' * (len(rules) > 1)} {in_words([str(index + 1) for index in rules])}"


class SummaryModel(GridModel):
    """A line per group of rows, and a last one for the rows that the selected rules share."""

    titles = ("Covered by", "Rows", "Base rates", *_TITLES)
    tooltips = (
        "Rules agree when they name the same class.",
        "How many rows, and their share of all.",
        "With no rules: every row gets the classes' shares in training, and the commonest class.",
        *_EXPLANATIONS,
    )

    def __init__(self) -> None:
        super().__init__()
        self.conflicts: RuleConflicts | None = None
        self._lines: list[list[Entry]] = []
        self._has_rules = False

    def set_conflicts(self, conflicts: RuleConflicts | None) -> None:
        self.beginResetModel()
        self.conflicts, self._lines = conflicts, []
        if conflicts is not None:
            self._lines = [self._line(LINES[name], conflicts.groups.get(name)) for name in LINES]
            self._lines.append([Entry()] * len(self.titles))
        self.endResetModel()

    def set_rules(self, rules: Sequence[int]) -> None:
        assert self.conflicts is not None
        self._has_rules = bool(rules)
        self._lines[-1] = [Entry()] * len(self.titles)
        if rules:
            self._lines[-1] = self._line(rules_title(rules), self.conflicts.shared(rules))
        self.dataChanged.emit(
            self.index(len(LINES), 0), self.index(len(LINES), len(self.titles) - 1)
        )

    def flags(self, index: QModelIndex) -> Qt.ItemFlags:
        usable = index.row() < len(LINES) or self._has_rules
        return Qt.ItemIsEnabled | Qt.ItemIsSelectable if usable else Qt.NoItemFlags

    def n_lines(self) -> int:
        return len(self._lines)

    def entry(self, line: int, column: int) -> Entry:
        return self._lines[line][column]

    def _line(self, title: str, rows: np.ndarray | None) -> list[Entry]:
        assert self.conflicts is not None
        count, total = self.conflicts.count(rows), self.conflicts.count()
        share = percent(count / total if total else np.nan)
        entries = [Entry(title), Entry(row_count(count), share, is_number=True)]
        scores = [self.conflicts.base_score(rows)]
        scores += [self.conflicts.score(name, rows) for name in RESOLUTIONS]
        least = fixed(min(score.log_loss for score in scores))
        for accuracy, loss in scores:
            if np.isnan(accuracy):
                entries.append(Entry(detail="–", is_number=True))
                continue
            tooltip = f"Accuracy {fixed(accuracy, 3)}, log loss {fixed(loss, 3)}"
            best = fixed(loss) == least
            entries.append(
                Entry(percent(accuracy), fixed(loss), tooltip, is_number=True, best=best)
            )
        return entries


class RowsModel(GridModel):
    """Some rows of the data. A line is worked out only when it is on show."""

    titles = ("Row", "Class", "Rules", *_TITLES)
    tooltips = (
        "The row's number in the data.",
        "The row's true class.",
        "The rules that cover the row. Sorts by how many they are.",
        *(f"{text} Sorts by the row's log loss, worst first." for text in _EXPLANATIONS),
    )

    def __init__(self) -> None:
        super().__init__()
        self.conflicts: RuleConflicts | None = None
        self.rows = np.zeros(0, dtype=int)

    def set_rows(
        self, conflicts: RuleConflicts | None, rows: np.ndarray, column: str, reverse: bool
    ) -> None:
        """These row indices, sorted by one of `ROW_COLUMNS`. Ties keep the data's order."""
        self.beginResetModel()
        self.conflicts, self.rows = conflicts, rows
        if conflicts is not None:
            if column == "row":
                keys = rows
            elif column == "class":
                keys = conflicts.classes[rows]
            elif column == "rules":
                keys = conflicts.covered.sum(axis=0)[rows]
            else:
                keys = conflicts.losses[column][rows]
            self.rows = rows[np.argsort(-keys if reverse else keys, kind="stable")]
        self.endResetModel()

    def n_lines(self) -> int:
        return len(self.rows)

    def entry(self, line: int, column: int) -> Entry:
        conflicts, row, name = self.conflicts, self.rows[line], ROW_COLUMNS[column]
        assert conflicts is not None
        truth, names = conflicts.classes[row], conflicts.class_var.values
        if name == "row":
            return Entry(str(row + 1), is_number=True)
        if name == "rules":
            return _covering(conflicts, np.flatnonzero(conflicts.covered[:, row]))
        if name == "class":
            if np.isnan(truth):
                return Entry("?")
            return Entry(names[int(truth)], dot=class_color(conflicts.class_var, int(truth)))
        predicted, probabilities = conflicts.predictions[name][row], conflicts.probabilities[name]
        wrong = not np.isnan(truth) and predicted != truth
        shares = [f"{value} {fixed(p, 3)}" for value, p in zip(names, probabilities[row])]
        return Entry(
            names[predicted],
            percent(probabilities[row, predicted]),
            f"Predicts {names[predicted]}{', wrongly' * bool(wrong)}.\n{name_list(shares)}",
            dot=class_color(conflicts.class_var, predicted),
            wrong=bool(wrong),
        )


def _covering(conflicts: RuleConflicts, indices: np.ndarray) -> Entry:
    if not len(indices):
        return Entry("none")
    rules = {str(index + 1): conflicts.rules[index] for index in indices}
    texts = [f"{number}: {rules[number]}" for number in list(rules)[:_RULES_IN_TOOLTIP]]
    if len(rules) > len(texts):
        texts.append(f"and {len(rules) - len(texts)} more")
    chips = tuple(
        (number, class_color(conflicts.class_var, rule.target)) for number, rule in rules.items()
    )
    return Entry(", ".join(rules), tooltip="\n".join(texts), chips=chips)

"""What the Rule Table says about a model: its lines and columns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np
from Orange.data import Table

from ...model import FirstMatch, Rule, RuleModel, Vote
from ...model.display import fixed, row_count
from ...model.rule_model import row_weights
from ...model.text import spell_name


class Look(Enum):
    NUMBER = auto()
    CONDITIONS = auto()
    CLASS = auto()
    WEIGHT = auto()
    DISTRIBUTION = auto()


@dataclass(frozen=True)
class Cell:
    text: str = ""
    #: What the cell sorts by. NaN sorts last.
    key: float | str = float("nan")
    #: A second, fainter number.
    detail: str = ""
    #: The pieces of the text that are best kept on one line.
    parts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Column:
    #: Saved in workflows, as the column to sort by.
    name: str
    title: str
    tooltip: str
    #: A cell per line.
    cells: list[Cell]
    look: Look = Look.NUMBER
    detail_title: str = ""


class RuleSheet:
    """A line per rule, and a last line for the default rule or the intercepts.

    The intercepts are shown as a rule that covers every row and names no class.
    """

    def __init__(self, model: RuleModel, data: Table | None, count_on_data: bool) -> None:
        self.model = model
        self.classes: tuple[str, ...] = model.domain.class_var.values
        self.colors: np.ndarray = model.domain.class_var.colors
        self.last = len(model.rules)
        everything = Rule((), 0, model.domain, distribution=model.class_counts)
        self.lines = [*model.rules, model.default_rule or everything]
        #: The lines that are rules: all but the intercepts.
        self.rules = self.lines if model.default_rule else model.rules
        #: Lines × rows of the data.
        self.covered = np.zeros((len(self.lines), 0), dtype=bool)
        if data is not None:
            covered = model.coverage(data).T
            rest = ~covered.any(axis=0) if model.default_rule else np.ones(len(data), dtype=bool)
            self.covered = np.vstack([covered, rest])
        self.columns = self._model_columns()
        if data is not None and count_on_data:
            self.columns += self._data_columns(data)

    def rows(self, lines: Sequence[int], mode: str) -> np.ndarray:
        """The rows that "any", "all" or "none" of these lines cover, or that one covers "first"."""
        if mode == "first":
            return np.flatnonzero(np.isin(self.covered.argmax(axis=0), lines))
        covered = self.covered[list(lines)]
        if mode == "all":
            return np.flatnonzero(covered.all(axis=0))
        return np.flatnonzero(covered.any(axis=0) != (mode == "none"))

    @cached_property
    def names(self) -> list[str]:
        """A name for each rule that outlasts a new fit: its text, numbered if it is repeated."""
        names, copies = [], dict.fromkeys(map(str, self.rules), 0)
        for text in map(str, self.rules):
            copies[text] += 1
            names.append(text if copies[text] == 1 else f"{text} ({copies[text]})")
        return names

    def matching(self, text: str, class_name: str | None) -> list[int]:
        """The lines, the last apart, that are for this class and hold all the words of `text`.

        A comparison such as `sex = male` counts as one word, however it is spaced.
        """
        words = _plain(text).split()
        return [
            line
            for line, rule in enumerate(self.model.rules)
            if class_name in (None, rule.class_name)
            and all(word in _plain(str(rule)) for word in words)
        ]

    def ordered(self, lines: list[int], column: int, descending: bool) -> list[int]:
        """Lines without a value come last either way, and ties keep the model's order."""
        keys = [cell.key for cell in self.columns[column].cells]
        blank = {line for line in lines if isinstance(key := keys[line], float) and np.isnan(key)}
        known = [line for line in lines if line not in blank]
        return sorted(known, key=keys.__getitem__, reverse=descending) + sorted(blank)

    def _per_rule(self, cell: Callable[[int, Rule], Cell]) -> list[Cell]:
        """Cells that the intercepts leave empty."""
        cells = [cell(line, rule) for line, rule in enumerate(self.rules)]
        return cells + [Cell()] * (len(self.lines) - len(cells))

    def _model_columns(self) -> list[Column]:
        model = self.model
        if model.default_rule:
            otherwise = Cell("Otherwise (no other rule covers the row)")
        else:
            pairs = [
                f"{fixed(b)} for {spell_name(c)}" for c, b in zip(self.classes, model.intercepts)
            ]
            parts = "Intercepts:", *(f"{pair}," for pair in pairs[:-1]), pairs[-1]
            otherwise = Cell(" ".join(parts), parts=parts)
        order = "The rule's place in the model."
        if isinstance(model.resolution, FirstMatch):
            order += " The first rule that covers a row decides it."
        return [
            Column(
                "order", "#", order, [Cell(str(n), n) for n in range(1, self.last + 1)] + [Cell()]
            ),
            Column(
                "conditions",
                "IF conditions",
                "A rule covers the rows that meet all its conditions.",
                [*map(_conditions, model.rules), otherwise],
                Look.CONDITIONS,
            ),
            Column(
                "class",
                "THEN class",
                "The class that the rule speaks for.",
                self._per_rule(lambda _, rule: Cell(rule.class_name, rule.target)),
                Look.CLASS,
            ),
            self._weight_column(),
            Column(
                "coverage",
                "Coverage",
                "How many of the training rows the rule covers, and their share of all.",
                [_coverage(rule.coverage, model.class_counts.sum()) for rule in self.lines],
                detail_title="Coverage %",
            ),
            Column(
                "distribution",
                "Distribution",
                "The classes of the training rows that the rule covers. "
                "Sorts by the share of the first class.",
                [_distribution(rule) for rule in self.lines],
                Look.DISTRIBUTION,
            ),
            Column(
                "accuracy",
                "Raw\naccuracy",
                "The share of the covered training rows that are in the rule's class.",
                self._per_rule(lambda _, rule: _share(rule.accuracy)),
            ),
            Column(
                "corrected accuracy",
                "Corrected\naccuracy",
                "The accuracy to expect on new rows: raw accuracy less the part that is luck.",
                self._per_rule(lambda _, rule: _share(rule.quality)),
            ),
        ]

    def _weight_column(self) -> Column:
        resolution = self.model.resolution
        if isinstance(resolution, FirstMatch):
            return Column(
                "weight",
                "Decides",
                "How many training rows the rule is the first to cover.",
                [Cell(row_count(count), count) for count in resolution.decided.sum(axis=1)],
                Look.WEIGHT,
            )
        cells = [Cell(fixed(rule.weight), rule.weight) for rule in self.model.rules] + [Cell()]
        if isinstance(resolution, Vote):
            return Column(
                "weight",
                "Votes",
                "The votes that the rule casts for its class.",
                cells,
                Look.WEIGHT,
            )
        tooltip = "What the rule adds to its class's score, in log odds, when it covers a row."
        return Column("weight", "Weight", tooltip, cells, Look.WEIGHT)

    def _data_columns(self, data: Table) -> list[Column]:
        weights, y = row_weights(data), self.model.classes_of(data)
        total, known = weights.sum(), weights * ~np.isnan(y)

        def accuracy(line: int, rule: Rule) -> Cell:
            judged = np.sum(known * self.covered[line])
            right = np.sum(known * (self.covered[line] & (y == rule.target)))
            share = right / judged if judged else np.nan
            gap = share - rule.quality
            return Cell(fixed(share, 3), share, "" if np.isnan(gap) else f"{gap:+z.2f}")

        return [
            Column(
                "coverage on data",
                "Coverage\non data",
                "How many rows of the Data input the rule covers, and their share of all.",
                [_coverage(np.sum(weights * rows), total) for rows in self.covered],
                detail_title="Coverage on data %",
            ),
            Column(
                "accuracy on data",
                "Accuracy\non data",
                "The rule's accuracy on the Data input, and how far that is from its corrected "
                "accuracy. On test data, a rule that holds up is near or above 0.",
                self._per_rule(accuracy),
                detail_title="Difference from corrected",
            ),
        ]


def _conditions(rule: Rule) -> Cell:
    parts = tuple(f"AND {c}" if index else str(c) for index, c in enumerate(rule.conditions))
    return Cell(rule.premise, rule.premise.casefold(), parts=parts)


def _coverage(count: float, total: float) -> Cell:
    return Cell(row_count(count), count, f"{fixed(100 * count / total, 1)}%" if total else "")


def _share(value: float) -> Cell:
    return Cell(fixed(value, 3), value)


def _distribution(rule: Rule) -> Cell:
    first = rule.distribution[0] / rule.coverage if rule.coverage else np.nan
    return Cell(" : ".join(map(row_count, rule.distribution)), first)


def _plain(text: str) -> str:
    """One spelling for what a rule prints and what a keyboard can type, spaced or not."""
    for typed, printed in ("<=", "≤"), (">=", "≥"), ("!=", "≠"):
        text = text.replace(typed, printed)
    return re.sub(r"\s*([=<>≤≥≠])\s*", r"\1", text).casefold()

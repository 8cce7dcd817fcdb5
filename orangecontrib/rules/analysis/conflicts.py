"""Where a model's rules overlap, leave gaps and disagree, and what each resolution does there."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable, Table
from Orange.data.util import get_unique_names

from ..learners.base import with_message
from ..learners.weighing import RESOLUTIONS, ClassWeights, check_class_weights, reweigh
from ..model import FirstMatch, Rule, RuleModel, Vote
from ..model.display import fixed, row_count
from ..model.matching import Data
from ..model.matching.columns import Columns
from ..model.outcomes import Classes
from ..model.rule_model import row_weights
from .inputs import check_model, seen_rows, training_rows

#: What can cover a row. Each row is in one of these groups.
GROUPS = {
    "none": "No rule",
    "one": "One rule",
    "agree": "Several that agree",
    "conflict": "Several that conflict",
}
MAX_RULES = 2000
MAX_CELLS = 1_000_000_000
_CELLS_AT_ONCE = 2**22


class Score(NamedTuple):
    """Over the rows with a known class; NaN if there are none."""

    accuracy: float
    log_loss: float


@dataclass(frozen=True, eq=False, repr=False)
class RuleConflicts:
    """One list of rules under the four resolutions, on the rows of `data`.

    Rules are named by their index in `rules`, and resolutions by their names. Counts are sums of
    row weights.
    """

    data: Table
    #: Each row's class as the models code it; NaN where it is unknown.
    classes: np.ndarray
    models: dict[str, RuleModel]
    #: Rules × rows: whether the row meets all the rule's conditions.
    covered: np.ndarray
    #: Rules × rules: how many rows both cover.
    overlap: np.ndarray
    #: For each key of `GROUPS`, a boolean per row.
    groups: dict[str, np.ndarray]
    #: For each resolution, a class index per row, and rows × class values.
    predictions: dict[str, np.ndarray]
    probabilities: dict[str, np.ndarray]
    #: How many of the rows the rules were learned from or weighed on.
    n_seen: int

    @property
    def rules(self) -> list[Rule]:
        """In the order of the given model, which is their priority under first match."""
        return self.models[FirstMatch.name].rules

    @property
    def class_var(self) -> DiscreteVariable:
        return self.models[FirstMatch.name].domain.class_var

    def weights(self, resolution: str) -> list[float]:
        """The weight of each of `rules`, whatever their order in that resolution's model."""
        copies: dict[Rule, list[float]] = {}
        for rule in self.models[resolution].rules:
            copies.setdefault(rule, []).append(rule.weight)
        return [copies[rule].pop(0) for rule in self.rules]

    def shared(self, rules: Sequence[int]) -> np.ndarray:
        """A boolean per row: whether all these rules cover it."""
        return np.logical_and.reduce(self.covered[list(rules)])

    def count(self, rows: np.ndarray | None = None) -> float:
        """`rows` is a boolean per row, here and in `score`. None is all rows."""
        return float(self._weights_of(rows).sum())

    def score(self, resolution: str, rows: np.ndarray | None = None) -> Score:
        return self._score(self.predictions[resolution], self.losses[resolution], rows)

    def base_score(self, rows: np.ndarray | None = None) -> Score:
        """The score with no rules, which gives every row the classes' base rates."""
        counts = self.models[FirstMatch.name].class_counts
        rates = np.broadcast_to(counts / counts.sum(), (len(self.classes), len(counts)))
        return self._score(rates.argmax(axis=1), self._losses(rates), rows)

    @cached_property
    def losses(self) -> dict[str, np.ndarray]:
        """For each resolution, each row's log loss; 0 where its class is unknown."""
        return {name: self._losses(p) for name, p in self.probabilities.items()}

    @property
    def scored_on(self) -> str:
        """What kind of rows these are, in words."""
        if not self.n_seen:
            return "held-out rows"
        return "the training rows" if self.n_seen == len(self.data) else "partly training rows"

    def to_table(self) -> Table:
        """The data, with metas for what covers each row and what each resolution makes of it."""
        texts = [f"{n}: {rule.premise} → {rule.class_name}" for n, rule in enumerate(self.rules, 1)]
        first = np.full(len(self.data), len(texts))
        for index in reversed(range(len(texts))):
            first[self.covered[index]] = index
        group = np.argmax(list(self.groups.values()), axis=0)
        columns: list[tuple[str, Sequence[str] | None, np.ndarray]] = [
            ("Covered by", list(GROUPS.values()), group),
            ("First rule", [*texts, GROUPS["none"]], first),
        ]
        for name, classes in self.predictions.items():
            columns.append((name, self.class_var.values, classes))
            sureness = self.probabilities[name][np.arange(len(classes)), classes]
            columns.append((f"{name} probability", None, sureness))

        table = self.data
        names = get_unique_names(table.domain, [name for name, _, _ in columns])
        for name, (_, values, column) in zip(names, columns):
            meta = ContinuousVariable(name) if values is None else DiscreteVariable(name, values)
            table = table.add_column(meta, column, to_metas=True)
        table.domain[names[1]].attributes["colors"] = {GROUPS["none"]: "#c0c0c0"}  # gaps in grey
        return table

    def _losses(self, probabilities: np.ndarray) -> np.ndarray:
        y = np.nan_to_num(self.classes).astype(np.intp)
        return Classes.losses(y, probabilities) * ~np.isnan(self.classes)

    def _score(self, predicted: np.ndarray, losses: np.ndarray, rows: np.ndarray | None) -> Score:
        weights = self._weights_of(rows) * ~np.isnan(self.classes)
        if not (total := weights.sum()):
            return Score(np.nan, np.nan)
        right = weights[predicted == self.classes].sum()
        return Score(float(right / total), float(weights @ losses / total))

    def _weights_of(self, rows: np.ndarray | None) -> np.ndarray:
        return row_weights(self.data) if rows is None else row_weights(self.data) * rows

    def __str__(self) -> str:
        lines = [["covered by", "rows", "base rates", *RESOLUTIONS]]
        named = [(GROUPS[group].lower(), rows) for group, rows in self.groups.items()]
        for name, rows in (*named, ("all rows", None)):
            scores = self.base_score(rows), *(self.score(name, rows) for name in RESOLUTIONS)
            cells = ["–" if np.isnan(a) else f"{a:.0%} ({fixed(loss)})" for a, loss in scores]
            lines.append([name, row_count(self.count(rows)), *cells])
        widths = [max(map(len, column)) for column in zip(*lines)]
        table = [
            "  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])
            for line in lines
        ]
        return "\n".join([*table, f"Accuracy, with the log loss in brackets, on {self.scored_on}."])

    def __repr__(self) -> str:
        return f"<RuleConflicts: {len(self.rules)} rules on {len(self.data)} rows>"


def rule_conflicts(
    model: RuleModel,
    data: Data,
    test_data: Data | None = None,
    *,
    class_weights: ClassWeights = None,
    progress_callback: Callable | None = None,
) -> RuleConflicts:
    """Weigh the model's rules four ways on `data`, and apply them to `test_data` or else `data`.

    `class_weights` are for the vote. None keeps those of a voting model, and is otherwise 1 each.
    The callback is a learner's: it takes a fraction and maybe a message, and cancels by raising.
    """
    check_model(model)
    if problem := conflicts_problem(model):
        raise ValueError(problem)
    data = model.as_table(data)
    shown = data if test_data is None else model.as_table(test_data)
    _check_size(len(model.rules), max(len(data), len(shown)))
    n_seen = seen_rows(shown, data, training_rows(model))
    check_class_weights(class_weights)
    if class_weights is None and isinstance(model.resolution, Vote):
        class_weights = {rule.class_name: rule.weight for rule in model.rules}
    report = with_message(progress_callback)
    model = _with_default_apart(model)
    X, n_rows = model.data_to_model_domain(shown).X, len(shown)
    X = sp.csr_matrix(X) if sp.issparse(X) else X

    models, predictions, probabilities = {}, {}, {}
    for index, name in enumerate(RESOLUTIONS):

        def weighing(*_: object, done: int = index) -> None:
            report(0.15 * done, "Weighing the rules…")

        models[name] = reweigh(model, data, name, class_weights, weighing)
        predictions[name] = np.empty(n_rows, dtype=np.intp)
        probabilities[name] = np.empty((n_rows, len(model.class_counts)))

    rules, weights = models[FirstMatch.name].rules, row_weights(shown)
    covered, overlap = np.empty((len(rules), n_rows), dtype=bool), np.zeros((len(rules),) * 2)
    groups = np.empty((len(GROUPS), n_rows), dtype=bool)
    step = max(_CELLS_AT_ONCE // (len(rules) + len(model.class_counts) + 10), 1)
    for start in range(0, n_rows, step):
        rows = slice(start, start + step)
        for name in RESOLUTIONS:
            report(0.6 + 0.4 * start / n_rows, "Applying the rules…")
            predictions[name][rows], probabilities[name][rows] = models[name].predict(X[rows])
        columns = Columns(model.domain, X[rows])
        for index, rule in enumerate(rules):
            covered[index, rows] = rule.meets(columns)
        part = covered[:, rows].astype(float)
        overlap += (part * weights[rows]) @ part.T
        groups[:, rows] = _groups(rules, covered[:, rows])
    report(1.0, "")
    classes, by_name = model.classes_of(shown), dict(zip(GROUPS, groups))
    return RuleConflicts(
        shown, classes, models, covered, overlap, by_name, predictions, probabilities, n_seen
    )


def conflicts_problem(model: RuleModel) -> str | None:
    """Why the four resolutions cannot be compared on this model's rules, if so."""
    if model.ends:
        return (
            "Only rules for classes conflict, and these are for the time to an event. "
            "Their hazard ratios simply multiply; see them in Rule Nomogram."
        )
    if not isinstance(model.outcome, Classes):
        return (
            "Only rules for classes conflict, and this model's target is not categorical. "
            "Its rules simply add up; see them in Rule Nomogram."
        )
    if any(rule.is_graded for rule in model.rules):
        return (
            "First match and vote need yes-or-no rules, and this model has graded conditions. "
            "Learn it without them (graded=False)."
        )
    return None


def _check_size(n_rules: int, n_rows: int) -> None:
    if n_rules > MAX_RULES:
        raise ValueError(
            f"The model has {n_rules:,} rules; the limit is {MAX_RULES:,}. Learn a smaller one."
        )
    if n_rules * n_rows > MAX_CELLS:
        raise ValueError(
            f"{n_rules:,} rules × {n_rows:,} rows is past the limit of {MAX_CELLS:,}. "
            "Use Data Sampler."
        )


def _with_default_apart(model: RuleModel) -> RuleModel:
    """A sum lists a typed default rule among the others, where it would clash with them all."""
    apart = copy(model)
    apart.rules = [rule for rule in model.rules if rule.conditions]
    typed = next((rule for rule in model.rules if not rule.conditions), None)
    apart.default_rule = model.default_rule or typed
    return apart


def _groups(rules: Sequence[Rule], covered: np.ndarray) -> list[np.ndarray]:
    """A boolean per row for each of `GROUPS`."""
    targets = np.array([rule.target for rule in rules])
    n_rules, n_classes = covered.sum(axis=0), np.zeros(covered.shape[1], dtype=int)
    for target in np.unique(targets):
        n_classes += covered[targets == target].any(axis=0)
    agree = (n_rules > 1) & (n_classes == 1)
    return [n_rules == 0, n_rules == 1, agree, n_classes > 1]

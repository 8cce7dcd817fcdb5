"""`compare`, and its result."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Table
from Orange.data.util import get_unique_names

from ...model import Rule, RuleModel, markup
from ...model.contributions import in_words
from ...model.lineage import change_of_meaning
from ...model.matching import Data
from ...model.matching.given import GivenData
from ...model.matching.names import quoted
from ...model.outcomes import Survival
from ...model.print_names import labelled, premise_text
from ...model.restating.readable import in_raw_units
from ...model.rule_model import row_weights
from ..answers import Target, with_all_columns
from ..grids import Grid, as_table, counted, wrapped
from ..inputs import check_model
from .decisions import Decisions, decisions_of
from .pairing import KINDS, Change, changes_of

_MOST_FLOWS = 4


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    old: RuleModel
    new: RuleModel
    #: An entry for each rule, or for each pair of an old and a new one.
    changes: list[Change]
    data: Data
    decisions: Decisions

    @property
    def stayed(self) -> list[Change]:
        return self._of_kind("stayed")

    @property
    def moved(self) -> list[Change]:
        return self._of_kind("moved")

    @property
    def came(self) -> list[Change]:
        return self._of_kind("came")

    @property
    def went(self) -> list[Change]:
        return self._of_kind("went")

    def _of_kind(self, kind: str) -> list[Change]:
        return [change for change in self.changes if change.kind == kind]

    @property
    def changed(self) -> np.ndarray:
        """For each row of the data, whether its decision changed."""
        return np.not_equal(*self.decisions.decided)

    @property
    def changed_rows(self) -> Table:
        """Those rows, with both decisions and both predictions as metas."""
        rows, found = self.changed, self.decisions
        table = with_all_columns(self.data, self.new.original_domain)[rows]
        titles = [f"{age} {title}" for title in ("decision", found.title) for age in ("old", "new")]
        names = get_unique_names(table.domain, titles)
        variables = [DiscreteVariable(name, found.names) for name in names[:2]]
        variables += [ContinuousVariable(name, 3) for name in names[2:]]
        for variable, values in zip(variables, [*found.decided, *found.predicted]):
            table = table.add_column(variable, values[rows].astype(float), to_metas=True)
        table.name = "changed rows"
        return table

    def to_table(self) -> Table:
        """A row for each of `changes`."""
        title = self.new.outcome.weight_title

        def weight(rule: Rule | None, model: RuleModel) -> float:
            value = np.nan if rule is None else rule.weight
            return float(np.exp(value)) if isinstance(model.outcome, Survival) else value

        lines = [
            (kind, weight(old, self.old), weight(new, self.new), *rows, str(old or ""))
            + (str(new or ""), ", ".join(how))
            for kind, old, new, *rows, how in self.changes
        ]
        numbers = f"old {self.old.outcome.weight_title}", f"new {title}", "old rows", "new rows"
        return as_table("rule changes", lines, ["change"], numbers, ["old rule", "new rule", "how"])

    def sentences(self) -> list[str]:
        counts = [f"{len(self._of_kind(kind))} {kind}" for kind in KINDS]
        weights, (old, new), names = (
            row_weights(self.data),
            self.decisions.decided,
            self.decisions.names,
        )
        flows = np.bincount(old * len(names) + new, weights * self.changed)
        largest = [flow for flow in np.argsort(-flows, kind="stable")[:_MOST_FLOWS] if flows[flow]]
        listed = [
            f"{flows[flow]:,.0f} from {names[flow // len(names)]} to {names[flow % len(names)]}"
            for flow in largest
        ]
        models = [quoted(model.name) for model in (self.old, self.new)]
        lead_in = (
            "From {} to {}, of the rules".format(*models)
            if len(set(models)) > 1
            else "Of the rules,"
        )
        lead = ", among them " if np.count_nonzero(flows) > len(listed) else ": "
        changed = (
            f"The decision changed for {flows.sum():,.0f} of {counted(weights.sum(), 'row')} "
            f"({flows.sum() / weights.sum():.1%}){lead}{in_words(listed)}."
        )
        return [
            f"{lead_in} {in_words(counts)}.",
            f"{changed if listed else 'No decision changed.'} {self.decisions.rule}",
        ]

    def grid(self) -> Grid:
        def cells(change: Change) -> list[str]:
            pairs = [(r, m) for r, m in ((change.old, self.old), (change.new, self.new)) if r]
            texts = dict.fromkeys(f"{premise_text(r)} ⇒ {r.class_name}" for r, _ in pairs)
            weights = [model.outcome.spell_weight(rule.weight) for rule, model in pairs]
            rows = [f"{n:,.0f}" for n in (change.old_rows, change.new_rows) if not np.isnan(n)]
            figures = (" → ".join(dict.fromkeys(pair)) for pair in (weights, rows))
            *before, after = texts
            return [change.kind, after, *(before or [""]), ", ".join(change.how), *figures]

        weight = self.new.outcome.weight_title.capitalize()
        headings = ["Change", "Rule", "Was", "How", weight, "Rows"]
        return Grid(headings, [*map(cells, self.changes)], n_names=4)

    def __str__(self) -> str:
        texts = map(wrapped, self.sentences())
        return "\n".join([*texts, *[self.grid().as_text()] * bool(self.changes)])

    def as_html(self) -> str:
        table = self.grid().as_html() if self.changes else ""
        return markup.joined(markup.paragraphs(*self.sentences()), table)

    _repr_html_ = as_html

    def __repr__(self) -> str:
        counts = ", ".join(f"{len(self._of_kind(kind))} {kind}" for kind in KINDS)
        return f"<Comparison: {counts}; {counted(self.changed.sum(), 'decision')} changed>"


def compare(
    old: RuleModel,
    new: RuleModel,
    data: Data,
    target: str | int | None = None,
    cut_off: float | None = None,
    time: float | None = None,
) -> Comparison:
    """The rules that came, went, moved and stayed, and the rows whose decision changed.

    Rules are paired by the rows of `data` that they cover. Its outcomes may be unknown.

    With a `cut_off`, both models decide for the class `target` from that probability up. A number,
    or the risk by `time`, is high from the cut-off up; by default, from the old training mean.
    """
    check_model(old)
    check_model(new)
    Target.of(old).check_same(Target.of(new), ("the old model", "the new one"))
    data = GivenData(data, []).data
    if not row_weights(data).any():
        raise ValueError("The data has no rows, and rules are compared by the rows they cover.")
    decisions = decisions_of(old, new, data, target, cut_off, time)
    old, new = (labelled(_readable(model), data) for model in (old, new))
    return Comparison(old, new, changes_of(old, new, data), data, decisions)


def _readable(model: RuleModel) -> RuleModel:
    """In the data's own units if it can be, since each model rescales in its own way."""
    if any(map(change_of_meaning, model.used_variables)):
        with suppress(ValueError):
            return in_raw_units(model)
    return model

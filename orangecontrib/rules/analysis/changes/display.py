"""A comparison as text, as HTML and as an Orange table."""

from typing import TYPE_CHECKING

import numpy as np
from Orange.data import Table

from ...model import Rule, RuleModel, markup
from ...model.contributions import in_words
from ...model.matching.names import quoted
from ...model.outcomes import Survival
from ...model.print_names import premise_text
from ...model.rule_model import row_weights
from .. import grids
from ..words import counted, percent, wrapped
from .pairing import KINDS, OF_WEIGHT, Change

if TYPE_CHECKING:
    from .comparison import Comparison

_MOST_FLOWS = 4


def tally(found: "Comparison") -> str:
    return in_words([f"{len(found.of_kind(kind))} {kind}" for kind in KINDS])


def as_text(found: "Comparison") -> str:
    texts = map(wrapped, _sentences(found))
    return "\n".join([*texts, *[_grid(found).as_text()] * bool(found.changes)])


def as_html(found: "Comparison") -> str:
    table = _grid(found).as_html() if found.changes else ""
    return markup.joined(markup.paragraphs(*_sentences(found)), table)


def as_table(found: "Comparison") -> Table:
    def weight(rule: Rule | None, model: RuleModel) -> float:
        value = np.nan if rule is None else rule.weight
        return float(np.exp(value)) if isinstance(model.outcome, Survival) else value

    lines = [
        (
            *(kind, weight(old, found.old), weight(new, found.new), *rows, *predicted),
            *(str(old or ""), str(new or ""), ", ".join(how)),
        )
        for kind, old, new, how, rows, predicted in found.changes
    ]
    weights = f"old {found.old.outcome.weight_title}", f"new {found.new.outcome.weight_title}"
    others = [
        f"{age} {title}" for title in ("rows", found.decisions.title) for age in ("old", "new")
    ]
    texts = "old rule", "new rule", "how"
    return grids.as_table("rule changes", lines, ["change"], [*weights, *others], texts)


def _sentences(found: "Comparison") -> list[str]:
    names = quoted(found.old.name), quoted(found.new.name)
    lead = "Of the rules," if names[0] == names[1] else "From {} to {}, of the rules".format(*names)
    return [f"{lead} {tally(found)}.", f"{_flows(found)} {found.decisions.how}"]


def _flows(found: "Comparison") -> str:
    weights, (old, new) = row_weights(found.data), found.decisions.decided
    names = found.decisions.names
    flows = np.bincount(old * len(names) + new, weights * found.changed)
    listed = [
        f"{flows[flow]:,.0f} from {names[flow // len(names)]} to {names[flow % len(names)]}"
        for flow in np.argsort(-flows, kind="stable")[:_MOST_FLOWS]
        if flows[flow]
    ]
    if not listed:
        return "No decision changed."
    lead = ", among them " if np.count_nonzero(flows) > len(listed) else ": "
    return (
        f"The decision changed for {flows.sum():,.0f} of {counted(weights.sum(), 'row')} "
        f"({percent(flows.sum() / weights.sum())}){lead}{in_words(listed)}."
    )


def _grid(found: "Comparison") -> grids.Grid:
    def cells(change: Change) -> list[str]:
        pairs = [(r, m) for r, m in ((change.old, found.old), (change.new, found.new)) if r]
        *before, rule = dict.fromkeys(f"{premise_text(r)} ⇒ {r.class_name}" for r, _ in pairs)
        weights = [model.outcome.spell_weight(rule.weight) for rule, model in pairs]
        rows = [f"{count:,.0f}" for count in change.rows if not np.isnan(count)]
        means = [found.decisions.spell(mean) for mean in change.predicted if not np.isnan(mean)]
        # The old rule's text says more than the names of the cuts that moved.
        former = [f"was {text.removesuffix(rule[rule.rindex(' ⇒') :])}" for text in before]
        how = ", ".join([*(word for word in change.how if word in OF_WEIGHT), *former])
        return [
            change.kind,
            rule,
            how,
            *(" → ".join(dict.fromkeys(f)) for f in (weights, rows, means)),
        ]

    weight, title = found.new.outcome.weight_title.capitalize(), found.decisions.title
    of_class = " of the rule's class" * (found.decisions.predicted.shape[2] > 1)
    footnote = (
        f"Predicted is each model's mean {title}{of_class} for the rule's rows. Where it hardly "
        "changes, other rules make up for the change."
    )
    headings = ["Change", "Rule", "How", weight, "Rows", "Predicted"]
    return grids.Grid(headings, [*map(cells, found.changes)], 3, footnote)

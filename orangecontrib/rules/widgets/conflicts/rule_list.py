"""The list of rules beside the matrix: the Rule Table's first columns, and two weights."""

from ...analysis.conflicts import RuleConflicts
from ...model import FirstMatch, LogLinear, NaiveBayes
from ...model.display import fixed
from ..common.resolution_box import RESOLUTION_TEXTS
from ..rule_table.cells import Cell, Column
from ..rule_table.columns import rule_columns
from ..rule_table.sheet import RuleSheet

_WEIGHTS = {NaiveBayes.name: "Naive Bayes\nweight", LogLinear.name: "Log-linear\nweight"}


def rule_list(conflicts: RuleConflicts) -> RuleSheet:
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

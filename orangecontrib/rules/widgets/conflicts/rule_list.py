"""The list of rules beside the matrix: the Rule Table's first columns, and two weights."""

from ...analysis.conflicts import RuleConflicts
from ...model import FirstMatch, LogLinear, NaiveBayes
from ...model.display import fixed
from ..common.resolution_box import RESOLUTION_TEXTS
from ..rule_table.sheet import Cell, Column, RuleSheet

_WEIGHTS = {NaiveBayes.name: "Naive Bayes\nweight", LogLinear.name: "Log-linear\nweight"}


def rule_list(conflicts: RuleConflicts) -> RuleSheet:
    sheet = RuleSheet(conflicts.models[FirstMatch.name], None, count_on_data=False)
    sheet.columns = sheet.columns[:3] + [
        Column(
            name,
            title,
            f"What the rule adds to its class's log odds. {RESOLUTION_TEXTS[name][1]}",
            [Cell(fixed(weight), weight) for weight in conflicts.weights(name)] + [Cell()],
        )
        for name, title in _WEIGHTS.items()
    ]
    return sheet

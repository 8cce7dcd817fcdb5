"""Short, readable if-then rules with probabilities that can be trusted."""

from importlib import import_module
from typing import Any

from . import datasets
from .model import Rule, RuleModel

# Imported on first use: many bring in numba or Qt, which a saved model does not need.
_LAZY = {
    "CN2EVCUnorderedLearner": ".learners.evc",
    "ExtractedRulesLearner": ".learners.extract.learner",
    "GivenRulesLearner": ".learners.given",
    "RuleClassifier": ".learners.estimator",
    "ScoreCardLearner": ".learners.score_card.learner",
    "SequentialCoveringLearner": ".learners.sequential.learner",
    "risk_table": ".learners.score_card.risks",
    "starting_rules": ".learners.starting_rules",
    "rule_conflicts": ".analysis.conflicts",
    "rule_drift": ".analysis.drift",
    "rule_stability": ".analysis.stability",
    "size_curve": ".analysis.size_curve",
    "Case": ".model.what_if",
    "CutOffCounter": ".model.what_if.cut_off",
    "cut_off_from_costs": ".model.what_if.cut_off",
    "MatchError": ".model.matching",
    "MatchWarning": ".model.matching",
    "LineCounter": ".model.line_counts",
    "RuleTextError": ".model.reading",
    "contributions_table": ".model.contributions",
    "load_text": ".model.reading",
    "read_rules": ".model.reading",
    "reasons": ".model.reasons",
    "restated": ".model.restating",
    "rule_features": ".model.features",
    "from_json": ".model.export.json_text",
    "to_json": ".model.export.json_text",
    "to_python": ".model.export.python",
    "to_sql": ".model.export.sql",
    "to_workbook": ".model.export.workbook",
    "save_nomogram": ".widgets.nomogram",
    "save_score_card": ".widgets.score_card.page",
    "score_card": ".widgets.nomogram",
}

__all__ = ["Rule", "RuleModel", "datasets", *_LAZY]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)


def __dir__() -> list[str]:
    return __all__

"""Short, readable if-then rules with probabilities that can be trusted."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NoReturn

from . import datasets
from .model import Rule, RuleModel

# Imported on first use: many bring in numba or Qt, which a saved model does not need.
_LAZY = {
    "CN2EVCUnorderedLearner": ".learners.evc",
    "ExtractedRulesLearner": ".learners.extract.learner",
    "GivenRulesLearner": ".learners.given",
    "RuleClassifier": ".learners.estimator",
    "RuleRegressor": ".learners.estimator",
    "RuleSurvival": ".learners.estimator",
    "ScoreCardLearner": ".learners.score_card.learner",
    "SequentialCoveringLearner": ".learners.sequential.learner",
    "risk_table": ".learners.score_card.risks",
    "starting_rules": ".learners.starting_rules",
    "rule_conflicts": ".analysis.conflicts",
    "rule_drift": ".analysis.drift",
    "rule_stability": ".analysis.stability",
    "size_curve": ".analysis.size_curve",
    "summary": ".analysis.summary",
    "validate": ".analysis.validation",
    "compare": ".analysis.changes",
    "as_survival": ".model.endpoints",
    "Case": ".model.what_if",
    "CutOffCounter": ".model.what_if.cut_off",
    "cut_off_from_costs": ".model.what_if.cut_off",
    "MatchError": ".model.matching",
    "MatchWarning": ".model.matching",
    "LineCounter": ".model.line_counts",
    "RuleTextError": ".model.reading",
    "contributions_table": ".model.contributions",
    "load_text": ".model.reading",
    "labelled": ".model.print_names",
    "odds_ratios": ".model.odds_ratios",
    "read_rules": ".model.reading",
    "reasons": ".model.reasons",
    "restated": ".model.restating",
    "rule_features": ".model.features",
    "from_json": ".model.export.json_text",
    "to_json": ".model.export.json_text",
    "to_python": ".model.export.python",
    "to_sql": ".model.export.sql",
    "to_workbook": ".model.export.workbook",
    "save_calibration_plot": ".widgets.validation.saving",
    "save_decision_curve": ".widgets.validation.saving",
    "save_nomogram": ".widgets.nomogram",
    "save_score_card": ".widgets.nomogram.card.saving",
    "save_summary": ".widgets.summary",
    "score_card": ".widgets.nomogram",
}

__all__ = ["Rule", "RuleModel", "datasets", *_LAZY]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(_LAZY[name], __name__), name)
    except ImportError as error:
        if not _LAZY[name].startswith(".widgets"):
            raise
        return _without_qt(name, error)


def _without_qt(name: str, cause: ImportError) -> Callable[..., NoReturn]:
    """Only a call fails, since help() and `import *` fetch every name."""

    def refuse(*_: object, **__: object) -> NoReturn:
        raise ImportError(refuse.__doc__) from cause

    refuse.__name__ = refuse.__qualname__ = name
    refuse.__doc__ = (
        f"{name} needs Qt, which did not load: {cause}\n"
        "To install it, run: pip install PyQt6 PyQt6-WebEngine"
    )
    return refuse


def __dir__() -> list[str]:
    return __all__

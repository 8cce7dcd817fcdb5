"""Short, readable if-then rules with probabilities that can be trusted."""

from importlib import import_module
from typing import Any

from . import datasets
from .model import Rule, RuleModel

# Imported on first use: most bring in numba, which a saved model does not need.
_LAZY = {
    "CN2EVCUnorderedLearner": ".learners.evc",
    "ExtractedRulesLearner": ".learners.extract.learner",
    "GivenRulesLearner": ".learners.given",
    "SequentialCoveringLearner": ".learners.sequential.learner",
    "rule_conflicts": ".analysis.conflicts",
    "rule_features": ".model.features",
    "size_curve": ".analysis.size_curve",
}

__all__ = ["Rule", "RuleModel", "datasets", *_LAZY]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)


def __dir__() -> list[str]:
    return __all__

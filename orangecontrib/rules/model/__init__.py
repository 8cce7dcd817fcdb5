"""What a rule set is. Imports neither numba nor Qt, so a saved model compiles nothing.

Pickles name the classes by their module paths: moving or renaming one needs a migration.
"""

from .conditions import Condition, Interval, Missing, Ramp, ValueSet
from .resolutions import (
    FirstMatch,
    Hazards,
    Linear,
    LogLinear,
    NaiveBayes,
    Resolution,
    RiskByTime,
    RiskByTotal,
    Vote,
)
from .rule import Rule
from .rule_model import RuleModel, Threshold
from .scoring import Concordance

__all__ = [
    "Concordance",
    "Condition",
    "FirstMatch",
    "Hazards",
    "Interval",
    "Linear",
    "LogLinear",
    "Missing",
    "NaiveBayes",
    "Ramp",
    "Resolution",
    "RiskByTime",
    "RiskByTotal",
    "Rule",
    "RuleModel",
    "Threshold",
    "ValueSet",
    "Vote",
]

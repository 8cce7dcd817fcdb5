"""What a rule set is. Imports neither numba nor Qt, so a saved model compiles nothing.

Pickles name the classes by their module paths: moving or renaming one needs a migration.
"""

from .conditions import Condition, Interval, Missing, Ramp, ValueSet
from .resolutions import FirstMatch, Linear, LogLinear, NaiveBayes, Resolution, Vote
from .rule import Rule
from .rule_model import RuleModel, Threshold

__all__ = [
    "Condition",
    "FirstMatch",
    "Interval",
    "Linear",
    "LogLinear",
    "Missing",
    "NaiveBayes",
    "Ramp",
    "Resolution",
    "Rule",
    "RuleModel",
    "Threshold",
    "ValueSet",
    "Vote",
]

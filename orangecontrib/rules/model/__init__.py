"""What a rule set is. Imports neither numba nor Qt, so a saved model compiles nothing.

Pickles name the classes by their module paths: moving or renaming one needs a migration.
"""

from .conditions import Condition, Interval, Missing, ValueSet
from .resolutions import FirstMatch, LogLinear, NaiveBayes, Resolution, Vote
from .rule import Rule
from .rule_model import RuleModel, Threshold

__all__ = [
    "Condition",
    "FirstMatch",
    "Interval",
    "LogLinear",
    "Missing",
    "NaiveBayes",
    "Resolution",
    "Rule",
    "RuleModel",
    "Threshold",
    "ValueSet",
    "Vote",
]

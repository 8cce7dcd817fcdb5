"""Matching what a user gives, a table or a name, to what a model knows."""

from .matcher import Data, Matcher, in_memory
from .names import MatchError, MatchWarning

__all__ = ["Data", "MatchError", "MatchWarning", "Matcher", "in_memory"]

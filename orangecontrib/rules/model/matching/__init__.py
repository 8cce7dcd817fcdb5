"""Matching what a user gives, a table or a name, to what a model knows."""

from .given import Data, in_memory
from .matcher import Matcher
from .names import MatchError, MatchWarning

__all__ = ["Data", "MatchError", "MatchWarning", "Matcher", "in_memory"]

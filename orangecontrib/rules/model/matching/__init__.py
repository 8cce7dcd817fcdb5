"""Matching what a user gives, a table or a name, to what a model knows."""

from .matcher import Matcher
from .names import MatchError, MatchWarning
from .source import Data, in_memory

__all__ = ["Data", "MatchError", "MatchWarning", "Matcher", "in_memory"]

"""How well a model predicts rows that it did not learn from, with 95% intervals."""

from .measuring import validate
from .result import Validation

__all__ = ["Validation", "validate"]

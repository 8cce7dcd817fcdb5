"""What changed from one rule model to another: the rules, and the decisions on some rows."""

from .comparison import Comparison, compare

__all__ = ["Comparison", "compare"]

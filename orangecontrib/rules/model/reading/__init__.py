"""Reading typed rules."""

from .lines import load_text, read_rules
from .parser import RuleTextError

__all__ = ["RuleTextError", "load_text", "read_rules"]

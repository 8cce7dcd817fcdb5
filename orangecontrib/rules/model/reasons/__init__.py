"""What sets a row apart from an average one, in the row's own values."""

from .explanation import Explanation, Reason, reasons

__all__ = ["Explanation", "Reason", "reasons"]

"""One case under a model, and what changing it would do."""

from .case import Case

__all__ = ["Case"]

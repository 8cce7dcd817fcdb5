"""Moved to readable.py."""

from .readable import restated, restated_rules

__all__ = ["restated", "restated_rules"]

"""Undoing preprocessors."""

from .rules import restated

__all__ = ["restated"]
